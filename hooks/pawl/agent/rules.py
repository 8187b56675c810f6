"""The rules as they stood when the agent started, and the checks run by them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from pawl.checks.finding import Finding
from pawl.checks.job import Job
from pawl.engine.run import run_checks, suite
from pawl.errors import CannotCheck, describe
from pawl.firings.unverified import unverified
from pawl.scope.runner_config import has_filters, hook_entries, read_config
from pawl.scope.scope import Scope, Selection
from pawl.settings.load import SETTINGS_FILES, Settings, load_settings
from pawl.snapshots.git import Repository
from pawl.snapshots.snapshot import Snapshot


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
        from pawl.scope.runner import ConfiguredHooks

        try:
            return ConfiguredHooks(hook_entries(repository, "", *self.runner))
        except CannotCheck:
            return Selection()

    def coverage(self, snapshot: Snapshot) -> Callable[[str], bool]:
        """Whether a file is in any check's scope."""
        scope = Scope(snapshot, selection=self.selection(snapshot.repository))
        settings = Settings(self.written, self.path)
        jobs = [Job(check_id, scope, settings) for check_id in suite(settings)]
        return lambda path: any(job.covers(path) for job in jobs)


def record_rules(working: Snapshot) -> Rules:
    runner = read_config(working.repository, "")
    try:
        settings = _usable_settings(working)
    except CannotCheck:
        return Rules(None, None, runner)
    return Rules(settings.written, settings.path, runner)


def _usable_settings(snapshot: Snapshot) -> Settings:
    settings = load_settings(snapshot)
    for check_id in settings.written.keys() & suite(settings):
        settings.options(check_id)
    return settings


class Judge:
    """Runs checks for an agent. A failure counts against it only on a file that it changed."""

    def __init__(self, rules: Rules, target: Snapshot) -> None:
        #: Every failure, whether or not it became a finding.
        self.errors: list[str] = []
        self._fault = ""
        self.settings = Settings(rules.written, rules.path)
        if rules.written is None:  # Broken settings are no rules to keep, so a repair counts.
            try:
                self.settings = _usable_settings(target)
            except CannotCheck as error:
                self._fault = str(error)

    def findings(self, check_ids: Iterable[str], scope: Scope) -> list[Finding]:
        found: list[Finding] = []
        for check_id in check_ids:
            findings, errors = self._run(check_id, scope)
            self.errors += [error for error in errors if error not in self.errors]
            found += findings + self._unverified(check_id, scope, errors)
        return found

    def _run(self, check_id: str, scope: Scope) -> tuple[list[Finding], list[str]]:
        if self._fault:
            return [], [self._fault]
        try:
            outcome = run_checks([check_id], scope, self.settings)
        except Exception as error:  # One check's crash must not silence the others.
            return [], [describe(error)]
        return outcome.findings, outcome.errors

    def _unverified(self, check_id: str, scope: Scope, errors: Collection[str]) -> list[Finding]:
        """Each error sits on the changed file that it names, or else on the first in scope."""
        if not errors:
            return []
        job = Job(check_id, scope, self.settings)
        paths = sorted(filter(job.covers, scope.changed or ()))
        if self._fault:  # The agent must stay free to repair the settings.
            paths = [path for path in paths if path not in SETTINGS_FILES]
        if not paths:
            return []
        return [
            unverified(check_id, next((path for path in paths if path in error), paths[0]), error)
            for error in errors
        ]
