"""Follows a hazard backwards, from the code that has it to the empty contexts that feed that code.

Hazards are rare and contexts are everywhere, so this way round most functions cost nothing.
There are no types, so methods and fields are matched by name.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pawl.checks.go_test_context.code import Span, word_offsets
from pawl.checks.go_test_context.declaration import (
    Assignment,
    Declaration,
    Function,
    Variable,
    parameters_in,
    root_of,
)
from pawl.checks.go_test_context.records import (
    ARGUMENT,
    CLEANUP,
    RESULT,
    USERS,
    WHOLE,
    Hazard,
    Need,
)
from pawl.checks.go_test_context.source import GoFile

#: These hold no context, whatever is assigned to them.
PLAIN_NAMES = ("_", "err", "ok")
_KEYWORDS = {"defer", "else", "for", "func", "go", "if", "nil", "range", "return", "var"}
_NOT_SOURCES = {*PLAIN_NAMES, *_KEYWORDS}
# A type whose values hold no context, such as `[]string`, `time.Duration` or `*testing.T`.
_PLAIN_TYPE = re.compile(
    r"""
    [\[\].*]*
    (?: string | bool | byte | error | u?int\d* | float\d+ | time\.\w+ | \w+\.(?:T|B|F|TB) )
    """,
    re.VERBOSE,
)
# A name that is read: `client`, `.Get` and `ctx` in `got := client.Get(ctx)`.
_MENTION = re.compile(
    r"""
    (?: (?P<dot> \. ) \s* )? \b (?P<word> [^\W\d] \w*+ )
    (?! :                                       # Not a key,
      | [ ] [\w*\[] [\w\]]                      # a parameter before its type,
      | (?: ,[ ]\w+ ){0,9} [ ]* :?= [^=]        # or the target of an assignment.
    )
    """,
    re.VERBOSE,
)
_CONTEXT_NAME = re.compile(r"(?:[cC]tx|[cC]ontext)\d*$|^ctx")  # baseCtx, context2, ctxWithUser
# The start of a value that is a context: `context.WithTimeout(`.
_DERIVED = re.compile(r"(?:\w+\.)?(?:Background|TODO|With(?:Cancel|Timeout|Deadline|Value)\w*)\(")
# Also `append(checks, func(` and `sync.OnceFunc(func(`.
_CLOSURE = re.compile(r"(?:append\([\w.]+, |sync\.OnceFunc\()?func *\(")
_VARIABLE = re.compile(r"(?:range )?[\w.]+$")
_CONTEXT_OR_CLOSURE = re.compile(rf"{_DERIVED.pattern}|func\b|\w*[cC]tx\b")
# The colon in `fixture{ctx: ctx}`.
_KEYED_VALUE = re.compile(rf":(?!=) *+(?=[a-z])(?={_CONTEXT_OR_CLOSURE.pattern})")
_ONLY_NAMES = re.compile(r"[\w, ]*\w *[\n}]")  # The rest of a statement, as in `= oldIn, oldOut`.
_CLOSING = re.compile(
    r"\w[\w.]*\.(?:Close|Stop|Shutdown|Disconnect|Release|Rollback|Cancel|Kill|Wait)"
)


class Trail(NamedTuple):
    """A hazard on its way through one declaration."""

    declaration: Declaration
    hazard: Hazard
    #: If given, the body of a function that it does not leave for outer variables or for callers.
    within: Span | None = None
    #: It started in this declaration, at a store in a package-level variable.
    is_from_a_global: bool = False

    def indirect(self) -> Trail:
        declaration, hazard, within, is_from_a_global = self
        return Trail(declaration, Hazard(hazard.reason), within, is_from_a_global)


class Step(NamedTuple):
    """Code whose contexts have a hazard."""

    trail: Trail
    span: Span
    #: The functions that it calls run with the hazard. Otherwise only their results have it.
    runs: bool = False
    #: Which result of a call is meant.
    place: int = 0


def names_a_context(name: str) -> bool:
    return _CONTEXT_NAME.search(name) is not None


class Flow:
    """The hazards of one file's calls, and what the file's hazards need from its package."""

    def __init__(self, file: GoFile, calls: Mapping[Declaration, Sequence[Span]]) -> None:
        self._file = file
        self._calls = calls
        self._followed: set[Step | Need] = set()
        self._followed_variables: set[tuple[Trail, Variable]] = set()
        self._marked: set[tuple[Declaration, Hazard]] = set()
        #: For each call, the hazards of its context, and the reasons for which it is made late.
        self.hazards = defaultdict[tuple[Declaration, Span], set[Hazard]](set)
        self.made_late = defaultdict[tuple[Declaration, Span], set[str]](set)
        self.needs: set[Need] = set()

    def follow(self, start: Step | Need) -> None:
        pending = [start]
        while pending:
            item = pending.pop()
            if item in self._followed:
                continue
            self._followed.add(item)
            if isinstance(item, Need):
                self.needs.add(item)
                pending += self._meet(item)
            else:
                self._mark_calls(item)
                pending += self._sources(item)

    # Inside a declaration

    def mark_whole(self, declaration: Declaration, hazard: Hazard) -> list[Need]:
        """Gives a hazard to each call in a declaration, and to whatever uses the declaration."""
        if (declaration, hazard) in self._marked:
            return []
        self._marked.add((declaration, hazard))
        self._mark_calls(Step(Trail(declaration, hazard), Span(0, len(declaration.code))))
        return [Need(name, USERS, 0, hazard) for name in self._names_for_users(declaration)]

    def _names_for_users(self, declaration: Declaration) -> list[str]:
        """What other code calls a helper, a fake or a variable. Nothing uses a test."""
        if declaration.name.startswith(("Test", "Benchmark", "Fuzz")):
            return []
        if declaration.receiver:
            return [declaration.receiver.type]
        if declaration.name:
            return [declaration.name]
        names = []
        for store in self._file.stores.get(declaration, ()):
            if store.targets != ("_",) and not declaration.functions_around(store.start):
                names.append(root_of(store.targets[0]))
        return names

    def _mark_calls(self, step: Step) -> None:
        declaration, hazard = step.trail.declaration, step.trail.hazard
        calls = self._calls.get(declaration, [])
        first, last = (bisect_left(calls, (offset,)) for offset in step.span)
        for call in calls[first:last]:
            self.hazards[declaration, call].add(hazard)
            if step.runs:
                self.made_late[declaration, call].add(hazard.reason)

    def _sources(self, step: Step) -> Iterator[Step | Need]:
        """Where the names in a piece of code get their values."""
        declaration, hazard = step.trail.declaration, step.trail.hazard
        for mention in _MENTION.finditer(declaration.code, *step.span):
            dot, word = mention.groups("")
            name = dot + word
            # Most members and package-level variables have nothing to do with the context, and a
            # value that is stored in one is a hazard of its own.
            if dot and not hazard.is_direct:
                continue
            if name in _NOT_SOURCES or _is_harmless(step, mention.start()):
                continue
            is_called = declaration.code.startswith("(", mention.end())
            is_called = is_called or (step.runs and mention.span() == step.span)  # A callback.
            variable = None if dot else declaration.variable(name, mention.start())
            if variable:
                if not step.span.start < variable.scope.start < step.span.end:
                    yield from self._variable_sources(step.trail, variable)
            elif is_called and not step.runs:
                yield Need(name, RESULT, step.place, hazard)
            elif is_called or hazard.is_direct:
                yield Need(name, WHOLE, 0, hazard)

    def _variable_sources(self, trail: Trail, variable: Variable) -> Iterator[Step | Need]:
        is_outside = trail.within and variable.scope.start < trail.within.start
        if is_outside or (trail, variable) in self._followed_variables:
            return
        self._followed_variables.add((trail, variable))
        if variable.function and variable.function.body != trail.within:
            yield from _callers(trail, variable.name, variable.function)
        for assignment in trail.declaration.assignments_of(variable):
            yield from assigned(trail, variable.name, assignment)

    # From one declaration to another

    def _meet(self, need: Need) -> Iterator[Step | Need]:
        """The code in this file that gives a package-level name what is needed of it."""
        if need.part == ARGUMENT:
            for declaration, bracket in self._call_sites(need.name.lstrip(".")):
                yield from _passed(declaration, bracket, need)
            return
        if need.part == USERS:
            for offset in self._file.mentions(need.name):
                yield from self.mark_whole(self._file.declaration_at(offset), need.hazard)
            return
        for declaration in self._functions.get(need.name, ()):
            for function in declaration.functions[:1]:
                # Its arguments were followed at the one call that matters.
                trail = Trail(declaration, need.hazard, within=function.body)
                if need.part == WHOLE:
                    yield Step(trail, function.body, runs=True)
                else:
                    yield from _returned(trail, function, need.place)
        for declaration, assignment in self._stores.get(need.name, ()):
            yield from _stored(Trail(declaration, need.hazard), need.name, assignment)

    @property
    def names(self) -> frozenset[str]:
        """The package-level names whose needs this file can meet."""
        return frozenset(self._functions.keys() | self._stores.keys())

    @cached_property
    def _functions(self) -> dict[str, list[Declaration]]:
        found: dict[str, list[Declaration]] = {}
        for declaration in self._file.declarations:
            if declaration.name:
                found.setdefault(_package_level_name(declaration), []).append(declaration)
        return found

    @cached_property
    def _stores(self) -> dict[str, list[tuple[Declaration, Assignment]]]:
        """The assignments to fields, and to what may be package-level variables."""
        found: dict[str, list[tuple[Declaration, Assignment]]] = {}
        for declaration, stores in self._file.stores.items():
            for store in stores:
                if store.operator == "=":
                    for name in _names_stored(declaration, store):
                        found.setdefault(name, []).append((declaration, store))
        for declaration, colon in self._file.matching(_KEYED_VALUE):
            key = "." + declaration.name_before(colon.start)
            store = Assignment(colon.start, "", (key,), ":", colon.end)
            found.setdefault(key, []).append((declaration, store))
        return found

    def _call_sites(self, name: str) -> Iterator[tuple[Declaration, int]]:
        """The opening bracket of each call of a function or a method."""
        for offset in self._file.mentions(name):
            declaration = self._file.declaration_at(offset)
            bracket = offset + len(name) - declaration.start
            if declaration.code.startswith("[", bracket):  # As in `keep[T](ctx)`.
                bracket = declaration.inside(bracket).end + 1
            is_header = declaration.name and bracket < declaration.code.find("{")
            if declaration.code.startswith("(", bracket) and not is_header:
                yield declaration, bracket


def _package_level_name(declaration: Declaration) -> str:
    return f".{declaration.name}" if declaration.receiver else declaration.name


def _names_stored(declaration: Declaration, assignment: Assignment) -> Iterator[str]:
    """The variables and fields to which an assignment may give a context."""
    value = declaration.code[assignment.value_start : assignment.value_start + 80].lstrip()
    for target in assignment.targets:
        _, dot, field = target.rpartition(".")
        if not dot:
            yield root_of(target)
        # Any struct may have a field of this name, so only a context or a closure counts.
        elif names_a_context(field) or _CONTEXT_OR_CLOSURE.match(value):
            yield dot + field


def _is_harmless(step: Step, mention: int) -> bool:
    """Whether a mention cannot show that the context was cancelled."""
    declaration, hazard = step.trail.declaration, step.trail.hazard
    before = declaration.before(mention)
    if before.endswith("WithoutCancel("):
        return True
    if hazard.reason != CLEANUP or not step.runs:
        return False
    if before.endswith((" =", ",")) and _is_put_back(declaration, mention):
        return True
    # A cleanup may close a value and ignore the error.
    is_checked = mention != step.span.start and before.endswith(("(", ",", "err =", ":="))
    return not is_checked and _CLOSING.match(declaration.code, mention) is not None


def _is_put_back(declaration: Declaration, mention: int) -> bool:
    """Whether the mention is a saved value, as `saved` is in `current = saved`."""
    if not _ONLY_NAMES.match(declaration.code, mention):
        return False
    assignment = declaration.assignment_at(mention)
    if not assignment or assignment.operator != "=":
        return False
    return _ONLY_NAMES.match(declaration.code, assignment.value_start) is not None


def _passes_it_on(target: str, value: str) -> bool:
    """Whether `target` gets the context itself, or a closure. Without types, names must tell."""
    if names_a_context(target):
        return True
    return bool(_DERIVED.match(value) or _CLOSURE.match(value) or _VARIABLE.match(value))


def _value(trail: Trail, span: Span, target: str, place: int = 0) -> Iterator[Step | Need]:
    """The steps for an expression that is assigned, passed or returned as `target`."""
    value = trail.declaration.text(span)
    if not _passes_it_on(target, value):
        if helper := re.match(r"\w+(?=\()", value):
            yield Need(helper[0], RESULT, place, trail.hazard)  # Its `return` will tell.
        trail = trail.indirect()
    yield Step(trail, span, runs=bool(_CLOSURE.match(value)), place=place)


def assigned(trail: Trail, name: str, assignment: Assignment) -> Iterator[Step | Need]:
    """The steps for what an assignment gives to the variable or the field `name`."""
    whole = trail.declaration.value(assignment)
    if assignment.is_method_call:
        yield Step(trail.indirect(), whole)
        return
    values = trail.declaration.items(whole)
    for place, target in enumerate(assignment.targets):
        if not (target.endswith(name) if name.startswith(".") else root_of(target) == name):
            continue
        if len(values) == len(assignment.targets):
            yield from _value(trail, values[place], target)
        elif place == 0 or not _DERIVED.match(trail.declaration.text(whole)):  # Not `cancel`.
            yield from _value(trail, whole, target, place)


def _stored(trail: Trail, name: str, assignment: Assignment) -> Iterator[Step | Need]:
    declaration = trail.declaration
    if assignment.operator == ":":
        yield from _value(trail, declaration.extent(assignment.value_start, ",\n"), name)
    elif not declaration.variable(name, declaration.value(assignment).end):
        yield from assigned(trail, name, assignment)


def _returned(trail: Trail, function: Function, place: int) -> Iterator[Step | Need]:
    declaration = trail.declaration
    results = parameters_in(function.results)
    if not results:
        return
    place = min(place, len(results) - 1)
    name, type_name = results[place]
    if _PLAIN_TYPE.fullmatch(type_name):
        return
    for assignment in declaration.assignments_to(name):
        yield from assigned(trail, name, assignment)
    for keyword in word_offsets("return", declaration.code):
        if declaration.functions_around(keyword) != [function]:
            continue
        values = declaration.items(declaration.extent(keyword + len("return")))
        if len(values) == len(results):
            yield from _value(trail, values[place], type_name)
        elif values:
            yield from _value(trail, values[0], type_name, place)


def _callers(trail: Trail, name: str, function: Function) -> Iterator[Step | Need]:
    """A parameter gets its value from whatever calls the function."""
    declaration = trail.declaration
    callee = _name_of(declaration, function)
    if callee.startswith("."):
        # Too many types share a method such as Get, unless it takes a handle, or plainly keeps
        # its argument for a cleanup or in a package-level variable.
        takes_a_handle = any("testing." in parameter.type for parameter in function.parameters)
        if not (takes_a_handle or trail.hazard.reason == CLEANUP or trail.is_from_a_global):
            return
        if takes_a_handle and declaration.receiver and declaration.receiver.name == name:
            yield Need(callee, ARGUMENT, -1, trail.indirect().hazard)
    for place, parameter in enumerate(function.parameters):
        if parameter.name != name or _PLAIN_TYPE.fullmatch(parameter.type):
            continue
        passes_it_on = parameter.type.endswith("Context") or "func(" in parameter.type
        hazard = trail.hazard if passes_it_on else trail.indirect().hazard
        need = Need(callee, ARGUMENT, place, hazard, parameter.type.startswith("..."))
        if declaration.code.startswith("}(", function.body.end):
            yield from _passed(declaration, function.body.end + 1, need)
        elif callee:
            yield need


def _name_of(declaration: Declaration, function: Function) -> str:
    """A closure goes by the variable or the key that it is assigned to, if there is one."""
    if declaration.name and function is declaration.functions[0]:
        return _package_level_name(declaration)
    target = re.search(r"(\w+) *(?::=|=|:)$", declaration.before(function.start))
    return target[1] if target else ""


def _passed(declaration: Declaration, bracket: int, need: Need) -> Iterator[Step | Need]:
    trail = Trail(declaration, need.hazard)
    if need.place < 0:
        line_start = declaration.code.rfind("\n", 0, bracket)
        yield Step(trail, Span(line_start, declaration.code.rfind(".", line_start, bracket)))
        return
    arguments = declaration.items(declaration.inside(bracket))[need.place :]
    for argument in arguments if need.is_variadic else arguments[:1]:
        yield from _value(trail, argument, "ctx")
