"""Where the repository's Python packages are, and which modules they hold."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from pawl.checks.doc_symbols.paths import PYTHON, is_product
from pawl.checks.doc_symbols.symbols import Symbol
from pawl.text.paths import folder_of, lineage, name_of, under

# Files that a build turns into a module.
_BUILT = r"\.(?:pyx|pyd|so|c|cc|cpp|rs|pyi?\.\w+)$"
_GENERATED = r"_version|.*_pb2(?:_grpc)?"


class Layout:
    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        sources = [path for path in paths if path.endswith(PYTHON)]
        self._regular = {folder_of(p) for p in sources if "/__init__.py" in p}
        folders = {folder_of(path) for path in sources} - {""}
        #: The folders of each top-level package. A monorepo may have several of one name.
        self._folders = _by_name(
            [*map(_namespace, folders), *(folder.partition("/")[0] for folder in folders)]
        ) | _by_name(map(self._top, folders))
        self._modules: dict[str, list[Symbol]] = {}
        self._children = defaultdict[str, set[str]](set)

    def _top(self, folder: str) -> str:
        """The outermost folder above with an `__init__`, if there is one."""
        above = reversed(lineage(folder))
        return next((f for f in above if f in self._regular and name_of(f) != "src"), "")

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
        for path in under(folder, self._paths):
            *packages, file = path[start:].split("/")
            for depth in range(1, len(packages) + 1):
                if ".".join(packages[:depth]) not in self._modules:
                    self._add(packages[:depth], path[:start] + "/".join(packages[:depth]) + "/")
            stem = file.partition(".")[0]
            if file.removeprefix(stem) in PYTHON or re.search(_BUILT, file):
                self._add(packages if stem == "__init__" else [*packages, stem], path)

    def _add(self, parts: list[str], path: str) -> None:
        name = ".".join(parts)
        symbol = Symbol(path, "", "module", 1, f"module {name}", module=name)
        self._modules.setdefault(name, []).append(symbol)
        if parts[-1].isidentifier():
            self._children[".".join(parts[:-1])].add(parts[-1])

    def may_generate(self, module: str) -> bool:
        """Whether a build may add a module of this name, which nobody commits."""
        is_private = re.match("_[a-z]", module)
        return bool(re.fullmatch(_GENERATED, module) or (is_private and self._compiles))

    @cached_property
    def _compiles(self) -> bool:
        return any(re.search(_BUILT, path) for path in self._paths)

    def is_shared(self, folder: str) -> bool:
        """Whether other distributions can add to a package that has no `__init__`."""
        return self._regular.isdisjoint(lineage(folder.removesuffix("/")))


def absolute(importer: Symbol, module: str) -> str:
    """The full name of a module that is imported where `importer` stands."""
    level = len(module) - len(module.lstrip("."))
    if not level:
        return module
    parts = [*importer.module.split("."), *[""] * ("/__init__." in importer.path)][:-level]
    return ".".join(filter(None, (*parts, module[level:]))) if parts else ""


def _namespace(folder: str) -> str:
    """The folder above that would be a package with no `__init__`: the first in a source root."""
    return re.sub(r"^((?:.*?/)??src/|lib/|)([^/]+).*", r"\1\2", folder)


def _by_name(folders: Iterable[str]) -> dict[str, set[str]]:
    named = defaultdict[str, set[str]](set)
    for folder in set(folders) - {""}:
        if name_of(folder) not in sys.stdlib_module_names and is_product(f"{folder}/"):
            named[name_of(folder)].add(folder)
    return named
