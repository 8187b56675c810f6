"""go-test-coverage and octocov."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.tools.tool import ConfigFile, Extract, Tool, keyed
from pawl.text.config import TABLE, Keys, Value, fields, groups

_THRESHOLDS = keyed(
    "", {"threshold file|package|total": "", "diff threshold": "change", "exclude paths": "exclude"}
)
_SHORT_FLAGS = {"-f": "file", "-k": "package", "-t": "total"}
_CONDITION = re.compile(r"\s*\(?\s*(current|diff)?\s*(?:>=?|==)?\s*(\S+?)\s*\)?\s*")


def _test_coverage(values: Sequence[Value]) -> Iterator[Value]:
    yield from (
        value for value in _THRESHOLDS(values) if value.plain not in ("", "null", "nil", TABLE)
    )
    paths = set()
    for override in map(fields, groups(values, "override")):
        path = override.get("path")
        if path and path.plain not in paths:  # The first match wins.
            paths.add(path.plain)
            yield override.get("threshold", path.implying("0")).at(path.plain, "override")


def _overridden(path: str, metric: str) -> Keys:
    """The pattern is tried on the name of each file and of each package."""
    if path.rstrip("$").endswith(".go"):
        return ("file",)
    return ("package",) if path.endswith("$") else ("file", "package")


def _input(name: str) -> Extract:
    """The action takes -1 for an input that is not given."""
    return lambda values: (value.at("", name) for value in values if value.plain != "-1")


GO_TEST_COVERAGE = Tool(
    "go-test-coverage",
    {"total": "statements", "package": "", "file": "", "override": "", "change": ""},
    endings=(".go",),
    extras=(
        ConfigFile(
            "*{testcoverage,test-coverage}*.{yml,yaml}", _test_coverage, "", (".github", "")
        ),
    ),
    named=(ConfigFile("*.{yml,yaml}", _test_coverage),),
    programs={r"go-test-coverage(?:/\S*|@\S*)?": ""},
    flags={
        **{f"--threshold-{name}": _input(name) for name in ("file", "package", "total")},
        **{short: _input(name) for short, name in _SHORT_FLAGS.items()},
        "--config": "config",
        "-config": "config",
        "-c": "config",
    },
    files_of=lambda path: path.removesuffix("$") + "(?:/|$)" if path.endswith("$") else path,
    replaces=_overridden,
    first_match_wins=True,
)


def _acceptable(values: Sequence[Value]) -> Iterator[Value]:
    """Each condition of an expression such as `current >= 60% && diff >= 0%`."""
    for value in keyed("coverage", {"acceptable": "total"})(values):
        for part in re.finditer(r"[^&]*[^&\s]", value.text):
            condition = value.part(*part.span())
            found = _CONDITION.fullmatch(condition.text)
            if found and found[2] == "prev":
                yield condition.implying("0").at("", "change")
            elif found:
                metric = "change" if found[1] == "diff" else "total"
                yield condition.part(*found.span(2)).at("", metric)
            else:
                yield condition


OCTOCOV = Tool(
    "octocov",
    {"total": "overall", "change": ""},
    search_lists=(
        tuple(
            ConfigFile(f"{dot}octocov.{ending}", _acceptable)
            for dot in (".", "")
            for ending in ("yml", "yaml")
        ),
    ),
    inexact=True,
)
