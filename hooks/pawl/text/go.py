"""What can be told of a Go file or a go.mod without parsing it."""

import re

_LEADING_COMMENTS = r"(?:\s+|//.*|/\*(?s:.*?)\*/)*"


def preamble(text: str) -> str:
    """The comments above the package clause, where Go looks for its directives."""
    comments = re.match(_LEADING_COMMENTS, text)
    return comments[0] if comments else ""


def package_name(text: str) -> str:
    """The name in a file's package clause, or ""."""
    clause = re.match(rf"(?>{_LEADING_COMMENTS})package\s+(\w+)", text)
    return clause[1] if clause else ""


def module_path(go_mod: str) -> str:
    """The path in a go.mod's module line, or ""."""
    line = re.search(r'(?m)^[ \t]*module\s+"?([^\s"]+)', go_mod)
    return line[1] if line else ""
