"""The losses of one family of tools, once floors that followed their code are accounted for."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from pawl.checks.coverage_ratchet.compare import Comparison, by_key
from pawl.checks.coverage_ratchet.configuration import Configuration
from pawl.checks.coverage_ratchet.floor import Bound, Floor, Loss, weakness
from pawl.checks.coverage_ratchet.precedence import floors_of
from pawl.checks.coverage_ratchet.scopes import Scopes
from pawl.checks.coverage_ratchet.tools import SOURCE_ENDINGS
from pawl.checks.coverage_ratchet.tools.tool import Tool
from pawl.git.renames import renames
from pawl.text.paths import folder_of, lineage

_FILES_SAMPLED = 20


class Family:
    def __init__(self, tools: Sequence[Tool], before: Configuration, after: Configuration) -> None:
        self._before = before
        self._after = after
        self._endings = tools[0].endings or SOURCE_ENDINGS
        directories = sorted(before.directories(tools) | after.directories(tools))
        self._old = _by_directory(before, tools, directories)
        self._new = _by_directory(after, tools, directories)

    @cached_property
    def added(self) -> list[Floor]:
        """The floors whose gates had none before."""
        known: set[object] = set()
        for floors in self._old.values():
            known.update(_identity(floor) for floor in floors if floor.enforces)
        new = [floor for floors in self._new.values() for floor in floors]
        return [floor for floor in new if floor.enforces and _identity(floor) not in known]

    def losses(self) -> Iterator[Loss]:
        for directory, old in self._old.items():
            if old == self._new.get(directory) or not any(floor.enforces for floor in old):
                continue
            successor = self._successor(directory)
            if successor is not None:
                yield from self._losses_between(old, self._new.get(successor, []))

    def _losses_between(self, old: list[Floor], new: list[Floor]) -> Iterator[Loss]:
        new_by_key = by_key(new)
        scopes = Scopes(old, new, self._before, self._after)
        for key, floors in by_key(old).items():
            comparison = Comparison(floors, new_by_key.get(key, []), self._before, self._after)
            for loss in comparison.losses():
                if (loss.new and not scopes.is_shadowed(loss.new)) or (
                    not loss.new and not self._is_settled(loss.old, new, scopes)
                ):
                    yield loss
        yield from scopes.carve_outs()

    def _is_settled(self, gone: Floor, new: list[Floor], scopes: Scopes) -> bool:
        """Whether a floor that is gone left nothing unguarded."""
        if gone.value.path in self._after.faults:
            return False
        is_auto = gone.bound is Bound.CHANGE and gone.value.number is None
        if is_auto and (gone.metric == "patch" or not gone.value.is_written):
            # That is what Codecov does unasked, until it is told not to.
            return not any(floor.off and floor.metric == gone.metric for floor in new)
        if any(_covers_everything(floor, gone) for floor in new):
            return True
        if gone.scope and scopes.is_settled(gone):
            return True
        for floor in self._added_by_key.get(gone.key, ()):
            if self._took_over(floor.directory, gone.directory) and not weakness(gone, floor):
                return True
        return False

    @cached_property
    def _added_by_key(self) -> dict[tuple[str, str], list[Floor]]:
        return by_key(self.added)

    def _took_over(self, other: str, directory: str) -> bool:
        """A folder above measures the same code. So may one below, unless it is a new package."""
        if directory not in lineage(other)[1:]:
            return other in lineage(directory)[1:]
        return self._before.has_directory(other) or not self._after.code(other, self._endings)

    def _successor(self, directory: str) -> str | None:
        """Where the project is now. None when it left with its code."""
        if self._new.get(directory):
            return directory
        had = self._before.code(directory, self._endings)
        has = self._after.code(directory, self._endings)
        moved_to = self._destination(directory, had or self._before.files(directory))
        if moved_to in self._fresh:
            return moved_to
        if self._after.has_directory(directory) and (has or not had):
            related = [other for other in self._fresh if self._took_over(other, directory)]
            return related[0] if len(related) == 1 else directory
        # Its code is gone from here. That is a loss only if it went to a new, unguarded folder.
        if moved_to is None or self._before.has_directory(moved_to):
            return None
        return None if any(map(self._new.get, lineage(moved_to))) else directory

    def _destination(self, directory: str, names: list[str]) -> str | None:
        """The project in which most of the files that left turn up."""
        left = sorted(set(names) - set(self._after.files(directory)))[:_FILES_SAMPLED]
        sources = {posixpath.join(directory, name): name for name in left}
        renamed = renames(self._before.snapshot, list(sources), self._after.snapshot, self._arrived)
        votes = Counter[str]()
        for source, path in renamed.items():
            same_layout = path.removesuffix(sources[source]).rstrip("/")
            homes = lineage(folder_of(path))
            votes[next(h for h in homes if h in (same_layout, "") or self._new.get(h))] += 1
        return next((home for home, count in votes.most_common(1) if 2 * count >= len(left)), None)

    @cached_property
    def _fresh(self) -> set[str]:
        """The projects that had no floors before."""
        return {one for one, floors in self._new.items() if floors and not self._old.get(one)}

    @cached_property
    def _arrived(self) -> list[str]:
        return sorted(set(self._after.listed) - set(self._before.listed))


def _by_directory(
    configuration: Configuration, tools: Sequence[Tool], directories: Sequence[str]
) -> dict[str, list[Floor]]:
    present = filter(configuration.has_directory, directories)
    return {directory: floors_of(configuration, tools, directory) for directory in present}


def _covers_everything(floor: Floor, part: Floor) -> bool:
    """A total of 100% holds every file and package to 100% too."""
    if floor.scope or not (floor.measure and floor.enforces and floor.strength >= 100):
        return False
    if not part.measure:  # Such as go-test-coverage's floor for each file.
        return part.metric in ("file", "package", "override")
    return bool(part.scope) and part.metric == floor.metric


def _identity(floor: Floor) -> object:
    return floor.directory, floor.key, floor.gate
