"""Source code as tree-sitter trees. Nothing heavy is imported until a file is parsed."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from pawl.errors import CannotCheck
from pawl.text.paths import ending_of

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Parser, Query

# A language's grammar package, the function in it, and the endings of its files.
_GRAMMARS = {
    "bash": ("tree_sitter_bash", "language", "sh bash"),
    "go": ("tree_sitter_go", "language", "go"),
    "groovy": ("tree_sitter_groovy", "language", "groovy gradle"),
    "java": ("tree_sitter_java", "language", "java"),
    "javascript": ("tree_sitter_javascript", "language", "js jsx mjs cjs"),
    "json": ("tree_sitter_json", "language", ""),
    "kotlin": ("tree_sitter_kotlin", "language", "kt kts"),
    "php": ("tree_sitter_php", "language_php", "php"),
    "python": ("tree_sitter_python", "language", "py pyi"),
    "ruby": ("tree_sitter_ruby", "language", "rb"),
    "rust": ("tree_sitter_rust", "language", "rs"),
    "toml": ("tree_sitter_toml", "language", "toml"),
    "tsx": ("tree_sitter_typescript", "language_tsx", "tsx"),
    "typescript": ("tree_sitter_typescript", "language_typescript", "ts mts cts"),
}
_BY_ENDING = {end: name for name, (*_, ends) in _GRAMMARS.items() for end in ends.split()}
_COMMENT_KINDS = ("comment", "line_comment", "block_comment")


def language_of(path: str) -> str | None:
    return _BY_ENDING.get(ending_of(path))


@cache
def grammar(language: str) -> Language:
    from importlib.machinery import PathFinder
    from importlib.util import find_spec, module_from_spec

    from tree_sitter import Language

    package, function, _ = _GRAMMARS[language]
    # Only the wheel's extension is loaded. Its __init__ imports importlib.resources for files
    # that pawl never reads, which would be a fifth of a commit's time.
    wheel = find_spec(package)
    spec = wheel and PathFinder.find_spec(f"{package}._binding", wheel.submodule_search_locations)
    if spec is None:
        raise CannotCheck(f"the grammar {package} is missing; install pawl-hooks again")
    return Language(getattr(module_from_spec(spec), function)())


def parse(language: str, source: bytes) -> Node:
    """The root of the tree for UTF-8 `source`. Syntax errors become ERROR nodes."""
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
