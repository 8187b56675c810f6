"""Which references a change to code can affect. Most changes, as to a body, affect none."""

from __future__ import annotations

from collections.abc import Sequence

from pawl.checks.doc_symbols.document import Reference
from pawl.checks.doc_symbols.go_names import package_names, read_go_files
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import PYTHON, changed_code
from pawl.checks.doc_symbols.python_module import Module, read_modules
from pawl.checks.doc_symbols.symbols import Scopes
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.paths import name_of

# Past this many files, judging every reference is cheaper than comparing the files.
_MAX_COMPARED = 50
_CONSTRUCTORS = {"__init__", "__new__"}


class AffectedNames:
    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        #: The languages in which any reference may have changed.
        self._languages: set[str] = set()
        #: Otherwise a reference must have one of these among its parts.
        self._names: set[str] = set()
        #: The packages that lost a file, and so may be gone.
        self.lost_packages: set[str] = set()
        paths = changed_code(run)
        for base in run.bases:
            if python := [path for path in paths if path.endswith(PYTHON)]:
                self._compare_python(base, python)
            if go := [path for path in paths if not path.endswith(PYTHON)]:
                self._compare_go(base, go)

    def __bool__(self) -> bool:
        return bool(self._languages or self._names)

    def __contains__(self, reference: Reference) -> bool:
        return reference.language in self._languages or not self._names.isdisjoint(reference.parts)

    def _compare_python(self, base: Snapshot, paths: Sequence[str]) -> None:
        """Aliases and base classes carry a definition to other names, so only additions are few."""
        deleted = set(base.existing(paths)).difference(self._run.target.existing(paths))
        self.lost_packages.update(folder for path in deleted for folder in path.split("/"))
        if deleted or len(paths) > _MAX_COMPARED:
            self._languages.add("python")
            return
        before, after = (read_modules(self._run, side, paths) for side in (base, self._run.target))
        for path, new in after.items():
            module, old = name_of(path).partition(".")[0], before.get(path)
            if old is None and module != "__init__":
                self._names.add(module)
            elif old is not None and _only_adds(old, new):
                self._names.update(name for _, name in _altered(old.scopes, new.scopes))
            else:
                self._languages.add("python")

    def _compare_go(self, base: Snapshot, paths: Sequence[str]) -> None:
        sides = (base, self._run.target)
        was, now = (package_names(self._run, side, paths) for side in sides)
        self.lost_packages.update(name for path, name in was.items() if now.get(path) != name)
        for path, name in was.items() ^ now.items():
            self._names.add(name)
            if path.endswith("go.mod"):
                self._languages.add("go")
        kept = [path for path in now if path in was and path.endswith(".go")]
        if len(kept) > _MAX_COMPARED:
            self._names.update(now.values())
            return
        before, after = (read_go_files(self._run, side, kept) for side in sides)
        for path in before.keys() & after.keys():
            old, new = before[path], after[path]
            self._names.update(name for _, name in _altered(old.scopes, new.scopes))
            if old.fault or new.fault:
                self._names.add(now[path])


def _only_adds(old: Module, new: Module) -> bool:
    """A new constructor is more than an addition: it changes how an old class is called."""
    if new.fault or old._replace(scopes={}) != new._replace(scopes={}):
        return False
    for scope, name in _altered(old.scopes, new.scopes):
        is_in_old_class = scope.partition(".")[0] in old.scopes[""]
        if name in old.scopes.get(scope, ()) or (name in _CONSTRUCTORS and is_in_old_class):
            return False
    return True


def _altered(old: Scopes, new: Scopes) -> set[tuple[str, str]]:
    """Each scope and name whose definitions differ in more than their place and wording."""
    return {(scope, name) for scope, name, _ in _outline(old) ^ _outline(new)}


def _outline(scopes: Scopes) -> set[tuple[str, str, object]]:
    outline: set[tuple[str, str, object]] = set()
    for scope, names in scopes.items():
        for name, symbols in names.items():
            outline.update((scope, name, (one.kind, one.parameters, one.refers)) for one in symbols)
    return outline
