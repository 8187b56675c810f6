"""`go test -json` as the plain output that it wraps."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from io import StringIO

_EVENT = re.compile(r'\n(\{"(?:Time|ImportPath)":.*)')
_MAX_PACKAGES = 1000
_MAX_HELD = 2 * 1024 * 1024


def unwrapped(runs: Iterable[str]) -> Iterator[str]:
    """Packages run side by side, so the lines of each are held until it ends."""
    held = defaultdict[str, StringIO](StringIO)

    def release(found: re.Match[str]) -> str:
        import json

        try:
            event = json.loads(found[1])
        except (ValueError, RecursionError):
            return found[0]
        package = str(event.get("Package"))
        if "Output" in event:
            held[package].write("\n" + str(event["Output"]).removesuffix("\n"))
        has_ended = "Elapsed" in event and "Test" not in event
        return held.pop(package, StringIO()).getvalue() if has_ended else ""

    def release_all() -> str:
        return "".join(held.pop(package).getvalue() for package in list(held))

    for run in runs:
        yield _EVENT.sub(release, run) if '"Action":"' in run else run
        if len(held) > _MAX_PACKAGES or sum(text.tell() for text in held.values()) > _MAX_HELD:
            yield release_all()
    yield release_all()
