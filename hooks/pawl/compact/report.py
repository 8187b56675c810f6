"""The lines that stand in for a failed run's output."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.compact import readers
from pawl.compact.clean import clean
from pawl.compact.codes import code_for
from pawl.compact.errors import Error, Errors, collect
from pawl.compact.failure import Kind
from pawl.compact.go_events import unwrapped
from pawl.compact.log import Log
from pawl.compact.project import Project
from pawl.compact.store import Store
from pawl.compact.summary import summarise
from pawl.core.reports import token
from pawl.text.escape import counted, printable, shortened

_TAIL_LINES = 15
_LINES_AFTER_TRACE = 3
_TAIL_WIDTH = 200
_REMEMBERED_ERRORS = 1000
_VOLATILE = re.compile(r"0x[0-9a-f]{6,}|\b[\d.]+ ?m?s\b|(?<=pytest-)\d+|(?<=127\.0\.0\.1:)\d+")
# The likeliest line of unknown output to say what went wrong.
_ERROR_LINE = re.compile(r"\W*(?:error|fatal)\b.{10}", re.IGNORECASE)
_BAD_NEWS = re.compile(r"error|fail|not found|cannot|denied|no such|invalid", re.IGNORECASE)
# What a runner adds to say that the program it ran has failed.
_EPILOGUE = re.compile(r"make\b|FAIL\b|exit status \d|error Command failed|\W*ELIFECYCLE")


def _last_lines(text: str, count: int) -> list[str]:
    if text.count("\0") + text.count("\ufffd") > len(text) / 10:
        return ["(binary output)"]
    return [line.rstrip() for line in text.split("\n") if line.strip()][-count:]


def _generic(tail: list[str]) -> Error:
    """The token for output in which no reader found an error."""
    said = [line for line in tail if not _EPILOGUE.match(line)] or tail
    likely = [*filter(_ERROR_LINE.match, said), *filter(_BAD_NEWS.search, reversed(said))]
    summary = summarise((likely or said[-1:] or ["(no output)"])[0])
    return Error(code_for(summary, Kind.CRASH), None, summary)


def _identity(error: Error) -> str:
    """What stays the same when an edit only moves the line, or a run only differs in timing."""
    path = (error.place or "").rpartition(":")[0]
    return f"{path} {_VOLATILE.sub('', error.summary)}"


def failure_lines(
    store: Store, project: Project, command: Sequence[str], limit: int
) -> Iterator[str]:
    log = Log(unwrapped(clean(store.chunks())))
    errors = collect(readers.read(log), project, max(limit, _REMEMBERED_ERRORS))
    # What follows a trace that was only logged may be the real failure.
    tail = [] if errors.are_sure else _last_lines(log.before, _LINES_AFTER_TRACE)
    if not errors.total:
        tail = _last_lines(log.tail, _TAIL_LINES)
        errors, tail = Errors([_generic(tail)], 1), tail if len(tail) > 1 else []
    repeated = store.exchange(command, [*map(_identity, errors.first)]) if command else set()
    for error in errors.first[:limit]:
        yield token(*error) + " (unchanged)" * (_identity(error) in repeated)
    for line in tail:
        yield printable(f"  | {shortened(line.expandtabs(4), _TAIL_WIDTH)}")
    if errors.total > limit:
        yield f"{counted(errors.total - limit, 'more error')} left out."
    if errors.set_aside:
        yield f"{counted(errors.set_aside, 'other trace')} left out as mere output."
