"""YAML, from the parser's events: nothing is constructed, and nothing recurses."""

from __future__ import annotations

import re
from collections.abc import Iterable

import yaml

from pawl.text.config import Document, Malformed, unescaped
from pawl.text.config.value import TABLE, Keys, Value


class _Collection:
    def __init__(self, keys: Keys, is_mapping: bool, anchor: str | None, first: int) -> None:
        self.keys = keys
        self.is_mapping = is_mapping
        self.anchor = anchor
        #: The index of its first value in the document.
        self.first = first
        self.nodes = 0
        self.key = ""


def read(document: Document) -> None:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _walk(document, yaml.parse(document.text, loader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise Malformed(f"it is not valid YAML{where}") from error
    # What a mapping says itself beats what it merges in, wherever the merge stands.
    merged_first = sorted(document.values, key=lambda value: -value.keys.count("<<"))
    unmerged = (_unmerged(value) if "<<" in value.keys else value for value in merged_first)
    document.values = list({value.keys: value for value in unmerged}.values())


def _walk(document: Document, events: Iterable[yaml.Event]) -> None:
    stack = [_Collection((), False, None, 0)]
    anchors: dict[str | None, tuple[int, int, int]] = {}
    for event in events:
        parent, first = stack[-1], len(document.values)
        if isinstance(event, yaml.CollectionEndEvent):
            anchors[stack.pop().anchor] = (parent.first, first, len(parent.keys))
        if not isinstance(event, yaml.NodeEvent):
            continue
        parent.nodes += 1
        if parent.is_mapping and parent.nodes % 2:
            parent.key = getattr(event, "value", "")
            if not isinstance(event, yaml.CollectionStartEvent):
                continue
        key = parent.key if parent.is_mapping else f"#{parent.nodes}"
        keys = (*parent.keys, key) if len(stack) > 1 else ()
        start, end = (mark.index if mark else 0 for mark in (event.start_mark, event.end_mark))
        if isinstance(event, yaml.ScalarEvent):
            _add_scalar(document, keys, start, end, event.style)
            anchors[event.anchor] = (first, first + 1, len(keys))
        elif isinstance(event, yaml.AliasEvent):
            first, last, depth = anchors.get(event.anchor, (0, 0, 0))
            for value in document.values[first:last]:
                document.add(keys + value.keys[depth:], value.start, value.end, value.text)
        else:
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            stack.append(_Collection(keys, is_mapping, event.anchor, first))
            document.add(keys, start, start, TABLE)


def _add_scalar(document: Document, keys: Keys, start: int, end: int, style: str | None) -> None:
    """Keeps the text as long as what is written, so that a flag inside it has a place."""
    if before := re.match(r"(?:[&!]\S*\s+)*(?:[|>].*\n?)?", document.text[start:end]):
        start += before.end()
    if style in ('"', "'"):
        start, end = start + 1, end - 1
    text = document.text[start:end]
    if style != "|":
        text = re.sub(r"(?<!\n)\n(?!\n)", " ", text.replace("\\\n", "  "))
    document.add(keys, start, end, unescaped(text) if style == '"' else text)


def _unmerged(value: Value) -> Value:
    before = ("", *value.keys)
    return value.at(
        *(
            key
            for previous, key in zip(before, value.keys, strict=False)
            if key != "<<" and not (previous == "<<" and key.startswith("#"))
        )
    )
