"""The real Gemini CLI on canned responses. docs/agents.md says how to turn this on."""

import json
import os
import shutil
import subprocess

import pytest

from agent.players import CLEAR, MARKER, VAGUE
from pawl.system import journal
from support import PAWL

GEMINI = os.environ.get("TEST_GEMINI_CLI")
# By default it reports usage, and looks for updates and for ripgrep.
OFFLINE = {
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "tools": {"useRipgrep": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}
NO_NETWORK = ("unshare", "--map-root-user", "--net")

pytestmark = pytest.mark.skipif(not GEMINI, reason="set TEST_GEMINI_CLI to the gemini command")


def call(name, **arguments):
    return {"functionCall": {"name": name, "args": arguments}}


def run_gemini(repo, home, turns):
    """What it printed, and the conversation that the model was shown."""
    (home / ".gemini").mkdir(parents=True)
    (home / ".gemini/settings.json").write_text(json.dumps(OFFLINE))
    with (home / "responses").open("w") as file:
        for part in turns:
            candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
            response = {
                "method": "generateContentStream",
                "response": [{"candidates": [candidate]}],
            }
            print(json.dumps(response), file=file)
    tools = (os.path.dirname(tool) for tool in (PAWL, shutil.which("node"), shutil.which("git")))
    environment = {
        "PATH": os.pathsep.join((*tools, os.defpath)),
        "HOME": str(home),
        "GEMINI_API_KEY": "made-up",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    options = ("--fake-responses", home / "responses", "--yolo", "--model", "gemini-2.5-pro")
    done = subprocess.run(
        [*NO_NETWORK, GEMINI, *options, "--prompt", "Write the task."],
        cwd=repo.root,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr, "".join(p.read_text() for p in home.rglob("session-*"))


def test_gemini_is_denied_then_held_then_released(repo, tmp_path):
    repo.pawl("init", "--agent", "gemini")
    repo.commit({})
    printed, conversation = run_gemini(
        repo,
        tmp_path / "home",
        [
            call("write_file", file_path="tasks/refused.md", content=VAGUE),
            call("write_file", file_path="tasks/clean.md", content=CLEAR),
            call(
                "replace",
                file_path="tasks/clean.md",
                old_string=CLEAR,
                new_string=VAGUE,
                instruction="Loosen it.",
            ),
            call("run_shell_command", command=f"echo {VAGUE.strip()} > tasks/shell.md"),
            *[{"text": "Done."}] * 4,
        ],
    )
    assert not (repo.root / "tasks/refused.md").exists()
    assert repo.read("tasks/clean.md") == CLEAR
    assert f"{MARKER} This write was denied" in conversation
    assert "(3 of 3)" in conversation
    assert "released the finish" in printed
    entries = journal.read(str(repo.root / ".git/pawl/firings.jsonl"))
    assert [(entry["path"], entry["outcome"]) for entry in entries] == [
        ("tasks/refused.md", "refused"),
        ("tasks/clean.md", "refused"),
        *[("tasks/shell.md", "held")] * 3,
        ("tasks/shell.md", "released"),
    ]
