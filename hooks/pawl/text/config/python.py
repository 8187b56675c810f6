"""The commands and constants of a Python task file, such as a noxfile."""

from __future__ import annotations

from tree_sitter import Node

from pawl.text import syntax
from pawl.text.config import ConfigFile, Keys

_SEQUENCES = ("argument_list", "list", "tuple", "list_splat", "boolean_operator", "binary_operator")
_QUERY = """
(assignment left: (identifier) right: [(integer) (float) (string) (list) (tuple)
  (boolean_operator)]) @assignment
(import_from_statement module_name: (dotted_name) @module)
(call function: [(identifier) (attribute)] arguments: (argument_list)) @call
"""
_RUNNERS = ("run", "run_always", "call", "check_call", "system", "extend", "append", "sh")


def read(document: ConfigFile) -> None:
    """Gives what a CI file would hold: constants under `env`, and arguments under `args`."""
    found = syntax.captures("python", _QUERY, syntax.parse("python", document.source))
    for module in found.get("module", []):
        imported = document.imported(syntax.text_of(module).replace(".", "/") + ".py")
        if imported:
            root = syntax.parse("python", imported.source)
            _add_constants(imported, syntax.captures("python", _QUERY, root))
    _add_constants(document, found)
    for node in sorted(found.get("call", []), key=lambda node: node.start_byte):
        function, *_, arguments = node.named_children
        if syntax.text_of(function).rpartition(".")[2] in _RUNNERS:
            _add_words(document, ("args", f"#{node.start_byte}"), arguments)


def _add_constants(document: ConfigFile, found: dict[str, list[Node]]) -> None:
    for node in sorted(found.get("assignment", []), key=lambda node: node.start_byte):
        name, *_, value = node.named_children
        _add_words(document, ("env", syntax.text_of(name), f"#{node.start_byte}"), value)


def _add_words(document: ConfigFile, keys: Keys, node: Node) -> None:
    pending = [node]
    while pending:
        node = pending.pop()
        word = (*keys, f"#{node.start_byte}")
        if node.type in _SEQUENCES:
            pending += reversed(node.named_children)
        elif node.type == "call" and syntax.text_of(node.children[0]) == "str":
            pending.append(node.children[-1])
        elif node.type == "string":
            document.add_bytes(word, node.children[0].end_byte, node.children[-1].start_byte)
        elif node.type == "identifier":
            document.add_bytes(word, *node.byte_range, "{" + syntax.text_of(node) + "}")
        elif node.type not in ("comment", "keyword_argument"):
            document.add_bytes(word, *node.byte_range)
