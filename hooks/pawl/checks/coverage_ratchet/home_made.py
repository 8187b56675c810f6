"""The floors of gates that a project made itself.

One rule finds them: a percentage, in a place that is about coverage, that decides whether
something fails. It may stand in the script, among the arguments of a call, or in a file of data.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from pawl.checks.coverage_ratchet import files
from pawl.checks.coverage_ratchet import vocabulary as words
from pawl.checks.coverage_ratchet.floor import FORGIVEN, Floor, Gate, Off
from pawl.checks.coverage_ratchet.script_numbers import Script, is_plausible
from pawl.checks.coverage_ratchet.scripts import Invocation, Scripts
from pawl.checks.coverage_ratchet.tools.tool import Tool
from pawl.checks.coverage_ratchet.variables import first_number
from pawl.text import config
from pawl.text.config import TABLE, OpenFile, Value
from pawl.text.paths import name_of

_TOTALS = (words.OVERALL, "lines", "branches", "functions", "statements", "instructions")
HOME_MADE = Tool(
    "home-made",
    {total: total for total in _TOTALS},
    names_gates=True,
    inexact=True,
    guesses_unit=True,
)
#: Why a number enforces nothing.
FAILS_NOTHING = "not used to fail anything"

_SCRIPT_FILE = re.compile(r"\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php|ps1|go|ya?ml)$|^\./[\w/-]+$")
_SCRIPT_NAME = re.compile(r"(?<![\w-])[\w-]++\.(?:sh|py|[cm]?[jt]s)\b")
_PATH = re.compile(r"(?<![\w.$-])(?<![\w.]/)(?:(?<=cat )|(?<=< )|(?=[$\w/-]*+\.))[$\w.][\w./-]*+")
# Programs whose numbers are counts, sizes and seconds, whichever file they work on.
_UTILITY = re.compile(
    r"[@+-]*(?:head|tail|cut|sort|sleep|seq|chmod|curl|wget|timeout|retry|test|\[\[?|if|elif|for"
    r"|awk|bc|jq|find|git|gh|exit|return|tr|wc|fold|xargs|kill|ulimit|nice|expr|let|local|export)"
)
_ONLY_REPORTS = re.compile(r"badge|comment|summary|(?:jacoco|kover)-report")
_ASKS_TO_FAIL = re.compile(r"--fail.*(?:below|under|thresh|min|cov)")
# A total does not tell whether a gate that does any of this would pass.
_NOT_A_PLAIN_TOTAL = re.compile(
    r"(?i)branch-rate|BR[FH]\b|\.(?:branches|functions)\b|\"(?:BRANCH|METHOD)\"|mutat|msi\b"
    r"|\b(?:for|while|foreach)\b|grep -\w*v|exclude|--(?:omit|include|remove|extract)|diff|patch"
)
_PACKAGES_TESTED = re.compile(r"(?:\btest\b.*?\s|-coverpkg=)\./(\w[\w/-]*)")
_LARGEST_SHARED_FILE = 100_000


class HomeMadeGates:
    """Those of one file. `scripts` is None for a program, which has no commands to read."""

    def __init__(self, path: str, text: str, scripts: Scripts | None, open_file: OpenFile) -> None:
        self._path = path
        self._script = Script(path, text)
        self._scripts = scripts
        self._open_file = open_file
        self._callee = cache(self._read_callee)
        #: The project's scripts and make targets that it calls, once for each call.
        self.calls: list[str] = []

    def floors(self, other_commands: Sequence[Invocation]) -> list[Floor]:
        """`other_commands` are those that are no known tool's."""
        floors: list[Floor] = []
        for invocation in other_commands:
            floors += self._from_arguments(invocation)
        passed_on = {floor.value[2:4] for floor in floors}
        floors += (floor for floor in self._from_script() if floor.value[2:4] not in passed_on)
        floors += self._from_data_files()
        return self._with_what_is_measured(floors) if floors else []

    def _floor(self, value: Value, name: str, row: str = "") -> Floor:
        is_total = words.measure_named(row) != ""
        gate = Gate(self._path, (name,))
        scope = "" if is_total else row
        return Floor(HOME_MADE, "", scope, words.measure_named(name), value, gate, is_own=True)

    def _with_what_is_measured(self, floors: list[Floor]) -> list[Floor]:
        """Adds what `pawl coverage tighten` must know before it compares a floor with a report."""
        text = self._script.text
        languages = words.languages_measured(text)
        tool = HOME_MADE._replace(endings=languages[0]) if len(languages) == 1 else HOME_MADE
        sources = tuple(
            Value((), name, self._path, 0, 0) for name in _PACKAGES_TESTED.findall(text)
        )
        is_doubtful = bool(_NOT_A_PLAIN_TOTAL.search(text))
        refined = []
        for floor in floors:
            is_vague = floor.metric == words.OVERALL and "total" not in floor.name.lower()
            if len(languages) > 1 or (is_doubtful and is_vague):
                floor = floor._replace(is_unmeasured=True)
            refined.append(floor._replace(tool=tool, sources=sources))
        return refined

    # In the script

    def _from_script(self) -> Iterator[Floor]:
        for number in self._script.numbers:
            floor = self._floor(number.value, number.name, number.row)
            floor = floor._replace(is_default=number.is_default, is_guess=number.is_guess)
            if not number.fails:
                floor = floor._replace(off=Off(FAILS_NOTHING, number.value))
            yield self._in_its_step(floor, number.value.start)

    def _in_its_step(self, floor: Floor, offset: int) -> Floor:
        """The floor with the task that it is in, and switched off if that is forgiven."""
        if self._scripts is None:
            return floor
        places = self._scripts.places_using(floor.name.split()[-1], offset)
        causes = [self._scripts.forgiving_setting(place.words[0].keys) for place in places]
        if causes and all(causes):
            floor = floor._replace(off=floor.off or Off(FORGIVEN, causes[0]))
        return floor._replace(gate=floor.gate._replace(task=places[0].task if places else ""))

    # Among the arguments of a call

    def _from_arguments(self, invocation: Invocation) -> Iterator[Floor]:
        program = _program(invocation.words)
        if program is None or _UTILITY.fullmatch(invocation.words[0].plain):
            return
        name = name_of(program.plain)
        call = f"make {name}" if _is_make(invocation.words) else name
        self.calls.append(call)
        # A line of another language, in quotes, may look like a command with arguments.
        is_surely_run = call != name or re.search(
            rf"\w[/-]\w|{_SCRIPT_FILE.pattern}", program.plain
        )
        arguments = [*self._environment(invocation), *_labelled(invocation.words, program)]
        for label, value in arguments:
            is_percentage = value.number is not None and 0 <= value.number <= 100
            if not is_percentage or not (is_surely_run or label.startswith("-")):
                continue
            callee = self._callee("Makefile" if call != name else program.plain)
            if self._is_floor_argument(invocation, program, label, value, callee):
                floor = self._floor(
                    value.digits or value, f"{call} {label}".removesuffix(" $1").rstrip("=")
                )
                gate = Gate(self._path, (floor.name, call), task=invocation.task)
                floor = floor._replace(gate=gate, off=_why_off(invocation, value))
                yield _with_callee(floor, label, callee, invocation)

    def _environment(self, invocation: Invocation) -> Iterator[tuple[str, Value]]:
        """The floors that a script of the project's gets through its environment."""
        if self._scripts is None or not any(_SCRIPT_FILE.search(w.plain) for w in invocation.words):
            return
        for name, value in self._scripts.variables.numbers_exported(invocation.words[0]):
            callee = self._callee(_program_text(invocation.words))
            if words.names_floor(name) and callee and name in callee.text:
                yield f"{name}=", value

    def _read_callee(self, written: str) -> Script | None:
        is_file = written == "Makefile" or _SCRIPT_FILE.search(written)
        opened = self._open_file(self._path, written) if is_file else None
        return Script(*opened) if opened and opened[0] != self._path else None

    def _is_floor_argument(
        self,
        invocation: Invocation,
        program: Value,
        label: str,
        value: Value,
        callee: Script | None,
    ) -> bool:
        others = [word.plain for word in invocation.words if word is not value]
        said = " ".join(word for word in others if not words.names_something_else(word))
        name = label
        if callee and not label.startswith("--"):  # `$1` and `-t` say little, but their use may.
            name += " " + _line_that_takes(label, callee)[:60].partition(":-")[0]
        is_other_script = words.names_coverage(program.plain) and program.plain not in said
        if words.names_something_else(name) or is_other_script:
            return False
        if words.names_coverage(name) and words.names_floor(name):
            return self._script.measures_coverage or bool(re.search("test|cov|--", said))
        is_floor = words.names_floor(name) or words.measure_named(label) not in ("", words.OVERALL)
        if is_floor:
            is_script = callee is not None and not callee.path.endswith("Makefile")
            return words.names_coverage(said) or bool(
                is_script and callee and callee.measures_coverage
            )
        if not label.startswith("$") or not is_plausible(str(value.number)):
            return False
        if callee is None or callee.is_named_as_gate:
            return words.names_coverage(said)
        return callee.is_about_coverage and callee.can_fail and words.names_coverage(said)

    # In a file of data

    def _from_data_files(self) -> Iterator[Floor]:
        if not self._script.is_about_coverage:
            return
        seen = set()
        for mention in _PATH.finditer(self._script.text):
            if mention[0] in seen or not files.may_hold_data(mention[0]):
                continue
            seen.add(mention[0])
            line = self._script.line_at(mention.start())
            is_given_to_gate = any(map(words.names_coverage, _SCRIPT_NAME.findall(line)))
            if not (is_given_to_gate or self._script.can_fail):
                continue
            is_module = files.data_syntax_of(mention[0]) == "javascript"
            if is_module and not re.search(r"\b(?:import|require|from)\b", line):
                continue  # It is run, and not read.
            opened = self._script.is_near_coverage(mention.start()) and self._open_file(
                self._path, mention[0]
            )
            if opened:
                is_dedicated = is_given_to_gate or self._script.is_dedicated
                for floor in data_floors(*opened, line, is_dedicated=is_dedicated):
                    in_step = self._in_its_step(floor, mention.start())
                    yield in_step._replace(gate=in_step.gate._replace(path=self._path))


def _is_make(arguments: Sequence[Value]) -> bool:
    return any(re.fullmatch(r"[@+-]*(?:make|\$[({]MAKE[)}])", word.text) for word in arguments)


def _program(arguments: Sequence[Value]) -> Value | None:
    """The word that says what is run: a script, a word about coverage, or else the first."""
    if not arguments[0].is_written:  # An action.
        return arguments[0]
    operands = []
    previous = ""
    for word in arguments:
        if not (word.text.startswith("-") or word.text.endswith("=") or previous.endswith("=")):
            operands.append(word)
        previous = word.text
    scripts = [word for word in operands if _SCRIPT_FILE.search(word.plain)]
    about_coverage = [word for word in operands if words.names_coverage(word.plain)]
    targets = operands[1:] if _is_make(arguments) else []
    return next(iter(scripts + about_coverage + targets + operands), None)


def _program_text(arguments: Sequence[Value]) -> str:
    program = _program(arguments)
    return program.plain if program else ""


def _labelled(arguments: Sequence[Value], program: Value) -> Iterator[tuple[str, Value]]:
    """Each argument with its flag, its variable as `NAME=`, or its position as `$1`."""
    position = 0
    is_after_program = False
    for previous, word in pairwise(arguments):
        is_after_program = is_after_program or previous is program
        if previous.text.startswith("-") and previous.text != "--":
            # Of '60 80', the first fails the job and the second picks a colour.
            yield previous.plain.rstrip("="), word.part(0, len(word.text.partition(" ")[0]))
        elif previous.text.endswith("="):
            yield previous.plain, word
        elif is_after_program and not word.text.startswith("-") and not word.text.endswith("="):
            position += 1
            yield f"${position}", word


def _why_off(invocation: Invocation, value: Value) -> Off | None:
    if invocation.forgiven:
        return Off(FORGIVEN, invocation.forgiven)
    for flag, answer in pairwise(invocation.words):
        if _ASKS_TO_FAIL.match(flag.text) and answer.plain in ("true", "false"):
            return None if answer.is_true else Off("switched off", answer)
    action = invocation.words[0]
    only_reports = not action.is_written and _ONLY_REPORTS.search(action.text.lower())
    return Off(FAILS_NOTHING, value) if only_reports else None


def _line_that_takes(label: str, callee: Script) -> str:
    """The line of the callee that receives an argument."""
    if label.startswith("$"):
        pattern = rf"\w+\s*=\s*\W*(?:\$\{{?{label[1:]}\b|(?:\w+\()?sys\.argv\[{label[1:]}\])"
    else:
        pattern = rf"(?<![\w-])-?{re.escape(label.strip('-='))}(?:\)|\||[\"'],|\s*\??=)\s*"
    found = re.search(rf"(?m)^\W*(?:local |readonly )?({pattern}.*)", callee.text)
    return found[1] if found else ""


def _default_for(label: str, callee: Script) -> Value | None:
    """The callee's own number, which the argument takes the place of."""
    defaults = callee.defaults
    for default in defaults:
        line = callee.line_at(default.value.start)
        names = [*default.name.split(), *re.findall(r"\$\{?(\d)|argv\[(\d)", line)[:1]]
        if any(words.same_name(label, "".join(name)) for name in names):
            return default.value
    is_the_only_one = len(defaults) == 1 and not label.endswith("=")
    return defaults[0].value if is_the_only_one else None


def _with_callee(floor: Floor, label: str, callee: Script | None, call: Invocation) -> Floor:
    """Adds what the called script tells about the floor."""
    has_operands = any(
        re.fullmatch(r"\.?/?\w[\w/-]*(?:/\.\.\.)?", word.text) and not word.digits
        for word in call.words[2:]
    )
    is_plain = callee is not None and not _NOT_A_PLAIN_TOTAL.search(callee.text)
    is_vague = floor.metric == words.OVERALL and not (is_plain and label in ("$1", "--threshold"))
    operands = tuple(word.plain for word in call.words[1:] if "/" in word.text and not word.digits)
    return floor._replace(
        gate=floor.gate._replace(words=(*floor.gate.words, *operands, call.row)),
        overrides=_default_for(label, callee) if callee else None,
        is_unmeasured=is_vague or has_operands,
    )


def data_floors(path: str, text: str, mention: str, *, is_dedicated: bool) -> list[Floor]:
    """The floors in a file of data.

    `mention` is the line on which a script names it. `is_dedicated` when that is only a gate.
    """
    is_for_floors = words.names_floor(f"{name_of(path)} {_SCRIPT_NAME.sub('', mention)}")
    if not is_for_floors and len(text) > _LARGEST_SHARED_FILE:
        return []
    values = _data_values(path, text)
    if any(value.names == ("total", "lines", "pct") for value in values):
        values = [value for value in values if value.keys[0] == "total"]  # A report, kept to beat.
    counted = {value.keys[:-1] for value in values if value.names[-1:] == ("pct",)}
    slack = {v.keys[:-1]: v for v in values if v.names and words.names_slack(v.names[-1])}
    # A file with a name such as limits.json may hold any other limits too.
    has_section = any(
        words.names_coverage(key) for value in values for key in value.names[:2] if "/" not in key
    )
    is_for_coverage = words.names_coverage(name_of(path)) or (is_dedicated and not has_section)
    floors = []
    for value in values:
        is_count = value.keys[:-1] in counted and value.names[-1:] != ("pct",)
        if is_count or not _is_data_floor(value, is_for_floors, is_for_coverage):
            continue
        name = " ".join([name_of(path), *value.names])
        rows = [key for key in value.names if not words.measure_named(key)]
        metric = words.measure_named(" ".join(value.names))
        floor = Floor(HOME_MADE, "", "".join(rows[-1:]), metric, value, Gate(path, (name,)), True)
        floors.append(floor._replace(slack=slack.get(value.keys[:-1]) or slack.get(())))
    return floors


def _data_values(path: str, text: str) -> list[Value]:
    syntax = files.data_syntax_of(path)
    if syntax != files.NUMBERS:
        try:
            return [value for value in config.read(syntax, path, text) if value.text != TABLE]
        except config.Malformed:
            return []
    rows = re.finditer(
        r"(?m)^[ \t]*+([^\s#=:,\d][^\s=:,]*+)[\s=:,]++([\d.]++)%?\s*?(?:#.*)?$", text
    )
    values = [Value((row[1],), row[2], path, *row.span(2)) for row in rows]
    only = first_number(path, text)
    return values or ([only] if only else [])


def _is_data_floor(value: Value, is_for_floors: bool, is_for_coverage: bool) -> bool:
    """The flags tell whether the file's name or use says that it holds floors, and of coverage."""
    keys = " ".join(key for key in value.names if not re.search(r"[/.]", key))
    is_metadata = re.search(r"(?i)date|schema|generated|updated|(?:^| )[_$]", keys)
    if is_metadata or words.names_something_else(keys):
        return False
    if value.number is None:  # It was a number once, perhaps.
        return is_for_floors and words.measure_named(keys) in _TOTALS[1:]
    if not 0 <= value.number <= 100:
        return False
    if words.names_coverage(keys) and (is_for_floors or words.names_floor(keys)):
        return True
    if is_for_coverage and (is_for_floors or words.names_coverage(name_of(value.path))):
        return is_for_floors or words.names_floor(keys)
    is_path = any("/" in key for key in value.names)
    return is_for_floors and (is_path or bool(words.measure_named(keys)))
