"""A quote or a message as tokens, and which runs of a quote's tokens may be values."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise

from pawl.checks.error_anchors.runtime import normalised
from pawl.checks.error_anchors.templates import (
    ANGLED_NAME,
    HOLE,
    PRINTF_VERB,
    UNSPACED,
    has_unspaced,
)

ELLIPSIS = "..."
#: A hole that touches the end of a word, and so may hold a plural's ending or nothing.
SUFFIX = "{s}"
QUOTATION_MARKS = ('"', "'", "`")
_PLACEHOLDER = rf"%%|{PRINTF_VERB}|{ANGLED_NAME}|\$?\{{[^{{}}\s\"']{{0,40}}\}}"
# Marks that a project replaces with code of its own: `%%` (which a format leaves as `%`), `%name%`
# (whose start may have been read as a printf verb), `%1`, `%{name}`, `$name`, `:name`, `__NAME__`.
_OWN_PLACEHOLDER = (
    r"%+\w+%+|\{\}\w+%+(?!\w)|%\d|[%#]\{\}|(?<![\w}])%+(?!\w)|\$\w+|(?<![\w:}]):[a-z_]+|__[A-Z_]+__"
)
_PUNCTUATION = frozenset(".,:;!?()[]=*\"'`")


def _token_pattern(text: str) -> str:
    word = rf"[^\W\d{UNSPACED}]+" if has_unspaced(text) else r"[^\W\d]+"
    return rf"{word}(?:'{word})?|\d+|\.\.\.|{_PLACEHOLDER}|\S"


def message_tokens(message: str) -> list[str]:
    """Holes that touch are one, as a reader cannot tell where the first value ends."""
    text = re.sub(r"<\{\}>|\$?(?:\{\})+", HOLE, normalised(message))
    text = re.sub(r"(?<=[a-z]{2})\{\}", SUFFIX, text)
    return re.findall(_token_pattern(text), text)


def with_own_placeholders_as_holes(message: str) -> str:
    return re.sub(_OWN_PLACEHOLDER, HOLE, message)


def is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] == "_"


def is_placeholder(token: str) -> bool:
    return len(token) > 1 and token[0] in "<{$%"


def is_content(token: str) -> bool:
    return is_word(token) or is_placeholder(token)


class QuoteTokens:
    def __init__(self, text: str) -> None:
        found = list(re.finditer(_token_pattern(text), text))
        self._text = text
        self._spans = [token.span() for token in found]
        self.tokens = [token[0] for token in found]
        #: Whether each token touches the one before it. One more entry stands for the end.
        self.touches = [False, *(left[1] == right[0] for left, right in pairwise(self._spans))]
        self.touches.append(False)
        #: The index of the last word, or -1.
        self.last_word = max((i for i, one in enumerate(self.tokens) if is_word(one)), default=-1)

    def text_from(self, start: int) -> str:
        return self._text[self._spans[start][0] :]

    @cached_property
    def _closing_marks(self) -> dict[int, int]:
        """For the index of each opening quotation mark, that of its closing one."""
        pairs = {}
        opened = None
        for index, token in enumerate(self.tokens):
            if opened is not None and token == self.tokens[opened]:
                pairs[opened] = index
                opened = None
            elif opened is None and token in QUOTATION_MARKS:
                follows_word = self.touches[index] and is_word(self.tokens[index - 1])
                opened = None if follows_word else index
        return pairs

    @cached_property
    def wrapping_colons(self) -> set[int]:
        """The colons at which one error may wrap another."""
        colons = set()
        for index, token in enumerate(self.tokens):
            if token == ":" and not self.touches[index + 1]:
                colons.add(index)
        for opening, closing in self._closing_marks.items():
            colons.difference_update(range(opening, closing))
        return colons

    @cached_property
    def _plain_words(self) -> set[int]:
        """The ordinary words: not `v2`, `a/b.csv`, `N` or `--all`, which look like values."""
        plain = set()
        for index, token in enumerate(self.tokens):
            if _looks_plain(token) and not (self._joins(index, -1) or self._joins(index, 1)):
                plain.add(index)
        return plain

    def _joins(self, index: int, step: int) -> bool:
        """Whether what touches the word on one side makes it part of a longer name."""
        if not self.touches[max(index, index + step)]:
            return False
        mark = self.tokens[index + step]
        if mark == ".":
            return step < 0 or (self.touches[index + 2] and is_word(self.tokens[index + 2]))
        return mark not in _PUNCTUATION and mark != ELLIPSIS and mark.isascii()

    def value_ends(self, start: int) -> list[int]:
        """Where a value that begins at `start`, and is no plain word, may end."""
        ends = []
        if start in self._closing_marks:
            ends.append(self._closing_marks[start] + 1)
        if start - 1 in self._closing_marks:
            ends.append(self._closing_marks[start - 1])
        words = plain_words = 0
        is_ascii = True
        for index in range(start, len(self.tokens)):
            if index > start and not self.touches[index]:
                break
            words += is_content(self.tokens[index])
            plain_words += index in self._plain_words
            is_ascii = is_ascii and self.tokens[index].isascii()
            if words > plain_words or (plain_words > 1 and is_ascii):
                ends.append(index + 1)
        return ends

    def is_plain_word(self, index: int) -> bool:
        return index in self._plain_words

    def is_at_edge(self, index: int) -> bool:
        """Whether it is the first or last word, with no mark before it that announces a value."""
        if index > 0 and self.tokens[index - 1] in (":", "=", "(", "["):
            return False
        return index >= self.last_word or not any(map(is_word, self.tokens[:index]))


def _looks_plain(token: str) -> bool:
    if len(token) == 1 and token.isascii():
        return token == "a"
    return token.replace("'", "").isalpha() and token[1:] == token[1:].lower()
