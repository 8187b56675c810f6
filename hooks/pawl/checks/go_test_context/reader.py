"""Finds the empty contexts in one Go file, and notes what surrounds each."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from pawl.checks.go_test_context import identity
from pawl.checks.go_test_context.call import Call
from pawl.checks.go_test_context.cleanups import Cleanups
from pawl.checks.go_test_context.code import Code
from pawl.checks.go_test_context.handles import SUITE, handles, testing_type, type_name, usable
from pawl.checks.go_test_context.outline import parts_holding
from pawl.checks.go_test_context.scopes import FUNCTIONS, field, has_prefix, next_statement
from pawl.checks.go_test_context.values import empty_context_call, is_bounded, is_only_compared
from pawl.text.lines import Lines
from pawl.text.syntax import field_text, items

_DECLARATIONS = FUNCTIONS | {"var_spec"}
_NOLINT = rb"//[ \t]*nolint:[ \t]*(?:[\w-]+[ \t]*,[ \t]*)*usetesting(?![\w-])"


class Reader:
    """`constraint` is the version that the file's `//go:build` line asks for."""

    def __init__(
        self, path: str, source: bytes, constraint: int, is_test_file: bool, strict: bool
    ) -> None:
        self._path = path
        self._source = source
        self._lines = Lines(source)
        self._constraint = constraint
        self._is_test_file = is_test_file
        self._strict = strict

    def calls(self, offsets: Sequence[int]) -> Iterator[Call]:
        """Of the calls that may stand at the sorted `offsets`, those the file does not excuse."""
        for code in parts_holding(self._path, self._source, offsets):
            cleanups, silenced = Cleanups(code), _nolint_lines(code, self._lines)
            first, last = (bisect_left(offsets, code.start + end) for end in (0, len(code.source)))
            for offset in offsets[first:last]:
                node = empty_context_call(code, offset - code.start)
                is_silenced = silenced and self._lines.line(offset) in silenced
                if node and not is_silenced and (call := self._judged(code, node, cleanups)):
                    yield call

    def _judged(self, code: Code, call: Node, cleanups: Cleanups) -> Call | None:
        in_scope = handles(code, call)
        if not self._is_test_file and all(handle.kind == SUITE for handle in in_scope):
            return None
        declaration = _declaration(code, call)
        # A syntax error can hide the signature, and must not excuse the call by that.
        has_handle = bool(in_scope) or declaration.is_error
        bounded = is_bounded(code, call)
        is_excused = not has_handle and (bounded or _is_entry_point(code, declaration))
        if not self._strict and (is_excused or is_only_compared(code, call)):
            return None
        in_cleanup, carriers = cleanups.trace(call)
        if in_cleanup and not self._strict:
            return None
        handle = usable(in_scope)
        owner, body = _name_and_body(code, declaration)
        return Call(
            *self._lines.position(code.start + call.start_byte),
            *self._lines.position(code.start + call.end_byte),
            written="".join(field_text(call, "function").split()).strip("()"),
            owner=owner,
            surroundings=identity.surroundings(
                code.source, body, call.byte_range, code.end_of(declaration), owner
            ),
            has_handle=has_handle,
            handle=handle.spelling if handle else "",
            in_ginkgo_file="ginkgo" in code.imports,
            in_cleanup=in_cleanup,
            is_bounded=bounded,
            carriers=[] if self._strict else carriers,
            constraint=self._constraint,
        )


def _declaration(code: Code, call: Node) -> Node:
    """The top-level function, or the one variable of a `var` group, that holds the call."""
    outermost = code.top_level(call)
    if outermost.is_error:
        return outermost
    downwards = reversed(code.ancestors(call))
    return next((node for node in downwards if node.type in _DECLARATIONS), call)


def _name_and_body(code: Code, declaration: Node) -> tuple[str, int]:
    """What a declaration is called, and where the part starts that a rename leaves alone."""
    name = field_text(declaration, "name")
    body = field(declaration, "body") or field(declaration, "value")
    if not (name and body):
        return identity.first_declared(code.source), declaration.start_byte
    if name == "_":  # Ginkgo's `var _ = Describe("orders", ...)` goes by its title.
        end = code.source.find(b"\n", body.start_byte, body.start_byte + 200)
        title = re.search(rb'"[^"\n]*"', code.source[body.start_byte : max(end, 0)])
        if title:
            return title[0].decode(errors="replace"), body.start_byte + title.end()
    receivers = items(field(declaration, "receiver"))
    return ".".join([*map(type_name, receivers), name]), body.start_byte


def _is_entry_point(code: Code, function: Node) -> bool:
    """TestMain, init and examples, none of which is given a handle."""
    if function.type != "function_declaration":
        return False
    name, parameters = field_text(function, "name"), items(field(function, "parameters"))
    if parameters:
        return any(testing_type(code, parameter) == "M" for parameter in parameters)
    return not field(function, "result") and (name == "init" or has_prefix(name, "Example"))


def _nolint_lines(code: Code, lines: Lines) -> set[int]:
    """A directive covers its line or, standing alone, the statement or function below it."""
    covered: set[int] = set()
    for match in re.finditer(_NOLINT, code.source) if b"usetesting" in code.source else ():
        node: Node | None = code.at(match.start())
        if not node or node.type != "comment":
            continue
        first = lines.line(code.start + node.start_byte)
        if not code.source[lines.offset(first) - code.start : node.start_byte].strip():
            node = next_statement(node)
        covered.update(range(first, lines.line(code.start + node.end_byte) + 1 if node else 0))
    return covered
