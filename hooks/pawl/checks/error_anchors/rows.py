"""Reads the rows of a Markdown guide: table cells and headings that quote an error."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from pawl.checks.error_anchors.commands import is_command, programs_run
from pawl.checks.error_anchors.paths import GUIDE_WORD
from pawl.text import markdown
from pawl.text.lines import Lines, plain_words
from pawl.text.markdown import Block, Piece

#: A quote's text, or "" for an empty cell; the text of its table row; and where it stands.
RawRow = tuple[str, tuple[str, ...], int, int, int]

_SYMPTOM_COLUMNS = ("symptom", "problem", "issue", "you saw")
_SPAN = "\ufffc"  # Stands for a code span in the outline of a block.
_JOINER = r"""["'”’ ]*(?:(?:[/,\n]|\b(?:or|and)\b)["'“‘ ]*)+"""
_DECORATION = rf"[^\w{_SPAN}(\[<$%{{]*"
_SPANS = rf"{_SPAN}(?:{_JOINER}{_SPAN})*"
_NOTE = r"(?:\((?:[^()]|\([^()]*\))*\)|\[[^][]*\])"
_QUOTED = r'"[^"]+"|“[^“”]+”'
_PAIRS = ('""', "''", "“”", "‘’", "«»")
_LONGEST_OUTLINE = 4000  # Twice the longest quote. It bounds the time that the patterns take.
_UNSEEN = r"\{/\*.*?\*/\}|\{:? ?#[\w-]+ ?\}\s*$"
_MARKUP = r"(?i)<!--|</?(?:b|i|em|strong|sub|sup|small|span|nobr|wbr)>|</a>|<(?:a|span|img)\s+\w+="
# A line that only opens or closes a component, an admonition or a template's block.
_WRAPPER = rb"(?m)^[ \t]*(?:</?[A-Z][^<>\n]*>|:::[^|\n]*|\{%[^|\n]*%\}|\{\{[<%][^|\n]*\}\})[ \t]*$"


def markdown_rows(source: bytes, is_whole: bool, columns: Collection[str]) -> list[RawRow] | None:
    """None when the document is no guide: it is not one whole, and has no such section."""
    document = [
        block
        for block, titles in markdown.in_sections(markdown.blocks(_without_wrappers(source)))
        if is_whole or any(GUIDE_WORD in title.lower() for title in titles)
    ]
    if not (document or is_whole):
        return None
    programs, lines = programs_run(document), Lines(source)

    def row(quote: Piece, cells: Sequence[Block] = ()) -> RawRow:
        line, column = lines.position(quote.start)
        around = () if quote.text else tuple(filter(None, (cell.text for cell in cells)))
        return " ".join(quote.text.split()), around, line, column, lines.position(quote.end)[1]

    def claims(block: Block) -> Iterator[RawRow]:
        for span in _Outline(block).spans_alone():
            if len(span.text.split()) > 1 and not is_command(span.text, programs):
                yield row(span)

    found = [one for block in document if block.kind == "heading" for one in claims(block)]
    must_quote: list[int] = []
    may_quote: list[int] = []
    for cells in _table_rows(document):
        if cells[0].row == 0:
            headers = [plain_words(cell.text) for cell in cells]
            must_quote = [i for i, header in enumerate(headers) if header in columns]
            may_quote = [i for i, header in enumerate(headers) if header in _SYMPTOM_COLUMNS]
        elif must_quote:
            # A cell that a short row lacks has no place of its own.
            empty = [Piece("text", "", cells[0].start, cells[0].start)]
            for column in must_quote:
                found += (row(one, cells) for one in _Outline(cells[column]).quotes() or empty)
        else:
            found += (one for column in may_quote for one in claims(cells[column]))
    return sorted(found, key=lambda one: one[2:])


def _without_wrappers(source: bytes) -> bytes:
    """Plain Markdown would hide the table after such a line, or take the line for a row."""
    return re.sub(_WRAPPER, lambda line: b" " * len(line[0]), source)


def _table_rows(document: Sequence[Block]) -> Iterator[list[Block]]:
    cells = [block for block in document if block.kind == "cell"]
    for _, row in groupby(enumerate(cells), lambda entry: entry[0] - entry[1].column):
        yield [cell for _, cell in row]


class _Outline:
    """A heading or a cell as its reader sees it, with a mark in place of each code span."""

    def __init__(self, block: Block) -> None:
        self._pieces = list(_visible(block.pieces))
        self._spans = [piece for piece in self._pieces if piece.kind == "code"]
        parts = (_SPAN if p.kind == "code" else p.text.replace(_SPAN, "?") for p in self._pieces)
        self._text = re.sub(_UNSEEN, "", "".join(parts)[:_LONGEST_OUTLINE]).strip()

    def spans_alone(self) -> list[Piece]:
        """Its code spans, when it holds nothing else but a note in brackets."""
        alone = re.fullmatch(rf"{_DECORATION}({_SPANS})[^\w{_SPAN}(\[]*{_NOTE}?\W*", self._text)
        is_alone = alone and _SPAN not in re.sub(_NOTE, "", self._text[alone.end(1) :])
        return self._spans[: alone[1].count(_SPAN)] if alone and is_alone else []

    def quotes(self) -> list[Piece]:
        """Its leading code spans, or failing those its whole text, less quotation marks."""
        if leading := re.match(rf"{_DECORATION}({_SPANS})", self._text):
            return self._spans[: leading[1].count(_SPAN)]
        if not self._text:
            return []
        spans = iter(self._spans)
        text = re.sub(_SPAN, lambda _: f"`{next(spans).text}`", self._text)
        if re.fullmatch(rf"(?:{_QUOTED})(?:(?:[\s/,]|or|and)+(?:{_QUOTED}))*\s*{_NOTE}?", text):
            texts = [run[1:-1] for run in re.findall(_QUOTED, re.sub(rf"{_NOTE}$", "", text))]
        else:
            texts = [_unquoted(text)]
        return [Piece("text", one, self._pieces[0].start, self._pieces[-1].end) for one in texts]


def _unquoted(text: str) -> str:
    """Less the marks around it. In `"a" is not "b"` the first mark closes early, so they stay."""
    if text[0] + text[-1] not in _PAIRS or re.search(rf"^.[^{text[-1]}]*\w{text[-1]} ", text):
        return text
    return text[1:-1]


def _visible(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Markup is dropped and `<code>` makes a span. Any other tag is a placeholder, `<name>`."""
    opened: Piece | None = None
    for piece in pieces:
        tag = piece.text.lower() if piece.kind == "html" else ""
        if tag == "<code>":
            opened = piece._replace(kind="code", text="")
        elif opened and tag == "</code>":
            yield opened._replace(end=piece.end)
            opened = None
        elif opened:
            opened = opened._replace(text=opened.text + piece.text)
        elif re.fullmatch(r"</?br\s*/?>", tag):
            yield piece._replace(text="\n")
        elif not re.match(_MARKUP, tag):
            yield piece
