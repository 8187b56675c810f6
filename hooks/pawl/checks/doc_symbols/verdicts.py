"""Holds the claims of documents against the table."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pawl.checks.doc_symbols.calls import Call, Parameters, misfit
from pawl.checks.doc_symbols.claims import Claim
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import is_task
from pawl.checks.doc_symbols.reach import reach_of
from pawl.checks.doc_symbols.symbols import Answer, Exists, Missing, Unknown
from pawl.checks.doc_symbols.table import table_of
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot

_PLACEHOLDER = r"(?:\.X|XXX|Xx+|xxx|[^_]_)$|\.(?:[Mm]y|[Yy]our)[A-Z_]"


class Verdict(NamedTuple):
    path: str
    claim: Claim
    answer: Exists | Missing | Unknown

    @property
    def misfit(self) -> tuple[str, str] | None:
        callee = self.answer.callee if isinstance(self.answer, Exists) else None
        if not (callee and callee.parameters and self.claim.call):
            return None
        return misfit(Call(*self.claim.call), Parameters(*callee.parameters))

    @property
    def is_wrong(self) -> bool:
        return isinstance(self.answer, Missing) or self.misfit is not None

    @property
    def broken(self) -> str:
        return self.answer.broken if isinstance(self.answer, Unknown) else ""

    @property
    def fault(self) -> object:
        """What is wrong, in a form that two snapshots can compare. False when nothing is."""
        return isinstance(self.answer, Missing) or self.misfit or self.broken


def verdicts(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> list[Verdict]:
    judged: list[Verdict] = []
    for path, (fields, declared) in run.read_files(
        snapshot, paths, _read, cache_as="claims"
    ).items():
        claims = list(map(Claim._make, fields))
        if run.changed is not None and path not in run.changed:
            claims = _broken_by_code(run, path, claims)
        names = set(declared if declared and is_task(run, path) else ())
        found = _judge(run, snapshot, path, claims)
        judged += (verdict for verdict in found if not (names and _is_declared(verdict, names)))
    return _with_doubts(run, snapshot, judged)


def _read(path: str, data: bytes) -> Any:
    from pawl.checks.doc_symbols.document import read_document

    return read_document(path, data)


def _judge(
    run: Run[Options], snapshot: Snapshot, path: str, claims: Iterable[Claim]
) -> list[Verdict]:
    # A span is read as both languages, and a repository may have a package in each.
    readings = defaultdict[tuple[int, int], list[Verdict]](list)
    for claim in claims:
        answer = _answer(run, snapshot, claim)
        if answer and not _repeats_its_import(claim, answer):
            readings[claim.start].append(Verdict(path, claim, answer))
    return [
        min(both, key=lambda one: one.is_wrong) if len(both) > 1 else both[0]
        for both in readings.values()
    ]


def _answer(run: Run[Options], snapshot: Snapshot, claim: Claim) -> Answer:
    answer = table_of(run, snapshot).resolve(claim)
    if isinstance(answer, Missing) and re.search(_PLACEHOLDER, claim.name):
        return Unknown("it reads as a placeholder")
    if answer or snapshot is not run.target or claim.package not in reach_of(run).shrunken:
        return answer
    # Only the base can tell the names of a deleted package from a dependency's.
    was_true = any(isinstance(table_of(run, base).resolve(claim), Exists) for base in run.bases)
    return Missing(claim.package, ()) if was_true else None


def _broken_by_code(run: Run[Options], path: str, claims: list[Claim]) -> list[Claim]:
    """The claims of an untouched document that have a fault now, and had not that one before."""

    def at(starts: Iterable[tuple[int, int]]) -> list[Claim]:
        wanted = set(starts)
        return [claim for claim in claims if claim.start in wanted] if wanted else []

    def faults(snapshot: Snapshot, some: list[Claim]) -> set[tuple[tuple[int, int], object]]:
        found = _judge(run, snapshot, path, some)
        return {(verdict.claim.start, verdict.fault) for verdict in found if verdict.fault}

    reach = reach_of(run)
    new = faults(run.target, at(claim.start for claim in claims if claim in reach))
    # An edit to a file that still does not parse may have broken anything in it.
    unreadable = {start for start, fault in new if fault in (run.changed or ())}
    for base in run.bases:
        new -= faults(base, at(start for start, _ in new))
    return at(unreadable | {start for start, _ in new})


def _repeats_its_import(claim: Claim, answer: Answer) -> bool:
    """A name that cannot be imported is reported there, and not again at each use."""
    return isinstance(answer, Missing) and f"{claim.origin}.".startswith(f"{answer.name}.")


def _is_declared(verdict: Verdict, declared: set[str]) -> bool:
    """Whether a task declares the name, in full or by its last parts."""
    parts = verdict.claim.parts
    absent = verdict.answer.name if isinstance(verdict.answer, Missing) else verdict.claim.name
    for end in range(absent.count(".") + 1, len(parts) + 1):
        if any(".".join(parts[start:end]) in declared for start in range(end)):
            return True
    return isinstance(verdict.answer, Missing) and any(f".{absent}." in f".{d}." for d in declared)


def _with_doubts(run: Run[Options], snapshot: Snapshot, judged: list[Verdict]) -> list[Verdict]:
    """Withdraws each refusal for which the repository offers another explanation."""
    suspects = [verdict.claim for verdict in judged if verdict.fault]
    if not suspects:
        return judged
    from pawl.checks.doc_symbols.doubts import doubts

    found = doubts(table_of(run, snapshot), suspects)
    return [verdict._replace(answer=found.get(verdict.claim, verdict.answer)) for verdict in judged]
