"""Where each agent keeps its hooks, and the form of an entry there."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from pawl.agent.launcher import PLAIN_COMMAND, hook_command
from pawl.agent.protocols import CopilotDialect, CursorDialect, Dialect
from pawl.errors import CannotCheck
from pawl.text.names import did_you_mean

Json = dict[str, Any]

_NOT_FOUND = (
    "pawl was not found, so this agent is not guarded. Run pre-commit once, or install pawl."
)
_CALLS_PAWL = r"\bpawl(?:\.exe)?['\"]?\s+agent\b"
_STRING_OR_COMMENT = r'(?s)("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/'


def _claude_hook(command: str, seconds: int) -> Json:
    return {"type": "command", "command": command, "timeout": seconds}


def _codex_hook(command: str, seconds: int) -> Json:
    # On Windows, Codex may hand the command to cmd.exe, which cannot read the launcher.
    return _claude_hook(command, seconds) | {"commandWindows": PLAIN_COMMAND}


def _gemini_hook(command: str, seconds: int) -> Json:
    return {"name": "pawl", "type": "command", "command": command, "timeout": seconds * 1000}


def _cursor_hook(command: str, seconds: int) -> Json:
    return {"command": command, "timeout": seconds}


def _copilot_hook(command: str, seconds: int) -> Json:
    return {"type": "command", "command": command, "timeoutSec": seconds}


class Agent(NamedTuple):
    title: str
    settings: str
    instructions: str
    #: What the person has to do before the agent runs the hooks.
    advice: str
    #: The events to hook. There are none for an agent that takes a plugin instead.
    events: tuple[str, ...] = ()
    #: The one among them that comes before a tool, and the tools to hook there.
    tool_event: str = ""
    write_tools: str = ""
    shell_tools: str = ""
    #: Makes a hook from its command and its time-out in seconds.
    hook: Callable[[str, int], Json] = _claude_hook
    dialect: Dialect = Dialect()
    #: An entry is the hook itself, rather than a list of them under "hooks".
    is_flat: bool = False
    allows_comments: bool = False

    @property
    def command(self) -> str:
        # Other agents read this one's file too, and most of them show a system message.
        answer = Dialect().notify(_NOT_FOUND) | self.dialect.notify(_NOT_FOUND)
        return hook_command(json.dumps(answer))

    def without_comments(self, text: str) -> str:
        return re.sub(_STRING_OR_COMMENT, r"\1", text) if self.allows_comments else text

    def parse(self, text: str) -> Json:
        """The settings in one of its files. Raises ValueError when the agent could not use them."""
        settings = json.loads(self.without_comments(text).rstrip() or "{}")
        if not isinstance(settings, dict):
            raise ValueError("it must hold a JSON object")
        hooks = settings.get("hooks", {})
        if not isinstance(hooks, dict):
            raise ValueError("`hooks` must be an object")
        for event in self.events:
            if not isinstance(hooks.get(event, []), list):
                raise ValueError(f"`hooks.{event}` must be a list")
        return settings


AGENTS = {
    "claude": Agent(
        "Claude Code",
        ".claude/settings.json",
        "CLAUDE.md",
        "Claude Code runs the hooks once you trust this folder, and only when started in it.",
        events=("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "SubagentStop"),
        tool_event="PreToolUse",
        write_tools="Write|Edit|MultiEdit",
        shell_tools="Bash|PowerShell",
    ),
    "codex": Agent(
        "Codex",
        ".codex/hooks.json",
        "AGENTS.md",
        "Codex skips new or changed hooks silently: trust this project and approve them in /hooks.",
        events=("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"),
        tool_event="PreToolUse",
        write_tools="apply_patch",
        shell_tools="Bash",
        hook=_codex_hook,
    ),
    "gemini": Agent(
        "Gemini CLI",
        ".gemini/settings.json",
        "GEMINI.md",
        "Gemini CLI runs the hooks once you trust this folder, and only when started in it.",
        events=("SessionStart", "BeforeAgent", "BeforeTool", "AfterAgent"),
        tool_event="BeforeTool",
        write_tools="^(write_file|replace)$",
        shell_tools="^run_shell_command$",
        hook=_gemini_hook,
        allows_comments=True,
    ),
    "cursor": Agent(
        "Cursor",
        ".cursor/hooks.json",
        "AGENTS.md",
        "Cursor runs the hooks once you trust this workspace.",
        events=("sessionStart", "beforeSubmitPrompt", "preToolUse", "stop"),
        tool_event="preToolUse",
        write_tools="Write|StrReplace|ApplyPatch",
        shell_tools="Shell",
        hook=_cursor_hook,
        dialect=CursorDialect(),
        is_flat=True,
    ),
    "copilot": Agent(
        "Copilot CLI",
        ".github/hooks/pawl.json",
        ".github/copilot-instructions.md",
        "Copilot CLI and VS Code run the hooks once you trust this folder.",
        events=("sessionStart", "userPromptSubmitted", "preToolUse", "agentStop"),
        tool_event="preToolUse",
        write_tools="create|edit|str_replace_editor|apply_patch",
        shell_tools="bash|powershell",
        hook=_copilot_hook,
        dialect=CopilotDialect(),
        is_flat=True,
    ),
    "opencode": Agent(
        "OpenCode",
        ".opencode/plugins/pawl.js",
        "AGENTS.md",
        "OpenCode loads the plugin when it next starts.",
    ),
}


def agent_named(name: str) -> Agent:
    """It also takes names such as "Claude Code" and "gemini-cli"."""
    spelled = re.sub(r"[-_\s]", "", name.lower())
    if spelled == "vscode":  # It reads Copilot CLI's file.
        return AGENTS["copilot"]
    for key, agent in AGENTS.items():
        if re.fullmatch(f"(github|openai)?{key}(code|cli)?", spelled):
            return agent
    if spelled == "aider":
        raise CannotCheck("Aider has no hooks; put `git-commit-verify: true` in .aider.conf.yml")
    raise CannotCheck(f"there is no agent '{name}'; {did_you_mean(name, [*AGENTS, 'vscode'])}")


class InstalledHook(NamedTuple):
    """One of pawl's hooks in an agent's settings."""

    #: The index of its entry in the event's list, and its own in that entry.
    entry: int
    position: int
    fields: Json
    command: str
    matcher: str
    #: Whether its entry, and so its matcher, serves no other hook.
    is_alone: bool


def installed_hooks(settings: Json, event: str) -> list[InstalledHook]:
    found = []
    for number, entry in enumerate(settings.get("hooks", {}).get(event, [])):
        if not isinstance(entry, dict):
            continue
        hooks = entry["hooks"] if isinstance(entry.get("hooks"), list) else [entry]
        matcher = str(entry.get("matcher") or "")
        for index, hook in enumerate(hooks):
            command = str(hook.get("bash") or hook.get("command")) if isinstance(hook, dict) else ""
            if re.search(_CALLS_PAWL, command):
                found.append(InstalledHook(number, index, hook, command, matcher, len(hooks) == 1))
    return found


def hooks_the_shell(agent: Agent, hooks: list[InstalledHook]) -> bool:
    """Whether any of the hooks before a tool gets shell commands."""
    name = agent.shell_tools.partition("|")[0].strip("^$")
    return any(hook.matcher in ("", "*", ".*") or name in hook.matcher for hook in hooks)
