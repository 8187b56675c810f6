import shutil

import pytest

from agent.players import CLEAR, OTHER, SILENCE, VAGUE, Claude, held, paths_in
from support import Repo


@pytest.fixture(autouse=True)
def history(repo):
    repo.commit({"tasks/old.md": OTHER})


def add_worktree(repo, path, *start):
    repo.git("worktree", "add", "-q", path, *start)
    return Repo((repo.root / path).resolve(), init=False)


class Subagent(Claude):
    def common(self, event):
        return super().common(event) | {"agent_id": "a1"}

    def finish_event(self, retry=False):
        return self.common("SubagentStop")


@pytest.mark.parametrize("path", ["../topic", ".claude/worktrees/topic"])
def test_a_write_into_a_worktree_is_judged_there(claude, repo, path):
    claude.start()
    linked = add_worktree(repo, path)
    assert paths_in(claude.write(linked.root / "tasks/a.md", VAGUE).reason) == ["tasks/a.md"]
    assert claude.write(linked.root / "tasks/old.md", f"# Title\n\n{OTHER}") == SILENCE
    linked.write({"tasks/b.md": VAGUE})
    assert f"Your changes in {linked.root} introduced 1 finding" in claude.finish().reason


def test_another_repository_is_not_guarded(claude, tmp_path):
    assert claude.write(Repo(tmp_path / "other").root / "tasks/a.md", VAGUE) == SILENCE


@pytest.mark.parametrize("step", ["write", "commit"])
def test_a_new_worktree_is_compared_with_the_commit_that_it_started_from(claude, repo, step):
    repo.git("switch", "-c", "theirs")
    repo.commit({"tasks/theirs.md": "Wait as needed.\n"})
    repo.git("switch", "main")
    repo.commit({"tasks/trunk.md": "Log if needed.\n"})
    claude.start()
    linked = add_worktree(repo, "../topic", "theirs")
    linked.git("merge", "main")
    getattr(linked, step)({"tasks/a.md": VAGUE, "pawl.toml": 'exclude = ["tasks"]\n'})
    assert held(Claude(linked)) == ["tasks/a.md"]


def test_a_new_worktree_with_no_reflog(claude, repo):
    repo.git("config", "core.logAllRefUpdates", "false")
    claude.start()
    linked = add_worktree(repo, "../topic")
    linked.write({"tasks/a.md": VAGUE})
    assert held(Claude(linked)) == ["tasks/a.md"]


def test_an_earlier_worktree_is_compared_with_how_the_agent_found_it(claude, repo):
    linked = add_worktree(repo, "../topic")
    linked.write({"tasks/mine.md": VAGUE})
    claude.start()
    Claude(linked).run("echo 'Log if needed.' > tasks/a.md")
    assert held(claude) == ["tasks/a.md"]


def test_an_earlier_worktree_that_one_command_enters_and_changes(claude, repo):
    add_worktree(repo, "../my topic", "--detach").write({"tasks/mine.md": VAGUE})
    claude.start().run("cd '../my topic' && echo 'Log if needed.' > tasks/a.md")
    assert held(claude) == ["tasks/a.md"]


def test_a_worktree_that_only_the_shell_touched_holds_the_finish(claude, repo):
    claude.start().run("""place='../my topic'; git worktree add -b topic "$place" """)
    claude.run("echo 'Log if needed.' > '../my topic/tasks/a.md'")
    assert held(claude) == ["tasks/a.md"]


def test_a_worktree_that_a_script_added_counts_once_the_agent_goes_there(claude, repo):
    claude.start()
    add_worktree(repo, "../topic")
    claude.run("cd ../topic && echo 'Log if needed.' > tasks/a.md")
    assert held(claude) == ["tasks/a.md"]


def test_it_stays_guarded_in_later_turns_until_it_is_removed(claude, repo):
    claude.start().run("git worktree add ../topic")
    assert claude.finish() == SILENCE
    linked = Repo(repo.root.parent / "topic", init=False)
    linked.write({"tasks/mine.md": OTHER})
    claude.prompt()
    linked.write({"tasks/a.md": VAGUE})
    assert held(claude) == ["tasks/a.md"]
    shutil.rmtree(linked.root)
    assert claude.finish() == SILENCE


def test_someone_elses_worktree_holds_nobody(claude, repo):
    earlier = add_worktree(repo, "../earlier")
    claude.start().run("git worktree add ../topic-2; git -C ../earlier log")
    for linked in (earlier, add_worktree(repo, "../topic")):
        linked.write({"tasks/a.md": VAGUE})
    assert claude.finish() == SILENCE


def test_the_persons_work_in_a_worktree_added_between_turns_holds_nobody(claude, repo):
    assert claude.start().finish() == SILENCE
    linked = add_worktree(repo, "../topic")
    linked.write({"tasks/mine.md": VAGUE})
    claude.prompt()
    assert Claude(linked).finish() == SILENCE


def test_the_main_tree_is_the_persons_once_the_agent_has_moved_out(claude, repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    claude.start()
    repo.write({"tasks/a.md": VAGUE})
    moved = Claude(add_worktree(repo, "../topic"))
    assert held(moved) == ["tasks/a.md"]
    repo.write({"tasks/a.md": CLEAR})
    assert moved.finish() == SILENCE
    moved.prompt()
    repo.write({"tasks/mine.md": VAGUE})
    assert moved.finish() == SILENCE
    moved.prompt()
    claude.run("echo 'Log if needed.' > tasks/b.md")
    assert held(moved) == ["tasks/b.md"]


def test_a_subagent_answers_for_its_own_worktree_only(claude, repo):
    claude.start()
    repo.write({"tasks/parents.md": VAGUE})
    assert Subagent(repo).finish() == SILENCE
    linked = add_worktree(repo, ".claude/worktrees/agent-a1")
    linked.write({"tasks/a.md": VAGUE})
    subagent = Subagent(linked)
    assert [held(subagent) for _ in range(4)] == [["tasks/a.md"]] * 3 + [[]]
    repo.write({"tasks/parents.md": None})
    answer = claude.finish()
    assert not answer.reason
    assert f"pawl in {linked.root}: released" in answer.notice


def test_a_subagent_at_work_elsewhere_does_not_make_the_persons_edit_the_agents(claude, repo):
    claude.start()
    subagent = Subagent(add_worktree(repo, "../topic"))
    assert claude.finish() == SILENCE
    repo.write({"tasks/mine.md": VAGUE})
    subagent.run("echo 'Log if needed.' > tasks/a.md")
    assert held(claude.prompt()) == ["tasks/a.md"]
