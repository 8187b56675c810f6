def test_status_shows_what_is_enforced_and_what_is_not(repo):
    tasks = (
        "Owner: TBD\n\nSize: TBD <!-- pawl: allow banned-phrases (behaviour) -->\n\n"
        "Fine. <!-- pawl: allow banned-phrases (was vague) -->\n\n"
        "Fine. <!-- pawl: allow baned-phrases (typo) -->\n\n"
        "Fine. <!-- pawl: allow banned-phrases -->\n"
    )
    allow = "[[allow]]\ncheck = 'go-test-context'\npath = 'old/**'\nreason = 'legacy'\n"
    repo.commit({"tasks/a.md": tasks, "tasks/b.md": "Fine.\n", "pawl.toml": allow})
    result = repo.pawl("status")
    assert result.code == 0
    assert {
        "! .pre-commit-config.yaml lists none of pawl's hooks; run `pawl init`",
        "banned-phrases: 2 files in scope, 1 inherited finding",
        "! no file is in its scope",
        "! [[allow]] old/**: go-test-context (legacy) no longer waives anything",
        "  tasks/a.md:3: banned-phrases (behaviour)",
        "! tasks/a.md:5: banned-phrases (was vague) no longer waives anything",
        "! tasks/a.md:7: baned-phrases is not a hook id; did you mean 'banned-phrases'?",
        "! tasks/a.md:9: banned-phrases gives no (reason), so it waives nothing",
    } <= set(result.out.splitlines())


def test_status_follows_the_runners_configuration(repo):
    config = "repos:\n- repo: x\n  rev: y\n  hooks:\n  - {id: banned-phrases, files: ^work/}\n"
    repo.commit({".pre-commit-config.yaml": config, "work/a.md": "TBD TBD", "tasks/a.md": "TBD"})
    report = repo.pawl("status", "--format", "json").json
    phrases, go = report["checks"][:2]
    assert (phrases["files"], phrases["findings"]) == (1, 2)
    assert {"text": "no hook runs it", "idle": True} in go["facts"]
    assert "pre-commit install" in report["setup"][1]["text"]


def test_status_knows_what_git_runs(repo):
    def idle(script):
        repo.write({".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
        (repo.root / ".git/hooks/pre-commit").chmod(0o755)
        setup = repo.pawl("status", "--format", "json").json["setup"]
        return " ".join(fact["text"] for fact in setup if fact["idle"])

    assert idle("pawl check") == ""
    assert "pawl init" in idle("# pawl check")
    config = "repos:\n- {repo: x, rev: y, hooks: [{id: pawl%s}]}\n"
    repo.write({".pre-commit-config.yaml": config % ""})
    assert idle("pre-commit run") == ""
    assert "pre-commit install" in idle("true")
    repo.write({".pre-commit-config.yaml": config % ", stages: [manual], pass_filenames: false"})
    assert "`stages`" in idle("pre-commit run")
    assert "--all-files" in idle("pre-commit run")
    only_pushes = "default_stages: [pre-push]\n"
    repo.write({".pre-commit-config.yaml": only_pushes + config % ""})
    assert idle("pre-commit run") == ""
    repo.write({".pre-commit-config.yaml": only_pushes + config % ", entry: pawl check"})
    assert "`stages`" in idle("pre-commit run")


def test_status_names_the_agents_that_are_guarded(repo):
    assert "agent guard" not in repo.pawl("status").out
    repo.pawl("init", "--agent", "gemini")
    assert "agent guard: Gemini CLI" in repo.pawl("status").out


def test_a_malformed_hook_is_named_as_such(repo):
    repo.write({".pre-commit-config.yaml": "repos: [{repo: x, hooks: [{id: pawl, stages: 3}]}]"})
    result = repo.pawl("status")
    assert (result.code, "not a list of repos with hooks" in result.err) == (2, True)
