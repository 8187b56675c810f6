"""Whether anything will really start the checks."""

from __future__ import annotations

import os
from collections.abc import Iterator

from pawl.agent.agents import AGENTS, COMMAND
from pawl.checks.finding import Fact
from pawl.formats.text import decode
from pawl.install.git_hook import starts_runner
from pawl.scope.runner_config import HookEntry, hooks_called
from pawl.support.files import read_if_present


def runner_facts(config_name: str, entries: list[HookEntry], git_hook: str) -> Iterator[Fact]:
    if hooks_called(git_hook):
        yield Fact("hooks: git's pre-commit hook calls pawl")
    elif not entries:
        yield Fact(f"{config_name} lists none of pawl's hooks; run `pawl init`", idle=True)
    elif starts_runner(git_hook):
        yield Fact(f"hooks: listed in {config_name}, and installed")
    else:
        yield Fact("git does not run the hooks here; run `pre-commit install`", idle=True)
    for entry in entries:
        if not entry.runs_at_commit:
            yield Fact(f"the `stages` of the hook {entry.hook_id} leave out commits", idle=True)
        if not entry.gets_paths:
            text = f"with `pass_filenames: false`, the hook {entry.hook_id} cannot see --all-files"
            yield Fact(text, idle=True)


def agent_facts(root: str) -> Iterator[Fact]:
    for agent in AGENTS.values():
        if COMMAND in decode(read_if_present(os.path.join(root, agent.settings))):
            yield Fact(f"agent guard: {agent.title}, in {agent.settings}")
