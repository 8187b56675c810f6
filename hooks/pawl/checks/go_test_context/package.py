"""Reads Go files together with the rest of their packages.

Each file is summarized alone, so that the cache can keep it. One that can meet another file's
needs is then read again with them, until nothing new is learnt.
"""

from __future__ import annotations

import re
from binascii import crc32
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pawl.checks.go_test_context.modules import GO_WITH_CONTEXT, modules_of
from pawl.checks.go_test_context.prefilter import IRRELEVANT, MAY_CALL, is_test_code, kind_of
from pawl.checks.go_test_context.records import (
    ARGUMENT,
    MAX_SEARCHES,
    OLD_TEST,
    OTHER,
    SCAFFOLDING,
    TEST,
    UNDER_TEST,
    Need,
    Summary,
)
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot, TooLarge
from pawl.text import go
from pawl.text.lines import decode
from pawl.text.paths import folder_of

if TYPE_CHECKING:
    from pawl.checks.go_test_context import Options
    from pawl.checks.go_test_context.calls import Reader

Summaries = dict[str, Summary]
NeedsByName = dict[str, list[Need]]


class _Question(NamedTuple):
    """What a package asks of one of its files."""

    #: Needs of names that the file declares or assigns.
    of_its_names: list[Need]
    #: Needs that any file of the package may meet, and a digest of them.
    of_any_file: NeedsByName
    digest: int

    def needs_in(self, text: str) -> list[Need]:
        if len(self.of_any_file) > MAX_SEARCHES:
            names = [word for word in set(re.findall(r"\w+", text)) if word in self.of_any_file]
        else:
            names = [name for name in self.of_any_file if re.search(rf"{name}\b", text)]
        return self.of_its_names + [need for name in names for need in self.of_any_file[name]]


class Packages:
    """Both sides of a change are judged by the target's needs, so only its packages are read."""

    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        #: By folder: what its test code needs, and the names that it and its helper packages have.
        self._needs = defaultdict[str, set[Need]](set)
        self.names = defaultdict[str, set[str]](set)
        #: The target's files that are already known to bear on no call.
        self._irrelevant: set[str] = set()
        #: The folders whose tests are read as OLD_TEST.
        self._old_folders: set[str] = set()

    def read(self, snapshot: Snapshot, paths: Sequence[str]) -> Summaries:
        """The summary of each of the files that may hold a call."""
        kinds = self._kinds(snapshot, paths)
        suspects = [path for path in paths if kinds.get(path) == MAY_CALL]
        if not suspects:
            return {}
        if snapshot is self._run.target:
            self._irrelevant.update(path for path in kinds if kinds[path] == IRRELEVANT)
            summaries = self._with_neighbours(set(suspects))
            self._learn(summaries)
            self._learn_from_helper_packages(summaries)
        else:
            summaries = self._summaries(snapshot, sorted(suspects), set(suspects))
        summaries = self._settled(snapshot, summaries)
        return {path: summaries[path] for path in suspects if path in summaries}

    def _with_neighbours(self, suspects: set[str]) -> Summaries:
        """The summaries of the target's suspects, and of the other files in their folders."""
        target = self._run.target
        for path, module in modules_of(target, suspects).items():
            if module.go_version < GO_WITH_CONTEXT and not module.has_ginkgo:
                self._old_folders.add(folder_of(path))
        paths = sorted(suspects.union(self._files_in(set(map(folder_of, suspects)))))
        summaries = self._summaries(target, paths, must_read=suspects)
        # A `//go:build` line or Ginkgo makes every hazard matter after all.
        misjudged = set()
        for path, summary in summaries.items():
            if summary.go_version >= GO_WITH_CONTEXT or summary.uses_ginkgo:
                misjudged.add(folder_of(path))
        misjudged &= self._old_folders
        self._old_folders -= misjudged
        again = [path for path in paths if folder_of(path) in misjudged]
        return summaries | self._summaries(target, again, must_read=suspects)

    def _files_in(self, folders: Set[str]) -> list[str]:
        """The target's Go files in these folders that may bear on a call."""
        paths = []
        for path in self._run.target.files_in(folders) if folders else ():
            is_known = path in self._irrelevant
            if path.endswith(".go") and not is_known and not self._run.is_excluded(path):
                paths.append(path)
        return paths

    # From one file to another

    def _learn(self, summaries: Summaries) -> None:
        for path, summary in summaries.items():
            self._needs[folder_of(path)] |= summary.needs
            self.names[folder_of(path)] |= summary.names

    def _settled(self, snapshot: Snapshot, alone: Summaries) -> Summaries:
        """The summaries once each file has met all of its package's needs that it can."""
        settled = dict(alone)
        # The questions so far, as text. An answer depends on them all, so they are its cache key.
        asked = {path: self._role(path) for path in alone}

        def read(path: str, data: bytes) -> Summary | None:
            text = decode(data)
            needs = questions[path].needs_in(text)
            if settled[path].needs.issuperset(needs):
                return None
            return _reader(text, self._role(path)).revised(settled[path], needs)

        while True:
            questions = {}
            for path, question in self._questions(alone).items():
                wording = f" {question.digest} {question.of_its_names}"
                if not asked[path].endswith(wording):
                    asked[path] += wording
                    questions[path] = question
            if not questions:
                return settled
            scan = self._run.read_files(
                snapshot, list(questions), read, cache_as="answer", variant=asked.__getitem__
            )
            answers = {path: summary for path, summary in scan.items() if summary}
            settled |= answers
            if snapshot is self._run.target:
                self._learn(answers)

    def _questions(self, summaries: Summaries) -> dict[str, _Question]:
        indexes = {one: _indexed(self._needs[one]) for one in set(map(folder_of, summaries))}
        questions = {}
        for path, summary in summaries.items():
            by_name, of_any_file, digest = indexes[folder_of(path)]
            needs = [need for name in summary.names & by_name.keys() for need in by_name[name]]
            of_its_names = sorted(set(needs) - summary.needs)
            if of_its_names or of_any_file:
                questions[path] = _Question(of_its_names, of_any_file, digest)
        return questions

    # Helpers such as `testutil.NewDB(ctx, t)`, in other packages of the repository

    def _learn_from_helper_packages(self, summaries: Summaries) -> None:
        wanted = defaultdict[str, set[str]](set)
        imports = defaultdict[str, set[str]](set)
        for path, summary in summaries.items():
            imports[folder_of(path)] |= summary.imports
            for call in summary.calls:
                wanted[folder_of(path)] |= call.given_to
        importers = defaultdict[str, list[str]](list)
        for folder, names in wanted.items():
            for imported in self._folders_of(imports[folder]) if names else ():
                importers[imported].append(folder)
        files = [path for path in self._files_in(set(importers)) if not path.endswith("_test.go")]
        helpers = self._summaries(self._run.target, files)
        self._learn(helpers)
        for path, helper in self._settled(self._run.target, helpers).items():
            for folder in importers[folder_of(path)]:
                self._adopt(folder, helper, wanted[folder])

    def _adopt(self, folder: str, helper: Summary, names: Collection[str]) -> None:
        self.names[folder].update(f".{name.lstrip('.')}" for name in helper.names)
        for need in helper.needs:
            if need.part == ARGUMENT and need.name.lstrip(".") in names:
                self._needs[folder].add(need)

    @cached_property
    def _go_folders(self) -> set[str]:
        return set(map(folder_of, self._run.target.ending_in((".go",))))

    def _folders_of(self, import_paths: Iterable[str]) -> set[str]:
        """The repository's folders that these imports may mean, by how their paths end."""
        folders = set()
        for ending in import_paths:
            while ending and ending not in self._go_folders:
                ending = ending.partition("/")[2]
            folders.add(ending)
        return folders - {""}

    # Reading

    def _role(self, path: str) -> str:
        role = self._role_by_name(path)
        return OLD_TEST if role == TEST and folder_of(path) in self._old_folders else role

    def _role_by_name(self, path: str) -> str:
        if path.endswith("_test.go"):
            return TEST
        return SCAFFOLDING if self._run.options.scaffolding(path) else OTHER

    def _kinds(self, snapshot: Snapshot, paths: Sequence[str]) -> dict[str, str]:
        def read(path: str, data: bytes) -> str:
            return kind_of(decode(data), self._role_by_name(path))

        words = ("Background(", "TODO(")
        kinds, failures = self._run.scan(
            snapshot, paths, read, cache_as="kind", variant=self._role_by_name, prefilter=words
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
            start = decode(error.start)
            return is_test_code(start, self._role(path)) and not go.is_generated(start)
        except CannotCheck:
            pass
        return True

    def _summaries(
        self, snapshot: Snapshot, paths: Sequence[str], must_read: Collection[str] = ()
    ) -> Summaries:
        """A file that is only evidence about another's calls blocks nothing if it is unreadable."""

        def read(path: str, data: bytes) -> Summary | None:
            text, role = decode(data), self._role(path)
            is_relevant = path in must_read or kind_of(text, role) != IRRELEVANT
            return _reader(text, role).summary() if is_relevant else None

        scan = self._run.scan(snapshot, paths, read, cache_as="summary", variant=self._role)
        for path, reason in scan.failures.items():
            if path in must_read:
                self._run.cannot_check(snapshot, reason)
        return {path: summary for path, summary in scan.results.items() if summary}


def _indexed(needs: Iterable[Need]) -> tuple[NeedsByName, NeedsByName, int]:
    """The needs that only a name's own file can meet, the others, and a digest of the others."""
    by_name: NeedsByName = {}
    of_any_file: NeedsByName = {}
    for need in sorted(needs):
        if need.concerns_any_file:
            of_any_file.setdefault(need.name.lstrip("."), []).append(need)
        else:
            by_name.setdefault(need.name, []).append(need)
    return by_name, of_any_file, crc32(ascii(of_any_file).encode())


def _reader(text: str, role: str) -> Reader:
    from pawl.checks.go_test_context.calls import Reader

    return Reader(text, role if is_test_code(text, role) else UNDER_TEST)
