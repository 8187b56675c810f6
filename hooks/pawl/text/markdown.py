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
_CUTS_TRIED = 4
_MAX_MARKS = 2_000_000
_INLINE_TAGS = frozenset(("Emphasis", "Strong", "Strikethrough", "Link", "Image"))

Kind = Literal["paragraph", "heading", "cell", "code", "html"]
PieceKind = Literal["text", "code", "html", "url"]
_KINDS: dict[str, Kind] = {
    "Heading": "heading",
    "TableCell": "cell",
    "CodeBlock": "code",
    "HtmlBlock": "html",
}
_PIECES: dict[str, PieceKind] = {
    "Text": "text",
    "Code": "code",
    "Html": "html",
    "InlineHtml": "html",
}


class Piece(NamedTuple):
    """A run of a block, with escapes undone. A line break is the text "\\n"."""

    kind: PieceKind
    text: str
    start: int
    end: int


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

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces if piece.kind != "html")


def front_matter(source: bytes) -> re.Match[bytes] | None:
    """The match for a leading YAML block. Group 1 is the YAML."""
    return _FRONT_MATTER.match(source)


def _parsable(source: bytes) -> str:
    """Each mark costs the parser up to 300 bytes, and it aborts when memory runs out."""
    if len(source) - len(source.translate(None, b"\n[]*_~`<>|&\\+-")) > _MAX_MARKS:
        raise CannotCheck(
            f"its Markdown has more than {_MAX_MARKS:,} lines and markup characters;"
            " split it, or add it to `exclude` in pawl's settings"
        )
    return source.decode()


def blocks(source: bytes, start: int | None = None, end: int | None = None) -> Iterator[Block]:
    """The leaf blocks of a document after its front matter, or of the part from start to end."""
    if start is None:
        head = front_matter(source)
        start = head.end() if head else 0
    events: Any = pyromark.events_with_range(_parsable(source[start:end]), options=_OPTIONS)
    block: Block | None = None
    row = column = 0
    in_autolink = False
    for event, span in events:
        [(name, value)] = [(event, None)] if isinstance(event, str) else event.items()
        first, last = span["start"] + start, span["end"] + start
        if name in _PIECES or name.endswith("Break"):
            # The text of a tight list item has no paragraph around it.
            block = block or Block("paragraph", first, last, [])
            kind = "url" if in_autolink else _PIECES.get(name, "text")
            block.pieces.append(Piece(kind, "\n" if value is None else value, first, last))
            continue
        if name not in ("Start", "End", "Rule"):
            continue
        [(tag, detail)] = value.items() if isinstance(value, dict) else [(value, None)]
        if tag in _INLINE_TAGS:
            in_autolink = detail is not None and detail["link_type"] in ("Autolink", "Email")
            continue
        if block:
            yield block._replace(end=block.pieces[-1].end) if block.kind == "paragraph" else block
            block = None
        if name != "Start":
            continue
        if tag in ("TableHead", "TableRow"):
            row, column = row + 1 if tag == "TableRow" else 0, 0
        elif tag == "TableCell":
            block = Block("cell", first, last, [], row=row, column=column)
            column += 1
        elif tag in _KINDS:
            facts = detail if isinstance(detail, dict) else {}
            level = int(facts.get("level", "H0")[1])
            block = Block(_KINDS[tag], first, last, [], level, facts.get("Fenced", ""))


def blocks_between(source: bytes, first: int, last: int) -> Iterator[Block]:
    """At least the blocks from one offset to another. Few others are built, which is the cost."""
    if b"]:" in source:  # What is a link depends on definitions, which may stand anywhere.
        return blocks(source)
    head = front_matter(source)
    top = head.end() if head else 0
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
