"""The refusal log at commits, and `pawl stats`."""

import json

import pytest

LOG = ".git/pawl/firings.jsonl"
VAGUE = "Add an index if needed.\n"
# A line as release 0.1.0 wrote it.
STORED = {
    "check": "banned-phrases",
    "code": "ERR_BANNED_PHRASE",
    "rule": "if needed",
    "path": "tasks/a\x1b[2J.md",
    "time": "2021-01-03T23:00:00Z",
    "stage": "commit",
    "branch": "main",
    "tasks": ["tasks/a\x1b[2J.md"],
    "attempt": "",
    "outcome": "refused",
}


def stats(repo):
    return repo.pawl("stats", "--format", "json").json


def test_a_refused_commit_is_logged_with_its_tasks(repo):
    repo.commit({"tasks/trunk.md": "Old.\n"})
    repo.git("switch", "-c", "topic")
    repo.commit({"tasks/committed.md": "One.\n"})
    repo.stage({"tasks/a.md": VAGUE})
    repo.write({"tasks/untracked.md": "Two.\n"})
    repo.pawl("check", "--staged")
    entry = json.loads(repo.read(LOG))
    assert entry.keys() == STORED.keys()
    assert entry["tasks"] == ["tasks/a.md", "tasks/committed.md", "tasks/untracked.md"]


@pytest.mark.parametrize("settings", ["nonsense", '[banned-phrases]\nphrases = [{pattern = "("}]'])
def test_a_commit_that_could_not_be_checked_is_logged(repo, settings):
    repo.stage({"pawl.toml": settings})
    assert repo.pawl("check", "--staged").code == 2
    assert stats(repo)["by_outcome"] == {"unverified": 1}


def test_a_retry_counts_once_and_a_third_refusal_is_pointed_out(repo):
    assert "No check has refused" in repo.pawl("stats").out
    repo.stage({"tasks/a.md": VAGUE, "tasks/b.md": VAGUE})
    for _ in range(2):
        repo.pawl("check", "--staged")
    assert (stats(repo)["firings"], stats(repo)["recurring"]) == (2, [])
    repo.commit({})
    repo.stage({"tasks/a.md": f"{VAGUE}\nLog it if needed.\n"})
    repo.pawl("check", "--staged")
    result = stats(repo)
    assert result["by_rule"] == {"banned-phrases: if needed": 3}
    assert result["by_task"] == {"tasks/a.md": 3, "tasks/b.md": 2}
    text = repo.pawl("stats").out
    assert text.startswith("3 refusals.")
    assert f"banned-phrases  {'█' * 24} 3" in text
    assert "if needed: 3 times in 2 files, under tasks/a.md, tasks/b.md" in text


def test_a_stored_log_is_read_around_its_damage(repo):
    times = ("2021-01-04T01:00:00Z", "2021-01-03T23:00:00Z", "never", None)
    lines = [json.dumps(STORED | {"time": time, "attempt": time}) for time in times]
    repo.write({LOG: "\n".join([*lines, "{}", "[]", '{"torn'])})
    assert list(stats(repo)["by_week"].items()) == [("2020-W53", 1), ("2021-W01", 1)]
    assert "\x1b" not in repo.pawl("stats").out


def test_a_long_chart_keeps_the_latest_weeks(repo):
    entries = [STORED | {"time": f"{year}-06-01", "attempt": year} for year in range(2001, 2016)]
    repo.write({LOG: "\n".join(map(json.dumps, entries))})
    text = repo.pawl("stats").out
    assert "2015-W" in text and "2003-W" not in text and "and 3 more" in text


def test_dropped_draft_rows_are_listed_with_whether_they_shipped(repo):
    anchor = "the ledger is locked"
    row = {"symptom": "s", "likely_causes": [], "verify_command": "true", "remedy": None}
    repo.commit({"draft.json": json.dumps([row | {"error_anchor": anchor}])})
    repo.commit({"app.py": 'raise ValueError("something else broke")\n'})
    for _ in range(2):
        repo.pawl("anchors", "review", "draft.json")
    assert f'"{anchor}": anchor-not-found, 2 times, not shipped' in repo.pawl("stats").out
    repo.write({"troubleshooting.md": f"## `{anchor}`\n"})
    assert [drop["shipped"] for drop in stats(repo)["dropped_rows"]] == [True]
