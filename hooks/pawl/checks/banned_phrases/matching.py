"""Finds the uses of phrases in one file."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from pawl.checks.banned_phrases.mentions import is_negated, quoted_spans
from pawl.checks.banned_phrases.phrases import Phrase
from pawl.checks.banned_phrases.prose import HIDDEN, Passage, body_passages, title_key
from pawl.text import markdown
from pawl.text.lines import MARKDOWN_ENDINGS, Lines

#: The phrase's name, its words as written, its identity, and its span.
Use = tuple[str, str, tuple[str, ...], tuple[int, int, int, int]]

_SENTENCE_END = re.compile(r"""(?<!\.\w)[.!?]["'”’)]*\s+|[。！？✅✓✔]""")
_WORD_OR_CHECKBOX = re.compile(r"\[[xX]\]|([^\W_]+)")


def uses(
    path: str,
    source: bytes,
    phrases: Sequence[Phrase],
    line_range: tuple[int, int],
    accepted: Sequence[Phrase],
    skip_sections: Collection[str],
) -> Iterator[Use]:
    lines = Lines(source)
    first, last = lines.offset(line_range[0]), lines.offset(line_range[1] + 1) - 1
    skipped = {title_key(title) for title in skip_sections}

    @cache
    def line_words(line: int) -> str:
        return _words(source[lines.offset(line) : lines.offset(line + 1)].decode())

    for passage in _passages(path, source, first, last, skipped):
        for phrase, start, end, sentence in _uses_in(passage, path, phrases, accepted):
            line, column = lines.position(passage.offset(start))
            end_line, end_column = lines.position(passage.offset(end - 1))
            written = " ".join(passage.text[start:end].split())
            span = (line, column, end_line, end_column + 1)
            own_line, bare = line_words(line), _words(written)
            if sentence == bare:  # A lone "TBD" is told from others by its row or its key.
                sentence = _words(f"{passage.label} {written}")
            if own_line in bare:  # The tail of a wrapped sentence identifies nothing.
                own_line = sentence
            # Lines such as "Owner: TBD" run together as one sentence. One that stands
            # unchanged is the same finding, whatever happened to its neighbours.
            yield phrase.name, written, (f"{bare}: {sentence}", f"{bare}: {own_line}"), span


def _passages(
    path: str, source: bytes, first: int, last: int, skipped: Collection[str]
) -> Iterator[Passage]:
    head = markdown.front_matter(source)
    if head and first < head.end():
        from pawl.checks.banned_phrases.front_matter import value_passages

        yield from value_passages(head[1].decode(), head.start(1))
    is_plain = not path.lower().endswith(MARKDOWN_ENDINGS)
    yield from body_passages(source, first, last, skipped, is_plain)


def _uses_in(
    passage: Passage, path: str, phrases: Sequence[Phrase], accepted: Sequence[Phrase]
) -> Iterator[tuple[Phrase, int, int, str]]:
    prose = passage.prose
    matches = {
        match.start(): (phrase, match.end())
        for phrase in phrases
        for match in phrase.pattern.matches(prose, path)
        if match[0].strip() and HIDDEN not in (match[0][0], match[0][-1])
    }
    if not matches:
        return
    is_excused = bytearray(len(prose))
    wordings = (match.span() for one in accepted for match in one.pattern.matches(prose, path))
    for start, end in (*quoted_spans(prose), *wordings):
        is_excused[start:end] = b"\1" * (end - start)
    edges = [0, *(end.end() for end in _SENTENCE_END.finditer(prose)), len(prose)]

    @cache
    def sentence(number: int) -> str:
        return _words(passage.text[edges[number - 1] : edges[number]])

    for start, (phrase, end) in sorted(matches.items()):
        if not (all(is_excused[start:end]) or (phrase.is_placeholder and is_negated(prose, start))):
            yield phrase, start, end, sentence(bisect_right(edges, start))


def _words(text: str) -> str:
    """What is left when wrapping, markup, punctuation, letter case and ticks are taken away."""
    words = "".join(filter(None, _WORD_OR_CHECKBOX.findall(text))).casefold()
    if len(words) <= 200:
        return words
    from hashlib import sha256

    return sha256(words.encode()).hexdigest()  # Every use in a long sentence carries it.
