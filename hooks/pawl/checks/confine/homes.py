"""Which directory a shape lives in, for the rules that do not say."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cached_property

from pawl.checks.confine.options import Options
from pawl.checks.confine.shapes import copies_in
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.core.waivers import Waivers
from pawl.errors import ReadError
from pawl.git.snapshot import Snapshot, Sources, changed_paths
from pawl.git.trees import Commit
from pawl.text.paths import folder_of

#: For each file that holds a shape: the rule's number and the line's words, of each copy.
Census = dict[str, list[tuple[int, str]]]


class Homes:
    def __init__(self, run: Run[Options]) -> None:
        self._run = run

    def of(self, rule: int, snapshot: Snapshot) -> str | None:
        """The home of a rule's shape in the target or in a base. None when it has none."""
        now = self._by_folder(rule, self._target)
        before = self._by_folder(rule, *self._bases)
        most = max((lines.total() for lines in before.values()), default=0)
        leaders = sorted(folder for folder, lines in before.items() if lines.total() == most)
        candidates = [folder for folder in leaders if folder in now] or sorted(now)
        home = max(candidates, key=lambda folder: now[folder].total(), default=None)
        if snapshot is self._run.target or home is None or home in before:
            return home
        # The home has moved. Of the directories that tied, it came from the one most like it.
        return max(leaders, key=lambda folder: (before[folder] & now[home]).total(), default=None)

    def _by_folder(self, rule: int, *sides: Census) -> dict[str, Counter[str]]:
        """What the parents of a merge share counts once."""
        folders = defaultdict[str, Counter[str]](Counter)
        files = {path: copies for census in sides for path, copies in census.items()}
        for path, copies in files.items():
            lines = [words for number, words in copies if number == rule]
            if lines and self._run.in_scope(path):
                folders[folder_of(path)].update(lines)
        return folders

    @cached_property
    def _bases(self) -> list[Census]:
        return [self._census(base) for base in self._run.bases]

    @cached_property
    def _target(self) -> Census:
        run = self._run
        if run.changed is None:
            return self._census(run.target)
        return self._recount(self._bases[0], run.target, run.changed)

    def _census(self, snapshot: Snapshot) -> Census:
        """The last commit's census is kept, so a run reads only what has changed since."""
        repository = snapshot.repository
        if not isinstance(snapshot, Commit):
            head = Commit(repository, repository.head)
            return self._recount(self._census(head), snapshot, changed_paths(head, snapshot))
        cache = self._run.cache(f"census {self._run.settings.written!r}")
        commit_id, census = cache.get(["last"]).get("last", (None, {}))
        if commit_id == snapshot.id:
            return dict(census)
        try:
            changed: Collection[str] = changed_paths(Commit(repository, commit_id), snapshot)
        except ReadError:  # Git has since pruned that commit.
            census, changed = {}, snapshot.paths()
        census = self._recount(census, snapshot, changed)
        cache.put({"last": (snapshot.id, census)})
        return dict(census)

    def _recount(self, census: Census, snapshot: Snapshot, changed: Collection[str]) -> Census:
        run = self._run
        homeless = [rule.paths for rule in run.options if rule.only_in is None]
        paths = [
            p for p in changed if any(globs(p) for globs in homeless) and not run.is_excluded(p)
        ]
        census = {path: copies for path, copies in census.items() if path not in changed}
        # A waived copy is an exception. If it counted, it could take the home away.
        waivers = Waivers(run, Sources(snapshot))
        for path, copies in copies_in(run, snapshot, paths).items():
            census[path] = [
                (copy.rule, copy.words[0])
                for copy in copies
                if not waivers.covering(Finding("", path, "", "", (), *copy.span))
            ]
        return census
