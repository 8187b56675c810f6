"""Compares the floors of the target with those of each base."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.coverage_ratchet.compare import Comparison, Loss, by_key
from pawl.checks.coverage_ratchet.floor import Floor, Weakness, weakness
from pawl.checks.coverage_ratchet.home_made import home_made_floors, unmatched
from pawl.checks.coverage_ratchet.moves import Family
from pawl.checks.coverage_ratchet.options import FloorRule, Options
from pawl.checks.coverage_ratchet.survey import Survey
from pawl.checks.coverage_ratchet.tools import FAMILIES, generic
from pawl.checks.coverage_ratchet.wording import findings
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.text.paths import lineage


def compare(run: Run[Options], rules: Sequence[FloorRule]) -> Iterable[Finding]:
    after = Survey.of_target(run)
    per_base = []
    for base in run.bases:
        before = after.of_base(run, base)
        per_base.append(
            [*_tool_losses(before, after), *_home_made_losses(run, rules, before, after)]
        )
    # In a merge, a floor is lost only when it is below every parent's.
    shared = set.intersection(*({_subject(loss) for loss in losses} for losses in per_base))
    return findings(run, (loss for loss in per_base[0] if _subject(loss) in shared), after)


def _subject(loss: Loss) -> object:
    floor = loss.new or loss.old
    return floor.tool.kin, floor.directory, floor.key, floor.tool.names_gates and floor.gate.words


def _tool_losses(before: Survey, after: Survey) -> Iterator[Loss]:
    changed = (kin for kin in FAMILIES if before.said_to(kin) != after.said_to(kin))
    families = [Family(tools, before, after) for tools in changed]
    for family in families:
        for loss in family.losses():
            heirs = (floor for other in families if other is not family for floor in other.added)
            may_have_moved = loss.weakness in (Weakness.GONE, Weakness.UNREADABLE)
            if not may_have_moved or not any(_is_handed_over(loss.old, heir) for heir in heirs):
                yield loss


def _is_handed_over(old: Floor, new: Floor) -> bool:
    """A project's own script stands for no one tool, so a floor may move into it or out of it."""
    measures = {floor.tool.metrics.get(floor.metric) for floor in (old, new)}
    return (
        generic.FAMILY in (old.tool.kin, new.tool.kin)
        and (old.directory in lineage(new.directory) or new.directory in lineage(old.directory))
        and (old.key == new.key or ("overall" in measures and all(measures) and not new.scope))
        and not weakness(old, new)
    )


def _home_made_losses(
    run: Run[Options], rules: Sequence[FloorRule], before: Survey, after: Survey
) -> Iterator[Loss]:
    old, new = list[Floor](), list[Floor]()
    for rule in rules:
        was, now = (list(home_made_floors(run, side.snapshot, rule)) for side in (before, after))
        old += was
        new += now
        if not (was or now) and rule in run.options.floors:
            run.cannot_check(
                run.target, f"{run.settings.path}: {unmatched(rule)}; correct it or remove it"
            )
    new_by_key = by_key(new)
    for key, floors in by_key(old).items():
        yield from Comparison(floors, new_by_key.get(key, []), before, after).losses()
