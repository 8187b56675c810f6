"""Seeded noise through the engine's own readers: an answer or a clear error, never a crash."""

import random

import pytest

from pawl.core.waiver_comments import waiver_comments
from pawl.text.globs import Globs, fault_in


def noise(seed, parts, count):
    rng = random.Random(seed)
    return ["".join(rng.choices(parts, k=rng.randrange(1, 14))) for _ in range(count)]


def test_a_glob_that_is_accepted_can_be_matched():
    parts = [*"*?/{},[]!^-\\.aé", "**", "**/"]
    accepted = [glob for glob in noise(1, parts, 3000) if not fault_in(glob)]
    assert len(accepted) > 300
    assert {Globs([glob])("a/é.a") for glob in accepted} == {True, False}


@pytest.mark.parametrize("path", ["a.md", "a.go", "a.py", "a.xml", "Makefile"])
def test_a_waiver_never_covers_a_line_above_it(path):
    parts = ["pawl: allow layout", " (é)", *'()\n\n#`"> ', "<!--", "-->", "//", "/*", "*/", "```\n"]
    found = [one for text in noise(2, parts, 1500) for one in waiver_comments(path, text)]
    assert found
    assert all(waiver.covers.start >= waiver.line for waiver in found)


@pytest.mark.parametrize("name", ["pawl.toml", ".pre-commit-config.yaml"])
def test_odd_configuration_is_never_an_internal_error(repo, name):
    parts = {
        "pawl.toml": "exclude|allow|[[allow]]\n|[banned-phrases]\n|phrases| = |[|]|{|}|1|'a'|\n",
        ".pre-commit-config.yaml": "repos:|hooks:|\n- |\n  |repo: x|id: pawl|id:|files: |[|]|1|: ",
    }[name].split("|")
    for text in noise(3, parts, 60):
        repo.write({name: text})
        result = repo.pawl("init", "--repo", "x", "--rev", "y")
        assert result.code in (0, 2)
        assert "internal error" not in result.err, text
