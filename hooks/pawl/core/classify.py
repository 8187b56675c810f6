"""Which of the target's findings the change introduced."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from pawl.core.check import Finding
from pawl.core.engine import Outcome
from pawl.core.run import Job
from pawl.core.waivers import Waivers
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot, Sources


class Placed(NamedTuple):
    finding: Finding
    #: Ever looser ways to be in the same place: among the same lines, on the same line, in the
    #: same file, and anywhere.
    places: tuple[Hashable, Hashable, Hashable, None]


def placed(finding: Finding, sources: Sources) -> Placed:
    path = finding.path
    around = tuple(sources.line(path, finding.line + step) for step in (0, -2, -1, 1))
    return Placed(finding, ((path, finding.column, around), (path, around[0]), path, None))


def introduced(new: Sequence[Placed], bases: Sequence[Sequence[Placed]]) -> list[Finding]:
    """The target's findings less the bases', as multisets of identities.

    Where equal findings outnumber the base's, those that stayed in place are paired off first,
    so that the report points at the copy that is really new. After that, their order decides.
    """
    old = _union(bases)
    for level in range(max(len(entry.finding.identity) for entry in new)):
        for place in range(4):
            new, old = _unpaired(new, old, level, place)
    return [entry.finding for entry in new]


def _unpaired(
    new: Sequence[Placed], old: list[Placed], level: int, place: int
) -> tuple[list[Placed], list[Placed]]:
    """What is left of each side when those with the same identity and place are paired off."""
    spare = defaultdict[Hashable, list[Placed]](list)
    for entry in old:
        spare[entry.finding.identity[level : level + 1], entry.places[place]].append(entry)
    left = []
    for entry in new:
        identity = entry.finding.identity[level : level + 1]
        if identity and (equals := spare.get((identity, entry.places[place]))):
            equals.pop()
        else:
            left.append(entry)
    return left, [entry for entries in spare.values() for entry in entries]


def _union(bases: Sequence[Sequence[Placed]]) -> list[Placed]:
    """A merge inherits what any parent has, but what the parents share counts once."""
    union = []
    seen = Counter[Hashable]()
    for entries in bases:
        here = Counter[Hashable]()
        for entry in entries:
            key = (entry.finding.identity[0], entry.places[0])
            here[key] += 1
            if here[key] > seen[key]:
                union.append(entry)
        seen |= here
    return union


def sift(job: Job, findings: list[Finding], outcome: Outcome) -> None:
    sources = Sources(job.target)
    job.target.existing({finding.path for finding in findings})
    waivers = Waivers(job, sources)
    new = findings
    if job.bases and not job.check.ratchet:
        # Unwaived findings pair off first, so that a choice between equals never causes a refusal.
        unwaived, waived = list[Placed](), list[Placed]()
        for finding in _in_order(findings):
            (waived if waivers.covering(finding) else unwaived).append(placed(finding, sources))
        new = introduced(unwaived + waived, [_base_findings(job, base) for base in job.bases])
    # Narrowing comes after subtracting, so that a move between two batches is still a move.
    new = [finding for finding in new if job.reports(finding.path)]
    outcome.inherited += sum(job.reports(finding.path) for finding in findings) - len(new)
    for finding in _in_order(new):
        source = "" if finding.whole_file else sources.line(finding.path, finding.line)
        finding = finding._replace(check=job.check_id, source=source)
        if waivers.may_cover(finding.path):
            if waiver := waivers.covering(finding):
                outcome.waived.append((finding, waiver))
                continue
            if objection := waivers.objection(finding):
                finding = finding._replace(message=f"{finding.message} ({objection})")
        outcome.findings.append(finding)
        outcome.audited |= not job.bases


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.path, finding.line, finding.column))


def _base_findings(job: Job, base: Snapshot) -> list[Placed]:
    try:
        findings = [found for found in job.check.find(job, base) if not job.silenced(found.path)]
    except CannotCheck:  # A broken base never blocks the change that repairs it.
        return []
    sources = Sources(base)
    return [placed(finding, sources) for finding in _in_order(findings)]
