"""`pawl agent`.

Agents read exit codes in opposite ways: 1 lets a write through in most, and 2 can hold a finish
for ever. So this command always exits 0, and says everything in the agent's own JSON.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedIOBase
from typing import cast

from pawl.agent.guard import guard
from pawl.agent.protocols import Answer, dialect_of, event_of, read_payload
from pawl.errors import PASSED, describe
from pawl.text.escape import printable, shortened

_USAGE = """\
usage: pawl agent

Answer one hook event of a coding agent. The event is JSON on standard input, and the
answer is in that agent's dialect. The exit code is always 0.

The agent runs this command. Install it with `pawl init --agent NAME`.
"""


def main(arguments: Sequence[str]) -> int:
    try:
        if {"-h", "--help"} & set(arguments) or sys.stdin is None or sys.stdin.isatty():
            sys.stdout.write(_USAGE)
        else:
            _answer(arguments)
        sys.stdout.flush()
    except Exception as error:
        # With no event there is no dialect. Every agent goes on when standard output is empty.
        with suppress(OSError):
            print(_failure(error), file=sys.stderr, flush=True)
    return PASSED


def _answer(arguments: Sequence[str]) -> None:
    payload = read_payload(cast(BufferedIOBase, sys.stdin.buffer))
    dialect = dialect_of(payload)
    event = event_of(payload)
    try:
        reason, notice = guard(event)
    except Exception as error:  # Denying or holding could not be cured by the agent.
        reason, notice = "", _failure(error)
    if arguments:
        ignored = _line(f"`pawl agent` takes no arguments, and ignored {' '.join(arguments)}")
        notice = f"{notice}\n{ignored}".lstrip()
    answer = dialect.translate(event.kind, Answer(reason, notice))
    if answer is not None:
        print(json.dumps(answer))
    if notice and not dialect.shows_notices:
        print(notice, file=sys.stderr, flush=True)


def _failure(error: Exception) -> str:
    return _line(f"the agent guard checked nothing: {describe(error)}")


def _line(message: str) -> str:
    return f"pawl: {shortened(printable(message), 400)}"
