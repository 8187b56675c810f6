"""The repository's symbols in one snapshot. The hook and `pawl lookup` both ask here."""

from __future__ import annotations

from functools import cache, cached_property

from pawl.checks.doc_symbols.claims import Claim
from pawl.checks.doc_symbols.go_names import GoNames
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.python_names import PythonNames
from pawl.checks.doc_symbols.symbols import Answer
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


class SymbolTable:
    def __init__(self, run: Run[Options], snapshot: Snapshot) -> None:
        self.run = run
        self.snapshot = snapshot
        self._answers: dict[tuple[str, str, str], Answer] = {}

    @cached_property
    def python(self) -> PythonNames:
        return PythonNames(self.run, self.snapshot)

    @cached_property
    def go(self) -> GoNames:
        return GoNames(self.run, self.snapshot)

    def resolve(self, claim: Claim) -> Answer:
        """What the definitions say. Before a refusal, ask `doubts` as well."""
        nearby = claim.origins_nearby
        if nearby and not all(self.go.folders(claim.package, origin) for origin in nearby):
            return None
        key = (claim.language, claim.name, claim.origin)
        if key not in self._answers:
            if claim.language == "go":
                self._answers[key] = self.go.resolve(claim.name, claim.origin)
            else:
                self._answers[key] = self.python.resolve(claim.name)
        return self._answers[key]


@cache
def table_of(run: Run[Options], snapshot: Snapshot) -> SymbolTable:
    """Judging one side asks about the others too, so each table is built once."""
    return SymbolTable(run, snapshot)
