"""JSON, and the object literals of JavaScript or TypeScript with their constants filled in."""

from __future__ import annotations

from tree_sitter import Node

from pawl.text import syntax
from pawl.text.config import TABLE, Document, Keys, Malformed

_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")
_NAMES = ("identifier", "shorthand_property_identifier")
_MAX_HOPS = 20


def read(document: Document) -> None:
    language = syntax.grammar_for(document.path) or "javascript"
    _walk(document, syntax.parse(language, document.source), is_one_value=False)


def read_json(document: Document) -> None:
    """Comments, trailing commas and bare keys are accepted, since all of that is JavaScript."""
    root = syntax.parse("javascript", document.source)
    if root.has_error:
        raise Malformed("it is not valid JSON")
    for statement in syntax.items(root):
        if statement.type == "expression_statement":
            _walk(document, statement.children[0], is_one_value=True)
        elif statement.type == "statement_block":  # An empty object with a comment in it.
            document.add_bytes((), *statement.byte_range, TABLE)


def _walk(document: Document, root: Node, *, is_one_value: bool) -> None:
    constants: dict[str, Node] = {}
    # The flag marks a node that is the whole value of its keys, rather than a part of it.
    pending: list[tuple[Keys, Node, bool]] = [((), root, is_one_value)]
    while pending:
        keys, node, is_whole = pending.pop()
        document.step(len(keys))
        if keys:
            node = _resolved(node, constants)
        if node.type == "string" or node.type == "template_string":
            if is_whole:
                document.add_quoted(keys, *node.byte_range)
            elif _is_import(node):
                document.add_quoted(("import", f"#{node.start_byte}"), *node.byte_range)
            continue
        if is_whole:
            is_table = node.type in ("object", "array")
            document.add_bytes(keys, *node.byte_range, TABLE if is_table else None)
        if node.type == "variable_declarator" and (value := node.child_by_field_name("value")):
            constants[syntax.text_of(node.children[0])] = value
        pending += reversed(_parts(keys, node))


def _is_import(string: Node) -> bool:
    """Whether it names a file of the project's, from which settings may come."""
    owner = string.parent
    if owner is None or not syntax.text_of(string)[1:].startswith("."):
        return False
    is_required = syntax.text_of(owner.prev_sibling) == "require"
    return is_required or owner.type in ("import_statement", "export_statement")


def _parts(keys: Keys, node: Node) -> list[tuple[Keys, Node, bool]]:
    parts = syntax.items(node)
    if node.type == "array":
        return [((*keys, f"#{n}"), item, True) for n, item in enumerate(parts)]
    if node.type == "object":
        return [
            ((*keys, *member[0]), member[1], True) if (member := _member(p)) else (keys, p, False)
            for p in parts
        ]
    if node.type == "assignment_expression" and parts[0].type == "member_expression":
        names = syntax.text_of(parts[0]).replace("!", "").split(".")[1:]
        return [(tuple(name for name in names if name != "exports"), parts[-1], True)]
    if node.type == "unary_expression" and node.children[0].type == "delete":
        return [(("delete", syntax.text_of(parts[0]).rpartition(".")[2]), parts[0], True)]
    if node.type == "ternary_expression":  # The later wins, and `CI ? strict : lax` is the idiom.
        parts = parts[:0:-1]
    return [] if node.type == "member_expression" else [(keys, part, False) for part in parts]


def _member(node: Node) -> tuple[Keys, Node] | None:
    value = node if node.type in _NAMES else node.child_by_field_name("value")
    key = node.child_by_field_name("key") or node
    return ((syntax.text_of(key).strip("\"'"),), value) if value else None


def _resolved(written: Node, constants: dict[str, Node]) -> Node:
    """What a name such as `FLOOR` or `limits.lines` stands for, when this file says so."""
    node, wanted = written, list[str]()
    for _ in range(_MAX_HOPS):
        if node.type in _WRAPPERS and node.named_children:
            node = node.named_children[0]
        elif node.type in _NAMES and (known := constants.get(syntax.text_of(node))):
            if known.end_byte > node.start_byte:  # An object may mention itself in a callback.
                break
            node = known
        elif node.type == "member_expression":
            wanted.append(syntax.text_of(node.children[-1]))
            node = node.children[0]
        elif wanted and node.type == "object":
            members = dict(filter(None, map(_member, node.named_children)))
            if (wanted[-1],) not in members:
                break
            node = members[(wanted.pop(),)]
        else:
            break
    return written if wanted else node
