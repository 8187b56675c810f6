"""Finds the quotes in one guide: its rows, and every other text that may be a message."""

from __future__ import annotations

import html
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from pawl.checks.error_anchors import prefilter
from pawl.checks.error_anchors.guides import ANCHOR_KEY, Claim, Quote
from pawl.checks.error_anchors.inline import Inline
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import is_guide_title
from pawl.checks.error_anchors.runtime import is_system_error, readings
from pawl.checks.error_anchors.templates import MAX_QUOTE_LENGTH, UNSPACED, has_unspaced
from pawl.text import markdown, markup
from pawl.text.history import is_about_the_past
from pawl.text.lines import Lines, plain_words
from pawl.text.markdown import Block, Piece

_SYMPTOM_COLUMNS = ("symptom", "problem", "issue", "you saw")
_OUTPUT_FENCES = ("", "text", "txt", "plain", "plaintext", "none", "log", "output", "console")
_MAX_BARE_WORDS = 24
_LABEL = (
    r"(?i)[^\w\"'“\ufffc]*(?:\d+[.)] )?(?:\w+ ){0,2}?"
    r"(?:(?P<of_output>error|message|warning|output)|symptom|problem|issue|q|question)s?"
    r"(?: \d+)? ?[:：-]\s+(?=\S)"
)
_NUMBERING = r"[^\w\"'“<\[\ufffc]*(?:\d[\d.]*[.)]? )?"
_ERROR_CODE = r"[A-Za-z]+(?:_[A-Za-z\d]+)+|[A-Z]+-?\d{3,}"

Found = Iterator[tuple[Piece, Claim]]


def document_quotes(
    path: str, source: bytes, is_whole: bool, options: Options
) -> list[Quote] | None:
    """None when the document is no guide: it is not one whole, and has no such section."""
    document = list(markup.blocks(path, source) or _markdown_blocks(source))
    guide = document if is_whole else _guide_sections(document)
    if not guide and not is_whole:
        return None
    finder = _Finder(source, _programs_run(document), options)
    return sorted(finder.quotes(guide), key=lambda quote: (quote.line, quote.column))


def json_rows(path: str, text: str) -> list[Quote]:
    # Few guides are JSON, and these would slow every commit that edits a page.
    from pawl.checks.error_anchors.index import load_json
    from pawl.text import config

    rows = load_json(path, text)
    if not isinstance(rows, list):
        return []
    lines = Lines(text)
    quotes = []
    for value in config.read("json", path, text):
        if value.keys[1:] == (ANCHOR_KEY,):
            row = rows[int(value.keys[0].removeprefix("#"))]
            anchor = row[ANCHOR_KEY] if isinstance(row[ANCHOR_KEY], str) else ""
            piece = Piece("text", anchor, value.start, value.end)
            quotes.append(_quote(piece, Claim.ROW, lines, list(map(str, row.values()))))
    return quotes


def _quote(piece: Piece, claim: Claim, lines: Lines, neighbours: Sequence[str] = ()) -> Quote:
    text = " ".join(piece.text.split())
    line, column = lines.position(piece.start)
    end_line, end_column = lines.position(piece.end)
    quote = Quote(text, claim, line, column, end_column if end_line == line else 0)
    if not text:
        return quote._replace(neighbours=tuple(filter(None, neighbours)))
    if len(text) > MAX_QUOTE_LENGTH:
        return quote
    if claim is Claim.ROW:
        if is_system_error(text):
            return quote
        return quote._replace(
            probes=prefilter.probes_for(text), keys=tuple(prefilter.keys_of_row(text))
        )
    keys = list(prefilter.keys_of_whole(text))
    if claim is Claim.MARKED:
        keys += prefilter.keys_of_runs(text)
    return quote._replace(keys=tuple(dict.fromkeys(keys)))


# The blocks of a guide

# A line that only opens or closes a component, an admonition or a template's block.
_WRAPPER = rb"(?m)^[ \t]*(?:</?[A-Z][^<>\n]*>|:::[^|\n]*|\{%[^|\n]*%\}|\{\{[<%][^|\n]*\}\})[ \t]*$"
_WRAPPER_TITLE = rb'\b(?:title|summary|label)="([^"]+)"|:::+\{?\w+\}?[ \[]([^]\n]+)'
# With no quotation marks around it, a value that holds ": " is not valid YAML.
_PAGE_TITLE = rb"""(?m)^title: *(?:"([^"\n]+)"|'([^'\n]+)'|((?:(?!: | #).)+)) *$"""


def _guide_sections(document: list[Block]) -> list[Block]:
    guide = []
    in_guide = False
    for block, titles in markdown.in_sections(iter(document)):
        if block.kind == "heading":
            in_guide = any(map(is_guide_title, titles)) and not any(map(is_about_the_past, titles))
        if in_guide:
            guide.append(block)
    return guide


def _markdown_blocks(source: bytes) -> Iterator[Block]:
    """With the page's title as a heading above all others, and the titles of components."""
    titles = []
    head = markdown.front_matter(source)
    if head and (title := re.compile(_PAGE_TITLE).search(source, 0, head.end())):
        titles.append(_title_block(title)._replace(kind="heading", level=0))
    for wrapper in re.finditer(_WRAPPER, source):
        if title := re.compile(_WRAPPER_TITLE).search(source, *wrapper.span()):
            titles.append(_title_block(title))
    # Plain Markdown would hide the table after a wrapper's line, or take the line for a row.
    unwrapped = re.sub(_WRAPPER, lambda line: b" " * len(line[0]), source)
    return iter(sorted([*titles, *markdown.blocks(unwrapped)], key=lambda block: block.start))


def _title_block(title: re.Match[bytes]) -> Block:
    group = title.lastindex or 0
    start, end = title.span(group)
    return Block("title", start, end, [Piece("text", title[group].decode(), start, end)])


def _lines_of(block: Block) -> Iterator[Piece]:
    """The lines of a block of code or HTML that have any text, less their indentation."""
    for piece in block.pieces:
        for line in re.finditer(rb"\S.*", piece.text.encode()):
            start = piece.start + line.start()
            yield Piece("text", line[0].decode().rstrip(), start, start + len(line[0].rstrip()))


def _html_pieces(line: Piece) -> Iterator[Piece]:
    for part in re.finditer(rb"<[^<>]*>|[^<]+", line.text.encode()):
        text = part[0].decode()
        start, end = line.start + part.start(), line.start + part.end()
        yield Piece("html" if text.startswith("<") else "text", html.unescape(text), start, end)


# The quotes in each kind of block


class _Finder:
    def __init__(self, source: bytes, programs: set[str], options: Options) -> None:
        self._source = source
        self._strict = options.strict
        self._error_headers = set(map(plain_words, options.columns))
        self._programs = programs
        self._lines = Lines(source)
        #: The headers of the table that is being read.
        self._headers: list[str] = []

    def quotes(self, blocks: list[Block]) -> Iterator[Quote]:
        for group in _with_cells_in_rows(blocks):
            found = self._in_row(group) if group[0].kind == "cell" else self._in_block(group[0])
            seen = set()
            for piece, claim in found:
                is_new = (piece.text, piece.start) not in seen
                seen.add((piece.text, piece.start))
                if is_new and (claim is Claim.ROW or self._may_be_message(piece.text, claim)):
                    cells = [block.text for block in group] if not piece.text.strip() else []
                    yield _quote(piece, claim, self._lines, cells)

    def _may_be_message(self, text: str, claim: Claim) -> bool:
        if len(text) > MAX_QUOTE_LENGTH or not text.strip() or _is_command(text, self._programs):
            return False
        if claim is Claim.BARE and len(text.split()) > _MAX_BARE_WORDS:
            return False
        if has_unspaced(text) and re.search(f"[{UNSPACED}]{{4}}", text):
            return True
        words = max(_plain_word_count(reading.text) for reading in readings(text))
        if claim is Claim.BARE:
            return words >= 3 or (words == 2 and prefilter.speaks_of_trouble(text))
        return words >= 2 or _is_error_code(text)

    def _in_block(self, block: Block) -> Found:
        if block.kind == "code":
            yield from self._in_code(block)
        elif block.kind == "html":
            yield from self._in_html(block)
        else:
            inline = Inline(block.pieces)
            if self._strict and block.kind == "heading":
                yield from self._rows_if_alone(inline)
            is_blockquote = self._source.endswith((b">", b"> "), 0, block.start)
            yield from self._in_text(inline, stands_out=block.kind != "paragraph" or is_blockquote)

    def _in_html(self, block: Block) -> Found:
        if block.pieces[0].text.lstrip().startswith("<!--"):
            return
        for line in _lines_of(block):
            stands_out = re.search(r"<(?:summary|pre|h\d)", line.text) is not None
            yield from self._in_text(Inline(list(_html_pieces(line))), stands_out)

    def _in_row(self, cells: list[Block]) -> Found:
        if cells[0].row == 0:
            self._headers = [plain_words(cell.text) for cell in cells]
            return
        has_error_column = not self._error_headers.isdisjoint(self._headers)
        for cell, header in zip(cells, self._headers, strict=False):
            inline = Inline(cell.pieces)
            if header in self._error_headers:
                # A cell that a short row lacks has no place of its own.
                empty = Piece("text", "", cells[0].start, cells[0].start)
                for piece in inline.leading_spans() or inline.whole_texts() or [empty]:
                    yield piece, Claim.ROW
                if not inline.leading_spans():
                    continue
            elif header in _SYMPTOM_COLUMNS and not has_error_column:
                yield from self._rows_if_alone(inline)
            names_errors = header in _SYMPTOM_COLUMNS or re.search("error|code|message", header)
            is_first_phrase = cell.column == 0 and " " in cell.text
            yield from self._in_text(inline, stands_out=bool(names_errors) or is_first_phrase)

    def _rows_if_alone(self, inline: Inline) -> Found:
        for span in inline.spans_alone():
            if len(span.text.split()) > 1 and not _is_command(span.text, self._programs):
                yield span, Claim.ROW

    def _in_text(self, inline: Inline, stands_out: bool) -> Found:
        """`stands_out` is for a place where guides put errors, such as a title or a first cell."""
        if not inline.outline.strip():
            return
        label = re.match(_LABEL, inline.outline)
        is_output = bool(label and label["of_output"])
        whole = _without_lead_in(inline, label, stands_out)
        set_off = [*inline.spans, *inline.in_quotation_marks()]
        for piece in set_off:
            # Elsewhere, one word in capitals is more often a variable than the code of an error.
            leads = (stands_out or is_output) and piece.start <= whole.start + 2
            if leads or not _is_error_code(piece.text) or "ERR" in piece.text:
                yield piece, Claim.MARKED
        for piece in inline.emphasised(self._source):
            if not piece.text.startswith(("`", '"', "“")):
                yield piece, _claim(prefilter.speaks_of_trouble(piece.text))
        if any(len(piece.text) * 2 >= len(whole.text) for piece in set_off):
            return  # The rest only frames a quote that has been found.
        own_words = re.sub(r'`[^`]*`|"[^"]*"', "", whole.text)
        # A reader's question often has the same words as the program's help.
        is_long = len(own_words.split()) >= prefilter.MANY_WORDS and not own_words.endswith("?")
        is_trouble = prefilter.speaks_of_trouble(own_words)
        if stands_out:
            yield whole, _claim(is_output or is_trouble or is_long or _is_error_code(whole.text))
        else:
            yield whole, _claim(is_output or (label is not None and is_trouble))

    def _in_code(self, block: Block) -> Found:
        language = block.info.lower().partition(" ")[0]
        is_output = language in _OUTPUT_FENCES or re.search(r"(?m)^ *\$ ", block.text)
        previous = ""
        for line in _lines_of(block):
            goes_on, previous = previous.endswith("\\"), line.text
            if goes_on:
                continue  # It is the rest of a command.
            if comment := re.match(r"(?:#|//)>? +(?:[-=]*> |→ )?", line.text):
                start = line.start + len(comment[0].encode())
                piece = line._replace(text=line.text[comment.end() :], start=start)
                yield from self._in_text(Inline([piece]), stands_out=False)
            elif is_output or (language in _SHELLS and not re.match(r"[a-z][\w.-]* ", line.text)):
                yield line, Claim.MARKED
            else:
                yield from _errors_in_code(line)


def _without_lead_in(inline: Inline, label: re.Match[str] | None, stands_out: bool) -> Piece:
    """All of the text but a label such as "Error:", or the number of a title."""
    lead_in = label
    if stands_out and not label:
        lead_in = re.match(_NUMBERING, inline.outline)
    if lead_in and inline.outline[lead_in.end() :].strip():
        return inline.stretch(lead_in.end())
    return inline.stretch(0)


def _with_cells_in_rows(blocks: list[Block]) -> list[list[Block]]:
    """Each block alone, except that the cells of one table row are together."""
    groups: list[list[Block]] = []
    for block in blocks:
        if block.kind == "cell" and block.column and groups:
            groups[-1].append(block)
        else:
            groups.append([block])
    return groups


def _errors_in_code(line: Piece) -> Found:
    """People paste an error, or a response that holds one, into a fence of any language."""
    is_trouble = prefilter.speaks_of_trouble(line.text)
    is_sentence = re.match(r"[A-Z][a-z]+(?: [a-z']+){3}", line.text)
    is_labelled = re.match(r"[\w.\\ ]+: ", line.text) and not line.text.endswith((",", "{"))
    if is_sentence or (is_trouble and is_labelled):
        yield line, Claim.MARKED
    elif is_trouble and re.match(r"""\W*\w+["']?: """, line.text):  # A field, and not a call.
        for piece in Inline([line]).in_quotation_marks():
            yield piece, Claim.BARE


def _plain_word_count(text: str) -> int:
    return sum(word.strip(".,:;!?()").replace("'", "").isalpha() for word in text.split())


def _claim(is_marked: bool) -> Claim:
    return Claim.MARKED if is_marked else Claim.BARE


def _is_error_code(text: str) -> bool:
    return re.fullmatch(_ERROR_CODE, text) is not None


# Telling a command line from an error, where a code span or a line of a fence may be either

_SHELLS = ("bash", "sh", "shell", "zsh", "console", "powershell")
_PROGRAMS = (
    r"apt(?:-get)?|bash|brew|bunx?|bundle|cargo|cd|cmake|composer|conda|curl|deno|docker"
    r"(?:-compose)?|dotnet|gem|gh|git|go|gradlew?|helm|java|just|kubectl|make|mvnw?|node|np[mx]"
    r"|php|pip[3x]?|pnpm|podman|poetry|pre-commit|pytest|python[\d.]*|rails|rake|ruby|rustup|sh"
    r"|ssh|sudo|systemctl|terraform|tox|uvx?|wget|yarn|\.{1,2}/\S+|[A-Z_]+=\S*"
)
_COMPLAINT = (
    r"(?i): |(?<!\S)(?:not?|is|are|was|has|must|cannot|\w+n't|unable|fail(?:s|ed)|err(?:or)?!?"
    r"|warn|invalid|unknown|missing|requires?|required|needs|denied|refused|exited|expected"
    r"|un(?:recogni[sz]ed|expected|supported)|already|too|only|timed)(?![\w-])"
)


def _programs_run(document: Iterable[Block]) -> set[str]:
    """The programs that a document's own examples start, such as the project's."""
    programs = set()
    for block in document:
        if block.kind == "code":
            is_script = block.info.partition(" ")[0] in _SHELLS and "$ " not in block.text
            prompt = "" if is_script else r"\$ "
            programs.update(re.findall(rf"(?m)^ *{prompt}([a-z][\w.-]*) ", block.text))
        for piece in block.pieces:
            if piece.kind == "code" and " -" in piece.text and _is_command(piece.text, ()):
                programs.add(piece.text.split()[0])
    return programs


def _is_command(text: str, programs: Collection[str]) -> bool:
    first, *rest = text.split()
    if first in ("$", ">"):
        return True
    has_option = first.islower() and any(re.match(r"--?[a-zA-Z]", word) for word in rest)
    is_program = first in programs or re.fullmatch(_PROGRAMS, first) is not None
    return (is_program or has_option) and not re.search(_COMPLAINT, text)
