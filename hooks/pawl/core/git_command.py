"""What the git command that started this hook is doing: an amend, or a push.

Git tells a hook neither, so the answer comes from the command line of the process above pawl.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pawl.git.repository import Repository
from pawl.text import git_options


class PushedRef(NamedTuple):
    name: str
    commit: str
    #: The remote's tip before the push, when git told it and this clone has it.
    remote_commit: str | None = None


def is_amending(repository: Repository) -> bool:
    # An amend keeps the author date. Testing that first spares other commits a slow import.
    author_date = os.environ.get("GIT_AUTHOR_DATE", "")
    if not (author_date and repository.head):
        return False
    log = repository.start("log", "-1", "--no-show-signature", "--format=@%at ", "HEAD", "--")
    if not author_date.startswith(log.output().rstrip("\n")):
        return False
    words = _without_values(_arguments_of("commit", repository) or [], git_options.COMMIT)
    return any(word in ("--am", "--ame", "--amen", "--amend") for word in words)


def pushed_refs(repository: Repository) -> list[PushedRef] | None:
    """What git is pushing, less deletions. None when pawl is not in a pre-push hook."""
    arguments = _arguments_of("push", repository)
    if arguments is None:
        return None
    # Git lists the refs on standard input, but lefthook or an earlier command may have taken them.
    has_input = sys.stdin is not None and not sys.stdin.isatty()
    lines = os.fsdecode(sys.stdin.buffer.read()).splitlines() if has_input else []
    updates = [line.rsplit(" ", 3) for line in lines if line.count(" ") >= 3]
    if not updates:
        updates = [[name, name, "", ""] for name in _refs_named(repository, arguments)]
    refs = []
    for name, local, _, remote in updates:
        commit = repository.commit_id(local)  # None for a deletion, or a tag of a blob.
        if commit:
            refs.append(PushedRef(name, commit, repository.commit_id(remote) if remote else None))
    return refs


def _refs_named(repository: Repository, arguments: Sequence[str]) -> list[str]:
    """The local refs that the arguments of `git push` name."""
    words = _without_values(arguments, git_options.PUSH)
    if "--delete" in words or "-d" in words:
        return []
    refspecs = [word for word in words if not word.startswith("-")][1:]  # The first is the remote.
    sources = [refspec.lstrip("+").partition(":")[0] for refspec in refspecs]
    globs = [source for source in sources if "*" in source]
    if not {"--all", "--branches", "--mirror"}.isdisjoint(words):
        globs.append("refs/heads/*")
    if not {"--tags", "--mirror"}.isdisjoint(words):
        globs.append("refs/tags/*")
    if not (refspecs or globs):
        return ["HEAD"]
    names = [source for source in sources if source and "*" not in source]
    for glob in globs:
        names += repository.start("rev-parse", "--symbolic", f"--glob={glob}").output().split()
    return names


def _arguments_of(subcommand: str, repository: Repository) -> list[str] | None:
    """The arguments of the nearest git above pawl, if it runs `subcommand` in this repository."""
    import psutil

    with suppress(psutil.Error, OSError):  # Another user's process, or one that has just ended.
        for process in psutil.Process().parents():
            if process.name().lower() not in ("git", "git.exe"):
                continue
            words = process.cmdline()[1:]
            while words and words[0].startswith("-"):
                words = words[2:] if words[0] in git_options.GLOBAL else words[1:]
            is_here = os.path.samefile(process.cwd(), repository.root)
            return words[1:] if is_here and words[:1] == [subcommand] else None
    return None


def _without_values(arguments: Sequence[str], options: Sequence[str]) -> list[str]:
    """The arguments, less each of `options` and the value that follows it."""
    kept = []
    words = iter(arguments)
    for word in words:
        if word in options:
            next(words, None)
        else:
            kept.append(word)
    return kept
