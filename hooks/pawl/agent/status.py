"""Which agents are guarded here, and what keeps a guard from running. It runs no command."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator, Sequence

import tomli

from pawl.agent.agents import AGENTS, Agent, InstalledHook, Json, hooks_the_shell, installed_hooks
from pawl.agent.launcher import PLAIN_COMMAND, recorded_copy
from pawl.core.check import Fact
from pawl.errors import PawlError
from pawl.git.repository import Repository
from pawl.system.files import read_if_present
from pawl.text.lines import decode

# These read a project's settings only in the folder that they are started in.
_ONLY_FROM_THE_ROOT = ("claude", "gemini")


def guard_facts(repository: Repository) -> list[Fact]:
    facts = []
    for name, agent in AGENTS.items():
        if not re.search(r"pawl\S* agent", _text(repository, agent.settings)):
            continue
        text = f"agent guard: {agent.title}, in {agent.settings}"
        if name in _ONLY_FROM_THE_ROOT:
            text += f" ({agent.title} runs no hook when started in a subfolder)"
        facts.append(Fact(text))
        for obstacle in obstacles(repository, agent):
            facts.append(Fact(f"agent guard: {agent.title} is not guarded: {obstacle}", idle=True))
        if _is_incomplete(repository, agent):
            text = f"some of {agent.title}'s hooks are missing; run `pawl init --agent {name}`"
            facts.append(Fact(f"agent guard: {text}", idle=True))
    return facts


def obstacles(repository: Repository, agent: Agent) -> list[str]:
    """What keeps an installed guard from running on this machine, each with its remedy."""
    commands = {agent.command}
    if agent.events:
        try:
            settings = agent.parse(_text(repository, agent.settings))
        except (ValueError, RecursionError) as error:
            return [f"{agent.settings} is malformed ({error}); correct it"]
        commands = {hook.command for _, hook in _all_hooks(agent, settings)}
    found: list[str] = []
    for command in sorted(commands):
        found += _missing_command(repository, agent, command)
    if agent in _OWN_OBSTACLES:
        found += _OWN_OBSTACLES[agent](repository, agent)
    return list(dict.fromkeys(found))


def _all_hooks(agent: Agent, settings: Json) -> Iterator[tuple[str, InstalledHook]]:
    for event in agent.events:
        for hook in installed_hooks(settings, event):
            yield event, hook


def _is_incomplete(repository: Repository, agent: Agent) -> bool:
    settings = _settings(repository, agent, agent.settings)
    if not settings:
        return False
    if not all(installed_hooks(settings, event) for event in agent.events):
        return True
    return not hooks_the_shell(agent, installed_hooks(settings, agent.tool_event))


def _missing_command(repository: Repository, agent: Agent, command: str) -> Iterator[str]:
    if command == agent.command:
        if shutil.which("pawl"):
            return
        if os.name == "nt" and agent is not AGENTS["claude"]:  # Only it uses Git Bash there.
            yield "on Windows its hooks need pawl on the PATH; install pawl with pipx"
        elif not os.path.isfile(recorded_copy(repository.state_dir)):
            yield "pawl is not on the PATH and has run no check here; run `pawl check` once"
    elif command == PLAIN_COMMAND:
        if not shutil.which("pawl"):
            yield "its hooks need pawl on the PATH; run `pawl init --agent` to upgrade them"
    elif first_word := re.match(r"""(["']?)([^$=~"']+?)\1\s""", command):  # With no variables.
        program = first_word[2]
        if program in ("exec", "cd"):  # The shell's own commands are on no PATH.
            return
        if not (shutil.which(program) or shutil.which(os.path.join(repository.root, program))):
            yield f"its hooks run {program}, which cannot be found; correct the command"


# Each agent's own switches


def _claude_obstacles(repository: Repository, agent: Agent) -> Iterator[str]:
    own = os.path.join(_home("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
    paths = [".claude/settings.local.json", agent.settings, own]
    yield from _switched_off(repository, agent, paths, "disableAllHooks", off=True)


def _copilot_obstacles(repository: Repository, agent: Agent) -> Iterator[str]:
    own = os.path.join(_home("COPILOT_HOME", ".copilot"), "settings.json")
    paths = [".github/copilot/settings.local.json", ".github/copilot/settings.json", own]
    yield from _switched_off(repository, agent, paths, "disableAllHooks", off=True)
    yield from _switched_off(repository, agent, [agent.settings], "disableAllHooks", off=True)


def _gemini_obstacles(repository: Repository, agent: Agent) -> Iterator[str]:
    home = os.path.join(_home("GEMINI_CLI_HOME", ""), ".gemini")
    paths = [agent.settings, os.path.join(home, "settings.json")]
    yield from _switched_off(repository, agent, paths, "hooksConfig.enabled", off=False)
    for path in paths:
        disabled = _lookup(_settings(repository, agent, path), "hooksConfig", "disabled")
        if isinstance(disabled, list) and "pawl" in disabled:
            yield f"its hooks are disabled; take pawl out of `hooksConfig.disabled` in {path}"
    trust = _settings(repository, agent, os.path.join(home, "trustedFolders.json"))
    if trust.get(repository.root) == "DO_NOT_TRUST":
        yield "it does not trust this folder; change that in /permissions"


def _codex_obstacles(repository: Repository, agent: Agent) -> Iterator[str]:
    own_path = os.path.join(_home("CODEX_HOME", ".codex"), "config.toml")
    for key in ("features.hooks", "features.codex_hooks"):
        yield from _switched_off(
            repository, agent, [".codex/config.toml", own_path], key, off=False
        )

    own = _settings(repository, agent, own_path)
    # A linked worktree goes by what was approved in the main one.
    roots = (repository.root, os.path.dirname(os.path.dirname(repository.state_dir)))
    hook_files = [os.path.normpath(os.path.join(root, agent.settings)) for root in roots]
    for event, hook in _all_hooks(agent, _settings(repository, agent, agent.settings)):
        snake_case = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        keys = [f"{path}:{snake_case}:{hook.entry}:{hook.position}" for path in hook_files]
        if any(_lookup(own, "hooks", "state", key, "enabled") is False for key in keys):
            yield "its hooks are disabled; switch them on in /hooks"
        elif not any(_lookup(own, "hooks", "state", key, "trusted_hash") for key in keys):
            yield "its hooks are not approved; trust this project, and approve them in /hooks"


_OWN_OBSTACLES = {
    AGENTS["claude"]: _claude_obstacles,
    AGENTS["codex"]: _codex_obstacles,
    AGENTS["copilot"]: _copilot_obstacles,
    AGENTS["gemini"]: _gemini_obstacles,
}


def _switched_off(
    repository: Repository, agent: Agent, paths: Sequence[str], key: str, *, off: bool
) -> Iterator[str]:
    """The first file that has the dotted key decides. `off` is the value that disables hooks."""
    for path in paths:
        value = _lookup(_settings(repository, agent, path), *key.split("."))
        if value is off:
            yield f"its hooks are disabled; remove `{key}` from {path}"
        if value is not None:
            return


# Reading other programs' files, where anything unreadable counts as unset


def _home(variable: str, folder: str) -> str:
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), folder)


def _text(repository: Repository, path: str) -> str:
    """`path` starts at the root, unless it is absolute."""
    try:
        return decode(read_if_present(os.path.join(repository.root, path)))
    except PawlError:
        return ""


def _settings(repository: Repository, agent: Agent, path: str) -> Json:
    text = _text(repository, path)
    try:
        return tomli.loads(text) if path.endswith(".toml") else agent.parse(text)
    except (ValueError, RecursionError):
        return {}


def _lookup(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
