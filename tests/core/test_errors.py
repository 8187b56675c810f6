"""What cannot be checked is exit 2 and one clear line."""

from pathlib import Path

import pytest

from pawl.git.snapshot import MAX_FILE_BYTES
from pawl.text import patterns
from support import Repo

CHECK = "banned-phrases"


def assert_one_line(result, *words):
    assert result.code == 2
    assert result.text.count("\n") == 1, result.text
    assert all(word in result.err for word in words), result.err
    assert "internal error" not in result.err


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("exclude = [", ["pawl.toml", "TOML"]),
        ("exlude = []", ["'exlude'", "'exclude'"]),
        ("[banned_phrases]", ["'banned-phrases'"]),
        ("[banned-phrases]\nPaths = []", ["'Paths'", "'paths'"]),
        ("[banned-phrases]\npaths = 'tasks'", ["banned-phrases.paths", "a list"]),
        ("[banned-phrases]\npaths = ['{a,b']", ["'{a,b'", "braces"]),
        ("[banned-phrases]\npaths = ['a\\b']", ["backslash"]),
        ("[banned-phrases]\npaths = ['[z-a]']", ["'[z-a]'"]),
        ("[banned-phrases]\nphrases = [1]", ["phrases[1]", "a string or a table"]),
        ("[banned-phrases]\nphrases = [' ']", ["empty"]),
        ("[banned-phrases]\nphrases = [{help = 'x'}]", ["`text` or `pattern`"]),
        ("[banned-phrases]\nphrases = [{pattern = '('}]", ["phrases[1].pattern", "'('"]),
        ("[go-test-context]\nstrict = 'yes'", ["strict", "true or false"]),
        ("[[allow]]\ncheck = 'layout'\npath = 'a'", ["allow[1]", "'reason'"]),
        ("[[allow]]\ncheck = 'layot'\npath = 'a'\nreason = 'x'", ["'layout'"]),
        ("[allow]\ncheck = 'layout'", ["double-bracketed"]),
        ("[tool.pawl]\nexclude = []", ["prefix"]),
        ("a = " + "[" * 5000, ["pawl.toml"]),
        ("exclude = ['*a*a*a*a*a*a*a*b']", ["wildcards"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_bad_settings(repo, settings, words):
    repo.stage({"pawl.toml": settings})
    assert_one_line(repo.pawl(CHECK, "--staged"), *words)


def test_settings_in_two_files(repo):
    repo.stage({"pawl.toml": "exclude = []", "pyproject.toml": "[tool.pawl]\nexclude = ['a']"})
    assert_one_line(repo.pawl(CHECK, "--staged"), "pawl.toml and pyproject.toml")


def test_a_broken_pyproject_that_is_not_pawls_blocks_nothing(repo):
    repo.stage({"pyproject.toml": "dependencies = ['pawl-hooks'"})
    assert repo.refused(CHECK) == []


def test_no_repository(tmp_path):
    assert_one_line(Repo(tmp_path, init=False).pawl(CHECK), "not a git repository")


def test_no_git(repo):
    assert_one_line(repo.pawl(CHECK, env={"PATH": ""}), "install it")


@pytest.mark.parametrize(
    ("args", "env", "word"),
    [
        ([CHECK, "--base", "nope"], {}, "'nope'"),
        ([CHECK, "--base=--help"], {}, "'--help'"),
        ([CHECK], {"PAWL_BASE": "origin/main"}, "'origin/main'"),
        ([CHECK], {"PRE_COMMIT_FROM_REF": "gone", "PRE_COMMIT_TO_REF": "HEAD"}, "'gone'"),
        ([CHECK, "missing.md"], {}, "missing.md"),
        ([CHECK, "../outside.md"], {}, "outside the repository"),
        ([CHECK, "--staged", "--all"], {}, "--help"),
        ([CHECK, "--format", "xml"], {}, "sarif"),
        ([CHECK, "--stage"], {}, "--stage"),
        (["baned-phrases"], {}, "'banned-phrases'"),
    ],
)
def test_bad_arguments(repo, args, env, word):
    repo.commit({})
    assert_one_line(repo.pawl(*args, env=env), word)


@pytest.mark.parametrize("scope", ["--staged", "--all"])
def test_only_a_file_in_scope_counts_against_the_size_limit(repo, scope):
    big = b"TBD. " * (MAX_FILE_BYTES // 5 + 1)
    repo.stage({"data/big.md": big})
    assert repo.refused(CHECK, scope) == []
    repo.stage({"tasks/big.md": big, "tasks/small.md": "Fine.\n"})
    assert_one_line(repo.pawl(CHECK, scope), "tasks/big.md", "16 MiB")


@pytest.mark.parametrize(
    ("data", "cause"),
    [("TBD".encode("utf-16-le"), "NUL"), (b"[" * 2_000_001 + b"TBD", "markup characters")],
    ids=["no byte-order mark", "too much markup"],
)
def test_a_task_file_that_cannot_be_read(repo, data, cause):
    repo.stage({"tasks/a.md": data})
    assert_one_line(repo.pawl(CHECK, "--staged"), "tasks/a.md", cause)


def test_settings_behind_a_link_are_not_ignored(repo):
    (repo.root / "pawl.toml").symlink_to("elsewhere.toml")
    assert_one_line(repo.pawl(CHECK), "symbolic link")


def test_an_oversized_file_in_the_base_does_not_block_its_repair(repo):
    repo.commit({"tasks/big.md": b"x" * (MAX_FILE_BYTES + 1)})
    repo.stage({"tasks/big.md": "Fine.\n", "tasks/new.md": "TBD\n"})
    assert repo.refused(CHECK) == ["tasks/new.md:1"]


def test_a_pattern_that_backtracks_without_end_stops_the_run_once(repo, monkeypatch):
    monkeypatch.setattr(patterns, "TIMEOUT_SECONDS", 0.1)
    files = {f"tasks/{number}.md": "a" * 60 + "!\n" for number in range(60)}
    repo.stage(files | {"pawl.toml": "[banned-phrases]\nphrases = [{pattern = '(a|aa)+$'}]"})
    assert_one_line(repo.pawl(CHECK, "--staged"), "(a|aa)+$", "did not finish")


def test_an_error_keeps_the_json_report(repo):
    repo.stage({"pawl.toml": "exclude = ["})
    result = repo.pawl(CHECK, "--staged", "--format", "json")
    assert (result.code, result.json["findings"]) == (2, [])
    assert "pawl.toml" in result.json["errors"][0]


def test_a_crash_is_one_line_too(repo, monkeypatch):
    monkeypatch.setattr("pawl.core.settings.load_settings", lambda *arguments: 1 / 0)
    result = repo.pawl(CHECK)
    assert (result.code, result.text.count("\n")) == (2, 1)
    assert "ZeroDivisionError" in result.err
    log = Path(result.err.rpartition(" is in ")[2].strip())
    assert "Traceback" in log.read_text()
    log.unlink()


def test_an_oversized_file_in_utf_16_is_not_taken_to_hold_nothing(repo):
    repo.stage({"tasks/big.md": ("TBD" + " " * (MAX_FILE_BYTES // 2)).encode("utf-16")})
    assert_one_line(repo.pawl(CHECK, "--staged"), "tasks/big.md", "16 MiB")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pawl.toml", f"exclude = {'9' * 5000}"),
        (".pre-commit-config.yaml", "repos: !!bool perhaps"),
        (".pre-commit-config.yaml", "repos: [{hooks: [{id: pawl, files: 'a{99999999999}'}]}]"),
    ],
    ids=["long number", "wrong tag", "long repetition"],
)
def test_what_a_parser_trips_over_is_no_internal_error(repo, name, text):
    repo.write({name: text})
    result = repo.pawl("status")
    assert (result.code, "internal error" in result.err) == (2, False)
