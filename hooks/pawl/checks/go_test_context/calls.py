"""Finds the empty contexts in one Go file, and notes all that the file can tell about each."""

from __future__ import annotations

import re
from binascii import crc32
from collections.abc import Collection, Iterator
from functools import cached_property

from pawl.checks.go_test_context import records
from pawl.checks.go_test_context.flow import Flow
from pawl.checks.go_test_context.handles import SUITE, Handle, Handles
from pawl.checks.go_test_context.hazards import Hazards
from pawl.checks.go_test_context.records import Call, Hazard, Need, Summary
from pawl.checks.go_test_context.source import (
    Declaration,
    GoFile,
    Span,
    is_word_character,
    root_of,
)
from pawl.checks.go_test_context.uses import Uses, is_bounded, is_cancelled_by_defer
from pawl.text import go
from pawl.text.lines import Lines

_NOLINT = r"//[ \t]*nolint:[ \t]*(?:[\w-]+[ \t]*,[ \t]*)*usetesting(?![\w-])"
_MEASURING = re.compile(r"\.(?:AllocsPerRun|NumGoroutine)\(|\.(?<=defer goleak\.)")
_RESULT_OF_A_HELPER = re.compile(r" = \w+\((?:t|b|tb)\b")
_LAYOUT = b" \t\n,;"
_REACH = 160  # Characters on each side of a call, less layout: about five lines.


def empty_contexts(file: GoFile) -> list[tuple[Declaration, Span]]:
    """Each call of `context.Background` or `context.TODO`, in order."""
    found = []
    for prefix in set(file.prefixes["context"]):
        qualifier = prefix.replace(".", r"\s*\.\s*")
        for call in re.finditer(rf"{qualifier}(?:Background|TODO)[ \t)]*\(\s*\)", file.code):
            declaration = file.declaration_at(call.start())
            span = Span(call.start() - declaration.start, call.end() - declaration.start)
            before = file.code[call.start() - 1]
            is_part_of_a_name = is_word_character(before) or before == "."
            if not (is_part_of_a_name or declaration.variable(root_of(call[0]), span.start)):
                found.append((declaration, span))
    return sorted(found, key=lambda call: call[0].start + call[1].start)


class Reader:
    def __init__(self, text: str, is_test_file: bool) -> None:
        self._file = file = GoFile(text)
        self._is_test_file = is_test_file
        self._handles = Handles(file)
        self._lines = Lines(text)
        self._calls: dict[Declaration, list[Span]] = {}
        for declaration, span in empty_contexts(file):
            self._calls.setdefault(declaration, []).append(span)
        self._uses = {one: Uses(one, spans) for one, spans in self._calls.items()}
        self._with_contexts = list(filter(self._has_a_context, file.declarations))
        self._flow = Flow(file, self._calls, self._with_contexts)

    def _has_a_context(self, declaration: Declaration) -> bool:
        """It may be its own, a parameter, or part of what a helper returns."""
        if declaration in self._calls or not declaration.name.startswith("Test"):
            return True
        return _RESULT_OF_A_HELPER.search(declaration.code) is not None

    def summary(self, needs: Collection[Need]) -> Summary:
        """`needs` are what the other files of the package ask of this one."""
        file, flow = self._file, self._flow
        hazards = Hazards(file, self._handles)
        for declaration in file.declarations:
            for start in hazards.late_code(declaration):
                flow.follow(start)
        for declaration in self._with_contexts:
            for start in hazards.stores(declaration):
                flow.follow(start)
        for need in needs:
            flow.follow(need)
        return Summary(
            calls=list(self._described_calls()),
            needs=frozenset(flow.needs),
            names=flow.names,
            imports=file.import_paths,
            go_version=go.lowest_version(file.text),
            uses_ginkgo="ginkgo" in file.imports,
            has_fuzz_target=any(f"*{prefix}F)" in file.code for prefix in file.prefixes["testing"]),
        )

    def _described_calls(self) -> Iterator[Call]:
        number = 0
        for declaration, spans in self._calls.items():
            reasons = list(self._function_reasons(declaration))
            for span in spans:
                in_scope = self._handles.in_scope(declaration, span.start)
                is_test_code = self._is_test_file or any(one.kind != SUITE for one in in_scope)
                if is_test_code and not self._is_silenced(declaration.start + span.start):
                    yield self._call(number, declaration, span, in_scope, reasons)
                number += 1

    def _call(
        self,
        number: int,
        declaration: Declaration,
        span: Span,
        in_scope: list[Handle],
        function_reasons: list[str],
    ) -> Call:
        uses = self._uses[declaration]
        handle = next((handle for handle in in_scope if handle.spelling), None)
        hazards = self._flow.hazards.get((declaration, span), set())
        given_to = uses.given_to[span]
        bounded = is_bounded(self._file, declaration, span)
        if bounded and (hazards or given_to) and is_cancelled_by_defer(declaration, span):
            # The child already ends before its test does, so what becomes of it is no hazard.
            made_late = self._flow.made_late.get((declaration, span), set())
            hazards = {one for one in hazards if one.is_direct or one.reason in made_late}
            given_to = frozenset()
        reasons = list(function_reasons)
        if not bounded and (uses.compares or self._has_comparing_helper):
            reasons.append(records.COMPARED)
        if handle:
            reasons += self._handle_reasons(declaration, handle)
        has_nothing_better = not in_scope and (bounded or self._is_entry_point(declaration))
        owner, body_start = self._owner(declaration, span.start)
        start, end = (self._lines.position(declaration.start + offset) for offset in span)
        return Call(
            span=(*start, *end),
            number=number,
            written="".join(declaration.text(span).split()).rstrip("()"),
            owner=owner,
            surroundings=self._surroundings(declaration, body_start, span, owner),
            has_handle=bool(in_scope),
            handle=handle.spelling if handle else "",
            is_bounded=bounded,
            is_exempt=has_nothing_better or span in uses.only_compared,
            hazards=frozenset(hazards.union(map(Hazard, reasons))),
            given_to=given_to,
        )

    def _is_entry_point(self, declaration: Declaration) -> bool:
        """TestMain, init and examples, none of which is given a handle."""
        if declaration.receiver or not (declaration.name and declaration.functions):
            return False
        function = declaration.functions[0]
        if function.parameters:
            types = [f"*{prefix}M" for prefix in self._file.prefixes["testing"]]
            return any(parameter.type in types for parameter in function.parameters)
        return not function.results and bool(re.match(r"init$|Example(?![a-z])", declaration.name))

    # Reasons to leave a call that have nothing to do with where its context goes

    def _function_reasons(self, declaration: Declaration) -> Iterator[str]:
        if not declaration.is_balanced:
            yield records.UNBALANCED
        if _MEASURING.search(declaration.code):
            yield records.MEASURED
        if not self._is_test_file and declaration.name[:1].isupper():
            yield records.EXPORTED

    def _handle_reasons(self, declaration: Declaration, handle: Handle) -> Iterator[str]:
        receiver = declaration.receiver
        if handle.kind == SUITE and receiver and receiver.type not in self._handles.proven_suites:
            yield records.UNKNOWN_SUITE
        if declaration in self._with_synctest and not _is_in_bubble(declaration, handle):
            yield records.SYNCTEST
        if handle.spelling in declaration.checked_for_nil:
            yield records.FAKE_HANDLE

    @cached_property
    def _with_synctest(self) -> set[Declaration]:
        return {declaration for declaration in self._calls if "synctest." in declaration.code}

    @cached_property
    def _has_comparing_helper(self) -> bool:
        """Any test of the file may supply the context that such a helper compares with its own."""
        for declaration, uses in self._uses.items():
            if uses.compares and declaration.name and not declaration.name.startswith("Test"):
                return True
        return False

    # golangci-lint's directive

    def _is_silenced(self, offset: int) -> bool:
        return bool(self._nolint_lines) and self._lines.line(offset) in self._nolint_lines

    @cached_property
    def _nolint_lines(self) -> set[int]:
        """A directive covers its line or, standing alone, the statement or function below it."""
        file = self._file
        covered: set[int] = set()
        for directive in re.finditer(_NOLINT, file.text) if "usetesting" in file.text else ():
            if file.code[directive.start()] != " ":
                continue  # It is in a string.
            first = last = self._lines.line(directive.start())
            stands_alone = not file.code[self._lines.offset(first) : directive.start()].strip()
            following = re.compile(r"\S").search(file.code, directive.end())
            if stands_alone and following:
                declaration = file.declaration_at(following.start())
                statement = declaration.extent(following.start() - declaration.start, "\n")
                last = self._lines.line(declaration.start + statement.end)
            covered.update(range(first, last + 1))
        return covered

    # What makes a call the same call after a change

    def _owner(self, declaration: Declaration, offset: int) -> tuple[str, int]:
        """What the declaration is called, and where the part starts that a rename leaves alone."""
        if declaration.name:
            receiver = f"{declaration.receiver.type}." if declaration.receiver else ""
            return receiver + declaration.name, declaration.code.find("{")
        around = declaration.functions_around(offset)
        assignment = declaration.assignment_before(around[-1].start if around else offset)
        if not assignment:
            return "", 0
        name = root_of(assignment.targets[0])
        title = re.compile(r'[^"\n]{0,200}("+)').match(declaration.code, assignment.value_start)
        if name == "_" and title:  # Ginkgo's `var _ = Describe("orders", ...)` goes by its title.
            start, end = title.span(1)
            return self._file.text[declaration.start + start : declaration.start + end], end
        return name, assignment.value_start

    def _surroundings(self, declaration: Declaration, start: int, call: Span, owner: str) -> int:
        """A digest of the code near a call. A rename or a re-wrapped line leaves it as it is."""
        text, base = self._file.text, declaration.start
        before = text[base + max(start, call.start - 4 * _REACH) : base + call.start]
        after = text[base + call.end : base + min(declaration.end, call.end + 4 * _REACH)]
        name = owner.rpartition(".")[2]
        return crc32(_bare(before, name)[-_REACH:] + b"\0" + _bare(after, name)[:_REACH])


def _bare(text: str, name: str) -> bytes:
    """The text without its layout, and without the word `name`."""
    if name in text:
        text = "".join(piece for piece in re.split(r"(\w+)", text) if piece != name)
    return text.encode(errors="replace").translate(None, _LAYOUT)


def _is_in_bubble(declaration: Declaration, handle: Handle) -> bool:
    """Whether the handle is one that `synctest.Test` makes, or a subtest of it."""
    bracket = declaration.opening(handle.function.start)
    while bracket >= 0 and not declaration.name_before(bracket).startswith("synctest."):
        bracket = declaration.opening(bracket)
    return bracket >= 0
