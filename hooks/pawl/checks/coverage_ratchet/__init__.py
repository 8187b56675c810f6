"""Refuses a change that lowers a coverage floor, in any of the places where one is kept.

The modules, in the order of the work:

    files           which files can hold a floor, by their names
    prefilter       whether a change can have moved one
    shell, scripts  the commands in a file, with their `variables` filled in
    layers          the settings that one file gives each of the `tools`
    home_made       the floors that a project's own scripts enforce
    configuration   all of that for a whole snapshot
    precedence      each `floor` as its tool would apply it
    ratchet         what was lost: by `compare`, `moves`, `scopes`, `callers` and `declared`
    messages        a loss in words; `listing` does the same for `pawl coverage show`
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pawl.checks.coverage_ratchet import files, prefilter
from pawl.checks.coverage_ratchet.options import FloorRule, Options
from pawl.core.check import Check, Fact, Finding
from pawl.core.options import TableOf
from pawl.core.run import Run
from pawl.core.settings import SETTINGS_FILES
from pawl.errors import CannotCheck


def check_change(run: Run[Options]) -> Iterable[Finding]:
    rules = _affected_rules(run)
    affected = prefilter.affected(run)
    if not (rules or affected.gates or affected.callers):
        return []
    from pawl.checks.coverage_ratchet.ratchet import find_losses

    return find_losses(run, affected, rules)


def _affected_rules(run: Run[Options]) -> list[FloorRule]:
    """The rules of both sides that the change adds, or whose files it touches."""
    changed = run.changed or frozenset()
    current = run.options.floors
    earlier = current if changed.isdisjoint(SETTINGS_FILES) else _rules_of_base(run)
    rules = current + [rule for rule in earlier if rule not in current]
    for rule in rules:
        if rule not in earlier or any(map(rule.path, changed)):
            return rules  # A number may have moved from one rule to another.
    return []


def _rules_of_base(run: Run[Options]) -> list[FloorRule]:
    try:
        return list(run.settings_in(run.base).options(run.check_id).floors)
    except CannotCheck:  # A bad pattern must not block the change that repairs it.
        return []


def has_floor(run: Run[Options]) -> bool:
    from pawl.checks.coverage_ratchet.listing import inventory

    return any(floor.enforces for floor in run.shared(inventory).floors)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterable[Fact]:
    from pawl.checks.coverage_ratchet.listing import facts

    return facts(run)


CHECK = Check(
    options=TableOf(Options),
    paths=files.is_candidate,
    check_change=check_change,
    status=status,
    ratchet=True,
    needs_base=has_floor,
)
