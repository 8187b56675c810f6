"""What a function does with its empty contexts on the spot: derives, compares or hands them on."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from pawl.checks.go_test_context.flow import names_a_context
from pawl.checks.go_test_context.source import Declaration, GoFile, Span, word_offsets

_BOUNDING = ("WithCancel", "WithTimeout", "WithDeadline")
# From testify, Gomega, go-cmp and reflect.
_COMPARING = re.compile(r"(?:Not|Deep)?(?:Equal|Same)(?:Values)?f?|BeIdenticalTo")
# From gomock, testify and mockery.
_EXPECTING = (".On", ".AssertCalled", ".AssertNotCalled", "gomock.Eq")
_HANDLE_ARGUMENT = re.compile(r"(?:[^(){]|\(\))*?(?<![\w.&])(?:t|b|tb|\w+\.T\(\))[,)]")
_EXPECTED_VALUE = r"(?:\b(?:want|expect)\w* *[:=]|(?:Equal\w*|Diff)\().*$"
_ARGUMENT_END = re.compile(r"\s*[,)]")


class Uses:
    """The uses of one declaration's calls, and of the variables that they are assigned to."""

    def __init__(self, declaration: Declaration, calls: Sequence[Span]) -> None:
        self._declaration = declaration
        #: Whether an empty context may have to equal another. Any call could be the other.
        self.compares = False
        #: The calls on which nothing runs.
        self.only_compared: set[Span] = set()
        #: For each call, the exported functions that get its context together with a handle.
        self.given_to: dict[Span, frozenset[str]] = {}
        holders = defaultdict[str, list[Span]](list)
        for call in calls:
            self._read_call(call)
            if name := _context_variable(declaration, call):
                holders[name].append(call)
        for name, sources in holders.items():
            self._read_variable(name, sources, has_them_all=len(sources) == len(calls))

    def _read_call(self, call: Span) -> None:
        use = _Use(self._declaration, call)
        if use.is_compared() or _is_compared_by_its_if(self._declaration, call):
            self.only_compared.add(call)
        if call in self.only_compared or use.is_expected() or use.tells_it_is_empty():
            self.compares = True
        if use.is_in_an_expected_value():
            self.compares = True
        self.given_to[call] = frozenset(use.helpers_with_a_handle())

    def _read_variable(self, name: str, sources: list[Span], has_them_all: bool) -> None:
        declaration = self._declaration
        helpers: set[str] = set()
        is_expected = is_passed_on = False
        for start in word_offsets(name, declaration.code):
            use = _Use(declaration, Span(start, start + len(name)))
            helpers.update(use.helpers_with_a_handle())
            if use.is_expected():
                is_expected = True
            elif use.is_compared() or use.tells_it_is_empty():
                self.compares = True
            elif use.callee:
                is_passed_on = True
        # A mock that expects the test's only context will get it, if the test passes it on.
        if is_expected and not (has_them_all and is_passed_on):
            self.compares = True
        for call in sources if helpers else ():
            self.given_to[call] |= helpers


class _Use:
    """One place where a context is written."""

    def __init__(self, declaration: Declaration, span: Span) -> None:
        code = declaration.code
        start, end = span
        if code[start - 1] == "(" and code[end] == ")" and not declaration.name_before(start - 1):
            start, end = start - 1, end + 1
        self._declaration = declaration
        self._start = start
        self._before = declaration.before(start)
        self._after = code[end : end + 20].lstrip(" ")
        #: The opening bracket of the call that takes it, and the name before that bracket.
        self._bracket = -1
        self.callee = ""
        if self._before.endswith(("(", ",")) and _ARGUMENT_END.match(code, end):
            is_first = self._before.endswith("(")
            self._bracket = code.rfind("(", 0, start) if is_first else declaration.opening(start)
            if code[self._bracket] == "(":
                self.callee = declaration.name_before(self._bracket)

    def is_compared(self) -> bool:
        if self.callee:
            name = self.callee.rpartition(".")[2]
            return self.callee == "cmp.Diff" or _COMPARING.fullmatch(name) is not None
        if self._after.startswith(("== nil", "!= nil", ".")):
            return False
        if self._before.endswith(("==", "!=")) or self._after.startswith(("==", "!=")):
            return True
        line = self._before.rpartition("\n")[2].lstrip()
        return line.startswith(("case", "switch")) and bool(re.fullmatch(r"\w+(?: [^:=]*,)?", line))

    def is_expected(self) -> bool:
        """Whether a mock is told to expect it."""
        if not self.callee:
            return False
        if self.callee.endswith(_EXPECTING):
            return True
        chain = self._declaration.before(self._bracket - len(self.callee))
        return chain.endswith(("EXPECT()", "EXPECT()."))

    def is_in_an_expected_value(self) -> bool:
        """As in `want: &Client{ctx: context.TODO()}`, which an empty context may have to equal."""
        if not (self._before.endswith(":") or self.callee.endswith("WithContext")):
            return False
        declaration, offset = self._declaration, self._start
        while offset >= 0 and not declaration.code.startswith(" {", offset - 1):  # Up to a block.
            if re.search(_EXPECTED_VALUE, declaration.before(offset)):
                return True
            offset = declaration.opening(offset)
        return False

    def tells_it_is_empty(self) -> bool:
        """It is printed or a map's key, or its Done channel, which is nil, is looked at."""
        if self._after.startswith(".Done()"):
            return not self._before.endswith("<-")
        return self._after.startswith("]") or self.callee.startswith("fmt.Sprint")

    def helpers_with_a_handle(self) -> list[str]:
        qualifier, _, name = self.callee.rpartition(".")
        if qualifier in ("", "assert", "require") or not name[:1].isupper():
            return []
        start = self._bracket + 1
        return [name] if _HANDLE_ARGUMENT.match(self._declaration.code, start, start + 200) else []


def is_bounded(file: GoFile, declaration: Declaration, call: Span) -> bool:
    """Whether it is the direct parent of a context that can be cancelled."""
    callee = _Use(declaration, call).callee
    return file.member(callee, "context").removesuffix("Cause") in _BOUNDING


def is_cancelled_by_defer(declaration: Declaration, call: Span) -> bool:
    """Whether a bounded call's next statement is `defer cancel()`."""
    assignment = declaration.assignment_before(call.start)
    if not assignment or len(assignment.targets) != 2:
        return False
    line_end = declaration.code.find("\n", call.end, call.end + 400)
    following = declaration.code[line_end : line_end + 400].lstrip()
    return following.startswith(f"defer {assignment.targets[1]}(")


def _context_variable(declaration: Declaration, call: Span) -> str:
    """The variable that is assigned this context, or one that is derived from it."""
    assignment = declaration.assignment_before(call.start)
    if not assignment or assignment.is_method_call or call.start - assignment.value_start > 200:
        return ""
    between = declaration.code[assignment.value_start : call.start]
    if "\n" in between or "{" in between:
        return ""
    if between.count("(") > between.count(")"):
        target = assignment.targets[0]
        return target if names_a_context(target) else ""
    place = min(between.count(","), len(assignment.targets) - 1)
    target = assignment.targets[place].partition(" ")[0]
    return "" if target == "_" else target


def _is_compared_by_its_if(declaration: Declaration, call: Span) -> bool:
    """As in `if got, want := f(), context.Background(); got != want`."""
    if declaration.code[call.end] not in ",;":
        return False
    assignment = declaration.assignment_before(call.start)
    name = _context_variable(declaration, call)
    if not (assignment and name and assignment.keyword == "if"):
        return False
    start = declaration.value(assignment).end
    condition = declaration.code[start : declaration.code.find("{", start)]
    uses = []
    for offset in word_offsets(name, condition):
        uses.append(_Use(declaration, Span(start + offset, start + offset + len(name))))
    return bool(uses) and all(use.is_compared() for use in uses)
