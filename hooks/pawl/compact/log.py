"""A cursor over a log of any size, moved by searches and not line by line."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

# A pattern can see this far past the line it starts on.
_LOOKAHEAD = 64 * 1024
# Of a longer block, the start and the end are kept: the message and the frames are there.
_HALF_BLOCK = 256 * 1024
_LOOKBEHIND = 16 * 1024
#: How much a reader keeps of a chain of exceptions that it takes link by link.
MAX_CHAIN = 128 * 1024


@lru_cache(maxsize=256)
def _at_line_start(pattern: str) -> re.Pattern[str]:
    # The engine finds a leading literal many times faster than it tries `^` at each position.
    return re.compile(rf"\n(?:{pattern})", re.MULTILINE)


def _last(text: str, size: int) -> str:
    """The whole lines among the last `size` characters."""
    return text if len(text) <= size else text[text.find("\n", len(text) - size) :]


class Log:
    """The cursor rests between two lines, and every pattern is matched at the start of a line.

    In all text that it returns, each line starts with its line feed.
    """

    def __init__(self, runs: Iterable[str]) -> None:
        self._runs = iter(runs)
        self._text = ""
        self._at = 0
        self._dropped = 0
        self._is_all_read = False
        #: The lines that the last `seek` passed over, or the last of them.
        self.before = ""

    @property
    def position(self) -> int:
        return self._dropped + self._at

    @property
    def tail(self) -> str:
        """The last lines that were read."""
        return _last(self._text, _LOOKBEHIND)

    def _read_more(self) -> None:
        run = next(self._runs, None)
        if run is None:
            self._is_all_read = True
        else:
            self._dropped += self._at
            self._text, self._at = self._text[self._at :] + run, 0

    def _advance(self, pattern: str) -> tuple[str, re.Match[str] | None]:
        search = _at_line_start(pattern).search
        start = end = ""
        while True:
            found = search(self._text, self._at)
            stop = found.start() if found else len(self._text)
            is_sure = self._is_all_read or stop < len(self._text) - _LOOKAHEAD
            if not is_sure:
                horizon = max(len(self._text) - _LOOKAHEAD, 0)
                stop = max(self._text.rfind("\n", self._at, horizon), self._at)
            passed, self._at = self._text[self._at : stop], stop
            if len(start) < _HALF_BLOCK:
                start += passed
            else:
                end = _last(end + passed, _HALF_BLOCK)
            if is_sure:
                return start + end, found
            self._read_more()

    def until(self, pattern: str) -> str:
        """Takes the lines before the next match, or all that are left."""
        return self._advance(pattern)[0]

    def seek(self, pattern: str) -> re.Match[str] | None:
        """Moves to just before the next match."""
        passed, found = self._advance(pattern)
        self.before = _last(passed, _LOOKBEHIND)
        return found

    def peek(self, pattern: str) -> re.Match[str] | None:
        """Matches at the next line, without moving."""
        while len(self._text) - self._at <= _LOOKAHEAD and not self._is_all_read:
            self._read_more()
        return _at_line_start(pattern).match(self._text, self._at)

    def take(self, pattern: str) -> re.Match[str] | None:
        """Matches at the next line, and moves past the line on which the match ends."""
        found = self.peek(pattern)
        if found:
            end = self._text.find("\n", found.end())
            self._at = end if end >= 0 else len(self._text)
        return found

    def line(self) -> str:
        """Takes the next line, and returns it without its line feed."""
        found = self.take(".*")
        return found[0][1:] if found else ""

    def indented(self, margin: int) -> str:
        """Takes the lines that are blank or indented by more than `margin`."""
        return self.until(rf"[ \t]{{0,{margin}}}+\S")
