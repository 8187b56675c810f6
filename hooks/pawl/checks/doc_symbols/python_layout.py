"""Where the repository's Python packages are, and which modules they hold."""

from __future__ import annotations

import re
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from pawl.checks.doc_symbols.places import PYTHON, is_product
from pawl.checks.doc_symbols.symbols import Symbol

_SOURCE_ROOTS = ("", "src", "lib")
# Files that a build turns into a module.
_BUILT = r"\.(?:pyx|pyd|so|c|cc|cpp|rs|pyi?\.\w+)$"


class Layout:
    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        sources = [path for path in paths if path.endswith(PYTHON)]
        self._regular = {p.rpartition("/")[0] for p in sources if "/__init__.py" in p}
        #: The folders of each top-level package. A monorepo may have several of one name.
        self._folders = defaultdict[str, set[str]](set)
        for folder in {path.rpartition("/")[0] for path in sources}:
            for top in self._tops(folder):
                name = top.rpartition("/")[2]
                if name not in sys.stdlib_module_names and is_product(f"{top}/"):
                    self._folders[name].add(top)
        self._modules: dict[str, list[Symbol]] = {}
        self._children = defaultdict[str, set[str]](set)
        #: The dotted name of each file in a package that has been asked about.
        self.names: dict[str, str] = {}

    def _tops(self, folder: str) -> list[str]:
        """The outermost package above a folder: one with an `__init__`, or a namespace in src/."""
        parts = folder.split("/")
        for depth in range(1, len(parts) + 1):
            above = "/".join(parts[:depth])
            if parts[depth - 1] in _SOURCE_ROOTS and above not in self._regular:
                continue
            if above in self._regular or (depth > 1 and parts[depth - 2] == "src"):
                return [above]
        return []

    def modules(self, name: str) -> list[Symbol]:
        """The files that make up a module, or the folder of a package that has none."""
        top = name.partition(".")[0]
        for folder in sorted(self._folders.pop(top, ())):
            self._index(folder)
        found = self._modules.get(name, [])
        return [one for one in found if not one.path.endswith("/")] or found

    def children(self, name: str) -> set[str]:
        return self._children[name]

    def _index(self, folder: str) -> None:
        start = folder.rfind("/") + 1
        first, last = (bisect_left(self._paths, folder + edge) for edge in "/0")
        for path in self._paths[first:last]:
            *packages, file = path[start:].split("/")
            for depth in range(1, len(packages) + 1):
                if ".".join(packages[:depth]) not in self._modules:
                    self._add(packages[:depth], path[:start] + "/".join(packages[:depth]) + "/")
            stem = file.partition(".")[0]
            if file.removeprefix(stem) in PYTHON or re.search(_BUILT, file):
                self._add(packages if stem == "__init__" else [*packages, stem], path)

    def _add(self, parts: list[str], path: str) -> None:
        name = self.names[path] = ".".join(parts)
        self._modules.setdefault(name, []).append(Symbol(path, "", "module", 1, f"module {name}"))
        if parts[-1].isidentifier():
            self._children[".".join(parts[:-1])].add(parts[-1])

    def is_shared(self, folder: str) -> bool:
        """Whether other distributions can add to a package that has no `__init__`."""
        parts = folder.split("/")
        return not any("/".join(parts[:depth]) in self._regular for depth in range(len(parts)))

    def absolute(self, path: str, module: str) -> str:
        """The full name of a module that the file at `path` imports."""
        level = len(module) - len(module.lstrip("."))
        if not level:
            return module
        parts = [*self.names[path].split("."), *[""] * ("/__init__." in path)][:-level]
        return ".".join(filter(None, (*parts, module[level:]))) if parts else ""
