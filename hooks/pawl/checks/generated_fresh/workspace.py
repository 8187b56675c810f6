"""Where a generator runs: a scratch copy of a snapshot that shares nothing writable with it.

A generator may install packages, as `npm ci` and `pip install -e .` do. So the package folders are
copied too, and `redirects` aims whatever led to the originals at the copies.
"""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from posixpath import normpath

import psutil

from pawl.checks.generated_fresh.options import GeneratorRule
from pawl.checks.generated_fresh.redirects import ENVIRONMENT_MARKS, Redirects
from pawl.errors import CannotCheck
from pawl.git.export import export
from pawl.git.snapshot import Snapshot, is_inside

# An ignored file or folder within both limits is copied. A larger one is if it holds packages.
_MAX_COPIED_ENTRIES = 200
_MAX_COPIED_BYTES = 64 * 1024 * 1024
_PACKAGE_FOLDERS = ("node_modules", "vendor", "deps", ".yarn", ".pixi", ".tox", ".nox")


class ScratchCopy:
    """A context manager, which removes the copy."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._real_root = Path(snapshot.repository.root).resolve()
        self.scratch = _make_scratch_folder(self._real_root)
        #: The copy's root. It has the real one's name, which some generators print.
        self.root = self.scratch / "tree" / self._real_root.name
        self.redirects = Redirects(self._real_root, self.root)
        self._copied_folders: set[Path] = set()

    def __enter__(self) -> ScratchCopy:
        return self

    def __exit__(self, *_: object) -> None:
        _remove(self.scratch)

    def fill(self, rule: GeneratorRule, extras: Sequence[str]) -> None:
        """Writes the snapshot, and copies what the command may need of `extras` from the disk."""
        self.root.mkdir(parents=True)
        export(self._snapshot, self.root)
        for path in self._snapshot.symlinks():
            if self._leads_outside(path) and _holds_packages(self._real_root / path):
                (self.root / path).unlink(missing_ok=True)
                self._copy(path)
        for path in (*(rule.needs or ()), *self._named_files(rule.command, extras)):
            self._copy(path)
        for path in extras:
            with suppress(OSError):  # If the generator needs it, its own error will say so.
                self._add_extra(path, with_packages=rule.needs is None)
        self.redirects.cover_active_environments(self.scratch / "environments")
        self.redirects.rewrite_copy()

    def _leads_outside(self, path: str) -> bool:
        return not Path(os.path.realpath(self._real_root / path)).is_relative_to(self._real_root)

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
        elif real.is_dir() and not copy.exists():
            copy.mkdir()
            self.redirects.placeholders.add(copy)

    def _copy(self, path: str) -> None:
        real, copy = self._real_root / path, self.root / path
        if _is_behind_link(copy) or copy.is_symlink() or not real.exists():
            return
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not real.is_dir():
            _copy_file(str(real), str(copy))
        elif self._copied_folders.isdisjoint([copy, *copy.parents]):
            self._copy_folder(path)

    def _copy_folder(self, path: str) -> None:
        real, copy = self._real_root / path, self.root / path
        self._copied_folders.add(copy)
        if self._leads_outside(path):
            self.redirects.copies[real.resolve()] = copy
        skipped = shutil.ignore_patterns(".git", self.scratch.name)
        with suppress(shutil.Error):  # It lists the folders that could not be read.
            shutil.copytree(real, copy, True, skipped, _copy_file, dirs_exist_ok=True)
        for parent, folders, _ in os.walk(real):
            for name in folders:
                self._unshare(Path(parent, name).relative_to(self._real_root).as_posix())

    def _unshare(self, path: str) -> None:
        """Copies the folder behind a link out of the repository, such as `npm link` makes."""
        copy = self.root / path
        if not (copy.is_symlink() and self._leads_outside(path)):
            return
        target = os.path.realpath(self._real_root / path)
        copy.unlink()
        if self.redirects.word(target) == target:
            self._copy_folder(path)
        else:  # It has a copy already.
            copy.symlink_to(self.redirects.word(target))


def _holds_packages(path: Path) -> bool:
    is_environment = any(os.path.exists(path / mark) for mark in ENVIRONMENT_MARKS)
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


def _copy_file(real: str, copy: str) -> None:
    """Leaves out sockets and unreadable files, and keeps a file that the snapshot has."""
    if os.path.lexists(copy) or not os.path.isfile(real) or not os.access(real, os.R_OK):
        return
    try:
        shutil.copy2(real, copy)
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
        status: str = psutil.Process(int((scratch / "pid").read_text())).status()
    except psutil.NoSuchProcess:
        status = psutil.STATUS_DEAD
    except (OSError, ValueError, psutil.Error):  # It is being made, or it is another user's.
        return False
    return status in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE) and not scratch.is_symlink()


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
