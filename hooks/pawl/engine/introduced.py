"""Which of the target's findings the change introduced."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from pawl.checks.finding import Finding
from pawl.snapshots.sources import Sources

Entry = tuple[Finding, Sources]
Side = tuple[Sequence[Finding], Sources]


def introduced(
    findings: Sequence[Finding],
    sources: Sources,
    bases: Sequence[Side],
    is_waived: Callable[[Finding], bool],
) -> list[Finding]:
    """The target's findings less the bases', as multisets of identities.

    Where equal findings outnumber the base's, those that stayed in place are paired off first,
    so that the report points at the copy that is really new.
    """
    # Unwaived findings pair off first, so that the choice between equals never causes a refusal.
    new = [(finding, sources) for finding in sorted(findings, key=is_waived)]
    old = _union(bases)
    for level in range(max((len(finding.identity) for finding in findings), default=0)):
        for place in (_same_surroundings, _same_line, _same_file, _anywhere):
            new, old = _unpaired(new, old, level, place)
    return [finding for finding, _ in new]


def _unpaired(
    new: list[Entry], old: list[Entry], level: int, place: Callable[[Finding, Sources], Hashable]
) -> tuple[list[Entry], list[Entry]]:
    """What is left of each side when those with the same identity and place are paired off."""
    spare = defaultdict[Hashable, list[Entry]](list)
    for entry in old:
        spare[entry[0].identity[level : level + 1], place(*entry)].append(entry)
    left = []
    for entry in new:
        identity = entry[0].identity[level : level + 1]
        if identity and (equals := spare.get((identity, place(*entry)))):
            equals.pop()
        else:
            left.append(entry)
    return left, [entry for entries in spare.values() for entry in entries]


def _union(bases: Sequence[Side]) -> list[Entry]:
    """A merge inherits what any parent has, but what the parents share counts once."""
    union = []
    seen = Counter[Hashable]()
    for findings, sources in bases:
        here = Counter[Hashable]()
        for finding in findings:
            key = (finding.identity[0], _same_surroundings(finding, sources))
            here[key] += 1
            if here[key] > seen[key]:
                union.append((finding, sources))
        seen |= here
    return union


def _same_surroundings(finding: Finding, sources: Sources) -> Hashable:
    around = (sources.line(finding.path, finding.line + step) for step in (-2, -1, 0, 1))
    return finding.path, finding.column, *around


def _same_line(finding: Finding, sources: Sources) -> Hashable:
    return finding.path, sources.line(finding.path, finding.line)


def _same_file(finding: Finding, sources: Sources) -> Hashable:
    return finding.path


def _anywhere(finding: Finding, sources: Sources) -> Hashable:
    return None
