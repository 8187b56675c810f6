"""The percentages that a script holds coverage to: in comparisons, variables and tables."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from pawl.checks.coverage_ratchet.floor import FAILS_NOTHING, HOME_MADE, Floor, Gate, Off
from pawl.checks.coverage_ratchet.home_made import vocabulary
from pawl.checks.coverage_ratchet.home_made.comparisons import Comparisons
from pawl.checks.coverage_ratchet.home_made.script import (
    ASSIGNMENT,
    IDENTIFIER,
    PERCENTAGE,
    REACH,
    Script,
    indent_of,
    is_plausible,
)
from pawl.text.config import Value

# A percentage that is no part of a name, a version, a format or a calculation.
_ALONE = re.compile(rf"(?<![\w.$%/@#\\]){PERCENTAGE}(?=[dfm]?(?![\w./-]|\s*[*/+]| - ))")
_MAKE_VARIABLE = re.compile(rf"(?m)^(\w+) *[?:]?= *({PERCENTAGE})[ \t]*$")
# Each of these matches what stands before a number.
_OPTION = re.compile(  # add_argument("--min", default=
    r"(?:add_argument|[oO]ption|flag\.\w+|[gG]etenv|env\w*(?:\.get)?|\.get|arg\w*)"
    r"\(\s*(?:&\w+, |[\"']-\w[\"'],\s*)?[\"'](?P<name>[\w-]+)[^()]*$"
)
_FALLBACK = re.compile(r"(?::-|:=|\?=|\|\||\?\?|\b(?:or|else|default)\b\W*)\s*[\"']?$")  # ${1:-
_FLAG = re.compile(r"\s--?[\w-]+[= ]$")  # --min=
_OPEN_CALL = re.compile(r"(?P<name>\w+)\([^()]*(?<![=:])(?<![=:] )(?<![=:] [\"'])$")  # round(a,
_INLINE_VARIABLE = re.compile(r"(?:^|[\s;@(])\w+=[\"']?$")  # awk -v min=
_KEY = re.compile(  # "api": or [api]= or api) echo
    r"(?P<key>[\w./*@|-]+)[\"'\]]*\s*(?:[?:]?=>?|:-?|[,|]|\)\s*(?:echo|return))\s*[\"']?$"
    r"|^\W*(?P<column>[\w./*@-]+)\s+$"
)
_CALL = re.compile(  # check ./api
    r"\s*(?:if !? ?|\w+ [|&+]?= )?(?P<name>\w+)(?P<arguments>[( ](?:[^=<>]*[ ,(])?)[\"']?"
)
_CONVERSIONS = ("float", "int", "Decimal", "Number", "parseFloat", "BigDecimal")
_HEADING = re.compile(r"\W*(?:(?:def|function|func)\s+)?(?P<name>[\w-]+)[\"']?\s*(?::|\(.*[{:])")
_LONGEST_TABLE = 6000


def home_made_floor(path: str, value: Value, name: str, row: str = "") -> Floor:
    """`row` is its key in a table, which is a part of the project unless it names a total."""
    scope = "" if vocabulary.measure_named(row) else row
    metric = vocabulary.measure_named(name)
    return Floor(HOME_MADE, "", scope, metric, value, Gate(path, (name,)), is_own=True)


class _Label(NamedTuple):
    """What a number is called."""

    #: The names that it stands under, the outermost first.
    names: list[str]
    #: The last of them, when that is its key in a table.
    row: str = ""
    is_default: bool = False

    @property
    def name(self) -> str:
        return " ".join(dict.fromkeys(self.names))

    @property
    def meaning(self) -> str:
        """The names that say what it is. A row's key may be a path, with any words in it."""
        return " ".join(self.names[:-1]) if re.search(r"[/.]", self.row) else self.name


class ScriptNumbers:
    def __init__(self, path: str, text: str) -> None:
        self.script = Script(path, text)
        self.comparisons = Comparisons(self.script)

    @cached_property
    def floors(self) -> list[Floor]:
        if not self.script.is_about_coverage:
            return []
        floors = []
        for value, measured, fails in self.comparisons.numbers():
            floors.append(self._floor(value, f"{measured} comparison".strip(), fails=fails))
        compared = {floor.value.start for floor in floors}
        other_rows = []
        for found in _ALONE.finditer(self.script.text):
            value = Value((), found[0], self.script.path, *found.span())
            label = None if value.start in compared else self._label(value)
            if label is None or not label.names or vocabulary.names_something_else(label.meaning):
                continue
            if self._is_floor(value, label):
                floors.append(self._labelled_floor(value, label))
            elif label.row:
                other_rows.append(self._labelled_floor(value, label))
        # A gate with no other floor compares coverage with its table, whatever that is called.
        if not floors and self.script.is_dedicated and self.comparisons.any_fails:
            return other_rows
        return floors

    @cached_property
    def defaults(self) -> list[Floor]:
        """The numbers that a caller can replace. For make, that is every variable."""
        path = self.script.path
        if not path.endswith("Makefile"):
            return [floor for floor in self.floors if floor.is_default]
        variables = _MAKE_VARIABLE.finditer(self.script.text)
        return [self._floor(Value((), one[2], path, *one.span(2)), one[1]) for one in variables]

    def _floor(self, value: Value, name: str, row: str = "", *, fails: bool = True) -> Floor:
        floor = home_made_floor(self.script.path, value, name, row)
        return floor if fails else floor._replace(off=Off(FAILS_NOTHING, value))

    def _labelled_floor(self, value: Value, label: _Label) -> Floor:
        outcomes = self._outcomes(label)
        floor = self._floor(value, label.name, label.row, fails=any(outcomes) or not outcomes)
        is_evident = outcomes or label.row or floor.metric or vocabulary.names_coverage(label.name)
        is_default = label.is_default or self._is_reassigned(label)
        return floor._replace(is_default=is_default, is_guess=not is_evident)

    # Whether a name or a use makes a number a floor

    def _outcomes(self, label: _Label) -> list[bool]:
        """For each of its names that coverage is compared with, whether that can fail."""
        compared = self.comparisons.variables
        return [compared[name] for name in label.names if name in compared]

    def _is_reassigned(self, label: _Label) -> bool:
        return self._times_assigned[label.names[0]] > 1

    @cached_property
    def _times_assigned(self) -> Counter[str]:
        return Counter(re.findall(r"(\w++)\s*+=(?!=)", self.script.text))

    def _is_floor(self, value: Value, label: _Label) -> bool:
        name = label.meaning
        if (
            vocabulary.names_coverage_floor(name)
            or label.names[0] in self.comparisons.gate_functions
        ):
            return True
        if self._outcomes(label):
            # `lowest=100` is compared with coverage too, and then takes its value.
            is_entry = label.row and f"matrix.{label.row}" not in self.script.text
            is_constant = not (is_entry or self._is_reassigned(label)) and is_plausible(value.text)
            if is_constant or vocabulary.names_floor(name):
                return True
        if not vocabulary.names_floor(name):
            is_for_a_path = self.script.is_dedicated and "/" in label.row
            return is_for_a_path and self.comparisons.script_can_fail
        is_plain = bool(vocabulary.measure_named(name) or re.search("(?i)thresh|floor", name))
        if self.script.is_dedicated:
            return is_plain or bool(label.row)
        return is_plain and self.script.is_in_coverage_step(value.start)

    # What a number is called

    def _label(self, value: Value) -> _Label | None:
        """None when it is part of an expression or a message, or is far from any coverage."""
        before = self.script.before(value.start)
        if not self.script.is_near_coverage(value.start):
            names = IDENTIFIER.findall(before)
            if self.comparisons.variables.keys().isdisjoint(names) and "FAIL_UNDER" not in before:
                return None
        if self.script.is_in_message(value.start):
            return None
        assignment = ASSIGNMENT.match(before)
        variable = [assignment["name"]] if assignment else []
        if default := self._as_default(value, before, variable):
            return default
        if assignment and not before[assignment.end() :].strip(" \"'"):
            is_parameter = before.lstrip().startswith("[")  # PowerShell's `[int]$Min = 80`.
            return _Label(variable, is_default=is_parameter)
        if not is_plausible(value.text) or _FLAG.search(before):
            return None
        if argument := self._as_argument(before):
            return argument
        if call := _OPEN_CALL.search(before):
            return _Label(variable) if call["name"] in _CONVERSIONS else None
        return self._by_key(before, value.start - len(before), variable)

    def _as_default(self, value: Value, before: str, variable: list[str]) -> _Label | None:
        """The default of an option, of an argument or of a variable of the environment."""
        is_fallback = _FALLBACK.search(before)
        option = _OPTION.search(self.script.above(value.start, 2 * REACH))
        if option and (is_fallback or "\n" not in option[0]) and is_plausible(value.text):
            names = [option["name"], *(name for name in variable if name != "default")]
            return _Label(names, is_default=True)
        is_shell_default = before.rstrip(" \"'").endswith((":-", "?="))
        if is_shell_default or (is_fallback and variable and is_plausible(value.text)):
            return _Label([*variable, *re.findall(r"\$\{(\w\w+)", before)], is_default=True)
        return None

    def _as_argument(self, before: str) -> _Label | None:
        """The 80 of `check ./api 80` or `check("api", 80)`, where `check` is the script's gate."""
        call = _CALL.fullmatch(before)
        if call is None or call["name"] not in self.comparisons.gate_functions:
            return None
        row = re.search(r"(?<![\w$({])[\w./][\w./-]*", call["arguments"])
        return _Label([call["name"], row[0]], row[0]) if row else _Label([call["name"]])

    def _by_key(self, before: str, line_start: int, variable: list[str]) -> _Label | None:
        found = _KEY.search(before)
        if found is None:
            return None
        key = found["key"] or found["column"]
        if _INLINE_VARIABLE.search(before) and not variable:
            # `if MIN=40 ./gate.sh` tries the gate out, and is none itself.
            is_trial = re.match(r"\s*(?:if|!) (?!.*awk)", before)
            return None if is_trial else _Label([key])
        headings = variable or self._headings(line_start)
        if key in ("default", "value"):
            return _Label(headings[-1:], is_default=True)
        if vocabulary.names_floor(key) and "/" not in key:
            return _Label([*filter(vocabulary.names_measured_value, headings[-1:]), key])
        return _Label([*headings, key], row=key)

    def _headings(self, line_start: int) -> list[str]:
        """The names of the tables and blocks that the line is in, the outermost first."""
        indent = indent_of(self.script.after(line_start))
        names: list[str] = []
        for line in reversed(self.script.above(line_start, _LONGEST_TABLE).split("\n")):
            opens_here_document = "<<" in line
            if not line.strip() or (indent_of(line) >= indent and not opens_here_document):
                continue
            indent = indent_of(line)
            assignment = ASSIGNMENT.match(line[:REACH])
            if heading := assignment or _HEADING.match(line[:REACH]):
                names.insert(0, heading["name"])
            if assignment or len(names) == 2:
                break
        return names
