"""`pawl init`: adds pawl's hooks to the runner's configuration, or guards a coding agent."""

from __future__ import annotations

import json
import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import metadata
from textwrap import indent
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import yaml

from pawl.checks import CHECKS
from pawl.commands.console import Parser
from pawl.commands.git_hook import commit_hook, starts_runner
from pawl.core.check import ALWAYS, ONLY_BY_NAME
from pawl.core.runners import parse_hooks, pawl_hook_id, read_config
from pawl.core.settings import load_settings
from pawl.errors import PASSED, CannotCheck
from pawl.git.repository import Repository
from pawl.git.trees import WorkingTree
from pawl.system import files
from pawl.text.escape import printable


class Origin(NamedTuple):
    url: str | None = None
    revision: str | None = None


def installed_from() -> Origin:
    """Empty for a wheel, which records no repository."""
    try:
        record = json.loads(
            metadata.distribution("pawl-hooks").read_text("direct_url.json") or "{}"
        )
        if "vcs_info" in record:
            return Origin(record["url"], record["vcs_info"]["commit_id"])
        if "dir_info" in record:
            checkout = Repository(url2pathname(urlsplit(record["url"]).path))
            return Origin() if checkout.prefix else Origin(checkout.root, checkout.head)
    except (metadata.PackageNotFoundError, CannotCheck):
        pass
    return Origin()


Item = dict[str, Any]


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # Indents lists under their key, as people do.


def with_hooks(name: str, text: str, hook_ids: Sequence[str], source: Item) -> str:
    """The configuration with the hooks added. `source` has the `repo` and `rev` to take them from.

    They join an entry for the same repository, when there is one.
    """
    hooks = [{"id": hook_id} for hook_id in hook_ids]
    wanted = yaml.safe_load(text) or {}
    wanted["repos"] = repos = wanted.get("repos") or []
    urls = [entry.get("repo") for entry in repos]
    text += "\n" * (text[-1:] not in ("", "\n"))
    with suppress(yaml.YAMLError):
        if _repos(text) is None:
            text += "repos:\n"
        if source["repo"] in urls:
            number = urls.index(source["repo"])
            repos[number]["hooks"] = (repos[number].get("hooks") or []) + hooks
            text = _appended(text, _value(_repos(text).value[number], "hooks"), hooks)
        else:
            repos.append(source | {"hooks": hooks})
            text = _appended(text, _repos(text), repos[-1:])
        if yaml.safe_load(text) == wanted:
            return text
    raise CannotCheck(f"cannot edit {name} safely; add these hooks by hand: {', '.join(hook_ids)}")


def existing_source(text: str) -> Item | None:
    """The `repo` and `rev` that the configuration already takes pawl's hooks from."""
    for entry in (yaml.safe_load(text) or {}).get("repos") or ():
        # Another project may well have a hook called `layout`.
        hook_ids = set(map(partial(pawl_hook_id, check_ids=CHECKS), entry.get("hooks") or ()))
        if entry.get("rev") and hook_ids - {None, "layout", "confine"}:
            return {"repo": entry.get("repo"), "rev": entry["rev"]}
    return None


def _repos(text: str) -> Any:
    return _value(yaml.compose(text, yaml.SafeLoader), "repos")


def _value(mapping: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else ()
    return next((value for name, value in pairs if name.value == key), None)


def _appended(text: str, sequence: Any, items: list[Item]) -> str:
    if sequence is None:
        return text
    start, end = sequence.start_mark.index, sequence.end_mark.index
    if isinstance(sequence, yaml.SequenceNode) and sequence.value and sequence.flow_style:
        end = sequence.value[-1].end_mark.index
        return text[:end] + "".join(f", {json.dumps(item)}" for item in items) + text[end:]
    if isinstance(sequence, yaml.SequenceNode) and sequence.value:
        last = sequence
        while isinstance(last, yaml.CollectionNode) and not last.flow_style:
            last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
        margin, end = " " * sequence.start_mark.column, last.end_mark.index - 1
    else:  # `[]`, or no value at all.
        line = text[text.rfind("\n", 0, start) + 1 : start]
        margin = " " * (len(re.split(r"[^ -]", line)[0]) + 2)
        text, end = text[:start].rstrip(" ") + text[end:], len(text[:start].rstrip(" "))
    end = text.index("\n", end) + 1
    block = yaml.dump(items, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
    return text[:end] + indent(block, margin) + text[end:]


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
    listed = {hook["id"] for hook in parse_hooks(name, text, CHECKS)}
    configured = load_settings(WorkingTree(repository), CHECKS).written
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
