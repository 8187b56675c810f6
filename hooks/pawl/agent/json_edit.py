"""Adds to a JSON file without disturbing its layout, its comments or the order of its keys."""

from __future__ import annotations

import json
import re
from typing import Any

from tree_sitter import Node

from pawl.text import syntax


def loads(text: str, *, allow_comments: bool) -> Any:
    source = bytearray(text.encode())
    if allow_comments:
        root = syntax.parse("json", bytes(source))
        for comment in syntax.captures("json", "(comment) @it", root).get("it", ()):
            source[comment.start_byte : comment.end_byte] = re.sub(rb".", b" ", comment.text or b"")
    return json.loads(source.decode())


def added(text: str, addition: dict[str, Any]) -> str:
    """`addition` is one chain of keys. Objects on it are merged, and a list gains its one item."""
    source = text.encode()
    node = syntax.items(syntax.parse("json", source))[0]
    value: Any = addition
    while node.type == "object":
        [(key, inner)] = value.items()
        existing = _value_of(node, key)
        if existing is None:
            break
        node, value = existing, inner
    return _appended(source, node, value).decode()


def _value_of(node: Node, key: str) -> Node | None:
    pairs = {json.loads(syntax.text_of(pair.children[0])): pair for pair in syntax.items(node)}
    return pairs[key].child_by_field_name("value") if key in pairs else None


def _appended(source: bytes, container: Node, value: object) -> bytes:
    """`source` with the members of `value` at the end of the container."""
    first_indent = re.search(rb'^[ \t]+(?=")', source, re.MULTILINE)
    unit = first_indent[0].decode() if first_indent else "  "
    line = source[source.rfind(b"\n", 0, container.start_byte) + 1 :]
    margin = line[: len(line) - len(line.lstrip())]
    new = json.dumps(value, indent=unit).encode()[1:].replace(b"\n", b"\n" + margin)
    members = syntax.items(container)
    # The comma follows the last member, and the new one follows any comment after that.
    tail = container.children[-2].end_byte
    comma_at, comma = (members[-1].end_byte, b",") if members else (tail, b"")
    return source[:comma_at] + comma + source[comma_at:tail] + new + source[container.end_byte :]
