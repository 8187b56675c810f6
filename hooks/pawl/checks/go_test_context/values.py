"""What an expression does with a context: makes one, derives another from it, or compares it."""

from __future__ import annotations

import re

from tree_sitter import Node

from pawl.checks.go_test_context.code import Code
from pawl.checks.go_test_context.scopes import field
from pawl.text.syntax import field_text, items, text_of

_AROUND_A_CALLEE = ("selector_expression", "parenthesized_expression")
_BOUNDING = re.compile(r"With(?:Cancel|Timeout|Deadline)(?:Cause)?")
# From testify, Gomega, go-cmp and reflect.
_COMPARING = re.compile(r"\b(?:(?:Not|Deep)?(?:Equal|Same)(?:Values)?f?|BeIdenticalTo|cmp\.Diff)$")
_CONTEXT_NAME = re.compile(r"(?i)(?:ctx|context)\d*$|^ctx")


def empty_context_call(code: Code, offset: int) -> Node | None:
    """The call of `context.Background` or `context.TODO` whose name stands at `offset`."""
    name = code.at(offset)
    if not name.type.endswith("identifier"):
        return None
    call = next((node for node in code.ancestors(name) if node.type not in _AROUND_A_CALLEE), name)
    if call.type != "call_expression" or items(field(call, "arguments")):
        return None
    return call if code.called(call, "context") in ("Background", "TODO") else None


def is_bounded(code: Code, context: Node) -> bool:
    """Whether it is the direct parent of a context that can be cancelled."""
    user, place = code.user(context)
    return place == 0 and bool(_BOUNDING.fullmatch(code.called(user, "context")))


def is_compared(code: Code, value: Node) -> bool:
    user, place = code.user(value)
    if user.type == "call_expression":
        return place >= 0 and bool(_COMPARING.search(field_text(user, "function")))
    return user.type in ("binary_expression", "expression_case", "expression_switch_statement")


def is_only_compared(code: Code, context: Node) -> bool:
    """Directly, or as in `if got, want := f(), context.Background(); got != want`."""
    if is_compared(code, context):
        return True
    above = code.ancestors(context)
    if [node.type for node in above[1:3]] != ["short_var_declaration", "if_statement"]:
        return False
    uses = [use for name in code.assigned_to(context) for use in code.references(name)]
    tested = [use for use in uses if is_compared(code, use)]
    condition = field(above[2], "condition") or above[2]
    return bool(tested) and tested == [use for use in uses if use.end_byte <= condition.end_byte]


def context_variable(code: Code, context: Node) -> Node | None:
    """The target that is assigned this context, or one derived from it."""
    is_certain = True
    user, place = code.user(context)
    while user.type == "call_expression" and place >= 0:
        is_certain &= code.called(user, "context").startswith("With")
        context = user
        user, place = code.user(context)
    targets = code.assigned_to(context)
    # Other packages derive contexts too, and without types only the name tells.
    return targets[0] if targets and (is_certain or names_a_context(targets[0])) else None


def names_a_context(target: Node) -> bool:
    return bool(_CONTEXT_NAME.search(text_of(target)))
