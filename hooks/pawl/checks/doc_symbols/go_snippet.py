"""The `pkg.Exported` names that a piece of Go uses. Snippets are often not valid programs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pawl.checks.doc_symbols.calls import Call
from pawl.checks.doc_symbols.claims import Snippet, Use
from pawl.checks.doc_symbols.go_file import imports_in
from pawl.text import syntax
from pawl.text.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# Not part of a path or a longer selector, and not a pattern such as With* or With<Name>.
_NAME = re.compile(rb"(?:(?<![\w./$@-])|(?<=\.\.\.)|(?<=<-))[a-z]\w*\.[A-Z]\w*+(?![*</\x80-\xff-])")
_QUERY = """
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


def read_span(code: bytes) -> list[Use]:
    if not _NAME.search(code):
        return []
    if _NAME.fullmatch(code):
        return [Use(code.decode(), 0, len(code))]
    # `f()` in running text only says that f is a function.
    uses = read_fence(code).uses
    return [u._replace(call=tuple(Call(None))) if u.call and u.call[0] == 0 else u for u in uses]


def read_fence(code: bytes) -> Snippet:
    root = syntax.parse("go", code + b"\n")
    found = syntax.captures("go", _QUERY, root)
    variables = {text_of(node) for node in found.get("variable", ())}
    if root.has_error:
        variables.update(name.decode() for name in re.findall(_LOOSE_VARIABLE, code))
    imports = dict(imports_in(root))
    uses = []
    for match in _NAME.finditer(code):
        name = match[0].decode()
        package = name.partition(".")[0]
        first = root.descendant_for_byte_range(match.start(), match.start() + 1)
        if first and first.type.endswith("identifier") and package not in variables:
            call = _call(root.named_descendant_for_byte_range(*match.span()))
            uses.append(Use(name, *match.span(), call, imports.get(package, "")))
    return Snippet(uses, [text_of(node) for node in found.get("defined", ())], imports)


def _call(callee: Node | None) -> tuple[object, ...] | None:
    call = callee.parent if callee and callee.type == "selector_expression" else None
    arguments = call.child_by_field_name("arguments") if call else None
    if call is None or arguments is None:
        return None
    given = arguments.named_children
    # A comment among the arguments often stands for some that were left out.
    if call.has_error or any(one.type in ("comment", "variadic_argument") for one in given):
        return tuple(Call(None))
    return tuple(Call(len(given), spreads=[one.type for one in given] == ["call_expression"]))
