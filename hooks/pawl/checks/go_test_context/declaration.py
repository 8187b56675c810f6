"""One top-level declaration of a Go file: its functions, assignments and variables."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from pawl.checks.go_test_context import syntax
from pawl.checks.go_test_context.code import LOOK_BACK, Code, Span


class Parameter(NamedTuple):
    #: Empty when it has none.
    name: str
    type: str


class Function(NamedTuple):
    """A declared function or a function literal."""

    start: int
    parameters: tuple[Parameter, ...]
    results: str
    body: Span


class Assignment(NamedTuple):
    """Also a send on a channel, and a call such as `server.Start(ctx)` that keeps a context."""

    start: int
    #: The word that opens its statement, such as "if" or "var", or "".
    keyword: str
    targets: tuple[str, ...]
    #: ":=", "=", "<-", or the name of the method.
    operator: str
    value_start: int

    @property
    def is_method_call(self) -> bool:
        return self.operator.isalpha()


class Variable(NamedTuple):
    """A local variable or a parameter."""

    name: str
    scope: Span
    #: The function whose parameter it is, if it is one.
    function: Function | None


# The same few names and signatures come up all the time, so these three remember their answers.


@lru_cache(maxsize=1024)
def root_of(target: str) -> str:
    """The variable that an expression is part of: `env` for `*env.items[0]`."""
    word = syntax.WORD.search(target)
    return word[0] if word else ""


@lru_cache(maxsize=1024)
def _targets_in(listed: str) -> tuple[str, ...]:
    return tuple(target.strip() for target in listed.split(","))


@lru_cache(maxsize=1024)
def parameters_in(listed: str) -> tuple[Parameter, ...]:
    """Those in a list such as `(a, b int, t *testing.T)`, or the one in a lone result type."""
    if not listed.startswith("("):
        return (Parameter("", listed),) if listed else ()
    inside = syntax.PARENTHESES.sub("()", listed[1:-1])
    entries = [entry.split(maxsplit=1) for entry in inside.split(",") if entry.strip()]
    if all(len(words) == 1 for words in entries):
        return tuple(Parameter("", words[0]) for words in entries)
    parameters = []
    shared_type = ""
    for words in reversed(entries):
        if len(words) == 2:
            shared_type = "".join(words[1].split())
        parameters.append(Parameter(words[0], shared_type))
    return tuple(reversed(parameters))


def _receiver(written: str) -> Parameter | None:
    """`c` and `Cache` for `c *Cache[K, V]`."""
    words = syntax.WORD.findall(written.partition("[")[0])
    if not words:
        return None
    return Parameter(words[0] if len(words) > 1 else "", words[-1])


def _assignment(match: re.Match[str]) -> Assignment:
    keyword, targets, operator = match.groups("")
    start = match.start("targets")
    return Assignment(start, keyword, _targets_in(targets), operator, match.end())


class Declaration(Code):
    """One top-level declaration. Offsets count from its start, and its parts are read on demand."""

    def __init__(self, code: str, start: int, name: str, receiver: str) -> None:
        super().__init__(code)
        self.start = start
        #: The name of the function or method. Empty for any other declaration.
        self.name = name
        #: A method's receiver. Its type has no star and no type arguments.
        self.receiver = _receiver(receiver) if receiver else None
        self._namesakes: dict[str, Namesakes] = {}

    @cached_property
    def end(self) -> int:
        """Where its code ends, less the bracket of a `var` group and the next one's comment."""
        return len(self.code.rstrip(" \t\n)"))

    # Functions

    @cached_property
    def functions(self) -> list[Function]:
        """The declared function, if this is one, and then each function literal."""
        found: list[Function] = []
        for match in syntax.SIGNATURE.finditer(self.code):
            if self.name and not found:
                body = Span(match.end(), len(self.code))
            else:
                body = self.inside(match.end() - 1)
            parameters = parameters_in(match["parameters"])
            found.append(Function(match.start(), parameters, match["results"].strip(), body))
        return found

    @cached_property
    def _function_at(self) -> dict[int, Function]:
        return {function.body.start - 1: function for function in self.functions}

    def functions_around(self, offset: int) -> list[Function]:
        """The functions whose bodies hold `offset`, innermost first."""
        if len(self.functions) < 2:
            return [one for one in self.functions if one.body.start <= offset < one.body.end]
        function_at = self._function_at
        return [function_at[brace] for brace in self.openings(offset) if brace in function_at]

    def runner_of(self, closure: Function) -> str:
        """The name of the call that takes a function literal, such as `t.Run`."""
        return self.name_before(self.opening(closure.start))

    # Assignments

    def assignment_at(self, offset: int) -> Assignment | None:
        """The last one on this line whose value starts at or before `offset`."""
        earliest = max(0, offset - LOOK_BACK)
        line_start = max(earliest, self.code.rfind("\n", earliest, offset))
        matches = list(syntax.ASSIGNMENT.finditer(self.code, line_start, offset))
        return _assignment(matches[-1]) if matches else None

    @cached_property
    def keeping_calls(self) -> list[Assignment]:
        found = []
        for call in syntax.KEEPING_CALL.finditer(self.code):
            if receiver := self.name_before(call.start()):
                found.append(Assignment(call.start(), "", (receiver,), call["method"], call.end()))
        return found

    def assignments_to(self, name: str) -> list[Assignment]:
        """Those that assign a variable of this name, in whole or in part."""
        written = map(_assignment, self._assignment_matches.get(name, ()))
        return [*written, *self._keeping_calls_on.get(name, ())]

    @cached_property
    def _assignment_matches(self) -> dict[str, list[re.Match[str]]]:
        found: dict[str, list[re.Match[str]]] = {}
        for match in syntax.ASSIGNMENT.finditer(self.code):
            for target in _targets_in(match["targets"]):
                found.setdefault(root_of(target), []).append(match)
        return found

    @cached_property
    def _keeping_calls_on(self) -> dict[str, list[Assignment]]:
        found: dict[str, list[Assignment]] = {}
        for call in self.keeping_calls:
            found.setdefault(root_of(call.targets[0]), []).append(call)
        return found

    def value(self, assignment: Assignment) -> Span:
        """What stands after the operator, less the body of a `for` or a `switch`."""
        span = self.extent(assignment.value_start)
        if assignment.keyword in ("for", "switch") and self.text(span).endswith("}"):
            body = self.opening(self.code.rfind("}", *span))
            return Span(span.start, body)
        return span

    # Variables

    def variable(self, name: str, offset: int) -> Variable | None:
        """The local variable that `name` means at `offset`, if it means one."""
        if name not in self._namesakes:
            self._namesakes[name] = Namesakes(self._declared(name))
        return self._namesakes[name].at(offset)

    def assignments_of(self, variable: Variable) -> list[Assignment]:
        """Those to this variable, and not to another of the same name."""
        namesakes = self._namesakes[variable.name]
        if not namesakes.assignments:
            for assignment in self.assignments_to(variable.name):
                assigned = namesakes.at(self.value(assignment).end)
                namesakes.assignments.setdefault(assigned, []).append(assignment)
        return namesakes.assignments.get(variable, [])

    def _declared(self, name: str) -> Iterator[Variable]:
        """Each variable of this name: a parameter, a local `var`, or the target of a `:=`."""
        yield from self._parameters.get(name, ())
        for keyword, line_end in self._var_specs.get(name, ()):
            if self.opening(keyword) >= 0:
                yield Variable(name, Span(line_end, self._block_end(keyword)), None)
        for match in self._assignment_matches.get(name, ()):
            if match["operator"] != ":=":
                continue
            assignment = _assignment(match)
            if assignment.keyword in ("if", "for", "switch"):
                end = self.extent(assignment.start, "\n").end
            else:
                end = self._block_end(assignment.start)
            yield Variable(name, Span(self.value(assignment).end, end), None)

    @cached_property
    def _parameters(self) -> dict[str, list[Variable]]:
        """Named results and the receiver too."""
        found: dict[str, list[Variable]] = {}
        for function in self.functions:
            parameters = function.parameters + parameters_in(function.results)
            if self.receiver and function is self.functions[0]:
                parameters += (self.receiver,)
            for name, _ in parameters:
                found.setdefault(name, []).append(Variable(name, function.body, function))
        return found

    @cached_property
    def _var_specs(self) -> dict[str, list[tuple[int, int]]]:
        """For each name that `var` declares, where the keyword stands and where its line ends."""
        found: dict[str, list[tuple[int, int]]] = {}
        for keyword in syntax.VAR.finditer(self.code):
            if keyword["group"]:
                start, end = self.inside(keyword.start("group"))
            else:
                start, end = self.extent(keyword.end())
            while names := syntax.NAMES.search(self.code, start, end):
                start = self.extent(names.start()).end + 1
                for name in syntax.WORD.findall(names[0]):
                    found.setdefault(name, []).append((keyword.start(), start - 1))
        return found

    @cached_property
    def _clauses(self) -> dict[int, list[int]]:
        """Where each `case` starts, by the opening brace of its `switch` or `select`."""
        found: dict[int, list[int]] = {}
        for clause in syntax.CLAUSE.finditer(self.code):
            found.setdefault(self.opening(clause.start()), []).append(clause.start())
        return found

    def _block_end(self, offset: int) -> int:
        block = self.opening(offset)
        clauses = self._clauses.get(block, [])
        following = bisect_right(clauses, offset)
        return clauses[following] if following < len(clauses) else self.inside(block).end


class Namesakes:
    """The local variables of one declaration that share a name."""

    def __init__(self, declared: Iterable[Variable]) -> None:
        #: Those to each variable, once asked for. None stands for the package-level one.
        self.assignments: dict[Variable | None, list[Assignment]] = {}
        self._variables: list[Variable] = []
        self._hides: dict[Span, Variable | None] = {}
        for variable in sorted(declared, key=lambda one: one.scope):
            outer = self.at(variable.scope.start)
            # A second `:=` in one block reuses the first variable.
            if not outer or outer.scope.end != variable.scope.end:
                self._variables.append(variable)
                self._hides[variable.scope] = outer

    def at(self, offset: int) -> Variable | None:
        index = bisect_right(self._variables, offset, key=lambda one: one.scope.start)
        found = self._variables[index - 1] if index else None
        while found and offset > found.scope.end:
            found = self._hides[found.scope]
        return found
