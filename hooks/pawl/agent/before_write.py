"""Denies a write that is wrong on its own."""

from __future__ import annotations

import os
from collections.abc import Mapping

from pawl.agent.dialects import Verdict
from pawl.agent.judge import Judge
from pawl.agent.session import Session
from pawl.checks import CHECKS
from pawl.core.check import Finding
from pawl.core.refusals import UNVERIFIED_CODE
from pawl.core.scope import Scope
from pawl.core.settings import Settings
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.snapshot import Overlay
from pawl.git.trees import Commit


def judge_write(session: Session, files: Mapping[str, bytes | None]) -> Verdict:
    repository, working = session.repository, session.working
    scope = Scope(Overlay(working, files), [working], session.rules.selection(repository))
    judge = Judge(session.rules, scope.target)
    check_ids = [one for one in judge.settings.suite() if CHECKS.load(one).before_write]
    findings = [
        finding
        for finding in judge.findings(check_ids, scope)
        if finding.path in files and not finding.needs_whole_change
    ]
    if unlisted := {finding.path for finding in findings if finding.path not in working}:
        ignored = _ignored(repository, unlisted)
        findings = [finding for finding in findings if finding.path not in ignored]
    if findings and not session.is_new:
        findings = _new_since_start(session, judge, scope, findings)
    return _deny(session, judge, scope, findings) if findings else Verdict()


def _ignored(repository: Repository, paths: set[str]) -> set[str]:
    """No commit and no finish will see these files."""
    asked = b"".join(os.fsencode(f"./{path}\0") for path in paths)
    answer = repository.start("check-ignore", "-z", "--stdin").output(accept=(0, 1), stdin=asked)
    return {path.removeprefix("./") for path in answer.split("\0")}


def _new_since_start(
    session: Session, judge: Judge, write: Scope, findings: list[Finding]
) -> list[Finding]:
    """A write may finish a move, undo the agent's own edit, or use a waiver that it just added."""
    repository = session.repository
    try:
        since_start = session.start.scope_with(write)
    except CannotCheck:
        return findings
    check_ids = {finding.check for finding in findings}
    standing = judge.findings(check_ids, since_start)
    # A floor that was raised and committed during the session has to hold too.
    if ratchets := [one for one in check_ids if CHECKS.load(one).ratchet]:
        head = Commit(repository, repository.head)
        since_head = Scope(write.target, [head], write.selection, changed=since_start.changed)
        standing += judge.findings(ratchets, since_head)
    standing += [finding for finding in findings if finding.code == UNVERIFIED_CODE]
    places = {(finding.check, finding.path) for finding in standing}
    return [finding for finding in findings if (finding.check, finding.path) in places]


def _deny(session: Session, judge: Judge, scope: Scope, findings: list[Finding]) -> Verdict:
    from pawl.agent import feedback
    from pawl.core.refusals import Moment, record

    keys = sorted({_rule_and_file(finding, judge.settings) for finding in findings})
    is_repeat = any(not set(earlier).isdisjoint(keys) for earlier in session.recall("denied"))
    session.remember("denied", keys)
    moment = Moment(session.repository, "write", judge.settings, scope.changed, session.key)
    record(moment, findings, "refused")
    return Verdict(feedback.denial(findings, is_repeat=is_repeat))


def _rule_and_file(finding: Finding, settings: Settings) -> str:
    """Trading "if needed" for "as needed" meets the same rule; two [[confine]] tables are two."""
    has_named_rules = isinstance(settings.written.get(finding.check), list)
    return f"{finding.code} {finding.rule if has_named_rules else ''} {finding.path}"
