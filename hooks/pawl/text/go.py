"""What can be told of a Go file or a go.mod without parsing it."""

import re
from typing import NamedTuple

_COMMENT = r"//.*|/\*(?s:.*?)\*/"
_LEADING_COMMENTS = rf"(?>(?:\s+|{_COMMENT})*)"
_PACKAGE_CLAUSE = rf"{_LEADING_COMMENTS}package\s+(\w+)"
_IMPORT_DECLARATION = rf"""(?x)
    (?> (?: [\s;]+ | {_COMMENT} )* ) import\b \s*
    (?P<specs> \( (?> (?: [^)/]+ | {_COMMENT} | / )* )      # A group in brackets,
             | [\w. \t]*+ ["`] [^"`\n]* .                   # or one: std "context"
    ) \)?
"""
_IMPORT_SPEC = rf"""(?x)
    {_COMMENT}
    | (?: (?P<alias> \b\w++ | \. ) [ \t]*+ )? ["`] (?P<path> [^"`\n]* ) ["`]
"""
_DECLARATION = r"""(?xm)
    ^ (?: [ \t]* func \s+
          (?: \( (?: \w+\s+ )? \*? \s* (?P<receiver> \w+ ) [^()\n]* \) \s* )?   # (s *store[T])
        | var \s+
      )
    (?P<name> \w+ )
"""
_GENERATED = r"(?m)^// Code generated .* DO NOT EDIT\.[ \t]*$"
_WITHOUT_GO_LINE = 16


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


def module_version(go_mod: str) -> int:
    """The minor version in a go.mod's go line: 24 for Go 1.24."""
    line = re.search(r"(?m)^[ \t]*go[ \t]+1\.(\d{1,4})", go_mod)
    return int(line[1]) if line else _WITHOUT_GO_LINE


def lowest_version(text: str) -> int:
    """The lowest minor version that a file's `//go:build` line admits, or 0."""
    line = re.search(r"(?m)^[ \t]*//go:build[ \t](.*)", preamble(text))
    if not line:
        return 0
    # For each open bracket: whether it is negated, and the version that each `||` branch needs.
    groups = [(False, [0])]
    for negation, term in re.findall(r"(!?)\s*([\w.]+|[()]|\|\|)", line[1]):
        needed = 0
        if term == "(":
            groups.append((bool(negation), [0]))
        elif term == "||":
            groups[-1][1].append(0)
        elif term == ")" and len(groups) > 1:
            negated, branches = groups.pop()
            needed = 0 if negated else min(branches)
        elif not negation and (tag := re.fullmatch(r"go1\.(\d{1,4})", term)):
            needed = int(tag[1])
        branches = groups[-1][1]
        branches[-1] = max(branches[-1], needed)
    return min(groups[0][1])


def is_generated(text: str) -> bool:
    comments = preamble(text)
    return "DO NOT EDIT" in comments and bool(re.search(_GENERATED, comments))


def declared_names(text: str) -> list[str]:
    """The top-level functions and variables of a file. A method is `Type.name`."""
    return [".".join(filter(None, parts)) for parts in re.findall(_DECLARATION, text)]


def imports(text: str) -> list[Import]:
    """A file's imports, in order."""
    clause = re.match(_PACKAGE_CLAUSE, text)
    offset = clause.end() if clause else 0
    found = []
    declaration_at = re.compile(_IMPORT_DECLARATION).match
    specs_in = re.compile(_IMPORT_SPEC).finditer
    while declaration := declaration_at(text, offset):
        offset = declaration.end()
        for spec in specs_in(text, declaration.start("specs"), offset):
            if spec["path"]:
                found.append(Import(spec["path"], spec["alias"] or "", *spec.span()))
    return found
