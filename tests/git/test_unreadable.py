"""What git or the disk cannot deliver is never taken for empty."""

import shutil

import pytest

from support import Repo

FLOOR = "[report]\nfail_under = {}\n"
GUIDE = "| Error | Fix |\n| --- | --- |\n| `the till is closed` | Wait. |\n"
CHANGES = {
    "coverage-ratchet": ({".coveragerc": FLOOR.format(80)}, {".coveragerc": FLOOR.format(10)}),
    "banned-phrases": ({"tasks/a.md": "Owner: TBD\n"}, {"tasks/a.md": "# A\n\nOwner: TBD\n"}),
    "error-anchors": (
        {"troubleshooting.md": GUIDE, "a.py": "raise OSError('the till is closed')\n"},
        {"a.py": "raise OSError('no more tea')\n"},
    ),
}


@pytest.mark.parametrize("check", CHANGES)
@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_partial_clone_that_has_lost_its_remote(repo, tmp_path, check, omitted):
    old, new = CHANGES[check]
    repo.commit({"shop.py": "", **old})
    repo.commit(new)
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", f"--filter={omitted}", repo.root.as_uri(), tmp_path / "clone")
    shutil.rmtree(repo.root)
    result = Repo(tmp_path / "clone", init=False).pawl(check, "--base", "HEAD~")
    assert (result.code, "internal" in result.err) == (2, False), result.text


@pytest.mark.parametrize("check", CHANGES)
def test_a_lost_object(repo, check):
    old, new = CHANGES[check]
    repo.commit({"shop.py": "", **old})
    repo.stage(new)
    blob_id = repo.git("rev-parse", f"HEAD:{next(iter(new))}")
    (repo.root / ".git/objects" / blob_id[:2] / blob_id[2:]).unlink()
    result = repo.pawl(check, "--staged")
    assert (result.code, "internal" in result.err) == (2, False), result.text


def test_a_damaged_branch_is_not_one_with_no_commits(repo):
    old, new = CHANGES["coverage-ratchet"]
    repo.commit(old)
    repo.stage(new)
    (repo.root / ".git" / repo.git("symbolic-ref", "HEAD")).write_text("")
    result = repo.pawl("coverage-ratchet", "--staged")
    assert result.code == 2
    assert "cannot read the branch" in result.err
