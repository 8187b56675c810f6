"""Real commits through the real pre-commit and prek, installing pawl from a local git URL."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from source_repository import make_source_repository
from support import PAWL, Repo, run

BIN = Path(sys.executable).parent
CONFIG = ".pre-commit-config.yaml"
MAIN = ("banned-phrases", "go-test-context", "error-anchors", "coverage-ratchet")
BAD, GOOD = "Add an index if needed.\n", "Add an index on order_id.\n"
GUIDE = "# Troubleshooting\n\n| Error | Fix |\n| --- | --- |\n| `{}` | Wait. |\n"
GO_TEST = 'package a\n\nimport "context"\n\nvar ctx = context.Background()\n'
START = {
    "shop.py": 'raise ValueError("the till is closed")\n',
    "docs/troubleshooting.md": GUIDE.format("the till is closed"),
    ".coveragerc": "[report]\nfail_under = 90\n",
    "tasks/old.md": "Owner: TBD\n",
}
ONE_FAULT_EACH = {
    "tasks/new.md": BAD,
    "a_test.go": GO_TEST,
    "docs/troubleshooting.md": GUIDE.format("the till is on fire"),
    ".coveragerc": "[report]\nfail_under = 80\n",
}
THEIR_PLACES = [".coveragerc:2", "a_test.go:5", "docs/troubleshooting.md:5", "tasks/new.md:1"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """pawl's URL and revision. Each runner builds its environment once, in a scratch home."""
    folder = tmp_path_factory.mktemp("runners")
    revision = make_source_repository(folder / "pawl")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRE_COMMIT_HOME", str(folder / "pre-commit"))
        patch.setenv("PREK_HOME", str(folder / "prek"))
        patch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
        yield (folder / "pawl").as_uri(), revision


def configure(repo, source, hooks=MAIN, top=""):
    listed = "".join(f"      - {{id: {hook}}}\n" for hook in hooks)
    text = f"{top}repos:\n  - repo: {source[0]}\n    rev: '{source[1]}'\n    hooks:\n{listed}"
    repo.commit({CONFIG: text})


def install(repo, runner="pre-commit"):
    result = repo.run(runner, "install", "-t", "pre-commit", "-t", "pre-merge-commit")
    assert result.code == 0, result.text


@pytest.fixture
def shop(repo, source):
    repo.commit(START)
    configure(repo, source)
    install(repo)
    return repo


def places(result):
    """Every place that was reported, with repeats, once the exit code is known to agree."""
    found = sorted(re.findall(r"(?m)^\W*?([\w.]\S*:\d+):\d+: ", result.text))
    assert (result.code != 0) == bool(found), result.text
    return found


def commit(repo, *args):
    before = repo.run("git", "rev-parse", "HEAD").out
    found = places(repo.run("git", "commit", "-m", "change", *args))
    assert (repo.run("git", "rev-parse", "HEAD").out == before) == bool(found)
    return found


def test_the_first_commit_after_pawl_init(repo, source):
    assert repo.pawl("init", "--repo", source[0], "--rev", source[1]).code == 0
    install(repo)
    repo.stage(START)
    assert commit(repo) == ["tasks/old.md:1"]
    repo.stage({"tasks/old.md": GOOD})
    assert commit(repo) == []


def test_each_hook_refuses_its_fault_and_then_a_good_commit_lands(shop):
    shop.stage(ONE_FAULT_EACH)
    assert commit(shop) == THEIR_PLACES
    shop.git("reset", "--hard")
    shop.stage({"tasks/old.md": f"Owner: TBD\n\n{GOOD}"})
    assert commit(shop) == []


def test_commit_all_and_commit_of_one_path(shop):
    shop.write({"tasks/old.md": BAD, "shop.py": START["shop.py"] + "x = 1\n"})
    assert commit(shop, "-a") == ["tasks/old.md:1"]
    shop.git("add", "tasks/old.md")
    assert commit(shop, "shop.py") == []


def test_partial_staging(shop):
    shop.stage({"tasks/new.md": BAD})
    shop.write({"tasks/new.md": GOOD})
    assert commit(shop) == ["tasks/new.md:1"]
    shop.stage({"tasks/new.md": GOOD})
    shop.write({"tasks/new.md": BAD})
    assert commit(shop) == []


def test_a_commit_that_only_deletes(shop):
    shop.commit({"other.py": "x = 1\n"})
    shop.stage({"shop.py": None, ".coveragerc": None})
    assert commit(shop) == [".coveragerc:1", "docs/troubleshooting.md:5"]


def test_a_merge_inherits_both_sides_and_refuses_what_its_resolution_adds(shop):
    shop.git("switch", "-qc", "side")
    shop.commit({"tasks/side.md": BAD, ".coveragerc": "[report]\nfail_under = 85\n"})
    shop.git("switch", "-q", "main")
    shop.commit({"tasks/main.md": BAD})
    merge = shop.run("git", "merge", "--no-edit", "side")
    assert (places(merge), merge.text.count("Passed")) == ([], len(MAIN))
    shop.git("reset", "--hard", "HEAD^")
    shop.git("merge", "--no-commit", "side")
    shop.stage({"tasks/resolution.md": "Date: TBD\n"})
    assert commit(shop) == ["tasks/resolution.md:1"]


def test_run_all_files_and_a_range(shop):
    shop.git("switch", "-qc", "work")
    shop.stage(ONE_FAULT_EACH)
    assert places(shop.run("pre-commit", "run")) == THEIR_PLACES
    shop.commit({})
    shop.commit({"README.md": "Later.\n"})
    assert places(shop.run("pre-commit", "run")) == []
    audit = shop.run("pre-commit", "run", "--all-files")
    assert places(audit) == [*THEIR_PLACES, "tasks/old.md:1"]
    assert "PAWL_BASE" in audit.out
    assert places(shop.run("pre-commit", "run", "-a", env={"PAWL_BASE": "main"})) == THEIR_PLACES
    shop.git("switch", "-q", "main")
    in_range = shop.run("pre-commit", "run", "--from-ref", "main", "--to-ref", "work")
    assert places(in_range) == THEIR_PLACES


def test_batches_lose_nothing_and_repeat_nothing(shop, source):
    configure(shop, source, ["pawl"])
    filler = {f"pad/{'long-name-' * 20}/{number:04}.txt": "" for number in range(1400)}
    moved = {"tasks/old.md": None, "a.task.md": START["tasks/old.md"]}
    broken = {"shop.py": "x = 1\n", ".coveragerc": None}
    shop.stage(filler | moved | broken | {"b.task.md": BAD, "z.task.md": "Date: TBD\n"})
    expected = [".coveragerc:1", "b.task.md:1", "docs/troubleshooting.md:5", "z.task.md:1"]
    assert commit(shop) == expected
    shop.commit({})
    shop.write({"tasks/untracked.md": BAD})
    audit = places(shop.run("pre-commit", "run", "--all-files"))
    assert audit == sorted([*expected, "a.task.md:1", "tasks/untracked.md:1"])


def test_files_replaces_the_default_paths_and_exclude_silences(shop, source):
    hooks = ["banned-phrases, files: ^work/, exclude: drafts", "error-anchors, exclude: ^docs/"]
    configure(shop, source, hooks, top="exclude: archive\n")
    tasks = ("work/a.md", "work/drafts/b.md", "work/archive/c.md", "tasks/d.md")
    shop.stage(dict.fromkeys(tasks, BAD) | {"shop.py": "x = 1\n"})
    assert commit(shop) == ["work/a.md:1"]
    shop.commit({})
    assert places(shop.run("pre-commit", "run", "--all-files")) == ["work/a.md:1"]


def test_under_prek(repo, source):
    repo.commit(START)
    configure(repo, source)
    install(repo, "prek")
    repo.stage(ONE_FAULT_EACH)
    assert commit(repo) == THEIR_PLACES
    repo.git("reset", "--hard")
    repo.stage({"tasks/new.md": GOOD})
    assert commit(repo) == []
    assert places(repo.run("prek", "run", "--all-files")) == ["tasks/old.md:1"]


def test_from_a_plain_git_hook_which_stashes_nothing(repo):
    repo.commit(START)
    repo.write({".git/hooks/pre-commit": f'#!/bin/sh\nexec "{PAWL}" check\n'})
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    repo.stage(ONE_FAULT_EACH)
    repo.write({"tasks/new.md": GOOD})
    assert commit(repo) == THEIR_PLACES
    repo.git("reset", "--hard")
    repo.stage({"tasks/new.md": GOOD})
    repo.write({"tasks/new.md": BAD})
    assert commit(repo) == []


def test_a_wheel_installed_outside_the_checkout(tmp_path):
    make_source_repository(tmp_path / "pawl")
    installed = tmp_path / "env" / BIN.name
    pip = (sys.executable, "-m", "pip")
    for command in (
        (*pip, "wheel", "--no-deps", tmp_path / "pawl"),
        (sys.executable, "-m", "venv", "--without-pip", "env"),
        (*pip, "--python", "env", "install", "--no-compile"),
    ):
        wheel = list(tmp_path.glob("*.whl")) if "install" in command else []
        result = run(*command, *wheel, cwd=tmp_path)
        assert result.code == 0, result.text
    shutil.rmtree(tmp_path / "pawl" / "hooks")
    repo = Repo(tmp_path / "repo")
    repo.commit(START)
    repo.stage(ONE_FAULT_EACH)
    assert places(repo.run(installed / "pawl", "check", "--staged")) == THEIR_PLACES


def test_init_writes_the_url_and_revision_that_pawl_was_installed_from(repo, source, tmp_path):
    install = (
        "pip",
        "install",
        "--no-deps",
        "--target",
        tmp_path / "site",
        "git+" + "@".join(source),
    )
    assert run(sys.executable, "-m", *install, cwd=tmp_path).code == 0
    result = repo.run(
        sys.executable, "-m", "pawl", "init", env={"PYTHONPATH": str(tmp_path / "site")}
    )
    assert result.code == 0, result.text
    [entry] = yaml.safe_load(repo.read(CONFIG))["repos"]
    assert (entry["repo"], entry["rev"]) == source
