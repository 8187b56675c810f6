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
    """Those of the branch's differences that this change has a part in."""
    done = {(one.path, one.capture, one.action) for one in by_change}
    touched = {(one.path, one.capture) for one in by_change}
    introduced = []
    for difference in by_branch:
        action, path, capture, _, new_name = difference
        if action == EDIT:  # Each further edit is new, under the old name or the new one.
            is_new = (path, capture) in touched or (path, new_name or capture) in touched
        else:
            is_new = (path, capture, action) in done
        if is_new:
            introduced.append(difference)
    return introduced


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
    action, path, capture, span, _ = difference
    return Finding(
        _CODES[action],
        path,
        f'"{rule.name}" forbids {_in_words(difference)}',
        rule.help or _REMEDIES[action],
        (f"{rule.name}\n{action}\n{path}\n{capture}",),
        *(span or (1, 1, 0, 0)),
        rule=rule.name,
        whole_file=span is None,
        # The next write may put a deleted capture in another file.
        needs_whole_change=bool(capture) and action == DELETE,
    )


def _in_words(difference: Difference) -> str:
    action, _, capture, _, new_name = difference
    if capture and new_name:
        return f"changing '{capture}' to '{new_name}'"
    if capture:
        return f"{_VERBS[action]} '{capture}'"
    if new_name:
        return f"moving this file to {new_name}"
    return f"{_VERBS[action]} this file"


# needs


def _unaccompanied(
    run: Run[Options], rule: ChangeRule, by_change: list[Difference]
) -> list[Finding]:
    by_branch = _by_branch(run, rule)
    if not by_branch or _has_partner(run, rule, by_branch) or _is_taking_in_the_trunk(run):
        return []
    introduced = _introduced(by_branch, by_change)
    needed = sorted(filter(rule.needs, run.changed or ()))
    takes_partner_away = bool(file_differences(run.base, run.target, needed))
    if not (introduced or takes_partner_away):
        return []
    paths = [_path_now(difference) for difference in introduced + by_branch]
    return [_one_finding(run, rule, list(dict.fromkeys(paths)))]


def _has_partner(run: Run[Options], rule: ChangeRule, by_branch: list[Difference]) -> bool:
    """To delete a changeset is not to bring one. But a deletion may go with a deletion."""
    needed = sorted(filter(rule.needs, run.branch_changed))
    partners = file_differences(run.branch_base, run.target, needed)
    only_deletes = all(difference.action == DELETE for difference in by_branch)
    return any(only_deletes or partner.action != DELETE for partner in partners)


def _one_finding(run: Run[Options], rule: ChangeRule, paths: list[str]) -> Finding:
    """It goes on a file that holds a waiver, or else on one that could."""
    findings = [_missing_partner(rule, path, len(paths) - 1) for path in paths]

    waivers = Waivers(run, Sources(run.target))
    waived = [finding for finding in findings if waivers.covering(finding)]
    existing = [finding for finding in findings if finding.path in run.target]
    return (waived or existing or findings)[0]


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
