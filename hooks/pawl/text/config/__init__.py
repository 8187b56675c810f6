"""Parsers that give a file as a flat list of values. Each syntax is a module with `read`."""

from __future__ import annotations

import re
from bisect import bisect_left
from importlib import import_module

from pawl.errors import CannotCheck
from pawl.text.config.value import PAD, Keys, Value

MAX_DEPTH = 100
MAX_VALUES = 100_000
_ESCAPED = {"n": "\n", "t": "\t", "\n": " "}


class Malformed(Exception):
    """The file is not valid in its syntax, so its tool cannot read a floor from it."""


class Document:
    """A file, and the values that its reader has found so far."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.source = text.encode()
        self.values: list[Value] = []
        self._steps = 0
        self._continuations = [found.start() for found in re.finditer(rb"[\x80-\xbf]", self.source)]

    def offset(self, byte: int) -> int:
        return byte - bisect_left(self._continuations, byte)

    def step(self, depth: int) -> None:
        """Counts work, which aliases and constants can multiply far beyond the file's size."""
        self._steps += 1
        if depth > MAX_DEPTH or self._steps > MAX_VALUES:
            limit = f"{MAX_DEPTH} levels" if depth > MAX_DEPTH else f"{MAX_VALUES:,} values"
            raise CannotCheck(
                f"{self.path} has more than the limit of {limit};"
                " simplify it, or add it to `exclude` in pawl's settings"
            )

    def add(self, keys: Keys, start: int, end: int, text: str | None = None) -> None:
        self.step(len(keys))
        written = self.text[start:end] if text is None else text
        self.values.append(Value(keys, written, self.path, start, end))

    def add_bytes(self, keys: Keys, start: int, end: int, text: str | None = None) -> None:
        self.add(keys, self.offset(start), self.offset(end), text)

    def add_quoted(self, keys: Keys, start: int, end: int) -> None:
        """Adds what stands between the quotes of the string from byte `start` to byte `end`."""
        start, end = self.offset(start), self.offset(end)
        width = 3 if self.text.startswith(('"""', "'''"), start, end - 3) else 1
        self.add(
            keys, start + width, end - width, unescaped(self.text[start + width : end - width])
        )


def unescaped(text: str) -> str:
    return re.sub(r"""\\([nt"'\\/\n])""", lambda one: PAD + _ESCAPED.get(one[1], one[1]), text)


def read(syntax: str, path: str, text: str) -> list[Value]:
    document = Document(path, text)
    import_module(f"{__name__}.{syntax}").read(document)
    return document.values
