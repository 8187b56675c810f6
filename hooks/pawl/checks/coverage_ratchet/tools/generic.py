"""Floors that a project's own scripts enforce: variables, one-number files and JSON files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.candidates import JSON_FILES, NUMBER_FILES
from pawl.checks.coverage_ratchet.scripts import Scripts, words_of
from pawl.checks.coverage_ratchet.tools.tool import SLACK, Source, Tool
from pawl.checks.coverage_ratchet.value import TABLE, Value

FAMILY = "the project's own"
_TOTALS = {"total": "overall"} | {n: n for n in ("lines", "branches", "functions", "statements")}
_FOLDERS = (".github", ".ci", "")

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


def _one_number(values: Sequence[Value]) -> Iterator[Value]:
    return (word.at("", "total") for word in words_of(values)[:1])


def _json_file(values: Sequence[Value]) -> Iterator[Value]:
    for value in values:
        *scope, name = (n for n in ("", *value.names) if n not in ("global", "thresholds"))
        if name in ("tolerance", "slack"):
            yield value.at(" ".join(scope).strip(), SLACK)
        elif (name in _TOTALS and value.text != TABLE) or (
            value.number is not None
            and not re.search(r"(?i)version|time|date|count|max|^[_$]", name)
            and value.number <= 100
        ):
            yield value.at(" ".join(scope).strip(), name or "total")


THRESHOLD_FILE = Tool(
    "threshold file",
    _TOTALS,
    family=FAMILY,
    extras=(
        Source(" ".join(NUMBER_FILES), _one_number, folders=_FOLDERS),
        Source(" ".join(JSON_FILES), _json_file, folders=_FOLDERS),
    ),
    inexact=True,
    guesses_unit=True,
)
VARIABLE = Tool(
    "variable", _TOTALS, family=FAMILY, names_gates=True, inexact=True, guesses_unit=True
)
GO_VARIABLE = VARIABLE._replace(name="Go script", endings=(".go",))
HOME_MADE = Tool("home-made", {}, names_gates=True)


def variables(scripts: Scripts) -> Iterator[tuple[Tool, str, Value]]:
    """Named numbers in a file that measures coverage, and numbers that it compares a total with."""
    text = "\n".join(line.text.partition(" #")[0] for line in scripts.lines)
    if not re.search(_ANY_COVERAGE, text):
        return
    tool = GO_VARIABLE if re.search(_GO_COVERAGE, text) else VARIABLE
    for name, words, _ in scripts.variables:
        if words[0].number is None:
            continue
        spelled = re.sub("(?<=[a-z])(?=[A-Z])", "_", name).upper()
        # A bare THRESHOLD is about coverage only in a script that is.
        is_bare = re.fullmatch("THRESHOLD|MIN|MINIMUM|MIN_(?:PERCENT|PCT)", spelled)
        is_coverage = re.search(_COVERAGE_WORD, spelled) or (
            is_bare and ("cov" in words[0].path.lower() or "go tool cover" in text)
        )
        if is_coverage and re.search(_FLOOR_WORD, spelled) and not re.search(_OTHER_WORD, spelled):
            yield tool, name, words[0]
    for index, line in enumerate(scripts.lines):
        found = re.search(_COMPARISON, line.text)
        if found and any("exit 1" in near.text for near in scripts.lines[index : index + 4]):
            yield tool, "comparison", line.part(*found.span(1))
