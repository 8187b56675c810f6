"""Parsed Go, and what the names in it refer to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from pawl.checks.go_test_context.scopes import BLOCKS, FUNCTIONS, declared_in, field
from pawl.errors import CannotCheck
from pawl.text import syntax
from pawl.text.syntax import field_text, items, text_of

#: The identifier that declares a local, a package-level name, or `.name` for any member.
Variable = Node | str
MAX_DEPTH = 500
_PACKAGES = {
    "context": "context",
    "golang.org/x/net/context": "context",
    "testing": "testing",
    "github.com/stretchr/testify/suite": "suite",
}
_GINKGO_AND_ITS_FORKS = ("/ginkgo", "/ginkgo/v2")


class Code:
    """A file, or whole declarations that start at the offset `start` of one.

    With `cut`, an offset between two statements of a function, only the text before it is parsed.
    """

    def __init__(
        self, path: str, source: bytes, header: Code | None = None, start: int = 0, cut: int = 0
    ) -> None:
        self.path = path
        self.source = source
        self.start = start
        self._cut = cut or len(source)
        self.root = syntax.parse("go", source[:cut] + b"\n}\n" if cut else source + b"\n")
        #: The import specs of the packages that matter here, by package and then by local name.
        self.imports: dict[str, dict[str, Node]] = header.imports if header else self._imports()
        self._ancestors: dict[Node, list[Node]] = {}
        self._places: dict[Node, int] = {}
        self._alone: dict[str, bool] = {}
        self._scopes: dict[Node, dict[str, tuple[Node, int]]] = {}
        self._references: dict[str, dict[Variable | None, list[Node]]] = {}

    def _imports(self) -> dict[str, dict[str, Node]]:
        imports: dict[str, dict[str, Node]] = {}
        for node in self.root.named_children:
            for entry in items(node) if node.type == "import_declaration" else ():
                for spec in items(entry) if entry.type == "import_spec_list" else [entry]:
                    path = field_text(spec, "path")[1:-1]
                    is_ginkgo = path.endswith(_GINKGO_AND_ITS_FORKS)
                    if package := "ginkgo" if is_ginkgo else _PACKAGES.get(path):
                        name = field_text(spec, "name") or package
                        imports.setdefault(package, {})[name] = spec
        return imports

    @cached_property
    def types(self) -> dict[str, Node | None]:
        """The definition of each top-level type."""
        groups = (node for node in self.root.named_children if node.type == "type_declaration")
        specs = (spec for group in groups for spec in items(group))
        return {field_text(spec, "name"): field(spec, "type") for spec in specs}

    def at(self, offset: int) -> Node:
        return self.root.named_descendant_for_byte_range(offset, offset + 1) or self.root

    def end_of(self, declaration: Node) -> int:
        """Where a top-level declaration ends in the source, even if it was cut short."""
        if declaration.end_byte <= self._cut:
            return declaration.end_byte
        brace = self.source.find(b"\n}", self._cut)
        return brace + 2 if brace >= 0 else len(self.source)

    def ancestors(self, node: Node) -> list[Node]:
        """From the parent up to the root."""
        if node not in self._ancestors:
            # `Node.parent` searches from the root each time, so one descent is much cheaper.
            chain: list[Node] = []
            step: Node | None = self.root
            while step and step != node:
                chain.append(step)
                if len(chain) > MAX_DEPTH:
                    raise CannotCheck(
                        f"{self.path} nests code more than {MAX_DEPTH} levels deep;"
                        " flatten it, or add it to `exclude` in pawl's settings"
                    )
                step = step.child_with_descendant(node)
            self._ancestors[node] = chain[::-1]
        return self._ancestors[node]

    def top_level(self, node: Node) -> Node:
        """The child of the root that holds a node, or the root if it holds the node itself."""
        above = self.ancestors(node)
        return above[-2] if len(above) > 1 else self.root

    def local(self, name: str, place: Node) -> Node | None:
        """The identifier that declares `name` as it is seen from `place`, inside a function."""
        for scope in self.ancestors(place):
            if scope.type in BLOCKS or scope.type in FUNCTIONS:
                if scope not in self._scopes:
                    self._scopes[scope] = declared_in(scope)
                found = self._scopes[scope].get(name)
                if found and (found[1] <= place.start_byte or found[0] == place):
                    return found[0]
        return None

    def variable(self, node: Node) -> Variable | None:
        """What a name or a selector refers to."""
        if node.type == "selector_expression":
            return f".{field_text(node, 'field')}"
        if node.type != "identifier" or (name := text_of(node)) == "_":
            return None
        return self.local(name, node) or name

    @cached_property
    def _words(self) -> dict[bytes, list[int]]:
        offsets = defaultdict(list)
        for word in re.finditer(rb"[\w\x80-\xff]+", self.source):
            offsets[word[0]].append(word.start())
        return offsets

    def mentions(self, name: str) -> Iterator[Node]:
        """The nodes that spell a name, less comments and strings."""
        nodes = map(self.at, self._words.get(name.encode(), ()))
        return (node for node in nodes if node.type.endswith("identifier"))

    def references(self, variable: Variable) -> list[Node]:
        """The expressions that read or assign a variable, less a local's declaration."""
        name = variable.lstrip(".") if isinstance(variable, str) else text_of(variable)
        if name not in self._references:
            self._references[name] = defaultdict(list)
            for node in self.mentions(name):
                used = self.ancestors(node)[0] if node.type == "field_identifier" else node
                self._references[name][self.variable(used)].append(used)
        return [node for node in self._references[name][variable] if node != variable]

    def member(self, node: Node | None, package: str, place: Node | None = None) -> str:
        """The name in `package` that a type or an expression spells, or "".

        With `place`, a local that hides the package there is taken into account.
        """
        names = self.imports.get(package)
        if not (node and names):
            return ""
        if node.type in ("selector_expression", "qualified_type"):
            qualifier, name = text_of(node.child(0)), text_of(node.child(node.child_count - 1))
        elif node.type in ("identifier", "type_identifier"):
            qualifier, name = ".", text_of(node)
        else:
            return ""
        if qualifier not in names:
            return ""
        first_word = name if qualifier == "." else qualifier
        is_hidden = place and self._stands_alone(first_word) and self.local(first_word, place)
        return "" if is_hidden else name

    def _stands_alone(self, name: str) -> bool:
        """A name that always has a dot after it is declared nowhere, which spares a search."""
        if name not in self._alone:
            word = name.encode()
            self._alone[name] = self.source.count(word) > self.source.count(word + b".")
        return self._alone[name]

    def called(self, call: Node, package: str) -> str:
        """The function of `package` that a call names, or ""."""
        function = field(call, "function")
        while function and function.type == "parenthesized_expression":
            function = items(function)[0]
        return self.member(function, package, call)

    def user(self, value: Node) -> tuple[Node, int]:
        """The construct that takes a value, and its place in the list, or -1 if it is in none."""
        chain = iter(self.ancestors(value))
        parent = next(chain, self.root)
        while parent.type == "parenthesized_expression":
            value, parent = parent, next(chain, self.root)
        if parent.type in ("argument_list", "expression_list"):
            if value not in self._places:
                self._places |= {item: place for place, item in enumerate(items(parent))}
            return next(chain, self.root), self._places[value]
        return parent, -1

    def assigned_to(self, value: Node) -> list[Node]:
        """The target that takes a value, or all of them for a call that has several results."""
        user, place = self.user(value)
        if user.type == "var_spec":
            targets, values = user.children_by_field_name("name"), field(user, "value")
        elif user.type in ("short_var_declaration", "assignment_statement"):
            targets, values = items(field(user, "left")), field(user, "right")
        else:
            return []
        if not values or value.start_byte < values.start_byte:
            return []
        targets = [target for target in targets if target.is_named]
        return targets if len(items(values)) == 1 else targets[place : place + 1]


def callee_name(call: Node) -> str:
    """The last word of what a call names: `Run` for `t.Run(...)`."""
    function = field(call, "function")
    if function and function.type == "selector_expression":
        function = field(function, "field")
    return text_of(function) if function and function.type.endswith("identifier") else ""


def receiver_of(call: Node) -> Node | None:
    function = field(call, "function")
    return function and field(function, "operand")
