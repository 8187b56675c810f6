"""Pairs a project's old gates with its new ones, and finds the floors that no gate keeps."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from pawl.checks.coverage_ratchet.configuration import Configuration
from pawl.checks.coverage_ratchet.floor import FORGIVEN, Bound, Floor, Loss, Off, Weakness, weakness
from pawl.checks.coverage_ratchet.layers import COMMAND
from pawl.checks.coverage_ratchet.tools import TOOLS
from pawl.text.paths import lineage

Pair = tuple[Floor, Floor | None]
#: Gives equal values for an old gate and the new one that it became. None pairs with nothing.
Likeness = Callable[[Floor], object]
_TRUNKS = {"main", "master"}


def by_key(floors: Iterable[Floor]) -> dict[tuple[str, str], list[Floor]]:
    grouped = defaultdict[tuple[str, str], list[Floor]](list)
    for floor in floors:
        grouped[floor.key].append(floor)
    return grouped


def strictest_first(floors: Iterable[Floor]) -> list[Floor]:
    return sorted(floors, key=_strictness, reverse=True)


def _strictness(floor: Floor) -> tuple[object, ...]:
    return floor.enforces, floor.least_passing, bool(floor.on), not floor.only


def paired(
    old: Sequence[Floor], new: Sequence[Floor], likenesses: Iterable[Likeness]
) -> tuple[list[Pair], list[Floor]]:
    """Each old floor with the new one that it became, if any, and the new ones left over."""
    pairs: list[Pair] = []
    old, new = strictest_first(old), strictest_first(new)
    for likeness in likenesses:
        waiting = defaultdict[object, list[Floor]](list)
        for floor in reversed(new):
            waiting[likeness(floor)].append(floor)
        unpaired = []
        for floor in old:
            alike = waiting.get(likeness(floor)) if likeness(floor) is not None else None
            if alike:
                pairs.append((floor, alike.pop()))
            else:
                unpaired.append(floor)
        old = unpaired
        new = strictest_first(floor for floors in waiting.values() for floor in floors)
    return pairs + [(floor, None) for floor in old], new


def _unchanged(floor: Floor) -> object:
    return floor.gate, floor.tool.name, floor.least_passing, floor.enforces


def _as_written(floor: Floor) -> object:
    return floor.gate.wording


def _reworded(floor: Floor) -> object:
    gate = floor.gate
    return (gate.path, gate.subject, _is_incidental(floor)) if gate.is_command else None


def _moved(floor: Floor) -> object:
    return floor.gate.subject if floor.is_own and floor.enforces else None


def _rewritten(floor: Floor) -> object:
    return floor.gate.path if floor.is_own and floor.gate.is_command else None


def _is_incidental(floor: Floor) -> bool:
    """Whether its command is run for another purpose, and gates only as a side effect."""
    pattern = floor.tool.incidental
    return bool(pattern and re.match(pattern, " ".join(floor.gate.words)))


def _related(old: Floor, floors: Iterable[Floor]) -> Iterator[Floor]:
    """The gates that measure the same as `old`, or a part of it, or more."""
    mine = old.gate.subject
    return (new for new in floors if mine <= new.gate.subject or new.gate.subject <= mine)


def _one_of_each_kind(floors: Iterable[Floor]) -> list[Floor]:
    """This keeps a file of thousands of gates from taking quadratic time."""
    kinds = {}
    for floor in floors:
        switches = (floor.is_own, floor.gate.is_command, not floor.off, not floor.on)
        kinds[floor.gate.path, switches, floor.value.text, floor.least_passing] = floor
    return strictest_first(kinds.values())


class Comparison:
    """The gates of one scope and metric, before and after."""

    def __init__(
        self,
        old: Sequence[Floor],
        new: Sequence[Floor],
        before: Configuration,
        after: Configuration,
    ) -> None:
        self._before = before
        self._after = after
        self._new = new
        likenesses = (_unchanged, _as_written, _reworded, _moved, _rewritten)
        self._pairs, unpaired = paired(old, new, likenesses)
        woken = [now for was, now in self._pairs if now and now.enforces and not was.enforces]
        #: The gates that are new, or that enforced nothing before.
        self._added = _one_of_each_kind(unpaired + woken)

    def losses(self) -> Iterator[Loss]:
        for old, new in self._pairs:
            if not old.enforces or (new and self._keeps(old, new)):
                continue
            loss = self._weakened(old, new) if new else self._vanished(old)
            if loss:
                yield loss

    def _keeps(self, old: Floor, new: Floor) -> bool:
        if weakness(old, new) or self._is_narrowed(old, new):
            return False
        return not self._lost_switch(old, new) and not self._lost_command(old, new)

    def _is_kept(self, old: Floor, replacements: Iterable[Floor]) -> bool:
        return any(self._keeps(old, new) for new in replacements if _may_replace(old, new))

    def _is_narrowed(self, old: Floor, new: Floor) -> bool:
        """Whether it applies to fewer of the paths, or of the branches that matter."""
        was, now = _limited_to(old, "branches"), _limited_to(new, "branches")
        if now and (not was or (was & _TRUNKS and not now & _TRUNKS)):
            return True
        was, now = _limited_to(old, "paths"), _limited_to(new, "paths")
        dropped = [path for path in was if not path.startswith(tuple(now))]
        return bool(now) and (not was or any(self._after.has("", path) for path in dropped))

    def _lost_switch(self, old: Floor, new: Floor) -> bool:
        """A command that leaves its file altogether may have gone where pawl cannot see it."""
        if not old.on or new.on:
            return False
        if new.tool is not old.tool and not self._after.layers(new.tool, new.directory, COMMAND):
            return False  # How the new runner is started cannot be seen.
        if self._before.commands(old.tool, old.on.path):
            return bool(self._after.commands(new.tool, old.on.path))
        return not self._after.is_asked_by_program(new.tool)

    def _lost_command(self, old: Floor, new: Floor) -> bool:
        """nyc and c8 check nothing unless a command runs the tests through them."""
        if not old.tool.rival or new.gate.is_command:
            return False
        return _is_run(self._before, old) and not _is_run(self._after, new)

    def _weakened(self, old: Floor, new: Floor) -> Loss | None:
        """The same gate is weaker. That is no loss only when another has taken over its work."""
        how = weakness(old, new)
        if old.gate.is_command:
            replacements = self._in_place_of_command(old, new, how)
        else:
            is_off = how in (None, Weakness.OFF, Weakness.GONE)
            commands = [floor for floor in self._new if floor.gate.is_command]
            replacements = commands if is_off else [floor for floor in commands if floor.is_own]
        # It may have moved to a file that is read in its place, or that it now refers to.
        if how is Weakness.UNREADABLE or (new.off and not old.gate.is_command):
            replacements += (floor for floor in self._added if floor.gate.path)
        return None if self._is_kept(old, replacements) else self._loss(old, new)

    def _in_place_of_command(self, old: Floor, new: Floor, how: Weakness | None) -> list[Floor]:
        if how is None:  # It only stopped asking for coverage, which any other gate may do.
            return list(_related(old, self._new))
        others = self._new if _is_incidental(old) else self._added
        replacements = [floor for floor in _related(old, others) if floor.gate.is_command]
        if new.off and new.off.reason == FORGIVEN:  # Another command of its task may still fail.
            for floor in self._new:
                is_in_task = (floor.gate.path, floor.gate.task) == (old.gate.path, old.gate.task)
                if is_in_task and floor.place == old.place:
                    replacements.append(floor)
        return replacements

    def _loss(self, old: Floor, new: Floor) -> Loss:
        how = weakness(old, new)
        if how is None and self._is_narrowed(old, new):
            return Loss(Weakness.LOOSER, old, new)
        if how is None and self._lost_command(old, new):
            new = new._replace(off=Off(f"not checked, since no command runs {old.tool.name}"))
        return Loss(how or Weakness.OFF, old, new)

    def _vanished(self, old: Floor) -> Loss | None:
        """The gate was rewritten, moved or dropped."""
        if old.gate.is_command and old.bound is Bound.UNREADABLE:
            return None  # It passed on a number from elsewhere, and that may have been 0.
        if old.gate.is_command and left_with_its_code(old, self._before, self._after):
            return None
        added = self._added
        nearby = [floor for floor in added if floor.gate.path == old.gate.path]
        # The configuration does not make up for a command that overrides it.
        replacements = [floor for floor in added if floor.gate.path or not nearby]
        if not (nearby or self._is_stripped(old)):
            replacements += _related(old, self._new)
        if self._is_kept(old, replacements):
            return None
        for new in nearby or added or self._fallbacks(old):
            # A command that opts out with 0 is not what became of a deleted key.
            opts_out = new.is_zero and new.gate.is_command and not old.gate.is_command
            if _may_replace(old, new) and not opts_out and not self._keeps(old, new):
                return self._loss(old, new)
        return Loss(Weakness.GONE, old)

    def _is_stripped(self, old: Floor) -> bool:
        """Whether its command is still there, without the flag."""
        commands = self._after.commands(old.tool, old.gate.path)[old.gate.words]
        if not (old.is_own and commands):
            return False
        return commands > sum(
            new.is_own and new.gate.wording == old.gate.wording for new in self._new
        )

    def _fallbacks(self, old: Floor) -> list[Floor]:
        """A command falls back to the configuration, and that to flags which came in its place."""
        if old.gate.path:
            return [floor for floor in self._new if not floor.gate.path]
        return [new for was, new in self._pairs if new and new.is_own and not was.is_own]


def _limited_to(floor: Floor, kind: str) -> set[str]:
    """Its branches, or its paths up to any wildcard."""
    entries = [value.plain for value in floor.only if value.keys[-1] == kind]
    return {entry.partition("*")[0].rstrip("/") for entry in entries}


def _may_replace(old: Floor, new: Floor) -> bool:
    """A Jest or Vitest file that nothing names or imports takes over from no working gate."""
    return not (new.tool.extras_need_naming and _is_extra_file(new)) or _is_extra_file(old)


def _is_extra_file(floor: Floor) -> bool:
    return bool(floor.gate.path) and not floor.gate.is_command


def _is_run(configuration: Configuration, floor: Floor) -> bool:
    for tool in (floor.tool, TOOLS[floor.tool.rival]):
        if any(configuration.layers(tool, one, COMMAND) for one in lineage(floor.directory)):
            return True
    return False


def left_with_its_code(old: Floor, before: Configuration, after: Configuration) -> bool:
    """Whether all the files and folders that its gate named are gone."""
    names = [name.removesuffix("/...") for name in old.gate.subject if name]
    named = [name for name in names if before.has(old.directory, name)]
    return bool(named) and not any(after.has(old.directory, name) for name in named)
