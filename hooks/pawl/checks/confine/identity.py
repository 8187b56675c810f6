"""The ways to recognise a copy after a change, from the surest to the loosest."""

from __future__ import annotations

import re

_REACH = 400  # Characters on each side of a match that can tell it from another.
_NEARBY_WORDS = 6
_TELLING_WORDS = 3  # Fewer than this after a match, and any other call may have the same.


def anywhere(code: str, start: int, end: int) -> tuple[str, str]:
    """The words of its line, which outlast a move, and those around it, for re-wrapping."""
    before, after = _before(code, start), code[end : end + _REACH]
    text = code[start:end][:_REACH]
    match = _words(text) or [text]
    on_line = _words(before.rpartition("\n")[2]) + match + _words(after.partition("\n")[0])
    around = _words(before)[-_NEARBY_WORDS:] + match + _words(after)[:_NEARBY_WORDS]
    return " ".join(on_line), " ".join(around)


def in_its_file(code: str, start: int, end: int, function: str | None) -> tuple[str, str, str]:
    """What may outlast an edit: the words above it, the rest of its line, and its function."""
    above = _words(_before(code, start).rpartition("\n")[0])[-_NEARBY_WORDS:]
    rest = _words(code[end : end + _REACH].partition("\n")[0])
    # The engine compares marks by position, so a missing one repeats the first.
    first = " ".join(above)
    return first, " ".join(rest) if len(rest) >= _TELLING_WORDS else first, function or first


def _before(code: str, start: int) -> str:
    return code[max(0, start - _REACH) : start]


def _words(code: str) -> list[str]:
    return re.findall(r"\w+", code)
