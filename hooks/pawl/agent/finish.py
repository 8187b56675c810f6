"""Holds an agent's finish while it has introduced findings, but never for ever."""

from __future__ import annotations

from binascii import crc32
from itertools import takewhile

from pawl.agent import feedback
from pawl.agent.dialects import Verdict
from pawl.agent.loosening import loosenings
from pawl.agent.rules import Judge
from pawl.agent.session import Session
from pawl.checks.finding import Finding
from pawl.engine.run import suite
from pawl.firings.log import Moment, record
from pawl.scope.scope import Scope
from pawl.snapshots.trees import WorkingTree

MAX_HOLDS = 3
_HELD = "held"


def judge_finish(session: Session, *, is_retry: bool) -> Verdict:
    repository = session.repository
    scope = session.start.scope(WorkingTree(repository), session.rules.selection(repository))
    judge = Judge(session.rules, scope.target)
    findings = judge.findings(suite(judge.settings), scope) if scope.changed else []
    moment = Moment(repository, "finish", judge.settings, scope.changed, session.key)
    told = {line for lines in session.recall("told") for line in lines}
    news = [line for line in _news(session, scope, judge) if line not in told]

    # Each finish is either held, or lists the findings that it left to the person.
    finishes = session.recall("finish")
    holds = len(list(takewhile(lambda finish: finish == _HELD, reversed(finishes))))
    left = set(finishes[-holds - 1]) if len(finishes) > holds else set()
    fresh = [finding for finding in findings if _key(finding) not in left]
    was_just_released = is_retry and left and not holds
    may_hold = fresh and holds < MAX_HOLDS and not was_just_released
    if may_hold and session.remember("finish", _HELD):  # An uncounted hold might never end.
        record(moment, fresh, "held")
        return Verdict(feedback.hold(fresh, holds + 1, MAX_HOLDS), feedback.notice([], news))

    if holds or left != set(map(_key, findings)):
        session.remember("finish", list(map(_key, findings)))
    if fresh:
        record(moment, fresh, "released")
    if news:
        session.remember("told", news)
    return Verdict(notice=feedback.notice(findings, news))


def _key(finding: Finding) -> int:
    return crc32(ascii((finding.code, finding.path, finding.identity[0])).encode())


def _news(session: Session, scope: Scope, judge: Judge) -> list[str]:
    """What the person should know, whether or not the finish is held."""
    unsaved = session.start.unsaved_and_edited(session.repository.root)
    unchecked = filter(session.rules.coverage(scope.target), unsaved) if unsaved else ()
    return [
        *loosenings(scope, session.rules),
        *(f"Not checked: {error}" for error in judge.errors),
        *(f"Not checked: {path}, as no copy was kept at the start" for path in unchecked),
    ]
