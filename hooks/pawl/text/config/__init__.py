"""Configuration files as flat lists of values, each with its keys and its place in the file.

    >>> [value[:2] for value in read("yaml", "a.yml", "steps: [build]")]
    [((), '{}'), (('steps',), '{}'), (('steps', '#0'), 'build')]

Nothing is run or constructed. There is a module for each syntax, imported when it is needed.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from decimal import Decimal
from importlib import import_module
from typing import NamedTuple

from pawl.errors import CannotCheck

Keys = tuple[str, ...]
#: Given a file's path and the name by which it refers to another, that one's path and text.
OpenFile = Callable[[str, str], tuple[str, str] | None]

#: Stands in for the extra characters of an escape, so that an index into a value's text, plus
#: its `start`, is an index into the file.
PAD = "\0"
#: The text of a mapping or a list, which has values under it rather than one of its own.
TABLE = "{}"
#: The first key of what is in a JavaScript constant that no statement of its file uses.
UNUSED = "#unused"
MAX_DEPTH = 100
MAX_VALUES = 100_000

_READERS = {
    "gradle": ("gradle", "read"),
    "ini": ("ini", "read"),
    "javascript": ("javascript", "read"),
    "json": ("javascript", "read_json"),
    "python": ("python", "read"),
    "ruby": ("ruby", "read"),
    "toml": ("toml", "read"),
    "xml": ("xml", "read"),
    "yaml": ("yaml", "read"),
}
_NUMBER = re.compile(
    r"[\s\0]*+([-+]?(?:\d[\d_]{0,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d\d?)?)\s*+%?[\s\0]*+"
)
_FALSE = ("false", "no", "off", "0", "", "null", "undefined", "~")
_ESCAPE = re.compile(r"""\\[nt"'\\/\n]|\\u[0-9a-fA-F]{4}""")
_ESCAPED = {"n": "\n", "t": "\t", "\n": " "}


class Malformed(Exception):
    """The file is not valid in its syntax. The message completes "cannot read FILE: "."""


class Value(NamedTuple):
    #: The way to it from the top of its file. The items of a list are "#0", "#1" and so on. In
    #: syntaxes where a name may repeat, such as XML, a key that starts with "#" follows it.
    keys: Keys
    #: What is written, without its quotes. It is as long as its place in the file, or is TABLE.
    text: str
    path: str
    #: Offsets in characters. They are equal for a value that is implied rather than written.
    #: In JSON and YAML, those of a mapping or a list span all of it, with any brackets.
    start: int
    end: int

    @property
    def plain(self) -> str:
        """The text as a parser would give it, less the space around it."""
        return self.text.replace(PAD, "").strip()

    @property
    def names(self) -> Keys:
        """Its keys, less those that only number it."""
        return tuple([key for key in self.keys if key[:1] != "#"])

    @property
    def place(self) -> tuple[str, int]:
        """What tells it from every other value that is written."""
        return self.path, self.start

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
        found = _NUMBER.fullmatch(self.text)
        return Decimal(found[1].replace("_", "")) if found else None

    def part(self, start: int, end: int | None = None) -> Value:
        """A slice of the text, with its own place."""
        text = self.text[start:end]
        start += self.start
        length = len(text) if self.is_written else 0
        return Value(self.keys, text, self.path, start, start + length)

    def implying(self, text: str) -> Value:
        """A value that is not written, but follows from this one."""
        return Value(self.keys, text, self.path, self.start, self.start)

    def at(self, *keys: str) -> Value:
        """The same value under other keys."""
        return Value(keys, self.text, self.path, self.start, self.end)


def read(syntax: str, path: str, text: str, open_file: OpenFile | None = None) -> list[Value]:
    """Every value, each table before what it holds. Raises Malformed, or CannotCheck at a limit.

    With `open_file`, what JavaScript or Python imports is read from the file that defines it.
    """
    module, function = _READERS[syntax]
    document = ConfigFile(path, text, open_file)
    getattr(import_module(f"{__name__}.{module}"), function)(document)
    return document.values


def members(values: Iterable[Value], keys: Keys) -> list[Value]:
    """The values directly in the mapping or list at `keys`."""
    return [value for value in values if value.keys and value.keys[:-1] == keys]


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
    return {value.names[0]: value for value in values if len(value.names) == 1}


# For the readers


class ConfigFile:
    """A file, and the values that its reader has found so far."""

    def __init__(self, path: str, text: str, open_file: OpenFile | None) -> None:
        self.path = path
        self.text = text
        self.source = text.encode()
        self.values: list[Value] = []
        self._open_file = open_file
        self._steps = 0
        # Where UTF-8 has a byte that starts no character.
        self._continuations = [found.start() for found in re.finditer(rb"[\x80-\xbf]", self.source)]

    def imported(self, name: str) -> ConfigFile | None:
        """The file that this one imports by that name. Its values join this one's."""
        opened = self._open_file(self.path, name) if self._open_file else None
        if opened is None:
            return None
        document = ConfigFile(*opened, self._open_file)
        document.values = self.values
        return document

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
        start, end = start + width, end - width
        self.add(keys, start, end, unescaped(self.text[start:end]))


def unescaped(text: str) -> str:
    """The text with each escape replaced by padding and the character that it stands for."""
    return _ESCAPE.sub(_padded_character, text)


def _padded_character(escape: re.Match[str]) -> str:
    code = escape[0][1:]
    if not code.startswith("u"):
        return PAD + _ESCAPED.get(code, code)
    number = int(code[1:], 16)
    is_surrogate = 0xD800 <= number <= 0xDFFF  # Half a character cannot be printed or stored.
    return escape[0] if is_surrogate else chr(number).rjust(len(escape[0]), PAD)
