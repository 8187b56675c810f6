"""Pairs things that went with things that came, by the lines or words that they share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Set
from typing import TypeVar

Key = TypeVar("Key", str, int)

# A part that more candidates than this hold points at none of them. This keeps the time linear.
_MAX_HOLDERS = 20


def pair_similar(
    old: Mapping[Key, Set[Hashable]], new: Mapping[Key, Set[Hashable]], min_share: float
) -> dict[Key, Key]:
    """For keys of `old`, the key of `new` that is most alike. No key is used twice.

    The parts that a pair has in common are at least `min_share` of the larger set.
    """
    holders = defaultdict[Hashable, list[Key]](list)
    for new_key, parts in new.items():
        for part in parts:
            holders[part].append(new_key)

    scored = []
    for old_key, parts in old.items():
        candidates = set()
        for part in parts:
            if len(holders[part]) <= _MAX_HOLDERS:
                candidates.update(holders[part])
        for new_key in candidates:
            share = len(parts & new[new_key]) / max(len(parts), len(new[new_key]))
            if share >= min_share:
                scored.append((share, old_key, new_key))

    pairs: dict[Key, Key] = {}
    taken = set()
    for _, old_key, new_key in sorted(scored, reverse=True):
        if old_key not in pairs and new_key not in taken:
            pairs[old_key] = new_key
            taken.add(new_key)
    return pairs
