"""Runs checks over a scope, and sorts their findings into inherited, waived and refused."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.core.scope import Scope
from pawl.core.settings import SETTINGS_FILES, Settings
from pawl.errors import COULD_NOT_CHECK, PASSED, REFUSED, CannotCheck, PawlError
from pawl.git.snapshot import Snapshot, Sources
from pawl.text.lines import decode

if TYPE_CHECKING:
    from pawl.core.waivers import Waiver


class Outcome:
    def __init__(self) -> None:
        #: What refuses: introduced and not waived.
        self.findings: list[Finding] = []
        self.inherited = 0
        self.waived: list[tuple[Finding, Waiver]] = []
        #: What could not be checked, one line each.
        self.errors: list[str] = []
        #: What a reader should know of how the verdict was reached.
        self.notes: list[str] = []
        #: Whether some findings were reported with no base to inherit them from.
        self.audited = False
        self.runs: list[Run[Any]] = []

    @property
    def exit_code(self) -> int:
        if self.errors:
            return COULD_NOT_CHECK
        return REFUSED if self.findings else PASSED


def suite_for(scope: Scope, settings: Settings) -> list[str]:
    """The checks that run when none is named."""
    check_ids = settings.suite()
    for check_id in settings.registry:
        is_left_out = check_id not in check_ids and check_id not in settings.written
        if is_left_out and _is_dropped_ratchet(check_id, scope, settings):
            check_ids.append(check_id)
    return check_ids


def _is_dropped_ratchet(check_id: str, scope: Scope, settings: Settings) -> bool:
    """A ratchet still judges the change that removes its table from the settings."""
    if not scope.changed or scope.changed.isdisjoint(SETTINGS_FILES):
        return False
    had_table = any(settings.of_base(base).written.get(check_id) for base in scope.bases)
    return had_table and settings.registry.load(check_id).ratchet


def run_checks(
    check_ids: Iterable[str], scope: Scope, settings: Settings, outcome: Outcome | None = None
) -> Outcome:
    """Adds to `outcome`, if one is given. A check that cannot run does not stop the others."""
    outcome = outcome or Outcome()
    for check_id in check_ids:
        try:
            _run_check(Run(check_id, scope, settings), outcome)
        except PawlError as error:
            outcome.errors.append(str(error))
    for run in outcome.runs:
        outcome.errors += run.errors
    outcome.errors = list(dict.fromkeys(outcome.errors))
    return outcome


def _run_check(run: Run[Any], outcome: Outcome) -> None:
    outcome.runs.append(run)
    if run.options == [] and not _is_dropped_ratchet(run.check_id, run.scope, run.settings):
        check_id = run.check_id
        outcome.notes.append(f"{check_id} checked nothing: the settings have no [[{check_id}]]")
        return
    _require_shared_paths(run)
    outcome.notes += _named_and_skipped(run)
    _judge_tree(run, outcome)
    if not run.check.check_change:
        return
    if run.bases:
        _report(run, _change_findings(run), outcome)
    else:
        _audit_change(run, outcome)


def _named_and_skipped(run: Run[Any]) -> Iterator[str]:
    for name, path in run.scope.selection.named.items():
        if path is None:
            yield f"{name} was not checked: it is not staged, or links to no file in the repository"
        elif run.is_excluded(path):
            yield f"{name} was not checked: `exclude` in {run.settings.path} matches it"


def _require_shared_paths(run: Run[Any]) -> None:
    """`files:` and the paths setting both apply, so with nothing in common they check nothing."""
    own = run.own_paths
    files = own and run.scope.selection.files(run.check_id)
    if own is None or not files:
        return
    touched = run.target.paths() if run.changed is None else run.target.existing(run.changed)
    if all(files(path) == own(path) for path in touched):
        return
    if not any(files(path) and own(path) for path in run.target.paths()):
        raise CannotCheck(
            f"{run.check_id}: no file matches both the hook's `files:` and"
            f" `{run.check.paths_option}` in {run.settings.path}; remove one of them"
        )


# check_file and check_tree


def _judge_tree(run: Run[Any], outcome: Outcome) -> None:
    findings = _tree_findings(run, run.target)
    new = findings
    if findings and run.bases:
        from pawl.core.inherited import introduced

        new = introduced(run, findings, lambda base: _base_findings(run, base))
    # Narrowing comes after subtracting, so that a move between two batches is still a move.
    outcome.inherited += len(_in_this_batch(run, findings)) - len(_in_this_batch(run, new))
    _report(run, new, outcome)


def _tree_findings(run: Run[Any], tree: Snapshot) -> list[Finding]:
    findings = _file_findings(run, tree)
    if run.check.check_tree:
        findings += run.check.check_tree(run, tree)
    return _unsuppressed(run, findings)


def _file_findings(run: Run[Any], tree: Snapshot) -> list[Finding]:
    check_file = run.check.check_file
    paths = run.files(tree) if check_file else []
    if not (check_file and paths):
        return []

    def read(path: str, data: bytes) -> list[Finding]:
        return list(check_file(path, decode(data), run.options))

    by_path = run.read_files(tree, paths, read, cache_as=repr(run.options), variant=ascii)
    return [finding for findings in by_path.values() for finding in findings]


def _base_findings(run: Run[Any], base: Snapshot) -> list[Finding]:
    try:
        return _tree_findings(run, base)
    except CannotCheck:  # A malformed base never blocks the change that repairs it.
        return []


# check_change


def _change_findings(run: Run[Any]) -> list[Finding]:
    assert run.check.check_change
    if len(run.bases) == 1:
        return _unsuppressed(run, run.check.check_change(run))
    return _unsuppressed(run, _merge_findings(run))


def _merge_findings(run: Run[Any]) -> list[Finding]:
    """What a merge loses from a parent, unless it only takes over another parent's loss."""
    losses = {parent: _compare(run, parent, run.target) for parent in run.bases}
    findings: dict[tuple[str, str, int], Finding] = {}
    for parent, lost in losses.items():
        for other in run.bases:
            if lost and other is not parent:
                lost_by_other = _compare(run, run.scope.ancestor or parent, other)
                # Going below the other parent too is the merge's own doing.
                taken_over = _without(lost_by_other, losses[other])
                lost = _without(lost, taken_over)
        for finding in lost:
            findings.setdefault(_place(finding), finding)
    return list(findings.values())


def _compare(run: Run[Any], base: Snapshot, target: Snapshot) -> list[Finding]:
    assert run.check.check_change
    scope = Scope(target, [base], run.scope.selection, whole=run.scope)
    part: Run[Any] = Run(run.check_id, scope, run.settings)
    findings = list(run.check.check_change(part))
    for error in part.errors:
        run.cannot_check(target, error)
    return findings


def _without(findings: list[Finding], others: list[Finding]) -> list[Finding]:
    known = {mark for other in others for mark in other.identity}
    return [finding for finding in findings if known.isdisjoint(finding.identity)]


def _place(finding: Finding) -> tuple[str, str, int]:
    return finding.code, finding.path, finding.line


def _audit_change(audit: Run[Any], outcome: Outcome) -> None:
    """A comparison has nothing to say without a base, so in an audit it is given one."""
    from pawl.core.audit_base import audit_base

    base = audit_base(audit.scope)
    reported = {_place(finding) for finding in audit.refused}
    waived_before = len(outcome.waived)
    has_findings = False
    for scope in base.scopes:
        run: Run[Any] = Run(audit.check_id, scope, audit.settings)
        outcome.runs.append(run)
        findings = [one for one in _change_findings(run) if _place(one) not in reported]
        _report(run, findings, outcome)
        reported.update(map(_place, run.refused))
        has_findings = has_findings or bool(run.refused) or len(outcome.waived) > waived_before
    needs_base = audit.check.needs_base or (lambda run: True)
    if base.fault and needs_base(audit):
        raise CannotCheck(f"{audit.check_id}: {base.fault}")
    if has_findings or (audit.check.ratchet and needs_base(audit)):
        outcome.notes.append(f"{audit.check_id} compared with {base.description}")


# Waivers and the outcome


def _unsuppressed(run: Run[Any], findings: Iterable[Finding]) -> list[Finding]:
    kept = [finding for finding in findings if not run.is_suppressed(finding.path)]
    return sorted(kept, key=lambda finding: (finding.path, finding.line, finding.column))


def _in_this_batch(run: Run[Any], findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if run.in_this_batch(finding.path)]


def _report(run: Run[Any], findings: Sequence[Finding], outcome: Outcome) -> None:
    """Adds introduced findings to the outcome, as waived or as refused."""
    findings = _in_this_batch(run, findings)
    if not findings:
        return
    from pawl.core.waivers import Waivers, waiver_hint

    run.target.existing({finding.path for finding in findings})  # One lookup for all of them.
    sources = Sources(run.target)
    waivers = Waivers(run, sources)
    refused = []
    for finding in sorted(findings, key=lambda one: (one.path, one.line, one.column)):
        source = "" if finding.whole_file else sources.line(finding.path, finding.line)
        hint = waiver_hint(run, finding)
        finding = finding._replace(check=run.check_id, source=source, waiver_hint=hint)
        if waivers.may_cover(finding.path):
            if waiver := waivers.covering(finding):
                outcome.waived.append((finding, waiver))
                continue
            if objection := waivers.objection(finding):
                finding = finding._replace(message=f"{finding.message} ({objection})")
        refused.append(finding)
    if refused and run.check.mark_fixable:
        refused = list(run.check.mark_fixable(run, refused))
    run.refused += refused
    outcome.findings += refused
    if refused and not run.bases:
        outcome.audited = True
