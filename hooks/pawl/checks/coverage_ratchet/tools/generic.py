"""Floors that a project's own scripts enforce: variables, one-number files and JSON files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.candidates import JSON_FILES, NUMBER_FILES
from pawl.checks.coverage_ratchet.tools.tool import SLACK, Source, Tool
from pawl.text.config import TABLE, Value

FAMILY = "the project's own"
_TOTALS = {"total": "overall"} | {n: n for n in ("lines", "branches", "functions", "statements")}
_FOLDERS = (".github", ".ci", "")


def _one_number(values: Sequence[Value]) -> Iterator[Value]:
    """The first word that is not in a comment."""
    for value in values:
        if found := re.search(r"(?m)^[ \t]*([^#\s]+)", value.text):
            yield value.part(*found.span(1)).at("", "total")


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
