"""The index as JSON: `[{"anchor", "file", "line"}]`, one entry to a line so that it diffs well."""

from __future__ import annotations

import json
from collections.abc import Sequence

from pawl.checks.error_anchors.json_rows import load
from pawl.checks.error_anchors.messages import Message
from pawl.errors import CannotCheck

CONVENTIONAL_PATH = "docs/_generated/error_index.json"
_ORDINARY_LOSS = 5


def render_index(messages: Sequence[Message]) -> str:
    readable, escaped = (json.JSONEncoder(ensure_ascii=safe).encode for safe in (False, True))

    def entry(message: Message) -> str:
        encode = readable if (message.text + message.path).isprintable() else escaped
        anchor, file = encode(message.text), encode(message.path)
        return f'  {{"anchor": {anchor}, "file": {file}, "line": {message.line}}}'

    return "[\n" + ",\n".join(map(entry, messages)) + "\n]\n" if messages else "[]\n"


def parse_index(name: str, text: str) -> list[Message]:
    entries = load(name, text)
    advice = "write it with `pawl anchors index`"
    if not isinstance(entries, list):
        raise CannotCheck(f"{name} is not a JSON array; {advice}")
    for number, entry in enumerate(entries, 1):
        if not (isinstance(entry, dict) and isinstance(entry.get("anchor"), str)):
            raise CannotCheck(f'{name}: entry {number} has no "anchor"; {advice}')
    return [Message(one["anchor"], str(one.get("file", "")), one.get("line", 0)) for one in entries]


def shrinkage(path: str, old: Sequence[Message], new: Sequence[Message]) -> str | None:
    """What to say when an index would lose more than half of its entries."""
    if len(old) - len(new) <= max(len(new), _ORDINARY_LOSS):
        return None
    return (
        f"the new index is far smaller than {path} ({len(new):,} against {len(old):,} messages),"
        " which is likely a fault of extraction, such as a wrong `sources` or `exclude`"
    )
