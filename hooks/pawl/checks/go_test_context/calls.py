"""Finds the empty contexts in one Go file, and notes all that the file can tell about each."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from pawl.checks.go_test_context import records
from pawl.checks.go_test_context.code import MAX_CALLS, Span, is_word_character, past_limit
from pawl.checks.go_test_context.declaration import Declaration, root_of
from pawl.checks.go_test_context.flow import Flow, Step
from pawl.checks.go_test_context.handles import Handle, Handles
from pawl.checks.go_test_context.hazards import Hazards
from pawl.checks.go_test_context.records import (
    OLD_TEST,
    OTHER,
    TEST,
    UNDER_TEST,
    Call,
    Hazard,
    Need,
    Summary,
)
from pawl.checks.go_test_context.source import GoFile
from pawl.checks.go_test_context.uses import Uses, is_cancelled_by_defer
from pawl.text import go
from pawl.text.lines import Lines

_BOUNDING = ("WithCancel", "WithTimeout", "WithDeadline")
# Words that give each call in their function a reason to be left.
_REASON_OF_WORD = {
    ".AllocsPerRun(": records.MEASURED,
    ".NumGoroutine(": records.MEASURED,
    "defer goleak.": records.MEASURED,
    "if t != nil": records.FAKE_HANDLE,
    "if t == nil": records.FAKE_HANDLE,
}
# The name of an empty context's type, as in `mock.AnythingOfType("context.backgroundCtx")`.
_EMPTY_TYPE = re.compile(r'context\.(?:(?:background|todo|empty)Ctx|Background"|TODO")')
_FIRST_STRING = r'[^"\n]{0,200}("+)'
_NOLINT = r"""(?x)
    // [ \t]* nolint: [ \t]*
    (?: [\w-]+ [ \t]* , [ \t]* )*       # Other linters, as in //nolint:gosec,usetesting
    usetesting (?! [\w-] )
"""


def empty_contexts(file: GoFile) -> dict[Declaration, list[Span]]:
    """Each call of `context.Background` or `context.TODO`, in order."""
    found: dict[Declaration, list[Span]] = {}
    for number, (declaration, span) in enumerate(_spelled_like_calls(file), 1):
        if number > MAX_CALLS:
            raise past_limit(MAX_CALLS, "empty contexts")
        before = file.code[declaration.start + span.start - 1]
        if not (is_word_character(before) or before == "."):
            found.setdefault(declaration, []).append(span)
    has_one_name = len(file.prefixes["context"]) == 1
    for declaration, spans in found.items():
        # A name that always has a dot after it is no local variable, which spares finding them.
        name = root_of(declaration.text(spans[0]))
        if not has_one_name or re.search(rf"{name}\b(?!\.)", declaration.code):
            spans[:] = [span for span in spans if not _is_on_a_local(declaration, span)]
    return found


def _spelled_like_calls(file: GoFile) -> Iterable[tuple[Declaration, Span]]:
    prefixes = [prefix.replace(".", r"\s*\.\s*") for prefix in file.prefixes["context"]]
    if not prefixes:
        return ()
    pattern = rf"""
        (?: {"|".join(prefixes)} ) (?: Background | TODO )
        [ \t)]* \( \s* \)                   # Also (context.TODO)()
    """
    return file.matching(re.compile(pattern, re.VERBOSE))


def _is_on_a_local(declaration: Declaration, call: Span) -> bool:
    return declaration.variable(root_of(declaration.text(call)), call.start) is not None


class Reader:
    def __init__(self, text: str, role: str) -> None:
        self._file = file = GoFile(text)
        self._role = role
        self._handles = Handles(file)
        self._lines = Lines(text)
        self._calls = {} if role == UNDER_TEST else empty_contexts(file)
        self._flow = Flow(file, self._calls)
        self._function_reasons: dict[Declaration, set[str]] = {}

    def revised(self, earlier: Summary, needs: Collection[Need]) -> Summary:
        """The summary once the file has met what the other files of its package need."""
        for need in needs:
            self._flow.follow(need)
        if self._flow.hazards:
            return self.summary()
        return earlier._replace(needs=earlier.needs | self._flow.needs)  # No call was reached.

    def summary(self) -> Summary:
        file, flow = self._file, self._flow
        for start in self._starts():
            flow.follow(start)
        if self._role == UNDER_TEST:
            return Summary([], frozenset(flow.needs))
        return Summary(
            calls=list(self._described_calls()),
            needs=frozenset(flow.needs),
            names=flow.names,
            imports=frozenset(one.path for one in file.all_imports),
            go_version=go.lowest_version(file.text),
            uses_ginkgo="ginkgo" in file.imports,
            has_fuzz_target=any(f"*{prefix}F)" in file.code for prefix in file.prefixes["testing"]),
        )

    def _starts(self) -> Iterator[Step | Need]:
        """Where the hazards begin that matter in a file of this role."""
        hazards = Hazards(self._file, self._handles)
        if self._role == UNDER_TEST:
            yield from hazards.kept_by_code_under_test()
            return
        yield from hazards.cleanups()
        if self._role != OLD_TEST:
            yield from hazards.late_code()
            yield from hazards.stores()
            yield from self._comparisons()

    @cached_property
    def _uses(self) -> dict[Declaration, Uses]:
        return {one: Uses(one, spans) for one, spans in self._calls.items()}

    def _described_calls(self) -> Iterator[Call]:
        number = 0
        for declaration, spans in self._calls.items():
            for span in spans:
                in_scope = self._handles.in_scope(declaration, span.start)
                is_test_code = self._role != OTHER or not all(one.is_suite for one in in_scope)
                if is_test_code and not self._is_silenced(declaration.start + span.start):
                    yield self._call(number, declaration, span, in_scope)
                number += 1

    def _call(
        self, number: int, declaration: Declaration, span: Span, in_scope: list[Handle]
    ) -> Call:
        uses = self._uses[declaration]
        handle = next((handle for handle in in_scope if handle.spelling), None)
        derivation = self._file.member(uses.callees[span], "context")
        is_bounded = derivation.removesuffix("Cause") in _BOUNDING
        hazards, given_to = self._fate(declaration, span, is_bounded)
        spec_handle = "" if in_scope else self._handles.of_spec(declaration, span.start)
        if (handle or spec_handle) and self._role != OLD_TEST:
            hazards.update(map(Hazard, self._other_reasons(declaration, span)))
        if handle and handle.is_suite and not self._handles.is_proven_suite(declaration):
            hazards.add(Hazard(records.UNKNOWN_SUITE))
        has_nothing_better = not in_scope and (is_bounded or self._is_entry_point(declaration))
        owner, body_start = self._owner(declaration, span.start)
        start, end = declaration.start + span.start, declaration.start + span.end
        return Call(
            place=self._lines.position(start) + self._lines.position(end),
            offsets=(start, end),
            body=(declaration.start + body_start, declaration.start + declaration.end),
            number=number,
            written="".join(declaration.text(span).split()).rstrip("()"),
            owner=owner,
            has_handle=bool(in_scope),
            handle=handle.spelling if handle else "",
            spec_handle=spec_handle,
            is_bounded=is_bounded,
            is_exempt=has_nothing_better or span in uses.only_compared,
            hazards=frozenset(hazards),
            given_to=given_to,
        )

    def _fate(
        self, declaration: Declaration, span: Span, is_bounded: bool
    ) -> tuple[set[Hazard], frozenset[str]]:
        """The hazards that a call's context meets, and the exported helpers that it is given to."""
        hazards = set(self._flow.hazards.get((declaration, span), ()))
        given_to = self._uses[declaration].given_to.get(span, frozenset())
        if not is_bounded:
            return hazards, given_to
        hazards.discard(Hazard(records.COMPARED))  # Nothing can tell what its child's parent is.
        if not (hazards or given_to) or not is_cancelled_by_defer(declaration, span):
            return hazards, given_to
        # The child already ends before its test does, so what becomes of it is no hazard.
        made_late = self._flow.made_late.get((declaration, span), ())
        return {one for one in hazards if one.is_direct or one.reason in made_late}, frozenset()

    def _is_entry_point(self, declaration: Declaration) -> bool:
        """TestMain, init and examples, none of which is given a handle."""
        if declaration.receiver or not (declaration.name and declaration.functions):
            return False
        function = declaration.functions[0]
        if function.parameters:
            types = [f"*{prefix}M" for prefix in self._file.prefixes["testing"]]
            return any(parameter.type in types for parameter in function.parameters)
        return not function.results and bool(re.match(r"init$|Example(?![a-z])", declaration.name))

    def _owner(self, declaration: Declaration, offset: int) -> tuple[str, int]:
        """What the declaration is called, and where the part starts that a rename leaves alone."""
        code = declaration.code
        if declaration.name:
            receiver = f"{declaration.receiver.type}." if declaration.receiver else ""
            return receiver + declaration.name, code.find("{")
        for bracket in declaration.openings(offset):
            if not declaration.before(bracket).endswith("var"):
                offset = bracket
        assignment = declaration.assignment_at(offset)
        if not assignment:
            return "", 0
        name = root_of(assignment.targets[0])
        title = re.compile(_FIRST_STRING).match(code, assignment.value_start)
        if name == "_" and title:  # Ginkgo's `var _ = Describe("orders", ...)` goes by its title.
            start, end = title.span(1)
            return self._file.text[declaration.start + start : declaration.start + end], end
        return name, assignment.value_start

    # Reasons to leave a call that have nothing to do with where its context goes

    def _other_reasons(self, declaration: Declaration, span: Span) -> Iterator[str]:
        if declaration not in self._function_reasons:
            self._function_reasons[declaration] = set(self._reasons_of_function(declaration))
        yield from self._function_reasons[declaration]
        if declaration in self._with_synctest:
            runners = map(declaration.runner_of, declaration.functions_around(span.start))
            if "synctest.Test" not in runners:
                yield records.SYNCTEST

    def _reasons_of_function(self, declaration: Declaration) -> Iterator[str]:
        if not declaration.is_balanced():
            yield records.UNBALANCED
        for word, reason in _REASON_OF_WORD.items():
            if word in declaration.code:
                yield reason
        is_a_test = declaration.receiver and declaration.name.startswith(("Test", "Benchmark"))
        if declaration.name[:1].isupper() and self._role != TEST and not is_a_test:
            yield records.EXPORTED

    @cached_property
    def _with_synctest(self) -> set[Declaration]:
        return set(self._file.holding("synctest."))

    def _comparisons(self) -> Iterator[Need]:
        """An empty context equals any other, so each call near a comparison may be a side of it."""
        file = self._file
        comparing = [one for one, uses in self._uses.items() if uses.compares]
        # Mocks also match a context by the name of its type, in a string.
        for type_name in _EMPTY_TYPE.finditer(file.text):
            if file.code[type_name.start()] == '"':
                comparing.append(file.declaration_at(type_name.start()))
        for declaration in comparing:
            yield from self._flow.mark_whole(declaration, Hazard(records.COMPARED))

    # golangci-lint's directive

    def _is_silenced(self, offset: int) -> bool:
        return bool(self._nolint_lines) and self._lines.line(offset) in self._nolint_lines

    @cached_property
    def _nolint_lines(self) -> set[int]:
        file = self._file
        covered: set[int] = set()
        if "usetesting" not in file.text:
            return covered
        for directive in re.finditer(_NOLINT, file.text):
            is_in_a_string = file.code[directive.start()] != " "
            if not is_in_a_string:
                covered.update(self._lines_under(directive))
        return covered

    def _lines_under(self, directive: re.Match[str]) -> range:
        """A directive covers its line or, standing alone, the statement or function below it."""
        file = self._file
        first = last = self._lines.line(directive.start())
        stands_alone = not file.code[self._lines.offset(first) : directive.start()].strip()
        following = re.compile(r"\S").search(file.code, directive.end())
        if stands_alone and following:
            declaration = file.declaration_at(following.start())
            statement = declaration.extent(following.start() - declaration.start, "\n")
            last = self._lines.line(declaration.start + statement.end)
        return range(first, last + 1)
