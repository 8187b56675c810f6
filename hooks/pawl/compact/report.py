"""The lines that stand in for a failed run's output: tokens, then quoted lines, then counts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pawl.compact import readers
from pawl.compact.clean import clean, clipped
from pawl.compact.codes import code_for
from pawl.compact.errors import Error, Errors, Listing
from pawl.compact.excerpt import Excerpt, LeftOut
from pawl.compact.failure import FailureKind
from pawl.compact.log import Log
from pawl.compact.project import ProjectFiles
from pawl.compact.quotes import QUOTE_WIDTH, SHORT_LOG, Quotes
from pawl.compact.store import Store
from pawl.compact.streams import Streams
from pawl.text.escape import counted, printable, token

_MAX_TRACES = 3
_REMEMBERED_ERRORS = 1000
_VOLATILE = re.compile(r"0x[0-9a-f]{6,}|\b[\d.]+ ?m?s\b|(?<=pytest-)\d+|(?<=127\.0\.0\.1:)\d+")


def read(data: Iterable[bytes], project: ProjectFiles, keep: int) -> tuple[Errors, Excerpt]:
    """One pass over a log: what the readers find in it, and what they leave."""
    errors, excerpt = Errors(project, keep), Excerpt(project)
    outputs = Streams(project).split(clean(data))
    for _, stream in groupby(outputs, key=lambda output: output.task.label):
        for failure, number, task in readers.read(Log(stream, excerpt)):
            errors.add(failure, number, task)
        excerpt.end_stream()
    return errors, excerpt


def failure_lines(
    store: Store, project: ProjectFiles, command: Sequence[str], limit: int
) -> list[str]:
    found, excerpt = read(store.chunks(), project, max(limit, _REMEMBERED_ERRORS))
    errors, traces = found.split()
    quotes = Quotes(excerpt, errors.first + traces.first, project, store.size)
    if not errors.total:
        errors = Listing([Error(FailureKind.CRASH, None, quotes.take_cause())], 1)
    elif errors.total > limit:  # The claimed lines are then mostly those of errors left out.
        quotes.drop_claimed()

    unchanged: set[str] = set()
    if command:
        unchanged = store.exchange(command, [_identity(error) for error in errors.first])
    shown = sorted(errors.first[:limit], key=lambda error: error.number)
    lines = list(_tokens([[error] for error in shown], unchanged, project))
    if store.size > SHORT_LOG and _size(lines) > store.size / 2:
        lines = list(_tokens(_by_message(shown), unchanged, project))
    for trace in traces.first[:_MAX_TRACES]:
        place = f"{trace.place}: " if trace.place else ""
        lines.append(f"Also printed: {place}{clipped(trace.summary, QUOTE_WIDTH)}")
    lines += quotes.lines(taken=_size(lines))

    left_out = {
        "more error": _beyond(errors, limit),
        "more trace": _beyond(traces, _MAX_TRACES),
        "more failure line": excerpt.failures_left_out,
        "other line": excerpt.others_left_out,
    }
    for noun, rest in left_out.items():
        if rest.count:
            lines.append(f"{counted(rest.count, noun)} left out, from log line {rest.first}.")
    return [printable(line) for line in lines]


def _identity(error: Error) -> str:
    """What stays the same when an edit only moves the line, or a run only differs in timing."""
    path = (error.place or "").rpartition(":")[0]
    return f"{path} {_VOLATILE.sub('', error.summary)}"


def _by_message(errors: list[Error]) -> list[list[Error]]:
    """Groups a linter's errors that differ only in their place."""
    groups = defaultdict[str | int, list[Error]](list)
    for index, error in enumerate(errors):
        if error.kind is FailureKind.STATIC and error.place:
            groups[error.summary].append(error)
        else:
            groups[index].append(error)
    return list(groups.values())


def _tokens(groups: list[list[Error]], unchanged: set[str], project: ProjectFiles) -> Iterator[str]:
    """One token for each group, with its details under it."""
    for error, *others in groups:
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
            yield f"  | {clipped(project.without_root(detail), QUOTE_WIDTH)}"


def _size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _beyond(listing: Listing, shown: int) -> LeftOut:
    if listing.total <= shown:
        return LeftOut()
    rest = listing.first[shown:] or listing.first[-1:]
    return LeftOut(listing.total - shown, min(error.number for error in rest))
