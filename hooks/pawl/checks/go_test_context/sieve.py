"""A quick look at raw text, which tells where a call can stand before anything is parsed."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pawl.checks.go_test_context.call import FUNCTION

# Each starts with a literal, which is many times quicker to search for than an alternation.
_CALLS = [re.compile(name + rb"[ \t)]*\(\s*[)/]") for name in (b"Background", b"TODO")]
_GENERATED = re.compile(r"(?m)^// Code generated .* DO NOT EDIT\.[ \t]*$")


def possible_calls(source: bytes) -> list[int]:
    return sorted(match.start() for call in _CALLS for match in call.finditer(source))


def possible_in_cleanups(text: str, carriers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The carriers that a cleanup in the file may use. A function has to be an argument."""
    if "Cleanup(" not in text and "/ginkgo" not in text:
        return []
    arguments = set(re.findall(r"[.(,]\s*(\w+)(?=\s*[,)])", text))
    return [
        (name, holds)
        for name, holds in carriers
        if (name.lstrip(".") in arguments if holds == FUNCTION else name in text)
    ]


def is_generated(preamble: str) -> bool:
    return _GENERATED.search(preamble) is not None
