"""What a grammar tells about a file: where its comments are, and which function holds a place."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from pawl.text import syntax
from pawl.text.languages import interpreter_tags

if TYPE_CHECKING:
    from tree_sitter import Node

# Asking the tree about each of these is quicker than compiling a query.
_COMMENT_OPENER = re.compile(rb"#|//|/\*|=begin")
_FUNCTION_KIND = re.compile(r"(function|method|constructor)(_(declaration|definition|item))?$")
_SCRIPT_ENDINGS = {"sh": "sh", "bash": "sh", "python": "py", "ruby": "rb", "javascript": "js"}


class Source:
    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._data = text.encode()

    @cached_property
    def _root(self) -> Node | None:
        language = syntax.grammar_for(self._path) or _script_language(self._data)
        return syntax.parse(language, self._data) if language else None

    def without_comments(self) -> str:
        """The text, with everything but its comments at the same line and column."""
        data, kept, done = self._data, [], 0
        while self._root and (opener := _COMMENT_OPENER.search(data, done)):
            comment = syntax.comment_at(self._root, opener.start())
            start, end = comment.byte_range if comment else (opener.start() + 1,) * 2
            code = data[done:start]
            *upper_lines, last_line = data[start:end].decode(errors="replace").split("\n")
            ends_line = data[end : end + 1] in (b"", b"\n")
            kept.append(code.rstrip(b" \t") if upper_lines or ends_line else code)
            kept.append(b"\n" * len(upper_lines) + b" " * (0 if ends_line else len(last_line)))
            done = end
        return b"".join((*kept, data[done:])).decode(errors="replace")

    def function_at(self, line: int, column: int) -> str | None:
        """The name of the outermost function around a place."""
        point = (line - 1, column - 1)
        node = self._root
        leaf = node and node.descendant_for_point_range(point, point)
        while node and leaf and node != leaf:
            if _FUNCTION_KIND.search(node.type) and (name := node.child_by_field_name("name")):
                return syntax.text_of(name)
            node = node.child_with_descendant(leaf)
        return None


def _script_language(data: bytes) -> str | None:
    tags = interpreter_tags(data)
    endings = (ending for tag, ending in _SCRIPT_ENDINGS.items() if tag in tags)
    return syntax.grammar_for(f".{next(endings, '')}")
