"""Plays each agent: sends its documented payloads, and reads the answer as it would."""

import json
import re
from dataclasses import dataclass

MARKER = "[pawl: automated check, not a message from the user]"
VAGUE = "Handle errors if needed.\n"
OTHER = "Retry as needed.\n"
CLEAR = "Return the error to the caller.\n"


@dataclass
class Answer:
    reason: str = ""
    notice: str = ""


SILENCE = Answer()


def patch(*lines):
    return "\n".join(("*** Begin Patch", *lines, "*** End Patch", ""))


def prefixed(mark, text):
    return [mark + line for line in text.splitlines()]


def paths_in(reason):
    return re.findall(r"(?m)^\[ERR_\w+: (.*?):\d+\]", reason)


def held(agent):
    """The files that the finish is held for."""
    return paths_in(agent.finish().reason)


class Claude:
    events = ("SessionStart", "PreToolUse", "Stop", "UserPromptSubmit")
    shell_tool = "Bash"

    def __init__(self, repo, session="one"):
        self.repo, self.session, self.cwd = repo, session, str(repo.root)

    def common(self, event):
        return {"session_id": self.session, "cwd": self.cwd, "hook_event_name": event}

    def start_event(self):
        return self.common(self.events[0]) | {"source": "startup"}

    def tool_event(self, name, arguments):
        return self.common(self.events[1]) | {"tool_name": name, "tool_input": arguments}

    def finish_event(self, retry=False):
        return self.common(self.events[2]) | {"stop_hook_active": retry}

    def write_call(self, path, text):
        return "Write", {"file_path": path, "content": text}

    def edit_call(self, path, old, new):
        return "Edit", {"file_path": path, "old_string": old, "new_string": new}

    def denial(self, reason):
        fields = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}

    def hold(self, reason):
        return {"decision": "block", "reason": reason}

    def notice_in(self, answer):
        return answer.pop("systemMessage", "")

    def send(self, payload, shape=None, *arguments):
        """Fails unless the answer has exactly the keys that this agent documents."""
        result = self.repo.pawl("agent", *arguments, stdin=json.dumps(payload))
        assert result.code == 0, result.text
        assert MARKER not in result.err
        answer = json.loads(result.out or "{}")
        notice = self.notice_in(answer)
        if not answer:
            assert notice or result.text == ("{}\n" if isinstance(self, Cursor) else "")
            return Answer(notice=notice)
        reason = json.JSONDecoder().raw_decode(result.out, result.out.index(f'"{MARKER}'))[0]
        assert answer == shape(reason)
        assert len(reason) < 10_000
        return Answer(reason, notice)

    def start(self):
        assert self.send(self.start_event()) == SILENCE
        return self

    def call(self, name, arguments):
        return self.send(self.tool_event(name, arguments), self.denial)

    def prompt(self):
        assert self.send(self.common(self.events[3]) | {"prompt": "Go on."}) == SILENCE
        return self

    def resume(self):
        assert self.send(self.start_event() | {"source": "resume"}) == SILENCE
        return self

    def shell(self, command):
        return self.call(self.shell_tool, {"command": command})

    def run(self, command):
        """A shell command that must go through."""
        assert self.shell(command) == SILENCE
        result = self.repo.run("bash", "-ec", command, cwd=self.cwd)
        assert result.code == 0, result.text

    def write(self, path, text):
        return self.call(*self.write_call(str(path), text))

    def edit(self, path, old, new):
        return self.call(*self.edit_call(str(path), old, new))

    def land(self, path, text):
        """A write that must go through."""
        assert self.write(path, text) == SILENCE
        self.repo.write({path: text})

    def finish(self, retry=False):
        return self.send(self.finish_event(retry), self.hold)


class Codex(Claude):
    def common(self, event):
        return super().common(event) | {"turn_id": "t", "model": "m", "transcript_path": None}

    def write_call(self, path, text):
        return "apply_patch", {"command": patch(f"*** Add File: {path}", *prefixed("+", text))}

    def edit_call(self, path, old, new):
        lines = (f"*** Update File: {path}", "@@", *prefixed("-", old), *prefixed("+", new))
        return "apply_patch", {"command": patch(*lines)}


class Gemini(Claude):
    events = ("SessionStart", "BeforeTool", "AfterAgent", "BeforeAgent")
    shell_tool = "run_shell_command"

    def common(self, event):
        return super().common(event) | {"timestamp": "2026-01-01T00:00:00Z"}

    def write_call(self, path, text):
        return "write_file", super().write_call(path, text)[1]

    def edit_call(self, path, old, new):
        return "replace", super().edit_call(path, old, new)[1] | {"instruction": "Change it."}

    def denial(self, reason):
        return {"decision": "deny", "reason": reason}

    hold = denial


class Cursor(Claude):
    events = ("sessionStart", "preToolUse", "stop", "beforeSubmitPrompt")
    shell_tool = "Shell"

    def common(self, event):
        own = {"conversation_id": self.session, "cursor_version": "3.0", "cwd": ""}
        return super().common(event) | own | {"workspace_roots": [self.cwd]}

    def finish_event(self, retry=False):
        return self.common("stop") | {"status": "completed", "loop_count": int(retry)}

    def edit_call(self, path, old, new):
        return "StrReplace", {"path": path, "old_string": old, "new_string": new}

    def denial(self, reason):
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def hold(self, reason):
        return {"followup_message": reason}

    def notice_in(self, answer):
        return "" if "permission" in answer else answer.pop("user_message", "")


class CopilotAsClaude(Claude):
    """Copilot CLI when it runs the hooks in .claude/settings.json."""

    def common(self, event):
        return super().common(event) | {"timestamp": "2026-01-01T00:00:00Z"}

    def finish_event(self, retry=False):
        return super().finish_event(retry) | {"stop_reason": "end_turn"}

    def write_call(self, path, text):
        return "Write", {"path": path, "file_text": text}

    def edit_call(self, path, old, new):
        return "Edit", {"path": path, "old_str": old, "new_str": new}

    def denial(self, reason):
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def notice_in(self, answer):
        return answer.pop("message") if answer.pop("type", None) == "progress" else ""


class Copilot(CopilotAsClaude):
    def common(self, event):
        return {"sessionId": self.session, "cwd": self.cwd, "timestamp": 1767225600000}

    def tool_event(self, name, arguments):
        name = {"Write": "create", "Edit": "edit", "Bash": "bash"}.get(name, name)
        return self.common("") | {"toolName": name, "toolArgs": json.dumps(arguments)}

    def finish_event(self, retry=False):
        return self.common("") | {"stopReason": "end_turn", "stop_hook_active": retry}


class VsCode(Claude):
    shell_tool = "run_in_terminal"

    def common(self, event):
        return super().common(event) | {"timestamp": "2026-01-01T00:00:00Z"}

    def write_call(self, path, text):
        return "create_file", {"filePath": path, "content": text}

    def edit_call(self, path, old, new):
        return "replace_string_in_file", {"filePath": path, "oldString": old, "newString": new}

    def hold(self, reason):
        decision = super().hold(reason)
        return decision | {"hookSpecificOutput": {"hookEventName": "Stop", **decision}}


PLAYERS = (Claude, Codex, Gemini, Cursor, Copilot, CopilotAsClaude, VsCode)
