"""How a tool is described.

Whatever form they are written in, a tool's settings become values keyed (scope, name). The scope
is empty for the whole project. A name is a metric, or one of the options below, which holds for
its scope, or for one metric when that is given as a third key.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from pawl.text.config import Keys, Value
from pawl.text.globs import Globs

#: Switches: asks for coverage; ends the gate when true; ends it when false.
ON, OFF, ENABLED = "on", "off", "enabled"
#: Each file must reach the floor; the total must equal it; the files' settings do not count.
PER_FILE, EXACT, ALONE = "per-file", "exact", "alone"
SWITCHES = (ON, OFF, ENABLED, PER_FILE, EXACT, ALONE)
#: Subtracted from the floor; decimals that the total is rounded to; the file to read; more flags.
SLACK, PRECISION, CONFIG, ARGUMENTS = "slack", "precision", "config", "arguments"
#: Patterns for files that the tool leaves out of a report's total.
EXCLUDE = "exclude"
#: A file whose settings hold where this one has none.
EXTENDS = "extends"
OPTIONS = (*SWITCHES, SLACK, PRECISION, CONFIG, ARGUMENTS, EXCLUDE, EXTENDS)
#: The scope of a build's properties, which other settings refer to as `${name}`.
PROPERTY = "$"

Extract = Callable[[Sequence[Value]], Iterable[Value]]
Settings = dict[Keys, list[Value]]


class Source(NamedTuple):
    """Files in which a tool looks."""

    #: Globs for the file's name, with spaces between.
    names: str
    extract: Extract
    #: For a file that tools share, the keys that make it this tool's.
    only_with: str = ""
    #: The folders of the project in which it may lie.
    folders: tuple[str, ...] = ("",)

    def is_named(self, name: str) -> bool:
        return any(name == glob or _matches(glob, name) for glob in self.names.split())


class Tool(NamedTuple):
    name: str
    #: Each metric, and the total in a report that measures it, if one does.
    metrics: Mapping[str, str]
    #: Tools between which a floor may move. By default a tool is alone.
    family: str = ""
    #: The endings of the files that it measures.
    endings: tuple[str, ...] = ()
    #: Of each ladder one file is read, the first. Earlier ladders win, key by key.
    ladders: tuple[tuple[Source, ...], ...] = ()
    #: Files that are a gate of their own, and files that count only when a command names them.
    extras: tuple[Source, ...] = ()
    named: tuple[Source, ...] = ()
    #: Patterns for its commands, with the switches that each implies.
    programs: Mapping[str, str] = {}
    #: Each flag, in lower case, with the settings that it gives.
    flags: Mapping[str, str | Extract] = {}
    #: Flags that only this tool has, and so count whatever the command is called.
    own_flags: tuple[str, ...] = ()
    #: For a program, the environment variable that gives it more flags.
    flag_variables: Mapping[str, str] = {}
    #: Commands that do not read the first ladder, and ones that gate only as a side effect.
    skips_first_ladder: str = ""
    incidental: str = ""
    #: With no ON, its floors are known to be off, rather than switched on out of sight.
    needs_on: bool = False
    #: Where two places give one floor, the lower counts.
    lowest_wins: bool = False
    only_at_root: bool = False
    #: The endings of files whose settings hold in the folders below them. Properties always do.
    inherits: tuple[str, ...] = ()
    #: Its gates, or its scopes, are known only by names that the project chose.
    names_gates: bool = False
    names_scopes: bool = False
    #: It writes 80% as 0.8; it allows N uncovered by -N; its floats can fall short of exact.
    ratios: bool = False
    negatives: bool = False
    inexact: bool = False
    #: It may write either 0.8 or 80.
    guesses_unit: bool = False
    #: Applies defaults and rules of its own to the merged settings.
    refine: Callable[[Settings], None] | None = None
    #: For a scope that picks files, a pattern that finds them in a list of paths, one a line.
    files_of: Callable[[str], str | None] | None = None
    #: The metrics of the whole project that a scoped floor takes the place of.
    replaces: Callable[[str, str], Keys] | None = None

    @property
    def kin(self) -> str:
        return self.family or self.name

    @property
    def has_on(self) -> bool:
        meanings = (*self.flags.values(), *self.programs.values())
        return any(isinstance(meaning, str) and ON in meaning.split() for meaning in meanings)


def keyed(section: str, meanings: Mapping[str, str]) -> Extract:
    """Picks settings by their keys under `section`. See `match` and `meant` for the notation."""

    def extract(values: Sequence[Value]) -> Iterator[Value]:
        for value in values:
            for pattern, meaning in meanings.items():
                if (scope := match(f"{section} {pattern}", value)) is not None:
                    yield from meant(meaning or value.names[-1], value, scope)
                    break

    return extract


def match(pattern: str, value: Value) -> str | None:
    """The scope, when the keys fit. `a|b` is either, `*` the scope, and a first `**` any keys."""
    parts, names = _parts(pattern), value.names
    if parts[0] == ("**",):
        parts, names = parts[1:], names[1 - len(parts) :]
    if len(parts) != len(names):
        return None
    scope = ""
    for part, name in zip(parts, names, strict=True):
        if part == ("*",):
            scope = name
        elif name not in part:
            return None
    return scope


def meant(meaning: str, value: Value, scope: str = "") -> Iterator[Value]:
    """The settings that a value gives. `name=100` is given when the value is true."""
    for word in meaning.split():
        name, _, constant = word.partition("=")
        if not constant:
            yield value.at(scope, name)
        elif value.is_true:
            yield value.implying(constant).at(scope, name)


@cache
def _parts(pattern: str) -> tuple[Keys, ...]:
    return tuple(tuple(part.split("|")) for part in pattern.split())


def _matches(glob: str, name: str) -> bool:
    literal = glob.replace("{", "*").partition("*")[0]
    return literal != glob and name.startswith(literal) and Globs([glob])(name)
