"""The commands in a file, be it a script or a document that holds scripts."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

from pawl.checks.coverage_ratchet import shell
from pawl.checks.coverage_ratchet.shell import ShellCommand, words_of
from pawl.checks.coverage_ratchet.variables import Binding, Variables
from pawl.text.config import TABLE, Keys, OpenFile, Value

_SCRIPT_KEY = re.compile(
    r"(?:\w+[_-])*(?:scripts?|commands?|cmds?)(?:_\w+)?|run|tasks|alias|args|arguments|entry|bash"
    r"|pwsh|powershell|shell|after_success|set_?env"
)
_VARIABLE_KEYS = ("env", "variables", "vars", "environment")
_PROSE_KEYS = ("name", "desc", "description", "help", "summary", "displayName", "if", "deps")
_ASSIGNMENT = re.compile(
    r"(?:(?P<export>export|ENV|declare -x|set)\s+|(?:readonly|local|declare(?: -\w+)?|override|ARG)"
    r"\s+|: \"?\$\{)?\$?(?P<env>env:)?(?P<name>[A-Za-z_]\w*+)(?P<gap>\s*+)"
    r"(?P<operator>[?:+]{0,2}=)(?!=)(?P<array>\()?"
)
_RECIPE_FILE = re.compile(r"(?i)(?:makefile|justfile)[^/]*$|\.(?:mk|just)$")
_RULE = re.compile(r"@?(?P<target>\w[\w./-]*+)[^:=]*+::?(?!=)(?P<needs>[^=#;]*+)(?:[#;].*)?")
_PRINTS = re.compile(r"[@+-]*(?:echo|printf|write-host|write-output|grep|sed)", re.IGNORECASE)
_KEYWORDS = ("then", "else", "do", "{")
_OTHER_LANGUAGES = ("awk", "sed", "jq", "bc")
# Lines that change the directory or the variables, or run what a variable names.
_SETS_THE_SCENE = r"\b(?:cd|pushd|popd|source|export)\b|github_(?:env|output)|^\. |^[\"@]?\$[^=]*$"
_IMPORTS = ("source", ".", "include", "-include", "import")
# Where a failure early in a pipeline fails it with no option set.
_HAS_PIPEFAIL = re.compile(r"gitlab|circleci|buildkite|[Tt]askfile|\.ps1$")
_SEES_PIPE_FAIL = "pipefail|PIPESTATUS"
# A setting of a step or a job, and the values with which its failure fails nothing.
_FORGIVING_SETTINGS = {
    **dict.fromkeys(("continue-on-error", "continueOnError", "allow_failure"), "true|yes"),
    **dict.fromkeys(("ignore_error", "ignore_outcome", "soft_fail"), "true"),
    **dict.fromkeys(("if", "condition", "enabled"), r"false|0|false &&[^|]*|[^|]*&& false"),
    "when": "never|manual",
}
# With one of these, GitLab may run a manual job by itself, or wait for it.
_OVERRIDE_MANUAL = ("rules", "allow_failure", "extends")
_MAX_NESTING = 3
MAX_COMMANDS = 5000


class Invocation(NamedTuple):
    words: list[Value]
    #: Where it runs, from where its file runs.
    directory: str = ""
    #: What keeps its failure from failing the build.
    forgiven: Value | None = None
    #: The make target or the named script that it belongs to.
    task: str = ""
    #: The values of the matrix row for which it runs.
    row: str = ""


class Scripts:
    def __init__(self, values: Sequence[Value], open_file: OpenFile, prefilter: str) -> None:
        """Only the lines that hold the pattern `prefilter`, in lower case, give commands."""
        self._is_worth_reading = re.compile(f"{prefilter}|{_SETS_THE_SCENE}").search
        self.variables = Variables(open_file)
        #: The text of each script.
        self.sources: list[Value] = []
        self._open_file = open_file
        self._by_keys = {value.keys: value for value in values}
        text = "\n".join(value.text for value in values)
        self._mentioned = set(re.findall(r"(?:[$%{(.:]|\{\{ |export )(\w+)", text))
        self._outcomes_read = set(re.findall(r"steps\.([\w-]+)\.outcome", text))
        self._has_pipefail = bool(re.search(_SEES_PIPE_FAIL, text))
        # PowerShell, the default there, keeps the exit code of a program that is piped to a cmdlet.
        self._runs_on_windows = bool(re.search(r"\bwindows-(?:latest|\d)", text))
        self._waits = bool(re.search(r"[Ww]ait\b|\$!", text))
        self._invocations: list[Invocation] = []
        self._matrices = defaultdict[Keys, dict[Keys, dict[str, list[Value]]]](dict)
        lists = defaultdict[Keys, list[Value]](list)
        for value in values:
            if value.text != TABLE and value.names:
                is_item = value.keys[-1].startswith("#")
                lists[value.keys[:-1] if is_item else value.keys].append(value)
        for keys, items in lists.items():
            self._add(keys, items)
        self._add_actions(values)
        self._invocations.sort(key=_start)

    def invocations(self) -> Iterator[Invocation]:
        """Each command with its variables filled in: once for each matrix row that it uses."""
        for invocation in self._invocations:
            words = self.variables.expand(invocation.words)
            rows = self._rows_used(words, invocation.words[0].keys)
            if not rows:
                yield invocation._replace(words=words)
            for row in rows:
                yield self._for_row(invocation, row)

    def commands_using(self, name: str, offset: int) -> list[Invocation]:
        """The commands that refer to the variable, or else the one at the offset."""
        if name in self._users:
            return self._users[name]
        index = bisect_right(self._invocations, offset, key=_start)
        nearest = self._invocations[max(index - 1, 0) : index]
        scripts = [self._by_keys.get(one.words[0].keys) for one in nearest]
        return nearest if scripts and scripts[0] and offset < scripts[0].end else []

    @cached_property
    def _users(self) -> dict[str, list[Invocation]]:
        users = defaultdict[str, list[Invocation]](list)
        for invocation in self._invocations:
            text = " ".join(word.text for word in invocation.words)
            for name in set(re.findall(r"(?:\$[({]?|env\.)(\w+)", text)):
                users[name].append(invocation)
        return users

    def forgiving_setting(self, keys: Keys) -> Value | None:
        """What in the step or the job keeps it from running, or its failure from counting."""
        names = [(name,) for name in _FORGIVING_SETTINGS]
        for setting in self._settings_around(keys, *names):
            said = setting.plain.lower().removeprefix("${{").removesuffix("}}").strip()
            if not re.fullmatch(_FORGIVING_SETTINGS[setting.keys[-1]], said):
                continue
            owner = setting.keys[:-1]
            if said == "manual" and any((*owner, key) in self._by_keys for key in _OVERRIDE_MANUAL):
                continue
            # A step is often failed later, by one that reads its outcome.
            step_id = self._by_keys.get((*owner, "id"))
            is_failed_later = step_id is not None and step_id.plain in self._outcomes_read
            if not (is_failed_later and setting.keys[-1] == "continue-on-error"):
                return setting
        return None

    # The parts of a document

    def _add(self, keys: Keys, items: list[Value]) -> None:
        *parents, name = items[0].names
        if "matrix" in parents:
            self._add_to_matrix(items)
        elif name in ("default", "value") and len(parents) > 1:  # An input of the workflow.
            self.variables.define(parents[-1], (), Binding(words_of(items), 0, False))
        elif parents and parents[-1] in _VARIABLE_KEYS and name not in ("global", "jobs", "matrix"):
            words = words_of(items)
            scope = keys[: len(keys) - keys[::-1].index(name) - 2]
            self.variables.define(name, scope, Binding(words, 0, parents[-1] != "vars"))
            self.sources += items
            if len(words) > 1 or (words and words[0].text.startswith("--")):
                self._invocations.append(Invocation(words))
        elif name not in _PROSE_KEYS and any(map(_holds_scripts, items[0].names)):
            self._add_scripts(keys, items)

    def _add_scripts(self, keys: Keys, items: list[Value]) -> None:
        names = items[0].names
        task = next((name for name in reversed(names) if not _SCRIPT_KEY.fullmatch(name)), "")
        context = Invocation([], self._directory(keys), self.forgiving_setting(keys), task)
        self.sources += items
        is_argument_list = names[-1] == "args" or any(item.text[:1] == "-" for item in items)
        if len(items) > 1 and is_argument_list:
            self._add_command(context._replace(words=items), 0)
            return
        for item in items:
            self._add_script(item, context, 0)

    def _add_actions(self, values: Sequence[Value]) -> None:
        """A step's inputs are the flags of the action or the workflow that it uses."""
        inputs = defaultdict[Keys, list[Value]](list)
        for value in values:
            if value.keys[-2:-1] == ("with",) and value.text != TABLE:
                step, name = value.keys[:-2], value.keys[-1]
                is_split = name == "args" or value.text.startswith("${{")
                inputs[step].append(value.implying(f"--{name}"))
                inputs[step] += words_of([value]) if is_split else [value]
        for action in values:
            if action.keys[-1:] == ("uses",):
                words = [action.implying(action.plain.partition("@")[0]), *inputs[action.keys[:-1]]]
                self._invocations.append(Invocation(words, "", self.forgiving_setting(action.keys)))

    def _settings_around(self, keys: Keys, *names: Keys) -> Iterator[Value]:
        """Settings of the step, then of the job, then of the workflow."""
        for depth in reversed(range(len(keys))):
            for name in names:
                if setting := self._by_keys.get(keys[:depth] + name):
                    yield setting

    def _directory(self, keys: Keys) -> str:
        names = (("working-directory",), ("defaults", "run", "working-directory"), ("dir",))
        return next((value.plain for value in self._settings_around(keys, *names)), "")

    # Matrices

    def _add_to_matrix(self, items: list[Value]) -> None:
        for item in items:
            depth = item.keys.index("matrix")
            job, row = item.keys[: max(depth - 1, 0)], item.keys[: depth + 3]
            if "exclude" not in row:
                self._matrices[job].setdefault(row, {})[item.names[-1]] = words_of([item])

    def _rows_used(self, words: list[Value], keys: Keys) -> list[dict[str, list[Value]]]:
        """The rows that give the command a number or a flag."""
        if not self._matrices:
            return []
        used = re.findall(r"matrix(?:\.[\w-]+)*\.([\w-]+)", " ".join(word.text for word in words))
        rows = []
        for row in self._matrices.get(keys[:2], {}).values():
            given = [word for name in used for word in row.get(name, ())]
            if any(word.digits or word.text.startswith("-") for word in given):
                rows.append(row)
        return rows

    def _for_row(self, invocation: Invocation, row: dict[str, list[Value]]) -> Invocation:
        directory = invocation.directory
        labels = []
        for name, words in row.items():
            text = " ".join(word.plain for word in words)
            directory = directory.replace(f"${{{{ matrix.{name} }}}}", text)
            if not re.search(r"\b\d\d?\d?(?:\.\d)?$|\b0\.\d+$", text) or "version" in name:
                labels.append(text)
        words = self.variables.expand(invocation.words, row)
        return invocation._replace(words=words, directory=directory, row=" ".join(labels))

    # Scripts

    def _add_script(self, script: Value, context: Invocation, depth: int) -> None:
        is_recipe = bool(_RECIPE_FILE.search(script.path))
        pipefail = self._pipefail(script)
        errexit = not is_recipe and not script.path.endswith(".json")
        ignoring_errors = _ignoring_errors(script)
        idle_ifs = shell.idle_ifs(script)
        directory = context.directory
        for number, line in enumerate(shell.logical_lines(script)):
            assignment = _ASSIGNMENT.match(line.text)
            if assignment and not (depth and line.start == script.start):  # That one is known.
                self._assign(assignment, line, is_recipe)
            elif is_recipe and not depth and (rule := _rule(script, line)):
                context = context._replace(task=rule["target"])
                self._add_prerequisites(line.part(*rule.span("needs")), context)
                continue
            if is_recipe:  # make and just start a new shell for each line.
                directory = context.directory
            elif number and not self._is_worth_reading(line.text.lower()):
                continue
            commands = shell.commands(line)
            forgiven = shell.forgiven_in(commands, pipefail=pipefail, errexit=errexit)
            if line.text.rstrip().endswith(" &") and not self._waits:
                forgiven[len(commands) - 1] = line.part(line.text.rindex("&"))
            whole_line = _ignored_line(line, is_recipe, ignoring_errors) or context.forgiven
            for index, command in enumerate(commands):
                directory = _directory_after(command, directory)
                self._learn_variables(command, depth)
                cause = forgiven.get(index) or _idle_if_around(command, idle_ifs) or whole_line
                self._add_command(Invocation(command.words, directory, cause, context.task), depth)

    def _pipefail(self, script: Value) -> bool:
        """Whether a failure counts although its output is piped, or the script looks into it."""
        if _HAS_PIPEFAIL.search(script.path) or self._runs_on_windows:
            return True
        if re.search(rf"{_SEES_PIPE_FAIL}|\bexit [1-9$]", script.text):
            return True
        # GitHub starts a new shell for each step, and sets the option when it is given a name.
        names = (("shell",), ("defaults", "run", "shell"))
        if named := next(self._settings_around(script.keys, *names), None):
            return not re.fullmatch(r"sh|bash (?:-\w+ )*\{0\}", named.plain)
        return self._has_pipefail and "/workflows/" not in script.path

    def _add_prerequisites(self, targets: Value, context: Invocation) -> None:
        if words := words_of([targets]):
            self._invocations.append(context._replace(words=[words[0].implying("make"), *words]))

    def _add_command(self, invocation: Invocation, depth: int) -> None:
        words = list(dropwhile(lambda word: word.text in _KEYWORDS, invocation.words))
        if not words or _PRINTS.fullmatch(words[0].plain):
            return
        self._invocations.append(invocation._replace(words=words))
        shell.check_limit(len(self._invocations), MAX_COMMANDS, "commands", words[0].path)
        if depth == _MAX_NESTING or any(word.text in _OTHER_LANGUAGES for word in words):
            return
        for word in words:  # As in `sh -c "pytest --cov"`.
            if " " in word.text and self._is_worth_reading(word.text.lower()):
                self._add_script(word, invocation, depth + 1)

    # Variables

    def _assign(self, found: re.Match[str], line: Value, is_recipe: bool) -> None:
        is_setenv = line.keys[-1:] in (("setenv",), ("set_env",))
        is_exported = bool(found["export"] or found["env"] or is_setenv)
        if not is_exported and found["name"] not in self._mentioned:
            return
        end = line.text.rfind("}") if line.text.startswith(":") else None
        commands = shell.commands(line.part(found.end(), end))
        words = commands[0].words if commands else []
        if not found["array"]:
            words = words_of(words if is_recipe or found["gap"] else words[:1])
        binding = Binding(words, 0 if is_setenv or is_recipe else line.start, is_exported)
        scope = line.keys[:1] if is_setenv else line.keys
        if found["operator"] == "+=":
            self.variables.append(found["name"], scope, binding)
        else:
            self.variables.define(found["name"], scope, binding)

    def _learn_variables(self, command: ShellCommand, depth: int) -> None:
        """From `export NAME`, from an imported file, and from what a step hands to later ones."""
        program, *arguments = command.words
        if not arguments:
            return
        is_handed_on = "GITHUB_ENV" in command.output or "GITHUB_OUTPUT" in command.output
        scope = program.keys[:2] if is_handed_on else program.keys
        if program.text == "export":
            self.variables.export(arguments[0].plain, scope)
        elif program.text in _IMPORTS or (is_handed_on and program.text == "cat"):
            opened = self._open_file(program.path, arguments[-1].plain)
            if opened and not depth:
                self._import(Value(scope, opened[1], opened[0], 0, len(opened[1])), is_handed_on)
        elif is_handed_on and (found := _ASSIGNMENT.match(arguments[0].text)):
            words = words_of([arguments[0].part(found.end()), *arguments[1:]])
            binding = Binding(words, program.start, "GITHUB_ENV" in command.output)
            self.variables.define(found["name"], scope, binding)

    def _import(self, script: Value, is_exported: bool) -> None:
        for line in shell.logical_lines(script):
            if found := _ASSIGNMENT.match(line.text):
                words = words_of(words_of([line.part(found.end())]))
                binding = Binding(words, 0, is_exported or bool(found["export"]))
                self.variables.define(found["name"], script.keys, binding)


def _start(invocation: Invocation) -> int:
    return invocation.words[0].start


def _holds_scripts(key: str) -> bool:
    return key in _VARIABLE_KEYS or bool(_SCRIPT_KEY.fullmatch(key))


def _rule(makefile: Value, line: Value) -> re.Match[str] | None:
    """The target and the prerequisites, if the line starts a rule."""
    offset = line.start - makefile.start
    is_indented = offset > 0 and makefile.text[offset - 1] != "\n"
    return None if is_indented else _RULE.fullmatch(line.text)


def _directory_after(command: ShellCommand, directory: str) -> str:
    if command.words[0].plain.lstrip("@") not in ("cd", "pushd", "popd"):
        return directory
    destination = command.words[1].plain if len(command.words) > 1 else "~"
    is_relative = not re.match(r"[-/~]|.*[$`{]", destination)
    return posixpath.join(directory, destination) if is_relative else ""


def _ignoring_errors(script: Value) -> Value | None:
    """From `set +e` to the script's last line, if nothing there looks at a failure."""
    found = re.search(r"(?m)^[ \t]*+(set \+e)\b", script.text)
    if found is None or re.search(r"\$\?|\|\||\bif\b|\bset -e", script.text[found.end() :]):
        return None
    return script.part(found.start(1), script.text.rstrip().rfind("\n"))


def _idle_if_around(command: ShellCommand, idle_ifs: Sequence[Value]) -> Value | None:
    """The `if` that keeps the command from running, or its failure from counting."""
    start = command.words[0].start
    index = bisect_right(idle_ifs, start, key=lambda part: part.start)
    if index and start < idle_ifs[index - 1].end:
        return idle_ifs[index - 1].part(0, len("if"))
    return None


def _ignored_line(line: Value, is_recipe: bool, ignoring_errors: Value | None) -> Value | None:
    """The `-` with which make, just and tox ignore a line's failure, or an earlier `set +e`."""
    has_prefixes = is_recipe or line.names[-1:] == ("commands",)
    if has_prefixes and re.match(r"[@+]*-[@+ ]*[\w$.]", line.text):
        return line.part(0, line.text.index("-") + 1)
    if ignoring_errors and ignoring_errors.start < line.start < ignoring_errors.end:
        return ignoring_errors.part(0, len("set +e"))
    return None
