"""The variables that a file defines, and what its references to them stand for."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from pawl.text.config import Keys, OpenFile, Value

# As the shell, make, workflows, PowerShell, batch files, tox, just, Task and f-strings write one.
_REFERENCE = re.compile(
    r"[\0@]*(?:\$?\{\{\0*(?:[\w.-]*\.)?|\$\$?[({]?(?:env:)?|\{(?:env:)?|%)"
    r"(?P<name>\w+(?:-\w+)*(?=\0*\}\})|\w+)(?:\[[@*]\])?"
    r"(?:(?::?[-=]|:|\0{4,})(?P<default>[^{}]*|\$\{.*\}))?\0*[)}%]*\0*"
)
# As in `Number(process.env.MIN ?? 90)` and `ENV.fetch("MIN", 90).to_i`.
_ENVIRONMENT_OR_NUMBER = re.compile(
    r"(?i)[\w.(+]{0,30}\benv\b[\w.(\[\]\"' ]++(?:\?\?|\|\||,) [\"']?(?P<default>[\d.]+)"
    r"[\"')]*(?:\.to_[if]|, 10\))?"
)
_FILE_CONTENT = re.compile(r"\0*\$\$?\((?:shell\0)?(?:cat\0|<\0?)\0*(?P<file>[^()\0]+)\0*\)")
_FLAG_WITH_VALUE = re.compile(r"\0*(?:[-/][\w.:-]+|[A-Za-z_]\w*)=(?=.)")
_MAX_EXPANSIONS = 1000
_MAX_EXPORTED = 50


class Binding(NamedTuple):
    words: list[Value]
    #: Where in the file it takes effect.
    start: int
    #: The programs that run under it see it too.
    is_exported: bool


def with_default(value: Value) -> Value:
    """`${FLOOR:-90}` is 90 unless someone says otherwise."""
    found = _REFERENCE.fullmatch(value.text) or _ENVIRONMENT_OR_NUMBER.fullmatch(value.text)
    if found and found["default"]:
        return with_default(value.part(*found.span("default")))
    return value


def first_word(path: str, text: str) -> Value | None:
    """The first word of a file that is not in a comment."""
    found = re.search(r"(?m)^[ \t]*+([^#\s]+)", text)
    return found and Value((), found[1], path, *found.span(1))


class Variables:
    def __init__(self, open_file: OpenFile) -> None:
        self._open_file = open_file
        #: By name, then by the keys under which they hold, such as those of one job.
        self._bindings = defaultdict[str, dict[Keys, list[Binding]]](dict)

    def define(self, name: str, scope: Keys, binding: Binding) -> None:
        if binding.words:
            self._bindings[name].setdefault(scope, []).append(binding)

    def append(self, name: str, scope: Keys, binding: Binding) -> None:
        earlier = self._bindings[name].get(scope)
        if earlier:
            earlier[-1].words.extend(binding.words)
        else:
            self.define(name, scope, binding)

    def export(self, name: str, scope: Keys) -> None:
        if earlier := self._bindings[name].get(scope):
            earlier[-1] = earlier[-1]._replace(is_exported=True)

    def numbers_exported(self, command: Value) -> Iterator[tuple[str, Value]]:
        """The variables that hold one number, and that the command's program sees."""
        for name in self._exported_numbers:
            words = self.in_environment(name, command)
            if len(words) == 1:
                yield name, words[0]

    @cached_property
    def _exported_numbers(self) -> list[str]:
        names = []
        for name, by_scope in self._bindings.items():
            bindings = [one for in_scope in by_scope.values() for one in in_scope]
            if any(one.is_exported and one.words[0].digits for one in bindings):
                names.append(name)
        return names[:_MAX_EXPORTED]

    def expand(self, words: Sequence[Value], row: Mapping[str, list[Value]] = {}) -> list[Value]:
        """The words with their variables filled in, those of a matrix from its `row`.

        `--flag=value` comes out as `--flag=` and `value`, since the value may be a variable.
        """
        expanded = []
        for use in words:
            pending = [(use, frozenset[str]())]
            for _ in range(_MAX_EXPANSIONS):
                if not pending:
                    break
                word, inside = pending.pop()
                if flag := _FLAG_WITH_VALUE.match(word.text):
                    expanded.append(word.part(0, flag.end()))
                    pending.append((word.part(flag.end()), inside))
                    continue
                name, meaning = self._meaning(word, use, inside, row)
                if meaning is None:
                    expanded.append(word)
                else:
                    pending += ((part, inside | {name}) for part in reversed(meaning))
        return expanded

    def _meaning(
        self, word: Value, use: Value, inside: frozenset[str], row: Mapping[str, list[Value]]
    ) -> tuple[str, list[Value] | None]:
        """The variable that the word refers to, and its words. `inside` are those being read."""
        if content := _FILE_CONTENT.fullmatch(word.text):
            opened = self._open_file(word.path, content["file"])
            number = opened and first_word(*opened)
            return "", [number] if number and number.digits else None
        found = _REFERENCE.fullmatch(word.text)
        if found is None:
            return "", None
        name = found["name"]
        if "matrix." in word.text:
            return "", row.get(name) if "" not in inside else None
        binding = None if name in inside else self._in_scope(name, use) or self._anywhere(name)
        if binding:
            return name, binding.words
        return name, [word.part(*found.span("default"))] if found["default"] else None

    def in_environment(self, name: str, command: Value) -> list[Value]:
        """The words of a variable that the command's program sees."""
        binding = self._in_scope(name, command)
        if binding is None or not binding.is_exported or binding.start > command.start:
            return []
        return self.expand(binding.words)

    def _in_scope(self, name: str, use: Value) -> Binding | None:
        """The binding in the closest scope: the last before the use, or else the first."""
        by_scope = self._bindings.get(name, {})
        for depth in range(len(use.keys), -1, -1):
            if bindings := by_scope.get(use.keys[:depth]):
                before = bisect_left(bindings, use.start, key=lambda one: one.start)
                return bindings[max(before - 1, 0)]
        return None

    def _anywhere(self, name: str) -> Binding | None:
        """Jobs and sections inherit variables in more ways than their keys show."""
        for bindings in self._bindings.get(name, {}).values():
            return bindings[0]
        return None
