"""Bytes to text, the words in it, and offsets to lines and columns."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any, AnyStr

MARKDOWN_ENDINGS = (".md", ".mdx", ".markdown", ".mdc")


def decode(data: bytes) -> str:
    """Text with no byte-order mark, in which every line ends in a bare line feed."""
    import webencodings

    text: str = webencodings.decode(data, "utf-8")[0]
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def plain_words(title: str) -> str:
    """Its words alone, so that `Release_Notes` and "release notes" compare equal."""
    return " ".join(re.findall(r"[^\W_]+", title.casefold()))


def occurrences(word: AnyStr, text: AnyStr) -> Iterator[int]:
    """Each offset at which the literal `word` starts."""
    at = -1
    while (at := text.find(word, at + 1)) >= 0:
        yield at


class Lines:
    """Turns offsets into positions. Offsets count what `source` holds: characters or UTF-8."""

    def __init__(self, source: str | bytes) -> None:
        self._source: Any = source
        self._newline = "\n" if isinstance(source, str) else b"\n"
        self._last = (0, 1, 1)  # The last offset that was placed, with its line and column.

    @cached_property
    def _starts(self) -> list[int]:
        lines = self._source.split(self._newline)
        return list(accumulate((len(line) + 1 for line in lines), initial=0))

    def line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column in characters, both counted from 1.

        It counts on from the last position, so rising offsets need no index of the lines.
        """
        start, line, column = self._last
        is_indexed = "_starts" in vars(self)
        if offset < start or (is_indexed and self.line(offset) != line):
            line, column = self.line(offset), 1
            start = self.offset(line)
        elif breaks := self._source.count(self._newline, start, offset):
            line, column = line + breaks, 1
            start = self._source.rfind(self._newline, start, offset) + 1
        between = self._source[start:offset]
        column += len(between if isinstance(between, str) else between.decode(errors="ignore"))
        self._last = (offset, line, column)
        return line, column

    def offset(self, line: int) -> int:
        """Where a line starts."""
        return self._starts[line - 1]
