"""Ranks the lines that no reader claims, and holds the best of them in bounded memory.

Nothing here knows a tool. A line is ranked by its words, by how often lines like it occur, and by
how near it stands to a failure. Whatever is let go is counted.
"""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pawl.compact.classify import (
    ERROR_LEAD,
    PLACE,
    Rank,
    classify,
    is_epilogue,
    is_mild,
    prefilter,
    states_error,
)
from pawl.compact.project import ProjectFiles
from pawl.compact.streams import Task

# How many lines around a failure may explain it.
_LINES_BEFORE = 4
_LINES_AFTER = 20
_LAST_LINES = 3
# Lines that differ only in their numbers have one shape. "0 failed" and "errors: 0" keep theirs.
_NUMBER = re.compile(r"\d[\da-f]++|[1-9]|0(?<!: 0)(?<!=0)(?! )")
_MAX_RARE = 5  # A shape that occurs more often is routine.
# Many shapes that start with one word, as in "removed a" and "removed b", are routine too.
_FIRST_WORD = re.compile(r"[\W\d]*+([^\W\d]*+)")
_MAX_RARE_SHAPES_PER_WORD = 12
_MAX_PER_SHAPE = 200  # Further lines of a shape are only counted.
_MAX_SHAPES = 50_000
_MAX_HELD = 4000
_NEWEST = 200
# Ranking takes a second for this many lines. Past them, the prefilter picks the lines to rank.
_RANKED_IN_FULL = 50_000
# An error, or a sign from make or pre-commit that a reader ran on into the next step's output.
_CLAIMED_ERROR = re.compile(rf"\n(?:{ERROR_LEAD}|g?make\S*+ \*\*\* |.*+(?<=\.{{5}}Failed)).*")


@dataclass(slots=True, eq=False)
class Line:
    text: str
    #: In the stored log.
    number: int
    task: Task
    #: Among all lines, in the order that they were read.
    position: int
    #: By its own words.
    rank: Rank
    #: Set once the whole log is read.
    rank_in_context: Rank = Rank.PLAIN
    shape: int = 0
    #: How many lines of its shape came before it.
    repeats: int = 0
    #: The text and the shape of the nearest failure, and how many lines away it is.
    near: str = ""
    near_shape: int = 0
    distance: int = 0
    is_claimed: bool = False
    is_last: bool = False
    #: A runner's word that a step failed, with nothing unexplained above it.
    is_redundant: bool = False

    def link(self, failure: Line, distance: int) -> None:
        if not self.near or distance < self.distance:
            self.near, self.near_shape, self.distance = failure.text, failure.shape, distance


@dataclass
class LeftOut:
    """How many lines are not shown, and the first one's number."""

    count: int = 0
    first: int = 0

    def add(self, number: int, count: int = 1) -> None:
        self.first = min(self.first, number) if self.count else number
        self.count += count


def _first_word(text: str) -> str:
    found = _FIRST_WORD.match(text)
    return found[1] if found else ""


class Excerpt:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project
        self._held: list[Line] = []
        self._shapes = Counter[int]()
        self._shapes_per_word = Counter[str]()
        self._rank_of_shape: dict[int, Rank] = {}
        self._position = 0
        self._last_unclaimed = 0
        # The last lines, and the last failure, since a reader claimed something.
        self._recent = deque[Line](maxlen=_LINES_BEFORE)
        self._failure: Line | None = None
        self._lines_since_failure = 0
        self.failures_left_out = LeftOut()
        self.others_left_out = LeftOut()

    def add(self, text: str, numbers: Sequence[int], tasks: Sequence[Task]) -> None:
        """Takes lines that no reader claims."""
        lines = text.split("\n")[1:]
        start = self._position
        for index in self._worth_ranking(text, numbers):
            self._position = start + index + 1
            line = lines[index]
            if not line.strip():
                continue
            shape = hash(_NUMBER.sub("1", line))
            self._shapes[shape] += 1
            # The end of a long passage may be the end of the log, which shows how far it got.
            is_near_end = index >= len(lines) - _LAST_LINES and len(lines) > _MAX_PER_SHAPE
            if self._shapes[shape] <= _MAX_PER_SHAPE or is_near_end:
                self._hold(line, numbers[index], tasks[index], shape)
            else:
                self.leave_out(self._rank_of_shape[shape], numbers[index])
        self._position = self._last_unclaimed = start + len(lines)
        self._make_room()

    def _worth_ranking(self, text: str, numbers: Sequence[int]) -> Sequence[int]:
        """The indexes of all lines, or far into a huge log, of those near a failure or the end."""
        count = len(numbers)
        if self._position < _RANKED_IN_FULL:
            return range(count)
        wanted = set(range(max(count - 2 * _LINES_AFTER, 0), count))
        for index in prefilter(text):
            wanted.update(range(max(index - _LINES_BEFORE, 0), min(index + _LINES_AFTER, count)))
        if len(wanted) < count:
            first = next(index for index in range(count) if index not in wanted)
            self.others_left_out.add(numbers[first], count - len(wanted))
        return sorted(wanted)

    def add_claimed(self, text: str, numbers: Sequence[int], tasks: Sequence[Task]) -> None:
        """Takes a reader's lines, and keeps those that state an error in case no token says it."""
        index = offset = 0
        for found in _CLAIMED_ERROR.finditer(text):
            index += text.count("\n", offset, found.start())
            offset = found.start()
            position = self._position + index + 1
            line = Line(found[0][1:], numbers[index], tasks[index], position, Rank.HINT)
            line.is_claimed = True
            self._held.append(line)
        self._position += len(numbers)
        self._forget_surroundings()
        self._make_room()

    def claim_last(self, count: int) -> None:
        """A reader has found that the last of the unclaimed lines belong to its failure."""
        start = len(self._held)
        while start and self._held[start - 1].position > self._last_unclaimed - count:
            start -= 1
        claimed = [line for line in self._held[start:] if re.match(ERROR_LEAD, line.text)]
        for line in claimed:
            line.is_claimed, line.rank = True, Rank.HINT
        self._held[start:] = claimed

    def end_stream(self) -> None:
        """A program that gives up says why last, in whatever words."""
        for line in list(self._recent)[-_LAST_LINES:]:
            line.is_last = True
        self._forget_surroundings()

    def _forget_surroundings(self) -> None:
        self._recent.clear()
        self._failure = None

    def _hold(self, text: str, number: int, task: Task, shape: int) -> None:
        line = Line(text, number, task, self._position, self._rank(text, task))
        line.shape = shape
        line.repeats = self._shapes[shape] - 1
        self._rank_of_shape[shape] = line.rank
        self._held.append(line)
        if line.rank >= Rank.ASIDE:
            return
        if line.rank >= Rank.PLAIN and not line.repeats:
            self._shapes_per_word[_first_word(text)] += 1
        self._link_to_failure_above(line)
        if line.rank is Rank.FAILURE and is_epilogue(text):
            line.is_redundant = not self._recent
            self._link_lines_above(line, distances=range(1, _LINES_BEFORE + 1))
            self._forget_surroundings()  # What follows belongs to the next step.
            return
        if line.rank is Rank.FAILURE:
            # An explanation more often follows, so the two lines above count as further away.
            self._link_lines_above(line, distances=(3, 6))
            self._failure, self._lines_since_failure = line, 0
        elif text[0] in " \t" and is_mild(text):  # The heading above a warning names its file.
            self._link_lines_above(line, distances=(3,))
        self._recent.append(line)

    def _rank(self, text: str, task: Task) -> Rank:
        """Linters that no reader knows still start a finding with its place."""
        rank = classify(text)
        if not Rank.FAILURE < rank < Rank.ASIDE:
            return rank
        place = PLACE.search(text)
        if not place or not self._project.own(place[1], task.folder):
            return rank
        is_leading = len(text[: place.start()].split()) <= 1
        return Rank.FAILURE if is_leading and not is_mild(text) else Rank.HINT

    def _link_to_failure_above(self, line: Line) -> None:
        self._lines_since_failure += 1
        if self._failure and line.position - self._failure.position <= _LINES_AFTER:
            line.link(self._failure, self._lines_since_failure)

    def _link_lines_above(self, line: Line, distances: Sequence[int]) -> None:
        for earlier, distance in zip(reversed(self._recent), distances, strict=False):
            earlier.link(line, distance)

    def leave_out(self, rank: Rank, number: int) -> None:
        if rank is Rank.FAILURE:
            self.failures_left_out.add(number)
        elif rank is not Rank.CHATTER:
            self.others_left_out.add(number)

    def _make_room(self) -> None:
        """Keeps memory flat. The newest lines stay, since a reader may yet claim them."""
        if len(self._shapes) > _MAX_SHAPES:
            self._shapes.clear()
            self._shapes_per_word.clear()
            self._rank_of_shape.clear()
        if len(self._held) <= 2 * _MAX_HELD:
            return
        older, newest = self._held[:-_NEWEST], self._held[-_NEWEST:]
        older.sort(key=self._priority)
        for line in older[_MAX_HELD:]:
            self.leave_out(line.rank, line.number)
        self._held = sorted(older[:_MAX_HELD], key=lambda line: line.position) + newest

    def _priority(self, line: Line) -> tuple[Rank, int, bool, int]:
        """Lower is better. Between equals, the two ends of the log tell more than its middle."""
        rank, order = self._rank_in_context(line)
        is_vague = line.rank > Rank.HINT or (rank is Rank.FAILURE and not states_error(line.text))
        return rank, order, is_vague, min(line.position, self._position - line.position)

    def _rank_in_context(self, line: Line) -> tuple[Rank, int]:
        """With the line's order within that rank."""
        is_common = self._shapes[line.shape] > _MAX_RARE
        if line.rank >= Rank.ASIDE:
            return line.rank, 0
        if line.is_redundant:
            return Rank.PLAIN if line.repeats else Rank.HINT, _LINES_AFTER
        if line.rank is Rank.FAILURE:
            return Rank.FAILURE if line.repeats < _MAX_RARE else Rank.HINT, line.repeats
        if line.is_last and not is_common:
            return Rank.HINT, 0
        if self._may_explain_failure(line):
            return Rank.HINT, line.distance // 2
        if line.rank is Rank.HINT:  # After the nearest neighbours of failures.
            return Rank.HINT if line.repeats < _MAX_RARE else Rank.PLAIN, line.repeats + 3
        if line.is_last:
            return Rank.PLAIN, 0
        if is_common or self._starts_like_many(line):
            return Rank.ROUTINE, line.repeats
        return line.rank, line.repeats

    def _starts_like_many(self, line: Line) -> bool:
        shapes = self._shapes_per_word[_first_word(line.text)]
        return line.rank >= Rank.PLAIN and shapes > _MAX_RARE_SHAPES_PER_WORD

    def _may_explain_failure(self, line: Line) -> bool:
        """A neighbour that is far more common than the failure is the noise around it."""
        if line.near.endswith(":"):  # A list follows, however alike its items are.
            return True
        if line.distance > 2 and self._starts_like_many(line):
            return False
        most = max(_MAX_RARE, 2 * self._shapes[line.near_shape])
        return bool(line.near) and self._shapes[line.shape] <= most

    def best_first(self, is_said: Callable[[str], bool]) -> list[Line]:
        """The lines that add something to what the tokens say."""
        lines = [line for line in self._held if not is_said(line.text)]
        for line in lines:
            if line.near and is_said(line.near):
                line.near = ""
            line.rank_in_context, _ = self._rank_in_context(line)
        return sorted(lines, key=self._priority)
