"""Records each refusal. Names are logged, and never what a file says."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from pawl.firings.branch import Branch
from pawl.settings.load import Settings
from pawl.snapshots.git import Repository
from pawl.support import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.checks.finding import Finding
    from pawl.engine.run import Outcome

UNVERIFIED_CODE = "ERR_UNVERIFIED"
# One huge refusal must not push the whole history out of the log.
_MAX_ENTRIES = 100
_MAX_TASKS = 20


def log_path(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "firings.jsonl")


def unverified(check_id: str, path: str, cause: str) -> Finding:
    """Stands for a check that gave no verdict."""
    from pawl.checks.finding import Finding

    advice = "Remove that cause if it is your change; otherwise ask the person"
    return Finding(UNVERIFIED_CODE, path, cause, advice, (cause,), check=check_id)


def record_commit(repository: Repository, outcome: Outcome) -> None:
    """Logs a staged change that was refused or could not be checked. It never raises."""
    job = outcome.jobs[0] if outcome.jobs else None
    check_id = job.check_id if job and len(outcome.jobs) == 1 else "pawl"
    findings = outcome.findings + [unverified(check_id, "", error) for error in outcome.errors]
    settings, changed = (job.settings, job.changed or ()) if job else (Settings(), ())
    record(repository, findings, "commit", "refused", settings, changed)


def record(
    repository: Repository,
    findings: Sequence[Finding],
    stage: str,
    outcome: str,
    settings: Settings,
    changed: Iterable[str],
    session: str = "",
) -> None:
    """One entry for each rule and file. `changed` holds paths that are not committed yet."""
    with suppress(Exception):  # The verdict stands, whatever happens to the log.
        branch = Branch(repository, settings)
        shared = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "stage": stage,
            "branch": branch.name,
            "tasks": branch.task_files(changed)[:_MAX_TASKS],
            # A refusal that repeats within one session, or on one commit, is a retry.
            "attempt": session or repository.head or "",
        }
        fired = dict.fromkeys((f.check, f.code, f.rule, f.path) for f in findings)
        entries = [
            {
                **shared,
                **{"check": check, "code": code, "rule": rule, "path": path},
                "outcome": "unverified"
                if (code, outcome) == (UNVERIFIED_CODE, "refused")
                else outcome,
            }
            for check, code, rule, path in list(fired)[:_MAX_ENTRIES]
        ]
        journal.append(log_path(repository), entries)
