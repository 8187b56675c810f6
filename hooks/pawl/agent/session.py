"""What the guard remembers of one agent session in one working tree."""

from __future__ import annotations

import marshal
import os
import re
from binascii import crc32
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pawl.agent.rules import Rules, record_rules
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.trees import WorkingTree
from pawl.system import journal

if TYPE_CHECKING:
    from pawl.agent.start import Start

MAX_SESSIONS = 1000
MAX_BYTES = 256 * 1024 * 1024
# Fixed, so that a session can be resumed under another Python.
_MARSHAL_VERSION = 4


class Session:
    """Opening it records the starting state, unless an earlier event did."""

    def __init__(self, repository: Repository, session_id: str) -> None:
        self.repository = repository
        self.working = WorkingTree(repository)
        #: Whether this event recorded the start, so that nothing has changed since.
        self.is_new = False
        readable = re.sub(r"[^0-9A-Za-z-]", "", session_id)[:40]
        checksum = crc32(ascii((session_id, repository.root)).encode())
        #: Names the session in the log, and is safe as a folder's name.
        self.key = f"{readable}-{checksum:08x}"
        self._folder = os.path.join(repository.state_dir, "sessions", self.key)
        self._fault = "is damaged"
        self.rules = self._stored_rules() or self._record()

    @cached_property
    def start(self) -> Start:
        """It is stored apart from the rules, as it can be large and a clean write needs none."""
        from pawl.agent.start import Start

        if stored := self._load("start"):
            return Start(*stored)
        raise CannotCheck(
            f"the record of the agent's start {self._fault}; run `pawl check` on its work"
        )

    def recall(self, kind: str) -> list[Any]:
        """What `remember` was given for this kind, oldest first."""
        return [entry[kind] for entry in journal.read(self._file("tally")) if kind in entry]

    def remember(self, kind: str, value: object) -> bool:
        return journal.append(self._file("tally"), [{kind: value}])

    def _file(self, name: str) -> str:
        return os.path.join(self._folder, name)

    def _stored_rules(self) -> Rules | None:
        stored = self._load("rules")
        with suppress(OSError):
            os.utime(self._folder)  # The sessions that rested longest are dropped first.
        return Rules(*stored) if stored else None

    def _record(self) -> Rules:
        from pawl.agent.start import record_start

        try:
            with journal.locked(self._file("start")):
                if first := self._stored_rules():  # A concurrent hook got here sooner.
                    return first
                if not os.path.exists(self._file("start")):
                    self._save("start", record_start(self.working))
                    self.is_new = True
                rules = record_rules(self.working)
                self._save("rules", rules)
        except (OSError, CannotCheck) as error:
            self._fault = f"could not be made ({error})"
            return record_rules(self.working)
        _prune(os.path.dirname(self._folder))
        return rules

    def _save(self, name: str, value: tuple[Any, ...]) -> None:
        from pawl.system.files import replace

        packed = marshal.dumps(tuple(value), _MARSHAL_VERSION)
        replace(self._file(name), crc32(packed).to_bytes(4) + packed)

    def _load(self, name: str) -> Any:
        with suppress(OSError, ValueError, EOFError), open(self._file(name), "rb") as file:
            checksum, packed = file.read(4), file.read()
            if checksum == crc32(packed).to_bytes(4):
                return marshal.loads(packed)
        return None


def _prune(folder: str) -> None:
    with suppress(OSError):  # Another hook may be pruning too.
        sessions = sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns)
        size = 0
        for count, session in enumerate(sessions, 1):
            with suppress(OSError):
                size += os.path.getsize(os.path.join(session, "start"))
            if count > MAX_SESSIONS or size > MAX_BYTES:
                import shutil

                shutil.rmtree(session, ignore_errors=True)
