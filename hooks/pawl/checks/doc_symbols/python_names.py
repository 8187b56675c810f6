"""Follows a dotted name through the repository's Python modules, reading only those on its way."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING

from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import PYTHON
from pawl.checks.doc_symbols.python_layout import Layout, absolute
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

if TYPE_CHECKING:
    from pawl.checks.doc_symbols.python_module import Module

# What Python provides.
_IMPLICIT = {*dir(ModuleType), *dir(ModuleType("")), "__file__", "__path__", "__all__"}


class _Search:
    """One name looked for in some scopes, and in all that they inherit or import."""

    def __init__(self, scopes: Sequence[Symbol], name: str) -> None:
        self.pending = [(scope, name) for scope in scopes]
        self.found: list[Symbol] = []
        self.doubts: list[Unknown] = []
        self.siblings: set[str] = set()
        #: The scopes that were read. Their names matter only when the search fails.
        self.read: list[tuple[Symbol, Module]] = []


class PythonNames:
    def __init__(self, run: Run[Options], snapshot: Snapshot) -> None:
        self._run = run
        self._snapshot = snapshot
        self._layout = Layout(snapshot.paths())
        self._modules: dict[str, Module | Unknown] = {}

    def resolve(self, name: str) -> Answer:
        first, *parts = name.split(".")
        symbols, is_certain = self._layout.modules(first), True
        if not symbols:
            return None
        for depth, part in enumerate(parts, 2):
            search = self._search(symbols, part)
            if not search.found:
                if search.doubts:
                    return worst(search.doubts)
                siblings = search.siblings.union(*(_own_names(*one) for one in search.read))
                return Missing(".".join(name.split(".")[:depth]), siblings - {part})
            symbols, is_certain = search.found, not search.doubts
        return Exists(symbols, self._callee(symbols) if is_certain else None)

    def _callee(self, symbols: list[Symbol]) -> Symbol | None:
        callables = [symbol for symbol in symbols if symbol.kind != "module"]
        if len(callables) != 1 or callables[0].parameters is None:
            return None
        if callables[0].kind == "function":
            return callables[0]
        new, init = (self._search(callables, name) for name in ("__new__", "__init__"))
        if new.found or new.doubts or len(init.found) != 1 or not init.found[0].parameters:
            return None
        return init.found[0]

    def _module(self, path: str) -> Module | Unknown:
        from pawl.checks.doc_symbols.python_module import read_modules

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
        title = ".".join(filter(None, (scope.module, scope.name)))
        if scope.kind == "module":
            search.found += self._layout.modules(f"{title}.{name}")
            search.siblings |= self._layout.children(title)
        if scope.path.endswith("/"):
            if self._layout.is_shared(scope.path):
                search.doubts.append(Unknown(f"other distributions can add to {title}"))
            return
        module = self._module(scope.path)
        if isinstance(module, Unknown):
            search.doubts.append(module)
            return
        members = module.scopes.get(scope.name, {})
        search.read.append((scope, module))
        for entry in members.get(name, ()):
            symbol = Symbol(scope.path, f"{scope.name}.{name}".lstrip("."), *entry)
            self._take(search, symbol._replace(module=scope.module))
        if name in members:
            return
        reasons = [module.doubts.get(scope.name), self._unlisted(scope, name)]
        search.doubts += (Unknown(f"{title} {reason}") for reason in reasons if reason)
        if scope.kind == "module":
            self._follow_stars(search, scope, module, name)
        elif scope.kind == "class" and inherit:
            self._follow_bases(search, scope, name)
        elif scope.kind == "class":
            search.doubts.append(Unknown(f"{title} may inherit it"))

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
        source, name = absolute(symbol, symbol.refers[0]), symbol.refers[1]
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
            sources = self._layout.modules(absolute(scope, star))
            if not sources:
                search.doubts.append(Unknown(f"{scope.path} imports everything from {star}"))
            for source in sources:
                inner = self._module(source.path)
                if isinstance(inner, Unknown) or _exports(inner, name):
                    search.pending.append((source, name))
                else:
                    search.siblings.update(inner.exported or ())

    def _follow_bases(self, search: _Search, child: Symbol, name: str) -> None:
        for base in child.refers:
            if base != "object":
                for parent in self._base(child, base):
                    if isinstance(parent, Unknown):
                        search.doubts.append(parent)
                    else:
                        search.pending.append((parent, name))

    def _base(self, child: Symbol, base: str) -> Iterator[Symbol | Unknown]:
        outside = Unknown(f"{child.name} has a base class that is not the repository's")
        symbols = [Symbol(child.path, "", "module", module=child.module)]
        for part in base.split("."):
            search = self._search(symbols, part, inherit=False)
            symbols = [one for one in search.found if one != child]
            if not symbols:
                yield worst(search.doubts or [outside])
                return
        yield from (one if one.kind == "class" else outside for one in symbols)


def _own_names(scope: Symbol, module: Module) -> Iterator[str]:
    """The names worth suggesting. An import is one when listed, or when a package makes it."""
    is_package = "/__init__." in scope.path
    for name, entries in module.scopes.get(scope.name, {}).items():
        symbol = Symbol(scope.path, name, *entries[0])
        source = symbol.refers[0].partition(".")[0] if symbol.kind == "import" else None
        is_passed_on = is_package and source not in sys.stdlib_module_names
        if source is None or is_passed_on or name in (module.exported or ()):
            yield name


def _exports(module: Module, name: str) -> bool:
    if module.exported is not None:
        return name in module.exported
    return not name.startswith("_") or "__all__" in module.scopes[""]
