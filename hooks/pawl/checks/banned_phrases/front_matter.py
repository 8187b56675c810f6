"""The values in a task file's front matter, as passages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

import yaml

from pawl.checks.banned_phrases.prose import Passage
from pawl.text.markdown import Piece

_MAX_BRACKETS = 1000  # PyYAML takes time in the square of their depth.
_LINE = re.compile(r"""(?m)^[ \t-]*+(?!#)(?:([\w-]+):(?:[ \t]+|$))?(.*)""")


def value_passages(text: str, offset: int) -> Iterator[Passage]:
    """`text` is the YAML, which starts at byte `offset` of the file."""
    # Real plans have unquoted colons. When the YAML does not parse, its lines still count.
    values = [(line[1] or "", *line.span(2)) for line in _LINE.finditer(text)]
    if text.count("[") + text.count("{") <= _MAX_BRACKETS:
        with suppress(yaml.YAMLError):
            values = list(_yaml_values(text))
    offsets = list(accumulate((len(character.encode()) for character in text), initial=offset))
    for key, start, end in values:
        quote = text[start : start + 1]
        if quote in ("'", '"') and end - start > 1 and text[end - 1] == quote:
            start, end = start + 1, end - 1
        # Each escape is a piece of its own, so that the text after it keeps its place.
        escape = {"'": "''", '"': r"\\."}.get(quote, r"\Z.")
        pieces = [
            Piece("text", _unescaped(part), offsets[part.start()], offsets[part.end()])
            for part in re.compile(rf"(?s)({escape})|(?:(?!{escape}).)+").finditer(text, start, end)
        ]
        yield Passage(pieces, key)


def _unescaped(part: re.Match[str]) -> str:
    return part[0] if not part[1] else " " if part[1][1] in "nt\n" else part[1][1]


def _yaml_values(text: str) -> Iterator[tuple[str, int, int]]:
    key, is_key = "", False
    for token in yaml.scan(text, yaml.SafeLoader):
        if isinstance(token, yaml.ScalarToken):
            if is_key:
                key = token.value
            elif token.start_mark and token.end_mark:
                yield key, token.start_mark.index, token.end_mark.index
        is_key = isinstance(token, yaml.KeyToken)
