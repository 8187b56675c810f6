"""The floors as people want to see them: each number once, with its place and its state."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pawl.checks.coverage_ratchet.effective import floors_of
from pawl.checks.coverage_ratchet.floor import Floor, Kind
from pawl.checks.coverage_ratchet.home_made import home_made_floors, unmatched
from pawl.checks.coverage_ratchet.options import Options
from pawl.checks.coverage_ratchet.survey import Survey
from pawl.checks.coverage_ratchet.tools import FAMILIES
from pawl.core.check import Fact
from pawl.core.run import Run
from pawl.text.lines import Lines


class Entry(NamedTuple):
    place: str
    floor: Floor
    #: Why it enforces nothing, when it does not.
    idle: str
    #: What else a reader should know.
    remark: str


def entries(run: Run[Options], floors: list[Floor]) -> list[Entry]:
    """A number that several gates share is shown as the strictest of them applies it."""
    lines = cache(lambda path: Lines(run.target.text(path)))
    asked = {(floor.tool.kin, floor.directory) for floor in floors if floor.on}
    best: dict[tuple[str, int, str, str], Floor] = {}
    for floor in sorted(floors, key=lambda floor: (floor.enforces, bool(floor.on))):
        best[floor.value.path, floor.value.start, *floor.key] = floor
    return [
        Entry(f"{path}:{lines(path).line(start)}", floor, _why_idle(floor), _remark(floor, asked))
        for (path, start, *_), floor in sorted(best.items(), key=lambda item: item[0])
    ]


def _why_idle(floor: Floor) -> str:
    if floor.off:
        return f"enforces nothing: it is {floor.off.reason}"
    return "enforces nothing: it is 0" if floor.is_zero else ""


def _remark(floor: Floor, asked: set[tuple[str, str]]) -> str:
    if floor.kind is Kind.UNREADABLE:
        return "not a number that pawl can read"
    if floor.tool.has_on and (floor.tool.kin, floor.directory) not in asked:
        return "no command here asks for coverage"
    return f"with slack of {floor.slack.plain}" if floor.slack else ""


class Inventory(NamedTuple):
    floors: list[Floor]
    #: The files that cannot be parsed, and the home-made floors that find nothing.
    gaps: list[str]


def inventory(run: Run[Options]) -> Inventory:
    survey = Survey.of_target(run)
    floors = [
        floor
        for tools in FAMILIES
        for directory in sorted(survey.directories(tools))
        for floor in floors_of(survey, tools, directory)
    ]
    gaps = [f"no floor can be read from {path}: {cause}" for path, cause in survey.faults.items()]
    for rule in run.options.floors:
        found = list(home_made_floors(run, run.target, rule))
        floors += found
        gaps += [] if found else [unmatched(rule)]
    return Inventory(floors, gaps)


def facts(run: Run[Options]) -> Iterator[Fact]:
    floors, gaps = inventory(run)
    for place, floor, idle, remark in entries(run, floors):
        note = f"; {idle or remark}" if idle or remark else ""
        yield Fact(f"{place}: {floor.title} is {floor.shown}{note}", idle=bool(idle))
    yield from (Fact(gap, idle=True) for gap in gaps)
    if not floors:
        yield Fact("there is no coverage floor to guard", idle=True)
