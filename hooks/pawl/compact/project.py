"""Which of the paths that a tool printed are the project's own files."""

from __future__ import annotations

import filecmp
import os
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice

from pawl.snapshots.git import Repository

# Never the project's own, even where nobody has told git to ignore them.
_INSTALLED = ("node_modules", "site-packages", "dist-packages")
# Where toolchains and package managers keep code, on any machine.
_LIBRARY = re.compile(
    rf"/(?:{'|'.join(_INSTALLED)}|vendor|rustc|\.cargo|\.rustup|pkg/mod|[^/@]++@v\d[^/]*+"
    r"|lib(?:64)?/(?:python|pypy)[\d.]++t?|python[^/]*+/(?:[^/]++/){0,2}lib|hostedtoolcache"
    r"|usr/(?:lib|share)|(?:go[\d.-]*+|libexec)/src(?!/[^/.]++\.))/",
    re.IGNORECASE,
)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_IMPORT_PATH = re.compile(r"[\w-]++(?:\.[\w-]++)++/")  # As `go build -trimpath` prints files.
_MAX_ENTRIES_WITHOUT_GIT = 50_000


def _walk(root: str) -> Iterator[str]:
    """Nearest first, since a folder outside git may be a whole home folder."""
    folders = deque([""])
    while folders:
        folder = folders.popleft()
        _, subfolders, files = next(os.walk(os.path.join(root, folder)), ("", [], []))
        yield from (folder + name for name in (*files, *subfolders))
        folders += [f"{folder}{name}/" for name in subfolders if _may_hold_own(root, folder + name)]


def _may_hold_own(root: str, folder: str) -> bool:
    name = posixpath.basename(folder)
    is_link = os.path.islink(os.path.join(root, folder))
    return not (is_link or name.startswith(".") or name in (*_INSTALLED, "vendor"))


def _normalised(printed: str) -> str:
    if printed.startswith("file://"):
        from urllib.parse import unquote

        printed = unquote(printed.removeprefix("file://"))
    path = re.sub(r"\\+", "/", printed)
    return posixpath.normpath(re.sub(r"^/(?=[A-Za-z]:)", "", path))


def _shared_ending(one: str, other: str) -> int:
    """How many folders and names two paths end with in common."""
    return len(os.path.commonprefix([one.split("/")[::-1], other.split("/")[::-1]]))


class Project:
    """The repository's files, or outside one those under the current folder."""

    def __init__(self, repository: Repository | None) -> None:
        self._repository = repository
        self.root = os.path.realpath(repository.root if repository else ".")
        self._prefix = repository.prefix if repository else ""
        self.own = lru_cache(maxsize=4096)(self._own)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        if self._repository:
            options = ("--cached", "--others", "--exclude-standard", "--deduplicate")
            paths = self._repository.start("ls-files", "-z", *options).records()
        else:
            paths = list(islice(_walk(self.root), _MAX_ENTRIES_WITHOUT_GIT))
        by_name = defaultdict(list)
        for path in paths:
            by_name[path.rpartition("/")[2]].append(path)
        return by_name

    def _own(self, printed: str) -> str | None:
        """The project's name for a printed path. None when it is foreign, or could be several."""
        path = _normalised(printed)
        namesakes = self._by_name.get(posixpath.basename(path))
        if not namesakes or "\0" in path or any(part in _INSTALLED for part in path.split("/")):
            return None
        is_absolute = _ABSOLUTE.match(path)
        on_disk = os.path.join(self.root, self._prefix, path)
        if not path.startswith("//") and (is_absolute or os.path.exists(on_disk)):
            folder, name = os.path.split(on_disk)
            real, inside = os.path.join(os.path.realpath(folder), name), os.path.join(self.root, "")
            if os.path.normcase(real).startswith(os.path.normcase(inside)):
                relative = real[len(inside) :].replace(os.sep, "/")
                return relative if relative in namesakes else None
        if is_absolute or path.startswith("../") or _IMPORT_PATH.match(path):
            return self._from_elsewhere(path, namesakes)
        # The tool ran in another folder, or printed only the package's part of the path.
        endings = [own for own in namesakes if f"/{own}".endswith(f"/{path}")]
        return path if path in endings else self._only(endings)

    def _from_elsewhere(self, path: str, namesakes: list[str]) -> str | None:
        """A path under another root: a CI runner's, a container's, or a Go module's."""

        def fit(own: str) -> tuple[int, bool]:
            shared = _shared_ending(own, path)
            return shared, shared > own.removeprefix(self._prefix).count("/")

        shared, is_whole = best = max(map(fit, namesakes))
        own = self._only([own for own in namesakes if fit(own) == best])
        if not own or not (is_whole or shared > 1):
            return None
        if _LIBRARY.search("/" + path.rsplit("/", shared)[0] + "/"):
            return None
        # A file that is here to be read is ours only as a copy, say in another working tree.
        here, ours = os.path.join(self.root, self._prefix, path), os.path.join(self.root, own)
        is_readable = not path.startswith("//") and all(os.access(p, os.R_OK) for p in (here, ours))
        return None if is_readable and not filecmp.cmp(here, ours) else own

    def _only(self, paths: list[str]) -> str | None:
        paths = [path for path in paths if path.startswith(self._prefix)] or paths
        return paths[0] if len(paths) == 1 else None
