"""A quick look at raw text, which tells where a call can stand before anything is parsed."""

from __future__ import annotations

import re

# Each starts with a literal, which is many times quicker to search for than an alternation.
_CALLS = [re.compile(name + rb"[ \t)]*\(\s*[)/]") for name in (b"Background", b"TODO")]
_PACKAGE_CLAUSE = re.compile(r"(?m)^[ \t]*package\s+\w+[ \t]*(?:$|[;/])")
_GENERATED = re.compile(r"(?m)^// Code generated .* DO NOT EDIT\.[ \t]*$")


def possible_calls(source: bytes) -> list[int]:
    return sorted(match.start() for call in _CALLS for match in call.finditer(source))


def preamble(text: str) -> str:
    """The comments above the package clause, where Go looks for its directives."""
    clause = _PACKAGE_CLAUSE.search(text)
    return text[: clause.start()] if clause else ""


def is_generated(text: str) -> bool:
    return _GENERATED.search(preamble(text)) is not None
