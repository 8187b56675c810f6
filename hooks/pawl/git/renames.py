"""Pairs deleted files with added ones. Git cannot, for untracked files or a proposed write."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.paths import name_of
from pawl.text.similarity import pair_similar

_MIN_SHARE = 0.5  # Of its lines, how many a renamed file keeps. Git uses the same.

#: For each path, the hashes of its lines.
_Files = dict[str, frozenset[int]]


def renames(
    base: Snapshot, gone: Sequence[str], target: Snapshot, added: Sequence[str]
) -> dict[str, str]:
    """The new path of each file in `gone` that is in `added` under another name."""
    if not (gone and added):
        return {}
    old = {path: _line_hashes(base, path) for path in gone}
    new = {path: _line_hashes(target, path) for path in added}
    new_paths: dict[str, str] = {}
    for pair_up in (_same_name_and_lines, _same_lines, _most_lines, _same_name_and_most_lines):
        for old_path, new_path in pair_up(old, new).items():
            new_paths[old_path] = new_path
            del old[old_path], new[new_path]
    return new_paths


def _line_hashes(snapshot: Snapshot, path: str) -> frozenset[int]:
    """Indentation and blank lines do not count."""
    try:
        lines = snapshot.text(path).split("\n")
    except CannotCheck:  # Too large to read.
        lines = [snapshot.content_id(path) or name_of(path)]
    return frozenset(hash(line.strip()) for line in lines if line.strip())


def _same_name_and_lines(old: _Files, new: _Files) -> dict[str, str]:
    return _pair_equal(old, new, lambda path, lines: (name_of(path), lines))


def _same_lines(old: _Files, new: _Files) -> dict[str, str]:
    return _pair_equal(old, new, lambda path, lines: lines)


def _same_name_and_most_lines(old: _Files, new: _Files) -> dict[str, str]:
    """When a folder of near-identical files moves, only their names tell them apart."""
    pairs: dict[str, str] = {}
    for old_path, new_path in _pair_equal(old, new, lambda path, lines: name_of(path)).items():
        pairs |= _most_lines({old_path: old[old_path]}, {new_path: new[new_path]})
    return pairs


def _most_lines(old: _Files, new: _Files) -> dict[str, str]:
    return pair_similar(old, new, _MIN_SHARE)


def _pair_equal(
    old: _Files, new: _Files, key: Callable[[str, frozenset[int]], Hashable]
) -> dict[str, str]:
    """Files with equal keys pair off in the order of their paths."""
    spare = defaultdict[Hashable, list[str]](list)
    for path in sorted(new, reverse=True):
        spare[key(path, new[path])].append(path)
    pairs = {}
    for path in sorted(old):
        equals = spare[key(path, old[path])]
        if equals:
            pairs[path] = equals.pop()
    return pairs
