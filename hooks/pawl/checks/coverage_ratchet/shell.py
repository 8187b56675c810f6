"""Splits a script into commands whose words keep their place. Nothing is run."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pawl.text.config import PAD, Value

_TEMPLATE = re.compile(r"\{\{[^{}\n]*\}\}|\$\((?:shell|cat) [^()\n]*\)")
_COMMENT_LINE = re.compile(r"(?m)^[ \t@]*#.*")
_PRINTED = re.compile(r"""(?ms)^[ \t]*cat\b[^\n|]*<<-? ?["']?(\w+)[^\n|]*$.{0,20000}?^\s*\1$""")
_DEFAULT_ARGUMENTS = re.compile(r"\{posargs:((?:[^{}]|\{[^{}]*\})*)\}")  # Of tox.
_CONTINUATION = re.compile(r"(?:\\|(?<= )[`^])[ \t]*\n")
_OPERATORS = ";&|"
_MAX_LINE = 20_000


class Command(NamedTuple):
    words: list[Value]
    #: The operator that follows it, such as `||`.
    then: str = ""


def logical_lines(script: Value) -> Iterator[Value]:
    """Lines with their continuations joined. A template's spaces no longer part words."""
    text = script.text
    for unread in (_PRINTED, _COMMENT_LINE, _CONTINUATION):
        text = unread.sub(lambda found: " " * len(found[0]), text)
    text = _DEFAULT_ARGUMENTS.sub(lambda found: f"{found[1]} ".rjust(len(found[0])), text)
    text = _TEMPLATE.sub(lambda found: re.sub(r"[ |&'\"]", PAD, found[0]), text)
    joined = script._replace(text=text)
    for line in re.finditer(r"\S.*", text):
        yield joined.part(line.start(), min(line.end(), line.start() + _MAX_LINE))


def commands(line: Value) -> Iterator[Command]:
    words: list[Value] = []
    for word in _words(line):
        if word.text.strip(_OPERATORS):
            words.append(_without_brackets(word))
        elif words:
            yield Command(words, word.text)
            words = []
    if words:
        yield Command(words)


def _words(line: Value) -> Iterator[Value]:
    """The words before any comment. Quotes inside a word become padding."""
    lexer = shlex.shlex(line.text, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    cursor = 0
    with suppress(ValueError):  # A quote that closes on a later line.
        for token in filter(None, lexer):
            start = cursor = line.text.index(token[0], cursor)
            if token[0] == "#" and line.text[start - 1 : start] not in ("'", '"'):
                return
            text = ""
            for character in token:
                found = line.text.index(character, cursor)
                text, cursor = text + PAD * (found - cursor) + character, found + 1
            if token.strip(PAD):
                yield line.part(start, cursor)._replace(text=text)


def _without_brackets(word: Value) -> Value:
    """`(cd`, `x=$(pytest` and `90)` open or close a subshell."""
    excess = word.text.count("(") - word.text.count(")")
    if excess > 0 and " " not in word.text:
        return word.part(word.text.rindex("(") + 1)
    return word.part(0, len(word.text.rstrip(")"))) if excess < 0 else word
