"""Refuses a change that lowers a coverage floor, in any of the places where tools keep one.

`readers` and `scripts` turn the `candidates` into `layers` of settings for the `tools`, and a
`survey` holds a snapshot's. `effective` applies each tool's precedence to get each `floor`.
`ratchet` finds what was lost between two surveys, through `moves`, `compare` and `scopes`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from pawl.checks.coverage_ratchet.candidates import is_candidate, may_matter, readable, to_read
from pawl.checks.coverage_ratchet.options import FloorRule, Options
from pawl.core.check import Check, Fact, Finding
from pawl.core.options import TableOf
from pawl.core.run import Run
from pawl.core.settings import SETTINGS_FILES, Settings
from pawl.errors import CannotCheck


def find(run: Run[Options]) -> Iterable[Finding]:
    rules = _home_made_rules(run)
    if not (rules or _tools_are_concerned(run)):
        return []
    from pawl.checks.coverage_ratchet.ratchet import compare

    return compare(run, rules)


def _home_made_rules(run: Run[Options]) -> list[FloorRule]:
    """Those of either side, when the change touches one of them or a file that one names."""
    changed, current = run.changed or frozenset(), run.options.floors
    earlier = current
    if not changed.isdisjoint(SETTINGS_FILES):
        earlier = [rule for side in run.base_settings for rule in _rules_of(side, run)]
    rules = [*current, *(rule for rule in earlier if rule not in current)]
    is_touched = any(rule not in earlier or any(map(rule.path, changed)) for rule in rules)
    return rules if is_touched else []


def _rules_of(base: Settings, run: Run[Options]) -> list[FloorRule]:
    try:
        return list(base.options(run.check_id).floors)
    except CannotCheck:  # A bad pattern must not block the change that repairs it.
        return []


def _tools_are_concerned(run: Run[Options]) -> bool:
    """Asks the names of the changed files, then their words, then what they say to any tool."""
    paths = to_read(run, run.changed or ())
    sides = (run.target, *run.bases)
    # A file past the size limit is left for `says`, which holds it only against the target.
    with suppress(CannotCheck):
        if not any(may_matter(p, side.text(p)) for side in sides for p in readable(side, paths)):
            return False
    from pawl.checks.coverage_ratchet.survey import says

    return any(says(run, base, paths) != says(run, run.target, paths) for base in run.bases)


def has_floor(run: Run[Options]) -> bool:
    from pawl.checks.coverage_ratchet.listing import inventory

    return bool(inventory(run).floors)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterable[Fact]:
    from pawl.checks.coverage_ratchet.listing import facts

    return facts(run)


CHECK = Check(
    options=TableOf(Options),
    paths=is_candidate,
    check_change=find,
    status=status,
    ratchet=True,
    needs_base=has_floor,
)
