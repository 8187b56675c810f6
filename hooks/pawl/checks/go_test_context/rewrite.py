"""Replaces calls in a file, and leaves it as gofmt would."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from tree_sitter import Node

from pawl.checks.go_test_context.code import Code
from pawl.checks.go_test_context.scopes import field
from pawl.text.syntax import captures, items, text_of

# What a dot import of the package declares.
_EXPORTED = (
    "AfterFunc Background CancelCauseFunc CancelFunc Canceled Cause Context DeadlineExceeded TODO"
    " WithCancel WithCancelCause WithDeadline WithDeadlineCause WithTimeout WithTimeoutCause"
    " WithValue WithoutCancel"
)
#: The lines of a file, by number from 0. Removed ones are left out.
Rows = dict[int, bytes]


def rewritten(code: Code, replacements: Mapping[Node, str]) -> bytes:
    calls = {call: text for call, text in replacements.items() if b"\n" not in (call.text or b"")}
    if not calls:
        return code.source
    edits = calls | dict.fromkeys(_unused_imports(code, set(calls)), "")
    before = code.source.split(b"\n")
    rows = dict(enumerate(before))
    for node in sorted(edits, key=lambda node: -node.start_byte):
        if edits[node]:
            (row, start), (_, end) = node.start_point, node.end_point
            rows[row] = rows[row][:start] + edits[node].encode() + rows[row][end:]
        else:
            _remove(rows, node)
    _realign_comments(code, before, rows)
    return b"\n".join(rows.values())


def _unused_imports(code: Code, replaced: set[Node]) -> Iterator[Node]:
    for name, spec in code.imports["context"].items():
        words = _EXPORTED.split() if name == "." else [name]
        mentions = (mention for word in words for mention in code.mentions(word))
        uses = [mention for mention in mentions if _is_import(code, mention, name == ".")]
        if uses and all(replaced.intersection(code.ancestors(use)) for use in uses):
            parent = code.ancestors(spec)[0]
            if parent.type == "import_declaration":
                yield parent
            else:
                yield spec if len(items(parent)) > 1 else code.ancestors(parent)[0]


def _is_import(code: Code, mention: Node, is_dotted: bool) -> bool:
    """Whether the mention is a use of an imported name."""
    parent, *above = code.ancestors(mention)
    if code.local(text_of(mention), mention):
        return False
    if parent.type in ("selector_expression", "qualified_type"):
        return parent.named_child(0) == mention
    is_key = bool(above) and field(above[0], "key") == parent and text_of(mention) == "Context"
    return is_dotted and mention.type != "field_identifier" and not is_key


def _remove(rows: Rows, node: Node) -> None:
    """Removes an import with its own comment, and a blank line that this would leave over."""
    (first, start), (last, end) = node.start_point, node.end_point
    rest = rows[first][:start] + re.sub(rb"^[ \t]*;", b"", rows[last][end:])
    for row in range(first + 1, last + 1):
        del rows[row]
    if not re.fullmatch(rb"\s*(?://.*|/\*.*\*/\s*)?", rest):
        rows[first] = rest
        return
    del rows[first]
    above, below = rows.get(first - 1, b"").strip(), rows.get(last + 1, b"").strip()
    if not below and (not above or above == b"import ("):
        rows.pop(last + 1, None)
    elif not above and below == b")":
        del rows[first - 1]


def _realign_comments(code: Code, before: list[bytes], rows: Rows) -> None:
    """gofmt lines up the trailing comments of adjacent lines, one space past the longest."""
    found = captures("go", "(comment) @comment", code.root).get("comment", ())
    lengths = {
        row: len(before[row]) - column
        for row, column in sorted(tuple(comment.start_point) for comment in found)
        if row in rows and before[row][:column].strip()
    }

    def column(row: int) -> tuple[int, int] | None:
        if row not in lengths:
            return None
        return len(before[row]) - len(before[row].lstrip()), _width(before[row][: -lengths[row]])

    for place, group in groupby(list(rows), column):
        block = list(group)
        touched = any(rows[n] != before[n] or {n - 1, n + 1} - rows.keys() for n in block)
        if place and touched:
            statements = {row: rows[row][: -lengths[row]].rstrip() for row in block}
            widest = max(map(_width, statements.values()))
            for row, statement in statements.items():
                gap = b" " * (widest - _width(statement) + 1)
                rows[row] = statement + gap + rows[row][-lengths[row] :]


def _width(text: bytes) -> int:
    return len(text.decode(errors="replace"))
