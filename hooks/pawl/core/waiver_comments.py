"""Finds `pawl: allow HOOK-ID (reason)` in the comments of a file. Offsets count UTF-8 bytes."""

from __future__ import annotations

import re
from bisect import bisect
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pawl.text import markdown, syntax
from pawl.text.languages import language_of
from pawl.text.lines import MARKDOWN_ENDINGS, Lines

if TYPE_CHECKING:
    from tree_sitter import Node

_SPACE = r"(?:[ \t]|\xc2\xa0)"  # Editors and chat tools put in no-break spaces.
_RULE = r"/(?P<rule>(?:[^(\n]|\(\)){1,200})(?=\()"  # It runs up to the reason, and may hold "()".
_WAIVER = re.compile(
    rf"(?i)pawl{_SPACE}*:{_SPACE}*allow{_SPACE}+(?P<check>[\w-]+)(?:{_RULE})?{_SPACE}*".encode()
)
_REASON = re.compile(rb"\(((?:[^()\n]|\([^()\n]*\))*)\)")
# In a comment that has an end mark, a long reason may wrap.
_WRAPPED_REASON = re.compile(rb"\(((?:[^()]|\([^()\n]*\)){0,500}?)\)\s*(?=-->|\*/)")
_COMMON_OPENERS = rb"<!--|\{?/\*|(?:^|(?<=\s))(?:#|//|;|--\s|REM\s)"
_MARKDOWN_OPENERS = rb"<!--|\{/\*|^\[(?://|comment)\]: "
_TEXT_AFTER_COMMENT = re.compile(rb"(?:-->|\*/\}?+)\s*[^\s<]")
_LIST_AND_QUOTE_MARKS = b" \t>{-*+"
# By language, a block of code that can hold no comment. Markdown's are found by its parser.
_LITERAL_BLOCKS = {
    "restructuredtext": rb"(?m)^( *)(?:\.\. [\w-]+::.*|\S.*::)(?:\n+\1 +\S.*)+",
    "asciidoc": rb"(?m)^(?:\[.*\]\n)?(-{4,}|\.{4,})\n(?s:.*?)(?:^\1$|\Z)",
}


class WaiverComment(NamedTuple):
    check: str
    #: Empty when it waives every rule of the check.
    rule: str
    #: Empty when it gives none, and then it waives nothing.
    reason: str
    line: int
    #: Its own line or, when it stands alone, the next. Above a document's code block, which
    #: can hold no comment, that is the whole block.
    covers: range


def waiver_comments(path: str, text: str) -> list[WaiverComment]:
    source = text.encode()
    file = _File(path, source)
    comments = []
    lines_alone = set[int]()
    for match in _WAIVER.finditer(source):
        start = file.comment_start(match.start())
        if start is None:
            continue
        reason, end = _reason_at(source, match.end())
        if file.stands_alone(start, end):
            lines_alone.update(range(file.lines.line(start), file.lines.line(end) + 1))
        check = match["check"].decode().lower()
        rule = (match["rule"] or b"").decode().strip()
        line = file.lines.line(match.start())
        comments.append(WaiverComment(check, rule, reason, line, range(line, line + 1)))

    # From the bottom up, so that a stack of waivers all cover the line under the last of them.
    covered: dict[int, range] = {}
    for line in sorted(lines_alone, reverse=True):
        below = file.lines_below(line)
        covered[line] = covered.get(below.start, below)
    return [one._replace(covers=covered.get(one.line, one.covers)) for one in comments]


def _reason_at(source: bytes, offset: int) -> tuple[str, int]:
    """The words of the reason that starts there, if one does, and where it ends."""
    reason = _REASON.match(source, offset) or _WRAPPED_REASON.match(source, offset)
    if not reason:
        return "", offset
    return " ".join(reason[1].decode().split()), reason.end()


class _File:
    """Where a file's comments are. It is parsed only once there is a waiver to place."""

    def __init__(self, path: str, source: bytes) -> None:
        self._path = path
        self._source = source
        self._is_markdown = path.lower().endswith(MARKDOWN_ENDINGS)
        self._language = language_of(path)
        self._literal_block = _LITERAL_BLOCKS.get(self._language.name) if self._language else None
        self.lines = Lines(source)

    def comment_start(self, offset: int) -> int | None:
        """Where the comment that holds the offset starts. None when it is in no comment."""
        if self._root:
            comment = syntax.comment_at(self._root, offset)
            return comment.start_byte if comment else None
        if not self._is_markdown:
            return self._opener_before(offset, self._openers)
        if bisect(self._code_edges, offset) % 2:  # An example of a waiver is not one.
            return None
        if offset < self._front_matter_end:
            return self._opener_before(offset, _COMMON_OPENERS)
        return self._opener_before(offset, _MARKDOWN_OPENERS)

    def stands_alone(self, start: int, end: int) -> bool:
        """Whether the comment has its lines to itself, apart from other comments."""
        before = self._source[self.lines.offset(self.lines.line(start)) : start]
        after = self._source[end : self.lines.offset(self.lines.line(end) + 1)]
        return not (before.strip(_LIST_AND_QUOTE_MARKS) or _TEXT_AFTER_COMMENT.search(after))

    def lines_below(self, line: int) -> range:
        """The next line after a comment's end mark, or the code block that starts there."""
        skipped = [b"--", b"*/"]
        if self._is_markdown or self._literal_block:  # In documents a blank line follows a comment.
            skipped.append(b"")
        first = line + 1
        while first <= len(self._rows) and self._rows[first - 1].strip(b" \t>") in skipped:
            first += 1
        return range(first, self._block_ends.get(first, first) + 1)

    def _opener_before(self, offset: int, openers: bytes) -> int | None:
        line_start = self._source.rfind(b"\n", 0, offset) + 1
        opener = re.search(openers, self._source[line_start:offset], re.IGNORECASE)
        if opener:
            return line_start + opener.start()
        opened = self._source.rfind(b"<!--", 0, offset)
        closed = self._source.rfind(b"-->", 0, offset)
        return opened if opened > closed else None

    @cached_property
    def _openers(self) -> bytes:
        """With no grammar, any usual way to open a comment will do, or the language's own."""
        language = self._language
        if not (language and language.comment):
            return _COMMON_OPENERS
        return rb"%b|(?:^|(?<=\s))%b" % (_COMMON_OPENERS, re.escape(language.comment.encode()))

    @cached_property
    def _root(self) -> Node | None:
        language = syntax.grammar_for(self._path)
        return syntax.parse(language, self._source) if language else None

    @cached_property
    def _rows(self) -> list[bytes]:
        return self._source.split(b"\n")

    @cached_property
    def _blocks(self) -> list[markdown.Block]:
        return list(markdown.blocks(self._source)) if self._is_markdown else []

    @cached_property
    def _front_matter_end(self) -> int:
        front_matter = markdown.front_matter(self._source)
        return front_matter.end() if front_matter else 0

    @cached_property
    def _code_edges(self) -> list[int]:
        """The start and the end of each piece of code in Markdown, in turn."""
        edges = []
        for block in self._blocks:
            for piece in block.pieces:
                if "code" in (block.kind, piece.kind):
                    edges += [piece.start, piece.end]
        return edges

    @cached_property
    def _block_ends(self) -> dict[int, int]:
        """The last line of each of a document's code blocks, by its first."""
        if self._literal_block:
            spans = [block.span() for block in re.finditer(self._literal_block, self._source)]
        else:
            spans = [(block.start, block.end) for block in self._blocks if block.kind == "code"]
        return {self.lines.line(start): self.lines.line(end - 1) for start, end in spans}
