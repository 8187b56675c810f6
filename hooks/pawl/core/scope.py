"""The two sides of a comparison, and the files that the caller asked about."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from pawl.errors import CannotCheck
from pawl.git.snapshot import Overlay, Snapshot, changed_paths
from pawl.git.trees import Commit


class Selection:
    """How a caller narrows or widens the checks. This one asks about everything."""

    #: The file behind each name that a person gave to one hook. None when the target lacks it.
    named: Mapping[str, str | None] = {}

    def names(self, path: str) -> bool:
        """Whether a person named the file to one hook, which puts it in scope wherever it is."""
        return False

    def files(self, check_id: str) -> Callable[[str], bool] | None:
        """What the hook runner gives in place of the check's default paths, if anything."""
        return None

    def suppresses(self, check_id: str, path: str) -> bool:
        """Whether the hook runner's configuration keeps the file from the check."""
        return False

    def suppresses_ratchet(self, check_id: str, path: str, bases: Sequence[Snapshot]) -> bool:
        """The same for a ratchet, where an exclusion counts only if a base had it too."""
        return False

    def in_this_batch(self, check_id: str, path: str) -> bool:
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
        whole: Scope | None = None,
        base_is_named: bool = False,
    ) -> None:
        self.target = target
        self.bases = bases
        self.selection = selection or Selection()
        #: The merge, when this scope is one side of it.
        self.whole = whole
        #: Whether a person or a pull request said where the branch starts.
        self.base_is_named = base_is_named
        #: The name of a pushed ref that is not checked out.
        self.label = ""
        if changed is not None:
            self.changed = frozenset(changed)

    @cached_property
    def changed(self) -> frozenset[str] | None:
        """The paths that differ from any base, deleted ones included. None in an audit."""
        if not self.bases:
            return None
        changed: set[str] = set()
        for base in filter(None, (*self.bases, self.ancestor)):
            changed |= changed_paths(base, self.target)
        return frozenset(changed)

    @cached_property
    def ancestor(self) -> Commit | None:
        """In a merge, the commit that the parents started from."""
        commits = [base.id for base in self.bases if isinstance(base, Commit)]
        if len(commits) < 2 or len(commits) < len(self.bases):
            return None
        repository = self.target.repository
        if repository.empty_tree in commits:
            return None
        return Commit(repository, repository.merge_base(*commits))

    @cached_property
    def branch_base(self) -> Snapshot:
        """Where the branch left the trunk. With no trunk to be found, it is the last commit."""
        if self.whole and self.target is self.whole.target:
            return self.whole.branch_base
        if self.whole or self.base_is_named:
            return self.bases[0]
        repository = self.target.repository
        commits = [_commit_under(base) for base in self.bases]
        tips = [commit.id for commit in commits]
        # Commits on the trunk itself are a branch too, until they are pushed.
        trunks = repository.other_trunks
        if not trunks or repository.empty_tree in tips:
            return commits[0]
        fork_points = repository.fork_points(tips, trunks)
        if not fork_points or fork_points[0] == tips[0]:
            return commits[0]
        return Commit(repository, fork_points[0])


def _commit_under(snapshot: Snapshot) -> Commit:
    """The commit that a snapshot is, or that its uncommitted work stands on."""
    while isinstance(snapshot, Overlay):
        snapshot = snapshot.under
    if isinstance(snapshot, Commit):
        return snapshot
    return Commit(snapshot.repository, snapshot.repository.head)


class NamedPaths(Selection):
    """Files and folders narrow the report. With `widen`, a named file is always in scope."""

    def __init__(self, scope: Scope, paths: Sequence[str], *, widen: bool) -> None:
        self._scope = scope
        self._widen = widen
        resolved = scope.target.resolve_links(paths)
        self._files = {file for file in resolved.values() if file}
        others = [path for path in paths if not resolved.get(path)]
        self._folders = tuple(f"{path}/".lstrip("/") for path in others)
        for path in others:
            on_disk = os.path.join(scope.target.repository.root, path)
            if not os.path.lexists(on_disk) and path not in (scope.changed or ()):
                raise CannotCheck(f"{path} does not exist; correct the path")
            if scope.changed is None:
                self._files.add(path)
            elif os.path.isfile(on_disk) and path not in scope.changed:
                resolved[path] = None
        if widen:
            self.named = resolved

    def names(self, path: str) -> bool:
        return self._widen and path in self._files

    def in_this_batch(self, check_id: str, path: str) -> bool:
        if path in self._files or path.startswith(self._folders):
            return True
        # What the change breaks in a file that it left alone, or deleted, still refuses.
        changed = self._scope.changed
        return changed is not None and (path not in changed or path not in self._scope.target)
