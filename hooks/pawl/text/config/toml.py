"""TOML. tomli says whether it is valid, and tree-sitter where each value stands."""

from __future__ import annotations

import tomli
from tree_sitter import Node

from pawl.text import syntax
from pawl.text.config import TABLE, ConfigFile, Keys, Malformed


def read(document: ConfigFile) -> None:
    root = syntax.parse("toml", document.source)
    pending: list[tuple[Keys, Node]] = [((), root)]
    while pending:
        keys, node = pending.pop()
        parts = syntax.items(node)
        if node.type in ("pair", "table", "table_array_element") and parts:
            keys += _keys(parts.pop(0))
        if node.type == "table_array_element":
            keys += (f"#{node.start_byte}",)
        if node.type == "string":
            document.add_quoted(keys, *node.byte_range)
        elif node.type == "array":
            document.step(len(keys))
            pending += reversed([((*keys, f"#{n}"), item) for n, item in enumerate(parts)])
        elif node.type in ("integer", "float", "boolean"):
            document.add_bytes(keys, *node.byte_range)
        else:
            if "table" in node.type:
                document.add_bytes(keys, node.start_byte, node.start_byte, TABLE)
            pending += ((keys, part) for part in reversed(parts))
    try:
        tomli.loads(document.text)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"it is not valid TOML: {error}") from error


def _keys(node: Node) -> Keys:
    last = []
    while node.type == "dotted_key":
        last.append(node.named_children[-1])
        node = node.named_children[0]
    return tuple(syntax.text_of(key).strip("\"'") for key in (node, *reversed(last)))
