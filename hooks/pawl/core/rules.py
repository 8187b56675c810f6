"""What the rules that a team declares have in common: a name, a help text and a count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

from pawl.core.check import Fact, Finding
from pawl.core.options import ListOf, Table, TableOf, Text

SomeRule = TypeVar("SomeRule", bound="Rule")


class Rule(Table):
    _name = Text("What refusals, waivers, `pawl status` and `pawl stats` call the rule.").optional()
    help = Text("What to do, shown with the refusal.").optional()

    @property
    def name(self) -> str:
        return self._name or self.default_name()

    def default_name(self) -> str:
        raise NotImplementedError


def rule_list(rule: type[SomeRule], about: str) -> ListOf[SomeRule]:
    """The options of a check whose settings are [[double-bracketed]] rules."""
    return ListOf(TableOf(rule), about, default=[])


def remaining(rules: Sequence[Rule], findings: Sequence[Finding]) -> Iterator[Fact]:
    """How many findings each rule still has."""
    counts = Counter(finding.rule for finding in findings)
    for name in dict.fromkeys(rule.name for rule in rules):
        yield Fact(f'"{name}": {counts[name]:,} remaining')


def matches_no_file(rule: Rule, key: str) -> Fact:
    return Fact(f'"{rule.name}": no file matches its `{key}`', idle=True)
