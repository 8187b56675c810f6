import json
import os
import re

import pytest

from agent.players import MARKER, VAGUE, Claude, Codex, Copilot, Cursor, Gemini
from pawl.agent.agents import AGENTS
from pawl.agent.status import guard_facts
from pawl.git.repository import Repository
from support import PAWL

PLAYERS = {"claude": Claude, "codex": Codex, "gemini": Gemini, "cursor": Cursor, "copilot": Copilot}


@pytest.mark.parametrize("name", PLAYERS)
def test_the_installed_entries_guard_and_a_second_install_changes_nothing(repo, name):
    result = repo.pawl("init", "--agent", name)
    assert result.code == 0
    assert "pawl compact" in result.out
    first = repo.read(AGENTS[name].settings)
    assert repo.pawl("init", "--agent", name).code == 0
    assert repo.read(AGENTS[name].settings) == first
    assert first == json.dumps(json.loads(first), indent=2) + "\n"

    [entry] = json.loads(first)["hooks"][AGENTS[name].tool_event]
    player = PLAYERS[name](repo)
    event = player.tool_event(*player.write_call("tasks/a.md", VAGUE))
    assert re.fullmatch(entry["matcher"], event.get("tool_name") or event["toolName"])
    shell = player.tool_event(player.shell_tool, {})
    assert re.fullmatch(entry["matcher"], shell.get("tool_name") or shell["toolName"])
    command = entry.get("hooks", [entry])[0]["command"]
    path = {"PATH": os.path.dirname(PAWL) + os.pathsep + os.environ["PATH"]}
    assert MARKER in repo.run("sh", "-c", command, env=path, stdin=json.dumps(event)).out


@pytest.mark.parametrize(
    "name", ["claude-code", "Gemini-CLI", "copilot-cli", "Claude Code", "VS Code", "open-code"]
)
def test_natural_spellings(repo, name):
    assert repo.pawl("init", "--agent", name).code == 0


@pytest.mark.parametrize(("name", "advice"), [("gemni", "gemini"), ("aider", "git-commit-verify")])
def test_an_agent_that_cannot_be_guarded(repo, name, advice):
    result = repo.pawl("init", "--agent", name)
    assert result.code == 2
    assert advice in result.err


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
    assert [len(entries) for entries in merged["hooks"].values()] == [2, 1, 1, 1, 1]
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
    assert after.count("exec /bin/sh") == 4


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


def entries_of_the_first_release(name):
    agent = AGENTS[name]
    start, _, tool, finish, *_ = agent.events
    hooks = {}
    for event in (start, tool, finish):
        hook = {"type": "command", "command": "pawl agent", "timeout": 77}
        matcher = {"matcher": agent.write_tools} if event == tool else {}
        hooks[event] = [matcher | (hook if agent.is_flat else {"hooks": [hook]})]
    return {"hooks": hooks}


@pytest.mark.parametrize("name", PLAYERS)
def test_earlier_entries_are_upgraded_in_place(repo, name):
    agent = AGENTS[name]
    repo.write({agent.settings: json.dumps(entries_of_the_first_release(name), indent=2)})
    assert f"run `pawl init --agent {name}`" in str(guard_facts(Repository(repo.root)))
    assert "now guards" in repo.pawl("init", "--agent", name).out
    hooks = json.loads(repo.read(agent.settings))["hooks"]
    assert hooks.keys() == set(agent.events)
    for [entry] in hooks.values():
        assert entry.get("hooks", [entry])[0]["command"] == agent.command
    [entry] = hooks[agent.tool_event]
    assert entry["matcher"] == f"{agent.write_tools}|{agent.shell_tools}"
    assert entry.get("hooks", [entry])[0]["timeout"] == 77
    assert "are missing" not in str(guard_facts(Repository(repo.root)))
    assert "already guards" in repo.pawl("init", "--agent", name).out


def test_an_upgrade_does_not_give_shell_commands_to_the_persons_own_hook(repo):
    settings = entries_of_the_first_release("claude")
    settings["hooks"]["PreToolUse"][0]["hooks"].insert(0, {"command": "format"})
    settings["hooks"]["Stop"].insert(0, "nonsense")
    repo.write({".claude/settings.json": json.dumps(settings)})
    for _ in range(2):
        assert repo.pawl("init", "--agent", "claude").code == 0
    shared, added = json.loads(repo.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    assert (shared["matcher"], added["matcher"]) == ("Write|Edit|MultiEdit", "Bash|PowerShell")
    assert [hook["command"] for hook in shared["hooks"]] == ["format", AGENTS["claude"].command]


@pytest.mark.parametrize(
    "text", ["", "{}", " {\n}\n", "// Ours {\n", "{ /* Ours */ }", '{"é": "😀"}']
)
def test_settings_with_no_hooks_yet(repo, text):
    repo.write({".gemini/settings.json": text})
    assert repo.pawl("init", "--agent", "gemini").code == 0
    after = repo.read(".gemini/settings.json")
    assert len(AGENTS["gemini"].parse(after)["hooks"]) == 4
    assert ("Ours" in after) == ("Ours" in text)


def test_someone_elses_plugin_is_left_untouched(repo):
    repo.write({".opencode/plugins/pawl.js": "export {}"})
    assert "is not pawl's" in repo.pawl("init", "--agent", "opencode").err
    assert repo.read(".opencode/plugins/pawl.js") == "export {}"


def test_hooks_that_are_switched_off_are_pointed_out(repo):
    repo.write({".claude/settings.json": '{"disableAllHooks": true}'})
    assert "remove `disableAllHooks`" in repo.pawl("init", "--agent", "claude").out
