"""Bytes to text, the words in it, and offsets to lines and columns."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, count
from operator import add

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import AnyStr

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
        self._source = source
        lines = source.split("\n") if isinstance(source, str) else source.split(b"\n")
        self._starts = [0, *map(add, accumulate(map(len, lines)), count(1))]
        self._last = (0, 1)  # Positions along one long line are counted on from the last.

    def line(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column in characters, both counted from 1."""
        line = self.line(offset)
        start, column = self._starts[line - 1], 1
        if isinstance(self._source, str):
            return line, offset - start + 1
        if start <= self._last[0] <= offset:
            start, column = self._last
        self._last = (offset, column + len(self._source[start:offset].decode(errors="ignore")))
        return line, self._last[1]

    def offset(self, line: int) -> int:
        """Where a line starts."""
        return self._starts[line - 1]
