"""The percentages that a script holds coverage to: in comparisons, variables and tables.

Gates are written in every language, and in awk inside the shell inside YAML. So this goes by
what all of those share: names, operators and indentation.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pawl.checks.coverage_ratchet import shell
from pawl.checks.coverage_ratchet import vocabulary as words
from pawl.text.config import Value
from pawl.text.paths import ending_of, name_of

COMPARISON = "comparison"
_NUMBER = r"(?:100(?:\.0+)?|\d\d?(?:\.\d+)?)"
_PERCENTAGE = re.compile(rf"(?<![\w.$%/@#\\]){_NUMBER}(?=[dfm]?(?![\w./-]|\s*[*/+]| - ))")
_COMMENT = re.compile(r"""(?m)\s(?:#|//)\s[^"'\n]*$|^[ \t]*(?:/?\*[\s*]|//).*""")
_DOCSTRING = re.compile(r'(?s)(?<![=(,] )(?<![=(])""".*?"""')
# A line that prints, names a step, or goes on with a sentence in quotes.
_MESSAGE = re.compile(
    r"(?i)\W*(?:(?:then|else|raise|throw|new|await)\s+)*"
    r"(?:(?:echo|printf?|puts|die|fail|log\w*|warn\w*|info|error|usage|write-\w+)\b(?!\s*=)"
    r"|console\.|fmt\.|(?:name|description|desc|help|title|message|body|displayName):)"
    r"|\s*f?[\"'`][^\"'`]* [^\"'`]* "
)
_FEEDS_A_PROGRAM = re.compile(r"\|\s*(?:bc|awk)\b|GITHUB_(?:ENV|OUTPUT)")
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*\w|[A-Za-z]")

_OPERATOR = re.compile(r"(?<=\s)-[lg][te](?=\s)|(?<![-=<>|&:])[<>]=?(?![<>=&(])")
# With a percent sign, it is a message that quotes the comparison.
_NUMBER_ON_THE_RIGHT = re.compile(rf"(?:-\w\w|[<>]=?)[\s\"'\\(]*({_NUMBER})(?![\d.]|%)")
_NUMBER_ON_THE_LEFT = re.compile(rf"(?:^|[(\[\"']|test )\s*({_NUMBER})[\s\"']*$")
_BOUNDARY = re.compile(r"&&|\||;|\?| -[ao] |\b(?:(?:el)?if|and|or|then|unless|else|BEGIN|END)\b")
_CONDITION = re.compile(r"\b(?:(?:el|els|else)?if|unless)\b", re.IGNORECASE)
_FAILS = re.compile(
    r"\b(?:exit|Exit|return)\b[ (]*(?:[1-9$!(]|0 if|[Ff]alse\b)|\bexit\((?!0?\))|\bexitCode\b"
    r"|\b(?:raise|throw|assert|abort|die|bail|fail|[fF]atalf?|setFailed|panic|Write-Error)\b[ (]"
    r"|(?<!\.)\berror\(|[{;|&] *false\b"
)
_SUCCEEDS_EARLY = re.compile(r"\b(?:exit|Exit|return)\b(?:[ (]*(?:0|[Tt]rue)\b|;?$)", re.MULTILINE)
_REMEMBERS = re.compile(r"(\w+)(?:\s*[+|]?=(?!=)|\+\+|\.(?:append|push|add|Add)\(|\[\]\s*=)")
_CAPTURES_AWK = re.compile(r"(\w++)=\"?\$\((?:[^\n]|\n(?=\s*\|)){0,400}?\bawk\b")
_PICKS_A_WORD = re.compile(r"\?\s*[\"'`][^\d]")
_LOOKS = re.compile(r"(?i)(?<![a-z])(?:colou?r|badge|emoji|icon|(?:bright)?green|yellow|orange)")

_ASSIGNED = re.compile(
    r"[\s@{(-]*(?:(?:export|readonly|local|declare -\w+|const|let|var|val|final|static|private"
    r"|public|my|set|def|double|float|int|ENV|ARG|echo|:)\s+)*[\"']?(?:\[\w+\])?[$@{]*(?:env:)?"
    r"(?P<name>[A-Za-z_][\w.]*)(?:\s*:\s*[\w\[\], .|<>]+?|\s+float\d*)?\s*[?:]?=(?!=)"
)
_LABEL = re.compile(
    r"(?P<label>[\w./*@|-]+)[\"'\]]*\s*(?:[?:]?=>?|:-?|[,|]|\)\s*(?:echo|return))\s*[\"']?$"
    r"|^\W*(?P<row>[\w./*@-]+)\s+$"
)
_FALLBACK = re.compile(r"(?::-|:=|\?=|\|\||\?\?|\b(?:or|else|default)\b\W*)\s*[\"']?$")
_OPTION = re.compile(
    r"(?:add_argument|[oO]ption|flag\.\w+|[gG]etenv|env\w*(?:\.get)?|\.get|arg\w*)"
    r"\(\s*(?:&\w+, |[\"']-\w[\"'],\s*)?[\"'](?P<name>[\w-]+)[^()]*$"
)
_OPEN_CALL = re.compile(r"(\w+)\([^()]*$")
_CONVERSIONS = ("float", "int", "Decimal", "Number", "parseFloat", "BigDecimal", "dict")
_HEADING = re.compile(r"\W*(?:(?:def|function|func)\s+)?(?P<name>[\w-]+)[\"']?\s*(?::|\(.*[{:])")
_FUNCTION = re.compile(r"(?m)^[ \t]*+(?:(?:def|func|function) (\w+)|(\w+) ?\(\) ?\{)")
_CALL = re.compile(
    r"\s*(?:if !? ?|\w+ [|&+]?= )?(?P<name>\w+)(?P<arguments>[( ](?:[^=<>]*[ ,(])?)[\"']?"
)
_GATE_NAME = re.compile("check|gate|enforce|verify|thresh")
_REACH = 160  # How much of a line is looked at on either side of a number.
_NEARBY = 1200  # How far from a comparison coverage must be mentioned.
_MAX_BLOCK_LINES = 40
MAX_COMPARISONS = 2000


class ScriptNumber(NamedTuple):
    value: Value
    name: str
    #: Its key, when it is one row of a table.
    row: str = ""
    #: False when it only picks a message or a colour.
    fails: bool = True
    #: A caller can give another number in its place.
    is_default: bool = False
    #: It is compared with nothing here, and its name does not mention coverage.
    is_guess: bool = False


class _Comparison(NamedTuple):
    offset: int
    left: str
    right: str


class _Assignment(NamedTuple):
    #: The names that a number stands under, the outermost first.
    names: list[str]
    row: str
    is_default: bool

    @property
    def name(self) -> str:
        return " ".join(dict.fromkeys(self.names))

    @property
    def meaning(self) -> str:
        """The names that say what it is. A row's key may be a path, with any words in it."""
        return " ".join(self.names[:-1]) if re.search(r"[/.]", self.row) else self.name

    @property
    def may_be_floor(self) -> bool:
        return bool(self.names) and not words.names_something_else(self.meaning)


class Script:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        text = re.sub(r"(?m)^[ \t]*#.*", shell.blanked, text)
        if path.endswith(".py"):
            text = _DOCSTRING.sub(lambda found: re.sub(r".", " ", found[0]), text)
        #: Its text, with blanks for the comments.
        self.text = _COMMENT.sub(shell.blanked, shell.without_comments(text))
        self.measures_coverage = words.measures_coverage(self.text)
        self.is_named_as_gate = bool(_GATE_NAME.search(name_of(path)))
        #: All of it is about test coverage, and not just one step or recipe.
        self.is_dedicated = _is_named_for_coverage(path) and (
            self.measures_coverage
            or (self.is_named_as_gate and ending_of(path) in ("sh", "bash", ""))
            or bool(re.search(r"(?i)\btests?\b|percent|pct|%", self.text))
        )

    @property
    def is_about_coverage(self) -> bool:
        return self.measures_coverage or self.is_dedicated

    @cached_property
    def can_fail(self) -> bool:
        comparisons = (one for one in self._comparisons if self._fails(one))
        return bool(_FAILS.search(self.text)) or any(comparisons)

    @cached_property
    def numbers(self) -> list[ScriptNumber]:
        if not self.is_about_coverage:
            return []
        compared = dict(self._compared_literals())
        numbers = []
        other_rows = []
        for found in _PERCENTAGE.finditer(self.text):
            value = Value((), found[0], self.path, *found.span())
            if found.start() in compared:
                numbers.append(compared[found.start()])
            elif not self._may_be_floor(value.start):
                continue
            elif argument := self._as_argument(value):
                numbers.append(argument)
            elif (assignment := self._assignment(value)) and assignment.may_be_floor:
                number = self._named(value, assignment)
                if number:
                    numbers.append(number)
                elif assignment.row:
                    other_rows.append(ScriptNumber(value, assignment.name, assignment.row))
        # A gate with no other floor compares coverage with its table, whatever that is called.
        if self.is_dedicated and not numbers and any(map(self._fails, self._comparisons)):
            return other_rows
        return numbers

    @cached_property
    def defaults(self) -> list[ScriptNumber]:
        """The numbers that a caller can replace. For make, that is every variable."""
        if not self.path.endswith("Makefile"):
            return [number for number in self.numbers if number.is_default]
        variables = re.finditer(rf"(?m)^(\w+) *[?:]?= *({_NUMBER})[ \t]*$", self.text)
        return [
            ScriptNumber(Value((), found[2], self.path, *found.span(2)), found[1])
            for found in variables
        ]

    def lines_of_code(self) -> list[str]:
        return [line for line in self.text.split("\n") if not _MESSAGE.match(line[:_REACH])]

    def line_at(self, offset: int) -> str:
        return self._before(offset) + self._after(offset)

    def is_near_coverage(self, offset: int) -> bool:
        index = bisect_left(self._mentions, offset - _NEARBY)
        is_near = index < len(self._mentions) and self._mentions[index] < offset + _NEARBY // 4
        return is_near or self.is_dedicated

    @cached_property
    def _mentions(self) -> list[int]:
        return [offset for offset, _ in words.lines_on_coverage(self.text)]

    def _before(self, offset: int) -> str:
        return self.text[max(offset - _REACH, 0) : offset].rpartition("\n")[2]

    def _after(self, offset: int) -> str:
        return self.text[offset : offset + _REACH].partition("\n")[0]

    def _is_in_message(self, offset: int) -> bool:
        line = self.line_at(offset)
        return bool(_MESSAGE.match(line)) and not _FEEDS_A_PROGRAM.search(line)

    # Comparisons

    @cached_property
    def _comparisons(self) -> list[_Comparison]:
        found = []
        for operator in _OPERATOR.finditer(self.text):
            start, end = operator.span()
            if self.is_near_coverage(start) and not self._is_in_message(start):
                shell.check_limit(len(found), MAX_COMPARISONS, "comparisons", self.path)
                left = _BOUNDARY.split(self._before(start))[-1]
                right = _BOUNDARY.split(self._after(end))[0]
                found.append(_Comparison(start, left, operator[0] + right))
        return found

    def _compared_literals(self) -> Iterator[tuple[int, ScriptNumber]]:
        for comparison in self._comparisons:
            offset, left, right = comparison
            if found := _NUMBER_ON_THE_RIGHT.match(right):
                start, other = offset + found.start(1), left
            elif found := _NUMBER_ON_THE_LEFT.search(left):
                start, other = offset - len(left) + found.start(1), right[1:]
            else:
                continue
            is_range_check = float(found[1]) == 100 and re.match(r">[^=]|-gt|<=", right)
            if is_plausible(found[1]) and not is_range_check and self._is_measured(other, offset):
                names = [
                    name for name in _IDENTIFIER.findall(_without_epsilon(other)) if len(name) > 2
                ]
                name = " ".join([*names[-2:], COMPARISON])
                value = Value((), found[1], self.path, start, start + len(found[1]))
                yield start, ScriptNumber(value, name, fails=self._fails(comparison))

    def _is_measured(self, side: str, offset: int) -> bool:
        """Whether one side of a comparison is the coverage that was measured."""
        side = _without_epsilon(side)
        if words.names_something_else(side) or words.names_floor(side) or "$#" in side:
            return False
        if words.names_measured_value(side):
            return True
        names = _IDENTIFIER.findall(side)
        if not self._read_from_coverage.isdisjoint(names):
            return True
        # In awk and in programs of one line, names are a letter or two.
        if re.search(r"\$(?:\d|NF)|awk|\s-[ce] [\"']", self.line_at(offset)):
            statement = self.text[max(offset - _REACH, 0) : offset + _REACH]
            return words.names_measured_value(statement)
        return False

    @cached_property
    def _assignments(self) -> list[tuple[str, str]]:
        """Each line that assigns to a variable, with the variable."""
        lines = (line[: 2 * _REACH] for line in self.text.split("\n") if "=" in line)
        return [(found["name"], line) for line in lines if (found := _ASSIGNED.match(line))]

    @cached_property
    def _read_from_coverage(self) -> set[str]:
        return {name for name, line in self._assignments if words.names_coverage(line)}

    @cached_property
    def _times_assigned(self) -> Counter[str]:
        return Counter(re.findall(r"(\w++)\s*+=(?!=)", self.text))

    @cached_property
    def _uses(self) -> dict[str, list[bool]]:
        """For each variable that coverage is compared with, whether each comparison can fail."""
        aliases = dict(re.findall(r"-v\s+(\w+)=[\"']?\$+[{(]?(\w+)", self.text))
        uses = defaultdict[str, list[bool]](list)
        for comparison in self._comparisons:
            offset, left, right = comparison
            for side, other in ((left, right[1:]), (right[1:], left)):
                for name in _IDENTIFIER.findall(side)[:4]:
                    name = aliases.get(name, name)
                    if words.names_floor(name) or self._is_measured(other, offset):
                        uses[name].append(self._fails(comparison))
        return uses

    def _fails(self, comparison: _Comparison) -> bool:
        """Whether the outcome of the comparison can fail the script."""
        before, after = self._before(comparison.offset), self._after(comparison.offset)
        line_start = comparison.offset - len(before)
        if _CONDITION.search(before + after):
            block, end = self._block(line_start)
            return self._block_fails(block[len(before) :], line_start, end)
        if _PICKS_A_WORD.search(after) or _LOOKS.search(before + after):
            return self._block_fails(before + after, line_start, comparison.offset + len(after))
        # A test is its own verdict. Anything else is kept for later, as in `ok = a >= b`.
        ignored = re.search(r"(?:\|\||&&)\s*(?:true|:|echo)\b", after)
        return not ignored or bool(_FAILS.search(after, ignored.start()))

    def _block_fails(self, block: str, start: int, end: int) -> bool:
        """Whether the block fails the script, or leaves a mark on which it fails later."""
        if _FAILS.search(block) or not self._exiting_functions.isdisjoint(
            _IDENTIFIER.findall(block)
        ):
            return True
        if _SUCCEEDS_EARLY.search(block) and _FAILS.search(self.text, end, end + _NEARBY):
            return True
        marks = _REMEMBERS.findall(block)
        if _LOOKS.search(block):
            marks = [
                name for name in marks if re.search(r"(?i)fail|err|exit|below|bad|ok|pass", name)
            ]
        else:  # What awk prints is often captured, as in `low=$(awk ...)`.
            marks += _CAPTURES_AWK.findall(self.text, max(start - _NEARBY // 2, 0), end)[-1:]
        return any(self._last_tested.get(name, 0) > end for name in marks)

    @cached_property
    def _exiting_functions(self) -> set[str]:
        """Those that only complain and fail, so that calling one is failing."""
        names = set()
        for function in _FUNCTION.finditer(self.text):
            body = self.text[function.end() : function.end() + 2 * _REACH].partition("\n}")[0]
            failure = _FAILS.search(body)
            if failure and not _CONDITION.search(body, 0, failure.start()):
                names.add(function[1] or function[2])
        return names

    def _block(self, start: int) -> tuple[str, int]:
        """The `if` that starts there with its `else`, and the offset of its end."""
        first, *following = self.text[start : start + _MAX_BLOCK_LINES * _REACH].split("\n")
        is_step_condition = first.lstrip(" -").startswith("if:")
        is_unindented = first.rstrip(" \\").endswith("then")  # Then only `fi` ends it.
        lines = [first]
        for line in following[:_MAX_BLOCK_LINES]:
            is_inside = not line.strip() or _indent(line) > _indent(first) - is_step_condition
            is_else = re.match(r"[\s}]*(?:then\b|\{|\)|else\b(?!\s*if))", line)
            is_unindented = is_unindented and not re.match(r"\s*(?:fi|elif)\b", line)
            if not (is_inside or is_else or is_unindented):
                break
            lines.append(line)
        block = "\n".join(lines)
        return block, start + len(block)

    @cached_property
    def _last_tested(self) -> dict[str, int]:
        """For each name, the last place where it leads to a failure."""
        places = {}
        for line in re.finditer(r"\b(?:if|exit|return|assert|test|unless)\b.*|\[ .*", self.text):
            following = self.text[line.start() : line.start() + _NEARBY]
            if _FAILS.search(following) or not line[0].startswith("if"):
                places.update(dict.fromkeys(_IDENTIFIER.findall(line[0]), line.start()))
        return places

    # Arguments of the script's own functions

    @cached_property
    def _gate_functions(self) -> set[str]:
        """The functions that hold a comparison with a floor, and can fail by it."""
        names = set()
        for comparison in self._comparisons:
            above = self.text[max(comparison.offset - 2 * _NEARBY, 0) : comparison.offset]
            functions = list(_FUNCTION.finditer(above))
            if functions and self._fails(comparison):
                body = above[functions[-1].start() :] + comparison.right
                if any(map(words.names_floor, _IDENTIFIER.findall(body))):
                    names.add(functions[-1][1] or functions[-1][2])
        return names

    def _as_argument(self, value: Value) -> ScriptNumber | None:
        """The 80 of `check ./api 80` or `check("api", 80)`."""
        call = _CALL.fullmatch(self._before(value.start))
        if not (call and is_plausible(value.text) and call["name"] in self._gate_functions):
            return None
        row = next(iter(re.findall(r"(?<![\w$({])[\w./][\w./-]*", call["arguments"])), "")
        name = f"{call['name']} {row}".strip()
        return None if words.names_something_else(call["name"]) else ScriptNumber(value, name, row)

    # Variables and tables

    def _may_be_floor(self, offset: int) -> bool:
        """Far from any mention of coverage, only a variable that it is compared with can be."""
        if self.is_near_coverage(offset):
            return True
        names = _IDENTIFIER.findall(self._before(offset))
        return any(name in self._uses or name.upper().endswith("FAIL_UNDER") for name in names)

    def _assignment(self, value: Value) -> _Assignment | None:
        """What the number is assigned to, if it is a value and no part of an expression."""
        before = self._before(value.start)
        if self._is_in_message(value.start) and not re.fullmatch(r"\s*echo\s+\"?", before):
            return None
        assigned = _ASSIGNED.match(before)
        variable = [assigned["name"]] if assigned else []
        is_fallback = bool(_FALLBACK.search(before))
        option = _OPTION.search(self.text, max(value.start - 2 * _REACH, 0), value.start)
        if option and (is_fallback or "\n" not in option[0]) and is_plausible(value.text):
            names = [option["name"], *(name for name in variable if name != "default")]
            return _Assignment(names, "", True)
        call = _OPEN_CALL.search(before)
        if assigned and not before[assigned.end() :].strip(" \"'"):
            return _Assignment(variable, "", is_fallback or before.lstrip().startswith("["))
        if is_fallback and (before.endswith(":-") or (variable and is_plausible(value.text))):
            return _Assignment([*variable, *re.findall(r"\$\{(\w\w+)", before)], "", True)
        if not is_plausible(value.text) or re.search(r"\s--?[\w-]+[= ]$", before):
            return None
        if call and not before.rstrip(" \"'").endswith(("=", ":")):
            return _Assignment(variable, "", False) if call[1] in _CONVERSIONS else None
        return self._labelled(value, before, variable)

    def _labelled(self, value: Value, before: str, variable: list[str]) -> _Assignment | None:
        """A number with a key in front of it: `awk -v min=80`, `default: 80`, a table's row."""
        found = _LABEL.search(before)
        label = (found["label"] or found["row"]) if found else ""
        if not label or not re.match(
            r"%?[\"']?\s*(?:$|[,;)}\]'\"\\]|[\w./-])", self._after(value.end)
        ):
            return None
        if re.search(r"(?:^|[\s;@(])\w+=[\"']?$", before) and not variable:
            # `if MIN=40 ./gate.sh` tries the gate out, and is none itself.
            is_trial = re.match(r"\s*(?:if|!) (?!.*awk)", before)
            return None if is_trial else _Assignment([label], "", False)
        headings = variable or self._headings(value.start - len(before))
        if label in ("default", "value"):
            return _Assignment(headings[-1:], "", True)
        if words.names_floor(label) and "/" not in label:
            return _Assignment(
                [*filter(words.names_measured_value, headings[-1:]), label], "", False
            )
        return _Assignment([*headings, label], label, False)

    def _headings(self, line_start: int) -> list[str]:
        """The names of the tables and blocks that the line is in, the outermost first."""
        indent = _indent(self._after(line_start))
        above = self.text[max(line_start - _MAX_BLOCK_LINES * _REACH, 0) : line_start].split("\n")
        names: list[str] = []
        for line in reversed(above):
            if not line.strip() or not (_indent(line) < indent or "<<" in line):
                continue
            indent = _indent(line)
            assigned = _ASSIGNED.match(line[:_REACH])
            if found := assigned or _HEADING.match(line[:_REACH]):
                names.insert(0, found["name"])
            if assigned or len(names) == 2:
                break
        return names

    def _named(self, value: Value, assignment: _Assignment) -> ScriptNumber | None:
        """The number, if its name or its use makes it a floor."""
        names, row, is_default = assignment
        uses = [fails for one in names for fails in self._uses.get(one, ())]
        is_reassigned = self._times_assigned[names[0]] > 1
        is_constant = bool(uses) and not is_reassigned and not row and is_plausible(value.text)
        if not (
            is_constant
            or self._is_named_as_floor(assignment.meaning, row, value, is_compared=bool(uses))
        ):
            return None
        name = assignment.name
        is_guess = not (uses or row or words.names_coverage(name) or words.measure_named(name))
        fails = any(uses) or not uses
        return ScriptNumber(value, name, row, fails, is_default or is_reassigned, is_guess)

    def _is_named_as_floor(self, name: str, row: str, value: Value, *, is_compared: bool) -> bool:
        if words.names_coverage_floor(name):
            return True
        if not self.is_near_coverage(value.start) and not is_compared:
            return False
        if not words.names_floor(name):
            return self.is_dedicated and "/" in row and self.can_fail
        is_plain = bool(words.measure_named(name) or re.search("(?i)thresh|floor", name))
        if self.is_dedicated:
            return is_compared or is_plain or bool(row)
        return is_compared or (is_plain and self._is_in_coverage_step(value.start))

    def _is_in_coverage_step(self, offset: int) -> bool:
        """Whether the paragraph or the list item around the offset mentions coverage."""
        separator = r"\n\s*\n|\n\s*- (?=\w+:)"
        before = re.split(separator, self.text[max(offset - _NEARBY, 0) : offset])[-1]
        after = re.split(separator, self.text[offset : offset + _NEARBY])[0]
        return words.measures_coverage(before + after)


def _is_named_for_coverage(path: str) -> bool:
    *folders, name = path.split("/")
    if name.startswith(("main.", "index.", "action.")) and folders:
        name = folders[-1]
    return words.names_coverage(name) and not words.names_something_else(name)


def _without_epsilon(side: str) -> str:
    return re.sub(r"(?i)[-+]\s*\w*(?:eps|toler|slack)\w*", "", side)


def is_plausible(number: str) -> bool:
    """Small whole numbers are counts, indexes and exit codes. A ratio has a decimal point."""
    return float(number) >= 5 or ("." in number and 0.05 <= float(number) <= 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t-"))
