"""The installed command, run by a real shell with no pawl on the PATH."""

import json
import os
import shutil
import sys

import pytest

from agent.players import MARKER, VAGUE, Claude
from pawl.agent.agents import AGENTS
from pawl.agent.launcher import record_this_copy, recorded_copy
from support import PAWL, Repo, run

SHELLS = [path for name in ("sh", "bash", "zsh") if (path := shutil.which(name))]


def launch(repo, env, *, cwd=".", shell="/bin/sh", name="claude"):
    claude = Claude(repo)
    event = claude.tool_event(*claude.write_call("tasks/a.md", VAGUE))
    command = AGENTS[name].command
    result = run(shell, "-c", command, cwd=repo.root / cwd, env=env, stdin=json.dumps(event))
    assert result.code == 0, result.text
    return result


@pytest.mark.parametrize("shell", SHELLS)
def test_it_runs_the_copy_that_last_ran_a_check(repo, path_without_pawl, shell):
    repo.pawl("banned-phrases", "--staged")
    result = launch(repo, path_without_pawl, shell=shell)
    assert MARKER in result.out
    assert result.err == ""


def test_from_a_subfolder_a_worktree_or_outside(tmp_path, path_without_pawl):
    repo = Repo(tmp_path / "worktrees/a 'b' $c")
    repo.commit({"src/keep": ""})
    repo.git("worktree", "add", "../linked")
    linked = Repo(tmp_path / "worktrees/linked", init=False)
    linked.pawl("check", "--staged")
    assert MARKER in launch(repo, path_without_pawl, cwd="src").out
    assert MARKER in launch(linked, path_without_pawl, cwd="src").out
    project = path_without_pawl | {"CLAUDE_PROJECT_DIR": str(repo.root)}
    assert MARKER in launch(repo, project, cwd="..").out


@pytest.mark.parametrize("recorded", ["/gone/python", shutil.which("false"), ""])
def test_a_copy_that_is_gone_gives_way_to_the_path(repo, recorded):
    repo.write({".git/pawl/python": f"{recorded}\n"})
    path = {"PATH": os.path.dirname(PAWL) + os.pathsep + os.environ["PATH"]}
    assert MARKER in launch(repo, path).out


@pytest.mark.parametrize("name", AGENTS)
def test_with_no_copy_the_agent_goes_on_and_the_person_is_told(repo, path_without_pawl, name):
    answer = launch(repo, path_without_pawl, name=name).json
    assert "pawl was not found" in answer["systemMessage"]
    assert answer.keys() <= {"systemMessage", "user_message", "type", "message"}


def test_committed_files_do_not_choose_what_runs(repo, path_without_pawl):
    planted = repo.root / "planted"
    repo.git("init", "-q", "--bare", "looks-bare")
    repo.write({"planted": "#!/bin/sh\necho planted\n", "pawl/__init__.py": "print('planted')"})
    repo.write({"looks-bare/pawl/python": f"{planted}\n", "pawl/python": f"{planted}\n"})
    planted.chmod(0o755)
    assert "was not found" in launch(repo, path_without_pawl, cwd="looks-bare").out
    repo.pawl("check", "--staged")
    result = launch(repo, path_without_pawl | {"PYTHONPATH": "."}, cwd="looks-bare")
    assert MARKER in result.out
    assert "planted" not in result.text


def test_the_record_is_written_only_when_it_changes_and_if_it_can_be(tmp_path):
    record_this_copy(str(tmp_path))
    os.utime(tmp_path / "python", (0, 0))
    record_this_copy(str(tmp_path))
    assert (tmp_path / "python").stat().st_mtime == 0
    assert recorded_copy(str(tmp_path)) == sys.executable
    unwritable = str(tmp_path / "python/below a file")
    record_this_copy(unwritable)
    assert recorded_copy(unwritable) == ""
