"""What a script compares its coverage with, and whether the outcome can fail it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pawl.checks.coverage_ratchet import shell
from pawl.checks.coverage_ratchet.home_made import vocabulary
from pawl.checks.coverage_ratchet.home_made.script import (
    ASSIGNMENT,
    IDENTIFIER,
    NEARBY,
    PERCENTAGE,
    REACH,
    Script,
    indent_of,
    is_plausible,
)
from pawl.text.config import Value

MAX_COMPARISONS = 2000
_MAX_BLOCK_LINES = 40

_OPERATOR = re.compile(r"(?<=\s)-[lg][te](?=\s)|(?<![-=<>|&:])[<>]=?(?![<>=&(])")
_END_OF_SIDE = re.compile(r"&&|\||;|\?| -[ao] |\b(?:(?:el)?if|and|or|then|unless|else|BEGIN|END)\b")
_EPSILON = re.compile(r"(?i)[-+]\s*\w*(?:eps|toler|slack)\w*")
# With a percent sign after it, the comparison is only quoted in a message.
_NUMBER_ON_THE_RIGHT = re.compile(rf"[\s\"'\\(]*({PERCENTAGE})(?![\d.%])")
_NUMBER_ON_THE_LEFT = re.compile(rf"(?:^|[(\[\"']|test )\s*({PERCENTAGE})[\s\"']*$")
_ONE_LINE_PROGRAM = re.compile(r"\$(?:\d|NF)|awk|\s-[ce] [\"']")
_AWK_VARIABLE = re.compile(r"-v\s+(\w+)=[\"']?\$+[{(]?(\w+)")
_MATRIX_VARIABLE = re.compile(r"\b(\w++)(?:=|: )[\"']?\$\{\{ *matrix\.(?:[\w-]+\.)*([\w-]+)")
_FUNCTION = re.compile(r"(?m)^[ \t]*+(?:(?:def|func|function) (\w+)|(\w+) ?\(\) ?\{)")

_IF = re.compile(r"(?i)\b(?:(?:el|els|else)?if|unless)\b")
_ELSE = re.compile(r"[\s}]*(?:then\b|\{|\)|else\b(?!\s*if))")
_FAILS = re.compile(
    r"\b(?:exit|Exit|return)\b[ (]*(?:[1-9$!(]|0 if|[Ff]alse\b)|\bexit\((?!0?\))|\bexitCode\b"
    r"|\b(?:raise|throw|assert|abort|die|bail|fail|[fF]atalf?|setFailed|panic|Write-Error)\b[ (]"
    r"|(?<!\.)\berror\(|(?:[{;|&] *|\bthen\s+)false\b"
)
_SUCCEEDS_EARLY = re.compile(r"(?m)\b(?:exit|Exit|return)\b(?:[ (]*(?:0|[Tt]rue)\b|;?$)")
_IGNORED = re.compile(r"(?:\|\||&&)\s*(?:true|:|echo)\b")
# make's leading `-`, and an `exit` that ends only awk.
_FORGIVEN_LINE = re.compile(r"^\t[@+]*-[@+]*\w|\bawk .*\}[\"'][^\"'&;|]*\|\| (?:true|:)\s*$")
# A mark is a variable that records the outcome: `bad=1`, `failures.append(...)`.
_SETS_MARK = re.compile(r"(\w++)(?:\s*[+|]?=(?!=)|\+\+|\.(?:append|push|add|Add)\(|\[\]\s*=)")
_TESTS_MARK = re.compile(r"\b(?:if|exit|return|assert|test|unless)\b.*|\[ .*")
_FAILURE_MARK = re.compile(r"(?i)fail|err|exit|below|bad|ok|pass")
_CAPTURES_AWK = re.compile(r"(\w++)=\"?\$\((?:[^\n]|\n(?=\s*\|)){0,400}?\bawk\b")
_PICKS_A_WORD = re.compile(r"\?\s*[\"'`][^\d]")
_LOOKS = re.compile(r"(?i)(?<![a-z])(?:colou?r|badge|emoji|icon|(?:bright)?green|yellow|orange)")


class _Inequality(NamedTuple):
    #: The offsets of its operator.
    start: int
    end: int
    left: str
    operator: str
    right: str
    fails: bool


class ComparedNumber(NamedTuple):
    value: Value
    #: The name of what it is compared with.
    measured: str
    fails: bool


class Comparisons:
    def __init__(self, script: Script) -> None:
        self._script = script

    @cached_property
    def _all(self) -> list[_Inequality]:
        script = self._script
        found: list[_Inequality] = []
        for operator in _OPERATOR.finditer(script.text):
            start, end = operator.span()
            if script.is_near_coverage(start) and not script.is_in_message(start):
                shell.check_limit(len(found), MAX_COMPARISONS, "comparisons", script.path)
                left = _END_OF_SIDE.split(script.before(start))[-1]
                right = _END_OF_SIDE.split(script.after(end))[0]
                found.append(_Inequality(start, end, left, operator[0], right, self._fails(start)))
        return found

    @property
    def any_fails(self) -> bool:
        return any(comparison.fails for comparison in self._all)

    @cached_property
    def script_can_fail(self) -> bool:
        return bool(_FAILS.search(self._script.text)) or self.any_fails

    # What coverage is compared with

    def numbers(self) -> Iterator[ComparedNumber]:
        for start, end, left, operator, right, fails in self._all:
            if found := _NUMBER_ON_THE_RIGHT.match(right):
                offset, other = end + found.start(1), left
            elif found := _NUMBER_ON_THE_LEFT.search(left):
                offset, other = start - len(left) + found.start(1), right
            else:
                continue
            number = found[1]
            is_range_check = float(number) == 100 and operator in (">", "-gt", "<=")
            if is_plausible(number) and not is_range_check and self._is_measured(other, start):
                names = IDENTIFIER.findall(_EPSILON.sub("", other))
                measured = " ".join([name for name in names if len(name) > 2][-2:])
                value = Value((), number, self._script.path, offset, offset + len(number))
                yield ComparedNumber(value, measured, fails)

    @cached_property
    def variables(self) -> dict[str, bool]:
        """Each variable that coverage is compared with, and whether that can fail the script."""
        given_to_awk = dict(_AWK_VARIABLE.findall(self._script.text))
        from_matrix = dict(_MATRIX_VARIABLE.findall(self._script.text))
        variables = defaultdict[str, bool](bool)
        for start, _, left, _, right, fails in self._all:
            for side, other in ((left, right), (right, left)):
                for name in IDENTIFIER.findall(side)[:4]:
                    name = given_to_awk.get(name, name)
                    if vocabulary.names_floor(name) or self._is_measured(other, start):
                        variables[name] |= fails
                        variables[from_matrix.get(name, name)] |= fails
        return dict(variables)

    @cached_property
    def gate_functions(self) -> set[str]:
        """The script's functions that hold a comparison with a floor, and can fail by it."""
        names = set()
        for comparison in self._all:
            above = self._script.above(comparison.start, 2 * NEARBY)
            functions = list(_FUNCTION.finditer(above)) if comparison.fails else []
            if functions:
                body = above[functions[-1].start() :] + comparison.right
                if any(map(vocabulary.names_floor, IDENTIFIER.findall(body))):
                    names.add(_function_name(functions[-1]))
        return names

    def _is_measured(self, side: str, offset: int) -> bool:
        """Whether one side of a comparison is the coverage that was measured."""
        side = _EPSILON.sub("", side)
        if vocabulary.names_something_else(side) or vocabulary.names_floor(side) or "$#" in side:
            return False
        if vocabulary.names_measured_value(side):
            return True
        if not self._read_from_coverage.isdisjoint(IDENTIFIER.findall(side)):
            return True
        # In awk and in programs of one line, names are a letter or two.
        line = self._script.line_at(offset)
        context = self._script.above(offset, REACH) + line
        return bool(_ONE_LINE_PROGRAM.search(line)) and vocabulary.names_measured_value(context)

    @cached_property
    def _read_from_coverage(self) -> set[str]:
        """The variables that are assigned on a line about coverage."""
        names = set()
        for line in self._script.text.split("\n"):
            assignment = ASSIGNMENT.match(line[:REACH]) if "=" in line else None
            if assignment and vocabulary.names_coverage(line[: 2 * REACH]):
                names.add(assignment["name"])
        return names

    # Whether the outcome can fail the script

    def _fails(self, offset: int) -> bool:
        before, after = self._script.before(offset), self._script.after(offset)
        line_start = offset - len(before)
        if _FORGIVEN_LINE.search(before + after):
            return False
        if _IF.search(before + after):
            block = self._if_block(line_start)
            # In `low = [a for a in b if a < 80]`, what comes before the `if` is its consequence.
            is_filter = ASSIGNMENT.match(before)
            return self._block_fails(
                block, block if is_filter else block[len(before) :], line_start
            )
        if _PICKS_A_WORD.search(after) or _LOOKS.search(before + after):
            return self._block_fails(before + after, before + after, line_start)
        # A test fails by itself. Any other outcome is kept for later, as in `ok = a >= b`.
        ignored = _IGNORED.search(after)
        return not ignored or bool(_FAILS.search(after, ignored.start()))

    def _if_block(self, start: int) -> str:
        """The `if` that starts there, with its `else`."""
        first, *following = self._script.text[start : start + _MAX_BLOCK_LINES * REACH].split("\n")
        # What a step's condition governs is indented as far as the condition is.
        is_step_condition = first.lstrip(" -").startswith("if:")
        least_indent = indent_of(first) if is_step_condition else indent_of(first) + 1
        awaits_fi = first.rstrip(" \\").endswith("then")
        lines = [first]
        for line in following[:_MAX_BLOCK_LINES]:
            is_inside = not line.strip() or indent_of(line) >= least_indent
            awaits_fi = awaits_fi and not re.match(r"\s*(?:fi|elif)\b", line)
            if not (is_inside or awaits_fi or _ELSE.match(line)):
                break
            lines.append(line)
        return "\n".join(lines)

    def _block_fails(self, block: str, consequence: str, start: int) -> bool:
        """Whether the block fails the script, or leaves a mark on which it fails later."""
        text = self._script.text
        end = start + len(block)
        calls_an_exit = not self._exiting_functions.isdisjoint(IDENTIFIER.findall(consequence))
        if calls_an_exit or _FAILS.search(block):
            return True
        if _SUCCEEDS_EARLY.search(block) and _FAILS.search(text, end, end + NEARBY):
            return True
        marks = _SETS_MARK.findall(consequence)
        if _LOOKS.search(block):
            marks = list(filter(_FAILURE_MARK.search, marks))
        else:  # What awk prints is often captured, as in `low=$(awk ...)`.
            marks += _CAPTURES_AWK.findall(text, max(start - NEARBY // 2, 0), end)[-1:]
        return any(self._last_tested.get(mark, 0) > end for mark in marks)

    @cached_property
    def _exiting_functions(self) -> set[str]:
        """Those that only complain and fail, so that calling one is failing."""
        text = self._script.text
        names = set()
        for function in _FUNCTION.finditer(text):
            body = text[function.end() : function.end() + 2 * REACH].partition("\n}")[0]
            failure = _FAILS.search(body)
            if failure and not _IF.search(body, 0, failure.start()):
                names.add(_function_name(function))
        return names

    @cached_property
    def _last_tested(self) -> dict[str, int]:
        """For each name, the last place where it leads to a failure."""
        text = self._script.text
        places = {}
        for line in _TESTS_MARK.finditer(text):
            start = line.start()
            if not line[0].startswith("if") or _FAILS.search(text, start, start + NEARBY):
                places.update(dict.fromkeys(IDENTIFIER.findall(line[0]), start))
        return places


def _function_name(definition: re.Match[str]) -> str:
    return definition[1] or definition[2]
