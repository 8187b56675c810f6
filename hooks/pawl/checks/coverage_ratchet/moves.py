"""The losses of one family of tools, once floors that followed their code are accounted for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from pawl.checks.coverage_ratchet.candidates import syntax_of
from pawl.checks.coverage_ratchet.compare import Comparison, Loss, by_key
from pawl.checks.coverage_ratchet.effective import floors_of
from pawl.checks.coverage_ratchet.floor import Floor, Kind, weakness
from pawl.checks.coverage_ratchet.scopes import carve_outs, is_scope_settled
from pawl.checks.coverage_ratchet.survey import Survey, lineage
from pawl.checks.coverage_ratchet.tools import TOOLS
from pawl.checks.coverage_ratchet.tools.tool import Tool
from pawl.errors import CannotCheck

_ANY_SOURCE = tuple({ending for tool in TOOLS.values() for ending in tool.endings})
_FILES_SAMPLED = 20


class Family:
    def __init__(self, tools: Sequence[Tool], before: Survey, after: Survey) -> None:
        self._before = before
        self._after = after
        self._endings = tools[0].endings or _ANY_SOURCE
        directories = sorted(before.directories(tools) | after.directories(tools))
        self._old, self._new = (
            {one: floors_of(side, tools, one) for one in directories if not one or side.files(one)}
            for side in (before, after)
        )

    @cached_property
    def added(self) -> list[Floor]:
        """The floors whose gates had none before."""
        known = {_identity(f) for floors in self._old.values() for f in floors if f.enforces}
        new = (floor for floors in self._new.values() for floor in floors)
        return [floor for floor in new if floor.enforces and _identity(floor) not in known]

    def losses(self) -> Iterator[Loss]:
        for directory, old in self._old.items():
            if not any(floor.enforces for floor in old):
                continue
            successor = self._successor(directory)
            if successor == directory and self._has_left(directory):
                continue
            new = self._new.get(successor, [])
            sides = (self._before, self._after)
            new_by_key = by_key(new)
            for key, floors in by_key(old).items():
                for loss in Comparison(floors, new_by_key.get(key, []), *sides).losses():
                    if loss.new or not self._is_settled(loss.old, old, new):
                        yield loss
            yield from carve_outs(old, new, *sides)

    def _is_settled(self, gone: Floor, old: list[Floor], new: list[Floor]) -> bool:
        """Whether a floor that is gone left nothing unguarded."""
        if gone.kind is Kind.CHANGE and gone.value.number is None:
            # `auto` is what the service does unasked, until it is told not to.
            return not any(floor.off and floor.metric == gone.metric for floor in new)
        if gone.scope and is_scope_settled(gone, old, new, self._before, self._after):
            return True
        return any(
            floor.key == gone.key
            and self._took_over(floor.directory, gone.directory)
            and not weakness(gone, floor)
            for floor in self.added
        )

    def _took_over(self, heir: str, directory: str) -> bool:
        """A folder above measures the same code. So may one below, unless it is a new package."""
        if directory not in lineage(heir)[1:]:
            return heir in lineage(directory)[1:]
        return bool(self._before.files(heir)) or not self._sources(self._after, heir)

    def _successor(self, directory: str) -> str:
        """Where the project is now."""
        if self._new.get(directory):
            return directory
        fresh = sorted({f.directory for f in self._fresh})
        scores = {other: self._files_moved(directory, other) for other in fresh}
        if any(scores.values()):
            return max(scores, key=lambda other: scores[other])
        related = [other for other in fresh if self._took_over(other, directory)]
        return related[0] if len(related) == 1 and not self._has_left(directory) else directory

    @cached_property
    def _fresh(self) -> list[Floor]:
        return [f for one, floors in self._new.items() if not self._old.get(one) for f in floors]

    def _files_moved(self, old: str, new: str) -> int:
        """How many files left one directory and turn up, much the same, in the other."""
        left = set(self._before.files(old)) - set(self._after.files(old))
        arrived = set(self._after.files(new)) - set(self._before.files(new))
        # Any two packages have configuration that is alike, so it counts only when there is no code.
        code = [name for name in left if name.endswith(self._endings) and not syntax_of(name)]
        by_name = {name.rpartition("/")[2]: name for name in arrived}
        pairs = [
            (name, name if name in arrived else by_name[name.rpartition("/")[2]])
            for name in sorted(code or left)
            if name.rpartition("/")[2] in by_name
        ]
        moved = 0
        for was, now in pairs[:_FILES_SAMPLED]:
            lines = (_lines(self._before, old, was), _lines(self._after, new, now))
            moved += bool(lines[0]) and 2 * len(lines[0] & lines[1]) >= max(map(len, lines))
        return moved

    def _has_left(self, directory: str) -> bool:
        """Whether the code that a project measured is gone."""
        if directory and not self._after.files(directory):
            return True
        had, has = (self._sources(side, directory) for side in (self._before, self._after))
        return had and not has

    def _sources(self, side: Survey, directory: str) -> bool:
        names = side.files(directory)
        return any(name.endswith(self._endings) and not syntax_of(name) for name in names)


def _identity(floor: Floor) -> object:
    return floor.directory, floor.key, floor.gate


def _lines(side: Survey, directory: str, name: str) -> set[bytes]:
    try:
        return set(side.snapshot.read(f"{directory}/{name}".lstrip("/")).splitlines()) - {b""}
    except CannotCheck:
        return set()
