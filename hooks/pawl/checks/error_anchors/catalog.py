"""The messages read so far, arranged so that a quote is tried against few of them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from pawl.checks.error_anchors.matching import grounding
from pawl.checks.error_anchors.messages import Message
from pawl.checks.error_anchors.probes import Probe, stem
from pawl.checks.error_anchors.quotes import Quote, is_generic, normalised, words_of

_NEAR_CANDIDATES = 12
_MESSAGES_PER_WORD = 300
_LEAST_RESEMBLANCE = 0.3


def _stems(text: str) -> set[str]:
    # A line that has no grammar still holds its escapes.
    unescaped = re.sub(r"\\[nrt]", " ", text) if "\\" in text else ""
    return set(map(stem, words_of(f"{text} {unescaped}")))


class Catalog:
    def __init__(self) -> None:
        self._texts: set[tuple[str, bool]] = set()
        self._by_word = defaultdict[str, list[Message]](list)

    def add(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if (message.text, message.is_line) not in self._texts:
                self._texts.add((message.text, message.is_line))
                for word in _stems(message.text):
                    self._by_word[word].append(message)

    def _holding(self, words: Iterable[str]) -> list[list[Message]]:
        """The messages that hold each word, the rarest word first."""
        return sorted((self._by_word.get(word.lstrip("\"'`"), []) for word in words), key=len)

    def grounding(self, quote: Quote, probes: Sequence[Probe]) -> list[Message]:
        rarest = self._holding(_stems(quote.text))

        def candidates() -> Iterator[Message]:
            # Most quotes are settled by the first few messages that have their rarest word.
            yield from next(filter(None, rarest), [])[:_NEAR_CANDIDATES]
            for probe in probes:
                fewest = min(map(self._holding, probe.clauses), key=lambda f: sum(map(len, f)))
                for messages in fewest:
                    yield from (one for one in messages if probe.holds(f"'{normalised(one.text)}"))

        return grounding(quote, candidates)

    def nearest(self, quote: Quote, preferred: frozenset[str]) -> Message | None:
        """The message most like the quote. One in a `preferred` file wins a close contest."""
        from difflib import SequenceMatcher

        votes = Counter[Message]()
        telling = sorted(word for word in _stems(quote.text) if not is_generic(word))
        for messages in self._holding(telling):
            for message in islice(messages, _MESSAGES_PER_WORD):
                votes[message] += 1
        words = words_of(quote.text.lower())

        def resemblance(message: Message) -> float:
            theirs = words_of(message.text.lower())
            ratio = SequenceMatcher(None, words, theirs[:200]).ratio()
            return ratio * (1.25 if message.path in preferred else 1)

        likely = sorted(
            votes, key=lambda one: (-votes[one], one.path not in preferred, len(one.text), one)
        )
        best = max(likely[:_NEAR_CANDIDATES], key=resemblance, default=None)
        return best if best and resemblance(best) >= _LEAST_RESEMBLANCE else None
