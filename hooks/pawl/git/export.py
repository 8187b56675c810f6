"""Writes a snapshot out as a repository of its own, where a command can do as it likes."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from pawl.git.repository import Command, Repository
from pawl.git.snapshot import Snapshot
from pawl.git.trees import SUBMODULE_MODE, Commit, Index, WorkingTree

# The copy holds what git stores, and making it must leave the real repository as it is.
_PLAIN_GIT = ("core.autocrlf=false", "core.eol=lf", "core.sparseCheckout=false")
_EVERY_CORE = "checkout.workers=0"
_NO_SIDE_EFFECTS = (
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.untrackedCache=false",
    "core.safecrlf=false",
    f"core.hooksPath={os.devnull}",
)


def export(snapshot: Snapshot, folder: Path) -> None:
    """Fills the empty `folder` with the files, their modes and the links, all of them staged.

    Its `.git` borrows the real history and has its own index and refs.
    """
    repository, git_dir = snapshot.repository, folder / ".git"
    head = snapshot.id if isinstance(snapshot, Commit) else repository.head
    _create_repository(repository, git_dir, head)
    # The real repository's settings apply, such as its filters. All writes go to the copy.
    env = {
        "GIT_DIR": repository.git_dir,
        "GIT_WORK_TREE": repository.root,
        "GIT_INDEX_FILE": str(git_dir / "index"),
        "GIT_OBJECT_DIRECTORY": str(git_dir / "objects"),
    }
    tree = snapshot.id if isinstance(snapshot, Commit) else _write_tree(snapshot, env)
    (git_dir / "index").unlink(missing_ok=True)
    env["GIT_WORK_TREE"] = str(folder)
    settings = _settings(*_NO_SIDE_EFFECTS, *_PLAIN_GIT, _EVERY_CORE)
    Command(str(folder), *settings, "read-tree", tree, env=env).output()
    Command(str(folder), *settings, "checkout-index", "-af", "--index", env=env).output()


def left_out(repository: Repository) -> list[str]:
    """The ignored paths and the submodules, which no export holds. Folders end in a slash."""
    ignored = ("--others", "--ignored", "--exclude-standard", "--directory")
    paths = repository.start("ls-files", "-z", *ignored).records()
    if os.path.exists(os.path.join(repository.root, ".gitmodules")):
        for record in repository.start("ls-files", "-z", "--stage").records():
            if record.startswith(SUBMODULE_MODE):
                paths.append(record.partition("\t")[2] + "/")
    return sorted(paths)


def _settings(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _git_path(repository: Repository, name: str) -> Path:
    return Path(repository.root, repository.start("rev-parse", "--git-path", name).output()[:-1])


def _create_repository(repository: Repository, git_dir: Path, head: str | None) -> None:
    refs = repository.start("show-ref")
    branch = repository.start("symbolic-ref", "--quiet", "HEAD").output(accept=(0, 1))
    (git_dir / "refs").mkdir(parents=True)
    (git_dir / "objects/info").mkdir(parents=True)
    is_on_branch = branch and head == repository.head
    files = {
        "HEAD": f"ref: {branch}" if is_on_branch else f"{head}\n",
        "packed-refs": refs.output(accept=(0, 1)),
        "objects/info/alternates": f"{_git_path(repository, 'objects')}\n",
    }
    if len(repository.empty_tree) > 40:
        files["config"] = "[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat=sha256\n"
    for name, text in files.items():
        (git_dir / name).write_bytes(os.fsencode(text))
    if repository.is_shallow:
        shutil.copy(_git_path(repository, "shallow"), git_dir)


def _write_tree(snapshot: Snapshot, env: dict[str, str]) -> str:
    assert isinstance(snapshot, Index | WorkingTree)
    repository = snapshot.repository
    settings = _settings(*_NO_SIDE_EFFECTS)
    with suppress(FileNotFoundError):  # Nothing has ever been staged.
        shutil.copy2(_git_path(repository, "index"), env["GIT_INDEX_FILE"])
    if isinstance(snapshot, WorkingTree):
        add = repository.start(*settings, "add", "--all", "--ignore-errors", env=env)
        add.output(accept=(0, 1))
    return repository.start(*settings, "write-tree", env=env).output().strip()
