"""The text of the files that have findings."""

from __future__ import annotations

from pawl.errors import CannotCheck
from pawl.snapshots.snapshot import Snapshot


class Sources:
    """Keeps only the last file that was asked for, so ask about one file at a time."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._path: str | None = None
        self._text = ""
        self._lines: list[str] = []

    def text(self, path: str) -> str:
        if path != self._path:
            self._path, self._lines = path, []
            try:
                self._text = self._snapshot.text(path)
            except CannotCheck:  # A finding about a file's name stands without its content.
                self._text = ""
        return self._text

    def line(self, path: str, number: int) -> str:
        text = self.text(path)
        self._lines = self._lines or text.split("\n")
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""
