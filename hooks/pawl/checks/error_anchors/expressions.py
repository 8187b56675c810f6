"""Joins the parts of one string expression. Nothing recurses: generated code chains thousands."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from pawl.checks.error_anchors import languages as kinds
from pawl.checks.error_anchors.languages import Language
from pawl.checks.error_anchors.templates import HOLE, template, unescape
from pawl.text.syntax import field_text, text_of


def read_expression(node: Node, language: Language) -> tuple[str, list[Node]]:
    """The message that `node` spells, and the nodes inside it that are no part of that text."""
    text, others = [], list[Node]()
    parts = _parts(node) if node.type == "token_tree" else list(_jsx_parts(node))
    pending: list[Node | str] = [*reversed(parts)] or [node]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            text.append(part)
        elif part.type in language.strings:
            text += _literal_text(part, others)
        elif operands := _operands(part, language, others):
            pending += reversed(operands)
        else:
            text.append(HOLE)
            others += part.named_children if part is node else [part]
    return template("".join(text), language.doubles_braces), others


def _operands(node: Node, language: Language, others: list[Node]) -> list[Node]:
    """The nodes whose text, joined, is that of `node`. What fills its holes goes to `others`."""
    kind = node.type
    if kind in kinds.ADJACENT:
        return _parts(node)
    if kind in kinds.BINARY:
        left, operator, right = map(node.child_by_field_name, ("left", "operator", "right"))
        if left and operator and right and operator.type == language.plus:
            return [left, right]
        if left and operator and right and operator.type == "%":
            others.append(right)
            return [left]
    elif kind in kinds.CALLS:
        method = node.child_by_field_name("function") or node
        name = node.child_by_field_name("name") or (method.children or [method])[-1]
        if name is not method and name.text in kinds.FORMATTERS:
            others += node.named_children[-1:]
            return method.named_children[:1]
        if is_appending(node):
            receiver, *_, arguments = node.named_children
            if is_appending(receiver):
                return [receiver, *_parts(arguments)]
            is_new = receiver.type == "object_creation_expression"
            return (_parts(receiver.named_children[-1]) if is_new else []) + _parts(arguments)
    return []


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def is_appending(node: Node) -> bool:
    """Whether it is a link in a chain on Java's StringBuilder."""
    is_call = node.type == "method_invocation"
    return is_call and field_text(node, "name") == "append"


def _literal_text(literal: Node, holes: list[Node]) -> Iterator[str]:
    is_raw = literal.type == "template_string" and text_of(literal.prev_sibling) == "String.raw"
    for child in literal.named_children:
        kind = child.type
        if kind in kinds.TEXT:
            yield from _content(child, holes)
        elif kind == "escape_sequence":
            yield text_of(child) if is_raw else unescape(text_of(child))
        elif kind == "html_character_reference":
            yield _entity(child)
        elif kind not in kinds.DELIMITERS:
            holes.append(child)
            yield HOLE


def _content(content: Node, holes: list[Node]) -> Iterator[str]:
    """Text that may have escapes and holes as its children, and plain text between them."""
    source, start, done = content.text or b"", content.start_byte, 0
    for child in content.children:
        yield source[done : child.start_byte - start].decode(errors="replace")
        done = child.end_byte - start
        if child.type == "escape_sequence":
            yield unescape(text_of(child))
        elif child.type in kinds.TEXT:
            yield text_of(child)
        elif child.is_named:
            holes.append(child)
            yield HOLE
    yield source[done:].decode(errors="replace")


def _jsx_parts(element: Node) -> Iterator[Node | str]:
    """What stands between the tags of a JSX element, when `element` is one."""
    if element.type != "jsx_element":
        return
    children = element.named_children[1:-1]
    for before, child in zip(children[:1] + children, children, strict=False):
        yield " " * (child.start_byte > before.end_byte)
        if child.type == "html_character_reference":
            yield _entity(child)
        else:
            yield text_of(child) if child.type == "jsx_text" else child


def _entity(node: Node) -> str:
    import html

    return html.unescape(text_of(node))
