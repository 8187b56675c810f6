"""What makes a call the same call after a change."""

from __future__ import annotations

import re
from binascii import crc32
from posixpath import join

from pawl.checks.go_test_context.call import Call

_DECLARATION = r"(?m)^(?:[ \t]*func\s+(?:\((?:\w+\s+)?\*?\s*(\w+)[^()\n]*\)\s*)?|var\s+)(\w+)"
_LAYOUT = b" \t\n,;"
_REACH = 160  # Characters on each side of a call, less layout: about five lines.
_RAW_REACH = 10 * _REACH


def identities(folder: str, call: Call, owner_may_have_moved: bool) -> tuple[str, ...]:
    """The same function of the same package, a renamed function, or a moved or renamed package."""
    in_place = f"{call.name} in {join(folder, call.owner)}"
    if not owner_may_have_moved:
        return (in_place,)
    return in_place, f"{call.name} amid {call.surroundings}", f"{call.name} in {call.owner}"


def surroundings(source: bytes, start: int, call: tuple[int, int], end: int, owner: str) -> int:
    """A digest of the code near a call, between two offsets. A rename leaves it as it is."""
    before = source[max(start, call[0] - _RAW_REACH) : call[0]]
    after = source[call[1] : min(end, call[1] + _RAW_REACH)]
    name = owner.rpartition(".")[2].encode()
    before, after = (_without(name, side).translate(None, _LAYOUT) for side in (before, after))
    return crc32(before[-_REACH:] + b"\0" + after[:_REACH])


def _without(name: bytes, text: bytes) -> bytes:
    if name not in text:
        return text
    return b"".join(piece for piece in re.split(rb"(\w+)", text) if piece != name)


def declared_names(text: str) -> list[str]:
    """The top-level functions and variables of a file, spelled as `Call.owner` is."""
    return [".".join(filter(None, parts)) for parts in re.findall(_DECLARATION, text)]


def first_declared(source: bytes) -> str:
    """The owner of a call in a declaration that does not parse."""
    return next(iter(declared_names(source[:_RAW_REACH].decode(errors="replace"))), "")
