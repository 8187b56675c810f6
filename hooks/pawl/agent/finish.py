"""Holds an agent's finish while it has introduced findings, but never for ever."""

from __future__ import annotations

from binascii import crc32
from collections.abc import Sequence
from typing import NamedTuple

from pawl.agent import feedback
from pawl.agent.dialects import Verdict
from pawl.agent.judge import Judge
from pawl.agent.loosening import loosenings
from pawl.agent.session import Session
from pawl.core.check import Finding
from pawl.core.refusals import Moment, record
from pawl.core.scope import Scope

MAX_HOLDS = 3


class Tally(NamedTuple):
    #: How many finishes in a row have been held.
    holds: int = 0
    #: The findings that the last release left to the person. They hold no later finish.
    released: Sequence[int] = ()


def judge_finish(session: Session, *, is_retry: bool) -> Verdict:
    scope = session.start.scope(session.working, session.rules.selection(session.repository))
    judge = Judge(session.rules, scope.target)
    findings = judge.findings(judge.settings.suite(), scope) if scope.changed else []
    moment = Moment(session.repository, "finish", judge.settings, scope.changed, session.key)
    told = {line for lines in session.recall("told") for line in lines}
    news = [line for line in _news(session, scope, judge) if line not in told]

    tallies = session.recall("finish")
    tally = Tally(*tallies[-1]) if tallies else Tally()
    released = set(tally.released)
    fresh = [finding for finding in findings if _key(finding) not in released]
    # Another hook can keep the agent going after a release. That starts no new round.
    was_just_released = is_retry and released and not tally.holds
    if fresh and tally.holds < MAX_HOLDS and not was_just_released:
        held = tally._replace(holds=tally.holds + 1)
        if session.remember("finish", held):  # An uncounted hold might never end.
            record(moment, fresh, "held")
            return Verdict(feedback.hold(fresh, held.holds, MAX_HOLDS), feedback.notice([], news))

    remaining = set(map(_key, findings))
    if tally.holds or remaining != released:
        session.remember("finish", Tally(released=sorted(remaining)))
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
