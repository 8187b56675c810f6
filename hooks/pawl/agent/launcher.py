"""How an agent's hook finds pawl, which for most people is only in a hook runner's cache."""

import os
import sys

# It is kept under .git, where no commit can put a file.
RECORD = "python"


def record_this_copy(state_dir: str) -> None:
    """Notes which Python runs pawl in this repository. Every check calls it, so it stays cheap."""
    path = os.path.join(state_dir, RECORD)
    if recorded_copy(state_dir) == sys.executable:
        return
    try:
        os.makedirs(state_dir, exist_ok=True)
        with open(path, "wb") as file:
            file.write(os.fsencode(f"{sys.executable}\n"))
    except OSError:
        pass  # A read-only repository can still be checked.


def recorded_copy(state_dir: str) -> str:
    """The Python that last ran a check here. Empty when none has."""
    try:
        with open(os.path.join(state_dir, RECORD), "rb") as file:
            return os.fsdecode(file.read()).removesuffix("\n")
    except OSError:
        return ""
