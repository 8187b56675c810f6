"""Finds a name in the repository's Go packages, reading only the packages of that name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import is_product_folder
from pawl.checks.doc_symbols.symbols import (
    Answer,
    Exists,
    Missing,
    Parameters,
    Scopes,
    Symbol,
    Unknown,
    best_reason,
    unparsed,
)
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text import go, syntax
from pawl.text.lines import decode
from pawl.text.paths import folder_of, lineage, name_of
from pawl.text.roles import is_foreign
from pawl.text.syntax import field_text, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# From `go list std` in Go 1.26.
_STANDARD_NAMES = """
adler32 aes ascii85 asn1 ast atomic base32 base64 big binary bits bufio build buildinfo bytes bzip2
cgi cipher cmp cmplx color comment constant constraint context cookiejar coverage crc32 crc64
crypto cryptotest csv debug des doc draw driver dsa dwarf ecdh ecdsa ed25519 elf elliptic embed
encoding errors exec expvar fcgi filepath fips140 flag flate fmt fnv format fs fstest gif gob gosym
gzip hash heap hex hkdf hmac hpke html http httptest httptrace httputil image importer io iotest
ioutil iter jpeg js json jsonrpc jsontext list log lzw macho mail maphash maps math md5 metrics
mime mlkem mlkemtest multipart net netip os palette parse parser path pbkdf2 pe pem pkix plan9obj
plugin png pprof printer quick quotedprintable race rand rc4 reflect regexp ring rpc rsa runtime
scanner sha1 sha256 sha3 sha512 signal slices slog slogtest smtp sort sql strconv strings structs
subtle suffixarray sync synctest syntax syscall syslog tabwriter tar template testing textproto
time tls token trace types tzdata unicode unique unsafe url user utf16 utf8 version weak x509 xml
zip zlib
"""
STANDARD_PACKAGES = frozenset(_STANDARD_NAMES.split())
# When this many examples have a package of some name, so will the reader.
_COPIES_OF_A_CONVENTION = 3
# Since Go 1.26 `new` also takes a value, which the grammar allows only to other functions.
_NEW_VALUE = r"\bnew\((?!(?:func|struct|chan|interface)\b|\*?(?:map)?\[(?:[^{)\n]|e\{\})*\))"
_LISTS = ("const_declaration", "type_declaration", "var_declaration", "var_spec_list")
_MEMBERS = "[(field_declaration) (method_elem) (type_elem)] @member"


class GoNames:
    def __init__(self, run: Run[Options], snapshot: Snapshot) -> None:
        self._run = run
        self._snapshot = snapshot
        self._files = defaultdict[str, list[str]](list)
        for path in snapshot.paths():
            if path.endswith(".go"):
                self._files[folder_of(path)].append(path)
        self._packages: dict[tuple[str, ...], _Package] = {}

    def _clauses(self, paths: Sequence[str]) -> dict[str, str]:
        return package_names(self._run, self._snapshot, paths)

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """The folders of each package name. One file speaks for a folder, unless it is a script."""
        sources = []
        for files in self._files.values():
            own = [path for path in files if not path.endswith("_test.go")]
            if own and not is_foreign(own[0]):
                sources.append(own)
        names = self._clauses([files[0] for files in sources])
        undecided = [files for files in sources if names.get(files[0], "main") == "main"]
        names |= self._clauses([path for files in undecided for path in files[1:]])
        folders = defaultdict[str, set[str]](set)
        for path, name in names.items():
            folders[name].add(folder_of(path))
        return {name: sorted(found) for name, found in folders.items() if name != "main"}

    @cached_property
    def _modules(self) -> dict[str, str]:
        paths = [path for path in self._snapshot.paths() if path.endswith("go.mod")]
        return {folder_of(path): module for path, module in self._clauses(paths).items()}

    def _is_imported_as(self, folder: str, origin: str) -> bool:
        root = next((above for above in lineage(folder) if above in self._modules), None)
        if root is None:
            return origin.endswith(f"/{folder}".rstrip("/"))
        below_root = folder.removeprefix(root).lstrip("/")
        return origin == f"{self._modules[root]}/{below_root}".rstrip("/")

    def folders(self, package: str, origin: str = "") -> list[str]:
        """Where the package is. `origin` is the path that a document imports it from."""
        folders = self._folders.get(package, [])
        if origin:
            return [folder for folder in folders if self._is_imported_as(folder, origin)]
        samples = sum(not is_product_folder(folder) for folder in folders)
        if samples == len(folders) or samples >= _COPIES_OF_A_CONVENTION:
            return []
        return folders

    def resolve(self, name: str, origin: str = "") -> Answer:
        first, *parts = name.split(".")
        folders = tuple(self.folders(first, origin))
        if not folders:
            return None
        paths = [path for folder in folders for path in self._files[folder]]
        if not parts:
            return Exists([Symbol("", "module", signature=f"package {first}", path=paths[0])])
        if folders not in self._packages:
            self._packages[folders] = _Package(self._run, self._snapshot, paths)
        return self._packages[folders].find(first, *parts)


class _Package:
    """The declarations in some files, by scope and name."""

    def __init__(self, run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> None:
        self._scopes = defaultdict[str, dict[str, list[Symbol]]](dict)
        files = read_go_files(run, snapshot, paths)
        self._unknowns = [Unknown(f"{path} is not read") for path in paths if path not in files]
        for path, file in files.items():
            if file.fault and not path.endswith("_test.go"):
                self._unknowns.append(unparsed(path, file.fault))
            for scope, names in file.scopes.items():
                for name, symbols in names.items():
                    known = self._scopes[scope].setdefault(name, [])
                    known += (symbol._replace(path=path) for symbol in symbols)

    def find(self, package: str, name: str, *inner: str) -> Answer:
        symbols = self._scopes[""].get(name)
        if not symbols:
            return self._absent(package, name)
        if not inner:
            is_callable = len(symbols) == 1 and symbols[0].parameters
            return Exists(symbols, symbols[0] if is_callable else None)
        members = self._scopes[name]
        if inner[0] in members and len(inner) == 1:
            return Exists(members[inner[0]])
        if inner[0] in members or self._unknowns or any(one.kind != "class" for one in symbols):
            return Unknown(f"the members of {package}.{name} are not all known")
        return Missing(f"{package}.{name}.{inner[0]}", members)

    def _absent(self, package: str, name: str) -> Missing | Unknown:
        if any(name in members for members in self._scopes.values()):
            return Unknown(f"{name} is a method or a field, and {package} may be a variable")
        if self._unknowns:
            return best_reason(self._unknowns)
        siblings = []
        for sibling, symbols in self._scopes[""].items():
            is_visible = sibling[0].isupper() or name[0].islower()
            if is_visible and not symbols[0].path.endswith("_test.go"):
                siblings.append(sibling)
        return Missing(f"{package}.{name}", siblings)


# Reading one file


class GoDeclarations(NamedTuple):
    scopes: Scopes
    #: What keeps it from parsing, if anything does.
    fault: str = ""


def package_names(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> dict[str, str]:
    """Each Go file's package, and each go.mod's module. Without a clause, the folder's name."""
    allowed = [path for path in paths if not run.is_excluded(path)]
    names = run.read_files(snapshot, allowed, _read_package_name, cache_as="go package")
    return {path: name or name_of(folder_of(path)) for path, name in names.items()}


def read_go_files(
    run: Run[Options], snapshot: Snapshot, paths: Sequence[str]
) -> dict[str, GoDeclarations]:
    allowed = [path for path in paths if not run.is_excluded(path)]
    return run.read_files(snapshot, allowed, read_go_file, cache_as="go")


def _read_package_name(path: str, data: bytes) -> str:
    text = decode(data)
    return go.module_path(text) if path.endswith("go.mod") else go.package_name(text)


def imports_by_name(text: str) -> dict[str, str]:
    """Each import's path, under the name that its package probably has, and under any alias."""
    paths = {}
    for one in go.imports(text):
        last = name_of(re.sub(r"[/.]v\d+$", "", one.path))
        usual_name = re.sub(r"^go-|[-.]go$", "", last).rpartition("-")[2]
        paths[usual_name] = paths[one.alias or usual_name] = one.path
    return paths


def read_go_file(path: str, data: bytes) -> GoDeclarations:
    text = f"{decode(data)}\n"
    root = syntax.parse("go", text.encode())
    if root.has_error:
        root = syntax.parse("go", re.sub(_NEW_VALUE, "New(", text).encode())
    if root.has_error:
        node = root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        return GoDeclarations({}, f"syntax error on line {node.start_point.row + 1}")
    scopes: Scopes = {}
    for scope, symbol in _declarations(root):
        scopes.setdefault(scope, {}).setdefault(symbol.name, []).append(symbol)
    return GoDeclarations(scopes)


def _declarations(root: Node) -> Iterator[tuple[str, Symbol]]:
    pending = root.named_children[::-1]
    while pending:
        node = pending.pop()
        line = node.start_point.row + 1
        if node.type in _LISTS:
            pending += node.named_children[::-1]
        elif node.type in ("function_declaration", "method_declaration"):
            name = field_text(node, "name")
            symbol = Symbol(name, "function", line, _signature(node), _parameters(node))
            yield receiver_type(node), symbol
        elif node.type in ("type_spec", "type_alias"):
            yield from _type(node)
        elif node.type in ("var_spec", "const_spec"):
            signature = f"{node.type.removesuffix('_spec')} {_first_line(node)}"
            for name in _names(node):
                yield "", Symbol(name, "value", line, signature)


def receiver_type(function: Node) -> str:
    """The type that a method belongs to. Empty for any other node."""
    name = re.search(r"(\w+)(?:\[.*\])?[\s,)]*$", field_text(function, "receiver"))
    return name[1] if name else ""


def _type(spec: Node) -> Iterator[tuple[str, Symbol]]:
    name, body = field_text(spec, "name"), spec.child_by_field_name("type")
    is_whole = body is not None and body.type in ("struct_type", "interface_type")
    for member in syntax.captures("go", _MEMBERS, spec).get("member", ()):
        embedded = re.findall(r"(\w+)(?:\[.*)?$", field_text(member, "type"))
        is_whole = is_whole and bool(_names(member))  # An embedded type adds unknown members.
        for inner in _names(member) or embedded:
            yield name, Symbol(inner, "value", member.start_point.row + 1, _first_line(member))
    signature = f"type {_first_line(spec)}"
    yield "", Symbol(name, "class" if is_whole else "value", spec.start_point.row + 1, signature)


def _parameters(function: Node) -> Parameters:
    listed = function.child_by_field_name("parameters")
    groups = listed.named_children if listed else []
    count = sum(len(_names(one)) or 1 for one in groups if one.type == "parameter_declaration")
    is_variadic = any(one.type == "variadic_parameter_declaration" for one in groups)
    return Parameters(("",) * count, count, is_variadic)


def _names(node: Node) -> list[str]:
    return [text_of(name) for name in node.children_by_field_name("name") if name.is_named]


def _signature(function: Node) -> str:
    text = text_of(function).removesuffix(field_text(function, "body"))
    return " ".join(re.sub(r"//.*", "", text).split()).replace("( ", "(").replace(", )", ")")


def _first_line(node: Node) -> str:
    return " ".join(text_of(node)[:200].partition("\n")[0].split()).rstrip(" {(")
