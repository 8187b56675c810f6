"""Each agent, from its documented payloads."""

import json
import os
import subprocess
import sys

import pytest

from agent.players import (
    CLEAR,
    MARKER,
    SILENCE,
    VAGUE,
    Claude,
    Codex,
    Copilot,
    Cursor,
    VsCode,
    patch,
    paths_in,
)
from pawl.agent import protocols
from pawl.errors import CannotCheck
from support import PAWL


def test_a_write_is_denied_only_for_what_it_introduces(agent, repo):
    repo.commit({"tasks/old.md": f"{VAGUE}\nSecond.\n"})
    reason = agent.write("tasks/new.md", f"# Plan\n\n{VAGUE}").reason
    assert reason.startswith(MARKER)
    assert ": tasks/new.md:3] " in reason
    assert "State the condition" in reason
    assert not (repo.root / "tasks/new.md").exists()
    assert agent.write("tasks/new.md", CLEAR) == SILENCE
    assert agent.write("notes.md", VAGUE) == SILENCE
    assert agent.edit("tasks/old.md", "Second.", "Third.") == SILENCE
    assert "tasks/old.md:3]" in agent.edit("tasks/old.md", "Second.", "Retry as needed.").reason


def test_an_edit_is_judged_in_its_whole_file(claude, repo):
    repo.commit({"tasks/a.md": "```\nexample\n```\n\nprose\n"})
    assert claude.edit("tasks/a.md", "example", VAGUE.strip()) == SILENCE
    assert claude.edit("tasks/a.md", "not in the file", VAGUE.strip()) == SILENCE
    assert claude.edit("tasks/a.md", "prose", VAGUE.strip()).reason


@pytest.mark.parametrize("player", [Claude, Codex, Cursor])
def test_paths(player, repo, tmp_path):
    agent = player(repo)
    repo.commit({"src/keep": ""})
    for path in (
        repo.root / "tasks/a.md",
        "tasks\\a.md",
        str(repo.root / "tasks/a.md").replace("/", "\\"),
    ):
        assert "tasks/a.md:1]" in agent.write(path, VAGUE).reason
    for path in (
        tmp_path / "tasks/a.md",
        "../tasks/a.md",
        "D:\\other\\tasks\\a.md",
        ".git/task.md",
    ):
        assert agent.write(path, VAGUE) == SILENCE
    agent.cwd = str(repo.root / "src")
    assert "tasks/a.md:1]" in agent.write("../tasks/a.md", VAGUE).reason
    agent.cwd = "C:\\Users\\me\\repo"
    assert "tasks/a.md:1]" in agent.write("c:\\Users\\me\\repo\\tasks\\a.md", VAGUE).reason


def test_a_finish_is_held_three_times_and_then_the_person_is_told(agent, repo):
    repo.commit({})
    assert agent.start().finish() == SILENCE
    repo.write({"tasks/a.md": VAGUE})
    for number in (1, 2, 3):
        reason = agent.finish(retry=number > 1).reason
        assert f"({number} of 3)" in reason
        assert "tasks/a.md:1]" in reason
    for retry in (True, False):
        answer = agent.finish(retry)
        assert not answer.reason
        assert "released" in answer.notice
        assert "tasks/a.md:1]" in answer.notice


def test_a_bad_argument_or_a_crash_is_answered_in_the_dialect(agent, repo, monkeypatch):
    event = agent.tool_event(*agent.write_call("tasks/a.md", VAGUE))
    assert agent.send(event, agent.denial, "--bogus").reason
    monkeypatch.setitem(sys.modules, "pawl.agent.workspace", None)
    for answer in (agent.write("tasks/a.md", VAGUE), agent.finish()):
        assert not answer.reason
        assert "checked nothing" in answer.notice


def test_outside_a_repository_nothing_is_said(agent, tmp_path):
    agent.cwd = str(tmp_path)
    assert agent.start().write("tasks/a.md", VAGUE) == agent.finish() == SILENCE


def test_a_repository_that_git_refuses_is_not_passed_in_silence(claude, repo):
    (repo.root / ".git/HEAD").write_text("nonsense")
    assert "checked nothing" in claude.finish().notice


def test_the_project_is_guarded_after_a_cd(claude, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    claude.cwd = str(tmp_path)
    assert claude.write(repo.root / "tasks/a.md", VAGUE).reason


def test_cursor_is_not_held_after_an_interrupt(repo):
    cursor = Cursor(repo).start()
    repo.write({"tasks/a.md": VAGUE})
    assert cursor.send(cursor.finish_event() | {"status": "aborted"}) == SILENCE


def test_copilot_arguments_in_every_form(repo):
    copilot = Copilot(repo)
    bare = patch("*** Add File: tasks/a.md", f"+{VAGUE.strip()}")
    forms = (bare, json.dumps(bare), {"input": bare}, {"path": "task.md", "file_text": VAGUE})
    for arguments in forms:
        event = copilot.tool_event("apply_patch", None) | {"toolArgs": arguments}
        assert copilot.send(event, copilot.denial).reason
    assert copilot.send(event | {"toolResult": {}}) == SILENCE


def test_vs_code_with_its_earlier_keys_and_several_replacements(repo):
    repo.write({"tasks/a.md": "One.\n", "tasks/b.md": "Two.\n"})
    replacements = [
        {"filePath": "tasks/a.md", "oldString": "One.", "newString": "Three."},
        {"filePath": "tasks/b.md", "oldString": "Two.", "newString": VAGUE},
        {"filePath": "tasks/a.md", "oldString": "Three.", "newString": VAGUE},
    ]
    event = {
        "hookEventName": "PreToolUse",
        "sessionId": "one",
        "timestamp": "2026-01-01T00:00:00Z",
        "tool_name": "multi_replace_string_in_file",
        "tool_input": {"replacements": replacements},
    }
    vs_code = VsCode(repo)
    assert paths_in(vs_code.send(event, vs_code.denial).reason) == ["tasks/a.md", "tasks/b.md"]


def test_other_events_and_tools_go_through(claude):
    event = claude.tool_event(*claude.write_call("tasks/a.md", VAGUE))
    for other in (
        {"hook_event_name": "PostToolUse"},
        {"tool_name": "mcp__wiki__save"},
        {"tool_input": None},
        {"tool_input": [1]},
        {"tool_input": {"file_path": 7, "content": VAGUE}},
        {"tool_input": {"file_path": "tasks/\0.md", "content": VAGUE}},
        {"tool_input": {"file_path": "tasks/a.md", "edits": [None]}},
    ):
        assert claude.send(event | other) == SILENCE


@pytest.mark.parametrize(
    "data", [b"", b"{", b"[]", b"text }", b"\xff\x00}", b"[" * 100_000 + b"}"], ids=len
)
def test_an_unreadable_payload_lets_the_agent_go_on(repo, data):
    result = repo.pawl("agent", stdin=data)
    assert (result.code, result.out) == (0, "")
    assert "holds no JSON event" in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_payload_as_powershell_pipes_it(claude, repo, encoding):
    event = claude.tool_event(*claude.write_call("tasks/a.md", VAGUE))
    assert MARKER in repo.pawl("agent", stdin=f"{json.dumps(event)}\r\n".encode(encoding)).out


def test_input_that_is_never_closed(claude, repo):
    event = claude.tool_event(*claude.write_call("tasks/a.md", VAGUE))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([PAWL, "agent"], cwd=repo.root, **pipes) as process:
        process.stdin.write(json.dumps(event))
        process.stdin.flush()
        assert process.wait(60) == 0
        assert MARKER in process.stdout.read()


def test_input_that_never_arrives(monkeypatch):
    monkeypatch.setattr(protocols, "WAIT_SECONDS", 0.01)
    reading, writing = os.pipe()
    with open(reading, "rb") as stream, open(writing, "wb"), pytest.raises(CannotCheck):
        protocols.read_payload(stream)


def test_help(repo):
    assert "pawl init --agent" in repo.pawl("agent", "--help").out
