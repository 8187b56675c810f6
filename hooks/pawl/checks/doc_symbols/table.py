"""The repository's symbols in one snapshot. The hook and `pawl lookup` both ask here."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cached_property

from pawl.checks.doc_symbols.go_names import GoNames
from pawl.checks.doc_symbols.places import MARKDOWN, is_fixture
from pawl.checks.doc_symbols.python_names import PythonNames
from pawl.checks.doc_symbols.symbols import Answer, Unknown
from pawl.checks.job import Job
from pawl.errors import CannotCheck
from pawl.formats import syntax
from pawl.snapshots.snapshot import Snapshot

_PROSE = (*MARKDOWN, ".rst", ".txt", ".html", ".ipynb")
# Endings of files and hosts that `identify` does not list.
_ENDINGS = (
    "ai app bak bin cache com conf crt dat db deb dev dll dylib egg env err internal io key local"
    " lock log net org out pid pkl prof pth pyc rc rpm service so sock socket sqlite sqlite3 tmp"
)


class Table:
    def __init__(self, job: Job, snapshot: Snapshot) -> None:
        self._job = job
        self._snapshot = snapshot
        self._answers: dict[tuple[str, str, str], Answer] = {}

    @cached_property
    def python(self) -> PythonNames:
        return PythonNames(self._job, self._snapshot)

    @cached_property
    def go(self) -> GoNames:
        return GoNames(self._job, self._snapshot)

    def resolve(self, language: str, name: str, origin: str = "") -> Answer:
        """What the definitions say. Before a refusal, ask `doubts` as well."""
        key = (language, name, origin)
        if key not in self._answers:
            names = self.go if language == "go" else self.python
            self._answers[key] = names.resolve(name, origin)
        return self._answers[key]

    @cached_property
    def _file_names(self) -> set[str]:
        return {path.rpartition("/")[2] for path in self._snapshot.paths()}

    def is_file_name(self, name: str) -> bool:
        from identify.extensions import EXTENSIONS

        ending = name.rpartition(".")[2]
        ending = ending.lower() if ending.isupper() else ending
        return ending in EXTENSIONS or ending in _ENDINGS.split() or name in self._file_names

    def namesakes(self, names: Collection[str]) -> dict[str, Unknown]:
        """The Go names whose package shares its name with someone else's."""
        packages = {name: name.partition(".")[0] for name in names}
        others = self.go.namesakes(set(packages.values())) if names else {}
        return {
            name: Unknown(f"{package} is also the name of {others[package]}")
            for name, package in packages.items()
            if package in others
        }

    def strings(self, names: Collection[str]) -> dict[str, Unknown]:
        """The names that the source holds as strings: loggers, metrics, settings and the like."""
        words = [quote + name for name in names for quote in "\"'`"]
        skipped = [f":(exclude,icase)*{ending}" for ending in _PROSE]
        held: dict[str, Unknown] = {}
        for path in sorted(self._snapshot.search(words, skipped)):
            if not (path.lower().endswith(_PROSE) or is_fixture(path)):
                for name in self._strings_in(path, names):
                    held.setdefault(name, Unknown(f"{path} holds it as a string"))
        return held

    def _strings_in(self, path: str, names: Collection[str]) -> set[str]:
        try:
            source = self._snapshot.text(path).encode()
        except CannotCheck:  # What is too large to read is data, not source.
            return set()
        language, root, held = syntax.language_of(path), None, set()
        quotes = b"\"'" if language == "python" else b"\"'`"
        for found in re.finditer(rb"""(?<!["'])[%b]([\w.\x80-\xff]+)""" % quotes, source):
            parts = found[1].decode().split(".")
            starts = (".".join(parts[:count]) for count in range(2, min(len(parts), 20) + 1))
            if wanted := [start for start in starts if start in names]:
                root = root or (syntax.parse(language, source) if language else None)
                if not (root and syntax.comment_at(root, found.start())):
                    held.update(wanted)
        return held
