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
from pawl.text.paths import folder_of, name_of

# Switches
ON = "on"  # Asks for coverage to be checked.
OFF = "off"  # Ends the gate when it is true.
ENABLED = "enabled"  # Ends the gate when it is false.
PER_FILE = "per-file"  # Each file must reach the floor.
EXACT = "exact"  # The total must equal the floor.
ALONE = "alone"  # The files' settings do not count.
BRANCHES = "counts-branches"  # The total counts branches as well as lines.
SWITCHES = (ON, OFF, ENABLED, PER_FILE, EXACT, ALONE, BRANCHES)

SLACK = "slack"  # Subtracted from the floor.
PRECISION = "precision"  # The decimals that the total is rounded to.
ONLY = "only"  # The paths or branches that the floor is limited to.
FORGIVEN = "forgiven"  # What keeps the command's failure from failing the build.
ARGUMENTS = "arguments"  # More flags.
CONFIG = "config"  # The file to read in place of the usual one.
FIRST_LIST = "first-list"  # The same for the first search list, where a tool has two kinds of file.
EXTENDS = "extends"  # A file whose settings hold where this one has none.
SOURCE = "source"  # The code that is measured.
EXCLUDE = "exclude"  # The files that are left out of the total.
OPTIONS = (
    *SWITCHES,
    *(SLACK, PRECISION, ONLY, FORGIVEN, ARGUMENTS, CONFIG, FIRST_LIST, EXTENDS, SOURCE, EXCLUDE),
)
#: The scope of a build's properties, which other settings refer to as `${name}`.
PROPERTY = "$"

Extract = Callable[[Sequence[Value]], Iterable[Value]]
Settings = dict[Keys, list[Value]]


class ConfigFile(NamedTuple):
    """Files in which a tool looks."""

    #: Globs for the file's name, with spaces between.
    names: str
    extract: Extract
    #: For a file that tools share, the keys that make it this tool's.
    only_with: str = ""
    #: The folders of the project in which it may lie.
    folders: tuple[str, ...] = ("",)

    def is_named(self, name: str) -> bool:
        for glob in self.names.split():
            # Most names can be told apart without compiling the glob.
            literal = glob.replace("{", "*").partition("*")[0]
            if name == glob or (literal != glob and name.startswith(literal) and _glob(glob)(name)):
                return True
        return False

    def project_of(self, path: str) -> str | None:
        """The project's directory, when the tool would look at this file from there."""
        if not self.is_named(name_of(path)):
            return None
        folder = folder_of(path)
        for inner in self.folders:
            if not inner or f"/{folder}".endswith(f"/{inner}"):
                return folder.removesuffix(inner).rstrip("/")
        return None

    def is_claimed(self, values: Sequence[Value]) -> bool:
        depth = len(self.only_with.split())
        starts = {value.keys[:depth]: value for value in values}
        claims = (match(self.only_with, value.at(*keys)) for keys, value in starts.items())
        return not depth or any(claim is not None for claim in claims)


class Tool(NamedTuple):
    name: str
    #: Each metric, and the total in a report that measures it, if one does.
    metrics: Mapping[str, str]
    #: Tools between which a floor may move. By default a tool is alone.
    family: str = ""
    #: The endings of the files that it measures.
    endings: tuple[str, ...] = ()

    # Its files
    #: The tool reads the first file that exists in each list. Earlier lists win, key by key.
    search_lists: tuple[tuple[ConfigFile, ...], ...] = ()
    #: The list that a file named by CONFIG takes the place of.
    replaced_list: int = 0
    #: Files that are a gate of their own, and files that count only when a command names them.
    extras: tuple[ConfigFile, ...] = ()
    named: tuple[ConfigFile, ...] = ()
    #: It reads an extra file only if something names it, so a floor cannot just move to one.
    extras_need_naming: bool = False
    only_at_root: bool = False
    #: The endings of files whose settings hold in the folders below them. Properties always do.
    inherits: tuple[str, ...] = ()
    #: From the dotted keys of a number that the tool does not read, the metric it was meant for.
    lookalike: Callable[[str], str | None] | None = None
    #: The tool that projects run in its place, and that reads only some of the same files.
    rival: str = ""

    # Its commands
    #: Patterns for its commands, with the switches that each implies.
    programs: Mapping[str, str] = {}
    #: Each flag, in lower case, with the settings that it gives.
    flags: Mapping[str, str | Extract] = {}
    #: Flags that only this tool has, and so count whatever the command is called.
    own_flags: tuple[str, ...] = ()
    #: For a tool that runs another program: from a command and its start, where its words end.
    own_words: Callable[[Sequence[Value], int], int] | None = None
    #: For a program, the environment variable that gives it more flags.
    flag_variables: Mapping[str, str] = {}
    #: Commands that do not read the first search list, and ones that gate only as a side effect.
    skips_first_list: str = ""
    incidental: str = ""

    # Its rules
    #: With no ON, its floors are known to be off, rather than switched on out of sight.
    needs_on: bool = False
    #: Where two places give one floor, the lower counts.
    lowest_wins: bool = False
    #: Applies defaults and rules of its own to the merged settings.
    refine: Callable[[Settings], None] | None = None
    #: Its gates, or its scopes, are known only by names that the project chose.
    names_gates: bool = False
    names_scopes: bool = False
    #: For a scope that picks files, a pattern that finds them in a list of paths, one a line.
    files_of: Callable[[str], str | None] | None = None
    #: The metrics of the whole project that a scoped floor takes the place of.
    replaces: Callable[[str, str], Keys] | None = None
    #: A file is held only to the first scope that picks it.
    first_match_wins: bool = False

    # Its numbers
    #: It writes 80% as 0.8, or it may write either.
    ratios: bool = False
    guesses_unit: bool = False
    #: -N allows N uncovered.
    negatives: bool = False
    #: Its floating-point total can fall just short of the exact one.
    inexact: bool = False

    @property
    def family_name(self) -> str:
        return self.family or self.name

    @property
    def on_flags(self) -> list[str]:
        """The flags that ask for coverage."""
        return [flag for flag, meaning in self.flags.items() if _switches_on(meaning)]

    @property
    def has_on(self) -> bool:
        """Whether its commands must ask for coverage."""
        return any(map(_switches_on, [*self.flags.values(), *self.programs.values()]))

    def reads_files_named(self, name: str) -> bool:
        searched = [config_file for files in self.search_lists for config_file in files]
        return any(config_file.is_named(name) for config_file in (*searched, *self.extras))


def _switches_on(meaning: str | Extract) -> bool:
    return isinstance(meaning, str) and not {ON, f"{ON}=true"}.isdisjoint(meaning.split())


def keyed(section: str, meanings: Mapping[str, str]) -> Extract:
    """Picks settings by their keys under `section`. See `match` and `meant` for the notation."""
    patterns = {f"{section} {pattern}": meaning for pattern, meaning in meanings.items()}

    def extract(values: Sequence[Value]) -> Iterator[Value]:
        known = {key for pattern in patterns for key in _parts(pattern)[-1]}
        for value in values:
            if "*" not in known and known.isdisjoint(value.keys):
                continue  # This spares most values of a large file the patterns.
            for pattern, meaning in patterns.items():
                scope = match(pattern, value)
                if scope is not None:
                    yield from meant(meaning or value.names[-1], value, scope)
                    break

    return extract


def match(pattern: str, value: Value) -> str | None:
    """The scope, when the keys fit. `a|b` is either, `*` the scope, and a first `**` any keys."""
    parts = _parts(pattern)
    names = value.names
    if parts[0] == ("**",):
        parts = parts[1:]
        names = names[-len(parts) :]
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


@cache
def _glob(glob: str) -> Globs:
    return Globs([glob])
