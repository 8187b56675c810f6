"""Finds the messages of a source file, in any language that has a description."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from tree_sitter import Node

from pawl.checks.error_anchors import languages as kinds
from pawl.checks.error_anchors.expressions import is_appending, read_expression
from pawl.checks.error_anchors.languages import LANGUAGES
from pawl.checks.error_anchors.sieve import (
    MARK,
    error_marks,
    super_calls,
    without_unmarked_definitions,
)
from pawl.checks.error_anchors.templates import HOLE
from pawl.text import syntax
from pawl.text.lines import occurrences

# What a node stands inside.
_PLAIN, _QUIET, _ERROR = range(3)
_CONTEXT_OF = {**dict.fromkeys(kinds.RAISES, _ERROR), **dict.fromkeys(kinds.BODIES, _PLAIN)}
_CALLEE_BYTES = 300
_STRING_MARK = re.compile(rb"""["'`<]""")
_AFTER_FIRST = re.compile(rb"""[,"'`]""")
_ASSIGNED = re.compile(rb"\s*(?::[^=\n]{0,40})?=(?!=)")
_WORD = re.compile(r"[^\W_]")
_NAMES = ("identifier", "variable_name", "name")
_TEST_ATTRIBUTE = re.compile(
    rb"#!?\[\s*(?:(?:\w+::)*(?:rs)?test\b|bench\b|cfg\s*\(\s*(?:all\s*\((?:[^()]*,)?\s*)?test\b)"
)

#: A message's text and its line.
Found = tuple[str, int]


def all_messages(language: str, source: bytes) -> list[Found]:
    file = _File(language, source)
    return _found(file.strings(file.root))


def error_messages(language: str, source: bytes) -> list[Found]:
    """The messages at error sites, and those that reach one through a name in the same scope."""
    marks = error_marks(language, source)
    if MARK not in marks:
        return []
    source, marks = without_unmarked_definitions(language, source, marks)
    file = _File(language, source)

    sites = list(file.sites(marks))
    found = []
    for site in (*sites, *file.values_named_in(sites)):
        for text, node in file.strings(site, inner=False):
            # Past the first argument, one word is a code or a key, unless it is like "Forbidden".
            is_prose = " " in text or (text.isalpha() and text.istitle())
            if is_prose or not _AFTER_FIRST.search(source, site.start_byte, node.start_byte):
                found.append((text, node))
    return _found(found)


def _found(strings: Iterable[tuple[str, Node]]) -> list[Found]:
    found = {(text, node.start_point[0] + 1) for text, node in strings if _WORD.search(text)}
    return sorted(found)


@cache
def _callee_patterns(language: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    tail = r"\s*(?:!|\?\.|<[^()]*>)?\s*\Z"
    error_calls = f"{kinds.ERROR_CALLS}|{LANGUAGES[language].error_calls}"
    return (
        re.compile(rf"(?:{kinds.QUIET_CALLS}){tail}", re.DOTALL),
        re.compile(rf"\b(?:{error_calls}){tail}", re.DOTALL),
    )


@cache
def _callee_context(language: str, callee: bytes) -> int:
    quiet, error = _callee_patterns(language)
    name = callee.decode(errors="replace")
    return _QUIET if quiet.search(name) else _ERROR if error.search(name) else _PLAIN


class _File:
    """Walks a tree from the top, and only into the nodes that can hold what is sought."""

    def __init__(self, language: str, source: bytes) -> None:
        self._name = language
        self._language = LANGUAGES[language]
        self._source = source
        self._expressions = {*self._language.strings, *kinds.JOINED}
        self._super_calls = set(super_calls(source))
        self.root = syntax.parse(language, source)

    def strings(self, top: Node, inner: bool = True) -> Iterator[tuple[str, Node]]:
        """Each string expression. With `inner`, also those in holes, subscripts and bodies."""

        def wanted(node: Node) -> bool:
            return _STRING_MARK.search(self._source, *node.byte_range) is not None

        pending = [(top, _PLAIN if inner else _ERROR)] if wanted(top) else []
        while pending:
            node, context = pending.pop()
            kind = node.type
            if not inner and (kind in kinds.SUBSCRIPTS or kind in kinds.BODIES):
                continue
            if not self._is_expression(node):
                pending += self._children(node, context, wanted)
                continue
            text, others = read_expression(node, self._language)
            if kind == "jsx_element":
                others += node.named_children[:1]
            is_text = bool(text.replace(HOLE, "").strip())
            if is_text and context != _QUIET:
                yield text, node
            if inner or not (is_text and _WORD.search(text)):
                pending += ((other, context) for other in others if wanted(other))

    def _is_expression(self, node: Node) -> bool:
        if node.type == "token_tree":  # Inside another macro, only the text before it names it.
            return self._source.endswith(b"concat!", 0, node.start_byte)
        return node.type in self._expressions or is_appending(node)

    def sites(self, marks: bytearray) -> Iterator[Node]:
        """Each statement that raises, and the arguments of each other call that reports."""

        def wanted(node: Node) -> bool:
            # Arguments are wanted for the name before them.
            return marks.find(MARK, *node.byte_range) >= 0 or node.type in kinds.ARGUMENTS

        pending = [(self.root, _PLAIN)]
        while pending:
            node, context = pending.pop()
            for child, inner in self._children(node, context, wanted):
                if inner == _ERROR and context != _ERROR:
                    yield child
                    if self._source.find(b"{", *child.byte_range) < 0:
                        continue  # Only a body inside it could hold another site.
                if marks.find(MARK, *child.byte_range) >= 0:
                    pending.append((child, inner))

    def _children(
        self, node: Node, context: int, wanted: Callable[[Node], bool]
    ) -> list[tuple[Node, int]]:
        children = node.named_children
        if self._name == "rust":
            children = list(_without_tests(children))
        elif node.type == "expression_statement" and _is_docstring(children):
            return []
        found = []
        for child in filter(wanted, children):
            kind = child.type
            if kind in kinds.ARGUMENTS and context == _PLAIN:
                found.append((child, self._argument_context(node, child)))
            elif kind not in self._language.skipped and child.child_count:
                found.append((child, _CONTEXT_OF.get(kind, context)))
        return found

    def _argument_context(self, call: Node, arguments: Node) -> int:
        """Judged by the text before them, as a call inside a Rust macro has no structure."""
        end = arguments.start_byte
        callee = self._source[max(call.start_byte, end - _CALLEE_BYTES) : end]
        if callee[-3:].lower() == b"log" and re.match(kinds.QUIET_LEVEL, arguments.text or b""):
            return _QUIET
        if end - 1 in self._super_calls:
            return _ERROR
        context = _callee_context(self._name, callee)
        # `Info{...}` in Go makes a value, and logs nothing.
        return _PLAIN if context == _QUIET and arguments.type == "literal_value" else context

    def values_named_in(self, sites: Iterable[Node]) -> Iterator[Node]:
        """The strings assigned to names that are given to an error, as in `raise Error(text)`."""
        uses: dict[bytes, list[int]] = {}
        for site in sites:
            if (name := _first_name(site)) and name != b"self":
                uses.setdefault(name, []).append(site.start_byte)
        for name, places in uses.items():
            places.sort()
            for at in occurrences(name, self._source):
                if _ASSIGNED.match(self._source, at + len(name)):
                    target = self.root.descendant_for_byte_range(at, at + len(name))
                    if value := _assigned_value(target, name, places):
                        yield value


def _is_docstring(statement: list[Node]) -> bool:
    return len(statement) == 1 and statement[0].type in ("string", "concatenated_string")


def _without_tests(items: list[Node]) -> Iterator[Node]:
    """Rust's items less `#[doc]` text, and less those under `#[test]` or `#[cfg(test)]`."""
    is_test = False
    for item in items:
        if item.type.endswith("attribute_item"):
            text = item.text or b""
            is_test |= _TEST_ATTRIBUTE.match(text) is not None
            if is_test and text.startswith(b"#!"):
                return
            if not (is_test or re.match(rb"#!?\[\s*(?:doc|cfg)\b", text)):
                yield item
        elif not item.is_extra:
            if not is_test:
                yield item
            is_test = False


def _first_name(site: Node) -> bytes | None:
    """The name that a site's message is made from: `text` in `raise Error(text % values)`."""
    node, in_arguments = site, False
    while children := node.named_children:
        in_arguments |= node.type in kinds.ARGUMENTS
        if (in_arguments and node.type in _NAMES) or "string" in node.type:
            break
        inner = [child for child in children if child.type in kinds.ARGUMENTS]
        is_call = inner and not (children[0].text or b"").endswith(kinds.FORMATTERS)
        node = inner[0] if is_call else children[0]
    return node.text if in_arguments and node.type in _NAMES else None


def _assigned_value(target: Node | None, name: bytes, uses: list[int]) -> Node | None:
    """The value that `target` is given, when the name is used later in the same scope."""
    if not target or target.text != name:
        return None
    assignment = target.parent
    while assignment and assignment.text == name:
        assignment = assignment.parent
    if not (assignment and assignment.type in kinds.ASSIGNMENTS):
        return None
    value = assignment.named_children[-1]
    if value.start_byte <= target.start_byte:
        return None
    scope = assignment.parent
    while scope and not re.search("function|method|func_lit", scope.type):
        scope = scope.parent
    later = bisect_left(uses, assignment.end_byte)
    if scope and not (later < len(uses) and uses[later] < scope.end_byte):
        return None
    return value
