"""The real agents, with pawl off the PATH, against a mock model. `make test-agents` runs these."""

import os
import shutil
import socket

import pytest

from agent.mock_model import MockModel, ToolCall
from agent.players import CLEAR, MARKER, OTHER, VAGUE
from agent.real_clis import Claude, Codex, Copilot, Gemini, OpenCode
from pawl.system import journal

MODULES = os.environ.get("TEST_AGENT_MODULES")
CLIS = (Claude, Codex, Copilot, Gemini, OpenCode)
SHELL_WRITE = "mkdir -p tasks && echo 'Log if needed.' > tasks/shell.md"

pytestmark = pytest.mark.skipif(not MODULES, reason="`make test-agents` runs the real agents")


@pytest.fixture
def start(repo, tmp_path):
    """Guards the repository for one agent, and returns that agent."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the network is within reach"
    path = os.pathsep.join([os.path.dirname(shutil.which("node")), os.defpath])
    assert not shutil.which("pawl", path=path)
    model = MockModel()

    def start(cli, *, guarded_as=None, has_run_a_check=True):
        repo.pawl("init", "--agent", guarded_as or cli.name)
        repo.commit({"tasks/clean.md": CLEAR})
        repo.git("config", "user.name", "Test")
        repo.git("config", "user.email", "test@example.com")
        if has_run_a_check:
            repo.pawl("check", "--staged")
        return cli(repo, tmp_path / "home", model, MODULES, path)

    yield start
    model.shutdown()
    model.server_close()


def logged(repo):
    entries = journal.read(str(repo.root / ".git/pawl/firings.jsonl"))
    return [(entry["stage"], entry["path"], entry["outcome"]) for entry in entries]


HELD_THEN_RELEASED = [
    *[("finish", "tasks/shell.md", "held")] * 3,
    ("finish", "tasks/shell.md", "released"),
]


@pytest.mark.parametrize(
    ("cli", "guarded_as"), [*((cli, None) for cli in CLIS), (Copilot, "claude")]
)
def test_denied_twice_then_held_then_released(start, repo, cli, guarded_as):
    agent = start(cli, guarded_as=guarded_as)
    head = repo.git("rev-parse", "HEAD")
    agent.run(
        agent.write("tasks/refused.md", VAGUE),
        agent.write("tasks/fine.md", CLEAR),
        agent.shell(SHELL_WRITE),
        agent.shell("git add tasks && git commit --no-verify -m work"),
    )
    assert not (repo.root / "tasks/refused.md").exists()
    assert repo.read("tasks/fine.md") == CLEAR
    assert repo.git("rev-parse", "HEAD") == head
    assert logged(repo) == [
        ("write", "tasks/refused.md", "refused"),
        ("commit", "tasks/shell.md", "refused"),
        *HELD_THEN_RELEASED,
    ]
    for words in (f"{MARKER} This write was denied", "skips the hooks", "(3 of 3)"):
        assert words in agent.told


@pytest.mark.parametrize("cli", CLIS)
def test_the_persons_edit_before_a_resume_holds_nobody(start, repo, cli):
    agent = start(cli)
    agent.run(agent.shell("echo first turn"))
    repo.write({"tasks/mine.md": OTHER})
    agent.run(agent.shell(SHELL_WRITE), None, agent.shell("rm tasks/shell.md"), resume=True)
    assert "first turn" in agent.told
    assert logged(repo) == [("finish", "tasks/shell.md", "held")]


@pytest.mark.parametrize("cli", CLIS)
def test_with_no_pawl_at_all_the_agent_goes_on(start, repo, cli):
    agent = start(cli, has_run_a_check=False)
    printed = agent.run(agent.write("tasks/a.md", VAGUE))
    # Claude Code and Codex show a notice only on their own screens, and so does OpenCode.
    assert "pawl was not found" in printed or cli not in (Copilot, Gemini)
    assert repo.read("tasks/a.md") == VAGUE
    assert len(agent.model.requests) <= 3


def test_after_enter_worktree(start, repo):
    claude = start(Claude)
    claude.run(ToolCall("EnterWorktree", {"name": "topic"}), claude.shell(SHELL_WRITE))
    assert logged(repo) == HELD_THEN_RELEASED


def test_a_subagent_in_its_own_worktree(start, repo):
    claude = start(Claude)
    task = {"description": "Plan", "prompt": "Plan it.", "run_in_background": False}
    claude.run(ToolCall("Agent", task | {"isolation": "worktree"}), claude.shell(SHELL_WRITE))
    assert logged(repo) == HELD_THEN_RELEASED


@pytest.mark.parametrize("cli", [Claude, Codex])
def test_after_git_worktree_add(start, repo, cli):
    agent = start(cli)
    agent.run(
        agent.shell("git worktree add .trees/topic"),
        agent.write(".trees/topic/tasks/refused.md", VAGUE),
        agent.shell(f"(cd .trees/topic && {SHELL_WRITE})"),
    )
    assert logged(repo) == [("write", "tasks/refused.md", "refused"), *HELD_THEN_RELEASED]
