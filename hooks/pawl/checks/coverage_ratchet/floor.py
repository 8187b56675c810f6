"""A floor as its tool would apply it, and what makes one weaker than another."""

from __future__ import annotations

import re
from decimal import Decimal
from enum import Enum
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from pawl.checks.coverage_ratchet.tools.tool import Tool
from pawl.text.config import Value

_CEILINGS = re.compile("missed|uncovered|drop|budget")
_SUBCOMMANDS = {"", "report", "xml", "html", "json", "lcov", "run", "test", "check-coverage"}


class Kind(Enum):
    LEAST = "the least that passes; 0 is no gate"
    CHANGE = "the least change from an earlier run that passes"
    MOST = "the most that passes"
    UNREADABLE = "not a number"


class Gate(NamedTuple):
    """What enforces a floor. The default is a project's configuration, wherever it is kept."""

    path: str = ""
    words: tuple[str, ...] = ()
    is_command: bool = False

    @property
    def subject(self) -> frozenset[str]:
        """What a command is told to test or measure, or the name of a variable or a file."""
        return _operands(self.words) if self.is_command else frozenset(self.words)


@cache
def _operands(words: tuple[str, ...]) -> frozenset[str]:
    named = (
        word.strip("./")
        for before, word in pairwise(words)
        if re.fullmatch(r"[\w./][\w./*-]*", word)
        and (not before.startswith("-") or ("/" in word and not before.endswith("=")))
    )
    return frozenset(named) - _SUBCOMMANDS


class Off(NamedTuple):
    reason: str
    #: What switches it off. None when it is off for want of something.
    cause: Value | None = None


class Floor(NamedTuple):
    tool: Tool
    directory: str
    scope: str
    metric: str
    value: Value
    gate: Gate = Gate()
    #: Its gate gives the number itself, rather than taking the project's.
    is_own: bool = False
    off: Off | None = None
    on: Value | None = None
    slack: Value | None = None
    precision: Value | None = None
    per_file: Value | None = None
    is_exact: bool = False
    excludes: tuple[Value, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        return self.scope, self.metric

    @property
    def kind(self) -> Kind:
        number = self.value.number
        if self.metric == "change" and number is not None:
            return Kind.CHANGE
        if number is None:
            return Kind.CHANGE if self.value.plain.lower() == "auto" else Kind.UNREADABLE
        is_count = self.tool.negatives and number < 0
        return Kind.MOST if is_count or _CEILINGS.search(self.metric) else Kind.LEAST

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
        return (self.value.number or Decimal()) * (100 if self.is_ratio else 1)

    @property
    def strength(self) -> Decimal:
        """Among floors of one kind, the higher is the stricter."""
        signed = -abs(self.number) if self.kind is Kind.MOST else self.number
        return signed - _amount(self.slack)

    @property
    def least_passing(self) -> Decimal:
        """A total that is rounded before it is compared passes from half a step lower."""
        if self.precision is None or self.number == 100:
            return self.strength
        return self.strength - Decimal("0.5").scaleb(-min(abs(int(_amount(self.precision))), 10))

    @property
    def is_zero(self) -> bool:
        return self.kind is Kind.LEAST and self.number <= 0

    @property
    def is_per_file(self) -> bool:
        return self.per_file is not None and self.per_file.is_true

    @property
    def enforces(self) -> bool:
        return not (self.off or self.is_zero)

    @property
    def title(self) -> str:
        """Such as `Jest lines floor for ./src/`."""
        name = self.gate.words[0] if self.tool.names_gates and self.gate.words else self.metric
        noun = "limit" if self.kind is Kind.MOST else "floor"
        title = f"{self.tool.name} {name} {noun}"
        return f"{title} for {self.scope}" if self.scope else title

    @property
    def shown(self) -> str:
        text = " ".join(self.value.plain.split())[:60]
        if not text:
            return "nothing"
        return text if self.value.is_written else f"{text} (implied)"


def _amount(option: Value | None) -> Decimal:
    return (option and option.number) or Decimal()


class Weakness(Enum):
    GONE = "ERR_FLOOR_REMOVED"
    OFF = "ERR_FLOOR_OFF"
    UNREADABLE = "ERR_FLOOR_UNREADABLE"
    LOWER = "ERR_FLOOR_LOWERED"
    LOOSER = "ERR_FLOOR_LOOSENED"


def weakness(old: Floor, new: Floor) -> Weakness | None:
    """How `new` accepts what `old` refused, leaving aside whether coverage is asked for."""
    if new.off:
        return Weakness.OFF
    if new.is_zero:
        return Weakness.LOWER
    if old.kind is Kind.UNREADABLE:
        return Weakness.UNREADABLE if new.kind is old.kind and _is_reworked(old, new) else None
    if new.kind is not old.kind:
        # No floor is above 100, and a fixed floor is no loss where there was only `auto`.
        is_gain = new.kind is Kind.LEAST and (new.strength >= 100 or old.kind is Kind.CHANGE)
        return None if is_gain else Weakness.UNREADABLE
    if new.strength < old.strength:
        is_lower = new.strength + _amount(new.slack) < old.strength + _amount(old.slack)
        return Weakness.LOWER if is_lower else Weakness.LOOSER
    is_looser = new.least_passing < old.least_passing or (old.is_per_file and not new.is_per_file)
    return Weakness.LOOSER if is_looser else None


def _is_reworked(old: Floor, new: Floor) -> bool:
    """Whether an expression differs by more than its layout and numbers that rose."""
    before, after = (re.findall(r"\d+(?:\.\d+)?|\w+", one.value.plain) for one in (old, new))
    return len(before) != len(after) or any(
        Decimal(b) < Decimal(a) if a[0].isdecimal() and b[0].isdecimal() else a != b
        for a, b in zip(before, after, strict=True)
    )
