"""Decides the base and the target from how pawl was called."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence

from pawl.core.scope import Scope
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.trees import Commit, Index, WorkingTree


def resolve_scope(
    repository: Repository,
    check_ids: Collection[str],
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
            base_is_named=True,
        )
    elif undecided and under_runner:
        # Nothing tells a hook about --all-files, except that it is given unchanged files.
        scope = _staged(repository)
        if not (scope.changed or frozenset()).issuperset(paths):
            scope = None
    scope = scope or Scope(WorkingTree(repository, named).listed_ahead())

    if under_runner:
        from pawl.core.runners import RunnerBatch

        scope.selection = RunnerBatch(scope, hook_id, paths, check_ids)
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
    start = _fork_point(repository, from_ref, tip)
    if not os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        return Scope(Commit(repository, tip), [start], base_is_named=True)
    # A push did not introduce what any remote already has.
    bases = repository.fork_points([tip], [start.id, "--remotes"])
    return Scope(Commit(repository, tip), [Commit(repository, base) for base in bases])


def _staged(repository: Repository) -> Scope:
    index = Index(repository)
    return Scope(index, [index.head, *(Commit(repository, one) for one in repository.merging)])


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
