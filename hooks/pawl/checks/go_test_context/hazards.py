"""The code that may use a context after its test has ended.

`t.Context()` is cancelled when the test ends, before its cleanups run. An empty context never is.
Each rule here gives `flow` a place to start from.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from pawl.checks.go_test_context import records
from pawl.checks.go_test_context.code import Span, word_offsets
from pawl.checks.go_test_context.declaration import (
    Assignment,
    Declaration,
    Function,
    root_of,
)
from pawl.checks.go_test_context.flow import PLAIN_NAMES, Step, Trail, assigned, names_a_context
from pawl.checks.go_test_context.handles import Handles
from pawl.checks.go_test_context.prefilter import ONCE_DO
from pawl.checks.go_test_context.records import Hazard, Need
from pawl.checks.go_test_context.source import GoFile
from pawl.text.lines import occurrences

# No spec's context is live in these.
_GINKGO_CLEANUPS = ("DeferCleanup(", "BeforeSuite(", "AfterSuite(")
_GINKGO_SET_UP = ("BeforeEach(", "BeforeAll(")
_CLEANUP_AS_A_VALUE = re.compile(r"\.Cleanup(?= *[,;\n])")
_ONCE = r"\.(?:Do\((?=func\(\))|Once(?:Func|Values?)\()"  # once.Do(func(), sync.OnceValue(
_HELPER_CALL = r"(?!func\b)\w+\("
_UNQUALIFIED_CALL = r"(?<![\w.])(\w+)\("
_CALL_WITHOUT_T = rf"{_UNQUALIFIED_CALL}(?!t[,) ])"
_GO_STATEMENT = r"go (?<!\wgo )"
_DECLARING = re.compile(r"\w+(?:, \w+)* :=")
_FAILS = r"\b(?:panic|Fatal\w*)\("
# How a goroutine says that it has come this far.
_SIGNAL = r"""(?x)
    (?P<deferred> defer[ ] )?
    (?: (?P<group> \w+ ) \.Done\(\)                 # group.Done()
      | close\( [\w.]*? (?P<closed> \w+ ) \)        # close(server.done)
      | \b (?P<sent> \w+ ) [ ]<-[ ]                 # done <- err
    )
"""
_RECEIVE = r"(?:<-|range )[\w.]*?(\w+)\b(?![.(])"  # The `done` of `<-server.done`.
_LATE_CLOSURE = r"(?:defer |Cleanup\()func\(\) *\{"
_TARGETS = r"(?m)(?:^|;)\s*+([\w., ]++)=(?!=)"  # What stands before the `=` of a statement.


class Hazards:
    """Finds the hazards of one file."""

    def __init__(self, file: GoFile, handles: Handles) -> None:
        self._file = file
        self._handles = handles
        self._restored: dict[Declaration, set[str]] = {}

    def cleanups(self) -> Iterator[Step]:
        """The code that runs after its test's context is cancelled."""
        words = _GINKGO_CLEANUPS if "ginkgo" in self._file.imports else ()
        for declaration in self._file.holding("Cleanup", *words):
            for span in self._cleanups(declaration):
                # In `t.Cleanup(setUp(t))`, only what `setUp` returns runs late.
                returns_it = re.match(_HELPER_CALL, declaration.text(span))
                yield Step(Trail(declaration, records.IN_CLEANUP), span, runs=not returns_it)

    def late_code(self) -> Iterator[Step | Need]:
        """The other code that runs when its test's context may not be live."""
        rules: list[tuple[str, Callable[[Declaration], Iterable[Span]], Sequence[str]]] = [
            (records.GOROUTINE, self._unawaited_goroutines, ("go ", "AfterFunc(")),
            (records.STORED, _run_once_for_all_tests, (".Do(func", "sync.Once")),
        ]
        if "ginkgo" in self._file.imports:
            rules.append((records.SET_UP, self._set_up_nodes, _GINKGO_SET_UP))
        for reason, spans_in, words in rules:
            for declaration in self._file.holding(*words):
                for span in spans_in(declaration):
                    yield Step(Trail(declaration, Hazard(reason)), span, runs=True)
        for name in self._given_a_fake_handle():
            yield Need(name, records.WHOLE, 0, Hazard(records.FAKE_HANDLE))

    # Cleanups

    def _cleanups(self, declaration: Declaration) -> Iterator[Span]:
        """The arguments of each call that registers a cleanup."""
        yield from self._ginkgo_nodes(declaration, _GINKGO_CLEANUPS)
        for offset in occurrences("Cleanup(", declaration.code):
            arguments = declaration.inside(offset + len("Cleanup"))
            if self._takes_a_callback(declaration, offset, declaration.text(arguments)):
                yield arguments
        if aliases := self._aliases_of_cleanup(declaration):
            for call in re.finditer(_UNQUALIFIED_CALL, declaration.code):
                if call[1] in aliases:
                    yield declaration.inside(call.end() - 1)

    def _aliases_of_cleanup(self, declaration: Declaration) -> set[str]:
        """The variables that hold the method itself, as after `register := t.Cleanup`."""
        aliases: set[str] = set()
        for method in _CLEANUP_AS_A_VALUE.finditer(declaration.code):
            assignment = declaration.assignment_at(method.start())
            if assignment and self._follows_a_handle(declaration, method.start()):
                place = declaration.code.count(",", assignment.value_start, method.start())
                aliases.update(assignment.targets[place : place + 1])
        return aliases

    def _takes_a_callback(self, declaration: Declaration, offset: int, argument: str) -> bool:
        """`txn.Cleanup(ctx)` does not."""
        if re.match(r"func *\( *\) *\{", argument):
            return True
        if declaration.code[offset - 1] != ".":
            return False
        if re.fullmatch(r"[\w.]+", argument):
            return not names_a_context(argument)
        return self._follows_a_handle(declaration, offset - 1)

    def _follows_a_handle(self, declaration: Declaration, dot: int) -> bool:
        if declaration.before(dot).endswith((".t", "T()")):
            return True
        receiver = declaration.name_before(dot)
        return any(receiver == one.spelling for one in self._handles.in_scope(declaration, dot))

    def _set_up_nodes(self, declaration: Declaration) -> Iterator[Span]:
        return self._ginkgo_nodes(declaration, _GINKGO_SET_UP)

    def _ginkgo_nodes(self, declaration: Declaration, endings: Iterable[str]) -> Iterator[Span]:
        for ending in endings if "ginkgo" in self._file.imports else ():
            for offset in occurrences(ending, declaration.code):
                bracket = offset + len(ending) - 1
                if self._file.member(declaration.name_before(bracket), "ginkgo"):
                    yield declaration.inside(bracket)

    # Goroutines

    def _unawaited_goroutines(self, declaration: Declaration) -> Iterator[Span]:
        """Those that can fail the test. Any other only stops sooner, which is the point."""
        waits = None
        starts = [keyword.end() for keyword in re.finditer(_GO_STATEMENT, declaration.code)]
        for start in (*starts, *occurrences("AfterFunc(", declaration.code)):
            goroutine = declaration.extent(start)
            failure = self._first_failure(declaration, goroutine)
            if failure is None:
                continue
            if waits is None:
                waits = _last_waits(declaration, sorted(self._cleanups(declaration)))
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

    def stores(self) -> Iterator[Step | Need]:
        """The values that a test puts in a variable from outside it, and leaves there."""
        for declaration, assignments in self._file.stores.items():
            for assignment in assignments:
                yield from self._outliving_values(declaration, assignment)

    def kept_by_code_under_test(self) -> Iterator[Step | Need]:
        """What functions that take a context store, or run under a package-level `sync.Once`."""
        for declaration in filter(_takes_a_context, self._file.declarations):
            for store in self._file.stores.get(declaration, ()):
                if not store.is_method_call or store.operator.endswith("Store"):
                    yield from self._outliving_values(declaration, store)
            trail = Trail(declaration, Hazard(records.STORED), is_from_a_global=True)
            for call in re.finditer(ONCE_DO, declaration.code):
                if not declaration.variable(call["once"], call.start()):
                    yield Step(trail, declaration.inside(call.start("bracket")), runs=True)

    def _outliving_values(
        self, declaration: Declaration, assignment: Assignment
    ) -> Iterator[Step | Need]:
        for target in assignment.targets:
            if self._may_be_outside(declaration, assignment, root_of(target)):
                yield from self._store(declaration, assignment, target)

    def _may_be_outside(self, declaration: Declaration, assignment: Assignment, name: str) -> bool:
        if name in PLAIN_NAMES or assignment.keyword == "var":
            return False
        if assignment.operator in ("Run", "Serve"):  # They keep nothing for the next test.
            return False
        if assignment.is_method_call and name in self._file.imported_words:
            return False
        is_plain_function = not (declaration.receiver or "ginkgo" in self._file.imports)
        subtest_mark = "testing." if is_plain_function else "func("
        return not _is_declared_since(declaration, subtest_mark, name, assignment.start)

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
            # A Ginkgo container holds many nodes, and one may restore what another stores.
            outlives = "ginkgo" in self._file.imports or name not in self._restored_by(declaration)
            trail = Trail(declaration, trail.hazard, is_from_a_global=True)
        elif variable.function and target != name:
            # Part of a parameter is the caller's. A suite's Setup methods store for as long as
            # their own context lives.
            outlives = not declaration.name.startswith("Setup")
        else:
            outlives = variable.scope.start < home.body.start
        if outlives:
            yield from assigned(trail, name, assignment)

    def _restored_by(self, declaration: Declaration) -> set[str]:
        """The variables that a `defer` or a cleanup assigns."""
        if declaration not in self._restored:
            names = self._restored[declaration] = set()
            for callback in re.finditer(_LATE_CLOSURE, declaration.code):
                body = declaration.text(declaration.inside(callback.end() - 1))
                for targets in re.findall(_TARGETS, body):
                    names.update(map(root_of, targets.split(",")))
        return self._restored[declaration]

    def _home(self, declaration: Declaration, offset: int) -> Function | None:
        """The innermost function that has a context of its own: a test, a subtest or a node."""
        around = declaration.functions_around(offset)
        suite_runner = declaration.receiver and f"{declaration.receiver.name}.Run"
        for function in around[:-1]:
            if self._handles.parameters(declaration, function):
                return function
            if self._handles.is_node(declaration, function):
                return function
            if declaration.runner_of(function) == suite_runner:
                return function
        return around[-1] if around else None

    # Handles that are not a running test's

    def _given_a_fake_handle(self) -> Iterator[str]:
        """`Context()` returns nil on `&testing.T{}`, and panics on a nil handle."""
        for declaration in self._file.holding("TestMain("):
            yield from re.findall(r"\b(\w+)\(nil\b", declaration.code)
        fakes = self._handles.types_embedding(["testing.T", "testing.TB"])
        types = ["testing.T", "testing.B", *fakes]
        marks = [f"{name}{{}}" for name in types] + [f"new({name})" for name in types]
        for declaration in self._file.holding("GinkgoTB(", *marks):
            yield from re.findall(_CALL_WITHOUT_T, declaration.code)


def _takes_a_context(declaration: Declaration) -> bool:
    return bool(declaration.name) and ".Context" in declaration.code.partition("{\n")[0]


def _is_declared_since(declaration: Declaration, mark: str, name: str, offset: int) -> bool:
    """Whether `name` is declared between the last `mark` and `offset`. It spares reading scopes."""
    earliest = max(0, offset - 4000)
    start = max(earliest, declaration.code.rfind(mark, earliest, offset))
    nearby = declaration.code[start:offset]
    first = next(word_offsets(name, nearby), None)
    if first is None:
        return False
    return nearby.endswith("var ", 0, first) or bool(_DECLARING.match(nearby, first))


def _signals(declaration: Declaration, goroutine: Span, failure: int) -> Iterator[str]:
    """The channels and wait groups by which a goroutine says that it is past the failure."""
    for signal in re.compile(_SIGNAL).finditer(declaration.code, *goroutine):
        is_deferred, group, closed, sent = signal.groups()
        if is_deferred or declaration.extent(signal.start()).end > failure:
            yield group or closed or sent


def _last_waits(declaration: Declaration, cleanups: list[Span]) -> dict[str, int]:
    """Where each channel or wait group is last waited for, other than in the sorted cleanups."""
    code = declaration.code
    waits = {}
    starts = [0, *(cleanup.end for cleanup in cleanups)]
    ends = [*(cleanup.start for cleanup in cleanups), len(code)]
    for start, end in zip(starts, ends, strict=True):
        for receive in re.compile(_RECEIVE).finditer(code, start, end):
            waits[receive[1]] = receive.start()
        for wait in re.compile(r"\.Wait\(\)").finditer(code, start, end):
            waits[declaration.name_before(wait.start()).rpartition(".")[2]] = wait.start()
    return waits


def _run_once_for_all_tests(declaration: Declaration) -> Iterator[Span]:
    for call in re.finditer(_ONCE, declaration.code):
        once = declaration.variable(root_of(declaration.name_before(call.start())), call.start())
        if not once or once.function:
            yield declaration.inside(call.end() - 1)
