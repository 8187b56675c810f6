"""A git repository of this working tree, for pre-commit to install from.

pre-commit installs only commits, and the demo and the tests should run the code as it stands.
"""

import shutil
import subprocess
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
FILES = (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE")


def make_source_repository(folder):
    """Returns the commit to install."""
    shutil.copytree(PROJECT / "hooks", folder / "hooks", ignore=shutil.ignore_patterns("*.pyc"))
    for name in FILES:
        shutil.copy(PROJECT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=pawl", "-c", "user.email=pawl@example.com"]
    for command in ("init -q", "add -A", "commit -q --no-verify --no-gpg-sign -m pawl"):
        subprocess.run([*git, *command.split()], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
