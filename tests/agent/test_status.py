"""`pawl status` marks a guard that cannot run."""

import json

import pytest

from pawl.agent.agents import AGENTS
from pawl.agent.status import guard_facts
from pawl.git.repository import Repository


def marked(repo):
    return " ".join(fact.text for fact in guard_facts(Repository(repo.root)) if fact.idle)


def install(repo, name):
    repo.pawl("init", "--agent", name)
    repo.pawl("check", "--staged")


def approvals(repo, state='trusted_hash = "sha256:0"'):
    events = ("session_start", "user_prompt_submit", "pre_tool_use", "stop")
    keys = [f"{repo.root}/.codex/hooks.json:{event}:0:0" for event in events]
    return "".join(f'[hooks.state."{key}"]\n{state}\n' for key in keys)


@pytest.mark.parametrize("name", sorted(AGENTS.keys() - {"codex"}))
def test_no_command_until_a_check_has_run(repo, monkeypatch, path_without_pawl, name):
    monkeypatch.setenv("PATH", path_without_pawl["PATH"])
    assert guard_facts(Repository(repo.root)) == []
    assert "pawl is not on the PATH" in repo.pawl("init", "--agent", name).out
    assert "pawl is not on the PATH" in marked(repo)
    repo.pawl("check", "--staged")
    [fact] = guard_facts(Repository(repo.root))
    assert not fact.idle
    assert ("subfolder" in fact.text) == (name in ("claude", "gemini"))


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("pawl agent", "need pawl on the PATH"),
        ('"/opt/my tools/pawl" agent', "run /opt/my tools/pawl, which cannot be found"),
        ("uv run pawl agent", "run uv, which"),
        ("git pawl agent", ""),
        ("cd x && pawl agent", ""),
        ("$TOOLS/pawl agent", ""),
    ],
)
def test_other_commands(repo, monkeypatch, path_without_pawl, command, told):
    monkeypatch.setenv("PATH", path_without_pawl["PATH"])
    hooks = {event: [{"hooks": [{"command": command}]}] for event in AGENTS["claude"].events}
    repo.write({".claude/settings.json": json.dumps({"hooks": hooks})})
    repo.pawl("check", "--staged")
    assert told in marked(repo)
    assert bool(told) == bool(marked(repo))


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("claude", ".claude/settings.local.json", '{"disableAllHooks": true}'),
        ("claude", "../home/.claude/settings.json", '{"disableAllHooks": true}'),
        ("copilot", ".github/copilot/settings.json", '{"disableAllHooks": true}'),
        ("gemini", "../home/.gemini/settings.json", '{"hooksConfig": {"enabled": false}} // Why'),
        ("gemini", "../home/.gemini/settings.json", '{"hooksConfig": {"disabled": ["pawl"]}}'),
        ("codex", "../home/.codex/config.toml", "[features]\nhooks = false"),
    ],
)
def test_hooks_that_are_disabled(repo, name, path, text):
    install(repo, name)
    repo.write({path: text})
    assert "its hooks are disabled" in marked(repo)
    assert path.removeprefix("../") in marked(repo)
    repo.write({path: "{ not readable"})
    assert "its hooks are disabled" not in marked(repo)


def test_the_nearest_settings_decide(repo):
    install(repo, "claude")
    repo.write({"../home/.claude/settings.json": '{"disableAllHooks": true}'})
    repo.write({".claude/settings.local.json": '{"disableAllHooks": false}'})
    assert marked(repo) == ""


def test_codex_needs_each_hook_approved(repo):
    install(repo, "codex")
    config = "../home/.codex/config.toml"
    assert "not approved" in marked(repo)
    repo.write({config: approvals(repo).replace(":stop:", ":other:")})
    assert "not approved" in marked(repo)
    repo.write({config: approvals(repo, 'trusted_hash = "sha256:0"\nenabled = false')})
    assert "disabled" in marked(repo)
    repo.write({config: approvals(repo)})
    assert marked(repo) == ""


def test_a_folder_that_gemini_distrusts(repo):
    install(repo, "gemini")
    repo.write(
        {"../home/.gemini/trustedFolders.json": json.dumps({str(repo.root): "DO_NOT_TRUST"})}
    )
    assert "does not trust this folder" in marked(repo)


def test_malformed_settings(repo):
    install(repo, "claude")
    repo.write({".claude/settings.json": repo.read(".claude/settings.json") + ","})
    assert ".claude/settings.json is malformed" in marked(repo)
