"""What git will run at a commit."""

import os
import re

from pawl.git.repository import Repository
from pawl.system.files import read_if_present
from pawl.text.lines import decode

_MANAGERS_FILES = (".husky/pre-commit", "lefthook.yml", ".lefthook.yml", "lefthook.yaml")


def commit_hook(repository: Repository) -> str:
    """The text of the pre-commit hook, and of what Husky or lefthook would have it run."""
    path = repository.start("rev-parse", "--git-path", "hooks/pre-commit").output().rstrip("\n")
    if not os.access(os.path.join(repository.root, path), os.X_OK):
        return ""
    scripts = (os.path.join(repository.root, name) for name in (path, *_MANAGERS_FILES))
    return re.sub(r"(?m)^\s*#.*", "", "\n".join(decode(read_if_present(s)) for s in scripts))


def starts_runner(hook: str) -> bool:
    return re.search(r"\bhook-impl\b|\b(?:pre.commit|prek) run\b", hook) is not None
