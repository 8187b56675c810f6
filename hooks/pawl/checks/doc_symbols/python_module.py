"""What one Python file binds, read without running it."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import PYTHON
from pawl.checks.doc_symbols.symbols import Kind, Parameters, Scopes, Symbol
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text import syntax
from pawl.text.lines import decode

Function = ast.FunctionDef | ast.AsyncFunctionDef

_HOOKS = ("__getattr__", "__getattribute__", "__path__")
# Decorators that add only special methods to a class.
_PLAIN_DECORATORS = ("dataclass", "final", "total_ordering", "define", "frozen", "deprecated")
_RUNS = "binds names as it runs"
_WRITTEN = r"(?:\.update\(|\.setdefault\(|\[.*\] *=[^=]| *\|?=[^=])"
_DYNAMIC_MODULE = (
    rf"(?m)\b(?:globals|locals|vars)\(\){_WRITTEN}|[(,=] *globals\(\) *(?:[,)]|$)"
    r"|modules(?:\[|\.get\()__name__|global_enum|declare_namespace|_convert_\("
)
_DYNAMIC_INSTANCE = (
    r"setattr(?:__)?\(\s*(?:self|cls)\s*,|\.__setattr__\("
    rf"|(?:(?:self|cls)\.__dict__|vars\(self\)){_WRITTEN}"
)


class Module(NamedTuple):
    scopes: Scopes
    #: Why a scope may have more names than it shows.
    open_scopes: dict[str, str]
    #: The modules that it imports everything from.
    stars: list[str]
    #: Its `__all__`, when that is a plain list.
    exported: list[str] | None
    #: What keeps it from parsing, if anything does.
    fault: str = ""


def read_modules(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> dict[str, Module]:
    allowed = [path for path in paths if path.endswith(PYTHON) and not run.is_excluded(path)]
    return run.read_files(snapshot, allowed, read_module, cache_as="python")


def read_module(path: str, data: bytes) -> Module:
    text = decode(data)
    try:
        return _Reader(text).read(_parse(text))
    except SyntaxError as error:
        fault = f"{error.msg} on line {error.lineno or 1}"
    except (RecursionError, MemoryError, ValueError):
        fault = "it is nested too deeply, or is not text"
    return Module({}, {}, [], None, fault)


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._module = Module({"": {}}, {}, [], None)
        self._lines = text.split("\n")

    def read(self, tree: ast.Module) -> Module:
        pending: list[tuple[str, ast.ClassDef | ast.Module]] = [("", tree)]
        for scope, holder in pending:
            for node in _own_nodes(holder.body):
                self._visit(scope, node)
                if isinstance(node, ast.ClassDef):
                    pending.append((f"{scope}.{node.name}".lstrip("."), node))
        if re.search(r"\bglobal ", self._text):
            self._bind_globals(tree)
        if re.search(_DYNAMIC_MODULE, self._text):
            self._module.open_scopes.setdefault("", _RUNS)
        return self._module._replace(exported=self._exported(tree))

    def _bind_globals(self, tree: ast.Module) -> None:
        for node in _statements(tree):
            if isinstance(node, ast.Global):
                for name in node.names:
                    self._bind_value("", name, node)

    def _bind(self, scope: str, name: str, kind: Kind, line: int, *details: Any) -> None:
        symbol = Symbol(f"{scope}.{name}".lstrip("."), kind, line, *details)
        self._module.scopes.setdefault(scope, {}).setdefault(name, []).append(symbol)
        if name in _HOOKS:
            self._module.open_scopes[scope] = f"defines {name}"

    def _bind_value(self, scope: str, name: str, node: Any, *refers: str) -> None:
        shown = self._lines[node.lineno - 1].strip()[:200]
        self._bind(scope, name, "import" if refers else "value", node.lineno, shown, None, refers)

    def _visit(self, scope: str, node: ast.AST) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(scope, node)
            case ast.ClassDef():
                self._class(scope, node)
            case ast.Import():
                self._import(scope, node)
            case ast.ImportFrom():
                self._import_from(scope, node)
            case _:
                self._assignment(scope, node)

    def _assignment(self, scope: str, node: ast.AST) -> None:
        match node:
            case ast.Name(name, ast.Store()) | ast.MatchAs(name=str(name)):
                self._bind_value(scope, name, node)
            case ast.Attribute(ast.Name(owner), name, ast.Store()):
                self._bind_value(owner, name, node)
            case ast.Call(ast.Name("setattr"), [ast.Name(owner), ast.Constant(str(name)), _]):
                self._bind_value(owner, name, node)
            case ast.Call(ast.Name("setattr"), [ast.Name(owner), *_]):
                self._module.open_scopes[owner if self._is_class(owner) else scope] = _RUNS
            case ast.Call(ast.Name("exec")):
                self._module.open_scopes[scope] = _RUNS
            case ast.Assign([ast.Name("__slots__")], value):
                for name in _strings(value):
                    self._bind_value(scope, name, node)

    def _is_class(self, name: str) -> bool:
        return any(symbol.kind == "class" for symbol in self._module.scopes[""].get(name, ()))

    def _import(self, scope: str, node: ast.Import) -> None:
        for alias in node.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            self._bind_value(scope, alias.asname or module, node, module, "")

    def _import_from(self, scope: str, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            if alias.name != "*":
                self._bind_value(scope, alias.asname or alias.name, alias, module, alias.name)
                continue
            self._module.stars.append(module)
            for symbols in self._module.scopes[""].values():  # It may replace any of them.
                symbols[:] = [symbol._replace(parameters=None) for symbol in symbols]

    def _function(self, scope: str, node: Function) -> None:
        keyword = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
        returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        signature = f"{keyword} {node.name}({ast.unparse(node.args)}){returns}"
        parameters = None if node.decorator_list else _parameters(scope, node)
        self._bind(scope, node.name, "function", node.lineno, signature, parameters)
        if scope:
            self._instance_attributes(scope, node)

    def _instance_attributes(self, scope: str, method: Function) -> None:
        first = [argument.arg for argument in (*method.args.posonlyargs, *method.args.args)][:1]
        owners = {"self", "cls", scope, *first}
        for node in _assigned_attributes(method):
            owner = _dotted(node.value).removesuffix(".__class__")
            if owner in owners or method.name == "__new__":
                self._bind_value(scope, node.attr, node)
        body = "\n".join(self._lines[method.lineno - 1 : method.end_lineno])
        if re.search(_DYNAMIC_INSTANCE, body):
            self._module.open_scopes[scope] = _RUNS

    def _class(self, scope: str, node: ast.ClassDef) -> None:
        own = f"{scope}.{node.name}".lstrip(".")
        listed = ", ".join(map(ast.unparse, (*node.bases, *node.keywords)))
        signature = f"class {node.name}({listed})".removesuffix("()")
        bases = tuple(_dotted(b.value if isinstance(b, ast.Subscript) else b) for b in node.bases)
        parameters = None if node.decorator_list else Parameters((), 0, more_positional=False)
        self._bind(scope, node.name, "class", node.lineno, signature, parameters, bases)
        for decorator in node.decorator_list:
            name = _dotted(decorator.func if isinstance(decorator, ast.Call) else decorator)
            if name.rpartition(".")[2] not in _PLAIN_DECORATORS:
                self._module.open_scopes[own] = "has a decorator that may add names"
        if any(keyword.arg in ("metaclass", None) for keyword in node.keywords):
            self._module.open_scopes[own] = "has a metaclass"

    def _exported(self, tree: ast.Module) -> list[str] | None:
        if self._text.count("__all__") != 1:
            return None
        for node in tree.body:
            match node:
                case ast.Assign([ast.Name("__all__")], ast.List(items) | ast.Tuple(items)):
                    if all(isinstance(item, ast.Constant) for item in items):
                        return _strings(node.value)
        return None


def _own_nodes(body: Sequence[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of a scope in order, without the insides of the scopes that it holds."""
    pending = list(reversed(body))
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, ast.comprehension):
            pending.append(node.iter)
        elif not isinstance(node, Function | ast.ClassDef | ast.Lambda):
            pending += reversed(list(ast.iter_child_nodes(node)))


def _statements(root: ast.AST) -> list[ast.AST]:
    """Those at any depth. `ast.walk` takes several times as long, as it visits expressions too."""
    found = [root]
    for node in found:
        for field in ("body", "orelse", "handlers", "finalbody", "cases"):
            found += getattr(node, field, ())
    return found


def _assigned_attributes(method: Function) -> Iterator[ast.Attribute]:
    targets: list[ast.expr | None] = []
    for statement in _statements(method):
        targets += getattr(statement, "targets", ())
        targets += (item.optional_vars for item in getattr(statement, "items", ()))
        targets.append(getattr(statement, "target", None))
    for target in filter(None, targets):
        for node in ast.walk(target):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                yield node


def _dotted(node: ast.AST) -> str:
    """The dotted name that the expression is, or "" for any other expression."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join((node.id, *reversed(parts))) if isinstance(node, ast.Name) else ""


def _strings(node: ast.AST) -> list[str]:
    constants = (inner.value for inner in ast.walk(node) if isinstance(inner, ast.Constant))
    return [value for value in constants if isinstance(value, str) and value]


def _parameters(scope: str, function: Function) -> Parameters:
    arguments = function.args
    is_constructor = bool(scope) and function.name == "__init__"
    positional = [one.arg for one in (*arguments.posonlyargs, *arguments.args)]
    if is_constructor:
        positional = positional[1:]  # Python passes `self`.
    with_defaults = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return Parameters(
        tuple(positional),
        max(0, len(positional) - len(arguments.defaults)),
        arguments.vararg is not None,
        tuple(one.arg for one in (*arguments.args, *arguments.kwonlyargs)),
        tuple(one.arg for one, default in with_defaults if default is None),
        arguments.kwarg is not None,
        countable=is_constructor or not scope,
    )


# Syntax that is newer than the interpreter that runs pawl

_NEWER = """
(function_definition type_parameters: (_) @parameters)
(class_definition type_parameters: (_) @parameters)
(type_alias_statement) @alias
(string) @string
(except_clause) @handler
"""
# The grammar lacks defaults for type parameters, but reads them as bounds.
_TYPE_PARAMETERS = (
    rb"(?m)^[ \t]*(?:class|type|(?:async +)?def) +\w+\[(?:[^][]|\[(?:[^][]|\[.*?\])*\])*\]"
)


def _parse(text: str) -> ast.Module:
    """Raises SyntaxError for code that no Python accepts."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except SyntaxError:
            return ast.parse(_as_older_python(text.encode()).decode())


def _as_older_python(source: bytes) -> bytes:
    """The same definitions on the same lines, without what Python 3.11 cannot read."""
    source = re.sub(_TYPE_PARAMETERS, lambda found: re.sub(rb"[=:*]", b",", found[0]), source)
    source = re.sub(
        _TYPE_PARAMETERS, lambda found: re.sub(rb"(?<=[\[,])[ ,]*,", b"", found[0]), source
    )
    found = syntax.captures("python", _NEWER, syntax.parse("python", source))
    edits = [(kind, node) for kind, nodes in found.items() for node in nodes]
    parts: list[bytes] = []
    done = 0
    for kind, node in sorted(edits, key=lambda edit: edit[1].start_byte):
        start = node.start_byte
        old = node.text or b""
        if kind == "handler":
            old = old.partition(b"\n")[0]
        if start >= done:
            parts += (source[done:start], _replacement(kind, old))
            done = start + len(old)
    return b"".join((*parts, source[done:]))


def _replacement(kind: str, old: bytes) -> bytes:
    breaks = b"\\\n" * old.count(b"\n")
    if kind == "handler":
        return re.sub(rb"^(except\*?) +([\w.]+(?:, *[\w.]+)+):", rb"\1 (\2):", old)
    if kind == "alias":
        return re.sub(rb"(?s)type\s+(\w+).*", rb"\1 = ", old) + breaks + b"..."
    if kind == "string":
        return b'"' + breaks + b'"' if re.match(rb"(?i)r?[ft]", old) else old
    return breaks
