"""What a function does with its empty contexts on the spot: derives, compares or hands them on."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pawl.checks.go_test_context.code import Span, word_offsets
from pawl.checks.go_test_context.declaration import Assignment, Declaration
from pawl.checks.go_test_context.flow import names_a_context

# From testify, Gomega, go-cmp and reflect.
_COMPARING = ("Equal", "Equalf", "EqualValues", "Same", "Samef", "BeIdenticalTo", "cmp.Diff")
# From testify's mocks and gomock.
_EXPECTING = (".On", ".AssertCalled", ".AssertNotCalled", "gomock.Eq")
# Arguments with a handle among the first six: `ctx, s.T())`.
_HANDLE_ARGUMENT = re.compile(
    r"""
    (?: [^(){,]*+ (?: \(\) )? , ){0,5}?
    [ ]* (?: t | b | tb | \w+\.T\(\) ) [,)]
    """,
    re.VERBOSE,
)
_EXPECTED_VARIABLE = r"""(?x)
    (?: EXPECT\(\) \. \s* \w+ \(            # store.EXPECT().Get(ctx)
      | \.On\( "+ ,                         # store.On("Get", ctx)
    )
    \s* ( [\w.]* [cC]tx \w* ) [,)]
"""
_EXPECTED_VALUE = r"""(?x)
    \b (?: want | expect ) \w* [ ]* [:=]    # wantClient: ...
    | (?: Equal\w* | Diff ) \(              # assert.Equal(t, ...
"""

# What becomes of a context in one place.
PASSED = "passed to a function"
GIVEN_WITH_HANDLE = "passed to an exported function together with a handle"
EXPECTED = "given to a mock to expect"
COMPARED = "compared, and nothing more"
INSPECTED = "used in a way that tells an empty context from any other"


class Uses:
    """The uses of one declaration's calls, and of the variables that they are assigned to."""

    def __init__(self, declaration: Declaration, calls: Sequence[Span]) -> None:
        self._declaration = declaration
        #: Whether an empty context may have to equal another. Any call could be the other.
        self.compares = False
        #: The calls on which nothing runs.
        self.only_compared: set[Span] = set()
        #: The name of the function that takes each call as an argument, or "".
        self.callees: dict[Span, str] = {}
        #: The exported functions that get a call's context together with a handle.
        self.given_to: dict[Span, frozenset[str]] = {}
        holders = self._read_calls(calls)
        for name, sources in holders.items():
            self._read_variable(name, sources, has_them_all=len(sources) == len(calls))
        # What a mock expects may be an empty context from elsewhere.
        if not _expected_variables(declaration) <= holders.keys():
            self.compares = True

    def _read_calls(self, calls: Sequence[Span]) -> dict[str, list[Span]]:
        """Returns the calls whose context each variable holds."""
        declaration = self._declaration
        holders: dict[str, list[Span]] = {}
        for call in calls:
            self._read_call(call)
            assignment = declaration.assignment_at(call.start)
            if assignment and (name := _context_variable(declaration, assignment, call)):
                holders.setdefault(name, []).append(call)
                if _is_compared_by_its_if(declaration, assignment, name):
                    self.only_compared.add(call)
        return holders

    def _read_call(self, call: Span) -> None:
        use, callee = _use(self._declaration, *call)
        self.callees[call] = callee
        if use == GIVEN_WITH_HANDLE:
            self.given_to[call] = frozenset([callee.rpartition(".")[2]])
        is_compared = use in (COMPARED, EXPECTED, INSPECTED)
        if is_compared or _is_in_an_expected_value(self._declaration, call, callee):
            self.compares = True
        if use == COMPARED:
            self.only_compared.add(call)

    def _read_variable(self, name: str, sources: list[Span], has_them_all: bool) -> None:
        declaration = self._declaration
        uses = set()
        helpers = set()
        for start in word_offsets(name, declaration.code):
            use, callee = _use(declaration, start, start + len(name))
            uses.add(use)
            if use == GIVEN_WITH_HANDLE:
                helpers.add(callee.rpartition(".")[2])
        if COMPARED in uses or INSPECTED in uses:
            self.compares = True
        # A mock that expects the test's only context will get it, if the test passes it on.
        if EXPECTED in uses and not (has_them_all and PASSED in uses):
            self.compares = True
        for call in sources if helpers else ():
            self.given_to[call] = frozenset(helpers.union(self.given_to.get(call, ())))


def _expected_variables(declaration: Declaration) -> set[str]:
    if "EXPECT()" not in declaration.code and ".On(" not in declaration.code:
        return set()
    return set(re.findall(_EXPECTED_VARIABLE, declaration.code))


def _use(declaration: Declaration, start: int, end: int) -> tuple[str, str]:
    """What becomes of the context that is written here, and the function that takes it."""
    code = declaration.code
    before = "(" if code[start - 1] == "(" else declaration.before(start)
    if before.endswith(("(", ",")) and code[end : end + 20].lstrip().startswith((",", ")")):
        bracket = code.rfind("(", 0, start) if before.endswith("(") else declaration.opening(start)
        if code[bracket] == "(":
            if callee := declaration.name_before(bracket):
                return _use_as_argument(declaration, bracket, callee), callee
            if code[bracket + 1 : end + 1] == code[start:end] + ")":
                return _use(declaration, bracket, end + 1)
    return _use_as_operand(before, code[end : end + 20].lstrip(" ")), ""


def _use_as_argument(declaration: Declaration, bracket: int, callee: str) -> str:
    if callee.endswith(_COMPARING):
        return COMPARED
    qualifier, _, name = callee.rpartition(".")
    if callee.endswith(_EXPECTING):
        return EXPECTED
    if not qualifier:  # A method of a call's result has no name before its dot.
        receiver = declaration.before(bracket - len(callee))
        return EXPECTED if receiver.endswith(("EXPECT()", "EXPECT().")) else PASSED
    if callee.startswith("fmt.Sprint"):
        return INSPECTED
    is_exported = qualifier not in ("assert", "require") and name[:1].isupper()
    if is_exported and _HANDLE_ARGUMENT.match(declaration.code, bracket + 1, bracket + 200):
        return GIVEN_WITH_HANDLE
    return PASSED


def _use_as_operand(before: str, after: str) -> str:
    if after.startswith(".Done()"):  # Only an empty context has a Done channel that is nil.
        return "" if before.endswith("<-") else INSPECTED
    if after.startswith((":=", "== nil", "!= nil", ".")):
        return ""
    if after.startswith("]"):
        return INSPECTED
    if before.endswith(("==", "!=")) or after.startswith(("==", "!=")):
        return COMPARED
    line = before.rpartition("\n")[2].lstrip()
    if line.startswith(("case", "switch")) and re.fullmatch(r"\w+(?: [^:=]*,)?", line):
        return COMPARED
    return ""


def _is_in_an_expected_value(declaration: Declaration, call: Span, callee: str) -> bool:
    """As in `want: &Client{ctx: context.TODO()}`, which an empty context may have to equal."""
    is_field = not callee and declaration.before(call.start).endswith(":")
    if not (is_field or callee.endswith(".WithContext")):
        return False
    for offset in (call.start, *declaration.openings(call.start)):
        if declaration.code.startswith(" {", offset - 1):  # A block, and not a composite literal.
            return False
        if re.search(_EXPECTED_VALUE, declaration.before(offset).rpartition("\n")[2] + "("):
            return True
    return False


def _context_variable(declaration: Declaration, assignment: Assignment, call: Span) -> str:
    """The variable that is assigned this context, or one that is derived from it."""
    between = declaration.code[assignment.value_start : call.start]
    if "{" in between:
        return ""
    if between.count("(") > between.count(")"):
        target = assignment.targets[0]
        return target if names_a_context(target) else ""
    place = min(between.count(","), len(assignment.targets) - 1)
    target = assignment.targets[place].partition(" ")[0]
    return "" if target == "_" else target


def _is_compared_by_its_if(declaration: Declaration, assignment: Assignment, name: str) -> bool:
    """As in `if got, want := f(), context.Background(); got != want`."""
    if assignment.keyword != "if":
        return False
    start = declaration.value(assignment).end
    condition = declaration.code[start : declaration.code.find("{", start)]
    uses = set()
    for offset in word_offsets(name, condition):
        uses.add(_use(declaration, start + offset, start + offset + len(name))[0])
    return uses == {COMPARED}


def is_cancelled_by_defer(declaration: Declaration, call: Span) -> bool:
    """Whether the next statement after `ctx, cancel := ...` is `defer cancel()`."""
    assignment = declaration.assignment_at(call.start)
    if not assignment or len(assignment.targets) != 2:
        return False
    following = declaration.code[call.end : call.end + 400].partition("\n")[2].lstrip()
    return following.startswith(f"defer {assignment.targets[1]}(")
