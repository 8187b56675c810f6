"""Real processes that are killed, capped or given nowhere to write."""

import os
import subprocess
import sys
import time

import pytest

from pawl.git.snapshot import MAX_FILE_BYTES
from support import PAWL

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process limits")

GO_TEST = (
    'package a\n\nimport (\n\t"context"\n\t"testing"\n)\n\n'
    "func TestA(t *testing.T) {\n\t_ = context.Background().Err()\n}\n"
)
SLOW_PATTERN = "[banned-phrases]\nphrases = [{pattern = '(a|aa)+$'}]"


def test_a_kill_during_a_fix_leaves_each_file_old_or_new(repo):
    names = [f"p{number:03}/a_test.go" for number in range(300)]
    repo.commit(dict.fromkeys(names, GO_TEST))
    with subprocess.Popen([PAWL, "go-test-context", "--fix"], cwd=repo.root) as process:
        while process.poll() is None and repo.read(names[0]) == GO_TEST:
            time.sleep(0.001)
        process.kill()
    fixed = repo.read(names[0])
    assert "t.Context()" in fixed
    assert {repo.read(name) for name in names} <= {GO_TEST, fixed}
    assert repo.pawl("go-test-context", "--fix").code == 0
    assert {repo.read(name) for name in names} == {fixed}
    assert repo.pawl("go-test-context", "--fix").text == ""


def test_a_staged_fix_is_refused_until_it_is_staged_and_spares_unstaged_edits(repo):
    repo.stage({"a_test.go": GO_TEST, "b/b_test.go": GO_TEST})
    repo.write({"b/b_test.go": f"{GO_TEST}// Unstaged.\n"})
    result = repo.pawl("go-test-context", "--staged", "--fix")
    assert (result.code, "b/b_test.go was not fixed" in result.err) == (2, True)
    assert repo.read("b/b_test.go") == f"{GO_TEST}// Unstaged.\n"
    repo.git("add", "b")
    assert repo.pawl("go-test-context", "--staged", "--fix").code == 1
    repo.stage({})
    assert repo.refused("go-test-context") == []


def test_a_git_directory_that_cannot_be_written_changes_no_result(repo):
    repo.commit({"a.py": "raise OSError('the till is closed')\n"})
    repo.stage({"a_test.go": GO_TEST, "faq.md": "| Error |\n|---|\n| the till is on fire |\n"})
    # Root may write anywhere, but not into a folder that is a file.
    (repo.root / ".git/pawl").touch()
    subprocess.run(["chmod", "-R", "a-w", ".git"], cwd=repo.root, check=True)
    try:
        result = repo.pawl("check", "--staged", "--format", "json")
    finally:
        subprocess.run(["chmod", "-R", "u+w", ".git"], cwd=repo.root, check=True)
    assert (result.places, result.err) == (["a_test.go:9", "faq.md:3"], "")


def test_a_cherry_pick_is_judged_against_head(repo):
    repo.commit({"tasks/a.md": "Owner: TBD\n"})
    repo.git("switch", "-qc", "side")
    repo.commit({"tasks/a.md": "Owner: TBD\n\nDate: TBD\n"})
    repo.git("switch", "-q", "main")
    repo.git("cherry-pick", "--no-commit", "side")
    assert repo.refused("check") == ["tasks/a.md:3"]


@pytest.mark.parametrize(
    ("text", "size", "settings", "code"),
    [
        ("word ", MAX_FILE_BYTES - 3, "", 1),
        ("A sentence of plain words.\n\n", MAX_FILE_BYTES - 3, "", 1),
        ("word ", MAX_FILE_BYTES, "", 2),
        ("> ", 200_000, "", 1),
        ("[", 500_000, "", 1),
        ("[", MAX_FILE_BYTES - 3, "", 2),
        ("Retry if needed. ", 85_000, "", 1),
        ("a", 100, SLOW_PATTERN, 2),
    ],
    ids=lambda value: str(value)[:8],
)
def test_each_limit_holds_under_a_cap_on_memory_and_time(repo, text, size, settings, code):
    filler = (text * (size // len(text) + 1))[: size - 1]
    repo.stage({"tasks/a.md": f"{filler} TBD", "pawl.toml": settings})
    capped = 'ulimit -v 1000000 -t 60; exec "$0" check --staged --format compact'
    result = repo.run("bash", "-c", capped, PAWL)
    assert (result.code, result.err.count("\n")) == (code, code - 1), result.err
    assert "memory" not in result.err


def test_a_reader_that_leaves_early_causes_no_traceback(repo):
    repo.stage({"tasks/a.md": "TBD\n\n" * 5000})
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([PAWL, "check"], cwd=repo.root, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (2, b"")
