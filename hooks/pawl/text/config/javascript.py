"""JSON, and the object literals of JavaScript or TypeScript with their constants filled in."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from tree_sitter import Node

from pawl.text import syntax
from pawl.text.config import TABLE, UNUSED, ConfigFile, Keys, Malformed

_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")
_NAMES = ("identifier", "shorthand_property_identifier")
_STRINGS = ("string", "template_string")
_DEFAULT = "default"
_MAX_HOPS = 20


def read(document: ConfigFile) -> None:
    """Gives the values in every statement. Each local import is listed under the key `import`."""
    module = _JsModule(document)
    for specifier in module.specifiers:
        document.add_quoted(("import", f"#{specifier.start_byte}"), *specifier.byte_range)
    _walk(document, _Part((), module, module.root))
    # A constant is read where it is used. That leaves those that are only exported, or are dead.
    for name, value in module.declarations:
        if value.id not in module.used:
            is_dead = module.mentions[name] == 1 and name not in module.exported
            _walk(document, _Part((UNUSED,) if is_dead else (), module, value))


def read_json(document: ConfigFile) -> None:
    """Comments, trailing commas and bare keys are accepted, since all of that is JavaScript."""
    module = _JsModule(document, is_json=True)
    if module.root.has_error:
        raise Malformed("it is not valid JSON")
    for statement in syntax.items(module.root):
        if statement.type == "expression_statement":
            _walk(document, _Part((), module, statement.children[0], is_value=True))
        elif statement.type == "statement_block":  # An empty object with a comment in it.
            document.add_bytes((), *statement.byte_range, TABLE)


class _JsModule:
    """A parsed file, and what its names stand for."""

    def __init__(self, document: ConfigFile, *, is_json: bool = False) -> None:
        self.document = document
        language = "javascript" if is_json else syntax.grammar_for(document.path) or "javascript"
        self.root = syntax.parse(language, document.source)
        self.constants: dict[str, Node] = {}
        #: Every constant, also those whose names are taken again, and the ids of those in use.
        self.declarations: list[tuple[str, Node]] = []
        self.used: set[int] = set()
        self.mentions = Counter[str]()
        self.exported: set[str] = set()
        #: For each imported name, the string that names its file, and the member that it is.
        self.imports: dict[str, tuple[Node, str]] = {}
        #: The strings that name files of the project's, in `import` and `require`.
        self.specifiers: list[Node] = []
        self.default_export: Node | None = None
        self._opened: dict[str, _JsModule | None] = {}
        if not is_json:
            self._find_names()
        elif statements := syntax.items(self.root):
            self.default_export = statements[0].children[0]

    def _find_names(self) -> None:
        pending = [self.root]
        while pending:
            node = pending.pop()
            pending += reversed(node.named_children)
            if node.type in _NAMES:
                self.mentions[syntax.text_of(node)] += 1
            elif node.type == "variable_declarator":
                self._declare(node)
            elif node.type == "import_statement":
                self._import(node)
            elif node.type == "export_statement":
                self.default_export = node.child_by_field_name("value") or self.default_export
            elif node.type == "assignment_expression":
                self._export(node)
            specifier = _required(node) or node.child_by_field_name("source")
            if specifier and syntax.text_of(specifier)[1:].startswith("."):
                self.specifiers.append(specifier)

    def _declare(self, declarator: Node) -> None:
        name = declarator.children[0]
        value = declarator.child_by_field_name("value")
        if value and name.type == "identifier":
            self.constants[syntax.text_of(name)] = value
            self.declarations.append((syntax.text_of(name), value))
            statement = declarator.parent and declarator.parent.parent
            if statement and statement.type == "export_statement":
                self.exported.add(syntax.text_of(name))
        elif value and (specifier := _required(value)):
            for member in map(syntax.text_of, name.named_children):
                self.imports[member.rpartition(":")[2].strip()] = (specifier, member.split(":")[0])

    def _import(self, statement: Node) -> None:
        specifier = statement.child_by_field_name("source")
        clause = statement.named_children[0]
        if specifier is None or clause.type != "import_clause":
            return
        for part in clause.named_children:
            if part.type != "named_imports":
                self.imports[syntax.text_of(part).split()[-1]] = (specifier, _DEFAULT)
                continue
            for member in syntax.items(part):
                words = syntax.text_of(member).split()
                self.imports[words[-1]] = (specifier, words[0])

    def _export(self, assignment: Node) -> None:
        target = syntax.text_of(assignment.children[0]).removeprefix("module.")
        if target == "exports":
            self.default_export = assignment.children[-1]
        elif target.startswith("exports."):
            name = target.removeprefix("exports.")
            self.constants.setdefault(name, assignment.children[-1])

    def open(self, specifier: Node) -> _JsModule | None:
        name = syntax.text_of(specifier)[1:-1]
        if name not in self._opened:
            document = self.document.imported(name) if name.startswith(".") else None
            is_json = document is not None and document.path.endswith(".json")
            self._opened[name] = _JsModule(document, is_json=is_json) if document else None
        return self._opened[name]


def _required(node: Node) -> Node | None:
    """The string in a call of `require`."""
    if node.type != "call_expression" or syntax.text_of(node.children[0]) != "require":
        return None
    arguments = syntax.items(node.child_by_field_name("arguments"))
    return arguments[0] if arguments and arguments[0].type == "string" else None


class _Part(NamedTuple):
    keys: Keys
    module: _JsModule
    node: Node
    #: The node is the whole value of its keys, rather than code that may hold some.
    is_value: bool = False


def _walk(document: ConfigFile, start: _Part) -> None:
    pending = [start]
    while pending:
        part = _resolved(pending.pop())
        keys, module, node, is_value = part
        document.step(len(keys))
        if is_value and node.type in _STRINGS:
            module.document.add_quoted(keys, *node.byte_range)
        elif is_value:
            is_table = node.type in ("object", "array")
            module.document.add_bytes(keys, *node.byte_range, TABLE if is_table else None)
        pending += reversed(_inner_parts(part))


def _inner_parts(part: _Part) -> list[_Part]:
    keys, module, node, _ = part
    children = syntax.items(node)
    if node.type == "array":
        return [_Part((*keys, f"#{n}"), module, item, True) for n, item in enumerate(children)]
    if node.type == "object":
        return [_member_part(part, child) for child in children]
    if node.type == "assignment_expression" and children[0].type == "member_expression":
        names = syntax.text_of(children[0]).replace("!", "").split(".")[1:]
        keys = tuple(name for name in names if name != "exports")
        return [_Part(keys, module, children[-1], True)]
    if node.type == "unary_expression" and node.children[0].type == "delete":
        deleted = syntax.text_of(children[0]).rpartition(".")[2]
        return [_Part(("delete", deleted), module, node.children[0], True)]
    if node.type == "ternary_expression":  # The later wins, and `CI ? strict : lax` is the idiom.
        children = children[:0:-1]
    elif node.type == "variable_declarator" and children[0].type == "identifier":
        return []  # A constant is read where it is used.
    elif node.type in (*_STRINGS, "member_expression", "import_statement"):
        return []
    return [_Part(keys, module, child) for child in children]


def _member_part(owner: _Part, child: Node) -> _Part:
    name, value = _member(child)
    if value is None:  # A spread, or a method.
        return _Part(owner.keys, owner.module, child)
    return _Part((*owner.keys, name), owner.module, value, True)


def _member(node: Node) -> tuple[str, Node | None]:
    value = node if node.type in _NAMES else node.child_by_field_name("value")
    key = node.child_by_field_name("key") or node
    return syntax.text_of(key).strip("\"'") if value else "", value


def _resolved(written: _Part) -> _Part:
    """What a name such as `FLOOR` or `limits.lines` stands for, when that can be told."""
    module, node = written.module, written.node
    wanted: list[str] = []  # The members still to be taken, the innermost last.
    for _ in range(_MAX_HOPS):
        following = _within_module(module, node, wanted)
        if following:
            node = following
            continue
        # A whole configuration that extends another is left to its tool's rules.
        imported = _from_import(module, node, wanted) if written.keys else None
        if imported is None:
            break
        module, node = imported
    return written if wanted else written._replace(module=module, node=node)


def _within_module(module: _JsModule, node: Node, wanted: list[str]) -> Node | None:
    if node.type in _WRAPPERS and node.named_children:
        return node.named_children[0]
    if node.type == "member_expression":
        wanted.append(syntax.text_of(node.children[-1]))
        return node.children[0]
    if node.type == "object" and wanted:
        members = dict(map(_member, node.named_children))
        return members[wanted.pop()] if members.get(wanted[-1]) else None
    constant = module.constants.get(syntax.text_of(node)) if node.type in _NAMES else None
    if constant is None or constant.end_byte > node.start_byte:
        return None  # An object may mention itself in a callback.
    module.used.add(constant.id)
    return constant


def _from_import(module: _JsModule, node: Node, wanted: list[str]) -> tuple[_JsModule, Node] | None:
    specifier, member = _required(node), _DEFAULT
    if node.type in _NAMES:
        specifier, member = module.imports.get(syntax.text_of(node), (None, ""))
    other = module.open(specifier) if specifier else None
    if other is None:
        return None
    if member != _DEFAULT:
        wanted.append(member)
    if wanted and wanted[-1] in other.constants:
        return other, other.constants[wanted.pop()]
    return (other, other.default_export) if other.default_export else None
