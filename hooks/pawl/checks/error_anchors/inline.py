"""A heading, a cell or a paragraph as its reader sees it, and the stretches that are set off."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from pawl.checks.error_anchors.templates import MAX_QUOTE_LENGTH
from pawl.text.markdown import Piece

_SPAN = "\ufffc"  # Stands for a code span in the outline.
_JOINER = r"""["'”’ ]*+(?:(?:[/,\n]|\b(?:or|and)\b)["'“‘ ]*+)+"""
_LEADING_SPANS = rf"[^\w{_SPAN}(\[<$%{{]*({_SPAN}(?:{_JOINER}{_SPAN})*)"
_NOTE = r"(?:\((?:[^()]|\([^()]*\))*\)|\[[^][]*\])"
_QUOTED = r'"[^"]+"|“[^“”]+”'
_IN_QUOTATION_MARKS = (
    r"""(?<!\w)"[^"]+"|“[^“”]+”|«[^«»]+»|「[^「」]+」|(?<!\w)['‘]\w(?:[^'’]|['’]\w)+['’](?!\w)"""
)
_EMPHASIS = (b"*", b"_")
_PAIRS = ('""', "''", "“”", "‘’", "«»")
# An MDX comment, or the id that a site generator gives to a heading.
_UNSEEN = r"\{/\*.*?\*/\}|\{:? ?#[\w-]+ ?\}\s*$"
_MARKUP = (
    r"(?i)<!--|</?(?:b|i|em|strong|sub|sup|small|span|nobr|wbr|summary|details|p|li|t[dhr]|h\d)>"
    r"|</a>|<(?:a|span|img|details|h\d)\s+\w+[=>]"
)


class Inline:
    """Works on an outline of the text, in which each code span is one mark."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = list(_visible(pieces))
        self.spans = [piece for piece in self._pieces if piece.kind == "code"]
        parts = [_outline_of(piece) for piece in self._pieces]
        self._offsets = [0, *accumulate(map(len, parts))]
        # Cutting it bounds the time that the patterns take.
        outline = "".join(parts)[: 2 * MAX_QUOTE_LENGTH]
        if "{" in outline:
            outline = re.sub(_UNSEEN, lambda unseen: " " * len(unseen[0]), outline)
        self.outline = outline.rstrip()

    def stretch(self, start: int, end: int | None = None) -> Piece:
        """A part of the outline as text, with its code spans in backticks."""
        end = len(self.outline) if end is None else end
        spans = iter(self.spans[self.outline.count(_SPAN, 0, start) :])
        text = re.sub(_SPAN, lambda _: f"`{next(spans).text}`", self.outline[start:end])
        return Piece("text", text.strip(), self._place(start), self._place(end, is_end=True))

    def _place(self, offset: int, is_end: bool = False) -> int:
        """Where an offset into the outline is in the file."""
        index = bisect_right(self._offsets, offset - is_end) - 1
        piece = self._pieces[index]
        inside = offset - self._offsets[index]
        if piece.kind == "code":
            return piece.end if inside else piece.start
        return min(piece.end, piece.start + len(piece.text[:inside].encode()))

    def spans_alone(self) -> list[Piece]:
        """Its code spans, when it holds nothing else but a note in brackets."""
        alone = re.fullmatch(rf"{_LEADING_SPANS}[^\w{_SPAN}(\[]*+{_NOTE}?\W*", self.outline)
        if not alone or _SPAN in re.sub(_NOTE, "", self.outline[alone.end(1) :]):
            return []
        return self.spans[: alone[1].count(_SPAN)]

    def leading_spans(self) -> list[Piece]:
        """Its first code span and those joined to it, when no word comes before them."""
        leading = re.match(_LEADING_SPANS, self.outline)
        return self.spans[: leading[1].count(_SPAN)] if leading else []

    def whole_texts(self) -> list[Piece]:
        """All of it less quotation marks, or each text in a list such as `"a" or "b" (409)`."""
        if not self.outline.strip():
            return []
        whole = self.stretch(0)
        text = whole.text
        if re.fullmatch(rf"(?:{_QUOTED})(?:(?:[\s/,]|or|and)+(?:{_QUOTED}))*\s*{_NOTE}?", text):
            listed = re.findall(_QUOTED, re.sub(rf"{_NOTE}$", "", text))
            return [whole._replace(text=quoted[1:-1]) for quoted in listed]
        # In `"a" is not "b"` the first mark closes early, so the marks stay.
        if text[0] + text[-1] in _PAIRS and not re.search(rf"^.[^{text[-1]}]*\w{text[-1]} ", text):
            return [whole._replace(text=text[1:-1])]
        return [whole]

    def in_quotation_marks(self) -> Iterator[Piece]:
        for quoted in re.finditer(_IN_QUOTATION_MARKS, self.outline):
            if quoted[0][1:-1] != _SPAN:
                yield self.stretch(quoted.start() + 1, quoted.end() - 1)

    def emphasised(self, source: bytes) -> Iterator[Piece]:
        """What is bold or italic. The parser drops the marks, so they are sought in the gaps."""
        if not self._pieces:
            return
        edges = [0]
        for index, (left, right) in enumerate(pairwise(self._pieces), 1):
            gap = source[left.end : right.start]
            if gap.startswith(_EMPHASIS) or gap.endswith(_EMPHASIS):
                edges.append(index)
        for first, last in pairwise([*edges, len(self._pieces)]):
            start, end = self._pieces[first].start, self._pieces[last - 1].end
            has_marks = source.endswith(_EMPHASIS, 0, start) and source.startswith(_EMPHASIS, end)
            if has_marks and self._offsets[first] < self._offsets[last] <= len(self.outline):
                yield self.stretch(self._offsets[first], self._offsets[last])


def _outline_of(piece: Piece) -> str:
    return _SPAN if piece.kind == "code" else piece.text.replace(_SPAN, "?")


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
        elif tag and re.fullmatch(r"</?br\s*/?>", tag):
            yield piece._replace(text="\n")
        elif piece.text and not (tag and re.match(_MARKUP, tag)):
            yield piece
