"""The one line that a command prints when it cannot do its work."""

from __future__ import annotations

import os
import sys

from pawl.errors import CannotCheck


def complain(message: str) -> None:
    from pawl.report.escape import printable

    print(f"pawl: {printable(message)}", file=sys.stderr, flush=True)


def describe(error: Exception) -> str:
    """The cause and the remedy, for an expected error or a crash."""
    if isinstance(error, CannotCheck):
        return str(error)
    if isinstance(error, MemoryError):
        return "ran out of memory; allow it more, or add very large files to `exclude`"
    if os.environ.get("PAWL_DEBUG"):
        import traceback

        traceback.print_exception(error)
    return (
        f"internal error ({type(error).__name__}: {error}); this is a fault in pawl,"
        " and PAWL_DEBUG=1 shows where"
    )
