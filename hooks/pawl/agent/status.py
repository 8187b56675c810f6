"""Which agents are guarded here, and what keeps a guard from running. It runs no command."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator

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
        if not re.search(r"pawl\S* agent", _read(repository.root, agent.settings)):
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
            settings = agent.parse(_read(repository.root, agent.settings))
        except (ValueError, RecursionError) as error:
            return [f"{agent.settings} is malformed ({error}); correct it"]
        commands = {hook.command for _, hook in _all_hooks(agent, settings)}
    found: list[str] = []
    for command in sorted(commands):
        found += _missing_command(repository, agent, command)
    if agent is AGENTS["codex"]:
        found += _codex_obstacles(repository, agent)
    elif agent is AGENTS["gemini"]:
        found += _gemini_obstacles(repository, agent)
    else:
        found += _disable_all_hooks(repository, agent)
    return list(dict.fromkeys(found))


def _all_hooks(agent: Agent, settings: Json) -> Iterator[tuple[str, InstalledHook]]:
    for event in agent.events:
        for hook in installed_hooks(settings, event):
            yield event, hook


def _is_incomplete(repository: Repository, agent: Agent) -> bool:
    settings = _json(agent, repository.root, agent.settings)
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


def _disable_all_hooks(repository: Repository, agent: Agent) -> Iterator[str]:
    """The first file that has the key decides."""
    paths = [agent.settings]
    if agent is AGENTS["claude"]:
        own = os.path.join(_home("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
        paths = [".claude/settings.local.json", agent.settings, own]
    elif agent is AGENTS["copilot"]:
        own = os.path.join(_home("COPILOT_HOME", ".copilot"), "settings.json")
        paths += [".github/copilot/settings.local.json", ".github/copilot/settings.json", own]
    for path in paths:
        switch = _json(agent, repository.root, path).get("disableAllHooks")
        if switch:
            yield f"its hooks are disabled; remove `disableAllHooks` from {path}"
        if switch is not None:
            return


def _gemini_obstacles(repository: Repository, agent: Agent) -> Iterator[str]:
    home = os.path.join(_home("GEMINI_CLI_HOME", ""), ".gemini")
    is_enabled = None
    for path in (agent.settings, os.path.join(home, "settings.json")):
        switches = _table(_json(agent, repository.root, path), "hooksConfig")
        if is_enabled is None:  # The project's settings win.
            is_enabled = switches.get("enabled")
            if is_enabled is False:
                yield f"its hooks are disabled; remove `hooksConfig.enabled` from {path}"
        disabled = switches.get("disabled")
        if isinstance(disabled, list) and "pawl" in disabled:
            yield f"its hooks are disabled; take pawl out of `hooksConfig.disabled` in {path}"
    if _json(agent, home, "trustedFolders.json").get(repository.root) == "DO_NOT_TRUST":
        yield "it does not trust this folder; change that in /permissions"


def _codex_obstacles(repository: Repository, agent: Agent) -> Iterator[str]:
    own_path = os.path.join(_home("CODEX_HOME", ".codex"), "config.toml")
    own = _toml(repository.root, own_path)
    for path in (".codex/config.toml", own_path):
        features = _table(_toml(repository.root, path), "features")
        switch = features.get("hooks", features.get("codex_hooks"))
        if switch is False:
            yield f"its hooks are disabled; switch them on under [features] in {path}"
        if switch is not None:
            break

    # A linked worktree goes by what was approved in the main one.
    roots = {repository.root, os.path.dirname(os.path.dirname(repository.state_dir))}
    states = _table(_table(own, "hooks"), "state")
    for event, hook in _all_hooks(agent, _json(agent, repository.root, agent.settings)):
        place = f"{re.sub(r'(?<=.)(?=[A-Z])', '_', event).lower()}:{hook.entry}:{hook.position}"
        state: Json = {}
        for root in roots:
            state |= _table(
                states, f"{os.path.normpath(os.path.join(root, agent.settings))}:{place}"
            )
        if state.get("enabled") is False:
            yield "its hooks are disabled; switch them on in /hooks"
        elif "trusted_hash" not in state:
            yield "its hooks are not approved; trust this project, and approve them in /hooks"


# Reading other programs' files, where anything unreadable counts as unset


def _home(variable: str, folder: str) -> str:
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), folder)


def _read(folder: str, path: str) -> str:
    try:
        return decode(read_if_present(os.path.join(folder, path)))
    except PawlError:
        return ""


def _json(agent: Agent, folder: str, path: str) -> Json:
    try:
        return agent.parse(_read(folder, path))
    except (ValueError, RecursionError):
        return {}


def _toml(folder: str, path: str) -> Json:
    try:
        return tomli.loads(_read(folder, path))
    except (ValueError, RecursionError):
        return {}


def _table(table: Json, key: str) -> Json:
    value = table.get(key)
    return value if isinstance(value, dict) else {}
