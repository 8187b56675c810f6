"""What every snapshot offers, and the overlay that works on any of them."""

from __future__ import annotations

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence, Set

from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.text.lines import decode
from pawl.text.paths import folder_of, lineage

MAX_FILE_BYTES = 16 * 1024 * 1024
# Past either of these, listing the whole tree once is cheaper than asking for more names.
_MAX_LOOKUPS = 4
_MAX_NAMES_PER_LOOKUP = 100
_MAX_LINKS_IN_A_ROW = 8


class TooLarge(CannotCheck):
    """A file is past the size limit. `start` is its beginning, where a header would be."""

    start = b""


class Snapshot(ABC):
    """A read-only tree of regular files. Symbolic links and submodules are listed apart.

    Paths are relative to the root and use forward slashes. Nothing is listed until it is needed.
    """

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        # Path to blob id: "" when git has no id for the content, None when there is no such file.
        self._entries: dict[str, str | None] = {}
        # The blob id of each symbolic link among the paths that were looked up.
        self._links: dict[str, str] = {}
        self._paths: list[str] | None = None
        self._lookups = 0

    @abstractmethod
    def _list(self, paths: Sequence[str]) -> Mapping[str, str]:
        """The blob ids of `paths`, or of every file when there are none."""

    @abstractmethod
    def _load(self, path: str, blob_id: str) -> bytes:
        """The bytes of a file that exists. It may stop once it is past the size limit."""

    @abstractmethod
    def changed_since(self, base: Snapshot) -> set[str]:
        """Every path that differs from `base`, deleted ones too. It may hold a few more."""

    @abstractmethod
    def search(
        self, words: Collection[str], pathspecs: Sequence[str] = (), *, any_case: bool = False
    ) -> set[str]:
        """Files that hold any of the literal `words`, by `git grep`. It may hold a few more.

        Binary files, and so files in UTF-16, are searched as raw bytes.
        """

    def may_hold(self, path: str, words: Collection[str]) -> bool:
        """Whether a file that is too large to read has any of the words, in any letter case."""
        return path in self.search(words, [f":(literal){path}"], any_case=True)

    def paths(self) -> list[str]:
        if self._paths is None:
            listing = self._list(())
            self._entries = {**listing}
            self._paths = sorted(listing)
        return self._paths

    def ending_in(self, endings: tuple[str, ...]) -> list[str]:
        """The files with one of these lower-case endings, in any letter case."""
        return [path for path in self.paths() if path.lower().endswith(endings)]

    def files_in(self, folders: Set[str]) -> list[str]:
        """The files that lie directly in these folders."""
        return [path for path in self.paths() if folder_of(path) in folders]

    def existing(self, paths: Iterable[str]) -> list[str]:
        """Those of `paths` that are files here. One call for many paths costs one lookup."""
        paths = list(paths)
        if self._paths is None:
            self._look_up([path for path in paths if path not in self._entries and is_inside(path)])
        return [path for path in paths if self._entries.get(path) is not None]

    def _look_up(self, paths: Sequence[str]) -> None:
        if not paths:
            return
        self._lookups += 1
        if self._lookups > _MAX_LOOKUPS or len(paths) > _MAX_NAMES_PER_LOOKUP:
            self.paths()
            return
        listing = self._list(paths)
        for path in paths:
            self._entries[path] = listing.get(path)

    def __contains__(self, path: str) -> bool:
        return self._entries.get(path) is not None or bool(self.existing([path]))

    def content_id(self, path: str) -> str | None:
        """Git's id for the file's content, when that is known without reading it."""
        return (self._entries[path] or None) if path in self else None

    def read(self, path: str) -> bytes:
        """The bytes of a file. One that is not here reads as empty; `in` tells them apart."""
        if path not in self:
            return b""
        data = self._load(path, self._entries[path] or "")
        if len(data) > MAX_FILE_BYTES:
            error = TooLarge(
                f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB;"
                " split it, or add it to `exclude` in pawl's settings"
            )
            error.start = data[:65536]
            raise error
        return data

    def text(self, path: str) -> str:
        return decode(self.read(path))

    def symlinks(self) -> list[str]:
        """The path of every symbolic link."""
        self.paths()
        return sorted(self._links)

    def resolve_links(self, names: Sequence[str]) -> dict[str, str | None]:
        """The file behind each of `names` that is a file or a symbolic link.

        It is None for a link that leads to no file in this snapshot.
        """
        files = set(self.existing(names))
        resolved: dict[str, str | None] = {}
        for name in names:
            if name in files:
                resolved[name] = name
            elif self._link_text(name) is not None:
                resolved[name] = self._follow(name)
        return resolved

    def _follow(self, path: str) -> str | None:
        for _ in range(_MAX_LINKS_IN_A_ROW):
            if not is_inside(path):
                return None
            if path in self:
                return path
            parts = lineage(path)[:-1]  # A folder on the way may be the link.
            self.existing(parts)
            link = next((part for part in reversed(parts) if self._link_text(part)), None)
            if link is None:
                return None
            target = posixpath.join(folder_of(link), self._link_text(link) or "")
            path = posixpath.normpath(target + path.removeprefix(link))
            if os.path.isabs(path):
                path = self.repository.relative(path) or ""
        return None

    def _link_text(self, path: str) -> str | None:
        """Where a path that has been looked up points, if it is a symbolic link."""
        if path not in self._links:
            return None
        return os.fsdecode(self.repository.blob(self._links[path], MAX_FILE_BYTES))


def is_inside(path: str) -> bool:
    """Whether `path` is a plain relative path, which can name a file in a snapshot."""
    return "\0" not in path and not {"", ".", ".."} & set(path.split("/"))


class Overlay(Snapshot):
    """Another snapshot with files laid over it. None in place of bytes deletes the file."""

    def __init__(self, under: Snapshot, files: Mapping[str, bytes | None]) -> None:
        super().__init__(under.repository)
        self.under = under
        self.files = files

    def _list(self, paths: Sequence[str]) -> Mapping[str, str]:
        below = self.under.existing(paths) if paths else self.under.paths()
        listing = {path: self.under.content_id(path) or "" for path in below}
        for path, data in self.files.items():
            if data is None:
                listing.pop(path, None)
            else:
                listing[path] = ""
        return listing

    def _load(self, path: str, blob_id: str) -> bytes:
        data = self.files.get(path)
        return self.under.read(path) if data is None else data

    def files_in(self, folders: Set[str]) -> list[str]:
        laid_over = [path for path in self.files if folder_of(path) in folders]
        return self.existing(sorted({*self.under.files_in(folders), *laid_over}))

    def symlinks(self) -> list[str]:
        return [path for path in self.under.symlinks() if path not in self.files]

    def _link_text(self, path: str) -> str | None:
        return None if path in self.files else self.under._link_text(path)

    def content_id(self, path: str) -> str | None:
        return None if path in self.files else self.under.content_id(path)

    def changed_since(self, base: Snapshot) -> set[str]:
        return changed_paths(base, self.under) | self.files.keys()

    def search(
        self, words: Collection[str], pathspecs: Sequence[str] = (), *, any_case: bool = False
    ) -> set[str]:
        found = self.under.search(words, pathspecs, any_case=any_case)
        return set(self.existing(found | self.files.keys()))


def changed_paths(base: Snapshot, target: Snapshot) -> set[str]:
    """Every path that may differ between two snapshots."""
    if base is target:
        return set()
    if isinstance(base, Overlay) and not isinstance(target, Overlay):
        return changed_paths(base.under, target) | base.files.keys()
    return target.changed_since(base)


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
