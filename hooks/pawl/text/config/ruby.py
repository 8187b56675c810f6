"""Ruby's method calls. The keys of an argument are its call, its place and its hash keys."""

from __future__ import annotations

from tree_sitter import Node

from pawl.text import syntax
from pawl.text.config import TABLE, ConfigFile, Keys

_BODIES = ("program", "body_statement", "block_body", "then", "else", "if_modifier")


def read(document: ConfigFile) -> None:
    constants: dict[str, Node] = {}
    pending: list[tuple[Keys, Node]] = [((), syntax.parse("ruby", document.source))]
    while pending:
        keys, node = pending.pop()
        document.step(len(keys))
        parts = node.named_children
        if node.type == "assignment":
            constants[syntax.text_of(parts[0])] = parts[-1]
        elif node.type == "call":
            keys += (syntax.field_text(node, "method"), f"#{node.start_byte}")
            document.add_bytes(keys, node.start_byte, node.start_byte, TABLE)
            if arguments := node.child_by_field_name("arguments"):
                _add_arguments(document, keys, arguments, constants)
            parts = node.children_by_field_name("block")
        elif node.type == "identifier" and node.parent and node.parent.type in _BODIES:
            keys += (syntax.text_of(node), f"#{node.start_byte}")  # A call with no arguments.
            document.add_bytes(keys, node.start_byte, node.start_byte, TABLE)
        pending += ((keys, part) for part in reversed(parts))


def _add_arguments(
    document: ConfigFile, call: Keys, node: Node, constants: dict[str, Node]
) -> None:
    pending = [(call, node)]
    while pending:
        keys, node = pending.pop()
        node = constants.get(syntax.text_of(node), node)
        parts = syntax.items(node)
        document.step(len(keys))
        if node.type == "pair":
            pending.append(((*keys, syntax.text_of(parts[0]).strip(":\"'")), parts[-1]))
        elif node.type in ("argument_list", "parenthesized_statements", "hash"):
            pending += reversed([((*keys, f"#{n}"), part) for n, part in enumerate(parts)])
        elif node.type == "string":
            document.add_quoted(keys, *node.byte_range)
        else:
            document.add_bytes(keys, node.start_byte + ("symbol" in node.type), node.end_byte)
