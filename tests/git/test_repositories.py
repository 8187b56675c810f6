"""The states that real repositories are found in."""

import os
import sys

import pytest

from pawl.git.repository import Repository
from pawl.git.snapshot import Overlay, changed_paths
from pawl.git.trees import Commit, Index, WorkingTree
from support import Repo

CHECK = "banned-phrases"
BAD = "Owner: TBD\n"
SCOPES = (["--staged"], ["--all"], ["--base", "HEAD"])
posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux file names and links")


def assert_every_scope_finds(repo, places):
    assert [repo.refused(CHECK, *scope) for scope in SCOPES] == [places] * len(SCOPES)


def test_the_first_commit(repo):
    repo.stage({"tasks/a.md": BAD})
    assert repo.refused(CHECK) == repo.refused("check", "--all") == ["tasks/a.md:1"]


def test_a_sha256_repository(tmp_path):
    repo = Repo(tmp_path, init=False)
    repo.git("init", "-q", "--object-format=sha256")
    repo.commit({"pawl.toml": "exclude = ['tasks/b.md']"})
    repo.stage({"tasks/a.md": BAD, "tasks/b.md": BAD})
    assert_every_scope_finds(repo, ["tasks/a.md:1"])


def test_a_linked_worktree(repo, tmp_path):
    repo.commit({"README.md": ""})
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked", init=False)
    linked.stage({"tasks/a.md": BAD})
    assert_every_scope_finds(linked, ["tasks/a.md:1"])
    assert repo.refused(CHECK) == []


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_still_has_the_files_it_leaves_out(repo, index):
    repo.commit({"tasks/old.md": BAD, "app/main.py": ""})
    repo.git("sparse-checkout", "set", index, "app")
    repo.stage({"app/tasks.md": BAD})
    assert repo.refused(CHECK) == repo.refused(CHECK, "--base", "HEAD") == ["app/tasks.md:1"]
    assert repo.refused(CHECK, "--all") == ["app/tasks.md:1", "tasks/old.md:1"]


def test_a_shallow_clone(repo, tmp_path):
    repo.commit({"a": "1"})
    repo.git("branch", "old")
    repo.commit({"a": "2"})
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.root.as_uri(), tmp_path / "c")
    clone = Repo(tmp_path / "c", init=False)
    clone.stage({"tasks/a.md": BAD})
    assert_every_scope_finds(clone, ["tasks/a.md:1"])
    result = clone.pawl(CHECK, "--base", "origin/old")
    assert (result.code, "--unshallow" in result.err) == (2, True)


@posix_only
def test_submodules_and_links_are_not_followed(repo, tmp_path):
    other = Repo(tmp_path / "other")
    other.commit({"tasks.md": BAD})
    repo.commit({"tasks/was_a_file.md": "Fine.\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", other.root, "tasks/s.md")
    repo.write({"tasks/was_a_file.md": None})
    (repo.root / "tasks/was_a_file.md").symlink_to(other.root / "tasks.md")
    (repo.root / "tasks/folder").symlink_to(other.root)
    (repo.root / "tasks/TBD.md").symlink_to("TBD")
    assert repo.refused(CHECK, "--all") == []
    repo.stage({"tasks/a.md": BAD})
    assert_every_scope_finds(repo, ["tasks/a.md:1"])


def test_autocrlf(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.commit({"tasks/a.md": "Index it if\r\nneeded.\r\n"})
    repo.stage({"tasks/a.md": "Index it if\r\nneeded.\r\n\r\nTBD\r\n"})
    assert repo.refused(CHECK) == repo.refused(CHECK, "--base", "HEAD") == ["tasks/a.md:4"]


@posix_only
@pytest.mark.parametrize("name", [os.fsdecode(b"caf\xe9"), "a\tb\nc", ":(glob)*", 'q"\\'])
def test_odd_file_names(repo, name):
    repo.commit({})
    repo.stage({f"tasks/{name}.md": BAD})
    assert_every_scope_finds(repo, [f"tasks/{name}.md:1"])
    for format_name in ("text", "sarif", "github"):
        assert repo.pawl(CHECK, "--format", format_name).code == 1


def test_a_rebase_that_stopped_at_a_conflict(repo):
    repo.commit({"tasks/a.md": "One.\n"})
    repo.git("branch", "work")
    repo.commit({"tasks/a.md": "Two.\n"})
    repo.git("switch", "-q", "work")
    repo.commit({"tasks/a.md": "Three.\n"})
    assert repo.run("git", "rebase", "main").code == 1
    unresolved = repo.pawl(CHECK, "--staged")
    assert (unresolved.code, "unresolved conflict" in unresolved.err) == (2, True)
    assert repo.refused(CHECK, "--all") == []
    repo.stage({"tasks/a.md": BAD})
    assert_every_scope_finds(repo, ["tasks/a.md:1"])


def test_git_settings_that_change_its_output_change_no_result(repo):
    repo.commit({"tasks/old.md": "Fine.\n", ".gitattributes": "*.md -diff\n"})
    settings = (
        "color.ui=always core.quotePath=true core.abbrev=5 diff.noprefix=true diff.renames=copies"
        " diff.relative=true diff.external=false grep.lineNumber=true grep.column=true"
        " grep.patternType=perl grep.fullName=false status.showUntrackedFiles=no"
        " submodule.recurse=true core.pager=false log.showSignature=true"
    )
    for setting in settings.split():
        repo.git("config", *setting.split("="))
    repo.stage({"tasks/é.md": BAD, "tasks/old.md": None, "tasks/new.md": "Fine.\n"})
    assert_every_scope_finds(repo, ["tasks/é.md:1"])
    assert repo.refused(CHECK, cwd="tasks", env={"GIT_GLOB_PATHSPECS": "1"}) == ["tasks/é.md:1"]
    repository = Repository(repo.root / "tasks")
    for snapshot in (Index(repository), WorkingTree(repository)):
        assert snapshot.search(["TBD"]) == {"tasks/é.md"}


def test_an_edit_that_git_was_told_to_overlook_is_still_on_disk(repo):
    repo.commit({"tasks/a.md": "Fine.\n"})
    repo.git("update-index", "--assume-unchanged", "tasks/a.md")
    repo.write({"tasks/a.md": BAD})
    assert repo.refused(CHECK, "--base", "HEAD") == ["tasks/a.md:1"]


def test_every_kind_of_snapshot_answers_alike(repo):
    repo.commit({"a": "one", "b/c": "two"})
    repository = Repository(repo.root)
    head = Commit(repository, repository.head)
    for tree in (Commit(repository, repository.head), Index(repository), WorkingTree(repository)):
        assert tree.existing(["b", "b/c", "../a", "", "z"]) == ["b/c"]
        assert (tree.paths(), tree.read("a"), tree.search(["two"])) == (
            ["a", "b/c"],
            b"one",
            {"b/c"},
        )
        assert changed_paths(head, tree) == set()
        edited = Overlay(tree, {"a": None, "d": b"two"})
        assert (edited.paths(), edited.text("d"), "a" in edited) == (["b/c", "d"], "two", False)
        assert edited.search(["one", "two"]) == {"b/c", "d"}
        assert changed_paths(head, edited) == changed_paths(edited, tree) == {"a", "d"}


def test_a_file_that_was_only_announced_is_not_staged(repo):
    repo.commit({"pyproject.toml": "[tool.coverage.report]\nfail_under = 80\n", "a.py": ""})
    repo.write({".coveragerc": "[report]\n", "pawl.toml": "broken", "empty.txt": ""})
    repo.git("add", "-N", ".coveragerc", "pawl.toml")
    repo.git("add", "empty.txt")
    assert repo.refused("check") == []
    assert Index(Repository(str(repo.root))).paths() == ["a.py", "empty.txt", "pyproject.toml"]


@pytest.mark.parametrize("command", ["check", "banned-phrases"])
@pytest.mark.parametrize("typed", ["Tasks/PLAN.md", "TASKS"])
def test_a_path_may_be_typed_in_another_letter_case(repo, command, typed):
    repo.commit({"tasks/Plan.md": "Owner: TBD\n"})
    assert repo.refused(command, typed) == ["tasks/Plan.md:1"]


@pytest.mark.parametrize("folders", [{"b"}, {"[b]"}, {"", "b/e"}, {"z"}])
def test_asking_about_some_folders_agrees_with_the_whole_listing(repo, folders):
    repo.commit(dict.fromkeys(["a", "b/c", "b/d", "b/e/f", "bb/g", "[b]/h"], "text"))
    repo.stage({"b/d": None, "b/new": "text"})
    repository = Repository(repo.root)
    edits = {"b/c": None, "b/laid": b"text"}
    for make in (Index, WorkingTree, lambda repository: Overlay(Index(repository), edits)):
        expected = [path for path in make(repository).paths() if os.path.dirname(path) in folders]
        assert make(repository).files_in(folders) == expected
