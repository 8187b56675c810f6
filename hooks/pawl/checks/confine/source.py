"""Where a file's comments, strings and functions are. Offsets count characters."""

from __future__ import annotations

import re
from bisect import bisect
from functools import cached_property
from typing import TYPE_CHECKING

from pawl.checks.confine.options import CODE, COMMENTS, STRINGS
from pawl.text import syntax
from pawl.text.languages import Language, language_of
from pawl.text.paths import ending_of

if TYPE_CHECKING:
    from tree_sitter import Node

Span = tuple[int, int]

_BUILD_FILE = re.compile(r"(?i)(?:^|[/.])(?:(?:gnu)?make|just|docker|container)file$")
# Asking the tree about each of these is quicker than compiling a query.
_COMMENT_OPENER = re.compile(r"#|//|/\*|=begin")
# The grammars' names for the nodes of literal text. What is interpolated has nodes of its own.
_STRING_KIND = re.compile(
    r"(?<!here)string(?!_interp)|heredoc_(body|content)|nowdoc|escape_seq|regex|jsx_text|quoted_key"
    r"|(char|character|rune)_literal"
)
_FUNCTION_KIND = re.compile(r"(function|method|constructor)(_(declaration|definition|item))?$")
_MAX_FUNCTION_DEPTH = 30  # An outermost function is near the root, and some data nests very deep.
# With no grammar, a string is quoted text on one line. The "'" in "don't" starts none.
_QUOTED = r"""(?<!\\)"(?:\\.|[^"\\\n]){0,2000}"|(?<![\w\\])'(?:\\.|[^'\\\n]){0,2000}'"""
_TRIPLE_QUOTED = r"""(?:"{3}\n(?s:.*?)"{3}|'{3}\n(?s:.*?)'{3})"""
# Keeps out the "//" of a URL, the "#" of "$#" and the "/*" of a glob.
_NOT_INSIDE_A_WORD = r"(?<![\w:/*.$\\&-])"


def comment_markers(language: Language | None) -> list[str]:
    """What opens a comment in the language."""
    if not (language and language.comment):
        return []
    if language.comment in ("//", "--"):
        return [language.comment, "/*"]
    return [language.comment]


def ending_for(path: str) -> str:
    """What decides how the file is read. Build files have no ending, and comments as make has."""
    return "mk" if _BUILD_FILE.search(path) else ending_of(path)


def source_file(path: str, text: str) -> SourceFile:
    language = language_of(f"file.{ending_for(path)}", text[:256].encode())
    if language and language.grammar:
        return _ParsedFile(language, text)
    return SourceFile(language, text)


class SourceFile:
    """A file in a language with no grammar, read by its comment markers and its quotes."""

    def __init__(self, language: Language | None, text: str) -> None:
        self.language = language
        self.text = text

    def place_at(self, offset: int) -> str:
        if _is_within(self._comments, offset):
            return COMMENTS
        return STRINGS if self._is_in_string(offset) else CODE

    def function_at(self, offset: int) -> str | None:
        """The name of the outermost function around the offset."""
        return None

    @cached_property
    def without_comments(self) -> str:
        """The text, with everything but its comments at the same line and column."""
        pieces = []
        done = 0
        for start, end in self._comments:
            code = self.text[done:start]
            *upper_lines, last_line = self.text[start:end].split("\n")
            ends_its_line = self.text[end : end + 1] in ("", "\n")
            if upper_lines or ends_its_line:  # So that `$` matches right after the code.
                code = code.rstrip(" \t")
            pieces += [code, "\n" * len(upper_lines)]
            if not ends_its_line:
                pieces.append(" " * len(last_line))
            done = end
        return "".join(pieces) + self.text[done:]

    @cached_property
    def _comments(self) -> list[Span]:
        return self._tokens[COMMENTS]

    def _is_in_string(self, offset: int) -> bool:
        return _is_within(self._tokens[STRINGS], offset)

    @cached_property
    def _tokens(self) -> dict[str, list[Span]]:
        spans: dict[str, list[Span]] = {COMMENTS: [], STRINGS: []}
        if self.language:
            pattern = (
                f"(?P<{COMMENTS}>{_comment_pattern(self.language)})|{_TRIPLE_QUOTED}|{_QUOTED}"
            )
            for token in re.finditer(pattern, self.text):
                spans[token.lastgroup or STRINGS].append(token.span())
        return spans


class _ParsedFile(SourceFile):
    def __init__(self, language: Language, text: str) -> None:
        super().__init__(language, text)
        self._grammar = language.name

    @cached_property
    def _root(self) -> Node:
        # The tree counts bytes. With a letter for each wider character, they are characters too.
        return syntax.parse(self._grammar, re.sub(r"[^\0-\x7f]", "x", self.text).encode())

    def function_at(self, offset: int) -> str | None:
        leaf = self._root.descendant_for_byte_range(offset, offset)
        node: Node | None = self._root
        for _ in range(_MAX_FUNCTION_DEPTH):
            if not (node and leaf) or node == leaf:
                break
            name = node.child_by_field_name("name")
            if name and _FUNCTION_KIND.search(node.type):
                return self.text[name.start_byte : name.end_byte]
            node = node.child_with_descendant(leaf)
        return None

    @cached_property
    def _comments(self) -> list[Span]:
        comments = []
        offset = 0
        while opener := _COMMENT_OPENER.search(self.text, offset):
            comment = syntax.comment_at(self._root, opener.start())
            offset = opener.start() + 1
            if comment:
                comments.append(comment.byte_range)
                offset = comment.end_byte
        return comments

    def _is_in_string(self, offset: int) -> bool:
        node = self._root.named_descendant_for_byte_range(offset, offset + 1)
        return bool(node and _STRING_KIND.search(node.type))


def _comment_pattern(language: Language) -> str:
    marker = re.escape(language.comment)
    if language.comment_end:
        return rf"{marker}(?s:.*?)(?:{re.escape(language.comment_end)}|\Z)"
    if language.comment.isalpha():  # The "rem" of a batch file.
        marker = rf"(?i:{marker})\b"
    comment = f"{marker}.*"
    if "/*" in comment_markers(language):
        comment += r"|/\*(?s:.*?)(?:\*/|\Z)"
    return f"{_NOT_INSIDE_A_WORD}(?:{comment})"


def _is_within(spans: list[Span], offset: int) -> bool:
    following = bisect(spans, offset, key=lambda span: span[0])
    return following > 0 and offset < spans[following - 1][1]
