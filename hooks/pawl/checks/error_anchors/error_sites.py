"""The messages at error sites, for the index: what is raised, reported or printed as an error."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from pawl.checks.error_anchors.messages import Message, Use, starts_with_error
from pawl.checks.error_anchors.strings import ARGUMENTS, FORMATTERS, ParsedFile, super_calls
from pawl.text.languages import Language
from pawl.text.lines import occurrences

_NAMES = ("identifier", "variable_name", "name")
_ASSIGNMENTS = (
    *("assignment", "assignment_expression", "assignment_statement", "variable_declarator"),
    *("const_element", "const_spec", "var_spec", "short_var_declaration"),
    *("const_item", "static_item", "let_declaration"),
)
_IS_ASSIGNED = re.compile(rb"\s*(?::[^=\n]{0,40})?=(?!=)")
_ARGUMENT_BEFORE = re.compile(rb"""[,"'`]""")
_PRINTING_CALL = re.compile(rb"(?i)(?:print|write|echo|puts|log)\w{0,8}!?$")
_STDERR = re.compile(rb"(?i:stderr)|System\.err\b|Console\.Error\b|eprint|PrintErr|\berr=True")


def error_messages(language: Language, source: bytes) -> list[Message]:
    """The messages at error sites, and those that reach one through a name in the same scope."""
    marks = prefilter(language, source)
    if _MARK not in marks:
        return []
    if language.name == "python":
        source, marks = without_unmarked_definitions(source, marks)
    file = ParsedFile(language, source)
    sites, prints = _sites_and_prints(file, marks)

    messages = []
    for site in [*sites, *_values_named_in(file, sites)]:
        for message, node in file.strings(site, Use.ERROR, nested=False):
            # Past the first argument, one word is a code or a key, unless it is like "Forbidden".
            is_prose = " " in message.text or (message.text.isalpha() and message.text.istitle())
            if is_prose or not _ARGUMENT_BEFORE.search(source, site.start_byte, node.start_byte):
                messages.append(message._replace(use=Use.ERROR))
    for call, arguments in prints:
        messages += _printed_errors(file, call, arguments)
    return messages


def _sites_and_prints(
    file: ParsedFile, marks: bytearray
) -> tuple[list[Node], list[tuple[Node, Node]]]:
    """What raises or reports an error; and each call that prints, with its arguments."""

    def is_marked(node: Node) -> bool:
        return marks.find(_MARK, *node.byte_range) >= 0

    def is_wanted(node: Node) -> bool:
        return is_marked(node) or node.type in ARGUMENTS  # The mark is on the name before them.

    sites = []
    prints = []
    pending = [(file.root, Use.OTHER)]
    while pending:
        node, outer_use = pending.pop()
        for child, use in file.children(node, outer_use, is_wanted):
            start = child.start_byte
            if use is Use.ERROR and outer_use is not Use.ERROR:
                sites.append(child)
                if file.source.find(b"{", start, child.end_byte) < 0:
                    continue  # Only a body inside it could hold another site.
            elif use is Use.OTHER and _is_printed(file, child):
                prints.append((node, child))
            if is_marked(child):
                pending.append((child, use))
    return sites, prints


def _is_printed(file: ParsedFile, node: Node) -> bool:
    """Whether the node is the arguments of a call that prints."""
    start = node.start_byte
    is_arguments = node.type in ARGUMENTS
    return is_arguments and bool(_PRINTING_CALL.search(file.source, max(0, start - 16), start))


def _printed_errors(file: ParsedFile, call: Node, arguments: Node) -> Iterator[Message]:
    start = max(call.start_byte, arguments.start_byte - 40)
    goes_to_stderr = _STDERR.search(file.source, start, arguments.end_byte)
    for message, _ in file.strings(arguments, Use.STDERR, nested=False):
        if " " in message.text and (goes_to_stderr or starts_with_error(message.text)):
            yield message


# A message that is given to an error by name, as in `raise Error(text)`


def _values_named_in(file: ParsedFile, sites: list[Node]) -> Iterator[Node]:
    uses: dict[bytes, list[int]] = {}
    for site in sites:
        name = _first_name(site)
        if name and name != b"self":
            uses.setdefault(name, []).append(site.start_byte)
    for name, offsets in uses.items():
        offsets.sort()
        for start in occurrences(name, file.source):
            if _IS_ASSIGNED.match(file.source, start + len(name)):
                target = file.root.descendant_for_byte_range(start, start + len(name))
                if target and target.text == name:
                    yield from _assigned_value(target, offsets)


def _first_name(site: Node) -> bytes | None:
    """The name that a site's message is made from: `text` in `raise Error(text % values)`."""
    node = site
    in_arguments = False
    while children := node.named_children:
        in_arguments = in_arguments or node.type in ARGUMENTS
        if (in_arguments and node.type in _NAMES) or "string" in node.type:
            break
        arguments = [child for child in children if child.type in ARGUMENTS]
        is_formatted = (children[0].text or b"").endswith(FORMATTERS)
        node = arguments[0] if arguments and not is_formatted else children[0]
    return node.text if in_arguments and node.type in _NAMES else None


def _assigned_value(target: Node, uses: list[int]) -> Iterator[Node]:
    """The value that `target` is given, if one of `uses` comes later in the same function."""
    assignment = target.parent
    while assignment and assignment.byte_range == target.byte_range:
        assignment = assignment.parent
    if not assignment or assignment.type not in _ASSIGNMENTS:
        return
    function = assignment.parent
    while function and not re.search("function|method|func_lit", function.type):
        function = function.parent
    next_use = bisect_left(uses, assignment.end_byte)
    if function and (next_use == len(uses) or uses[next_use] >= function.end_byte):
        return
    value = assignment.named_children[-1]
    if value.start_byte > target.start_byte:
        yield value


# The prefilter, which halves the time to index Django

_MARK = 1
_CALLED = r"(?>(?:\w|\.|::)*) ?[!({<?]"
_PYTHON_DEFINITION = re.compile(
    rb"(\n[ \t]*+)(?:def|async def|class) \w+[(:[][^\n]*+(?:\1[ \t)][^\n]*+|\n(?=\n))*"
)


def prefilter(language: Language, source: bytes) -> bytearray:
    """One byte for each of the source. Every error site's statement or call covers a mark."""
    lowered = source.lower()
    marks = bytearray(len(source))
    for pattern in _mark_patterns(language):
        for word in pattern.finditer(lowered):
            marks[word.start()] = _MARK
    for offset in super_calls(source):
        marks[offset] = _MARK
    return marks


@cache
def _mark_patterns(language: Language) -> list[re.Pattern[bytes]]:
    """One for each word: a pattern that starts with literal text is found far faster."""
    words = {"err", "exception", "fatal", "critical"}
    for call in language.error_calls.lower().split():
        words.add(re.findall(r"[a-z_]{3,}", call)[0])
    patterns = [word + _CALLED for word in words]
    patterns += [r"raise\b", r"throw\b", "stderr", "eprint", "err=true"]
    # A string that starts with "error" or "fatal", perhaps after a symbol or a colour.
    patterns += [r"error(?<![a-z]{2}error)[:\] !\[\\]", r"fatal[:\] !\[\\]"]
    return [re.compile(pattern.encode()) for pattern in patterns]


def without_unmarked_definitions(source: bytes, marks: bytearray) -> tuple[bytes, bytearray]:
    """Python and its marks, with a stub for each definition that has none. Lines keep numbers."""
    kept = bytearray()
    kept_marks = bytearray()
    done = 0
    last_indent = b""
    for definition in _unmarked_definitions(source, marks):
        start, end = definition.span()
        indent = definition[1]
        # One stub serves a run of definitions, as the body of a class or under a decorator.
        continues_run = start == done and indent == last_indent
        stub = b"\n" if continues_run else indent + b"def _():0"
        stub += b"\n" * (definition[0].count(b"\n") - 1)
        kept += source[done:start] + stub
        kept_marks += marks[done:start] + bytes(len(stub))
        done, last_indent = end, indent
    return bytes(kept + source[done:]), kept_marks + marks[done:]


def _unmarked_definitions(source: bytes, marks: bytearray) -> Iterator[re.Match[bytes]]:
    offset = 0
    in_string = False
    while definition := _PYTHON_DEFINITION.search(source, offset):
        if _opens_or_closes_long_string(source[offset : definition.start()]):
            in_string = not in_string
        code = definition[0]
        # It may run on past its indented lines, inside a long string or a bracket.
        runs_on = _opens_or_closes_long_string(code) or code.count(b"(") != code.count(b")")
        if in_string or runs_on or marks.find(_MARK, *definition.span()) >= 0:
            offset = definition.end(1)  # Those inside it may still be left out.
        else:
            offset = definition.end()
            yield definition


def _opens_or_closes_long_string(code: bytes) -> bool:
    return (code.count(b'"""') + code.count(b"'''")) % 2 == 1
