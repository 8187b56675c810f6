"""Floors for a part of a project: a path key, a glob, an override, a named status."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from pawl.checks.coverage_ratchet.compare import strictest_first
from pawl.checks.coverage_ratchet.configuration import Configuration
from pawl.checks.coverage_ratchet.floor import Floor, Gate, Loss, Weakness, weakness
from pawl.errors import CannotCheck
from pawl.text.lines import Lines
from pawl.text.patterns import PatternTimeout, UserPattern


class _ScopedFiles:
    """The files of a project, and which of them each scope picks."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._text = "\n".join(names)
        self._lines = Lines(self._text)
        self._picked: dict[str, set[str] | None] = {}

    def picked(self, floor: Floor) -> set[str] | None:
        """None when that cannot be told."""
        if floor.scope not in self._picked:
            self._picked[floor.scope] = self._search(floor)
        return self._picked[floor.scope]

    def by_file(self, floors: Iterable[Floor]) -> defaultdict[str, list[Floor]]:
        """The floors that pick each file. Those that pick none are under the empty name."""
        found = defaultdict[str, list[Floor]](list)
        for floor in strictest_first(floors):
            for name in self.picked(floor) or [""]:
                found[name].append(floor)
        return found

    def first_matches(self, floors: Iterable[Floor]) -> dict[tuple[Gate, str], Floor]:
        """For the tools where order decides: the floor that each gate applies to each file."""
        ordered = [floor for floor in floors if floor.scope and floor.tool.first_match_wins]
        first: dict[tuple[Gate, str], Floor] = {}
        for floor in sorted(ordered, key=lambda floor: floor.place):
            for name in self.picked(floor) or ():
                first.setdefault((floor.gate, name), floor)
        return first

    def _search(self, floor: Floor) -> set[str] | None:
        try:
            written = floor.tool.files_of(floor.scope) if floor.tool.files_of else None
            if not written:
                return None
            pattern = UserPattern(written, f"{floor.value.path}: {floor.scope}")
            matches = pattern.matches(self._text, "the list of files") if self._names else []
        except PatternTimeout:
            raise
        except (CannotCheck, ValueError, re.error):
            return None
        return {self._names[self._lines.line(found.start()) - 1] for found in matches}


class Scopes:
    """The scopes that one project lost and gained."""

    def __init__(
        self,
        old: Sequence[Floor],
        new: Sequence[Floor],
        before: Configuration,
        after: Configuration,
    ) -> None:
        self._old = old
        self._new = new
        self._before = before
        self._after = after
        self._directory = (new or old)[0].directory
        self._old_whole = _for_the_whole(old)
        self._new_whole = _for_the_whole(new)
        self._dropped = _only_in(old, new)
        self._added = _only_in(new, old)

    @cached_property
    def _was(self) -> _ScopedFiles:
        return _ScopedFiles(self._before.files(self._directory))

    @cached_property
    def _now(self) -> _ScopedFiles:
        return _ScopedFiles(self._after.files(self._directory))

    @cached_property
    def _added_by_file(self) -> defaultdict[str, list[Floor]]:
        return self._now.by_file(self._added)

    @cached_property
    def _dropped_by_file(self) -> defaultdict[str, list[Floor]]:
        return self._now.by_file(self._dropped)

    @cached_property
    def _first_matches(self) -> dict[tuple[Gate, str], Floor]:
        return self._now.first_matches(self._new)

    def is_shadowed(self, floor: Floor) -> bool:
        """Whether earlier overrides take all of its files."""
        if not (floor.scope and floor.tool.first_match_wins):
            return False
        names = self._now.picked(floor) or ()
        winners = {self._first_matches[floor.gate, name].scope for name in names}
        return bool(winners) and floor.scope not in winners

    def is_settled(self, gone: Floor) -> bool:
        """Whether its files left, or are held as strictly under another name or by the whole."""
        names = self._now.picked(gone)
        if names == set():
            return bool(
                self._was.picked(gone) or self._after.code(self._directory, gone.tool.endings)
            )
        replacements = _replaced(gone, self._new_whole)[:1]
        if gone.tool.names_scopes or names:
            for floor in self._added_by_file[min(names or [""])]:
                if floor.metric == gone.metric and self._picks_all(floor, names or set()):
                    replacements.append(floor)
        return any(not weakness(gone, floor) for floor in replacements)

    def _picks_all(self, floor: Floor, names: set[str]) -> bool:
        return names <= (self._now.picked(floor) or set())

    def carve_outs(self) -> Iterator[Loss]:
        """Scopes that take their files out from under a stricter floor of the same gate."""
        for floor in self._added:
            replaced = [one for one in _replaced(floor, self._old_whole) if one.gate == floor.gate]
            if not replaced or floor.off or not weakness(replaced[0], floor):
                continue
            if not self._is_old_exception(floor) and not self.is_shadowed(floor):
                yield Loss(Weakness.LOWER, replaced[0], floor)
        if any(floor.tool.first_match_wins and floor.scope for floor in self._old):
            for where, old in self._now.first_matches(self._old).items():
                new = self._first_matches.get(where)
                if new and new.scope != old.scope and old.enforces and weakness(old, new):
                    yield Loss(Weakness.LOWER, old, new)

    def _is_old_exception(self, new: Floor) -> bool:
        """Whether it only respells a scope that was dropped, or follows that one's files."""
        names = self._now.picked(new) or set()
        earlier = self._dropped_by_file[min(names)] if names else []
        respelled = [old for old in earlier if self._picks_all(old, names)]
        # Each list is strictest first, so the last of a metric is the laxest.
        laxest = {old.metric: old for old in self._dropped_by_file[""] + respelled}
        old = laxest.get(new.metric)
        return old is not None and not (old.enforces and weakness(old, new))


def _for_the_whole(floors: Iterable[Floor]) -> list[Floor]:
    return strictest_first(floor for floor in floors if floor.enforces and not floor.scope)


def _only_in(floors: Iterable[Floor], others: Iterable[Floor]) -> list[Floor]:
    known = {(floor.gate, floor.scope) for floor in others}
    return [floor for floor in floors if floor.scope and (floor.gate, floor.scope) not in known]


def _replaced(floor: Floor, whole: Sequence[Floor]) -> list[Floor]:
    """The floors of the whole project that hold for its files when it does not."""
    metrics = floor.tool.replaces(floor.scope, floor.metric) if floor.tool.replaces else ()
    return [one for one in whole if one.metric in metrics]
