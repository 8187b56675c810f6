"""From what the readers found to the errors worth a line: one rule for every tool."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pawl.compact.codes import code_for
from pawl.compact.failure import Failure, Kind
from pawl.compact.project import Project
from pawl.compact.summary import summarise

# Past this many different errors, a repeat of a later one is counted again.
_MAX_REMEMBERED = 100_000


class Error(NamedTuple):
    code: str
    place: str | None
    summary: str


class Errors(NamedTuple):
    #: The first of them, in the log's order.
    first: list[Error]
    total: int
    #: Traces that were printed on the way to a failure, and taken for noise.
    set_aside: int = 0
    #: False when every one is a trace that may have been caught and logged.
    are_sure: bool = True


def _place(failure: Failure, project: Project) -> str | None:
    """The deepest frame in the project's own code."""
    for path, line in failure.frames:
        if own := project.own(path):
            return f"{own}:{line}"
    return None


def _summary(failure: Failure, place: str | None, project: Project) -> str:
    message = failure.message
    if failure.kind is Kind.STATIC and not place:  # The message alone would lead nowhere.
        message = f"{message.rstrip()}\nat {':'.join(failure.frames[0])}"
    if os.path.dirname(project.root) != project.root:
        message = message.replace(f"file://{project.root}/", "").replace(project.root + os.sep, "")
    return summarise(message) or "failed with no message"


def collect(failures: Iterable[Failure], project: Project, keep: int) -> Errors:
    """Counts each place and message once, and keeps the first `keep`.

    A trace that was merely printed counts only when nothing in its language surely failed.
    """
    # Both are keyed by the language of printed traces, and by None for all that is sure.
    kept = defaultdict[str | None, list[tuple[int, Error]]](list)
    counts = defaultdict[str | None, int](int)
    seen: dict[int, str | None] = {}
    surely_failed = set()
    for order, failure in enumerate(failures):
        group = failure.language if failure.kind is Kind.PRINTED else None
        if group is None:
            surely_failed.add(failure.language)
        place = _place(failure, project)
        summary = _summary(failure, place, project)
        identity = hash((place, summary))
        if identity in seen:
            if group is not None or seen[identity] is None:
                continue
            counts[seen[identity]] -= 1  # It was printed first, and now it is sure.
        if identity in seen or len(seen) < _MAX_REMEMBERED:
            seen[identity] = group
        counts[group] += 1
        if len(kept[group]) < keep:
            kept[group].append((order, Error(code_for(summary, failure.kind), place, summary)))
    shown = [group for group in counts if group not in surely_failed]
    first = sorted(entry for group in shown for entry in kept[group])[:keep]
    total = sum(counts[group] for group in shown)
    return Errors(
        [error for _, error in first], total, sum(counts.values()) - total, bool(surely_failed)
    )
