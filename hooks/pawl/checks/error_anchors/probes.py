"""What text must hold to have a message that grounds a quote. It is known before any parsing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from pawl.checks.error_anchors.quotes import Quote, is_generic, is_word, stem, with_plain_marks
from pawl.checks.error_anchors.templates import without_escapes
from pawl.text.lines import decode, occurrences

# How far apart, beyond their own length, the words of one message stand in its source.
_REACH = 400
_PHRASE_WORDS = 5
_TRACE_LENGTHS = range(4, 17)
# The end of one literal and the start of the next; and the same inside a word, or an escape.
_SEAM = r"""[\s\\+.]*+[a-z]{0,2}["'`]"""
_BETWEEN_LITERALS = rf"""["'`]{_SEAM}"""
_BROKEN_WORD = re.compile(rf"""["'`](?<=\w.){_SEAM}\w|\\[uxUN0-7\n]|&#?\w+;""")
_BREAK_REACH = 120
_ESCAPED = ("u{:04x}", "u{:04X}", "u{{{:x}", "u{{{:X}", "\\x{:x}", "\\x{:X}")
#: The likeness from which a file may ground a quote, and that from which it probably does.
POSSIBLE, PROBABLE = 1.0, 1.6


class Probe:
    """For one part of a quote. Each clause lists words, of which the message has at least one."""

    def __init__(self, clauses: list[tuple[str, ...]], runs: Sequence[list[str]] = ()) -> None:
        self.clauses = sorted(clauses, key=_rarity, reverse=True)
        self._reach = _REACH + 2 * sum(len(clause[0]) for clause in clauses)
        longest = max(runs, key=lambda run: len("".join(run)), default=[])
        #: Words that probably stand in the source just as they are, and in few other places.
        self.phrases = {" ".join(longest[:_PHRASE_WORDS])} if longest[1:] else set(self.clauses[0])
        #: What the source still holds when a word is split, escaped, or worded otherwise.
        self._traces = _traces(" ".join(longest))
        #: A file that has none of these is of no interest.
        self.words = (*self.clauses[0], *self._traces)
        self._pairs = [" ".join(pair) for run in runs for pair in pairwise(run)]
        self._triples = [run[at : at + 3] for run in runs for at in range(len(run) - 2)]

    def fits(self, text: str) -> bool:
        """Whether one neighbourhood of the text has the words, and has them in their order."""
        places = _places(self.clauses[0], text) if self.holds(text) else ()
        if any(self._fits_near(self._near(text, at)) for at in places):
            return True
        return any(
            self._fits_near(_as_printed(self._near(text, at)))
            for at in _places(self._traces, text)
            if _BROKEN_WORD.search(text, at - _BREAK_REACH, at + _BREAK_REACH)
        )

    def _near(self, text: str, at: int) -> str:
        return text[max(0, at - self._reach) : at + self._reach]

    def _fits_near(self, near: str) -> bool:
        return self.holds(near) and all(order.search(near) for order in self._orders)

    @cached_property
    def _orders(self) -> list[re.Pattern[str]]:
        """After a word comes the next, or else a hole or a literal's end. Or it is in a hole."""
        stems = ([re.escape(stem(word)) for word in words] for words in self._triples)
        return [
            re.compile(rf"{_whole(word)}(?: {after}|(?! \w))|{_whole(before)}(?! \w)")
            for before, word, after in stems
            if not (word.isupper() or before.isupper())
        ]

    def holds(self, text: str) -> bool:
        return all(any(word in text for word in clause) for clause in self.clauses)

    def likeness(self, text: str) -> float:
        """The share of neighbouring words that are neighbours in the text, plus 1 if it fits."""
        if not any(word in text for word in self.words):
            return 0
        shared = sum(pair in text for pair in self._pairs) / max(1, len(self._pairs))
        return 0.9 * shared + self.fits(text)


def likeness(
    probes: Mapping[str, Sequence[Probe]], path: str, data: bytes
) -> tuple[int, dict[str, float]]:
    """A file's size, and how like each quote its text is."""
    text = with_plain_marks(decode(data))
    scores = {
        quote: max((probe.likeness(text) for probe in own), default=0)
        for quote, own in probes.items()
    }
    return len(data), {quote: score for quote, score in scores.items() if score}


def _whole(word: str) -> str:
    """A pattern for a stem's whole word. One letter before it may end an escape or a verb."""
    return rf"{word}(?<![a-z]{{2}}{word})s*+(?:\\?'\w+)?\b"


def _places(words: Iterable[str], text: str) -> Iterator[int]:
    return (at for word in words for at in occurrences(word, text))


def _traces(phrase: str) -> set[str]:
    """Its two ends, since one break leaves either whole, and the escapes of a rare letter."""
    length = min(len(phrase) // 2, _TRACE_LENGTHS[-1])
    traces = {phrase[:length], phrase[-length:]} if length in _TRACE_LENGTHS else set()
    if not phrase.isascii():
        code = ord(max(phrase))
        traces.update(escape.format(code) for escape in _ESCAPED)
    return traces


def _as_printed(source: str) -> str:
    """Roughly: literals that follow each other are joined, and escapes are undone."""
    text = without_escapes(re.sub(_BETWEEN_LITERALS, "", source))
    if "&" in text:
        from html import unescape

        text = unescape(text)
    return with_plain_marks(text)


def _rarity(clause: tuple[str, ...]) -> float:
    return min(len(word) * (not is_generic(word)) for word in clause) / (1 + len(clause))


def probes_for(quote: Quote) -> list[Probe]:
    """Each message that has a part in grounding the quote fits one of these."""
    parts = quote.parts
    long_parts = [part for part in parts if _has_gap(quote, part)]
    probes = []
    for part in parts:
        words = _words(quote, part)
        if part in long_parts:
            any_word = tuple(word for word in words if len(word) > 2) or tuple(words)
            clauses = list(_clauses(quote, part)) or [any_word]
            if long_parts == parts:
                clauses += _telling_clause(quote, part)
            probes.append(Probe(clauses, list(_runs(quote, part))))
        elif not long_parts:
            probes.append(Probe([(word,) for word in words]))
        elif part is not parts[0] and len(quote.tokens[part[0]]) > 1:
            # A lone value needs no message. A lone word that is a message opens its literal.
            probes.append(Probe([tuple(mark + quote.tokens[part[0]] for mark in "\"'`")]))
    return probes


def _words(quote: Quote, part: range) -> list[str]:
    return [stem(quote.tokens[index]) for index in part if is_word(quote.tokens[index])]


def _has_gap(quote: Quote, part: range) -> bool:
    has_words = len(_words(quote, part)) > 1
    return has_words and (
        any(not quote.touches[index] for index in part[1:]) or bool(_bare_words(quote, part)[1:])
    )


def _bare_words(quote: Quote, part: range) -> list[int]:
    """The plain words that are not inside quotation marks."""
    return [index for index in part if index in quote.plain and index not in quote.in_quotation]


def _clauses(quote: Quote, part: range) -> Iterator[tuple[str, ...]]:
    """Some plain words cannot be values, and of two in a row at most one can be."""
    bare = [index for index in _bare_words(quote, part) if not _is_in_a_name(quote, index)]
    for index in bare:
        word = stem(quote.tokens[index])
        if index == quote.starts[-1] or not quote.may_be_a_value(index):
            yield (word,)
        elif index + 1 in bare:
            yield word, stem(quote.tokens[index + 1])


def _telling_clause(quote: Quote, part: range) -> Iterator[tuple[str, ...]]:
    """Generic words alone ground nothing that has a plain word of another kind."""
    if not all(is_generic(quote.tokens[index]) for index in _bare_words(quote, part)):
        words = (quote.tokens[index] for index in part if is_word(quote.tokens[index]))
        yield tuple(stem(word) for word in words if not is_generic(word))


def _is_in_a_name(quote: Quote, index: int) -> bool:
    """Whether the word can be part of a value that has no spaces, such as `key=value`."""
    first = index
    while quote.touches[first]:
        first -= 1
    return any(end > index for end in quote.value_ends(first))


def _runs(quote: Quote, part: range) -> Iterator[list[str]]:
    """The stretches of words that stand alone between spaces."""
    run: list[str] = []
    for index in part:
        token = quote.tokens[index]
        is_ordinary = index in quote.plain or (token.isupper() and len(token) > 1)
        if quote.touches[index] or not is_ordinary:
            yield run
            run = []
        if is_ordinary and index not in quote.in_quotation:
            run.append(token)
    yield run
