"""The code that may use a context after its test has ended.

`t.Context()` is cancelled when the test ends, before its cleanups run. An empty context never is.
Each rule here gives `flow` a place to start from.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from pawl.checks.go_test_context import records
from pawl.checks.go_test_context.flow import PLAIN_NAMES, Step, Trail, assigned, names_a_context
from pawl.checks.go_test_context.handles import Handles
from pawl.checks.go_test_context.records import Hazard, Need
from pawl.checks.go_test_context.source import (
    Assignment,
    Declaration,
    Function,
    GoFile,
    Span,
    root_of,
)
from pawl.text.lines import occurrences

# No spec's context is live in these.
_GINKGO_CLEANUPS = r"(?:DeferCleanup|(?:Synchronized|Report)?(?:Before|After)Suite)\("
_GINKGO_SET_UP = r"(?:JustBeforeEach|BeforeEach|BeforeAll)\("
_ONCE = re.compile(r"\.(?:Do\((?=func\(\))|Once(?:Func|Values?)\()")
_GO_STATEMENT = re.compile(r"go (?<!\wgo )")
_FAILS = r"\b(?:panic|Fatal\w*)\("
_SIGNAL = r"(defer )?(?:(\w+)\.Done\(\)|close\([\w.]*?(\w+)\)|\b(\w+) <- )"
_WAIT = r"\b(\w+)\.Wait\(\)|(?:<-|range )[\w.]*?(\w+)\b(?![.(])"


class Hazards:
    """Finds the hazards of one file."""

    def __init__(self, file: GoFile, handles: Handles) -> None:
        self._file = file
        self._handles = handles

    def late_code(self, declaration: Declaration) -> Iterator[Step | Need]:
        """The code that runs when no context of this test is live."""

        def running(span: Span, reason: str) -> Step:
            hazard = Hazard(reason, is_direct=reason == records.CLEANUP)
            return Step(Trail(declaration, hazard), span, runs=True)

        cleanups = list(self._cleanups(declaration))
        for span in cleanups:
            yield running(span, records.CLEANUP)
        for span in self._ginkgo_nodes(declaration, _GINKGO_SET_UP):
            yield running(span, records.SET_UP)
        for span in self._unawaited_goroutines(declaration, cleanups):
            yield running(span, records.GOROUTINE)
        for span in _run_once_for_all_tests(declaration):
            yield running(span, records.STORED)
        for name in self._given_a_fake_handle(declaration):
            yield Need(name, records.WHOLE, 0, Hazard(records.FAKE_HANDLE))

    # Cleanups

    def _cleanups(self, declaration: Declaration) -> Iterator[Span]:
        """The arguments of each call that registers a cleanup."""
        yield from self._ginkgo_nodes(declaration, _GINKGO_CLEANUPS)
        for offset in occurrences("Cleanup(", declaration.code):
            arguments = declaration.inside(offset + len("Cleanup"))
            if self._takes_a_callback(declaration, offset, declaration.text(arguments)):
                yield arguments

    def _takes_a_callback(self, declaration: Declaration, offset: int, argument: str) -> bool:
        """`txn.Cleanup(ctx)` does not."""
        if re.match(r"func *\( *\) *\{", argument):
            return True
        if declaration.code[offset - 1] != ".":
            return False
        if re.fullmatch(r"[\w.]+", argument):
            return not names_a_context(argument)
        if declaration.before(offset).endswith((".t.", "T().")):
            return True
        receiver = declaration.name_before(offset - 1)
        return any(receiver == one.spelling for one in self._handles.in_scope(declaration, offset))

    def _ginkgo_nodes(self, declaration: Declaration, pattern: str) -> Iterator[Span]:
        if "ginkgo" not in self._file.imports:
            return
        for node in re.finditer(pattern, declaration.code):
            bracket = node.end() - 1
            if self._file.member(declaration.name_before(bracket), "ginkgo"):
                yield declaration.inside(bracket)

    # Goroutines

    def _unawaited_goroutines(
        self, declaration: Declaration, cleanups: list[Span]
    ) -> Iterator[Span]:
        """Those that can fail the test. Any other only stops sooner, which is the point."""
        waits = None
        starts = [keyword.end() for keyword in _GO_STATEMENT.finditer(declaration.code)]
        for start in (*starts, *occurrences("AfterFunc(", declaration.code)):
            goroutine = declaration.extent(start)
            failure = self._first_failure(declaration, goroutine)
            if failure is None:
                continue
            if waits is None:
                waits = _last_waits(declaration, cleanups)
            signals = _signals(declaration, goroutine, failure)
            if not any(waits.get(name, 0) > goroutine.end for name in signals):
                yield goroutine

    def _first_failure(self, declaration: Declaration, span: Span) -> int | None:
        """Where the code first uses a handle, or fails in another way."""
        if "ginkgo" in self._file.imports:
            return span.start  # Ginkgo's assertions need no handle.
        ways = [_FAILS]
        for handle in self._handles.in_scope(declaration, span.start):
            if handle.spelling:
                ways.append(rf"(?<![\w.]){root_of(handle.spelling)}\b")
        failure = re.compile("|".join(ways)).search(declaration.code, *span)
        return failure.start() if failure else None

    # Variables that outlive the test

    def stores(self, declaration: Declaration) -> Iterator[Step | Need]:
        """The values that a test puts in a variable from outside it, and leaves there."""
        for assignment in declaration.assignments:
            # Running a shared value keeps nothing in it for the next test.
            if assignment.operator in (":=", "Run", "Serve") or assignment.keyword == "var":
                continue
            for target in assignment.targets:
                name = root_of(target)
                is_package = assignment.is_method_call and name in self._file.imported_words
                if name not in PLAIN_NAMES and not is_package:
                    yield from self._store(declaration, assignment, target)

    def _store(
        self, declaration: Declaration, assignment: Assignment, target: str
    ) -> Iterator[Step | Need]:
        name = root_of(target)
        home = self._home(declaration, assignment.start)
        if not home:
            return
        trail = Trail(declaration, Hazard(records.STORED), within=home.body)
        variable = declaration.variable(name, assignment.start)
        if not variable:
            outlives = name not in declaration.restored
            # Callers are found by name, and too many types share a method such as Get.
            if not (declaration.receiver and declaration.name[0].isupper()):
                trail = trail._replace(within=None)
        elif variable.function and target != name:
            # Part of a parameter is the caller's. A suite's Setup methods store for as long as
            # their own context lives.
            outlives = not declaration.name.startswith("Setup")
        else:
            outlives = variable.scope.start < home.body.start
        if outlives:
            yield from assigned(trail, name, assignment)

    def _home(self, declaration: Declaration, offset: int) -> Function | None:
        """The innermost function that has a context of its own: a test, a subtest or a node."""
        around = declaration.functions_around(offset)
        suite_runner = declaration.receiver and f"{declaration.receiver.name}.Run"
        for function in around[:-1]:
            runner = declaration.name_before(declaration.opening(function.start))
            is_node = runner.endswith(("BeforeEach", "BeforeAll"))
            if is_node or runner == suite_runner or self._handles.parameters(declaration, function):
                return function
        return around[-1] if around else None

    # Handles that are not a running test's

    def _given_a_fake_handle(self, declaration: Declaration) -> list[str]:
        """`Context()` returns nil on `&testing.T{}`, and panics on a nil handle."""
        if declaration.name == "TestMain":
            return re.findall(r"\b(\w+)\(nil\b", declaration.code)
        if any(mark in declaration.code for mark in self._fake_handle_marks):
            return re.findall(r"(?<![\w.])(\w+)\((?!t[,) ])", declaration.code)
        return []

    @cached_property
    def _fake_handle_marks(self) -> list[str]:
        """How the file makes handles of its own, if it does."""
        types = [written.lstrip("*") for written in self._handles.kinds]
        types += self._handles.types_embedding(types)
        marks = [f"{name}{{}}" for name in types] + [f"new({name})" for name in types]
        return [mark for mark in marks if mark in self._file.code]


def _signals(declaration: Declaration, goroutine: Span, failure: int) -> Iterator[str]:
    """The channels and wait groups by which a goroutine says that it is past the failure."""
    for signal in re.compile(_SIGNAL).finditer(declaration.code, *goroutine):
        is_deferred, group, closed, sent = signal.groups()
        if is_deferred or declaration.extent(signal.start()).end > failure:
            yield group or closed or sent


def _last_waits(declaration: Declaration, cleanups: list[Span]) -> dict[str, int]:
    """Where each channel or wait group is last waited for before the test ends."""
    waits = {}
    between = zip([Span(0, 0), *cleanups], [*cleanups, Span(len(declaration.code), 0)], strict=True)
    for earlier, later in between:
        for wait in re.compile(_WAIT).finditer(declaration.code, earlier.end, later.start):
            waits[wait[1] or wait[2]] = wait.start()
    return waits


def _run_once_for_all_tests(declaration: Declaration) -> Iterator[Span]:
    for call in _ONCE.finditer(declaration.code):
        once = declaration.variable(root_of(declaration.name_before(call.start())), call.start())
        if not once or once.function:
            yield declaration.inside(call.end() - 1)
