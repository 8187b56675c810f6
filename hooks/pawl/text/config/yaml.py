"""YAML, from the parser's events: nothing is constructed, and nothing recurses."""

from __future__ import annotations

import re
from collections.abc import Iterable

import yaml

from pawl.text.config import PAD, TABLE, ConfigFile, Keys, Malformed, Value, unescaped

_MERGE = "<<"
# An anchor, a tag, or the first line of a block scalar.
_BEFORE_THE_TEXT = re.compile(r"(?:[&!]\S*\s+)*(?:[|>].*\n?)?")


def read(document: ConfigFile) -> None:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        _EventReader(document).read(yaml.parse(document.text, loader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise Malformed(f"it is not valid YAML{where}") from error
    if _MERGE in document.text:
        document.values = _merged(document.values)


class _Collection:
    """A mapping or a list that has not ended yet."""

    def __init__(self, keys: Keys, event: yaml.CollectionStartEvent, index: int) -> None:
        self.keys = keys
        self.is_mapping = isinstance(event, yaml.MappingStartEvent)
        self.anchor = event.anchor
        #: Where its own value is among the document's.
        self.index = index
        self.nodes_seen = 0
        self.last_key = ""


class _EventReader:
    def __init__(self, document: ConfigFile) -> None:
        self._document = document
        self._open: list[_Collection] = []
        #: For each anchor, the range of the document's values that it names.
        self._anchors: dict[str | None, slice] = {}
        self._end_of_last_node = 0

    def read(self, events: Iterable[yaml.Event]) -> None:
        for event in events:
            if isinstance(event, yaml.CollectionEndEvent):
                self._close(event)
            elif isinstance(event, yaml.NodeEvent):
                self._end_of_last_node = _span(event)[1]
                keys = self._next_keys(event)
                if keys is not None:
                    self._add(keys, event)

    def _next_keys(self, event: yaml.NodeEvent) -> Keys | None:
        """The keys of the node. None when it is itself a key."""
        if not self._open:
            return ()
        parent = self._open[-1]
        position = parent.nodes_seen
        parent.nodes_seen += 1
        if not parent.is_mapping:
            return (*parent.keys, f"#{position}")
        if position % 2 == 0:
            parent.last_key = getattr(event, "value", "")
            if not isinstance(event, yaml.CollectionStartEvent):
                return None
        return (*parent.keys, parent.last_key)

    def _add(self, keys: Keys, event: yaml.NodeEvent) -> None:
        document = self._document
        index = len(document.values)
        start, end = _span(event)
        if isinstance(event, yaml.ScalarEvent):
            _add_scalar(document, keys, start, end, event.style)
            self._anchors[event.anchor] = slice(index, index + 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            self._open.append(_Collection(keys, event, index))
            document.add(keys, start, start, TABLE)
        elif event.anchor in self._anchors:
            originals = document.values[self._anchors[event.anchor]]
            depth = len(originals[0].keys)
            for value in originals:
                document.add(keys + value.keys[depth:], value.start, value.end, value.text)

    def _close(self, event: yaml.CollectionEndEvent) -> None:
        start, end = _span(event)
        if end > start:  # A closing bracket. An indented collection ends with its last node.
            self._end_of_last_node = end
        values = self._document.values
        closed = self._open.pop()
        values[closed.index] = values[closed.index]._replace(end=self._end_of_last_node)
        self._anchors[closed.anchor] = slice(closed.index, len(values))


def _span(event: yaml.Event) -> tuple[int, int]:
    assert event.start_mark and event.end_mark
    return event.start_mark.index, event.end_mark.index


def _add_scalar(document: ConfigFile, keys: Keys, start: int, end: int, style: str | None) -> None:
    """Keeps the text as long as what is written, so that a word inside it has a place."""
    if before := _BEFORE_THE_TEXT.match(document.text, start, end):
        start = before.end()
    if style in ('"', "'"):
        start, end = start + 1, end - 1
    text = document.text[start:end]
    if style != "|":  # Every other style folds its lines into one.
        text = re.sub(r"(?<!\n)\n(?!\n)", " ", text.replace("\\\n", "  "))
    if style == '"':
        text = unescaped(text)
    elif style == "'":
        text = text.replace("''", f"{PAD}'")
    document.add(keys, start, end, text)


def _merged(values: list[Value]) -> list[Value]:
    """Applies `<<`. What a mapping says itself beats what it merges in, wherever that stands."""
    by_keys: dict[Keys, Value] = {}
    for value in sorted(values, key=lambda value: value.keys.count(_MERGE)):
        keys = _without_merges(value.keys)
        by_keys.setdefault(keys, value.at(*keys))
    return list(by_keys.values())


def _without_merges(keys: Keys) -> Keys:
    kept = []
    previous = ""
    for key in keys:
        is_in_list_of_merges = previous == _MERGE and key.startswith("#")
        if key != _MERGE and not is_in_list_of_merges:
            kept.append(key)
        previous = key
    return tuple(kept)
