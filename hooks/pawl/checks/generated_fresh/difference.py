"""How a file differs from what its generator makes."""

from __future__ import annotations

import re
from collections import Counter
from difflib import unified_diff
from hashlib import sha256
from itertools import zip_longest
from typing import NamedTuple

from pawl.system.files import exact_text
from pawl.text.escape import shortened

_HEADER_LINES = 3
_SHOWN_LINES = 12
_SHOWN_WIDTH = 160
_COMPARED_LINES = 300  # difflib takes quadratic time, and only the first few lines are shown.


class OutputDiff(NamedTuple):
    line: int
    excerpt: str
    #: The same for two snapshots that are stale in the same way.
    fingerprint: str


def difference(kept: bytes | None, generated: bytes) -> OutputDiff | None:
    """Line ends and byte-order marks are no difference, since git and editors change them.

    `kept` is None when the file is missing.
    """
    if kept == generated:
        return None
    old_text, new_text = exact_text(kept or b""), exact_text(generated)
    if old_text is None or new_text is None:
        sizes = f"{len(kept or b''):,} bytes here, {len(generated):,} generated"
        return OutputDiff(1, f"binary content differs: {sizes}", _digest((kept, generated)))
    if kept is not None and old_text == new_text:
        return None

    old, new = _lines(old_text), _lines(new_text)
    start = _first_difference(old, new)
    removed, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
    if removed or added:
        fingerprint = _digest((sorted(removed.items()), sorted(added.items())))
    else:  # Only the order is wrong, so no lines tell one fault from another.
        fingerprint = _digest((old, new))
    line = max(1, min(start + 1, len(old)))
    return OutputDiff(line, _excerpt(old, new, start), fingerprint)


def is_unicode(data: bytes) -> bool:
    """Whether it is text in UTF-8, or in UTF-16 with a byte-order mark."""
    text = exact_text(data)
    return text is not None and not re.search("[\udc80-\udcff]", text)


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()


def _lines(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)  # `splitlines` would also split at a form feed.


def _first_difference(old: list[str], new: list[str]) -> int:
    for index, (old_line, new_line) in enumerate(zip_longest(old, new)):
        if old_line != new_line:
            return index
    return 0


def _excerpt(old: list[str], new: list[str], start: int) -> str:
    window = slice(max(0, start - 1), start + _COMPARED_LINES)
    diff = list(unified_diff(old[window], new[window], n=1))[_HEADER_LINES:]
    shown = [_shown(line) for line in diff[:_SHOWN_LINES]]
    if len(diff) > _SHOWN_LINES:
        shown.append("...")
    return "\n".join(shown)


def _shown(line: str) -> str:
    if line.startswith("@@"):
        return "..."
    ending = "" if line.endswith("\n") else " (no newline at the end)"
    return shortened(line.removesuffix("\n"), _SHOWN_WIDTH) + ending
