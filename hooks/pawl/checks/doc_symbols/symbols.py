"""What the code defines, the answers that a name can get, and whether a call fits."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from pawl.text.escape import counted
from pawl.text.names import ranked

#: `import` is a name that stands for another. `value` is anything whose inside is not known.
Kind = Literal["module", "class", "function", "value", "import"]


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


class Symbol(NamedTuple):
    #: Its dotted name within the file.
    name: str
    kind: Kind
    line: int = 1
    signature: str = ""
    #: Set when calls can be held to them. For a class, it only says that `__init__` decides.
    parameters: Parameters | None = None
    #: A class's bases, or the module and name of an import.
    refers: tuple[str, ...] = ()
    #: These are filled in when it is found, because files are cached by content alone.
    path: str = ""
    module: str = ""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


#: A file's definitions by scope, then by name. The scope of the top level is "".
Scopes = dict[str, dict[str, list[Symbol]]]


class Exists(NamedTuple):
    symbols: Sequence[Symbol]
    #: The definition that a call runs, when there is no doubt which.
    callee: Symbol | None = None


class Missing(NamedTuple):
    #: The name up to its first part that does not exist.
    name: str
    #: The names that its parent does have.
    siblings: Collection[str]

    def nearest(self) -> str:
        parent, _, wanted = self.name.rpartition(".")
        if not parent:
            return "this change removes, renames or moves that package"
        shows_private = wanted.startswith("_")
        names = [name for name in self.siblings if shows_private or not name.startswith("_")]
        if not names:
            return f"{parent} has no public names"
        return "nearest: " + ", ".join(f"{parent}.{name}" for name in ranked(wanted, names, 3))


class Unknown(NamedTuple):
    reason: str
    #: The file that would settle it, if it parsed.
    broken: str = ""


#: None is for a name that starts with none of the repository's packages.
Answer = Exists | Missing | Unknown | None


def unparsed(path: str, fault: str) -> Unknown:
    return Unknown(f"{path} does not parse ({fault})", path)


def best_reason(unknowns: Sequence[Unknown]) -> Unknown:
    """A broken file matters only when repairing it would settle the question."""
    return min(unknowns, key=lambda unknown: bool(unknown.broken))


# Calls


class Arguments(NamedTuple):
    #: How many arguments are given by position. None when the call may be abridged.
    positional: int | None
    keywords: tuple[str, ...] = ()
    #: Its one argument is a Go call, which may return several values.
    spreads: bool = False


class ArgumentError(NamedTuple):
    #: What tells it from another error in a call of the same name.
    key: str
    #: The rest of a sentence that starts with the name.
    text: str


def argument_error(arguments: Arguments, parameters: Parameters) -> ArgumentError | None:
    unknown = sorted(set(arguments.keywords) - set(parameters.keywords))
    if unknown and not parameters.more_keywords:
        return ArgumentError(" ".join(unknown), f"takes no keyword {_listed(unknown)}")
    given = arguments.positional
    if given is None or not parameters.countable or (arguments.spreads and parameters.positional):
        return None
    if given > len(parameters.positional) and not parameters.more_positional:
        return ArgumentError("too many", f"takes {_range(parameters)}, not {given}")
    unfilled = parameters.positional[given : parameters.required]
    if "" in unfilled:
        return ArgumentError("too few", f"takes {_range(parameters)}, not {given}")
    named = set(arguments.keywords) & set(parameters.keywords)
    twice = [name for name in parameters.positional[:given] if name in named]
    if twice:
        return ArgumentError("too many", f"is given {_listed(twice)} twice")
    absent = [name for name in (*unfilled, *parameters.required_keywords) if name not in named]
    if absent:
        return ArgumentError("too few", f"is called without {_listed(absent)}")
    return None


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _range(parameters: Parameters) -> str:
    most = len(parameters.positional)
    count = counted(most, "positional argument" if parameters.keywords else "argument")
    if parameters.more_positional:
        return f"at least {count}"
    return f"at most {count}" if parameters.required < most else count
