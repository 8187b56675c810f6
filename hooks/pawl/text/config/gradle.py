"""Gradle's blocks and statements, in Groovy or Kotlin.

Build scripts use more of Groovy than its grammar knows. So the tree gives only the tokens,
which survive a syntax error, and blocks are told by their braces.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from pawl.text import syntax
from pawl.text.config import TABLE, ConfigFile, Keys

_STRINGS = ("string_literal", "character_literal", "multiline_string_literal")
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}
_DECLARATION = r"(?:(?:private|const|final|def|val|var|double|BigDecimal|int)\s+)*"
_STATEMENT = re.compile(rf"{_DECLARATION}([\w.]*?)(?:\.set)?(?:\s*:\s*\w+)?(?:\s*[=(]|\s|$)")
_TASK_LOOKUP = re.compile(r"\b(?:named|getByName)(?:<\w+>)?\(")
# Words that convert a value, and say nothing themselves.
_CONVERSION = re.compile(r"(?:to)?(?:BigDecimal|Double|Int)|new|as|valueOf|listOf|java|math|by")
_LOOKUP = re.compile(r"project|rootProject|ext|extra|(?:find|gradle)?[pP]roperty|toString|String")


def read(document: ConfigFile) -> None:
    blocks: list[Keys] = [()]
    open_brackets = [0]  # For each block that is open.
    statement: list[Node] = []
    for token in _tokens(syntax.grammar_for(document.path) or "groovy", document):
        if token.type == "{":
            blocks.append(_add_block(document, blocks[-1], statement, token))
            open_brackets.append(0)
            statement = []
            continue
        if token.type in ("}", ";") or (not open_brackets[-1] and _is_over(statement, token)):
            _add_statement(document, blocks[-1], statement)
            statement = []
        if token.type == "}" and len(blocks) > 1:
            blocks.pop()
            open_brackets.pop()
        elif token.type != ";":
            statement.append(token)
            open_brackets[-1] = max(0, open_brackets[-1] + _BRACKETS.get(token.type, 0))
    _add_statement(document, blocks[-1], statement)


def _is_over(statement: list[Node], next_token: Node) -> bool:
    """A line break ends a statement, unless its last token asks for more."""
    if not statement or statement[-1].type in ("=", ",", "."):
        return False
    return next_token.start_point[0] > statement[-1].end_point[0]


def _add_block(document: ConfigFile, parent: Keys, head: list[Node], brace: Node) -> Keys:
    """`tasks.named("a") {` and `tasks.a {` both give the keys `tasks`, `a`."""
    name = _TASK_LOOKUP.sub("", _text(document, head)).partition("(")[0]
    keys = (*parent, *re.findall(r"\w+", name)[-4:], f"#{brace.start_byte}")
    document.add_bytes(keys, brace.start_byte, brace.start_byte, TABLE)
    return keys


def _tokens(language: str, document: ConfigFile) -> Iterator[Node]:
    pending = [syntax.parse(language, document.source)]
    while pending:
        node = pending.pop()
        if node.type.endswith("comment") or node.start_byte == node.end_byte:
            continue
        if node.child_count and node.type not in _STRINGS:
            pending += reversed(node.children)
        else:
            yield node


def _text(document: ConfigFile, tokens: list[Node]) -> str:
    return document.source[tokens[0].start_byte : tokens[-1].end_byte].decode() if tokens else ""


def _add_statement(document: ConfigFile, block: Keys, tokens: list[Node]) -> None:
    """`a.b = 1`, `a.b(1, c = 2)`, `a.b 1` and `a.b.set(1)` all give values under `a`, `b`."""
    head = _STATEMENT.match(_text(document, tokens))
    if not head or not head[1]:
        return
    start = tokens[0].start_byte
    keys = (*block, *head[1].split("."), f"#{start}")
    arguments: list[list[Node]] = [[]]
    for token in tokens:
        if token.type == ",":
            arguments.append([])
        elif token.start_byte >= start + len(head[0].encode()):
            arguments[-1].append(token)
    for number, argument in enumerate(arguments):
        if len(argument) > 2 and argument[1].type == "=":
            _add_argument(document, (*keys, syntax.text_of(argument[0])), argument[2:], start)
        else:
            _add_argument(document, (*keys, f"#{number}"), argument, start)


def _add_argument(document: ConfigFile, keys: Keys, tokens: list[Node], start: int) -> None:
    """A name comes out as `${name}`, the way that Maven and Groovy's strings refer to one."""
    words = [(token, syntax.text_of(token)) for token in tokens if token.type not in "()[].?"]
    words = [(token, word) for token, word in words if not _CONVERSION.fullmatch(word)]
    meant = [(token, word) for token, word in words if not _LOOKUP.fullmatch(word)]
    if not meant:
        return document.add_bytes(keys, start, start, "true")
    token, word = meant[0]
    if len(meant) > 1:
        return document.add_bytes(keys, token.start_byte, meant[-1][0].end_byte)
    if number := re.fullmatch(r"(\d*\.?\d+)[dDfFgG]?", word):
        return document.add_bytes(keys, token.start_byte, token.start_byte + number.end(1))
    if word in ("true", "false"):
        return document.add_bytes(keys, *token.byte_range)
    if token.type in _STRINGS and not (len(words) > 1 and word[1].isalpha()):
        return document.add_quoted(keys, *token.byte_range)
    return document.add_bytes(keys, *token.byte_range, "${" + word.strip("\"'") + "}")
