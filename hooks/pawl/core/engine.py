"""What a run of checks comes to."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pawl.checks import ALWAYS, CHECKS, WHEN_CONFIGURED, load_check
from pawl.core.run import Job
from pawl.core.scope import Scope
from pawl.core.settings import Settings
from pawl.errors import COULD_NOT_CHECK, PASSED, REFUSED, CannotCheck

if TYPE_CHECKING:
    from pawl.core.check import Finding
    from pawl.core.run import Job
    from pawl.core.waivers import Waiver


class Outcome:
    def __init__(self) -> None:
        #: What refuses: introduced and not waived.
        self.findings: list[Finding] = []
        self.inherited = 0
        self.waived: list[tuple[Finding, Waiver]] = []
        #: What could not be checked, one line each.
        self.errors: list[str] = []
        #: What a reader should know of how the verdict was reached.
        self.notes: list[str] = []
        #: Whether some findings were reported with no base to inherit them from.
        self.audited = False
        self.jobs: list[Job] = []

    @property
    def exit_code(self) -> int:
        return COULD_NOT_CHECK if self.errors else REFUSED if self.findings else PASSED


def suite(settings: Settings) -> list[str]:
    """The checks that run when none is named."""
    return [
        check_id
        for check_id, (when, _) in CHECKS.items()
        if when == ALWAYS or (when == WHEN_CONFIGURED and check_id in settings.written)
    ]


def run_checks(check_ids: Iterable[str], scope: Scope, settings: Settings) -> Outcome:
    """One check that cannot run does not keep the others from reporting."""
    outcome = Outcome()
    for check_id in check_ids:
        try:
            _run_check(check_id, scope, settings, outcome)
        except CannotCheck as error:
            outcome.errors.append(str(error))
    outcome.errors = list(dict.fromkeys(outcome.errors))
    return outcome


def _run_check(check_id: str, scope: Scope, settings: Settings, outcome: Outcome) -> None:
    check, base = load_check(check_id), None
    if check.ratchet and not scope.bases:
        from pawl.core.bases import with_ratchet_base

        base = with_ratchet_base(scope)
    job = Job(check_id, base.scope if base else scope, settings)
    outcome.jobs.append(job)
    if job.options == []:
        outcome.notes.append(f"{check_id} checked nothing: the settings have no [[{check_id}]]")
        return
    if base and base.fault and check.ratchet and check.ratchet(job):
        raise CannotCheck(f"{check_id}: {base.fault}")
    _require_shared_paths(job)
    findings = [found for found in check.find(job, job.target) if not job.silenced(found.path)]
    if base and check.ratchet and (findings or check.ratchet(job)):
        outcome.notes.append(f"{check_id} compared with {base.description}")
    if findings:
        from pawl.core.classify import sift

        sift(job, findings, outcome)
    outcome.errors += job.errors


def _require_shared_paths(job: Job) -> None:
    """`files:` and the paths setting both apply, so with nothing in common they check nothing."""
    own = job.own_paths
    files = own and job.scope.selection.files(job.check_id)
    if own is None or not files:
        return
    touched = job.target.paths() if job.changed is None else job.target.existing(job.changed)
    if any(files(path) != own(path) for path in touched) and not any(
        files(path) and own(path) for path in job.target.paths()
    ):
        raise CannotCheck(
            f"{job.check_id}: no file matches both the hook's `files:` and"
            f" `{job.check.paths_option}` in {job.settings.path}; remove one of them"
        )
