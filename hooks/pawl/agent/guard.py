"""Answers one event, for each working tree that the agent is in."""

from __future__ import annotations

from pawl.agent.dialects import FINISH, WRITE, Event, Verdict
from pawl.agent.places import Places, root_of
from pawl.agent.session import Session
from pawl.agent.writes import rebuild
from pawl.git.repository import Repository


def guard(event: Event) -> Verdict:
    places = Places(event.folders)
    sessions = {root: Session(Repository(root), event.session) for root in places.roots()}
    written = rebuild(event.tool, event.arguments, places.on_disk) if event.kind == WRITE else {}
    notices = []
    for root, session in sessions.items():
        files = {
            path: data
            for place, data in written.items()
            if root_of(place) == root and (path := session.repository.relative(place))
        }
        verdict = _verdict(event, session, files)
        notices += [verdict.notice] if verdict.notice else []
        if verdict.reason:
            return Verdict(verdict.reason, "\n".join(notices))
    return Verdict(notice="\n".join(notices))


def _verdict(event: Event, session: Session, files: dict[str, bytes | None]) -> Verdict:
    if files:
        from pawl.agent.before_write import judge_write

        return judge_write(session, files)
    if event.kind == FINISH:
        from pawl.agent.finish import judge_finish

        return judge_finish(session, is_retry=event.is_retry)
    return Verdict()
