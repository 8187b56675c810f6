import json
import os
import re

import pytest

from agent.players import MARKER, VAGUE, Claude, Codex, Copilot, Cursor, Gemini
from pawl.agent.agents import AGENTS
from support import PAWL

PLAYERS = dict(zip(AGENTS, (Claude, Codex, Gemini, Cursor, Copilot), strict=True))


@pytest.mark.parametrize("name", AGENTS)
def test_the_installed_entries_guard_and_a_second_install_changes_nothing(repo, name):
    result = repo.pawl("init", "--agent", name)
    assert result.code == 0
    assert "pawl compact" in result.out
    first = repo.read(AGENTS[name].settings)
    assert repo.pawl("init", "--agent", name).code == 0
    assert repo.read(AGENTS[name].settings) == first
    assert first == json.dumps(json.loads(first), indent=2) + "\n"

    _, [entry], _ = json.loads(first)["hooks"].values()
    player = PLAYERS[name](repo)
    event = player.tool_event(*player.write_call("tasks/a.md", VAGUE))
    assert re.fullmatch(entry["matcher"], event.get("tool_name") or event["toolName"])
    command = entry.get("hooks", [entry])[0]["command"]
    path = {"PATH": os.path.dirname(PAWL) + os.pathsep + os.environ["PATH"]}
    assert MARKER in repo.run("sh", "-c", command, env=path, stdin=json.dumps(event)).out


@pytest.mark.parametrize("name", ["claude-code", "Gemini-CLI", "copilot-cli", "Claude Code"])
def test_natural_spellings(repo, name):
    assert repo.pawl("init", "--agent", name).code == 0


def test_an_unknown_agent(repo):
    result = repo.pawl("init", "--agent", "gemni")
    assert result.code == 2
    assert "gemini" in result.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("indent", "line_end"), [(None, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_existing_settings_survive(repo, encoding, indent, line_end):
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo é"}]}
    settings = {"hooks": {"PreToolUse": [theirs], "Stop": []}, "model": "x"}
    before = json.dumps(settings, indent=indent, ensure_ascii=False).replace("\n", line_end)
    repo.write({".claude/settings.json": before.encode(encoding)})
    assert repo.pawl("init", "--agent", "claude").code == 0
    after = (repo.root / ".claude/settings.json").read_bytes().decode(encoding)
    merged = json.loads(after)
    assert merged["model"] == "x"
    assert merged["hooks"]["PreToolUse"][0] == theirs
    assert [len(entries) for entries in merged["hooks"].values()] == [2, 1, 1]
    if indent:
        assert after == json.dumps(merged, indent=indent, ensure_ascii=False).replace(
            "\n", line_end
        )


def test_geminis_comments_survive(repo):
    repo.write({".gemini/settings.json": '// Ours\n{\n  "url": "a//b" // Why\n}\n'})
    for _ in range(2):
        assert repo.pawl("init", "--agent", "gemini").code == 0
    after = repo.read(".gemini/settings.json")
    assert after.startswith('// Ours\n{\n  "url": "a//b", // Why\n  "hooks": {\n')
    assert after.count("pawl agent") == 3


def test_an_entry_that_the_person_adjusted_is_kept(repo):
    own = [{"command": '"/opt/my tools/pawl" agent', "timeout": 5}]
    repo.write({".cursor/hooks.json": json.dumps({"hooks": {"stop": own}})})
    repo.pawl("init", "--agent", "cursor")
    merged = json.loads(repo.read(".cursor/hooks.json"))
    assert (merged["version"], merged["hooks"]["stop"]) == (1, own)


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"a": 1,}', "// c\n{}", '{"hooks": []}', '{"hooks": {"Stop": {}}}']
)
def test_malformed_settings_are_left_untouched(repo, text):
    repo.write({".claude/settings.json": text})
    result = repo.pawl("init", "--agent", "claude")
    assert result.code == 2
    assert ".claude/settings.json is malformed" in result.err
    assert repo.read(".claude/settings.json") == text


def test_the_installer_says_how_to_reach_pawl(repo, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: None)
    assert f"Add {os.path.dirname(PAWL)} to the PATH" in repo.pawl("init", "--agent", "codex").out
    monkeypatch.setattr("shutil.which", lambda name: "/env/bin/pawl")
    result = repo.pawl("init", "--agent", "codex", env={"VIRTUAL_ENV": "/env"})
    assert "only while /env is active" in result.out


def test_hooks_that_are_switched_off_are_pointed_out(repo):
    repo.write({".claude/settings.json": '{"disableAllHooks": true}'})
    assert "remove `disableAllHooks`" in repo.pawl("init", "--agent", "claude").out
