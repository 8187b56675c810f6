"""What one file says to each tool: a layer of settings per section and per command."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.coverage_ratchet.candidates import NUMBER_FILES, is_bare, syntax_of
from pawl.checks.coverage_ratchet.commands import command_layers, flag_settings
from pawl.checks.coverage_ratchet.layer import EXTRA, FAULT, NAMED, Layer
from pawl.checks.coverage_ratchet.scripts import Scripts, words_of
from pawl.checks.coverage_ratchet.tools import TOOLS
from pawl.checks.coverage_ratchet.tools.tool import ARGUMENTS, Source, Tool, match
from pawl.checks.coverage_ratchet.variables import with_default
from pawl.text import config
from pawl.text.config import Value
from pawl.text.languages import interpreter_tags
from pawl.text.paths import folder_of, name_of

_WITH_SCRIPTS = ("lines", "python", "yaml", "toml", "ini")
_MANIFESTS = ("package.json", "composer.json")


def read_layers(path: str, text: str) -> list[Layer]:
    syntax, name = syntax_of(path) or "lines", name_of(path)
    if is_bare(path) and text.startswith("#!") and not _is_shell(text):
        return []
    try:
        values = list({value.keys: value for value in _values(syntax, path, text)}.values())
    except config.Malformed as error:
        return [Layer("", path, FAULT, words=(str(error),))]
    layers = [layer for tool in TOOLS.values() for layer in _file_layers(tool, path, values)]
    if (syntax in _WITH_SCRIPTS or name in _MANIFESTS) and name not in NUMBER_FILES:
        layers += command_layers(path, Scripts(values))
    return layers


def _values(syntax: str, path: str, text: str) -> list[Value]:
    if syntax != "lines":
        return config.read(syntax, path, text)
    comments = r"(?ms)^[ \t]*(?:<#.*?(?:#>|\Z)|(?:@?(?i:rem) |:: |// )[^\n]*)"
    text = re.sub(comments, lambda comment: " " * len(comment[0]), text)
    return [Value(("script",), text, path, 0, len(text))]


def _is_shell(text: str) -> bool:
    return not {"shell", "powershell"}.isdisjoint(interpreter_tags(text[:200].encode()))


def _file_layers(tool: Tool, path: str, values: Sequence[Value]) -> Iterator[Layer]:
    folder, name = folder_of(path), name_of(path)

    def first(sources: Iterable[Source], role: str) -> Layer | None:
        """The last source that fits is the one that says most about the folder."""
        for rung, source in reversed(list(enumerate(sources))):
            if source.is_named(name) and (directory := _project(folder, source)) is not None:
                settings = _settings(tool, source.extract(values))
                if settings or (role.isdigit() and _is_claimed(source, values)):
                    return Layer(tool.name, path, role, directory, settings, rung)
        return None

    found = [first(ladder, str(number)) for number, ladder in enumerate(tool.ladders)]
    if not any(found):
        found.append(first(tool.extras, EXTRA) or first(tool.named, NAMED))
    yield from (one for one in found if one and not (tool.only_at_root and one.directory))


def _project(folder: str, source: Source) -> str | None:
    """The project's directory, when the file lies in a folder where the tool looks."""
    for inner in source.folders:
        if f"/{folder}".endswith(f"/{inner}") or not inner:
            return folder.removesuffix(inner).rstrip("/")
    return None


def _is_claimed(source: Source, values: Sequence[Value]) -> bool:
    depth = len(source.only_with.split())
    return not depth or any(
        match(source.only_with, value.at(*value.names[:depth])) is not None for value in values
    )


def _settings(tool: Tool, extracted: Iterable[Value]) -> tuple[Value, ...]:
    values = list(extracted)
    arguments = [value for value in values if value.keys[1] == ARGUMENTS]
    settings = [with_default(value) for value in values if value.keys[1] != ARGUMENTS]
    return (*settings, *flag_settings(tool, words_of(arguments))[0])
