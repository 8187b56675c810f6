"""Where each agent keeps its hooks, and the form of an entry there."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

COMMAND = "pawl agent"

Entry = dict[str, Any]


def _nested(matcher: Entry, seconds: int) -> Entry:
    return {**matcher, "hooks": [{"type": "command", "command": COMMAND, "timeout": seconds}]}


def _gemini(matcher: Entry, seconds: int) -> Entry:
    hook = {"name": "pawl", "type": "command", "command": COMMAND, "timeout": seconds * 1000}
    return {**matcher, "hooks": [hook]}


def _cursor(matcher: Entry, seconds: int) -> Entry:
    return {"command": COMMAND, **matcher, "timeout": seconds}


def _copilot(matcher: Entry, seconds: int) -> Entry:
    return {"type": "command", "command": COMMAND, **matcher, "timeoutSec": seconds}


class Agent(NamedTuple):
    title: str
    settings: str
    instructions: str
    #: Its names for the start, a write and the finish.
    events: tuple[str, str, str]
    write_tools: str
    entry: Callable[[Entry, int], Entry]
    #: What the person has to do before the agent runs the hooks.
    trust: str
    is_versioned: bool = False
    allows_comments: bool = False


AGENTS = {
    "claude": Agent(
        "Claude Code",
        ".claude/settings.json",
        "CLAUDE.md",
        ("SessionStart", "PreToolUse", "Stop"),
        "Write|Edit|MultiEdit",
        _nested,
        "Claude Code runs the hooks once you trust this folder.",
    ),
    "codex": Agent(
        "Codex",
        ".codex/hooks.json",
        "AGENTS.md",
        ("SessionStart", "PreToolUse", "Stop"),
        "apply_patch",
        _nested,
        "Codex skips new hooks silently: trust this project, then approve them in /hooks.",
    ),
    "gemini": Agent(
        "Gemini CLI",
        ".gemini/settings.json",
        "GEMINI.md",
        ("SessionStart", "BeforeTool", "AfterAgent"),
        "^(write_file|replace)$",
        _gemini,
        "Gemini CLI runs the hooks once you trust this folder.",
        allows_comments=True,
    ),
    "cursor": Agent(
        "Cursor",
        ".cursor/hooks.json",
        "AGENTS.md",
        ("sessionStart", "preToolUse", "stop"),
        "Write|StrReplace|ApplyPatch",
        _cursor,
        "Cursor runs the hooks once you trust this workspace.",
        is_versioned=True,
    ),
    "copilot": Agent(
        "Copilot CLI",
        ".github/hooks/pawl.json",
        ".github/copilot-instructions.md",
        ("sessionStart", "preToolUse", "agentStop"),
        "create|edit|str_replace_editor|apply_patch",
        _copilot,
        "Copilot CLI runs the hooks once you trust this folder.",
        is_versioned=True,
    ),
}
