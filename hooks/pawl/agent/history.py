"""Tells the agent's commits from those that it pulled, merged or checked out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from pawl.git.repository import Repository

# The reflog entries of commands that make a commit, rather than move to one.
_MAKES_A_COMMIT = re.compile(
    r"commit|cherry-pick|revert|am:|.*: Merge made|[^:]*\((?:pick|reword|squash|fixup|continue)\):"
)


def is_merging(repository: Repository) -> bool:
    return os.path.exists(os.path.join(repository.git_dir, "MERGE_HEAD"))


def others_commits(repository: Repository, known: Iterable[str]) -> set[str]:
    """The commits that the agent's own stand on. `known` are the tips at its start."""
    heads = set(filter(None, (repository.head, repository.commit_id("MERGE_HEAD"))))
    since_start = [*heads, *(f"^{commit}" for commit in known)]
    new = _walk(repository, since_start)
    # A new commit is someone else's only when it was fetched. One pushed from here was not.
    own = set(_walk(repository, since_start, "--not", "--remotes", "FETCH_HEAD"))
    if own != new.keys():
        own |= _made_here(repository) & new.keys()
    return heads.union(*(new[commit] for commit in own)) - own


def _walk(repository: Repository, revisions: list[str], *more: str) -> dict[str, list[str]]:
    """Each commit's parents."""
    command = repository.start("rev-list", "--parents", "--ignore-missing", "--stdin", *more, "--")
    lines = command.output(stdin="".join(f"{name}\n" for name in revisions).encode()).splitlines()
    return {commit: parents for commit, *parents in map(str.split, lines)}


def _made_here(repository: Repository) -> set[str]:
    options = ("--walk-reflogs", "--format=%H %gs", "--no-show-signature")
    lines = repository.start("log", *options, "--branches", "HEAD", "--").output().split("\n")
    entries = (line.partition(" ") for line in lines)
    return {commit for commit, _, action in entries if _MAKES_A_COMMIT.match(action)}
