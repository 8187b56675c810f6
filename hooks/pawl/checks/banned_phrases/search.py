"""Finds the uses of the phrases in task files, and gives each an identity that survives edits."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from pawl.checks.banned_phrases.background import Background
from pawl.checks.banned_phrases.exemptions import is_exempt, quoted_spans
from pawl.checks.banned_phrases.finished import Progress, is_carried_out
from pawl.checks.banned_phrases.options import Options
from pawl.checks.banned_phrases.phrases import Candidates, Phrase, phrase_of
from pawl.checks.banned_phrases.prose import HIDDEN, Passage, body_passages, front_matter_fields
from pawl.core.check import Finding
from pawl.text import markdown
from pawl.text.lines import MARKDOWN_ENDINGS, Lines

CODE = "ERR_BANNED_PHRASE"

_SENTENCE_END = re.compile(r"""(?<!\.\w)[.!?]["'”’)]*\s+|[。！？✅✓✔]""")
_WORD_OR_CHECKBOX = re.compile(r"\[[xX]\]|([^\W_]+)")
_LONGEST_IDENTITY = 200


class TaskFile:
    """A file in which the prefilter found `candidates`."""

    def __init__(self, path: str, source: bytes, candidates: Candidates, options: Options) -> None:
        self._path = path
        self._source = source
        self._candidates = candidates
        self._accepted = [phrase_of(entry) for entry in options.ignore_phrases]
        self._lines = Lines(source)
        self._fields = front_matter_fields(path, source)
        self._background = Background(source)
        self._skip_sections = options.skip_sections
        self._words_by_line: dict[int, str] = {}

    @cached_property
    def _progress(self) -> Progress:
        return Progress(self._source, self._fields, self._skip_sections)

    def findings(self, changed: Collection[str], is_base: bool) -> Iterator[Finding]:
        if not is_base and is_carried_out(self._source, changed):
            return
        for passage in self._passages():
            for phrase, start, end, sentence in self._uses(passage):
                offset = passage.offset(start)
                # An edit elsewhere can end these excuses, as one new box reopens a list that was
                # all ticked. The wording is still old, so the base must report it.
                is_excused = not is_base and (
                    self._background.holds(phrase, passage, start)
                    or self._progress.is_all_ticked(offset)
                )
                if not (is_excused or self._progress.is_finished(offset)):
                    yield self._finding(passage, phrase, start, end, sentence)

    def _passages(self) -> Iterator[Passage]:
        for field in self._fields:
            yield Passage(field.pieces, field.key)
        _, first, last = self._candidates
        nearby = markdown.blocks_between(self._source, first, last)
        # An earlier cell may be the label of a later one.
        blocks = (b for b in nearby if b.kind == "cell" or (b.start <= last and b.end >= first))
        is_markdown = self._path.lower().endswith(MARKDOWN_ENDINGS)
        yield from body_passages(self._source, blocks, is_markdown)

    def _uses(self, passage: Passage) -> Iterator[tuple[Phrase, int, int, str]]:
        """Each phrase that leaves a hole, with its start, its end and the words of its sentence."""
        prose = passage.prose
        matches = {}
        for phrase in self._candidates.phrases:
            for start, end in phrase.spans(prose, self._path):
                if prose[start:end].strip() and HIDDEN not in (prose[start], prose[end - 1]):
                    matches[start] = phrase, end
        if not matches:
            return
        is_accepted = self._accepted_characters(prose)
        edges = [0, *(match.end() for match in _SENTENCE_END.finditer(prose)), len(prose)]

        @cache
        def sentence(number: int) -> str:
            return _words(passage.text[edges[number - 1] : edges[number]])

        for start, (phrase, end) in sorted(matches.items()):
            if not (all(is_accepted[start:end]) or is_exempt(phrase, prose, start, end)):
                yield phrase, start, end, sentence(bisect_right(edges, start))

    def _accepted_characters(self, prose: str) -> bytearray:
        """1 for each character that is in a quotation, or in a wording of `ignore-phrases`."""
        spans = quoted_spans(prose)
        for wording in self._accepted:
            spans += wording.spans(prose, self._path)
        flags = bytearray(len(prose))
        for start, end in spans:
            flags[start:end] = b"\1" * (end - start)
        return flags

    def _finding(
        self, passage: Passage, phrase: Phrase, start: int, end: int, sentence: str
    ) -> Finding:
        offset = passage.offset(start)
        line, column = self._lines.position(offset)
        end_line, last_column = self._lines.position(passage.offset(end - 1))
        written = " ".join(passage.text[start:end].split())
        own_words = _words(written)
        if sentence == own_words:  # A lone "TBD" is told from others by its row or its key.
            sentence = _words(f"{passage.label} {written}")
        # Lines such as "Owner: TBD" run together as one sentence. One that stands unchanged is
        # the same finding, whatever happened to its neighbours.
        line_words = self._words_of_line(line, offset)
        if line_words in own_words:  # The tail of a wrapped sentence identifies nothing.
            line_words = sentence
        identity = (f"{own_words}: {sentence}", f"{own_words}: {line_words}")
        message = f'"{written[:80]}" leaves a hole where a fact should be'
        span = (line, column, end_line, last_column + 1)
        return Finding(CODE, self._path, message, phrase.help, identity, *span, rule=phrase.name)

    def _words_of_line(self, line: int, offset: int) -> str:
        if line not in self._words_by_line:
            start = self._source.rfind(b"\n", 0, offset) + 1
            end = self._source.find(b"\n", offset) + 1 or len(self._source)
            self._words_by_line[line] = _words(self._source[start:end].decode())
        return self._words_by_line[line]


def _words(text: str) -> str:
    """What is left when wrapping, markup, punctuation, letter case and ticks are taken away."""
    words = "".join(_WORD_OR_CHECKBOX.findall(text)).casefold()
    if len(words) <= _LONGEST_IDENTITY:
        return words
    from hashlib import sha256

    return sha256(words.encode()).hexdigest()  # Every use in a long sentence carries it.
