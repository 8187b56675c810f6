"""Reads Go files together with the rest of their packages.

Each file is summarized alone, so that the cache can keep it. One that can meet another file's
needs is then read again with them, until nothing new is learnt.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pawl.checks.go_test_context.records import ARGUMENT, Need, Summary
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot, TooLarge
from pawl.text import go
from pawl.text.lines import decode
from pawl.text.paths import folder_of
from pawl.text.roles import is_foreign

if TYPE_CHECKING:
    from pawl.checks.go_test_context import Options

_CALLS = ("Background(", "TODO(")
_CALL_PATTERNS = (r"Background[ \t)]*\(", r"TODO[ \t)]*\(\s*[)/]")
# A file with none of these passes no context on, and starts no hazard.
_PREFILTER = ("ontext", "Cleanup", "/ginkgo", "go func", ".Do(", "TestMain", ".T{}", "new(test")
# What a glance at a file says: it may hold a call, it may bear on another file's, or neither.
_MAY_CALL, _EVIDENCE, _IRRELEVANT = "may call", "evidence", "irrelevant"
Summaries = dict[str, Summary]


class Packages:
    """Both sides of a change are judged by the target's needs, so only its packages are read."""

    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        #: By folder: what its test code needs, and the names that it and its helper packages have.
        self._needs = defaultdict[str, set[Need]](set)
        self.names = defaultdict[str, set[str]](set)

    def read(self, snapshot: Snapshot, paths: Sequence[str]) -> Summaries:
        """The summary of each of the files that holds a call."""
        kinds = self._scan_kinds(snapshot, paths)
        suspects = [path for path in paths if kinds.get(path) == _MAY_CALL]
        if not suspects:
            return {}
        to_read = set(suspects)
        if snapshot is self._run.target:
            neighbours = self._files_in(set(map(folder_of, suspects)))
            to_read.update(path for path in neighbours if kinds.get(path) != _IRRELEVANT)
        summaries = self._scan(snapshot, sorted(to_read), must_read=set(suspects))
        if snapshot is self._run.target:
            self._learn(summaries)
            self._learn_from_helper_packages(summaries)
        self._settle(snapshot, summaries)
        return {path: summaries[path] for path in suspects if path in summaries}

    @cached_property
    def _go_files(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in self._run.target.ending_in((".go",)):
            by_folder.setdefault(folder_of(path), []).append(path)
        return by_folder

    def _files_in(self, folders: Iterable[str]) -> list[str]:
        paths = [path for folder in folders for path in self._go_files.get(folder, ())]
        return [path for path in paths if not self._run.is_excluded(path)]

    def _learn(self, summaries: Summaries) -> None:
        for path, summary in summaries.items():
            self._needs[folder_of(path)] |= summary.needs
            self.names[folder_of(path)] |= summary.names

    def _settle(self, snapshot: Snapshot, summaries: Summaries) -> None:
        """Updates the summaries until each has met all of its package's needs that it can."""
        asked: dict[str, set[Need]] = {}
        while questions := self._new_questions(summaries, asked):
            asked |= questions
            answers = self._scan(snapshot, list(questions), questions)
            summaries |= answers
            if snapshot is self._run.target:
                self._learn(answers)

    def _new_questions(
        self, summaries: Summaries, asked: Mapping[str, set[Need]]
    ) -> dict[str, set[Need]]:
        """The files that may meet a need that they have not been told of, with all their needs."""
        by_name: dict[tuple[str, str], set[Need]] = {}
        for folder in set(map(folder_of, summaries)):
            for need in self._needs[folder]:
                name = "" if need.concerns_any_file else need.name
                by_name.setdefault((folder, name), set()).add(need)
        questions = {}
        for path, summary in summaries.items():
            folder = folder_of(path)
            needs: set[Need] = set()
            for name in ("", *summary.names):
                needs.update(by_name.get((folder, name), ()))
            if new := needs.difference(summary.needs, asked.get(path, ())):
                questions[path] = new.union(asked.get(path, ()))
        return questions

    # Helpers such as `testutil.NewDB(ctx, t)`, in other packages of the repository

    def _learn_from_helper_packages(self, summaries: Summaries) -> None:
        wanted = defaultdict[str, set[str]](set)
        imports = defaultdict[str, set[str]](set)
        for path, summary in summaries.items():
            imports[folder_of(path)] |= summary.imports
            for call in summary.calls:
                wanted[folder_of(path)] |= call.given_to
        imported = {one: self._folders_of(imports[one]) for one, names in wanted.items() if names}
        files = self._files_in(set().union(*imported.values()))
        helpers = self._scan(self._run.target, [one for one in files if not _is_go_test(one)])
        self._learn(helpers)
        self._settle(self._run.target, helpers)
        for path, helper in helpers.items():
            for folder, helper_folders in imported.items():
                if folder_of(path) in helper_folders:
                    self._adopt(folder, helper, wanted[folder])

    def _adopt(self, folder: str, helper: Summary, names: Collection[str]) -> None:
        self.names[folder].update(f".{name.lstrip('.')}" for name in helper.names)
        for need in helper.needs:
            if need.part == ARGUMENT and need.name.lstrip(".") in names:
                self._needs[folder].add(need)

    def _folders_of(self, import_paths: Iterable[str]) -> set[str]:
        """The repository's folders that these imports may mean, by how their paths end."""
        folders = set()
        for import_path in import_paths:
            ending = import_path
            while ending := ending.partition("/")[2]:
                if ending in self._go_files and not is_foreign(f"{ending}/"):
                    folders.add(ending)
                    break
        return folders

    # Reading

    def _scan_kinds(self, snapshot: Snapshot, paths: Sequence[str]) -> dict[str, str]:
        def read(path: str, data: bytes) -> str:
            return _kind(decode(data), self._is_test_file(path))

        def variant(path: str) -> str:
            return str(self._is_test_file(path))

        kinds, failures = self._run.scan(
            snapshot, paths, read, cache_as="kind", variant=variant, prefilter=_CALLS
        )
        for path, reason in failures.items():
            if self._may_be_test_code(snapshot, path):
                self._run.cannot_check(snapshot, reason)
        return kinds

    def _may_be_test_code(self, snapshot: Snapshot, path: str) -> bool:
        """The start of a file that is too large tells whether it is generated, or no test."""
        try:
            snapshot.read(path)
        except TooLarge as error:
            return _is_test_code(decode(error.start), self._is_test_file(path))
        except CannotCheck:
            pass
        return True

    def _scan(
        self,
        snapshot: Snapshot,
        paths: Sequence[str],
        questions: Mapping[str, set[Need]] | None = None,
        must_read: Collection[str] = (),
    ) -> Summaries:
        """A file that is only evidence about another's calls blocks nothing if it is unreadable."""
        needs_of = questions or {}

        def read(path: str, data: bytes) -> Summary | None:
            return _summarize(decode(data), self._is_test_file(path), needs_of.get(path, ()))

        def variant(path: str) -> str:
            return repr((self._is_test_file(path), sorted(needs_of.get(path, ()))))

        results, failures = self._run.scan(
            snapshot, paths, read, cache_as="summary", variant=variant
        )
        for path, reason in failures.items():
            if path in must_read:
                self._run.cannot_check(snapshot, reason)
        return {path: summary for path, summary in results.items() if summary}

    def _is_test_file(self, path: str) -> bool:
        return _is_go_test(path) or self._run.options.scaffolding(path)


def _is_go_test(path: str) -> bool:
    return path.endswith("_test.go")


def _is_test_code(text: str, is_test_file: bool) -> bool:
    return (is_test_file or '"testing"' in text) and not go.is_generated(text)


def _kind(text: str, is_test_file: bool) -> str:
    if not _is_test_code(text, is_test_file):
        return _IRRELEVANT
    if any(re.search(call, text) for call in _CALL_PATTERNS):
        return _MAY_CALL
    return _EVIDENCE if any(word in text for word in _PREFILTER) else _IRRELEVANT


def _summarize(text: str, is_test_file: bool, needs: Collection[Need]) -> Summary | None:
    """None when the file has nothing to say, or nothing to add about `needs`."""
    if _kind(text, is_test_file) == _IRRELEVANT:
        return None
    if needs and not any(need.name.lstrip(".") in text for need in needs):
        return None
    from pawl.checks.go_test_context.calls import Reader

    return Reader(text, is_test_file).summary(needs)
