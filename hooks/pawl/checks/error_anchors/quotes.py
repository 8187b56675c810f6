"""A quote as tokens, and what each run of them may stand for."""

from __future__ import annotations

import re
from functools import cache, cached_property
from itertools import pairwise

from pawl.checks.error_anchors.templates import HOLE, PRINTF_VERB

GENERIC = frozenset(
    "a an the to of for in on at by with from and or but is are was were be been has have no not"  # noqa: SIM905
    " cannot can't could unable fail failed error while when".split()
)
#: A longer quote is given no tokens, so nothing grounds it.
MAX_CHARACTERS = 2000
SEVERITIES = ("error", "fatal", "panic", "warning")
ELLIPSIS = "..."
#: A hole that touches the end of a word, and so may hold a plural's ending or nothing.
SUFFIX = "{s}"
# Scripts that put no spaces between words are read a character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
ANGLED_NAME = r"<[\w.|/-][^<>]{0,40}>"
_NAMED = ANGLED_NAME + r"|\$?\{[^{}\s\"']{0,40}\}"
_PLAIN_MARKS = {"…": ELLIPSIS, "‘": "'", "’": "'", "“": '"', "”": '"'}
_LEAD_IN = r'Uncaught |Caused by: |Exception in thread "[^"]*" '
_ERROR_TYPE = rf"(?:{_LEAD_IN})?[\w.:\\$]*?(?:Error|Exception|Warning)"
_PREFIX = re.compile(rf"(?:{_ERROR_TYPE}|(?i:{'|'.join(SEVERITIES)})): ")
_QUOTATION_MARKS = ('"', "'", "`")
_PUNCTUATION = frozenset(".,:;!?()[]=*\"'`")


def _letters(is_ascii: bool) -> str:
    """The ranges of the unspaced scripts take milliseconds to compile, so ASCII goes without."""
    return "[a-zA-Z_]+" if is_ascii else rf"[^\W\d{_UNSPACED}]+"


@cache
def _token(is_ascii: bool) -> re.Pattern[str]:
    word = _letters(is_ascii)
    return re.compile(rf"{word}(?:'{word})?|\d+|\.\.\.|{PRINTF_VERB}|{_NAMED}|\S")


def with_plain_marks(text: str) -> str:
    """Editors curl quotation marks, and save an accent with its letter or after it."""
    if text.isascii():
        return text
    from unicodedata import normalize

    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    return normalize("NFC", text)


def normalised(text: str) -> str:
    return " ".join(with_plain_marks(text).split())


def tokens_of(message: str) -> list[str]:
    """Holes that touch are one, as a reader cannot tell where the first value ends."""
    text = re.sub(r"<\{\}>|\$?(?:\{\})+", HOLE, normalised(message))
    return _token(text.isascii()).findall(re.sub(r"(?<=[a-z]{2})\{\}", SUFFIX, text))


def stem(word: str) -> str:
    """What is sure to be in the source: an apostrophe may be escaped, a plural may be a hole."""
    start = word.partition("'")[0]
    return singular if len(singular := start.rstrip("s")) > 1 else start


def stems_of(text: str) -> list[str]:
    """The stems of the words in a text, and its holes. It is much quicker than making tokens."""
    unspaced = "(?!)" if text.isascii() else f"[{_UNSPACED}]"
    words = re.findall(rf"{_letters(text.isascii())}|\d+|\{{\}}|{unspaced}", with_plain_marks(text))
    return [stem(word) if word[-1] == "s" else word for word in words]


def is_unspaced(token: str) -> bool:
    return not token.isascii() and re.match(f"[{_UNSPACED}]", token) is not None


def is_word(token: str) -> bool:
    return token[0].isalnum() or token[0] == "_"


def is_placeholder(token: str) -> bool:
    return len(token) > 1 and token[0] in "<{$%"


def is_generic(word: str) -> bool:
    return word.lower() in GENERIC


class Quote:
    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\[\.\.\.\]|<\.\.\.>", ELLIPSIS, normalised(text))
        found = (
            list(_token(self.text.isascii()).finditer(self.text))
            if len(text) <= MAX_CHARACTERS
            else []
        )
        self.tokens = [token[0] for token in found]
        self._spans = [token.span() for token in found]
        #: Whether each token touches the one before it. One more entry stands for the end.
        self.touches = [False, *(a[1] == b[0] for a, b in pairwise(self._spans)), False]

    def written(self, start: int, end: int) -> str:
        return self.text[self._spans[start][0] : self._spans[end - 1][1]]

    @cached_property
    def starts(self) -> list[int]:
        """Where the message may begin: at once, or after each prefix that a runtime adds."""
        offsets = [0]
        while prefix := _PREFIX.match(self.text, offsets[-1]):
            offsets.append(prefix.end())
        return [index for index, span in enumerate(self._spans) if span[0] in offsets]

    @cached_property
    def quoted(self) -> dict[int, int]:
        """The index of each opening quotation mark, and that of its closing one."""
        pairs, opened = {}, None
        for index, token in enumerate(self.tokens):
            if opened is not None and token == self.tokens[opened]:
                pairs[opened], opened = index, None
            elif opened is None and token in _QUOTATION_MARKS:
                follows_word = self.touches[index] and is_word(self.tokens[index - 1])
                opened = None if follows_word else index
        return pairs

    @cached_property
    def in_quotation(self) -> set[int]:
        return {index for first, last in self.quoted.items() for index in range(first, last + 1)}

    @cached_property
    def joints(self) -> set[int]:
        """The colons at which one error may wrap another."""
        colons = (index for index, token in enumerate(self.tokens) if token == ":")
        return {i for i in colons if not self.touches[i + 1] and i not in self.in_quotation}

    @cached_property
    def parts(self) -> list[range]:
        """The stretches between joints that have a word. A message accounts for whole ones."""

        def has_word(part: range) -> bool:
            return any(is_word(self.tokens[index]) for index in part)

        begin = max(self.starts, default=0)
        edges = [begin - 1, *sorted(j for j in self.joints if j > begin), len(self.tokens)]
        parts = (range(start + 1, end) for start, end in pairwise(edges))
        # In `SomeError: <cause>`, the prefix is all that there is to go by.
        return list(filter(has_word, parts)) or list(filter(has_word, [range(max(0, begin - 1))]))

    @cached_property
    def plain(self) -> set[int]:
        """The ordinary words: not `v2`, `a/b.csv`, `N` or `--all`, which look like values."""
        return {
            index
            for index, token in enumerate(self.tokens)
            if _looks_plain(token) and not (self._is_joined(index, -1) or self._is_joined(index, 1))
        }

    def _is_joined(self, index: int, step: int) -> bool:
        """Whether what touches the word on one side makes it part of a longer name."""
        if not self.touches[index + (step > 0)]:
            return False
        mark = self.tokens[index + step]
        if mark == ".":
            beyond = index + 2 * step
            return step < 0 or (self.touches[beyond] and is_word(self.tokens[beyond]))
        return mark not in _PUNCTUATION and mark != ELLIPSIS and mark.isascii()

    def value_ends(self, start: int) -> list[int]:
        """Where a value that begins at `start`, and is no plain word, may end."""
        ends = [self.quoted[start] + 1] if start in self.quoted else []
        if start - 1 in self.quoted:
            ends.append(self.quoted[start - 1])
        words = plain = 0
        for index in range(start, len(self.tokens)):
            if index > start and not self.touches[index]:
                break
            words += is_word(self.tokens[index]) or is_placeholder(self.tokens[index])
            plain += index in self.plain
            if words > plain or (plain > 1 and self.written(start, index + 1).isascii()):
                ends.append(index + 1)
        return ends

    def may_be_a_value(self, index: int) -> bool:
        """Whether the plain word stands where a value is expected, or between other words."""
        if index and self.tokens[index - 1] in (":", "=", "(", "["):
            return True
        first, last = self._word_range
        return first < index < last

    @cached_property
    def _word_range(self) -> tuple[int, int]:
        words = [index for index, token in enumerate(self.tokens) if is_word(token)]
        return words[0], words[-1]


def _looks_plain(token: str) -> bool:
    if len(token) == 1 and token.isascii():
        return token == "a"
    return token.replace("'", "").isalpha() and token[1:] == token[1:].lower()
