"""Finds where the maintained documents mention something that a change may have removed."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from typing import Literal, NamedTuple

from pawl.checks.doc_symbols.document import blocks_with_tense, is_disclaimed
from pawl.checks.doc_symbols.maintained import Manual
from pawl.checks.doc_symbols.options import Options
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import TooLarge
from pawl.text import markdown
from pawl.text.lines import Lines
from pawl.text.markdown import Block

#: Past this many, one pass over all the words of a file beats a search for each.
MAX_WORDS_TO_SEARCH = 50
_TELLS_OF_THE_PAST = (
    r"(?i)\b(?:removed|deleted|renamed|moved|formerly|previously|obsolete|no longer)\b|→"
)


class Region(NamedTuple):
    """A part of a page. What is `ignored` speaks of the past, or is a comment."""

    kind: Literal["prose", "span", "fence", "ignored"]
    start: int
    end: int
    #: A fence's info string, or the text of the block around a span.
    context: str = ""


class Page:
    """A document in the target, in UTF-8."""

    def __init__(self, run: Run[Options], path: str, text: str) -> None:
        self._run = run
        self.path = path
        self.text = text
        self.source = text.encode()
        self._lines = Lines(self.source)
        # A line may hold thousands of mentions.
        self._was_left_behind = cache(self._judge_line)

    @cached_property
    def regions(self) -> list[Region]:
        """Those that are not prose, in order."""
        from pawl.text import markup

        regions = []
        blocks = markup.blocks(self.path, self.source) or markdown.blocks(self.source)
        for block, is_past in blocks_with_tense(blocks):
            if is_past:
                # A block ends with its text, before the target of a last link.
                line_end = self._lines.offset(self._lines.line(block.end - 1) + 1)
                regions.append(Region("ignored", block.start, line_end))
            elif block.kind == "code":
                start = block.pieces[0].start if block.pieces else block.end
                regions.append(Region("fence", start, block.end, block.info))
            else:
                regions += self._inline_regions(block)
        return sorted(regions, key=lambda region: region.start)  # A grid table goes by cell.

    def _inline_regions(self, block: Block) -> Iterator[Region]:
        if block.kind == "html" and self.source.startswith(b"<!--", block.start):
            yield Region("ignored", block.start, block.end)
            return
        text = block.text
        for kind, content, start, end in block.pieces:
            if kind == "code" and not is_disclaimed(self.source, block, start, end):
                yield Region("span", start, end, text)
            elif kind == "code" or content.startswith("<!--"):
                yield Region("ignored", start, end)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.text))

    def region_at(self, offset: int) -> Region:
        index = bisect_right(self.regions, offset, key=lambda region: region.start) - 1
        if index >= 0 and offset < self.regions[index].end:
            return self.regions[index]
        return Region("prose", offset, offset)

    @cached_property
    def is_maintained(self) -> bool:
        """False for a note, of which only the links count."""
        return self._run.shared(Manual).includes(self.path, self.text)

    @cached_property
    def old_path(self) -> str:
        """Where it was in the base."""
        if self.path in (self._run.changed or ()) and self.path not in self._run.base:
            for old, new in self._run.shared(new_paths).items():
                if new == self.path:
                    return old
        return self.path

    @cached_property
    def _old_lines(self) -> set[str]:
        try:
            return set(self._run.base.text(self.old_path).split("\n"))
        except TooLarge:
            return set()

    def was_left_behind(self, offset: int) -> bool:
        """Whether the mention is from before the change, and not its own word on the removal."""
        return self._was_left_behind(self._lines.line(offset))

    def _judge_line(self, number: int) -> bool:
        start, end = self._lines.offset(number), self._lines.offset(number + 1) - 1
        line = self.source[start:end].decode()
        is_old = self.path not in (self._run.changed or ()) or line in self._old_lines
        return is_old and not re.search(_TELLS_OF_THE_PAST, line)

    def finding(self, code: str, message: str, advice: str, start: int, end: int) -> Finding:
        span = (*self._lines.position(start), *self._lines.position(end))
        identity = (f"{code} {self.path} {self.source[start:end].decode()}",)
        return Finding(code, self.path, message, advice, identity, *span, needs_whole_change=True)


def pages_holding(
    run: Run[Options],
    words: Collection[str] | None,
    also: Collection[str] = (),
    notes: bool = False,
) -> Iterator[Page]:
    """The maintained documents that hold any of the words, or are in `also`. None asks for all.

    `notes` adds the pages of which only the links count.
    """
    manual = run.shared(Manual)
    for path in manual.candidates:
        try:
            # Not `git grep`, which cannot see into a file that was saved as UTF-16.
            text = run.target.text(path)
            if words is None or path in also or _holds_any(text, words):
                page = Page(run, path, text)
                if (notes and manual.has_live_links(path, text)) or page.is_maintained:
                    yield page
        except CannotCheck as error:
            if words is None or run.target.search(words, [f":(literal){path}"]):
                reason = str(error) if path in str(error) else f"{path}: {error}"
                run.cannot_check(run.target, reason)


def _holds_any(text: str, words: Collection[str]) -> bool:
    if len(words) <= MAX_WORDS_TO_SEARCH:
        return any(word in text for word in words)
    return any(word in words for word in {"", *re.findall(r"\w+", text)})


def deleted_paths(run: Run[Options]) -> list[str]:
    changed = sorted(run.changed or ())
    kept = run.target.resolve_links(changed)
    return [path for path in run.base.resolve_links(changed) if not kept.get(path)]


def new_paths(run: Run[Options]) -> dict[str, str]:
    """The path in the target of each file that the change moved."""
    return run.renames(run.base.existing(run.shared(deleted_paths)), run.base)
