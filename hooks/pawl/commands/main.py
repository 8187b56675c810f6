"""Picks the command, and turns whatever goes wrong into one line and exit 2."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import pawl
from pawl.checks import CHECKS
from pawl.errors import COULD_NOT_CHECK, PASSED, CannotCheck, describe

# The command `name` is `main(arguments)` in the module `pawl.commands.name`.
COMMANDS = {
    "check": "Run the four main checks, and any others in the settings",
    "replay": "Show what the checks would have refused in recent commits",
    "init": "Add the hooks to .pre-commit-config.yaml, or guard a coding agent",
    "status": "Show what is really enforced here",
    "anchors": "Index error messages; draft and review troubleshooting rows",
    "coverage": "Show coverage floors, or raise them to a report",
    "lookup": "Say whether a Python or Go symbol exists",
    "agent": "Answer a coding agent's hook event",
    "stats": "Show which checks fire, and what recurs",
    "compact": "Turn a failed command into one line per error",
}


def _usage() -> str:
    commands = "".join(f"  {name:<18}{about}\n" for name, about in COMMANDS.items())
    checks = "".join(f"  {name:<18}{about}\n" for name, (_, about) in CHECKS.items())
    return (
        f"usage: pawl COMMAND [OPTION...] [PATH...]\n\n{pawl.__doc__}\n\n"
        f"commands:\n{commands}\none check:\n{checks}\n"
        "Exit 0: passed. Exit 1: refused. Exit 2: could not check.\n"
        "`pawl COMMAND --help` lists a command's options; `pawl --version` gives the version.\n"
    )


def _dispatch(arguments: Sequence[str]) -> int:
    name = arguments[0] if arguments else ""
    if name in CHECKS:
        from pawl.commands import check

        return check.main(arguments[1:], name)
    if name in COMMANDS:
        return int(import_module(f"pawl.commands.{name}").main(arguments[1:]))
    if name in ("", "-h", "--help", "help", "--version"):
        sys.stdout.write(f"pawl {pawl.__version__}\n" if name == "--version" else _usage())
        return PASSED if name else COULD_NOT_CHECK
    from pawl.text.names import did_you_mean

    known = [*COMMANDS, *CHECKS, "coverage tighten", "coverage show"]
    raise CannotCheck(f"there is no command '{name}'; {did_you_mean(name, known)}")


def main(arguments: Sequence[str]) -> int:
    try:
        code = _dispatch(arguments)
        sys.stdout.flush()
    except SystemExit as stop:  # From --help.
        sys.stdout.flush()
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return COULD_NOT_CHECK
    except Exception as error:
        from pawl.commands.console import complain

        complain(describe(error))
        return COULD_NOT_CHECK
    return code


def run() -> None:
    """The console script."""
    # A run is short and makes few cycles, so frequent collection only costs time.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    code = main(sys.argv[1:])
    if "coverage" in sys.modules or "cProfile" in sys.modules:  # They report at exit.
        sys.exit(code)
    os._exit(code)  # Tearing the interpreter down would take a tenth of a typical run.
