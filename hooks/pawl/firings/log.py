"""Records each refusal. Names are logged, and never what a file says."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pawl.checks.finding import Finding
from pawl.engine.outcome import Outcome
from pawl.firings.branch import Branch
from pawl.firings.unverified import UNVERIFIED_CODE, unverified
from pawl.settings.load import Settings
from pawl.snapshots.git import Repository

# One huge refusal must not push the whole history out of the log.
_MAX_ENTRIES = 100
_MAX_TASKS = 20


class Moment(NamedTuple):
    """Where a refusal happened."""

    repository: Repository
    #: "commit", "write" or "finish".
    stage: str
    settings: Settings
    #: The paths of the change that was judged.
    changed: Iterable[str] | None
    session: str = ""


def log_path(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "firings.jsonl")


def record_commit(repository: Repository, outcome: Outcome) -> None:
    """Logs a staged change that was refused or could not be checked. It never raises."""
    job = outcome.jobs[0] if outcome.jobs else None
    check_id = job.check_id if job and len(outcome.jobs) == 1 else "pawl"
    findings = outcome.findings + [unverified(check_id, "", error) for error in outcome.errors]
    settings, changed = (job.settings, job.changed) if job else (Settings(), None)
    record(Moment(repository, "commit", settings, changed), findings, "refused")


def record(moment: Moment, findings: Sequence[Finding], outcome: str) -> None:
    """Logs one entry for each rule and file."""
    repository, stage, settings, changed, session = moment
    with suppress(Exception):  # The verdict stands, whatever happens to the log.
        branch = Branch(repository, settings)
        from pawl.support import journal  # It loads while git answers.

        shared = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "stage": stage,
            "branch": branch.name,
            "tasks": branch.task_files(changed or ())[:_MAX_TASKS],
            # A refusal that repeats within one session, or on one commit, is a retry.
            "attempt": session or repository.head or "",
        }
        fired = dict.fromkeys((f.check, f.code, f.rule, f.path) for f in findings)
        entries = [
            {"check": check, "code": code, "rule": rule, "path": path, **shared}
            | {"outcome": _outcome(code, outcome)}
            for check, code, rule, path in list(fired)[:_MAX_ENTRIES]
        ]
        journal.append(log_path(repository), entries)


def _outcome(code: str, outcome: str) -> str:
    return "unverified" if code == UNVERIFIED_CODE and outcome == "refused" else outcome
