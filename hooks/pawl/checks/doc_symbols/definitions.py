"""The names that a file defines, in any language, and whether any code still has a name."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pawl.checks.doc_symbols.go_names import receiver_type
from pawl.checks.doc_symbols.mentions import MAX_WORDS_TO_SEARCH
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import is_prose
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text import roles, syntax
from pawl.text.lines import decode
from pawl.text.syntax import field_text, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# The grammars agree well enough on how they name their nodes for these to serve every language.
_DEFINES = re.compile(
    r"_(?:declaration|declarator|definition|item|spec|elem|signature|variant|alias)$"
    r"|^(?:class|module|method|singleton_method|enum_constant|assignment)$"
)
_FUNCTION = re.compile(r"function|method|constructor|lambda|func_")
_HOLDS_NO_DEFINITION = re.compile(
    r"import|parameter|call|literal|^(?:object|array|dictionary|list)$"
)
_LONGEST_NAME = 300
_VARIABLES = ("assignment", "variable_declarator", "var_spec")


class Definition(NamedTuple):
    name: str
    #: The class or type that it is a member of.
    owner: str
    #: In Go, the name that the file's package clause gives.
    package: str
    #: Filled in afterwards, because files are cached by content alone.
    path: str = ""


def definitions_in(run: Run[Options], tree: Snapshot, paths: Sequence[str]) -> list[Definition]:
    # A file that is past a limit defines nothing here, and is still searched for what it holds.
    by_path = run.scan(tree, paths, _read_definitions, cache_as="definitions", variant=_grammar)
    return [one._replace(path=path) for path, found in by_path.results.items() for one in found]


def _grammar(path: str) -> str:
    return syntax.grammar_for(path) or ""


def _read_definitions(path: str, data: bytes) -> list[Definition]:
    """What the file defines outside the bodies of its functions."""
    definitions: list[Definition] = []
    text = decode(data)
    clause = re.search(r"(?m)^package (\w+)\s", text)
    package = clause[1] if clause else ""
    pending = [(syntax.parse(_grammar(path), text.encode()), "")]
    while pending:
        node, owner = pending.pop()
        if _HOLDS_NO_DEFINITION.search(node.type):
            continue
        names = _names_defined(node, owner)
        for name in names:
            definitions.append(Definition(name, receiver_type(node) or owner, package))
        if names:
            owner = names[0]
        elif node.type == "impl_item":  # Rust keeps a type's methods apart from its definition.
            owner = field_text(node, "type").partition("<")[0]
        if not _FUNCTION.search(node.type):
            pending += ((child, owner) for child in node.named_children)
    return definitions


def _names_defined(node: Node, owner: str) -> list[str]:
    if not _DEFINES.search(node.type):
        return []
    fields = node.children_by_field_name("left" if node.type == "assignment" else "name")
    names = [name for name in map(text_of, fields) if name.isidentifier() and len(name) > 2]
    if node.type in _VARIABLES and not owner:  # A script's own variables are in lower case.
        return [name for name in names if not name.islower()]
    return names


def absent_from_code(run: Run[Options], names: Collection[str]) -> set[str]:
    """Those of `names` that no code in the target has any more, even as a use or a key.

    So a name passes if it became an alias, is inherited or imported, or has a second meaning.
    """
    absent = set(names)
    if len(names) <= MAX_WORDS_TO_SEARCH:
        paths = run.target.existing(sorted(run.target.search(names)))
    else:
        paths = run.target.paths()
    for path in paths:
        if absent and not (is_prose(path) or roles.has_role(path, roles.FIXTURE)):
            try:
                absent -= _held_in(path, run.target.read(path), absent)
            except CannotCheck:  # Too large to read, so any word in it counts.
                where = [f":(literal){path}"]
                absent = {name for name in absent if not run.target.search([name], where)}
    return absent


def _held_in(path: str, data: bytes, names: set[str]) -> set[str]:
    text = decode(data)
    words = names.intersection(re.findall(r"\w+", text))
    language = syntax.grammar_for(path, data)
    if not (words and language):
        return words
    if roles.has_role(path, roles.TEST) and _grammar(path):  # A test can be as stale as a document.
        return words.intersection(one.name for one in _read_definitions(path, data))
    source = text.encode()
    root = syntax.parse(language, source)
    held = set()
    for word in re.finditer(rb"[\w\x80-\xff]+", source):
        name = word[0].decode()
        if name in words and name not in held and not is_remark(root, word.start()):
            held.add(name)
    return held


def is_remark(root: Node, offset: int) -> bool:
    """Whether the offset is in a comment, or in a string of several words, such as a docstring."""
    node = root.named_descendant_for_byte_range(offset, offset + 1)
    if node and "string" in node.type:
        is_long = node.end_byte - node.start_byte > _LONGEST_NAME
        return is_long or len(text_of(node).split()) > 1
    return syntax.comment_at(root, offset) is not None
