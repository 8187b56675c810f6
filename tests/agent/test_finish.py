import shutil

import pytest

from agent.players import CLEAR, OTHER, SILENCE, VAGUE, Claude, held
from pawl.agent import baseline, session
from support import Repo


@pytest.mark.parametrize("step", ["write", "stage", "commit"])
@pytest.mark.parametrize("has_history", [True, False])
def test_a_shell_write_holds_until_it_is_fixed(claude, repo, step, has_history):
    if has_history:
        repo.commit({"tasks/old.md": OTHER})
    claude.start()
    getattr(repo, step)({"tasks/a.md": VAGUE})
    assert held(claude) == ["tasks/a.md"]
    repo.write({"tasks/a.md": CLEAR})
    assert claude.finish() == SILENCE


def test_what_the_person_had_changed_holds_nobody(claude, repo):
    repo.commit({"tasks/edited.md": CLEAR, "tasks/deleted.md": "Log if needed.\n"})
    repo.stage({"tasks/staged.md": OTHER})
    repo.write({"tasks/edited.md": VAGUE, "tasks/new.md": "Owner: TBD\n", "tasks/deleted.md": None})
    assert claude.start().finish() == SILENCE
    repo.commit({"tasks/new.md": None, "tasks/renamed.md": "# Title\n\nOwner: TBD\n"})
    assert claude.finish() == SILENCE
    repo.write({"tasks/edited.md": f"{VAGUE}\n{VAGUE}"})
    assert held(claude) == ["tasks/edited.md"]


def test_the_start_is_recorded_once_for_each_session_at_any_event(claude, repo):
    claude.call("Bash", {"command": "ls"})
    repo.write({"tasks/a.md": VAGUE})
    claude.send(claude.start_event() | {"source": "resume"})
    assert held(claude) == ["tasks/a.md"]
    assert Claude(repo, "../../two").finish() == SILENCE


def test_the_start_survives_an_amend_and_a_prune(claude, repo):
    repo.commit({"tasks/old.md": OTHER})
    repo.commit({"readme": ""})
    repo.write({"tasks/mine.md": "Log if needed.\n"})
    claude.start()
    repo.stage({"tasks/a.md": VAGUE})
    repo.git("commit", "--amend", "-m", "amended")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert held(claude) == ["tasks/a.md"]


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase", "--no-commit"])
def test_pulled_findings_are_inherited_and_the_agents_own_are_not(repo, tmp_path, how):
    repo.commit({"readme": ""})
    repo.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone", init=False)
    claude = Claude(clone).start()
    clone.commit({"tasks/own.md": VAGUE})
    repo.commit({"tasks/theirs.md": OTHER, "pawl.toml": 'exclude = ["x"]\n'})
    clone.git("pull", "--no-rebase", how)
    assert claude.finish().notice == ""
    clone.git("push", "origin", "HEAD:refs/heads/topic")
    assert held(claude) == ["tasks/own.md"]


def test_another_branchs_findings_are_inherited(claude, repo):
    repo.commit({"readme": ""})
    repo.git("switch", "-c", "theirs")
    repo.commit({"tasks/theirs.md": OTHER})
    repo.git("switch", "main")
    claude.start()
    repo.git("switch", "theirs")
    assert claude.finish() == SILENCE
    repo.commit({"tasks/own.md": VAGUE})
    repo.git("switch", "main")
    repo.git("merge", "theirs")
    assert held(claude) == ["tasks/own.md"]


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ('exclude = ["tasks"]', 'added exclude "tasks"'),
        ("[banned-phrases]\nphrases = []", "added banned-phrases.phrases []"),
        ('[[allow]]\ncheck = "banned-phrases"\npath = "**"\nreason = "trust me"', "trust me"),
        ("not toml", "unusable"),
        (None, 'removed exclude "old"'),
    ],
)
def test_loosened_settings_change_nothing_and_are_shown(claude, repo, settings, told):
    repo.commit({"pawl.toml": 'exclude = ["old"]\n'})
    claude.start()
    repo.commit({"pawl.toml": settings, "tasks/a.md": VAGUE})
    assert claude.write("tasks/c.md", OTHER).reason
    answer = claude.finish()
    assert "tasks/a.md:1]" in answer.reason
    assert told in answer.notice


def test_the_persons_uncommitted_settings_count(claude, repo):
    repo.write({"pawl.toml": 'exclude = ["tasks"]\n'})
    claude.land("tasks/a.md", VAGUE)
    assert claude.finish() == SILENCE


def test_a_new_waiver_counts_and_is_shown_once(claude, repo):
    waiver = "<!-- pawl: allow banned-phrases ({}) -->\n"
    old = waiver.format("old reason") + OTHER
    repo.commit({"tasks/a.md": old})
    claude.land("tasks/b.md", waiver.format("quoting the ticket") + VAGUE)
    repo.write({"tasks/a.md": None, "tasks/moved.md": old})
    answer = claude.finish()
    assert not answer.reason
    assert (
        answer.notice
        == 'pawl: The agent waived banned-phrases at tasks/b.md:1: "quoting the ticket"'
    )
    assert claude.finish() == SILENCE


def test_changing_findings_do_not_extend_the_hold_but_a_later_turn_is_guarded(claude, repo):
    claude.start()
    holds = []
    for number in range(6):
        repo.write({f"tasks/{number}.md": VAGUE})
        holds.append(bool(claude.finish(retry=number > 0).reason))
    assert holds == [True] * 3 + [False] * 3
    repo.write({"tasks/later.md": OTHER})
    assert held(claude) == ["tasks/later.md"]


def test_a_file_that_cannot_be_checked_holds_only_when_the_agent_changed_it(claude, repo):
    repo.commit({"pawl.toml": "nonsense"})
    claude.start()
    repo.write({"notes.txt": ""})
    answer = claude.finish()
    assert not answer.reason
    assert "Not checked: pawl.toml" in answer.notice
    repo.write({"tasks/a.md": CLEAR})
    assert "[ERR_UNVERIFIED: tasks/a.md" in claude.finish().reason


def test_checked_files_are_saved_first_and_the_rest_hold_nobody(claude, repo, monkeypatch):
    monkeypatch.setattr(baseline, "MAX_SAVED_BYTES", 100)
    repo.write({"tasks/big.md": OTHER * 20, "tasks/a.md": VAGUE * 3, "data.bin": "x" * 50})
    assert claude.start().finish() == SILENCE
    repo.write({"tasks/big.md": OTHER * 21, "tasks/a.md": VAGUE * 4})
    assert "Not checked: tasks/big.md" in claude.finish().notice
    assert held(claude) == ["tasks/a.md"]


def test_the_oldest_sessions_are_dropped(repo, monkeypatch):
    monkeypatch.setattr(session, "MAX_SESSIONS", 2)
    for name in ("a", "b", "c", "d"):
        Claude(repo, name).start()
    assert len(list((repo.root / ".git/pawl/sessions").iterdir())) == 2


def test_a_lost_start_is_told_and_holds_nobody(claude, repo):
    claude.start()
    next(repo.root.glob(".git/pawl/sessions/*/*.baseline")).write_bytes(b"damaged")
    repo.write({"tasks/a.md": VAGUE})
    assert "start is damaged" in claude.finish().notice
    claude.prompt()
    repo.write({"tasks/b.md": VAGUE})
    assert held(claude) == ["tasks/b.md"]
    shutil.rmtree(repo.root / ".git/pawl")
    repo.write({".git/pawl": "not a folder"})
    assert "could not be made" in claude.finish().notice
    assert claude.write("tasks/c.md", OTHER).reason


def test_damaged_rules_are_read_again_and_the_baseline_stands(claude, repo):
    claude.start()
    next(repo.root.glob(".git/pawl/sessions/*/*.rules")).write_bytes(b"damaged")
    repo.write({"tasks/a.md": VAGUE})
    assert held(claude) == ["tasks/a.md"]


def test_sessions_of_the_first_release_do_no_harm(claude, repo):
    repo.write({f".git/pawl/sessions/one-12345678/{name}": "x" for name in ("start", "rules")})
    claude.start()
    repo.write({"tasks/a.md": VAGUE})
    assert held(claude) == ["tasks/a.md"]
