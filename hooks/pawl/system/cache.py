"""Results keyed by content. A cache that is corrupt, read-only or busy is only a slower one."""

from __future__ import annotations

import os
import pickle
import sqlite3
import sys
from binascii import crc32
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any

import pawl

MAX_BYTES = 256 * 1024 * 1024
_KEYS_PER_QUERY = 900
_BUSY_SECONDS = 0.2


@cache
def _code_stamp() -> int:
    """A number that changes when pawl is installed again, or any of its files is edited."""
    stamp = 0
    folders = [os.path.dirname(pawl.__file__)]
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(".py"):
                    status = entry.stat()
                    stamp += status.st_mtime_ns + status.st_size
                elif entry.is_dir() and entry.name != "__pycache__":
                    folders.append(entry.path)
    return stamp


class Cache:
    """One named table of results. Values are what `pickle` can store."""

    def __init__(self, folder: str, name: str) -> None:
        self._path = os.path.join(folder, "cache.sqlite3")
        self._name = f"{name} {_code_stamp()} {sys.implementation.cache_tag}"

    @contextmanager
    def _errors_ignored(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            if type(error) is sqlite3.DatabaseError:  # Corrupt, rather than busy or read-only.
                with suppress(OSError):
                    os.remove(self._path)

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._path, timeout=_BUSY_SECONDS))

    def _checksum(self, key: str, value: bytes) -> int:
        return crc32(value, crc32(f"{self._name} {key}".encode()))

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        found = {}
        if keys and os.path.exists(self._path):
            with self._errors_ignored(), self._connect() as database:
                for key, value, checksum in self._rows(database, keys):
                    if isinstance(value, bytes) and checksum == self._checksum(key, value):
                        found[key] = pickle.loads(value)
        return found

    def _rows(self, database: sqlite3.Connection, keys: Sequence[str]) -> Iterator[Any]:
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            batch = keys[start : start + _KEYS_PER_QUERY]
            marks = ",".join("?" * len(batch))
            query = f"SELECT key, value, sum FROM results WHERE name=? AND key IN ({marks})"
            yield from database.execute(query, (self._name, *batch))

    def put(self, values: Mapping[str, Any]) -> None:
        if not values:
            return
        packed = sorted((key, pickle.dumps(value)) for key, value in values.items())
        with self._errors_ignored():
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            if os.path.exists(self._path) and os.path.getsize(self._path) > MAX_BYTES:
                os.remove(self._path)
            with self._connect() as database, database:
                database.execute("PRAGMA synchronous=OFF")
                database.execute("PRAGMA page_size=16384")  # Large rows are slow in small pages.
                database.execute(
                    "CREATE TABLE IF NOT EXISTS results"
                    " (name, key, value, sum, PRIMARY KEY (name, key)) WITHOUT ROWID"
                )
                database.executemany(
                    "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)",
                    ((self._name, key, value, self._checksum(key, value)) for key, value in packed),
                )
