"""A floor as its tool would apply it, and what makes one weaker than another."""

from __future__ import annotations

import re
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pawl.checks.coverage_ratchet.tools.tool import Tool
from pawl.text.config import Value

# Why a floor may be off. Each completes "it is".
FORGIVEN = "unable to fail the build"
IGNORED = "in a place that its tool ignores"
NOT_ON = "not switched on"
FAILS_NOTHING = "not used to fail anything"
OVERRIDDEN = "a default that every caller overrides"

#: The measure of a home-made floor that does not say what it counts.
OVERALL = "overall"
_TOTALS = (OVERALL, "lines", "branches", "functions", "statements", "instructions")
HOME_MADE = Tool(
    "home-made",
    {total: total for total in _TOTALS},
    names_gates=True,
    inexact=True,
    guesses_unit=True,
)

_CEILINGS = re.compile("missed|uncovered|drop|budget")
_SUBCOMMANDS = {"", "report", "xml", "html", "json", "lcov", "run", "test", "check-coverage"}


class Bound(Enum):
    LEAST = "the least that passes; 0 is no gate"
    CHANGE = "the least change from an earlier run that passes"
    MOST = "the most that passes"
    UNREADABLE = "not a number"


class Gate(NamedTuple):
    """What enforces a floor. The default is a project's configuration, wherever it is kept."""

    path: str = ""
    #: The words of a command, or the name of a file or a variable.
    words: tuple[str, ...] = ()
    is_command: bool = False
    #: The make target or the named script that it is in.
    task: str = ""

    @property
    def wording(self) -> tuple[str, tuple[str, ...]]:
        return self.path, self.words

    @property
    def subject(self) -> frozenset[str]:
        """What a command is told to test or measure, or the name of a variable or a file."""
        return _operands(self.words) if self.is_command else frozenset(self.words)


@lru_cache(maxsize=4096)
def _operands(words: tuple[str, ...]) -> frozenset[str]:
    operands = set()
    for before, word in pairwise(words):
        is_value_of_flag = before.startswith("-") and ("/" not in word or before.endswith("="))
        if re.fullmatch(r"[\w./][\w./*-]*", word) and not is_value_of_flag:
            operands.add(word.strip("./"))
    return frozenset(operands - _SUBCOMMANDS)


class Off(NamedTuple):
    reason: str
    #: What switches it off. None when it is off for want of something.
    cause: Value | None = None


class Floor(NamedTuple):
    tool: Tool
    directory: str
    #: The part of the project that it is for. Empty for the whole.
    scope: str
    metric: str
    value: Value
    gate: Gate = Gate()
    #: Its gate gives the number itself, rather than taking the project's.
    is_own: bool = False
    off: Off | None = None
    #: What asks for coverage to be checked.
    on: Value | None = None
    slack: Value | None = None
    precision: Value | None = None
    per_file: Value | None = None
    #: The paths and branches to which it is limited.
    only: tuple[Value, ...] = ()
    #: For a script's number: whether a caller can give another, and the one that a caller's hides.
    is_default: bool = False
    overrides: Value | None = None
    #: The words that tell two calls of one script apart, as `api` does in `check.sh api 80`.
    operands: tuple[str, ...] = ()
    #: Only a vague name says that it is a floor, which is too little to refuse its removal.
    is_guess: bool = False
    # What a report must be like, to say how high the floor could be.
    is_exact: bool = False
    is_unmeasured: bool = False
    counts_branches: bool = False
    sources: tuple[Value, ...] = ()
    excludes: tuple[Value, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        return self.scope, self.metric

    @property
    def place(self) -> tuple[str, int]:
        """Where its number is written."""
        return self.value.place

    @property
    def bound(self) -> Bound:
        number = self.value.number
        if number is None:
            return Bound.CHANGE if self.value.plain.lower() == "auto" else Bound.UNREADABLE
        if self.metric == "change":
            return Bound.CHANGE
        is_count = self.tool.negatives and number < 0
        return Bound.MOST if is_count or _CEILINGS.search(self.metric) else Bound.LEAST

    @property
    def is_ratio(self) -> bool:
        if "%" in self.value.text or "count" in self.metric:
            return False
        # A project's own script does not say what its unit is, but nobody asks for 0.8%.
        is_small = 0 < (self.value.number or 0) < 1 or self.value.plain.startswith("1.0")
        return self.tool.ratios or (self.tool.guesses_unit and is_small)

    @property
    def number(self) -> Decimal:
        """In percent, unless it is a count."""
        number = amount(self.value)
        return number * 100 if self.is_ratio else number

    @property
    def strength(self) -> Decimal:
        """Among floors with one kind of bound, the higher is the stricter."""
        signed = -abs(self.number) if self.bound is Bound.MOST else self.number
        return signed - amount(self.slack)

    @property
    def least_passing(self) -> Decimal:
        """A total that is rounded before it is compared passes from half a step lower."""
        if self.precision is None or self.number == 100:
            return self.strength
        decimals = min(abs(int(amount(self.precision))), 10)
        return self.strength - Decimal("0.5").scaleb(-decimals)

    @property
    def is_zero(self) -> bool:
        return self.bound is Bound.LEAST and self.number <= 0

    @property
    def is_per_file(self) -> bool:
        return self.per_file is not None and self.per_file.is_true

    @property
    def enforces(self) -> bool:
        return not (self.off or self.is_zero)

    @property
    def measure(self) -> str:
        """The total in a report that it is compared with, if there is one."""
        return self.tool.metrics.get(self.metric, "")

    @property
    def name(self) -> str:
        return self.gate.words[0] if self.tool.names_gates else self.metric

    @property
    def title(self) -> str:
        """Such as "Jest lines floor for ./src/" or "home-made floor `MIN_COVERAGE`"."""
        return self._title("")

    @property
    def title_with_number(self) -> str:
        return self._title(f" of {self.shown}")

    def _title(self, number: str) -> str:
        noun = "limit" if self.bound is Bound.MOST else "floor"
        if self.tool.names_gates:
            return f"{self.tool.name} {noun} `{self.name}`{number}"
        title = f"{self.tool.name} {self.metric} {noun}{number}"
        is_for_the_whole = not self.scope or (self.tool.names_scopes and self.scope == "default")
        return title if is_for_the_whole else f"{title} for {self.scope}"

    @property
    def shown(self) -> str:
        text = " ".join(self.value.plain.split())[:60]
        if not text:
            return "nothing"
        return text if self.value.is_written else f"{text} (implied)"


def amount(value: Value | None) -> Decimal:
    """Its number, or 0."""
    return (value and value.number) or Decimal()


class Weakness(Enum):
    GONE = "ERR_FLOOR_REMOVED"
    OFF = "ERR_FLOOR_OFF"
    UNREADABLE = "ERR_FLOOR_UNREADABLE"
    LOWER = "ERR_FLOOR_LOWERED"
    LOOSER = "ERR_FLOOR_LOOSENED"


class Loss(NamedTuple):
    weakness: Weakness
    old: Floor
    #: What stands in its place, if anything does.
    new: Floor | None = None


def weakness(old: Floor, new: Floor) -> Weakness | None:
    """How `new` accepts what `old` refused, leaving aside whether coverage is asked for."""
    if new.off:
        return Weakness.GONE if new.off.reason == IGNORED else Weakness.OFF
    if new.is_zero:
        return Weakness.LOWER
    if old.bound is Bound.UNREADABLE:
        is_reworked = new.bound is Bound.UNREADABLE and _is_reworked(old.value, new.value)
        return Weakness.UNREADABLE if is_reworked else None
    if new.bound is not old.bound:
        # No floor is above 100, and a fixed floor is no loss where there was only `auto`.
        is_gain = new.bound is Bound.LEAST and (new.strength >= 100 or old.bound is Bound.CHANGE)
        return None if is_gain else Weakness.UNREADABLE
    if new.strength < old.strength:
        is_lower = new.strength + amount(new.slack) < old.strength + amount(old.slack)
        return Weakness.LOWER if is_lower else Weakness.LOOSER
    frees_single_files = old.is_per_file and not new.is_per_file and new.strength < 100
    return Weakness.LOOSER if frees_single_files or new.least_passing < old.least_passing else None


def _is_reworked(old: Value, new: Value) -> bool:
    """Whether an expression differs by more than its layout, its names and numbers that rose."""
    before, after = (re.findall(r"\d+(?:\.\d+)?|\w+", one.plain) for one in (old, new))
    if not any(map(str.isdecimal, (word[0] for word in before + after))):
        return False  # The number is somewhere else on both sides, so nothing can be shown.
    if len(before) != len(after):
        return True
    for was, now in zip(before, after, strict=True):
        if was[0].isdecimal() != now[0].isdecimal():
            return True
        if was[0].isdecimal() and Decimal(now) < Decimal(was):
            return True
    return False
