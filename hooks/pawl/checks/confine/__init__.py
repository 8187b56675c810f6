"""Refuses a shape of code outside the one place where it may live.

`copies` finds the matches in each file's `source`, after a `prefilter`. `homes` says where they may
live, and `findings` reports the rest.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pawl.checks.confine.options import ConfineRule, Options
from pawl.core.check import Check, Fact, Finding
from pawl.core.rules import rule_list
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def check_tree(run: Run[Options], tree: Snapshot) -> Iterable[Finding]:
    if not any(rule.reads(path) for path in run.files(tree) for rule in run.options):
        return []
    from pawl.checks.confine.findings import findings_in

    return findings_in(run, tree)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterable[Fact]:
    from pawl.checks.confine.findings import facts

    return facts(run, findings)


CHECK = Check(
    options=rule_list(ConfineRule, "Shapes of code that live in one place."),
    check_tree=check_tree,
    status=status,
)
