"""A merge is judged three ways, against the merge base."""

import random

import pytest

from support import Repo

BAD = "Add a lid if needed.\n"


def floor(number, more=""):
    return {".coveragerc": f"[report]\n{more}fail_under = {number}\n"}


def merging(repo, start, ours, theirs):
    repo.commit({"shop.py": "", **start})
    repo.git("switch", "-qc", "theirs")
    repo.commit(theirs)
    repo.git("switch", "-q", "main")
    repo.commit(ours)
    repo.run("git", "merge", "--no-commit", "--no-ff", "theirs")


@pytest.mark.parametrize(
    ("ours", "theirs", "merged", "is_refused"),
    [
        (80, 90, 80, True),
        (90, 80, 80, True),
        (80, 90, 90, False),
        (80, 70, 70, False),
        (70, 80, 70, False),
        (80, 70, 60, True),
        (70, 60, 60, False),
        (70, 60, 50, True),
    ],
)
def test_a_floor_of_80(repo, ours, theirs, merged, is_refused):
    merging(repo, floor(80), floor(ours, "# Ours.\n"), floor(theirs, "# Theirs.\n"))
    repo.stage(floor(merged))
    assert repo.refused("coverage-ratchet") == [".coveragerc:2"] * is_refused


def test_a_second_copy_of_a_renamed_finding_is_new(repo):
    merging(repo, {"tasks/a.md": BAD}, {}, {"tasks/a.md": None, "tasks/b.md": BAD})
    assert repo.refused("check") == []
    repo.stage({"tasks/c.md": BAD})
    assert repo.refused("check") == ["tasks/c.md:1"]


@pytest.mark.parametrize("fixer", ["ours", "theirs"])
def test_a_finding_that_one_side_fixed_may_not_come_back(repo, fixer):
    sides = {"ours": {"a.txt": ""}, "theirs": {"a.txt": ""}, fixer: {"tasks/a.md": "Add a lid.\n"}}
    merging(repo, {"tasks/a.md": BAD}, **sides)
    repo.stage({"tasks/a.md": BAD})
    assert repo.refused("check") == ["tasks/a.md:1"]


@pytest.mark.parametrize("seed", range(6))
def test_what_git_merges_by_itself_is_never_refused(tmp_path, seed):
    rng = random.Random(seed)
    texts = [BAD, "Owner: TBD\n", "Paint it red.\n", BAD * 2]
    names = [f"tasks/{number}.md" for number in range(12)]
    start = {name: rng.choice(texts) for name in names[:8]}
    rng.shuffle(names)
    ours = {name: rng.choice(texts) for name in names[:5]}
    theirs = {name: rng.choice(texts) for name in names[5:10]}
    repo = Repo(tmp_path / "repo")
    merging(repo, start, ours, theirs)
    assert repo.refused("check") == []


def test_a_branch_does_not_answer_for_the_trunk_that_it_is_merging(repo):
    repo.commit({"shop.py": "", **floor(80)})
    repo.git("branch", "topic")
    repo.commit({"tasks/a.md": BAD, **floor(70)})
    repo.git("switch", "-q", "topic")
    repo.commit({"tasks/b.md": "Owner: TBD\n"})
    repo.git("merge", "--no-commit", "main")
    assert repo.refused("check", "--base", "main") == ["tasks/b.md:1"]
    assert repo.refused("coverage-ratchet", "--all") == []
