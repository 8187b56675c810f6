"""How an agent's hook finds pawl, which for most people is only in a hook runner's cache.

Every check imports this module, so it imports nothing that is not loaded already.
"""

import os
import sys

# It is kept under .git, where no commit can put a file.
_RECORD = "python"
#: What a hook runs when pawl is on the PATH.
PLAIN_COMMAND = "pawl agent"

_STEPS = (
    # Go to the root of the working tree. Asking git would be slower, and would take a committed
    # folder that looks like a bare repository for the real one.
    'cd "${CLAUDE_PROJECT_DIR:-.}"',
    "until [ -e .git ] || [ . -ef .. ]; do cd -P .. || break; done",
    # In a linked worktree, .git is a file that names MAIN/.git/worktrees/NAME.
    "pawl_dir=.git pawl_python=",
    "[ -f .git ] && read -r _ pawl_dir <.git",
    f'read -r pawl_python 2>/dev/null <"${{pawl_dir%/worktrees/*}}/pawl/{_RECORD}"',
    # -E and -P keep the working tree out of Python's import path.
    f'[ -x "$pawl_python" ] && "$pawl_python" -EP -m {PLAIN_COMMAND} || {PLAIN_COMMAND}',
)


def hook_command(answer_without_pawl: str) -> str:
    """One line that runs the recorded copy, or else the one on the PATH, and always exits 0."""
    escaped = answer_without_pawl.replace('"', '\\"')
    script = f'{"; ".join(_STEPS)} || echo "{escaped}"'
    # Only PowerShell gets past `exec`. The trap hides its complaints about missing commands.
    return f"exec /bin/sh -c '{script}'; trap {{continue}}; {PLAIN_COMMAND}; exit 0"


def record_this_copy(state_dir: str) -> None:
    """Notes which Python runs pawl in this repository. Every check calls it, so it stays cheap."""
    path = os.path.join(state_dir, _RECORD)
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
        with open(os.path.join(state_dir, _RECORD), "rb") as file:
            return os.fsdecode(file.read()).removesuffix("\n")
    except OSError:
        return ""
