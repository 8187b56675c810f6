"""The outputs that differ from what their commands make, and how to mend them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from pawl.checks.generated_fresh.difference import as_text, difference
from pawl.checks.generated_fresh.options import GeneratorRule, Options
from pawl.checks.generated_fresh.regenerate import Versions, quoted, regenerate
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.core.check import Fix

_HELP = (
    "Run `pawl generated-fresh --fix` (with --staged to leave out unstaged edits), then stage the"
    " file. To let it differ, add an [[allow]] entry to pawl's settings."
)


def stale_outputs(
    run: Run[Options], snapshot: Snapshot, numbers: Sequence[int]
) -> Iterator[Finding]:
    for number in numbers:
        rule = run.options[number]
        if snapshot is not run.target and not _has_rule(run, snapshot, rule):
            continue
        versions = _versions(run, snapshot, number)
        if not versions or not (found := difference(versions.kept, versions.generated)):
            continue
        state = "is missing; it is" if versions.kept is None else "differs from"
        remark = "" if versions.generated else ", which is empty"
        yield Finding(
            "ERR_STALE_GENERATED",
            rule.output,
            f"the file {state} the output of {quoted(rule)}{remark}",
            rule.help or _HELP,
            (f"{rule.output} {found.fingerprint}",),
            found.line,
            rule=rule.name,
            whole_file=True,
            needs_whole_change=True,
            detail=found.excerpt,
        )


def _has_rule(run: Run[Options], base: Snapshot, rule: GeneratorRule) -> bool:
    """A change that adds or edits a rule vouches for its output, so the base is not run."""
    return rule in run.base_settings[run.bases.index(base)].options(run.check_id)


def fresh_outputs(run: Run[Options], paths: Collection[str]) -> dict[str, Fix]:
    return {
        rule.output: _replacement(versions)
        for number, rule in enumerate(run.options)
        if rule.output in paths and (versions := _versions(run, run.target, number))
    }


def _replacement(versions: Versions) -> Fix:
    """A text file keeps its encoding and line ends."""
    text = as_text(versions.generated)
    if text is None or not versions.kept or as_text(versions.kept) is None:
        return versions.generated
    return lambda _: text


@cache  # A command runs once, though the comparison and the fix both ask.
def _versions(run: Run[Options], snapshot: Snapshot, number: int) -> Versions | None:
    rule = run.options[number]
    try:
        return regenerate(rule, snapshot)
    except (CannotCheck, OSError) as error:
        run.cannot_check(snapshot, f"cannot regenerate {rule.output}: {error}")
        return None
