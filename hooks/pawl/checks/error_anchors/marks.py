"""Where a file can have an error site, known from its text, so that little else is parsed."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache

from pawl.checks.error_anchors.languages import ERROR_WORDS, LANGUAGES

_CALLED = r"(?>(?:\w|\.|::)*) ?[!({<?]"

_ERROR_CLASS = re.compile(rb"class \w[^\n{:]{0,200}(?:Error|Exception)")
_SUPER_CALL = re.compile(rb"super(?=\([^)])|\.__init__(?=\()|::__construct(?=\()")


@cache
def _patterns(language: str) -> list[re.Pattern[bytes]]:
    """One for each word: a pattern that starts with literal text is found far faster."""
    described = LANGUAGES[language]
    calls = (re.escape(word) + _CALLED for word in f"{ERROR_WORDS} {described.error_words}".split())
    raises = (rf"{word}\b" for word in described.raises.split())
    return [re.compile(pattern.encode()) for pattern in (*calls, *raises)]


def error_marks(language: str, source: bytes) -> list[int]:
    """Offsets, of which every error site's statement or call holds at least one."""
    lowered = source.lower()
    marks = (mark.start() for pattern in _patterns(language) for mark in pattern.finditer(lowered))
    return sorted((*marks, *super_calls(source)))


def super_calls(source: bytes) -> list[int]:
    """Where the class of an error hands its message on to the class that it extends."""
    found = list[int]()
    for header in _ERROR_CLASS.finditer(source):
        end = source.find(b"class ", header.end())
        calls = _SUPER_CALL.finditer(source, header.end(), len(source) if end < 0 else end)
        found += (call.end() - 1 for call in calls)
    return found


def has_mark(marks: list[int], start: int, end: int) -> bool:
    index = bisect_left(marks, start)
    return index < len(marks) and marks[index] < end


def without_unmarked_functions(
    language: str, source: bytes, marks: list[int]
) -> tuple[bytes, list[int]]:
    """The source, and its marks, with a stub for each function that has none. Lines stay."""
    pattern = LANGUAGES[language].function
    kept, moved, done, removed = list[bytes](), list[int](), 0, 0
    for function in re.finditer(pattern, source) if pattern else ():
        start, end = function.span()
        if has_mark(marks, start, end) or _goes_on(function[0]):
            continue
        stub = function[1] + b"def _():0" + b"\n" * (function[0].count(b"\n") - 1)
        moved += (mark - removed for mark in marks[len(moved) : bisect_left(marks, start)])
        kept += source[done:start], stub
        done, removed = end, removed + end - start - len(stub)
    moved += [mark - removed for mark in marks[len(moved) :]]
    return b"".join([*kept, source[done:]]), moved


def _goes_on(function: bytes) -> bool:
    """Whether it may run past its indented lines, inside a long string or a bracket."""
    count = function.count
    return bool(count(b'"""') % 2 or count(b"'''") % 2 or count(b"(") != count(b")"))
