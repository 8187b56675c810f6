"""What the engine hands a check: its settings, the snapshots, and the files in its scope.

A job answers five questions about a path:

    chosen     Did the user put it in scope, by name, by `files:` or by the paths setting?
    covers     Is it in scope, by that choice or by default, and not silenced?
    excluded   Does the top-level `exclude` hide it, even as evidence?
    silenced   Is it excluded, or does the runner's configuration rule out findings in it?
    reports    Do findings in it belong to this call, rather than to another batch?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pawl.checks import load_check
from pawl.core.scope import Scope
from pawl.core.settings import Settings, load_base_settings, load_settings
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.snapshot import Snapshot
from pawl.git.trees import WorkingTree
from pawl.text.patterns import PatternTimeout

if TYPE_CHECKING:
    from typing import Any, TypeVar

    from pawl.system.cache import Cache

    Result = TypeVar("Result")


class Job:
    def __init__(self, check_id: str, scope: Scope, settings: Settings) -> None:
        self.check_id = check_id
        self.check = load_check(check_id)
        self.scope = scope
        self.settings = settings
        #: The check's own table of the settings. Both sides are judged by it.
        self.options = settings.options(check_id)
        self.target = scope.target
        #: None in an audit, several in a merge.
        self.bases = scope.bases
        #: The paths that differ, deleted ones included. None in an audit.
        self.changed = scope.changed
        #: What could not be checked. Any entry makes the run exit 2.
        self.errors: list[str] = []
        key = self.check.paths_option
        #: The paths that the settings give in place of the check's default ones.
        self.own_paths: Callable[[str], bool] | None = self.options[key] if key else None

    @cached_property
    def base_settings(self) -> list[Settings]:
        return [load_base_settings(base) for base in self.bases]

    def excluded(self, path: str) -> bool:
        """Whether the top-level `exclude` hides the file from every check."""
        if not self.settings.exclude(path):
            return False
        # A change cannot exclude its way past a ratchet.
        return not (self.check.ratchet and self.bases) or any(
            settings.exclude(path) for settings in self.base_settings
        )

    def chosen(self, path: str) -> bool | None:
        """Whether the user put the file in scope. None leaves it to the default paths."""
        if self.scope.selection.names(path):
            return True
        files = self.scope.selection.files(self.check_id)
        if files is None and self.own_paths is None:
            return None
        return all(matches(path) for matches in (files, self.own_paths) if matches is not None)

    def covers(self, path: str) -> bool:
        """Whether the file is in this check's scope."""
        chosen = self.chosen(path)
        return (self.check.paths(path) if chosen is None else chosen) and not self.silenced(path)

    def silenced(self, path: str) -> bool:
        """Whether the settings or the hook runner rule out findings in the file."""
        # A ratchet reads a floor's siblings whatever `files:` says, so there it narrows the report.
        files = self.scope.selection.files(self.check_id) if self.check.ratchet else None
        if files and not files(path):
            return True
        return self.excluded(path) or self.scope.selection.silences(self.check_id, path)

    def files(self, snapshot: Snapshot) -> list[str]:
        """The files in scope that changed, or in an audit all those that were asked about."""
        if self.changed is not None:
            return snapshot.existing(sorted(filter(self.covers, self.changed)))
        return [path for path in snapshot.paths() if self.reports(path) and self.covers(path)]

    def reports(self, path: str) -> bool:
        """Whether this call was asked about findings in the file."""
        return self.scope.selection.reports(self.check_id, path)

    def cannot_check(self, snapshot: Snapshot, reason: str) -> None:
        """Records a fault and lets the check go on. A fault in a base blocks nothing."""
        if snapshot is self.target and reason not in self.errors:
            self.errors.append(reason)

    def quietly(self) -> Job:
        """The same job with its faults dropped, for files that may turn out not to matter."""
        return Job(self.check_id, self.scope, self.settings)

    def cache(self, name: str) -> Cache:
        from pawl.system.cache import Cache

        return Cache(self.target.repository.state_dir, f"{self.check_id} {name}")

    def scan(
        self,
        snapshot: Snapshot,
        paths: Sequence[str],
        read: Callable[[str, bytes], Result],
        *,
        cache_as: str | None = None,
        variant: Callable[[str], str] = lambda path: "",
    ) -> dict[str, Result]:
        """`read` applied to each file, on every core. It returns what `marshal` can store.

        With `cache_as`, results are kept by content. So whatever else a result depends on, such
        as a setting or the file's language, must be in that name or in `variant(path)`. A file
        that cannot be read, or for which `read` raises CannotCheck, is recorded and left out.
        """
        from pawl.system.parallel import spread

        def key(path: str) -> str | None:
            content_id = snapshot.content_id(path) if cache_as else None
            return content_id and content_id + variant(path)

        def attempt(path: str) -> tuple[Any, str | None, str | None]:
            try:
                return read(path, snapshot.read(path)), key(path), None
            except PatternTimeout:
                raise
            except CannotCheck as error:
                return None, None, str(error) if path in str(error) else f"{path}: {error}"

        keys = {path: key(path) for path in snapshot.existing(paths)}
        cache = self.cache(cache_as) if cache_as and any(keys.values()) else None
        stored = cache.get([known for known in keys.values() if known]) if cache else {}
        results = {path: stored[known] for path, known in keys.items() if known in stored}
        unread = [path for path in keys if path not in results]
        fresh = {}
        attempts = spread(attempt, unread, self.check_id)
        for path, (result, known, fault) in zip(unread, attempts, strict=True):
            if fault:
                self.cannot_check(snapshot, fault)
                continue
            results[path] = result
            if known:
                fresh[known] = result
        if cache:
            cache.put(fresh)
        return {path: results[path] for path in keys if path in results}


def working_job(check_id: str, repository: Repository) -> Job:
    tree = WorkingTree(repository).listed_ahead()
    return Job(check_id, Scope(tree), load_settings(tree))
