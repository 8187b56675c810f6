"""All that a snapshot says about coverage, by tool and by project directory."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from pawl.checks.coverage_ratchet import files, prefilter
from pawl.checks.coverage_ratchet.floor import FAILS_NOTHING, OVERRIDDEN, Floor, Off
from pawl.checks.coverage_ratchet.layers import (
    COMMAND,
    MISPLACED,
    NAMED,
    SEARCHED,
    Contents,
    Layer,
    places_of,
    read_contents,
    read_values,
    settings_in,
)
from pawl.checks.coverage_ratchet.options import Options
from pawl.checks.coverage_ratchet.tools.tool import Tool
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot, TooLarge
from pawl.text import config
from pawl.text.config import Value
from pawl.text.lines import decode
from pawl.text.paths import folder_of, lineage, name_of, under

_MODULE_ENDINGS = ("", ".js", ".ts", ".mjs", ".mts", ".cjs", ".json", "/index.js", "/index.ts")


def whole_text(path: str, text: str) -> Value:
    return Value((), text, path, 0, len(text))


class Opener:
    """Finds the file that another one names, through imports' implied endings and links."""

    def __init__(self, run: Run[Options], snapshot: Snapshot) -> None:
        self._run = run
        self._snapshot = snapshot

    def find(self, folders: Sequence[str], written: str) -> str | None:
        """The first file of that name in one of the folders."""
        name = re.sub(r"^(?:.*[$})][\w\0]*|<rootDir>)/", "", written)  # As in `$ROOT/a.sh`.
        names = [name]
        if name.startswith("."):  # TypeScript imports a.ts as a.js.
            names += (name.removesuffix(".js") + ending for ending in _MODULE_ENDINGS)
        paths = [posixpath.normpath(posixpath.join(f, name)) for f in folders for name in names]
        found = filter(None, self._snapshot.resolve_links(paths).values())
        return next((path for path in found if not self._run.is_excluded(path)), None)

    def __call__(self, importer: str, written: str) -> tuple[str, str] | None:
        """A script's paths start from its own folder, or from one above where it is run."""
        path = self.find(lineage(folder_of(importer)), written)
        try:
            return (path, self._snapshot.text(path)) if path else None
        except TooLarge:
            return None

    def version_of(self, importer: str, written: str) -> tuple[str, str | None] | None:
        """The file that the name leads to, and git's id for its content if that is known."""
        path = self.find(lineage(folder_of(importer)), written)
        return (path, self._snapshot.content_id(path)) if path else None


class _Reading(NamedTuple):
    contents: Contents
    #: For each file and a name in it that was looked up, the version that it led to.
    opened: dict[tuple[str, str], tuple[str, str | None] | None]

    def is_current(self, opener: Opener) -> bool:
        for (importer, written), version in self.opened.items():
            is_unknown = version is not None and version[1] is None
            if is_unknown or version != opener.version_of(importer, written):
                return False
        return True


def scan(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> dict[str, Contents]:
    """What each file says. That is cached by its content and that of the files which it opens."""
    opener = Opener(run, snapshot)
    links = snapshot.resolve_links(paths)
    regular = [path for path, target in links.items() if target == path]
    readings = run.read_files(
        snapshot,
        regular,
        partial(_read_with_imports, opener),
        cache_as="contents",
        variant=ascii,
        prefilter=prefilter.FLOOR_WORDS,
    )
    found = {path: reading.contents for path, reading in readings.items()}
    for path, target in links.items():
        is_stale = path in readings and not readings[path].is_current(opener)
        if target and (target != path or is_stale):
            try:
                found[path] = _read(path, target, snapshot.read(target), opener)
            except CannotCheck as error:
                run.cannot_check(snapshot, str(error))
    return {path: contents for path, contents in found.items() if any(contents)}


def _read_with_imports(opener: Opener, path: str, data: bytes) -> _Reading:
    if not re.search(f"cov|thresh|{prefilter.SCRIPT_WITH_NUMBER}", (path + decode(data)).lower()):
        # Such a file's imports matter only if it runs a known tool or configures one.
        wanted: list[str] = []
        alone = _read(path, path, data, lambda _, name: wanted.append(name))
        if not (wanted and alone.layers):
            return _Reading(alone, {})
    opened = {}

    def open_file(importer: str, written: str) -> tuple[str, str] | None:
        file = opener(importer, written)
        opened[importer, written] = opener.version_of(importer, written)
        return file

    return _Reading(_read(path, path, data, open_file), opened)


def _read(path: str, real_path: str, data: bytes, open_file: config.OpenFile) -> Contents:
    syntax = files.syntax_by_content(path, data)
    text = decode(data) if syntax else ""
    if syntax is None or not prefilter.may_hold_floor(path, text):
        return Contents()
    try:
        return read_contents(path, syntax, whole_text(real_path, text), open_file)
    except CannotCheck:  # It is past a limit, which matters only if it may hold a floor.
        if prefilter.is_likely_to_hold_floor(path, text):
            raise
        return Contents()


def read_both_sides(
    run: Run[Options], moved: Sequence[str], touched: Sequence[str]
) -> tuple[Configuration, Configuration]:
    """The base and the target, as far as the projects go in which a floor may have `moved`.

    `touched` are the files that may say something else, although they did not change themselves.
    """
    changed = run.changed or frozenset()
    listed = run.target.paths()
    # The base differs only in what changed, which spares listing its tree.
    base_listed = [path for path in listed if path not in changed]
    base_listed = sorted(base_listed + run.base.existing(sorted(changed)))
    base_projects, target_projects = _projects(base_listed), _projects(listed)
    projects = base_projects & target_projects
    affected = _projects_around(projects, moved)
    enclosing = {folder for project in affected for folder in lineage(project)}

    def is_related(path: str) -> bool:
        is_inside = not affected.isdisjoint(lineage(folder_of(path)))
        return is_inside or _nearest(projects, path) in enclosing

    candidates = files.candidates(run, {*listed, *run.target.symlinks(), *changed})
    paths = list(filter(is_related, candidates))
    after = scan(run, run.target, paths)
    differing = {*touched, *changed}.intersection(paths)
    before = {path: contents for path, contents in after.items() if path not in differing}
    before |= scan(run, run.base, sorted(differing))
    return (
        Configuration(run, run.base, base_listed, base_projects, before),
        Configuration(run, run.target, listed, target_projects, after),
    )


def read_target(run: Run[Options]) -> Configuration:
    listed = run.target.paths()
    paths = files.candidates(run, listed + run.target.symlinks())
    return Configuration(run, run.target, listed, _projects(listed), scan(run, run.target, paths))


def _projects(paths: Sequence[str]) -> set[str]:
    return {folder_of(path) for path in paths if files.is_manifest(path)}


def _projects_around(projects: Collection[str], paths: Sequence[str]) -> set[str]:
    return {_nearest(projects, path) for path in paths}


def _nearest(projects: Collection[str], path: str) -> str:
    return next((folder for folder in lineage(folder_of(path)) if folder in projects), "")


class Configuration:
    def __init__(
        self,
        run: Run[Options],
        snapshot: Snapshot,
        listed: list[str],
        projects: set[str],
        said: Mapping[str, Contents],
    ) -> None:
        self.snapshot = snapshot
        self.opener = Opener(run, snapshot)
        #: Every file, in order.
        self.listed = listed
        self.contents = dict(sorted(said.items()))
        #: Why each file that cannot be parsed cannot.
        self.faults = {path: one.fault for path, one in self.contents.items() if one.fault}
        self._projects = projects
        self._layers = defaultdict[tuple[str, str, str], list[Layer]](list)
        self._directories = defaultdict[str, set[str]](set)
        self._commands = defaultdict[tuple[str, str], Counter[tuple[str, ...]]](Counter)
        self._named: dict[tuple[str, str], Layer] = {}
        self._is_in_a_program = cache(self._search_programs)
        layers = [layer for contents in self.contents.values() for layer in contents.layers]
        # Commands come last, since where one runs depends on where its tool's files are.
        for layer in sorted(layers, key=lambda layer: layer.role == COMMAND):
            self._add(layer)

    def _add(self, layer: Layer) -> None:
        directory = layer.directory
        if layer.role == COMMAND:
            directory = self.runs_in(layer.path, layer.directory, self._directories[layer.tool])
            self._commands[layer.tool, layer.path][layer.words] += 1
        elif layer.role != MISPLACED:
            self._named[layer.tool, layer.path] = layer
        self._layers[layer.tool, directory, layer.role].append(layer)
        if layer.role != NAMED:
            self._directories[layer.tool].add(directory)

    def runs_in(self, path: str, destination: str = "", configured: Collection[str] = ()) -> str:
        """A script runs in the nearest project around it, unless it changes directory."""
        folders = lineage(folder_of(path))
        home = next((one for one in folders if one in configured or one in self._projects), "")
        moved = posixpath.normpath(posixpath.join(home, destination))
        if moved == ".":
            return ""
        is_related = moved in lineage(home) or home in lineage(moved)
        return moved if is_related and self.has_directory(moved) else home

    # The tools

    def layers(self, tool: Tool, directory: str, role: str) -> list[Layer]:
        return self._layers.get((tool.name, directory, role), [])

    def directories(self, tools: Sequence[Tool]) -> set[str]:
        return {directory for tool in tools for directory in self._directories[tool.name]}

    def said_to(self, tools: Sequence[Tool]) -> list[object]:
        return [said for contents in self.contents.values() for said in contents.said_to(tools)]

    def searched_files(self, tool: Tool, directory: str) -> list[str]:
        return [layer.path for layer in self.layers(tool, directory, SEARCHED)]

    def commands(self, tool: Tool, path: str) -> Counter[tuple[str, ...]]:
        """The tool's commands in a file, counted by their words."""
        return self._commands[tool.name, path]

    def is_asked_by_program(self, tool: Tool) -> bool:
        """Whether a program, whose commands are not read, holds a flag that asks for coverage."""
        return self._is_in_a_program(tuple(tool.on_flags))

    def _search_programs(self, flags: tuple[str, ...]) -> bool:
        quoted = [f"{quote}{flag}" for flag in flags for quote in "\"'"]
        for path in self.snapshot.search(quoted):
            is_program = files.syntax_of(path) == files.PROGRAM and files.is_the_projects(path)
            if is_program and any(flag in self.snapshot.text(path) for flag in quoted):
                return True
        return False

    def named(self, tool: Tool, directory: str, written: str) -> Layer | None:
        """What a file that a command or an import names says. None when that cannot be known."""
        if written == "/dev/null":
            return Layer(tool.name, written, NAMED)
        path = self.opener.find([directory], written)
        if path and (tool.name, path) not in self._named:
            self._named[tool.name, path] = self._read_named(tool, path)
        return self._named[tool.name, path] if path else None

    def _read_named(self, tool: Tool, path: str) -> Layer:
        """A file whose own name does not show that it is the tool's."""
        config_files = [*tool.named, *tool.extras]
        syntax = files.data_syntax_of(path)
        try:
            source = whole_text(path, self.snapshot.text(path))
            values = read_values("ini" if syntax == files.NUMBERS else syntax, source, self.opener)
        except (config.Malformed, CannotCheck):
            values = []
        settings = (settings_in(tool, config_file, values) for config_file in config_files)
        return Layer(tool.name, path, NAMED, settings=next(filter(None, settings), ()))

    # The project's own gates

    @cached_property
    def home_made(self) -> list[Floor]:
        floors = [floor for contents in self.contents.values() for floor in contents.home_made]
        calls = Counter(call for contents in self.contents.values() for call in contents.calls)
        overridden = Counter(floor.overrides.place for floor in floors if floor.overrides)
        layers = [layer for contents in self.contents.values() for layer in contents.layers]
        settings = places_of(layers)
        idle = {one.place: one.off for one in floors if one.off and one.off.reason == FAILS_NOTHING}
        placed = []
        for floor in floors:
            if floor.place in settings:
                continue  # The script reads a tool's floor, which is judged as that tool's.
            if 0 < calls[name_of(floor.value.path)] <= overridden[floor.place]:
                floor = floor._replace(off=floor.off or Off(OVERRIDDEN))
            if floor.overrides:  # An argument can do no more than the default that it replaces.
                floor = floor._replace(off=floor.off or idle.get(floor.overrides.place))
            placed.append(floor._replace(directory=self.runs_in(floor.gate.path)))
        return placed

    # The files

    def files(self, directory: str) -> list[str]:
        """Every file under the directory, named from there."""
        if not directory:
            return self.listed
        return [path[len(directory) + 1 :] for path in under(directory, self.listed)]

    def has_directory(self, directory: str) -> bool:
        return not directory or bool(under(directory, self.listed))

    def has(self, directory: str, name: str) -> bool:
        """Whether there is a file or a folder of that name in the directory."""
        path = posixpath.normpath(posixpath.join(directory, name))
        return self.has_directory(path) or path in self._paths

    @cached_property
    def _paths(self) -> set[str]:
        return set(self.listed)

    def code(self, directory: str, endings: tuple[str, ...]) -> list[str]:
        """Its source files, without configuration that is written in the same language."""
        names = [name for name in self.files(directory) if name.endswith(endings)]
        return [name for name in names if not files.syntax_of(name)]
