"""The floors as people want to see them: each number once, with its place and its state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pawl.checks.coverage_ratchet.configuration import read_target
from pawl.checks.coverage_ratchet.declared import declared_floors, unmatched
from pawl.checks.coverage_ratchet.floor import FAILS_NOTHING, Bound, Floor
from pawl.checks.coverage_ratchet.options import Options
from pawl.checks.coverage_ratchet.precedence import all_floors
from pawl.core.check import Fact
from pawl.core.run import Run
from pawl.text.lines import Lines


class Inventory(NamedTuple):
    floors: list[Floor]
    #: The files that cannot be parsed, and the declared floors that find nothing.
    gaps: list[str]


class ListedFloor(NamedTuple):
    place: str
    floor: Floor
    #: Why it enforces nothing, when it does not.
    idle: str
    #: What else a reader should know.
    remark: str


def inventory(run: Run[Options]) -> Inventory:
    configuration = read_target(run)
    floors = list(filter(_is_meant_as_floor, all_floors(configuration)))
    gaps = []
    for path, cause in configuration.faults.items():
        gaps.append(f"no floor can be read from {path}: {cause}")
    for rule in run.options.floors:
        found = declared_floors(run, run.target, rule)
        floors += found
        if not found:
            gaps.append(unmatched(rule))
    return Inventory(floors, gaps)


def _is_meant_as_floor(floor: Floor) -> bool:
    """A badge's threshold is not, and nor is a 0 that nobody wrote."""
    if floor.off and floor.off.reason == FAILS_NOTHING:
        return False
    return floor.value.is_written or not floor.is_zero or bool(floor.scope)


def listed(run: Run[Options], floors: Iterable[Floor]) -> list[ListedFloor]:
    """A number that several gates share is shown as the strictest of them applies it."""
    lines = cache(lambda path: Lines(run.target.text(path)))
    floors = sorted(floors, key=lambda floor: (floor.enforces, bool(floor.on)))
    asked = {(floor.tool.family_name, floor.directory) for floor in floors if floor.on}
    strictest = {(floor.place, floor.key): floor for floor in floors}
    rows = []
    for key in sorted(strictest):
        floor = strictest[key]
        path, start = floor.place
        place = f"{path}:{lines(path).line(start)}"
        rows.append(ListedFloor(place, floor, _why_idle(floor), _remark(floor, asked)))
    return rows


def _why_idle(floor: Floor) -> str:
    if floor.off:
        return f"enforces nothing: it is {floor.off.reason}"
    return "enforces nothing: it is 0" if floor.is_zero else ""


def _remark(floor: Floor, asked: set[tuple[str, str]]) -> str:
    if floor.bound is Bound.UNREADABLE:
        return "not a number that pawl can read"
    if floor.tool.has_on and (floor.tool.family_name, floor.directory) not in asked:
        return "no command here asks for coverage"
    return f"with slack of {floor.slack.plain}" if floor.slack else ""


def facts(run: Run[Options]) -> Iterator[Fact]:
    floors, gaps = run.shared(inventory)
    for place, floor, idle, remark in listed(run, floors):
        note = f"; {idle or remark}" if idle or remark else ""
        yield Fact(f"{place}: {floor.title} is {floor.shown}{note}", idle=bool(idle))
    yield from (Fact(gap, idle=True) for gap in gaps)
    if not floors:
        yield Fact("there is no coverage floor to guard", idle=True)
