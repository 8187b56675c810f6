"""From what the readers found to the errors worth a token: one rule for every tool."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field

from pawl.compact.classify import Rank, classify
from pawl.compact.clean import clipped
from pawl.compact.failure import Failure, FailureKind, Frame
from pawl.compact.project import ProjectFiles
from pawl.compact.streams import Task
from pawl.text.escape import shortened

MAX_SUMMARY = 400
_MAX_SUMMARY_LINES = 12
_MAX_TESTS = 100
_MAX_TEST_NAME = 200
_MAX_DETAILS = 8
_MAX_FRAMES = 50
_FAIR_SHARE = 25
# Past this many different errors, every report counts as another one.
_MAX_REMEMBERED = 100_000
# Every other kind surely failed, and has a doubt of 0.
_DOUBT = {FailureKind.PRINTED: 1, FailureKind.CAUGHT: 2}

# Lines of a message that say nothing: a diff's headings and markers, and standing advice.
_NOISE = re.compile(
    r"[-+]++ (?:[Ee]xpected|[Aa]ctual|Received|Snapshot)\b|@@ |\? |\+ ++(?:where|and) |[\W_]++$"
    r"|For further information|Use -v|Omitting \d|Full diff:|\(Background on this error"
    r"|Add a timeout value|If this is a long-running"
)
_ADDITION = re.compile(r"^ *+\+\s", re.MULTILINE)
_CHANGE = re.compile(r"[-+]\s")
_EQUALITY_NOTE = re.compile(r" // (?:Object\.is|deep) equality$")


def summarise(message: str) -> str:
    """A message of many lines as one line that keeps what tells."""
    first, _, rest = message.strip().partition("\n")
    lines = [line.strip() for line in rest.split("\n", 500)[:500]]
    lines = [line for line in lines if line and not _NOISE.match(line)]
    if _ADDITION.search(rest):  # Of a diff, the lines that differ. Dashes alone are a list.
        changed = [f"{line[0]} {line[1:].lstrip()}" for line in lines if _CHANGE.match(line)]
        lines = changed or lines
    summary = _EQUALITY_NOTE.sub("", first.rstrip())
    for line in lines[:_MAX_SUMMARY_LINES]:
        separator = " " if summary.endswith((":", ".", ",", ";", "{")) else "; "
        summary += separator + line
    if len(lines) > _MAX_SUMMARY_LINES:
        summary += " ..."
    return shortened(re.sub(r" *+\t\s*+", " ", summary), MAX_SUMMARY)


def _cut_off_errors(message: str, summary: str) -> list[str]:
    """A message that quotes a subprocess's output may give the cause long after its start."""
    lines = [line.strip() for line in message.strip().split("\n")[1:][-200:]]
    lost = [line for line in lines if line not in summary and not _CHANGE.match(line)]
    return [line for line in lost if classify(line) is Rank.FAILURE][-2:]


@dataclass
class Error:
    """Every failure that has one place and one summary."""

    kind: FailureKind
    place: str | None
    summary: str
    #: The line of the stored log at which its first report starts.
    number: int = 0
    #: How many errors of its task and language came before it.
    turn: int = 0
    frames: list[Frame] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    more_tests: int = 0

    def merge(self, failure: Failure) -> None:
        test = clipped(failure.test, _MAX_TEST_NAME)
        if test and test not in self.tests:
            if len(self.tests) < _MAX_TESTS:
                self.tests.append(test)
            else:
                self.more_tests += 1
        for detail in failure.details:
            detail = clipped(" ".join(detail.split()))
            if len(self.details) < _MAX_DETAILS and detail not in self.details:
                self.details.append(detail)


#: By a hash of the place and the summary. An error that is only counted is None.
_Group = dict[int, Error | None]


class Errors:
    """Counts each place and summary once, and keeps the first few errors whole.

    A trace that was only printed is noise when the same task reports something surer in the same
    language, such as a failing test. It is then set aside.
    """

    def __init__(self, project: ProjectFiles, keep: int) -> None:
        self._project = project
        self._keep = keep
        #: By label, folder and language, then by doubt.
        self._groups = defaultdict[tuple[str, str, str], dict[int, _Group]](dict)
        self._kept = [0, 0, 0]  # For each doubt.
        self._remembered = 0
        self._forgotten = 0

    def add(self, failure: Failure, number: int, task: Task) -> None:
        if self._remembered >= _MAX_REMEMBERED:
            self._forgotten += 1
            return
        place = self._place(failure, task)
        message = self._message(failure, place)
        summary = summarise(message) or "failed with no message"
        doubt = _DOUBT.get(failure.kind, 0)
        group = self._groups[task.label, task.folder or "", failure.language].setdefault(doubt, {})
        identity = hash((place, summary))
        if identity not in group:
            turn = len(group)
            self._remembered += 1
            group[identity] = None
            if self._has_room(doubt, turn):
                self._kept[doubt] += 1
                frames = list(failure.frames[:_MAX_FRAMES])
                details = _cut_off_errors(message, summary)
                group[identity] = Error(failure.kind, place, summary, number, turn, frames, details)
        if error := group[identity]:
            error.merge(failure)

    def _has_room(self, doubt: int, turn: int) -> bool:
        """A linter with thousands of errors leaves room for the tool that runs after it."""
        limit = 2 * self._keep if turn < _FAIR_SHARE else self._keep
        return self._kept[doubt] < limit

    def _place(self, failure: Failure, task: Task) -> str | None:
        """The deepest frame in the project's own code."""
        for path, line in failure.frames:
            if own := self._project.own(path, task.folder):
                return f"{own}:{line}"
        return None

    def _message(self, failure: Failure, place: str | None) -> str:
        message = failure.message
        # With no place, a compiler's message alone would lead nowhere.
        if failure.kind is FailureKind.STATIC and not place:
            message = f"{message.rstrip()}\nat {':'.join(failure.frames[0])}"
        return self._project.without_root(message)

    def split(self) -> tuple[Listing, Listing]:
        """The errors that get a token, and the traces that are set aside."""
        sure: _Group = {}
        doubted: _Group = {}
        for groups in self._groups.values():
            least_doubt = min(groups)
            for doubt, group in groups.items():
                _gather(group, sure if doubt == least_doubt else doubted)
        for identity in sure:
            doubted.pop(identity, None)
        return _listing(sure, self._forgotten), _listing(doubted, 0)


@dataclass
class Listing:
    #: Tasks and languages take turns, so that any first few hold some of each.
    first: list[Error]
    total: int


def _gather(group: _Group, into: _Group) -> None:
    """Two tasks that run into one error share its token."""
    for identity, error in group.items():
        earlier = into.get(identity)
        if earlier and error:
            earlier.tests += [test for test in error.tests if test not in earlier.tests]
        else:
            into[identity] = earlier or error


def _listing(errors: _Group, forgotten: int) -> Listing:
    kept = sorted(filter(None, errors.values()), key=lambda error: (error.turn, error.number))
    return Listing(kept, len(errors) + forgotten)
