"""Suggestions for a name that is misspelt or out of date."""

from __future__ import annotations

from collections.abc import Iterable


def nearest(name: str, choices: Iterable[str], *, cutoff: float = 0.5) -> str | None:
    """The most similar of `choices`, whatever its letter case. `cutoff` runs from 0 to 1."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(name.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[close[0]] if close else None


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """Advice for a key or a command that is not among `choices`."""
    choices = list(choices)
    close = nearest(name.replace("_", "-"), choices)
    if close:
        return f"did you mean '{close}'?"
    return f"use one of: {', '.join(choices)}"
