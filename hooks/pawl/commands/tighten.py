"""Matches coverage reports to floors, and raises the floors."""

from __future__ import annotations

import math
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from pawl.checks.coverage_ratchet.candidates import syntax_of
from pawl.checks.coverage_ratchet.floor import Floor, Kind
from pawl.checks.coverage_ratchet.survey import is_manifest
from pawl.checks.coverage_ratchet.tools import SOURCE_ENDINGS
from pawl.commands.coverage_reports import Count, Report, summed
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.system import files
from pawl.text import go
from pawl.text.config import Value
from pawl.text.lines import Lines
from pawl.text.paths import folder_of, lineage, name_of
from pawl.text.patterns import UserPattern

_FEW_FILES = 4


def _takes_totals(floor: Floor) -> bool:
    return any(floor.tool.metrics.values())


class Matching:
    """`near` is the folder that holds the report, or else the one that the user is in."""

    def __init__(self, report: Report, floors: Sequence[Floor], tree: Snapshot, near: str) -> None:
        self._report = report
        self._tree = tree
        self._endings = report.endings
        code = [path for path in tree.paths() if not syntax_of(path)]
        self._sources = [path for path in code if path.endswith((*self._endings,))]
        self._has_totals = any(map(_takes_totals, floors))
        has_code = any(path.endswith(SOURCE_ENDINGS) for path in code)
        self._is_in_other_language = bool(report.files and has_code and not self._sources)
        if has_code and not self._share_in("") and self._names_another_project():
            raise CannotCheck(
                f"the report is about {report.files[0]} and other files that are not here;"
                " give one that this repository's tests wrote"
            )
        fitting = [floor for floor in floors if self._is_for_language(floor)]
        self._directory = self._project({floor.directory for floor in fitting}, near)
        self.floors = list(filter(self.speaks_for, fitting))

    def speaks_for(self, floor: Floor) -> bool:
        return floor.directory == self._directory and self._is_for_language(floor)

    def measured(self, floor: Floor) -> Count | str:
        """The total that the floor is compared with, or why the report does not give it."""
        if not self.speaks_for(floor):
            return "the report is for other code"
        measure = floor.tool.metrics.get(floor.metric)
        if not measure or floor.scope or floor.is_per_file:
            return "a total does not measure it"
        if floor.tool.replaces and floor.tool.negatives and self._has_path_keys(floor):
            return "the total includes files that have floors of their own"
        if self._is_for_a_part(floor):
            return "its command may run other tests than the report's"
        count = self._without_excluded(floor) or self._report.total(measure)
        return count or f"the report counts no {measure}"

    def _is_for_language(self, floor: Floor) -> bool:
        if floor.tool.endings:
            fits = not self._endings or not self._endings.isdisjoint(floor.tool.endings)
        else:
            fits = not self._is_in_other_language
        return fits and (_takes_totals(floor) or not self._has_totals)

    def _names_another_project(self) -> bool:
        """A few unknown files may be generated, or named as they were built."""
        files = self._report.files
        go_module = go.module_path(self._tree.text("go.mod"))
        if go_module and self._report.by_file:
            return not any(name.startswith(f"{go_module}/") for name in files)
        return len(files) > _FEW_FILES

    def _share_in(self, directory: str) -> float:
        """How many of the report's files have a namesake under the directory."""
        here = {name_of(p) for p in self._sources if directory in lineage(p)}
        names = [name_of(name.replace("\\", "/")) for name in self._report.files]
        return sum(name in here for name in names) / max(len(names), 1)

    def _project(self, directories: set[str], near: str) -> str | None:
        packages = {folder_of(path) for path in self._tree.paths() if is_manifest(path)}
        for folder in lineage(near):
            if folder in directories:
                return folder
            if folder in packages and any(folder not in lineage(p) for p in self._sources):
                return None  # A package's report says nothing of a floor for the whole.
        if len(directories) > 1:
            directories = {folder for folder in directories if self._share_in(folder) == 1}
        return directories.pop() if len(directories) == 1 else None

    def _has_path_keys(self, floor: Floor) -> bool:
        return any(other.scope and other.tool is floor.tool for other in self.floors)

    def _is_for_a_part(self, floor: Floor) -> bool:
        """A gate with a number of its own, beside others, is for other tests than theirs."""
        if not floor.is_own:
            return False
        rivals = [
            other
            for other in self.floors
            if (other.tool.kin, other.key) == (floor.tool.kin, floor.key)
            and other.enforces
            and other.value != floor.value
        ]
        if floor.is_zero and floor.gate.is_command:
            return bool(rivals)
        return any(
            other.gate.subject != floor.gate.subject
            if other.is_own
            else floor.number < other.number
            or (floor.number > other.number and len(floor.gate.subject) > 1)
            for other in rivals
        )

    def _without_excluded(self, floor: Floor) -> Count | None:
        """go-test-coverage leaves files out of a profile that has them all."""
        if not floor.excludes:
            return None
        patterns = [UserPattern(one.plain, f"{one.path}: exclude") for one in floor.excludes]
        kept = []
        for name, count in self._report.by_file.items():
            tails = (name.split("/", depth)[-1] for depth in range(name.count("/") + 1))
            path = next(
                (t for t in tails if posixpath.join(floor.directory, t) in self._tree), name
            )
            if not any(pattern.matches(path, path) for pattern in patterns):
                kept.append(count)
        return summed(kept) if summed(kept).total else None


class Step(NamedTuple):
    """What happens to one written number."""

    floor: Floor
    #: The new number, or else why it stays.
    text: str = ""
    reason: str = ""
    measured: Count | None = None
    strength: Decimal = Decimal()


def plan(floors: Sequence[Floor], matching: Matching, margin: Fraction) -> list[Step]:
    """A number that several floors share rises only as far as all of them allow."""
    sharing = defaultdict[tuple[str, int], list[Floor]](list)
    for floor in floors:
        sharing[floor.value.path, floor.value.start].append(floor)
    steps = []
    for _, sharers in sorted(sharing.items(), key=lambda item: item[0]):
        if any(map(matching.speaks_for, sharers)):
            active = [floor for floor in sharers if not floor.off] or sharers
            proposed = (_step(floor, matching.measured(floor), margin) for floor in active)
            steps.append(min(proposed, key=lambda step: (bool(step.text), step.strength)))
    return steps


def _step(floor: Floor, measured: Count | str, margin: Fraction) -> Step:
    if floor.off:
        return Step(floor, reason=f"it is {floor.off.reason}")
    if isinstance(measured, str):
        return Step(floor, reason=measured)
    if not (floor.value.is_written and floor.value.digits):
        return Step(floor, reason="its number is not written here")
    if floor.is_exact:
        return Step(floor, reason="it must equal the total")
    if floor.kind is Kind.MOST:
        strength, is_higher = Decimal(-measured.missed), measured.missed < abs(floor.number)
        # To Jest, 0 is no limit.
        text = str((-measured.missed or 100) if floor.tool.negatives else measured.missed)
    else:
        strength = Decimal(_whole_percent(floor, measured, margin))
        is_higher = strength > floor.number
        text = f"{strength / 100:.2f}" if floor.is_ratio else str(strength)
    if not is_higher:
        return Step(floor, reason="it is as high as the report allows", measured=measured)
    return Step(floor, text, measured=measured, strength=strength)


def _whole_percent(floor: Floor, measured: Count, margin: Fraction) -> int:
    whole = math.floor(measured.percent - margin)
    # In floating point, 29 of 100 is 28.999...
    may_fall_short = floor.tool.inexact and whole == measured.percent and whole < 100
    return whole - 1 if may_fall_short else whole


def apply(steps: Sequence[Step], tree: Snapshot) -> None:
    """Every file is worked out before any is written."""
    edits = defaultdict[str, list[tuple[Value, str]]](list)
    for step in steps:
        if step.text and (digits := step.floor.value.digits):
            edits[digits.path].append((digits, step.text))
    root = tree.repository.root
    written = {
        files.inside(root, path): files.edited(
            tree.read(path), partial(_replaced, Lines(tree.text(path)), numbers)
        )
        for path, numbers in edits.items()
    }
    for path, data in written.items():
        files.replace(path, data)


def _replaced(lines: Lines, numbers: list[tuple[Value, str]], text: str) -> str:
    rows = text.split("\n")
    for old, new in sorted(numbers, key=lambda edit: -edit[0].start):
        line, column = lines.position(old.start)
        before, rest = rows[line - 1][: column - 1], rows[line - 1][column - 1 :]
        if not rest.startswith(old.text):
            raise CannotCheck(
                f"{old.path}:{line}: cannot place {old.text}; set it to {new} by hand"
            )
        rows[line - 1] = before + new + rest[len(old.text) :]
    return "\n".join(rows)
