"""Follows a context through a package, to learn whether anything could miss the empty one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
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
# A request made with a context is compared with it, and kept with it, so it counts as one.
_WRAPPING = re.compile(r"(?:With|New)\w*Context")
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


#: Where a value goes: into another, or to one of the two fates above.
Step = Value | str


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

    def contained(self, contexts: Collection[Value]) -> list[Value]:
        """Those of one function's empty contexts that a test's own could safely replace."""
        sources = defaultdict[Step, list[Value]](list)

        def onwards(value: Step) -> Iterator[Step]:
            if isinstance(value, Value):
                for step in (*_captors(value), *self._uses(value)):
                    sources[step].append(value)
                    yield step

        # Empty contexts are equal to each other, so the other side may be any of them.
        if COMPARED in _reached(contexts, onwards):
            return []
        escaping = _reached([OUTLIVES], sources.__getitem__)
        return [context for context in contexts if context not in escaping]

    def _uses(self, value: Value) -> Iterator[Step]:
        code, node = value.code, value.node
        if code.variable(node) == node:
            yield from (value._replace(node=use) for use in code.references(node))
            return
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

    def _passed(self, value: Value, call: Node, place: int) -> Iterator[Step]:
        code = value.code
        called = code.called(call, "context")
        derives = called.startswith("With") or _WRAPPING.fullmatch(callee_name(call))
        yield value._replace(node=call, is_context=value.is_context and bool(derives))
        if value.is_context and _MOCKING.search(text_of(field(call, "function"))):
            yield COMPARED
        callees = [] if called else list(self._functions(callee_name(call)))
        for there, function in callees:
            if defers_work(there, function):
                yield OUTLIVES
            elif value.is_context and (name := _context_parameter(function, place)):
                yield Value(there, name, True, function, in_callee=True)
        if value.is_context and not callees and _may_act_later(code, call):
            yield OUTLIVES

    def _functions(self, name: str) -> Iterator[tuple[Code, Node]]:
        """Without types, every function and method of that name may be the one."""
        for path in self._declaring.get(name, ()):
            if path not in self._parsed:
                self._parsed[path] = Code(path, self._texts[path].encode())
            code = self._parsed[path]
            for node in code.root.named_children:
                if text_of(field(node, "name")) == name:
                    yield code, node


def _reached(start: Iterable[Step], onwards: Callable[[Step], Iterable[Step]]) -> set[Step]:
    pending = list(start)
    seen = set(pending)
    while pending:
        further = set(onwards(pending.pop())) - seen
        seen |= further
        pending += further
    return seen


@lru_cache(maxsize=64)  # It is asked once for each context among the arguments.
def _may_act_later(code: Code, call: Node) -> bool:
    """A function from elsewhere that is given the handle may well register a cleanup."""
    arguments = set(map(text_of, items(field(call, "arguments"))))
    with_handle = any(handle.spelling in arguments for handle in handles(code, call))
    return with_handle or code.called(call, "context") == "AfterFunc"


def _captors(value: Value) -> Iterator[Step]:
    """The goroutines and closures that a value is written in."""
    for around in value.code.ancestors(value.node):
        if around == value.home:
            break
        if around.type == "go_statement":
            yield OUTLIVES
        elif around.type == "func_literal" and not runs_in_place(value.code, around):
            yield value._replace(node=around, is_context=False)


def _stored(target: Value) -> Iterator[Step]:
    code, root = target.code, target.node
    while root.type in _PARTS and (operand := field(root, "operand")):
        root = operand
    variable = code.variable(root)
    if variable is None and text_of(root) == "_":
        return
    is_part = root != target.node
    # Part of a parameter is the caller's, and lives on after the function.
    extent = field(target.home, "body") if is_part else target.home
    if isinstance(variable, Node) and extent in code.ancestors(variable):
        yield OUTLIVES if is_part and target.is_context else target._replace(node=variable)
    else:
        yield OUTLIVES


def _context_parameter(function: Node, place: int) -> Node | None:
    """The name of the parameter at `place`, if a context can be passed there."""
    parameters = items(field(function, "parameters"))
    named = [(one, name) for one in parameters for name in one.children_by_field_name("name")]
    for parameter, name in named[place : place + 1]:
        if type_name(parameter).endswith(("Context", "any", "interface{}")):
            return name
    return None
