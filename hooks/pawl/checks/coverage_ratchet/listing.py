"""The floors as people want to see them: each number once, with its place and its state."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pawl.checks.coverage_ratchet.floor import Floor, Kind
from pawl.checks.coverage_ratchet.home_made import home_made_floors
from pawl.checks.coverage_ratchet.ratchet import all_floors, unmatched
from pawl.checks.finding import Fact
from pawl.checks.job import Job
from pawl.formats.text import Lines


class Entry(NamedTuple):
    place: str
    floor: Floor
    #: Why it enforces nothing, when it does not.
    idle: str
    #: What else a reader should know.
    remark: str


def entries(job: Job, floors: list[Floor]) -> list[Entry]:
    """A number that several gates share is shown as the strictest of them applies it."""
    lines = cache(lambda path: Lines(job.target.text(path)))
    best: dict[tuple[str, int, str, str], Floor] = {}
    for floor in sorted(floors, key=lambda floor: (floor.enforces, bool(floor.on))):
        best[floor.value.path, floor.value.start, *floor.key] = floor
    return [
        Entry(f"{path}:{lines(path).line(start)}", floor, _why_idle(floor), _remark(floor))
        for (path, start, *_), floor in sorted(best.items(), key=lambda item: item[0])
    ]


def _why_idle(floor: Floor) -> str:
    if floor.off:
        return f"enforces nothing: it is {floor.off.reason}"
    return "enforces nothing: it is 0" if floor.is_zero else ""


def _remark(floor: Floor) -> str:
    if floor.kind is Kind.UNREADABLE:
        return "not a number that pawl can read"
    if floor.tool.has_on and not floor.on:
        return "no command here asks for coverage"
    return f"with slack of {floor.slack.plain}" if floor.slack else ""


def facts(job: Job) -> Iterator[Fact]:
    listed = entries(job, all_floors(job))
    for place, floor, idle, remark in listed:
        note = f"; {idle or remark}" * bool(idle or remark)
        yield Fact(f"{place}: {floor.title} is {floor.shown}{note}", idle=bool(idle))
    for rule in job.options["floors"]:
        if not any(home_made_floors(job, job.target, rule)):
            yield Fact(unmatched(rule), idle=True)
    if not listed:
        yield Fact("there is no coverage floor to guard", idle=True)
