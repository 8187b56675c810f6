"""`go test -json` as the plain output that it wraps."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_EVENT = re.compile(r'\n(\{"(?:Time|ImportPath)":.*)')
_MAX_LINES_HELD = 10_000


def unwrapped(runs: Iterable[str]) -> Iterator[str]:
    """Packages run side by side, so the lines of each are held until it ends."""
    held = defaultdict[str, list[str]](list)

    def release(found: re.Match[str]) -> str:
        import json

        try:
            event = json.loads(found[1])
        except (ValueError, RecursionError):
            return found[0]
        package = str(event.get("Package"))
        if "Output" in event:
            held[package].append("\n" + str(event["Output"]).removesuffix("\n"))
        has_ended = "Elapsed" in event and "Test" not in event
        is_full = len(held) > 64 or len(held[package]) > _MAX_LINES_HELD
        return "".join(held.pop(package, [])) if has_ended or is_full else ""

    for run in runs:
        yield _EVENT.sub(release, run) if '"Action":"' in run else run
    yield "".join(line for lines in held.values() for line in lines)
