"""Decides the base and the target from how pawl was called."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from pawl.core.scope import Scope
from pawl.errors import CannotCheck
from pawl.git.repository import REMOTE_TRUNKS, TRUNKS, Repository
from pawl.git.trees import Commit, Index, WorkingTree


def resolve_scope(
    repository: Repository,
    hook_id: str,
    arguments: Sequence[str] = (),
    *,
    staged: bool = False,
    base: str | None = None,
    audit: bool = False,
) -> Scope:
    """`hook_id` is a check's id, or "pawl" for all of them. `arguments` are paths as given."""
    environment = os.environ
    # A script that a runner started inherits its variable. A runner itself passes only files.
    under_runner = environment.get("PRE_COMMIT") == "1" and not any(map(_is_typed, arguments))
    if under_runner:
        paths = [repository.prefix + path.replace(os.sep, "/") for path in arguments]
    else:
        paths = [_named_path(repository, argument) for argument in arguments]
    named = paths if hook_id != "pawl" and not under_runner else []
    from_ref, to_ref = (environment.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    undecided = not (staged or audit or base is not None)

    scope = None
    if undecided and from_ref and to_ref:
        scope = _range(repository, from_ref, to_ref)
    elif staged or (undecided and environment.get("GIT_INDEX_FILE")):
        scope = _staged(repository)
    elif base is not None or (undecided and (base := environment.get("PAWL_BASE") or None)):
        if repository.head is None:
            raise CannotCheck(f"there is no commit yet to compare with '{base}'; use --staged")
        scope = Scope(
            WorkingTree(repository, named).listed_ahead(),
            [_fork_point(repository, base, repository.head)],
        )
    elif undecided and under_runner:
        # Nothing tells a hook about --all-files, except that it is given unchanged files.
        scope = _staged(repository)
        if not (scope.changed or frozenset()).issuperset(paths):
            scope = None
    scope = scope or Scope(WorkingTree(repository, named).listed_ahead())

    if under_runner:
        from pawl.core.runners import RunnerBatch

        scope.selection = RunnerBatch(scope, hook_id, paths)
    elif paths:
        from pawl.core.scope import NamedPaths

        scope.selection = NamedPaths(scope, paths, widen=bool(named))
    return scope


def _is_typed(argument: str) -> bool:
    return os.path.isabs(argument) or (os.path.isdir(argument) and not os.path.islink(argument))


def _named_path(repository: Repository, argument: str) -> str:
    path = repository.relative(argument)
    if path is None:
        raise CannotCheck(f"{argument} is outside the repository at {repository.root}")
    return path


def _range(repository: Repository, from_ref: str, to_ref: str) -> Scope:
    tip = _commit_id(repository, to_ref)
    bases = [_fork_point(repository, from_ref, tip)]
    # A push that has merged the remote's main branch did not introduce what that branch has.
    if remote := os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        trunks = [f"refs/remotes/{remote}/{name}" for name in REMOTE_TRUNKS]
        _, merged = repository.first_merge_base(trunks, tip) or ("", None)
        if merged and repository.merge_base(merged, bases[0].id) != merged:
            bases.append(Commit(repository, merged))
    return Scope(Commit(repository, tip), bases)


def _staged(repository: Repository) -> Scope:
    # During pre-merge-commit, git names the other parents only in the environment.
    others = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    others = [other for other in others if repository.commit_id(other)]
    merge_head = os.path.join(repository.git_dir, "MERGE_HEAD")
    if os.path.exists(merge_head):
        with open(merge_head, encoding="ascii") as file:
            others = file.read().split()
    parents = [Commit(repository, parent) for parent in (repository.head, *others)]
    return Scope(Index(repository, parents[0]), parents)


def _commit_id(repository: Repository, ref: str) -> str:
    commit_id = repository.commit_id(ref)
    if commit_id is None:
        raise CannotCheck(f"there is no commit '{ref}' here; fetch it, or correct the name")
    return commit_id


def _fork_point(repository: Repository, ref: str, tip: str) -> Commit:
    merge_base = repository.merge_base(_commit_id(repository, ref), tip)
    if merge_base is None:
        remedy = "run git fetch --unshallow" if repository.is_shallow else "name another base"
        raise CannotCheck(f"'{ref}' shares no history with the change; {remedy}")
    return Commit(repository, merge_base)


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
