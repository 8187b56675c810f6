"""The strings of a parsed source file, each joined into one message, and what they are used for.

It serves any tree-sitter grammar, by the names that grammars give to their kinds of node. Nothing
here recurses, since generated code chains thousands of strings.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterator
from functools import cache

from tree_sitter import Node

from pawl.checks.error_anchors.messages import Message, Use
from pawl.checks.error_anchors.templates import HOLE, template, unescape, without_escapes
from pawl.errors import PawlError
from pawl.text import syntax
from pawl.text.languages import Language
from pawl.text.syntax import field_text, text_of


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


_LITERAL = r"(?!concatenated|nowdoc_)(?:\w+_)?string(?:_literal|_expression)?|heredoc|nowdoc"
# Inside a literal: its text, and the marks around it. Any other named node is a hole.
_TEXT = r"\w*(?:content|fragment|_text)|(?:here|now)doc_(?:body|string)|escape_interpolation"
_DELIMITER = r"\w+_(?:start|end|quote)"
_BINARY = _kinds("binary binary_expression binary_operator additive_expression")
_ADJACENT = _kinds("concatenated_string parenthesized_expression jsx_expression")
_JOINED = _BINARY | _kinds("concatenated_string jsx_element")
_CALLS = _kinds("call call_expression method_invocation invocation_expression")
_RAISES = _kinds("raise_statement throw_statement throw_expression exit_statement")
_BODIES = _kinds("block statement_block compound_statement class_body")
_SUBSCRIPTS = _kinds("subscript subscript_expression index_expression element_access_expression")
_IMPORTS = _kinds("import_statement import_declaration")
_ENUMS = _kinds("enum_declaration enum_item class_definition const_declaration")
ARGUMENTS = _kinds("argument_list arguments value_arguments token_tree literal_value")
#: Methods that return their string, at most with its holes filled.
FORMATTERS = (b"format", b"formatted", b"to_string", b"to_owned")

_QUIET_CALL = (
    r"(?<!errors\.)\b(?i:_*(?:log_?)?(?:debug|info(?:rmation)?|trace)(?:f|ln|w|s|context|ctx)?)"
    r"|\bfine(?:r|st)?|\.(?:at)?(?:Debug|Info|Trace)\(\)\s*\..*|\b(?:Log|Timber)\.[div]"
)
_ERROR_CALL = (
    r"(?i:\w*(?:error|exception)(?:f|ln|w|s|context)?|(?:\w+_)?err|(?:fatal|panic)(?:f|ln|w)?"
    r"|critical)|Error\(\).*Msgf?"
)
_COMPARING_CALL = (
    r"(?i:contains\w*|includes|index_?of|(?:start|end)s_?with|has(?:pre|suf)fix|equals\w*|strpos)"
)
_AFTER_CALLEE = r"\s*(?:!|\?\.|<[^()]*>)?\s*\Z"
_CALLEE_BYTES = 300
_QUIET_LEVEL = re.compile(rb"\(\s*(?:\w+,\s*)?[\w.:\\]*(?i:debug|info|trace|fine)\s*,")
_COMPARISON = re.compile(rb"[=!]=\s*$|\bcase $")
_STRING_START = re.compile(rb"""["'`<]""")
_HAS_WORD = re.compile(r"[^\W_]")
_ERROR_CLASS = re.compile(
    rb"class \w(?:[^\n{:]|: (?=\w+Exception|Exception)){0,200}(?:Error|Exception)"
)
_SUPER_CALL = re.compile(rb"(?:super|: ?base)(?=\([^)])|\.__init__(?=\()|::__construct(?=\()")
_CLASS_NAME = re.compile(rb"(?:class|struct|raise|throw new) [\w.\\]*?\b([A-Z]\w+)\b(?![.\\]\w)")
_ENUM_WORD = re.compile(rb"enum\b|Enum\)|Flag\)|iota\b")
_RUST_TEST = re.compile(
    rb"#!?\[\s*(?:(?:\w+::)*(?:rs)?test\b|bench\b|cfg\s*\(\s*(?:all\s*\((?:[^()]*,)?\s*)?test\b)"
)


def all_messages(language: Language, source: bytes) -> list[Message]:
    file = ParsedFile(language, source)
    messages = [message for message, _ in file.strings(file.root, Use.OTHER)]
    return messages + list(file.printable_names())


def super_calls(source: bytes) -> list[int]:
    """Where the class of an error hands its message on to the class that it extends."""
    offsets = []
    for header in _ERROR_CLASS.finditer(source):
        next_class = source.find(b"class ", header.end())
        end = len(source) if next_class < 0 else next_class
        offsets += [call.end() - 1 for call in _SUPER_CALL.finditer(source, header.end(), end)]
    return offsets


class ParsedFile:
    """Walks a tree from the top, and only into the nodes that can hold what is sought."""

    def __init__(self, language: Language, source: bytes) -> None:
        self.source = source
        self.root = syntax.parse(language.name, source)
        self._language = language
        self._literals = _literal_kinds(language)
        self._super_calls = set(super_calls(source))

    def strings(
        self, top: Node, use: Use, *, nested: bool = True
    ) -> Iterator[tuple[Message, Node]]:
        """Each string expression. With `nested`, also those in holes, subscripts and bodies."""
        pending = [(top, use)] if self._may_hold_string(top) else []
        while pending:
            node, use = pending.pop()
            if not nested and (node.type in _SUBSCRIPTS or node.type in _BODIES):
                continue
            if not self._is_string_expression(node):
                pending += self.children(node, use, self._may_hold_string)
                continue
            text, inner_nodes = self._joined(node)
            has_word = _HAS_WORD.search(text) is not None
            if has_word:
                own_use = Use.COMPARED if self._is_compared(node) else use
                yield Message(text, node.start_point[0] + 1, own_use), node
            if nested or not has_word:
                pending += [(inner, use) for inner in inner_nodes if self._may_hold_string(inner)]

    def _may_hold_string(self, node: Node) -> bool:
        return _STRING_START.search(self.source, *node.byte_range) is not None

    def _is_string_expression(self, node: Node) -> bool:
        kind = node.type
        if kind == "token_tree":  # Inside another Rust macro, only the text before it names it.
            return self.source.endswith(b"concat!", 0, node.start_byte)
        return kind in self._literals or kind in _JOINED or _is_append(node)

    def _is_compared(self, node: Node) -> bool:
        start, end = node.byte_range
        if self.source.startswith((b" in ", b" not in "), end):
            return True
        return _COMPARISON.search(self.source, max(0, start - 6), start) is not None

    # What a string is used for

    def children(
        self, node: Node, use: Use, wanted: Callable[[Node], bool]
    ) -> list[tuple[Node, Use]]:
        """The wanted children that may hold a message, each with the use of what is in it."""
        children = node.named_children
        if self._language.name == "rust":
            children = list(_without_rust_tests(children))
        elif len(children) == 1 and _is_docstring(node, children[0]):
            return []
        found = []
        for child in filter(wanted, children):
            kind = child.type
            if kind in ARGUMENTS and use in (Use.OTHER, Use.COMPARED):
                found.append((child, self._use_of_arguments(node, child)))
            elif kind in _RAISES or self.source.startswith(b"throw ", child.start_byte):
                found.append((child, Use.ERROR))
            elif kind in _BODIES:
                found.append((child, Use.OTHER))
            elif kind not in _IMPORTS and not _is_go_field_tag(node, child):
                found.append((child, use))
        return found

    def _use_of_arguments(self, call: Node, arguments: Node) -> Use:
        """Judged by the text before them, as a call inside a Rust macro has no structure."""
        start = arguments.start_byte
        if call.start_byte == start and call.parent:  # Swift wraps its arguments once more.
            call = call.parent
        callee = self.source[max(call.start_byte, start - _CALLEE_BYTES) : start]
        if callee[-3:].lower() == b"log" and _QUIET_LEVEL.match(self.source, start):
            return Use.QUIET
        if start - 1 in self._super_calls:
            return Use.ERROR
        use = _use_of_call(self._language, callee)
        if use is Use.QUIET and arguments.type == "literal_value":
            return Use.OTHER  # `Info{...}` in Go makes a value, and logs nothing.
        return use

    # Joining the parts of one expression

    def _joined(self, expression: Node) -> tuple[str, list[Node]]:
        """The message that it spells, and the nodes inside it that are no part of that text."""
        texts = []
        inner_nodes: list[Node] = []
        pending: list[Node | str] = [expression]
        if expression.type == "token_tree":
            pending = [*reversed(syntax.items(expression))] or pending
        elif expression.type == "jsx_element":
            pending = [*reversed(_jsx_parts(expression))]
            inner_nodes += expression.named_children[:1]  # The opening tag, with its attributes.
        while pending:
            part = pending.pop()
            if isinstance(part, str):
                texts.append(part)
            elif part.type in self._literals:
                texts += _literal_text(part, inner_nodes)
            elif operands := self._operands(part, inner_nodes):
                pending += reversed(operands)
            else:
                texts.append(HOLE)
                inner_nodes += part.named_children if part is expression else [part]
        return template("".join(texts), self._language.doubles_braces), inner_nodes

    def _operands(self, node: Node, inner_nodes: list[Node]) -> list[Node]:
        """The nodes whose texts, joined, are its own. What fills holes goes to `inner_nodes`."""
        if node.type in _ADJACENT:
            return syntax.items(node)
        if node.type in _CALLS:
            return _call_operands(node, inner_nodes)
        if node.type not in _BINARY:
            return []
        parts = [child for child in node.children if not child.is_extra]
        if len(parts) != 3:
            return []
        left, operator, right = parts
        if operator.type == self._language.concatenation:
            return [left, right]
        if operator.type == "%":
            inner_nodes.append(right)
            return [left]
        return []

    # Names that are printed

    def printable_names(self) -> Iterator[Message]:
        """The classes that the file declares or raises, and the constants of its enums."""
        names = []
        for found in _CLASS_NAME.finditer(self.source):
            names.append(self.root.descendant_for_byte_range(*found.span(1)))
        done = 0
        for found in _ENUM_WORD.finditer(self.source):
            if found.start() >= done and (enum := self._enum_at(found.start())):
                names += _member_names(enum)
                done = enum.end_byte
        for name in names:
            if name and _is_name(name):
                yield Message(text_of(name), name.start_point[0] + 1, Use.NAME)

    def _enum_at(self, offset: int) -> Node | None:
        node = self.root.descendant_for_byte_range(offset, offset + 1)
        if node and not (_is_name(node) or node.type in ("enum", "iota")):
            return None
        for _ in range(5):  # In Go, `1 << iota` is four levels inside its declaration.
            node = node and node.parent
            if node and node.type in _ENUMS:
                return node
        return None


@cache
def _literal_kinds(language: Language) -> frozenset[str]:
    grammar = syntax.grammar(language.name)
    kinds = set()
    for kind_id in range(grammar.node_kind_count):
        kind = grammar.node_kind_for_id(kind_id) or ""
        if grammar.node_kind_is_named(kind_id) and re.fullmatch(_LITERAL, kind):
            kinds.add(kind)
    if not kinds:
        raise PawlError(
            f"the grammar {language.grammar} has no kind of node that is called a string;"
            f" set read_by_line in pawl's entry for {language.name}"
        )
    return frozenset(kinds)


@cache
def _use_of_call(language: Language, callee: bytes) -> Use:
    name = callee.decode(errors="replace")
    error_call = "|".join([_ERROR_CALL, *language.error_calls.split()])
    if re.search(rf"(?s)(?:{_QUIET_CALL}){_AFTER_CALLEE}", name):
        return Use.QUIET
    if re.search(rf"(?s)\b(?:{error_call}){_AFTER_CALLEE}", name):
        return Use.ERROR
    if re.search(rf"{_COMPARING_CALL}\Z", name[-30:]):
        return Use.COMPARED
    return Use.OTHER


def _is_docstring(node: Node, only_child: Node) -> bool:
    is_statement = node.type == "expression_statement"
    return is_statement and only_child.type in ("string", "concatenated_string")


def _is_go_field_tag(parent: Node, child: Node) -> bool:
    return child.type.endswith("string_literal") and parent.type == "field_declaration"


def _without_rust_tests(items: list[Node]) -> Iterator[Node]:
    """The items less `#[doc]` text, and less those under `#[test]` or `#[cfg(test)]`."""
    is_test = False
    for item in items:
        if item.type.endswith("attribute_item"):
            attribute = item.text or b""
            is_test = is_test or _RUST_TEST.match(attribute) is not None
            if is_test and attribute.startswith(b"#!"):
                return
            if not is_test and not re.match(rb"#!?\[\s*(?:doc|cfg)\b", attribute):
                yield item
        elif not item.is_extra:
            if not is_test:
                yield item
            is_test = False


def _is_name(node: Node) -> bool:
    return node.type.endswith(("identifier", "name"))


def _member_names(enum: Node) -> Iterator[Node]:
    """The capitalised names in an enum, outside its methods and its constants' values."""
    body = enum.child_by_field_name("body") or enum
    for member in syntax.items(body):
        if re.search("function|method|constructor|decorated", member.type):
            continue
        name = member.child_by_field_name("name") or member
        while name.named_children and not _is_name(name):
            name = name.named_children[0]
        if text_of(name)[:1].isupper():
            yield name


def _is_append(node: Node) -> bool:
    """Whether it is a link in a chain on Java's StringBuilder."""
    return node.type == "method_invocation" and field_text(node, "name") == "append"


def _call_operands(call: Node, inner_nodes: list[Node]) -> list[Node]:
    method = call.child_by_field_name("function") or call
    name = call.child_by_field_name("name") or (method.children or [method])[-1]
    if name is not method and name.text in FORMATTERS:
        inner_nodes += call.named_children[-1:]
        return method.named_children[:1]
    if not _is_append(call):
        return []
    receiver, *_, arguments = call.named_children
    if _is_append(receiver):
        return [receiver, *syntax.items(arguments)]
    if receiver.type == "object_creation_expression":
        return syntax.items(receiver.named_children[-1]) + syntax.items(arguments)
    return syntax.items(arguments)


@cache
def _is_text(kind: str) -> bool:
    return re.fullmatch(_TEXT, kind) is not None


def _literal_text(literal: Node, holes: list[Node]) -> Iterator[str]:
    children = literal.named_children
    if not children:  # It is empty, or its grammar leaves it in one piece.
        yield without_escapes(re.sub(r"""^\w*["'`]+|["'`]+$""", "", text_of(literal).strip("#")))
    elif children[0].type == "identifier" and re.fullmatch(_LITERAL, children[-1].type):
        yield from _literal_text(children[-1], holes)  # A prefix, as in Scala's s"...".
        return
    elif all(child.type == "interpolation" for child in children):
        yield "".join(_content(literal, holes)).strip('"')  # Its text has no nodes of its own.
        return
    is_raw = literal.type == "template_string" and text_of(literal.prev_sibling) == "String.raw"
    for child in children:
        kind = child.type
        if _is_text(kind):
            yield from _content(child, holes)
        elif kind in ("escape_sequence", "str_escaped_char"):
            yield text_of(child) if is_raw else unescape(text_of(child))
        elif kind == "html_character_reference":
            yield html.unescape(text_of(child))
        elif not re.fullmatch(_DELIMITER, kind):
            holes.append(child)
            yield HOLE


def _content(content: Node, holes: list[Node]) -> Iterator[str]:
    """Text that may have escapes and holes as its children, and plain text between them."""
    source = content.text or b""
    done = 0
    for child in content.children:
        yield source[done : child.start_byte - content.start_byte].decode(errors="replace")
        done = child.end_byte - content.start_byte
        if child.type == "escape_sequence":
            yield unescape(text_of(child))
        elif _is_text(child.type):
            yield text_of(child)
        elif child.is_named:
            holes.append(child)
            yield HOLE
    yield source[done:].decode(errors="replace")


def _jsx_parts(element: Node) -> list[Node | str]:
    """What stands between the element's tags."""
    parts: list[Node | str] = []
    previous = None
    for child in element.named_children[1:-1]:
        if previous and child.start_byte > previous.end_byte:
            parts.append(" ")
        if child.type in ("jsx_text", "html_character_reference"):
            parts.append(html.unescape(text_of(child)))
        else:
            parts.append(child)
        previous = child
    return parts
