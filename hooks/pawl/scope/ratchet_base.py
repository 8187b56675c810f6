"""A ratchet has nothing to say without a base, so in an audit it is given one."""

from __future__ import annotations

import os
from typing import NamedTuple

from pawl.scope.scope import Scope
from pawl.snapshots.git import REMOTE_TRUNKS, TRUNKS
from pawl.snapshots.trees import Commit

_TARGET_VARIABLES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "CHANGE_TARGET",
)
_USUAL_TARGETS = (*(f"origin/{name}" for name in REMOTE_TRUNKS), *TRUNKS, "HEAD")


class RatchetBase(NamedTuple):
    scope: Scope
    #: Which commit was chosen, in words.
    description: str
    #: Why the right base is out of reach, when it is.
    fault: str | None = None


def with_ratchet_base(audit: Scope) -> RatchetBase:
    repository = audit.target.repository
    head = repository.head

    def against(commit_id: str | None) -> Scope:
        return Scope(audit.target, [Commit(repository, commit_id)], audit.selection)

    if head is None:
        return RatchetBase(against(None), "an empty tree, as there is no commit yet")
    named = next(filter(None, map(os.environ.get, _TARGET_VARIABLES)), "")
    named = named.removeprefix("refs/heads/")
    found = repository.first_merge_base((f"origin/{named}", named), head) if named else None
    fault = None
    if named and not found and repository.is_shallow:
        fault = (
            f"this shallow clone lacks the history of the pull request's target '{named}';"
            " fetch it (fetch-depth: 0 on GitHub Actions, GIT_DEPTH: 0 on GitLab)"
        )
    ref, commit_id = found or repository.first_merge_base(_USUAL_TARGETS, head) or ("HEAD", head)
    if commit_id != head:
        description = f"the merge base with {ref}, {commit_id[:10]}"
        return RatchetBase(against(commit_id), description, fault)
    # Untracked files do not count as work in progress: a test run in CI leaves some behind.
    dirty = repository.start("status", "--porcelain", "-uno", "--ignore-submodules").output()
    parent = None if dirty else repository.commit_id("HEAD^")
    if parent:
        return RatchetBase(against(parent), f"HEAD's parent, {parent[:10]}", fault)
    lacking = " (this shallow clone lacks its parent)" * (not dirty and repository.is_shallow)
    return RatchetBase(against(head), f"HEAD, {head[:10]}{lacking}", fault)
