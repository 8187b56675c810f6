"""Parses Python, including syntax that is newer than the interpreter that runs pawl."""

from __future__ import annotations

import ast
import re
import warnings

from pawl.text import syntax

_NEWER = """
(function_definition type_parameters: (_) @parameters)
(class_definition type_parameters: (_) @parameters)
(type_alias_statement) @alias
(string) @string
(except_clause) @handler
"""
# The grammar lacks defaults for type parameters, but reads them as bounds.
_PARAMETERS = (
    rb"(?m)^[ \t]*(?:class|type|(?:async +)?def) +\w+\[(?:[^][]|\[(?:[^][]|\[.*?\])*\])*\]"
)


def parse(text: str) -> ast.Module:
    """Raises SyntaxError for code that no Python accepts."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except SyntaxError:
            return ast.parse(_older(text.encode()).decode())


def _older(source: bytes) -> bytes:
    """The same definitions on the same lines, without what Python 3.11 cannot read."""
    source = re.sub(_PARAMETERS, lambda found: re.sub(rb"[=:*]", b",", found[0]), source)
    source = re.sub(_PARAMETERS, lambda found: re.sub(rb"(?<=[\[,])[ ,]*,", b"", found[0]), source)
    found = syntax.captures("python", _NEWER, syntax.parse("python", source))
    parts: list[bytes] = []
    done = 0
    for start, kind, node in sorted(
        ((node.start_byte, kind, node) for kind, nodes in found.items() for node in nodes),
        key=lambda edit: edit[0],
    ):
        old = node.text or b""
        if kind == "handler":
            old = old.partition(b"\n")[0]
        if start >= done:
            parts += (source[done:start], _plain(kind, old))
            done = start + len(old)
    return b"".join((*parts, source[done:]))


def _plain(kind: str, old: bytes) -> bytes:
    breaks = b"\\\n" * old.count(b"\n")
    if kind == "handler":
        return re.sub(rb"^(except\*?) +([\w.]+(?:, *[\w.]+)+):", rb"\1 (\2):", old)
    if kind == "alias":
        return re.sub(rb"(?s)type\s+(\w+).*", rb"\1 = ", old) + breaks + b"..."
    if kind == "string":
        return b'"' + breaks + b'"' if re.match(rb"(?i)r?[ft]", old) else old
    return breaks
