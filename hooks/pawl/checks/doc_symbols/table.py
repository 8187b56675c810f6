"""The repository's symbols in one snapshot. The hook and `pawl lookup` both ask here."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from pawl.checks.doc_symbols.document import Reference
from pawl.checks.doc_symbols.go_names import STANDARD_PACKAGES, GoNames, imports_by_name
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import PYTHON, is_prose
from pawl.checks.doc_symbols.python_names import PythonNames
from pawl.checks.doc_symbols.symbols import Answer, Exists, Missing, Unknown
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text import syntax
from pawl.text.paths import name_of
from pawl.text.roles import is_foreign

Reasons = Iterator[tuple[Reference, str]]

# Endings of files and hosts that `identify` does not list.
_ENDINGS = (
    "ai bak bin com conf dat db deb dev dll dylib env io lock log net org pid pkl pth pyc rpm"
    " service so sock sqlite sqlite3 tmp Dockerfile"
)
_STRING = rb"""(?<!["'])["'`]([\w.\x80-\xff]+)(?:["'`=]|(?<=\.)[{%])"""
_SELECTOR = rb"\b(?=(\w+\.[A-Z]\w*))"
_INSTANCE = r"(?m)^[ \t>]*(\w+)(?:: [\w.]+)? = (?:\w+\.)*(?:[A-Z]|create_)\w*\("
# What an import of a package holds: the end of its path, or its alias.
_IMPORTS = ('{}"', "{}/v", "/{}.", '{}-go"', '{} "')


class SymbolTable:
    def __init__(self, run: Run[Options], snapshot: Snapshot) -> None:
        self.run = run
        self.snapshot = snapshot
        self._answers: dict[tuple[str, str, str], Answer] = {}

    @cached_property
    def python(self) -> PythonNames:
        return PythonNames(self.run, self.snapshot)

    @cached_property
    def go(self) -> GoNames:
        return GoNames(self.run, self.snapshot)

    def resolve(self, reference: Reference) -> Answer:
        """What the definitions say. Before a refusal, ask `exemptions` as well."""
        nearby = reference.origins_nearby
        if nearby and not all(self.go.folders(reference.package, origin) for origin in nearby):
            return None
        key = (reference.language, reference.name, reference.origin)
        if key not in self._answers:
            if reference.language == "go":
                self._answers[key] = self.go.resolve(reference.name, reference.origin)
            else:
                self._answers[key] = self.python.resolve(reference.name)
        return self._answers[key]

    def holders(self, words: Collection[str], *pathspecs: str) -> list[str]:
        """The repository's own files that hold any of the words, and perhaps a few more."""
        if not words:
            return []
        found = self.run.target.search(words, pathspecs)
        if self.snapshot is not self.run.target:
            found.update(self.run.changed or ())  # Cheaper than searching a commit.
        paths = self.snapshot.existing(sorted(found))
        return [path for path in paths if not (is_foreign(path) or self.run.is_excluded(path))]

    def text(self, path: str) -> str:
        try:
            return self.snapshot.text(path)
        except CannotCheck:  # What is too large to read is data, not source.
            return ""


def table_of(run: Run[Options], snapshot: Snapshot) -> SymbolTable:
    """Judging one side asks about the others too, so each table is built once."""
    return run.shared(_tables)[snapshot]


def _tables(run: Run[Options]) -> dict[Snapshot, SymbolTable]:
    snapshots = (run.target, *run.bases, run.scope.ancestor)
    return {one: SymbolTable(run, one) for one in snapshots if one is not None}


# Other explanations for a name that the definitions lack


def exemptions(table: SymbolTable, references: Iterable[Reference]) -> dict[Reference, Unknown]:
    """The references that may be right after all, each with the reason.

    Some rules search the whole repository, so ask only about references that would be refused.
    """
    exempt: dict[Reference, Unknown] = {}
    left = list(references)
    cheapest_first = (
        _standard_packages,
        _file_names,
        _strings,
        _go_variables,
        _python_variables,
        _moved_out,
        _imported_namesakes,
    )
    for rule in cheapest_first:
        for reference, reason in rule(table, left):
            exempt[reference] = Unknown(reason)
        left = [reference for reference in left if reference not in exempt]
    return exempt


def _absent(table: SymbolTable, references: list[Reference]) -> list[Reference]:
    return [one for one in references if not isinstance(table.resolve(one), Exists)]


def _standard_packages(table: SymbolTable, references: list[Reference]) -> Reasons:
    for one in references:
        if one.language == "go" and one.package in STANDARD_PACKAGES:
            yield one, f"{one.package} is also a standard package"


def _file_names(table: SymbolTable, references: list[Reference]) -> Reasons:
    from identify.extensions import EXTENSIONS

    endings = {*EXTENSIONS, *_ENDINGS.split()}
    files = {name_of(path) for path in table.snapshot.paths()}
    for one in _absent(table, references):
        is_file = one.parts[-1] in endings or one.name in files
        if is_file and not (one.in_fence or one.arguments):
            yield one, "no such symbol is defined, but it may name a file"


def _strings(table: SymbolTable, references: list[Reference]) -> Reasons:
    """Loggers, metrics and settings have dotted names too."""
    absent = _absent(table, references)
    wanted = {one.name for one in absent}
    holder_of: dict[str, str] = {}
    for path in table.holders(wanted):
        if wanted and not is_prose(path):
            held = _held_as_strings(path, table.text(path).encode(), wanted)
            holder_of |= dict.fromkeys(held, path)
            wanted -= held
    for one in absent:
        if one.name in holder_of:
            yield one, f"{holder_of[one.name]} holds it as a string"


def _held_as_strings(path: str, source: bytes, names: set[str]) -> set[str]:
    """Those of `names` that a string in the file starts with, outside its comments."""
    language = syntax.grammar_for(path)
    root = None
    held = set()
    for string in re.finditer(_STRING, source):
        parts = string[1].decode().split(".", 20)
        found = names & {".".join(parts[: count + 1]) for count in range(len(parts))}
        is_markup = string[0].startswith(b"`") and path.endswith(PYTHON)
        if not found or is_markup:
            continue
        if language and root is None:
            root = syntax.parse(language, source)
        if not (root and syntax.comment_at(root, string.start())):
            held |= found
    return held


def _go_variables(table: SymbolTable, references: list[Reference]) -> Reasons:
    """Code that says `db.Ping` and imports no `db` has a variable of that name."""
    absent = [one for one in _absent(table, references) if one.language == "go"]
    wanted = {one.name for one in absent if not one.origin}
    user_of: dict[str, str] = {}
    for path in table.holders(wanted):
        if path.endswith(".go"):
            used = _selected_from_variables(table.text(path), wanted)
            user_of |= dict.fromkeys(used, path)
            wanted -= used
    for one in absent:
        if one.name in user_of:
            yield one, f"{one.package} is also a variable in {user_of[one.name]}"


def _selected_from_variables(text: str, names: set[str]) -> set[str]:
    imported = imports_by_name(text)
    source = text.encode()
    root = None
    selected = set()
    for selector in re.finditer(_SELECTOR, source):
        name = selector[1].decode()
        if name in names and name.partition(".")[0] not in imported:
            root = root or syntax.parse("go", source)
            node = root.descendant_for_byte_range(*selector.span(1))
            if node and node.type == "selector_expression":
                selected.add(name)
    return selected


def _python_variables(table: SymbolTable, references: list[Reference]) -> Reasons:
    """After `app = FastAPI()`, the span `app.mount()` is not about the package `app`."""
    attributes = []
    for one in references:
        answer = table.resolve(one)
        is_attribute = isinstance(answer, Missing) and answer.name.count(".") == 1
        if is_attribute and one.language == "python" and not one.in_fence:
            attributes.append(one)
    words = {one.package + after for one in attributes for after in (" = ", ": ")}
    maker_of: dict[str, str] = {}
    for path in table.holders(words, "*.py", "*.md", "*.mdx"):
        maker_of |= dict.fromkeys(re.findall(_INSTANCE, table.text(path)), path)
    for one in attributes:
        if one.package in maker_of:
            yield one, f"{one.package} is also a variable in {maker_of[one.package]}"


def _moved_out(table: SymbolTable, references: list[Reference]) -> Reasons:
    gone = [one for one in references if one.language == "python" and not table.resolve(one)]
    packages = {one.package for one in gone}
    in_use = {package for package in packages if is_still_in_use(table, package)}
    for one in gone:
        if one.package in in_use:
            yield one, f"{one.package} is still in use"


def is_still_in_use(table: SymbolTable, package: str) -> bool:
    """Whether a deleted Python package lives on as a dependency, or as a single module."""
    statement = rf"(?m)^[ \t]*(?:from|import) {re.escape(package)}\b"
    importers = table.holders([f"from {package}", f"import {package}"], "*.py")
    if any(re.search(statement, table.text(path)) for path in importers):
        return True
    return bool(table.snapshot.existing([f"{package}.py", f"src/{package}.py"]))


def _imported_namesakes(table: SymbolTable, references: list[Reference]) -> Reasons:
    """The code imports someone else's Go package under the same name."""
    unimported = [one for one in references if one.language == "go" and not one.origin]
    packages = {one.package for one in unimported}
    words = {form.format(package) for package in packages for form in _IMPORTS}
    namesakes = {}
    for path in table.holders(words, "*.go"):
        for name, origin in imports_by_name(table.text(path)).items():
            if name in packages and not table.go.folders(name, origin):
                namesakes[name] = origin
    for one in unimported:
        if one.package in namesakes:
            yield one, f"{one.package} is also the name of {namesakes[one.package]}"
