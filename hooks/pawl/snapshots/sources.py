"""The text of the files that have findings, read once each."""

from __future__ import annotations

from pawl.errors import CannotCheck
from pawl.snapshots.snapshot import Snapshot


class Sources:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._texts: dict[str, str] = {}
        self._lines: dict[str, list[str]] = {}

    def text(self, path: str) -> str:
        if path not in self._texts:
            try:
                self._texts[path] = self.snapshot.text(path)
            except CannotCheck:  # A finding about a file's name stands without its content.
                self._texts[path] = ""
        return self._texts[path]

    def line(self, path: str, number: int) -> str:
        if path not in self._lines:
            self._lines[path] = self.text(path).split("\n")
        lines = self._lines[path]
        return lines[number - 1] if 0 < number <= len(lines) else ""
