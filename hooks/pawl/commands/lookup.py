"""`pawl lookup NAME`: whether a Python or Go symbol exists in the working tree."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pawl.checks import CHECKS
from pawl.checks.doc_symbols.document import Reference
from pawl.checks.doc_symbols.go_names import read_go_files
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.python_module import read_modules
from pawl.checks.doc_symbols.symbols import Exists, Missing, Symbol, Unknown
from pawl.checks.doc_symbols.table import SymbolTable, exemptions
from pawl.commands.console import Parser
from pawl.core.run import Run, working_run
from pawl.errors import COULD_NOT_CHECK, PASSED, REFUSED, CannotCheck
from pawl.git.repository import Repository
from pawl.text.escape import printable

# As people paste it: in backticks, with arguments, or after a Go import path.
_QUESTION = r"[`*&@\s]*([\w./-]+/)?(\w+(?:\.\w+)*)(?:\(.*\))?[`\s]*"


def main(arguments: Sequence[str]) -> int:
    parser = Parser("pawl lookup", "Say whether a Python or Go symbol exists, and where.")
    parser.add_argument("name", metavar="NAME", help="such as ferry.booking.book or dbread.Open")
    name = parser.parse_args(arguments).name
    try:
        answer = _look_up(working_run("doc-symbols", Repository(), CHECKS), name)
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


def _look_up(run: Run[Options], question: str) -> Exists | Missing | Unknown:
    """Unlike a reference in a document, the name may be bare, or in either language."""
    asked = re.fullmatch(_QUESTION, question.replace(":", "."))
    if not asked:
        return Unknown("it is not a dotted name")
    import_folder, name = asked.groups()
    if import_folder:
        references = [Reference("go", name, origin=import_folder + name.partition(".")[0])]
    else:
        references = [Reference("go", name), Reference("python", name)]
    table = SymbolTable(run, run.target)
    answers = {reference: table.resolve(reference) for reference in references}
    missing = [one for one in references if isinstance(answers[one], Missing)]
    answers.update(exemptions(table, missing))
    for kind in (Exists, Unknown, Missing):
        for answer in answers.values():
            if isinstance(answer, kind):
                return answer
    if not import_folder and (symbols := _definitions(table, name)):
        return Exists(symbols)
    return Unknown("it does not start with one of the repository's Python or Go packages")


def _definitions(table: SymbolTable, name: str) -> list[Symbol]:
    """Whatever defines a name such as `book` or `Client.get`, in any package."""
    scope, _, last = name.rpartition(".")
    paths = table.holders([last], "*.py", "*.pyi", "*.go")
    modules = read_modules(table.run, table.snapshot, paths)
    go_files = read_go_files(table.run, table.snapshot, [p for p in paths if p.endswith(".go")])
    symbols = []
    for path, file in (modules | go_files).items():
        for symbol in file.scopes.get(scope, {}).get(last, ()):
            if symbol.kind != "import":
                symbols.append(symbol._replace(path=path))
    return symbols
