"""Compares the home-made floors of two snapshots.

A script can be rewritten in more ways than pawl can read. So a floor that is no longer found is
a loss only when nothing else can be standing in for it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from functools import cached_property

from pawl.checks.coverage_ratchet import files
from pawl.checks.coverage_ratchet.compare import left_with_its_code, paired, strictest_first
from pawl.checks.coverage_ratchet.configuration import Configuration
from pawl.checks.coverage_ratchet.floor import (
    FAILS_NOTHING,
    OVERALL,
    OVERRIDDEN,
    Floor,
    Loss,
    Weakness,
    weakness,
)
from pawl.checks.coverage_ratchet.home_made.script import Script
from pawl.checks.coverage_ratchet.precedence import all_floors
from pawl.checks.coverage_ratchet.tools import SOURCE_ENDINGS
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.paths import lineage

_TOTALS = (OVERALL, "statements and branches")


def measures_the_same(old: Floor, new: Floor) -> bool:
    """Whether one may stand in for the other, although they are different tools'."""
    if old.directory not in lineage(new.directory) and new.directory not in lineage(old.directory):
        return False
    if old.scope or new.scope:
        return bool(old.scope and new.scope)
    return old.measure == new.measure or old.measure in _TOTALS or new.measure in _TOTALS


def _unchanged(floor: Floor) -> object:
    return floor.gate, floor.operands, floor.strength, floor.enforces


def _same_call(floor: Floor) -> object:
    return (floor.gate, floor.operands) if floor.operands else None


def _same_gate_and_number(floor: Floor) -> object:
    return floor.gate, floor.strength, floor.enforces


def _as_written(floor: Floor) -> object:
    return floor.gate.wording


def _same_number(floor: Floor) -> object:
    return (floor.strength, floor.measure, floor.scope) if floor.enforces else None


def _moved(floor: Floor) -> object:
    return floor.gate.words if floor.enforces else None


class HomeMadeComparison:
    def __init__(
        self, before: Configuration, after: Configuration, changed: Collection[str]
    ) -> None:
        self._before = before
        self._after = after
        self._changed = changed
        likenesses = (
            _unchanged,
            _same_call,
            _same_gate_and_number,
            _as_written,
            _same_number,
            _moved,
        )
        self._pairs, self._unpaired = paired(before.home_made, after.home_made, likenesses)
        woken = [now for was, now in self._pairs if now and not was.enforces]
        #: The floors that are new, or that enforced nothing before.
        self.added = [floor for floor in self._unpaired + woken if floor.enforces]
        #: Also those that only changed their name or place, since one may serve several.
        self._arrived = self.added + [
            now for was, now in self._pairs if now and now.enforces and now.gate != was.gate
        ]

    def losses(self) -> Iterator[Loss]:
        for old, new in self._pairs:
            if not old.enforces or (new and new.off and new.off.reason == OVERRIDDEN):
                continue
            loss = self._weakened(old, new) if new else self._vanished(old)
            if loss:
                yield loss
        yield from self._lower_arguments()

    def _weakened(self, old: Floor, new: Floor) -> Loss | None:
        how = weakness(old, new)
        if how is None:
            return None
        if new.off and _is_kept(old, self._arrived):
            return None
        if new.off and new.off.reason == FAILS_NOTHING and _is_kept(old, self._elsewhere(old)):
            return None
        return Loss(how, old, new)

    def _vanished(self, old: Floor) -> Loss | None:
        if old.value.number is None or old.is_guess or self._left(old):
            return None
        if old.value.path not in self._changed and self._after.has("", old.gate.path):
            return None  # Its file is as it was, and the gate may name that in a new way.
        if _is_kept(old, self._arrived) or _is_kept(old, self._elsewhere(old)):
            return None
        if old.scope and not self._is_missed_row(old):
            return None
        if successors := self._successors(old):
            return Loss(weakness(old, successors[0]) or Weakness.GONE, old, successors[0])
        return None if self._is_written_again(old) else Loss(Weakness.GONE, old)

    def _successors(self, old: Floor) -> list[Floor]:
        """What took its place: a new floor in its file, or the default that it overrode."""
        own_file = [new for new in self._unpaired if new.gate.path == old.gate.path]
        script = old.overrides.path if old.overrides else None
        defaults = [new for new in self.added if new.is_default and new.value.path == script]
        candidates = own_file + defaults or self.added
        alike = [
            new for new in candidates if measures_the_same(old, new) and new.scope == old.scope
        ]
        return strictest_first(alike)

    def _left(self, old: Floor) -> bool:
        """Whether the code that it measured is gone."""
        if old.directory and not self._after.code(old.directory, SOURCE_ENDINGS):
            return bool(self._before.code(old.directory, SOURCE_ENDINGS))
        return left_with_its_code(old, self._before, self._after)

    def _elsewhere(self, old: Floor) -> Iterator[Floor]:
        """The floors of other files, of which it may have been a copy."""
        return (new for new in self._all_floors if old.gate.path != new.gate.path)

    @cached_property
    def _all_floors(self) -> list[Floor]:
        return [floor for floor in all_floors(self._after) if floor.enforces]

    def _is_missed_row(self, old: Floor) -> bool:
        """Whether the code that a row named is still there, and now held to less."""
        if not self._after.has(old.directory, old.scope):
            return False
        for new in self._after.home_made:
            is_for_the_whole = new.gate.path == old.gate.path and not new.scope
            if is_for_the_whole and not weakness(old, new):
                return False
        return True

    def _is_written_again(self, old: Floor) -> bool:
        """Whether the change writes the number anew, in a form that pawl does not read."""
        return any(old.number.scaleb(power) in self._numbers_added for power in (-2, 0, 1, 2))

    @cached_property
    def _numbers_added(self) -> set[Decimal]:
        numbers: set[Decimal] = set()
        for path in self._changed:
            if files.is_candidate(path) or files.may_hold_data(path):
                new = _lines(self._after.snapshot, path) - _lines(self._before.snapshot, path)
                written = re.findall(r"(?<![\w.])\d{1,5}(?:\.\d{1,4})?(?![\w.])", "\n".join(new))
                numbers.update(map(Decimal, written))
        return numbers

    def _lower_arguments(self) -> Iterator[Loss]:
        """Calls that took a script's default before, and now give it less."""
        for new in self._unpaired:
            if new.overrides is None or new.off:
                continue
            path, call = new.gate.path, new.gate.words[1]
            old_calls = self._before.contents[path].calls if path in self._before.contents else ()
            had_argument = any(old.gate.words[1:2] == (call,) for old in self._before.home_made)
            is_same_call = 0 < self._after.contents[path].calls.count(call) <= old_calls.count(call)
            default = new._replace(value=new.overrides)
            if is_same_call and not had_argument and default.enforces and weakness(default, new):
                yield Loss(Weakness.LOWER, default, new)


def _is_kept(old: Floor, floors: Iterable[Floor]) -> bool:
    return any(measures_the_same(old, new) and not weakness(old, new) for new in floors)


def _lines(snapshot: Snapshot, path: str) -> Counter[str]:
    """Its lines, less comments and messages."""
    try:
        script = Script(path, snapshot.text(path))
    except CannotCheck:
        return Counter()
    return Counter(map(str.strip, script.lines_of_code()))
