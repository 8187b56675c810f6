"""What every reader yields: a piece of text that knows its keys and its place."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

Keys = tuple[str, ...]

#: Stands in for quotes and escapes, so that an index into a value's text is one into its file.
PAD = "\0"
#: The text of a table, which has values under it rather than one of its own.
TABLE = "{}"
_NUMBER = re.compile(
    r"[\s\0]*([-+]?(?:\d[\d_]{0,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d\d?)?)\s*%?[\s\0]*"
)
_FALSE = ("false", "no", "off", "0", "", "null", "undefined", "~")


class Value(NamedTuple):
    #: The way to it from the top of its file. A key such as "#2" tells apart items of a list.
    keys: Keys
    text: str
    path: str
    #: Offsets in characters. They are equal for a value that is implied rather than written.
    start: int
    end: int

    @property
    def plain(self) -> str:
        return self.text.replace(PAD, "").strip()

    @property
    def names(self) -> Keys:
        return tuple(key for key in self.keys if not key.startswith("#"))

    @property
    def is_true(self) -> bool:
        """An expression may be true, and so counts."""
        return self.plain.lower() not in _FALSE

    @property
    def is_surely_true(self) -> bool:
        return self.plain.lower() in ("true", "yes", "on", "1")

    @property
    def is_written(self) -> bool:
        return self.end > self.start

    @property
    def digits(self) -> Value | None:
        """The number alone, when the value is one. A percent sign may follow it."""
        found = _NUMBER.fullmatch(self.text)
        return self.part(*found.span(1)) if found else None

    @property
    def number(self) -> Decimal | None:
        return Decimal(digits.text.replace("_", "")) if (digits := self.digits) else None

    def part(self, start: int, end: int | None = None) -> Value:
        text = self.text[start:end]
        start += self.start
        length = len(text) if self.is_written else 0
        return Value(self.keys, text, self.path, start, start + length)

    def implying(self, text: str) -> Value:
        return self._replace(text=text, end=self.start)

    def at(self, *keys: str) -> Value:
        return self._replace(keys=keys)


def groups(values: Iterable[Value], name: str) -> list[list[Value]]:
    """The values in each block, element or list item that is called `name`, keyed from there."""
    found: dict[Keys, list[Value]] = {}
    for value in values:
        if name in value.keys[:-1]:
            cut = value.keys.index(name) + 2
            found.setdefault(value.keys[:cut], []).append(value.at(*value.keys[cut:]))
    return list(found.values())


def fields(values: Iterable[Value]) -> dict[str, Value]:
    """The values directly in a group, by name."""
    return {names[0]: value for value in values if len(names := value.names) == 1}
