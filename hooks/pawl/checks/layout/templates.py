"""Globs that capture: `{name}` is part of one name, and `{name...}` is any run of folders."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

from pawl.core.options import Glob, Option
from pawl.errors import CannotCheck
from pawl.text.globs import translate

_PLACEHOLDER = r"\{ *([^\W\d][\w-]*)(?:(\.\.\.) *\}(/?)| *\})"
_HOLE = "\0"  # It stands for a placeholder in a glob, since no path holds it.
_ANYTHING_INSIDE = "(?:/.*)?"  # How `translate` lets a glob name a folder.
_GLOB_MARKS = r"[][*?{}\\]"


class Template:
    """Like any glob, it may name a folder. One that ends in a slash names only folders."""

    def __init__(self, text: str) -> None:
        self.text = text.removeprefix("./").lstrip("/")
        self._placeholders = list(re.finditer(_PLACEHOLDER, self.text))
        self.names = {placeholder[1] for placeholder in self._placeholders}

    @cached_property
    def _groups(self) -> dict[str, str]:
        return {name: f"g{number}" for number, name in enumerate(sorted(self.names))}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pattern = translate(re.sub(_PLACEHOLDER, rf"{_HOLE}\3", self.text))
        for name, is_deep, slash in (found.groups() for found in self._placeholders):
            group = self._groups[name]
            part = f"(?P<{group}>{'.' if is_deep else '[^/]'}+)"
            part = f"(?P={group})" if f"(?P<{group}>" in pattern else part
            before, _, after = pattern.partition(_HOLE)
            if slash and after.startswith("/"):  # There may be no folder at all.
                part, after = f"(?:{part}/)?", after[1:]
            pattern = before + part + after
        if self.text.endswith("/"):
            inside = "(?P<inside>/.*)"
        else:
            inside = "(?P<inside>/.*)??" if pattern.endswith(_ANYTHING_INSIDE) else "(?P<inside>)"
        return re.compile(pattern.removesuffix(_ANYTHING_INSIDE) + inside, re.DOTALL)

    def match(self, path: str) -> tuple[str, dict[str, str]] | None:
        """What it names, which is the file or a folder above it, and each placeholder's value."""
        found = self._pattern.fullmatch(path)
        if not found:
            return None
        values = {name: found[group] or "" for name, group in self._groups.items()}
        return path.removesuffix(found["inside"] or ""), values

    def fill(self, values: Mapping[str, str], *, as_glob: bool = False) -> str:
        """`as_glob` keeps a value such as `[id]` from being read as a pattern."""

        def value(placeholder: re.Match[str]) -> str:
            text = values[placeholder[1]]
            text = re.sub(rf"{_GLOB_MARKS}|,", r"\\\g<0>", text) if as_glob else text
            return text and text + (placeholder[3] or "")

        return re.sub(_PLACEHOLDER, value, self.text).replace("//", "/").lstrip("/")

    @cached_property
    def is_literal(self) -> bool:
        """Whether filling it in gives one path."""
        return not re.search(_GLOB_MARKS, re.sub(_PLACEHOLDER, "", self.text))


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
