"""Follows each recipe in the manual: writes the files it shows, and runs its commands."""

import os
import re

import pytest

from support import PAWL, PROJECT

PAGE = (PROJECT / "docs/own-rules.md").read_text("utf-8")
RECIPES = dict(re.findall(r"(?ms)^## Recipe: (.*?)\n(.*?)(?=^## |\Z)", PAGE))
FENCE = r"(?ms)(?:`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```$"


@pytest.mark.parametrize(
    "title", ["the row loop", "the environment catalog", "the metrics snapshot"]
)
def test_recipe(repo, title):
    env = {"PATH": os.path.dirname(PAWL) + os.pathsep + os.environ["PATH"]}
    codes = []
    for path, language, text in re.findall(FENCE, RECIPES[title]):
        if language == "diff":
            old, new = (line[1:] for line in text.splitlines())
            repo.write({path: repo.read(path).replace(old, new)})
        elif language != "console":
            repo.write({path: text})
        for command, shown in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", text):
            result = repo.run("sh", "-c", command, env=env)
            assert result.text.startswith(shown) if shown else not result.text, result.text
            codes.append(result.code)
    assert (codes[0], codes[-1]) == (0, 1)
