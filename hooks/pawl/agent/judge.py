"""Runs checks for an agent, by the rules that stood when it started."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from pawl.agent.rules import Rules, usable_settings
from pawl.checks import CHECKS
from pawl.core.check import Finding
from pawl.core.engine import run_checks
from pawl.core.refusals import unverified
from pawl.core.run import Run
from pawl.core.scope import Scope
from pawl.core.settings import SETTINGS_FILES, Settings
from pawl.errors import CannotCheck, describe
from pawl.git.snapshot import Snapshot


class Judge:
    """A failure counts against the agent only on a file that it changed."""

    def __init__(self, rules: Rules, target: Snapshot) -> None:
        #: Every failure, whether or not it became a finding.
        self.errors: list[str] = []
        self._fault = ""
        self.settings = Settings(CHECKS, rules.written, rules.path)
        if rules.written is None:  # Broken settings are no rules to keep, so a repair counts.
            try:
                self.settings = usable_settings(target)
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
        run = Run[Any](check_id, scope, self.settings)
        paths = sorted(filter(run.in_scope, scope.changed or ()))
        if self._fault:  # The agent must stay free to repair the settings.
            paths = [path for path in paths if path not in SETTINGS_FILES]
        if not paths:
            return []
        return [
            unverified(check_id, next((path for path in paths if path in error), paths[0]), error)
            for error in errors
        ]
