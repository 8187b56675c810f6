"""Whether git will run anything at a commit."""

import os

from pawl.snapshots.git import Repository


def has_commit_hook(repository: Repository) -> bool:
    path = repository.start("rev-parse", "--git-path", "hooks/pre-commit").output().rstrip("\n")
    return os.access(os.path.join(repository.root, path), os.X_OK)
