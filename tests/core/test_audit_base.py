"""The base that a comparing check gets in an audit, on a laptop and in CI."""

import json

import pytest

from support import Repo

CHECK = "coverage-ratchet"
LOWERED = [".coveragerc:2"]


def floor(number):
    return {".coveragerc": f"[report]\nfail_under = {number}\n"}


def audit(repo, **env):
    return repo.refused(CHECK, "--all", env=env)


def clone(repo, *options):
    folder = repo.root.parent / "clone"
    repo.git("clone", "-q", *options, repo.root.as_uri(), folder)
    return Repo(folder, init=False)


def github(repo, **event):
    path = repo.root.parent / "event.json"
    path.write_text(json.dumps(event))
    return {"GITHUB_EVENT_PATH": str(path), "GITHUB_SHA": repo.git("rev-parse", "HEAD")}


@pytest.fixture
def before(repo):
    """The commit before two, of which the first lowers the floor."""
    repo.commit({"shop.py": "", **floor(80)})
    commit = repo.git("rev-parse", "HEAD")
    repo.git("branch", "start")
    repo.commit(floor(60))
    repo.commit({"notes.txt": ""})
    return commit


def test_each_service_names_the_start_of_a_push(repo, before):
    checkout = clone(repo)
    assert audit(checkout) == []
    assert audit(checkout, **github(checkout, before=before)) == LOWERED
    assert audit(checkout, **github(checkout, merge_group={"base_sha": before})) == LOWERED
    assert audit(checkout, CI_COMMIT_BEFORE_SHA=before) == LOWERED
    assert audit(checkout, CI_MERGE_REQUEST_DIFF_BASE_SHA=before) == LOWERED
    assert audit(checkout, GITHUB_BASE_REF="start") == LOWERED
    assert audit(checkout, CI_COMMIT_BEFORE_SHA="0" * 40) == []


def test_the_first_push_of_a_branch_starts_at_the_default_branch(repo, before):
    zeros = "0" * 40
    gitlab = {"CI_COMMIT_BEFORE_SHA": zeros, "CI_DEFAULT_BRANCH": "start"}
    assert audit(repo, **gitlab, CI_COMMIT_BRANCH="main") == LOWERED
    assert audit(repo, **gitlab, CI_COMMIT_TAG="v1") == []
    checkout = clone(repo, "--depth", "2")
    event = {"before": zeros, "ref": "refs/heads/main", "repository": {"default_branch": "start"}}
    result = checkout.pawl(CHECK, "--all", env=github(checkout, **event))
    assert (result.code, "lacks the change's base, origin/start" in result.err) == (2, True)


def test_a_service_that_builds_another_repository_is_ignored(repo, before):
    assert audit(repo, CI_COMMIT_SHA="1" * 40, CI_COMMIT_BEFORE_SHA="2" * 40) == []


def test_a_touched_file_does_not_hide_the_last_commit(repo):
    repo.commit({"shop.py": "", **floor(80)})
    repo.commit(floor(60))
    repo.write({"shop.py": "built = True\n"})
    assert audit(repo) == LOWERED


def test_uncommitted_work_may_not_undo_the_last_commits_raise(repo):
    repo.commit({"shop.py": "", **floor(80)})
    repo.commit(floor(90))
    repo.write(floor(85))
    assert audit(repo) == LOWERED


@pytest.mark.parametrize("depth", ["1", "2"])
def test_a_clone_that_lacks_the_base_is_no_pass(repo, before, depth):
    checkout = clone(repo, "--depth", depth)
    result = checkout.pawl(CHECK, "--all", env=github(checkout, before=before))
    assert result.code == 2
    assert "fetch-depth: 0" in result.err
    assert "pre-commit.ci" in result.err
    assert checkout.pawl(CHECK, "--all").code == (2 if depth == "1" else 0)


def test_a_base_that_was_fetched_on_its_own_serves(repo, before):
    checkout = clone(repo, "--depth", "1")
    checkout.git("fetch", "-q", "--depth", "1", "origin", "start")
    assert audit(checkout, **github(checkout, before=before)) == LOWERED


def test_with_no_floor_or_no_earlier_commit_a_shallow_clone_passes(repo):
    repo.commit({"shop.py": "", **floor(80)})
    checkout = clone(repo, "--depth", "1")
    assert audit(checkout) == []
    repo.commit({".coveragerc": None})
    checkout.git("fetch", "-q", "--depth", "1")
    checkout.git("reset", "-q", "--hard", "origin/main")
    assert audit(checkout) == []


def test_a_forced_push_whose_old_tip_is_gone_is_no_pass(repo, before):
    result = repo.pawl(CHECK, "--all", env=github(repo, before="3" * 40))
    assert (result.code, "PAWL_BASE" in result.err) == (2, True)


def test_a_broken_event_file_is_no_pass(repo, before):
    env = github(repo)
    (repo.root.parent / "event.json").write_text("[1")
    result = repo.pawl(CHECK, "--all", env=env)
    assert (result.code, "GITHUB_EVENT_PATH" in result.err) == (2, True)


def test_a_pull_request_is_not_blamed_for_what_its_target_did_since(repo):
    repo.commit({"shop.py": "", **floor(80)})
    old_base = repo.git("rev-parse", "HEAD")
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.txt": ""})
    head = repo.git("rev-parse", "HEAD")
    repo.git("switch", "-q", "main")
    repo.commit(floor(60))
    repo.git("switch", "-qc", "trial")
    repo.git("merge", "-q", "--no-edit", "topic")
    checkout = clone(repo, "--depth", "2")
    env = github(checkout, pull_request={"base": {"sha": old_base}, "head": {"sha": head}})
    assert audit(checkout, **env, GITHUB_BASE_REF="main") == []


def test_a_push_is_not_blamed_for_what_it_merged_from_the_trunk(repo):
    repo.commit({"shop.py": "", **floor(80)})
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.txt": ""})
    before = repo.git("rev-parse", "HEAD")
    repo.git("switch", "-q", "main")
    repo.commit(floor(60))
    repo.git("switch", "-q", "topic")
    repo.git("merge", "-q", "--no-edit", "main")
    assert audit(repo, CI_COMMIT_BEFORE_SHA=before) == []
    repo.commit(floor(50))
    assert audit(repo, CI_COMMIT_BEFORE_SHA=before) == LOWERED


def test_a_stale_second_trunk_is_not_the_base(repo, before):
    repo.git("branch", "master", before)
    assert audit(repo) == []
    assert audit(clone(repo)) == []


def test_pawl_base_names_the_base_beside_all(repo, before):
    assert audit(repo, PAWL_BASE="start") == LOWERED
    assert repo.pawl(CHECK, "--all", env={"PAWL_BASE": "nonesuch"}).code == 2
