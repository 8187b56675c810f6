"""What the guard remembers of one agent session in one repository, under .git/pawl/sessions."""

from __future__ import annotations

import marshal
import os
import re
from binascii import crc32
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pawl.agent.checkouts import Checkout, checkout_at, linked_worktrees
from pawl.errors import PawlError
from pawl.system import files, journal

MAX_SESSIONS = 1000
MAX_BYTES = 256 * 1024 * 1024
# Fixed, so that a session can be resumed under another Python.
_MARSHAL_VERSION = 4
# No event says when a tool call ended, so after an interrupt it is taken to have run this long.
_TOOL_CALL_NS = 10 * 10**9


class Action(NamedTuple):
    """The last thing that the agent did in a checkout."""

    #: The files that a write tool was about to change.
    writes: Sequence[str] = ()
    #: A shell command can change any file.
    is_shell: bool = False
    #: Its finish went through, so all its work has been judged.
    is_finish: bool = False


class Session:
    def __init__(self, common_dir: str, session_id: str) -> None:
        self._common_dir = common_dir
        readable = re.sub(r"[^0-9A-Za-z-]", "", session_id)[:40]
        #: Names the session in the refusal log, and is safe as a folder's name.
        self.key = f"{readable}-{_checksum(session_id)}"
        self._folder = os.path.join(common_dir, "pawl", "sessions", self.key)

    # The checkouts that the agent has worked in

    def file_for(self, checkout: Checkout, name: str) -> str:
        return self._file(f"{_checksum(checkout.root)}.{name}")

    def has_entered(self, checkout: Checkout) -> bool:
        return os.path.exists(self.file_for(checkout, "rules"))

    def note_entry(self, checkout: Checkout, subagent: str) -> None:
        journal.append(self._file("checkouts"), [{"root": checkout.root, "by": subagent}])
        if not self._turn_began():
            self.begin_turn(checkout)
            _prune(os.path.dirname(self._folder))

    def was_entered_by(self, checkout: Checkout, subagent: str) -> bool:
        return {"root": checkout.root, "by": subagent} in journal.read(self._file("checkouts"))

    def note_folders(self, text: str) -> None:
        """Keeps the words of a shell command that may name a worktree, which may not exist yet."""
        if text:
            journal.append(self._file("folders"), [{"words": sorted(_word_checksums(text))}])

    def checkouts(self) -> list[Checkout]:
        """Those that the agent entered, and the new worktrees that its shell commands named."""
        found = []
        for entry in journal.read(self._file("checkouts")):
            if checkout := checkout_at(entry["root"], self._common_dir):
                found.append(checkout)
        named: set[str] = set()
        for entry in journal.read(self._file("folders")):
            named.update(entry.get("words", ()))
        # Other sessions add worktrees at the same time, so being new is not enough.
        for worktree in filter(self.is_new, linked_worktrees(self._common_dir)):
            if _word_checksums(os.path.basename(worktree.root)) <= named:
                found.append(worktree)
        return list(dict.fromkeys(found))

    def is_new(self, checkout: Checkout) -> bool:
        """Whether it is a worktree that was added during this turn."""
        turn_began = self._turn_began()
        return turn_began > 0 and checkout.was_added_after(turn_began)

    # Turns

    def begin_turn(self, checkout: Checkout) -> None:
        with suppress(OSError):
            os.remove(self._file("folders"))
        with suppress(PawlError):
            save(self._file("turn"), (checkout.root,))

    def began_turn_in(self, checkout: Checkout) -> bool:
        return load(self._file("turn")) == (checkout.root,)

    def acted_this_turn_in(self, checkout: Checkout) -> bool:
        return _time_of(self.file_for(checkout, "action")) > self._turn_began()

    def is_between_turns(self, checkout: Checkout) -> bool:
        """Whether the agent has finished, and no event has announced another turn."""
        return self.acted_this_turn_in(checkout) and self.last_action(checkout).is_finish

    def _turn_began(self) -> int:
        return _time_of(self._file("turn"))

    # Whose change is it?

    def note_action(self, checkout: Checkout, action: Action) -> None:
        with suppress(PawlError):
            save(self.file_for(checkout, "action"), action)

    def last_action(self, checkout: Checkout) -> Action:
        stored = load(self.file_for(checkout, "action"))
        return Action(*stored) if stored else Action()

    def changed_by_person(self, checkout: Checkout, changed: Iterable[str]) -> set[str]:
        """Those of the changed paths that were changed after the agent's last action."""
        action = self.last_action(checkout)
        action_began = _time_of(self.file_for(checkout, "action"))
        found = set()
        for path in changed:
            step_ended = action_began
            if action.is_shell or path in action.writes:
                step_ended += _TOOL_CALL_NS
            if _last_change(os.path.join(checkout.root, path)) >= step_ended:
                found.add(path)
        return found

    def _file(self, name: str) -> str:
        return os.path.join(self._folder, name)


def _time_of(path: str) -> int:
    """By the file system's clock, which also dates the changed files. 0 when there is no file."""
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def _checksum(text: str) -> str:
    return f"{crc32(ascii(text).encode()):08x}"


def _word_checksums(text: str) -> set[str]:
    """A command line can hold a secret, so its words themselves are never stored."""
    return {_checksum(word) for word in re.findall(r"[\w.-]+", text)}


def _last_change(path: str) -> int:
    """When the file was written or moved. A deletion is dated by the folder that lost it."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    status = os.lstat(path)
    return max(status.st_mtime_ns, status.st_ctime_ns)


def save(path: str, record: tuple[Any, ...]) -> None:
    packed = marshal.dumps(tuple(record), _MARSHAL_VERSION)
    files.replace(path, crc32(packed).to_bytes(4) + packed, keep_metadata=False)


def load(path: str) -> tuple[Any, ...] | None:
    """What `save` stored. None when it is missing or damaged."""
    with suppress(OSError, ValueError, EOFError), open(path, "rb") as file:
        checksum, packed = file.read(4), file.read()
        if checksum == crc32(packed).to_bytes(4):
            return tuple(marshal.loads(packed))
    return None


def _prune(folder: str) -> None:
    """Drops the sessions that have rested longest, once there are too many or they are too big."""
    with suppress(OSError):  # Another hook may be pruning too.
        newest_first = sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns)
        size = 0
        for count, session in enumerate(newest_first, 1):
            size += sum(entry.stat().st_size for entry in os.scandir(session))
            if count > MAX_SESSIONS or size > MAX_BYTES:
                import shutil  # Slow, and rarely needed.

                shutil.rmtree(session, ignore_errors=True)
