"""What one Go file declares and imports."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pawl.checks.doc_symbols.calls import Parameters
from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.symbols import Entry, Scopes
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text import go, syntax
from pawl.text.lines import decode
from pawl.text.paths import folder_of, name_of
from pawl.text.syntax import field_text, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# Since Go 1.26 `new` also takes a value, which the grammar allows only to other functions.
_NEW_VALUE = r"\bnew\((?!(?:func|struct|chan|interface)\b|\*?(?:map)?\[(?:[^{)\n]|e\{\})*\))"
_LISTS = ("const_declaration", "type_declaration", "var_declaration", "var_spec_list")
_MEMBERS = "[(field_declaration) (method_elem) (type_elem)] @member"


def package_names(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> dict[str, str]:
    """Each Go file's package, and each go.mod's module. Without a clause, the folder's name."""
    allowed = [path for path in paths if not run.is_excluded(path)]
    names = run.read_files(snapshot, allowed, read_package_name, cache_as="go package")
    return {path: name or name_of(folder_of(path)) for path, name in names.items()}


def read_go_files(
    run: Run[Options], snapshot: Snapshot, paths: Sequence[str]
) -> dict[str, tuple[Scopes, str]]:
    allowed = [path for path in paths if not run.is_excluded(path)]
    return run.read_files(snapshot, allowed, read_go_file, cache_as="go")


def read_package_name(path: str, data: bytes) -> str:
    """The name in a package clause, or the path in a go.mod."""
    return (go.module_path if path.endswith("go.mod") else go.package_name)(decode(data))


def read_imports(path: str, data: bytes) -> list[tuple[str, str]]:
    head = re.split(r"\n(?:func|type|var|const)\b", decode(data), maxsplit=1)[0]
    return list(imports_in(syntax.parse("go", f"{head}\n".encode())))


def imports_in(root: Node) -> Iterator[tuple[str, str]]:
    """Each import's path, with the name that its package probably has, and with any alias."""
    for spec in syntax.captures("go", "(import_spec) @spec", root).get("spec", ()):
        path = field_text(spec, "path")[1:-1]
        last = re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
        usual = re.sub(r"^go-|[-.]go$", "", last).rpartition("-")[2]
        yield from ((name, path) for name in (usual, field_text(spec, "name")) if name)


def read_go_file(path: str, data: bytes) -> tuple[Scopes, str]:
    """Its declarations, and what keeps it from parsing, if anything does."""
    text = f"{decode(data)}\n"
    root = syntax.parse("go", text.encode())
    if root.has_error:
        root = syntax.parse("go", re.sub(_NEW_VALUE, "New(", text).encode())
    if root.has_error:
        node = root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        return {}, f"syntax error on line {node.start_point.row + 1}"
    scopes: Scopes = {}
    for scope, name, entry in _declarations(root):
        scopes.setdefault(scope, {}).setdefault(name, []).append(entry)
    return scopes, ""


def _declarations(root: Node) -> Iterator[tuple[str, str, Entry]]:
    pending = root.named_children[::-1]
    while pending:
        node = pending.pop()
        line = node.start_point.row + 1
        if node.type in _LISTS:
            pending += node.named_children[::-1]
        elif node.type in ("function_declaration", "method_declaration"):
            receiver = re.search(r"(\w+)(?:\[.*\])?[\s,)]*$", field_text(node, "receiver"))
            entry = ("function", line, _heading(node, "body"), tuple(_parameters(node)))
            yield receiver[1] if receiver else "", field_text(node, "name"), entry
        elif node.type in ("type_spec", "type_alias"):
            yield from _type(node)
        elif node.type in ("var_spec", "const_spec"):
            signature = f"{node.type.removesuffix('_spec')} {_first_line(node)}"
            yield from (("", name, ("value", line, signature)) for name in _names(node))


def _type(spec: Node) -> Iterator[tuple[str, str, Entry]]:
    name, body = field_text(spec, "name"), spec.child_by_field_name("type")
    is_whole = body is not None and body.type in ("struct_type", "interface_type")
    for member in syntax.captures("go", _MEMBERS, spec).get("member", ()):
        embedded = re.findall(r"(\w+)(?:\[.*)?$", field_text(member, "type"))
        is_whole = is_whole and bool(_names(member))
        entry = ("value", member.start_point.row + 1, _first_line(member))
        yield from ((name, one, entry) for one in _names(member) or embedded)
    kind = "class" if is_whole else "value"
    yield "", name, (kind, spec.start_point.row + 1, f"type {_first_line(spec)}")


def _parameters(function: Node) -> Parameters:
    listed = function.child_by_field_name("parameters")
    groups = listed.named_children if listed else []
    count = sum(len(_names(one)) or 1 for one in groups if one.type == "parameter_declaration")
    is_variadic = any(one.type == "variadic_parameter_declaration" for one in groups)
    return Parameters(("",) * count, count, is_variadic)


def _names(node: Node) -> list[str]:
    return [text_of(name) for name in node.children_by_field_name("name") if name.is_named]


def _heading(node: Node, body: str) -> str:
    text = text_of(node).removesuffix(field_text(node, body))
    return " ".join(re.sub(r"//.*", "", text).split()).replace("( ", "(").replace(", )", ")")


def _first_line(node: Node) -> str:
    return " ".join(text_of(node)[:200].partition("\n")[0].split()).rstrip(" {(")
