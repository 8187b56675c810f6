"""Follows a context through a package, to learn whether anything could miss the empty one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from pawl.checks.go_test_context.code import Code, callee_name
from pawl.checks.go_test_context.handles import handles, runs_in_place, type_name
from pawl.checks.go_test_context.identity import declared_names
from pawl.checks.go_test_context.scopes import field, items
from pawl.checks.go_test_context.values import is_compared, names_a_context
from pawl.formats.syntax import text_of

#: It may be used once its test has ended, or it may have to equal another empty context.
OUTLIVES, COMPARED = "outlives", "compared"
_DEFERRING = re.compile(
    rb"\w*Cleanup\w*\(|\bOnce(?:Func|Values?)?\b(?!\(\))|[oO]nce\w*\.Do\(|\.Do\(func\b"
)
_MOCKING = re.compile(r"\.(?:EXPECT\(\)\.\s*\w+|On|Assert\w*Called)$|^fmt\.Sprint")
_CONTAINERS = ("literal_element", "keyed_element", "literal_value", "composite_literal")
_PARTS = ("selector_expression", "index_expression", "unary_expression")


class Value(NamedTuple):
    code: Code
    node: Node
    #: Otherwise it only may hold the context, as a closure or a client made with it does.
    is_context: bool
    #: The function that it must not outlive.
    home: Node
    #: `home` was called with the context, and what it returns is followed from that call.
    in_callee: bool = False


def defers_work(code: Code, function: Node) -> bool:
    """Whether it uses Cleanup or Once, either of which can run code after a test has ended."""
    start = (field(function, "body") or function).start_byte
    matches = _DEFERRING.finditer(code.source, start, function.end_byte)
    return any(not re.search("comment|string", code.at(m.start()).type) for m in matches)


class Package:
    """The Go files of one folder, parsed as their functions are asked for."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._parsed: dict[str, Code] = {}
        self._declaring = defaultdict[str, set[str]](set)
        for path, text in texts.items():
            for name in declared_names(text):
                self._declaring[name.rpartition(".")[2]].add(path)

    def fates(self, code: Code, call: Node, home: Node) -> set[str]:
        """What may become of the context that `call` makes. Nothing, if it stays in `home`."""
        fates = set()
        pending = [Value(code, call, True, home)]
        seen = set(pending)
        for value in pending:
            for step in (*_captors(value), *self._uses(value)):
                if isinstance(step, str):
                    fates.add(step)
                elif step not in seen:
                    seen.add(step)
                    pending.append(step)
        return fates

    def _uses(self, value: Value) -> Iterator[Value | str]:
        code, node = value.code, value.node
        user, place = code.user(node)
        if is_compared(code, node):
            # No context is nil, but only an empty one has a Done channel that is.
            with_nil = any(side.type == "nil" for side in items(user))
            if (value.is_context and not with_nil) or callee_name(node) == "Done":
                yield COMPARED
        elif user.type == "call_expression" and place >= 0:
            yield from self._passed(value, user, place)
        elif user.type == "send_statement" or (
            user.type in _CONTAINERS and value.is_context and not value.in_callee
        ):
            yield OUTLIVES
        elif user.type in (*_CONTAINERS, *_PARTS, "call_expression"):
            yield value._replace(node=user, is_context=False)
        for number, target in enumerate(code.assigned_to(node)):
            is_context = number == 0 and (value.is_context or names_a_context(target))
            yield from _stored(value._replace(node=target, is_context=is_context))

    def _passed(self, value: Value, call: Node, place: int) -> Iterator[Value | str]:
        code = value.code
        called = code.called(call, "context")
        yield value._replace(node=call, is_context=value.is_context and called.startswith("With"))
        if value.is_context and _MOCKING.search(text_of(field(call, "function"))):
            yield COMPARED
        callees = [] if called else list(self._functions(callee_name(call)))
        for there, function in callees:
            if defers_work(there, function):
                yield OUTLIVES
            elif value.is_context:
                uses = _parameter_uses(there, function, place)
                yield from (Value(there, use, True, function, in_callee=True) for use in uses)
        # A function from elsewhere that is given the handle too may well register a cleanup.
        if value.is_context and not callees:
            arguments = map(text_of, items(field(call, "arguments")))
            with_handle = not {h.spelling for h in handles(code, call)}.isdisjoint(arguments)
            if with_handle or called == "AfterFunc":
                yield OUTLIVES

    def _functions(self, name: str) -> Iterator[tuple[Code, Node]]:
        """Without types, every function and method of that name may be the one."""
        for path in self._declaring.get(name, ()):
            if path not in self._parsed:
                self._parsed[path] = Code(self._texts[path].encode())
            code = self._parsed[path]
            for node in code.root.named_children:
                if text_of(field(node, "name")) == name:
                    yield code, node


def _captors(value: Value) -> Iterator[Value | str]:
    """The goroutines and closures that a value is written in."""
    for around in value.code.ancestors(value.node):
        if around == value.home:
            break
        if around.type == "go_statement":
            yield OUTLIVES
        elif around.type == "func_literal" and not runs_in_place(value.code, around):
            yield value._replace(node=around, is_context=False)


def _stored(target: Value) -> Iterator[Value | str]:
    code, root = target.code, target.node
    while root.type in _PARTS and (operand := field(root, "operand")):
        root = operand
    variable = code.variable(root)
    if variable is None and text_of(root) == "_":
        return
    is_part = root != target.node
    # Part of a parameter is the caller's, and lives on after the function.
    extent = field(target.home, "body") if is_part else target.home
    is_local = isinstance(variable, Node) and extent in code.ancestors(variable)
    if not variable or not is_local or (is_part and target.is_context):
        yield OUTLIVES
    else:
        yield from (target._replace(node=use) for use in code.references(variable))


def _parameter_uses(code: Code, function: Node, place: int) -> list[Node]:
    """Where a function uses the parameter at `place`, if a context can be passed there."""
    parameters = items(field(function, "parameters"))
    named = [(one, name) for one in parameters for name in one.children_by_field_name("name")]
    for parameter, name in named[place : place + 1]:
        if type_name(parameter).endswith(("Context", "any", "interface{}")):
            return code.references(name)
    return []
