"""The lines that stand in for a failed run's output: tokens, then quoted lines, then counts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pawl.compact import readers
from pawl.compact.classify import PLACE, Rank, classify, is_epilogue, states_error
from pawl.compact.clean import MAX_LINE, clean, clipped
from pawl.compact.codes import code_for
from pawl.compact.errors import MAX_SUMMARY, Error, Errors, Listing
from pawl.compact.excerpt import Excerpt, Line
from pawl.compact.failure import Kind
from pawl.compact.log import Log
from pawl.compact.project import Project
from pawl.compact.store import Store
from pawl.compact.streams import Origin, Streams
from pawl.core.reports import token
from pawl.text.escape import counted, printable

#: A log that fits on a screen of 25 lines by 80 is quoted whole.
SHORT_LOG = 2000
# Of a longer one, lines of each rank are quoted until the report is this share of the log, or
# until the quoted lines take this many characters.
_ROOM = {Rank.FAILURE: (0.57, 6000), Rank.HINT: (0.57, 4000), Rank.PLAIN: (0.33, 1500)}
_MIN_ROOM = 300  # For failures, however long the tokens are.
_FOOTER_SIZE = 160
_QUOTE_WIDTH = 300
_MAX_TRACES = 3
_MAX_REPEATS = 3
_REMEMBERED_ERRORS = 1000

_RULE = re.compile(r"([.=_*!⎯─━-])\1{7,}+")
# A line that only introduces the cause, as npm's `code EUSAGE` does.
_LEAD_IN = re.compile(r"(?::|code E[A-Z]++)$")
_TALLY = re.compile(r"(?<![\w:.])\d++ (?:\w++ )?(?:failed|failures?|errors?)\b")
_VOLATILE = re.compile(r"0x[0-9a-f]{6,}|\b[\d.]+ ?m?s\b|(?<=pytest-)\d+|(?<=127\.0\.0\.1:)\d+")
# What a line may add to a token and still say the same.
_INCIDENTAL = re.compile(
    r"^(?:\W*+\d++\)|test )"  # A list's numbering
    r"|\b\d[\d.]*+ ?(?:m?s\b|%\])"  # Timings and progress
    r"|\b\w*+\.\.\.$"  # A word that was cut short
    r"| // .* equality$| \[recovered.*"  # What summaries drop
)
# The dots make the title of a failed hook news, whatever its name.
_WORD = re.compile(r"\w++|\.{5}")
_FILLER = frozenset({"e", "error", "fail", "failed", "caused", "by", "cause"})


def read(data: Iterable[bytes], project: Project, keep: int) -> tuple[Errors, Excerpt]:
    """One pass over a log: what the readers find in it, and what they leave."""
    errors, excerpt = Errors(project, keep), Excerpt(project)
    blocks = Streams(project).split(clean(data))
    for _, stream in groupby(blocks, key=lambda block: block.origin.label):
        for failure, number, origin in readers.read(Log(stream, excerpt)):
            errors.add(failure, number, origin)
        excerpt.end_stream()
    return errors, excerpt


class _Said:
    """Tells the lines that only repeat an error, as a test runner's closing list does."""

    def __init__(self, errors: Sequence[Error], project: Project) -> None:
        self._project = project
        self._errors_with_word = defaultdict[str, set[int]](set)
        for index, error in enumerate(errors):
            paths = [path for path, _ in error.frames]
            parts = [error.place or "", error.summary, *error.tests, *error.details, *paths]
            for word in _WORD.findall(" ".join(parts).lower()):
                self._errors_with_word[word].add(index)

    def __call__(self, line: str, origin: Origin) -> bool:
        if not self._errors_with_word:
            return False
        line = self._project.without_root(line)
        if len(line) > MAX_SUMMARY:  # The summary was cut too.
            line = f"{line[: MAX_SUMMARY // 2]}..."
        words = set(_WORD.findall(_INCIDENTAL.sub("", line).lower())) - _FILLER
        holders = [self._errors_with_word.get(word, set()) for word in words]
        return not holders or bool(set.intersection(*holders))


def _likeliest_cause(candidates: list[tuple[Rank, Line]]) -> Line | None:
    """The line that becomes the token when no reader found an error."""
    candidates = sorted(candidates, key=lambda candidate: candidate[1].position)
    lines = [line for _, line in candidates]
    causes = []
    for rank, line in candidates:
        is_summary = is_epilogue(line.text) or _TALLY.search(line.text)
        if rank <= Rank.PLAIN and not is_summary and not (line.is_last and line.repeats):
            causes.append(line)
    for line in causes:
        if states_error(line.text):
            return line
    # The last of the first of these that has any.
    choices = (
        [line for line in causes if classify(line.text) is Rank.FAILURE],
        [line for line in causes if line.rank is Rank.FAILURE],  # By its place alone.
        [line for line in causes if line.rank is Rank.HINT and (line.near or line.is_last)],
        [line for line in causes if line.near],
        causes,
        lines,
    )
    return next((choice[-1] for choice in choices if choice), None)


def _is_binary(lines: list[Line]) -> bool:
    text = "".join(line.text for line in lines)
    return text.count("\0") + text.count("\ufffd") > len(text) / 10


def _identity(error: Error) -> str:
    """What stays the same when an edit only moves the line, or a run only differs in timing."""
    path = (error.place or "").rpartition(":")[0]
    return f"{path} {_VOLATILE.sub('', error.summary)}"


def _size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)


class Report:
    def __init__(self, store: Store, project: Project, limit: int) -> None:
        self._store = store
        self._project = project
        self._limit = limit
        self._log_size = store.size
        self._is_short = self._log_size <= SHORT_LOG
        errors, self._excerpt = read(store.chunks(), project, max(limit, _REMEMBERED_ERRORS))
        self._errors, self._traces = errors.split()
        said = _Said(self._errors.first + self._traces.first, project)
        self._candidates = self._excerpt.best_first(said)
        if self._errors.total:
            self._drop_what_readers_cover()
        else:
            self._errors = Listing([self._take_generic_error()], 1)

    def lines(self, command: Sequence[str]) -> list[str]:
        identities = [_identity(error) for error in self._errors.first]
        unchanged = self._store.exchange(command, identities) if command else set()
        lines = [*self._tokens(unchanged, fold=False)]
        if not self._is_short and _size(lines) > self._log_size / 2:
            lines = [*self._tokens(unchanged, fold=True)]
        lines += self._set_aside()
        lines += self._quotes(_size(lines))
        lines += self._counts()
        return [printable(line) for line in lines]

    def _drop_what_readers_cover(self) -> None:
        """Past the limit, the claimed lines are mostly those of errors that are counted."""
        is_over_limit = self._errors.total > self._limit
        self._candidates = [
            (rank, line)
            for rank, line in self._candidates
            if rank is not Rank.CHATTER and not (line.is_claimed and is_over_limit)
        ]

    def _take_generic_error(self) -> Error:
        lines = [line for _, line in self._candidates]
        cause = _likeliest_cause(self._candidates)
        if not cause:
            return Error(Kind.CRASH, None, "(no output)")
        if cause.rank is not Rank.FAILURE and _is_binary(lines):
            self._candidates = []
            return Error(Kind.CRASH, None, "(binary output)")
        # In a short log the line stays, so that those around it still read as they were printed.
        is_whole = len(cause.text) <= MAX_SUMMARY
        if is_whole and (len(lines) == 1 or not self._is_short):
            self._candidates = [entry for entry in self._candidates if entry[1] is not cause]
        summary = self._text(cause, MAX_SUMMARY).strip()
        following = [line for line in lines if line.position > cause.position and line.near]
        if following and _LEAD_IN.search(summary):
            next_line = min(following, key=lambda line: line.position)
            summary += f" {self._text(next_line, _QUOTE_WIDTH).strip()}"
        return Error(Kind.CRASH, None, clipped(summary, MAX_SUMMARY))

    def _tokens(self, unchanged: set[str], fold: bool) -> Iterator[str]:
        """With `fold`, a linter's errors that differ only in their place share one token."""
        groups = defaultdict[object, list[Error]](list)
        shown = sorted(self._errors.first[: self._limit], key=lambda error: error.number)
        for index, error in enumerate(shown):
            can_fold = fold and error.kind is Kind.STATIC and error.place
            groups[error.summary if can_fold else index].append(error)
        for error, *others in groups.values():
            line = token(code_for(error.summary, error.kind), error.place, error.summary)
            if error.tests:
                more = f" and {error.more_tests:,} more" if error.more_tests else ""
                line += f" (in {', '.join(error.tests)}{more})"
            if others:
                line += f" (also at {', '.join(str(other.place) for other in others)})"
            if _identity(error) in unchanged:
                line += " (unchanged)"
            yield line
            for detail in error.details:
                yield f"  | {clipped(self._project.without_root(detail), _QUOTE_WIDTH)}"

    def _set_aside(self) -> Iterator[str]:
        for trace in self._traces.first[:_MAX_TRACES]:
            place = f"{trace.place}: " if trace.place else ""
            yield f"Also printed: {place}{clipped(trace.summary, _QUOTE_WIDTH)}"

    def _text(self, line: Line, width: int) -> str:
        text = self._project.without_root(line.text).expandtabs(2)
        text = _RULE.sub(r"\1\1\1", text)
        if not self._is_short:  # Else columns and carets stay aligned.
            text = re.sub("   ++", "  ", text)
        if line.origin.folder and (place := PLACE.search(text)):
            own = self._project.own(place[1], line.origin.folder) or place[1]
            text = text[: place.start()] + own + text[place.end(1) :]
        text = clipped(text, MAX_LINE if self._is_short else width)
        return f"{line.origin.label}: {text}" if line.origin.label else text

    def _room(self, rank: Rank, taken: int) -> float:
        """How many characters the quoted lines may take, with a line of this rank among them."""
        if self._is_short:
            return self._log_size + 2 * _MIN_ROOM
        share, most = _ROOM.get(rank, (0, 0))
        room = min(share * self._log_size - taken - _FOOTER_SIZE, most)
        return max(room, _MIN_ROOM) if rank is Rank.FAILURE else room

    def _quotes(self, taken: int) -> list[str]:
        chosen: dict[int, str] = {}
        times_quoted = Counter[str]()
        size = 0
        for rank, line in self._candidates:
            text = self._text(line, _QUOTE_WIDTH)
            quote = f"| {text}" if self._is_short else f"{line.number}| {text}"
            is_worn = times_quoted[text] >= _MAX_REPEATS and not self._is_short
            if is_worn or size + len(quote) > self._room(rank, taken):
                self._excerpt.leave_out(line)
                continue
            times_quoted[text] += 1
            chosen[line.position] = quote
            size += len(quote) + 1
        return [chosen[position] for position in sorted(chosen)]

    def _counts(self) -> Iterator[str]:
        yield from _count_rest(self._errors, self._limit, "more error")
        yield from _count_rest(self._traces, _MAX_TRACES, "more trace")
        failures, others = self._excerpt.failures_left_out, self._excerpt.others_left_out
        if failures.count:
            yield _left_out(failures.count, "more failure line", failures.first)
        if others.count:
            yield _left_out(others.count, "other line", others.first)


def _count_rest(listing: Listing, shown: int, noun: str) -> Iterator[str]:
    if listing.total > shown:
        unshown = listing.first[shown:] or listing.first[-1:]
        yield _left_out(listing.total - shown, noun, min(error.number for error in unshown))


def _left_out(count: int, noun: str, number: int) -> str:
    return f"{counted(count, noun)} left out, from log line {number}."
