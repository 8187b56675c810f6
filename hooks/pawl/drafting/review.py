"""Holds a model's draft to the contract. Nothing in a draft is ever run."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from pawl.checks.error_anchors.json_rows import ANCHOR_KEY, elements, load
from pawl.checks.error_anchors.quotes import ANGLED_NAME
from pawl.checks.error_anchors.templates import HOLE, template
from pawl.errors import CannotCheck
from pawl.formats.text import Lines

KEYS = ("symptom", ANCHOR_KEY, "likely_causes", "verify_command", "remedy")
MAX_CAUSES = 3
CAUSE_PREFIX = "hypothesis: "


class Review(NamedTuple):
    rows: list[dict[str, Any]]
    drop_log: list[dict[str, Any]]
    #: The rows that lack a field, each with its place. They make the draft malformed.
    faults: list[str]


def _as_indexed(anchor: str) -> str:
    return re.sub(r"\$\{[^{}]*\}", HOLE, template(anchor))


def anchor_key(anchor: str) -> str:
    """An anchor with its holes written one way, whichever way a model or a language wrote them."""
    return re.sub(ANGLED_NAME, HOLE, _as_indexed(anchor))


def review(name: str, text: str, anchors: Iterable[str]) -> Review:
    """`text` is the draft, which comes from the file `name`."""
    lines = Lines(text)

    def place(offset: int) -> str:
        return "{}:{}:{}".format(name, *lines.position(offset))

    if not isinstance(load(name, text), list):
        start = len(text) - len(text.lstrip())
        raise CannotCheck(f"{place(start)}: a draft is a JSON array of rows; put them inside [ ]")
    # In a message, `<html>` is text. Only a draft may write a hole that way.
    known = set(map(_as_indexed, anchors))
    result = Review([], [], [])
    for number, (row, start, _) in enumerate(elements(text), 1):
        if not isinstance(row, dict):
            raise CannotCheck(f"{place(start)}: row {number} is not a JSON object; correct it")
        if missing := [key for key in KEYS if key not in row]:
            result.drop_log.append({"reason": "missing-fields", "keys": missing, "row": row})
            fault = f"row {number} lacks {', '.join(missing)}; add what is missing"
            result.faults.append(f"{place(start)}: {fault}")
        elif objection := _objection(row, known):
            result.drop_log.append({**objection, "row": row})
        else:
            result.rows.append(row)
    return result


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _objection(row: dict[str, Any], known: set[str]) -> dict[str, Any] | None:
    """The first rule that a row with every field breaks."""
    anchor, causes = row[ANCHOR_KEY], row["likely_causes"]
    if not (_is_text(anchor) and known & {anchor_key(anchor), _as_indexed(anchor)}):
        return {"reason": "anchor-not-found"}
    if row["remedy"] is not None:
        return {"reason": "remedy-must-be-null"}
    if extra := [key for key in row if key not in KEYS]:
        return {"reason": "unexpected-fields", "keys": extra}
    valid = {key: _is_text(row[key]) for key in ("symptom", "verify_command")}
    valid["likely_causes"] = isinstance(causes, list) and all(map(_is_text, causes))
    if invalid := [key for key, is_valid in valid.items() if not is_valid]:
        return {"reason": "invalid-fields", "keys": invalid}
    if len(causes) > MAX_CAUSES:
        return {"reason": "too-many-causes"}
    if not all(cause.startswith(CAUSE_PREFIX) for cause in causes):
        return {"reason": "cause-must-be-hypothesis"}
    return None
