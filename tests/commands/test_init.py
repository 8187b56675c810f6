import json
import tomllib

import pytest
import yaml

from pawl.commands.init import Origin

CONFIG = ".pre-commit-config.yaml"
MAIN = ["banned-phrases", "go-test-context", "error-anchors", "coverage-ratchet"]
SOURCE = ("--repo", "https://example.com/pawl", "--rev", "1.10")
ENTRY = {"repo": SOURCE[1], "rev": "1.10", "hooks": [{"id": hook_id} for hook_id in MAIN]}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# nothing yet",
        "repos: []  # none\n",
        "repos:\n# none\nfail_fast: true\n",
        "fail_fast: true",
        "repos:\n-   repo: meta  # ours\n    hooks:\n    -   id: identity\n# end\nci:\n  a: b\n",
        "---\nrepos:\n - repo: local\n   hooks:\n    - id: a\n      files: |\n       x\n\nci: {}",
        "repos: [{repo: meta, hooks: [{id: identity}]}]  # flow\n",
        "\ufeff# café\r\nrepos:\r\n  - repo: meta\r\n    hooks: [{id: identity}]\r\n",
    ],
)
def test_adds_the_hooks_once_and_keeps_everything_else(repo, text):
    repo.write({CONFIG: text})
    assert repo.pawl("init", *SOURCE).code == 0
    after = repo.read(CONFIG)
    before = yaml.safe_load(text) or {}
    assert yaml.safe_load(after) == before | {"repos": [*(before.get("repos") or []), ENTRY]}
    assert after.count("#") == text.count("#")
    assert after.count("\r") == after.count("\n") * ("\r" in text)
    assert "already" in repo.pawl("init").out
    assert repo.read(CONFIG) == after


def test_missing_hooks_join_the_entry_that_is_there(repo):
    start = "repos:\n- repo: x\n  rev: v1\n  hooks:\n  - id: banned-phrases\n    files: ^a\n"
    repo.write({CONFIG: start, "pawl.toml": "[doc-symbols]"})
    assert repo.pawl("init").code == 0
    added = "".join(f"  - id: {hook_id}\n" for hook_id in [*MAIN[1:], "doc-symbols"])
    assert repo.read(CONFIG) == start + added


@pytest.mark.parametrize("text", ["repos: [", "- a list", "repos: 3", "{fail_fast: true}"])
def test_a_configuration_that_cannot_be_edited_is_left_alone(repo, text):
    repo.write({CONFIG: text})
    result = repo.pawl("init", *SOURCE)
    assert (result.code, repo.read(CONFIG)) == (2, text)
    assert CONFIG in result.err
    assert "internal error" not in result.err


@pytest.mark.parametrize("half", [SOURCE[:2], SOURCE[2:]])
def test_half_of_a_source_is_not_enough_for_a_wheel(repo, monkeypatch, half):
    monkeypatch.setattr("pawl.commands.init.installed_from", Origin)
    result = repo.pawl("init", *half)
    assert (result.code, "--repo URL --rev" in result.err) == (2, True)
    assert not (repo.root / CONFIG).exists()


@pytest.mark.parametrize("kind", ["vcs_info", "dir_info", "archive_info"])
def test_the_source_is_where_pip_installed_from(repo, monkeypatch, kind):
    repo.commit({})
    head = repo.git("rev-parse", "HEAD")
    record = json.dumps({"url": repo.root.as_uri(), kind: {"commit_id": head}})
    monkeypatch.setattr("importlib.metadata.PathDistribution.read_text", lambda *_: record)
    said = repo.pawl("init").out
    [entry] = yaml.safe_load(repo.read(CONFIG))["repos"]
    if kind == "archive_info":
        assert (entry["repo"], entry["hooks"][0]["entry"]) == ("local", "pawl check")
    else:
        assert (entry["rev"], "your team needs a URL" in said) == (head, True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "repos = []  # none",
        'fail_fast = true\nrepos = [\n  # ours\n  {repo = "builtin", hooks = []},\n]\n',
        '# café\r\n[[repos]]\r\nrepo = "builtin"\r\n[[repos.hooks]]\r\nid = "check-toml"\r\n',
    ],
)
def test_preks_own_configuration_is_edited(repo, text):
    repo.write({"prek.toml": text})
    assert "prek install" in repo.pawl("init", *SOURCE).out
    after = repo.read("prek.toml")
    repos = tomllib.loads(after)["repos"]
    repos.remove(ENTRY)
    assert repos == tomllib.loads(text).get("repos", [])
    assert after.count("#") == text.count("#")
    assert "already" in repo.pawl("init").out
    assert not (repo.root / CONFIG).exists()


def test_another_projects_layout_hook_is_not_taken_for_pawls(repo):
    repo.write({CONFIG: "repos:\n- {repo: other, rev: v1, hooks: [{id: layout}]}\n"})
    assert repo.pawl("init", *SOURCE).code == 0
    assert yaml.safe_load(repo.read(CONFIG))["repos"][1] == ENTRY
