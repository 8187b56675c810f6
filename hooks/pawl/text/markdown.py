"""Markdown as a flat list of blocks that know their place. Offsets count UTF-8 bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import pyromark

from pawl.errors import CannotCheck

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_FOOTNOTES
)
_FRONT_MATTER = re.compile(rb"\s*---[ \t]*\n(?![ \t]*\n)(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
# MkDocs opens an admonition with `!!! note "Title"` or `??? note`, and a tab with `=== "Title"`.
# The body is Markdown indented by four spaces, just as in a list item. So the parser is shown an
# item in place of the opening line, with an empty heading that the body cannot run on from.
_ADMONITION = (
    rb"(?m)^(?P<indent>[ \t>]*+)"
    rb'(?P<opener>(?:!!!|\?\?\?\+?|===[+!]{0,2}(?= +")) ++(?=[\w"])[\w -]*+'
    rb'(?:"(?P<title>.*)")?[ \t]*)$'
)
_STAND_IN = "-   #"
_CUTS_TRIED = 4
_MAX_MARKS = 2_000_000
_INLINE_TAGS = frozenset(("Emphasis", "Strong", "Strikethrough", "Link", "Image"))
_AUTOLINKS = ("Autolink", "Email")

#: A "title" is that of a MkDocs admonition or tab. It opens no section.
Kind = Literal["paragraph", "heading", "title", "cell", "code", "html"]
PieceKind = Literal["text", "code", "html", "url"]
_PIECES: dict[str, PieceKind] = {
    "Text": "text",
    "Code": "code",
    "Html": "html",
    "InlineHtml": "html",
    "SoftBreak": "text",
    "HardBreak": "text",
}


class Piece(NamedTuple):
    """A run of a block, with escapes undone. A line break is the text "\\n"."""

    kind: PieceKind
    text: str
    start: int
    end: int


class ListItem(NamedTuple):
    """An item of a list, from its marker to the end of all that is nested in it."""

    start: int
    end: int
    parent: ListItem | None


class Block(NamedTuple):
    kind: Kind
    start: int
    end: int
    pieces: list[Piece]
    #: A heading's level, from 1.
    level: int = 0
    #: A fence's info string.
    info: str = ""
    #: A cell's place in its table. The header is row 0.
    row: int = 0
    column: int = 0
    #: The innermost list item, admonition or tab that holds it.
    item: ListItem | None = None

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces if piece.kind != "html")


def front_matter(source: bytes) -> re.Match[bytes] | None:
    """The match for a leading YAML block. Group 1 is the YAML."""
    return _FRONT_MATTER.match(source)


def blocks(source: bytes, start: int | None = None, end: int | None = None) -> Iterator[Block]:
    """The leaf blocks of a document after its front matter, or of the part from start to end."""
    if start is None:
        start = _body_start(source)
    reader = _Reader(source)
    for name, value, first, last in _events(source, start, end):
        if name in _PIECES:
            reader.add_piece(_PIECES[name], value, first, last)
            continue
        tag, detail = _name_and_value(value)
        if tag in _INLINE_TAGS:
            reader.in_autolink = detail is not None and detail["link_type"] in _AUTOLINKS
            continue
        if reader.block:
            yield from _finished(reader.block, source)
            reader.block = None
        if name == "Start":
            reader.start(tag, detail, first, last)
        elif tag == "Item" and reader.item:
            reader.item = reader.item.parent


class _Reader:
    """Where the parser's events have got to."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._row = self._column = 0
        self.block: Block | None = None
        self.item: ListItem | None = None
        self.in_autolink = False

    def add_piece(self, kind: PieceKind, text: str | None, start: int, end: int) -> None:
        if text is None:
            text = "\n"
        elif _STAND_IN in text:  # What looked like an admonition was an example, in a fence.
            text = self._source[start:end].decode()
        if self.block is None:  # The text of a tight list item has no paragraph around it.
            self.block = Block("paragraph", start, end, [], item=self.item)
        self.block.pieces.append(Piece("url" if self.in_autolink else kind, text, start, end))

    def start(self, tag: str, detail: Any, start: int, end: int) -> None:
        if tag == "Item":
            self.item = ListItem(start, end, self.item)
        elif tag == "TableHead":
            self._row = self._column = 0
        elif tag == "TableRow":
            self._row += 1
            self._column = 0
        elif tag == "TableCell":
            self._open("cell", start, end, row=self._row, column=self._column)
            self._column += 1
        elif tag == "Heading":
            self._open("heading", start, end, level=int(detail["level"][1]))
        elif tag == "CodeBlock":
            self._open("code", start, end, info="" if detail == "Indented" else detail["Fenced"])
        elif tag == "HtmlBlock":
            self._open("html", start, end)

    def _open(self, kind: Kind, start: int, end: int, **fields: Any) -> None:
        self.block = Block(kind, start, end, [], item=self.item, **fields)


def _body_start(source: bytes) -> int:
    head = front_matter(source)
    return head.end() if head else 0


def _events(source: bytes, start: int, end: int | None) -> Iterator[tuple[str, Any, int, int]]:
    events: Any = pyromark.events_with_range(_parsable(source[start:end]), options=_OPTIONS)
    for event, span in events:
        name, value = _name_and_value(event)
        if name in _PIECES or name in ("Start", "End", "Rule"):
            yield name, value, span["start"] + start, span["end"] + start


def _name_and_value(variant: Any) -> tuple[Any, Any]:
    """The parser gives either a bare name, or a dict from one name to its value."""
    if isinstance(variant, dict):
        return next(iter(variant.items()))
    return variant, None


def _parsable(source: bytes) -> str:
    """The text for the parser, which knows no admonitions. Every byte keeps its offset."""
    # Each mark costs the parser up to 300 bytes, and it aborts when memory runs out.
    if len(source) - len(source.translate(None, b"\n[]*_~`<>|&\\+-")) > _MAX_MARKS:
        raise CannotCheck(
            f"its Markdown has more than {_MAX_MARKS:,} lines and markup characters;"
            " split it, or add it to `exclude` in pawl's settings"
        )
    if any(mark in source for mark in (b"!!!", b"???", b"===")):
        source = re.sub(_ADMONITION, _as_list_item, source)
    return source.decode()


def _as_list_item(admonition: re.Match[bytes]) -> bytes:
    return admonition["indent"] + _STAND_IN.encode().ljust(len(admonition["opener"]))


def _finished(block: Block, source: bytes) -> Iterator[Block]:
    if block.kind == "paragraph":
        yield block._replace(end=block.pieces[-1].end)
    elif block.kind == "heading" and not block.pieces:
        yield from _admonition_title(block, source)
    else:
        yield block


def _admonition_title(heading: Block, source: bytes) -> Iterator[Block]:
    """The quoted title on the line that an empty heading stands in for."""
    line_start = source.rfind(b"\n", 0, heading.start) + 1
    admonition = re.compile(_ADMONITION).match(source, line_start)
    if not admonition:
        yield heading
    elif admonition["title"]:
        start, end = admonition.span("title")
        pieces = [piece for block in blocks(source, start, end) for piece in block.pieces]
        yield Block("title", start, end, pieces, item=heading.item)


def blocks_between(source: bytes, first: int, last: int) -> Iterator[Block]:
    """At least the blocks from one offset to another. Few others are built, which is the cost."""
    if b"]:" in source:  # What is a link depends on definitions, which may stand anywhere.
        return blocks(source)
    top = _body_start(source)
    end = source.find(b"\n\n", max(last, top)) + 1 or len(source)
    start = first
    for _ in range(_CUTS_TRIED):
        start = source.rfind(b"\n\n", top, start)
        if start < 0:
            break
        # An unindented line after a blank one starts afresh, unless a fence or a comment is open.
        if not source[start + 2 : start + 3].isspace():
            before = pyromark.html(f"{_parsable(source[top:start])}\n\nx", options=_OPTIONS)
            if before.endswith("<p>x</p>\n"):
                return blocks(source, start + 2, end)
    return blocks(source, top, end)


def in_sections(document: Iterator[Block]) -> Iterator[tuple[Block, tuple[str, ...]]]:
    """Each block with the titles it stands under, outermost first. A heading is under itself."""
    open_headings: list[Block] = []
    titles: tuple[str, ...] = ()
    for block in document:
        if block.kind == "heading":
            open_headings = [*(h for h in open_headings if h.level < block.level), block]
            titles = (*titles[: len(open_headings) - 1], " ".join(block.text.split()))
        yield block, titles
