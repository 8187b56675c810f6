"""reStructuredText and AsciiDoc as the same blocks that `text.markdown` gives for Markdown.

Only what the checks need is read: titles, literal blocks, tables, paragraphs and code spans.
docutils would be slower to import than a whole commit may take, and it keeps no columns.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pawl.text.languages import language_of
from pawl.text.markdown import Block, Kind, Piece, PieceKind


class _Line(NamedTuple):
    """A line or a part of one, and its offset in the file."""

    text: bytes
    start: int

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    def part(self, start: int, end: int | None = None) -> _Line:
        return _Line(self.text[start:end], self.start + start)


class _Reader:
    """Takes lines from the top. A subclass reads the block that starts at `line`."""

    #: Its groups are a code span's text, or a link's. What else it matches is dropped.
    inline: re.Pattern[bytes]

    def __init__(self, source: bytes) -> None:
        lines = re.finditer(rb"(?m)^.*", source)
        self._lines = [_Line(line[0].rstrip(), line.start()) for line in lines]
        self._next = 0

    def blocks(self) -> Iterator[Block]:
        while self._next < len(self._lines):
            line = self._take()
            if line.text:
                yield from self._read(line)

    def _read(self, line: _Line) -> Iterator[Block]:
        raise NotImplementedError

    def _peek(self) -> bytes:
        return self._lines[self._next].text if self._next < len(self._lines) else b""

    def _take(self) -> _Line:
        self._next += 1
        return self._lines[self._next - 1]

    def _take_while(self, wanted: Callable[[_Line], object]) -> list[_Line]:
        lines = []
        while self._next < len(self._lines) and wanted(self._lines[self._next]):
            lines.append(self._take())
        return lines

    def _paragraph(self, first: _Line, ends_before: bytes) -> list[_Line]:
        """Its lines, less a list item's marker."""
        marker = re.match(_LIST_ITEM, first.text)
        rest = self._take_while(lambda line: line.text and not re.match(ends_before, line.text))
        return [first.part(marker.end()) if marker else first, *rest]

    def _text_block(self, kind: Kind, lines: Sequence[_Line]) -> Block:
        pieces: list[Piece] = []
        for line in lines:
            if line.text.strip():
                if pieces:
                    pieces.append(Piece("text", "\n", pieces[-1].end, pieces[-1].end))
                pieces += self._pieces(_Line(line.text.strip(), line.start + line.indent))
        end = pieces[-1].end if pieces else lines[0].start
        return Block(kind, lines[0].start, end, pieces)

    def _pieces(self, line: _Line) -> Iterator[Piece]:
        done = 0
        for mark in self.inline.finditer(line.text):
            if mark.start() > done:
                yield _piece("text", line.part(done, mark.start()))
            if code := mark["code"] or mark.groupdict().get("role"):
                start, end = line.start + mark.start(), line.start + mark.end()
                yield Piece("code", code.decode(errors="replace"), start, end)
            elif mark["link"]:
                yield _piece("text", line.part(*mark.span("link")))
            done = mark.end()
        if done < len(line.text):
            yield _piece("text", line.part(done))

    def _table(self, rows: Sequence[Sequence[list[_Line]]]) -> Iterator[Block]:
        """`rows` holds the lines of each cell of each row."""
        for row, cells in enumerate(rows):
            for column, lines in enumerate(cells):
                yield self._text_block("cell", lines)._replace(row=row, column=column)


_LIST_ITEM = rb"\s*(?:[-*+.]{1,5}|\d+[.)]|#\.)\s+"


def _piece(kind: PieceKind, line: _Line) -> Piece:
    return Piece(kind, line.text.decode(errors="replace"), line.start, line.start + len(line.text))


def _code_block(lines: Sequence[_Line], language: bytes = b"") -> Iterator[Block]:
    pieces = [_piece("text", _Line(line.text + b"\n", line.start)) for line in lines]
    if pieces:
        yield Block("code", pieces[0].start, pieces[-1].end, pieces, info=language.decode())


# reStructuredText

_ADORNMENT = rb"""([-=~^"'*+#`_.:])\1{2,}$"""
_DIRECTIVE = rb"\s*\.\. +([\w:-]+?)::\s*"
_CODE_DIRECTIVES = (b"code", b"code-block", b"sourcecode", b"parsed-literal")
# What stands before code in single backticks: a role for code, or no role at all.
_CODE_ROLE = rb"(?::\w+)?:(?:code|samp|func|meth|class|attr|exc|data|const|obj):|(?<![^\s(])"
_GRID_BORDER = rb"\s*+(?:\+[-=]++){1,50}\+$"
_SIMPLE_BORDER = rb"\s*+=++(?: ++=++){1,50}$"


class _RestructuredText(_Reader):
    inline = re.compile(
        rb"``(?P<code>[^`].{0,500}?)``(?!`)|(?:"
        + _CODE_ROLE
        + rb")`(?P<role>[^`]{1,2000})`(?![_`])"
        rb"|(?::[\w:]{1,40}:)?`(?P<link>[^`<]{1,200}+)(?:<[^`>]{0,400}>)?`_{0,2}|\*\*?(?=\S)|(?<=\S)\*\*?"
    )

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        #: A title's level is the order in which its style first appears.
        self._title_styles: list[tuple[bytes, bool]] = []

    def _read(self, line: _Line) -> Iterator[Block]:
        if re.match(_ADORNMENT, line.text):
            if self._peek():
                yield from self._title(self._take(), has_overline=True)
        elif re.match(_ADORNMENT, self._peek()):
            yield from self._title(line, has_overline=False)
        elif re.match(_GRID_BORDER, line.text):
            yield from self._grid_table(line)
        elif re.match(_SIMPLE_BORDER, line.text):
            yield from self._simple_table(line)
        elif directive := re.match(_DIRECTIVE, line.text):
            yield from self._directive(line, directive[1], line.part(directive.end()))
        elif re.match(rb"\s*\.\.(?: |$)", line.text):
            self._take_while(lambda other: other.indent > line.indent)  # A comment.
        else:
            yield from self._paragraph_and_literal(line)

    def _indented_below(self, line: _Line) -> list[_Line]:
        return self._take_while(lambda other: not other.text or other.indent > line.indent)

    def _title(self, line: _Line, has_overline: bool) -> Iterator[Block]:
        if not re.match(_ADORNMENT, self._peek()):
            return
        style = (self._take().text[:1], has_overline)
        if style not in self._title_styles:
            self._title_styles.append(style)
        level = self._title_styles.index(style) + 1
        yield self._text_block("heading", [line])._replace(level=level)

    def _paragraph_and_literal(self, first: _Line) -> Iterator[Block]:
        next_indent = _Line(self._peek(), 0).indent
        if next_indent > first.indent and not re.match(_LIST_ITEM, first.text):
            lines = [first]  # A term, with its definition below.
        else:
            lines = self._paragraph(first, ends_before=_LIST_ITEM)
        yield self._text_block("paragraph", lines)
        if lines[-1].text.endswith(b"::"):
            margin = lines[-1] if len(lines) > 1 else first
            yield from _code_block(self._indented_below(margin))

    def _directive(self, line: _Line, name: bytes, argument: _Line) -> Iterator[Block]:
        """The body of any other directive, such as a note, is left to be read as ordinary text."""
        options = self._take_while(lambda other: re.match(rb"\s+:[\w-]+:(?: |$)", other.text))
        if name in _CODE_DIRECTIVES:
            yield from _code_block(self._indented_below(line), argument.text)
        elif name == b"list-table":
            yield from self._list_table(self._indented_below(line))
        elif name == b"csv-table":
            headers = [one for one in options if one.text.lstrip().startswith(b":header:")]
            headers = [one.part(one.indent + len(b":header:")) for one in headers]
            yield from self._csv_table([*headers, *self._indented_below(line)])
        elif argument.text:
            yield self._text_block("title", [argument])

    def _list_table(self, lines: list[_Line]) -> Iterator[Block]:
        rows: list[list[list[_Line]]] = []
        for line in lines:
            marker = re.match(rb"\s*(\* +)?-(?: +|$)", line.text)
            if marker and marker[1]:
                rows.append([])
            if marker and rows:
                rows[-1].append([line.part(marker.end())])
            elif rows:
                rows[-1][-1].append(line)
        return self._table(rows)

    def _csv_table(self, lines: list[_Line]) -> Iterator[Block]:
        rows = []
        for line in lines:
            cells = re.finditer(rb'(?:^|,)\s*(?:"((?:[^"]|"")*)"|([^,]*))', line.text)
            if line.text:
                rows.append([[line.part(*cell.span(cell.lastindex or 0))] for cell in cells])
        return self._table(rows)

    def _grid_table(self, border: _Line) -> Iterator[Block]:
        edges = [corner.start() for corner in re.finditer(rb"\+", border.text)]
        columns = [(left + 1, right) for left, right in pairwise(edges)]
        rows: list[list[_Line]] = [[]]
        for line in self._take_while(lambda other: other.text.lstrip().startswith((b"+", b"|"))):
            if re.match(_GRID_BORDER, line.text):
                rows.append([])
            else:
                rows[-1].append(line)
        return self._table([_cells(lines, columns) for lines in rows if lines])

    def _simple_table(self, border: _Line) -> Iterator[Block]:
        starts = [rule.start() for rule in re.finditer(rb"=+", border.text)]
        columns = list(pairwise([*starts, None]))
        rows: list[list[_Line]] = []
        while lines := self._take_while(lambda other: not re.match(_SIMPLE_BORDER, other.text)):
            for line in lines:
                if rows and not line.text[: starts[1]].strip():
                    rows[-1].append(line)  # A row goes on while its first column is empty.
                else:
                    rows.append([line])
            self._next += 1
            if not self._peek():  # Text follows the border under the header, and not the last.
                break
        return self._table([_cells(lines, columns) for lines in rows])


def _cells(lines: list[_Line], columns: Sequence[tuple[Any, Any]]) -> list[list[_Line]]:
    """Cuts a row's lines at columns, which count characters."""
    cells: list[list[_Line]] = [[] for _ in columns]
    for line in lines:
        text = line.text.decode()
        for cell, (start, end) in zip(cells, columns, strict=True):
            cell.append(_Line(text[start:end].encode(), line.start + len(text[:start].encode())))
    return cells


# AsciiDoc

_DELIMITER = rb"(-{4,}|\.{4,}|/{4,}|`{3})(\w*)$"
# Attributes, comments, and the lines that only open or close a block of ordinary text.
_NO_TEXT = rb"\[.*\]$|:[\w!-]+:(?: |$)|//|(?:={4,}|\*{4,}|_{4,}|--|\+)$"


class _AsciiDoc(_Reader):
    inline = re.compile(
        rb"(?<![\"'])``?\+{0,3}(?P<code>[^`]{1,2000}?)\+{0,3}``?(?![\"'])|(?<=[\"'])`|`(?=[\"'])"
        rb"|<<[^,<>]*,(?P<link>[^<>]*)>>|\[\[[^][]*\]\]|::$|\\(?=\|)"
        rb"|(?<!\w)[*_]{1,2}(?=\S)|(?<=\S)[*_]{1,2}(?!\w)"
    )

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        #: The last line in brackets, which describes the block that follows it.
        self._attributes = b""

    def _read(self, line: _Line) -> Iterator[Block]:
        attributes, self._attributes = self._attributes, b""
        if delimiter := re.match(_DELIMITER, line.text):
            lines = self._take_up_to(delimiter[1])
            language = re.match(rb"\[(?:source)?, ?(\w+)", attributes)
            if not line.text.startswith(b"/"):
                yield from _code_block(lines, language[1] if language else delimiter[2])
        elif line.text.startswith(b"|==="):
            yield from self._pipe_table(self._take_up_to(line.text), attributes)
        elif re.match(_NO_TEXT, line.text):
            self._attributes = line.text
        elif marks := re.match(rb"(=+|#+) +", line.text):
            heading = self._text_block("heading", [line.part(marks.end())])
            yield heading._replace(level=len(marks[1]))
        elif re.match(rb"\.[^\s.]", line.text):
            self._attributes = attributes
            yield self._text_block("title", [line.part(1)])
        elif line.text.endswith(b"::"):
            yield self._text_block("title", [line])
        elif line.indent and not re.match(_LIST_ITEM, line.text):
            yield from _code_block([line, *self._take_while(lambda other: other.text)])
        else:
            ends_before = b"|".join([_LIST_ITEM, _DELIMITER, _NO_TEXT, rb"\|==="])
            yield self._text_block("paragraph", self._paragraph(line, ends_before))

    def _take_up_to(self, delimiter: bytes) -> list[_Line]:
        lines = self._take_while(lambda line: line.text != delimiter)
        self._next += 1
        return lines

    def _pipe_table(self, lines: list[_Line], attributes: bytes) -> Iterator[Block]:
        cells: list[list[_Line]] = []
        width = _declared_width(attributes)
        for line in lines:
            if line.text.startswith(b"//"):
                continue
            # A letter before the bar, as in `a|`, gives the cell a style.
            bars = list(re.finditer(rb"(?:(?:^| )[adehlms])?(?<!\\)\|", line.text))
            ends = [*(bar.start() for bar in bars), len(line.text)]
            if cells:
                cells[-1].append(line.part(0, ends[0]))
            cells += [[line.part(bar.end(), end)] for bar, end in zip(bars, ends[1:], strict=True)]
            if not width and (len(bars) > 1 or not line.text):
                width = len(cells)
        width = width or 1
        return self._table([cells[start : start + width] for start in range(0, len(cells), width)])


def _declared_width(attributes: bytes) -> int:
    """The number of columns in `cols="1,3"`, `cols="2*"` or `cols=2`. 0 when it is not given."""
    declared = re.search(rb'cols=(?:"([^"]*)"|(\d{1,2}))', attributes)
    if not declared:
        return 0
    columns = declared[1] or declared[2] or b""
    if columns.isdigit():
        return int(columns[:2])
    width = 0
    for column in re.split(rb"[,;]", columns):
        repeated = re.match(rb"\s*(\d{1,2})\*", column)
        width += int(repeated[1]) if repeated else 1
    return width


_READERS = {"restructuredtext": _RestructuredText, "asciidoc": _AsciiDoc}


def blocks(path: str, source: bytes) -> Iterator[Block] | None:
    """None for a file in neither markup."""
    language = language_of(path)
    reader = _READERS.get(language.name) if language else None
    return reader(source).blocks() if reader else None
