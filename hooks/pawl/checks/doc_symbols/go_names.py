"""Finds a name in the repository's Go packages, reading only the packages of that name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from pawl.checks.doc_symbols.go_file import package_names, read_go_files
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import is_fixture, is_product
from pawl.checks.doc_symbols.symbols import (
    Answer,
    Exists,
    Missing,
    Symbol,
    Unknown,
    unparsed,
    worst,
)
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.paths import folder_of, lineage

_COPIES_OF_A_CONVENTION = 3


class _Package:
    """The declarations in some files, by scope and name."""

    def __init__(self, run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> None:
        self.scopes = defaultdict[str, dict[str, list[Symbol]]](dict)
        self.members: set[str] = set()
        read = read_go_files(run, snapshot, paths)
        self.doubts = [Unknown(f"{path} is not read") for path in paths if path not in read]
        for path, (scopes, fault) in read.items():
            if fault and not path.endswith("_test.go"):
                self.doubts.append(unparsed(path, fault))
            for scope, names in scopes.items():
                self.members.update(names if scope else ())
                for name, entries in names.items():
                    symbols = self.scopes[scope].setdefault(name, [])
                    symbols += (Symbol(path, name, *entry) for entry in entries)


class GoNames:
    def __init__(self, run: Run[Options], snapshot: Snapshot) -> None:
        self._run = run
        self._snapshot = snapshot
        self._files = defaultdict[str, list[str]](list)
        for path in snapshot.paths():
            if path.endswith(".go"):
                self._files[folder_of(path)].append(path)
        self._packages: dict[tuple[str, ...], _Package] = {}

    def _clauses(self, paths: Sequence[str]) -> dict[str, str]:
        return package_names(self._run, self._snapshot, paths)

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """The folders of each package name. One file speaks for a folder, unless it is a script."""
        sources = {
            folder: [path for path in files if not path.endswith("_test.go")]
            for folder, files in self._files.items()
            if not is_fixture(f"{folder}/")
        }
        names = self._clauses([files[0] for files in sources.values() if files])
        vague = [fs for fs in sources.values() if fs and names.get(fs[0], "main") == "main"]
        names |= self._clauses([path for files in vague for path in files[1:]])
        folders = defaultdict[str, dict[str, None]](dict)
        for path, name in names.items():
            folders[name][folder_of(path)] = None
        return {name: list(found) for name, found in folders.items() if name != "main"}

    @cached_property
    def _modules(self) -> dict[str, str]:
        paths = [path for path in self._snapshot.paths() if path.endswith("go.mod")]
        return {folder_of(path): module for path, module in self._clauses(paths).items()}

    def _is_imported_as(self, folder: str, origin: str) -> bool:
        root = next((above for above in lineage(folder) if above in self._modules), None)
        if root is None:
            return origin.endswith(f"/{folder}".rstrip("/"))
        return origin == f"{self._modules[root]}/{folder[len(root) :].lstrip('/')}".rstrip("/")

    def folders(self, package: str, origin: str = "") -> list[str]:
        """Where the package is. `origin` is the path that a document imports it from."""
        folders = self._folders.get(package, [])
        if origin:
            return [folder for folder in folders if self._is_imported_as(folder, origin)]
        # When example after example has a package of this name, so will the reader.
        copies = sum(not is_product(f"{folder}/") for folder in folders)
        return folders if copies < min(len(folders), _COPIES_OF_A_CONVENTION) else []

    def resolve(self, name: str, origin: str = "") -> Answer:
        first, *parts = name.split(".")
        folders = tuple(self.folders(first, origin))
        if not folders:
            return None
        paths = [path for folder in folders for path in self._files[folder]]
        if not parts:
            return Exists([Symbol(paths[0], "", "module", 1, f"package {first}")])
        if folders not in self._packages:
            self._packages[folders] = _Package(self._run, self._snapshot, paths)
        return _find(self._packages[folders], first, *parts)


def _find(package: _Package, first: str, name: str, *inner: str) -> Answer:
    symbols = package.scopes[""].get(name)
    if not symbols:
        if name in package.members:
            return Unknown(f"{name} is a method or a field, and {first} may be a variable")
        exported = [
            one
            for one, (symbol, *_) in package.scopes[""].items()
            if (one[0].isupper() or name[0].islower()) and not symbol.path.endswith("_test.go")
        ]
        return worst(package.doubts) if package.doubts else Missing(f"{first}.{name}", exported)
    if not inner:
        return Exists(symbols, symbols[0] if len(symbols) == 1 and symbols[0].parameters else None)
    members = package.scopes[name]
    if inner[0] in members and len(inner) == 1:
        return Exists(members[inner[0]])
    if inner[0] in members or package.doubts or any(one.kind != "class" for one in symbols):
        return Unknown(f"the members of {first}.{name} are not all known")
    return Missing(f"{first}.{name}.{inner[0]}", members)
