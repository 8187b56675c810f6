"""Refuses a file that lacks its companion, and a path that is forbidden.

`templates` match paths and fill in their `companions`. `faults` reports what is missing or
forbidden, and follows a file through `renames`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.layout.options import LayoutRule, Options
from pawl.core.check import Check, Fact, Finding
from pawl.core.rules import matches_no_file, remaining, rule_list
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def _concerns(rule: LayoutRule, path: str) -> bool:
    templates = [rule.each, *rule.requires] if rule.each else []
    return rule.forbid(path) or any(template.match(path) for template in templates)


def find(run: Run[Options], snapshot: Snapshot) -> Iterable[Finding]:
    rules = run.options
    if run.changed is not None:
        rules = [rule for rule in rules if any(_concerns(rule, path) for path in run.changed)]
    if not rules:
        return []
    from pawl.checks.layout.faults import faults

    return faults(run, snapshot, rules)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    yield from remaining(run.options, findings)
    files = run.files(run.target)
    for rule in run.options:
        # A `forbid` that matches no file has reached its goal.
        if rule.each and not any(rule.each.match(p) and not rule.except_(p) for p in files):
            yield matches_no_file(rule, "each")


CHECK = Check(
    options=rule_list(LayoutRule, "Required companions and forbidden paths."),
    check_tree=find,
    status=status,
)
