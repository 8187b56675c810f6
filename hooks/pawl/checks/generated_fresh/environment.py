"""A generator's environment: the user's own, with what leads to the working tree redirected."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path

# Git sets these for its hooks. They would aim the generator's git at the real repository.
_GIT_LOCATIONS = ("DIR", "COMMON_DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "PREFIX")
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
# What pre-commit and prek leave in an environment that they made for a hook.
_HOOK_ENVIRONMENT_MARKS = (".install_state_v2", ".prek-hook.json")


def environment(root: str, copy: Path) -> dict[str, str]:
    env = {**os.environ, "PWD": str(copy)}
    for name in _GIT_LOCATIONS:
        env.pop(f"GIT_{name}", None)
    _demote_hook_environment(env)

    def redirected(entry: str) -> str:
        real = Path(os.path.realpath(entry))
        if not (os.path.isabs(entry) and real.is_relative_to(root)):
            return entry
        twin = copy / real.relative_to(root)
        return str(twin) if twin.exists() else entry

    if editable := [path for path in _editable_sources(root, env) if redirected(path) != path]:
        env["PYTHONPATH"] = os.pathsep.join(filter(None, (env.get("PYTHONPATH"), *editable)))
    for name in env.keys() & _SEARCH_PATHS:
        env[name] = os.pathsep.join(map(redirected, env[name].split(os.pathsep)))
    if (copy / ".venv").is_symlink():
        env["UV_NO_SYNC"] = "1"  # Or `uv run` would point the real .venv at the copy.
    return env


def _demote_hook_environment(env: dict[str, str]) -> None:
    """A runner puts pawl's own Python first, where `python` should be the project's."""
    if any(Path(sys.prefix, mark).exists() for mark in _HOOK_ENVIRONMENT_MARKS):
        own = os.path.dirname(sys.executable)
        entries = env.get("PATH", os.defpath).split(os.pathsep)
        env["PATH"] = os.pathsep.join(sorted(entries, key=lambda entry: entry == own))
        env.pop("VIRTUAL_ENV", None)


def _editable_sources(root: str, env: dict[str, str]) -> Iterator[str]:
    """The folders that `pip install -e` and its kin have put on the project's import path."""
    on_path = [Path(entry).parent for entry in env.get("PATH", "").split(os.pathsep)]
    for prefix in dict.fromkeys((Path(root, ".venv"), Path(root, "venv"), *on_path)):
        if os.path.exists(prefix / "pyvenv.cfg"):
            for pattern in ("lib/*/site-packages/*.pth", "Lib/site-packages/*.pth"):
                for file in prefix.glob(pattern):
                    yield from filter(os.path.isdir, os.fsdecode(file.read_bytes()).splitlines())
