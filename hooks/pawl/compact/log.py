"""A cursor over a stream of any size, moved by searches and not line by line.

Every line that the cursor passes goes to the excerpt, as claimed by a reader or not. So a reader
decides how a line is reported, but cannot make it vanish.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from pawl.compact.excerpt import Excerpt
from pawl.compact.streams import Task, TaskOutput

# A pattern can see this far past the line it starts on.
_LOOKAHEAD = 64 * 1024
# Of a longer passage, the start and the end are kept: the message and the frames are there.
_HALF_PASSAGE = 256 * 1024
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

    In all text that it returns, each line starts with its line feed. `seek` leaves the lines that
    it passes unclaimed. The methods that return lines claim them.
    """

    def __init__(self, outputs: Iterable[TaskOutput], excerpt: Excerpt) -> None:
        self._outputs = iter(outputs)
        self._excerpt = excerpt
        self._is_all_read = False
        # The lines in memory, with the number and the task of each.
        self._text = ""
        self._numbers: list[int] = []
        self._tasks: list[Task] = []
        # The cursor, as an offset in the text and as an index in the two lists.
        self._offset = 0
        self._index = 0
        #: How many lines the cursor has passed.
        self.position = 0
        #: The lines that the last `seek` passed over, or the last of them.
        self.before = ""

    def locate(self) -> tuple[int, Task]:
        """The number and the task of the next line, or at the end those of the last."""
        index = min(self._index, len(self._numbers) - 1)
        return self._numbers[index], self._tasks[index]

    def seek(self, pattern: str) -> re.Match[str] | None:
        """Moves to just before the next match, or to the end."""
        passed, found = self._advance(pattern, is_claimed=False)
        self.before = _last(passed, _LOOKBEHIND)
        return found

    def claim_before(self, start: int) -> str:
        """Takes `before` from an offset on, for a message that stands above its stack."""
        text = self.before[start:]
        if text:
            self._excerpt.claim_last(text.removeprefix("\n").count("\n") + 1)
        return text

    def until(self, pattern: str) -> str:
        """Takes the lines before the next match, or all that are left."""
        return self._advance(pattern, is_claimed=True)[0]

    def indented(self, margin: int) -> str:
        """Takes the lines that are blank or indented by more than `margin`."""
        return self.until(rf"[ \t]{{0,{margin}}}+\S")

    def peek(self, pattern: str) -> re.Match[str] | None:
        """Matches at the next line, without moving."""
        while len(self._text) - self._offset <= _LOOKAHEAD and not self._is_all_read:
            self._read_more()
        return _at_line_start(pattern).match(self._text, self._offset)

    def take(self, pattern: str, is_claimed: bool = True) -> re.Match[str] | None:
        """Matches at the next line, and moves past the line on which the match ends."""
        found = self.peek(pattern)
        if found:
            end = self._text.find("\n", found.end())
            self._move(end if end >= 0 else len(self._text), is_claimed)
        return found

    def line(self) -> str:
        """Takes the next line, and returns it without its line feed."""
        found = self.take(".*")
        return found[0][1:] if found else ""

    def _advance(self, pattern: str, is_claimed: bool) -> tuple[str, re.Match[str] | None]:
        search = _at_line_start(pattern).search
        start = end = ""
        while True:
            found = search(self._text, self._offset)
            stop = found.start() if found else len(self._text)
            horizon = max(len(self._text) - _LOOKAHEAD, 0)
            is_sure = self._is_all_read or stop < horizon
            if not is_sure:  # Past the horizon, lines that are yet to come may change the match.
                stop = max(self._text.rfind("\n", self._offset, horizon), self._offset)
            passed = self._move(stop, is_claimed)
            if len(start) < _HALF_PASSAGE:
                start += passed
            else:
                end = _last(end + passed, _HALF_PASSAGE)
            if is_sure:
                return start + end, found
            self._read_more()

    def _move(self, stop: int, is_claimed: bool) -> str:
        passed = self._text[self._offset : stop]
        if count := passed.count("\n"):
            lines = slice(self._index, self._index + count)
            add = self._excerpt.add_claimed if is_claimed else self._excerpt.add
            add(passed, self._numbers[lines], self._tasks[lines])
        self._offset = stop
        self._index += count
        self.position += count
        return passed

    def _read_more(self) -> None:
        """Drops what the cursor has passed, and reads at least as far as a pattern can see."""
        done = max(self._index - 1, 0)  # `locate` may need the last line.
        del self._numbers[:done], self._tasks[:done]
        self._index -= done
        texts = [self._text[self._offset :]]
        size = 0
        for output in self._outputs:
            texts.append(output.text)
            self._numbers += output.numbers
            self._tasks += [output.task] * len(output.numbers)
            size += len(output.text)
            if size > _LOOKAHEAD:
                break
        else:
            self._is_all_read = True
        self._text, self._offset = "".join(texts), 0
