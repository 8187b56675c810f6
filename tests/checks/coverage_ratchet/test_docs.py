"""The manual names every tool, file and code."""

import re

import pytest

from pawl.checks.coverage_ratchet.floor import Weakness
from pawl.checks.coverage_ratchet.tools import TOOLS
from pawl.text.globs import Globs
from support import PROJECT

PAGE = (PROJECT / "docs/coverage-tools.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"(?ms)^### (.*?)$(.*?)(?=^#)", PAGE))


def test_there_is_a_section_for_each_tool():
    assert list(SECTIONS) == list(TOOLS)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_section_names_the_files_that_its_tool_looks_for(tool):
    quoted = re.findall("`([^`]+)`", SECTIONS[tool.name])
    for search_list in tool.search_lists:
        for name in " ".join(config_file.names for config_file in search_list).split():
            assert name in quoted or Globs(quoted)(name)


def test_every_code_is_documented():
    page = (PROJECT / "docs/coverage-ratchet.md").read_text("utf-8")
    assert set(re.findall(r"ERR_\w+", page)) == {weakness.value for weakness in Weakness}
