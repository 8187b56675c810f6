"""Adds the guard to a project's settings for one agent, or brings it up to date."""

from __future__ import annotations

import json
import re
from importlib import resources

from pawl.agent.agents import Agent, InstalledHook, agent_named, hooks_the_shell, installed_hooks
from pawl.agent.launcher import PLAIN_COMMAND
from pawl.agent.status import obstacles
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.system import files
from pawl.text import config

_INSTRUCTION = "Run tests and builds through `pawl compact`, as in `pawl compact -- make test`."
_TOOL_SECONDS = 30
_OTHER_SECONDS = 60


def install(repository: Repository, name: str) -> list[str]:
    """Returns the lines to show the person."""
    agent = agent_named(name)
    path = files.inside(repository.root, agent.settings)
    before = files.read_if_present(path)
    edit = _with_hooks if agent.events else _as_plugin
    after = files.edited(before, lambda text: edit(agent, text))
    if after != before:
        files.replace(path, after)
    state = "already guards" if after == before else "now guards"
    return [
        f"{agent.settings} {state} {agent.title}'s writes, its commits and its finish.",
        agent.advice,
        *(f"It cannot run yet: {obstacle}." for obstacle in obstacles(repository, agent)),
        f"Add this line to {agent.instructions}:",
        f"    {_INSTRUCTION}",
    ]


def _as_plugin(agent: Agent, text: str) -> str:
    template = resources.files("pawl.agent").joinpath("opencode.js").read_text("utf-8")
    heading = template.partition("\n")[0]
    if text.strip() and not text.startswith(heading):
        raise CannotCheck(f"{agent.settings} is not pawl's; rename it and run this again")
    return template.replace('"@COMMAND@"', json.dumps(agent.command))


# Hooks in a settings file


def _with_hooks(agent: Agent, text: str) -> str:
    try:
        settings = agent.parse(text)
    except (ValueError, RecursionError) as error:
        raise CannotCheck(
            f"{agent.settings} is malformed ({error}), so it was left untouched;"
            " correct it and run this again"
        ) from error
    if not agent.without_comments(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    if agent.is_flat and "version" not in settings:
        text = _with_key(text, (), "version", 1)
    if "hooks" not in settings:
        text = _with_key(text, (), "hooks", {})
    for event in agent.events:
        if event not in settings.get("hooks", {}):
            text = _with_key(text, ("hooks",), event, [])
        hooks = installed_hooks(settings, event)
        for hook in hooks:
            text = _with_launcher(agent, text, event, hook)
        if event == agent.tool_event:
            text = _with_tool_entry(agent, text, hooks)
        elif not hooks:
            text = _with_entry(agent, text, event)
    return text


def _with_launcher(agent: Agent, text: str, event: str, hook: InstalledHook) -> str:
    """A plain `pawl agent` becomes the launcher. A command that the person adjusted stays."""
    if hook.fields.get("command") != PLAIN_COMMAND:
        return text
    keys: config.Keys = ("hooks", event, f"#{hook.entry}")
    if not agent.is_flat:
        keys += ("hooks", f"#{hook.position}")
    for key, value in agent.hook(agent.command, 0).items():
        if key.startswith("command"):
            text = _with_key(text, keys, key, value)
    return text


def _with_tool_entry(agent: Agent, text: str, hooks: list[InstalledHook]) -> str:
    event = agent.tool_event
    if not hooks:
        return _with_entry(agent, text, event, f"{agent.write_tools}|{agent.shell_tools}")
    if hooks_the_shell(agent, hooks):
        return text
    hook = hooks[0]
    if not hook.is_alone:  # Widening the matcher would also run the person's own hook.
        return _with_entry(agent, text, event, agent.shell_tools)
    keys = ("hooks", event, f"#{hook.entry}")
    return _with_key(text, keys, "matcher", f"{hook.matcher}|{agent.shell_tools}")


def _with_entry(agent: Agent, text: str, event: str, matcher: str = "") -> str:
    hook = agent.hook(agent.command, _TOOL_SECONDS if matcher else _OTHER_SECONDS)
    entry: dict[str, object] = {"matcher": matcher} if matcher else {}
    entry |= hook if agent.is_flat else {"hooks": [hook]}
    return _appended(text, ("hooks", event), [entry])


# Editing JSON without disturbing its layout, its comments or the order of its keys


def _with_key(text: str, keys: config.Keys, key: str, value: object) -> str:
    """The text with `key` set in the object at `keys`. Only a string can be replaced."""
    for old in config.read("json", "", text):
        if old.keys == (*keys, key):
            return text[: old.start - 1] + json.dumps(value) + text[old.end + 1 :]
    return _appended(text, keys, {key: value})


def _appended(text: str, keys: config.Keys, addition: object) -> str:
    """The text with the members of `addition` at the end of the object or list at `keys`."""
    values = config.read("json", "", text)
    container = [value for value in values if value.keys == keys][-1]
    line_start = text.rfind("\n", 0, container.start) + 1
    margin = re.split(r"[^ \t]", text[line_start:], maxsplit=1)[0]
    first_indent = re.search(r'(?m)^[ \t]+(?=")', text)
    written = json.dumps(addition, indent=first_indent[0] if first_indent else "  ")
    new_end = written[1:].replace("\n", f"\n{margin}")

    # The comma follows the last member, and the new ones follow any comment after that.
    before = text[: container.end - 1].rstrip()
    if members := config.members(values, keys):
        end = max(member.end for member in members)
        if text[end] == '"':
            end += 1
        before = f"{before[:end]},{before[end:]}"
    return before + new_end + text[container.end :]
