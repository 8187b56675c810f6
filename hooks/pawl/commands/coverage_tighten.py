"""Matches coverage reports to floors, and raises the floors."""

from __future__ import annotations

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

from pawl.checks.coverage_ratchet.files import is_candidate, is_manifest, may_hold_commands
from pawl.checks.coverage_ratchet.floor import Bound, Floor
from pawl.checks.coverage_ratchet.tools import SOURCE_ENDINGS
from pawl.checks.coverage_ratchet.tools.go import GO_TEST_COVERAGE
from pawl.checks.coverage_ratchet.tools.javascript import JEST
from pawl.checks.coverage_ratchet.tools.python import COVERAGE_PY
from pawl.commands.coverage_reports import Count, Report, summed
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.system import files
from pawl.text import go
from pawl.text.config import TABLE, Value
from pawl.text.globs import Globs
from pawl.text.lines import Lines
from pawl.text.paths import folder_of, lineage, name_of, under
from pawl.text.patterns import UserPattern
from pawl.text.roles import TEST, has_role

_FEW_FILES = 4
_SOURCE_FLAG = re.compile(r"--(?:source|include)[= ][\"']?([^\s\"']+)")
_TEST_FILTERS = {"-k", "-m", "--ignore", "--deselect", "--testPathPattern", "--testPathPatterns"}


class Measurements:
    """What one report says about each floor."""

    def __init__(self, report: Report, floors: Sequence[Floor], tree: Snapshot, near: str) -> None:
        """`near` is the folder that holds the report, or else the one that the user is in."""
        self._report = report
        self._tree = tree
        self._endings = report.endings
        code = [path for path in tree.paths() if not is_candidate(path)]
        self._sources = [path for path in code if path.endswith(tuple(self._endings))]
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
        #: The floors of the report's language and project.
        self.floors = list(filter(self.speaks_for, fitting))

    def speaks_for(self, floor: Floor) -> bool:
        return floor.directory == self._directory and self._is_for_language(floor)

    def has_code(self, directory: str) -> bool:
        return not directory or bool(under(directory, self._sources))

    def measured(self, floor: Floor) -> Count | str:
        """The total that the floor is compared with, or why the report does not give it."""
        if not self.speaks_for(floor):
            return "the report is for other code"
        if not floor.measure or floor.scope or floor.is_per_file:
            return "a total does not measure it"
        if floor.is_unmeasured:
            return "what its script compares it with cannot be told"
        if floor.tool is JEST and self._has_path_keys(floor):
            return "the total includes files that have floors of their own"
        if self._is_for_a_part(floor) or self._selects_tests(floor):
            return "its command may run other tests than the report's"
        if floor.tool is GO_TEST_COVERAGE:
            packages = tuple(floor.value.implying(folder) for folder in self._go_packages)
            reason = self._other_scope(floor._replace(sources=packages, excludes=()))
            return reason or (
                self._without_excluded(floor) if floor.excludes else self._total(floor)
            )
        return self._other_scope(floor) or self._total(floor)

    def _total(self, floor: Floor) -> Count | str:
        count = self._report.total(floor.measure)
        if count is None:
            return f"the report counts no {floor.measure}"
        if floor.tool is not COVERAGE_PY:
            return count
        if self._counts_branches:
            return (
                count
                if self._report.has_branches
                else "it counts branches, and the report does not"
            )
        # It may count branches all the same, by a setting that is out of sight.
        lines = self._report.total("lines") or count
        return min(count, lines, key=lambda one: one.percent)

    @property
    def _counts_branches(self) -> bool:
        return "--branch" in self._run_flags or any(one.counts_branches for one in self.floors)

    @cached_property
    def _run_flags(self) -> str:
        """Those of every `coverage run`, which decide what a later `coverage report` counts."""
        return " ".join(self._lines_with("coverage run"))

    @cached_property
    def _go_packages(self) -> list[str]:
        """The folders whose profile go-test-coverage is given. Empty when that is all of them."""
        folders = re.findall(
            r"(?: |-coverpkg=|,)\./([\w/-]*)(?:\.\.\.|\s|$)",
            " ".join(self._lines_with("-coverprofile")),
        )
        return folders if all(folders) else []

    def _lines_with(self, words: str) -> list[str]:
        """The commands that hold the words, for a program that has no floor of its own."""
        lines: list[str] = []
        for path in sorted(self._tree.search([words])):
            if is_candidate(path) and may_hold_commands(path):
                lines += (line for line in self._tree.text(path).split("\n") if words in line)
        return lines

    # Which project the report is for

    def _is_for_language(self, floor: Floor) -> bool:
        if floor.tool.endings:
            fits = not self._endings or not self._endings.isdisjoint(floor.tool.endings)
        else:
            fits = not self._is_in_other_language
        return fits and (_takes_totals(floor) or not self._has_totals)

    def _names_another_project(self) -> bool:
        """A few unknown files may be generated, or named as they were built."""
        names = self._report.files
        go_module = go.module_path(self._tree.text("go.mod"))
        if go_module and self._report.by_file:
            return not any(name.startswith(f"{go_module}/") for name in names)
        return len(names) > _FEW_FILES

    def _share_in(self, directory: str) -> float:
        """How many of the report's files have a namesake under the directory."""
        here = {name_of(path) for path in self._sources if directory in lineage(path)}
        names = [name_of(name.replace("\\", "/")) for name in self._report.files]
        return sum(name in here for name in names) / max(len(names), 1)

    def _project(self, directories: set[str], near: str) -> str | None:
        packages = {folder_of(path) for path in self._tree.paths() if is_manifest(path)}
        for folder in lineage(near):
            if folder in directories:
                return folder
            if folder in packages and any(folder not in lineage(path) for path in self._sources):
                return None  # A package's report says nothing of a floor for the whole.
        if len(directories) > 1:
            directories = {folder for folder in directories if self._share_in(folder) == 1}
        return directories.pop() if len(directories) == 1 else None

    # Whether the gate measures what the report does

    def _has_path_keys(self, floor: Floor) -> bool:
        return any(other.scope and other.tool is floor.tool for other in self.floors)

    def _is_for_a_part(self, floor: Floor) -> bool:
        """A gate with a number of its own, beside others, is for other tests than theirs."""
        if not floor.is_own:
            return False
        for other in self.floors:
            is_alike = other.tool.family_name == floor.tool.family_name and other.key == floor.key
            is_rival = is_alike and other.enforces and other.value != floor.value
            if is_rival and _runs_other_tests(floor, other):
                return True
        return False

    def _selects_tests(self, floor: Floor) -> bool:
        """Whether its command leaves out tests that may have added to the report."""
        if not floor.gate.is_command:
            return False
        if not _TEST_FILTERS.isdisjoint(word.rstrip("=") for word in floor.gate.words):
            return True
        tests = [path for path in self._sources if has_role(name_of(path), TEST)]
        tests = [path for path in tests if name_of(path) != "conftest.py"]
        operands = [posixpath.join(floor.directory, name) for name in floor.gate.subject]
        selected = [path for path in tests if not set(lineage(path)).isdisjoint(operands)]
        in_project = [path for path in tests if floor.directory in lineage(path)]
        return 0 < len(selected) < len(in_project)

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        """For each file in the report, the files here that it may be."""
        by_name = defaultdict[str, list[str]](list)
        for path in self._sources:
            by_name[name_of(path)].append(path)
        paths = {}
        for written in self._report.files:
            name = written.replace("\\", "/").removeprefix("./")
            namesakes = by_name[name_of(name)]
            # A report may give more of the path than the repository has, or less.
            tails = [path for path in namesakes if f"/{name}".endswith(f"/{path}")]
            longer = [path for path in namesakes if path.endswith(f"/{name}")]
            paths[written] = [max(tails, key=len)] if tails else longer
        return paths

    def _other_scope(self, floor: Floor) -> str:
        """Why the report's files are not the ones that the gate measures, if they are not."""
        sources = _entries(floor.sources)
        if floor.tool is COVERAGE_PY:
            sources += re.findall(r"[^\s,]+", ",".join(_SOURCE_FLAG.findall(self._run_flags)))
            if "report" in floor.gate.words:  # It may be given the files to report on.
                sources = [word for word in floor.gate.words if word.endswith(".py")] or sources
        if not (sources or floor.excludes):
            return ""
        is_measured = _measured_files(floor, sources)
        for paths in self._paths.values():
            if paths and not any(map(is_measured, paths)):
                return f"the report includes {paths[0]}, which it does not measure"
        if floor.tool is COVERAGE_PY and sources and self._paths:
            reported = {path for paths in self._paths.values() for path in paths}
            for path in filter(is_measured, self._sources):
                is_importable = posixpath.join(folder_of(path), "__init__.py") in self._tree
                if is_importable and path not in reported and self._tree.read(path).strip():
                    return f"the report lacks {path}, which it measures"
        return ""

    def _without_excluded(self, floor: Floor) -> Count | str:
        """go-test-coverage leaves files out of a profile that has them all."""
        patterns = [UserPattern(one.plain, f"{one.path}: exclude") for one in floor.excludes]
        kept = []
        for name, count in self._report.by_file.items():
            path = posixpath.relpath([*self._paths[name], name][0], floor.directory or ".")
            if not any(pattern.is_in(path, path) for pattern in patterns):
                kept.append(count)
        return summed(kept) if summed(kept).total else "the report has no file that it measures"


def _takes_totals(floor: Floor) -> bool:
    return any(floor.tool.metrics.values())


def _runs_other_tests(floor: Floor, other: Floor) -> bool:
    if floor.is_zero and floor.gate.is_command:
        return True
    if other.is_own:
        return other.gate.subject != floor.gate.subject
    return floor.number < other.number or (
        floor.number > other.number and len(floor.gate.subject) > 1
    )


def _measured_files(floor: Floor, sources: list[str]) -> Callable[[str], bool]:
    """Tells whether the floor's gate measures a file, by its sources and exclusions."""
    excludes = _entries(floor.excludes)
    excludes += (entry[1:] for entry in sources if entry.startswith("!"))
    sources = [entry for entry in sources if not entry.startswith("!")]

    def is_measured(path: str) -> bool:
        path = path.removeprefix(f"{floor.directory}/")
        if any(_is_within(path, entry) for entry in excludes):
            return False
        return not sources or any(_is_within(path, entry) for entry in sources)

    return is_measured


def _entries(values: Iterable[Value]) -> list[str]:
    """The items of lists, which may be one string with commas or several lines."""
    entries = []
    for value in values:
        if value.text != TABLE:
            entries += re.findall(r"(?:\{[^{}]*\}|[^\s,])+", value.plain.replace("<rootDir>/", ""))
    return entries


def _is_within(path: str, entry: str) -> bool:
    """An entry is a glob, a folder or a Python package. One with a variable may be anything."""
    entry = entry.removeprefix("./").rstrip("/")
    if entry in ("", ".") or "$" in entry or re.match(r"\{\w+\}", entry):
        return True
    if "*" in entry:
        return fnmatchcase(f"./{path}", entry) or fnmatchcase(path, entry) or Globs([entry])(path)
    stem = f"/{path.removesuffix('.py')}/"
    return path == entry or f"/{entry}/" in stem or f"/{entry.replace('.', '/')}/" in stem


class Adjustment(NamedTuple):
    """What happens to one written number."""

    floor: Floor
    #: The new number, or else why it stays.
    text: str = ""
    reason: str = ""
    measured: Count | None = None
    strength: Decimal = Decimal()


def plan(floors: Sequence[Floor], measurements: Measurements, margin: Fraction) -> list[Adjustment]:
    """A number that several floors share rises only as far as all of them allow."""
    sharing = defaultdict[tuple[str, int], list[Floor]](list)
    for floor in floors:
        # A folder with nothing but configuration, such as config/, is no project of its own.
        if measurements.speaks_for(floor) or measurements.has_code(floor.directory):
            sharing[floor.place].append(floor)
    adjustments = []
    for place in sorted(sharing):
        sharers = sharing[place]
        if any(map(measurements.speaks_for, sharers)):
            active = [floor for floor in sharers if not floor.off] or sharers
            proposed = [_adjustment(one, measurements.measured(one), margin) for one in active]
            adjustments.append(min(proposed, key=lambda one: (bool(one.text), one.strength)))
    return adjustments


def _adjustment(floor: Floor, measured: Count | str, margin: Fraction) -> Adjustment:
    if floor.off:
        return Adjustment(floor, reason=f"it is {floor.off.reason}")
    if isinstance(measured, str):
        return Adjustment(floor, reason=measured)
    if not (floor.value.is_written and floor.value.digits):
        return Adjustment(floor, reason="its number is not written here")
    if floor.is_exact:
        return Adjustment(floor, reason="it must equal the total")
    if floor.bound is Bound.MOST:
        strength = Decimal(-measured.missed)
        is_higher = measured.missed < abs(floor.number)
        # To Jest, 0 is no limit.
        text = str(-measured.missed or 100) if floor.tool.negatives else str(measured.missed)
    else:
        strength = Decimal(_whole_percent(floor, measured, margin))
        is_higher = strength > floor.number
        text = f"{strength / 100:.2f}" if floor.is_ratio else str(strength)
    if not is_higher:
        return Adjustment(floor, reason="it is as high as the report allows", measured=measured)
    return Adjustment(floor, text, measured=measured, strength=strength)


def _whole_percent(floor: Floor, measured: Count, margin: Fraction) -> int:
    whole = math.floor(measured.percent - margin)
    # In floating point, 29 of 100 is 28.999...
    may_fall_short = floor.tool.inexact and whole == measured.percent and whole < 100
    return whole - 1 if may_fall_short else whole


def apply(adjustments: Sequence[Adjustment], tree: Snapshot) -> None:
    """Every file is worked out before any is written."""
    edits = defaultdict[str, list[tuple[Value, str]]](list)
    for adjustment in adjustments:
        digits = adjustment.floor.value.digits
        if adjustment.text and digits:
            edits[digits.path].append((digits, adjustment.text))
    written = {}
    for path, numbers in edits.items():
        edit = partial(_replaced, Lines(tree.text(path)), numbers)
        written[files.inside(tree.repository.root, path)] = files.edited(tree.read(path), edit)
    for on_disk, data in written.items():
        files.replace(on_disk, data)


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
