"""A coverage report, reduced to its totals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple


class Count(NamedTuple):
    covered: int
    total: int

    @property
    def percent(self) -> Fraction:
        return Fraction(100 * self.covered, self.total)

    @property
    def missed(self) -> int:
        return self.total - self.covered


def summed(counts: Sequence[Count]) -> Count:
    return Count(sum(count.covered for count in counts), sum(count.total for count in counts))


class Report(NamedTuple):
    #: By what is counted: lines, branches, functions, statements and so on.
    totals: Mapping[str, Count]
    files: Sequence[str] = ()
    #: The endings of the files that this format is for, in case it lists none.
    usual_endings: tuple[str, ...] = ()
    #: Each file's statements, in a Go profile.
    by_file: Mapping[str, Count] = {}

    @property
    def endings(self) -> set[str]:
        listed = {f".{name.rpartition('.')[2]}" for name in self.files if "." in name}
        return listed or set(self.usual_endings)

    def total(self, measure: str) -> Count | None:
        """None when the report does not have it, or has nothing of the kind to count."""
        if measure == "overall":  # A project's own script may read any of these.
            python = ["statements and branches"] if ".py" in self.endings else []
            known = filter(None, map(self.total, ["lines", "statements", "instructions", *python]))
            return min(known, key=lambda count: count.percent, default=None)
        count = self.totals.get(measure)
        if count is None and measure == "statements and branches" and "lines" in self.totals:
            count = summed([self.totals["lines"], self.totals.get("branches", Count(0, 0))])
        return count if count and count.total else None
