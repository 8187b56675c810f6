"""The references to the repository's packages in one Markdown file, and what it declares."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from pawl.checks.doc_symbols import snippets
from pawl.checks.doc_symbols.snippets import MAX_NAME_LENGTH, UsedName
from pawl.checks.doc_symbols.symbols import Arguments
from pawl.text import markdown
from pawl.text.history import is_about_the_past
from pawl.text.lines import Lines, decode
from pawl.text.markdown import Block

_FENCE = re.compile(r"(?i)[{. ]*(?:code-(?:block|cell)\} *)?(?:(go|golang)|py(?:con|thon3?|3)?)\b")
_CREATES = re.compile(r"(?im)^[^\w\n]*creates[ \t]*:(.*)")
# Words beside a span which say that the name is gone, is cut short, or is not a symbol's.
_DISCLAIMER_BEFORE = re.compile(
    r"(?i)\b(?:formerly|previously|renamed from|the old|logger(?: named)?"
    r"|(?:removed|deleted)(?: `[^`]+`,?(?: and)?)*"
    r"|(?:there(?: is|['’]s)|has) no|do(?:es)? ?n[o'’]t have(?: an?(?: \w+)?)?)[\s*_(\[]*\Z"
)
_DISCLAIMER_AFTER = re.compile(
    r"(?i)\.\.\.|…|(?:(?:,|,? and|,? or)\s`[^`]+`)*\s+(?:loggers?|metrics?|entry point|(?:\w+ )?"
    r"(?:(?:was|were|is|are|has been|have been) (?:removed|renamed|replaced)"
    r"|no longer exists?|do(?:es)? ?n[o'’]t exist))\b"
)


class Reference(NamedTuple):
    """A dotted name in a document, before anything is known of the repository."""

    language: str
    name: str
    arguments: Arguments | None = None
    #: What its snippet imports it through: a Go package's path, or the start of a Python name.
    origin: str = ""
    in_fence: bool = False
    #: Line, column, end line and end column.
    span: tuple[int, int, int, int] = (1, 1, 0, 0)
    #: With no origin of its own, the paths from which other snippets import its Go package.
    origins_nearby: tuple[str, ...] = ()

    @property
    def package(self) -> str:
        return self.name.partition(".")[0]

    @property
    def parts(self) -> list[str]:
        return self.name.split(".")

    @property
    def start(self) -> tuple[int, int]:
        return self.span[:2]


class Document(NamedTuple):
    references: list[Reference]
    #: The names that it would declare as a task.
    declared: list[str]


def read_document(path: str, data: bytes) -> Document:
    source = decode(data).encode()
    lines = Lines(source)
    references: list[Reference] = []
    declared: list[str] = []
    go_origins = defaultdict[str, set[str]](set)

    def add(language: str, use: UsedName, start: int, in_fence: bool) -> None:
        if len(use.name) <= MAX_NAME_LENGTH:
            span = (*lines.position(start), *lines.position(start + use.end - use.start))
            reference = Reference(language, use.name, use.arguments, use.origin, in_fence, span)
            references.append(reference)

    for block, is_past in blocks_with_tense(markdown.blocks(source)):
        if is_past:
            continue
        if block.kind != "code":
            declared += _created(block)
            for language, use, start in _in_spans(block, source):
                add(language, use, start, in_fence=False)
        elif fence := _FENCE.match(block.info):
            language = "go" if fence[1] else "python"
            read = snippets.go_fence if language == "go" else snippets.python_fence
            snippet = read(_code(block.text))
            for use, start in _placed(snippet.uses, block):
                add(language, use, start, in_fence=True)
            declared += snippet.defines
            for package, origin in snippet.imports.items():
                go_origins[package].add(origin)
    return Document([_with_origins(one, go_origins) for one in references], declared)


def _with_origins(reference: Reference, go_origins: dict[str, set[str]]) -> Reference:
    if reference.language != "go" or reference.origin:
        return reference
    return reference._replace(origins_nearby=tuple(sorted(go_origins[reference.package])))


def blocks_with_tense(blocks: Iterator[Block]) -> Iterator[tuple[Block, bool]]:
    """Each block, and whether it is in a section about the past, such as a README's changelog."""
    is_past = False
    for block, titles in markdown.in_sections(blocks):
        if block.kind == "heading":
            is_past = any(map(is_about_the_past, titles))
        yield block, is_past


def is_disclaimed(source: bytes, block: Block, start: int, end: int) -> bool:
    """Whether the words beside a code span say that it names nothing in today's code."""
    before = source[max(block.start, start - 160) : start].decode(errors="ignore")
    after = source[end : min(block.end, end + 160)].decode(errors="ignore")
    return bool(_DISCLAIMER_BEFORE.search(before) or _DISCLAIMER_AFTER.match(after))


def _code(text: str) -> bytes:
    """Typographic characters give way to plain ones of as many bytes, so that offsets hold."""
    return text.replace("…", "...").replace("\N{NO-BREAK SPACE}", "  ").encode()


def _placed(uses: list[UsedName], fence: Block) -> Iterator[tuple[UsedName, int]]:
    """Each use with its offset in the file. In a list or a quote, each line is its own piece."""
    starts = [0, *accumulate(len(piece.text.encode()) for piece in fence.pieces)]
    for use in uses:
        number = bisect_right(starts, use.start) - 1
        yield use, fence.pieces[number].start + use.start - starts[number]


def _in_spans(block: Block, source: bytes) -> Iterator[tuple[str, UsedName, int]]:
    for piece in block.pieces:
        if piece.kind != "code" or "." not in piece.text:
            continue
        if is_disclaimed(source, block, piece.start, piece.end):
            continue
        code = _code(piece.text.strip())
        start = piece.end - len(source[piece.start : piece.end].lstrip(b"` \n"))
        for use in snippets.python_span(code):
            yield "python", use, start + use.start
        for use in snippets.go_span(code):
            yield "go", use, start + use.start


def _created(block: Block) -> Iterator[str]:
    """The names on `Creates:` lines. A file's path stands for its module."""
    for line in _CREATES.findall(block.text):
        for word in re.findall(r"\w[\w./]*", re.sub(r"\([^()]*\)", "", line)):
            yield re.sub(r"(?:/__init__)?\.py$", "", word.rstrip("./")).replace("/", ".")
