"""A bounded log of JSON lines that several processes can write at once."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from pawl.errors import CannotCheck
from pawl.system.files import replace

MAX_BYTES = 2 * 1024 * 1024
_LOCK_SECONDS = 5.0


def append(path: str, records: Iterable[Mapping[str, object]]) -> bool:
    """Adds the records, and says whether it could. A full log drops its older half."""
    lines = "".join(f"{json.dumps(record)}\n" for record in records).encode()
    try:
        with locked(path) as is_alone:
            with open(path, "ab+", buffering=0) as file:
                file.seek(max(0, file.tell() - 1))
                is_torn = file.read(1) not in (b"", b"\n")
                file.write(b"\n" + lines if is_torn else lines)
                is_full = file.tell() > MAX_BYTES
            if is_full and is_alone:
                _trim(path)
    except (OSError, CannotCheck):
        return False
    return True


def read(path: str) -> list[dict[str, Any]]:
    """The records, oldest first. What cannot be read is left out."""
    records = []
    with suppress(OSError), open(path, "rb") as file:
        for line in file:
            with suppress(ValueError, RecursionError):
                records.append(json.loads(line))
    return [record for record in records if isinstance(record, dict)]


def _trim(path: str) -> None:
    with open(path, "rb") as file:
        file.seek(-MAX_BYTES // 2, os.SEEK_END)
        newer = file.read().partition(b"\n")[2]
    replace(path, newer, keep_metadata=False)


@contextmanager
def locked(path: str) -> Iterator[bool]:
    """Takes turns on `path` with other processes. Yields False when one of them is stuck."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    deadline = time.monotonic() + _LOCK_SECONDS
    with open(f"{path}.lock", "ab") as lock:  # Closing it, or dying, gives the lock up.
        while not (is_alone := _try_lock(lock.fileno())) and time.monotonic() < deadline:
            time.sleep(0.002)
        yield is_alone


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:  # The file system has no locks, so waiting would not help.
        pass
    return True
