"""`pawl compact`."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from pawl.commands.console import Parser
from pawl.compact import process
from pawl.compact.store import CHUNK_BYTES, Store
from pawl.errors import REFUSED, CannotCheck, describe
from pawl.git.repository import Repository
from pawl.text.escape import printable, shortened, token

if TYPE_CHECKING:
    from typing import BinaryIO


def _parse(arguments: Sequence[str]) -> Namespace:
    parser = Parser(
        "pawl compact",
        "Turn a failed command, or a saved log of one, into one line per error.",
        usage="%(prog)s [--max-errors N] (-- COMMAND... | [FILE])",
        epilog="The exit status is the command's own. For a saved log it is 1.",
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: standard input")
    parser.add_argument("--max-errors", type=int, default=50, metavar="N", help="default: 50")
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options, unknown = parser.parse_known_args(arguments[:split])
    options.command = arguments[split + 1 :]
    if unknown:
        parser.error(f"unexpected '{unknown[0]}' (a command goes after `--`)")
    if options.max_errors < 1:
        parser.error("--max-errors must be at least 1")
    if options.command and options.file:
        parser.error("give a command or a file, not both")
    if not (options.command or options.file) and ("--" in arguments or sys.stdin.isatty()):
        parser.error("give a command after `--`, a file, or a log on standard input")
    return options


def _open(path: str | None) -> BinaryIO:
    try:
        return open(path, "rb") if path and path != "-" else sys.stdin.buffer
    except OSError as error:
        remedy = "name a saved log, or put `--` before a command"
        raise CannotCheck(f"cannot read {path}: {error.strerror}; {remedy}") from error


def _record(options: Namespace, repository: Repository | None) -> tuple[Store, int]:
    """The whole output, and the exit status."""
    if options.command:
        with closing(Store(repository)) as store:
            return store, process.run(options.command, store.fill)
    with _open(options.file) as file, closing(Store(repository)) as store:
        store.fill(iter(lambda: file.read(CHUNK_BYTES), b""))
    return store, REFUSED  # A log has no exit status, and no wording may pass for one.


def _success_lines(store: Store, command: Sequence[str]) -> list[str]:
    """The last line is where test runners say how much they ran."""
    from pawl.compact.clean import clean

    store.exchange(command, [])
    end = "".join(chunk.text for chunk in clean(store.chunks(last_bytes=4096)))
    last = end.strip().rpartition("\n")[2].strip(" =")
    return [f"Passed: {printable(shortened(last, 200))}" if last else "Passed."]


def _lines(
    store: Store, repository: Repository | None, options: Namespace, status: int
) -> list[str]:
    try:
        if status == 0:
            return _success_lines(store, options.command)
        from pawl.compact.project import ProjectFiles
        from pawl.compact.report import failure_lines

        return failure_lines(store, ProjectFiles(repository), options.command, options.max_errors)
    except Exception as error:  # Whatever goes wrong here, the command's verdict stands.
        problem = f"the output could not be read: {describe(error)}"
        return [token("ERR_FAILED", None, problem) if status else printable(f"Passed; {problem}")]


def _footer(store: Store, options: Namespace, status: int) -> str:
    kept = f"log, cut short ({store.problem}):" if store.problem else "full log:"
    return f"{process.describe_status(status)}; {kept}" if options.command else f"The {kept}"


def main(arguments: Sequence[str]) -> int:
    options = _parse(arguments)
    repository = None
    with suppress(CannotCheck):
        repository = Repository()
    store, status = _record(options, repository)
    lines = _lines(store, repository, options, status)
    try:
        print(*lines, _footer(store, options, status), store.path, sep="\n", flush=True)
    except OSError:  # Nobody is reading, and the status must still arrive.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return process.end_like(status)
