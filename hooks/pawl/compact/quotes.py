"""Which of the excerpt's lines are printed: those that no token says, as far as there is room."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from pawl.compact.classify import PLACE, Rank, classify, is_epilogue, states_error
from pawl.compact.clean import clipped
from pawl.compact.errors import MAX_SUMMARY, Error
from pawl.compact.excerpt import Excerpt, Line
from pawl.compact.project import ProjectFiles

#: A log that fits on a screen of 25 lines by 80 is quoted whole.
SHORT_LOG = 2000
QUOTE_WIDTH = 300
# From a longer log, lines of each rank are quoted until the report is this share of the log, or
# until the quoted lines take this many characters.
_ROOM = {Rank.FAILURE: (0.57, 6000), Rank.HINT: (0.57, 4000), Rank.PLAIN: (0.33, 1500)}
_MIN_ROOM = 300  # For failures, however long the tokens are.
_FOOTER_SIZE = 160
_MAX_REPEATS = 3

_RULE = re.compile(r"([.=_*!⎯─━-])\1{7,}+")
# A line that only introduces the cause, as npm's `code EUSAGE` does.
_LEAD_IN = re.compile(r"(?::|code E[A-Z]++)$")
_TALLY = re.compile(r"(?<![\w:.])\d++ (?:\w++ )?(?:failed|failures?|errors?)\b")

# What a line may add to a token and still say the same.
_INCIDENTAL = re.compile(
    r"^(?:\W*+\d++\)|test )"  # A list's numbering
    r"|\b\d[\d.]*+ ?(?:m?s\b|%\])"  # Timings and progress
    r"|\b\w*+\.\.\.$"  # A word that was cut short
    r"| // .* equality$| \[recovered.*"  # What summaries drop
)
_FILLER = frozenset({"e", "error", "fail", "failed", "caused", "by", "cause"})
# The dots make the title of a failed hook news, whatever its name.
_WORD = re.compile(r"\w++|\.{5}")


class _ErrorIndex:
    """Tells the lines that only repeat an error, as a test runner's closing list does."""

    def __init__(self, errors: Sequence[Error], project: ProjectFiles) -> None:
        self._project = project
        self._errors_with_word = defaultdict[str, set[int]](set)
        for index, error in enumerate(errors):
            paths = [path for path, _ in error.frames]
            parts = [error.place or "", error.summary, *error.tests, *error.details, *paths]
            for word in _WORD.findall(" ".join(parts).lower()):
                self._errors_with_word[word].add(index)

    def says(self, line: str) -> bool:
        """Whether one error has every word of the line."""
        if not self._errors_with_word:
            return False
        line = self._project.without_root(line)
        if len(line) > MAX_SUMMARY:  # The summary was cut too.
            line = f"{line[: MAX_SUMMARY // 2]}..."
        words = set(_WORD.findall(_INCIDENTAL.sub("", line).lower())) - _FILLER
        holders = [self._errors_with_word.get(word, set()) for word in words]
        return not holders or bool(set.intersection(*holders))


def _may_be_cause(line: Line) -> bool:
    is_noise = line.rank_in_context > Rank.PLAIN or (line.is_last and line.repeats)
    return not (is_noise or is_epilogue(line.text) or _TALLY.search(line.text))


def _likeliest_cause(lines: list[Line]) -> Line:
    """The first line that states an error, or else the last of the likeliest kind."""
    causes = list(filter(_may_be_cause, lines))
    for line in causes:
        if states_error(line.text):
            return line
    by_words = [line for line in causes if classify(line.text) is Rank.FAILURE]
    by_place = [line for line in causes if line.rank is Rank.FAILURE]
    neighbours = [line for line in causes if line.near or line.is_last]
    hints = [line for line in neighbours if line.rank is Rank.HINT]
    return (by_words or by_place or hints or neighbours or causes or lines)[-1]


def _is_binary(lines: list[Line]) -> bool:
    text = "".join(line.text for line in lines)
    return text.count("\0") + text.count("\ufffd") > len(text) / 10


class Quotes:
    def __init__(
        self, excerpt: Excerpt, errors: Sequence[Error], project: ProjectFiles, log_size: int
    ) -> None:
        self._excerpt = excerpt
        self._project = project
        self._log_size = log_size
        self._is_short = log_size <= SHORT_LOG
        self._candidates = excerpt.best_first(_ErrorIndex(errors, project).says)
        if errors:
            self._candidates = [line for line in self._candidates if line.rank < Rank.CHATTER]

    def drop_claimed(self) -> None:
        self._candidates = [line for line in self._candidates if not line.is_claimed]

    def take_cause(self) -> str:
        """The summary for the token of a log in which no reader found an error."""
        lines = sorted(self._candidates, key=lambda line: line.position)
        if not lines:
            return "(no output)"
        cause = _likeliest_cause(lines)
        if cause.rank is not Rank.FAILURE and _is_binary(lines):
            self._candidates = []
            return "(binary output)"
        # In a short log the line stays, so that those around it still read as they were printed.
        is_whole = len(cause.text) <= MAX_SUMMARY
        if is_whole and (len(lines) == 1 or not self._is_short):
            self._candidates.remove(cause)
        summary = self._text(cause).strip()
        following = [line for line in lines if line.position > cause.position and line.near]
        if following and _LEAD_IN.search(summary):
            summary += f" {self._text(following[0]).strip()}"
        return clipped(summary, MAX_SUMMARY)

    def lines(self, taken: int) -> list[str]:
        """In the log's order. `taken` is the size of the report so far."""
        chosen: dict[int, str] = {}
        times_quoted = Counter[str]()
        size = 0
        for line in self._candidates:
            text = self._text(line)
            if self._is_short:
                quote = f"| {text}"
            else:
                quote = f"{line.number}| {clipped(text, QUOTE_WIDTH)}"
            is_repetitive = times_quoted[text] >= _MAX_REPEATS and not self._is_short
            if is_repetitive or size + len(quote) > self._room(line.rank_in_context, taken):
                self._excerpt.leave_out(line.rank, line.number)
                continue
            times_quoted[text] += 1
            chosen[line.position] = quote
            size += len(quote) + 1
        return [chosen[position] for position in sorted(chosen)]

    def _room(self, rank: Rank, taken: int) -> float:
        """How many characters the quoted lines may take, with a line of this rank among them."""
        if self._is_short:
            return self._log_size + 2 * _MIN_ROOM
        share, most = _ROOM.get(rank, (0, 0))
        room = min(share * self._log_size - taken - _FOOTER_SIZE, most)
        return max(room, _MIN_ROOM) if rank is Rank.FAILURE else room

    def _text(self, line: Line) -> str:
        """Without padding, under its task's label, and with its path from the project's root."""
        text = self._project.without_root(line.text).expandtabs(2)
        text = _RULE.sub(r"\1\1\1", text)
        if not self._is_short:  # Else columns and carets stay aligned.
            text = re.sub("   ++", "  ", text)
        label, folder = line.task
        if folder and (place := PLACE.search(text)):
            own = self._project.own(place[1], folder) or place[1]
            text = text[: place.start()] + own + text[place.end(1) :]
        return f"{label}: {text}" if label else text
