"""Compares the floors of the target with those of the base."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pawl.checks.coverage_ratchet.callers import CallGraph, newly_forgiven, with_new_arguments
from pawl.checks.coverage_ratchet.compare import Comparison, by_key
from pawl.checks.coverage_ratchet.configuration import Configuration, read_both_sides, scan
from pawl.checks.coverage_ratchet.declared import declared_floors, unmatched
from pawl.checks.coverage_ratchet.floor import Floor, Loss, Weakness, weakness
from pawl.checks.coverage_ratchet.home_made.losses import HomeMadeComparison, measures_the_same
from pawl.checks.coverage_ratchet.layers import Contents
from pawl.checks.coverage_ratchet.messages import findings
from pawl.checks.coverage_ratchet.moves import Family
from pawl.checks.coverage_ratchet.options import FloorRule, Options
from pawl.checks.coverage_ratchet.prefilter import AffectedGates
from pawl.checks.coverage_ratchet.tools import FAMILIES, TOOLS
from pawl.core.check import Finding
from pawl.core.run import Run


def find_losses(
    run: Run[Options], affected: AffectedGates, rules: Sequence[FloorRule]
) -> list[Finding]:
    forgiven = newly_forgiven(run, affected.callers)
    edited = with_new_arguments(run, affected.callers)
    old = scan(run, run.base, affected.gates)
    new = scan(run, run.target, affected.gates)
    # Most edits leave what a file says about coverage as it was, and then nothing else is read.
    moved = [path for path in affected.gates if _said(old, path) != _said(new, path)]
    unread = [path for path in affected.borrowed if not (path in new and new[path].layers)]
    naming = [path for path, contents in new.items() if contents.names_any(unread)]
    if not (moved or naming or forgiven or edited or rules):
        return []
    callers = [call.caller[0] for call in forgiven + edited]
    before, after = read_both_sides(run, moved + naming + callers, affected.gates)
    home_made = HomeMadeComparison(before, after, run.changed or ())
    losses = list(home_made.losses())
    for tools in FAMILIES:
        if naming or before.said_to(tools) != after.said_to(tools):
            of_tools = Family(tools, before, after).losses()
            losses += (loss for loss in of_tools if not _is_handed_over(loss, home_made.added))
    losses += _declared_losses(run, rules, before, after)
    if forgiven:
        losses += CallGraph(run, after, []).forgiven_losses(forgiven)
    if edited:
        losses += CallGraph(run, after, edited).argument_losses(edited, before)
    return findings(run, losses, before, after)


def _said(contents: Mapping[str, Contents], path: str) -> list[object]:
    of_file = contents.get(path, Contents())
    return of_file.said_to(list(TOOLS.values())) + of_file.home_made_numbers()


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
