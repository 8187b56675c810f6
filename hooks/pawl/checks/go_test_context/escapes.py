"""Where a value that holds a context can go next."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from pawl.checks.go_test_context.code import Code, callee_name, receiver_of
from pawl.checks.go_test_context.handles import handles, runs_in_place, type_name
from pawl.checks.go_test_context.package import Package
from pawl.checks.go_test_context.scopes import field
from pawl.checks.go_test_context.values import is_compared, names_a_context
from pawl.text.syntax import field_text, items, text_of

#: It may be used once its test has ended, or it may have to equal another empty context.
OUTLIVES, COMPARED = "outlives", "compared"
_DEFERRING = re.compile(
    rb"""Cleanup\w*\( | \.Cleanup\b
    | \bOnce(?:Func|Values?)?\b(?!\(\))  # A mock's Once() is something else.
    | [oO]nce\w*\.Do\( | \.Do\(func\b
    | \bsynctest\.""",
    re.VERBOSE,
)
_MOCKING = re.compile(r"\.(?:EXPECT\(\)\.\s*\w+|On|Assert\w*Called)$|^fmt\.Sprint")
# A request made with a context is compared with it, and kept with it, so it counts as one.
_WRAPPING = re.compile(r"(?:With|New)\w*Context")
# The methods by which the standard library's containers and wait groups keep a value.
_STORING = ("Store", "LoadOrStore", "Swap", "CompareAndSwap", "PushBack", "PushFront", "Go")
_CONTAINERS = ("literal_element", "keyed_element", "literal_value", "composite_literal")
_UNPACKING = ("range_clause", "receive_statement", "type_switch_statement")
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
    """Cleanup and Once run code after a test has ended, and synctest hangs on an outer context."""
    start = (field(function, "body") or function).start_byte
    matches = _DEFERRING.finditer(code.source, start, function.end_byte)
    return any(not re.search("comment|string", code.at(m.start()).type) for m in matches)


def steps(package: Package, value: Value) -> Iterator[Step]:
    yield from _captors(value)
    yield from _uses(package, value)


def _uses(package: Package, value: Value) -> Iterator[Step]:
    code, node = value.code, value.node
    if code.variable(node) == node:
        yield from (value._replace(node=use) for use in code.references(node))
        return
    user, place = code.user(node)
    if _must_stay_equal(value, user):
        yield COMPARED
    elif user.type == "call_expression" and place >= 0:
        yield from _passed(value, user)
        yield from _entered(package, value, user, place)
    elif _is_kept(value, user):
        yield OUTLIVES
    elif holder := _holder(value, user):
        yield value._replace(node=holder, is_context=False)
    elif user.type in _UNPACKING:
        for target in items(field(user, "left") or field(user, "alias")):
            yield from _stored(value._replace(node=target, is_context=False))
    for number, target in enumerate(code.assigned_to(node)):
        is_context = number == 0 and (value.is_context or names_a_context(target))
        yield from _stored(value._replace(node=target, is_context=is_context))


def _entered(package: Package, value: Value, call: Node, place: int) -> Iterator[Step]:
    """Into the parameters that may receive an argument."""
    if not (value.is_context or value.code.path.endswith("_test.go")):
        return  # Further in, nearly every value could be said to hold the context.
    callees = package.callees(value.code, call)
    if value.is_context and not callees and _is_given_a_handle(value.code, call):
        yield OUTLIVES  # A function from elsewhere may well register a cleanup.
    for code, function in callees:
        if defers_work(code, function):
            yield OUTLIVES
        elif name := _receiving(value, function, place):
            yield Value(code, name, value.is_context, function, in_callee=True)


def _passed(value: Value, call: Node) -> Iterator[Step]:
    """What follows from being an argument, whatever the function's body does."""
    name = callee_name(call)
    derives = value.code.called(call, "context").startswith("With") or _WRAPPING.fullmatch(name)
    yield value._replace(node=call, is_context=value.is_context and bool(derives))
    if value.is_context and _MOCKING.search(field_text(call, "function")):
        yield COMPARED
    if name == "AfterFunc":
        yield OUTLIVES
    elif name in _STORING and (container := receiver_of(call)):
        yield from _stored(value._replace(node=container, is_context=False))


def _must_stay_equal(value: Value, user: Node) -> bool:
    code, node = value.code, value.node
    if callee_name(node) == "Done":  # Only an empty context has a Done channel that is nil.
        return is_compared(code, node) or bool(code.assigned_to(node))
    if not value.is_context:
        return False
    if is_compared(code, node):
        return all(side.type != "nil" for side in items(user))
    return field(user, "index") == node


def _is_kept(value: Value, user: Node) -> bool:
    """It is sent, put in a test's struct, or has a method that could register a cleanup."""
    if user.type in _CONTAINERS:
        return value.is_context and not value.in_callee
    if user.type == "call_expression" and value.node.type == "selector_expression":
        return _is_given_a_handle(value.code, user)
    # The parser takes a call such as `keep[T](ctx)` for a conversion.
    is_generic_call = user.type == "type_conversion_expression" and value.is_context
    return is_generic_call or user.type == "send_statement"


def _holder(value: Value, user: Node) -> Node | None:
    """The expression that a value becomes part of, or the closure that returns it."""
    if user.type == "return_statement":
        around = takewhile(lambda node: node != value.home, value.code.ancestors(user))
        return next((node for node in around if node.type == "func_literal"), None)
    is_expression = user.type.endswith("_expression") and user.type != "binary_expression"
    return user if is_expression or user.type in (*_CONTAINERS, "variadic_argument") else None


@lru_cache(maxsize=1)  # It is asked once for each context among the arguments.
def _is_given_a_handle(code: Code, call: Node) -> bool:
    arguments = set(map(text_of, items(field(call, "arguments"))))
    return any(handle.spelling in arguments for handle in handles(code, call))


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
    if text_of(root) in ("_", "err", "ok"):  # None of these holds a context.
        return
    variable = code.variable(root)
    is_part = root != target.node
    # Part of a parameter is the caller's, and lives on after the function.
    extent = field(target.home, "body") if is_part else target.home
    if isinstance(variable, Node) and extent in code.ancestors(variable):
        yield OUTLIVES if is_part and target.is_context else target._replace(node=variable)
    else:
        yield OUTLIVES


def _receiving(value: Value, function: Node, place: int) -> Node | None:
    """The name of the parameter that takes the argument at `place`."""
    parameters = items(field(function, "parameters"))
    named = [(one, name) for one in parameters for name in one.children_by_field_name("name")]
    if not named:
        return None
    parameter, name = named[min(place, len(named) - 1)]
    # A method is only a guess by its name, so the type has to bear the guess out.
    fitting = r"(?:Context|any|interface\{\})$" if value.is_context else r"^func\("
    is_guess = function.type == "method_declaration"
    return name if not is_guess or re.search(fitting, type_name(parameter)) else None
