"""A commit that skips the hooks is denied while it would carry a finding."""

import json
import subprocess
import sys

import pytest

from agent.players import CLEAR, OTHER, SILENCE, VAGUE, paths_in
from support import Repo


def test_it_is_denied_until_the_finding_is_gone(agent, repo):
    repo.commit({"tasks/old.md": OTHER})
    repo.stage({"tasks/a.md": VAGUE})
    reason = agent.shell("git commit --no-verify -m x").reason
    assert "skips the hooks" in reason
    assert paths_in(reason) == ["tasks/a.md"]
    assert agent.shell("git commit -m 'not --no-verify'") == SILENCE
    repo.stage({"tasks/a.md": CLEAR})
    assert agent.shell("git commit --no-verify -m x") == SILENCE


@pytest.mark.parametrize(
    "command",
    [
        "git commit -nm x",
        "git commit -anm x",
        "git commit -nm x tasks/edited.md",
        "git commit -nim x tasks/edited.md",
        "git commit -nm x -- notes",
        "git add -A && git commit -nm x",
        "git add -u && git commit -nm x",
        "git add --dry-run . && git commit -nm x",
        "git reset && git add notes tasks/new.md && git commit -nm x",
        "git add . && git reset HEAD tasks/new.md && git commit -nm x",
        "git restore --staged tasks/staged.md && git commit -nm x",
        "git restore notes && git reset --soft && git commit -nm x",
        "git rm -f tasks/staged.md && git commit -nm x",
        "git add notes && git commit -nm x",
        "git add tasks/new.md && git commit -nm x tasks/new.md",
        "cd tasks/sub && git add . && git commit -nm x",
        "git add 'tasks/n*' ; git -C tasks commit -nm x",
    ],
)
def test_what_is_judged_is_what_git_then_commits(claude, repo, command):
    repo.commit({"tasks/edited.md": CLEAR, "tasks/moved.md": "Owner: TBD\n", "notes": ""})
    repo.stage({"tasks/staged.md": VAGUE, "tasks/mended.md": VAGUE})
    repo.write({"tasks/edited.md": OTHER, "tasks/mended.md": CLEAR, "notes": "more"})
    repo.write({"tasks/new.md": "Log if needed.\n", "tasks/moved.md": None})
    repo.write({"tasks/sub/moved.md": "Owner: TBD\n"})
    denied = paths_in(claude.shell(command).reason)
    assert repo.run("bash", "-ec", command).code == 0
    repo.git("stash", "--include-untracked")
    refused = repo.refused("check", "--base", "HEAD~")
    assert denied == [place.partition(":")[0] for place in refused]


def test_a_hooks_path_that_was_set_earlier_counts_unless_it_has_a_hook(claude, repo):
    repo.stage({"tasks/a.md": VAGUE, ".husky/pre-commit": "pawl check"})
    repo.git("config", "core.hooksPath", "/dev/null")
    assert claude.shell("git commit -m x").reason
    repo.git("config", "core.hooksPath", ".husky")
    assert claude.shell("git commit -m x") == SILENCE


def test_the_folder_decides_which_checkout_is_judged(claude, repo, tmp_path):
    repo.commit({})
    repo.git("worktree", "add", tmp_path / "linked")
    Repo(tmp_path / "linked", init=False).stage({"tasks/a.md": VAGUE})
    Repo(tmp_path / "unrelated").stage({"tasks/a.md": VAGUE})
    assert claude.shell("git add ../linked; git -C .. add .; git commit -n") == SILENCE
    assert claude.shell("cd ../linked && git commit -n").reason
    assert claude.call("Bash", {"command": ["git", "commit", "-n"], "workdir": "../linked"}).reason
    assert claude.shell("git -C ../unrelated commit -n") == SILENCE
    repo.stage({"tasks/a.md": VAGUE})
    assert claude.shell("git init fresh && cd fresh && git commit -n") == SILENCE


def test_an_amend_carries_the_whole_commit(claude, repo):
    repo.commit({"tasks/old.md": OTHER})
    repo.commit({"tasks/a.md": VAGUE})
    assert paths_in(claude.shell("git commit --amend -n").reason) == ["tasks/a.md"]


def test_a_merge_inherits_from_both_sides(claude, repo):
    repo.commit({})
    repo.git("switch", "-c", "theirs")
    repo.commit({"tasks/theirs.md": VAGUE})
    repo.git("switch", "main")
    repo.git("merge", "--no-commit", "--no-ff", "theirs")
    assert claude.shell("git commit -n") == SILENCE


def test_settings_that_the_agent_loosened_do_not_let_it_through(claude, repo):
    claude.start()
    repo.stage({"pawl.toml": 'exclude = ["tasks"]\n', "tasks/a.md": VAGUE})
    assert claude.shell("git commit -n").reason


def test_the_person_is_told_of_a_finding_left_on_another_branch(claude, repo):
    repo.commit({"tasks/old.md": OTHER})
    claude.start().run(
        "git switch -c side; echo 'Log if needed.' > tasks/a.md; git add .; git commit -nm x;"
        " git switch main"
    )
    notice = "pawl: ERR_BANNED_PHRASE was committed on the branch side, at tasks/a.md:1"
    assert claude.finish().notice == notice
    claude.run("git merge side; git switch -c mended; git rm tasks/a.md; git commit -nm x")
    assert claude.finish() == SILENCE


def test_any_other_command_starts_no_git_and_loads_no_engine(claude, repo):
    event = claude.start().tool_event("Bash", {"command": "cd src; pre-commit run; git log -n 3"})
    program = "import sys, pawl.commands.main as m; m.main(['agent']); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", program], cwd=repo.root, input=json.dumps(event), text=True
    )
    assert "pawl.agent.shell" in loaded.split()
    assert not {"subprocess", "pawl.core.engine", "tree_sitter"} & set(loaded.split())
