"""Holds the references in documents against the symbol table, and words the findings."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.checks.doc_symbols.affected import AffectedNames
from pawl.checks.doc_symbols.document import Reference, read_document
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import changed_code, documents
from pawl.checks.doc_symbols.symbols import (
    Answer,
    ArgumentError,
    Exists,
    Missing,
    Unknown,
    argument_error,
)
from pawl.checks.doc_symbols.table import exemptions, table_of
from pawl.core.check import Fact, Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.escape import counted, shortened

MISSING = "ERR_DOC_SYMBOL_MISSING"
SHAPE = "ERR_DOC_SYMBOL_SHAPE"
_ADVICE = {
    MISSING: "Use a name that exists (`pawl lookup NAME` checks one), or restore the symbol.",
    SHAPE: "Make the call fit the signature shown.",
}
_TASK_ADVICE = {
    MISSING: "If this task creates it, add a line `Creates: NAME`, or define it in a code fence.",
    SHAPE: "If this task changes it, add a line `Creates: NAME`, or show the new definition.",
}
_PLACEHOLDER = r"(?:\.X|XXX|Xx+|xxx|[^_]_)$|\.(?:[Mm]y|[Yy]our)[A-Z_]"


class _Resolved(NamedTuple):
    path: str
    reference: Reference
    answer: Exists | Missing | Unknown

    @property
    def argument_error(self) -> ArgumentError | None:
        callee = self.answer.callee if isinstance(self.answer, Exists) else None
        if not (callee and callee.parameters and self.reference.arguments):
            return None
        return argument_error(self.reference.arguments, callee.parameters)

    @property
    def is_wrong(self) -> bool:
        return isinstance(self.answer, Missing) or self.argument_error is not None

    @property
    def broken_file(self) -> str:
        return self.answer.broken if isinstance(self.answer, Unknown) else ""

    @property
    def fault(self) -> object:
        """What is wrong, in a form that two snapshots can compare. False when nothing is."""
        return isinstance(self.answer, Missing) or self.argument_error or self.broken_file


def findings(run: Run[Options], tree: Snapshot) -> Iterator[Finding]:
    if run.changed is None or (changed_code(run) and run.shared(AffectedNames)):
        candidates = tree.paths()
    else:
        candidates = sorted(run.changed)
    for resolved in _resolve_documents(run, tree, documents(run, tree, candidates)):
        path, reference, answer = resolved
        in_task = run.settings.task_globs(path)
        if tree is not run.target and (in_task or resolved.broken_file):
            # Neither repairing a file nor carrying out a task is to blame for what stood there.
            # So the base has a finding of each code, ready to pair with the target's.
            for code in (MISSING, SHAPE):
                identity = ("", _as_written(code, reference, in_task))
                yield Finding(code, path, "", "", identity, *reference.span)
        elif resolved.is_wrong:
            yield _finding(resolved, in_task)
        elif isinstance(answer, Unknown) and answer.broken:
            reason = f"{answer.reason}, and {path} names what it may define; repair it"
            run.cannot_check(tree, reason)


def tally(run: Run[Options]) -> Fact:
    paths = documents(run, run.target, run.target.paths())
    resolved = _resolve_documents(run, run.target, paths)
    unknown = sum(isinstance(one.answer, Unknown) for one in resolved)
    if not paths:
        return Fact("there is no document to check", idle=True)
    if len(resolved) == unknown:
        return Fact(f"{counted(len(paths), 'document')} guarded against removed names and files")
    return Fact(f"{counted(len(resolved) - unknown, 'claim')} checked, {unknown:,} undecidable")


def _finding(resolved: _Resolved, in_task: bool) -> Finding:
    path, reference, answer = resolved
    if isinstance(answer, Missing):
        code, key = MISSING, ""
        message = f"`{answer.name}` does not exist; {answer.nearest()}"
    else:
        error = resolved.argument_error
        assert isinstance(answer, Exists) and answer.callee and error
        code, key = SHAPE, error.key
        signature = shortened(answer.callee.signature, 400)
        message = f"`{reference.name}` {error.text}; {answer.callee.place} has `{signature}`"
    advice = f"{_ADVICE[code]} {_TASK_ADVICE[code]}" if in_task else _ADVICE[code]
    identity = (f"{code} {reference.name} {key}", _as_written(code, reference, in_task))
    return Finding(code, path, message, advice, identity, *reference.span, needs_whole_change=True)


def _as_written(code: str, reference: Reference, in_task: bool) -> str:
    return f"{code} {reference.name} {reference.arguments} {in_task}"


# Resolving

#: The line and column at which a reference starts.
_Start = tuple[int, int]


def _resolve_documents(run: Run[Options], tree: Snapshot, paths: Sequence[str]) -> list[_Resolved]:
    resolved = []
    for path, document in run.read_files(tree, paths, read_document, cache_as="document").items():
        references = document.references
        if run.changed is not None and path not in run.changed:
            references = _broken_by_code(run, path, references)
        declared = set(document.declared if run.settings.task_globs(path) else ())
        for one in _resolve(run, tree, path, references):
            if not (declared and _is_declared(one, declared)):
                resolved.append(one)
    suspects = [one.reference for one in resolved if one.fault]
    if not suspects:
        return resolved
    exempt = exemptions(table_of(run, tree), suspects)
    return [one._replace(answer=exempt.get(one.reference, one.answer)) for one in resolved]


def _resolve(
    run: Run[Options], tree: Snapshot, path: str, references: Iterable[Reference]
) -> list[_Resolved]:
    """A span is read as both languages. Where each has the package, a right reading wins."""
    by_start: dict[_Start, _Resolved] = {}
    for reference in references:
        answer = _answer(run, tree, reference)
        if not answer or _repeats_its_import(reference, answer):
            continue
        resolved = _Resolved(path, reference, answer)
        other = by_start.get(reference.start)
        if other is None or (other.is_wrong and not resolved.is_wrong):
            by_start[reference.start] = resolved
    return list(by_start.values())


def _answer(run: Run[Options], tree: Snapshot, reference: Reference) -> Answer:
    answer = table_of(run, tree).resolve(reference)
    if isinstance(answer, Missing) and re.search(_PLACEHOLDER, reference.name):
        return Unknown("it reads as a placeholder")
    if answer or tree is not run.target:
        return answer
    # Only the base can tell the names of a deleted package from a dependency's.
    if reference.package in run.shared(AffectedNames).lost_packages:
        for base in run.bases:
            if isinstance(table_of(run, base).resolve(reference), Exists):
                return Missing(reference.package, ())
    return None


def _broken_by_code(run: Run[Options], path: str, references: list[Reference]) -> list[Reference]:
    """Those in an untouched document that have a fault now, and had not that one before."""

    def at(starts: Collection[_Start]) -> list[Reference]:
        return [one for one in references if one.start in starts] if starts else []

    def faults(tree: Snapshot, starts: Collection[_Start]) -> dict[_Start, object]:
        resolved = _resolve(run, tree, path, at(starts))
        return {one.reference.start: one.fault for one in resolved if one.fault}

    affected = run.shared(AffectedNames)
    new = faults(run.target, {one.start for one in references if one in affected})
    # An edit to a file that still does not parse may have broken anything in it.
    unreadable = {start for start, fault in new.items() if fault in (run.changed or ())}
    for base in run.bases:
        old = faults(base, new)
        new = {start: fault for start, fault in new.items() if old.get(start) != fault}
    return at(unreadable.union(new))


def _repeats_its_import(reference: Reference, answer: Answer) -> bool:
    """A name that cannot be imported is reported there, and not again at each use."""
    return isinstance(answer, Missing) and f"{reference.origin}.".startswith(f"{answer.name}.")


def _is_declared(resolved: _Resolved, declared: set[str]) -> bool:
    """Whether a task declares the name, in full or by its last parts."""
    _, reference, answer = resolved
    absent = answer.name if isinstance(answer, Missing) else reference.name
    parts = reference.parts
    for end in range(absent.count(".") + 1, len(parts) + 1):
        if any(".".join(parts[start:end]) in declared for start in range(end)):
            return True
    # To declare `ferry.refunds.issue` is to declare the module that holds it.
    return isinstance(answer, Missing) and any(f".{absent}." in f".{name}." for name in declared)
