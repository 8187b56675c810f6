"""The finding that stands for a check that gave no verdict."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from pawl.checks.banned_phrases import TASK_GLOBS, is_task_file
from pawl.core.check import Finding
from pawl.core.engine import Outcome
from pawl.core.settings import Settings
from pawl.errors import CannotCheck
from pawl.git.repository import REMOTE_TRUNKS, TRUNKS, Repository

UNVERIFIED_CODE = "ERR_UNVERIFIED"
_ADVICE = "If your change caused this, correct it; otherwise ask the person."


def unverified(check_id: str, path: str, cause: str) -> Finding:
    return Finding(UNVERIFIED_CODE, path, cause, _ADVICE, (cause,), check=check_id)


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
        from pawl.system import journal  # It loads while git answers.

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
