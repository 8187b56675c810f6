"""What a document says about code, before anything is known of the repository."""

from __future__ import annotations

from typing import Any, NamedTuple

#: Longer text is data, whatever its dots.
MAX_NAME_LENGTH = 300


class Use(NamedTuple):
    """A dotted name in a snippet. Offsets count the snippet's bytes."""

    name: str
    start: int
    end: int
    #: The fields of Call, when it is called.
    call: tuple[Any, ...] | None = None
    #: What the snippet imports it through: a Go package's path, or the start of a Python name.
    origin: str = ""


class Snippet(NamedTuple):
    uses: list[Use]
    #: The names that it defines.
    defines: list[str]
    #: The Go packages that it imports: a path for each name.
    imports: dict[str, str]


class Claim(NamedTuple):
    language: str
    name: str
    call: tuple[Any, ...] | None = None
    origin: str = ""
    in_fence: bool = False
    #: Line, column, end line and end column.
    span: tuple[int, int, int, int] = (1, 1, 0, 0)
    #: With no origin of its own, the paths from which other snippets import its Go package.
    origins_nearby: tuple[str, ...] = ()

    @property
    def package(self) -> str:
        return self.name.partition(".")[0]

    @property
    def parts(self) -> list[str]:
        return self.name.split(".")

    @property
    def start(self) -> tuple[int, int]:
        return self.span[:2]
