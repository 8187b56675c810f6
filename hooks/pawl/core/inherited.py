"""Tells the findings that a change introduced from those that it inherited."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.core.waivers import Waivers
from pawl.git.snapshot import Snapshot, Sources

# Ever looser ways for two findings to be in the same place.
_SAME_LINES_AROUND, _SAME_LINE, _SAME_FILE, _ANYWHERE = _CLOSENESS = range(4)


class _Placed(NamedTuple):
    finding: Finding
    #: What must be equal at each degree of closeness.
    places: tuple[Hashable, ...]


def introduced(
    run: Run[Any], findings: Sequence[Finding], findings_in: Callable[[Snapshot], list[Finding]]
) -> list[Finding]:
    """The target's findings less the bases', as multisets of identities."""
    run.target.existing({finding.path for finding in findings})  # One lookup for all of them.
    sources = Sources(run.target)
    waivers = Waivers(run, sources)
    # Unwaived findings pair off first, so that a choice between equals never causes a refusal.
    unwaived: list[_Placed] = []
    waived: list[_Placed] = []
    for finding in findings:
        group = waived if waivers.covering(finding) else unwaived
        group.append(_place(finding, sources))

    def placed_in(base: Snapshot) -> list[_Placed]:
        base_sources = Sources(base)
        return [_place(finding, base_sources) for finding in findings_in(base)]

    inherited = placed_in(run.bases[0])
    ancestor = placed_in(run.scope.ancestor) if run.scope.ancestor else []
    for parent in run.bases[1:]:
        inherited = _merged(ancestor, inherited, placed_in(parent))
    return [entry.finding for entry in _subtract(unwaived + waived, inherited)]


def _place(finding: Finding, sources: Sources) -> _Placed:
    path = finding.path
    line = sources.line(path, finding.line)
    around = tuple(sources.line(path, finding.line + step) for step in (-2, -1, 1))
    return _Placed(finding, ((path, finding.column, line, around), (path, line), path, None))


def _merged(ancestor: list[_Placed], ours: list[_Placed], theirs: list[_Placed]) -> list[_Placed]:
    """What a merge inherits: our findings, less those that they fixed, plus those they added."""
    fixed_by_them = _subtract(_subtract(ancestor, theirs), _subtract(ancestor, ours))
    added_by_them = _subtract(theirs, ancestor)
    # Both sides have a cherry-picked finding, and it counts once.
    added_by_them = _subtract(added_by_them, _subtract(ours, ancestor), [_SAME_LINES_AROUND])
    return _subtract(ours, fixed_by_them) + added_by_them


def _subtract(
    new: list[_Placed], old: list[_Placed], degrees: Sequence[int] = _CLOSENESS
) -> list[_Placed]:
    """Those of `new` that are left when each is paired with an equal one of `old`.

    The closest pair first, so that what is left is the copy that is really new.
    """
    levels = max((len(entry.finding.identity) for entry in new), default=0)
    for level in range(levels):
        for closeness in degrees:
            new, old = _pair_off(new, old, level, closeness)
    return new


def _pair_off(
    new: list[_Placed], old: list[_Placed], level: int, closeness: int
) -> tuple[list[_Placed], list[_Placed]]:
    """What is left of each side when those with the same identity and place are paired off."""
    spare = defaultdict[Hashable, list[_Placed]](list)
    for entry in old:
        identity = entry.finding.identity[level : level + 1]
        spare[identity, entry.places[closeness]].append(entry)
    unpaired = []
    for entry in new:
        identity = entry.finding.identity[level : level + 1]
        equals = spare.get((identity, entry.places[closeness]))
        if identity and equals:
            equals.pop()
        else:
            unpaired.append(entry)
    return unpaired, [entry for entries in spare.values() for entry in entries]
