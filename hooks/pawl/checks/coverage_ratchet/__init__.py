"""Refuses a change that lowers a coverage floor, in any of the places where tools keep one.

`readers` and `scripts` turn the `candidates` into `layers` of settings for the `tools`, and a
`survey` holds a snapshot's. `effective` applies each tool's precedence to get each `floor`.
`ratchet` finds what was lost between two surveys, through `moves`, `compare` and `scopes`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from pawl.checks.coverage_ratchet.candidates import is_candidate, may_matter, readable, to_read
from pawl.core.check import Check
from pawl.core.options import Choice, Glob, ListOf, Pattern, Table, Text, one_of
from pawl.core.run import Job
from pawl.core.settings import SETTINGS_FILES, Settings
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.core.check import Fact, Finding
    from pawl.core.options import Options


def find(job: Job, snapshot: Snapshot) -> Iterable[Finding]:
    rules = _home_made_rules(job)
    if not (rules or _tools_are_concerned(job)):
        return []
    from pawl.checks.coverage_ratchet.ratchet import compare

    return compare(job, rules)


def _home_made_rules(job: Job) -> list[Options]:
    """Those of either side, when the change touches one of them or a file that one names."""
    changed, current = job.changed or frozenset(), job.options["floors"]
    earlier = current
    if not changed.isdisjoint(SETTINGS_FILES):
        earlier = [rule for side in job.base_settings for rule in _rules_of(side, job)]
    rules = [*current, *(rule for rule in earlier if rule not in current)]
    is_touched = any(rule not in earlier or any(map(rule["path"], changed)) for rule in rules)
    return rules if is_touched else []


def _rules_of(base: Settings, job: Job) -> list[Options]:
    try:
        return list(base.options(job.check_id)["floors"])
    except CannotCheck:  # A bad pattern must not block the change that repairs it.
        return []


def _tools_are_concerned(job: Job) -> bool:
    """Asks the names of the changed files, then their words, then what they say to any tool."""
    paths = to_read(job, job.changed or ())
    sides = (job.target, *job.bases)
    # A file past the size limit is left for `says`, which holds it only against the target.
    with suppress(CannotCheck):
        if not any(may_matter(p, side.text(p)) for side in sides for p in readable(side, paths)):
            return False
    from pawl.checks.coverage_ratchet.survey import says

    return any(says(job, base, paths) != says(job, job.target, paths) for base in job.bases)


def has_floor(job: Job) -> bool:
    from pawl.checks.coverage_ratchet.listing import inventory

    return bool(inventory(job).floors)


def status(job: Job, findings: Sequence[Finding]) -> Iterable[Fact]:
    from pawl.checks.coverage_ratchet.listing import facts

    return facts(job)


_FLOOR = Table(
    {
        "path": Glob("The file that holds the number.", required=True),
        "key": Text("Its dotted key, in TOML, YAML, JSON, INI, XML or JavaScript."),
        "pattern": Pattern("A regular expression with the number in a group."),
        "direction": Choice(("up", "down"), "The way that it may move.", default="up"),
    },
    verify=one_of("key", "pattern"),
)

CHECK = Check(
    options=Table({"floors": ListOf(_FLOOR, "Home-made floors and budgets.", default=[])}),
    paths=is_candidate,
    find=find,
    status=status,
    ratchet=has_floor,
)
