"""The messages read so far, arranged so that a quote is tried against few of them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, product

from pawl.checks.error_anchors.matching import grounding
from pawl.checks.error_anchors.messages import Message
from pawl.checks.error_anchors.quotes import ELLIPSIS, Quote, is_generic, is_unspaced, stems_of
from pawl.checks.error_anchors.templates import HOLE

_NEAR_CANDIDATES = 12
_MESSAGES_PER_WORD = 100
_COMPARED_WORDS = 100
_LEAST_RESEMBLANCE = 0.4

#: A word, or two neighbouring words. A hole counts as a word.
Key = tuple[str, ...]


def _keys(message: Message) -> set[Key]:
    text = message.text
    if message.is_line and "\\" in text:  # A line that has no grammar still holds its escapes.
        text += re.sub(r"\\[nrt]", " ", f" {text}")
    if "_{}" in text or "{}_" in text:  # A quote shows `{}_TOKEN` as one word.
        text += re.sub(r"\b\w+_\{\}|\{\}_\w*", HOLE, f" {text}")
    words = stems_of(text)
    return {*zip(words), *pairwise(words)}


class Catalog:
    def __init__(self) -> None:
        self._wordings: set[tuple[str, bool]] = set()
        self._by_key = defaultdict[Key, list[Message]](list)

    def add(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if message.wording not in self._wordings:
                self._wordings.add(message.wording)
                for key in _keys(message):
                    self._by_key[key].append(message)

    def grounding(self, quote: Quote) -> list[Message]:
        lists = self.candidates(quote)
        return grounding(quote, lambda: chain.from_iterable(lists))

    def candidates(self, quote: Quote) -> list[list[Message]]:
        """Lists that hold every message which can have a share in grounding the quote."""
        return [found for part in quote.parts for found in self._for_part(quote, part)]

    def _for_part(self, quote: Quote, part: range) -> list[list[Message]]:
        """Of two neighbours in a quote, each is in the message itself or is in one of its holes."""

        def holding(words: Key) -> list[list[Message]]:
            keys = product(*(dict.fromkeys((word, HOLE)) for word in words))
            return [self._by_key.get(key, []) for key in keys]

        neighbours = list(_neighbours(quote, part))
        apart = [pair for pair, is_apart in neighbours if is_apart]
        if pairs := apart or [pair for pair, _ in neighbours]:
            return min(map(holding, pairs), key=lambda lists: sum(map(len, lists)))
        words = stems_of(quote.written(part.start, part.stop))
        return [self._by_key.get((word,), []) for word in words if word != HOLE]

    def nearest(self, quote: Quote, preferred: frozenset[str]) -> Message | None:
        """The message most like the quote. One in a `preferred` file wins a close contest."""
        from difflib import SequenceMatcher

        text = quote.written(quote.starts[-1], len(quote.tokens)) if quote.tokens else ""
        words = stems_of(text)
        telling = {word for word in words if word != HOLE and not is_generic(word)}
        ours, votes = _comparable(re.sub(r"<[^<>]*>|\{\w+\}", "", text)), Counter[Message]()
        for key in (*zip(telling), *(pair for pair in pairwise(words) if telling & {*pair})):
            votes.update(self._by_key.get(key, [])[:_MESSAGES_PER_WORD])

        def promise(message: Message) -> tuple[object, ...]:
            return -votes[message], message.path not in preferred, len(message.text), message

        def resemblance(message: Message) -> float:
            theirs = _comparable(message.text)
            # A quote is often only the start of a message.
            runs = (theirs, theirs[: len(ours) + 1])
            ratio = max(SequenceMatcher(None, ours, run).ratio() for run in runs)
            return ratio * (1.25 if message.path in preferred else 1)

        best = max(sorted(votes, key=promise)[:_NEAR_CANDIDATES], key=resemblance, default=None)
        return best if best and resemblance(best) >= _LEAST_RESEMBLANCE else None


def _comparable(text: str) -> list[str]:
    """The words of a text that are unlikely to be values."""
    return [word for word in stems_of(text.lower()) if word[0].isalpha()][:_COMPARED_WORDS]


def _neighbours(quote: Quote, part: range) -> Iterator[tuple[Key, bool]]:
    """Each two words that follow each other, and whether no single value can hold them both."""
    before, last_word = 0, ""
    for index in part:
        token = quote.tokens[index]
        if token == ELLIPSIS:
            last_word = ""
        elif words := stems_of(token):
            is_parted = is_unspaced(token) or not all(quote.touches[before + 1 : index + 1])
            if last_word:
                yield (last_word, words[0]), is_parted and not {before, index} <= quote.in_quotation
            before, last_word = index, words[-1]
