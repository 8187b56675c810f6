"""What each agent sends, and the answers that it understands.

No answer ever says "allow", which would skip the person's own permission prompt.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Mapping
from contextlib import suppress
from io import BufferedIOBase
from typing import Any, NamedTuple

from pawl.errors import CannotCheck
from pawl.text.lines import decode

Payload = dict[str, Any]

WAIT_SECONDS = 5.0
_MAX_BYTES = 128 * 1024 * 1024

# The kinds of event.
TURN = "a session, or a turn in it, begins"
TOOL = "a tool is about to run"
FINISH = "the agent wants to stop"
SUBAGENT_FINISH = "a subagent wants to stop"
OTHER = "anything else"

_EVENT_NAMES = {
    TURN: ("sessionstart", "userpromptsubmit", "beforesubmitprompt", "beforeagent"),
    TOOL: ("pretooluse", "beforetool"),
    FINISH: ("stop", "agentstop", "afteragent"),
    SUBAGENT_FINISH: ("subagentstop",),
}


# Reading an event


class Event(NamedTuple):
    kind: str
    session: str
    #: Empty for the main agent.
    subagent: str
    #: Where the agent works, as it wrote them. Relative paths start at the first.
    folders: list[str]
    #: In lower case, with no underscores.
    tool: str
    arguments: Payload
    #: This finish follows one that was held, with no word from the person in between.
    is_retry: bool


def read_payload(stream: BufferedIOBase) -> Payload:
    """The JSON object on the stream, as soon as it is whole: the sender may never close it."""
    found: list[Payload] = []

    def read() -> None:
        data = bytearray()
        with suppress(OSError, ValueError, RecursionError, MemoryError):
            while not found and len(data) < _MAX_BYTES and (chunk := stream.read1(1 << 20)):
                data += chunk
                if chunk.rstrip(b"\0 \t\r\n").endswith(b"}"):
                    with suppress(json.JSONDecodeError):
                        found.append(json.loads(decode(bytes(data))))

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(WAIT_SECONDS)
    if not found:
        raise CannotCheck("standard input holds no JSON event; see `pawl agent --help`")
    return found[0]


def text_in(fields: Mapping[str, Any], *keys: str) -> str | None:
    """The text under whichever key this agent uses."""
    for key in keys:
        value = fields.get(key)
        if isinstance(value, str):
            return value
    return None


def event_of(payload: Payload) -> Event:
    folders = [payload.get("cwd")]
    if isinstance(payload.get("workspace_roots"), list):
        folders += payload["workspace_roots"]
    session = text_in(payload, "session_id", "sessionId", "conversation_id", "transcript_path")
    tool = text_in(payload, "tool_name", "toolName") or ""
    return Event(
        kind=_kind(payload),
        session=session or "",
        subagent=text_in(payload, "agent_id") or "",
        folders=[folder for folder in folders if folder and isinstance(folder, str)],
        tool=tool.lower().replace("_", ""),
        arguments=_arguments(payload.get("tool_input") or payload.get("toolArgs")),
        is_retry=bool(payload.get("stop_hook_active") or payload.get("loop_count")),
    )


def _event_name(payload: Payload) -> str:
    return text_in(payload, "hook_event_name", "hookEventName") or ""


def _kind(payload: Payload) -> str:
    # Claude Code sends SessionStart in the middle of a turn too, after it compacts the history.
    if payload.get("source") == "compact" or payload.get("status") in ("aborted", "error"):
        return OTHER
    name = _event_name(payload).lower()
    if not name:
        return _kind_of_unnamed(payload)
    for kind, names in _EVENT_NAMES.items():
        if name in names:
            return kind
    return OTHER


def _kind_of_unnamed(payload: Payload) -> str:
    """Copilot CLI's own format names no event."""
    if payload.keys() & {"toolResult", "error", "agentName"}:
        return OTHER
    if "toolName" in payload:
        return TOOL
    if "stopReason" in payload:
        return FINISH
    return TURN if payload.keys() & {"source", "prompt"} else OTHER


def _arguments(sent: object) -> Payload:
    """Copilot CLI sends an object, its JSON, or a bare patch."""
    if isinstance(sent, str):
        with suppress(ValueError, RecursionError):
            sent = json.loads(sent)
    return sent if isinstance(sent, dict) else {"patch": sent}


# Answering it


class Answer(NamedTuple):
    #: For the model. Any reason denies the tool call or holds the finish.
    reason: str = ""
    #: For the person.
    notice: str = ""


class Dialect:
    """The answers of Claude Code and Codex. The other agents differ as their subclasses say."""

    #: Whether the agent is known to show the person a notice.
    shows_notices = True
    #: Whether one answer can carry both a reason and a notice.
    can_combine = True

    def deny(self, reason: str) -> Payload:
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **_permission(reason)}}

    def hold(self, reason: str, kind: str) -> Payload:
        return {"decision": "block", "reason": reason}

    def notify(self, notice: str) -> Payload:
        return {"systemMessage": notice}

    def silence(self) -> Payload | None:
        return None

    def translate(self, kind: str, answer: Answer) -> Payload | None:
        notice = self.notify(answer.notice) if answer.notice else {}
        if not answer.reason:
            return notice or self.silence()
        refusal = self.deny(answer.reason) if kind == TOOL else self.hold(answer.reason, kind)
        return refusal | notice if self.can_combine else refusal


class GeminiDialect(Dialect):
    def deny(self, reason: str) -> Payload:
        return {"decision": "deny", "reason": reason}

    def hold(self, reason: str, kind: str) -> Payload:
        return self.deny(reason)


class CursorDialect(Dialect):
    shows_notices = False
    can_combine = False

    def deny(self, reason: str) -> Payload:
        # For a write, Cursor gives the model the user's message.
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def hold(self, reason: str, kind: str) -> Payload:
        return {"followup_message": reason}

    def notify(self, notice: str) -> Payload:
        return {"user_message": notice}

    def silence(self) -> Payload:
        return {}


class CopilotDialect(Dialect):
    can_combine = False

    def deny(self, reason: str) -> Payload:
        return _permission(reason)

    def notify(self, notice: str) -> Payload:
        return {"type": "progress", "message": notice}


class VsCodeDialect(Dialect):
    def hold(self, reason: str, kind: str) -> Payload:
        # It reads the inner copy. The outer one is for an agent that is mistaken for VS Code.
        decision = super().hold(reason, kind)
        name = "Stop" if kind == FINISH else "SubagentStop"
        return decision | {"hookSpecificOutput": {"hookEventName": name, **decision}}


def _permission(reason: str) -> Payload:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def dialect_of(payload: Payload) -> Dialect:
    """Told from the payload, because Cursor, Copilot and VS Code also run Claude Code's hooks."""
    name = _event_name(payload)
    if name in ("BeforeAgent", "BeforeTool", "AfterAgent"):
        return GeminiDialect()
    if payload.keys() & {"cursor_version", "conversation_id", "workspace_roots"}:
        return CursorDialect()
    if not name or "toolName" in payload:
        return CopilotDialect()
    if name in ("preToolUse", "stop", "sessionStart"):
        return CursorDialect()
    if "timestamp" not in payload or payload.keys() & {"permission_mode", "turn_id"}:
        return Dialect()
    # Under Claude Code's event names, Copilot CLI also takes its tool names, such as "Write".
    tool = text_in(payload, "tool_name") or ""
    if tool[:1].isupper() or payload.keys() & {"stop_reason", "stopReason"}:
        return CopilotDialect()
    return VsCodeDialect()
