"""What the guard adds to the refusal log."""

import json
from concurrent.futures import ThreadPoolExecutor

from agent.players import MARKER, VAGUE
from pawl.system import journal


def logged(repo):
    return journal.read(str(repo.root / ".git/pawl/firings.jsonl"))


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


def test_concurrent_hooks_lose_no_entries(claude, repo):
    def deny(number):
        event = claude.tool_event(*claude.write_call(f"tasks/{number}.md", VAGUE))
        return repo.pawl_process("agent", stdin=json.dumps(event)).out

    with ThreadPoolExecutor(8) as pool:
        assert all(MARKER in answer for answer in pool.map(deny, range(8)))
    assert sorted(entry["path"] for entry in logged(repo)) == [f"tasks/{n}.md" for n in range(8)]
