"""Where whole outputs are kept, and what each command said the last time."""

from __future__ import annotations

import os
import stat
import time
from binascii import crc32
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from pawl.errors import CannotCheck
from pawl.git.repository import Repository

CHUNK_BYTES = 256 * 1024
MAX_LOGS = 20
MAX_BYTES = 1024 * 1024 * 1024
_MAX_COMMANDS = 200
_ABANDONED_AFTER_SECONDS = 24 * 60 * 60


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _folders(repository: Repository | None) -> Iterator[str]:
    """The git directory, then for a sandbox that protects it, the user's own temporary folder."""
    if repository:
        yield os.path.join(repository.state_dir, "logs")
    import tempfile

    user = os.getuid() if hasattr(os, "getuid") else 0  # Windows has a folder per user already.
    with suppress(OSError):
        folder = os.path.join(tempfile.gettempdir(), f"pawl-logs-{user}")
        os.makedirs(folder, 0o700, exist_ok=True)
        status = os.lstat(folder)
        is_ours = stat.S_ISDIR(status.st_mode) and status.st_uid == user
        yield folder if is_ours else tempfile.mkdtemp(prefix="pawl-logs-")


class Store:
    """One run's log. It ends in `.part` while it is written, so that no other run prunes it."""

    def __init__(self, repository: Repository | None) -> None:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.log"
        #: Why the log is not whole, if it is not.
        self.problem: str | None = None
        for self._folder in _folders(repository):
            self.path = os.path.join(self._folder, name)
            with suppress(OSError):
                os.makedirs(self._folder, 0o700, exist_ok=True)
                self._file = open(f"{self.path}.part", "xb", opener=_private)  # noqa: SIM115
                return
        raise CannotCheck("there is nowhere to keep the log; set TMPDIR to a writable folder")

    def fill(self, chunks: Iterable[bytes]) -> None:
        """Reads to the end even when the disk is full, or the command would stall."""
        for chunk in chunks:
            try:
                if not self.problem:
                    self._file.write(chunk)
                    self._file.flush()
            except OSError as error:
                self.problem = error.strerror
            except ValueError:  # The log is closed, and this is from a process left running.
                return

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()
        with suppress(OSError):  # The command may have removed the folder.
            os.replace(f"{self.path}.part", self.path)
            self._prune()

    @property
    def size(self) -> int:
        return os.path.getsize(self.path)

    def chunks(self, last_bytes: int | None = None) -> Iterator[bytes]:
        with open(self.path, "rb") as file:
            if last_bytes:
                file.seek(max(self.size - last_bytes, 0))
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    def _newest_first(self, ending: str) -> list[os.DirEntry[str]]:
        with os.scandir(self._folder) as entries:
            found = [e for e in entries if e.name.endswith(ending) and e.path != self.path]
        return sorted(found, key=lambda entry: entry.stat().st_mtime_ns, reverse=True)

    def _prune(self) -> None:
        long_ago = time.time() - _ABANDONED_AFTER_SECONDS
        old = [part for part in self._newest_first(".part") if part.stat().st_mtime < long_ago]
        old += self._newest_first(".errors")[_MAX_COMMANDS:]
        size = self.size
        for count, log in enumerate(self._newest_first(".log"), start=2):
            size += log.stat().st_size
            if count > MAX_LOGS or size > MAX_BYTES:
                old.append(log)
        for entry in old:
            os.remove(entry)

    def exchange(self, command: Sequence[str], errors: Sequence[str]) -> set[str]:
        """Records this run's errors, and returns those of the last run of `command` here."""
        key = crc32(os.fsencode("\0".join([os.getcwd(), *command])))
        path = os.path.join(self._folder, f"{key:08x}.errors")
        digests = {f"{crc32(error.encode(errors='replace')):08x}": error for error in errors}
        previous: list[str] = []
        with suppress(OSError, ValueError), open(path, encoding="ascii") as file:
            previous = file.read().split()
        with suppress(OSError), open(path, "w", encoding="ascii", opener=_private) as file:
            file.write("\n".join(digests))
        return {digests[digest] for digest in previous if digest in digests}
