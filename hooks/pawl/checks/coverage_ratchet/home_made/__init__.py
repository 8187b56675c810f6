"""The floors of gates that a project made itself.

One rule finds them: a percentage, in a place that is about coverage, that decides whether
something fails. Gates are written in every language, and in awk inside the shell inside YAML, so
these modules go by what all of those share: names, operators and indentation.

    vocabulary   what a name says about a number
    script       whether a place is about coverage
    comparisons  whether a comparison can fail it
    numbers      the percentages in the script itself
    arguments    those in a call to another script, or to an action
    data         those in a file that the script reads or imports
    losses       what a change lost
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from pawl.checks.coverage_ratchet.floor import FORGIVEN, HOME_MADE, OVERALL, Floor, Off
from pawl.checks.coverage_ratchet.home_made import vocabulary
from pawl.checks.coverage_ratchet.home_made.arguments import CallReader
from pawl.checks.coverage_ratchet.home_made.data import floors_imported_by, floors_read_by
from pawl.checks.coverage_ratchet.home_made.numbers import ScriptNumbers
from pawl.checks.coverage_ratchet.scripts import Invocation, Scripts
from pawl.text.config import OpenFile, Value

_GO_PACKAGE = re.compile(r"(?:\btest\b.{0,200}?\s|-coverpkg=)\./(\w[\w/-]*)")


class HomeMade(NamedTuple):
    floors: list[Floor]
    #: The scripts and make targets that the file calls, once for each call.
    calls: list[str]


def read_home_made(
    source: Value, scripts: Scripts, commands: Sequence[Invocation], open_file: OpenFile
) -> HomeMade:
    """`commands` are those of the file's commands that are no known tool's."""
    numbers = ScriptNumbers(source.path, source.text)
    calls = CallReader(numbers.script, scripts.variables, open_file)
    floors = [floor for command in commands for floor in calls.floors_in(command)]
    taken = {floor.place for floor in floors}
    for floor in numbers.floors:
        if floor.place not in taken:
            floors.append(_in_its_step(floor, floor.value.start, scripts))
    borrowed = [*floors_imported_by(numbers, open_file), *floors_read_by(numbers, open_file)]
    for offset, floor in borrowed:
        if floor.place not in taken:
            taken.add(floor.place)
            floors.append(_in_its_step(floor, offset, scripts))
    return HomeMade(_with_what_is_measured(floors, numbers.script.text), calls.seen)


def _in_its_step(floor: Floor, offset: int, scripts: Scripts) -> Floor:
    """The floor with the task that it is in, and switched off if all that use it are forgiven."""
    users = scripts.commands_using(floor.name.split()[-1], offset)
    if not users:
        return floor
    causes = [scripts.forgiving_setting(user.words[0].keys) for user in users]
    if all(causes) and not floor.off:
        floor = floor._replace(off=Off(FORGIVEN, causes[0]))
    return floor._replace(gate=floor.gate._replace(task=users[0].task))


def _with_what_is_measured(floors: list[Floor], text: str) -> list[Floor]:
    """Adds what `pawl coverage tighten` must know before it compares a floor with a report."""
    if not floors:
        return []
    languages = vocabulary.languages_measured(text)
    tool = HOME_MADE._replace(endings=languages[0]) if len(languages) == 1 else HOME_MADE
    packages = tuple(Value((), name, "", 0, 0) for name in _GO_PACKAGE.findall(text))
    is_plain = vocabulary.reads_only_a_total(text)
    refined = []
    for floor in floors:
        is_vague = floor.metric == OVERALL and "total" not in floor.name.lower()
        is_for_a_part = len(languages) > 1 or f"matrix.{floor.name.split()[-1]}" in text
        is_unmeasured = floor.is_unmeasured or is_for_a_part or (is_vague and not is_plain)
        refined.append(floor._replace(tool=tool, sources=packages, is_unmeasured=is_unmeasured))
    return refined
