"""Pairs deleted files with added ones. Git cannot, for untracked files or a proposed write."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.paths import name_of

_SIMILAR = 0.5  # The share of lines that a renamed file keeps. Git uses the same.
_COMMON = 20  # A line that more files than this hold points at none of them.


def renames(
    base: Snapshot, gone: Sequence[str], target: Snapshot, added: Sequence[str]
) -> dict[str, str]:
    """The new path of each file in `gone` that is in `added` under another name."""
    if not added:
        return {}
    old = {path: _lines(base, path) for path in gone}
    new = {path: _lines(target, path) for path in added}
    return _similar(old, new, _identical(old, new))


def _lines(snapshot: Snapshot, path: str) -> frozenset[int]:
    try:
        lines = snapshot.text(path).split("\n")
    except CannotCheck:  # Too large to read.
        lines = [snapshot.content_id(path) or name_of(path)]
    return frozenset(hash(line.strip()) for line in lines if line.strip())


def _identical(old: dict[str, frozenset[int]], new: dict[str, frozenset[int]]) -> dict[str, str]:
    """Among equal files, those that kept their own name pair first."""
    pairs: dict[str, str] = {}
    for label in (name_of, lambda path: ""):
        spare, taken = defaultdict(list), set(pairs.values())
        for path in reversed(new):
            if path not in taken:
                spare[label(path), new[path]].append(path)
        for path, lines in old.items():
            if path not in pairs and (equals := spare.get((label(path), lines))):
                pairs[path] = equals.pop()
    return pairs


def _similar(
    old: dict[str, frozenset[int]], new: dict[str, frozenset[int]], pairs: dict[str, str]
) -> dict[str, str]:
    taken = set(pairs.values())
    holders = defaultdict[object, list[str]](list)
    for path in new.keys() - taken:
        for clue in (name_of(path), *new[path]):
            holders[clue].append(path)
    scored = []
    for path in old.keys() - pairs.keys():
        groups = (holders[clue] for clue in (name_of(path), *old[path]))
        for other in {other for group in groups if len(group) <= _COMMON for other in group}:
            share = len(old[path] & new[other]) / max(len(old[path]), len(new[other]), 1)
            scored.append((share, path, other))
    for share, path, other in sorted(scored, reverse=True):
        if share >= _SIMILAR and path not in pairs and other not in taken:
            pairs[path] = other
            taken.add(other)
    return pairs
