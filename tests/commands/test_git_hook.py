"""In each set-up, doing what `pawl init` says makes git refuse a bad commit."""

import os
import re
import textwrap

import pytest

from pawl.commands.init import Origin
from support import PAWL, Repo

SHELL = "#!/bin/sh\n"
# What Husky and lefthook install, cut down to what pawl reads and git runs.
HUSKY_STUB = f'{SHELL}exec sh -e "$(dirname "$0")/../pre-commit"\n'
LEFTHOOK_STUB = f'{SHELL}call_lefthook run "pre-commit" "$@"\n'


@pytest.fixture(autouse=True)
def installed_from_a_wheel(monkeypatch, tmp_path):
    monkeypatch.setattr("pawl.commands.init.installed_from", Origin)
    monkeypatch.setenv("PATH", os.path.dirname(PAWL) + os.pathsep + os.environ["PATH"])
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "prek"))


def install(repo, path, script):
    repo.write({path: script})
    (repo.root / path).chmod(0o755)


def hook_fact(repo):
    return repo.pawl("status", "--format", "json").json["setup"][1]


def paste(repo, advice):
    """Puts the indented lines into the file that the advice names."""
    if named := re.search(r"(?:Add this to|Create) (\S+),", advice):
        path = repo.root / named[1]
        block = textwrap.dedent("".join(re.findall(r"(?m)^    .*\n", advice)))
        repo.write({path: (path.read_text() if path.exists() else "") + block})


def set_up(repo, kind):
    if kind == "prek.toml":
        repo.write({"prek.toml": "repos = []\n"})
    if kind in ("plain hook", "plain hook and a runner"):
        install(repo, ".git/hooks/pre-commit", f"{SHELL}true\n")
    if kind == "plain hook and a runner":
        repo.write({".pre-commit-config.yaml": "repos: []\n"})
    if kind == "hooks folder":
        repo.git("config", "core.hooksPath", ".githooks")
    if kind == "husky":
        repo.git("config", "core.hooksPath", ".husky/_")
        install(repo, ".husky/_/pre-commit", HUSKY_STUB)
        repo.write({".husky/pre-commit": "true\n"})


@pytest.mark.parametrize(
    ("kind", "in_worktree"),
    [
        ("none", False),
        ("none", True),
        ("prek.toml", False),
        ("plain hook", True),
        ("plain hook and a runner", False),
        ("hooks folder", False),
        ("husky", False),
    ],
)
def test_following_the_advice_stops_a_bad_commit(repo, tmp_path, kind, in_worktree):
    set_up(repo, kind)
    repo.commit({})
    if in_worktree:
        repo.git("worktree", "add", "-q", tmp_path / "linked")
        repo = Repo(tmp_path / "linked", init=False)
    assert hook_fact(repo)["idle"]

    advice = repo.pawl("init").out
    assert "pawl replay" in advice
    paste(repo, advice)
    for command in re.findall(r"(?:Next,|Then) run `(.*?)`", advice):
        assert repo.run("sh", "-c", command).code == 0
    assert not hook_fact(repo)["idle"]
    assert "already" in repo.pawl("init").out
    repo.stage({"tasks/a.md": "Owner: TBD\n"})
    refusal = repo.run("git", "commit", "-m", "vague")
    assert (refusal.code, "[banned-phrases]" in refusal.text) == (1, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.yml", "pre-push:\n  commands:\n    a: {run: pawl check}\n"),
        (".config/lefthook.toml", "# run = 'pawl check'\n"),
        ("lefthook.json", "{}"),
    ],
)
def test_lefthook(repo, name, text):
    repo.write({name: text})
    assert f"{name} does not call `pawl check`" in hook_fact(repo)["text"]
    advice = repo.pawl("init").out
    assert "Then run `lefthook install`" in advice
    if name.endswith(".json"):
        repo.write({name: "{" + re.search(r'"pre-commit".*', advice)[0] + "}"})
    else:
        paste(repo, advice)
    assert "run `lefthook install`" in hook_fact(repo)["text"]
    assert "run `lefthook install`" in repo.pawl("init").out
    install(repo, ".git/hooks/pre-commit", LEFTHOOK_STUB)
    assert not hook_fact(repo)["idle"]


def test_a_malformed_lefthook_file_is_named(repo):
    repo.write({"lefthook.yml": "pre-commit: ["})
    assert "cannot read lefthook.yml" in repo.pawl("status").err


def test_husky_in_a_fresh_clone_needs_installing(repo):
    repo.write({".husky/pre-commit": "pawl check\n"})
    assert "run `npx husky`" in hook_fact(repo)["text"]


def test_husky_may_start_the_runner(repo):
    set_up(repo, "husky")
    repo.write({".husky/pre-commit": "pre-commit run\n"})
    assert "install`" not in repo.pawl("init").out
    assert hook_fact(repo)["text"] == "hooks: listed in .pre-commit-config.yaml, and installed"
    (repo.root / ".husky/_/pre-commit").unlink()
    assert "run `npx husky`" in repo.pawl("init").out


def test_a_hooks_path_never_leads_to_a_runners_install(repo):
    repo.pawl("init")
    set_up(repo, "hooks folder")
    for command in ("init", "status"):
        said = repo.pawl(command).out
        assert "pawl check" in said and "pre-commit install" not in said


def test_a_generator_gets_a_line_of_its_own(repo):
    install(repo, ".git/hooks/pre-commit", f"{SHELL}pawl check\n")
    repo.write({"pawl.toml": "[[generated-fresh]]\noutput = 'a'\ncommand = ['true']\n"})
    assert re.findall(r"(?m)^    (.*)", repo.pawl("init").out) == ["pawl generated-fresh || exit"]


def test_hooks_that_are_off_or_shared_are_called_out(repo, tmp_path):
    repo.git("config", "core.hooksPath", os.devnull)
    assert "git config --unset core.hooksPath" in repo.pawl("init").out
    repo.git("config", "core.hooksPath", tmp_path / "shared")
    assert "others may run it too" in repo.pawl("init").out


def test_each_runner_reads_its_own_configuration(repo):
    repo.write({"prek.toml": "repos = []\n"})
    repo.pawl("init")
    install(repo, ".git/hooks/pre-commit", f"{SHELL}exec pre-commit hook-impl\n")
    assert "run `prek install`" in hook_fact(repo)["text"]
    repo.write({".pre-commit-config.yaml": "repos: []\n"})
    install(repo, ".git/hooks/pre-commit", f"{SHELL}exec prek hook-impl\n")
    assert hook_fact(repo)["text"] == "hooks: listed in prek.toml, and installed"


def test_what_is_not_on_the_path_is_named(repo, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda _: None)
    advice = repo.pawl("init").out
    assert "pipx install pre-commit" in advice and "needs pawl on your PATH" in advice
