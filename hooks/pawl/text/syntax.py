"""Source code as tree-sitter trees. Nothing heavy is imported until a file is parsed."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING

from pawl.errors import CannotCheck, PawlError
from pawl.text.languages import LANGUAGES, language_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Parser, Query

_COMMENT_KINDS = ("comment", "line_comment", "block_comment", "multiline_comment")
# Each token costs the parser up to 300 bytes, and it crashes when memory runs out.
MAX_TOKENS = 1_000_000


def grammar_for(path: str, data: bytes = b"") -> str | None:
    """The name of the file's language, if pawl can parse it."""
    language = language_of(path, data)
    return language.name if language and language.grammar else None


@cache
def grammar(language: str) -> Language:
    from tree_sitter import Language

    module, _, function = LANGUAGES[language].grammar.partition(":")
    try:
        return Language(getattr(import_module(module), function or "language")())
    except ImportError as error:
        raise PawlError(f"the grammar {module} is missing; install pawl-hooks again") from error


def parse(language: str, source: bytes) -> Node:
    """The root of the tree for UTF-8 `source`. Syntax errors become ERROR nodes."""
    if len(source) > MAX_TOKENS:
        tokens = re.finditer(rb"[\w\x80-\xff]+|\S", source)
        if next(islice(tokens, MAX_TOKENS, None), None):
            raise CannotCheck(
                f"its code has more than the limit of {MAX_TOKENS:,} tokens;"
                " split it, or add it to `exclude` in pawl's settings"
            )
    return _parser(language).parse(source).root_node


@cache
def _parser(language: str) -> Parser:
    from tree_sitter import Parser

    return Parser(grammar(language))


@cache
def _query(language: str, query: str) -> Query:
    from tree_sitter import Query

    return Query(grammar(language), query)


def captures(language: str, query: str, node: Node) -> dict[str, list[Node]]:
    """The nodes that a tree-sitter query captures under `node`, by capture name, in no order."""
    from tree_sitter import QueryCursor

    return QueryCursor(_query(language, query)).captures(node)


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, name: str) -> str:
    """The text of the child in the field `name`. Empty when there is none."""
    return text_of(node.child_by_field_name(name))


def items(node: Node | None) -> list[Node]:
    """The members of a list of arguments, pairs or the like, less the comments among them."""
    children = node.named_children if node else ()
    return [child for child in children if child.type not in _COMMENT_KINDS]


def comment_at(root: Node, offset: int) -> Node | None:
    """The comment that holds the byte at `offset`, if one does."""
    node = root.named_descendant_for_byte_range(offset, offset + 1)
    if node and node.type.endswith("doc_comment"):
        node = node.parent
    return node if node and node.type in _COMMENT_KINDS else None
