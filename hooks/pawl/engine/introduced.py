"""Which of the target's findings the change introduced."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from pawl.checks.finding import Finding
from pawl.snapshots.sources import Sources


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
