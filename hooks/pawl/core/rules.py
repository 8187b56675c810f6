"""What the rules that a team declares have in common: a name, a help text and a count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from pawl.core.options import ListOf, Option, Table, Text

if TYPE_CHECKING:
    from pawl.core.check import Fact, Finding
    from pawl.core.options import Options


class RuleList(ListOf):
    """A list of rules. One that has no `name` is given `default_name(rule)`."""

    def __init__(
        self,
        fields: Mapping[str, Option],
        about: str,
        *,
        verify: Callable[[Options], str | None],
        default_name: Callable[[Options], str],
    ) -> None:
        name = Text("What refusals, `pawl status` and `pawl stats` call the rule.")
        advice = Text("What to do, shown with the refusal.")
        rule = Table({"name": name, **fields, "help": advice}, verify=verify)
        super().__init__(rule, about, default=[])
        self._default_name = default_name

    def convert(self, value: list[object], where: str) -> list[Options]:
        rules = super().convert(value, where)
        return [rule | {"name": rule["name"] or self._default_name(rule)} for rule in rules]


def remaining(rules: Sequence[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    """How far each rule is from its finish line."""
    from pawl.core.check import Fact

    counts = Counter(finding.rule for finding in findings)
    for name in dict.fromkeys(rule["name"] for rule in rules):
        yield Fact(f'"{name}": {counts[name]:,} remaining')


def matches_no_file(rule: Options, key: str) -> Fact:
    from pawl.core.check import Fact

    return Fact(f'"{rule["name"]}": no file matches its `{key}`', idle=True)
