"""A task file as its reader sees it: passages of rendered text, which no phrase spans."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from pawl.errors import CannotCheck
from pawl.text import markdown
from pawl.text.markdown import Block, Piece

#: Stands in for each character that is not prose. It is neither a letter nor a space.
HIDDEN = "\ufffc"
# The rest of a URL; a host, mail address or file name; code outside Markdown; an MDX comment.
_NOT_PROSE = re.compile(
    r"://\S*|(?<![\w./@-])[\w./@-]*\w\.[a-z]{2,}\b(?:/\S*)?|`[^`]+`|\{/\*.{0,2000}?\*/\}", re.ASCII
)
_CODE_TAG = r"(?i)<(?P<closes>/?)(?:code|pre|kbd|samp|tt|script|style)\b"
_BLOCK_TAG = r"(?i)</?(?:p|div|li|t[dhr]|h[1-6]|d[dt]|summary|details|blockquote)\b"
_HTML_PART = rb"(?s)(?P<markup><!--.*?(?:-->|\Z)|</?[a-zA-Z][^<>]*>)|&#?\w+;|[^<&]+|."
_YAML_LINE = (
    r"(?m)^(?P<indent>[ \t-]*+)(?!#)(?:(?P<key>[\w-]+):(?:[ \t]+|$))?"
    r"""(?P<quote>["']?)(?P<value>.*)(?P=quote)$"""
)


class Passage:
    """`label` tells apart passages that say the same: a cell's row, or a front matter key."""

    def __init__(self, pieces: Sequence[Piece], label: str = "") -> None:
        self.label = label
        self.start = pieces[0].start if pieces else 0
        self._pieces = pieces
        shown, prose = [], []
        in_code = False
        for piece in pieces:
            text = piece.text
            if piece.kind == "html" and text != "<TBD>":  # That one is a slot, and not a tag.
                if tag := re.match(_CODE_TAG, text):
                    in_code = not tag["closes"]
                text = _rendered_tag(text)
            is_hidden = in_code or piece.kind in ("code", "url")
            shown.append(text)
            prose.append(HIDDEN * len(text) if is_hidden else text)
        #: Everything that a reader sees.
        self.text = "".join(shown).replace("\n", " ")
        #: The same, with code and addresses hidden.
        self.prose = _NOT_PROSE.sub(_hidden, "".join(prose).replace("\n", " "))
        self._starts = [0, *accumulate(map(len, shown))]
        # The piece, index and bytes of the last call to `offset`. Counting on from there keeps
        # many uses in one long piece from taking quadratic time.
        self._last = (-1, 0, 0)

    def offset(self, index: int) -> int:
        """Where the character at `index` of the text stands in the source."""
        number = bisect_right(self._starts, index) - 1
        last_number, start, length = self._last
        if last_number != number or start > index:
            start, length = self._starts[number], 0
        length += len(self.text[start:index].encode())
        self._last = (number, index, length)
        piece = self._pieces[number]
        return min(piece.start + length, piece.end - 1)


def _rendered_tag(tag: str) -> str:
    if tag.lower().startswith("<br"):
        return " "
    return HIDDEN if re.match(_BLOCK_TAG, tag) else ""


def _hidden(match: re.Match[str]) -> str:
    return HIDDEN * len(match[0])


# The body


def body_passages(source: bytes, blocks: Iterable[Block], is_markdown: bool) -> Iterator[Passage]:
    row_label = ""
    for block in blocks:
        if block.column == 0:
            row_label = ""
        if block.kind == "html":
            yield Passage(list(_html_pieces(source, block)))
        elif block.kind != "code":
            yield Passage(block.pieces, row_label)
        elif not is_markdown and not source.startswith((b"```", b"~~~"), block.start):
            yield from _indented_paragraphs(source, block)
        # A row is known by its first cell that holds more than a number or a tick.
        if block.kind == "cell" and not row_label and re.search(r"[^\W\dxX]", block.text):
            row_label = " ".join(block.text.split())[:200]


def _html_pieces(source: bytes, block: Block) -> Iterator[Piece]:
    from html import unescape

    for part in re.compile(_HTML_PART).finditer(source, block.start, block.end):
        if part["markup"]:
            yield Piece("html", part[0].decode(), *part.span())
        else:
            yield Piece("text", unescape(part[0].decode()), *part.span())


def _indented_paragraphs(source: bytes, block: Block) -> Iterator[Passage]:
    """In plain text, indenting makes nothing code."""
    for found in re.compile(rb"(?:[ \t]*\S.*\n?)+").finditer(source, block.start, block.end):
        yield Passage([Piece("text", found[0].decode(), *found.span())])


# The front matter


class Field(NamedTuple):
    """A value in the front matter."""

    #: The keys of the mapping or list that holds it. Empty at the top level.
    parent: tuple[str, ...]
    key: str
    pieces: list[Piece]


def front_matter_fields(path: str, source: bytes) -> list[Field]:
    head = markdown.front_matter(source)
    if not head:
        return []
    from pawl.text import config

    text = head[1].decode()
    try:
        values = config.read("yaml", path, text)
        scalars = [(v.keys, v.text, v.start) for v in values if v.text != config.TABLE]
    except (config.Malformed, CannotCheck):  # Real plans have unquoted colons, and still count.
        scalars = list(_values_by_line(text))
    sizes = (len(character.encode()) for character in text)
    offsets = list(accumulate(sizes, initial=head.start(1)))
    fields = []
    for keys, value, start in scalars:
        # Each run between the paddings of escapes is a piece, so that it keeps its place.
        pieces = [
            Piece("text", run[0], offsets[start + run.start()], offsets[start + run.end()])
            for run in re.finditer(f"[^{config.PAD}]+", value)
        ]
        names = [key for key in keys if not key.startswith("#")]
        fields.append(Field(keys[:-1], names[-1] if names else "", pieces))
    return fields


def _values_by_line(text: str) -> Iterator[tuple[tuple[str, ...], str, int]]:
    """The keys, text and start of each line's value, for front matter that is not valid YAML."""
    parent: tuple[str, ...] = ()
    for line in re.finditer(_YAML_LINE, text):
        if "-" in line["indent"] or (line["indent"] and not parent):
            parent = (f"#{line.start()}",)
        elif not line["indent"]:
            parent = ()
        yield (*parent, line["key"] or ""), line["value"], line.start("value")
