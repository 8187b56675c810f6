"""Follows a dotted name through the repository's Python modules, reading only those on its way."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from types import ModuleType

from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import PYTHON, is_product_folder
from pawl.checks.doc_symbols.python_module import Module, read_modules
from pawl.checks.doc_symbols.symbols import (
    Answer,
    Exists,
    Missing,
    Symbol,
    Unknown,
    best_reason,
    unparsed,
)
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.paths import folder_of, lineage, name_of, under

# What Python provides.
_IMPLICIT = {*dir(ModuleType), *dir(ModuleType("")), "__file__", "__path__", "__all__"}
# Files that a build turns into a module.
_BUILT = r"\.(?:pyx|pyd|so|c|cc|cpp|rs|pyi?\.\w+)$"
_GENERATED = r"_version|.*_pb2(?:_grpc)?"


class _Search:
    """One name looked for in some scopes, and in all that they inherit or import."""

    def __init__(self, scopes: Sequence[Symbol], name: str) -> None:
        self.pending = [(scope, name) for scope in scopes]
        self.found: list[Symbol] = []
        self.unknowns: list[Unknown] = []
        self.siblings: set[str] = set()
        #: The scopes that were read. Their names matter only when the search fails.
        self.read: list[tuple[Symbol, Module]] = []


class PythonNames:
    def __init__(self, run: Run[Options], snapshot: Snapshot) -> None:
        self._run = run
        self._snapshot = snapshot
        self._layout = _Layout(snapshot.paths())
        self._modules: dict[str, Module | Unknown] = {}

    def resolve(self, name: str) -> Answer:
        first, *parts = name.split(".")
        symbols, is_certain = self._layout.modules(first), True
        if not symbols:
            return None
        for depth, part in enumerate(parts, 2):
            search = self._search(symbols, part)
            if not search.found:
                if search.unknowns:
                    return best_reason(search.unknowns)
                for scope, module in search.read:
                    search.siblings.update(_own_names(scope, module))
                return Missing(".".join(name.split(".")[:depth]), search.siblings - {part})
            symbols, is_certain = search.found, not search.unknowns
        return Exists(symbols, self._callee(symbols) if is_certain else None)

    def _callee(self, symbols: list[Symbol]) -> Symbol | None:
        callables = [symbol for symbol in symbols if symbol.kind != "module"]
        if len(callables) != 1 or callables[0].parameters is None:
            return None
        if callables[0].kind == "function":
            return callables[0]
        new, init = (self._search(callables, name) for name in ("__new__", "__init__"))
        if new.found or new.unknowns or len(init.found) != 1 or not init.found[0].parameters:
            return None
        return init.found[0]

    def _module(self, path: str) -> Module | Unknown:
        if path not in self._modules:
            module = read_modules(self._run, self._snapshot, [path]).get(path)
            if module is None:
                self._modules[path] = Unknown(f"{path} is not read")
            else:
                self._modules[path] = unparsed(path, module.fault) if module.fault else module
        return self._modules[path]

    def _search(self, scopes: Sequence[Symbol], name: str, inherit: bool = True) -> _Search:
        search, seen = _Search(scopes, name), set()
        for step in search.pending:
            if step not in seen:
                seen.add(step)
                self._look(search, *step, inherit)
        search.found = list(dict.fromkeys(search.found))
        return search

    def _look(self, search: _Search, scope: Symbol, name: str, inherit: bool) -> None:
        title = _full_name(scope)
        if scope.kind == "module":
            search.found += self._layout.modules(f"{title}.{name}")
            search.siblings |= self._layout.children(title)
        if scope.path.endswith("/"):
            if self._layout.is_shared(scope.path):
                search.unknowns.append(Unknown(f"other distributions can add to {title}"))
            return
        module = self._module(scope.path)
        if isinstance(module, Unknown):
            search.unknowns.append(module)
            return
        members = module.scopes.get(scope.name, {})
        search.read.append((scope, module))
        for symbol in members.get(name, ()):
            self._take(search, symbol._replace(path=scope.path, module=scope.module))
        if name not in members:
            self._look_further(search, scope, module, name, inherit)

    def _look_further(
        self, search: _Search, scope: Symbol, module: Module, name: str, inherit: bool
    ) -> None:
        """For a name that the scope does not bind itself."""
        title = _full_name(scope)
        for reason in (module.open_scopes.get(scope.name), self._unlisted(scope, name)):
            if reason:
                search.unknowns.append(Unknown(f"{title} {reason}"))
        if scope.kind == "module":
            self._follow_stars(search, scope, module, name)
        elif scope.kind == "class" and inherit:
            self._follow_bases(search, scope, name)
        elif scope.kind == "class":
            search.unknowns.append(Unknown(f"{title} may inherit it"))

    def _unlisted(self, scope: Symbol, name: str) -> str | None:
        """Why a name may exist though nothing in the scope binds it."""
        if scope.kind == "module":
            is_generated = "/__init__." in scope.path and self._layout.may_generate(name)
            is_given = name in _IMPLICIT or is_generated
            return f"may get {name} from Python or from a build" if is_given else None
        if scope.kind != "class":
            return "is a value, whose attributes are not known"
        is_special = name.startswith("__") and name.endswith("__") and name != "__new__"
        return f"may get {name} from Python" if is_special or name == "mro" else None

    def _take(self, search: _Search, symbol: Symbol) -> None:
        """Adds a definition, or goes on to where an import leads."""
        if symbol.kind != "import":
            search.found.append(symbol)
            return
        source, name = _absolute(symbol, symbol.refers[0]), symbol.refers[1]
        modules = self._layout.modules(source)
        if modules and not name:
            search.found += modules
        elif modules and not self._is_built(source, name, symbol):
            search.pending += ((module, name) for module in modules)
        else:
            search.found.append(symbol._replace(kind="value"))

    def _is_built(self, source: str, name: str, importer: Symbol) -> bool:
        """Whether an import takes a name from what only a build provides."""
        if source == importer.module:
            return not self._layout.modules(f"{source}.{name}")
        return not any(one.path.endswith((*PYTHON, "/")) for one in self._layout.modules(source))

    def _follow_stars(self, search: _Search, scope: Symbol, module: Module, name: str) -> None:
        for star in module.stars:
            sources = self._layout.modules(_absolute(scope, star))
            if not sources:
                search.unknowns.append(Unknown(f"{scope.path} imports everything from {star}"))
            for source in sources:
                inner = self._module(source.path)
                if isinstance(inner, Unknown) or _exports(inner, name):
                    search.pending.append((source, name))
                else:
                    search.siblings.update(inner.exported or ())

    def _follow_bases(self, search: _Search, child: Symbol, name: str) -> None:
        for base in child.refers:
            if base == "object":
                continue
            for parent in self._base(child, base):
                if isinstance(parent, Unknown):
                    search.unknowns.append(parent)
                else:
                    search.pending.append((parent, name))

    def _base(self, child: Symbol, base: str) -> Iterator[Symbol | Unknown]:
        outside = Unknown(f"{child.name} has a base class that is not the repository's")
        symbols = [Symbol("", "module", path=child.path, module=child.module)]
        for part in base.split("."):
            search = self._search(symbols, part, inherit=False)
            symbols = [one for one in search.found if one != child]
            if not symbols:
                yield best_reason(search.unknowns or [outside])
                return
        yield from (one if one.kind == "class" else outside for one in symbols)


def _full_name(symbol: Symbol) -> str:
    return f"{symbol.module}.{symbol.name}".strip(".")


def _own_names(scope: Symbol, module: Module) -> Iterator[str]:
    """The names worth suggesting. An import is one when listed, or when a package makes it."""
    is_package = "/__init__." in scope.path
    for name, symbols in module.scopes.get(scope.name, {}).items():
        symbol = symbols[0]
        source = symbol.refers[0].partition(".")[0] if symbol.kind == "import" else None
        is_passed_on = is_package and source not in sys.stdlib_module_names
        if source is None or is_passed_on or name in (module.exported or ()):
            yield name


def _exports(module: Module, name: str) -> bool:
    if module.exported is not None:
        return name in module.exported
    return not name.startswith("_") or "__all__" in module.scopes[""]


class _Layout:
    """Where the repository's packages are, and which modules they hold."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        sources = [path for path in paths if path.endswith(PYTHON)]
        self._regular = {folder_of(p) for p in sources if "/__init__.py" in p}
        folders = {folder_of(path) for path in sources} - {""}
        without_init = {*map(_namespace, folders), *(one.partition("/")[0] for one in folders)}
        with_init = set(map(self._top, folders))
        # The folders of each top-level package. A monorepo may have several of one name.
        self._folders = _by_name(without_init) | _by_name(with_init)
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
        symbol = Symbol("", "module", signature=f"module {name}", path=path, module=name)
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


def _absolute(importer: Symbol, module: str) -> str:
    """The full name of a module that is imported where `importer` stands."""
    level = len(module) - len(module.lstrip("."))
    if not level:
        return module
    parts = importer.module.split(".")
    if "/__init__." in importer.path:
        parts.append("__init__")
    package = ".".join(parts[:-level])
    return f"{package}.{module[level:]}".rstrip(".") if package else ""


def _namespace(folder: str) -> str:
    """The folder above that would be a package with no `__init__`: the first in a source root."""
    return re.sub(r"^((?:.*?/)??src/|lib/|)([^/]+).*", r"\1\2", folder)


def _by_name(folders: Iterable[str]) -> dict[str, set[str]]:
    named = defaultdict[str, set[str]](set)
    for folder in set(folders) - {""}:
        if name_of(folder) not in sys.stdlib_module_names and is_product_folder(folder):
            named[name_of(folder)].add(folder)
    return named
