"""What a hook runner asked about, by its configuration and by the paths it passed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from pawl.scope.runner_config import HookEntry, has_filters, hook_entries, read_config
from pawl.scope.scope import Scope, Selection
from pawl.snapshots.snapshot import changed_paths
from pawl.snapshots.trees import WorkingTree

# No runner starts a second batch before the first holds this many characters.
_SMALLEST_FULL_BATCH = 16_000


class ConfiguredHooks(Selection):
    """Gives each check the files that the runner's configuration would give it."""

    def __init__(self, entries: Sequence[HookEntry]) -> None:
        self._all = entries

    def _entries(self, check_id: str) -> Sequence[HookEntry]:
        return [entry for entry in self._all if entry.hook_id in (check_id, "pawl")]

    def files(self, check_id: str) -> Callable[[str], bool] | None:
        entries = self._entries(check_id)
        # On the hook that runs every check, `files:` can only narrow: they read different files.
        if not entries or any(e.files is None or e.hook_id == "pawl" for e in entries):
            return None
        return lambda path: any(entry.files and entry.files(path) for entry in entries)

    def silences(self, check_id: str, path: str) -> bool:
        entries = self._entries(check_id)
        # On a check's own hook, `files:` chooses what it reads, and not where it may report.
        return bool(entries) and all(
            not entry.accepts(path) if entry.hook_id == "pawl" else entry.silences(path)
            for entry in entries
        )


class RunnerBatch(ConfiguredHooks):
    """One call from a runner, which may be one of several that share a long list of files.

    A finding belongs to the batch that was given its file. One in a file that no batch gets,
    such as a deleted or an unchanged one, belongs to the first batch.
    """

    def __init__(self, scope: Scope, hook_id: str, paths: Sequence[str]) -> None:
        self._scope = scope
        self._hook_id = hook_id
        self._given = set(paths)

    def _entries(self, check_id: str) -> Sequence[HookEntry]:
        return self._callers

    def files(self, check_id: str) -> Callable[[str], bool] | None:
        # This is asked about every path, and `exclude:` only about those in a check's scope.
        return super().files(check_id) if self._may_have_files else None

    @cached_property
    def _config(self) -> tuple[str, str]:
        repository = self._scope.target.repository
        return read_config(repository, repository.prefix)

    @cached_property
    def _may_have_files(self) -> bool:
        return "files" in self._config[1]

    @cached_property
    def _callers(self) -> list[HookEntry]:
        """The entries that can have made this call. A hook may be listed more than once."""
        repository, (name, text) = self._scope.target.repository, self._config
        if not (repository.prefix or has_filters(text)):
            return []
        listed = hook_entries(repository, repository.prefix, name, text)
        listed = [entry for entry in listed if entry.hook_id == self._hook_id]
        if len(listed) > 1 and not self._given:
            return [e for e in listed if not any(map(e.is_passed, self._candidates))] or listed
        return [entry for entry in listed if all(map(entry.accepts, self._given))]

    @cached_property
    def _candidates(self) -> list[str]:
        target = self._scope.target
        if isinstance(target, WorkingTree):
            return [path for path in target.paths() if path not in target.untracked]
        # In a merge, a runner is sure to pass only the files that differ from every parent.
        sides = [changed_paths(base, target) for base in self._scope.bases]
        return target.existing(sorted(set.intersection(*sides), key=os.fsencode))

    def _offered(self) -> Iterator[str]:
        """The files of all batches together, in the order that the runner passes them."""
        repository = self._scope.target.repository
        entries = self._callers or [HookEntry({"id": ""}, repository, repository.prefix)]
        for path in self._candidates:
            if path in self._given or any(entry.is_passed(path) for entry in entries):
                yield path

    @cached_property
    def _left_to_others(self) -> set[str]:
        return set(self._offered()) - self._given

    @cached_property
    def _is_first(self) -> bool:
        return not _fills_a_batch(self._offered()) or next(self._offered()) in self._given

    @cached_property
    def _is_for_all_files(self) -> bool:
        return _fills_a_batch(self._given) or not self._left_to_others

    def reports(self, check_id: str, path: str) -> bool:
        if not self._given or path in self._given:
            return True
        if not self._is_first or path in self._left_to_others:
            return False
        # With --files, nobody asked about the other files on disk.
        target = self._scope.target
        return not (isinstance(target, WorkingTree) and path in target) or self._is_for_all_files


def _fills_a_batch(paths: Iterable[str]) -> bool:
    return any(size >= _SMALLEST_FULL_BATCH for size in accumulate(len(p) + 1 for p in paths))
