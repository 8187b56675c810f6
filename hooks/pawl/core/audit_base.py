"""Picks a base in an audit, for the checks that can only compare.

It is the start of the range that the CI service names. Failing that, it is where the branch left
the trunk. On the trunk itself, it is HEAD's parent.
"""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from pawl.core.scope import Scope
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.trees import Commit

# Where each service names the branch that a pull request goes into.
_TARGET_VARIABLES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "CHANGE_TARGET",
)
_SHALLOW_REMEDY = (
    "fetch the history (fetch-depth: 0 on GitHub Actions, GIT_DEPTH: 0 on GitLab, or git fetch"
    " --unshallow); on pre-commit.ci, which cannot, list the hook under `ci: skip:`"
)


class AuditBase(NamedTuple):
    #: The comparisons to make.
    scopes: list[Scope]
    #: Which commit was chosen, in words.
    description: str
    #: Why the right base is out of reach, when it is.
    fault: str | None = None


class _Range(NamedTuple):
    """What a CI service says about the change."""

    #: Names for what a pull request goes into, the best first.
    targets: list[str]
    #: The branch's tip before a push.
    before: str = ""


def audit_base(audit: Scope) -> AuditBase:
    repository = audit.target.repository
    head = repository.head

    def against(commits: Sequence[str | None], *, named: bool = False) -> Scope:
        bases = [Commit(repository, commit) for commit in commits]
        return Scope(audit.target, bases, audit.selection, base_is_named=named)

    if head is None:
        return AuditBase([against([None])], "an empty tree, as there is no commit yet")

    targets, before = _service_range(repository, head)
    for target in targets:
        start = _start_of_range(repository, target, head)
        if start and start != head:
            description = f"the merge base with {target}, {start[:10]}"
            return AuditBase([against([start], named=True)], description)

    trunks = _trunks_without(repository, head)
    start = _start_of_range(repository, before, head) if before else None
    if start and start != head:
        # What the push merged from the trunk is not its own work.
        starts = repository.fork_points([head], [start, *trunks]) or [start]
        return AuditBase([against(starts)], f"the tip before the push, {start[:10]}")

    fault = _fault(repository, head, [*targets, before])
    starts = repository.fork_points([head, *repository.merging], trunks) if trunks else []
    if starts:
        trunk = trunks[-1].removeprefix("refs/remotes/").removeprefix("refs/heads/")
        description = f"the merge base with {trunk}, {starts[0][:10]}"
        return AuditBase([against(starts[:1])], description, fault if targets else None)

    # Uncommitted work is judged against HEAD too, in case it undoes what HEAD gained.
    parent = repository.commit_id("HEAD^")
    if parent:
        scopes = [against([head]), against([parent])]
        return AuditBase(scopes, f"HEAD and its parent, {parent[:10]}", fault)
    if not fault and repository.parents(head):
        fault = f"this shallow clone has no earlier commit to compare with; {_SHALLOW_REMEDY}"
    return AuditBase([against([head])], f"HEAD, {head[:10]}", fault)


def _service_range(repository: Repository, head: str) -> _Range:
    variables = os.environ
    if variables.get("PAWL_BASE"):  # With --all it leaves the other checks an audit.
        return _Range([variables["PAWL_BASE"]])
    built = variables.get("GITHUB_SHA") or variables.get("CI_COMMIT_SHA")
    if built and built != head and not repository.commit_id(built):
        return _Range([])  # The service is building another repository.
    event = _github_event()
    pull_request = event.get("pull_request") or {}
    targets = []

    # GitHub checks out a trial merge, whose first parent is the target as it stands now.
    parents = repository.parents(head) if pull_request else []
    if parents[1:] == [_field(pull_request, "head", "sha")]:
        targets.append(parents[0])
    branch = next(filter(None, map(variables.get, _TARGET_VARIABLES)), "")
    branch = branch.removeprefix("refs/heads/")
    if branch:
        targets += [f"origin/{branch}", branch]
    targets += [
        _field(pull_request, "base", "sha"),
        _field(event, "merge_group", "base_sha"),
        variables.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", ""),
        variables.get("CI_MERGE_REQUEST_DIFF_BASE_SHA", ""),
    ]
    targets = [target for target in targets if target]
    if targets:
        return _Range(targets)
    before = _field(event, "before") or variables.get("CI_COMMIT_BEFORE_SHA", "")
    if set(before) == {"0"}:  # The branch is new, so it has no earlier tip.
        return _Range(_default_branch(event))
    return _Range([], before)


def _default_branch(event: dict[str, Any]) -> list[str]:
    """Its names, when the service is building some other branch."""
    default = _field(event, "repository", "default_branch") or os.environ.get("CI_DEFAULT_BRANCH")
    pushed = _field(event, "ref").partition("refs/heads/")[2] or os.environ.get("CI_COMMIT_BRANCH")
    return [f"origin/{default}", default] if default and pushed and pushed != default else []


def _github_event() -> dict[str, Any]:
    path = os.environ.get("GITHUB_EVENT_PATH", "")
    if not os.path.isfile(path):  # A container may be given the variable without the file.
        return {}
    with open(path, "rb") as file:
        try:
            return dict(json.load(file))
        except (ValueError, TypeError, RecursionError) as error:
            raise CannotCheck(f"cannot read GITHUB_EVENT_PATH, {path}: {error}") from error


def _field(record: Any, *keys: str) -> str:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record if isinstance(record, str) else ""


def _start_of_range(repository: Repository, ref: str, head: str) -> str | None:
    commit = repository.commit_id(ref)
    if commit is None:
        return None
    merge_base = repository.merge_base(commit, head)
    if merge_base is None and repository.is_shallow and commit == ref:
        return commit  # The very commit that the service named was fetched on its own.
    return merge_base


def _trunks_without(repository: Repository, head: str) -> list[str]:
    """The trunks that HEAD is ahead of, or has left. None when a remote's trunk has HEAD."""
    lacking = [ref for ref in repository.trunks if repository.merge_base(ref, head) != head]
    remote = {ref for ref in repository.trunks if ref.startswith("refs/remotes/")}
    if remote:
        return lacking if remote.issubset(lacking) else []
    return lacking if lacking == repository.trunks else []


def _fault(repository: Repository, head: str, refs: Sequence[str]) -> str | None:
    """Why none of the commits that the service named can be used, if it named any."""
    named = [ref for ref in refs if ref]
    if not named or any(_start_of_range(repository, ref, head) for ref in named):
        return None
    if repository.is_shallow:
        return f"this shallow clone lacks the change's base, {named[0]}; {_SHALLOW_REMEDY}"
    return f"this clone lacks the change's base, {named[0]}; fetch it, or name one in PAWL_BASE"
