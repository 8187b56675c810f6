"""`pawl init`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Sequence

from pawl.checks import ALWAYS, CHECKS, ONLY_BY_NAME
from pawl.cli.arguments import Parser
from pawl.errors import PASSED, CannotCheck
from pawl.install.config import Item, existing_source, with_hooks
from pawl.install.git_hook import commit_hook, starts_runner
from pawl.install.origin import installed_from
from pawl.report.escape import printable
from pawl.scope.runner_config import parse_hooks, read_config
from pawl.settings.load import load_settings
from pawl.snapshots.git import Repository
from pawl.snapshots.trees import WorkingTree
from pawl.support import files


def main(arguments: Sequence[str]) -> int:
    parser = Parser("pawl init", "Add pawl's hooks to .pre-commit-config.yaml.")
    parser.add_argument(
        "--repo", "--url", metavar="URL", help="default: the git URL that pawl was installed from"
    )
    parser.add_argument("--rev", help="the tag or commit; default: the one that is installed")
    parser.add_argument(
        "--agent",
        metavar="NAME",
        action="append",
        help="instead, guard a coding agent: claude, codex, gemini, cursor or copilot",
    )
    options = parser.parse_args(arguments)
    repository = Repository()
    lines: Iterator[str]
    if options.agent:
        from pawl.agent.install import install

        lines = (line for name in options.agent for line in install(repository, name))
    else:
        lines = _add_hooks(repository, options)
    for line in lines:
        print(printable(line))
    return PASSED


def _add_hooks(repository: Repository, options: Namespace) -> Iterator[str]:
    name, text = read_config(repository, "")
    listed = {hook["id"] for hook in parse_hooks(name, text)}
    configured = load_settings(WorkingTree(repository)).written
    missing = [
        check_id
        for check_id, (when, _) in CHECKS.items()
        if (when == ALWAYS or check_id in configured)
        and check_id not in listed
        and ("pawl" not in listed or when == ONLY_BY_NAME)
    ]
    if not missing:
        yield f"{name} already has pawl's hooks."
    elif name.endswith(".toml"):
        raise CannotCheck(f"pawl does not edit {name}; add these hooks: {', '.join(missing)}")
    else:
        source = (not options.repo and existing_source(text)) or _source(options)
        path = files.inside(repository.root, name)
        before = files.read_if_present(path)
        files.replace(
            path, files.edited(before, lambda old: with_hooks(name, old, missing, source))
        )
        yield f"Added {', '.join(missing)} to {name}."
        if ":" not in source["repo"][2:] or source["repo"].startswith("file:"):
            yield f"Its repo, {source['repo']}, is a local path: your team needs a URL there."
    if not starts_runner(commit_hook(repository)):
        yield "Next, run `pre-commit install`, so that git runs the hooks at each commit."


def _source(options: Namespace) -> Item:
    origin = installed_from()
    url, revision = options.repo or origin.url, options.rev or origin.revision
    if not (url and revision):
        raise CannotCheck(
            "this pawl was not installed from a git repository;"
            " say where pre-commit can get it, with --repo URL --rev TAG"
        )
    return {"repo": url, "rev": revision}
