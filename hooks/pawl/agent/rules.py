"""The rules as they stood when the agent started."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from pawl.checks import CHECKS
from pawl.core.run import Run
from pawl.core.runners import ConfiguredHooks, has_filters, read_config
from pawl.core.scope import Scope, Selection
from pawl.core.settings import Settings, load_settings
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.snapshot import Snapshot


class Rules(NamedTuple):
    """It holds only what `marshal` can store."""

    #: The settings and their file. None when they could not be used.
    written: dict[str, Any] | None
    path: str | None
    #: The name and text of the hook runner's configuration.
    runner: tuple[str, str]

    def selection(self, repository: Repository) -> Selection:
        """The runner's `files:` and `exclude:`, so that nothing is denied that would commit."""
        if not has_filters(self.runner[1]):
            return Selection()
        hooks = ConfiguredHooks(repository, "", self.runner, CHECKS)
        try:
            return hooks if hooks.entries else Selection()
        except CannotCheck:
            return Selection()

    def coverage(self, snapshot: Snapshot) -> Callable[[str], bool]:
        """Whether a file is in any check's scope."""
        scope = Scope(snapshot, selection=self.selection(snapshot.repository))
        settings = Settings(CHECKS, self.written, self.path)
        runs = [Run[Any](check_id, scope, settings) for check_id in settings.suite()]
        return lambda path: any(run.in_scope(path) for run in runs)


def record_rules(working: Snapshot) -> Rules:
    runner = read_config(working.repository, "")
    try:
        settings = usable_settings(working)
    except CannotCheck:
        return Rules(None, None, runner)
    return Rules(settings.written, settings.path, runner)


def usable_settings(snapshot: Snapshot) -> Settings:
    settings = load_settings(snapshot, CHECKS)
    for check_id in settings.written.keys() & settings.suite():
        settings.options(check_id)
    return settings
