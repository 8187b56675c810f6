"""Which claims a change to code can bear on. Most changes, such as one to a body, reach none."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from pawl.checks.doc_symbols.claims import Claim
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import PYTHON, changed_code
from pawl.checks.doc_symbols.symbols import Scopes
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.paths import name_of

if TYPE_CHECKING:
    from pawl.checks.doc_symbols.python_module import Module

# Past this many files, judging every claim is cheaper than comparing the files.
_MAX_COMPARED = 50
_CONSTRUCTORS = {"__init__", "__new__"}


class Reach:
    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        #: The languages in which any claim may have changed.
        self._languages: set[str] = set()
        #: Otherwise a claim must have one of these among its parts.
        self._names: set[str] = set()
        #: The packages that lost a file, and so may be gone.
        self.shrunken: set[str] = set()
        paths = changed_code(run)
        for base in run.bases:
            if python := [path for path in paths if path.endswith(PYTHON)]:
                self._compare_python(base, python)
            if go := [path for path in paths if not path.endswith(PYTHON)]:
                self._compare_go(base, go)

    def __bool__(self) -> bool:
        return bool(self._languages or self._names)

    def __contains__(self, claim: Claim) -> bool:
        return claim.language in self._languages or not self._names.isdisjoint(claim.parts)

    def _compare_python(self, base: Snapshot, paths: Sequence[str]) -> None:
        """Aliases and base classes carry a definition to other names, so only additions are few."""
        from pawl.checks.doc_symbols.python_module import read_modules

        deleted = set(base.existing(paths)).difference(self._run.target.existing(paths))
        self.shrunken.update(folder for path in deleted for folder in path.split("/"))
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
        from pawl.checks.doc_symbols.go_file import package_names, read_go_files

        sides = (base, self._run.target)
        was, now = (package_names(self._run, side, paths) for side in sides)
        self.shrunken.update(name for path, name in was.items() if now.get(path) != name)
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
            (old, old_fault), (new, new_fault) = before[path], after[path]
            self._names.update(name for _, name in _altered(old, new))
            if old_fault or new_fault:
                self._names.add(now[path])


@cache
def reach_of(run: Run[Options]) -> Reach:
    return Reach(run)


def _only_adds(old: Module, new: Module) -> bool:
    """A new constructor is more than an addition: it changes how an old class is called."""
    if new.fault or old._replace(scopes={}) != new._replace(scopes={}):
        return False
    return not any(
        name in old.scopes.get(scope, ())
        or (name in _CONSTRUCTORS and scope.partition(".")[0] in old.scopes[""])
        for scope, name in _altered(old.scopes, new.scopes)
    )


def _altered(old: Scopes, new: Scopes) -> set[tuple[str, str]]:
    """Each scope and name whose definitions differ in more than their place and wording."""

    def outline(scopes: Scopes) -> set[tuple[str, str, object]]:
        return {
            (scope, name, (kind, *rest))
            for scope, names in scopes.items()
            for name, entries in names.items()
            for kind, _line, _signature, *rest in entries
        }

    return {(scope, name) for scope, name, _ in outline(old) ^ outline(new)}
