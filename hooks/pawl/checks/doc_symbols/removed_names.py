"""Names that documents use as code, and whose last definition the change removes."""

from __future__ import annotations

import builtins
import re
import sys
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from pawl.checks.doc_symbols.definitions import (
    Definition,
    absent_from_code,
    definitions_in,
    is_remark,
)
from pawl.checks.doc_symbols.go_names import STANDARD_PACKAGES
from pawl.checks.doc_symbols.mentions import Page, Region, pages_holding
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.references import MISSING
from pawl.checks.doc_symbols.table import is_still_in_use, table_of
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.text import roles, syntax
from pawl.text.languages import LANGUAGES, language_of
from pawl.text.names import nearest
from pawl.text.paths import folder_of, lineage, name_of, under

if TYPE_CHECKING:
    from tree_sitter import Node

_ADVICE = "Use the new name in the document, drop the mention, or keep the old name as an alias."

# A word that is not part of a path, a flag or a pattern, and is not a string.
_WORD = re.compile(rb"""(?<![\w\x80-\xff/"'-])[\w\x80-\xff]++(?![/"'*]|-(?!>))""")
_RECEIVER = re.compile(r"(?:\b(\w+)(?:\([^()]*\))?|[)\]]|(?<![\w.]))(?:\??\.|::|->)\Z")
# How a snippet gives a name its meaning. A definition has no source but the page itself.
_BINDINGS = (
    r"(?m)^[ \t>.]*+from (?P<source>[\w.]+) import (?P<names>\([\w\s,]*\)|.*)",
    r"(?m)^[ \t>.]*+import (?=(?P<source>[\w.]+))(?P<names>[\w. ]+)$",
    r"(?m)^[ \t>.]*+(?:const |let (?:mut )?|var )?(?P<names>\w+(?:, \w+)*)"
    r"(?:: [\w.]+)? :?= (?P<source>.*)",
    r"(?m)^[ \t>.]*+(?:async )?with (?P<source>.*) as (?P<names>\w+):",
    r"\b(?:def|class|func|function|fn|type|interface) (?:\([^()]*\) )?(?P<names>\w+)(?P<source>)",
    r"(?m)^[ \t]*+(?:async )?(?P<names>\w+)\([^()]*\) \{$(?P<source>)",
)
_SAYS_IT_IS_CODE = r"(?i)\b(?:function|method|helper|call|class|constant|decorator)(?:s|es|ing)?\b"
_STANDARD_MODULES = {"go": STANDARD_PACKAGES, "python": sys.stdlib_module_names}
_SAME_LANGUAGE = {
    "golang": "go",
    "pycon": "python",
    "python3": "python",
    "tsx": "javascript",
    "typescript": "javascript",
}


def findings(run: Run[Options], lost: dict[str, set[str]]) -> Iterator[Finding]:
    """`lost` holds the words that each changed file may define no more."""
    words = set().union(*lost.values())
    pages = [(page, words & page.words) for page in pages_holding(run, words)]
    mentioned = {word for _, held in pages for word in held}
    changed = [path for path in lost if lost[path] & mentioned]
    before = definitions_in(run, run.base, changed)
    removed: dict[str, list[Definition]] = {}
    for definition in before:
        if definition.name in lost[definition.path]:
            removed.setdefault(definition.name, []).append(definition)
    stale: list[tuple[Page, _Use, Definition]] = []
    for page, held in pages:
        if not held.isdisjoint(removed):
            stale += _stale_uses(page, removed)
    if not stale:
        return
    gone = absent_from_code(run, {use.name for _, use, _ in stale})
    paths = {definition.path for _, use, definition in stale if use.name in gone}
    moved_out = _moved_to_a_dependency(run, paths)
    added = set(definitions_in(run, run.target, sorted(paths))).difference(before)
    # Where the name is written in full, the other rule has already said that it does not exist.
    reported = {(finding.path, finding.line) for finding in run.refused}
    for page, use, definition in stale:
        if use.name in gone and definition.path not in moved_out:
            message = _message(definition, added)
            finding = page.finding(MISSING, message, _ADVICE, use.start, use.end)
            if (finding.path, finding.line) not in reported:
                yield finding


def has_unknown_name(run: Run[Options]) -> bool:
    """Whether a document uses a name that no code has, so that only a base can say whose it is."""
    names: set[str] = set()
    for page in pages_holding(run, None):
        code = _CodeOnPage(page)
        names.update(use.name for use in code.uses(None) if code.may_be_ours(use))
    return bool(absent_from_code(run, names))


def _stale_uses(
    page: Page, removed: dict[str, list[Definition]]
) -> Iterator[tuple[Page, _Use, Definition]]:
    code = _CodeOnPage(page)
    for use in code.uses(removed):
        meant = next((one for one in removed[use.name] if code.means(use, one)), None)
        if meant and page.was_left_behind(use.start):
            yield page, use, meant


def _moved_to_a_dependency(run: Run[Options], paths: Collection[str]) -> set[str]:
    """Those of `paths` that went with a whole package, which the code still imports."""
    by_package: dict[str, list[str]] = {}
    for path in paths:
        folders = lineage(folder_of(path))[:-1]
        for folder in folders:
            if not under(folder, run.target.paths()):
                by_package.setdefault(name_of(folder), []).append(path)
    table = table_of(run, run.target)
    in_use = [package for package in by_package if is_still_in_use(table, package)]
    return {path for package in in_use for path in by_package[package]}


def _message(definition: Definition, added: Collection[Definition]) -> str:
    name = f"{definition.owner}.{definition.name}".lstrip(".")
    message = f"this change removes `{name}` from {definition.path}"
    place = (definition.path, definition.owner)
    siblings = [one.name for one in added if (one.path, one.owner) == place]
    successor = siblings[0] if len(siblings) == 1 else nearest(definition.name, siblings)
    return f"{message}, and adds `{successor}`" if successor else message


class _Use(NamedTuple):
    name: str
    start: int
    end: int
    region: Region
    #: What it is a member of. Empty when that is an expression, and None for a bare name.
    receiver: str | None
    is_call: bool


class _CodeOnPage:
    """The names that a page uses as code, and what its snippets say about whose they are."""

    def __init__(self, page: Page) -> None:
        self._source = page.source
        self._regions = [region for region in page.regions if region.kind != "ignored"]
        self._last_parsed: tuple[Region, Node] | None = None
        #: For each name that a fence binds, the words that it is imported from or assigned.
        self._sources: dict[str, set[str]] = {}
        self._imported: set[str] = set()
        for region in self._regions:
            if region.kind == "fence":
                self._read_bindings(self._source[region.start : region.end].decode())

    def _read_bindings(self, code: str) -> None:
        for pattern in _BINDINGS:
            for binding in re.finditer(pattern, code):
                names = re.findall(r"\w+", binding["names"])
                words = re.findall(r"\w+", binding["source"].partition("(")[0])
                for name in names:
                    self._sources.setdefault(name, set()).update(words)
                if "import " in pattern:
                    self._imported.update(names)

    def uses(self, names: Collection[str] | None) -> Iterator[_Use]:
        """The uses of some names, or of all."""
        for region in self._regions:
            for word in _WORD.finditer(self._source, region.start, region.end):
                name = word[0].decode()
                if names is None or name in names:
                    use = self._use(name, *word.span(), region)
                    if use and not self._is_in_remark(use):
                        yield use

    def _use(self, name: str, start: int, end: int, region: Region) -> _Use | None:
        before = self._source[max(region.start, start - 100) : start].decode(errors="ignore")
        after = self._source[end : end + 10].decode(errors="ignore")
        ending = re.match(r"\.\w++(?!\()", after)
        if ending and language_of(ending[0]):
            return None  # It is a file's name.
        member_of = _RECEIVER.search(before)
        receiver = (member_of[1] or "") if member_of else None
        return _Use(name, start, end, region, receiver, after.startswith("("))

    def _is_in_remark(self, use: _Use) -> bool:
        fence = use.region
        language = LANGUAGES.get(_language_of(fence))
        if not (language and language.grammar):
            return False
        if self._last_parsed is None or self._last_parsed[0] != fence:
            code = self._source[fence.start : fence.end].rstrip(b"`~\n ")
            self._last_parsed = fence, syntax.parse(language.name, code)
        return is_remark(self._last_parsed[1], use.start - fence.start)

    def may_be_ours(self, use: _Use) -> bool:
        """Whether some definition could be what it `means`."""
        is_standard = any(use.receiver in modules for modules in _STANDARD_MODULES.values())
        is_bound_here = use.name in self._sources or hasattr(builtins, use.name)
        language = LANGUAGES.get(_language_of(use.region))
        is_code = use.region.kind == "span" or bool(language and language.is_code)
        is_name = use.is_call or _is_distinctive(use.name)
        return is_name and is_code and not (is_standard or is_bound_here)

    def means(self, use: _Use, definition: Definition) -> bool:
        language = syntax.grammar_for(definition.path) or ""
        if _language_of(use.region) not in ("", _SAME_LANGUAGE.get(language, language)):
            return False
        if use.region.kind == "fence" and roles.has_role(definition.path, roles.TEST):
            return False  # Examples are about the product, whatever its fixtures are called.
        # The words by which a page can point at the definition: its class, module and package.
        path_words = definition.path.rpartition(".")[0].split("/")
        own_words = {definition.owner, definition.package, *path_words} - {""}
        if use.receiver is None:
            return self._bare_name_means(use, definition, own_words)
        receiver = use.receiver
        is_named_after_owner = len(receiver) > 2 and definition.owner.lower().endswith(receiver)
        if self._comes_from(receiver, own_words):
            return True
        origins = self._sources.get(receiver, set()) | {receiver}
        if origins & self._imported or origins.intersection(_STANDARD_MODULES.get(language, ())):
            return False
        is_member = bool(definition.owner) or language == "go"
        may_be_its_holder = is_member and not receiver[:1].isupper()
        return is_named_after_owner or (may_be_its_holder and _is_distinctive(use.name))

    def _comes_from(self, name: str, own_words: set[str]) -> bool:
        """As `shelf` does from `pantry`, after `from pantry import load` and `shelf = load()`."""
        sources = self._sources.get(name, set())
        indirect = [self._sources.get(source, set()) for source in sources]
        return not own_words.isdisjoint({name}.union(sources, *indirect))

    def _bare_name_means(self, use: _Use, definition: Definition, own_words: set[str]) -> bool:
        name, region = use.name, use.region
        if name in self._sources:
            if name not in self._imported or own_words.isdisjoint(self._sources[name]):
                return False
            # A name that cannot be imported is reported there, and not again at each use.
            before = self._source[max(region.start, use.start - 1000) : use.start]
            return region.kind == "span" or bool(re.search(rb"import (?:\([\w\s,]*|.*)\Z", before))
        if hasattr(builtins, name):
            return False
        if region.kind == "fence":
            is_clear = _is_distinctive(name) or (use.is_call and bool(_language_of(region)))
            return is_clear and not definition.owner
        if _is_distinctive(name) or use.is_call:
            return True
        # A single word in a span is as often a command, a key or a value.
        is_whole_span = self._source[region.start : region.end].strip(b"` @*") == name.encode()
        is_type = name.istitle() and not definition.owner
        return is_whole_span and (is_type or bool(re.search(_SAYS_IT_IS_CODE, region.context)))


def _is_distinctive(name: str) -> bool:
    """Whether it joins several words, which makes it unlikely that someone else has it too."""
    return bool(re.search(r"[^\W_]_[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}", name))


def _language_of(region: Region) -> str:
    """Empty for a span, and for a fence that names none."""
    info = region.context.lower() if region.kind == "fence" else ""
    label = re.sub(r"^[{. ]*(?:code-(?:block|cell)\} *)?(\w*).*", r"\1", info)
    language = LANGUAGES.get(label) or language_of(f".{label}")
    name = language.name if language else label
    return _SAME_LANGUAGE.get(name, name)
