"""Holds the claims of documents against the table, and words the findings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from pawl.checks.doc_symbols.calls import Call, Parameters, misfit
from pawl.checks.doc_symbols.claims import Claim
from pawl.checks.doc_symbols.go_names import package_names
from pawl.checks.doc_symbols.places import PYTHON, is_task
from pawl.checks.doc_symbols.symbols import Answer, Exists, Missing, Unknown
from pawl.checks.doc_symbols.table import Table
from pawl.checks.finding import Fact, Finding
from pawl.checks.job import Job
from pawl.report.escape import counted, shortened
from pawl.snapshots.snapshot import Snapshot

MISSING = "ERR_DOC_SYMBOL_MISSING"
SHAPE = "ERR_DOC_SYMBOL_SHAPE"
_WAIVE = "If the text is right as it stands, add <!-- pawl: allow doc-symbols (reason) -->."
_ADVICE = {
    MISSING: "Use a name that exists (`pawl lookup NAME` checks one), or restore the symbol.",
    SHAPE: "Make the call fit the signature shown.",
}
_TASK_ADVICE = {
    MISSING: "If this task creates it, add a line `Creates: NAME`, or define it in a code fence.",
    SHAPE: "If this task changes it, add a line `Creates: NAME`, or show the new definition.",
}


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


def findings(job: Job, snapshot: Snapshot, paths: Sequence[str]) -> Iterator[Finding]:
    tasks = {path for path in paths if is_task(job, path)}
    for verdict in verdicts(job, snapshot, paths):
        path, claim, answer = verdict
        in_task = path in tasks
        if snapshot is not job.target and (in_task or verdict.broken):
            # Neither repairing a file nor carrying out a task is to blame for what stood there.
            for code in (MISSING, SHAPE):
                yield Finding(code, path, "", "", ("", _wording(code, claim, in_task)), *claim.span)
        if verdict.is_wrong and not (in_task and snapshot is not job.target):
            yield _finding(verdict, in_task)
        elif isinstance(answer, Unknown) and answer.broken and _is_concerned(job, verdict):
            reason = f"{answer.reason}, and {path} names what it may define; repair it"
            job.cannot_check(snapshot, reason)


def tally(job: Job, paths: Sequence[str]) -> Fact:
    judged = verdicts(job, job.target, paths)
    unknown = sum(isinstance(verdict.answer, Unknown) for verdict in judged)
    if len(judged) == unknown:
        return Fact("no document makes a claim that can be checked", idle=True)
    return Fact(f"{counted(len(judged) - unknown, 'claim')} checked, {unknown:,} undecidable")


def verdicts(job: Job, snapshot: Snapshot, paths: Sequence[str]) -> list[Verdict]:
    table = Table(job, snapshot)
    judged: list[Verdict] = []
    is_affected = _affected(job)
    for path, (fields, declared) in job.scan(snapshot, paths, _read, cache_as="claims").items():
        # A span is read as both languages, and a repository may have a package in each.
        readings = defaultdict[tuple[int, int], list[Verdict]](list)
        claims = list(map(Claim._make, fields))
        if job.changed is not None and path not in job.changed:
            places = {claim.span[:2] for claim in claims if is_affected(claim)}
            claims = [claim for claim in claims if claim.span[:2] in places]
        for claim in claims:
            answer = table.resolve(claim)
            if answer and not _repeats_its_import(claim, answer):
                readings[claim.span[:2]].append(Verdict(path, claim, answer))
        best = [min(both, key=lambda one: one.is_wrong) for both in readings.values()]
        names = set(declared if is_task(job, path) else ())
        judged += (verdict for verdict in best if not (names and _is_declared(verdict, names)))
    return _with_doubts(table, judged)


def _read(path: str, data: bytes) -> Any:
    from pawl.checks.doc_symbols.document import read_document

    return read_document(path, data)


def _affected(job: Job) -> Callable[[Claim], bool]:
    """Whether the change to the code can bear on a claim. Both sides get the same answer."""
    changed = job.changed or ()
    python = any(path.endswith(PYTHON) for path in changed)
    modules = any(path.endswith("go.mod") for path in changed)
    files = sorted(path for path in changed if path.endswith(".go"))
    sides = (job.target, *job.bases)
    packages = {name for side in sides for name in package_names(job, side, files).values()}
    return lambda c: python if c.language == "python" else modules or c.package in packages


def _repeats_its_import(claim: Claim, answer: Answer) -> bool:
    """A name that cannot be imported is reported there, and not again at each use."""
    return isinstance(answer, Missing) and f"{claim.origin}.".startswith(f"{answer.name}.")


def _is_declared(verdict: Verdict, declared: set[str]) -> bool:
    """Whether a task declares the name, in full or by its last parts."""
    parts = verdict.claim.name.split(".")
    absent = verdict.answer.name if isinstance(verdict.answer, Missing) else verdict.claim.name
    for end in range(absent.count(".") + 1, len(parts) + 1):
        if any(".".join(parts[start:end]) in declared for start in range(end)):
            return True
    return isinstance(verdict.answer, Missing) and any(f".{absent}." in f".{d}." for d in declared)


def _with_doubts(table: Table, judged: list[Verdict]) -> list[Verdict]:
    """Withdraws each refusal for which the repository offers another explanation."""
    suspects = [verdict.claim for verdict in judged if verdict.is_wrong or verdict.broken]
    if not suspects:
        return judged
    from pawl.checks.doc_symbols.doubts import doubts

    found = doubts(table, suspects)
    return [verdict._replace(answer=found.get(verdict.claim, verdict.answer)) for verdict in judged]


def _is_concerned(job: Job, verdict: Verdict) -> bool:
    """A file that was already broken does not block changes to other files."""
    return job.changed is None or verdict.path in job.changed or verdict.broken in job.changed


def _wording(code: str, claim: Claim, in_task: bool) -> str:
    return f"{code} {claim.name} {claim.call} {in_task}"


def _finding(verdict: Verdict, in_task: bool) -> Finding:
    path, claim, answer = verdict
    if isinstance(answer, Missing):
        code, key = MISSING, ""
        message = f"`{answer.name}` does not exist; {answer.nearest()}"
    else:
        assert isinstance(answer, Exists) and answer.callee and verdict.misfit
        code, (key, fault) = SHAPE, verdict.misfit
        signature = shortened(answer.callee.signature, 400)
        message = f"`{claim.name}` {fault}; {answer.callee.place} has `{signature}`"
    advice = " ".join((_ADVICE[code], *[_TASK_ADVICE[code]] * in_task, _WAIVE))
    identity = (f"{code} {claim.name} {key}", _wording(code, claim, in_task))
    return Finding(code, path, message, advice, identity, *claim.span, curable_elsewhere=True)
