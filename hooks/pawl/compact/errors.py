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
# Every other kind surely failed, and has a doubt of 0.
_DOUBT = {Kind.PRINTED: 1, Kind.CAUGHT: 2}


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


class _Group:
    """The errors of one language that are equally in doubt."""

    def __init__(self) -> None:
        #: The first of them, each with its position in the log.
        self.first: list[tuple[int, Error]] = []
        self.seen: set[int] = set()
        self.total = 0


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

    Of each language, only the errors that are least in doubt count.
    """
    groups = defaultdict[tuple[str, int], _Group](_Group)
    for order, failure in enumerate(failures):
        group = groups[failure.language, _DOUBT.get(failure.kind, 0)]
        place = _place(failure, project)
        summary = _summary(failure, place, project)
        identity = hash((place, summary))
        if identity in group.seen:
            continue
        group.total += 1
        if len(group.seen) < _MAX_REMEMBERED:
            group.seen.add(identity)
        if len(group.first) < keep:
            group.first.append((order, Error(code_for(summary, failure.kind), place, summary)))
    return _least_doubted(groups, keep)


def _least_doubted(groups: dict[tuple[str, int], _Group], keep: int) -> Errors:
    shown: dict[str, _Group] = {}
    set_aside = 0
    for (language, _), group in sorted(groups.items()):
        if language in shown:
            set_aside += group.total - len(group.seen & shown[language].seen)
        else:
            shown[language] = group
    first = sorted(entry for group in shown.values() for entry in group.first)[:keep]
    total = sum(group.total for group in shown.values())
    are_sure = any(doubt == 0 for _, doubt in groups)
    return Errors([error for _, error in first], total, set_aside, are_sure)
