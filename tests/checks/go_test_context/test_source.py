"""The structure that is read from brackets, against tree-sitter's."""

from pathlib import Path

import pytest

from pawl.checks.go_test_context.source import GoFile
from pawl.text import syntax

AWKWARD = """package shop

type handler func(t *testing.T) error

var quotes = []string{"\\"{", `\\`, string('"'), string('\\''), "//"} /* func() { */

var table = map[string]func(){"a": func() {}}

func setUp[T any](
\tt *testing.T, // (
\tmake func(func(int) (T, error)),
) (*Cache[string, T], func()) {
\trun(
\t\tfunc(id int) map[string]interface{} { return nil },
\t\tfunc() func() {
\t\t\tvar inner = 1
\t\t\treturn func() {}
\t\t},
\t)
}

func (c *Cache[K, V]) key() struct {
\tname string
} {
\tif a, b := pair(); a {
\t} else if c := b; c {
\t}
}
"""
SOURCES = {path.name: path.read_text("utf-8") for path in Path(__file__).parent.rglob("*.go")}
SOURCES["awkward"] = AWKWARD
QUERY = """
[(function_declaration body: (_) @body) (method_declaration body: (_) @body)] @declaration
(func_literal body: (_) @body)
(short_var_declaration left: (expression_list (identifier) @variable))
"""


@pytest.mark.parametrize("name", SOURCES)
def test_functions_and_variables_are_where_a_parser_finds_them(name):
    text = SOURCES[name].encode("ascii", "replace")
    root = syntax.parse("go", text)
    parsed = syntax.captures("go", QUERY, root)
    file = GoFile(text.decode())
    assert not root.has_error

    names = {syntax.field_text(node, "name") for node in parsed.get("declaration", ())}
    assert {one.name for one in file.declarations} - {""} == names
    bodies = set()
    for declaration in file.declarations:
        bodies.update(declaration.start + one.body.start - 1 for one in declaration.functions)
    assert bodies == {node.start_byte for node in parsed["body"]}
    for node in parsed.get("variable", ()):
        declaration = file.declaration_at(node.start_byte)
        assignments = declaration.assignments_to(syntax.text_of(node))
        offset = node.start_byte - declaration.start
        assert any(one.start <= offset < one.value_start for one in assignments)
