"""The floors that a call hands to a script, a make target, an action or a workflow."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from pawl.checks.coverage_ratchet.floor import FAILS_NOTHING, FORGIVEN, OVERALL, Floor, Gate, Off
from pawl.checks.coverage_ratchet.home_made import vocabulary
from pawl.checks.coverage_ratchet.home_made.numbers import ScriptNumbers, home_made_floor
from pawl.checks.coverage_ratchet.home_made.script import Script, is_plausible
from pawl.checks.coverage_ratchet.scripts import Invocation
from pawl.checks.coverage_ratchet.variables import Variables
from pawl.text.config import OpenFile, Value
from pawl.text.paths import name_of

_SCRIPT_FILE = re.compile(r"\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php|ps1|go|ya?ml)$|^\./[\w/-]+$")
_MAKE = re.compile(r"[@+-]*(?:make|\$[({]MAKE[)}])")
# Programs whose numbers are counts, sizes and seconds, whichever file they work on.
_UTILITY = re.compile(
    r"[@+-]*(?:head|tail|cut|sort|sleep|seq|chmod|curl|wget|timeout|retry|test|\[\[?|if|elif|for"
    r"|awk|bc|jq|find|git|gh|exit|return|tr|wc|fold|xargs|kill|ulimit|nice|expr|let|local|export)"
)
_ONLY_REPORTS = re.compile(r"(?i)badge|comment|summary|(?:jacoco|kover)-report")
_ASKS_TO_FAIL = re.compile(r"--fail.*(?:below|under|thresh|min|cov)")
_FOLDER = re.compile(r"\.?/?[^\W\d][\w/-]*(?:/\.\.\.)?")


class _Argument(NamedTuple):
    #: Its flag, its variable as `NAME=`, or its position as `$1`.
    label: str
    value: Value


class _ScriptCall(NamedTuple):
    invocation: Invocation
    #: The word that says what is run: a script, a target or an action.
    program: Value
    is_make: bool

    @property
    def name(self) -> str:
        name = name_of(self.program.plain)
        return f"make {name}" if self.is_make else name

    @property
    def file(self) -> str:
        """The file that it runs, if it may be the project's."""
        if self.is_make:
            return "Makefile"
        return self.program.plain if _SCRIPT_FILE.search(self.program.plain) else ""

    @property
    def is_about_coverage(self) -> bool:
        """Whether a word names test coverage, as `coverage.xml` does and `--type-coverage` not."""
        words = [word.plain for word in self.invocation.words]
        about = filter(vocabulary.names_coverage, words)
        return not all(map(vocabulary.names_something_else, about))


class CallReader:
    def __init__(self, script: Script, variables: Variables, open_file: OpenFile) -> None:
        self._script = script
        self._variables = variables
        self._open_file = open_file
        self._callee = cache(self._read_callee)
        #: The name of each call that it was shown.
        self.seen: list[str] = []

    def floors_in(self, invocation: Invocation) -> Iterator[Floor]:
        call = _as_call(invocation)
        if call is None:
            return
        self.seen.append(call.name)
        for argument in (*self._environment(call), *_arguments(call)):
            number = argument.value.number
            if number is not None and 0 <= number <= 100 and self._is_floor(call, argument):
                yield self._floor(call, argument)

    def _read_callee(self, written: str) -> ScriptNumbers | None:
        opened = self._open_file(self._script.path, written) if written else None
        return ScriptNumbers(*opened) if opened and opened[0] != self._script.path else None

    def _environment(self, call: _ScriptCall) -> Iterator[_Argument]:
        """The floors that a script of the project's gets through its environment."""
        if call.is_make or not call.file:
            return
        for name, value in self._variables.numbers_exported(call.invocation.words[0]):
            callee = self._callee(call.file) if vocabulary.names_floor(name) else None
            if callee and name in callee.script.text:
                yield _Argument(f"{name}=", value)

    def _is_floor(self, call: _ScriptCall, argument: _Argument) -> bool:
        name = argument.label
        if name.startswith("--") and not (
            vocabulary.names_floor(name) or vocabulary.measure_named(name)
        ):
            return False  # Most numbers end here, before the callee is read.
        callee = self._callee(call.file)
        if callee and not name.startswith("--"):  # `$1` and `-t` say little, but their use may.
            name += " " + _taken_as(argument.label, callee.script)
        program = name_of(call.program.plain)
        is_for_badges = vocabulary.names_coverage(program) and vocabulary.names_something_else(
            program
        )
        is_length = name == "--limit" and not vocabulary.names_gate(program)
        if vocabulary.names_something_else(name) or is_for_badges or is_length:
            return False
        callee_measures = (
            callee is not None and not call.is_make and callee.script.measures_coverage
        )
        if vocabulary.names_floor(name):
            is_named_in_full = vocabulary.names_coverage(name) and self._script.measures_coverage
            return call.is_about_coverage or callee_measures or is_named_in_full
        if not call.is_about_coverage:
            return False
        if not argument.label.startswith("$"):
            # Elsewhere, `--total 80` may be what was measured.
            is_gate = vocabulary.names_gate(program) and is_plausible(str(argument.value.number))
            measure = vocabulary.measure_named(argument.label)
            return bool(measure) and (is_gate or measure != OVERALL)
        if not is_plausible(str(argument.value.number)):
            return False
        if callee is None or callee.script.is_named_as_gate:
            return True
        return callee.script.is_about_coverage and callee.comparisons.script_can_fail

    def _floor(self, call: _ScriptCall, argument: _Argument) -> Floor:
        label, value = argument
        invocation = call.invocation
        callee = self._callee(call.file)
        name = f"{call.name} {label}".removesuffix(" $1").rstrip("=")
        floor = home_made_floor(self._script.path, value.digits or value, name)
        paths = [word.plain for word in invocation.words[1:] if "/" in word.text]
        words = (name, call.name, *paths, invocation.row)
        is_plain = callee is not None and vocabulary.reads_only_a_total(callee.script.text)
        is_for_a_part = any(_FOLDER.fullmatch(word.text) for word in invocation.words[2:])
        operands = tuple(word.plain for word in invocation.words if _FOLDER.fullmatch(word.text))
        return floor._replace(
            gate=Gate(self._script.path, words, task=invocation.task),
            off=_why_off(invocation, value),
            overrides=_default_for(label, callee) if callee else None,
            operands=operands,
            is_unmeasured=is_for_a_part or (floor.metric == OVERALL and not is_plain),
        )


def _as_call(invocation: Invocation) -> _ScriptCall | None:
    words = invocation.words
    is_make = any(_MAKE.fullmatch(word.text) for word in words)
    if _UTILITY.fullmatch(words[0].plain):
        return None
    if not words[0].is_written and not is_make:
        return _ScriptCall(invocation, words[0], is_make)  # An action.
    operands = _operands(words)
    scripts = [word for word in operands if _SCRIPT_FILE.search(word.plain)]
    about_coverage = [word for word in operands if vocabulary.names_coverage(word.plain)]
    targets = operands[1:] if is_make else []
    choices = scripts + about_coverage + targets + operands
    return _ScriptCall(invocation, choices[0], is_make) if choices else None


def _operands(words: Sequence[Value]) -> list[Value]:
    """The words that are neither flags nor assignments."""
    operands = []
    previous = ""
    for word in words:
        if not (word.text.startswith("-") or word.text.endswith("=") or previous.endswith("=")):
            operands.append(word)
        previous = word.text
    return operands


def _arguments(call: _ScriptCall) -> Iterator[_Argument]:
    # In a line of another language, in quotes, only a flag is surely an argument.
    is_surely_run = call.file or re.search(r"\w[/-]\w", call.program.plain)
    position = 0
    is_after_program = False
    for previous, word in pairwise(call.invocation.words):
        is_after_program = is_after_program or previous is call.program
        if previous.text.startswith("-") and previous.text != "--":
            # Of '60 80', the first fails the job and the second picks a colour.
            first_number = word.part(0, len(word.text.partition(" ")[0]))
            yield _Argument(previous.plain.rstrip("="), first_number)
        elif is_surely_run and previous.text.endswith("="):
            yield _Argument(previous.plain, word)
        elif is_surely_run and is_after_program and _operands([word]):
            position += 1
            yield _Argument(f"${position}", word)


def _why_off(invocation: Invocation, value: Value) -> Off | None:
    if invocation.forgiven:
        return Off(FORGIVEN, invocation.forgiven)
    for flag, answer in pairwise(invocation.words):
        if _ASKS_TO_FAIL.match(flag.text) and answer.plain in ("true", "false"):
            return None if answer.is_true else Off("switched off", answer)
    action = invocation.words[0]
    only_reports = not action.is_written and _ONLY_REPORTS.search(action.text)
    return Off(FAILS_NOTHING, value) if only_reports else None


def _taken_as(label: str, callee: Script) -> str:
    """The start of the callee's line that receives the argument, up to the end of its name."""
    if label.startswith("$"):
        position = label[1:]
        pattern = rf"\w+\s*=\s*\W*(?:\$\{{?{position}\b|(?:\w+\()?sys\.argv\[{position}\])"
    else:
        pattern = rf"(?<![\w-])-?{re.escape(label.strip('-='))}(?:\)|\||[\"'],|\s*\??=)"
    found = re.search(rf"(?m)^[^\w\n]*(?:local |readonly )?({pattern}.*)", callee.text)
    return re.split(r":-|[(\[]", found[1][:60])[0] if found else ""


def _default_for(label: str, callee: ScriptNumbers) -> Value | None:
    """The callee's own number, which the argument takes the place of."""
    for default in callee.defaults:
        line = callee.script.line_at(default.value.start)
        positions = re.findall(r"(?:\$\{?|argv\[)(\d)", line)
        if any(vocabulary.same_name(label, name) for name in default.name.split() + positions[:1]):
            return default.value
    is_the_only_one = len(callee.defaults) == 1 and not label.endswith("=")
    return callee.defaults[0].value if is_the_only_one else None
