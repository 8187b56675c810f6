"""A task file as its reader sees it: passages of rendered text, which no phrase spans."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate

from pawl.text import markdown
from pawl.text.markdown import Block, Piece

#: Stands in for each character that is not prose. It is neither a letter nor a space.
HIDDEN = "\ufffc"
# The rest of a URL; a host, mail address or file name; code outside Markdown; an MDX comment.
_NOT_PROSE = re.compile(
    r"://\S*|(?<![\w./@-])[\w./@-]*\w\.[a-z]{2,}\b(?:/\S*)?|`[^`]+`|\{/\*.{0,2000}?\*/\}", re.ASCII
)
_CODE_TAG = re.compile(r"(?i)<(/?)(?:code|pre|kbd|samp|tt|script|style)\b")
_BLOCK_TAG = re.compile(r"(?i)</?(?:p|div|li|t[dhr]|h[1-6]|d[dt]|summary|details|blockquote)\b")
_HTML_PART = rb"(?s)(<!--.*?(?:-->|\Z)|</?[a-zA-Z][^<>]*>)|&#?\w+;|[^<&]+|."


class Passage:
    """`label` tells apart passages that say the same: a cell's row, or a front matter key."""

    def __init__(self, pieces: Sequence[Piece], label: str = "") -> None:
        self.label = label
        self._pieces = pieces
        shown, prose, in_code = [], [], False
        for piece in pieces:
            text = piece.text
            if piece.kind == "html" and text != "<TBD>":  # That one is a slot, and not a tag.
                if tag := _CODE_TAG.match(text):
                    in_code = not tag[1]
                text = " " if text[:3].lower() == "<br" else HIDDEN * bool(_BLOCK_TAG.match(text))
            shown.append(text)
            prose.append(HIDDEN * len(text) if in_code or piece.kind in ("code", "url") else text)
        #: Everything that a reader sees, and the same with code and addresses hidden.
        self.text = "".join(shown).replace("\n", " ")
        joined = "".join(prose).replace("\n", " ")
        self.prose = _NOT_PROSE.sub(lambda match: HIDDEN * len(match[0]), joined)
        self._starts = [0, *accumulate(map(len, shown))]
        self._last = (-1, 0, 0)  # Offsets in one long piece are counted on from the last.

    def offset(self, index: int) -> int:
        """Where the character at `index` of the text stands in the source."""
        number = bisect_right(self._starts, index) - 1
        piece, start, offset = self._pieces[number], self._starts[number], 0
        if self._last[0] == number and self._last[1] <= index:
            _, start, offset = self._last
        offset += len(self.text[start:index].encode())
        self._last = (number, index, offset)
        return min(piece.start + offset, piece.end - 1)


def body_passages(
    source: bytes, first: int, last: int, skipped: Collection[str], is_plain: bool
) -> Iterator[Passage]:
    """At least the passages between two offsets, less the sections with `skipped` titles."""
    above = source[: source.find(b"\n", last) + 1 or None] if skipped else b""
    lowered = above.lower().decode() if "".join(skipped).isascii() else above.decode().casefold()
    document: Iterable[Block]
    if any(all(word in lowered for word in title.split()) for title in skipped):
        sections = markdown.in_sections(markdown.blocks(source))
        is_skipped = cache(lambda title: title_key(title) in skipped)
        document = (block for block, titles in sections if not any(map(is_skipped, titles)))
    else:
        document = markdown.blocks_between(source, first, last)
    label = ""
    for block in document:
        if block.column == 0:
            label = ""
        if block.kind == "html":
            yield Passage(list(_html_pieces(source, block)))
        elif block.kind != "code":
            if block.end >= first and block.start <= last:
                yield Passage(block.pieces, label)
        elif is_plain and not source.startswith((b"```", b"~~~"), block.start):
            yield from _indented_paragraphs(source, block)
        if block.kind == "cell" and not label and re.search(r"[^\W\dxX]", block.text):
            label = " ".join(block.text.split())[:200]


def title_key(title: str) -> str:
    """A heading without its number, its decoration or its letter case."""
    return " ".join(re.findall(r"\w+", title.casefold())).lstrip("0123456789 ")


def _html_pieces(source: bytes, block: Block) -> Iterator[Piece]:
    from html import unescape

    for part in re.compile(_HTML_PART).finditer(source, block.start, block.end):
        text = part[0].decode()
        yield (
            Piece("html", text, *part.span())
            if part[1]
            else Piece("text", unescape(text), *part.span())
        )


def _indented_paragraphs(source: bytes, block: Block) -> Iterator[Passage]:
    """In plain text, indenting makes nothing code."""
    for found in re.compile(rb"(?:[ \t]*\S.*\n?)+").finditer(source, block.start, block.end):
        yield Passage([Piece("text", found[0].decode(), *found.span())])
