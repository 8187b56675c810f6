"""Picks the parts of a Go file that are worth parsing, which is what the check's time goes on."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from pawl.checks.go_test_context.code import Code

# Go has named functions only at the top level.
_FUNCTION = re.compile(rb"\nfunc (?:\w|\([^()\n]*\) \w+\()")
_AFTER_IMPORTS = re.compile(rb"\n(?:func|var|type|const) ")
_STATEMENT = re.compile(rb"\n\t\w")
# A raw string or a block comment can hold lines that only look like declarations.
_OPENERS = (b"`", b"/*")


def parts_holding(path: str, source: bytes, offsets: Sequence[int]) -> list[Code]:
    """Parsed parts of the file, in order, that hold all the sorted `offsets` between them."""
    after_imports = _AFTER_IMPORTS.search(source)
    # A suite's type, and a directive above a function, stand outside the function.
    if not after_imports or b"testify/suite" in source or b"usetesting" in source:
        return [Code(path, source)]
    first = after_imports.start()
    header = Code(path, source[:first])
    if header.root.has_error or offsets[0] < first:
        return [Code(path, source)]
    parts = []
    starts = [match.start() for match in _FUNCTION.finditer(source, first + 1)]
    for start, end in pairwise([first, *starts, len(source)]):
        if start > offsets[-1]:
            break
        last_held = offsets[bisect_left(offsets, end) - 1] if offsets[0] < end else -1
        last_opener = max(source.rfind(opener, start, end) for opener in _OPENERS)
        # Where the last part ends does not matter, so its openers need not be seen to close.
        needed = last_held if last_held == offsets[-1] else max(last_held, last_opener)
        if needed >= start:
            part = _parsed_through(source[start:end], header, start, needed - start)
            if part.root.has_error and last_opener >= 0:
                return [Code(path, source)]
            parts.append(part)
    return parts


def _parsed_through(text: bytes, header: Code, start: int, needed: int) -> Code:
    """Only a callback can excuse a call from further down, so most functions are cut short."""
    following = _STATEMENT.search(text, needed)
    if following and text.startswith(b"\nfunc ") and b"Cleanup" not in text:
        part = Code(header.path, text, header, start, cut=following.start())
        if not part.root.has_error:
            return part
    return Code(header.path, text, header, start)
