"""Raises floors to what a report measures, changing nothing but the numbers."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from pawl.checks.coverage_ratchet.floor import Floor, Kind
from pawl.checks.coverage_ratchet.value import Value
from pawl.coverage.matching import Matching
from pawl.coverage.report import Count
from pawl.errors import CannotCheck
from pawl.formats.text import Lines
from pawl.snapshots.snapshot import Snapshot
from pawl.support import files


class Step(NamedTuple):
    """What happens to one written number."""

    floor: Floor
    #: The new number, or else why it stays.
    text: str = ""
    reason: str = ""
    measured: Count | None = None
    strength: Decimal = Decimal()


def plan(floors: Sequence[Floor], matching: Matching, margin: Fraction) -> list[Step]:
    """A number that several floors share rises only as far as all of them allow."""
    sharing = defaultdict[tuple[str, int], list[Floor]](list)
    for floor in floors:
        sharing[floor.value.path, floor.value.start].append(floor)
    steps = []
    for _, sharers in sorted(sharing.items(), key=lambda item: item[0]):
        if any(map(matching.speaks_for, sharers)):
            active = [floor for floor in sharers if not floor.off] or sharers
            proposed = (_step(floor, matching.measured(floor), margin) for floor in active)
            steps.append(min(proposed, key=lambda step: (bool(step.text), step.strength)))
    return steps


def _step(floor: Floor, measured: Count | str, margin: Fraction) -> Step:
    if floor.off:
        return Step(floor, reason=f"it is {floor.off.reason}")
    if isinstance(measured, str):
        return Step(floor, reason=measured)
    if not (floor.value.is_written and floor.value.digits):
        return Step(floor, reason="its number is not written here")
    if floor.is_exact:
        return Step(floor, reason="it must equal the total")
    if floor.kind is Kind.MOST:
        strength, is_higher = Decimal(-measured.missed), measured.missed < abs(floor.number)
        # To Jest, 0 is no limit.
        text = str((-measured.missed or 100) if floor.tool.negatives else measured.missed)
    else:
        strength = Decimal(_whole_percent(floor, measured, margin))
        is_higher = strength > floor.number
        text = f"{strength / 100:.2f}" if floor.is_ratio else str(strength)
    if not is_higher:
        return Step(floor, reason="it is as high as the report allows", measured=measured)
    return Step(floor, text, measured=measured, strength=strength)


def _whole_percent(floor: Floor, measured: Count, margin: Fraction) -> int:
    whole = math.floor(measured.percent - margin)
    # In floating point, 29 of 100 is 28.999...
    may_fall_short = floor.tool.inexact and whole == measured.percent and whole < 100
    return whole - 1 if may_fall_short else whole


def apply(steps: Sequence[Step], tree: Snapshot) -> None:
    """Every file is worked out before any is written."""
    edits = defaultdict[str, list[tuple[Value, str]]](list)
    for step in steps:
        if step.text and (digits := step.floor.value.digits):
            edits[digits.path].append((digits, step.text))
    root = tree.repository.root
    written = {
        files.inside(root, path): files.edited(
            tree.read(path), partial(_replaced, Lines(tree.text(path)), numbers)
        )
        for path, numbers in edits.items()
    }
    for path, data in written.items():
        files.replace(path, data)


def _replaced(lines: Lines, numbers: list[tuple[Value, str]], text: str) -> str:
    rows = text.split("\n")
    for old, new in sorted(numbers, key=lambda edit: -edit[0].start):
        line, column = lines.position(old.start)
        before, rest = rows[line - 1][: column - 1], rows[line - 1][column - 1 :]
        if not rest.startswith(old.text):
            raise CannotCheck(
                f"{old.path}:{line}: cannot place {old.text}; set it to {new} by hand"
            )
        rows[line - 1] = before + new + rest[len(old.text) :]
    return "\n".join(rows)
