"""Decides the base and the target from how pawl was called."""

import os
from collections.abc import Collection, Sequence

from pawl.core.request import Request
from pawl.core.scope import NamedPaths, Scope, Selection
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.snapshot import Snapshot
from pawl.git.trees import MAX_PATHSPECS, Commit, Index, WorkingTree

# Where a repository records that its hooks call pawl.
_HOOK_FILES = ("*pre-commit*", "*pre-push", "prek.toml", "*lefthook.*")


def resolve_scopes(
    repository: Repository, request: Request, check_ids: Collection[str]
) -> list[Scope]:
    """What to judge. It is one scope, except in a push, which has one for each ref."""
    if _is_from_runner(request.paths):
        return [_runner_scope(repository, request, check_ids)]

    arguments = request.paths
    pushed = None if _is_decided(request) else _pushed_scopes(repository)
    if pushed is not None and _are_remote_and_url(repository, arguments):
        arguments = ()
    paths = _paths_in_tree(repository, arguments)
    # A file that is named to one hook is checked even when git ignores it.
    named = paths if request.hook_id != "pawl" else []
    scopes = [_stated_scope(repository, request, named)] if pushed is None else pushed
    for scope in scopes:
        if paths:
            scope.selection = NamedPaths(scope, paths, widen=bool(named))
        elif request.fix:
            scope.selection = _configured_hooks(repository, check_ids)
    return scopes


def staged_scope(repository: Repository, *, amending: bool = False) -> Scope:
    """The index against the parents of the commit that it will become."""
    index = Index(repository)
    bases = [index.head, *(Commit(repository, commit) for commit in repository.merging)]
    if amending or _git_is_amending(repository):
        bases = _parents_of_head(repository) or bases
    return Scope(index, bases)


def scope_since(repository: Repository, ref: str, named: Collection[str] = ()) -> Scope:
    """The working tree against the commit at which HEAD left `ref`."""
    if repository.head is None:
        raise CannotCheck(f"there is no commit yet to compare with '{ref}'; use --staged")
    target = WorkingTree(repository, named).listed_ahead()
    base = _merge_base(repository, ref, repository.head)
    if repository.merging:  # The working tree holds the other side's commits already.
        tips = [repository.head, *repository.merging]
        base = Commit(repository, repository.fork_points(tips, [_commit_id(repository, ref)])[0])
    return Scope(target, [base], base_is_named=True)


def _is_decided(request: Request) -> bool:
    """Whether a flag or the environment says what to judge."""
    variables = ("GIT_INDEX_FILE", "PAWL_BASE")
    return request.has_flag or bool(_runner_range()) or any(map(os.environ.get, variables))


def _stated_scope(repository: Repository, request: Request, named: Collection[str] = ()) -> Scope:
    """What a flag asks for, or else the environment. With neither, it is an audit."""
    if request.staged:
        return staged_scope(repository)
    if request.base is not None:
        return scope_since(repository, request.base, named)
    if not request.audit:
        if refs := _runner_range():
            return _range_scope(repository, *refs)
        if os.environ.get("GIT_INDEX_FILE"):
            return staged_scope(repository)
        if base := os.environ.get("PAWL_BASE"):
            return scope_since(repository, base, named)
    return Scope(WorkingTree(repository, named).listed_ahead())


def _git_is_amending(repository: Repository) -> bool:
    if "GIT_AUTHOR_DATE" not in os.environ:  # Git sets it for the hooks of a commit.
        return False
    from pawl.core.git_command import is_amending

    return is_amending(repository)


def _parents_of_head(repository: Repository) -> list[Commit]:
    if repository.head is None:
        return []
    parents = repository.parents(repository.head)
    if not all(map(repository.commit_id, parents)):  # A shallow clone has only HEAD to go by.
        return []
    return [Commit(repository, parent) for parent in parents] or [Commit(repository, None)]


# Pushes and ranges


def _pushed_scopes(repository: Repository) -> list[Scope] | None:
    if "GIT_EXEC_PATH" not in os.environ:  # Git sets it for every hook.
        return None
    from pawl.core.git_command import pushed_refs

    refs = pushed_refs(repository)
    if refs is None:
        return None
    known = [ref.remote_commit for ref in refs if ref.remote_commit]
    scopes: dict[str, Scope] = {}
    for ref in refs:
        if ref.commit not in scopes:
            scopes[ref.commit] = _push_scope(repository, ref.commit, known)
        if ref.commit != repository.head:
            scopes[ref.commit].label = ref.name
    return list(scopes.values())


def _push_scope(repository: Repository, tip: str, known: Sequence[str]) -> Scope:
    """A push did not introduce what any remote already has. `known` are further remote commits."""
    fork_points = repository.fork_points([tip], [*known, "--remotes"])
    bases = [Commit(repository, commit) for commit in fork_points]
    return Scope(Commit(repository, tip), bases or [_before_adoption(repository, tip)])


def _before_adoption(repository: Repository, tip: str) -> Commit:
    """The base of a history that no remote has. What is older than pawl's hook is inherited."""
    options = ("--first-parent", "--no-patch", "--no-show-signature", "--format=%P", "-Spawl")
    log = repository.start("log", *options, tip, "--", *_HOOK_FILES).output().splitlines()
    parents = log[-1].split() if log else []
    return Commit(repository, parents[0] if parents else None)


def _are_remote_and_url(repository: Repository, arguments: Sequence[str]) -> bool:
    """Whether a pre-push hook handed its own two arguments on, as `pawl check "$@"` does."""
    if len(arguments) != 2:
        return False
    remotes = repository.start("remote").output().split()
    return arguments[0] in remotes or arguments[0] == arguments[1]


def _runner_range() -> tuple[str, str] | None:
    from_ref = os.environ.get("PRE_COMMIT_FROM_REF")
    to_ref = os.environ.get("PRE_COMMIT_TO_REF")
    return (from_ref, to_ref) if from_ref and to_ref else None


def _range_scope(repository: Repository, from_ref: str, to_ref: str) -> Scope:
    tip = _commit_id(repository, to_ref)
    start = _merge_base(repository, from_ref, tip)
    if os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        return _push_scope(repository, tip, [start.id])
    return Scope(Commit(repository, tip), [start], base_is_named=True)


def _commit_id(repository: Repository, ref: str) -> str:
    commit_id = repository.commit_id(ref)
    if commit_id is None:
        raise CannotCheck(f"there is no commit '{ref}' here; fetch it, or correct the name")
    return commit_id


def _merge_base(repository: Repository, ref: str, tip: str) -> Commit:
    merge_base = repository.merge_base(_commit_id(repository, ref), tip)
    if merge_base is None:
        remedy = "run git fetch --unshallow" if repository.is_shallow else "name another base"
        raise CannotCheck(f"'{ref}' shares no history with the change; {remedy}")
    return Commit(repository, merge_base)


# Calls from pre-commit and prek


def _is_from_runner(arguments: Sequence[str]) -> bool:
    """A script that a runner started inherits its variable. A runner passes only relative files."""
    if os.environ.get("PRE_COMMIT") != "1":
        return False
    for argument in arguments:
        if os.path.isabs(argument) or (os.path.isdir(argument) and not os.path.islink(argument)):
            return False
    return True


def _runner_scope(repository: Repository, request: Request, check_ids: Collection[str]) -> Scope:
    paths = [repository.prefix + path.replace(os.sep, "/") for path in request.paths]
    pushed_branch = os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    if _is_decided(request):
        scope = _stated_scope(repository, request)
    elif pushed_branch:  # A runner gives no range when the remote has none of the history.
        scope = _push_scope(repository, _commit_id(repository, pushed_branch), [])
    else:
        scope = _scope_of_manual_run(repository, paths)

    from pawl.core.runners import RunnerBatch

    listed_since = _runners_bases(scope)
    scope.selection = RunnerBatch(scope, request.hook_id, paths, check_ids, listed_since)
    return scope


def _configured_hooks(repository: Repository, check_ids: Collection[str]) -> Selection:
    """A fix is typed outside the runner, and must mend the files that the hook refused, no more."""
    from pawl.core.runners import ConfiguredHooks, read_config

    return ConfiguredHooks(repository, "", read_config(repository, ""), check_ids)


def _scope_of_manual_run(repository: Repository, paths: Sequence[str]) -> Scope:
    """`pre-commit run` tells a hook nothing of its flags. The files that it passes show them."""
    staged = staged_scope(repository)
    if not set(paths) <= (staged.changed or set()):  # --all-files, or --files
        return Scope(WorkingTree(repository, paths).listed_ahead())
    # Without --files the runner stashes unstaged edits, so there would be none.
    if paths and _is_any_edited(repository, paths):
        return Scope(WorkingTree(repository).listed_ahead(), staged.bases)
    return staged


def _is_any_edited(repository: Repository, paths: Sequence[str]) -> bool:
    """Whether one of the files differs on disk from what is staged."""
    options = ("--name-only", "-z", "--no-relative", "--no-renames", "--ignore-submodules")
    named = paths if len(paths) <= MAX_PATHSPECS else ()
    edited = repository.start("--literal-pathspecs", "diff", *options, "--", *named).records()
    return not set(paths).isdisjoint(edited)


def _runners_bases(scope: Scope) -> Sequence[Snapshot]:
    """What the runner compared with to list its files. In an amend or a push, pawl differs."""
    target = scope.target
    if isinstance(target, Index) and not target.repository.merging:
        return [target.head]
    refs = _runner_range()
    if refs and isinstance(target, Commit) and not scope.base_is_named:
        return [_merge_base(target.repository, refs[0], target.id)]
    return scope.bases


# Paths that a person typed


def _paths_in_tree(repository: Repository, arguments: Sequence[str]) -> list[str]:
    paths = []
    for argument in arguments:
        # Git knows a linked folder's files only by their real paths.
        real = repository.relative(os.path.realpath(argument)) if os.path.isdir(argument) else None
        path = real or repository.relative(argument)
        if path is None:
            raise CannotCheck(f"{argument} is outside the repository at {repository.root}")
        paths.append(repository.as_spelled(path))
    return paths
