"""The losses of one family of tools, once floors that followed their code are accounted for."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from pawl.checks.coverage_ratchet.compare import Comparison, Loss, by_key
from pawl.checks.coverage_ratchet.effective import floors_of
from pawl.checks.coverage_ratchet.floor import Floor, Kind, weakness
from pawl.checks.coverage_ratchet.scopes import Scopes
from pawl.checks.coverage_ratchet.survey import Survey
from pawl.checks.coverage_ratchet.tools import SOURCE_ENDINGS
from pawl.checks.coverage_ratchet.tools.tool import Tool
from pawl.errors import CannotCheck
from pawl.text.paths import folder_of, lineage, name_of

_FILES_SAMPLED = 20


class Family:
    def __init__(self, tools: Sequence[Tool], before: Survey, after: Survey) -> None:
        self._before = before
        self._after = after
        self._endings = tools[0].endings or SOURCE_ENDINGS
        directories = sorted(before.directories(tools) | after.directories(tools))
        self._old, self._new = (
            {one: floors_of(side, tools, one) for one in directories if side.has_directory(one)}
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
            if successor is None:
                continue
            new = self._new.get(successor, [])
            sides = (self._before, self._after)
            new_by_key, scopes = by_key(new), Scopes(old, new, *sides)
            for key, floors in by_key(old).items():
                for loss in Comparison(floors, new_by_key.get(key, []), *sides).losses():
                    if loss.new or not self._is_settled(loss.old, new, scopes):
                        yield loss
            yield from scopes.carve_outs()

    def _is_settled(self, gone: Floor, new: list[Floor], scopes: Scopes) -> bool:
        """Whether a floor that is gone left nothing unguarded."""
        if gone.value.path in self._after.faults:
            return False
        is_auto = gone.kind is Kind.CHANGE and gone.value.number is None
        if is_auto and (gone.metric == "patch" or not gone.value.is_written):
            # That is what Codecov does unasked, until it is told not to.
            return not any(floor.off and floor.metric == gone.metric for floor in new)
        if gone.scope and scopes.is_settled(gone):
            return True
        return any(
            self._took_over(floor.directory, gone.directory) and not weakness(gone, floor)
            for floor in self._added_by_key.get(gone.key, ())
        )

    @cached_property
    def _added_by_key(self) -> dict[tuple[str, str], list[Floor]]:
        return by_key(self.added)

    def _took_over(self, heir: str, directory: str) -> bool:
        """A folder above measures the same code. So may one below, unless it is a new package."""
        if directory not in lineage(heir)[1:]:
            return heir in lineage(directory)[1:]
        return bool(self._before.files(heir)) or not self._after.code(heir, self._endings)

    def _successor(self, directory: str) -> str | None:
        """Where the project is now. None when it left with its code."""
        if self._new.get(directory):
            return directory
        had, has = (side.code(directory, self._endings) for side in (self._before, self._after))
        has_left = (had and not has) or not self._after.has_directory(directory)
        moved_to = self._destination(directory, had or self._before.files(directory))
        if moved_to in self._fresh:
            return moved_to
        if has_left:
            is_unguarded = moved_to is not None and not any(map(self._new.get, lineage(moved_to)))
            return directory if is_unguarded and not self._before.files(moved_to or "") else None
        related = [other for other in self._fresh if self._took_over(other, directory)]
        return related[0] if len(related) == 1 else directory

    def _destination(self, directory: str, names: list[str]) -> str | None:
        """The directory in which most of the files that left turn up, much the same."""
        left = sorted(set(names) - set(self._after.files(directory)))[:_FILES_SAMPLED]
        votes = Counter[str]()
        for name in left:
            source = posixpath.join(directory, name)
            was = _lines(self._before, source)
            same = self._arrived.get(self._before.snapshot.content_id(source) or "")
            for path in (same or self._arrived.get(name_of(name), []))[:_FILES_SAMPLED]:
                now = _lines(self._after, path)
                if 2 * len(was & now) >= max(len(was), len(now)):
                    homes = lineage(folder_of(path))
                    in_place = path.removesuffix(name).rstrip("/")
                    votes[next(h for h in homes if h in (in_place, "") or self._new.get(h))] += 1
        return next((home for home, n in votes.most_common(1) if 2 * n >= len(left)), None)

    @cached_property
    def _fresh(self) -> set[str]:
        """The projects that had no floors before."""
        return {one for one, floors in self._new.items() if floors and not self._old.get(one)}

    @cached_property
    def _arrived(self) -> dict[str, list[str]]:
        """The new files, by name and by content id."""
        arrived = defaultdict[str, list[str]](list)
        for path in sorted(set(self._after.files("")) - set(self._before.files(""))):
            for key in filter(None, (name_of(path), self._after.snapshot.content_id(path))):
                arrived[key].append(path)
        return arrived


def _identity(floor: Floor) -> object:
    return floor.directory, floor.key, floor.gate


def _lines(side: Survey, path: str) -> set[bytes]:
    try:
        return set(side.snapshot.read(path).splitlines()) - {b""}
    except CannotCheck:
        return set()
