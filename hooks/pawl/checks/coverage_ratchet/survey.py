"""Every layer in a snapshot, by tool and by project directory."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pawl.checks.coverage_ratchet.candidates import (
    NEVER_READ,
    may_matter,
    readable,
    syntax_of,
    to_read,
)
from pawl.checks.coverage_ratchet.layer import COMMAND, FAULT, NAMED, Layer
from pawl.checks.coverage_ratchet.options import Options
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.lines import decode
from pawl.text.paths import folder_of, lineage, name_of, under

if TYPE_CHECKING:
    from typing import Any

    from pawl.checks.coverage_ratchet.tools.tool import Tool

_MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "package.json", "composer.json"),
    *("go.mod", "Cargo.toml", "pom.xml", "CMakeLists.txt", "Makefile"),
)


def scan(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> dict[str, list[Layer]]:
    def read(path: str, data: bytes) -> list[tuple[Any, ...]]:
        text = decode(data)
        if not may_matter(path, text):
            return []
        from pawl.checks.coverage_ratchet.layers import read_layers

        return [layer.packed() for layer in read_layers(path, text)]

    paths = readable(snapshot, paths)
    found = run.read_files(snapshot, paths, read, cache_as="layers", variant=ascii)
    return {path: list(map(Layer.unpacked, layers)) for path, layers in found.items()}


def says(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> list[Layer]:
    """What the files say to the tools, without where they say it."""
    return [one.placeless() for layers in scan(run, snapshot, paths).values() for one in layers]


def is_manifest(path: str) -> bool:
    """Whether the file makes its folder a project."""
    return name_of(path) in _MANIFESTS


def _named_from(directory: str, paths: list[str]) -> list[str]:
    if not directory:
        return paths
    return [path[len(directory) + 1 :] for path in under(directory, paths)]


class Survey:
    @classmethod
    def of_target(cls, run: Run[Options]) -> Survey:
        listed = run.target.not_ending_in(NEVER_READ)
        return cls(run.target, listed, scan(run, run.target, to_read(run, listed)))

    def of_base(self, run: Run[Options], base: Snapshot) -> Survey:
        """A base differs only in what changed, which spares listing its tree."""
        changed = run.changed or frozenset()
        old = base.existing(sorted(changed))
        listed = sorted([path for path in self._listed if path not in changed] + old)
        kept = {path: layers for path, layers in self._by_path.items() if path not in changed}
        return Survey(base, listed, kept | scan(run, base, to_read(run, old)))

    def __init__(self, snapshot: Snapshot, listed: list[str], said: dict[str, list[Layer]]) -> None:
        self.snapshot = snapshot
        #: Its files in order, less most of the source code.
        self._listed = listed
        self._packages = {folder_of(p) for p in listed if is_manifest(p)}
        self._by_path = dict(sorted(said.items()))
        self._layers = defaultdict[tuple[str, str, str], list[Layer]](list)
        self._directories = defaultdict[str, set[str]](set)
        #: Why each file that cannot be parsed cannot.
        self.faults: dict[str, str] = {}
        self._commands = defaultdict[tuple[str, str], Counter[tuple[str, ...]]](Counter)
        layers = [layer for in_file in self._by_path.values() for layer in in_file]
        for layer in sorted(layers, key=lambda layer: layer.role == COMMAND):
            directory = self._runs_in(layer) if layer.role == COMMAND else layer.directory
            self._layers[layer.tool, directory, layer.role].append(layer)
            if layer.role == COMMAND:
                self._commands[layer.tool, layer.path][layer.words] += 1
            if layer.role == FAULT:
                self.faults[layer.path] = layer.words[0]
            if layer.role != NAMED:
                self._directories[layer.tool].add(directory)

    def layers(self, tool: Tool, directory: str, role: str) -> list[Layer]:
        return self._layers.get((tool.name, directory, role), [])

    def directories(self, tools: Sequence[Tool]) -> set[str]:
        return {directory for tool in tools for directory in self._directories[tool.name]}

    def said_to(self, tools: Sequence[Tool]) -> list[Layer]:
        names = {tool.name for tool in tools}
        layers = (layer for layers in self._by_path.values() for layer in layers)
        return [layer.placeless() for layer in layers if layer.tool in names]

    def configuration(self, tool: Tool, directory: str) -> list[str]:
        """The files that are on the tool's ladders."""
        ladders = (self.layers(tool, directory, str(n)) for n in range(len(tool.ladders)))
        return [layer.path for ladder in ladders for layer in ladder]

    def commands(self, tool: Tool, path: str) -> Counter[tuple[str, ...]]:
        """The tool's commands in a file, counted by their words."""
        return self._commands[tool.name, path]

    def named(self, tool: Tool, directory: str, written: str) -> Layer | None:
        """What a file that a command names says. None when that cannot be known."""
        path = posixpath.normpath(posixpath.join(directory, written))
        if path not in self._by_path and written != "/dev/null":
            return None
        layers = [one for one in self._by_path.get(path, ()) if one.tool == tool.name]
        settings = [layer for layer in layers if layer.role != COMMAND]
        return settings[-1] if settings else Layer(tool.name, path, NAMED)

    def files(self, directory: str) -> list[str]:
        """Every file under the directory, named from there."""
        return _named_from(directory, self.snapshot.paths())

    def has_directory(self, directory: str) -> bool:
        return not directory or bool(_named_from(directory, self._listed) or self.files(directory))

    def code(self, directory: str, endings: tuple[str, ...]) -> list[str]:
        """Its source files, without configuration that is written in the same language."""
        names = self.files(directory)
        return [name for name in names if name.endswith(endings) and not syntax_of(name)]

    def _runs_in(self, command: Layer) -> str:
        """A script runs in the nearest project around it, unless it changes directory."""
        home = next(
            folder
            for folder in lineage(folder_of(command.path))
            if not folder or folder in self._directories[command.tool] or folder in self._packages
        )
        if not command.directory:
            return home
        moved = posixpath.normpath(posixpath.join(home, command.directory))
        return "" if moved == "." else moved if self.has_directory(moved) else home
