"""The refusal log, which `pawl stats` reads."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from pawl.core.check import Finding, Registry
from pawl.core.engine import Outcome
from pawl.core.settings import Settings
from pawl.git.repository import Repository
from pawl.system import journal

UNVERIFIED_CODE = "ERR_UNVERIFIED"
_ADVICE = "If your change caused this, correct it; otherwise ask the person."


def unverified(check_id: str, path: str, cause: str) -> Finding:
    """The finding that stands for a check that gave no verdict."""
    return Finding(UNVERIFIED_CODE, path, cause, _ADVICE, (cause,), check=check_id)


def _task_files(repository: Repository, settings: Settings, changed: Iterable[str]) -> list[str]:
    """The task files that this branch has touched, committed or not."""
    is_task = settings.task_globs
    # Walking the whole tree for uncommitted tasks would double the time of a refusal.
    starts = {re.split(r"[*?{\[]", glob)[0] for glob in is_task.globs}
    folders = [f"{start}*" for start in sorted(starts) if start.strip("./")] or ["tasks"]
    options = ("--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules")
    # Git's threads would cost more than they save on so few files.
    status = repository.start("-c", "core.preloadIndex=false", "status", *options, "--", *folders)
    paths = {*changed, *_committed_on_branch(repository)}
    paths.update(record[3:] for record in status.records(accept=(0, 128)))
    return sorted(filter(is_task, paths))


def _committed_on_branch(repository: Repository) -> list[str]:
    trunks = [ref for ref in repository.trunks if ref != f"refs/heads/{repository.branch}"]
    if not trunks:
        return []
    options = ("--name-only", "-z", "--no-renames", "--no-relative")
    diff = repository.start("diff", *options, f"{trunks[-1]}...HEAD", "--")
    return diff.records(accept=(0, 128))  # A branch may share no history with the trunk.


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


def record_commit(repository: Repository, registry: Registry, outcome: Outcome) -> None:
    """Logs a staged change that was refused or could not be checked. It never raises."""
    runs = outcome.runs
    check_id = runs[0].check_id if len(runs) == 1 else "pawl"
    findings = outcome.findings + [unverified(check_id, "", error) for error in outcome.errors]
    settings = runs[0].settings if runs else Settings(registry)
    changed = runs[0].changed if runs else None
    record(Moment(repository, "commit", settings, changed), findings, "refused")


def record(moment: Moment, findings: Sequence[Finding], outcome: str) -> None:
    """Logs one entry for each rule and file."""
    repository, stage, settings, changed, session = moment
    with suppress(Exception):  # The verdict stands, whatever happens to the log.
        shared = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "stage": stage,
            "branch": repository.branch,
            "tasks": _task_files(repository, settings, changed or ())[:_MAX_TASKS],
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
