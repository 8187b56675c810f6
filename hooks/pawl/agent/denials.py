"""Denies a write that is wrong on its own, and a commit that takes a finding past the hooks."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from pawl.agent import messages
from pawl.agent.baseline import contents
from pawl.agent.checkouts import Folders
from pawl.agent.protocols import Answer
from pawl.agent.shell import GitCommit, Staging
from pawl.agent.workspace import Checker, Workspace
from pawl.checks import CHECKS
from pawl.core.bases import staged_scope
from pawl.core.check import Finding
from pawl.core.refusals import UNVERIFIED_CODE
from pawl.core.scope import Scope
from pawl.errors import PawlError
from pawl.git.repository import Repository
from pawl.git.snapshot import Overlay
from pawl.git.trees import Commit

# A write


def judge_write(workspace: Workspace, files: Mapping[str, bytes | None]) -> Answer:
    scope = Scope(Overlay(workspace.working, files), [workspace.working], workspace.selection)
    checker = Checker(workspace, scope.target)
    check_ids = [one for one in checker.settings.suite() if CHECKS.load(one).before_write]
    findings = []
    for finding in checker.findings(check_ids, scope):
        if finding.path in files and not finding.needs_whole_change:
            findings.append(finding)
    findings = _not_ignored(workspace, findings)
    if findings and not workspace.is_untouched:
        findings = _new_since_baseline(workspace, checker, scope, findings)
    if not findings:
        return Answer()
    checker.log("write", scope, findings, "refused")
    is_repeat = _is_repeat(workspace, checker, findings)
    return Answer(messages.write_denial(findings, is_repeat=is_repeat))


def _not_ignored(workspace: Workspace, findings: list[Finding]) -> list[Finding]:
    """No commit and no finish will see a file that git ignores."""
    new_files = {finding.path for finding in findings if finding.path not in workspace.working}
    if not new_files:
        return findings
    asked = os.fsencode("".join(f"./{path}\0" for path in new_files))
    command = workspace.repository.start("check-ignore", "-z", "--stdin")
    ignored = command.output(accept=(0, 1), stdin=asked).split("\0")
    return [finding for finding in findings if f"./{finding.path}" not in ignored]


def _new_since_baseline(
    workspace: Workspace, checker: Checker, write: Scope, findings: list[Finding]
) -> list[Finding]:
    """A write may finish a move, undo the agent's own edit, or use a waiver that it just added."""
    try:
        since_baseline = workspace.baseline.scope_after(write)
    except PawlError:
        return findings
    check_ids = {finding.check for finding in findings}
    standing = checker.findings(check_ids, since_baseline)
    # A floor that was raised and committed during the session has to hold too.
    if ratchets := [one for one in check_ids if CHECKS.load(one).ratchet]:
        head = Commit(workspace.repository, workspace.repository.head)
        since_head = Scope(write.target, [head], write.selection, changed=since_baseline.changed)
        standing += checker.findings(ratchets, since_head)
    standing += [finding for finding in findings if finding.code == UNVERIFIED_CODE]
    places = {(finding.check, finding.path) for finding in standing}
    return [finding for finding in findings if (finding.check, finding.path) in places]


def _is_repeat(workspace: Workspace, checker: Checker, findings: Sequence[Finding]) -> bool:
    """Notes this denial, and says whether the same rule has denied the same file before."""
    keys = set()
    for finding in findings:
        # Trading "if needed" for "as needed" meets the same rule; two [[confine]] tables are two.
        has_named_rules = isinstance(checker.settings.written.get(finding.check), list)
        rule = finding.rule if has_named_rules else ""
        keys.add(f"{finding.code} {rule} {finding.path}")
    earlier = workspace.recall("denied")
    workspace.remember("denied", sorted(keys))
    return any(keys.intersection(denial) for denial in earlier)


# A commit


def judge_commit(workspace: Workspace, commit: GitCommit, folders: Folders) -> Answer:
    """Gives the verdict that the skipped hook would have given."""
    if not (commit.skips_hooks or _has_empty_hooks_path(workspace.repository)):
        return Answer()
    scope = _scope_of_commit(workspace, commit, folders)
    checker = Checker(workspace, scope.target)
    findings = checker.findings(checker.settings.suite(), scope)
    if not findings:
        return Answer()
    checker.log("commit", scope, findings, "refused")
    return Answer(messages.commit_denial(findings))


def _has_empty_hooks_path(repository: Repository) -> bool:
    """Whether `core.hooksPath` is set to a place with no hook. Husky sets it to one that has."""
    setting = repository.start("config", "--type=path", "core.hooksPath").output(accept=(0, 1))
    hook = os.path.join(repository.root, setting.removesuffix("\n"), "pre-commit")
    return bool(setting) and not os.path.isfile(hook)


def _scope_of_commit(workspace: Workspace, commit: GitCommit, folders: Folders) -> Scope:
    """The index as it will be, once the command line's own staging is done."""
    repository = workspace.repository
    staged = staged_scope(repository, amending=commit.amends)
    head = Commit(repository, repository.head)
    files: dict[str, bytes | None] = {}
    for staging in commit.stagings:
        source = head if staging.is_undo else workspace.working
        files |= contents(source, _files_taken(workspace, staging, folders))
    under = staged.target if commit.takes_index else head
    return Scope(Overlay(under, files), staged.bases, workspace.selection)


def _files_taken(workspace: Workspace, staging: Staging, folders: Folders) -> set[str]:
    folder = workspace.repository.relative(folders.on_disk(staging.folder) or os.sep)
    if folder is None:
        return set()
    untracked = "-uall" if staging.with_untracked else "-uno"
    options = ("--porcelain", "-z", untracked, "--no-renames", "--ignore-submodules")
    status = workspace.repository.start(
        "-C", f"./{folder}", "status", *options, "--", *staging.pathspecs
    )
    # 128 is a folder or a pathspec that is not in the repository, so the command will fail too.
    return {record[3:] for record in status.records(accept=(0, 128))}
