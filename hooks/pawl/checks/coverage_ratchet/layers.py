"""What one file says about coverage: to each tool, a layer of settings per section and command."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pawl.checks.coverage_ratchet import files, prefilter
from pawl.checks.coverage_ratchet.floor import Floor
from pawl.checks.coverage_ratchet.home_made import read_home_made
from pawl.checks.coverage_ratchet.home_made.data import DataFile
from pawl.checks.coverage_ratchet.scripts import Invocation, Scripts
from pawl.checks.coverage_ratchet.shell import words_of
from pawl.checks.coverage_ratchet.tools import TOOLS
from pawl.checks.coverage_ratchet.tools.tool import (
    ARGUMENTS,
    CONFIG,
    EXTENDS,
    FIRST_LIST,
    FORGIVEN,
    SOURCE,
    SWITCHES,
    ConfigFile,
    Tool,
    meant,
)
from pawl.checks.coverage_ratchet.variables import Variables, with_default
from pawl.text import config
from pawl.text.config import Keys, OpenFile, Value
from pawl.text.paths import folder_of, name_of

# A layer's role.
SEARCHED = "a file that its tool looks for"
EXTRA = "a gate of its own"
NAMED = "read when a command names it"
COMMAND = "a command"
MISPLACED = "floors where the tool does not look"

_SYNTAXES_WITH_SCRIPTS = (files.SHELL, "python", "yaml", "toml", "ini")
_ANY_COMMAND = re.compile("|".join(pattern for tool in TOOLS.values() for pattern in tool.programs))
# A line can give a floor only with a tool's name, a word for one, or a call with a number.
_MAY_GIVE_FLOOR = "|".join(
    [
        *map(re.escape, prefilter.COMMAND_WORDS),
        r"min|floor|gate|\.(?:sh|py|[cm]?js)\b.* \W?[\d$]|make ",
    ]
)
_WORDS_SEARCHED = 200  # For a program's name.
_OWN_FLAGS = {flag for tool in TOOLS.values() for flag in tool.own_flags}
# What comes before a program's name when it is not being run.
_ONLY_MENTIONS = re.compile(r"\b(?:b?install|add|which|require|rm|mkdir) |(?:-v|--with) $")


class Layer(NamedTuple):
    tool: str
    path: str
    role: str
    #: A file's project, or where a command runs from where its file does.
    directory: str = ""
    settings: tuple[Value, ...] = ()
    #: Which of the tool's search lists the file is on, and its place there.
    search_list: int = 0
    priority: int = 0
    #: A command without the flags that became settings, and the task that it is in.
    words: tuple[str, ...] = ()
    task: str = ""


class Contents(NamedTuple):
    """All that one file says about coverage."""

    layers: Sequence[Layer] = ()
    home_made: Sequence[Floor] = ()
    #: The project's scripts and make targets that it calls.
    calls: Sequence[str] = ()
    #: Why it cannot be parsed, if it cannot.
    fault: str = ""

    def said_to(self, tools: Sequence[Tool]) -> list[object]:
        """What the tools are told, without where, so that two versions can be compared."""
        names = {tool.name for tool in tools}
        said: list[object] = [self.fault] if self.fault else []
        for layer in self.layers:
            if layer.tool in names:
                settings = [(one.keys, one.plain, one.is_written) for one in layer.settings]
                said.append((layer._replace(settings=()), settings))
        return said

    def names_any(self, paths: Sequence[str]) -> bool:
        """Whether it may tell a tool to read one of the files."""
        stems = [name_of(path).rpartition(".")[0] or name_of(path) for path in paths]
        settings = [setting for layer in self.layers for setting in layer.settings]
        names = [one.plain for one in settings if one.keys[1] in (CONFIG, FIRST_LIST, EXTENDS)]
        return any(stem in name for stem in stems for name in names)

    def home_made_numbers(self) -> list[object]:
        return [
            (floor.gate, floor.value.plain, floor.off and floor.off.reason, floor.strength)
            for floor in self.home_made
        ]


def read_contents(path: str, syntax: str, source: Value, open_file: OpenFile) -> Contents:
    """`source` is the whole text. Its path is not `path` when that is a symbolic link."""
    if files.is_threshold_file(path):
        data = DataFile(source.path, source.text, is_for_floors=True, is_for_a_gate=True)
        return Contents(home_made=list(data.floors()))
    try:
        values = read_values(syntax, source, open_file)
    except config.Malformed as error:
        return Contents(fault=str(error))
    layers = [layer for tool in TOOLS.values() for layer in _file_layers(tool, path, values)]
    scripts = read_scripts(path, syntax, values, open_file, _MAY_GIVE_FLOOR)
    other_commands = []
    for invocation in scripts.invocations():
        found = _command_layers(path, invocation, scripts.variables)
        layers += found
        if not found:
            other_commands.append(invocation)
    code = source._replace(text=_script_text(syntax, source, scripts))
    floors, calls = read_home_made(code, scripts, other_commands, open_file)
    # A variable that feeds a tool's flag is judged as that flag.
    taken = places_of(layers)
    return Contents(layers, [floor for floor in floors if floor.place not in taken], calls)


def places_of(layers: Sequence[Layer]) -> set[tuple[str, int]]:
    return {setting.place for layer in layers for setting in layer.settings}


def read_values(syntax: str, source: Value, open_file: OpenFile) -> list[Value]:
    if syntax == files.PROGRAM:
        return []
    if syntax == files.SHELL:
        return [source.at("script")]
    values = config.read(syntax, source.path, source.text, open_file)
    return list({value.keys: value for value in values}.values())  # The last of a key wins.


def read_scripts(
    path: str, syntax: str, values: Sequence[Value], open_file: OpenFile, wanted: str
) -> Scripts:
    has_scripts = syntax in _SYNTAXES_WITH_SCRIPTS or (syntax == "json" and files.is_manifest(path))
    return Scripts(values if has_scripts else [], open_file, wanted)


def _script_text(syntax: str, source: Value, scripts: Scripts) -> str:
    """The text in which a home-made gate may stand, with blanks for other tools' settings."""
    is_pipeline = scripts.sources or "pipeline" in source.path
    if syntax in (files.SHELL, files.PROGRAM, "python", "gradle") or (
        syntax == "yaml" and is_pipeline
    ):
        return source.text
    text = ""
    for script in sorted(scripts.sources, key=lambda script: script.start):
        if script.start >= len(text):
            text = text.ljust(script.start, "\n") + script.text.replace(config.PAD, " ")
    return text


# Configuration files


def _file_layers(tool: Tool, path: str, values: Sequence[Value]) -> list[Layer]:
    layers = []
    for number, search_list in enumerate(tool.search_lists):
        if layer := _file_layer(tool, path, values, search_list, SEARCHED):
            layers.append(layer._replace(search_list=number))
    for role, config_files in ((EXTRA, tool.extras), (NAMED, tool.named)):
        if not layers and (layer := _file_layer(tool, path, values, config_files, role)):
            layers.append(layer)
    if tool.only_at_root:
        return [layer for layer in layers if not layer.directory]
    return layers + _misplaced(tool, path, values, layers)


def _file_layer(
    tool: Tool, path: str, values: Sequence[Value], config_files: Sequence[ConfigFile], role: str
) -> Layer | None:
    # The last entry that fits is the one that says most about the folder.
    for priority, config_file in reversed(list(enumerate(config_files))):
        directory = config_file.project_of(path)
        if directory is None:
            continue
        settings = settings_in(tool, config_file, values)
        if settings or (role == SEARCHED and config_file.is_claimed(values)):
            return Layer(tool.name, path, role, directory, settings, priority=priority)
    return None


def settings_in(tool: Tool, config_file: ConfigFile, values: Sequence[Value]) -> tuple[Value, ...]:
    settings = []
    arguments = []
    for value in config_file.extract(values):
        if value.keys[1] == ARGUMENTS:
            arguments.append(value)
        else:
            settings.append(with_default(value))
    return (*settings, *_flag_settings(tool, words_of(arguments))[0])


def _misplaced(tool: Tool, path: str, values: Sequence[Value], layers: list[Layer]) -> list[Layer]:
    """The numbers in one of the tool's files that look like floors, and that it does not read."""
    if not tool.lookalike or not tool.reads_files_named(name_of(path)):
        return []
    read = places_of(layers)
    settings = []
    for value in values:
        if value.digits and value.place not in read:
            metric = tool.lookalike(".".join(value.names))
            if metric:
                settings.append(value.at("", metric))
    return [Layer(tool.name, path, MISPLACED, folder_of(path), tuple(settings))] if settings else []


# Commands


def _command_layers(path: str, invocation: Invocation, variables: Variables) -> list[Layer]:
    names = [_program_name(word.plain) for word in invocation.words[:_WORDS_SEARCHED]]
    flags = {_flag(word.plain) for word in invocation.words}
    line = " ".join(names)
    if not _ANY_COMMAND.search(line) and _OWN_FLAGS.isdisjoint(flags):
        return []
    layers = []
    for tool in TOOLS.values():
        start, implied = _program(tool, line)
        if implied is None and flags.isdisjoint(tool.own_flags):
            continue
        program = invocation.words[start]
        given, rest = _command_settings(tool, invocation.words, start, variables)
        settings = [*meant(implied or "", program.implying("true")), *given]
        if invocation.forgiven:
            settings.append(invocation.forgiven.at("", FORGIVEN))
        words = [names[start], *(word for word in rest if word != program.plain)]
        if invocation.row:
            words.append(f"--row={invocation.row}")
        layer = Layer(tool.name, path, COMMAND, invocation.directory, tuple(settings))
        layers.append(layer._replace(words=tuple(words), task=invocation.task))
    return layers


def with_arguments(command: Layer, arguments: Sequence[Value]) -> Layer:
    """The command with more flags at its end."""
    added, _ = _flag_settings(TOOLS[command.tool], arguments)
    settings = {setting.keys: setting for setting in (*command.settings, *added)}
    return command._replace(settings=tuple(settings.values()))


def _program_name(word: str) -> str:
    """`@$(VENV)/bin/pytest`, `${PREFIX}pytest`, `$(PYTEST)` and `pytest@9` are all pytest."""
    word = word[:200].lower().replace(" ", "")
    if word.startswith("--"):
        return word
    name = re.split(r"[/\\]", re.sub(r"/v\d+(?:@.*)?$|(?<=\w)@[\w.^~]+$", "", word))[-1]
    name = re.sub(r"^@?\$[({]\w+[)}](?=\w)", "", name)
    return name.strip("@$(){}").removesuffix(".exe") or "."


def _program(tool: Tool, line: str) -> tuple[int, str | None]:
    """Which word starts the tool's command, and the switches that the command implies."""
    for program, implied in tool.programs.items():
        found = re.search(rf"(?<!\S)-?(?:{program})(?!\S)", line)
        if found and not _ONLY_MENTIONS.search(line, 0, found.start()):
            return line.count(" ", 0, found.start()), implied
    return 0, None


def _command_settings(
    tool: Tool, words: list[Value], start: int, variables: Variables
) -> tuple[list[Value], list[str]]:
    """What the environment and then the flags say, and the command's other words."""
    program = words[start]
    variable = tool.flag_variables.get(_program_name(program.plain), "")
    from_variable = variables.in_environment(variable, program)
    assignments: list[Value] = []
    for name, value in pairwise(words[: start + 1]):
        if variable and name.text == f"{variable}=":
            from_variable = words_of([value])
        elif name.text.endswith("=") and not name.text.startswith("-"):
            assignments += (name, value)
    end = tool.own_words(words, start) if tool.own_words else len(words)
    from_environment, _ = _flag_settings(tool, assignments + from_variable)
    from_flags, rest = _flag_settings(tool, words[start:end])
    given = {setting.keys: setting for setting in from_environment + from_flags}
    return list(given.values()), rest + [word.plain for word in words[end:]]


def _flag(word: str) -> str:
    """`/p:Threshold=80` and `--property:threshold` are both `-p:threshold`."""
    name = word.partition("=")[0].lower()
    return f"-p:{name.partition(':')[2]}" if re.match(r"[-/]+p(?:roperty)?:", name) else name


def _flag_settings(tool: Tool, words: Sequence[Value]) -> tuple[list[Value], list[str]]:
    """The settings that the flags give, of which the last wins, and the other words."""
    settings: dict[Keys, Value] = {}
    rest = []
    pending = list(reversed(words))
    while pending:
        word = pending.pop()
        meaning = tool.flags.get(_flag(word.plain))
        if word.plain.startswith("-") and " " in word.plain.partition("=")[0]:
            pending += reversed(words_of([word])[:100])  # As in `-o addopts="-q --cov"`.
        elif meaning is None:
            rest.append(word.plain)
        else:
            is_switch = isinstance(meaning, str) and _only_switches(meaning)
            value = _flag_value(word, pending, is_switch)
            if is_switch and value.plain not in ("true", "false"):
                rest.append(value.plain)  # What `--cov=shop` measures tells two commands apart.
                settings["", SOURCE, value.plain] = value.at("", SOURCE, value.plain)
            given = meant(meaning, value) if isinstance(meaning, str) else meaning([value])
            settings.update((setting.keys, setting) for setting in given)
    return list(settings.values()), rest


def _only_switches(meaning: str) -> bool:
    return all(name in SWITCHES or "=" in name for name in meaning.split())


def _flag_value(flag: Value, pending: list[Value], is_switch: bool) -> Value:
    """Its value, which is taken from the end of `pending` if it is a word of its own."""
    if "=" in flag.text.rstrip(config.PAD)[:-1]:
        return flag.part(flag.text.index("=") + 1)
    if pending:
        is_answer = pending[-1].plain in ("true", "false")
        is_source = flag.plain == "--cov" and not pending[-1].plain.startswith("-")
        if flag.plain.endswith("=") or not is_switch or is_answer or is_source:
            return pending.pop()
    return flag._replace(text="true" if is_switch else "")
