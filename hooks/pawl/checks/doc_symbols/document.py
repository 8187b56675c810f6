"""Reads the claims and the declarations in one Markdown file."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from pawl.checks.doc_symbols import go_snippet, python_snippet
from pawl.checks.doc_symbols.claims import MAX_NAME_LENGTH, Claim, Snippet, Use
from pawl.checks.doc_symbols.paths import is_about_the_past
from pawl.text import markdown
from pawl.text.lines import Lines, decode
from pawl.text.markdown import Block

_FENCE = re.compile(r"(?i)[{. ]*(?:code-(?:block|cell)\} *)?(?:(go|golang)|py(?:con|thon3?|3)?)\b")
_CREATES = re.compile(r"(?im)^[^\w\n]*creates[ \t]*:(.*)")
# Words beside a span which say that the name is gone, is cut short, or is not a symbol's.
_DISCLAIMER_BEFORE = re.compile(
    r"(?i)\b(?:formerly|previously|renamed from|the old|logger(?: named)?"
    r"|(?:there(?: is|['’]s)|has) no|do(?:es)? ?n[o'’]t have(?: an?(?: \w+)?)?)[\s*_(\[]*\Z"
)
_DISCLAIMER_AFTER = re.compile(
    r"(?i)\.\.\.|…|(?:(?:,|,? and|,? or)\s`[^`]+`)*\s+(?:loggers?|metrics?|entry point|(?:\w+ )?"
    r"(?:(?:was|were|is|are|has been|have been) (?:removed|renamed|replaced)"
    r"|no longer exists?|do(?:es)? ?n[o'’]t exist))\b"
)


def read_document(path: str, data: bytes) -> tuple[list[tuple[Any, ...]], list[str]]:
    """The fields of each Claim, and the names that the file would declare as a task."""
    source = decode(data).encode()
    lines = Lines(source)
    claims: list[Claim] = []
    declared: list[str] = []
    origins = defaultdict[str, set[str]](set)

    def claim(language: str, use: Use, start: int, in_fence: bool) -> Claim:
        span = (*lines.position(start), *lines.position(start + use.end - use.start))
        return Claim(language, use.name, use.call, use.origin, in_fence, span)

    for block in _current_blocks(source):
        if block.kind != "code":
            declared += _created(block)
            claims += (claim(*found, False) for found in _in_spans(block, source))
        elif fence := _FENCE.match(block.info):
            language, reader = ("go", go_snippet) if fence[1] else ("python", python_snippet)
            snippet: Snippet = reader.read_fence(_code(block.text))
            claims += (claim(language, *found, True) for found in _placed(snippet.uses, block))
            declared += snippet.defines
            for package, origin in snippet.imports.items():
                origins[package].add(origin)
    for index, one in enumerate(claims):
        if one.language == "go" and not one.origin:
            claims[index] = one._replace(origins_nearby=tuple(sorted(origins[one.package])))
    return [tuple(one) for one in claims if len(one.name) <= MAX_NAME_LENGTH], declared


def _current_blocks(source: bytes) -> Iterator[Block]:
    """The blocks outside sections such as a README's changelog."""
    last, is_past = None, False
    for block, titles in markdown.in_sections(markdown.blocks(source)):
        if titles != last:
            last, is_past = titles, any(map(is_about_the_past, titles))
        if not is_past:
            yield block


def _code(text: str) -> bytes:
    """Typographic characters give way to plain ones of as many bytes, so that offsets hold."""
    return text.replace("…", "...").replace("\N{NO-BREAK SPACE}", "  ").encode()


def _placed(uses: list[Use], fence: Block) -> Iterator[tuple[Use, int]]:
    """Each use with its offset in the file. In a list or a quote, each line is its own piece."""
    starts = [0, *accumulate(len(piece.text.encode()) for piece in fence.pieces)]
    for use in uses:
        number = bisect_right(starts, use.start) - 1
        yield use, fence.pieces[number].start + use.start - starts[number]


def _in_spans(block: Block, source: bytes) -> Iterator[tuple[str, Use, int]]:
    for piece in block.pieces:
        if piece.kind != "code" or "." not in piece.text:
            continue
        before = source[max(block.start, piece.start - 40) : piece.start].decode(errors="ignore")
        after = source[piece.end : min(block.end, piece.end + 160)].decode(errors="ignore")
        if _DISCLAIMER_BEFORE.search(before) or _DISCLAIMER_AFTER.match(after):
            continue
        code = _code(piece.text.strip())
        start = piece.end - len(source[piece.start : piece.end].lstrip(b"` \n"))
        for language, reader in (("python", python_snippet), ("go", go_snippet)):
            yield from ((language, use, start + use.start) for use in reader.read_span(code))


def _created(block: Block) -> Iterator[str]:
    """The names on `Creates:` lines. A file's path stands for its module."""
    for line in _CREATES.findall(block.text):
        for word in re.findall(r"\w[\w./]*", re.sub(r"\([^()]*\)", "", line)):
            yield re.sub(r"(?:/__init__)?\.py$", "", word.rstrip("./")).replace("/", ".")
