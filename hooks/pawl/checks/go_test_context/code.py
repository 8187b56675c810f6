"""Go code as text in which brackets, commas and line ends can be trusted.

Once comments and literals are blanked, those give all the structure that this check needs. That
costs a fraction of a syntax tree, and a half-written function does not disturb its neighbours.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pawl.errors import CannotCheck
from pawl.text.lines import occurrences

MAX_DEPTH = 500
MAX_CALLS = 50_000  # Each finding costs 2 kB by the time it is reported.
MAX_DELIMITERS = 2_000_000  # Each costs up to 200 bytes.
#: How far back a search for the start of a name or a line goes, so that a long line is no slower.
LOOK_BACK = 200

# Each closing mark is optional, so that an unclosed one does not make the search quadratic.
_COMMENT_OR_LITERAL = re.compile(
    r"""(
        " [^"\\\n]*+ (?: \\. [^"\\\n]*+ )* "?       # "a \" b"
      | // .*
      | ` [^`]*+ `?                                 # `a raw string`
      | ' \\? . [^'\n]{0,8} '                       # 'a' or '\u00e9'
      | /\* (?s: .*? ) (?: \*/ | \Z )
    )""",
    re.VERBOSE,
)
_BRACKET = re.compile(r"[(){}\[\]]")
_BRACKET_OR_SEPARATOR = re.compile(r"[(){}\[\],;\n]")
_NOT_SPACE = re.compile(r"\S")
_CONTINUES_ON_NEXT_LINE = tuple(".,=&|+(")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."


class Span(NamedTuple):
    start: int
    end: int


def past_limit(limit: int, what: str) -> CannotCheck:
    return CannotCheck(
        f"its code has more than the limit of {limit:,} {what};"
        " split it, or add it to `exclude` in pawl's settings"
    )


def blanked(text: str) -> str:
    """The text with each comment turned into spaces, and each literal into quotation marks."""
    if len(text) > MAX_DELIMITERS and sum(map(text.count, "({[\"'`/")) > MAX_DELIMITERS:
        raise past_limit(MAX_DELIMITERS, "brackets and quotation marks")
    parts = _COMMENT_OR_LITERAL.split(text)
    parts[1::2] = [(" " if part[0] == "/" else '"') * len(part) for part in parts[1::2]]
    return "".join(parts)


def is_word_character(character: str) -> bool:
    return character.isalnum() or character == "_"


def word_offsets(word: str, code: str) -> Iterator[int]:
    """Each offset at which `word` stands as a whole word."""
    for offset in occurrences(word, code):
        end = offset + len(word)
        if is_word_character(code[end : end + 1]):
            continue
        if offset == 0 or not is_word_character(code[offset - 1]):
            yield offset


class Code:
    """A piece of blanked text."""

    def __init__(self, code: str) -> None:
        self.code = code

    def text(self, span: Span) -> str:
        return self.code[span.start : span.end].strip()

    def before(self, offset: int) -> str:
        """The code just before `offset`, less the space at its end."""
        return self.code[max(0, offset - LOOK_BACK) : offset].rstrip()

    def name_before(self, offset: int) -> str:
        """The dotted name that ends at `offset`: `t.Run` for the bracket in `t.Run(`."""
        before = self.code[max(0, offset - LOOK_BACK) : offset]
        return before[len(before.rstrip(_NAME_CHARACTERS)) :]

    def is_balanced(self) -> bool:
        count = self.code.count
        return count("{") == count("}") and count("(") == count(")")

    @cached_property
    def _brackets(self) -> tuple[list[int], list[int], dict[int, int]]:
        """Each bracket's offset, the innermost one open after it, and where each one closes."""
        code = self.code
        offsets = list(map(re.Match.start, _BRACKET.finditer(code)))
        innermost = []
        closing = {}
        stack = [-1]
        for offset in offsets:
            if code[offset] in "({[":
                stack.append(offset)
                if len(stack) > MAX_DEPTH:
                    raise past_limit(MAX_DEPTH, "levels of brackets")
            elif stack[-1] >= 0:
                closing[stack.pop()] = offset
            innermost.append(stack[-1])
        return offsets, innermost, closing

    def opening(self, offset: int) -> int:
        """The innermost bracket that is open at `offset`, or -1."""
        offsets, innermost, _ = self._brackets
        index = bisect_left(offsets, offset)
        return innermost[index - 1] if index else -1

    def openings(self, offset: int) -> Iterator[int]:
        """Each bracket that is open at `offset`, innermost first."""
        while (offset := self.opening(offset)) >= 0:
            yield offset

    def inside(self, opening: int) -> Span:
        """What a bracket encloses. One that is never closed encloses all the rest."""
        return Span(opening + 1, self._brackets[2].get(opening, len(self.code)))

    def extent(self, start: int, separators: str = ";\n") -> Span:
        """From `start` to the first separator outside brackets, or to the end of its block."""
        closing = self._brackets[2]
        offset = start
        while match := _BRACKET_OR_SEPARATOR.search(self.code, offset):
            mark, offset = match[0], match.end()
            if mark in "({[":
                offset = closing.get(offset - 1, len(self.code)) + 1
            elif mark == "\n" and self.before(offset).endswith(_CONTINUES_ON_NEXT_LINE):
                continue
            elif mark in separators or mark in ")}]":
                return Span(start, offset - 1)
        return Span(start, len(self.code))

    def items(self, span: Span) -> list[Span]:
        """The members of a list of arguments or values."""
        found = []
        start = span.start
        while first := _NOT_SPACE.search(self.code, start, span.end):
            end = min(self.extent(first.start(), ",;\n").end, span.end)
            found.append(Span(first.start(), end))
            start = end + 1
        return found
