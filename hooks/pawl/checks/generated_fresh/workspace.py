"""Where a generator runs: a scratch copy of a snapshot that shares nothing writable with it.

A generator may install packages, as `npm ci` and `pip install -e .` do. So the package folders are
copied too, and every link, script and variable that leads to the original is aimed at the copy.
"""

from __future__ import annotations

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from posixpath import normpath

import psutil

from pawl.checks.generated_fresh.options import GeneratorRule
from pawl.errors import CannotCheck
from pawl.git.export import export
from pawl.git.snapshot import Snapshot, is_inside

# An ignored file or folder within both limits is copied. A larger one is if it holds packages.
_MAX_COPIED_ENTRIES = 200
_MAX_COPIED_BYTES = 64 * 1024 * 1024
_PACKAGE_FOLDERS = ("node_modules", "vendor", "deps", ".yarn", ".pixi", ".tox", ".nox")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")

# The files of a Python environment that spell out where it is, or where an editable project is.
_SITE_PACKAGES = ("lib*/*/site-packages", "Lib/site-packages")
_LOCATED_FILES = (
    "pyvenv.cfg",
    "bin/*",
    "Scripts/*",
    *(f"{site}/*.pth" for site in _SITE_PACKAGES),
    *(f"{site}/*editable*.py" for site in _SITE_PACKAGES),
)
_MAX_SCRIPT_BYTES = 1024 * 1024
_ROOT = rb"(?:/|[A-Za-z]:\\)"
# An absolute path that fills a line, follows #! or =, or stands in quotes.
_PATH_IN_SCRIPT = re.compile(
    rb"""(?m)(?:^|(?<=#!)|(?<==))%b[^\r\n]*|(?<=")%b[^"\r\n]*|(?<=')%b[^'\r\n]*""" % ((_ROOT,) * 3)
)
# In a binary, only the #! line that pip puts in a Windows launcher may change its length.
_PATH_IN_LAUNCHER = re.compile(rb"""(?:(?<=#!)|(?<=#!"))%b[^"\r\n\0]*""" % _ROOT)

# Git sets these for its hooks. They would aim the generator's git at the real repository.
_GIT_LOCATIONS = ("DIR", "COMMON_DIR", "WORK_TREE", "INDEX_FILE", "OBJECT_DIRECTORY", "PREFIX")
# What pre-commit and prek leave in an environment that they made for a hook.
_HOOK_ENVIRONMENT_MARKS = (".install_state_v2", ".prek-hook.json")


class Workspace:
    """A context manager, which removes the copy."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._real_root = Path(snapshot.repository.root).resolve()
        self.scratch = _make_scratch_folder(self._real_root)
        #: The copy's root. It has the real one's name, which some generators print.
        self.root = self.scratch / "tree" / self._real_root.name
        #: The twin of the repository, and of each folder outside it that was copied.
        self._twins = {self._real_root: self.root}
        self._copied_folders: set[Path] = set()

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        _remove(self.scratch)

    # Copying

    def fill(self, rule: GeneratorRule, extras: Sequence[str]) -> None:
        """Writes the snapshot, and copies what the command may need of `extras` from the disk."""
        self.root.mkdir(parents=True)
        export(self._snapshot, self.root)
        for path in self._snapshot.symlinks():
            real = self._real_root / path
            leaves_repository = not Path(os.path.realpath(real)).is_relative_to(self._real_root)
            if leaves_repository and _holds_packages(real):
                (self.root / path).unlink(missing_ok=True)
                self._copy(path)
        for path in (*(rule.needs or ()), *self._named_files(rule.command, extras)):
            self._copy(path)
        for path in extras:
            with suppress(OSError):  # If the generator needs it, its own error will say so.
                self._add_extra(path, with_packages=rule.needs is None)
        self._layer_active_environments()
        self._aim_at_copy()

    def _named_files(self, command: Sequence[str], extras: Sequence[str]) -> list[str]:
        """The ignored files among the command's words, such as `build/protoc`."""
        named = []
        for path in filter(is_inside, map(normpath, command)):
            is_extra = any(map(PurePosixPath(path).is_relative_to, extras))
            if is_extra and os.path.isfile(self._real_root / path):
                named.append(path)
        return named

    def _add_extra(self, path: str, *, with_packages: bool) -> None:
        real, copy = self._real_root / path, self.root / path
        # Compiled Python may stem from unstaged edits.
        if real.name == "__pycache__" or _is_behind_link(copy) or not copy.parent.is_dir():
            return
        is_submodule = (real / ".git").exists() and copy.is_dir()
        if is_submodule or (with_packages and _holds_packages(real)) or _is_small(real):
            self._copy(path)
        elif real.is_dir():
            copy.mkdir(exist_ok=True)

    def _copy(self, path: str) -> None:
        real, copy = self._real_root / path, self.root / path
        if _is_behind_link(copy) or copy.is_symlink() or not real.exists():
            return
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not real.is_dir():
            _copy_file(str(real), str(copy))
        elif self._copied_folders.isdisjoint([copy, *copy.parents]):
            self._copied_folders.add(copy)
            if real.is_symlink():
                self._twins[real.resolve()] = copy
            skipped = shutil.ignore_patterns(".git", self.scratch.name)
            with suppress(shutil.Error):  # It lists the folders that could not be read.
                shutil.copytree(real, copy, True, skipped, _copy_file, dirs_exist_ok=True)

    def _layer_active_environments(self) -> None:
        """Covers each virtual environment that is in use and was not copied."""
        prefixes = [os.path.dirname(folder) for folder in os.get_exec_path()]
        for number, prefix in enumerate([*prefixes, os.environ.get("VIRTUAL_ENV", "")]):
            mark = os.path.join(prefix, "pyvenv.cfg")
            if os.path.isabs(mark) and os.path.isfile(mark) and self.moved(mark) == mark:
                real = Path(prefix).resolve()
                self._layer(real, self.scratch / f"environment{number}" / real.name)

    def _layer(self, real: Path, layer: Path) -> None:
        """A thin environment, which imports the real one's packages and takes any new ones."""
        self._twins[real] = layer
        for file in _matching(real, _LOCATED_FILES):
            copy = layer / file.relative_to(real)
            copy.parent.mkdir(parents=True, exist_ok=True)
            _copy_file(str(file), str(copy), follow_symlinks=False)
        self._relocate(layer)
        for site in _matching(real, _SITE_PACKAGES):
            copy = layer / site.relative_to(real)
            copy.mkdir(parents=True, exist_ok=True)
            # Python reads these in order, and the others may import from the real folder.
            (copy / "!pawl.pth").write_bytes(os.fsencode(site))

    # Aiming at the copy

    def _aim_at_copy(self) -> None:
        for parent, folders, files in os.walk(self.root):
            names = [*folders, *files]
            for name in names:
                self._aim_link(os.path.join(parent, name))
            if not set(_ENVIRONMENT_MARKS).isdisjoint(names):
                self._relocate(Path(parent))

    def _aim_link(self, path: str) -> None:
        target = os.readlink(path) if os.path.islink(path) else ""
        if os.path.isabs(target) and self._twin(target) != target:
            os.remove(path)
            os.symlink(self._twin(target), path)

    def _relocate(self, environment: Path) -> None:
        """Otherwise the first line of its `pip` would start the real environment's Python."""
        for file in _matching(environment, _LOCATED_FILES):
            is_own = file.resolve() == file and file.is_file()
            if not is_own or file.stat().st_size > _MAX_SCRIPT_BYTES:
                continue
            old = file.read_bytes()
            pattern = _PATH_IN_LAUNCHER if b"\0" in old else _PATH_IN_SCRIPT
            new = pattern.sub(lambda path: os.fsencode(self._twin(os.fsdecode(path[0]))), old)
            if new != old:
                file.chmod(file.stat().st_mode | stat.S_IWUSR)
                file.write_bytes(new)

    def _twin(self, path: str) -> str:
        """Where an absolute path leads in the copy, or the path itself if it is outside."""
        folder, name = os.path.split(path)
        # The last part is resolved only if need be: a `bin/python` is a link to the system's.
        for real in (Path(os.path.realpath(folder), name), Path(os.path.realpath(path))):
            for ancestor in (real, *real.parents):
                if ancestor in self._twins:
                    # Windows takes forward slashes too, and they need no escaping in a script.
                    return (self._twins[ancestor] / real.relative_to(ancestor)).as_posix()
        return path

    def moved(self, word: str) -> str:
        """The word, or its twin if it is an absolute path to something that was copied."""
        twin = self._twin(word) if os.path.isabs(word) else word
        return twin if os.path.lexists(twin) else word

    def environment(self) -> dict[str, str]:
        """The user's variables, with each path in them moved to the copy."""
        env = dict(os.environ)
        for name in _GIT_LOCATIONS:
            env.pop(f"GIT_{name}", None)
        _demote_hook_environment(env)
        for name, value in env.items():
            env[name] = os.pathsep.join(map(self.moved, value.split(os.pathsep)))
        env["PWD"] = str(self.root)
        env["PYTHONDONTWRITEBYTECODE"] = "1"  # A thin environment imports from the real one.
        # Otherwise `pip install -e .` could leave the system's Python pointing at the copy.
        env.setdefault("PIP_REQUIRE_VIRTUALENV", "1")
        # Otherwise `uv run` would install the project again, which may need the network.
        if (self.root / ".venv/pyvenv.cfg").exists():
            env.setdefault("UV_NO_SYNC", "1")
        return env


def _demote_hook_environment(env: dict[str, str]) -> None:
    """A runner puts pawl's own Python first, where `python` should be the project's."""
    if any(Path(sys.prefix, mark).exists() for mark in _HOOK_ENVIRONMENT_MARKS):
        own = os.path.dirname(sys.executable)
        others = [folder for folder in os.get_exec_path() if folder != own]
        env["PATH"] = os.pathsep.join([*others, own])
        env.pop("VIRTUAL_ENV", None)


# Files and folders


def _matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _holds_packages(path: Path) -> bool:
    is_environment = any(os.path.exists(path / mark) for mark in _ENVIRONMENT_MARKS)
    return is_environment or (path.name in _PACKAGE_FOLDERS and path.is_dir())


def _is_behind_link(path: Path) -> bool:
    """A write there could land outside the copy."""
    return path.parent.resolve() != path.parent


def _is_small(path: Path) -> bool:
    entries, size = 0, path.stat().st_size
    for parent, folders, files in os.walk(path):
        entries += len(folders) + len(files)
        if entries > _MAX_COPIED_ENTRIES:
            return False
        size += sum(Path(parent, name).lstat().st_size for name in files)
    return size <= _MAX_COPIED_BYTES


def _copy_file(real: str, copy: str, *, follow_symlinks: bool = True) -> None:
    """Leaves out sockets and unreadable files, and keeps a file that the snapshot has."""
    if os.path.lexists(copy) or not os.path.isfile(real) or not os.access(real, os.R_OK):
        return
    try:
        shutil.copy2(real, copy, follow_symlinks=follow_symlinks)
    except OSError as error:
        raise CannotCheck(
            f"cannot copy {real} ({error.strerror}); make room in TMPDIR, or set `needs`"
        ) from error


def _make_scratch_folder(root: Path) -> Path:
    """The same one each time when it is free, because build caches such as Go's key on paths."""
    name = f"pawl-{sha256(os.fsencode(root)).hexdigest()[:12]}"
    temporary = Path(tempfile.gettempdir()).resolve()
    for leftover in filter(_is_abandoned, temporary.glob(f"{name}*")):
        _remove(leftover)
    scratch = temporary / name
    try:
        scratch.mkdir(mode=0o700)
    except FileExistsError:
        scratch = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=temporary))
    (scratch / "pid").write_text(str(os.getpid()))
    return scratch


def _is_abandoned(scratch: Path) -> bool:
    """Whether the process that made it was killed."""
    try:
        return not scratch.is_symlink() and not psutil.pid_exists(
            int((scratch / "pid").read_text())
        )
    except (OSError, ValueError):  # It is being made, or it is another user's.
        return False


def _remove(scratch: Path) -> None:
    """Links are not followed. Read-only things, as in Go's module cache, are removed too."""
    for child in scratch.glob("*/"):  # The pid file goes last, in case this is cut short.
        shutil.rmtree(child, ignore_errors=True)
    for parent, folders, files in os.walk(scratch):
        for path in (Path(parent, name) for name in (*folders, *files)):
            with suppress(OSError):
                if path.resolve() == path:
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(scratch, ignore_errors=True)
