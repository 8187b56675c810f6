"""The kinds of value that settings hold. Each validates a value and describes itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from pawl.errors import CannotCheck
from pawl.text.globs import Globs, fault_in
from pawl.text.patterns import UserPattern

if TYPE_CHECKING:
    from typing import Any

    Options = dict[str, Any]


def nearest(word: str, choices: Iterable[str]) -> str:
    """Advice for a name that is not among `choices`."""
    from difflib import get_close_matches

    choices = list(choices)
    close = get_close_matches(word.lower().replace("_", "-"), choices, n=1, cutoff=0.5)
    return f"did you mean '{close[0]}'?" if close else f"use one of: {', '.join(choices)}"


class Option(ABC):
    """`default` is written as a user would write it. With no default, the value is None."""

    types: tuple[type, ...]
    wanted: str

    def __init__(self, about: str = "", *, default: object = None, required: bool = False) -> None:
        self.about = about
        self.default = default
        self.required = required

    def parse(self, value: object, where: str) -> Any:
        if type(value) not in self.types:
            raise CannotCheck(f"{where} must be {self.wanted}, not {str(value)[:40]!r}")
        return self.convert(value, where)

    def convert(self, value: Any, where: str) -> Any:
        return value

    @abstractmethod
    def shape(self) -> dict[str, object]:
        """The JSON schema of the value."""

    def json_schema(self) -> dict[str, object]:
        extras = {"description": self.about or None, "default": self.default}
        return {key: value for key, value in extras.items() if value is not None} | self.shape()


class Flag(Option):
    types, wanted = (bool,), "true or false"

    def shape(self) -> dict[str, object]:
        return {"type": "boolean"}


class PositiveNumber(Option):
    types, wanted = (int, float), "a number"

    def convert(self, value: float, where: str) -> float:
        if not 0 < value < float("inf"):
            raise CannotCheck(f"{where} must be a number above 0, not {value}")
        return value

    def shape(self) -> dict[str, object]:
        return {"type": "number", "exclusiveMinimum": 0}


class Text(Option):
    types, wanted = (str,), "a string"

    def convert(self, value: str, where: str) -> Any:
        if not value.strip():
            raise CannotCheck(f"{where} is empty; fill it in or remove it")
        return value

    def shape(self) -> dict[str, object]:
        return {"type": "string", "pattern": r"\S"}


class Choice(Text):
    def __init__(self, choices: Iterable[str], about: str = "", **options: Any) -> None:
        super().__init__(about, **options)
        self.choices = list(choices)

    def convert(self, value: str, where: str) -> str:
        if value not in self.choices:
            raise CannotCheck(f"{where} cannot be '{value}'; {nearest(value, self.choices)}")
        return value

    def shape(self) -> dict[str, object]:
        return {"enum": self.choices}


class FilePath(Text):
    """One file, relative to the root."""

    def convert(self, value: str, where: str) -> str:
        parts = [part for part in value.replace("\\", "/").split("/") if part != "."]
        if not parts or {"", "..", ".git"} & {part.lower() for part in parts} or ":" in parts[0]:
            raise CannotCheck(f"{where} must be a file's path from the repository's root: {value}")
        return "/".join(parts)


class Pattern(Text):
    """A regular expression. It is compiled when its check runs, since that import is slow."""

    def convert(self, value: str, where: str) -> UserPattern:
        return UserPattern(super().convert(value, where), where)


class Glob(Text):
    def convert(self, value: str, where: str) -> Globs:
        if fault := fault_in(super().convert(value, where)):
            raise CannotCheck(f"{where}: '{value}' is not a valid glob: {fault}")
        return Globs([value])


class ListOf(Option):
    types, wanted = (list,), "a list"

    def __init__(self, item: Option, about: str = "", **options: Any) -> None:
        super().__init__(about, **options)
        self.item = item
        if isinstance(item, Table):
            self.wanted = "a list of tables, each under a [[double-bracketed]] heading"

    def convert(self, value: list[object], where: str) -> Any:
        def label(number: int, item: object) -> str:
            name = item.get("name") if isinstance(item, dict) else None
            return f'{where} "{name}"' if isinstance(name, str) else f"{where}[{number}]"

        return [self.item.parse(item, label(n, item)) for n, item in enumerate(value, 1)]

    def shape(self) -> dict[str, object]:
        return {"type": "array", "items": self.item.json_schema()}


class GlobList(ListOf):
    def __init__(self, about: str = "", **options: Any) -> None:
        super().__init__(Glob(), about, **options)

    def convert(self, value: list[object], where: str) -> Globs:
        return Globs(item.globs[0] for item in super().convert(value, where))


def one_of(first: str, second: str) -> Callable[[Options], str | None]:
    """A table's `verify`, for two keys of which exactly one must be given."""
    fault = f"give `{first}` or `{second}`"
    return lambda table: None if bool(table[first]) != bool(table[second]) else fault


class Table(Option):
    """`verify` gets the parsed table, and returns what is wrong between its keys, if anything."""

    types, wanted = (dict,), "a table"

    def __init__(
        self,
        fields: Mapping[str, Option],
        *,
        verify: Callable[[Options], str | None] | None = None,
    ) -> None:
        super().__init__(default={})
        self.fields = fields
        self._verify = verify

    def convert(self, value: dict[str, object], where: str) -> Options:
        for key in value:
            if key not in self.fields:
                raise CannotCheck(f"{where}: unknown key '{key}'; {nearest(key, self.fields)}")
        table = {}
        for key, option in self.fields.items():
            if option.required and key not in value:
                raise CannotCheck(f"{where}: '{key}' is missing; add it")
            given = value.get(key, option.default)
            table[key] = None if given is None else option.parse(given, f"{where}.{key}")
        if self._verify and (fault := self._verify(table)):
            raise CannotCheck(f"{where}: {fault}")
        return table

    def shape(self) -> dict[str, object]:
        required = [key for key, option in self.fields.items() if option.required]
        return {
            "type": "object",
            "properties": {key: option.json_schema() for key, option in self.fields.items()},
            **({"required": required} if required else {}),
            "additionalProperties": False,
        }


class Either(Option):
    """One of several kinds, told apart by their TOML types."""

    def __init__(self, *kinds: Option) -> None:
        super().__init__()
        self._kinds = kinds
        self.types = tuple(one for kind in kinds for one in kind.types)
        self.wanted = " or ".join(kind.wanted for kind in kinds)

    def convert(self, value: object, where: str) -> Any:
        return next(kind for kind in self._kinds if type(value) in kind.types).parse(value, where)

    def shape(self) -> dict[str, object]:
        return {"anyOf": [kind.shape() for kind in self._kinds]}
