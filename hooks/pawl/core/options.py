"""Typed settings. A check declares a `Table` whose attributes are options:

    class Options(Table):
        paths = GlobList("The files to read.").optional()
        max_lines = PositiveInteger("The longest file.", default=400)

Each option validates what the user wrote and describes itself as JSON schema. The attribute
`max_lines` is the key `max-lines`, and `except_` is `except`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from pawl.errors import CannotCheck
from pawl.text.globs import Globs, fault_in
from pawl.text.names import did_you_mean
from pawl.text.patterns import UserPattern

T = TypeVar("T")
U = TypeVar("U")
SomeTable = TypeVar("SomeTable", bound="Table")


class Option(ABC, Generic[T]):
    """`default` is written as a user would write it. With none, the key is required."""

    #: The TOML types that it accepts, and their name in an error message.
    types: tuple[type, ...] = (str,)
    wanted = "a string"

    def __init__(self, about: str = "", *, default: object = None) -> None:
        self.about = about
        self.default = default
        self.required = default is None

    if TYPE_CHECKING:  # A parsed table holds values under its options' names.

        def __get__(self, table: Table, owner: type) -> T: ...

    def optional(self) -> Option[T | None]:
        """Lets the key be left out, which makes its value None."""
        self.required = False
        return cast("Option[T | None]", self)

    def parse(self, value: object, where: str) -> T:
        if type(value) not in self.types:
            raise CannotCheck(f"{where} must be {self.wanted}, not {str(value)[:40]!r}")
        return self.convert(value, where)

    @abstractmethod
    def convert(self, value: Any, where: str) -> T:
        """The parsed form of a value of the right type. `where` names it in errors."""

    def shape(self) -> dict[str, object]:
        """The JSON schema of the value."""
        return {"type": "string", "pattern": r"\S"}

    def json_schema(self) -> dict[str, object]:
        schema: dict[str, object] = {}
        if self.about:
            schema["description"] = self.about
        if self.default is not None:
            schema["default"] = self.default
        return schema | self.shape()


class Flag(Option[bool]):
    types = (bool,)
    wanted = "true or false"

    def convert(self, value: bool, where: str) -> bool:
        return value

    def shape(self) -> dict[str, object]:
        return {"type": "boolean"}


class PositiveNumber(Option[float]):
    types: tuple[type, ...] = (int, float)
    wanted = "a number"

    def convert(self, value: float, where: str) -> float:
        if not 0 < value < float("inf"):
            raise CannotCheck(f"{where} must be a number above 0, not {value}")
        return value

    def shape(self) -> dict[str, object]:
        return {"type": "number", "exclusiveMinimum": 0}


class PositiveInteger(Option[int]):
    types = (int,)
    wanted = "a whole number"

    def convert(self, value: int, where: str) -> int:
        return int(PositiveNumber().convert(value, where))

    def shape(self) -> dict[str, object]:
        return {"type": "integer", "minimum": 1}


class Text(Option[str]):
    def convert(self, value: str, where: str) -> str:
        if not value.strip():
            raise CannotCheck(f"{where} is empty; fill it in or remove it")
        return value


class Choice(Option[str]):
    def __init__(self, choices: Iterable[str], about: str = "", *, default: object = None) -> None:
        super().__init__(about, default=default)
        self.choices = list(choices)

    def convert(self, value: str, where: str) -> str:
        if value not in self.choices:
            raise CannotCheck(f"{where} cannot be '{value}'; {did_you_mean(value, self.choices)}")
        return value

    def shape(self) -> dict[str, object]:
        return {"enum": self.choices}


class FilePath(Option[str]):
    """One file, relative to the root."""

    def convert(self, value: str, where: str) -> str:
        parts = [part for part in value.replace("\\", "/").split("/") if part != "."]
        leaves_the_tree = any(part.lower() in ("", "..", ".git") for part in parts)
        if not parts or leaves_the_tree or ":" in parts[0]:
            raise CannotCheck(f"{where} must be a file's path from the repository's root: {value}")
        return "/".join(parts)


class Pattern(Option[UserPattern]):
    """A regular expression. It is compiled when its check runs, since that import is slow."""

    def convert(self, value: str, where: str) -> UserPattern:
        return UserPattern(Text().convert(value, where), where)


class Glob(Option[Globs]):
    def convert(self, value: str, where: str) -> Globs:
        fault = fault_in(Text().convert(value, where))
        if fault:
            raise CannotCheck(f"{where}: '{value}' is not a valid glob: {fault}")
        return Globs([value])


class ListOf(Option[list[T]]):
    types = (list,)
    wanted = "a list"

    def __init__(self, item: Option[T], about: str = "", *, default: object = None) -> None:
        super().__init__(about, default=default)
        self._item = item
        if isinstance(item, TableOf):
            self.wanted = "a list of tables, each under a [[double-bracketed]] heading"

    def convert(self, value: list[object], where: str) -> list[T]:
        items = []
        for number, item in enumerate(value, 1):
            name = item.get("name") if isinstance(item, dict) else None
            label = f'{where} "{name}"' if isinstance(name, str) else f"{where}[{number}]"
            items.append(self._item.parse(item, label))
        return items

    def shape(self) -> dict[str, object]:
        return {"type": "array", "items": self._item.json_schema()}


class GlobList(Option[Globs]):
    types = (list,)
    wanted = "a list"

    def convert(self, value: list[object], where: str) -> Globs:
        items = ListOf(Glob()).convert(value, where)
        return Globs(item.globs[0] for item in items)

    def shape(self) -> dict[str, object]:
        return ListOf(Glob()).shape()


class Either(Option[T | U]):
    """One of two kinds, told apart by their TOML types."""

    def __init__(self, first: Option[T], second: Option[U]) -> None:
        super().__init__()
        self._first = first
        self._second = second
        self.types = first.types + second.types
        self.wanted = f"{first.wanted} or {second.wanted}"

    def convert(self, value: object, where: str) -> T | U:
        if type(value) in self._first.types:
            return self._first.parse(value, where)
        return self._second.parse(value, where)

    def shape(self) -> dict[str, object]:
        return {"anyOf": [self._first.shape(), self._second.shape()]}


class Table:
    """A parsed TOML table. Subclasses declare its keys."""

    def fault(self) -> str | None:
        """What is wrong between its keys, if anything."""
        return None

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)!r})"


class TableOf(Option[SomeTable]):
    types = (dict,)
    wanted = "a table"

    def __init__(self, table: type[SomeTable]) -> None:
        super().__init__(default={})
        self._table = table
        #: The attribute and the option behind each key.
        self._fields: dict[str, tuple[str, Option[Any]]] = {}
        for declaring in reversed(table.__mro__):
            for attribute, option in vars(declaring).items():
                if isinstance(option, Option):
                    key = attribute.strip("_").replace("_", "-")
                    self._fields[key] = (attribute, option)

    def convert(self, value: dict[str, object], where: str) -> SomeTable:
        for key in value:
            if key not in self._fields:
                advice = did_you_mean(key, self._fields)
                raise CannotCheck(f"{where}: unknown key '{key}'; {advice}")
        table = self._table()
        for key, (attribute, option) in self._fields.items():
            if option.required and key not in value:
                raise CannotCheck(f"{where}: '{key}' is missing; add it")
            given = value.get(key, option.default)
            parsed = None if given is None else option.parse(given, f"{where}.{key}")
            setattr(table, attribute, parsed)
        fault = table.fault()
        if fault:
            raise CannotCheck(f"{where}: {fault}")
        return table

    def shape(self) -> dict[str, object]:
        return table_schema({key: option for key, (_, option) in self._fields.items()})


def table_schema(fields: dict[str, Option[Any]]) -> dict[str, object]:
    schema: dict[str, object] = {
        "type": "object",
        "properties": {key: option.json_schema() for key, option in fields.items()},
    }
    required = [key for key, option in fields.items() if option.required]
    if required:
        schema["required"] = required
    return schema | {"additionalProperties": False}


def patterns_in(value: object) -> Iterator[UserPattern]:
    """Every pattern in a parsed value, at any depth."""
    if isinstance(value, UserPattern):
        yield value
    elif isinstance(value, Table):
        yield from patterns_in(list(vars(value).values()))
    elif isinstance(value, list):
        for item in value:
            yield from patterns_in(item)
