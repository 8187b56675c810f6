"""What can be told of a Go file or a go.mod without parsing it."""

import re
from typing import NamedTuple

_COMMENT = r"//.*|/\*(?s:.*?)\*/"
_LEADING_COMMENTS = rf"(?:\s+|{_COMMENT})*+"
_PACKAGE_CLAUSE = rf"{_LEADING_COMMENTS}package\s+(\w+)"
_IMPORT_DECLARATION = (
    rf"(?:[\s;]+|{_COMMENT})*+import\b\s*"
    rf"(?P<specs>\((?:[^)/]+|{_COMMENT}|/)*+|[\w. \t]*+[\"`][^\"`\n]*.)"
    r"\)?"
)
_IMPORT_SPEC = rf"{_COMMENT}|(?:(?P<alias>\b\w++|\.)[ \t]*+)?[\"`](?P<path>[^\"`\n]*)[\"`]"


class Import(NamedTuple):
    path: str
    #: The name written before the path: a word, "." or "_". Empty when there is none.
    alias: str
    #: Where the alias and the path stand in the file.
    start: int
    end: int


def preamble(text: str) -> str:
    """The comments above the package clause, where Go looks for its directives."""
    comments = re.match(_LEADING_COMMENTS, text)
    return comments[0] if comments else ""


def package_name(text: str) -> str:
    """The name in a file's package clause, or ""."""
    clause = re.match(_PACKAGE_CLAUSE, text)
    return clause[1] if clause else ""


def module_path(go_mod: str) -> str:
    """The path in a go.mod's module line, or ""."""
    line = re.search(r'(?m)^[ \t]*module\s+"?([^\s"]+)', go_mod)
    return line[1] if line else ""


def imports(text: str) -> list[Import]:
    """A file's imports, in order."""
    clause = re.match(_PACKAGE_CLAUSE, text)
    offset = clause.end() if clause else 0
    found = []
    declaration_at = re.compile(_IMPORT_DECLARATION).match
    while declaration := declaration_at(text, offset):
        offset = declaration.end()
        for spec in re.compile(_IMPORT_SPEC).finditer(text, declaration.start("specs"), offset):
            if spec["path"]:
                found.append(Import(spec["path"], spec["alias"] or "", *spec.span()))
    return found
