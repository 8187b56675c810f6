"""From the paths that agents send to files and working trees on this machine."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

# An agent can `cd` out of its project. These still say where that is.
_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")


class Places:
    def __init__(self, folders: Sequence[str]) -> None:
        self._folders = [_native(folder) for folder in folders] or ["."]
        # A Windows agent can run its hooks in WSL or a container, which name the folder otherwise.
        self._is_foreign = not os.path.isdir(self._folders[0])
        self._cwd = "." if self._is_foreign else self._folders[0]

    def roots(self) -> list[str]:
        """The working trees that the agent is in."""
        project = (os.environ.get(name, "") for name in _PROJECT_VARIABLES)
        folders = filter(os.path.isdir, (self._cwd, *self._folders, *project))
        return list(dict.fromkeys(filter(None, map(root_of, map(os.path.realpath, folders)))))

    def on_disk(self, written: str) -> str | None:
        """Where a write to the path would land, links followed. None when it is not here."""
        path, cwd = _native(written), f"{self._folders[0].rstrip('/')}/"
        if self._is_foreign and _is_windows(cwd) and path.lower().startswith(cwd.lower()):
            path = path[len(cwd) :]
        if "\0" in path or (_is_windows(path) and os.name != "nt"):
            return None
        return os.path.realpath(os.path.join(self._cwd, path))


def root_of(path: str) -> str | None:
    """The innermost working tree around a path. A submodule is its own; `.git` is in none."""
    while not os.path.lexists(os.path.join(path, ".git")):
        path, name = os.path.split(path)
        if name in ("", ".git"):
            return None
    return path


def _native(path: str) -> str:
    path = os.path.expanduser(path.replace("\\", "/"))
    return re.sub(r"^(?://\?)?/(?=[A-Za-z]:/)", "", path)  # As in /c:/code and //?/C:/code.


def _is_windows(path: str) -> bool:
    return path[1:3] == ":/"
