"""The table of tools in the manual says what the code does."""

import re

import pytest

from pawl.checks.coverage_ratchet.floor import Weakness
from pawl.checks.coverage_ratchet.tools import TOOLS
from pawl.text.globs import Globs
from support import PROJECT

PAGE = (PROJECT / "docs/coverage-tools.md").read_text("utf-8")
TABLE = PAGE.partition("## Tools")[2].partition("\n## ")[0]
ROWS = {
    name.strip(): cells
    for name, *cells in (row.split("|") for row in re.findall(r"(?m)^\|(.*)\|$", TABLE)[2:])
}


def test_there_is_a_row_for_each_tool():
    assert list(ROWS) == list(TOOLS)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_row_has_the_files_and_flags_of_its_tool(tool):
    files, _, flags = (re.findall("`([^`]+)`", cell) for cell in ROWS[tool.name][:3])
    sources = [source for ladder in tool.ladders for source in ladder] + [*tool.extras]
    names = {name for source in sources for name in source.names.split()}
    for listed, known in ((files, names), ([flag.lower() for flag in flags], set(tool.flags))):
        covered = [{one for one in known if one == glob or Globs([glob])(one)} for glob in listed]
        assert all(covered), listed
        assert set().union(*covered) == known


def test_every_code_is_documented():
    page = (PROJECT / "docs/coverage-ratchet.md").read_text("utf-8")
    assert set(re.findall(r"ERR_\w+", page)) == {weakness.value for weakness in Weakness}
