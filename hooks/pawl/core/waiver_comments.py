"""Finds `pawl: allow HOOK-ID (reason)` in the comments of a file."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Callable
from typing import NamedTuple

from pawl.text import markdown, syntax
from pawl.text.languages import language_of
from pawl.text.lines import MARKDOWN_ENDINGS, Lines

_SPACE = rb"(?:[ \t]|\xc2\xa0)"
# The hook id, then perhaps a slash and a rule's name, which may hold spaces.
_WAIVER = re.compile(
    rb"pawl%b*:%b*allow%b+([\w-]+)(?:/([^(\n]{1,200})(?=\())?%b*" % ((_SPACE,) * 4), re.IGNORECASE
)
_REASON = re.compile(rb"\(((?:[^()\n]|\([^()\n]*\))*)\)")
# In a comment that has an end mark, a long reason may wrap.
_WRAPPED_REASON = re.compile(rb"\(((?:[^()]|\([^()\n]*\)){0,500}?)\)\s*(?=-->|\*/)")
_OPENER = re.compile(rb"(?:<!--|\{?/\*|(?:^|(?<=\s))(?:#|//|;|--\s|REM\s))", re.IGNORECASE)
_MARKDOWN_OPENER = re.compile(rb"<!--|\{/\*|^\[(?://|comment)\]: ")


class WaiverComment(NamedTuple):
    check: str
    #: Empty when it waives every rule of the check.
    rule: str
    #: Empty when it gives none, and then it waives nothing.
    reason: str
    line: int
    #: Its own line or, when it stands alone, the next. Above a Markdown fence, which can hold
    #: no comment, that is the whole fence.
    covers: range


def waiver_comments(path: str, text: str) -> list[WaiverComment]:
    source = text.encode()
    matches = list(_WAIVER.finditer(source))
    if not matches:
        return []
    lines, rows = Lines(source), source.split(b"\n")
    is_markdown = path.lower().endswith(MARKDOWN_ENDINGS)
    blocks = list(markdown.blocks(source)) if is_markdown else None
    comment_start = _comment_finder(path, source, blocks)
    found, alone = [], set[int]()
    for match in matches:
        start = comment_start(match.start())
        if start is None:
            continue
        reason = _REASON.match(source, match.end()) or _WRAPPED_REASON.match(source, match.end())
        end = (reason or match).end()
        first, last = lines.line(start), lines.line(end)
        before = source[lines.offset(first) : start]
        after = re.search(rb"(?:-->|\*/\}?)(.*)", source[end : lines.offset(last + 1)])
        if not before.strip(b" \t>{-*+") and not (after and re.match(rb"\s*[^\s<]", after[1])):
            alone.update(range(first, last + 1))
        words = " ".join(reason[1].decode().split()) if reason else ""
        rule = (match[2] or b"").decode().strip()
        found.append((match[1].decode().lower(), rule, words, lines.line(match.start())))

    fences = [block for block in blocks or () if block.kind == "code"]
    last_of = {lines.line(fence.start): lines.line(fence.end - 1) for fence in fences}
    # Markdown formatters put a blank line after a comment.
    between = (b"--", b"*/", b"") if is_markdown else (b"--", b"*/")
    covered: dict[int, range] = {}
    for line in sorted(alone, reverse=True):
        following = line + 1
        while following <= len(rows) and rows[following - 1].strip(b" \t>") in between:
            following += 1
        below = range(following, last_of.get(following, following) + 1)
        covered[line] = covered.get(following, below)
    return [
        WaiverComment(check, rule, reason, line, covered.get(line, range(line, line + 1)))
        for check, rule, reason, line in found
    ]


def _comment_finder(
    path: str, source: bytes, blocks: list[markdown.Block] | None
) -> Callable[[int], int | None]:
    """A function from an offset to the start of the comment that holds it, if one does."""

    def after(opener: re.Pattern[bytes], offset: int) -> int | None:
        line_start = source.rfind(b"\n", 0, offset) + 1
        if found := opener.search(source[line_start:offset]):
            return line_start + found.start()
        block = source.rfind(b"<!--", 0, offset)
        return block if block > source.rfind(b"-->", 0, offset) else None

    if language := syntax.grammar_for(path):
        root = syntax.parse(language, source)
        return lambda offset: (node := syntax.comment_at(root, offset)) and node.start_byte
    if blocks is None:
        known = language_of(path)
        own_opener = re.escape(known.comment.encode()) if known and known.comment else b"#"
        opener = re.compile(rb"%b|(?:^|(?<=\s))%b" % (_OPENER.pattern, own_opener), re.IGNORECASE)
        return lambda offset: after(opener, offset)

    head = markdown.front_matter(source)
    code_edges = [
        edge
        for block in blocks
        for piece in block.pieces
        if block.kind == "code" or piece.kind == "code"
        for edge in (piece.start, piece.end)
    ]

    def in_markdown(offset: int) -> int | None:
        if bisect(code_edges, offset) % 2:  # An example of a waiver is not one.
            return None
        return after(_OPENER if head and offset < head.end() else _MARKDOWN_OPENER, offset)

    return in_markdown
