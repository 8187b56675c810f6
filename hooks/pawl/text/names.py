"""Suggestions for a name that is misspelt or out of date."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise


def ranked(name: str, choices: Iterable[str], count: int) -> list[str]:
    """The `count` most similar of `choices`, the best first, however far off they are."""
    pairs = _letter_pairs(name)

    def distance(choice: str) -> tuple[float, str]:
        return -_similarity(pairs, _letter_pairs(choice)), choice

    return sorted(choices, key=distance)[:count]


def nearest(name: str, choices: Iterable[str], *, cutoff: float = 0.4) -> str | None:
    """The most similar of `choices`, if it is close enough. `cutoff` runs from 0 to 1."""
    for best in ranked(name, choices, 1):
        if _similarity(_letter_pairs(name), _letter_pairs(best)) >= cutoff:
            return best
    return None


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """Advice for a key or a command that is not among `choices`."""
    choices = list(choices)
    close = nearest(name, choices)
    if close:
        return f"did you mean '{close}'?"
    return f"use one of: {', '.join(choices)}"


@lru_cache(maxsize=4096)
def _letter_pairs(name: str) -> frozenset[tuple[str, str]]:
    """Comparing these ranks names as difflib does, at a cost that thousands of findings bear."""
    letters = name.casefold().replace("_", "").replace("-", "")
    return frozenset(pairwise(f" {letters} "))


def _similarity(ours: frozenset[tuple[str, str]], theirs: frozenset[tuple[str, str]]) -> float:
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))
