"""Aims links, scripts and variables at the scratch copy, where they led to the real files."""

from __future__ import annotations

import os
import re
import shutil
import stat
import sys
from collections.abc import Sequence
from pathlib import Path

ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")

_SITE_PACKAGES = ("lib*/*/site-packages", "Lib/site-packages")
# The files of a Python environment that spell out where it is, or where an editable project is.
_FILES_WITH_PATHS = (
    "pyvenv.cfg",
    "bin/*",
    "Scripts/*",
    *(f"{site}/*.pth" for site in _SITE_PACKAGES),
    *(f"{site}/*editable*.py" for site in _SITE_PACKAGES),
)
_MAX_SCRIPT_BYTES = 1024 * 1024
_PATH_IN_SCRIPT = re.compile(
    rb"""  (?: ^ | (?<=\#!) | (?<==) ) (?: / | [A-Za-z]:\\ ) [^\r\n]*  # The rest of a line.
         | (?<=")                      (?: / | [A-Za-z]:\\ ) [^"\r\n]*
         | (?<=')                      (?: / | [A-Za-z]:\\ ) [^'\r\n]*""",
    re.MULTILINE | re.VERBOSE,
)
# In a binary, only the #! line that pip puts in a Windows launcher may change its length.
_PATH_IN_LAUNCHER = re.compile(rb'(?:(?<=#!)|(?<=#!"))[A-Za-z]:\\[^"\r\n\0]*')

# Git sets these for its hooks. They would aim the generator's git at the real repository.
_GIT_LOCATIONS = ("DIR", "COMMON_DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "PREFIX")
# What pre-commit and prek leave in an environment that they made for a hook.
_HOOK_ENVIRONMENT_MARKS = (".install_state_v2", ".prek-hook.json")


class Redirects:
    def __init__(self, real_root: Path, copy_root: Path) -> None:
        self._copy_root = copy_root
        #: The copy of the repository, and of each folder outside it that was copied too.
        self.copies = {real_root: copy_root}
        #: Folders that were too large to copy, such as a build cache, and stand empty.
        self.placeholders: set[Path] = set()

    def _in_copy(self, path: str) -> str:
        """Where an absolute path leads in the copy, or the path itself if it is outside."""
        folder, name = os.path.split(path)
        # The last part is resolved only if need be: a `bin/python` is a link to the system's.
        for real in (Path(os.path.realpath(folder), name), Path(os.path.realpath(path))):
            for ancestor in (real, *real.parents):
                if ancestor in self.copies:
                    # Windows takes forward slashes too, and they need no escaping in a script.
                    return (self.copies[ancestor] / real.relative_to(ancestor)).as_posix()
        return path

    def word(self, word: str) -> str:
        """The word as it is, unless it is an absolute path to something that was copied."""
        if not os.path.isabs(word):
            return word
        copy = self._in_copy(word)
        was_copied = os.path.lexists(copy) and Path(copy) not in self.placeholders
        return copy if was_copied else word

    def variables(self) -> dict[str, str]:
        """The user's environment variables, for a command that runs in the copy."""
        env = dict(os.environ)
        for name in _GIT_LOCATIONS:
            env.pop(f"GIT_{name}", None)
        _demote_hook_environment(env)
        for name, value in env.items():
            env[name] = os.pathsep.join(map(self.word, value.split(os.pathsep)))
        env["PWD"] = str(self._copy_root)
        env["PYTHONDONTWRITEBYTECODE"] = "1"  # A thin environment imports from the real one.
        # Otherwise `pip install -e .` could leave the system's Python pointing at the copy.
        env.setdefault("PIP_REQUIRE_VIRTUALENV", "1")
        # Otherwise `uv run` would install the project again, which may need the network.
        if (self._copy_root / ".venv/pyvenv.cfg").exists():
            env.setdefault("UV_NO_SYNC", "1")
        return env

    def rewrite_copy(self) -> None:
        """Redirects every absolute link and every Python environment in the copy."""
        for parent, folders, files in os.walk(self._copy_root):
            names = [*folders, *files]
            for name in names:
                self._rewrite_link(os.path.join(parent, name))
            if any(mark in names for mark in ENVIRONMENT_MARKS):
                self._rewrite_environment(Path(parent))

    def _rewrite_link(self, path: str) -> None:
        target = os.readlink(path) if os.path.islink(path) else ""
        if os.path.isabs(target) and self._in_copy(target) != target:
            os.remove(path)
            os.symlink(self._in_copy(target), path)

    def _rewrite_environment(self, prefix: Path) -> None:
        """Otherwise the first line of its `pip` would start the real environment's Python."""

        def redirected(path: re.Match[bytes]) -> bytes:
            return os.fsencode(self._in_copy(os.fsdecode(path[0])))

        for file in _matching(prefix, _FILES_WITH_PATHS):
            is_behind_link = file.resolve() != file
            if is_behind_link or not file.is_file() or file.stat().st_size > _MAX_SCRIPT_BYTES:
                continue
            old = file.read_bytes()
            pattern = _PATH_IN_LAUNCHER if b"\0" in old else _PATH_IN_SCRIPT
            new = pattern.sub(redirected, old)
            if new != old:
                file.chmod(file.stat().st_mode | stat.S_IWUSR)
                file.write_bytes(new)

    def cover_active_environments(self, folder: Path) -> None:
        """Makes a thin stand-in, in `folder`, for each active environment that was not copied."""
        prefixes = [os.path.dirname(entry) for entry in os.get_exec_path()]
        for number, prefix in enumerate([*prefixes, os.environ.get("VIRTUAL_ENV", "")]):
            mark = os.path.join(prefix, "pyvenv.cfg")
            if os.path.isabs(mark) and os.path.isfile(mark) and self.word(mark) == mark:
                real = Path(prefix).resolve()
                self._make_thin_environment(real, folder / str(number) / real.name)

    def _make_thin_environment(self, real: Path, thin: Path) -> None:
        """It imports the real one's packages, and new ones are installed in it."""
        self.copies[real] = thin
        for file in filter(Path.is_file, _matching(real, _FILES_WITH_PATHS)):
            copy = thin / file.relative_to(real)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not os.path.lexists(copy):  # On Windows, two of the patterns match the same files.
                shutil.copy2(file, copy, follow_symlinks=False)
        self._rewrite_environment(thin)
        for site in _matching(real, _SITE_PACKAGES):
            copy = thin / site.relative_to(real)
            copy.mkdir(parents=True, exist_ok=True)
            # Python reads these in order, and the others may import from the real folder.
            (copy / "!pawl.pth").write_bytes(os.fsencode(site))


def _matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _demote_hook_environment(env: dict[str, str]) -> None:
    """A runner puts pawl's own Python first, where `python` should be the project's."""
    if any(Path(sys.prefix, mark).exists() for mark in _HOOK_ENVIRONMENT_MARKS):
        own = os.path.dirname(sys.executable)
        others = [folder for folder in os.get_exec_path() if folder != own]
        env["PATH"] = os.pathsep.join([*others, own])
        env.pop("VIRTUAL_ENV", None)
