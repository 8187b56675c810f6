"""Finds the tools' commands in a script, and turns their flags into settings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.layer import COMMAND, Layer
from pawl.checks.coverage_ratchet.own_gates import own_gates
from pawl.checks.coverage_ratchet.scripts import Run, Scripts, words_of
from pawl.checks.coverage_ratchet.tools import TOOLS
from pawl.checks.coverage_ratchet.tools.tool import OFF, SWITCHES, Tool, meant
from pawl.text.config import Keys, Value

# What comes before a program's name when it is not being run.
_ONLY_MENTIONS = re.compile(r"\b(?:b?install|add|which|require|rm|mkdir) |(?:-v|--with) $")


def command_layers(path: str, scripts: Scripts) -> Iterator[Layer]:
    taken = set[int]()
    for run in scripts.runs():
        names = [_program_name(word.plain) for word in run.words]
        for tool in TOOLS.values():
            if layer := _layer(tool, run, names, scripts):
                taken.update(setting.start for setting in layer.settings)
                yield layer
    # A variable that feeds a flag is judged as that flag.
    yield from (gate for gate in own_gates(path, scripts) if gate.settings[0].start not in taken)


def _program_name(word: str) -> str:
    """`@$(VENV)/bin/pytest`, `${PREFIX}pytest` and `$(PYTEST)` are all pytest."""
    if word.startswith("--"):
        return word.lower().replace(" ", "")
    name = re.split(r"[/\\]", re.sub(r"/v\d+(?:@.*)?$", "", word.lower()))[-1]
    name = re.sub(r"^@?\$[({]\w+[)}](?=\w)", "", name)
    return name.strip("@$(){}").removesuffix(".exe").replace(" ", "") or "."


def _layer(tool: Tool, run: Run, names: list[str], scripts: Scripts) -> Layer | None:
    start, implied = _program(tool, " ".join(names))
    if implied is None and not any(_flag(word.plain) in tool.own_flags for word in run.words):
        return None
    program = run.words[start]
    environment = _environment(tool, run.words[:start], program, scripts)
    settings, rest = flag_settings(tool, run.words[start:])
    given = {one.keys: one for one in flag_settings(tool, environment)[0] + settings}
    settings = [*meant(implied or "", program.implying("true")), *given.values()]
    if run.forgiven:
        settings.append(run.forgiven._replace(text="true").at("", OFF))
    words = (names[start], *(word for word in rest if word != program.plain))
    return Layer(tool.name, program.path, COMMAND, run.directory, tuple(settings), words=words)


def _environment(tool: Tool, before: list[Value], program: Value, scripts: Scripts) -> list[Value]:
    """The assignments in front of a command, and the flags that a variable adds to it."""
    assigned = {_flag(word.plain).upper(): word for word in before if "=" in word.text}
    variable = tool.flag_variables.get(_program_name(program.plain), "")
    if inline := assigned.get(variable):
        flags = words_of([inline.part(inline.text.index("=") + 1)])
    else:
        flags = scripts.variables.in_environment(variable, program)
    return [word for name, word in assigned.items() if name.isidentifier()] + flags


def _program(tool: Tool, line: str) -> tuple[int, str | None]:
    """Which word starts the tool's command, and the switches that the command implies."""
    for program, implied in tool.programs.items():
        for found in re.finditer(rf"(?<!\S)-?(?:{program})(?!\S)", line):
            if not _ONLY_MENTIONS.search(line, 0, found.start()):
                return line.count(" ", 0, found.start()), implied
    return 0, None


def _flag(word: str) -> str:
    name = word.partition("=")[0].lower()
    return f"-p:{name.partition(':')[2]}" if re.match(r"[-/]+p(?:roperty)?:", name) else name


def flag_settings(tool: Tool, words: Sequence[Value]) -> tuple[list[Value], list[str]]:
    """The settings that the flags give, of which the last wins, and the other words."""
    settings: dict[Keys, Value] = {}
    rest = []
    pending = list(reversed(words))
    while pending:
        word = pending.pop()
        meaning = tool.flags.get(_flag(word.plain))
        if meaning is None:
            rest.append(word.plain)
            continue
        is_switch = isinstance(meaning, str) and all(
            name in SWITCHES or "=" in name for name in meaning.split()
        )
        following = pending[-1].plain if pending else None
        if "=" in word.text.rstrip("\0")[:-1]:
            value = word.part(word.text.index("=") + 1)
        elif following is not None and (
            word.plain.endswith("=") or not is_switch or following in ("true", "false")
        ):
            value = pending.pop()
        else:
            value = word._replace(text="true" if is_switch else "")
        if is_switch and value.plain not in ("true", "false"):
            rest.append(value.plain)  # What `--cov=shop` measures tells one command from another.
        given = meant(meaning, value) if isinstance(meaning, str) else meaning([value])
        settings |= {setting.keys: setting for setting in given}
    return list(settings.values()), rest
