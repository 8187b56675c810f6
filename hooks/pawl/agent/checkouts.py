"""From the paths that agents send to files and working trees on this machine.

It reads git's own files, since starting git would double the cost of a shell command's hook.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

# An agent can `cd` out of its project. These still say where that is.
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")


class Checkout(NamedTuple):
    """A repository's main working tree, or a linked worktree."""

    root: str
    git_dir: str
    #: The same for all the checkouts of one repository.
    common_dir: str

    @property
    def is_linked(self) -> bool:
        return self.git_dir != self.common_dir

    def was_added_after(self, time_ns: int) -> bool:
        # `git worktree add` writes this file once, and nothing rewrites it.
        return self.is_linked and os.stat(f"{self.git_dir}/commondir").st_mtime_ns > time_ns


def checkout_around(path: str) -> Checkout | None:
    """The innermost one around a real path. A submodule is its own; `.git` is in none."""
    while not os.path.lexists(os.path.join(path, ".git")):
        path, name = os.path.split(path)
        if name in ("", ".git"):
            return None
    git_dir = _pointed_at(path, ".git") or os.path.realpath(os.path.join(path, ".git"))
    return Checkout(path, git_dir, _pointed_at(git_dir, "commondir") or git_dir)


def checkout_at(root: str, common_dir: str) -> Checkout | None:
    """The repository's checkout at `root`, unless it has been removed."""
    checkout = checkout_around(root)
    if checkout and checkout.root == root and checkout.common_dir == common_dir:
        return checkout if os.path.isdir(checkout.git_dir) else None
    return None


def linked_worktrees(common_dir: str) -> list[Checkout]:
    found = []
    with suppress(OSError), os.scandir(os.path.join(common_dir, "worktrees")) as entries:
        for entry in entries:
            dot_git = _pointed_at(entry.path, "gitdir")
            if dot_git and (checkout := checkout_at(os.path.dirname(dot_git), common_dir)):
                found.append(checkout)
    return found


def _pointed_at(folder: str, name: str) -> str | None:
    """Where one of git's one-line files points. None when there is no such file."""
    try:
        with open(os.path.join(folder, name), "rb") as file:
            line = os.fsdecode(file.readline()).rstrip("\r\n")
    except OSError:
        return None
    return os.path.realpath(os.path.join(folder, line.removeprefix("gitdir: ")))


class Folders:
    """The folders that an event names. The first is the agent's current one."""

    def __init__(self, written: Sequence[str]) -> None:
        self._folders = [_native(folder) for folder in written] or ["."]
        # A Windows agent can run its hooks in WSL or a container, which name the folder otherwise.
        self._is_foreign = not os.path.isdir(self._folders[0])
        self._current = "." if self._is_foreign else self._folders[0]

    def checkouts(self) -> list[Checkout]:
        """The checkout that the agent is in, for each of its repositories."""
        projects = [os.environ.get(name, "") for name in _PROJECT_VARIABLES]
        by_repository: dict[str, Checkout] = {}
        for folder in (self._current, *self._folders, *projects):
            if os.path.isdir(folder) and (checkout := checkout_around(os.path.realpath(folder))):
                by_repository.setdefault(checkout.common_dir, checkout)
        return list(by_repository.values())

    def on_disk(self, written: str) -> str | None:
        """Where a write to the path would land, links followed. None when it is not here."""
        path = _native(written)
        current = self._folders[0].rstrip("/") + "/"
        if self._is_foreign and _is_windows(current) and path.lower().startswith(current.lower()):
            path = path[len(current) :]
        if "\0" in path or (_is_windows(path) and os.name != "nt"):
            return None
        return os.path.realpath(os.path.join(self._current, path))


def _native(path: str) -> str:
    path = os.path.expanduser(path.replace("\\", "/"))
    return re.sub(r"^(?://\?)?/(?=[A-Za-z]:/)", "", path)  # As in /c:/code and //?/C:/code.


def _is_windows(path: str) -> bool:
    return path[1:3] == ":/"
