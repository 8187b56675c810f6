"""Judges the branch as a whole, and refuses the part of it that this change does.

The branch runs from `run.branch_base` to the target, and the change from `run.base`.
"""

from __future__ import annotations

from pawl.checks.change.differences import Difference, differences, file_differences
from pawl.checks.change.options import ADD, DELETE, EDIT, ChangeRule, Options
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.core.waivers import Waivers
from pawl.git.snapshot import Sources
from pawl.git.trees import Commit

_CODES = {ADD: "ERR_FORBIDDEN_ADD", EDIT: "ERR_FORBIDDEN_EDIT", DELETE: "ERR_FORBIDDEN_DELETE"}
_VERBS = {ADD: "adding", EDIT: "editing", DELETE: "deleting"}
_REMEDIES = {
    ADD: "Do without it, or ask first.",
    EDIT: "Undo the edit, or ask first.",
    DELETE: "Restore it, or ask first.",
}


def findings_of(run: Run[Options], rule: ChangeRule) -> list[Finding]:
    by_change = differences(run, rule, run.base, run.changed or ())
    if rule.refuse:
        return _refused(run, rule, by_change)
    return _unaccompanied(run, rule, by_change)


def _by_branch(run: Run[Options], rule: ChangeRule) -> list[Difference]:
    return differences(run, rule, run.branch_base, run.branch_changed)


def _introduced(by_branch: list[Difference], by_change: list[Difference]) -> list[Difference]:
    """Each further edit is new. An addition or a deletion is new only once."""
    done = {(one.action, one.path, one.capture) for one in by_change}
    done |= {(EDIT, one.path, one.capture) for one in by_change}
    replaced = {(one.path, one.capture) for one in by_change if one.action == ADD}
    return [
        difference
        for difference in by_branch
        if (difference.action, difference.path, difference.capture) in done
        or (difference.path, difference.new_name) in replaced
    ]


# refuse


def _refused(run: Run[Options], rule: ChangeRule, by_change: list[Difference]) -> list[Finding]:
    if not by_change:
        return []
    introduced = _introduced(_by_branch(run, rule), by_change)
    refused = [difference for difference in introduced if difference.action in rule.refuse]
    if rule.refuse != [EDIT]:  # A replaced capture is reported once, as added or as deleted.
        refused = [one for one in refused if not (one.capture and one.new_name)]
    return [_refusal(rule, difference) for difference in refused]


def _refusal(rule: ChangeRule, difference: Difference) -> Finding:
    action, path, capture, span, new_name = difference
    subject = f"'{capture}'" if capture else "this file"
    deed = f"changing {subject} to '{new_name}'" if capture else f"moving {subject} to {new_name}"
    if not new_name:
        deed = f"{_VERBS[action]} {subject}"
    return Finding(
        _CODES[action],
        path,
        f'"{rule.name}" forbids {deed}',
        rule.help or _REMEDIES[action],
        (f"{rule.name}\n{action}\n{path}\n{capture}",),
        *(span or (1, 1, 0, 0)),
        rule=rule.name,
        whole_file=span is None,
        # The next write may put a deleted capture in another file.
        needs_whole_change=bool(capture) and action == DELETE,
    )


# needs


def _unaccompanied(
    run: Run[Options], rule: ChangeRule, by_change: list[Difference]
) -> list[Finding]:
    """One finding for the rule, however many of its files changed."""
    by_branch = _by_branch(run, rule)
    if not by_branch or _is_taking_in_the_trunk(run):
        return []
    needed = sorted(filter(rule.needs, run.branch_changed))
    # To delete a changeset is not to bring one. But a deletion may go with a deletion.
    only_deletes = all(difference.action == DELETE for difference in by_branch)
    partners = file_differences(run.branch_base, run.target, needed)
    if any(only_deletes or partner.action != DELETE for partner in partners):
        return []

    own = _introduced(by_branch, by_change)
    needed_now = sorted(filter(rule.needs, run.changed or ()))
    takes_partner_away = bool(file_differences(run.base, run.target, needed_now))
    if not (own or takes_partner_away):
        return []
    # A file that exists can hold a waiver, and one waiver on the branch answers for the rule.
    paths = list(dict.fromkeys(_path_now(difference) for difference in own + by_branch))
    findings = [_missing_partner(rule, path, len(paths) - 1) for path in paths]

    waivers = Waivers(run, Sources(run.target))
    waived = [finding for finding in findings if waivers.covering(finding)]
    existing = [finding for finding in findings if finding.path in run.target]
    return (waived or existing or findings)[:1]


def _is_taking_in_the_trunk(run: Run[Options]) -> bool:
    """Then all that differs from this parent is the trunk's. The other parent shows the rest."""
    start, parent = run.branch_base, run.base
    if not (run.scope.whole and isinstance(start, Commit) and isinstance(parent, Commit)):
        return False
    return parent.repository.merge_base(start.id, parent.id) != start.id


def _path_now(difference: Difference) -> str:
    is_renamed = difference.new_name and not difference.capture
    return difference.new_name if is_renamed else difference.path


def _missing_partner(rule: ChangeRule, path: str, others: int) -> Finding:
    changed = f"this file and {others:,} more" if others else "this file"
    return Finding(
        "ERR_MISSING_CHANGE",
        path,
        f'"{rule.name}" needs a change to {" or ".join(rule.needs.globs)} to go with {changed}',
        rule.help or "Make that change too, on this branch.",
        (f"{rule.name}\nneeds",),
        rule=rule.name,
        whole_file=True,
        needs_whole_change=True,
    )
