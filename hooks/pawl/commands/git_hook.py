"""What git runs at a commit, and the steps that would make it run pawl."""

from __future__ import annotations

import json
import os
import posixpath
import re
import shutil
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from pawl.checks import CHECKS
from pawl.core.runners import hooks_called, read_config
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.system.files import read_if_present
from pawl.text import config
from pawl.text.escape import shell_command
from pawl.text.lines import decode

_PREK_CONFIG = "prek.toml"
_STARTS_RUNNER = re.compile(r"\bhook-impl\b|\b(?:pre.commit|prek) run\b")
_LEFTHOOK_NAMES = ("lefthook", ".lefthook", ".config/lefthook", "lefthook-local", ".lefthook-local")
_LEFTHOOK_SYNTAX = {"yml": "yaml", "yaml": "yaml", "toml": "toml", "json": "json", "jsonc": "json"}


class GitHook(NamedTuple):
    #: The file that lists what runs at a commit: the hook itself, or Husky's or lefthook's file.
    path: str
    #: What it runs, less comments. None when there is no such file.
    commands: str | None
    #: What the user must run before git heeds the file. Empty when git does already.
    install_command: str
    #: Whether Husky, lefthook or `core.hooksPath` has the place that a runner would install in.
    is_managed: bool

    @property
    def hook_ids(self) -> list[str]:
        """The hooks of pawl's that it calls directly."""
        return hooks_called(self.commands or "", CHECKS)

    @property
    def mentions_prek(self) -> bool:
        return "prek" in (self.commands or "")

    def starts_runner(self, config_name: str) -> bool:
        """Whether it starts pre-commit or prek, and that runner reads the configuration."""
        if config_name == _PREK_CONFIG and not self.mentions_prek:
            return False
        return _STARTS_RUNNER.search(self.commands or "") is not None


# Reading the set-up


def commit_hook(repository: Repository) -> GitHook:
    root = repository.root
    hooks_path = repository.start("config", "core.hooksPath").output(accept=(0, 1)).strip()
    path = repository.start("rev-parse", "--git-path", "hooks/pre-commit").output().rstrip("\n")
    commands = _shell_commands(root, path)
    git_runs_it = commands is not None and os.access(os.path.join(root, path), os.X_OK)
    has_no_hook = commands is None and not hooks_path

    # Husky writes stubs in `.husky/_`, which run the scripts of the same name a level up.
    stubs = posixpath.dirname(path)
    has_stubs = posixpath.basename(stubs) == "_"
    if has_stubs or (has_no_hook and os.path.isdir(os.path.join(root, ".husky"))):
        folder = posixpath.dirname(stubs) if has_stubs else ".husky"
        script = f"{folder}/pre-commit"
        install = "npx husky" if folder == ".husky" else shell_command(["npx", "husky", folder])
        return GitHook(script, _shell_commands(root, script), "" if git_runs_it else install, True)

    lefthook_files = _lefthook_files(root)
    if lefthook_files and (has_no_hook or "lefthook" in (commands or "")):
        jobs = "\n".join(_lefthook_commands(root, name) for name in lefthook_files)
        return GitHook(lefthook_files[0], jobs, "" if git_runs_it else "lefthook install", True)

    if commands and "hook-impl" in commands:  # A runner also runs the hook that it displaced.
        commands += _shell_commands(root, f"{path}.legacy") or ""
    install = "" if git_runs_it else shell_command(["chmod", "+x", path])
    return GitHook(path, commands, install, is_managed=bool(hooks_path))


def runner_config(repository: Repository, hook: GitHook) -> tuple[str, str]:
    """The name and text of the runner's configuration. prek prefers its own to pre-commit's."""
    prek_text = _text(repository.root, _PREK_CONFIG)
    if prek_text is not None and hook.mentions_prek:
        return _PREK_CONFIG, prek_text
    return read_config(repository, "")


def _text(root: str, path: str) -> str | None:
    on_disk = os.path.join(root, path)
    return decode(read_if_present(on_disk)) if os.path.isfile(on_disk) else None


def _shell_commands(root: str, path: str) -> str | None:
    text = _text(root, path)
    return text and re.sub(r"(?m)^[ \t]*#.*", "", text)


def _lefthook_files(root: str) -> list[str]:
    names = [f"{name}.{ending}" for name, ending in product(_LEFTHOOK_NAMES, _LEFTHOOK_SYNTAX)]
    return [name for name in names if os.path.isfile(os.path.join(root, name))]


def _lefthook_syntax(path: str) -> str | None:
    return _LEFTHOOK_SYNTAX.get(path.rpartition(".")[2])


def _lefthook_commands(root: str, path: str) -> str:
    try:
        values = config.read(_lefthook_syntax(path) or "", path, _text(root, path) or "")
    except config.Malformed as error:
        raise CannotCheck(f"cannot read {path}: {error}; correct it") from error
    at_commit = [value for value in values if value.keys[:1] == ("pre-commit",)]
    return "\n".join(value.plain for value in at_commit if value.keys[-1] == "run")


# Advice


def command_of(hook_id: str) -> str:
    return "pawl check" if hook_id == "pawl" else f"pawl {hook_id}"


def runner_installation(config_name: str) -> str:
    """A clause that says how to make git start the runner."""
    runners = ["prek"] if config_name == _PREK_CONFIG else ["pre-commit", "prek"]
    for runner in runners:
        if shutil.which(runner):
            return f"run `{runner} install`"
    return f"run `pipx install {runners[0]}` and then `{runners[0]} install`"


def steps_to_call(repository: Repository, hook: GitHook, hook_ids: Sequence[str]) -> list[str]:
    """Lines that say how to make the hook call pawl directly."""
    if hook.path.startswith(f"{os.devnull}/"):
        return [
            "core.hooksPath switches git's hooks off. Run `git config --unset core.hooksPath`,"
            " with --global if it is set there, and then `pawl init` again."
        ]
    # Without `|| exit`, a shell script would go on to its next line and could pass.
    pasted = [f"{command_of(hook_id)} || exit" for hook_id in hook_ids]
    if syntax := _lefthook_syntax(hook.path):
        opening = f"Add this to {hook.path}, merged with any pre-commit section that it has:"
        pasted = _lefthook_section(syntax, hook_ids)
    elif hook.commands is None:
        opening = f"Create {hook.path}, with:"
        pasted.insert(0, "#!/bin/sh")
    else:
        opening = f"Add this to {hook.path}, before any `exit` or `exec`:"
    steps = [opening, "", *(f"    {line}" for line in pasted), ""]
    if hook.install_command:
        steps.append(f"Then run `{hook.install_command}`.")
    if hook.is_managed and repository.relative(os.path.join(repository.root, hook.path)) is None:
        steps.append("That file is outside this working tree, so others may run it too.")
    return steps


def _lefthook_section(syntax: str, hook_ids: Sequence[str]) -> list[str]:
    jobs = {hook_id: {"run": command_of(hook_id)} for hook_id in hook_ids}
    if syntax == "json":
        return [f'"pre-commit": {json.dumps({"commands": jobs})}']
    lines = ["pre-commit:", "  commands:"] if syntax == "yaml" else []
    for name, job in jobs.items():
        if syntax == "yaml":
            lines += [f"    {name}:", f"      run: {job['run']}"]
        else:
            lines += [f"[pre-commit.commands.{name}]", f'run = "{job["run"]}"']
    return lines
