"""Which floors a report speaks for, and what it measures for each."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from pawl.checks.coverage_ratchet.candidates import syntax_of
from pawl.checks.coverage_ratchet.floor import Floor
from pawl.checks.coverage_ratchet.survey import is_manifest
from pawl.checks.coverage_ratchet.tools import SOURCE_ENDINGS
from pawl.coverage.report import Count, Report, summed
from pawl.errors import CannotCheck
from pawl.formats import go
from pawl.formats.paths import folder_of, lineage, name_of
from pawl.formats.patterns import UserPattern
from pawl.snapshots.snapshot import Snapshot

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
