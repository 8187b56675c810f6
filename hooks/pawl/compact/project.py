"""Which of the paths that a tool printed are the project's own files."""

from __future__ import annotations

import filecmp
import json
import os
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from urllib.parse import unquote

from pawl.git.repository import Repository, path_in_tree
from pawl.text import go
from pawl.text.lines import decode
from pawl.text.paths import folder_of, lineage, name_of

# What is in these is at most a copy of the project, even where git does not ignore them.
_INSTALLED = ("node_modules", "site-packages", "dist-packages")
_INSTALLED_PATH = re.compile(rf"(?:.*/)?(?P<store>{'|'.join(_INSTALLED)})/(?P<inside>.*)")
_NPM_PATH = re.compile(r"(?P<package>(?:@[^/]++/)?[^/]++)/(?P<file>.*)")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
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


def _is_installed(path: str) -> bool:
    return "node_modules/" in path or "site-packages/" in path or "dist-packages/" in path


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    by_name = defaultdict(list)
    for path in paths:
        by_name[name_of(path)].append(path)
    return by_name


def _normalised(printed: str) -> str:
    if printed.startswith("file://"):
        printed = unquote(printed.removeprefix("file://"))
    path = re.sub(r"\\+", "/", printed)
    return posixpath.normpath(re.sub(r"^/(?=[A-Za-z]:)", "", path))


def _shared_ending(one: str, other: str) -> int:
    """How many folders and names two paths end with in common."""
    shared = 0
    for part, other_part in zip(reversed(one.split("/")), reversed(other.split("/")), strict=False):
        if part != other_part:
            break
        shared += 1
    return shared


def _only(paths: list[str], prefix: str) -> str | None:
    """The one path under the prefix, or with none there, the one path of all."""
    paths = [path for path in paths if path.startswith(prefix)] or paths
    return paths[0] if len(paths) == 1 else None


class ProjectFiles:
    """The repository's files, or outside one those under the current folder."""

    def __init__(self, repository: Repository | None) -> None:
        self._repository = repository
        self.root = os.path.realpath(repository.root if repository else ".")
        self._prefix = repository.prefix if repository else ""
        self.own = lru_cache(maxsize=4096)(self._own)
        self.folder = lru_cache(maxsize=4096)(self._folder)

    def without_root(self, text: str) -> str:
        """The text with the project's absolute paths made relative."""
        if os.path.dirname(self.root) == self.root:
            return text
        if self.root not in text:
            return text
        root = rf"(?:file://|(?<![\w/.])){re.escape(self.root)}"
        return re.sub(rf"{root}(?![\w.-])", ".", re.sub(rf"{root}[/\\]", "", text))

    def package_folder(self, name: str) -> str | None:
        """The folder of a workspace's package, by its name or by its folder's."""
        if name in self._packages:
            return self._packages[name]
        return self._packages.get(name_of(name)) if name.startswith("@") else None

    def _folder(self, printed: str) -> str | None:
        """The project's name for a printed folder, here or under another machine's root."""
        path = _normalised(printed)
        if _ABSOLUTE.match(path) and os.path.realpath(path) == self.root:
            return ""
        namesakes = self._folders_by_name.get(name_of(path), [])
        whole = [folder for folder in namesakes if f"/{path}".endswith(f"/{folder}")]
        if whole:
            return max(whole, key=len)
        return _only([folder for folder in namesakes if folder.endswith(f"/{path}")], self._prefix)

    def _own(self, printed: str, folder: str | None = None) -> str | None:
        """The project's name for a printed path. None when it is foreign, or could be several.

        `folder` is where the tool ran, if the log tells.
        """
        path = _normalised(printed)
        namesakes = self._files_by_name.get(name_of(path))
        if not namesakes or "\0" in path:
            return None
        prefix = self._prefix if folder is None else posixpath.join(folder, "")
        if installed := _INSTALLED_PATH.fullmatch(path):
            source = self._source_of(installed["store"], installed["inside"], namesakes, prefix)
            return source if source and self._may_be_copy(path, source, prefix) else None
        is_absolute = _ABSOLUTE.match(path)
        on_disk = self._on_disk(path, prefix)
        if os.path.isabs(os.path.dirname(on_disk)):  # Else it is from another operating system.
            relative = path_in_tree(self.root, on_disk)
            if relative and (is_absolute or os.path.lexists(on_disk)):
                return relative if relative in namesakes else None
        if (in_module := self._in_go_module(path)) in namesakes:
            return in_module
        if is_absolute or path.startswith("../") or _IMPORT_PATH.match(path):
            return self._from_elsewhere(path, namesakes, prefix)
        # The tool ran in another folder, or printed only the package's part of the path.
        endings = [own for own in namesakes if f"/{own}".endswith(f"/{path}")]
        return path if path in endings else _only(endings, prefix)

    def _source_of(self, store: str, inside: str, namesakes: list[str], prefix: str) -> str | None:
        """The file that an installed one was copied from, as tox and pnpm copy them."""
        if store == "node_modules":
            parts = _NPM_PATH.fullmatch(inside)
            folder = self._named_packages.get(parts["package"]) if parts else None
            if not parts or folder is None:
                return None
            source = posixpath.join(folder, parts["file"])
            return source if source in namesakes else None
        sources = []
        for own in namesakes:
            if f"/{own}".endswith(f"/{inside}") and self._is_import_root(own.removesuffix(inside)):
                sources.append(own)
        return _only(sources, prefix)

    def _is_import_root(self, prefix: str) -> bool:
        """Whether Python packages are installed from this folder, which ends in a slash."""
        if not prefix or name_of(prefix.rstrip("/")) in ("src", "lib", "python"):
            return True
        return any(prefix + name in self._files_by_name.get(name, []) for name in _PYTHON_MANIFESTS)

    def _in_go_module(self, path: str) -> str:
        if not path.endswith(".go"):
            return ""
        path = path.lstrip("/")
        module = max(filter(path.startswith, self._go_modules), key=len, default=None)
        return self._go_modules[module] + path.removeprefix(module) if module else ""

    def _from_elsewhere(self, path: str, namesakes: list[str], prefix: str) -> str | None:
        """A path under another root: a CI runner's, a container's, or a Go module's."""

        def fit(own: str) -> tuple[int, bool]:
            shared = _shared_ending(own, path)
            return shared, shared > own.removeprefix(prefix).count("/")

        shared, is_whole = best = max(map(fit, namesakes))
        own = _only([own for own in namesakes if fit(own) == best], prefix)
        if not own or not (is_whole or shared > 1):
            return None
        other_root = "/".join(path.lstrip("/").split("/")[:-shared])
        if _LIBRARY.search(f"/{other_root}/"):
            return None
        return own if self._may_be_copy(path, own, prefix) else None

    def _may_be_copy(self, path: str, own: str, prefix: str) -> bool:
        """A file that is here to be read must be the same, or its line numbers would mislead."""
        try:
            return filecmp.cmp(self._on_disk(path, prefix), os.path.join(self.root, own))
        except OSError:
            return True

    def _on_disk(self, path: str, prefix: str) -> str:
        return path if _ABSOLUTE.match(path) else os.path.join(self.root, prefix, path)

    def _read(self, path: str) -> str:
        """The start of a manifest. Empty if it is gone, or is no plain file."""
        on_disk = os.path.join(self.root, path)
        if os.path.isfile(on_disk):
            with suppress(OSError), open(on_disk, "rb") as file:
                return decode(file.read(256 * 1024))
        return ""

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        if self._repository:
            options = ("--cached", "--others", "--exclude-standard", "--deduplicate")
            paths = self._repository.start("ls-files", "-z", *options).records()
        else:
            paths = list(islice(_walk(self.root), _MAX_ENTRIES_WITHOUT_GIT))
        return _by_name(path for path in paths if not _is_installed(path))

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        parents: set[str] = set()
        for paths in self._files_by_name.values():
            parents.update(map(folder_of, paths))
        folders = set()
        for parent in parents:
            folders.update(lineage(parent))
        return _by_name(sorted(folders - {""}))

    @cached_property
    def _named_packages(self) -> dict[str, str]:
        """The folder of each npm package, by the name in its manifest."""
        folders = {}
        for path in self._files_by_name.get("package.json", []):
            with suppress(ValueError, RecursionError, LookupError, TypeError):
                folders[json.loads(self._read(path))["name"]] = folder_of(path)
        return folders

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The folder of each npm package, by every name that a runner may give it."""
        folders = [folder_of(path) for path in self._files_by_name.get("package.json", [])]
        packages = {folder: folder for folder in folders}
        for name, namesakes in _by_name(folders).items():
            if len(namesakes) == 1:
                packages[name] = namesakes[0]
        return packages | self._named_packages

    @cached_property
    def _go_modules(self) -> dict[str, str]:
        """The folder of each module, by its import path. Both end in a slash, or are empty."""
        modules = {}
        for path in self._files_by_name.get("go.mod", []):
            if module := go.module_path(self._read(path)):
                modules[f"{module}/"] = path.removesuffix("go.mod")
        return modules
