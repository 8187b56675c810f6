"""Paths that a person, or a plain git hook, put on the command line."""

from __future__ import annotations

import os
from collections.abc import Sequence

from pawl.errors import CannotCheck
from pawl.scope.scope import Scope, Selection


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
