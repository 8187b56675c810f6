"""Reads a shell command for what the guard cares about: its commits, and the folders it enters."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pawl.agent.protocols import Event, text_in
from pawl.text import git_options

if TYPE_CHECKING:
    from tree_sitter import Node

_SHELL_TOOLS = ("bash", "shell", "powershell", "runshellcommand", "runinterminal")
_SHELLS = ("sh", "bash", "dash", "zsh")
# Programs that run the rest of their arguments as a command.
_WRAPPERS = (
    *("command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "xargs"),
    *("direnv", "mise", "npx", "pawl", "pipenv", "poetry", "rtk", "uv"),
)
_ASSIGNMENT = re.compile(r"(?:\$env:)?(\w+)=(.*)", re.DOTALL)  # `$env:` is PowerShell's.
_ENTERED_FOLDER = r"\b(?:cd|pushd)\s+([^;&|\n]+)"
_FOLDER_ARGUMENT = r"\b(?:cd|pushd|git\s+-C)\s+([^;&|\n]+)"

# Options whose value, if they have one, is joined on: -uno is not -u -n -o.
_OPTIONAL_VALUES = ("-u", "-S")


def command_in(event: Event) -> str:
    """The command line of a shell tool. Empty for any other tool."""
    if event.tool not in _SHELL_TOOLS:
        return ""
    command = event.arguments.get("command")
    if isinstance(command, list):
        return shlex.join(map(str, command))
    return command if isinstance(command, str) else ""


def folder_in(event: Event) -> str:
    """Where a shell tool starts its command, from the agent's current folder."""
    return text_in(event.arguments, "workdir", "dir_path", "cwd", "working_directory") or "."


def folders_named(event: Event, command: str) -> str:
    """The parts of a shell tool's call that may name a folder to work in."""
    if re.search(r"\bworktree\s+add\b", command):  # A variable or a loop often holds the name.
        return command
    parts = re.findall(_FOLDER_ARGUMENT, command)
    if folder_in(event) != ".":
        parts.append(folder_in(event))
    return " ".join(parts)


def folders_entered(event: Event, command: str) -> list[str]:
    """Where a shell tool's call starts, and where a `cd` would take it from there."""
    start = folder_in(event)
    arguments = re.findall(_ENTERED_FOLDER, command)
    return [start, *(_folder_from(start, argument.strip("\"' ")) for argument in arguments)]


class Staging(NamedTuple):
    """Files that `git add`, or the commit itself, will take from the disk."""

    folder: str
    pathspecs: Sequence[str]
    with_untracked: bool = False
    #: The reverse: their changes will be taken out of the commit.
    is_undo: bool = False


class GitCommit(NamedTuple):
    folder: str
    skips_hooks: bool
    stagings: Sequence[Staging]
    #: False for `git commit PATH`, which leaves out what is staged.
    takes_index: bool
    amends: bool


def commits_in(command: str, folder: str) -> list[GitCommit]:
    """The commits that a command line would make, when started in `folder`."""
    if not _may_commit(command):
        return []
    reader = _ScriptReader()
    reader.read(command, _Shell(folder))
    return reader.commits


def _may_commit(command: str) -> bool:
    """A prefilter, which keeps the parser off most commands."""
    return "git" in command and re.search(r"(?<![\w-])commit(?![\w-])", command) is not None


class _Shell(NamedTuple):
    """What a command passes on to the next one, but not out of a subshell."""

    folder: str
    skips_hooks: bool = False
    #: Where `cd -` and `popd` go.
    previous_folder: str = "."


class _ScriptReader:
    """Follows a script from top to bottom, as if every command in it ran."""

    def __init__(self) -> None:
        self.commits: list[GitCommit] = []
        self._stagings: list[Staging] = []
        self._has_moved_hooks = False

    def read(self, script: str, shell: _Shell) -> None:
        from pawl.text import syntax

        script = script.replace(" - <<", " '-' <<")  # The grammar loses a bare dash there.
        self._visit(syntax.parse("bash", script.encode(errors="replace")), shell)

    def _visit(self, node: Node, shell: _Shell) -> _Shell:
        if node.type == "variable_assignment":
            return self._run([_unquoted(node)], shell)
        if node.type == "command":
            for argument in node.children_by_field_name("argument"):
                self._visit(argument, shell)
            return self._run([_unquoted(word) for word in _words_of(node)], shell)
        inner = shell
        for child in node.named_children:
            inner = self._visit(child, inner)
        return shell if node.type in ("subshell", "command_substitution") else inner

    def _run(self, words: list[str], shell: _Shell) -> _Shell:
        """Follows one command, and returns the shell as the next one finds it."""
        assignments, command = _without_wrappers(words)
        own = shell
        if any(map(_switches_hooks_off, assignments)):
            own = shell._replace(skips_hooks=True)
        if not command:
            return own
        program, arguments = _program(command[0]), command[1:]
        if program == "popd" or command == ["cd", "-"]:
            return shell._replace(folder=shell.previous_folder, previous_folder=shell.folder)
        if program in ("cd", "pushd") and arguments:
            folder = _folder_from(shell.folder, arguments[-1])
            return shell._replace(folder=folder, previous_folder=shell.folder)
        if program == "git":
            self._run_git(arguments, own)
        elif program == "eval":
            self.read(" ".join(arguments), own)
        elif program in _SHELLS:
            options, operands = _parse_options(arguments, ["-o"])
            if operands and "-c" in options:
                self.read(operands[0], own)
        return shell

    def _run_git(self, words: list[str], shell: _Shell) -> None:
        folder, skips_hooks, _ = shell
        while words and words[0].startswith("-"):
            length = 2 if words[0] in git_options.GLOBAL else 1
            option, words = words[:length], words[length:]
            if option[0] == "-C":
                folder = _folder_from(folder, option[-1])
            elif "core.hookspath=" in option[-1].lower():
                skips_hooks = True
        if not words:
            return
        subcommand, *arguments = words
        if subcommand in ("add", "stage"):
            self._stagings += _stagings_of_add(arguments, folder)
        elif subcommand in ("reset", "restore", "rm"):
            self._stagings += _unstagings(subcommand, arguments, folder)
        elif subcommand == "config" and _sets_hooks_path(arguments):
            self._has_moved_hooks = True
        elif subcommand == "commit":
            self._commit(arguments, _Shell(folder, skips_hooks or self._has_moved_hooks))

    def _commit(self, arguments: list[str], shell: _Shell) -> None:
        options, pathspecs = _parse_options(arguments, git_options.COMMIT)
        if {"--dry-run", "--help", "-h"} & set(options):
            return
        stagings = list(self._stagings)
        if {"-a", "--all"} & set(options):
            stagings.append(Staging(shell.folder, [":/"]))
        takes_index = not pathspecs or bool({"-i", "--include"} & set(options))
        if not takes_index:
            adds_files = any(staging.with_untracked for staging in stagings)
            stagings = [Staging(shell.folder, pathspecs, adds_files)]
        elif pathspecs:
            stagings.append(Staging(shell.folder, pathspecs))
        skips_hooks = shell.skips_hooks or _has_no_verify(options)
        amends = "--amend" in options
        self.commits.append(GitCommit(shell.folder, skips_hooks, stagings, takes_index, amends))


# Words


def _words_of(command: Node) -> list[Node]:
    words = [part for part in command.named_children if not part.type.endswith("redirect")]
    # The grammar files the words after a redirection under it, as in `-F - <<EOF --no-verify`.
    statement = command
    while statement.parent and statement.end_byte == command.end_byte:
        statement = statement.parent
    for redirect in statement.children_by_field_name("redirect"):
        words += redirect.children_by_field_name("destination")[1:]
        words += redirect.children_by_field_name("argument")
    return words


def _unquoted(node: Node) -> str:
    text = (node.text or b"").decode()
    try:
        return " ".join(shlex.split(text))
    except ValueError:  # Quotes within a $(...) need not pair up for shlex.
        return text


def _program(word: str) -> str:
    return os.path.basename(word).removesuffix(".exe")


def _folder_from(folder: str, argument: str) -> str:
    if "$" in argument:  # Unknown, and most often the project's root.
        return folder
    return os.path.join(folder, os.path.expanduser(argument))


def _without_wrappers(words: list[str]) -> tuple[list[re.Match[str]], list[str]]:
    """The variables that a command is given, and the command itself."""
    assignments = []
    is_wrapped = False
    for index, word in enumerate(words):
        if assignment := _ASSIGNMENT.fullmatch(word):
            assignments.append(assignment)
        elif _program(word) in _WRAPPERS:
            is_wrapped = True
        elif not is_wrapped or _program(word) in ("git", *_SHELLS):
            return assignments, words[index:]
    return ([] if is_wrapped else assignments), []


def _parse_options(words: Sequence[str], with_values: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names of the options, and the operands. `-am text` gives `-a` and `-m`."""
    names: list[str] = []
    operands: list[str] = []
    remaining: Iterator[str] = iter(words)
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word.startswith("--"):
            names.append(word.partition("=")[0])
            if word in with_values:
                next(remaining, None)
        elif word.startswith("-"):
            names += _short_options(word, with_values, remaining)
        else:
            operands.append(word)
    return names, operands


def _short_options(word: str, with_values: Sequence[str], remaining: Iterator[str]) -> list[str]:
    names = []
    for position, letter in enumerate(word[1:], 2):
        name = f"-{letter}"
        names.append(name)
        if name in with_values and position == len(word):
            next(remaining, None)
        if name in with_values or name in _OPTIONAL_VALUES:
            break
    return names


# What git makes of them


def _switches_hooks_off(assignment: re.Match[str]) -> bool:
    name, value = assignment.groups()
    if name in ("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE"):
        return bool(value)
    if name in ("HUSKY", "LEFTHOOK"):
        return value in ("0", "false")
    return name.startswith("GIT_CONFIG_") and "core.hookspath" in value.lower()


def _has_no_verify(options: Sequence[str]) -> bool:
    """The last word on it counts, and git takes a long option by any start that is unique."""
    for name in reversed(options):
        if name == "-n" or name.startswith("--no-veri"):
            return True
        if name.startswith("--veri"):
            return False
    return False


def _sets_hooks_path(arguments: Sequence[str]) -> bool:
    """Whether `git config` is given the key with a value after it."""
    return "core.hookspath" in [word.lower() for word in arguments[:-1]]


def _stagings_of_add(arguments: Sequence[str], folder: str) -> list[Staging]:
    options, pathspecs = _parse_options(arguments, ())
    if {"-n", "--dry-run"} & set(options):
        return []
    only_tracked = bool({"-u", "--update"} & set(options))
    if not pathspecs and (only_tracked or {"-A", "--all"} & set(options)):
        pathspecs = [":/"]
    return [Staging(folder, pathspecs, not only_tracked)] if pathspecs else []


def _unstagings(subcommand: str, arguments: Sequence[str], folder: str) -> list[Staging]:
    options, operands = _parse_options(arguments, ())
    if "--soft" in options or (subcommand == "restore" and not {"-S", "--staged"} & set(options)):
        return []
    pathspecs = [operand for operand in operands if not operand.startswith("HEAD")]
    return [Staging(folder, pathspecs or [":/"], with_untracked=True, is_undo=True)]
