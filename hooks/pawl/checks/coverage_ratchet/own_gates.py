"""The floors that a script enforces itself, with a variable or a comparison."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.checks.coverage_ratchet.layer import COMMAND, Layer
from pawl.checks.coverage_ratchet.scripts import Scripts
from pawl.checks.coverage_ratchet.tools.generic import GO_VARIABLE, VARIABLE
from pawl.text.config import Value

_GO_COVERAGE = r"-cover(?:profile|mode|pkg)|\bgo tool cover\b|\btest\b.* -cover\b"
_ANY_COVERAGE = (
    rf"{_GO_COVERAGE}|\s--cov\b|--collect\b.*Coverage|CollectCoverage"
    r"|(?i:test|jest|pest|phpunit).{0,200} --(?:enable-)?(?:code-)?coverage\b"
    r"|\b(?:coverage3? (?:run|report|json|xml)|nyc|c8|g?lcov|grcov|kcov|gcovr|tarpaulin|llvm-cov"
    r"|diff-cover|infection|jacoco\w*|kover\w*|coverage-summary|cover(?:age)?\.(?:out|xml))\b"
    r"|\b(?:make|just|task|run|yarn|pnpm) (?:(?:test|check)[-_:]?)?cov(?:er|erage)?\b"
)
_COVERAGE_WORD = r"(?:^|_)(?:CODE|TEST)?(?:COV|COVER|COVERAGE|MSI)(?:_|$)|FAIL_UNDER"
_FLOOR_WORD = r"THRESH|(?:^|_)MIN|FLOOR|REQUIRED|FAIL_UNDER|TARGET|GATE|BASELINE|EXPECTED|LIMIT"
_OTHER_WORD = r"MAX|DROP|DELTA|TOLERANCE|WARN|GREEN|YELLOW|COLOU?R|VERSION|LINT|DOC|MINUTES"
_COMPARISON = r"(?i)\$\W*\w*(?:cov|total|percent|pct)[\w%.*]*\W*\s(?:-lt|<)\s+\"?(\d[\d.]*)"


def own_gates(path: str, scripts: Scripts) -> Iterator[Layer]:
    """A file has none unless it also measures coverage."""
    text = "\n".join(line.text.partition(" #")[0] for line in scripts.lines)
    if re.search(_ANY_COVERAGE, text):
        tool = GO_VARIABLE if re.search(_GO_COVERAGE, text) else VARIABLE
        is_about_coverage = "cov" in path.lower() or "go tool cover" in text
        for name, value in (*_variables(scripts, is_about_coverage), *_comparisons(scripts)):
            yield Layer(tool.name, path, COMMAND, "", (value.at("", "total"),), words=(name,))


def _variables(scripts: Scripts, is_about_coverage: bool) -> Iterator[tuple[str, Value]]:
    for name, [value, *_], _, overrider in scripts.variables:
        if value.number is not None and any(
            _names_a_floor(one, is_about_coverage) for one in (name, overrider)
        ):
            yield name, value


def _names_a_floor(name: str, is_about_coverage: bool) -> bool:
    spelled = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).upper()
    if re.fullmatch("THRESHOLD|MIN|MINIMUM|MIN_(?:PERCENT|PCT)", spelled):
        return is_about_coverage
    is_floor = re.search(_COVERAGE_WORD, spelled) and re.search(_FLOOR_WORD, spelled)
    return bool(is_floor) and not re.search(_OTHER_WORD, spelled)


def _comparisons(scripts: Scripts) -> Iterator[tuple[str, Value]]:
    for index, line in enumerate(scripts.lines):
        found = re.search(_COMPARISON, line.text)
        if found and any("exit 1" in near.text for near in scripts.lines[index : index + 4]):
            yield "comparison", line.part(*found.span(1))
