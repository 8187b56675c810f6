"""The test handles that a piece of code can take its context from."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from pawl.checks.go_test_context.code import Code, callee_name, receiver_of
from pawl.checks.go_test_context.scopes import FUNCTIONS, field, is_niladic
from pawl.text.syntax import field_text, items, text_of

SUITE = "suite"
_POINTED_TO = ("T", "B", "F", "M")
_RUNNERS = ("Run", "RunParallel", "Fuzz")
_SUITE_METHODS = rb"\.(?:T|Require|Assert)\(\)"
_RUN_BY_SUITE = r"Test(?![a-z])|(?:Setup|TearDown)(?:Suite|Test|SubTest)$"


class Handle(NamedTuple):
    #: "T", "B", "F", "TB" or SUITE.
    kind: str
    #: How to write it at this place. Empty when it has no name, or another variable hides it.
    spelling: str
    function: Node


def testing_type(code: Code, parameter: Node) -> str:
    """T for a `*testing.T`, and likewise B, F, M and TB. Empty for any other parameter."""
    written = field(parameter, "type")
    if not written or parameter.type != "parameter_declaration":
        return ""
    if written.type == "pointer_type":
        name = code.member(items(written)[0], "testing")
        return name if name in _POINTED_TO else ""
    return "TB" if code.member(written, "testing") == "TB" else ""


def handles(code: Code, place: Node) -> list[Handle]:
    """The handles in scope, innermost first."""
    found: list[Handle] = []
    for function in code.ancestors(place):
        if function.type not in FUNCTIONS:
            continue
        for kind, parameter in _handle_parameters(code, function):
            if kind == "F" and any(inner.kind == "T" for inner in found):
                continue  # Inside a fuzz target, the methods of `f` are off limits.
            names = parameter.children_by_field_name("name")
            seen = (text_of(name) for name in names if code.local(text_of(name), place) == name)
            name = next((name for name in seen if name != "_"), "")
            found.append(Handle(kind, f"{name}.T()" if name and kind == SUITE else name, function))
    return found


def usable(in_scope: list[Handle]) -> Handle | None:
    return next((handle for handle in in_scope if handle.spelling), None)


def is_subtest(code: Code, closure: Node) -> bool:
    """Whether a function literal is given to a handle to run, as by `t.Run` or `f.Fuzz`."""
    call, place = code.user(closure)
    return place >= 0 and callee_name(call) in _RUNNERS and is_on_handle(code, call)


def is_on_handle(code: Code, call: Node) -> bool:
    receiver = text_of(receiver_of(call))
    return bool(receiver) and any(receiver == handle.spelling for handle in handles(code, call))


def runs_in_place(code: Code, closure: Node) -> bool:
    """Whether a function literal has surely finished by the time the test around it ends."""
    call, place = code.user(closure)
    is_called = call.type == "call_expression" and place < 0
    return (is_called and code.user(call)[0].type != "go_statement") or is_subtest(code, closure)


@lru_cache(maxsize=8)  # A function with many calls asks once for each.
def _handle_parameters(code: Code, function: Node) -> list[tuple[str, Node]]:
    typed = [(testing_type(code, one), one) for one in items(field(function, "parameters"))]
    return [(kind, parameter) for kind, parameter in typed if kind not in ("", "M")] + [
        (SUITE, receiver)
        for receiver in items(field(function, "receiver"))
        if _embeds_suite(code, type_name(receiver)) or _acts_as_suite(code, function, receiver)
    ]


def type_name(declaration: Node) -> str:
    """The type of a receiver or a field, with no star and no type arguments."""
    return field_text(declaration, "type").lstrip("* ").partition("[")[0]


def _embeds_suite(code: Code, name: str) -> bool:
    if "suite" not in code.imports:
        return False
    names = [name]
    for one in names:
        struct = code.types.get(one)
        is_struct = struct and struct.type == "struct_type"
        for member in items(items(struct)[0]) if is_struct else ():
            if field(member, "name"):
                continue
            if code.member(field(member, "type"), "suite") == "Suite":
                return True
            if type_name(member) not in names:
                names.append(type_name(member))
    return False


def _acts_as_suite(code: Code, method: Node, receiver: Node) -> bool:
    """A suite's type is often declared in another file, but its methods give it away."""
    if re.match(_RUN_BY_SUITE, field_text(method, "name")) and is_niladic(method):
        return True
    name = field_text(receiver, "name").encode()
    pattern = re.compile(rb"(?<![\w.])" + re.escape(name) + _SUITE_METHODS)
    return bool(name and pattern.search(code.source, method.start_byte, code.end_of(method)))
