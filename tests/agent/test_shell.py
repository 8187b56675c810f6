"""Which command lines commit, and whether they skip the hooks."""

import random

import pytest

from pawl.agent import shell
from pawl.agent.shell import commits_in

HEREDOC = """git commit {} -m "$(cat <<'EOF'
Don't use "git commit --no-verify", or -n
git commit -n
EOF
)" """
SKIPPING = [
    "git commit --no-verify -m x",
    "git commit -m x --no-verif",
    "git commit -n",
    "git commit -anm x",
    "git commit -m'x' '-n'",
    "git commit \\\n  -m x \\\n  -n",
    "git commit --verify -n",
    "/usr/bin/git --no-pager -C . commit --amend -n",
    "make test && git add -A && git commit -n -m x 2>&1 | tail -3",
    "git commit -m x >/dev/null -n",
    "if true; then (git commit -n); fi",
    "echo $(git commit -n)",
    "SKIP=banned-phrases git commit -m x",
    "env -u X SKIP='a, b' git commit",
    "export SKIP=pawl; git commit",
    '$env:SKIP="pawl"; git commit',
    "PREK_SKIP=pawl timeout 60 git commit",
    "HUSKY=0 git commit",
    "git -c core.hooksPath=/dev/null commit",
    "git -c CORE.HOOKSPATH= commit",
    "git config --local core.hooksPath /dev/null && git commit",
    "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x git commit",
    "bash -lc 'git commit -n'",
    'eval "git commit -n"',
    "npx cross-env HUSKY=0 git commit",
    'SKIP=pawl sh -c "git commit"',
    "pawl compact -- git commit -n",
    "git commit -F - <<EOF --no-verify\nText\nEOF",
    HEREDOC.format("-n"),
]
ORDINARY = [
    "git commit -m x",
    "git commit -m -n",
    "git commit -am --no-verify",
    "git commit --message -n",
    "git commit -mnothing",
    "git commit -uno",
    "git commit -m 'SKIP=pawl, --no-verify' -- -n",
    "git commit -n --verify",
    "git commit --no-verbose --no-edit",
    "git commit && git log -n 1 && git push --no-verify",
    "SKIP= HUSKY=1 git commit",
    "SKIP=slow make test; git commit",
    "(export SKIP=x); git commit",
    "git config core.hooksPath; git config --unset core.hooksPath; git commit",
    "git commit # -n",
    HEREDOC.format(""),
]
NO_COMMIT = [
    "git log -n 3 --grep commit",
    "echo git commit -n",
    "grep -n 'git commit --no-verify' README",
    "cat > notes <<EOF\ngit commit -n\nEOF",
    "git commit -n --dry-run",
    "git commit-tree -n",
    "pre-commit run; git status",
    "git -C; commit",
]


@pytest.mark.parametrize("command", SKIPPING)
def test_a_commit_that_skips_the_hooks(command):
    assert [commit.skips_hooks for commit in commits_in(command, ".")] == [True]


@pytest.mark.parametrize("command", ORDINARY)
def test_a_commit_that_runs_them(command):
    assert [commit.skips_hooks for commit in commits_in(command, ".")] == [False]


@pytest.mark.parametrize("command", NO_COMMIT)
def test_no_commit(command):
    assert commits_in(command, ".") == []


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        ("cd 'a b' && git -C c commit", "top/a b/c"),
        ("(cd a; make); git commit", "top"),
        ("cd /a && make && cd - && git commit", "top"),
        ("cd a; pushd /b; popd; git commit", "top/a"),
        ("cd /a; cd ..; git commit", "/a/.."),
        ('cd "$(git rev-parse --show-toplevel)"; git commit', "top"),
    ],
)
def test_the_folder_of_a_commit(command, folder):
    assert [commit.folder for commit in commits_in(command, "top")] == [folder]


def test_the_prefilter_hides_no_commit_and_no_damaged_command_crashes(monkeypatch):
    chance = random.Random(3)
    commands = []
    for command in (SKIPPING + ORDINARY + NO_COMMIT) * 8:
        cut = chance.randrange(len(command))
        noise = chance.choice(["", " ", ";", "(", "$(", "-", "\n", "\ud800", "\0", " '"])
        commands.append(command[:cut] + noise + command[cut + chance.randrange(3) :])
    filtered = [commits_in(command, ".") for command in commands]
    monkeypatch.setattr(shell, "_may_commit", lambda command: True)
    assert [commits_in(command, ".") for command in commands] == filtered
