"""Each row of the scope table, with banned-phrases as the check."""

import pytest

BAD = "Owner: TBD\n"
CHECK = "banned-phrases"


@pytest.fixture
def layers(repo):
    """A different finding in main, in a branch, in the index, on disk and in an ignored file."""
    repo.commit({"tasks/old.md": "Old: TBD\n", ".gitignore": "ignored.md\n"})
    repo.git("switch", "-qc", "work")
    repo.commit({"tasks/committed.md": "Committed: TBD\n"})
    repo.stage({"tasks/staged.md": "Staged: TBD\n"})
    repo.write({"tasks/untracked.md": "Untracked: TBD\n", "tasks/ignored.md": "Ignored: TBD\n"})
    return repo


def names(repo, *args, **options):
    places = repo.pawl(CHECK, *args, "--format", "json", **options).places
    return " ".join(place.removeprefix("tasks/").removesuffix(".md:1") for place in places)


RANGE = {"PRE_COMMIT_FROM_REF": "main", "PRE_COMMIT_TO_REF": "work"}
COMMITTING = {"GIT_INDEX_FILE": ".git/index"}
RUNNER = {"PRE_COMMIT": "1"}
TRACKED = [".gitignore", "tasks/committed.md", "tasks/old.md", "tasks/staged.md"]


@pytest.mark.parametrize(
    ("args", "env", "expected"),
    [
        ([], RANGE, "committed"),
        ([], RANGE | COMMITTING, "committed"),
        (["--staged"], RANGE, "staged"),
        ([], COMMITTING, "staged"),
        ([], COMMITTING | {"PAWL_BASE": "main"}, "staged"),
        (["--base", "main"], COMMITTING, "committed staged untracked"),
        ([], {"PAWL_BASE": "main"}, "committed staged untracked"),
        (TRACKED, RUNNER | {"PAWL_BASE": "main"}, "committed staged untracked"),
        (["tasks/staged.md"], RUNNER, "staged"),
        ([], RUNNER, "staged"),
        (TRACKED, RUNNER, "committed old staged untracked"),
        (["tasks/old.md"], RUNNER, "old"),
        (["tasks"], RUNNER, "committed old staged untracked"),
        (["--all"], COMMITTING, "committed old staged untracked"),
        ([], {"PAWL_BASE": ""}, "committed old staged untracked"),
        (["tasks"], {}, "committed old staged untracked"),
        (["tasks/old.md"], {}, "old"),
        (["tasks/ignored.md"], {}, "ignored"),
        (["tasks/old.md", "--all", "tasks/staged.md"], {}, "old staged"),
    ],
)
def test_the_call_decides_what_is_judged(layers, args, env, expected):
    assert names(layers, *args, env=env) == expected


def test_from_a_subfolder(layers):
    assert names(layers, "--staged", cwd="tasks") == "staged"
    assert names(layers, "old.md", cwd="tasks") == "old"
    assert names(layers, ".", cwd="tasks") == "committed old staged untracked"


def test_a_base_that_moved_on_is_compared_at_the_merge_base(repo):
    repo.commit({"tasks/a.md": BAD})
    repo.git("branch", "work")
    repo.commit({"tasks/a.md": "Owner: Kim\n"})
    repo.git("switch", "-q", "work")
    repo.commit({"tasks/a.md": f"# Title\n\n{BAD}"})
    assert repo.refused(CHECK, "--base", "main") == []


def test_a_named_file_is_checked_outside_the_default_paths_by_one_hook_only(repo):
    repo.write({"notes/plan.md": BAD})
    assert repo.refused(CHECK, "notes/plan.md") == ["notes/plan.md:1"]
    assert repo.refused(CHECK, "notes") == []
    assert repo.refused("check", "notes/plan.md") == []


def test_a_failed_audit_says_how_to_judge_only_new_work(layers):
    assert "PAWL_BASE" in layers.pawl(CHECK, "--all").out
    assert "PAWL_BASE" not in layers.pawl(CHECK, "--staged").out


def test_a_merge_inherits_from_every_parent(repo):
    repo.commit({"README.md": ""})
    repo.git("switch", "-qc", "side")
    repo.commit({"tasks/side.md": BAD})
    repo.git("switch", "-q", "main")
    repo.commit({"tasks/main.md": BAD})
    repo.git("merge", "--no-commit", "side")
    assert repo.refused(CHECK) == []
    repo.stage({"tasks/third.md": BAD})
    assert repo.refused(CHECK) == ["tasks/third.md:1"]


def test_a_runner_may_pass_a_name_that_starts_with_a_dash(repo):
    repo.stage({"-x.task.md": BAD})
    assert repo.pawl(CHECK, "--format", "json", "-x.task.md", env=RUNNER).places == ["-x.task.md:1"]


def configuration(*hooks, top=""):
    lines = "".join(f"      - {hook}\n" for hook in hooks)
    return {".pre-commit-config.yaml": f"{top}repos:\n  - repo: x\n    rev: y\n    hooks:\n{lines}"}


def test_a_hook_that_is_listed_twice_reports_each_finding_once(repo):
    repo.commit(configuration(f"{{id: {CHECK}, files: ^a/}}", f"{{id: {CHECK}, files: ^b/}}"))
    repo.stage({"a/one.md": BAD})
    assert names(repo, "a/one.md", env=RUNNER) == "a/one"
    assert names(repo, env=RUNNER) == ""


def test_files_on_the_hook_for_all_checks_only_narrows(repo):
    repo.commit(configuration("{id: pawl, files: ^app/}"))
    repo.stage({"app/notes.md": BAD, "app/tasks.md": BAD, "tasks/a.md": BAD})
    given = ["--format", "json", "app/notes.md", "app/tasks.md"]
    assert repo.pawl("check", *given, env=RUNNER).places == ["app/tasks.md:1"]


def test_files_and_paths_both_apply_and_may_not_cancel_out(repo):
    repo.commit(configuration(f"{{id: {CHECK}, files: ^work/}}"))
    repo.stage({"work/a.md": BAD, "work/b.md": BAD, "pawl.toml": f"[{CHECK}]\npaths=['**/a.md']"})
    assert names(repo, "work/a.md", "work/b.md", env=RUNNER) == "work/a"
    repo.stage({"pawl.toml": f"[{CHECK}]\npaths = ['notes/**']"})
    result = repo.pawl(CHECK, "work/a.md", "work/b.md", env=RUNNER)
    assert result.code == 2
    assert "`files:` and `paths`" in result.err


def test_a_merge_of_two_equal_additions_to_one_file_introduces_nothing(repo):
    page = "# A\n\n{}\n\n# B\n\nText.\n\n# C\n\n{}\n"
    repo.commit({"tasks/a.md": page.format("a", "c")})
    repo.git("switch", "-qc", "side")
    repo.commit({"tasks/a.md": page.format("TBD", "c")})
    repo.git("switch", "-q", "main")
    repo.commit({"tasks/a.md": page.format("a", "TBD")})
    repo.git("merge", "--no-commit", "side")
    assert repo.refused(CHECK) == []


def test_a_merge_under_a_runner_reports_a_file_that_was_not_passed(repo):
    repo.commit({"a.py": "raise OSError('the till is closed')\n"})
    repo.git("switch", "-qc", "side")
    repo.commit({"a.py": "x = 1\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"troubleshooting.md": "## `the till is closed`\n"})
    repo.git("merge", "--no-commit", "side")
    assert repo.refused("error-anchors", "a.py", env=RUNNER) == ["troubleshooting.md:1"]


def test_a_push_inherits_what_it_merged_from_the_remotes_main_branch(repo):
    repo.commit({"README.md": ""})
    repo.git("branch", "pushed")
    repo.commit({"tasks/theirs.md": BAD})
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.commit({"tasks/ours.md": "Date: TBD\n"})
    push = {"PRE_COMMIT_FROM_REF": "pushed", "PRE_COMMIT_TO_REF": "HEAD"}
    assert names(repo, env=push) == "ours theirs"
    assert names(repo, env=push | {"PRE_COMMIT_REMOTE_NAME": "origin"}) == "ours"


def test_files_narrows_the_ratchet(repo):
    def floors(number):
        return {f"{name}/.coveragerc": f"[report]\nfail_under = {number}\n" for name in "xy"}

    repo.commit(configuration("{id: coverage-ratchet, files: ^x/}") | floors(90))
    repo.stage(floors(80))
    assert repo.refused("coverage-ratchet", "x/.coveragerc", env=RUNNER) == ["x/.coveragerc:2"]


def test_a_fix_leaves_alone_what_the_runners_configuration_excludes(repo):
    test = 'package a\n\nimport (\n\t"context"\n\t"testing"\n)\n\n'
    test += "func TestA(t *testing.T) {\n\t_ = context.Background().Err()\n}\n"
    repo.commit(configuration("{id: go-test-context, exclude: ^old/}"))
    repo.stage({"old/a_test.go": test, "new/a_test.go": test})
    repo.pawl("go-test-context", "--staged", "--fix")
    assert repo.git("diff", "--name-only") == "new/a_test.go"


def test_a_named_file_is_never_skipped_in_silence(repo):
    repo.write({"notes.md": BAD, "old/a.md": BAD, "pawl.toml": "exclude = ['old']"})
    (repo.root / "link.md").symlink_to("notes.md")
    (repo.root / "out.md").symlink_to("../elsewhere.md")
    repo.commit({})
    assert repo.refused(CHECK, "link.md") == ["notes.md:1"]
    assert "out.md was not checked" in repo.pawl(CHECK, "out.md").out
    assert "old/a.md was not checked" in repo.pawl(CHECK, "old/a.md").out


def test_a_named_file_that_is_not_staged_is_said_to_be_unchecked(repo):
    repo.write({"notes.md": BAD})
    assert "notes.md was not checked" in repo.pawl(CHECK, "--staged", "notes.md").out


@pytest.mark.parametrize("glob", ["plan.md", "plans", "./plans/*.md"])
def test_a_link_in_the_settings_or_on_the_command_line_stands_for_its_files(repo, glob):
    (repo.root / "plan.md").symlink_to("work/a.md")
    (repo.root / "plans").symlink_to("work")
    settings = f"[banned-phrases]\npaths = ['{glob}']"
    repo.stage({"work/a.md": BAD, "workshop/a.md": BAD, "pawl.toml": settings})
    assert repo.refused(CHECK) == ["work/a.md:1"]
    assert repo.refused(CHECK, "plans") == ["work/a.md:1"]
