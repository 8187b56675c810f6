"""Routes an event. The engine is imported only once there is something for it to judge."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pawl.agent import edits, shell
from pawl.agent.checkouts import Checkout, Folders, checkout_around
from pawl.agent.protocols import FINISH, SUBAGENT_FINISH, TOOL, TURN, Answer, Event
from pawl.agent.session import Action, Session

if TYPE_CHECKING:
    from pawl.agent.workspace import Workspace


def guard(event: Event) -> Answer:
    """The first reason to refuse, with every notice up to it."""
    folders = Folders(event.folders)
    notices = []
    for checkout in folders.checkouts():
        for answer in _Guard(event, folders, checkout).answers():
            if answer.notice:
                notices.append(answer.notice)
            if answer.reason:
                return Answer(answer.reason, "\n".join(notices))
    return Answer(notice="\n".join(notices))


class _Guard:
    """One event in one repository. `here` is the checkout that the agent is in."""

    def __init__(self, event: Event, folders: Folders, here: Checkout) -> None:
        self._event = event
        self._folders = folders
        self._here = here
        self._session = Session(here.common_dir, event.session)
        self._workspaces: dict[Checkout, Workspace] = {}

    def answers(self) -> Iterator[Answer]:
        """One for each thing that is judged. Nothing runs after the first that refuses."""
        event = self._event
        if not self._session.has_entered(self._here):
            self._workspace(self._here)
        if event.kind == TURN:
            self._begin_turn()
        elif event.kind == TOOL and (command := shell.command_in(event)):
            yield from self._before_command(command)
        elif event.kind == TOOL:
            yield from self._before_write()
        elif event.kind == FINISH:
            yield from self._at_finish()
        elif event.kind == SUBAGENT_FINISH:
            yield from self._at_subagent_finish()

    def _workspace(self, checkout: Checkout) -> Workspace:
        from pawl.agent.workspace import Workspace

        if checkout not in self._workspaces:
            self._workspaces[checkout] = Workspace(self._session, checkout, self._event.subagent)
        return self._workspaces[checkout]

    def _checkout_of(self, path: str | None) -> Checkout | None:
        """The checkout that holds a path on disk, if it is one of this repository's."""
        checkout = checkout_around(path) if path else None
        if checkout and checkout.common_dir == self._here.common_dir:
            return checkout
        return None

    def _begin_turn(self) -> None:
        for checkout in self._session.checkouts():
            self._workspace(checkout).accept_persons_changes()
        self._session.begin_turn(self._here)

    def _before_command(self, command: str) -> Iterator[Answer]:
        # Not every agent announces every turn, but with its shell hooked, none acts unseen.
        if self._session.is_between_turns(self._here):
            self._begin_turn()
        # A worktree from an earlier turn needs its baseline before the command changes it.
        for folder_entered in shell.folders_entered(self._event, command):
            entered = self._checkout_of(self._folders.on_disk(folder_entered))
            if entered and entered.is_linked and not self._session.has_entered(entered):
                self._workspace(entered)
        for commit in shell.commits_in(command, shell.folder_in(self._event)):
            folder = self._folders.on_disk(commit.folder)
            if folder and os.path.isdir(folder) and (checkout := self._checkout_of(folder)):
                from pawl.agent.denials import judge_commit

                yield judge_commit(self._workspace(checkout), commit, self._folders)
        self._session.note_folders(shell.folders_named(self._event, command))
        self._session.note_action(self._here, Action(is_shell=True))

    def _before_write(self) -> Iterator[Answer]:
        written = edits.rebuild(self._event.tool, self._event.arguments, self._folders.on_disk)
        by_checkout: dict[Checkout, dict[str, bytes | None]] = {}
        for on_disk, data in written.items():
            if checkout := self._checkout_of(on_disk):
                path = os.path.relpath(on_disk, checkout.root).replace(os.sep, "/")
                by_checkout.setdefault(checkout, {})[path] = data
        for checkout, files in by_checkout.items():
            from pawl.agent.denials import judge_write

            yield judge_write(self._workspace(checkout), files)
            self._session.note_action(checkout, Action(writes=list(files)))

    def _at_finish(self) -> Iterator[Answer]:
        yield self._judge_finish(self._here)
        for checkout in self._session.checkouts():
            if checkout != self._here and self._is_agents(checkout):
                yield self._judge_finish(checkout)

    def _is_agents(self, checkout: Checkout) -> bool:
        """While the agent spends a whole turn in a worktree, the main tree is the person's."""
        if checkout.is_linked or self._session.began_turn_in(checkout):
            return True
        return self._session.acted_this_turn_in(checkout)

    def _at_subagent_finish(self) -> Iterator[Answer]:
        # In a checkout that it shares, its changes cannot be told from the main agent's.
        is_its_own = self._session.was_entered_by(self._here, self._event.subagent)
        if is_its_own and not self._session.began_turn_in(self._here):
            yield self._judge_finish(self._here)

    def _judge_finish(self, checkout: Checkout) -> Answer:
        from pawl.agent.finish import judge_finish

        workspace = self._workspace(checkout)
        is_here = checkout == self._here
        answer = judge_finish(workspace, is_retry=self._event.is_retry, is_here=is_here)
        self._session.note_action(checkout, Action(is_finish=not answer.reason))
        return answer
