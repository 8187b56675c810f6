"""Pairs a project's old gates with its new ones, and finds the floors that no gate keeps."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.checks.coverage_ratchet.floor import Floor, Gate, Weakness, weakness
from pawl.checks.coverage_ratchet.survey import Survey


class Loss(NamedTuple):
    weakness: Weakness
    old: Floor
    #: What stands in its place, if anything does.
    new: Floor | None = None


def by_key(floors: Iterable[Floor]) -> dict[tuple[str, str], list[Floor]]:
    grouped = defaultdict[tuple[str, str], list[Floor]](list)
    for floor in floors:
        grouped[floor.key].append(floor)
    return grouped


def strictest_first(floors: Iterable[Floor]) -> list[Floor]:
    return sorted(floors, key=lambda f: (f.enforces, f.least_passing, bool(f.on)), reverse=True)


class Comparison:
    """The gates of one scope and metric, before and after."""

    def __init__(
        self, old: Sequence[Floor], new: Sequence[Floor], before: Survey, after: Survey
    ) -> None:
        self._before = before
        self._after = after
        self._new = strictest_first(new)
        waiting = defaultdict[Gate, list[Floor]](list)
        for floor in reversed(self._new):
            waiting[floor.gate].append(floor)
        self._pairs = [
            (floor, waiting[floor.gate].pop() if waiting[floor.gate] else None)
            for floor in strictest_first(old)
        ]
        #: The gates that are new, or that enforced nothing before.
        self._added = [floor for floors in waiting.values() for floor in floors]
        self._added += (new for old, new in self._pairs if new and not old.enforces)

    def losses(self) -> Iterator[Loss]:
        for old, new in self._pairs:
            if old.enforces and not (new and self._keeps(old, new)):
                loss = self._weakened(old, new) if new else self._vanished(old)
                yield from filter(None, [loss])

    def _keeps(self, old: Floor, new: Floor) -> bool:
        return not weakness(old, new) and not self._lost_switch(old, new)

    def _lost_switch(self, old: Floor, new: Floor) -> bool:
        """A command that leaves its file altogether may have gone where pawl cannot see it."""
        if not old.on or new.on:
            return False
        was_command = self._before.commands(old.tool, old.on.path)
        return not was_command or bool(self._after.commands(new.tool, old.on.path))

    def _weakened(self, old: Floor, new: Floor) -> Loss | None:
        """The same gate is weaker. That is no loss only when another has taken over its work."""
        commands = [floor for floor in self._new if floor.gate.is_command]
        how = weakness(old, new)
        if not old.gate.is_command:
            is_off = how in (None, Weakness.OFF) and not new.is_zero
            heirs = [floor for floor in commands if floor.is_own or is_off]
            heirs += [floor for floor in self._added if new.off and floor.gate.path]
        elif how is None or _is_incidental(old):
            heirs = [floor for floor in self._new if floor.gate.overlaps(old.gate)]
            heirs = [floor for floor in heirs if floor.gate.is_command or how is None]
        else:
            heirs = [f for f in self._added if f.gate.is_command and f.gate.overlaps(old.gate)]
        if how is Weakness.UNREADABLE:  # It may now be read from where it has moved to.
            heirs += (floor for floor in self._added if floor.gate.path)
        if any(self._keeps(old, heir) for heir in heirs):
            return None
        return Loss(how or Weakness.OFF, old, new)

    def _vanished(self, old: Floor) -> Loss | None:
        """The gate was reworded, moved or dropped."""
        added = strictest_first(self._added)
        nearby = [floor for floor in added if floor.gate.path == old.gate.path]
        related = [floor for floor in self._new if floor.gate.overlaps(old.gate)]
        commands = self._after.commands(old.tool, old.gate.path)
        is_stripped = old.is_own and any(one.words == old.gate.words for one in commands)
        if nearby:  # The configuration does not make up for a command that overrides it.
            heirs = [floor for floor in added if floor.gate.path]
        else:
            heirs = added if is_stripped else added + related
        if any(self._keeps(old, heir) for heir in heirs):
            return None
        weaker = [new for new in nearby or added or related if not self._keeps(old, new)]
        if not weaker:
            return Loss(Weakness.GONE, old)
        return Loss(weakness(old, weaker[0]) or Weakness.OFF, old, weaker[0])


def _is_incidental(floor: Floor) -> bool:
    pattern = floor.tool.incidental
    return bool(pattern and re.match(pattern, " ".join(floor.gate.words)))
