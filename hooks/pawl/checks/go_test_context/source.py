"""The structure of a Go file: its declarations, brackets, functions and variables.

Once comments and strings are blanked, Go's brackets and line ends give all that this check needs.
That costs a tenth of a syntax tree, and a half-written function does not disturb its neighbours.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pawl.errors import CannotCheck
from pawl.text import go
from pawl.text.lines import occurrences

MAX_DEPTH = 500
MAX_DELIMITERS = 2_000_000  # Each costs up to 200 bytes.
_REMEDY = "or add it to `exclude` in pawl's settings"

# Each closing mark is optional, so that an unclosed one does not make the search quadratic.
_COMMENT_OR_LITERAL = re.compile(
    r'("[^"\\\n]*+(?:\\.[^"\\\n]*+)*"?'
    r"|//.*|`[^`]*+`?|'\\?.[^'\n]{0,8}'|/\*(?s:.*?)(?:\*/|\Z))"
)
# Go has named functions only at the top level, but `var` and the others may be local.
_DECLARATION = re.compile(
    r"\n[ \t]*+(?:func(?: +|\s*\((?P<receiver>[^()\n]*+)\) *(?!func\b))(?P<name>\w++) *[(\[]"
    r"|(?P<keyword>var|type|const)\b)"
)
_PARENTHESES = r"\((?>(?:[^()]++|\((?>(?:[^()]++|\([^()]*+\))*)\))*)\)"
_SIGNATURE = re.compile(
    r"func\b(?<![\w\]]func) *(?:\([^()\n]*+\) *(?!func\b)(?=\w+ *\())?\w*+(?:\[[^(\n]*+)? *"
    rf"(?P<parameters>{_PARENTHESES})"
    rf"(?P<results>(?>(?:(?:interface|struct)\{{\}}|[\w.*\[\]<\- ]|{_PARENTHESES}){{0,200}}))\{{"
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
_VAR = re.compile(r"var\b(?<!\wvar)\s*(\(?)")
_NAMES = re.compile(r"\w+(?: *, *\w+)*")
_CLAUSE = re.compile(r"\n[ \t]*+(?:case\b|default:)")
_BRACKET = re.compile(r"[(){}\[\]]")
_BRACKET_OR_SEPARATOR = re.compile(r"[(){}\[\],;\n]")
_WORD = re.compile(r"\w+")
_NOT_SPACE = re.compile(r"\S")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."
_LOOK_BACK = 200
_PACKAGES = {
    "context": "context",
    "golang.org/x/net/context": "context",
    "testing": "testing",
    "github.com/stretchr/testify/suite": "suite",
}
_GINKGO_AND_ITS_FORKS = ("/ginkgo", "/ginkgo/v2")


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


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


def blanked(text: str) -> str:
    """The text with each comment turned into spaces, and each literal into quotation marks."""
    if len(text) > MAX_DELIMITERS and sum(map(text.count, "({[\"'`/")) > MAX_DELIMITERS:
        raise CannotCheck(
            f"its code has more than the limit of {MAX_DELIMITERS:,} brackets and quotation marks;"
            f" split it, {_REMEDY}"
        )
    parts = _COMMENT_OR_LITERAL.split(text)
    parts[1::2] = [(" " if part[0] == "/" else '"') * len(part) for part in parts[1::2]]
    return "".join(parts)


def is_word_character(character: str) -> bool:
    return character.isalnum() or character == "_"


def word_offsets(word: str, code: str) -> Iterator[int]:
    """Each offset at which `word` stands as a whole word."""
    for offset in occurrences(word, code):
        end = offset + len(word)
        if not (is_word_character(code[offset - 1]) or is_word_character(code[end : end + 1])):
            yield offset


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


class GoFile:
    def __init__(self, text: str) -> None:
        self.text = text
        #: The imports of the packages that matter here: context, testing, suite and ginkgo.
        self.imports: dict[str, list[go.Import]] = {}
        #: What the file writes before each one's names: "testing.", an alias and a dot, or "".
        self.prefixes: dict[str, list[str]] = defaultdict(list)
        self._all_imports = go.imports(text)
        for one in self._all_imports:
            is_ginkgo = one.path.endswith(_GINKGO_AND_ITS_FORKS)
            if package := "ginkgo" if is_ginkgo else _PACKAGES.get(one.path):
                self.imports.setdefault(package, []).append(one)
                prefix = "" if one.alias == "." else f"{one.alias or package}."
                self.prefixes[package].append(prefix)
        self.code = blanked(text)
        self.declarations = list(self._declarations())
        self._starts = [declaration.start for declaration in self.declarations]

    def _declarations(self) -> Iterator[Declaration]:
        start, header = 0, None
        depth = counted_to = 0
        for match in _DECLARATION.finditer(self.code):
            if match["keyword"]:
                depth += self.code.count("{", counted_to, match.start())
                depth -= self.code.count("}", counted_to, match.start())
                counted_to = match.start()
                if depth > 0:
                    continue
            yield Declaration(start, self.code[start : match.start()], header)
            start, header = match.start(), match
            depth, counted_to = 0, start
        yield Declaration(start, self.code[start:] + "\n", header)

    def declaration_at(self, offset: int) -> Declaration:
        return self.declarations[bisect_right(self._starts, offset) - 1]

    @property
    def import_paths(self) -> frozenset[str]:
        return frozenset(one.path for one in self._all_imports)

    @cached_property
    def imported_words(self) -> set[str]:
        """The words in its imports. Each imported package's name is among them."""
        return set(_WORD.findall(" ".join(f"{one.alias} {one.path}" for one in self._all_imports)))

    def member(self, written: str, package: str) -> str:
        """The name in `package` that a dotted name spells, or ""."""
        qualifier, dot, name = written.rpartition(".")
        return name if qualifier + dot in self.prefixes[package] else ""


class Declaration:
    """One top-level declaration. Offsets count from its start, and its parts are read on demand."""

    def __init__(self, start: int, code: str, header: re.Match[str] | None) -> None:
        self.start = start
        self.code = code
        #: The name of the function or method. Empty for any other declaration.
        self.name: str = (header and header["name"]) or ""
        self._receiver: str = (header and header["receiver"]) or ""
        self._scopes: dict[str, tuple[list[Variable], dict[Variable, Variable | None]]] = {}
        self._assignments_by_variable: dict[str, dict[Variable | None, list[Assignment]]] = {}

    @cached_property
    def receiver(self) -> Parameter | None:
        """A method's receiver. Its type has no star and no type arguments."""
        words = _WORD.findall(self._receiver.partition("[")[0])
        if not words:
            return None
        return Parameter(words[0] if len(words) > 1 else "", words[-1])

    @cached_property
    def end(self) -> int:
        """Where its code ends, less the bracket of a `var` group and the next one's comment."""
        return len(self.code.rstrip(" \t\n)"))

    @cached_property
    def restored(self) -> set[str]:
        """The variables that a `defer` or a cleanup assigns."""
        found: set[str] = set()
        for callback in re.finditer(r"(?:defer |Cleanup\()func\(\) *\{", self.code):
            body = self.text(self.inside(callback.end() - 1))
            for targets in re.findall(r"(?m)(?:^|;)\s*+([\w., ]++)=(?!=)", body):
                found.update(map(root_of, targets.split(",")))
        return found

    @cached_property
    def checked_for_nil(self) -> set[str]:
        """Those of the usual names for a handle that it compares with nil."""
        return {name for name in ("t", "tb") if re.search(rf"if {name} [!=]= nil", self.code)}

    @cached_property
    def is_balanced(self) -> bool:
        count = self.code.count
        return count("{") == count("}") and count("(") == count(")")

    # Brackets

    @cached_property
    def _brackets(self) -> tuple[list[int], list[int], dict[int, int]]:
        """Each bracket's offset, the innermost one open after it, and where each one closes."""
        code = self.code
        offsets = [bracket.start() for bracket in _BRACKET.finditer(code)]
        innermost = []
        closing = {}
        stack = [-1]
        for offset in offsets:
            if code[offset] in "({[":
                stack.append(offset)
                if len(stack) > MAX_DEPTH:
                    raise CannotCheck(
                        f"it nests code more than {MAX_DEPTH} levels deep; flatten it, {_REMEDY}"
                    )
            elif len(stack) > 1:
                closing[stack.pop()] = offset
            innermost.append(stack[-1])
        return offsets, innermost, closing

    def opening(self, offset: int) -> int:
        """The innermost bracket that is open at `offset`, or -1."""
        offsets, innermost, _ = self._brackets
        index = bisect_left(offsets, offset)
        return innermost[index - 1] if index else -1

    def inside(self, opening: int) -> Span:
        """What a bracket encloses. One that is never closed encloses all the rest."""
        return Span(opening + 1, self._brackets[2].get(opening, len(self.code)))

    # Expressions and statements

    def text(self, span: Span) -> str:
        return self.code[span.start : span.end].strip()

    def before(self, offset: int) -> str:
        """The code just before `offset`, less the space at its end."""
        return self.code[max(0, offset - _LOOK_BACK) : offset].rstrip()

    def name_before(self, offset: int) -> str:
        """The dotted name that ends at `offset`: `t.Run` for the bracket in `t.Run(`."""
        before = self.code[max(0, offset - _LOOK_BACK) : offset]
        return before[len(before.rstrip(_NAME_CHARACTERS)) :]

    def extent(self, start: int, separators: str = ";\n") -> Span:
        """From `start` to the first separator outside brackets, or to the end of its block."""
        offset = start
        while match := _BRACKET_OR_SEPARATOR.search(self.code, offset):
            mark, offset = match[0], match.end()
            if mark in "({[":
                offset = self.inside(match.start()).end + 1
            elif mark == "\n" and self.before(offset).endswith(tuple(".,=&|+(")):
                continue
            elif mark in separators or mark in ")}]":
                return Span(start, match.start())
        return Span(start, len(self.code))

    def items(self, span: Span) -> list[Span]:
        """The members of a list of arguments or values."""
        found = []
        start = span.start
        while word := _NOT_SPACE.search(self.code, start, span.end):
            end = min(self.extent(word.start(), ",").end, span.end)
            found.append(Span(word.start(), end))
            start = end + 1
        return found

    # Functions

    @cached_property
    def functions(self) -> list[Function]:
        """The declared function, if this is one, and then each function literal."""
        found: list[Function] = []
        for match in _SIGNATURE.finditer(self.code):
            is_declared = self.name and not found
            body = (
                Span(match.end(), len(self.code)) if is_declared else self.inside(match.end() - 1)
            )
            parameters = parameters_in(match["parameters"])
            found.append(Function(match.start(), parameters, match["results"].strip(), body))
        return found

    @cached_property
    def _function_at(self) -> dict[int, Function]:
        return {function.body.start - 1: function for function in self.functions}

    def functions_around(self, offset: int) -> list[Function]:
        """The functions whose bodies hold `offset`, innermost first."""
        if len(self.functions) < 2:
            return [function for function in self.functions if function.body.holds(offset)]
        around = []
        while (offset := self.opening(offset)) >= 0:
            if offset in self._function_at:
                around.append(self._function_at[offset])
        return around

    # Variables

    @cached_property
    def assignments(self) -> list[Assignment]:
        found = []
        for match in _ASSIGNMENT.finditer(self.code):
            keyword, targets, operator = match.group("keyword", "targets", "operator")
            if keyword not in ("const", "type"):
                listed = [target.strip() for target in targets.split(",")]
                start = match.start("targets")
                found.append(Assignment(start, keyword or "", listed, operator, match.end()))
        for match in _KEEPING_CALL.finditer(self.code):
            if receiver := self.name_before(match.start()):
                found.append(Assignment(match.start(), "", [receiver], match[1], match.end()))
        return sorted(found, key=lambda assignment: assignment.value_start)

    @cached_property
    def assignments_to(self) -> dict[str, list[Assignment]]:
        """By the name of the variable that is assigned, in whole or in part."""
        found = defaultdict(list)
        for assignment in self.assignments:
            for target in assignment.targets:
                found[root_of(target)].append(assignment)
        return dict(found)

    def assignment_before(self, offset: int) -> Assignment | None:
        """The last assignment whose value starts at or before `offset`."""
        index = bisect_right(self.assignments, offset, key=lambda one: one.value_start)
        return self.assignments[index - 1] if index else None

    def value(self, assignment: Assignment) -> Span:
        start, end = self.extent(assignment.value_start)
        if assignment.keyword in ("for", "switch") and self.code[start:end].rstrip().endswith("}"):
            end = self.opening(
                self.code.rfind("}", start, end)
            )  # The loop's body is not its value.
        return Span(start, end)

    def variable(self, name: str, offset: int) -> Variable | None:
        """The local variable that `name` means at `offset`, if it means one."""
        if name not in self._scopes:
            self._scopes[name] = ([], {})
            for variable in sorted(self._declared(name), key=lambda one: one.scope.start):
                hidden = self.variable(name, variable.scope.start)
                if hidden and hidden.scope.end == variable.scope.end:
                    continue  # A second `:=` in one block reuses the first variable.
                self._scopes[name][0].append(variable)
                self._scopes[name][1][variable] = hidden
        variables, hidden_by = self._scopes[name]
        index = bisect_right(variables, offset, key=lambda one: one.scope.start)
        found = variables[index - 1] if index else None
        while found and offset > found.scope.end:
            found = hidden_by[found]
        return found

    def assignments_of(self, name: str, variable: Variable | None) -> list[Assignment]:
        """The assignments to one variable of that name. None stands for a package-level one."""
        if name not in self._assignments_by_variable:
            found = self._assignments_by_variable[name] = {}
            for assignment in self.assignments_to.get(name, ()):
                assigned = self.variable(name, self.value(assignment).end)
                found.setdefault(assigned, []).append(assignment)
        return self._assignments_by_variable[name].get(variable, [])

    @cached_property
    def _parameters(self) -> dict[str, list[Variable]]:
        found = defaultdict(list)
        for function in self.functions:
            parameters = function.parameters
            if function.results.startswith("("):
                parameters = parameters + parameters_in(function.results)
            if self.receiver and function is self.functions[0]:
                parameters = (self.receiver, *parameters)
            for name, _ in parameters:
                found[name].append(Variable(name, function.body, function))
        return dict(found)

    @cached_property
    def _var_specs(self) -> dict[str, list[tuple[int, int]]]:
        """For each name that `var` declares, where the keyword stands and where its line ends."""
        found = defaultdict(list)
        for keyword in _VAR.finditer(self.code):
            is_group = keyword[1]
            start, end = self.inside(keyword.start(1)) if is_group else self.extent(keyword.end())
            while names := _NAMES.search(self.code, start, end):
                start = self.extent(names.start()).end + 1
                for name in _WORD.findall(names[0]):
                    found[name].append((keyword.start(), start - 1))
        return dict(found)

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
    def _clauses(self) -> dict[int, list[int]]:
        """Where each `case` starts, by the opening brace of its `switch` or `select`."""
        found = defaultdict(list)
        for clause in _CLAUSE.finditer(self.code):
            found[self.opening(clause.start())].append(clause.start())
        return dict(found)

    def _block_end(self, offset: int) -> int:
        block = self.opening(offset)
        clauses = self._clauses.get(block, [])
        following = bisect_right(clauses, offset)
        return clauses[following] if following < len(clauses) else self.inside(block).end
