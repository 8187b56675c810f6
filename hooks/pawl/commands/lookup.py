"""`pawl lookup NAME`: whether a Python or Go symbol exists in the working tree."""

from __future__ import annotations

from collections.abc import Sequence

from pawl.checks import CHECKS
from pawl.checks.doc_symbols.lookup import look_up
from pawl.checks.doc_symbols.symbols import Exists, Missing, Unknown
from pawl.commands.console import Parser
from pawl.core.run import working_run
from pawl.errors import COULD_NOT_CHECK, PASSED, REFUSED, CannotCheck
from pawl.git.repository import Repository
from pawl.text.escape import printable


def main(arguments: Sequence[str]) -> int:
    parser = Parser("pawl lookup", "Say whether a Python or Go symbol exists, and where.")
    parser.add_argument("name", metavar="NAME", help="such as ferry.booking.book or dbread.Open")
    name = parser.parse_args(arguments).name
    try:
        answer = look_up(working_run("doc-symbols", Repository(), CHECKS), name)
    except CannotCheck as error:
        answer = Unknown(str(error))
    if isinstance(answer, Exists):
        symbols = dict.fromkeys(filter(None, (*answer.symbols, answer.callee)))
        code, lines = PASSED, [f"{symbol.place}: {symbol.signature}" for symbol in symbols]
    elif isinstance(answer, Missing):
        code, lines = REFUSED, [f"{answer.name} does not exist; {answer.nearest()}"]
    else:
        verdict = f"{name}: could not determine, do not infer: {answer.reason}"
        code, lines = COULD_NOT_CHECK, [verdict]
    print("\n".join(map(printable, lines)))
    return code
