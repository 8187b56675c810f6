"""A Go file's declarations, and the functions, assignments and variables in each."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from pawl.checks.go_test_context.code import LOOK_BACK, Code, Span, blanked, word_offsets
from pawl.checks.go_test_context.records import MAX_SEARCHES
from pawl.text import go

# Go has named functions only at the top level, but `var` and the others may be local.
_METHOD_NAME = r"(?!func\b|map\b)(?=\w++(?:\[[^\]\n]*+\])? *\()"  # And not a closure's result.
_DECLARATION = re.compile(
    rf"\n[ \t]*+(?:func(?: +|\s*\((?P<receiver>[^()\n]*+)\) *{_METHOD_NAME})(?P<name>\w++) *[(\[]"
    r"|(?P<keyword>var|type|const)\b)"
)
_PARENTHESES = r"\((?>(?:[^()]++|\((?>(?:[^()]++|\([^()]*+\))*)\))*)\)"
_TYPE_WITH_BRACKETS = r"(?:interface|struct) ?\{[^{}]*+\}|\[(?>(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*)\]"
_SIGNATURE = (
    rf"func\b(?<![\w\]]func) *(?:\([^()\n]*+\) *{_METHOD_NAME})?\w*+(?:\[[^(\n]*+)? *"
    rf"(?P<parameters>{_PARENTHESES})"
    rf"(?P<results>(?>(?:{_TYPE_WITH_BRACKETS}|{_PARENTHESES}|[\w.*<\- ]){{0,200}}))\{{"
)
_ASSIGNMENT = re.compile(
    r"[\n{;][ \t]*+(?:\}? *else +)?(?:(?P<keyword>if|for|switch|case|var|const|type) ++)?"
    r'(?P<targets>(?!(?:return|case|if|for)\b)[\w*][\w.,*\[\]" ]*+)'
    r"(?P<operator>:=|=(?!=)|<-(?!chan))"
)
_KEEPING_CALL = re.compile(
    r"\.(Start|Run|Serve|Init|Bind|Store|LoadOrStore|SetContext|ExecuteContext)"
    r"\((?=[^\n{]{0,80}(?:[cC]tx|[cC]ontext))"
)
# Each starts with a literal, which is many times quicker to search for than an alternation.
_REASSIGNING = (
    re.compile(
        r'=(?<![:=!<>]=)(?<!\terr =)(?<!_, err =)(?<!\t_ =)(?!=| (?:["\d]|true|false|nil\b))'
    ),
    re.compile(r"<-(?<=[\w\]] <-)"),
)
_WORD = re.compile(r"\w+")
_PACKAGES = {
    "context": "context",
    "golang.org/x/net/context": "context",
    "testing": "testing",
    "github.com/stretchr/testify/suite": "suite",
}
_GINKGO_AND_ITS_FORKS = ("/ginkgo", "/ginkgo/v2")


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
    targets: list[str]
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


def root_of(target: str) -> str:
    """The variable that an expression is part of: `env` for `*env.items[0]`."""
    word = _WORD.search(target)
    return word[0] if word else ""


def parameters_in(listed: str) -> tuple[Parameter, ...]:
    """Those in a list such as `(a, b int, t *testing.T)`, or the one in a lone result type."""
    if not listed.startswith("("):
        return (Parameter("", listed),) if listed else ()
    inside = listed[1:-1]
    if "(" in inside:
        inside = re.sub(_PARENTHESES, "()", inside)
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


def _assignment(match: re.Match[str]) -> Assignment:
    keyword, targets, operator = match.groups("")
    listed = [target.strip() for target in targets.split(",")]
    return Assignment(match.start("targets"), keyword, listed, operator, match.end())


class GoFile:
    def __init__(self, text: str) -> None:
        self.text = text
        self.code = blanked(text)
        self.all_imports = go.imports(text)
        #: The imports of the packages that matter here: context, testing, suite and ginkgo.
        self.imports: dict[str, list[go.Import]] = {}
        #: What the file writes before each one's names: "testing.", an alias and a dot, or "".
        self.prefixes = defaultdict[str, list[str]](list)
        for one in self.all_imports:
            is_ginkgo = one.path.endswith(_GINKGO_AND_ITS_FORKS)
            if package := "ginkgo" if is_ginkgo else _PACKAGES.get(one.path):
                self.imports.setdefault(package, []).append(one)
                prefix = "" if one.alias == "." else f"{one.alias or package}."
                self.prefixes[package].append(prefix)
        #: The first holds the package clause and the imports.
        self.declarations = list(self._declarations())
        self._starts = [declaration.start for declaration in self.declarations]
        self._searches = 0

    def _declarations(self) -> Iterator[Declaration]:
        start, name, receiver = 0, "", ""
        depth = counted_to = 0
        for header in _DECLARATION.finditer(self.code):
            end = header.start()
            if header["keyword"]:
                depth += self.code.count("{", counted_to, end)
                depth -= self.code.count("}", counted_to, end)
                counted_to = end
                if depth > 0:
                    continue
            yield Declaration(self.code[start:end], start, name, receiver)
            receiver, name, _ = header.groups("")
            depth = 0
            start = counted_to = end
        yield Declaration(self.code[start:] + "\n", start, name, receiver)

    def declaration_at(self, offset: int) -> Declaration:
        return self.declarations[bisect_right(self._starts, offset) - 1]

    def holding(self, *words: str) -> list[Declaration]:
        """The declarations whose code holds any of the words."""
        found = {}
        for word in words:
            offset = self.code.find(word)
            while offset >= 0:
                declaration = found[offset] = self.declaration_at(offset)
                offset = self.code.find(word, declaration.start + len(declaration.code))
        return list(dict.fromkeys(found.values()))

    def mentions(self, name: str) -> Iterable[int]:
        """Each offset at which the code has the word `name`."""
        self._searches += 1
        if self._searches > MAX_SEARCHES:
            return self._words.get(name, ())
        return word_offsets(name, self.code)

    @cached_property
    def _words(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for word in re.finditer(r"[^\W\d]\w*", self.code):
            found.setdefault(word[0], []).append(word.start())
        return found

    @cached_property
    def imported_words(self) -> set[str]:
        """The words in its imports. Each imported package's name is among them."""
        return set(_WORD.findall(" ".join(f"{one.alias} {one.path}" for one in self.all_imports)))

    def member(self, written: str, package: str) -> str:
        """The name in `package` that a dotted name spells, or ""."""
        qualifier, dot, name = written.rpartition(".")
        return name if qualifier + dot in self.prefixes[package] else ""


class Declaration(Code):
    """One top-level declaration. Offsets count from its start, and its parts are read on demand."""

    def __init__(self, code: str, start: int, name: str, receiver: str) -> None:
        super().__init__(code)
        self.start = start
        #: The name of the function or method. Empty for any other declaration.
        self.name = name
        #: A method's receiver. Its type has no star and no type arguments.
        self.receiver: Parameter | None = None
        if words := receiver and _WORD.findall(receiver.partition("[")[0]):
            self.receiver = Parameter(words[0] if len(words) > 1 else "", words[-1])

    @cached_property
    def end(self) -> int:
        """Where its code ends, less the bracket of a `var` group and the next one's comment."""
        return len(self.code.rstrip(" \t\n)"))

    # Functions

    @cached_property
    def functions(self) -> list[Function]:
        """The declared function, if this is one, and then each function literal."""
        found: list[Function] = []
        for match in re.finditer(_SIGNATURE, self.code):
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
        matches = list(_ASSIGNMENT.finditer(self.code, line_start, offset))
        return _assignment(matches[-1]) if matches else None

    @cached_property
    def _keeping_calls(self) -> list[Assignment]:
        found = []
        for match in _KEEPING_CALL.finditer(self.code):
            if receiver := self.name_before(match.start()):
                found.append(Assignment(match.start(), "", [receiver], match[1], match.end()))
        return found

    @cached_property
    def stores(self) -> list[Assignment]:
        """The assignments that are not a `:=`, less those of an error or a constant."""
        found = list(self._keeping_calls)
        for pattern in _REASSIGNING:
            for operator in pattern.finditer(self.code):
                assignment = self.assignment_at(operator.end())
                if assignment and assignment.value_start == operator.end():
                    found.append(assignment)
        return [one for one in found if one.keyword not in ("const", "type")]

    @cached_property
    def assignments_to(self) -> dict[str, list[Assignment]]:
        """All of them, by the name of the variable that is assigned, in whole or in part."""
        found: dict[str, list[Assignment]] = {}
        for assignment in (
            *map(_assignment, _ASSIGNMENT.finditer(self.code)),
            *self._keeping_calls,
        ):
            for target in assignment.targets:
                found.setdefault(root_of(target), []).append(assignment)
        return found

    def value(self, assignment: Assignment) -> Span:
        span = self.extent(assignment.value_start)
        if assignment.keyword in ("for", "switch") and self.text(span).endswith("}"):
            body = self.opening(self.code.rfind("}", *span))
            return Span(span.start, body)
        return span

    # Variables

    def variable(self, name: str, offset: int) -> Variable | None:
        """The local variable that `name` means at `offset`, if it means one."""
        return self.namesakes(name).at(offset)

    def namesakes(self, name: str) -> Namesakes:
        if name not in self._namesakes:
            self._namesakes[name] = Namesakes(self, name, list(self._declared(name)))
        return self._namesakes[name]

    @cached_property
    def _namesakes(self) -> dict[str, Namesakes]:
        return {}

    def _declared(self, name: str) -> Iterator[Variable]:
        yield from self._parameters.get(name, ())
        for keyword, line_end in self._var_specs.get(name, ()):
            if self.opening(keyword) >= 0:
                yield Variable(name, Span(line_end, self._block_end(keyword)), None)
        for assignment in self.assignments_to.get(name, ()):
            if assignment.operator != ":=":
                continue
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
        for keyword in re.finditer(r"var\b(?<!\wvar)\s*(\(?)", self.code):
            is_group = keyword[1]
            start, end = self.inside(keyword.start(1)) if is_group else self.extent(keyword.end())
            while names := re.compile(r"\w+(?: *, *\w+)*").search(self.code, start, end):
                start = self.extent(names.start()).end + 1
                for name in _WORD.findall(names[0]):
                    found.setdefault(name, []).append((keyword.start(), start - 1))
        return found

    @cached_property
    def _clauses(self) -> dict[int, list[int]]:
        """Where each `case` starts, by the opening brace of its `switch` or `select`."""
        found: dict[int, list[int]] = {}
        for clause in re.finditer(r"\n[ \t]*+(?:case\b|default:)", self.code):
            found.setdefault(self.opening(clause.start()), []).append(clause.start())
        return found

    def _block_end(self, offset: int) -> int:
        block = self.opening(offset)
        clauses = self._clauses.get(block, [])
        following = bisect_right(clauses, offset)
        return clauses[following] if following < len(clauses) else self.inside(block).end


class Namesakes:
    """The local variables of one declaration that share a name."""

    def __init__(self, declaration: Declaration, name: str, declared: list[Variable]) -> None:
        self._declaration = declaration
        self._name = name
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

    @cached_property
    def assignments(self) -> dict[Variable | None, list[Assignment]]:
        """Those to each variable. None stands for the package-level one."""
        found: dict[Variable | None, list[Assignment]] = {}
        for assignment in self._declaration.assignments_to.get(self._name, ()):
            variable = self.at(self._declaration.value(assignment).end)
            found.setdefault(variable, []).append(assignment)
        return found
