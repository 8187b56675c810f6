"""Answers a question about one name, which unlike a claim may be bare or in either language."""

from __future__ import annotations

import re

from pawl.checks.doc_symbols.go_file import read_go_file
from pawl.checks.doc_symbols.places import PYTHON, is_fixture
from pawl.checks.doc_symbols.python_module import read_module
from pawl.checks.doc_symbols.symbols import Exists, Missing, Symbol, Unknown
from pawl.checks.doc_symbols.table import Table
from pawl.checks.job import Job

# As people paste it: in backticks, with arguments, or after a Go import path.
_QUESTION = r"[`*&@\s]*([\w./-]+/)?(\w+(?:\.\w+)*)(?:\(.*\))?[`\s]*"


def look_up(job: Job, question: str) -> Exists | Missing | Unknown:
    asked = re.fullmatch(_QUESTION, question.replace(":", "."))
    if not asked:
        return Unknown("it is not a dotted name")
    name, table = asked[2], Table(job, job.target)
    origin = asked[1] + name.partition(".")[0] if asked[1] else ""
    python = None if origin else table.resolve("python", name)
    go = table.resolve("go", name, origin)
    for kind in (Exists, Unknown):
        for answer in (python, go):
            if isinstance(answer, kind):
                return answer
    if missing := python or go:
        if table.is_file_name(name):
            return Unknown("no such symbol is defined, but it may name a file")
        doubts = table.strings([name]) | table.namesakes([name] if go and not origin else [])
        return doubts.get(name, missing)
    if not origin and (symbols := _definitions(job, name)):
        return Exists(symbols)
    return Unknown("it does not start with one of the repository's Python or Go packages")


def _definitions(job: Job, name: str) -> list[Symbol]:
    """Whatever defines a name such as `book` or `Client.get`, in any package."""
    scope, _, last = name.rpartition(".")
    holders = job.target.search([last], ["*.py", "*.pyi", "*.go"])
    paths = sorted(path for path in holders if not (job.excluded(path) or is_fixture(path)))
    python = [path for path in paths if path.endswith(PYTHON)]
    go = [path for path in paths if path.endswith(".go")]
    read = job.scan(job.target, python, read_module, cache_as="python")
    read |= job.scan(job.target, go, read_go_file, cache_as="go")
    symbols = [
        Symbol(path, name, *entry)
        for path, (scopes, *_) in read.items()
        for entry in scopes.get(scope, {}).get(last, ())
    ]
    return [symbol for symbol in symbols if symbol.kind != "import"]
