"""What the code defines, and the answers that a name can get."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache
from heapq import nsmallest
from itertools import pairwise
from typing import Any, Literal, NamedTuple

#: `import` is a name that stands for another. `value` is anything whose inside is not known.
Kind = Literal["module", "class", "function", "value", "import"]
#: A definition as it is cached: the fields of Symbol from `kind` to `refers`.
Entry = tuple[Any, ...]
#: A file's definitions by scope, then by name. The scope of the top level is "".
Scopes = dict[str, dict[str, list[Entry]]]


class Symbol(NamedTuple):
    path: str
    #: Its dotted name within the file.
    name: str
    kind: Kind
    line: int = 1
    signature: str = ""
    #: The fields of Parameters, when calls can be held to them.
    parameters: tuple[Any, ...] | None = None
    #: A class's bases, or the module and name of an import.
    refers: tuple[str, ...] = ()
    #: The dotted name by which its Python module was reached.
    module: str = ""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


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
        pairs = _letter_pairs(wanted)

        def distance(name: str) -> tuple[float, str]:
            theirs = _letter_pairs(name)
            return -len(pairs & theirs) / (len(pairs) + len(theirs)), name

        names = [name for name in self.siblings if name[0] != "_" or wanted[0] == "_"]
        close = [f"{parent}.{name}" for name in nsmallest(3, names, key=distance)]
        return f"nearest: {', '.join(close)}" if close else f"{parent} has no public names"


@cache
def _letter_pairs(name: str) -> frozenset[tuple[str, str]]:
    """Comparing these ranks names as difflib does, at a cost that thousands of findings bear."""
    return frozenset(pairwise(f" {name.lower().replace('_', '')} "))


class Unknown(NamedTuple):
    reason: str
    #: The file that would settle it, if it parsed.
    broken: str = ""


#: None is for a name that starts with none of the repository's packages.
Answer = Exists | Missing | Unknown | None


def unparsed(path: str, fault: str) -> Unknown:
    return Unknown(f"{path} does not parse ({fault})", path)


def worst(doubts: Sequence[Unknown]) -> Unknown:
    """A broken file matters only when repairing it would settle the question."""
    return min(doubts, key=lambda doubt: bool(doubt.broken))
