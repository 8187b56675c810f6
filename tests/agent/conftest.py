import pytest

from agent.players import PLAYERS, Claude


@pytest.fixture(autouse=True)
def no_surrounding_agent(monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=PLAYERS, ids=lambda player: player.__name__)
def agent(request, repo):
    return request.param(repo)


@pytest.fixture
def claude(repo):
    return Claude(repo)
