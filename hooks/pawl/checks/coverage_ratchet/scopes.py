"""Floors for a part of a project: a path key, a glob, an override, a named status."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from pawl.checks.coverage_ratchet.compare import Loss, strictest_first
from pawl.checks.coverage_ratchet.floor import Floor, Weakness, weakness
from pawl.checks.coverage_ratchet.survey import Survey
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

    def _search(self, floor: Floor) -> set[str] | None:
        try:
            if not (written := floor.tool.files_of and floor.tool.files_of(floor.scope)):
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
        self, old: Sequence[Floor], new: Sequence[Floor], before: Survey, after: Survey
    ) -> None:
        self._sides = (before, after)
        self._directory = (new or old)[0].directory
        self._old_whole, self._new_whole = (
            strictest_first(f for f in side if f.enforces and not f.scope) for side in (old, new)
        )
        known, kept = ({(floor.gate, floor.scope) for floor in side} for side in (old, new))
        self._dropped = [f for f in old if f.scope and (f.gate, f.scope) not in kept]
        self._added = [f for f in new if f.scope and (f.gate, f.scope) not in known]

    @cached_property
    def _was(self) -> _ScopedFiles:
        return _ScopedFiles(self._sides[0].files(self._directory))

    @cached_property
    def _now(self) -> _ScopedFiles:
        return _ScopedFiles(self._sides[1].files(self._directory))

    @cached_property
    def _added_by_file(self) -> defaultdict[str, list[Floor]]:
        return self._now.by_file(self._added)

    @cached_property
    def _dropped_by_file(self) -> defaultdict[str, list[Floor]]:
        return self._now.by_file(self._dropped)

    @cached_property
    def _laxest_without_files(self) -> dict[str, Floor]:
        return {floor.metric: floor for floor in self._dropped_by_file[""]}

    def is_settled(self, gone: Floor) -> bool:
        """Whether its files left, or are held as strictly under another name or by the whole."""
        files = self._now.picked(gone)
        if files == set() and (
            self._was.picked(gone) or self._sides[1].code(self._directory, gone.tool.endings)
        ):
            return True
        heirs = _replaced(gone, self._new_whole)[:1]
        if gone.tool.names_scopes or files:
            renamed = self._added_by_file[min(files or [""])]
            heirs += (
                floor
                for floor in renamed
                if floor.metric == gone.metric
                and (files or set()) <= (self._now.picked(floor) or set())
            )
        return any(not weakness(gone, heir) for heir in heirs)

    def carve_outs(self) -> Iterator[Loss]:
        """New scopes that take their files out from under a stricter floor of the same gate."""
        for floor in self._added:
            replaced = [one for one in _replaced(floor, self._old_whole) if one.gate == floor.gate]
            is_weaker = replaced and not floor.off and weakness(replaced[0], floor)
            if is_weaker and not self._is_old_exception(floor):
                yield Loss(Weakness.LOWER, replaced[0], floor)

    def _is_old_exception(self, new: Floor) -> bool:
        """Whether it only respells a scope that was dropped, or follows that one's files."""
        files = self._now.picked(new) or set()
        earlier = self._dropped_by_file[min(files)] if files else []
        same = [old for old in earlier if files <= (self._now.picked(old) or set())]
        laxest = {old.metric: old for old in [*self._laxest_without_files.values(), *same]}
        old = laxest.get(new.metric)
        return old is not None and not (old.enforces and weakness(old, new))


def _replaced(floor: Floor, whole: Sequence[Floor]) -> list[Floor]:
    """The floors of the whole project that hold for its files when it does not."""
    metrics = floor.tool.replaces(floor.scope, floor.metric) if floor.tool.replaces else ()
    return [one for one in whole if one.metric in metrics]
