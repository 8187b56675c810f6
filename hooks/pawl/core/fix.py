"""Applies the checks' fixes to the working tree, and loses nothing that git could not restore."""

from __future__ import annotations

import os
import shutil
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from pawl.core.check import Fix
from pawl.core.engine import Outcome
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.trees import Commit
from pawl.system import files

_BACKUP_SECONDS = 90 * 24 * 3600  # As long as git keeps its reflog.


def apply_fixes(outcome: Outcome) -> list[str]:
    """Names each file that was rewritten. One that cannot be is added to the outcome's errors."""
    rewritten = []
    for run in outcome.runs:
        if not (run.refused and run.check.fix):
            continue
        for path, fix in run.check.fix(run, run.refused).items():
            try:
                if description := _rewrite(run, path, fix):
                    rewritten.append(description)
            except CannotCheck as error:
                outcome.errors.append(f"{path} was not fixed: {error}")
    return rewritten


def _rewrite(run: Run[Any], path: str, fix: Fix) -> str | None:
    """The path, and where its old text is kept if that matters. None if it was right already."""
    repository = run.target.repository
    on_disk = files.inside(repository.root, path)
    path = run.target.resolve_links([path]).get(path) or path
    judged = run.target.read(path)
    if not os.path.exists(on_disk):
        if path in run.target or _is_tracked(repository, path):
            raise CannotCheck("it is deleted on disk; restore it or stage the deletion")
        files.replace(on_disk, _fixed(b"", fix))
        return path

    current = files.read_if_present(on_disk)
    if _same_text(current, _fixed(judged, fix)):
        return None  # An earlier run fixed it, and it has not been staged since.
    if not _same_text(current, judged):
        raise CannotCheck("it has edits that were not checked; stage them and run again")
    description = path
    # An edit keeps the rest of the file, but new content takes the place of all of it.
    if isinstance(fix, bytes) and not _is_committed(repository, path, current):
        description += f" (its uncommitted text is kept in {_back_up(repository, path, current)})"
    files.replace(on_disk, _fixed(current, fix))
    return description


def _fixed(data: bytes, fix: Fix) -> bytes:
    """A text file keeps its encoding and line ends, even when all of its content is new."""
    if not isinstance(fix, bytes):
        return files.edited(data, fix)
    text = files.exact_text(fix)
    if text is None or not files.exact_text(data):
        return fix
    return files.edited(data, lambda _: text)


def _same_text(one: bytes, other: bytes) -> bool:
    """Git may change the line ends and the encoding when it checks a file out."""
    text = files.exact_text(one)
    return one == other or (text is not None and text == files.exact_text(other))


def _is_tracked(repository: Repository, path: str) -> bool:
    return bool(repository.start("--literal-pathspecs", "ls-files", "--", path).output())


def _is_committed(repository: Repository, path: str, data: bytes) -> bool:
    return not data or _same_text(data, Commit(repository, repository.head).read(path))


def _back_up(repository: Repository, path: str, data: bytes) -> str:
    """Where the copy is. Its folder is named after the content, so no copy replaces another."""
    backups = Path(repository.state_dir, "before-fix")
    backup = str(backups / sha256(data).hexdigest()[:10] / os.path.basename(path))
    files.replace(backup, data)
    for folder in backups.iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _BACKUP_SECONDS:
                shutil.rmtree(folder)
    return backup
