"""What each agent sends, and the answers that it understands.

No answer ever says "allow", which would skip the person's own permission prompt.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from pawl.agent.payload import Payload

WRITE, FINISH, OTHER = "write", "finish", "other"
_KINDS = {
    **dict.fromkeys(("PreToolUse", "preToolUse", "BeforeTool"), WRITE),
    **dict.fromkeys(("Stop", "stop", "AfterAgent", "agentStop"), FINISH),
}


class Event(NamedTuple):
    kind: str
    session: str
    #: Where the agent works, as it wrote them. Relative paths start at the first.
    folders: list[str]
    tool: str
    arguments: Any
    #: This finish follows one that was held, with no word from the person in between.
    is_retry: bool


class Verdict(NamedTuple):
    #: For the model. Any reason denies the write or holds the finish.
    reason: str = ""
    #: For the person.
    notice: str = ""


class Dialect(NamedTuple):
    deny: Callable[[str], Payload]
    hold: Callable[[str], Payload] = lambda reason: {"decision": "block", "reason": reason}
    notify: Callable[[str], Payload] = lambda notice: {"systemMessage": notice}
    #: Whether one answer can carry both a reason and a notice.
    combines: bool = True
    #: Whether the agent is known to show the person a notice.
    shows_notices: bool = True
    #: The answer that says nothing.
    silence: Payload | None = None

    def answer(self, kind: str, verdict: Verdict) -> Payload | None:
        notice = self.notify(verdict.notice) if verdict.notice else {}
        if not verdict.reason:
            return notice or self.silence
        refusal = (self.deny if kind == WRITE else self.hold)(verdict.reason)
        return refusal | notice if self.combines else refusal


def _permission(reason: str) -> Payload:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _decision(reason: str) -> Payload:
    return {"decision": "deny", "reason": reason}


CLAUDE_AND_CODEX = Dialect(
    deny=lambda why: {"hookSpecificOutput": {"hookEventName": "PreToolUse", **_permission(why)}}
)
GEMINI = Dialect(deny=_decision, hold=_decision)
CURSOR = Dialect(
    # For a write, Cursor gives the model the user's message.
    deny=lambda reason: {"permission": "deny", "user_message": reason, "agent_message": reason},
    hold=lambda reason: {"followup_message": reason},
    notify=lambda notice: {"user_message": notice},
    combines=False,
    shows_notices=False,
    silence={},
)
COPILOT = Dialect(
    deny=_permission,
    notify=lambda notice: {"type": "progress", "message": notice},
    combines=False,
)


def dialect_of(payload: Payload) -> Dialect:
    """Told from the payload, because Cursor and Copilot also run Claude Code's hooks."""
    name = payload.get("hook_event_name")
    if name in ("BeforeTool", "AfterAgent"):
        return GEMINI
    if payload.keys() & {"cursor_version", "conversation_id", "workspace_roots"}:
        return CURSOR
    if payload.keys() & {"sessionId", "toolName", "stopReason"}:
        return COPILOT
    if name in ("preToolUse", "stop", "sessionStart"):
        return CURSOR
    # Under Claude Code's event names, Copilot gives itself away only by its timestamp.
    is_copilot = "timestamp" in payload and not payload.keys() & {"permission_mode", "turn_id"}
    return COPILOT if is_copilot and name in ("PreToolUse", "Stop") else CLAUDE_AND_CODEX


def event_of(payload: Payload) -> Event:
    def first(*keys: str) -> Any:
        return next((payload[key] for key in keys if payload.get(key)), "")

    roots = payload.get("workspace_roots")
    folders = [payload.get("cwd"), *(roots if isinstance(roots, list) else ())]
    return Event(
        kind=_kind(payload),
        session=str(first("session_id", "sessionId", "conversation_id", "transcript_path")),
        folders=[folder for folder in folders if folder and isinstance(folder, str)],
        tool=str(first("tool_name", "toolName")),
        arguments=first("tool_input", "toolArgs"),
        is_retry=bool(first("stop_hook_active", "loop_count")),
    )


def _kind(payload: Payload) -> str:
    if "hook_event_name" in payload:
        kind = _KINDS.get(str(payload["hook_event_name"]), OTHER)
    elif "toolName" in payload:  # Copilot's own format names no event.
        kind = OTHER if payload.keys() & {"toolResult", "error"} else WRITE
    else:
        kind = FINISH if "stopReason" in payload and "agentName" not in payload else OTHER
    was_interrupted = payload.get("status") in ("aborted", "error")
    return OTHER if kind == FINISH and was_interrupted else kind
