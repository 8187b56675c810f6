"""What earlier runs learned about each quote, so that a repository is searched for it once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property

from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import SourceFilter
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import changed_paths
from pawl.git.trees import Commit

_MAX_PATHS = 1000

#: The commit at which every source was searched, or "" when files were found that ground the
#: quote; and those files with their content ids, or the files that were worth a look.
Lead = tuple[str, dict[str, str | None]]


class Leads:
    def __init__(self, run: Run[Options], texts: Sequence[str]) -> None:
        self._run = run
        self._cache = run.cache(f"leads {run.options.sources} {run.settings.exclude}")
        self._known: dict[str, Lead] = self._cache.get(texts)
        self._learned: dict[str, Lead] = {}
        self._changed_since = cache(self._sources_changed_since)
        run.target.existing({path for text in self._known for path in self.vouchers(text)})

    def vouchers(self, text: str) -> dict[str, str | None]:
        """The files that last grounded the quote."""
        commit, files = self._known.get(text, ("", {}))
        return {} if commit else files

    def still_grounded(self, text: str) -> bool:
        files, content_id = self.vouchers(text), self._run.target.content_id
        return bool(files) and all(old and old == content_id(path) for path, old in files.items())

    def earlier_searches(self, texts: Iterable[str]) -> tuple[set[str], set[str]]:
        """The quotes that were searched for in vain, and the only files that can ground them."""
        searched, suspects = set(), set[str]()
        for text in texts:
            commit, files = self._known.get(text, ("", {}))
            if commit and (changed := self._changed_since(commit)) is not None:
                searched.add(text)
                suspects.update(files, changed)
        return searched, suspects

    def note_vouchers(self, text: str, paths: Iterable[str]) -> None:
        self._learned[text] = ("", {path: self._run.target.content_id(path) for path in paths})

    def note_search(self, text: str, paths: Sequence[str]) -> None:
        # The search saw the target, so it says nothing of the files that differ in the commit.
        unseen = self._changed_since(self._head)
        if unseen is not None and len(paths) + len(unseen) <= _MAX_PATHS:
            self._learned[text] = (self._head, dict.fromkeys([*paths, *unseen]))

    def save(self) -> None:
        self._cache.put({t: new for t, new in self._learned.items() if new != self._known.get(t)})

    @cached_property
    def _head(self) -> str:
        repository = self._run.target.repository
        return repository.head or repository.empty_tree

    def _sources_changed_since(self, commit_id: str) -> list[str] | None:
        """None when git no longer has the commit."""
        run = self._run
        changed: Iterable[str] | None = None
        if any(isinstance(base, Commit) and base.id == commit_id for base in run.bases):
            changed = run.changed
        else:
            with suppress(CannotCheck):
                changed = changed_paths(Commit(run.target.repository, commit_id), run.target)
        return None if changed is None else sorted(filter(SourceFilter(run), changed))
