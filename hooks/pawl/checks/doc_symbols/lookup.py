"""Answers a question about one name, which unlike a claim may be bare or in either language."""

from __future__ import annotations

import re

from pawl.checks.doc_symbols.claims import Claim
from pawl.checks.doc_symbols.doubts import doubts
from pawl.checks.doc_symbols.go_file import read_go_files
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import is_fixture
from pawl.checks.doc_symbols.python_module import read_modules
from pawl.checks.doc_symbols.symbols import Exists, Missing, Symbol, Unknown
from pawl.checks.doc_symbols.table import SymbolTable
from pawl.core.run import Run

# As people paste it: in backticks, with arguments, or after a Go import path.
_QUESTION = r"[`*&@\s]*([\w./-]+/)?(\w+(?:\.\w+)*)(?:\(.*\))?[`\s]*"


def look_up(run: Run[Options], question: str) -> Exists | Missing | Unknown:
    asked = re.fullmatch(_QUESTION, question.replace(":", "."))
    if not asked:
        return Unknown("it is not a dotted name")
    name, table = asked[2], SymbolTable(run, run.target)
    origin = asked[1] + name.partition(".")[0] if asked[1] else ""
    claims = [Claim("go", name, origin=origin)]
    if not origin:
        claims.append(Claim("python", name))
    answers = {claim: answer for claim in claims if (answer := table.resolve(claim))}
    answers |= doubts(table, [c for c, answer in answers.items() if isinstance(answer, Missing)])
    for kind in (Exists, Unknown, Missing):
        for answer in answers.values():
            if isinstance(answer, kind):
                return answer
    if not origin and (symbols := _definitions(run, name)):
        return Exists(symbols)
    return Unknown("it does not start with one of the repository's Python or Go packages")


def _definitions(run: Run[Options], name: str) -> list[Symbol]:
    """Whatever defines a name such as `book` or `Client.get`, in any package."""
    scope, _, last = name.rpartition(".")
    holders = run.target.search([last], ["*.py", "*.pyi", "*.go"])
    paths = sorted(path for path in holders if not is_fixture(path))
    go = [path for path in paths if path.endswith(".go")]
    read = {path: module.scopes for path, module in read_modules(run, run.target, paths).items()}
    read |= {path: scopes for path, (scopes, _) in read_go_files(run, run.target, go).items()}
    symbols = [
        Symbol(path, name, *entry)
        for path, scopes in read.items()
        for entry in scopes.get(scope, {}).get(last, ())
    ]
    return [symbol for symbol in symbols if symbol.kind != "import"]
