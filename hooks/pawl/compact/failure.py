"""What every reader yields, and the pieces that several of them share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

#: A path as the tool printed it, and a line number.
Frame = tuple[str, str]

# As in `asyncio.exceptions.CancelledError`, which says nothing without its wrapper.
_BARE_NAME = re.compile(r"\s*+[\w.$]++\s*+")


class FailureKind(Enum):
    TEST = auto()  # A test runner says that a test failed.
    STATIC = auto()  # A compiler or a linter refuses a line.
    CRASH = auto()  # The program died of it.
    PRINTED = auto()  # A trace that may have been caught and logged.
    CAUGHT = auto()  # A trace that shows signs of having been caught.


class Failure(NamedTuple):
    kind: FailureKind
    #: Or for a compiler or a linter, the form of its output.
    language: str
    #: The root cause's own words, on any number of lines.
    message: str
    #: Deepest first: the root cause's frames, then those of each wrapper from the nearest out.
    frames: Sequence[Frame]
    #: The failing test's name, with its parameters.
    test: str = ""
    #: Further lines that tell, such as what the test's subprocess printed.
    details: Sequence[str] = ()


class Trace(NamedTuple):
    """One exception."""

    message: str
    frames: Sequence[Frame]


def root_cause(chain: Sequence[Trace]) -> Trace:
    """An exception and its wrappers, innermost first, as one."""
    message = chain[0].message
    if len(chain) > 1 and _BARE_NAME.fullmatch(message):
        message = f"{message.strip()}, which led to {chain[1].message.strip()}"
    frames: list[Frame] = []
    for trace in chain:
        frames += trace.frames
    return Trace(message, frames)


def last_match(pattern: re.Pattern[str], text: str, start: int = 0) -> re.Match[str] | None:
    matches = list(pattern.finditer(text, start))
    return matches[-1] if matches else None


def margin_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
