"""The state of the working tree when an agent started: a commit, and copies of what differed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from pawl.agent.history import is_merging, others_commits
from pawl.agent.rules import record_rules
from pawl.core.scope import Scope, Selection
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.snapshot import Overlay, Snapshot, changed_paths
from pawl.git.trees import Commit, WorkingTree

MAX_SAVED_BYTES = 32 * 1024 * 1024
_ANCESTORS = 50


class Start(NamedTuple):
    """It holds only what `marshal` can store."""

    time: float
    #: HEAD, then its ancestors, in case it is rewritten and then pruned.
    lineage: list[str]
    #: Where every branch and tag pointed.
    tips: list[str]
    #: The uncommitted files. None is one that had been deleted.
    saved: dict[str, bytes | None]
    #: Those that there was no room for. Nothing can be held against them.
    unsaved: list[str]

    def scope(self, working: WorkingTree, selection: Selection) -> Scope:
        """What has changed since, less what arrived in other people's commits."""
        bases = self._bases(self._commits(working.repository))
        differing = {path for base in bases for path in changed_paths(base, working)}
        changed = differing.difference(self.unsaved, self._same(working))
        return Scope(working, bases, selection, changed=changed)

    def scope_with(self, write: Scope) -> Scope:
        """The same, after a write. Finding new untracked files is slow, so they are left out."""
        repository = write.target.repository
        commits = self._commits(repository)
        diff = ("diff-index", "--name-only", "-z", "--ignore-submodules")
        diffs = [repository.start(*diff, commit.id, "--").records() for commit in commits]
        changed = set(self.saved).union(write.changed or (), *diffs)
        return Scope(write.target, self._bases(commits), write.selection, changed=changed)

    def _commits(self, repository: Repository) -> list[Commit]:
        """The commit that the agent started on, then those of others that it has taken in."""
        if repository.head == next(iter(self.lineage), None) and not is_merging(repository):
            return [Commit(repository, repository.head)]
        first = next(filter(repository.commit_id, self.lineage), None)
        if self.lineage and first is None:
            raise CannotCheck("the commit that the agent started from is gone; start a new session")
        others = others_commits(repository, [*self.tips, *self.lineage]) - {first}
        return [Commit(repository, commit) for commit in (first, *sorted(others))]

    def _bases(self, commits: list[Commit]) -> list[Snapshot]:
        first, *others = commits
        return [Overlay(first, dict.fromkeys(self.unsaved, b"") | self.saved), *others]

    def _same(self, target: Snapshot) -> Iterable[str]:
        for path, data in self.saved.items():
            with suppress(CannotCheck):
                if data == (target.read(path) if path in target else None):
                    yield path

    def unsaved_and_edited(self, root: str) -> list[str]:
        return [path for path in self.unsaved if _status(root, path).st_mtime > self.time]


def record_start(working: WorkingTree) -> Start:
    repository, now = working.repository, time.time()
    lineage = repository.start(
        "rev-list", "--first-parent", f"-{_ANCESTORS}", "--ignore-missing", "HEAD", "--"
    )
    tips = repository.start("rev-parse", "--branches", "--remotes", "--tags")
    dirty = working.changed_since(Commit(repository, repository.head))
    saved = _copies(working, dirty)
    unsaved = sorted(dirty - saved.keys())
    return Start(now, lineage.output().split(), sorted(set(tips.output().split())), saved, unsaved)


def _copies(working: WorkingTree, paths: set[str]) -> dict[str, bytes | None]:
    """As many as there is room for: checked files first, and then the smallest."""
    root = working.repository.root
    sizes = {path: _status(root, path).st_size for path in working.existing(paths)}
    saved: dict[str, bytes | None] = dict.fromkeys(paths - sizes.keys())
    order = sorted(sizes, key=sizes.__getitem__)
    if sum(sizes.values()) > MAX_SAVED_BYTES:
        covers = record_rules(working).coverage(working)
        order.sort(key=lambda path: not covers(path))
    room = MAX_SAVED_BYTES
    for path in order:
        if sizes[path] <= room:
            with suppress(CannotCheck):
                saved[path] = working.read(path)
                room -= sizes[path]
    return saved


def _status(root: str, path: str) -> os.stat_result:
    try:
        return os.stat(os.path.join(root, path))
    except OSError:
        return os.stat_result((0,) * 10)  # Gone, so empty and old.
