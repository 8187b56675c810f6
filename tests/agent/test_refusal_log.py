"""The log, and `pawl stats`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.players import MARKER, VAGUE, Claude
from pawl.system import journal


def logged(repo):
    return journal.read(str(repo.root / ".git/pawl/firings.jsonl"))


def stats(repo):
    return repo.pawl("stats", "--format", "json").json


def test_each_stage_is_logged_with_its_tasks_and_no_content(claude, repo):
    repo.commit({"tasks/trunk.md": "Old.\n"})
    repo.git("switch", "-c", "topic")
    repo.commit({"tasks/committed.md": "One.\n"})
    repo.write({"tasks/untracked.md": "Two.\n"})
    claude.write("tasks/a.md", f"Secret: {VAGUE}")
    repo.write({"tasks/a.md": f"Secret: {VAGUE}"})
    for _ in range(5):
        claude.finish()
    repo.git("add", "tasks/a.md")
    repo.pawl("check", "--staged")
    entries = logged(repo)
    assert [(entry["stage"], entry["outcome"]) for entry in entries] == [
        ("write", "refused"),
        *[("finish", "held")] * 3,
        ("finish", "released"),
        ("commit", "refused"),
    ]
    for entry in entries:
        assert (entry["check"], entry["path"]) == ("banned-phrases", "tasks/a.md")
        assert entry["branch"] == "topic"
        assert entry["tasks"] == ["tasks/a.md", "tasks/committed.md", "tasks/untracked.md"]
    assert "Secret" not in json.dumps(entries)


@pytest.mark.parametrize("settings", ["nonsense", '[banned-phrases]\nphrases = [{pattern = "("}]'])
def test_an_unverified_commit_is_logged(repo, settings):
    repo.stage({"pawl.toml": settings})
    assert repo.pawl("check", "--staged").code == 2
    assert [entry["outcome"] for entry in logged(repo)] == ["unverified"]


def test_a_retry_counts_once_and_a_third_firing_is_pointed_out(claude, repo):
    assert "No check has fired" in repo.pawl("stats").out
    for text in (VAGUE, VAGUE, "Log it if needed.\n"):
        claude.write("tasks/a.md", text)
    repo.stage({"tasks/b.md": VAGUE})
    for _ in range(3):
        repo.pawl("check", "--staged")
    assert (stats(repo)["firings"], stats(repo)["recurring"]) == (2, [])
    Claude(repo, "two").write("tasks/a.md", "Log it if needed.\n")
    result = stats(repo)
    assert result["by_check"] == {"banned-phrases": 3}
    assert result["by_rule"] == {"banned-phrases: if needed": 3}
    assert result["by_task"] == {"tasks/a.md": 2, "tasks/b.md": 2}
    assert [(found["rule"], found["count"]) for found in result["recurring"]] == [("if needed", 3)]
    text = repo.pawl("stats").out
    assert f"banned-phrases  {'█' * 24} 3" in text
    assert "if needed: 3 times in 2 files" in text


def test_stats_by_week_survive_damage_and_escape_names(claude, repo):
    claude.write("tasks/a\x1b[2J.md", VAGUE)
    [entry] = logged(repo)
    times = ("2021-01-03T23:00:00Z", "2021-01-04T01:00:00Z", "never", None)
    lines = [json.dumps(entry | {"time": time, "attempt": time}) for time in times]
    repo.write({".git/pawl/firings.jsonl": "\n".join([*lines, "{}", "[]", '{"torn'])})
    assert stats(repo)["by_week"] == {"2020-W53": 1, "2021-W01": 1}
    assert "\x1b" not in repo.pawl("stats").out


def test_concurrent_hooks_lose_no_entries(claude, repo):
    def deny(number):
        event = claude.tool_event(*claude.write_call(f"tasks/{number}.md", VAGUE))
        return repo.pawl_process("agent", stdin=json.dumps(event)).out

    with ThreadPoolExecutor(8) as pool:
        assert all(MARKER in answer for answer in pool.map(deny, range(8)))
    assert sorted(entry["path"] for entry in logged(repo)) == [f"tasks/{n}.md" for n in range(8)]


def test_trimming_drops_only_the_oldest_under_concurrent_writers(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_BYTES", 4000)
    path = tmp_path / "log"

    def write(writer):
        for number in range(150):
            assert journal.append(str(path), [{"writer": writer, "number": number}])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert 1900 < path.stat().st_size <= 4000
    for writer in range(4):
        kept = [entry["number"] for entry in journal.read(str(path)) if entry["writer"] == writer]
        assert kept == list(range(150 - len(kept), 150))


def test_a_torn_line_or_an_unwritable_folder_harms_nothing(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b'{"a": 1}\n\xff\n{"torn')
    assert journal.append(str(path), [{"b": 2}])
    assert journal.read(str(path)) == [{"a": 1}, {"b": 2}]
    assert not journal.append(str(path / "below a file"), [{"c": 3}])
    assert journal.read(str(path / "below a file")) == []


def test_stats_show_dropped_draft_rows_and_whether_they_shipped(repo):
    anchor = "the ledger is locked"
    row = {"symptom": "s", "likely_causes": [], "verify_command": "true", "remedy": None}
    repo.commit({"draft.json": json.dumps([row | {"error_anchor": anchor}])})
    repo.commit({"app.py": 'raise ValueError("something else broke")\n'})
    for _ in range(2):
        repo.pawl("anchors", "review", "draft.json")
    assert f'"{anchor}": anchor-not-found, 2 times, not shipped' in repo.pawl("stats").out
    repo.write({"troubleshooting.md": f"## `{anchor}`\n"})
    assert [drop["shipped"] for drop in stats(repo)["dropped_rows"]] == [True]
