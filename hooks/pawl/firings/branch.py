"""The current branch and the task files changed on it, which a firing is traced back to."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from pawl.checks.banned_phrases import TASK_GLOBS, is_task_file
from pawl.errors import CannotCheck
from pawl.settings.load import Settings
from pawl.snapshots.git import REMOTE_TRUNKS, TRUNKS, Repository

_TRUNKS = (
    *(f"refs/remotes/origin/{name}" for name in REMOTE_TRUNKS),
    *(f"refs/heads/{name}" for name in TRUNKS),
)


class Branch:
    def __init__(self, repository: Repository, settings: Settings) -> None:
        self._repository = repository
        try:
            own_paths = settings.options("banned-phrases")["paths"]
        except CannotCheck:  # A bad pattern there can be the very refusal that is being logged.
            own_paths = None
        self._is_task = own_paths or is_task_file
        # Walking the whole tree for uncommitted tasks would double the time of a refusal.
        starts = {re.split(r"[*?{\[]", glob)[0] for glob in (own_paths or TASK_GLOBS).globs}
        folders = [f"{start}*" for start in sorted(starts) if start.strip("./")] or ["tasks"]
        status = ("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules")
        # Threads would cost more than they save on so few files.
        self._status = repository.start("-c", "core.preloadIndex=false", *status, "--", *folders)
        self._trunks = repository.start("for-each-ref", "--format=%(refname)", *_TRUNKS)
        self._current = repository.start("branch", "--show-current")

    @cached_property
    def name(self) -> str:
        """Empty when HEAD is detached."""
        return self._current.output().strip()

    def task_files(self, changed: Iterable[str]) -> list[str]:
        paths = {*changed, *self._committed()}
        paths.update(record[3:] for record in self._status.records(accept=(0, 128)))
        return sorted(filter(self._is_task, paths))

    def _committed(self) -> list[str]:
        present = self._trunks.output().split()
        trunk = next((ref for ref in _TRUNKS if ref in present), None)
        if trunk in (None, f"refs/heads/{self.name}"):
            return []
        options = ("--name-only", "-z", "--no-renames", "--no-relative")
        return self._repository.start("diff", *options, f"{trunk}...HEAD", "--").records(
            accept=(0, 128)  # A branch may share no history with the trunk.
        )
