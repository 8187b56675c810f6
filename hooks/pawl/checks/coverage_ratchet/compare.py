"""Pairs a project's old gates with its new ones, and finds the floors that no gate keeps."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.checks.coverage_ratchet.floor import Floor, Kind, Weakness, weakness
from pawl.checks.coverage_ratchet.layer import COMMAND
from pawl.checks.coverage_ratchet.survey import Survey


class Loss(NamedTuple):
    weakness: Weakness
    old: Floor
    #: What stands in its place, if anything does.
    new: Floor | None = None


Pair = tuple[Floor, Floor | None]


def by_key(floors: Iterable[Floor]) -> dict[tuple[str, str], list[Floor]]:
    grouped = defaultdict[tuple[str, str], list[Floor]](list)
    for floor in floors:
        grouped[floor.key].append(floor)
    return grouped


def strictest_first(floors: Iterable[Floor]) -> list[Floor]:
    return sorted(floors, key=lambda f: (f.enforces, f.least_passing, bool(f.on)), reverse=True)


def _pairs(old: Sequence[Floor], new: Sequence[Floor]) -> tuple[list[Pair], list[Floor]]:
    """Each old gate with the new one that it became, if any, and the new ones left over."""
    pairs: list[Pair] = []
    old, new = strictest_first(old), strictest_first(new)
    for identity in (_as_written, _reworded, _moved, _rewritten):
        waiting = defaultdict[object, list[Floor]](list)
        for floor in reversed(new):
            waiting[identity(floor) or id(floor)].append(floor)
        tried = [(f, same.pop() if (same := waiting.get(identity(f))) else None) for f in old]
        pairs += (pair for pair in tried if pair[1])
        old = [floor for floor, successor in tried if not successor]
        new = strictest_first(floor for floors in waiting.values() for floor in floors)
    return pairs + [(floor, None) for floor in old], new


def _as_written(floor: Floor) -> object:
    return floor.gate


def _reworded(floor: Floor) -> object:
    gate = floor.gate
    return (gate.path, gate.subject, _is_incidental(floor)) if gate.is_command else None


def _moved(floor: Floor) -> object:
    return floor.gate.subject if floor.is_own and floor.enforces else None


def _rewritten(floor: Floor) -> object:
    return floor.gate.path if floor.is_own and floor.gate.is_command else None


def _distinct(floors: Iterable[Floor]) -> list[Floor]:
    """One of each kind, which keeps a file of thousands of gates from taking quadratic time."""

    def kind(floor: Floor) -> object:
        switches = (floor.is_own, not floor.off, not floor.on)
        return floor.gate._replace(words=()), switches, floor.value.text, floor.least_passing

    return strictest_first({kind(floor): floor for floor in floors}.values())


class Comparison:
    """The gates of one scope and metric, before and after."""

    def __init__(
        self, old: Sequence[Floor], new: Sequence[Floor], before: Survey, after: Survey
    ) -> None:
        self._before = before
        self._after = after
        self._new = new
        self._pairs, unpaired = _pairs(old, new)
        #: The gates that are new, or that enforced nothing before.
        self._added = unpaired + [new for old, new in self._pairs if new and not old.enforces]
        self._added_kinds = _distinct(self._added)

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
        if new.tool is not old.tool and not self._after.layers(new.tool, new.directory, COMMAND):
            return False  # How the new runner is started cannot be seen.
        was_command = self._before.commands(old.tool, old.on.path)
        return not was_command or bool(self._after.commands(new.tool, old.on.path))

    def _is_kept(self, old: Floor, heirs: Iterable[Floor]) -> bool:
        return any(self._keeps(old, heir) for heir in heirs)

    def _weakened(self, old: Floor, new: Floor) -> Loss | None:
        """The same gate is weaker. That is no loss only when another has taken over its work."""
        how = weakness(old, new)
        is_unasked = how is None
        if not old.gate.is_command:
            is_off = is_unasked or how is Weakness.OFF
            heirs = [f for f in self._new if f.gate.is_command and (f.is_own or is_off)]
        elif is_unasked or _is_incidental(old):
            heirs = [f for f in _related(old, self._new) if f.gate.is_command or is_unasked]
        else:
            heirs = [f for f in _related(old, self._added) if f.gate.is_command]
        # It may have moved to a file that is read in its place, or that it now refers to.
        if how is Weakness.UNREADABLE or (new.off and not old.gate.is_command):
            heirs += (floor for floor in self._added_kinds if floor.gate.path)
        return None if self._is_kept(old, heirs) else Loss(how or Weakness.OFF, old, new)

    def _vanished(self, old: Floor) -> Loss | None:
        """The gate was rewritten, moved or dropped."""
        if old.gate.is_command and old.kind is Kind.UNREADABLE:
            return None  # It passed on a number from elsewhere, and that may have been 0.
        added = self._added_kinds
        nearby = [floor for floor in added if floor.gate.path == old.gate.path]
        # The configuration does not make up for a command that overrides it.
        heirs = [floor for floor in added if floor.gate.path or not nearby]
        if not (nearby or self._is_stripped(old)):
            heirs += _related(old, self._new)
        if self._is_kept(old, heirs):
            return None
        weaker = [f for f in nearby or added or self._fallbacks(old) if not self._keeps(old, f)]
        if not weaker:
            return Loss(Weakness.GONE, old)
        return Loss(weakness(old, weaker[0]) or Weakness.OFF, old, weaker[0])

    def _is_stripped(self, old: Floor) -> bool:
        """Whether its command is still there, without the flag."""
        commands = self._after.commands(old.tool, old.gate.path)[old.gate.words]
        return old.is_own and commands > sum(f.is_own and f.gate == old.gate for f in self._new)

    def _fallbacks(self, old: Floor) -> list[Floor]:
        """A command falls back to the configuration, and that to flags which came in its place."""
        if old.gate.path:
            return [floor for floor in self._new if not floor.gate.path]
        return [new for was, new in self._pairs if new and new.is_own and not was.is_own]


def _related(old: Floor, floors: Iterable[Floor]) -> Iterator[Floor]:
    """The gates that measure the same as `old`, or a part of it, or more."""
    mine = old.gate.subject
    return (f for f in floors if mine <= f.gate.subject or f.gate.subject <= mine)


def _is_incidental(floor: Floor) -> bool:
    pattern = floor.tool.incidental
    return bool(pattern and re.match(pattern, " ".join(floor.gate.words)))
