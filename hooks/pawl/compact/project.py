"""Which of the paths that a tool printed are the project's own files."""

from __future__ import annotations

import filecmp
import os
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice, takewhile

from pawl.git.repository import Repository, path_in_tree
from pawl.text import go
from pawl.text.lines import decode
from pawl.text.paths import name_of

# Never the project's own, even where nobody has told git to ignore them.
_INSTALLED = ("node_modules", "site-packages", "dist-packages")
# Where toolchains and package managers keep code, on any machine.
_LIBRARY = re.compile(
    r"/(?:vendor|rustc|\.cargo|\.rustup|pkg/mod|[^/@]++@v\d[^/]*+|hostedtoolcache|usr/(?:lib|share)"
    r"|Lib|lib(?:64)?/(?:python|pypy)[\d.]++t?|(?<=./)(?:go[\d.-]*+|libexec)/src(?!/[^/.]++\.))/"
)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_IMPORT_PATH = re.compile(r"[\w-]++(?:\.[\w-]++)+/")  # As `go build -trimpath` prints files.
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
    name = name_of(folder)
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
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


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
            by_name[name_of(path)].append(path)
        return by_name

    @cached_property
    def _go_modules(self) -> dict[str, str]:
        """The folder of each module, by its import path. Both end in a slash, or are empty."""
        modules = {}
        for path in self._by_name.get("go.mod", []):
            with suppress(OSError), open(os.path.join(self.root, path), "rb") as file:
                if module := go.module_path(decode(file.read(64 * 1024))):
                    modules[f"{module}/"] = path.removesuffix("go.mod")
        return modules

    def _own(self, printed: str) -> str | None:
        """The project's name for a printed path. None when it is foreign, or could be several."""
        path = _normalised(printed)
        namesakes = self._by_name.get(name_of(path))
        if not namesakes or "\0" in path or any(part in _INSTALLED for part in path.split("/")):
            return None
        is_absolute = _ABSOLUTE.match(path)
        relative = self._under_root(path)
        if relative and (is_absolute or os.path.lexists(self._on_disk(path))):
            return relative if relative in namesakes else None
        if (in_module := self._in_go_module(path)) in namesakes:
            return in_module
        if is_absolute or path.startswith("../") or _IMPORT_PATH.match(path):
            return self._from_elsewhere(path, namesakes)
        # The tool ran in another folder, or printed only the package's part of the path.
        endings = [own for own in namesakes if f"/{own}".endswith(f"/{path}")]
        return path if path in endings else self._only(endings)

    def _on_disk(self, path: str) -> str:
        return path if _ABSOLUTE.match(path) else os.path.join(self.root, self._prefix, path)

    def _under_root(self, path: str) -> str | None:
        on_disk = self._on_disk(path)
        is_from_this_system = os.path.isabs(os.path.dirname(on_disk))
        return path_in_tree(self.root, on_disk) if is_from_this_system else None

    def _in_go_module(self, path: str) -> str:
        path = path.lstrip("/")
        modules = self._go_modules if path.endswith(".go") else {}
        name = max(filter(path.startswith, modules), key=len, default=None)
        return modules[name] + path.removeprefix(name) if name else ""

    def _from_elsewhere(self, path: str, namesakes: list[str]) -> str | None:
        """A path under another root: a CI runner's, a container's, or a Go module's."""

        def fit(own: str) -> tuple[int, bool]:
            shared = _shared_ending(own, path)
            return shared, shared > own.removeprefix(self._prefix).count("/")

        shared, is_whole = best = max(map(fit, namesakes))
        own = self._only([own for own in namesakes if fit(own) == best])
        if not own or not (is_whole or shared > 1):
            return None
        other_root = "/".join(path.lstrip("/").split("/")[:-shared])
        if _LIBRARY.search(f"/{other_root}/"):
            return None
        # A file that is here to be read is ours only as a copy, say in another working tree.
        here, ours = self._on_disk(path), os.path.join(self.root, own)
        with suppress(OSError):
            return own if filecmp.cmp(here, ours) else None
        return own

    def _only(self, paths: list[str]) -> str | None:
        paths = [path for path in paths if path.startswith(self._prefix)] or paths
        return paths[0] if len(paths) == 1 else None
