"""The three snapshots that git provides: a commit, the index and the working tree."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cached_property

from pawl.errors import CannotCheck, ReadError
from pawl.git.repository import Command, Repository
from pawl.git.snapshot import MAX_FILE_BYTES, Overlay, Snapshot
from pawl.text.paths import folder_of

_REGULAR_MODE = "100"
_LINK_MODE = "120000"
_CLEAN_FILE = f"H {_REGULAR_MODE}"
SUBMODULE_MODE = "160000"
# The id of an empty file, in SHA-1 and SHA-256 repositories.
_EMPTY_FILE = ("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185")
_RAW_DIFF = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=all")
_NAMES_DIFF = ("--name-only", "-z", "--no-renames", "--ignore-submodules=all")
_HIDE_ANNOUNCED = "--ita-invisible-in-index"
# Each option after the first three cancels a git setting that would change the output.
_GREP = ("grep", "-lzF", "--text", "--full-name", "--no-color", "--no-recurse-submodules")
MAX_PATHSPECS = 100  # Git tries each one on every file.
_CLOCK_SLACK_NS = 50_000_000  # File times lag the clock by up to a scheduler tick.


def _grep(repository: Repository, words: Collection[str], any_case: bool, *where: str) -> list[str]:
    if not words:
        return []
    listed = os.fsencode("".join(f"{word}\n" for word in words))
    options = ("--ignore-case", "-f", "-") if any_case else ("-f", "-")
    found = repository.start(*_GREP, *options, *where).output(accept=(0, 1), stdin=listed)
    return found.split("\0")[:-1]


def _learn_from_diff(diff: Command, base: Snapshot, target: Snapshot | None) -> set[str]:
    """The changed paths. The diff also holds their ids, which saves each side a lookup."""
    records = diff.records()
    for change, path in zip(records[::2], records[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, status = change[1:].split()
        _learn(base, path, old_mode, old_id)
        if target is not None:
            _learn(target, path, new_mode, new_id)
            if status == "U":  # A conflict is a file with no content yet.
                target._entries[path] = ""
    return set(records[1::2])


def _learn(snapshot: Snapshot, path: str, mode: str, blob_id: str) -> None:
    snapshot._entries[path] = blob_id if mode.startswith(_REGULAR_MODE) else None
    if mode == _LINK_MODE:
        snapshot._links[path] = blob_id


def _staged_diff(base: Snapshot, *options: str) -> Command:
    assert isinstance(base, Commit)
    return base.repository.start("diff-index", "--cached", *_RAW_DIFF, *options, base.id, "--")


def _list_files(repository: Repository, paths: Sequence[str], *options: str) -> Command:
    return repository.start("--literal-pathspecs", "ls-files", "-z", *options, "--", *paths)


class Commit(Snapshot):
    """A commit or a tree, by id. None is the empty tree that precedes the first commit."""

    def __init__(self, repository: Repository, commit_id: str | None) -> None:
        super().__init__(repository)
        self.id = commit_id or repository.empty_tree
        self._root_listing: Command | None = None

    def root_listed_ahead(self) -> Commit:
        """Settings are at the root, so every run asks about it. Git answers while pawl loads."""
        self._root_listing = self.repository.start("ls-tree", "-z", self.id)
        return self

    @cached_property
    def _root_files(self) -> Mapping[str, str]:
        assert self._root_listing
        return self._ids(self._root_listing)

    def _list(self, paths: Sequence[str]) -> Mapping[str, str]:
        if self._root_listing and paths and "/" not in "".join(paths):
            return self._root_files
        options = ("--literal-pathspecs", "ls-tree", "-rz")
        return self._ids(self.repository.start(*options, self.id, "--", *paths))

    def _ids(self, listing: Command) -> dict[str, str]:
        """Reads records of the form "MODE TYPE ID<tab>PATH"."""
        end = len("100644 blob ") + len(self.id)
        files = {}
        for record in listing.records():
            if record.startswith(_REGULAR_MODE):
                files[record[end + 1 :]] = record[12:end]
            elif record.startswith(_LINK_MODE):
                self._links[record[end + 1 :]] = record[12:end]
        return files

    def _load(self, path: str, blob_id: str) -> bytes:
        return self.repository.blob(blob_id, MAX_FILE_BYTES)

    def changed_since(self, base: Snapshot) -> set[str]:
        assert isinstance(base, Commit)
        diff = self.repository.start("diff-tree", "-r", *_RAW_DIFF, base.id, self.id, "--")
        return _learn_from_diff(diff, base, self)

    def search(
        self, words: Collection[str], pathspecs: Sequence[str] = (), *, any_case: bool = False
    ) -> set[str]:
        found = _grep(self.repository, words, any_case, self.id, "--", *pathspecs)
        return {path.removeprefix(f"{self.id}:") for path in found}


class Index(Snapshot):
    """What is staged, in whichever index git is using."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self.head = Commit(repository, repository.head).root_listed_ahead()
        # Git starts comparing the two at once, while pawl is still loading.
        self._diff = _staged_diff(self.head)
        # What `git add -N` announced. The index lists it as empty, and no commit will hold it.
        self._announced: set[str] = set()

    @cached_property
    def _staged(self) -> set[str]:
        staged = _learn_from_diff(self._diff, self.head, self)
        if not any((self._entries[path] or "").startswith(_EMPTY_FILE) for path in staged):
            return staged
        self._entries |= dict.fromkeys(staged)
        really_staged = _learn_from_diff(_staged_diff(self.head, _HIDE_ANNOUNCED), self.head, self)
        self._announced = {path for path in staged if self._entries[path] is None}
        return really_staged

    def _list(self, paths: Sequence[str]) -> Mapping[str, str]:
        if not paths:
            return self._ids(_list_files(self.repository, paths, "--stage"))
        # Asking the commit saves loading a large index again.
        listing = {path: self.head.content_id(path) for path in self.head.existing(paths)}
        for path in self._staged.intersection(paths):
            listing[path] = self._entries.get(path)
        return {path: blob_id for path, blob_id in listing.items() if blob_id is not None}

    def _link_text(self, path: str) -> str | None:
        if path in self._links or path in self._staged:
            return super()._link_text(path)
        return self.head._link_text(path)

    def ending_in(self, endings: tuple[str, ...]) -> list[str]:
        if self._paths is not None:
            return super().ending_in(endings)
        return self._matching([f":(icase)*{ending}" for ending in endings])

    def files_in(self, folders: Set[str]) -> list[str]:
        if self._paths is not None or "" in folders or len(folders) > MAX_PATHSPECS:
            return super().files_in(folders)
        below = self._matching([f":(literal){folder}/" for folder in folders])
        return [path for path in below if folder_of(path) in folders]

    def _matching(self, globs: Sequence[str]) -> list[str]:
        """Git filters a large index several times as fast as Python can list it."""
        listing = self._ids(self.repository.start("ls-files", "-z", "--stage", "--", *globs))
        self._entries |= listing
        return sorted(listing)

    def _ids(self, listing: Command) -> dict[str, str]:
        """Reads records of the form "MODE ID STAGE<tab>PATH"."""
        _ = self._staged
        records = listing.records()
        tab = records[0].index("\t") if records else 0
        files = {}
        for record in records:
            path = record[tab + 1 :]
            if record.startswith(_REGULAR_MODE):
                is_conflict = record[tab - 1] != "0"
                files[path] = "" if is_conflict else record[7 : tab - 2]
            elif record.startswith(_LINK_MODE):
                self._links[path] = record[7 : tab - 2]
        for path in self._announced:
            files.pop(path, None)
        return files

    def _load(self, path: str, blob_id: str) -> bytes:
        if not blob_id:
            raise CannotCheck(f"{path} has an unresolved conflict; resolve it and stage the file")
        return self.repository.blob(blob_id, MAX_FILE_BYTES)

    def changed_since(self, base: Snapshot) -> set[str]:
        if base is self.head:
            return self._staged
        return _learn_from_diff(_staged_diff(base, _HIDE_ANNOUNCED), base, self)

    def search(
        self, words: Collection[str], pathspecs: Sequence[str] = (), *, any_case: bool = False
    ) -> set[str]:
        # Files on disk need no inflating, so they are searched three times as fast as blobs.
        tagged = self.repository.start("ls-files", "-zv", "--", *pathspecs)
        edited = self.repository.start("diff-files", *_NAMES_DIFF, "--", *pathspecs)
        found = set(_grep(self.repository, words, any_case, "--", *pathspecs))
        unwatched = {record[2:] for record in tagged.records() if record[0] != "H"}
        differing = sorted(unwatched.union(edited.records()))
        if not differing:
            return found
        if len(differing) <= MAX_PATHSPECS:
            pathspecs = [f":(literal){path}" for path in differing]
        staged = _grep(self.repository, words, any_case, "--cached", "--", *pathspecs)
        return found.difference(differing).union(staged)


class WorkingTree(Snapshot):
    """The files on disk, with untracked ones that are not ignored.

    `also` adds ignored files by name. What a sparse checkout leaves out is read from the index.
    """

    def __init__(self, repository: Repository, also: Collection[str] = ()) -> None:
        super().__init__(repository)
        self._also = also
        self._untracked: set[str] = set()
        self._modified: set[str] = set()
        self._sparse: set[str] = set()
        self._listing: tuple[Command, Command] | None = None
        self._listed_at = time.time_ns() - _CLOCK_SLACK_NS

    def listed_ahead(self) -> WorkingTree:
        """For a caller that needs every path. Git starts on them while pawl is still loading."""
        self._listing = self._start_listing(())
        return self

    def existing(self, paths: Iterable[str]) -> list[str]:
        if self._listing:
            self.paths()
        return super().existing(paths)

    def _start_listing(self, paths: Sequence[str]) -> tuple[Command, Command]:
        # -v tags each entry: H is clean, C modified, S not checked out, the rest unknown to git.
        # With --modified git looks at every file, whatever it is asked about, so a few go without.
        options = ("--stage", "-v") if paths else ("--stage", "-v", "--modified")
        others = _list_files(self.repository, paths, "--others", "--exclude-standard")
        return _list_files(self.repository, paths, *options), others

    def _on_disk(self, path: str) -> str:
        return f"{self.repository.root}/{path}"

    def _is_regular(self, path: str) -> bool:
        try:
            return stat.S_ISREG(os.lstat(self._on_disk(path)).st_mode)
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError:
            return True  # Reading it will give the reason, if a check needs it.

    def _list(self, paths: Sequence[str]) -> Mapping[str, str]:
        tracked, others = self._listing or self._start_listing(paths)
        self._listing = None
        files = self._tracked_files(tracked.records(), tags_are_checked=not paths)
        for path in (*others.records(), *self._also):
            if path in files:
                continue
            if self._is_regular(path):
                self._untracked.add(path)
                files[path] = ""
            elif os.path.islink(self._on_disk(path)):
                self._links[path] = ""
        return files

    def _tracked_files(self, records: list[str], *, tags_are_checked: bool) -> dict[str, str]:
        """Reads records of the form "TAG MODE ID STAGE<tab>PATH". A modified file has two."""
        tab = records[0].index("\t") if records else 0
        files = {}
        for record in records:
            path = record[tab + 1 :]
            blob_id = record[9 : tab - 2]
            if tags_are_checked and record.startswith(_CLEAN_FILE):
                files[path] = blob_id
                continue
            tag, mode = record[0], record[2:8]
            if mode == _LINK_MODE:
                self._links[path] = blob_id
            if tag in "Ss" and not os.path.lexists(self._on_disk(path)):
                if mode.startswith(_REGULAR_MODE):
                    self._sparse.add(path)
                    files[path] = blob_id
                continue
            if tag != "H":
                self._modified.add(path)
            # Windows checks a link out as a file that holds the target's path.
            is_unchanged_link = mode == _LINK_MODE and tag == "H"
            if self._is_regular(path) and not is_unchanged_link:
                files[path] = ""
            else:
                files.pop(path, None)
        return files

    def _link_text(self, path: str) -> str | None:
        if os.path.islink(self._on_disk(path)):
            return os.readlink(self._on_disk(path)).replace(os.sep, "/")
        return super()._link_text(path) if os.path.exists(self._on_disk(path)) else None

    def _load(self, path: str, blob_id: str) -> bytes:
        if path in self._sparse:
            return self.repository.blob(blob_id, MAX_FILE_BYTES)
        try:
            with open(self._on_disk(path), "rb", buffering=0) as file:
                status = os.fstat(file.fileno())
                if status.st_ctime_ns >= self._listed_at:
                    self._entries[path] = ""  # It may no longer be what git saw.
                return file.read(-1 if status.st_size <= MAX_FILE_BYTES else MAX_FILE_BYTES + 1)
        except OSError as error:
            raise ReadError(f"cannot read {path}: {error.strerror}") from error

    @cached_property
    def untracked(self) -> set[str]:
        self.paths()
        return self._untracked

    def changed_since(self, base: Snapshot) -> set[str]:
        diff = _staged_diff(base)
        self.paths()
        return _learn_from_diff(diff, base, None) | self._modified | self._untracked

    def search(
        self, words: Collection[str], pathspecs: Sequence[str] = (), *, any_case: bool = False
    ) -> set[str]:
        found = set(_grep(self.repository, words, any_case, "--", *pathspecs))
        if self.untracked:
            found.update(_grep(self.repository, words, any_case, "--untracked", "--", *pathspecs))
        if self._sparse:
            found.update(_grep(self.repository, words, any_case, "--cached", "--", *pathspecs))
        return set(self.existing(found))


def links(snapshot: Snapshot) -> list[str]:
    """The symbolic links and submodules: paths that exist, and are not files."""
    if isinstance(snapshot, Overlay):
        return [path for path in links(snapshot.under) if path not in snapshot.files]
    repository = snapshot.repository
    listing = ("ls-tree", "-r", snapshot.id) if isinstance(snapshot, Commit) else ("ls-files", "-s")
    records = repository.start(listing[0], "-z", *listing[1:]).records()
    found = [
        record.partition("\t")[2]
        for record in records
        if record.startswith((_LINK_MODE, SUBMODULE_MODE))
    ]
    if not isinstance(snapshot, WorkingTree):
        return found
    untracked = repository.start("ls-files", "-z", "--others", "--exclude-standard").records()
    return [
        path
        for path in (*found, *untracked)
        if path not in snapshot and os.path.lexists(os.path.join(repository.root, path))
    ]
