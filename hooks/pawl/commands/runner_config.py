"""Adds hooks to the configuration of pre-commit or prek, and keeps the rest of its text."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from textwrap import indent
from typing import Any

import tomli
import yaml

from pawl.checks import CHECKS
from pawl.core.runners import pawl_hook_id
from pawl.errors import CannotCheck
from pawl.text import config

#: An item of `repos`, or of its `hooks`.
Entry = dict[str, Any]


def existing_source(name: str, text: str) -> Entry | None:
    """The `repo` and `rev` that the configuration already takes pawl's hooks from."""
    for entry in _parse(name, text).get("repos") or ():
        hook_ids = {pawl_hook_id(hook, CHECKS) for hook in entry.get("hooks") or ()}
        # Another project may well have a hook with one of these names.
        if entry.get("rev") and hook_ids - {None, "layout", "confine", "change"}:
            return {"repo": str(entry.get("repo")), "rev": str(entry["rev"])}
    return None


def with_entry(name: str, text: str, entry: Entry) -> str:
    """The text with the entry's hooks added. It is parsed again, to prove the edit right."""
    if text and not text.endswith("\n"):
        text += "\n"
    wanted = _parse(name, text)
    wanted["repos"] = wanted.get("repos") or []
    is_toml = name.endswith(".toml")
    add = _add_to_toml if is_toml else _add_to_yaml
    with suppress(KeyError, ValueError, yaml.YAMLError, config.Malformed):
        edited = add(text, entry, wanted["repos"])
        if _parse(name, edited) == wanted:
            return edited
    pasted = _inline_toml(entry) if is_toml else json.dumps(entry)
    raise CannotCheck(f"cannot edit {name} safely; add this to its `repos` by hand: {pasted}")


def _parse(name: str, text: str) -> Entry:
    return tomli.loads(text) if name.endswith(".toml") else yaml.safe_load(text) or {}


# TOML


def _add_to_toml(text: str, entry: Entry, repos: list[Entry]) -> str:
    """Makes the same change to the text and to `repos`."""
    if inline_list := re.search(r"(?m)^repos[ \t]*=[ \t]*\[", text):
        repos.insert(0, entry)
        return f"{text[: inline_list.end()]}\n  {_inline_toml(entry)},{text[inline_list.end() :]}"
    repos.append(entry)
    lines = ["", "[[repos]]"] if text else ["[[repos]]"]
    lines += [f"{key} = {_inline_toml(entry[key])}" for key in entry if key != "hooks"]
    lines += ["hooks = [", *(f"  {_inline_toml(hook)}," for hook in entry["hooks"]), "]", ""]
    return text + "\n".join(lines)


def _inline_toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = [f"{key} = {_inline_toml(item)}" for key, item in value.items()]
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


# YAML


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # Indents lists under their key, as people do.

    def ignore_aliases(self, data: object) -> bool:
        return True


def _add_to_yaml(text: str, entry: Entry, repos: list[Entry]) -> str:
    """Makes the same change to the text and to `repos`. Hooks join an entry for their `repo`."""
    for number, existing in enumerate(repos):
        if existing.get("repo") == entry["repo"]:
            existing["hooks"] = (existing.get("hooks") or []) + entry["hooks"]
            return _append(text, ("repos", f"#{number}", "hooks"), entry["hooks"])
    repos.append(entry)
    if "repos" not in (yaml.safe_load(text) or {}):
        text += "repos:\n"
    return _append(text, ("repos",), [entry])


def _append(text: str, keys: config.Keys, items: Sequence[Entry]) -> str:
    """Adds to the list at `keys`, in the style that it is written in."""
    values = config.read("yaml", "the configuration", text)
    sequence = {value.keys: value for value in values}[keys]
    members = config.members(values, keys)
    line_start = text.rfind("\n", 0, sequence.start) + 1
    if members and text[sequence.start] == "[":
        end = members[-1].end
        return text[:end] + "".join(f", {json.dumps(item)}" for item in items) + text[end:]
    if members:
        margin = sequence.start - line_start
        last_line_end = text.index("\n", sequence.end - 1)
    else:  # It is `[]` or nothing at all, and gives way to an indented list.
        key_line = text[line_start : sequence.start]
        margin = len(key_line) - len(key_line.lstrip(" -")) + 2
        text = text[: sequence.start].rstrip(" ") + text[sequence.end :]
        last_line_end = text.index("\n", line_start)
    block = yaml.dump(items, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
    return f"{text[:last_line_end]}\n{indent(block, ' ' * margin)}{text[last_line_end + 1 :]}"
