import pytest

import pawl
from pawl.checks import CHECKS
from pawl.commands.main import COMMANDS


def test_the_usage_lists_every_command_and_is_no_pass_when_unasked(repo):
    asked, bare = repo.pawl("--help"), repo.pawl()
    assert (asked.code, bare.code, asked.out) == (0, 2, bare.out)
    assert all(f"\n  {name} " in asked.out for name in (*COMMANDS, *CHECKS))


@pytest.mark.parametrize("name", [*COMMANDS, *CHECKS])
def test_each_command_has_help(repo, name):
    result = repo.pawl(name, "--help")
    assert (result.code, f"pawl {name}" in result.out) == (0, True)


def test_the_version(repo):
    assert repo.pawl_process("--version").out.strip() == f"pawl {pawl.__version__}"


@pytest.mark.parametrize("check_id", ["confine", "layout", "generated-fresh"])
def test_a_hook_with_no_rules_says_that_it_checked_nothing(repo, check_id):
    result = repo.pawl(check_id)
    assert (result.code, "checked nothing" in result.out) == (0, True)
