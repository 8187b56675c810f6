"""The lines that stand in for a failed run's output."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.compact import readers
from pawl.compact.clean import clean
from pawl.compact.codes import FAILED, code_for
from pawl.compact.errors import Error, Errors, collect
from pawl.compact.failure import Kind
from pawl.compact.go_events import unwrapped
from pawl.compact.log import Log
from pawl.compact.project import Project
from pawl.compact.store import Store
from pawl.compact.summary import summarise
from pawl.report.compact import token
from pawl.report.escape import counted, printable, shortened

_TAIL_LINES = 15
_TAIL_WIDTH = 200
_REMEMBERED_ERRORS = 1000
_VOLATILE = re.compile(r"0x[0-9a-f]{6,}|\b[\d.]+ ?m?s\b|(?<=pytest-)\d+|(?<=127\.0\.0\.1:)\d+")
# The likeliest line of unknown output to say what went wrong.
_ERROR_LINE = re.compile(r"\W*(?:error|fatal)\b.{10}", re.IGNORECASE)
_BAD_NEWS = re.compile(r"(?!make\b).*(?:error|fail|not found|cannot|denied|no such)", re.IGNORECASE)


def _unknown(tail: str) -> tuple[Error, list[str]]:
    """A token for output in which no reader found an error, and the lines to show with it."""
    lines = [line.rstrip() for line in tail.split("\n") if line.strip()]
    if not lines:
        return Error(FAILED, None, "failed with no output"), []
    if "\0" in tail or tail.count("\ufffd") > len(tail) / 5:
        return Error(FAILED, None, "failed with binary output"), []
    lines = lines[-_TAIL_LINES:]
    likely = [*filter(_ERROR_LINE.match, lines), *filter(_BAD_NEWS.match, reversed(lines))]
    summary = summarise((likely or lines[-1:])[0])
    return Error(code_for(summary, Kind.CRASH), None, summary), lines if lines[1:] else []


def _identity(error: Error) -> str:
    """What stays the same when an edit only moves the line, or a run only differs in timing."""
    path = (error.place or "").rpartition(":")[0]
    return f"{path} {_VOLATILE.sub('', error.summary)}"


def failure_lines(
    store: Store, project: Project, command: Sequence[str], limit: int
) -> Iterator[str]:
    log = Log(unwrapped(clean(store.chunks())))
    errors = collect(readers.read(log), project, max(limit, _REMEMBERED_ERRORS))
    tail: list[str] = []
    if not errors.total:
        error, tail = _unknown(log.tail)
        errors = Errors([error], 1)
    repeated = store.exchange(command, [*map(_identity, errors.first)]) if command else set()
    for error in errors.first[:limit]:
        yield token(*error) + " (unchanged)" * (_identity(error) in repeated)
    for line in tail:
        yield printable(f"  | {shortened(line.expandtabs(4), _TAIL_WIDTH)}")
    if errors.total > limit:
        yield f"{counted(errors.total - limit, 'more error')} left out."
    if errors.set_aside:
        yield f"{counted(errors.set_aside, 'other trace')} left out as mere output."
