"""Applies a tool's precedence to a project's layers, which gives its effective floors."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.coverage_ratchet.configuration import Configuration
from pawl.checks.coverage_ratchet.floor import FORGIVEN, IGNORED, NOT_ON, Floor, Gate, Off
from pawl.checks.coverage_ratchet.layers import COMMAND, EXTRA, MISPLACED, SEARCHED, Layer
from pawl.checks.coverage_ratchet.tools import FAMILIES, TOOLS
from pawl.checks.coverage_ratchet.tools import tool as option
from pawl.checks.coverage_ratchet.tools.tool import OPTIONS, PROPERTY, Settings, Tool
from pawl.text.config import Value
from pawl.text.paths import folder_of, lineage, name_of

_PROPERTY_USE = re.compile(r"\$[({]?(?:project\.)?([\w.-]+)[)}]?")
_MAX_HOPS = 10


def floors_of(configuration: Configuration, tools: Sequence[Tool], directory: str) -> list[Floor]:
    return [floor for tool in tools for floor in _Project(configuration, tool, directory).floors()]


def floors_of_command(configuration: Configuration, command: Layer, directory: str) -> list[Floor]:
    return list(_Project(configuration, TOOLS[command.tool], directory).of_command(command))


def all_floors(configuration: Configuration) -> list[Floor]:
    floors = []
    for tools in FAMILIES:
        for directory in sorted(configuration.directories(tools)):
            floors += floors_of(configuration, tools, directory)
    return floors + configuration.home_made


class _Project:
    """One tool's view of one directory."""

    def __init__(self, configuration: Configuration, tool: Tool, directory: str) -> None:
        self._configuration = configuration
        self._tool = tool
        self._directory = directory
        self._commands = configuration.layers(tool, directory, COMMAND)
        #: The files that the tool reads, and those that it does not, each with what hides it.
        self._files: list[Layer] = []
        self._hidden: list[tuple[Layer, Layer]] = []
        self._search()
        self._files_above: list[Layer] = []
        self._commands_above: list[Layer] = []
        for parent in lineage(directory)[1:]:
            self._commands_above += configuration.layers(tool, parent, COMMAND)
            found = configuration.layers(tool, parent, SEARCHED)
            self._files_above += map(self._inherited, sorted(found, key=_search_order))

    def _search(self) -> None:
        """The tool reads the first file that exists in each of its lists."""
        found = self._configuration.layers(self._tool, self._directory, SEARCHED)
        firsts: dict[int, Layer] = {}
        for layer in sorted(found, key=_search_order):
            first = firsts.setdefault(layer.search_list, layer)
            if layer.priority == first.priority:
                self._files.append(layer)
            else:
                self._hidden.append((layer, first))

    def _inherited(self, layer: Layer) -> Layer:
        """The part of a file that holds beyond its own project."""
        if layer.path.endswith(self._tool.inherits):
            return layer
        properties = [setting for setting in layer.settings if setting.keys[0] == PROPERTY]
        return layer._replace(settings=tuple(properties))

    def floors(self) -> Iterator[Floor]:
        yield from self._of_configuration()
        for layer in self._configuration.layers(self._tool, self._directory, EXTRA):
            gate = Gate(layer.path, (name_of(layer.path),))
            floors = self._floors([layer, *map(self._inherited, self._files)], gate, [layer])
            yield from (floor for floor in floors if floor.is_own)
        for command in self._commands + (self._commands_above if self._tool.inherits else []):
            yield from self.of_command(command)
        for layer, hider in self._hidden:
            off = Off(f"hidden by {hider.path}", Value((), "", hider.path, 0, 0))
            yield from (floor._replace(off=off) for floor in self._floors([layer], Gate(), []))
        for layer in self._configuration.layers(self._tool, self._directory, MISPLACED):
            for value in layer.settings:
                floor = Floor(self._tool, self._directory, "", value.keys[1], value)
                yield floor._replace(off=Off(IGNORED, value))

    def _of_configuration(self) -> Iterator[Floor]:
        """The floors that hold however the tool is started."""
        # In a monorepo, the root's command often asks for the coverage of every package.
        above = [setting for layer in self._commands_above for setting in layer.settings]
        on = next((one for one in above if one.keys[1] == option.ON and one.is_true), None)
        unread = self._why_unread()
        for floor in self._with_named_file([], Gate(), self._files):
            if self._commands and self._tool.needs_on and not floor.value.is_written:
                continue  # The commands say whether the default applies.
            yield floor._replace(on=floor.on or on, off=unread or floor.off)

    def _why_unread(self) -> Off | None:
        """nyc's files mean nothing to a project that runs c8, and the other way round."""
        if not self._tool.rival or self._commands or self._commands_above:
            return None
        if self._configuration.layers(TOOLS[self._tool.rival], self._directory, COMMAND):
            return Off(f"in a file that {self._tool.rival} does not read")
        return None

    def of_command(self, command: Layer) -> Iterator[Floor]:
        skipping_programs = self._tool.skips_first_list
        files = self._files
        if skipping_programs and command.words[0].startswith(skipping_programs):
            files = [layer for layer in files if layer.search_list]
        gate = Gate(command.path, command.words, is_command=True, task=command.task)
        for floor in self._with_named_file([command], gate, files):
            # A command that says nothing of coverage is no gate.
            is_declined = floor.off and floor.off.cause in command.settings
            is_refusal = is_declined and floor.off and floor.off.reason != FORGIVEN
            if floor.on or floor.is_own or is_refusal or not self._tool.has_on:
                yield floor

    def _with_named_file(self, own: list[Layer], gate: Gate, usual: list[Layer]) -> Iterator[Floor]:
        """A command may set the usual files aside, or name another to read in their place."""
        said = _merged(own + usual, lowest_wins=False)
        files, named, cause = usual, [], None
        if replaced := said.get(("", option.FIRST_LIST)):
            cause = replaced[-1]
            named = self._named(cause)
            files = [layer for layer in files if layer.search_list]
        if alone := said.get(("", option.ALONE)):
            cause, files = alone[-1], []
        elif config := said.get(("", option.CONFIG)):
            instead = self._named(config[-1])
            if instead and instead[0] not in files:
                cause, named = config[-1], named + instead
                files = [layer for layer in files if self._survives(layer, instead[0])]
        floors = list(self._floors(own + files + named, gate, own + named))
        if cause is None:
            yield from floors
            return
        was = list(self._floors(own + usual, gate, own))
        asked = {floor.key for floor in was if floor.on}
        kept = [floor for floor in floors if floor.on or floor.key not in asked]
        yield from kept
        off = Off("set aside by a flag", cause)
        present = {floor.key for floor in kept}
        yield from (floor._replace(off=off) for floor in was if floor.key not in present)

    def _named(self, name: Value) -> list[Layer]:
        layer = self._configuration.named(self._tool, self._directory, name.plain)
        return [layer] if layer else []

    def _survives(self, layer: Layer, named: Layer) -> bool:
        """Whether a usual file is still read. A named one replaces those of one list only."""
        return layer.search_list != self._tool.replaced_list and layer.path != named.path

    def _with_imports(self, layers: list[Layer]) -> list[Layer]:
        """Each layer, followed by those of the files that it extends."""
        found: list[Layer] = []
        pending = list(reversed(layers))
        while pending:
            layer = pending.pop()
            if layer in found:
                continue
            found.append(layer)
            for setting in layer.settings:
                if setting.keys[1] == option.EXTENDS:
                    folder = folder_of(setting.path)
                    extended = self._configuration.named(self._tool, folder, setting.plain)
                    pending += [extended] if extended else []
        return found

    def _floors(self, layers: list[Layer], gate: Gate, own: list[Layer]) -> Iterator[Floor]:
        """The floors that the layers give together. Earlier layers win."""
        merged = _merged(self._with_imports(layers) + self._files_above, self._tool.lowest_wins)
        settings = _with_properties_filled_in(merged)
        if self._tool.refine:
            self._tool.refine(settings)
        own_keys = {setting.keys for layer in own for setting in layer.settings}
        for (scope, metric, *_), values in settings.items():
            if metric in OPTIONS:
                continue
            spellings = {(scope, metric)} | {v.keys for v in values if v.keys[1] not in OPTIONS}
            is_own = not own_keys.isdisjoint(spellings)
            floors = [self._floor(settings, scope, metric, value) for value in values]
            if self._tool.lowest_wins:
                floors = [min(floors, key=lambda floor: floor.strength)]
            yield from (floor._replace(gate=gate, is_own=is_own) for floor in floors)

    def _floor(self, settings: Settings, scope: str, metric: str, value: Value) -> Floor:
        def setting(name: str) -> Value | None:
            places = ((scope, name, metric), (scope, name), ("", name))
            return next((settings[keys][-1] for keys in places if keys in settings), None)

        def every(*start: str) -> tuple[Value, ...]:
            keys = [one for one in settings if one[: len(start)] == start]
            return tuple(value for one in keys for value in settings[one])

        on, off, enabled = map(setting, (option.ON, option.OFF, option.ENABLED))
        branches = setting(option.BRANCHES)
        state = None
        if off and off.is_surely_true:
            state = Off("switched off", off)
        elif enabled and not enabled.is_true:
            state = Off("switched off", enabled)
        elif self._tool.needs_on and not (on and on.is_true):
            state = Off(NOT_ON, on)
        elif forgiven := setting(option.FORGIVEN):
            state = Off(FORGIVEN, forgiven)
        return Floor(
            self._tool,
            self._directory,
            scope,
            metric,
            value,
            off=state,
            on=on if on and on.is_true else None,
            slack=setting(option.SLACK),
            precision=setting(option.PRECISION),
            per_file=setting(option.PER_FILE),
            only=every(scope, option.ONLY, metric) if self._tool.names_scopes else (),
            is_exact=setting(option.EXACT) is not None,
            counts_branches=branches is not None and branches.is_true,
            sources=() if scope else every("", option.SOURCE),
            excludes=() if scope else every("", option.EXCLUDE),
        )


def _search_order(layer: Layer) -> tuple[int, int]:
    return layer.search_list, layer.priority


def _merged(layers: Iterable[Layer], lowest_wins: bool) -> Settings:
    """Of each key, what the first layer that has it says. With `lowest_wins`, what all do."""
    merged: Settings = {}
    for layer in layers:
        here: Settings = {}
        for setting in layer.settings:
            here.setdefault(setting.keys, []).append(setting)
        for keys, values in here.items():
            if lowest_wins or keys not in merged:
                merged.setdefault(keys, []).extend(values)
    return merged


def _with_properties_filled_in(settings: Settings) -> Settings:
    properties = {}
    for (scope, name, *_), values in settings.items():
        if scope == PROPERTY:
            properties[name.lower()] = values[-1]
    filled_in = {}
    for keys, values in settings.items():
        if keys[0] != PROPERTY:
            filled_in[keys] = [_resolved(value, properties) for value in values]
    return filled_in


def _resolved(value: Value, properties: dict[str, Value]) -> Value:
    for _ in range(_MAX_HOPS):
        use = _PROPERTY_USE.fullmatch(value.plain)
        if not use or use[1].lower() not in properties:
            break
        value = properties[use[1].lower()]
    return value
