"""The state of the working tree when an agent started: a commit, and copies of what differed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from pawl.agent.history import known_commits, others_commits
from pawl.agent.rules import Rules
from pawl.errors import CannotCheck
from pawl.scope.scope import Scope, Selection
from pawl.snapshots.snapshot import Overlay, Snapshot
from pawl.snapshots.trees import Commit, WorkingTree

MAX_SAVED_BYTES = 32 * 1024 * 1024
_ANCESTORS = 50


class Start(NamedTuple):
    """It holds only what `marshal` can store."""

    time: float
    #: HEAD, then its ancestors, in case it is rewritten and then pruned.
    lineage: list[str]
    tips: list[str]
    #: The uncommitted files. None is one that had been deleted.
    saved: dict[str, bytes | None]
    #: Those that there was no room for. Nothing can be held against them.
    unsaved: list[str]

    def scope(self, target: Snapshot, selection: Selection) -> Scope:
        """What has changed since, less what arrived in other people's commits."""
        repository = target.repository
        commit = next(filter(repository.commit_id, self.lineage), None)
        if self.lineage and commit is None:
            raise CannotCheck("the commit that the agent started from is gone; start a new session")
        others: set[str] = set()
        if repository.head != commit or os.path.exists(f"{repository.git_dir}/MERGE_HEAD"):
            others = others_commits(repository, [*self.tips, *self.lineage[:1]]) - {commit}
        start = Overlay(Commit(repository, commit), dict.fromkeys(self.unsaved, b"") | self.saved)
        bases = [start, *(Commit(repository, other) for other in sorted(others))]
        scope = Scope(target, bases, selection)
        scope.changed = (scope.changed or frozenset()).difference(self.unsaved, self._same(target))
        return scope

    def _same(self, target: Snapshot) -> Iterable[str]:
        for path, data in self.saved.items():
            with suppress(CannotCheck):
                if data == (target.read(path) if path in target else None):
                    yield path

    def unsaved_and_edited(self, root: str) -> list[str]:
        return [path for path in self.unsaved if _status(root, path).st_mtime > self.time]


def record_start(working: WorkingTree, rules: Rules) -> Start:
    repository, now = working.repository, time.time()
    lineage = repository.start(
        "rev-list", "--first-parent", f"-{_ANCESTORS}", "--ignore-missing", "HEAD", "--"
    )
    dirty = working.changed_since(Commit(repository, repository.head))
    sizes = {path: _status(repository.root, path).st_size for path in working.existing(dirty)}
    saved: dict[str, bytes | None] = dict.fromkeys(dirty - sizes.keys())
    order = sorted(sizes, key=sizes.__getitem__)
    if sum(sizes.values()) > MAX_SAVED_BYTES:
        covers = rules.coverage(working)
        order.sort(key=lambda path: not covers(path))
    room = MAX_SAVED_BYTES
    for path in order:
        if sizes[path] <= room:
            with suppress(CannotCheck):
                saved[path] = working.read(path)
                room -= sizes[path]
    unsaved = sorted(dirty - saved.keys())
    return Start(now, lineage.output().split(), known_commits(repository), saved, unsaved)


def _status(root: str, path: str) -> os.stat_result:
    try:
        return os.stat(os.path.join(root, path))
    except OSError:
        return os.stat_result((0,) * 10, {"st_mtime": 0.0})
