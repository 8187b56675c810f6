import shutil

import pytest

from agent.players import PLAYERS, Claude


@pytest.fixture(autouse=True)
def no_surrounding_agent(monkeypatch, tmp_path):
    for name in ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


@pytest.fixture(params=PLAYERS, ids=lambda player: player.__name__)
def agent(request, repo):
    return request.param(repo)


@pytest.fixture
def claude(repo):
    return Claude(repo)


@pytest.fixture
def path_without_pawl(tmp_path):
    """A PATH that has git and nothing else."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    return {"PATH": str(tmp_path / "bin")}
