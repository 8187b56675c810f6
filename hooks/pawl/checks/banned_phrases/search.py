"""Finds the uses of the phrases in task files, and gives each an identity that survives edits."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property

from pawl.checks.banned_phrases.exemptions import is_exempt, quoted_spans
from pawl.checks.banned_phrases.finished import Progress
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
        self._skip_sections = options.skip_sections
        self._words_of_line = cache(self._read_line)

    @cached_property
    def _progress(self) -> Progress:
        return Progress(self._source, self._fields, self._skip_sections)

    def findings(self, is_base: bool) -> Iterator[Finding]:
        for passage in self._passages():
            for phrase, start, end, sentence in self._uses(passage):
                offset = passage.offset(start)
                # One new box reopens a list that was all ticked. The wording around it is still
                # old, so the base must report it.
                is_all_ticked = not is_base and self._progress.is_all_ticked(offset)
                if not (is_all_ticked or self._progress.is_finished(offset)):
                    yield self._finding(passage, phrase, start, end, sentence)

    def _passages(self) -> Iterator[Passage]:
        for field in self._fields:
            yield Passage(field.pieces, field.key)
        first = self._lines.offset(self._candidates.first_line)
        last = self._lines.offset(self._candidates.last_line + 1) - 1
        blocks = markdown.blocks_between(self._source, first, last)
        is_markdown = self._path.lower().endswith(MARKDOWN_ENDINGS)
        yield from body_passages(self._source, blocks, is_markdown)

    def _uses(self, passage: Passage) -> Iterator[tuple[Phrase, int, int, str]]:
        """Each phrase that leaves a hole, with its start, its end and the words of its sentence."""
        prose = passage.prose
        matches = {}
        for phrase in self._candidates.phrases:
            for match in phrase.pattern.matches(prose, self._path):
                if match[0].strip() and HIDDEN not in (match[0][0], match[0][-1]):
                    matches[match.start()] = phrase, match.end()
        if not matches:
            return
        is_accepted = self._accepted_characters(prose)
        edges = [0, *(match.end() for match in _SENTENCE_END.finditer(prose)), len(prose)]

        @cache
        def sentence(number: int) -> str:
            return _words(passage.text[edges[number - 1] : edges[number]])

        for start, (phrase, end) in sorted(matches.items()):
            if not (all(is_accepted[start:end]) or is_exempt(phrase, passage, start, end)):
                yield phrase, start, end, sentence(bisect_right(edges, start))

    def _accepted_characters(self, prose: str) -> bytearray:
        """1 for each character that is in a quotation, or in a wording of `ignore-phrases`."""
        spans = quoted_spans(prose)
        for wording in self._accepted:
            spans += (match.span() for match in wording.pattern.matches(prose, self._path))
        flags = bytearray(len(prose))
        for start, end in spans:
            flags[start:end] = b"\1" * (end - start)
        return flags

    def _finding(
        self, passage: Passage, phrase: Phrase, start: int, end: int, sentence: str
    ) -> Finding:
        line, column = self._lines.position(passage.offset(start))
        end_line, last_column = self._lines.position(passage.offset(end - 1))
        written = " ".join(passage.text[start:end].split())
        own_words = _words(written)
        if sentence == own_words:  # A lone "TBD" is told from others by its row or its key.
            sentence = _words(f"{passage.label} {written}")
        # Lines such as "Owner: TBD" run together as one sentence. One that stands unchanged is
        # the same finding, whatever happened to its neighbours.
        line_words = self._words_of_line(line)
        if line_words in own_words:  # The tail of a wrapped sentence identifies nothing.
            line_words = sentence
        identity = (f"{own_words}: {sentence}", f"{own_words}: {line_words}")
        message = f'"{written[:80]}" leaves a hole where a fact should be'
        span = (line, column, end_line, last_column + 1)
        return Finding(CODE, self._path, message, phrase.help, identity, *span, rule=phrase.name)

    def _read_line(self, line: int) -> str:
        start, end = self._lines.offset(line), self._lines.offset(line + 1)
        return _words(self._source[start:end].decode())


def _words(text: str) -> str:
    """What is left when wrapping, markup, punctuation, letter case and ticks are taken away."""
    words = "".join(_WORD_OR_CHECKBOX.findall(text)).casefold()
    if len(words) <= _LONGEST_IDENTITY:
        return words
    from hashlib import sha256

    return sha256(words.encode()).hexdigest()  # Every use in a long sentence carries it.
