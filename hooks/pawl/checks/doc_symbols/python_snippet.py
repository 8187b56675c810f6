"""The dotted names that a piece of Python uses. Snippets are often not valid programs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pawl.checks.doc_symbols.calls import Call
from pawl.checks.doc_symbols.claims import MAX_NAME_LENGTH, Snippet, Use
from pawl.text import syntax
from pawl.text.syntax import field_text, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_SPAN = re.compile(r"([^\W\d]\w*(?:\.[^\W\d]\w*)+)(\(.*\))?")
_PROMPT = re.compile(rb"[ \t]*(?:>>>|\.\.\.)(?: |$)")
_QUERY = """
[(import_statement) (import_from_statement)] @import
(identifier) @name
"""
_DEFINITIONS = """
(function_definition name: (_) @name)
(class_definition name: (_) @name)
(module (expression_statement (assignment left: (identifier) @name)))
(class_definition (block (expression_statement (assignment left: (identifier) @name))))
(assignment left: (attribute attribute: (_) @name))
"""
# The nodes that bind the name in one of their fields, and those that bind any name they hold.
_BINDING_FIELDS = {
    "assignment": "left",
    "augmented_assignment": "left",
    "class_definition": "name",
    "default_parameter": "name",
    "for_in_clause": "left",
    "for_statement": "left",
    "function_definition": "name",
    "named_expression": "name",
    "typed_default_parameter": "name",
}
_BINDING_HOLDERS = ("pattern", "pattern_list", "pattern_target", "parameters", "typed_parameter")
# Where a name is only spelled the same as a variable.
_LABEL_HOLDERS = ("dotted_name", "aliased_import", "ERROR")
_LABEL_FIELDS = {"attribute": "attribute", "keyword_argument": "name"}


def read_span(code: bytes) -> list[Use]:
    """A span makes a claim only when it is wholly a dotted name or a call."""
    whole = _SPAN.fullmatch(code.decode())
    if not whole:
        return []
    use = Use(whole[1], 0, len(whole[1].encode()))
    if not whole[2]:
        return [use]
    root = syntax.parse("python", code)
    if root.has_error:  # Such as a signature with annotations.
        return [use._replace(call=tuple(Call(None)))]
    if [node.type for node in root.children[0].children] != ["call"]:
        return []
    callee = root.named_descendant_for_byte_range(use.start, use.end)
    return [use._replace(call=callee and _call(callee, is_exact=False))]


def read_fence(code: bytes) -> Snippet:
    code = _without_prompts(code)
    root = syntax.parse("python", code)
    defines = [text_of(n) for n in syntax.captures("python", _DEFINITIONS, root).get("name", ())]
    is_exact = b"..." not in code and b"*" not in code
    uses = list(_uses(root, is_exact)) if b"import" in code else []
    return Snippet(uses, defines, {})


def _without_prompts(code: bytes) -> bytes:
    """An interactive session with its prompts and output blanked, so that offsets hold."""
    if not re.search(rb"(?m)^[ \t]*>>> ", code):
        return code
    lines, is_input = [], False
    for line in code.split(b"\n"):
        prompt = _PROMPT.match(line)
        is_input = prompt is not None and (is_input or b">" in prompt[0])
        hidden = prompt.end() if prompt and is_input else len(line)
        lines.append(b"\n" * hidden + line[hidden:])
    return b"\n".join(lines)


def _uses(root: Node, is_exact: bool) -> Iterator[Use]:
    found = syntax.captures("python", _QUERY, root)
    statements, names = found.get("import", []), found.get("name", [])
    wanted = {alias for statement in statements for alias, _, _ in _imports(statement)}
    events = [(statement.end_byte, statement) for statement in statements]
    events += [(_takes_effect(name), name) for name in names if text_of(name) in wanted]
    imported: dict[str, str] = {}
    for _, node in sorted(events, key=lambda event: event[0]):
        word = text_of(node)
        if node.type != "identifier":
            for alias, meaning, use in _imports(node):
                imported[alias] = meaning
                if meaning:
                    yield use
        elif _is_bound(node):
            imported.pop(word, None)
        elif imported.get(word) and not _stands_in(node, _LABEL_HOLDERS, _LABEL_FIELDS):
            yield from _use(node, imported, is_exact)


def _imports(statement: Node) -> Iterator[tuple[str, str, Use]]:
    """Each name bound, what it then means ("" if that is not known), and the claim made."""
    module = statement.child_by_field_name("module_name")
    prefix = f"{text_of(module)}." if module else ""
    is_known = not (statement.has_error or prefix.startswith("."))
    if module:
        yield "", text_of(module) if is_known else "", Use(text_of(module), *module.byte_range)
    for item in statement.children_by_field_name("name"):
        path, alias = item.child_by_field_name("name") or item, item.child_by_field_name("alias")
        name, first = prefix + text_of(path), text_of(path).partition(".")[0]
        meaning = name if alias or module else first
        use = Use(name, *path.byte_range, origin=text_of(module))
        yield text_of(alias) or first, meaning if is_known else "", use


def _stands_in(node: Node, holders: tuple[str, ...], fields: dict[str, str]) -> bool:
    parent = node.parent
    if parent and parent.type in ("tuple", "list"):  # As in `with pair() as (a, b)`.
        parent = parent.parent
    if parent and parent.type in fields:
        return parent.child_by_field_name(fields[parent.type]) == node
    return parent is not None and parent.type.endswith(holders)


def _is_bound(node: Node) -> bool:
    return _stands_in(node, _BINDING_HOLDERS, _BINDING_FIELDS)


def _takes_effect(name: Node) -> int:
    """An assignment binds after its value is read, and a comprehension from its start."""
    holder = name.parent if _is_bound(name) else None
    while holder and "pattern" in holder.type:
        holder = holder.parent
    if holder and holder.type == "for_in_clause" and holder.parent:
        return holder.parent.start_byte
    return holder.end_byte if holder and holder.type == "assignment" else name.start_byte


def _use(first: Node, imported: dict[str, str], is_exact: bool) -> Iterator[Use]:
    node, written = first, text_of(first)
    while (parent := node.parent) and parent.type == "attribute" and not parent.has_error:
        longer = f"{written}.{field_text(parent, 'attribute')}"
        if _is_bound(parent):  # The snippet itself adds this attribute.
            imported[longer] = ""
        if longer in imported or len(longer) > MAX_NAME_LENGTH:
            break
        node, written = parent, longer
    call = _call(node, is_exact)
    if call or node != first:  # A plain name repeats what its import has claimed.
        name = imported[text_of(first)] + written.removeprefix(text_of(first))
        yield Use(name, *node.byte_range, call, imported[text_of(first)])


def _call(callee: Node, is_exact: bool) -> tuple[object, ...] | None:
    call = callee.parent
    arguments = call.child_by_field_name("arguments") if call and call.type == "call" else None
    if arguments is None:
        return None
    if arguments.has_error or arguments.type != "argument_list":
        return tuple(Call(None))
    given = arguments.named_children
    keywords = [text_of(one.children[0]) for one in given if one.type == "keyword_argument"]
    count = sum(not one.is_extra for one in given) - len(keywords)
    return tuple(Call(count if is_exact else None, tuple(keywords)))
