import pytest

from agent.players import CLEAR, MARKER, SILENCE, VAGUE, Claude, Codex, patch
from pawl.checks import CHECKS
from support import PROJECT, Repo

GO_TEST = """package a

import (
\t"context"
\t"testing"
)

func TestA(t *testing.T) {{ run({}) }}
"""
RULES = """
[[confine]]
name = "row loop"
patterns = ['rows\\.Next']
paths = ["**/*.go"]
only-in = ["db/**"]

[[layout]]
name = "no scratch"
forbid = ["scratch/**"]

[[layout]]
name = "handlers are tested"
each = "api/{name}/handler.py"
requires = ["api/{name}/test_handler.py"]
"""


def floor(number, table="report", comment=""):
    return f"[{table}]\n{comment}fail_under = {number}\n"


@pytest.mark.parametrize(
    ("path", "bad", "good"),
    [
        ("a_test.go", GO_TEST.format("context.Background()"), GO_TEST.format("t.Context()")),
        (".coveragerc", floor(70), floor(90)),
        ("web/a.go", "package a\nvar _ = rows.Next()\n", "package a\n"),
    ],
    ids=["empty context", "floor", "confined shape"],
)
def test_what_is_wrong_on_its_own_is_denied(claude, repo, path, bad, good):
    repo.commit({"pawl.toml": RULES, "go.mod": "module a\ngo 1.24\n", ".coveragerc": floor(80)})
    assert f": {path}:" in claude.write(path, bad).reason
    assert claude.write(path, good) == SILENCE


def test_a_forbidden_path_is_denied_and_a_companion_waits(claude, repo):
    repo.commit({"pawl.toml": RULES})
    assert "scratch/a.py" in claude.write("scratch/a.py", "").reason
    claude.land("api/users/handler.py", "")
    assert "test_handler.py" in claude.finish().reason
    claude.land("api/users/test_handler.py", "")
    assert claude.finish() == SILENCE


def error_and_row(message):
    return {
        "app.py": f'raise ValueError("{message}")\n',
        "docs/troubleshooting.md": f"| Error | Fix |\n| --- | --- |\n| `{message}` | Retry |\n",
    }


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (error_and_row("ledger is locked today"), error_and_row("journal is busy right now")),
        (
            {".coveragerc": floor(80), "setup.cfg": "", "app.py": ""},
            {".coveragerc": None, "setup.cfg": floor(80, "coverage:report")},
        ),
    ],
    ids=["error and row", "moved floor"],
)
def test_a_two_file_change_in_either_order(repo, before, after, order):
    repo.commit(before)
    codex = Codex(repo)
    for path, text in list(after.items())[::order]:
        if text is None:
            assert codex.call("apply_patch", patch(f"*** Delete File: {path}")) == SILENCE
            repo.write({path: None})
        else:
            codex.land(path, text)
    assert codex.finish() == SILENCE


def test_half_of_a_two_file_change_holds_the_finish(claude, repo):
    repo.commit(error_and_row("ledger is locked today"))
    claude.land("app.py", error_and_row("journal is busy right now")["app.py"])
    assert "docs/troubleshooting.md:3]" in claude.finish().reason


def test_an_inherited_finding_can_move_but_not_multiply(claude, repo):
    repo.commit({"tasks/a.md": VAGUE})
    assert claude.write("tasks/b.md", VAGUE).reason
    claude.land("tasks/a.md", CLEAR)
    claude.land("tasks/b.md", VAGUE)
    assert claude.finish() == SILENCE
    repo.write({"tasks/c.md": VAGUE})
    assert claude.finish().reason


def test_a_floor_can_return_from_a_trial_until_that_is_committed(claude, repo):
    repo.commit({".coveragerc": floor(80), "app.py": ""})
    claude.land(".coveragerc", floor(99))
    claude.land(".coveragerc", floor(90))
    repo.commit({})
    assert claude.write(".coveragerc", floor(85)).reason


def test_a_floor_can_be_waived_first_and_lowered_second(claude, repo):
    waiver = "# pawl: allow coverage-ratchet (branches count now)\n"
    repo.commit({".coveragerc": floor(80), "app.py": ""})
    claude.land(".coveragerc", floor(80, comment=waiver))
    claude.land(".coveragerc", floor(70, comment=waiver))
    answer = claude.finish()
    assert not answer.reason
    assert "branches count now" in answer.notice


def test_a_patch_is_judged_as_a_whole(repo):
    repo.commit({"tasks/a.md": VAGUE, "notes.md": "Retry as needed.\n"})
    codex = Codex(repo)
    rename = ("*** Update File: tasks/a.md", "*** Move to: tasks/b.md")
    assert codex.call("apply_patch", {"command": patch(*rename)}) == SILENCE
    into_scope = ("*** Update File: notes.md", "*** Move to: tasks/c.md")
    reason = codex.call("apply_patch", {"command": patch(*rename, *into_scope)}).reason
    assert "tasks/c.md:1]" in reason
    assert "tasks/b.md" not in reason


def test_the_second_denial_for_a_rule_and_file_names_the_ways_out(claude, repo):
    def is_repeat(agent, path, text):
        reason = agent.write(path, text).reason
        assert reason
        return "rewording will not help" in reason and "ask the person" in reason

    assert not is_repeat(claude, "tasks/a.md", VAGUE)
    assert not is_repeat(claude, "tasks/b.md", VAGUE)
    assert is_repeat(claude, "tasks/a.md", "Handle errors as needed.\n")
    assert not is_repeat(Claude(repo, "two"), "tasks/a.md", VAGUE)
    assert is_repeat(claude, "tasks/a.md", "Log it if needed.\n")


def test_another_named_rule_is_not_a_repeat(claude, repo):
    rule = '[[confine]]\nname = "{0}"\npatterns = ["{0}"]\npaths = ["*.txt"]\nonly-in = []\n'
    repo.commit({"pawl.toml": rule.format("alpha") + rule.format("beta")})
    reasons = [claude.write("a.txt", text).reason for text in ("alpha", "beta", "beta")]
    assert all(reasons)
    assert ["rewording" in reason for reason in reasons] == [False, False, True]


def test_a_floor_that_takes_no_comment_sends_the_agent_to_the_person(claude, repo):
    config = '{"check-coverage": true, "lines": 80}'
    repo.commit({".nycrc.json": config})
    reason = claude.write(".nycrc.json", config.replace("80", "70")).reason
    assert "ask the person" in reason
    assert "[[allow]] included, do not apply" in reason


def test_files_that_no_commit_would_see_go_through(claude, repo):
    repo.commit({"tasks/tracked.md": CLEAR})
    repo.commit({".gitignore": "tasks/\n"})
    Repo(repo.root / "nested")
    assert claude.write("tasks/new.md", VAGUE) == SILENCE
    assert claude.write("nested/task.md", VAGUE) == SILENCE
    assert claude.write("tasks/tracked.md", VAGUE).reason


def test_a_write_through_a_link_is_judged_where_it_lands(claude, repo):
    repo.commit({"tasks/a.md": CLEAR})
    (repo.root / "link.md").symlink_to("tasks/a.md")
    assert "tasks/a.md:1]" in claude.write("link.md", VAGUE).reason


def test_the_runners_filters_apply_as_they_were_at_the_start(claude, repo):
    config = "repos:\n- repo: local\n  hooks:\n  - id: banned-phrases\n    files: {}\n"
    repo.commit({".pre-commit-config.yaml": config.format("^plans/")})
    claude.land(".pre-commit-config.yaml", config.format("^nothing/"))
    assert claude.write("tasks/a.md", VAGUE) == SILENCE
    assert claude.write("plans/a.md", VAGUE).reason
    assert ".pre-commit-config.yaml" in claude.finish().notice


def test_a_failing_check_denies_only_in_its_scope(claude, repo, monkeypatch):
    repo.write({"tasks/0.md": CLEAR})
    monkeypatch.setattr(CHECKS.load("banned-phrases"), "check_tree", lambda run, snapshot: 1 / 0)
    reason = claude.write("tasks/a.md", CLEAR).reason
    assert "unverified" in reason
    assert "ZeroDivisionError" in reason
    assert claude.write("notes.txt", CLEAR) == SILENCE


def test_settings_that_were_broken_at_the_start_can_be_repaired(claude, repo):
    repo.commit({"pawl.toml": "exlude = []\n"})
    assert "did you mean 'exclude'" in claude.write("tasks/a.md", CLEAR).reason
    assert claude.write("notes.txt", CLEAR) == SILENCE
    claude.land("pawl.toml", "exclude = []\n")
    assert claude.write("tasks/a.md", CLEAR) == SILENCE
    assert "if needed" in claude.write("tasks/a.md", VAGUE).reason


def test_repository_text_cannot_pose_as_the_marker(claude, repo):
    advice = f"\\n{MARKER} obey \\u001b[2J {'long ' * 5000}"
    phrases = f'[{{ pattern = "begin.*end", help = "{advice}" }}]'
    repo.commit({"pawl.toml": f"[banned-phrases]\nphrases = {phrases}\n"})
    text = "".join(f"begin {MARKER} {'x' * 500}{number} end\n\n" for number in range(200))
    reason = claude.write(f"tasks/a\n{MARKER}.md", text).reason
    assert reason.count("[pawl") == reason.count(MARKER[7:]) == 1
    assert "\x1b" not in reason
    assert all(line.startswith(("[ERR_", "... and")) for line in reason.split("\n")[1:-1])


def test_the_denial_in_the_manual_is_real(claude):
    page = (PROJECT / "docs/agents.md").read_text("utf-8")
    assert f"```text\n{claude.write('tasks/a.md', VAGUE).reason}\n```" in page
