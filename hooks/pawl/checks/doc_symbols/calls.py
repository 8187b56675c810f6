"""Whether a call fits a definition."""

from __future__ import annotations

from typing import NamedTuple

from pawl.text.escape import counted


class Call(NamedTuple):
    #: How many arguments are given by position. None when the call may be abridged.
    positional: int | None
    keywords: tuple[str, ...] = ()
    #: Its one argument is a Go call, which may return several values.
    spreads: bool = False


class Parameters(NamedTuple):
    #: Go's have no names that a caller can use, so they are empty strings.
    positional: tuple[str, ...]
    #: How many of those have no default.
    required: int
    more_positional: bool
    keywords: tuple[str, ...] = ()
    required_keywords: tuple[str, ...] = ()
    more_keywords: bool = False
    #: A method named through its class may be shown with `self` or without.
    countable: bool = True


def misfit(call: Call, parameters: Parameters) -> tuple[str, str] | None:
    """What is wrong with the call: a lasting key for it, and the end of a sentence."""
    unknown = sorted(set(call.keywords) - set(parameters.keywords))
    if unknown and not parameters.more_keywords:
        return " ".join(unknown), f"takes no keyword {_listed(unknown)}"
    given, most = call.positional, len(parameters.positional)
    if given is None or not parameters.countable or (call.spreads and most):
        return None
    if given > most and not parameters.more_positional:
        return "too many", f"takes {_range(parameters)}, not {given}"
    if "" in parameters.positional[given : parameters.required]:
        return "too few", f"takes {_range(parameters)}, not {given}"
    named = set(call.keywords) & set(parameters.keywords)
    if twice := [name for name in parameters.positional[:given] if name in named]:
        return "too many", f"is given {_listed(twice)} twice"
    needed = (*parameters.positional[given : parameters.required], *parameters.required_keywords)
    if absent := [name for name in needed if name not in named]:
        return "too few", f"is called without {_listed(absent)}"
    return None


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _range(parameters: Parameters) -> str:
    most = len(parameters.positional)
    count = counted(most, "positional argument" if parameters.keywords else "argument")
    if parameters.more_positional:
        return f"at least {count}"
    return f"at most {count}" if parameters.required < most else count
