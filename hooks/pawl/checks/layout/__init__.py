"""Refuses a forbidden path, and a file that lacks what its rule asks of it.

`templates` match paths, `companions` finds what is missing beside them, and `findings` reports that
and everything else.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.layout.options import LayoutRule, Options
from pawl.core.check import Check, Fact, Finding
from pawl.core.rules import matches_no_file, remaining, rule_list
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def check_tree(run: Run[Options], tree: Snapshot) -> Iterable[Finding]:
    rules = run.options
    if run.changed is not None:
        rules = [rule for rule in rules if any(map(rule.is_affected_by, run.changed))]
    if not rules:
        return []
    from pawl.checks.layout.findings import findings_in

    return findings_in(run, tree, rules)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    yield from remaining(run.options, findings)
    files = run.files(run.target)
    for rule in run.options:
        # A `forbid` that matches no file has reached its goal.
        if rule.each and not any(map(rule.match, files)):
            yield matches_no_file(rule, "each")


CHECK = Check(
    options=rule_list(LayoutRule, "What files must have, and paths that must not exist."),
    check_tree=check_tree,
    status=status,
)
