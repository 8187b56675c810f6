"""The dotted names that a piece of Python or Go uses. Snippets are often not valid programs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pawl.checks.doc_symbols.go_names import imports_by_name
from pawl.checks.doc_symbols.symbols import Arguments
from pawl.text import syntax
from pawl.text.syntax import field_text, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

#: Longer text is data, whatever its dots.
MAX_NAME_LENGTH = 300
ABRIDGED = Arguments(None)


class UsedName(NamedTuple):
    """A dotted name in a snippet. Offsets count the snippet's bytes."""

    name: str
    start: int
    end: int
    #: Set when it is called.
    arguments: Arguments | None = None
    #: What the snippet imports it through: a Go package's path, or the start of a Python name.
    origin: str = ""


class Snippet(NamedTuple):
    uses: list[UsedName]
    #: The names that it defines.
    defines: list[str]
    #: The Go packages that it imports: a path for each name.
    imports: dict[str, str]


# Python

_PYTHON_SPAN = re.compile(r"([^\W\d]\w*(?:\.[^\W\d]\w*)+)(\(.*\))?")
_PROMPT = re.compile(rb"[ \t]*(?:>>>|\.\.\.)(?: |$)")
_PYTHON_NAMES = """
[(import_statement) (import_from_statement)] @import
(identifier) @name
"""
_PYTHON_DEFINITIONS = """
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


def python_span(code: bytes) -> list[UsedName]:
    """A span counts only when it is wholly a dotted name or a call."""
    whole = _PYTHON_SPAN.fullmatch(code.decode())
    if not whole:
        return []
    use = UsedName(whole[1], 0, len(whole[1].encode()))
    if not whole[2]:
        return [use]
    root = syntax.parse("python", code)
    if root.has_error:  # Such as a signature with annotations.
        return [use._replace(arguments=ABRIDGED)]
    if [node.type for node in root.children[0].children] != ["call"]:
        return []
    callee = root.named_descendant_for_byte_range(use.start, use.end)
    return [use._replace(arguments=callee and _python_arguments(callee, is_exact=False))]


def python_fence(code: bytes) -> Snippet:
    code = _without_prompts(code)
    root = syntax.parse("python", code)
    defined = syntax.captures("python", _PYTHON_DEFINITIONS, root).get("name", ())
    is_exact = b"..." not in code and b"*" not in code
    uses = list(_uses(root, is_exact)) if b"import" in code else []
    return Snippet(uses, [text_of(node) for node in defined], {})


def _without_prompts(code: bytes) -> bytes:
    """An interactive session with its prompts and output blanked, so that offsets hold."""
    if not re.search(rb"(?m)^[ \t]*>>> ", code):
        return code
    lines = []
    is_input = False
    for line in code.split(b"\n"):
        prompt = _PROMPT.match(line)
        # "..." continues an input, but in output it stands for something left out.
        is_input = prompt is not None and (is_input or b">" in prompt[0])
        hidden = prompt.end() if prompt and is_input else len(line)
        lines.append(b"\n" * hidden + line[hidden:])  # Spaces would indent the code.
    return b"\n".join(lines)


def _uses(root: Node, is_exact: bool) -> Iterator[UsedName]:
    """Follows the imports and the names that they bind, in the order in which they run."""
    found = syntax.captures("python", _PYTHON_NAMES, root)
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


def _imports(statement: Node) -> Iterator[tuple[str, str, UsedName]]:
    """Each name bound, what it then means ("" if that is not known), and the use."""
    module = statement.child_by_field_name("module_name")
    prefix = f"{text_of(module)}." if module else ""
    is_known = not (statement.has_error or prefix.startswith("."))
    if module:
        yield "", text_of(module) if is_known else "", UsedName(text_of(module), *module.byte_range)
    for item in statement.children_by_field_name("name"):
        path = item.child_by_field_name("name") or item
        alias = field_text(item, "alias")
        name = prefix + text_of(path)
        first = text_of(path).partition(".")[0]
        meaning = name if alias or module else first  # `import a.b` binds only `a`.
        use = UsedName(name, *path.byte_range, origin=text_of(module))
        yield alias or first, meaning if is_known else "", use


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


def _use(first: Node, imported: dict[str, str], is_exact: bool) -> Iterator[UsedName]:
    node, written = first, text_of(first)
    while (parent := node.parent) and parent.type == "attribute" and not parent.has_error:
        longer = f"{written}.{field_text(parent, 'attribute')}"
        if _is_bound(parent):  # The snippet itself adds this attribute.
            imported[longer] = ""
        if longer in imported or len(longer) > MAX_NAME_LENGTH:
            break
        node, written = parent, longer
    arguments = _python_arguments(node, is_exact)
    if arguments or node != first:  # A plain name repeats what its import said.
        name = imported[text_of(first)] + written.removeprefix(text_of(first))
        yield UsedName(name, *node.byte_range, arguments, imported[text_of(first)])


def _python_arguments(callee: Node, is_exact: bool) -> Arguments | None:
    call = callee.parent
    arguments = call.child_by_field_name("arguments") if call and call.type == "call" else None
    if arguments is None:
        return None
    if arguments.has_error or arguments.type != "argument_list":
        return ABRIDGED
    given = arguments.named_children
    keywords = [text_of(one.children[0]) for one in given if one.type == "keyword_argument"]
    count = sum(not one.is_extra for one in given) - len(keywords)
    return Arguments(count if is_exact else None, tuple(keywords))


# Go

# Not part of a path or a longer selector, and not a pattern such as With* or With<Name>.
_GO_NAME = re.compile(
    rb"(?:(?<![\w./$@-])|(?<=\.\.\.)|(?<=<-))[a-z]\w*\.[A-Z]\w*+(?![*</\x80-\xff-])"
)
_GO_BINDINGS = """
[(short_var_declaration left: (_ (identifier) @variable))
 (assignment_statement left: (_ (identifier) @variable))
 (range_clause left: (_ (identifier) @variable))
 (receive_statement left: (_ (identifier) @variable))
 (type_switch_statement alias: (_ (identifier) @variable))
 (var_spec (identifier) @variable)
 (parameter_declaration (identifier) @variable)
 (variadic_parameter_declaration (identifier) @variable)]
[(function_declaration name: (_) @defined)
 (method_declaration name: (_) @defined)
 (type_spec name: (_) @defined)
 (type_alias name: (_) @defined)
 (var_spec (identifier) @defined)
 (const_spec (identifier) @defined)]
"""
# Where the parser gave up, a name before `:=` or before a type is still a variable.
_LOOSE_VARIABLE = rb"\b(\w+)(?=(?:, *\w+){0,9} *:=| +[*\[\]]*\w+(?:\.\w+)? *[,)])"


def go_span(code: bytes) -> list[UsedName]:
    if not _GO_NAME.search(code):
        return []
    if _GO_NAME.fullmatch(code):
        return [UsedName(code.decode(), 0, len(code))]
    uses = []
    for use in go_fence(code).uses:
        # `f()` in running text only says that f is a function.
        is_mention = use.arguments == Arguments(0)
        uses.append(use._replace(arguments=ABRIDGED) if is_mention else use)
    return uses


def go_fence(code: bytes) -> Snippet:
    root = syntax.parse("go", code + b"\n")
    found = syntax.captures("go", _GO_BINDINGS, root)
    variables = {text_of(node) for node in found.get("variable", ())}
    if root.has_error:
        variables.update(name.decode() for name in re.findall(_LOOSE_VARIABLE, code))
    imports = imports_by_name(code.decode())
    uses = []
    for match in _GO_NAME.finditer(code):
        name = match[0].decode()
        package = name.partition(".")[0]
        first = root.descendant_for_byte_range(match.start(), match.start() + 1)
        if first and first.type.endswith("identifier") and package not in variables:
            arguments = _go_arguments(root.named_descendant_for_byte_range(*match.span()))
            uses.append(UsedName(name, *match.span(), arguments, imports.get(package, "")))
    return Snippet(uses, [text_of(node) for node in found.get("defined", ())], imports)


def _go_arguments(callee: Node | None) -> Arguments | None:
    call = callee.parent if callee and callee.type == "selector_expression" else None
    arguments = call.child_by_field_name("arguments") if call else None
    if call is None or arguments is None:
        return None
    given = arguments.named_children
    # A comment among the arguments often stands for some that were left out.
    if call.has_error or any(one.type in ("comment", "variadic_argument") for one in given):
        return ABRIDGED
    return Arguments(len(given), spreads=len(given) == 1 and given[0].type == "call_expression")
