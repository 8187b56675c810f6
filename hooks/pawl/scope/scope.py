"""The two sides of a comparison, and the files that the caller asked about."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from pawl.snapshots.snapshot import Snapshot, changed_paths


class Selection:
    """How a caller narrows or widens the checks. This one asks about everything."""

    def names(self, path: str) -> bool:
        """Whether a person named the file to one hook, which puts it in scope wherever it is."""
        return False

    def files(self, check_id: str) -> Callable[[str], bool] | None:
        """What the hook runner gives in place of the check's default paths, if anything."""
        return None

    def silences(self, check_id: str, path: str) -> bool:
        """Whether the hook runner's configuration keeps the file from the check."""
        return False

    def reports(self, check_id: str, path: str) -> bool:
        """Whether findings in the file belong to this call."""
        return True


class Scope:
    """With no bases it is an audit, in which every finding counts."""

    def __init__(
        self,
        target: Snapshot,
        bases: Sequence[Snapshot] = (),
        selection: Selection | None = None,
        *,
        changed: Iterable[str] | None = None,
    ) -> None:
        self.target = target
        self.bases = bases
        self.selection = selection or Selection()
        if changed is not None:
            self.changed = frozenset(changed)

    @cached_property
    def changed(self) -> frozenset[str] | None:
        """The paths that differ from any base, deleted ones included. None in an audit."""
        if not self.bases:
            return None
        return frozenset().union(*(changed_paths(base, self.target) for base in self.bases))
