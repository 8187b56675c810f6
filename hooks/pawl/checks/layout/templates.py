"""Globs that capture: `{name}` is part of one name, and `{name...}` is any run of folders."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from pawl.core.options import Glob, Option
from pawl.errors import CannotCheck
from pawl.text.globs import translate

_CAPTURE = r"\{ *(?P<name>[^\W\d][\w-]*)(?:(?P<dots>\.\.\.) *\}(?P<slash>/?)| *\})"
_ANY_ENDING = r"\.(?:\*|\{[^/,]*\})"  # The ".*" or ".{ext}" that ends a template.
_HOLE = "\0"  # It stands for a capture in a glob, since no path holds it.
_ANYTHING_INSIDE = "(?:/.*)?"  # How `translate` lets a glob name a folder.
_GLOB_MARKS = r"[][*?{}\\]"


class Match(NamedTuple):
    #: What the template names: the file, or a folder above it.
    subject: str
    values: dict[str, str]


class Template:
    """Like any glob, it may name a folder. One that ends in a slash names only folders."""

    def __init__(self, text: str) -> None:
        self.text = text.removeprefix("./").lstrip("/")
        self._captures = list(re.finditer(_CAPTURE, self.text))
        self.names = {capture["name"] for capture in self._captures}
        # A capture's name may hold a hyphen, and a group's may not.
        self._groups = {name: f"g{number}" for number, name in enumerate(sorted(self.names))}
        self._patterns: dict[str | None, re.Pattern[str]] = {}

    def match(self, path: str, *, shortest: str | None = None) -> Match | None:
        """A capture takes as much as it can, except the one named by `shortest`."""
        if shortest not in self._patterns:
            self._patterns[shortest] = self._compile(shortest)
        found = self._patterns[shortest].fullmatch(path)
        if not found:
            return None
        values = {name: found[group] or "" for name, group in self._groups.items()}
        return Match(path.removesuffix(found["inside"] or ""), values)

    def fill(self, values: Mapping[str, str]) -> str:
        def value_of(capture: re.Match[str]) -> str:
            value = values[capture["name"]]
            return value + (capture["slash"] or "") if value else ""

        return re.sub(_CAPTURE, value_of, self.text).replace("//", "/").lstrip("/")

    def fill_glob(self, values: Mapping[str, str]) -> str:
        """Keeps a value such as `[id]` from being read as a pattern."""
        marks = re.compile(f"{_GLOB_MARKS}|,")
        return self.fill({name: marks.sub(r"\\\g<0>", value) for name, value in values.items()})

    @cached_property
    def is_literal(self) -> bool:
        """Whether filling it in gives one path."""
        return not re.search(_GLOB_MARKS, re.sub(_CAPTURE, "", self.text))

    def _compile(self, shortest: str | None) -> re.Pattern[str]:
        pattern = translate(re.sub(_CAPTURE, rf"{_HOLE}\g<slash>", self.text))
        for capture in self._captures:
            before, _, after = pattern.partition(_HOLE)
            group = self._groups[capture["name"]]
            if f"(?P<{group}>" in before:
                part = f"(?P={group})"
            else:
                part = f"(?P<{group}>{self._value_pattern(capture, shortest)})"
            if capture["slash"] and after.startswith("/"):  # There may be no folder at all.
                part, after = f"(?:{part}/)?", after[1:]
            pattern = before + part + after

        if self.text.endswith("/"):
            inside = "(?P<inside>/.*)"
        elif pattern.endswith(_ANYTHING_INSIDE):
            inside = "(?P<inside>/.*)??"
        else:
            inside = "(?P<inside>)"
        return re.compile(pattern.removesuffix(_ANYTHING_INSIDE) + inside, re.DOTALL)

    def _value_pattern(self, capture: re.Match[str], shortest: str | None) -> str:
        if capture["dots"]:
            return ".+"
        # In `{n}_*.sql`, the n of 07_add_boats.sql is 07. In `{n}.*`, that of a.test.js is a.test.
        is_stem = re.fullmatch(_ANY_ENDING, self.text[capture.end() :])
        return "[^/]+?" if capture["name"] == shortest and not is_stem else "[^/]+"


class TemplateOption(Option[Template]):
    def convert(self, value: str, where: str) -> Template:
        if ".." in value.split("/"):
            raise CannotCheck(f"{where}: '{value}' must start at the repository's root")
        if re.search(r"(?<!\\)\[[!^]?\]?[^]]*\{|\\[{\\]", value):
            raise CannotCheck(
                f"{where}: '{value}' has a brace inside [ ] or after a backslash;"
                " write \\[ for a plain bracket, and / between folders"
            )
        Glob().convert(value, where)
        return Template(value)
