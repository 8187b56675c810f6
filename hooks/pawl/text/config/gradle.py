"""Gradle's blocks and statements, in Groovy or Kotlin.

Build scripts use more of Groovy than its grammar knows. So the tree gives only the tokens,
which survive a syntax error, and blocks are told by their braces.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from pawl.text import syntax
from pawl.text.config import TABLE, Document, Keys

_STRINGS = ("string_literal", "character_literal", "multiline_string_literal")
_DECLARATION = r"(?:(?:private|const|final|def|val|var|double|BigDecimal|int)\s+)*"
_STATEMENT = re.compile(rf"{_DECLARATION}([\w.]*?)(?:\.set)?(?:\s*:\s*\w+)?(?:\s*[=(]|\s|$)")
_TASK_LOOKUP = re.compile(r"\b(?:named|getByName)(?:<\w+>)?\(")
# Words that convert a value, and say nothing themselves.
_CONVERSION = re.compile(r"(?:to)?(?:BigDecimal|Double|Int)|new|as|valueOf|listOf|java|math|by")
_LOOKUP = re.compile(r"project|rootProject|ext|extra|(?:find|gradle)?[pP]roperty|toString|String")


def read(document: Document) -> None:
    blocks: list[Keys] = [()]
    statement: list[Node] = []
    brackets = [0]  # How many are open in each block.
    for token in _tokens(syntax.grammar_for(document.path) or "groovy", document):
        continues = brackets[-1] or (statement and statement[-1].type in ("=", ",", "."))
        starts_line = statement and token.start_point[0] > statement[-1].end_point[0]
        if token.type == "{":
            head = _TASK_LOOKUP.sub("", _text(document, statement)).partition("(")[0]
            blocks.append((*blocks[-1], *re.findall(r"\w+", head)[-4:], f"#{token.start_byte}"))
            document.add_bytes(blocks[-1], token.start_byte, token.start_byte, TABLE)
            brackets.append(0)
            statement = []
            continue
        if token.type in ("}", ";") or (starts_line and not continues):
            _add_statement(document, blocks[-1], statement)
            statement = []
        if token.type == "}" and len(blocks) > 1:
            blocks.pop()
            brackets.pop()
        elif token.type != ";":
            statement.append(token)
            brackets[-1] = max(0, brackets[-1] + (token.type in "([") - (token.type in ")]"))
    _add_statement(document, blocks[-1], statement)


def _tokens(language: str, document: Document) -> Iterator[Node]:
    pending = [syntax.parse(language, document.source)]
    while pending:
        node = pending.pop()
        if node.type.endswith("comment") or node.start_byte == node.end_byte:
            continue
        if node.child_count and node.type not in _STRINGS:
            pending += reversed(node.children)
        else:
            yield node


def _text(document: Document, tokens: list[Node]) -> str:
    return document.source[tokens[0].start_byte : tokens[-1].end_byte].decode() if tokens else ""


def _add_statement(document: Document, block: Keys, tokens: list[Node]) -> None:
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


def _add_argument(document: Document, keys: Keys, tokens: list[Node], start: int) -> None:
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
