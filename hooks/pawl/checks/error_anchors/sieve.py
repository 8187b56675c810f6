"""Where a file can have an error site, known from its text, so that little else is parsed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from pawl.checks.error_anchors.languages import ERROR_WORDS, LANGUAGES

MARK = 1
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


def error_marks(language: str, source: bytes) -> bytearray:
    """One byte for each of the source. Every error site's statement or call covers a `MARK`."""
    lowered, marks = source.lower(), bytearray(len(source))
    for pattern in _patterns(language):
        for word in pattern.finditer(lowered):
            marks[word.start()] = MARK
    for offset in super_calls(source):
        marks[offset] = MARK
    return marks


def super_calls(source: bytes) -> list[int]:
    """Where the class of an error hands its message on to the class that it extends."""
    found = list[int]()
    for header in _ERROR_CLASS.finditer(source):
        end = source.find(b"class ", header.end())
        calls = _SUPER_CALL.finditer(source, header.end(), len(source) if end < 0 else end)
        found += (call.end() - 1 for call in calls)
    return found


def without_unmarked_definitions(
    language: str, source: bytes, marks: bytearray
) -> tuple[bytes, bytearray]:
    """The source and its marks, with a stub for the definitions that have none. Lines stay."""
    kept, kept_marks, done, last_indent = bytearray(), bytearray(), 0, b""
    for definition in _unmarked(language, source, marks):
        (start, end), indent = definition.span(), definition[1]
        # One stub serves a run of definitions, as the body of a class or under a decorator.
        stub = b"\n" if start == done and indent == last_indent else indent + b"def _():0"
        stub += b"\n" * (definition[0].count(b"\n") - 1)
        kept += source[done:start] + stub
        kept_marks += marks[done:start] + bytes(len(stub))
        done, last_indent = end, indent
    return bytes(kept + source[done:]), kept_marks + marks[done:]


def _unmarked(language: str, source: bytes, marks: bytearray) -> Iterator[re.Match[bytes]]:
    pattern, at, in_string = LANGUAGES[language].definition, 0, False
    while pattern and (found := pattern.search(source, at)):
        in_string ^= _crosses_a_long_string(source[at : found.start()])
        if in_string or marks.find(MARK, *found.span()) >= 0 or _goes_on(found[0]):
            at = found.end(1)  # Those inside it may still be left out.
        else:
            at = found.end()
            yield found


def _crosses_a_long_string(code: bytes) -> bool:
    return (code.count(b'"""') + code.count(b"'''")) % 2 == 1


def _goes_on(definition: bytes) -> bool:
    """Whether it may run past its indented lines, inside a long string or a bracket."""
    return _crosses_a_long_string(definition) or definition.count(b"(") != definition.count(b")")
