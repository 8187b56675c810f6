"""The variables that a file defines, and what its references to them stand for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pawl.text.config import Keys, Value

# The shell, make, workflows, PowerShell, batch files, tox, just, Task and Python's f-strings.
_REFERENCE = re.compile(
    r"[\0@]*(?:\$?\{\{\0*(?:env)?\.?|\$\$?[({]?(?:env:)?|\{(?:env:)?|%)"
    r"(?P<name>\w+)(?:(?::?[-=]|:)(?P<default>[^{}]*))?\0*[)}%]*\0*"
)
_MAX_WORDS = 1000


class Definition(NamedTuple):
    name: str
    words: list[Value]
    #: The keys under which it holds, such as those of one job.
    scope: Keys
    #: The variable whose default it is, as in `MIN=${COVERAGE_THRESHOLD:-80}`.
    overrider: str = ""


def with_default(value: Value) -> Value:
    """`${FLOOR:-90}` is 90 unless someone says otherwise."""
    found = _REFERENCE.fullmatch(value.text)
    return value.part(*found.span("default")) if found and found["default"] else value


class Variables:
    def __init__(self) -> None:
        self._definitions = defaultdict[str, list[Definition]](list)

    def __iter__(self) -> Iterator[Definition]:
        return (one for definitions in self._definitions.values() for one in definitions)

    def define(self, name: str, words: list[Value], scope: Keys, *, appends: bool = False) -> None:
        known = self._definitions[name]
        if appends and known:
            known[-1].words.extend(words)
        elif words:
            reference = _REFERENCE.fullmatch(words[0].text)
            overrider = reference["name"] if reference else ""
            known.append(Definition(name, list(map(with_default, words)), scope, overrider))

    def expand(self, words: Sequence[Value]) -> list[Value]:
        """`--flag=value` comes out as `--flag=` and `value`, since a value may be a variable."""
        expanded: list[Value] = []
        pending = [(word, tuple[str, ...]()) for word in reversed(words)]
        for _ in range(_MAX_WORDS):
            if not pending:
                break
            word, inside = pending.pop()
            flag = re.match(r"\0*[-/][\w.:-]+=(?=.)", word.text)
            found = _REFERENCE.fullmatch(word.text)
            if flag:
                expanded.append(word.part(0, flag.end()))
                pending.append((word.part(flag.end()), inside))
            elif found and found["name"] not in inside and (known := self._at(found["name"], word)):
                pending += ((part, (*inside, found["name"])) for part in reversed(known.words))
            else:
                expanded.append(with_default(word))
        return expanded

    def in_environment(self, name: str, command: Value) -> list[Value]:
        """The words of a variable that the `env` of the command's step, job or workflow sets."""
        known = self._at(name, command)
        if known and known.scope != known.words[0].keys and _holds(known, command):
            return self.expand(known.words)
        return []

    def _at(self, name: str, use: Value) -> Definition | None:
        """The definition in the closest scope, and of those the last before the use."""

        def closeness(one: Definition) -> tuple[int, int]:
            start = one.words[0].start
            depth = len(one.scope) if _holds(one, use) else -1
            return depth, start if start < use.start else -start

        return max(self._definitions.get(name, ()), key=closeness, default=None)


def _holds(definition: Definition, use: Value) -> bool:
    return use.keys[: len(definition.scope)] == definition.scope
