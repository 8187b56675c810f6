"""Inserts hooks into the text of a pre-commit configuration, so that its comments survive."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from textwrap import indent
from typing import Any

import yaml

from pawl.errors import CannotCheck
from pawl.scope.runner_config import pawl_hook_id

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
        hook_ids = set(map(pawl_hook_id, entry.get("hooks") or ()))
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
