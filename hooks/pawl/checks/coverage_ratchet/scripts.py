"""The commands and variables in a file, be it a script or a document that holds scripts."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pawl.checks.coverage_ratchet import shell
from pawl.checks.coverage_ratchet.variables import Variables
from pawl.text.config import TABLE, Keys, Value

_SCRIPT_KEY = re.compile(
    r"(?:\w+_)?(?:scripts?|commands?)(?:_\w+)?|run|cmds?|tasks|alias|args|arguments|entry|bash"
    r"|pwsh|powershell|shell|after_success|setenv"
)
_VARIABLE_KEYS = ("env", "variables", "vars", "environment")
_PROSE_KEYS = ("name", "desc", "description", "help", "summary", "displayName", "if", "deps")
_ASSIGNMENT = re.compile(
    r"(?:(?:export|readonly|local|declare(?: -\w+)?|set|override|ENV|ARG)\s+|: \"?\$\{)?"
    r"\$?(?:env:)?(?P<name>[A-Za-z_]\w*)(?P<gap>\s*)(?P<operator>[?:+]{0,2}=)(?!=)"
)
_SPEAKS = re.compile(r"[@+-]*(?:echo|printf|write-host|write-output|grep|sed)", re.IGNORECASE)
_FORGIVES = re.compile(r"true|:|exit 0|echo\b.*")
_MAX_NESTING = 3


class Run(NamedTuple):
    """A command, with the file's variables filled in."""

    words: list[Value]
    #: Where it runs, from where its file runs.
    directory: str = ""
    #: What keeps its failure from failing the build.
    forgiven: Value | None = None


class Scripts:
    def __init__(self, values: Sequence[Value]) -> None:
        self.variables = Variables()
        #: Every logical line of every script.
        self.lines: list[Value] = []
        self._by_keys = {value.keys: value for value in values}
        self._runs: list[Run] = []
        lists = defaultdict[Keys, list[Value]](list)
        for value in self._by_keys.values():
            if value.text != TABLE and value.names:
                lists[value.keys[:-1] if value.keys[-1][:1] == "#" else value.keys].append(value)
        for keys, items in lists.items():
            self._add(keys, items)
        self._add_actions(values)

    def runs(self) -> Iterator[Run]:
        return (run._replace(words=self.variables.expand(run.words)) for run in self._runs)

    def _add(self, keys: Keys, items: list[Value]) -> None:
        *parents, name = items[0].names
        if parents and parents[-1] in _VARIABLE_KEYS and name not in ("global", "jobs", "matrix"):
            words = words_of(items)
            self.variables.define(name, words, keys[: len(keys) - keys[::-1].index(name) - 2])
            self._runs.append(Run(words))
        elif name not in _PROSE_KEYS and any(
            _SCRIPT_KEY.fullmatch(key) or key in _VARIABLE_KEYS for key in items[0].names
        ):
            setting = Run([], self._directory(keys), self._forgiven(keys))
            if len(items) > 1 and (name == "args" or any(i.text[:1] == "-" for i in items)):
                self._add_command(setting._replace(words=items), 0)
            else:
                for item in items:
                    self._add_script(item, setting, 0)

    def _add_script(self, script: Value, setting: Run, depth: int) -> None:
        # make and just start a new shell for each line.
        is_recipe = bool(re.search(r"(?i)(?:makefile|justfile)[^/]*$|\.(?:mk|just)$", script.path))
        directory = setting.directory
        for line in shell.logical_lines(script):
            self.lines.append(line)
            if assignment := _ASSIGNMENT.match(line.text):
                self._assign(assignment, line, script.keys, is_recipe)
            directory = setting.directory if is_recipe else directory
            commands = list(shell.commands(line))
            for command in commands:
                directory = _directory_after(command, directory)
                forgiven = _forgiven_in_line(command, commands, is_recipe) or setting.forgiven
                self._add_command(Run(command.words, directory, forgiven), depth)

    def _add_command(self, run: Run, depth: int) -> None:
        if _SPEAKS.fullmatch(run.words[0].plain):
            return
        self._runs.append(run)
        for word in run.words:  # As in `sh -c "pytest --cov"`.
            if " " in word.text and depth < _MAX_NESTING:
                self._add_script(word, run, depth + 1)

    def _assign(self, found: re.Match[str], line: Value, scope: Keys, is_recipe: bool) -> None:
        rest = line.part(found.end(), line.text.rfind("}") if line.text[0] == ":" else None)
        words = next(shell.commands(rest), shell.Command([])).words
        if not (is_recipe or found["gap"]):
            words = words[:1]
        appends = found["operator"] == "+="
        self.variables.define(found["name"], words_of(words), scope, appends=appends)

    def _add_actions(self, values: Sequence[Value]) -> None:
        """A workflow step's inputs are the flags of the action that it uses."""
        inputs = defaultdict[Keys, list[Value]](list)
        for value in values:
            if value.keys[-2:-1] == ("with",):
                words = words_of([value]) if value.keys[-1] == "args" else [value]
                inputs[value.keys[:-2]] += (value.implying(f"--{value.keys[-1]}"), *words)
        for step, words in inputs.items():
            if action := self._by_keys.get((*step, "uses")):
                name = action.implying(action.plain.partition("@")[0])
                self._runs.append(Run([name, *words], "", self._forgiven((*step, "uses"))))

    def _around(self, keys: Keys, *names: Keys) -> Iterator[Value]:
        """Settings of the step, then of the job, then of the workflow."""
        for depth in reversed(range(len(keys))):
            yield from filter(None, (self._by_keys.get(keys[:depth] + name) for name in names))

    def _directory(self, keys: Keys) -> str:
        names = (("working-directory",), ("defaults", "run", "working-directory"), ("dir",))
        return next((value.plain for value in self._around(keys, *names)), "")

    def _forgiven(self, keys: Keys) -> Value | None:
        """A step with an `id` is often failed later, once a comment has been posted."""
        for value in self._around(keys, ("continue-on-error",), ("allow_failure",)):
            if value.is_surely_true and (*value.keys[:-1], "id") not in self._by_keys:
                return value
        return None


def _directory_after(command: shell.Command, directory: str) -> str:
    first, *rest = (word.plain for word in command.words)
    if first.lstrip("@") not in ("cd", "pushd", "popd"):
        return directory
    is_known = rest and not re.match(r"[-/~]|.*[$`{]", rest[0])
    return posixpath.join(directory, rest[0]) if is_known else ""


def _forgiven_in_line(
    command: shell.Command, line: list[shell.Command], is_recipe: bool
) -> Value | None:
    """The `-` that starts a line of a recipe, or the `|| true` that ends any line."""
    first, last = line[0].words, line[-1].words
    if is_recipe and re.match(r"[@+]*-[@+]*[\w$]", first[0].text):
        return first[0]
    is_fallback = command.then == "||" and line[-2:-1] == [command]
    return last[0] if is_fallback and _FORGIVES.fullmatch(" ".join(w.plain for w in last)) else None


def words_of(values: Sequence[Value]) -> list[Value]:
    """The arguments in a string, which may run over lines, or in a list."""
    return [
        word
        for value in values
        for line in shell.logical_lines(value)
        for command in shell.commands(line)
        for word in command.words
    ]
