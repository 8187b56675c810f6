"""The one line that a command prints when it cannot do its work."""

from __future__ import annotations

import sys


def complain(message: str) -> None:
    from pawl.report.escape import printable

    print(f"pawl: {printable(message)}", file=sys.stderr, flush=True)
