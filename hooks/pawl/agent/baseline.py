"""What an agent's work is compared with: a commit, and copies of the files that differed from it.

Commits that the agent pulled, merged or checked out since then are further bases.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pawl.core.scope import Scope, Selection
from pawl.errors import CannotCheck, PawlError
from pawl.git.repository import Repository
from pawl.git.snapshot import Overlay, Snapshot, changed_paths
from pawl.git.trees import Commit, WorkingTree

MAX_SAVED_BYTES = 32 * 1024 * 1024
_ANCESTORS = 50
# The reflog entries of commands that make a commit, rather than move to one.
_MAKES_A_COMMIT = (
    r"commit|cherry-pick|revert|am:|.*: Merge made|[^:]*\((?:pick|reword|squash|fixup|continue)\):"
)


class Baseline(NamedTuple):
    """It holds only what `marshal` can store."""

    time: float
    #: The commit, then its ancestors, in case it is rewritten and then pruned.
    lineage: list[str]
    #: Where every branch and tag pointed.
    tips: list[str]
    #: The uncommitted files. None is one that had been deleted.
    saved: dict[str, bytes | None]
    #: Those that there was no room for. Nothing can be held against them.
    unsaved: list[str]

    def scope(self, working: WorkingTree, selection: Selection) -> Scope:
        """What has changed since the baseline."""
        bases = self._bases(self._commits(working.repository))
        changed: set[str] = set()
        for base in bases:
            changed |= changed_paths(base, working)
        changed.difference_update(self.unsaved, self._unchanged(working))
        return Scope(working, bases, selection, changed=changed)

    def scope_after(self, write: Scope) -> Scope:
        """The same, once a write has landed. Finding untracked files is slow, so it skips them."""
        repository = write.target.repository
        commits = self._commits(repository)
        changed = {*self.saved, *(write.changed or ())}
        for commit in commits:
            options = ("--name-only", "-z", "--ignore-submodules")
            changed.update(repository.start("diff-index", *options, commit.id, "--").records())
        return Scope(write.target, self._bases(commits), write.selection, changed=changed)

    def scopes_of_other_branches(
        self, repository: Repository, selection: Selection
    ) -> dict[str, Scope]:
        """What was committed here since the baseline, on each branch that HEAD has left."""
        listing = repository.start(
            "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads"
        )
        tips = dict(line.split(" ") for line in listing.output().splitlines())
        left = set(tips.values()) - {*self.tips, repository.head}
        if left:
            left &= _commits_made(_reflog(repository, "HEAD"))
            left &= _parents_of(repository, sorted(left), "--not", "HEAD").keys()
        scopes = {}
        for ref, tip in tips.items():
            if tip in left:
                others = sorted(self._others_under(repository, {tip}))
                bases = [Commit(repository, one) for one in others] or [Commit(repository, None)]
                name = ref.removeprefix("refs/heads/")
                scopes[name] = Scope(Commit(repository, tip), bases, selection)
        return scopes

    def with_other_branches(self, repository: Repository) -> Baseline:
        """The same, with every commit that HEAD is not on counted as someone else's."""
        tips = _tips(repository) - {repository.head}
        return self._replace(tips=sorted(tips.union(self.tips)))

    def unsaved_and_edited(self, root: str) -> list[str]:
        edited = []
        for path in self.unsaved:
            with suppress(OSError):
                if os.path.getmtime(os.path.join(root, path)) > self.time:
                    edited.append(path)
        return edited

    def _commits(self, repository: Repository) -> list[Commit]:
        """The baseline's commit, then those of others that the agent has taken in."""
        start = self.lineage[0] if self.lineage else None
        if repository.head == start and not repository.merging:
            return [Commit(repository, start)]
        first = next(filter(repository.commit_id, self.lineage), None)
        if start and not first:
            raise CannotCheck("the commit that the agent started from is gone; run `pawl check`")
        heads = set(filter(None, (repository.head, *repository.merging)))
        others = self._others_under(repository, heads) - {first}
        return [Commit(repository, commit) for commit in (first, *sorted(others))]

    def _others_under(self, repository: Repository, heads: set[str]) -> set[str]:
        """The commits that the agent's own stand on, and those of `heads` that are not its own."""
        since = [*heads, *(f"^{commit}" for commit in (*self.tips, *self.lineage))]
        new = _parents_of(repository, since)
        # A new commit is someone else's only when it was fetched. One pushed from here was not.
        own = set(_parents_of(repository, since, "--not", "--remotes", "FETCH_HEAD"))
        if own != new.keys():
            own |= _commits_made(_reflog(repository, "--branches", "HEAD")) & new.keys()
        return heads.union(*(new[commit] for commit in own)) - own

    def _bases(self, commits: list[Commit]) -> list[Snapshot]:
        first, *others = commits
        return [Overlay(first, dict.fromkeys(self.unsaved, b"") | self.saved), *others]

    def _unchanged(self, working: WorkingTree) -> list[str]:
        now = contents(working, self.saved)
        return [path for path, data in now.items() if data == self.saved[path]]


def baseline_now(working: WorkingTree, is_checked: Callable[[str], bool]) -> Baseline:
    """The working tree as it is. `is_checked` says which files to keep when not all fit."""
    repository = working.repository
    began = time.time()
    dirty = working.changed_since(Commit(repository, repository.head))
    saved = contents(working, _what_fits(working, dirty, is_checked))
    lineage = _lineage(repository, "HEAD")
    return Baseline(began, lineage, sorted(_tips(repository)), saved, sorted(dirty - saved.keys()))


def baseline_of_new_worktree(repository: Repository) -> Baseline:
    """The commit that a worktree started from. The agent may have worked there since."""
    reflog = _reflog(repository, "HEAD")
    start = reflog[-1][0] if reflog else "HEAD"
    tips = _tips(repository) - _commits_made(reflog)
    return Baseline(time.time(), _lineage(repository, start), sorted(tips), {}, [])


def contents(snapshot: Snapshot, paths: Collection[str]) -> dict[str, bytes | None]:
    """The bytes of each file, or None where there is no file. Unreadable ones are left out."""
    existing = set(snapshot.existing(paths))
    found: dict[str, bytes | None] = {}
    for path in paths:
        with suppress(PawlError):
            found[path] = snapshot.read(path) if path in existing else None
    return found


def _what_fits(
    working: WorkingTree, paths: Iterable[str], is_checked: Callable[[str], bool]
) -> list[str]:
    """As many as there is room for: checked files first, and then the smallest."""
    sizes = dict.fromkeys(paths, 0)
    for path in working.existing(sizes):
        with suppress(OSError):
            sizes[path] = os.path.getsize(os.path.join(working.repository.root, path))
    if sum(sizes.values()) <= MAX_SAVED_BYTES:
        return list(sizes)
    room = MAX_SAVED_BYTES
    fitting = []
    for path in sorted(sizes, key=lambda path: (not is_checked(path), sizes[path])):
        if sizes[path] <= room:
            fitting.append(path)
            room -= sizes[path]
    return fitting


# Git's history


def _lineage(repository: Repository, commit: str) -> list[str]:
    options = ("--first-parent", f"-{_ANCESTORS}", "--ignore-missing")
    return repository.start("rev-list", *options, commit, "--").output().split()


def _tips(repository: Repository) -> set[str]:
    return set(repository.start("rev-parse", "--branches", "--remotes", "--tags").output().split())


def _parents_of(
    repository: Repository, revisions: Sequence[str], *more: str
) -> dict[str, list[str]]:
    """The parents of each commit in a range. The range can be too long for a command line."""
    command = repository.start("rev-list", "--parents", "--ignore-missing", "--stdin", *more, "--")
    listing = command.output(stdin="".join(f"{name}\n" for name in revisions).encode())
    parents = {}
    for line in listing.splitlines():
        commit, *its_parents = line.split()
        parents[commit] = its_parents
    return parents


def _reflog(repository: Repository, *refs: str) -> list[tuple[str, str]]:
    """Each entry's commit and the action that led there, newest first."""
    options = ("--walk-reflogs", "--format=%H %gs", "--no-show-signature", "--ignore-missing")
    log = repository.start("log", *options, *refs, "--").output()
    return re.findall(r"(?m)^(\w+) (.*)", log)


def _commits_made(reflog: Iterable[tuple[str, str]]) -> set[str]:
    return {commit for commit, action in reflog if re.match(_MAKES_A_COMMIT, action)}
