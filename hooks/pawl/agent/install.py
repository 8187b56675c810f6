"""Adds the guard to a project's settings for one agent."""

from __future__ import annotations

import os
import re
import shutil
import sysconfig

from pawl.agent import json_edit
from pawl.agent.agents import AGENTS, COMMAND, Agent, Entry
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.system import files
from pawl.text.names import did_you_mean

INSTRUCTION = "Run tests and builds through `pawl compact`, as in `pawl compact -- make test`."
_CALLS_PAWL = re.compile(r"\bpawl(?:\.exe)?\\?['\"]?\s+agent\b")
_SECONDS = (60, 30, 60)  # For the start, a write and the finish.


def install(repository: Repository, name: str) -> list[str]:
    """Returns the lines to show the person."""
    agent = _named(name)
    path = files.inside(repository.root, agent.settings)
    before = files.read_if_present(path)
    after = files.edited(before, lambda text: _merged(text, agent))
    if after != before:
        files.replace(path, after)
    state = "already guards" if after == before else "now guards"
    is_off = re.search(rb'"disableAllHooks"\s*:\s*true', after)
    return [
        f"{agent.settings} {state} {agent.title}'s writes and its finish.",
        "No hook runs until you remove `disableAllHooks` from it." if is_off else agent.trust,
        *_path_advice(agent),
        f"Add this line to {agent.instructions}:",
        f"    {INSTRUCTION}",
    ]


def _named(name: str) -> Agent:
    key = re.sub(r"^(github|openai)[-_ ]?|[-_ ]?(code|cli)$", "", name.strip().lower())
    if key not in AGENTS:
        raise CannotCheck(f"there is no agent '{name}'; {did_you_mean(name, AGENTS)}")
    return AGENTS[key]


def _merged(text: str, agent: Agent) -> str:
    text = text if text.strip() else "{}\n"
    try:
        settings = json_edit.loads(text, allow_comments=agent.allows_comments)
        _require_shape(settings, agent)
    except (ValueError, RecursionError) as error:
        raise CannotCheck(
            f"{agent.settings} is malformed ({error}), so it was left untouched;"
            " correct it and run this again"
        ) from error
    if agent.is_versioned and "version" not in settings:
        text = json_edit.added(text, {"version": 1})
    matchers: tuple[Entry, ...] = ({}, {"matcher": agent.write_tools}, {})
    for event, matcher, seconds in zip(agent.events, matchers, _SECONDS, strict=True):
        if not _CALLS_PAWL.search(str(settings.get("hooks", {}).get(event))):
            text = json_edit.added(text, {"hooks": {event: [agent.entry(matcher, seconds)]}})
    return text


def _require_shape(settings: object, agent: Agent) -> None:
    if not isinstance(settings, dict):
        raise ValueError("it must hold a JSON object")
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise ValueError("`hooks` must be an object")
    for event in agent.events:
        if not isinstance(hooks.get(event, []), list):
            raise ValueError(f"`hooks.{event}` must be a list")


def _path_advice(agent: Agent) -> list[str]:
    """The settings are shared with the team, so they name no path of this machine."""
    found = shutil.which("pawl")
    if found is None:
        folder = sysconfig.get_path("scripts")
        return [
            f"The hooks run `{COMMAND}`, but pawl is not on your PATH. Add {folder} to the PATH"
            f" before you start {agent.title}, or install pawl with pipx."
        ]
    active = os.environ.get("VIRTUAL_ENV")
    if active and found.startswith(active):
        return [
            f"pawl is on the PATH only while {active} is active. Start {agent.title} from such"
            " a shell, or install pawl with pipx."
        ]
    return []
