"""Other explanations for a name that the definitions lack.

Some search the whole repository, so they are asked only about claims that would be refused.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from pawl.checks.doc_symbols.claims import Claim
from pawl.checks.doc_symbols.go_file import read_imports
from pawl.checks.doc_symbols.go_standard import STANDARD_PACKAGES
from pawl.checks.doc_symbols.paths import PYTHON, is_fixture
from pawl.checks.doc_symbols.symbols import Exists, Missing, Unknown
from pawl.checks.doc_symbols.table import SymbolTable
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text import syntax
from pawl.text.lines import MARKDOWN_ENDINGS
from pawl.text.paths import name_of

if TYPE_CHECKING:
    from tree_sitter import Node

Doubts = Iterator[tuple[Claim, str]]

_PROSE = (*MARKDOWN_ENDINGS, ".rst", ".txt", ".html", ".ipynb")
# Endings of files and hosts that `identify` does not list.
_ENDINGS = (
    "ai bak bin com conf dat db deb dev dll dylib env io lock log net org pid pkl pth pyc rpm"
    " service so sock sqlite sqlite3 tmp Dockerfile"
)
_STRING = rb"""(?<!["'])["'`]([\w.\x80-\xff]+)(?:["'`=]|(?<=\.)[{%])"""
_SELECTOR = rb"\b(?=(\w+\.[A-Z]\w*))"
_INSTANCE = rb"(?m)^[ \t>]*(\w+)(?:: [\w.]+)? = (?:\w+\.)*(?:[A-Z]|create_)\w*\("
# What an import of a package holds: the end of its path, or its alias.
_IMPORTS = ('{}"', "{}/v", "/{}.", '{}-go"', '{} "')


def doubts(table: SymbolTable, claims: Iterable[Claim]) -> dict[Claim, Unknown]:
    """The claims that may be right after all, each with the reason."""
    found: dict[Claim, Unknown] = {}
    left = list(claims)
    rules = (_standard, _file_names, _strings, _go_variables, _python_variables, _moved_out)
    for rule in (*rules, _namesakes):  # The costliest comes last.
        found |= {claim: Unknown(reason) for claim, reason in rule(table, left)}
        left = [claim for claim in left if claim not in found]
    return found


def _absent(table: SymbolTable, claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if not isinstance(table.resolve(claim), Exists)]


def _standard(table: SymbolTable, claims: list[Claim]) -> Doubts:
    for claim in claims:
        if claim.language == "go" and claim.package in STANDARD_PACKAGES:
            yield claim, f"{claim.package} is also a standard package"


def _file_names(table: SymbolTable, claims: list[Claim]) -> Doubts:
    from identify.extensions import EXTENSIONS

    endings = {*EXTENSIONS, *_ENDINGS.split()}
    files = {name_of(path) for path in table.snapshot.paths()}
    for claim in _absent(table, claims):
        is_file = claim.name.rpartition(".")[2] in endings or claim.name in files
        if is_file and not (claim.in_fence or claim.call):
            yield claim, "no such symbol is defined, but it may name a file"


def _strings(table: SymbolTable, claims: list[Claim]) -> Doubts:
    """Loggers, metrics and settings have dotted names too."""
    absent = _absent(table, claims)
    names = {claim.name for claim in absent}
    paths = [path for path in _holders(table, names) if not path.lower().endswith(_PROSE)]
    held: dict[str, str] = {}
    for path in paths:
        source = _source(table, path)
        for found in re.finditer(_STRING, source):
            parts = found[1].decode().split(".", 20)
            wanted = names & {".".join(parts[: n + 1]) for n in range(len(parts))} - held.keys()
            is_markup = found[0].startswith(b"`") and path.endswith(PYTHON)
            if wanted and not is_markup and not _in_comment(path, source, found.start()):
                held |= dict.fromkeys(wanted, path)
    yield from ((c, f"{held[c.name]} holds it as a string") for c in absent if c.name in held)


def _namesakes(table: SymbolTable, claims: list[Claim]) -> Doubts:
    """The code imports someone else's package under the same name."""
    claims = [claim for claim in claims if claim.language == "go" and not claim.origin]
    packages = {claim.package for claim in claims}
    words = {form.format(package) for package in packages for form in _IMPORTS}
    files = _imports(table, _holders(table, words, "*.go"))
    imports = {one for listed in files.values() for one in listed}
    others = {
        name: origin
        for name, origin in sorted(imports)
        if name in packages and not table.go.folders(name, origin)
    }
    for claim in claims:
        if claim.package in others:
            yield claim, f"{claim.package} is also the name of {others[claim.package]}"


def _go_variables(table: SymbolTable, claims: list[Claim]) -> Doubts:
    """Code that says `db.Ping` and imports no `db` has a variable of that name."""
    claims = [claim for claim in _absent(table, claims) if claim.language == "go"]
    names = {claim.name for claim in claims if not claim.origin}
    users = {}
    for path, imports in _imports(table, _holders(table, names)).items():
        source, imported = _source(table, path), dict(imports)
        for found in re.finditer(_SELECTOR, source):
            name = found[1].decode()
            if name in names and name not in users and name.partition(".")[0] not in imported:
                node = _tree("go", source).descendant_for_byte_range(*found.span(1))
                if node and node.type == "selector_expression":
                    users[name] = path
    for claim in claims:
        if claim.name in users:
            yield claim, f"{claim.package} is also a variable in {users[claim.name]}"


def _python_variables(table: SymbolTable, claims: list[Claim]) -> Doubts:
    """After `app = FastAPI()`, the span `app.mount()` is not about the package `app`."""
    claims = [
        claim
        for claim in claims
        if claim.language == "python"
        and not claim.in_fence
        and isinstance(answer := table.resolve(claim), Missing)
        and answer.name.count(".") == 1
    ]
    words = {claim.package + after for claim in claims for after in (" = ", ": ")}
    makers = {
        name.decode(): path
        for path in _holders(table, words, "*.py", "*.md", "*.mdx")
        for name in re.findall(_INSTANCE, _source(table, path))
    }
    for claim in claims:
        if claim.package in makers:
            yield claim, f"{claim.package} is also a variable in {makers[claim.package]}"


def _moved_out(table: SymbolTable, claims: list[Claim]) -> Doubts:
    """A deleted Python package may live on as a dependency, or as a single module."""
    claims = [claim for claim in claims if claim.language == "python" and not table.resolve(claim)]
    for package in {claim.package for claim in claims}:
        statement = rf"(?m)^\s*(?:from|import) {package}\b".encode()
        holders = _holders(table, [f"from {package}", f"import {package}"], "*.py")
        is_imported = any(re.search(statement, _source(table, path)) for path in holders)
        if is_imported or table.snapshot.existing([f"{package}.py", f"src/{package}.py"]):
            yield from ((c, f"{package} is still in use") for c in claims if c.package == package)


def _holders(table: SymbolTable, words: Collection[str], *pathspecs: str) -> list[str]:
    """The files that hold any of the words, and perhaps a few more."""
    if not words:
        return []
    run, snapshot = table.run, table.snapshot
    found = _search(run.target, frozenset(words), pathspecs)
    if snapshot is not run.target:  # A commit is slow to search, and differs only where changed.
        found = found.union(run.changed or ())
    return sorted(p for p in snapshot.existing(found) if not (is_fixture(p) or run.is_excluded(p)))


@lru_cache(maxsize=8)
def _search(snapshot: Snapshot, words: frozenset[str], pathspecs: tuple[str, ...]) -> set[str]:
    return snapshot.search(words, pathspecs)


def _imports(table: SymbolTable, holders: list[str]) -> dict[str, list[tuple[str, str]]]:
    paths = [path for path in holders if path.endswith(".go")]
    return table.run.read_files(table.snapshot, paths, read_imports, cache_as="go imports")


def _source(table: SymbolTable, path: str) -> bytes:
    try:
        return table.snapshot.text(path).encode()
    except CannotCheck:  # What is too large to read is data, not source.
        return b""


@lru_cache(maxsize=1)
def _tree(language: str, source: bytes) -> Node:
    return syntax.parse(language, source)


def _in_comment(path: str, source: bytes, offset: int) -> bool:
    language = syntax.grammar_for(path)
    return bool(language and syntax.comment_at(_tree(language, source), offset))
