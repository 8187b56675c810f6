"""A Go file: its imports and declarations, and searches of its code."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from pawl.checks.go_test_context import syntax
from pawl.checks.go_test_context.code import Span, blanked, word_offsets
from pawl.checks.go_test_context.declaration import Assignment, Declaration
from pawl.checks.go_test_context.records import MAX_SEARCHES
from pawl.text import go

_PACKAGES = {
    "context": "context",
    "golang.org/x/net/context": "context",
    "testing": "testing",
    "github.com/stretchr/testify/suite": "suite",
}
_GINKGO_AND_ITS_FORKS = ("/ginkgo", "/ginkgo/v2")


def _package_of(import_path: str) -> str:
    """Which of the packages that matter here an import is, or ""."""
    if import_path.endswith(_GINKGO_AND_ITS_FORKS):
        return "ginkgo"
    return _PACKAGES.get(import_path, "")


def _headers(code: str) -> Iterator[re.Match[str]]:
    """The start of each top-level declaration."""
    depth = counted_to = 0
    for header in syntax.DECLARATION.finditer(code):
        if header["keyword"]:
            depth += code.count("{", counted_to, header.start())
            depth -= code.count("}", counted_to, header.start())
        # A named function starts afresh, whatever the one before it left unclosed.
        if header["name"] or depth <= 0:
            depth = 0
            yield header
        counted_to = header.start()


def _declarations(code: str) -> Iterator[Declaration]:
    start, name, receiver = 0, "", ""
    for header in _headers(code):
        yield Declaration(code[start : header.start()], start, name, receiver)
        start = header.start()
        receiver, name, _ = header.groups("")
    yield Declaration(code[start:] + "\n", start, name, receiver)


class GoFile:
    def __init__(self, text: str) -> None:
        self.text = text
        self.code = blanked(text)
        self.all_imports = go.imports(text)
        #: The imports of the packages that matter here: context, testing, suite and ginkgo.
        self.imports: dict[str, list[go.Import]] = {}
        #: What the file writes before each one's names: "testing.", an alias and a dot, or "".
        self.prefixes = defaultdict[str, list[str]](list)
        for one in self.all_imports:
            if package := _package_of(one.path):
                self.imports.setdefault(package, []).append(one)
                prefix = "" if one.alias == "." else f"{one.alias or package}."
                self.prefixes[package].append(prefix)
        #: The first holds the package clause and the imports.
        self.declarations = list(_declarations(self.code))
        self._starts = [declaration.start for declaration in self.declarations]
        self._searches = 0

    def declaration_at(self, offset: int) -> Declaration:
        return self.declarations[bisect_right(self._starts, offset) - 1]

    def holding(self, *words: str) -> list[Declaration]:
        """The declarations whose code holds any of the words."""
        found = []
        for word in words:
            offset = self.code.find(word)
            while offset >= 0:
                declaration = self.declaration_at(offset)
                found.append(declaration)
                offset = self.code.find(word, declaration.start + len(declaration.code))
        return list(dict.fromkeys(found))

    def matching(self, pattern: re.Pattern[str]) -> Iterator[tuple[Declaration, Span]]:
        """Each match and its declaration. One search of the file is quicker than one of each."""
        for match in pattern.finditer(self.code):
            declaration = self.declaration_at(match.start())
            start, end = match.span()
            yield declaration, Span(start - declaration.start, end - declaration.start)

    @cached_property
    def stores(self) -> dict[Declaration, list[Assignment]]:
        """The assignments that are not a `:=`, less those of an error or a constant."""
        found: dict[Declaration, list[Assignment]] = {}
        for declaration, _ in self.matching(syntax.KEEPING_CALL):
            if declaration not in found:
                found[declaration] = list(declaration.keeping_calls)
        for pattern in (syntax.EQUALS_SIGN, syntax.SEND):
            for declaration, operator in self.matching(pattern):
                store = declaration.assignment_at(operator.end)
                if not store or store.keyword in ("const", "type"):
                    continue
                if store.value_start == operator.end:  # And not an earlier one on the line.
                    found.setdefault(declaration, []).append(store)
        return found

    def mentions(self, name: str) -> Iterable[int]:
        """Each offset at which the code has the word `name`."""
        self._searches += 1
        if self._searches > MAX_SEARCHES:
            return self._words.get(name, ())
        return word_offsets(name, self.code)

    @cached_property
    def _words(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for word in re.finditer(r"[^\W\d]\w*", self.code):
            found.setdefault(word[0], []).append(word.start())
        return found

    @cached_property
    def imported_words(self) -> set[str]:
        """The words in its imports. Each imported package's name is among them."""
        imports = " ".join(f"{one.alias} {one.path}" for one in self.all_imports)
        return set(syntax.WORD.findall(imports))

    def member(self, written: str, package: str) -> str:
        """The name in `package` that a dotted name spells, or ""."""
        qualifier, dot, name = written.rpartition(".")
        return name if qualifier + dot in self.prefixes[package] else ""
