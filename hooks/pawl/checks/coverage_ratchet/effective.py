"""Applies a tool's precedence to a project's layers, which gives its effective floors."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.coverage_ratchet.floor import Floor, Gate, Off
from pawl.checks.coverage_ratchet.layer import COMMAND, EXTRA, Layer
from pawl.checks.coverage_ratchet.survey import Survey
from pawl.checks.coverage_ratchet.tools import tool as names
from pawl.checks.coverage_ratchet.tools.tool import OPTIONS, PROPERTY, Settings, Tool
from pawl.text.config import Value
from pawl.text.paths import folder_of, lineage, name_of

_PROPERTY_USE = re.compile(r"\$[({]?(?:project\.)?([\w.-]+)[)}]?")
_IMPLIED_ENDINGS = ("", ".js", ".ts", ".mjs", ".mts", ".cjs", ".json")
_MAX_HOPS = 10


class Project:
    """One tool's view of one directory."""

    def __init__(self, survey: Survey, tool: Tool, directory: str) -> None:
        self._survey = survey
        self._tool = tool
        self._directory = directory
        self._commands = survey.layers(tool, directory, COMMAND)
        self._hidden: list[tuple[Layer, Layer]] = []
        self._ladders = [self._read(directory, number) for number in range(len(tool.ladders))]
        self._above: list[Layer] = []
        self._commands_above: list[Layer] = []
        for parent in lineage(directory)[1:]:
            self._commands_above += survey.layers(tool, parent, COMMAND)
            for number in range(len(tool.ladders)):
                self._above += map(self._inherited, survey.layers(tool, parent, str(number)))

    def floors(self) -> Iterator[Floor]:
        yield from self._configured()
        for layer in self._survey.layers(self._tool, self._directory, EXTRA):
            gate = Gate(layer.path, (name_of(layer.path),))
            rest = [self._inherited(one) for ladder in self._ladders for one in ladder]
            yield from (f for f in self._floors([layer, *rest], gate, [layer]) if f.is_own)
        for layer in self._commands + (self._commands_above if self._tool.inherits else []):
            yield from self._commanded(layer)
        for layer, hider in self._hidden:
            off = Off(f"hidden by {hider.path}", Value((), "", hider.path, 0, 0))
            yield from (floor._replace(off=off) for floor in self._floors([layer], Gate(), []))

    def _read(self, directory: str, ladder: int) -> list[Layer]:
        layers = self._survey.layers(self._tool, directory, str(ladder))
        first = min(layers, key=lambda layer: layer.rung, default=None)
        self._hidden += ((layer, first) for layer in layers if first and layer.rung > first.rung)
        return [layer for layer in layers if first and layer.rung == first.rung]

    def _inherited(self, layer: Layer) -> Layer:
        if layer.path.endswith(self._tool.inherits):
            return layer
        return layer._replace(settings=tuple(s for s in layer.settings if s.keys[0] == PROPERTY))

    def _configured(self) -> Iterator[Floor]:
        # In a monorepo, the root's command often asks for the coverage of every package.
        above = (
            s for layer in self._commands_above for s in layer.settings if s.keys[1] == names.ON
        )
        on = next((switch for switch in above if switch.is_true), None)
        for floor in self._gated([], Gate(), self._ladders):
            if self._commands and self._tool.needs_on and not floor.value.is_written:
                continue  # The commands say whether the default applies.
            yield floor._replace(on=floor.on or on)

    def _commanded(self, command: Layer) -> Iterator[Floor]:
        skips = self._tool.skips_first_ladder
        is_skipping = skips and command.words[0].startswith(skips)
        ladders = self._ladders[1:] if is_skipping else self._ladders
        is_variable = self._tool.names_gates
        gate = Gate(command.path, command.words, is_command=not is_variable)
        for floor in self._gated([command], gate, ladders):
            # A command that says nothing of coverage is no gate.
            is_declined = floor.off and floor.off.cause in command.settings
            if floor.on or floor.is_own or is_declined or not self._tool.has_on:
                yield floor

    def _gated(self, own: list[Layer], gate: Gate, ladders: list[list[Layer]]) -> Iterator[Floor]:
        """A command may set the files aside, or name another to read in place of the usual."""
        files = [layer for ladder in ladders for layer in ladder]
        said = _merged(own + files, lowest_wins=False)
        config, alone = (said.get(("", name), [None])[-1] for name in (names.CONFIG, names.ALONE))
        named = config and self._survey.named(self._tool, self._directory, config.plain)
        if not (alone or named) or (named and named in files):
            yield from self._floors(own + files, gate, own)
            return
        kept = [layer for layer in files if config and layer.path == config.path]
        instead = [named] if named and not alone else []
        floors = list(self._floors(own + kept + instead, gate, own + instead))
        yield from floors
        off = Off("set aside by a flag", alone or config)
        present = {floor.key for floor in floors}
        usual = self._floors(own + files, gate, own)
        yield from (floor._replace(off=off) for floor in usual if floor.key not in present)

    def _with_imports(self, layers: list[Layer]) -> list[Layer]:
        """Each layer, followed by those of the files that it extends."""
        found: list[Layer] = []
        pending = list(reversed(layers))
        while pending:
            if (layer := pending.pop()) not in found:
                found.append(layer)
                stems = (
                    s.plain.removesuffix(".js")
                    for s in layer.settings
                    if s.keys[1] == names.EXTENDS
                )
                paths = (stem + ending for stem in stems for ending in _IMPLIED_ENDINGS)
                folder = folder_of(layer.path)
                pending += filter(None, (self._survey.named(self._tool, folder, p) for p in paths))
        return found

    def _floors(self, layers: list[Layer], gate: Gate, own: list[Layer]) -> Iterator[Floor]:
        settings = _merged(self._with_imports(layers) + self._above, self._tool.lowest_wins)
        properties = {k[1].lower(): v[-1] for k, v in settings.items() if k[0] == PROPERTY}
        settings = {
            keys: [_resolved(value, properties) for value in values]
            for keys, values in settings.items()
            if keys[0] != PROPERTY
        }
        if self._tool.refine:
            self._tool.refine(settings)
        given = {s.keys for layer in own for s in layer.settings if s.keys[1] not in OPTIONS}
        for (scope, metric, *_), values in settings.items():
            if metric in OPTIONS:
                continue
            is_own = (scope, metric) in given or any(value.keys in given for value in values)
            floors = [self._floor(settings, scope, metric, value) for value in values]
            if self._tool.lowest_wins:
                floors = [min(floors, key=lambda floor: floor.strength)]
            yield from (floor._replace(gate=gate, is_own=is_own) for floor in floors)

    def _floor(self, settings: Settings, scope: str, metric: str, value: Value) -> Floor:
        def option(name: str) -> Value | None:
            places = ((scope, name, metric), (scope, name), ("", name))
            return next((settings[keys][-1] for keys in places if keys in settings), None)

        on, off, enabled = map(option, (names.ON, names.OFF, names.ENABLED))
        state = None
        if off and off.is_surely_true:
            state = Off("switched off", off)
        elif enabled and not enabled.is_true:
            state = Off("switched off", enabled)
        elif self._tool.needs_on and not (on and on.is_true):
            state = Off("not switched on", on)
        return Floor(
            self._tool,
            self._directory,
            scope,
            metric,
            value,
            off=state,
            on=on if on and on.is_true else None,
            slack=option(names.SLACK),
            precision=option(names.PRECISION),
            per_file=option(names.PER_FILE),
            is_exact=option(names.EXACT) is not None,
            excludes=tuple(settings.get(("", names.EXCLUDE), ())),
        )


def _merged(layers: Iterable[Layer], lowest_wins: bool) -> Settings:
    """Of each key, what the first layer that has it says."""
    merged: Settings = {}
    for layer in layers:
        here: Settings = {}
        for setting in layer.settings:
            here.setdefault(setting.keys, []).append(setting)
        for keys, values in here.items():
            if lowest_wins or keys not in merged:
                merged.setdefault(keys, []).extend(values)
    return merged


def _resolved(value: Value, properties: dict[str, Value]) -> Value:
    for _ in range(_MAX_HOPS):
        use = _PROPERTY_USE.fullmatch(value.plain)
        if not use or use[1].lower() not in properties:
            break
        value = properties[use[1].lower()]
    return value


def floors_of(survey: Survey, tools: Sequence[Tool], directory: str) -> list[Floor]:
    return [floor for tool in tools for floor in Project(survey, tool, directory).floors()]
