"""The two sides of a comparison, and the files that the caller asked about."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot, changed_paths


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


class NamedPaths(Selection):
    """Files and folders narrow the report. With `widen`, a named file is always in scope."""

    def __init__(self, scope: Scope, paths: Sequence[str], *, widen: bool) -> None:
        self._scope = scope
        self._widen = widen
        self._files = set(scope.target.existing(paths))
        others = [path for path in paths if path not in self._files]
        self._folders = tuple(f"{path}/".lstrip("/") for path in others)
        for path in others:
            on_disk = os.path.join(scope.target.repository.root, path)
            if not os.path.lexists(on_disk) and path not in (scope.changed or ()):
                raise CannotCheck(f"{path} does not exist; correct the path")
            if scope.changed is None:
                self._files.add(path)

    def names(self, path: str) -> bool:
        return self._widen and path in self._files

    def reports(self, check_id: str, path: str) -> bool:
        if path in self._files or path.startswith(self._folders):
            return True
        # What the change breaks in a file that it left alone, or deleted, still refuses.
        changed = self._scope.changed
        return changed is not None and (path not in changed or path not in self._scope.target)
