"""Reads a JSON array of rows, and keeps the place of each."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from pawl.errors import CannotCheck
from pawl.text.lines import Lines

ANCHOR_KEY = "error_anchor"
_BETWEEN = re.compile(r"[\s,]*")
_ANCHOR = re.compile(rf'(?<!\\)"{ANCHOR_KEY}"\s*:\s*("(?>(?:[^"\\]|\\.)*)")?')


def load(name: str, text: str) -> Any:
    def refuse(constant: str) -> None:
        raise json.JSONDecodeError(f"{constant} is not a JSON value", text, text.find(constant))

    try:
        return json.loads(text, parse_constant=refuse)
    except json.JSONDecodeError as error:
        place = f"{name}:{error.lineno}:{error.colno}"
        seen = text[error.pos : error.pos + 20].partition("\n")[0]
        cause = f"{error.msg.removesuffix(' at')} at {repr(seen) if seen else 'the end'}"
        raise CannotCheck(f"{place}: not valid JSON ({cause}); correct it") from error
    except (RecursionError, ValueError) as error:
        raise CannotCheck(f"{name}: the JSON is nested too deeply or too large; trim it") from error


def elements(text: str) -> Iterator[tuple[Any, int, int]]:
    """Each element of a valid JSON array, with the offsets of its start and its end."""
    decoder, end = json.JSONDecoder(), text.index("[") + 1
    while (gap := _BETWEEN.match(text, end)) and text[gap.end()] != "]":
        value, end = decoder.raw_decode(text, gap.end())
        yield value, gap.end(), end


def json_rows(path: str, text: str) -> list[tuple[str, tuple[str, ...], int, int, int]]:
    if f'"{ANCHOR_KEY}"' not in text or not isinstance(load(path, text), list):
        return []
    lines, found = Lines(text), []
    for row, start, end in elements(text):
        if isinstance(row, dict) and ANCHOR_KEY in row:
            quote = " ".join(row[ANCHOR_KEY].split()) if isinstance(row[ANCHOR_KEY], str) else ""
            key = _ANCHOR.search(text, start, end)
            first, last = key.span(1 if key[1] else 0) if key else (start, start + 1)
            around = () if quote else tuple(map(str, row.values()))
            found.append((quote, around, *lines.position(first), lines.position(last)[1]))
    return found
