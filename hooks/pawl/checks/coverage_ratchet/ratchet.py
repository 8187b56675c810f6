"""Compares the floors of the target with those of the base."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.callers import forgiven_losses, newly_forgiven
from pawl.checks.coverage_ratchet.compare import Comparison, by_key
from pawl.checks.coverage_ratchet.compare_home_made import HomeMadeComparison, measures_the_same
from pawl.checks.coverage_ratchet.configuration import Configuration, read_both_sides, scan
from pawl.checks.coverage_ratchet.declared import declared_floors, unmatched
from pawl.checks.coverage_ratchet.files import Affected
from pawl.checks.coverage_ratchet.floor import Floor, Loss, Weakness, weakness
from pawl.checks.coverage_ratchet.messages import findings
from pawl.checks.coverage_ratchet.moves import Family
from pawl.checks.coverage_ratchet.options import FloorRule, Options
from pawl.checks.coverage_ratchet.tools import FAMILIES, TOOLS
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def find_losses(run: Run[Options], affected: Affected, rules: Sequence[FloorRule]) -> list[Finding]:
    forgiven = newly_forgiven(run, affected.callers)
    has_moved = _said(run, run.base, affected.gates) != _said(run, run.target, affected.gates)
    if not (has_moved or affected.has_borrowed_files or forgiven or rules):
        return []
    before, after = read_both_sides(run, affected.gates + [call.caller[0] for call in forgiven])
    losses = list(_losses(run, before, after, affected.has_borrowed_files))
    losses += _declared_losses(run, rules, before, after)
    if forgiven:
        losses += forgiven_losses(run, forgiven, after)
    return findings(run, losses, before, after)


def _said(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> dict[str, object]:
    """What the files say about coverage. Most edits to them leave that as it was."""
    said: dict[str, object] = {}
    for path, contents in scan(run, snapshot, paths).items():
        statements = contents.said_to(list(TOOLS.values())) + contents.home_made_numbers()
        if statements:
            said[path] = statements
    return said


def _losses(
    run: Run[Options], before: Configuration, after: Configuration, has_borrowed_files: bool
) -> Iterator[Loss]:
    home_made = HomeMadeComparison(before, after, run.changed or ())
    yield from home_made.losses()
    for tools in FAMILIES:
        if before.said_to(tools) == after.said_to(tools) and not has_borrowed_files:
            continue
        for loss in Family(tools, before, after).losses():
            if not _is_handed_over(loss, home_made.added):
                yield loss


def _is_handed_over(loss: Loss, home_made: Sequence[Floor]) -> bool:
    """A project's own script stands for no one tool, so any tool's floor may move into it."""
    if loss.weakness not in (Weakness.GONE, Weakness.UNREADABLE):
        return False
    return any(
        measures_the_same(loss.old, new) and not weakness(loss.old, new) for new in home_made
    )


def _declared_losses(
    run: Run[Options], rules: Sequence[FloorRule], before: Configuration, after: Configuration
) -> Iterator[Loss]:
    old: list[Floor] = []
    new: list[Floor] = []
    for rule in rules:
        was = declared_floors(run, run.base, rule)
        now = declared_floors(run, run.target, rule)
        if not (was or now) and rule in run.options.floors:
            advice = "correct it or remove it"
            run.cannot_check(run.target, f"{run.settings.path}: {unmatched(rule)}; {advice}")
        old += was
        new += now
    new_by_key = by_key(new)
    for key, floors in by_key(old).items():
        yield from Comparison(floors, new_by_key.get(key, []), before, after).losses()
