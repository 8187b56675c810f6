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
from pawl.git.repository import Command, Repository
from pawl.system import journal

UNVERIFIED_CODE = "ERR_UNVERIFIED"
_UNVERIFIED_HELP = "If your change caused this, correct it; otherwise ask the person."
# One huge refusal must not push the whole history out of the log.
_MAX_ENTRIES = 100
_MAX_TASKS = 20


class Moment(NamedTuple):
    """When and where a refusal happened."""

    repository: Repository
    #: "commit", "write" or "finish".
    stage: str
    settings: Settings
    #: The paths of the change that was judged.
    changed: Iterable[str] | None
    session: str = ""


def log_path(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "firings.jsonl")


def unverified(check_id: str, path: str, cause: str) -> Finding:
    """The finding that stands for a check that gave no verdict."""
    return Finding(UNVERIFIED_CODE, path, cause, _UNVERIFIED_HELP, (cause,), check=check_id)


def record_commit(repository: Repository, registry: Registry, outcome: Outcome) -> None:
    """Logs a staged change that was refused or could not be checked. It never raises."""
    runs = outcome.runs
    if runs:
        moment = Moment(repository, "commit", runs[0].settings, runs[0].changed)
    else:  # The settings could not be read.
        moment = Moment(repository, "commit", Settings(registry), None)
    check_id = runs[0].check_id if len(runs) == 1 else "pawl"
    errors = [unverified(check_id, "", error) for error in outcome.errors]
    record(moment, [*outcome.findings, *errors], "refused")


def record(moment: Moment, findings: Sequence[Finding], outcome: str) -> None:
    """Logs one entry for each rule and file."""
    repository = moment.repository
    with suppress(Exception):  # The verdict stands, whatever happens to the log.
        shared = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "stage": moment.stage,
            "tasks": _task_files(moment)[:_MAX_TASKS],
            "branch": repository.branch,
            # A refusal that repeats within one session, or on one commit, is a retry.
            "attempt": moment.session or repository.head or "",
            "outcome": outcome,
        }
        distinct = dict.fromkeys((one.check, one.code, one.rule, one.path) for one in findings)
        entries = []
        for check, code, rule, path in list(distinct)[:_MAX_ENTRIES]:
            entry = {"check": check, "code": code, "rule": rule, "path": path, **shared}
            if code == UNVERIFIED_CODE and outcome == "refused":
                entry["outcome"] = "unverified"
            entries.append(entry)
        journal.append(log_path(repository), entries)


def _task_files(moment: Moment) -> list[str]:
    """The task files that this branch has touched, committed or not."""
    is_task = moment.settings.task_globs
    status = _start_status(moment.repository, is_task.globs)
    paths = {*(moment.changed or ()), *_committed_on_branch(moment.repository)}
    for line in status.records(accept=(0, 128)):
        paths.add(line[len("?? ") :])
    return sorted(filter(is_task, paths))


def _start_status(repository: Repository, globs: Iterable[str]) -> Command:
    """Only where the globs start, since walking the whole tree would double a refusal's time."""
    starts = {re.split(r"[*?{\[]", glob)[0] for glob in globs}
    pathspecs = [f"{start}*" for start in sorted(starts) if start.strip("./")] or ["tasks"]
    no_threads = ("-c", "core.preloadIndex=false")  # They cost more than they save on a few files.
    options = ("--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules")
    return repository.start(*no_threads, "status", *options, "--", *pathspecs)


def _committed_on_branch(repository: Repository) -> list[str]:
    trunks = repository.other_trunks
    if not trunks:
        return []
    options = ("--name-only", "-z", "--no-renames", "--no-relative")
    diff = repository.start("diff", *options, f"{trunks[-1]}...HEAD", "--")
    return diff.records(accept=(0, 128))  # A branch may share no history with the trunk.
