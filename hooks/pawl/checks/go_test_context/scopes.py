"""The shape of Go's syntax tree, and the names that each kind of scope declares."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from pawl.text.syntax import items, text_of

field = Node.child_by_field_name

FUNCTIONS = frozenset(("function_declaration", "method_declaration", "func_literal"))
#: Besides functions. Their direct children declare names that the later children see.
BLOCKS = frozenset(
    (
        "statement_list",
        "if_statement",
        "for_statement",
        "for_clause",
        "expression_switch_statement",
        "type_switch_statement",
        "communication_case",
    )
)
_SHORT_FORMS = ("short_var_declaration", "range_clause", "receive_statement")
_SPECS = ("var_spec", "const_spec", "type_spec", "type_alias")
_WRAPPERS = (
    "var_declaration",
    "var_spec_list",
    "const_declaration",
    "type_declaration",
    "labeled_statement",
    "for_clause",
)


def next_statement(node: Node) -> Node | None:
    """The statement or declaration after a node, past any comments."""
    following = node.next_named_sibling
    while following and following.type == "comment":
        following = following.next_named_sibling
    if following and following.type == "statement_list":
        return following.named_child(0)
    return following


def has_prefix(name: str, prefix: str) -> bool:
    """As `go test` reads it: TestOrder is a test, and Testify is not."""
    return name.startswith(prefix) and not name[len(prefix) :][:1].islower()


def is_niladic(function: Node) -> bool:
    """Whether it takes and returns nothing."""
    return not (items(field(function, "parameters")) or field(function, "result"))


def declared_in(scope: Node) -> dict[str, tuple[Node, int]]:
    """For each name, the identifier that declares it and the offset from which it is seen."""
    declared: dict[str, tuple[Node, int]] = {}
    for name, seen_from in _parameters(scope) if scope.type in FUNCTIONS else _locals(scope):
        declared.setdefault(text_of(name), (name, seen_from))  # A second `:=` reuses the first.
    return declared


def _parameters(function: Node) -> Iterator[tuple[Node, int]]:
    body = field(function, "body")
    for part in ("receiver", "parameters", "result"):
        for parameter in items(field(function, part)):
            if parameter.type.endswith("parameter_declaration"):
                for name in parameter.children_by_field_name("name"):
                    yield name, body.start_byte if body else function.end_byte


def _locals(block: Node) -> Iterator[tuple[Node, int]]:
    if (alias := field(block, "alias")) and (value := field(block, "value")):
        yield from ((name, value.end_byte) for name in items(alias))
    pending = block.named_children[::-1]
    while pending:
        node = pending.pop()
        kind = node.type
        if kind in _WRAPPERS:
            pending += node.named_children[::-1]
        elif kind in _SPECS:
            yield from ((name, node.end_byte) for name in node.children_by_field_name("name"))
        elif kind in _SHORT_FORMS and _declares(node):
            yield from ((name, node.end_byte) for name in items(field(node, "left")))


def _declares(statement: Node) -> bool:
    """A `range` or a receive may assign with `=` instead."""
    is_plain = statement.type == "short_var_declaration"
    return is_plain or any(child.type == ":=" for child in statement.children)
