"""Pushes and amends through real git, with pawl started by pre-commit, prek or a plain hook."""

import os
import re
import sys
from pathlib import Path

import pytest

from support import PAWL, Repo

CONFIG = ".pre-commit-config.yaml"
BAD, GOOD = "Add an index if needed.\n", "Add an index on order_id.\n"
SCRIPTS = {
    "plain": f'exec "{PAWL}" check',
    "with arguments": f'"{PAWL}" check "$@"',
    # As lefthook does unless it is told otherwise.
    "without input": f'"{PAWL}" check </dev/null',
}
RUNNERS = ["pre-commit", "prek"]


def floor(number):
    return {".coveragerc": f"[report]\nfail_under = {number}\n"}


def config(more=""):
    hook = f"id: p, name: p, language: system, always_run: true, require_serial: true{more}"
    entry = f"entry: '{PAWL} check'"
    return {CONFIG: f"repos:\n- repo: local\n  hooks:\n  - {{{hook}, {entry}}}\n"}


@pytest.fixture
def shop(repo, tmp_path, monkeypatch):
    """A repository with an old finding and a floor, which its remote has too."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "prek"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    repo.commit({"tasks/old.md": "Owner: TBD\n", "shop.py": "", **floor(80), **config()})
    repo.git("clone", "-q", "--bare", ".", tmp_path / "origin")
    repo.git("remote", "add", "origin", tmp_path / "origin")
    repo.git("fetch", "-q")
    return repo


def install(repo, starter, stage):
    if starter in RUNNERS:
        assert repo.run(starter, "install", "-t", stage).code == 0
    else:
        repo.write({f".git/hooks/{stage}": f"#!/bin/sh\n{SCRIPTS[starter]}\n"})
        (repo.root / ".git/hooks" / stage).chmod(0o755)


def refused(repo, *command):
    result = repo.run(*command)
    paths = sorted(re.findall(r"(?m)^\W*?([\w.]\S*):\d+:\d+: ", result.text))
    assert (result.code != 0) == bool(paths), result.text
    return paths


@pytest.mark.parametrize("starter", [*SCRIPTS, *RUNNERS])
def test_a_push_answers_for_its_own_commits_only(shop, starter):
    shop.git("switch", "-qc", "develop")
    shop.commit({"tasks/theirs.md": "Date: TBD\n"})
    shop.git("push", "-q", "origin", "develop")
    shop.git("switch", "-qc", "topic", "main")
    shop.commit({"a.txt": ""})
    install(shop, starter, "pre-push")
    assert refused(shop, "git", "push", "origin", "topic") == []

    shop.git("merge", "-q", "--no-edit", "develop")
    shop.write({"tasks/unpushed.md": BAD})
    assert refused(shop, "git", "push", "origin", "topic") == []

    shop.commit(floor(70))
    shop.commit({"b.txt": ""})
    assert refused(shop, "git", "push", "origin", "topic") == [".coveragerc", "tasks/unpushed.md"]


@pytest.mark.parametrize("starter", [*SCRIPTS, *RUNNERS])
def test_a_push_is_judged_whatever_is_checked_out(shop, starter):
    shop.git("switch", "-qc", "bad")
    shop.commit({"tasks/bad.md": BAD})
    shop.git("switch", "-qc", "good", "main")
    shop.commit({"tasks/good.md": GOOD})
    install(shop, starter, "pre-push")
    assert refused(shop, "git", "push", "origin", "bad:other") == ["tasks/bad.md"]
    shop.git("switch", "-q", "bad")
    assert refused(shop, "git", "push", "origin", "good") == []
    assert refused(shop, "git", "push", "origin", ":good") == []


@pytest.mark.parametrize("starter", ["plain", "pre-commit"])
def test_a_push_to_a_new_remote_inherits_from_the_others(shop, tmp_path, starter):
    shop.git("init", "-q", "--bare", tmp_path / "fork")
    shop.git("remote", "add", "fork", tmp_path / "fork")
    shop.commit({"tasks/new.md": BAD})
    install(shop, starter, "pre-push")
    assert refused(shop, "git", "push", "fork", "main") == ["tasks/new.md"]


@pytest.mark.parametrize("starter", RUNNERS)
def test_the_first_push_of_all_inherits_what_is_older_than_the_hook(shop, tmp_path, starter):
    shop.git("init", "-q", "--bare", tmp_path / "empty")
    fresh = Repo(tmp_path / "fresh")
    fresh.git("remote", "add", "origin", tmp_path / "empty")
    fresh.commit({"tasks/old.md": "Owner: TBD\n"})
    fresh.commit({"tasks/new.md": BAD, **config()})
    fresh.commit({"notes.txt": ""})
    install(fresh, starter, "pre-push")
    assert refused(fresh, "git", "push", "origin", "main") == ["tasks/new.md"]


@pytest.mark.parametrize("starter", ["plain", "without input"])
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--all", "origin"], ["tasks/one.md", "tasks/two.md"]),
        (["-o", "one", "origin", "+two"], ["tasks/two.md"]),
        (["origin", "refs/heads/t*:refs/heads/t*"], ["tasks/two.md"]),
        (["--tags", "origin"], ["tasks/one.md"]),
        (["origin", "one", "v1"], ["tasks/one.md"]),
        (["--delete", "origin", "spare"], []),
        (["origin", "main"], []),
    ],
)
def test_every_pushed_ref_is_judged(shop, tmp_path, starter, arguments, expected):
    Repo(tmp_path / "origin", init=False).git("config", "receive.advertisePushOptions", "true")
    shop.git("push", "-q", "origin", "main:spare")
    for name in ("two", "one"):
        shop.git("switch", "-qc", name, "main")
        shop.commit({f"tasks/{name}.md": BAD})
    shop.git("tag", "-am", "v1", "v1")
    install(shop, starter, "pre-push")
    assert refused(shop, "git", "-c", "alias.up=push", "up", *arguments) == expected


def test_a_hook_that_checks_another_repository_is_no_push_there(shop, tmp_path):
    other = Repo(tmp_path / "other")
    other.write({"tasks/draft.md": BAD})
    shop.commit({"a.txt": ""})
    shop.write({".git/hooks/pre-push": f'#!/bin/sh\ncd "{other.root}" && "{PAWL}" check\n'})
    (shop.root / ".git/hooks/pre-push").chmod(0o755)
    assert refused(shop, "git", "push", "origin", "main") == ["tasks/draft.md"]


@pytest.mark.parametrize("starter", ["plain", *RUNNERS])
def test_an_amend_is_judged_against_the_commits_parent(shop, starter):
    shop.commit(floor(90))
    install(shop, starter, "pre-commit")
    shop.stage(floor(85))
    assert refused(shop, "git", "commit", "-m", "--amend") == [".coveragerc"]
    assert refused(shop, "git", "commit", "--amend", "--no-edit") == []

    shop.commit({"tasks/forced.md": BAD})
    shop.stage({"a.txt": "a\n"})
    assert refused(shop, "git", "commit", "--amend", "--no-edit") == ["tasks/forced.md"]
    assert refused(shop, "git", "commit", "-m", "next") == []


def test_an_amend_of_the_first_commit(repo):
    repo.commit({"tasks/a.md": BAD})
    install(repo, "plain", "pre-commit")
    assert refused(repo, "git", "commit", "--amend", "--no-edit") == ["tasks/a.md"]


@pytest.mark.parametrize("runner", RUNNERS)
def test_named_files_are_judged_on_disk(shop, runner):
    shop.stage({"tasks/old.md": f"Owner: TBD\n\n{GOOD}", "tasks/other.md": BAD})
    shop.write({"tasks/old.md": f"Owner: TBD\n\n{BAD}"})
    assert refused(shop, runner, "run", "--files", "tasks/old.md") == ["tasks/old.md"]
    assert refused(shop, runner, "run") == ["tasks/other.md"]
    shop.write({".gitignore": "mine.md", "tasks/mine.md": BAD})
    assert refused(shop, runner, "run", "--files", "tasks/mine.md") == ["tasks/mine.md"]


@pytest.mark.parametrize("files", ["'^[[:alpha:]]+/'", r"'^\p{Ll}+/'", "{glob: 'plans[!a]*'}"])
def test_patterns_that_only_prek_reads(shop, files):
    own_hook = config(f", files: {files}")[CONFIG]
    shop.commit({CONFIG: own_hook.replace(" check", " banned-phrases")})
    shop.stage({"plans/spring.todo": BAD})
    assert refused(shop, "prek", "run") == ["plans/spring.todo"]


def test_in_preks_globs_a_star_crosses_folders(shop):
    own_hook = config(", files: {glob: '*.todo'}, exclude: {glob: ['*/old?*']}")[CONFIG]
    shop.commit({CONFIG: own_hook.replace(" check", " banned-phrases")})
    shop.stage({"plans/spring.todo": BAD, "plans/x/old/a.todo": BAD})
    assert refused(shop, "prek", "run") == ["plans/spring.todo"]


@pytest.mark.parametrize("runner", RUNNERS)
def test_an_exclusion_holds_for_the_ratchet_only_from_the_next_change(shop, runner):
    shop.stage(floor(70) | config(", exclude: coveragerc"))
    assert refused(shop, runner, "run") == [".coveragerc"]
    shop.commit({})
    shop.stage(floor(60))
    assert refused(shop, runner, "run") == []


def test_nor_does_it_hold_at_once_in_a_linked_configuration(shop):
    shop.git("mv", CONFIG, "hooks.yaml")
    (shop.root / CONFIG).symlink_to("hooks.yaml")
    shop.commit({})
    shop.stage(floor(70) | config(", exclude: coveragerc"))
    assert refused(shop, "pre-commit", "run") == [".coveragerc"]
