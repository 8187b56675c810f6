"""The argument parser that every command uses, and the line that it prints on failure."""

from __future__ import annotations

import argparse
import sys
from typing import Any, NoReturn

from pawl.errors import CannotCheck


class Parser(argparse.ArgumentParser):
    """Reports a bad argument as any other reason for exit 2 is reported."""

    def __init__(self, prog: str, description: str | None = None, **options: Any) -> None:
        super().__init__(prog, description=description, allow_abbrev=False, **options)

    def add_commands(self, **summaries: str) -> list[Parser]:
        """A parser for each subcommand. One must be given, and its name becomes `command`."""
        names = f"{{{','.join(summaries)}}}"
        commands = self.add_subparsers(dest="command", required=True, metavar=names)
        return [
            commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
            for name, summary in summaries.items()
        ]

    def error(self, message: str) -> NoReturn:
        raise CannotCheck(f"{message}; see `{self.prog} --help`")


def complain(message: str) -> None:
    from pawl.text.escape import printable

    print(f"pawl: {printable(message)}", file=sys.stderr, flush=True)
