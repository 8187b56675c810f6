"""A scratch copy of a snapshot, with the ignored things that generators need beside it."""

from __future__ import annotations

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from posixpath import normpath

from pawl.git.export import export
from pawl.git.snapshot import Snapshot, is_inside

# An ignored file or folder within both is copied.
_MAX_COPIED_ENTRIES = 200
_MAX_COPIED_BYTES = 64 * 1024 * 1024
# A larger one is left out, since a write through a link would reach it. Installed packages are
# the exception: generators need them, and only read them. They are known by a name or a content.
_PACKAGE_FOLDERS = ("node_modules", "vendor", "deps", ".yarn", ".pixi", ".tox", ".nox")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@contextmanager
def workspace(snapshot: Snapshot, extras: Sequence[str], named: Sequence[str]) -> Iterator[Path]:
    """The copy's root, two levels down in a scratch folder.

    `extras` come from the working tree. A file among them that is `named` comes at any size.
    """
    root = Path(snapshot.repository.root)
    scratch = _scratch_folder(root)
    try:
        folder = scratch / "tree" / root.name  # Some generators print the project's name.
        folder.mkdir(parents=True)
        export(snapshot, folder)
        for path in extras:
            _lend(root / path, folder / path)
        for path in map(normpath, named):
            if is_inside(path) and any(map(PurePosixPath(path).is_relative_to, extras)):
                _lend_file(root / path, folder / path)
        yield folder
    finally:
        _remove(scratch)


def _scratch_folder(root: Path) -> Path:
    """The same one each time when it is free, because build caches such as Go's key on paths."""
    usual = Path(tempfile.gettempdir(), f"pawl-{sha256(os.fsencode(root)).hexdigest()[:12]}")
    try:
        usual.mkdir(mode=0o700)
    except FileExistsError:
        return Path(tempfile.mkdtemp(prefix="pawl-")).resolve()
    return usual.resolve()


def _lend(real: Path, copy: Path) -> None:
    # Compiled Python may stem from unstaged edits.
    if real.name == "__pycache__" or _is_behind_link(copy) or not copy.parent.is_dir():
        return
    is_submodule = copy.is_dir() and not copy.is_symlink() and not any(copy.iterdir())
    if os.path.lexists(copy) and not is_submodule:
        return
    with suppress(OSError):  # If the generator needs it, its own error will say so.
        if is_submodule or _is_small(real):
            _copy(real, copy)
        elif _holds_packages(real):
            _link(real, copy)
        elif real.is_dir():
            copy.mkdir()


def _lend_file(real: Path, copy: Path) -> None:
    if os.path.isfile(real) and not os.path.lexists(copy) and not _is_behind_link(copy):
        copy.parent.mkdir(parents=True, exist_ok=True)
        _copy(real, copy)


def _is_behind_link(path: Path) -> bool:
    """A write there could land outside the copy."""
    return path.parent.resolve() != path.parent


def _holds_packages(path: Path) -> bool:
    return path.name in _PACKAGE_FOLDERS or any((path / n).exists() for n in _ENVIRONMENT_MARKS)


def _copy(real: Path, copy: Path) -> None:
    if real.is_dir():
        without_git = shutil.ignore_patterns(".git")
        shutil.copytree(real, copy, symlinks=True, ignore=without_git, dirs_exist_ok=True)
    elif real.is_file():
        shutil.copy2(real, copy)


def _is_small(path: Path) -> bool:
    entries, size, unvisited = 0, 0, [path]
    while unvisited and entries <= _MAX_COPIED_ENTRIES and size <= _MAX_COPIED_BYTES:
        entry = unvisited.pop()
        size += entry.lstat().st_size
        if entry.is_dir() and (entry is path or not entry.is_symlink()):
            children = list(entry.iterdir())
            entries += len(children)
            unvisited += children
    return entries <= _MAX_COPIED_ENTRIES and size <= _MAX_COPIED_BYTES


def _link(real: Path, copy: Path) -> None:
    if sys.platform == "win32" and real.is_dir():  # A symbolic link needs a privilege there.
        import _winapi

        _winapi.CreateJunction(str(real), str(copy))
    else:
        copy.symlink_to(real)


def _remove(folder: Path) -> None:
    """Links are not followed. Read-only things, as in Go's module cache, are removed too."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            with suppress(OSError):
                if path.resolve() == path:
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
