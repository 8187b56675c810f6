"""`pawl init`: makes git run pawl at each commit, or guards a coding agent."""

from __future__ import annotations

import json
import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from importlib import metadata
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pawl.agent.install import install
from pawl.checks import CHECKS
from pawl.commands.console import Parser
from pawl.commands.git_hook import (
    GitHook,
    command_of,
    commit_hook,
    runner_config,
    runner_installation,
    steps_to_call,
)
from pawl.commands.runner_config import Entry, existing_source, with_entry
from pawl.core.runners import parse_hooks
from pawl.core.settings import Settings, load_settings
from pawl.errors import PASSED, CannotCheck, ReadError
from pawl.git.repository import Repository
from pawl.git.trees import WorkingTree
from pawl.system import files
from pawl.text.escape import printable

_ABOUT = (
    "Add pawl's hooks to the configuration of pre-commit or prek. With Husky, lefthook or a hook of"
    " your own, say what to add."
)
_AGENTS = "claude, codex, gemini, cursor, copilot, vscode or opencode"
_FIRST_LOOK = "To see what pawl would have refused in your recent commits, run `pawl replay`."


def main(arguments: Sequence[str]) -> int:
    parser = Parser("pawl init", _ABOUT)
    parser.add_argument(
        "--repo", "--url", metavar="URL", help="default: the git URL that pawl was installed from"
    )
    parser.add_argument("--rev", help="the tag or commit; default: the one that is installed")
    parser.add_argument(
        "--agent", metavar="NAME", action="append", help=f"instead, guard an agent: {_AGENTS}"
    )
    options = parser.parse_args(arguments)
    for line in _initialise(Repository(), options):
        print(printable(line))
    return PASSED


def _initialise(repository: Repository, options: Namespace) -> Iterator[str]:
    if options.agent:
        for name in options.agent:
            yield from install(repository, name)
        return
    settings = load_settings(WorkingTree(repository), CHECKS)
    hook = commit_hook(repository)
    name, text = runner_config(repository, hook)
    # A hook of the user's own needs no runner, unless they show that they want one.
    wants_runner = hook.commands is None or bool(text or options.repo)
    can_use_runner = not (hook.is_managed or hook.hook_ids)
    if hook.starts_runner(name) or (wants_runner and can_use_runner):
        yield from _add_to_runner(repository, name, text, settings, options)
        if not hook.starts_runner(name):
            yield f"Next, {runner_installation(name)}, so that git runs the hooks at each commit."
        elif hook.install_command:
            yield f"Next, run `{hook.install_command}`, so that git runs the hooks at each commit."
    else:
        yield from _advise_direct_call(repository, hook, settings)
    yield _FIRST_LOOK


def _missing_hooks(settings: Settings, present: Collection[str], *, as_one: bool) -> list[str]:
    """With `as_one`, the hook `pawl` stands for all the checks that `pawl check` runs."""
    suite = settings.suite()
    by_name = [name for name in CHECKS if name in settings.written and name not in suite]
    if "pawl" in present or set(suite) <= set(present):
        suite = []
    elif as_one:
        suite = ["pawl"]
    return [hook_id for hook_id in (*suite, *by_name) if hook_id not in present]


def _path_advice() -> Iterator[str]:
    if not shutil.which("pawl"):
        yield f"The hook needs pawl on your PATH, so add {os.path.dirname(sys.executable)} to it."


# Husky, lefthook, or a hook of the user's own


def _advise_direct_call(repository: Repository, hook: GitHook, settings: Settings) -> Iterator[str]:
    missing = _missing_hooks(settings, hook.hook_ids, as_one=True)
    if missing:
        yield from steps_to_call(repository, hook, missing)
        yield from _path_advice()
        return
    yield f"{hook.path} already calls pawl."
    if hook.install_command:
        yield f"Next, run `{hook.install_command}`, so that git runs it at each commit."


# pre-commit or prek


def _add_to_runner(
    repository: Repository, name: str, text: str, settings: Settings, options: Namespace
) -> Iterator[str]:
    listed = {hook["id"] for hook in parse_hooks(name, text, CHECKS)}
    if not _missing_hooks(settings, listed, as_one=False):
        yield f"{name} already has pawl's hooks."
        return
    source = None if options.repo else existing_source(name, text)
    source = source or _source(options)
    missing = _missing_hooks(settings, listed, as_one=source is None and not listed)
    if source:
        entry = {**source, "hooks": [{"id": hook_id} for hook_id in missing]}
    else:
        entry = {"repo": "local", "hooks": [_local_hook(hook_id) for hook_id in missing]}

    path = files.inside(repository.root, name)
    before = files.read_if_present(path)
    files.replace(path, files.edited(before, lambda old: with_entry(name, old, entry)))
    yield f"Added {', '.join(missing)} to {name}."
    if not source:
        yield (
            "This pawl was not installed from a git repository, so the entry runs the one on each"
            " person's PATH. To have the runner install pawl, remove the entry and run"
            " `pawl init --repo URL --rev TAG`."
        )
        yield from _path_advice()
    elif ":" not in source["repo"][2:] or source["repo"].startswith("file:"):
        yield f"Its repo, {source['repo']}, is a local path: your team needs a URL there."


def _local_hook(hook_id: str) -> Entry:
    """As in pawl's hook manifest, but for a pawl that is installed already."""
    return {
        "id": hook_id,
        "name": hook_id,
        "entry": command_of(hook_id),
        "language": "system",
        "always_run": True,
        "require_serial": True,
        "stages": ["pre-commit", "pre-merge-commit", "pre-push", "manual"],
    }


def _source(options: Namespace) -> Entry | None:
    """The `repo` and `rev` for the runner to install pawl from, if they are known."""
    origin = installed_from()
    url = options.repo or origin.url
    revision = options.rev or origin.revision
    if url and revision:
        return {"repo": url, "rev": revision}
    if url or revision:
        raise CannotCheck("cannot tell where this pawl came from; give both --repo URL --rev TAG")
    return None


class Origin(NamedTuple):
    url: str | None = None
    revision: str | None = None


def installed_from() -> Origin:
    """Empty for a wheel, which records no repository."""
    with suppress(metadata.PackageNotFoundError, CannotCheck, ReadError):
        recorded = metadata.distribution("pawl-hooks").read_text("direct_url.json")
        record = json.loads(recorded or "{}")
        if "vcs_info" in record:
            return Origin(record["url"], record["vcs_info"]["commit_id"])
        if "dir_info" in record:
            checkout = Repository(url2pathname(urlsplit(record["url"]).path))
            if checkout.head and not checkout.prefix:
                return Origin(checkout.root, checkout.head)
    return Origin()
