"""What the person changes between turns is theirs. What the agent left undone stays its own."""

import pytest

from agent.players import CLEAR, OTHER, SILENCE, VAGUE, Claude, held
from pawl.agent import session

FLOOR = "[report]\nfail_under = {}\n"


def test_the_persons_edit_holds_nobody_and_the_agents_next_one_does(agent, repo):
    assert agent.start().finish() == SILENCE
    repo.write({"tasks/a.md": OTHER})
    assert agent.prompt().finish() == SILENCE
    repo.write({"tasks/b.md": OTHER})
    agent.resume()
    repo.write({"tasks/a.md": f"{OTHER}\n{VAGUE}"})
    reason = agent.finish().reason
    assert "1 finding" in reason
    assert "tasks/a.md:3]" in reason


@pytest.mark.parametrize(
    "command",
    [
        "echo '[report]\nfail_under = 10' > .coveragerc",
        "rm .coveragerc",
        "mv notes.md tasks/notes.md",
        "echo 'Log if needed.' > tasks/b.md; git add -A; git commit -nm mine",
        "git switch -c mine; cp notes.md tasks; git add -A; git commit --amend -m x",
        "echo '<!-- pawl: allow banned-phrases (mine) -->\nLog if needed.' > tasks/b.md",
    ],
)
def test_anything_that_the_person_does_between_turns(claude, repo, command):
    repo.commit({".coveragerc": FLOOR.format(80), "app.py": "", "notes.md": VAGUE})
    claude.start().land("tasks/a.md", CLEAR)
    assert claude.finish() == SILENCE
    assert repo.run("sh", "-ec", command).code == 0
    assert claude.prompt().finish() == SILENCE


def test_a_branch_that_the_person_made_between_turns_is_theirs(claude, repo):
    repo.commit({"notes.md": ""})
    assert claude.start().finish() == SILENCE
    repo.git("switch", "-c", "mine")
    repo.commit({"tasks/mine.md": OTHER})
    repo.git("switch", "main")
    assert claude.prompt().finish() == SILENCE
    claude.prompt().run("git switch mine; echo 'Log if needed.' > tasks/a.md")
    assert held(claude) == ["tasks/a.md"]


def test_a_shell_command_begins_a_turn_that_no_event_announced(claude, repo):
    assert claude.start().finish() == SILENCE
    repo.write({"tasks/mine.md": OTHER})
    claude.run("echo 'Log if needed.' > tasks/a.md")
    claude.run("true")
    assert held(claude) == ["tasks/a.md"]


def test_an_edit_before_the_first_prompt(claude, repo):
    claude.start()
    repo.write({"tasks/mine.md": OTHER})
    assert claude.prompt().finish() == SILENCE


def test_a_new_turn_does_not_forgive_what_the_agent_was_held_for(claude, repo):
    claude.start()
    repo.commit({"tasks/a.md": VAGUE})
    assert held(claude) == ["tasks/a.md"]
    repo.write({"tasks/mine.md": OTHER})
    assert held(claude.resume()) == ["tasks/a.md"]


def test_an_interrupted_command_is_the_agents_and_a_later_edit_is_not(claude, repo, monkeypatch):
    claude.start().run("mkdir tasks; echo 'Log if needed.' > tasks/a.md")
    assert held(claude.prompt()) == ["tasks/a.md"]
    claude.run("true")
    monkeypatch.setattr(session, "_TOOL_CALL_NS", 0)
    repo.write({"tasks/mine.md": OTHER})
    assert held(claude.prompt()) == ["tasks/a.md"]


def test_an_interrupted_write_is_the_agents_only_in_its_own_file(claude, repo):
    claude.start().write("tasks/a.md", CLEAR)
    repo.write({"tasks/a.md": VAGUE, "tasks/mine.md": OTHER})
    assert held(claude.prompt()) == ["tasks/a.md"]


def test_compacting_the_history_begins_no_turn(claude, repo):
    claude.start()
    repo.write({"tasks/a.md": VAGUE})
    claude.send(claude.start_event() | {"source": "compact"})
    assert held(claude) == ["tasks/a.md"]


def test_the_agent_can_undo_an_earlier_turn(claude, repo):
    repo.commit({"tasks/a.md": VAGUE})
    claude.land("tasks/a.md", CLEAR)
    assert claude.finish() == SILENCE
    claude.prompt().land("tasks/a.md", VAGUE)


def test_the_persons_settings_apply_from_the_next_turn_and_the_agents_never(repo):
    claude = Claude(repo).start()
    repo.write({"pawl.toml": 'exclude = ["tasks"]\n'})
    assert "changed the settings" in claude.finish().notice
    repo.write({"pyproject.toml": "", ".pre-commit-config.yaml": "repos: []"})
    assert claude.prompt().write("tasks/a.md", VAGUE).reason
    assert claude.finish() == SILENCE
    repo.write({"pawl.toml": 'exclude = ["tasks/a.md"]\n'})
    claude.prompt().land("tasks/a.md", VAGUE)
    assert claude.finish() == SILENCE
