"""Which directory a shape lives in, for the rules that do not say."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Set
from functools import cached_property

from pawl.checks.confine.copies import Copy, copies_in
from pawl.checks.confine.options import Options
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.core.waivers import Waivers
from pawl.errors import ReadError
from pawl.git.snapshot import Snapshot, Sources, changed_paths
from pawl.git.trees import Commit
from pawl.text.paths import folder_of

#: For each file that holds a shape: the rule's index and the line's words, of each copy.
_Counts = dict[str, list[tuple[int, str]]]
#: For each folder, how often it holds each line.
_Folders = dict[str, Counter[str]]


class Homes:
    def __init__(self, run: Run[Options]) -> None:
        self._run = run

    def of(self, rule: int, tree: Snapshot) -> str | None:
        """The home of a rule's shape in the target or in a base. None when it has none."""
        now = self._by_folder(rule, self._target_counts)
        before = self._by_folder(rule, self._base_counts)
        old_homes = _fullest(before)
        still_held = {folder: now[folder] for folder in old_homes if folder in now}
        candidates = _fullest(still_held or now)
        if not candidates:
            return None
        home = candidates[0]
        if tree is self._run.target or home in before:
            return home
        # The home has moved. Of the directories that tied, it came from the one most like it.
        return max(old_homes, key=lambda folder: (before[folder] & now[home]).total(), default=None)

    def _by_folder(self, rule: int, counts: _Counts) -> _Folders:
        folders = defaultdict[str, Counter[str]](Counter)
        for path, copies in counts.items():
            lines = [line for index, line in copies if index == rule]
            if lines and self._run.in_scope(path):
                folders[folder_of(path)].update(lines)
        return folders

    @cached_property
    def _base_counts(self) -> _Counts:
        """A file that several parents of a merge hold counts once."""
        counts: _Counts = {}
        for base in self._run.bases:
            counts |= self._count(base)
        return counts

    @cached_property
    def _target_counts(self) -> _Counts:
        run = self._run
        if run.changed is None:
            return self._count(run.target)
        return self._recount(self._base_counts, run.target, run.changed)

    def _count(self, tree: Snapshot) -> _Counts:
        """One commit's counts are stored. Any commit will do, as what differs is read again."""
        repository = tree.repository
        if not isinstance(tree, Commit):
            head = Commit(repository, repository.head)
            return self._recount(self._count(head), tree, changed_paths(head, tree))
        cache = self._run.cache(f"counts {self._run.settings.path} {self._run.settings.written!r}")
        stored_commit, stored = cache.get(["last"]).get("last", (None, {}))
        if stored_commit == tree.id:
            return dict(stored)
        try:
            changed = changed_paths(Commit(repository, stored_commit), tree)
        except ReadError:  # Git has since pruned the stored commit.
            changed = {*stored, *tree.paths()}
        counts = self._recount(stored, tree, changed)
        cache.put({"last": (tree.id, counts)})
        return counts

    def _recount(self, earlier: _Counts, tree: Snapshot, changed: Set[str]) -> _Counts:
        counts = {path: copies for path, copies in earlier.items() if path not in changed}
        waivers = Waivers(self._run, Sources(tree))
        for path, copies in copies_in(self._run, tree, filter(self._counts_in, changed)).items():
            # A waived copy is an exception. If it counted, it could take the home away.
            unwaived = [copy for copy in copies if not self._is_waived(waivers, path, copy)]
            counts[path] = [(copy.rule, copy.line) for copy in unwaived]
        return counts

    def _counts_in(self, path: str) -> bool:
        if self._run.is_excluded(path):
            return False
        return any(rule.only_in is None and rule.reads(path) for rule in self._run.options)

    def _is_waived(self, waivers: Waivers, path: str, copy: Copy) -> bool:
        name = self._run.options[copy.rule].name
        return bool(waivers.covering(Finding("", path, "", "", (), *copy.span, rule=name)))


def _fullest(folders: _Folders) -> list[str]:
    """The folders that tie for the most copies, by name."""
    most = max((lines.total() for lines in folders.values()), default=0)
    return sorted(folder for folder, lines in folders.items() if lines.total() == most)
