"""Finds the functions that a call may run, among the Go files of one folder."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from pawl.checks.go_test_context.code import Code, Variable, callee_name, receiver_of
from pawl.checks.go_test_context.identity import declared_names
from pawl.checks.go_test_context.scopes import field
from pawl.text.syntax import field_text, items, text_of

Function = tuple[Code, Node]


class Package:
    """A file is parsed when one of its functions is first asked for."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._unparsed = defaultdict[str, list[str]](list)
        self._functions = defaultdict[str, list[Function]](list)
        self._parsed: set[str] = set()
        self._held: dict[tuple[Code, Variable], list[Function]] = {}
        for path, text in texts.items():
            for name in declared_names(text):
                self._unparsed[name.rpartition(".")[2]].append(path)

    def callees(self, code: Code, call: Node) -> list[Function]:
        """Without types, every method of that name may be the one."""
        target, receiver = field(call, "function"), receiver_of(call)
        if not target or code.called(call, "context"):
            return []
        if target.type == "func_literal":
            return [(code, target)]
        if not receiver:
            variable = code.variable(target)
            return self._held_by(code, variable) if variable else []
        if receiver.type == "identifier" and not code.local(text_of(receiver), receiver):
            # A package-level variable, or this package as its external tests see it.
            return self._named(callee_name(call))
        return self._of_kind("method_declaration", callee_name(call))

    def _held_by(self, code: Code, variable: Variable) -> list[Function]:
        if (code, variable) not in self._held:
            found = [(code, closure) for closure in _closures_in(code, variable)]
            if isinstance(variable, str):
                found += self._of_kind("function_declaration", variable)
            self._held[code, variable] = found
        return self._held[code, variable]

    def _of_kind(self, kind: str, name: str) -> list[Function]:
        return [(code, function) for code, function in self._named(name) if function.type == kind]

    def _named(self, name: str) -> list[Function]:
        for path in self._unparsed.pop(name, ()):
            if path not in self._parsed:
                self._parsed.add(path)
                code = Code(path, self._texts[path].encode())
                for node in code.root.named_children:
                    if field(node, "body"):
                        self._functions[field_text(node, "name")].append((code, node))
        return self._functions[name]


def _closures_in(code: Code, variable: Variable) -> Iterator[Node]:
    """The function literals that the file assigns to a variable."""
    declaration = [variable] if isinstance(variable, Node) else []
    for name in declaration + code.references(variable):
        user, _ = code.user(name)
        for value in items(field(user, "right") or field(user, "value")):
            if value.type == "func_literal" and name in code.assigned_to(value):
                yield value
