"""One checkout in one session: the rules that it is judged by, and its baseline."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from pawl.agent.baseline import Baseline, baseline_now, baseline_of_new_worktree, contents
from pawl.agent.checkouts import Checkout
from pawl.agent.session import Session, load, save
from pawl.checks import CHECKS
from pawl.core import refusals
from pawl.core.check import Finding
from pawl.core.engine import run_checks
from pawl.core.run import Run
from pawl.core.runners import CONFIG_FILES, ConfiguredHooks, has_filters, read_config
from pawl.core.scope import Scope, Selection
from pawl.core.settings import SETTINGS_FILES, Settings, load_settings
from pawl.errors import CannotCheck, PawlError, describe
from pawl.git.repository import Repository
from pawl.git.snapshot import Snapshot
from pawl.git.trees import Commit, WorkingTree
from pawl.system import journal


class Rules(NamedTuple):
    """The settings as the person left them. It holds only what `marshal` can store."""

    #: The settings and their file. None when they could not be used.
    written: dict[str, Any] | None
    path: str | None
    #: The name and text of the hook runner's configuration.
    runner: tuple[str, str]


class Workspace:
    """Opening it records the rules and the baseline, unless an earlier event did."""

    def __init__(self, session: Session, checkout: Checkout, subagent: str) -> None:
        self.session = session
        self.checkout = checkout
        self.repository = Repository(checkout.root)
        self.working = WorkingTree(self.repository)
        #: Whether this event took the working tree as the baseline, so that nothing has changed.
        self.is_untouched = False
        self._baseline_fault = "is damaged"
        self.rules = self._stored_rules() or self._enter(subagent)

    @cached_property
    def baseline(self) -> Baseline:
        """It is stored apart from the rules, as it can be large and a clean write needs none."""
        if stored := load(self._file("baseline")):
            return Baseline(*stored)
        raise CannotCheck(
            f"the record of the agent's start {self._baseline_fault}; run `pawl check` on its work"
        )

    @cached_property
    def selection(self) -> Selection:
        """The runner's `files:` and `exclude:`, so that nothing is denied that would commit."""
        if has_filters(self.rules.runner[1]):
            hooks = ConfiguredHooks(self.repository, "", self.rules.runner, CHECKS)
            with suppress(CannotCheck):
                if hooks.entries:
                    return hooks
        return Selection()

    def is_checked(self, path: str) -> bool:
        """Whether the file is in any check's scope."""
        return any(run.in_scope(path) for run in self._runs)

    @cached_property
    def _runs(self) -> list[Run[Any]]:
        scope = Scope(self.working, selection=self.selection)
        settings = Settings(CHECKS, self.rules.written, self.rules.path)
        return [Run(check_id, scope, settings) for check_id in settings.suite()]

    def recall(self, kind: str) -> list[Any]:
        """What `remember` was given for this kind, oldest first."""
        return [entry[kind] for entry in journal.read(self._file("notes")) if kind in entry]

    def remember(self, kind: str, value: object) -> bool:
        return journal.append(self._file("notes"), [{kind: value}])

    def accept_persons_changes(self) -> None:
        """Makes what changed while the agent rested between turns part of the baseline."""
        if self.is_untouched:
            return
        try:
            scope = self.baseline.scope(self.working, self.selection)
        except CannotCheck:  # The baseline is lost, so this turn gets a new one.
            self._renew_baseline({})
            return
        changed = scope.changed or frozenset()
        persons = self.session.changed_by_person(self.checkout, changed)
        # A turn that was cut short leaves work that the agent still has to answer for.
        was_cut_short = not self.session.last_action(self.checkout).is_finish
        if not persons:
            if not was_cut_short:  # The person may have committed on a branch and left it.
                self.baseline = self.baseline.with_other_branches(self.repository)
                save(self._file("baseline"), self.baseline)
            return
        if was_cut_short and len(scope.bases) == 1:
            self._renew_baseline(contents(scope.bases[0], changed - persons))
        else:
            self._renew_baseline({})
        if not persons.isdisjoint((*SETTINGS_FILES, *CONFIG_FILES)):
            self._renew_rules(persons)

    def _renew_rules(self, persons: set[str]) -> None:
        """Takes the rules in the person's files. What the agent did to the others stays out."""
        now = self._rules_in(self.working)
        if not persons.isdisjoint((now.path, self.rules.path)):
            self.rules = self.rules._replace(written=now.written, path=now.path)
        if not persons.isdisjoint(CONFIG_FILES):
            self.rules = self.rules._replace(runner=now.runner)
        save(self._file("rules"), self.rules)

    def _renew_baseline(self, earlier: Mapping[str, bytes | None]) -> None:
        """Takes the working tree as it is, except for the files whose `earlier` state is given."""
        self.baseline = baseline_now(self.working, self.is_checked)
        self.baseline.saved.update(earlier)
        save(self._file("baseline"), self.baseline)

    def _file(self, name: str) -> str:
        return self.session.file_for(self.checkout, name)

    def _stored_rules(self) -> Rules | None:
        stored = load(self._file("rules"))
        return Rules(*stored) if stored else None

    def _enter(self, subagent: str) -> Rules:
        try:
            with journal.locked(self._file("rules")):
                # A concurrent hook may have got here sooner.
                return self._stored_rules() or self._record_start(subagent)
        except (OSError, PawlError) as error:
            self._baseline_fault = f"could not be made ({error})"
            return self._rules_in(self.working)

    def _record_start(self, subagent: str) -> Rules:
        if self.session.has_entered(self.checkout):  # Only the rules were damaged.
            self.rules = self._rules_in(self.working)
        elif self.session.is_new(self.checkout):
            baseline = baseline_of_new_worktree(self.repository)
            commit = Commit(self.repository, next(iter(baseline.lineage), None))
            self.rules = self._rules_in(commit)
            save(self._file("baseline"), baseline)
        else:
            self.rules = self._rules_in(self.working)
            self._renew_baseline({})
            self.is_untouched = True
        save(self._file("rules"), self.rules)
        self.session.note_entry(self.checkout, subagent)
        return self.rules

    def _rules_in(self, snapshot: Snapshot) -> Rules:
        name, text = read_config(self.repository, "")
        if snapshot is not self.working:
            text = snapshot.text(name)
        try:
            settings = _usable_settings(snapshot)
        except CannotCheck:
            return Rules(None, None, (name, text))
        return Rules(settings.written, settings.path, (name, text))


def _usable_settings(snapshot: Snapshot) -> Settings:
    settings = load_settings(snapshot, CHECKS)
    for check_id in settings.written.keys() & settings.suite():
        settings.options(check_id)
    return settings


class Checker:
    """Runs checks by a workspace's rules. A failure counts only on a changed file."""

    def __init__(self, workspace: Workspace, target: Snapshot) -> None:
        self._workspace = workspace
        #: Every failure, whether or not it became a finding.
        self.errors: list[str] = []
        self._settings_error = ""
        rules = workspace.rules
        self.settings = Settings(CHECKS, rules.written, rules.path)
        if rules.written is None:  # Broken settings are no rules to keep, so a repair counts.
            try:
                self.settings = _usable_settings(target)
            except CannotCheck as error:
                self._settings_error = str(error)

    def findings(self, check_ids: Iterable[str], scope: Scope) -> list[Finding]:
        found: list[Finding] = []
        for check_id in check_ids:
            findings, errors = self._run(check_id, scope)
            found += findings
            if errors:
                found += self._unverified(check_id, scope, errors)
                self.errors = list(dict.fromkeys(self.errors + errors))
        return found

    def log(self, stage: str, scope: Scope, findings: Sequence[Finding], outcome: str) -> None:
        """Adds the findings to the refusal log."""
        repository, session = self._workspace.repository, self._workspace.session
        moment = refusals.Moment(repository, stage, self.settings, scope.changed, session.key)
        refusals.record(moment, findings, outcome)

    def _run(self, check_id: str, scope: Scope) -> tuple[list[Finding], list[str]]:
        if self._settings_error:
            return [], [self._settings_error]
        try:
            outcome = run_checks([check_id], scope, self.settings)
        except Exception as error:  # One check's crash must not silence the others.
            return [], [describe(error)]
        return outcome.findings, outcome.errors

    def _unverified(self, check_id: str, scope: Scope, errors: Sequence[str]) -> list[Finding]:
        """Each error sits on the changed file that it names, or else on the first in scope."""
        run = Run[Any](check_id, scope, self.settings)
        paths = sorted(filter(run.in_scope, scope.changed or ()))
        if self._settings_error:  # The agent must stay free to repair the settings.
            paths = [path for path in paths if path not in SETTINGS_FILES]
        if not paths:
            return []
        findings = []
        for error in errors:
            named = [path for path in paths if path in error]
            findings.append(refusals.unverified(check_id, (named or paths)[0], error))
        return findings
