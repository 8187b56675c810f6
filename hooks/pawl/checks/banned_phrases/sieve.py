"""A quick look at raw text, which tells where a phrase can stand before anything is parsed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from pawl.checks.banned_phrases.phrases import Phrase, unicode_forms

_LOWER_CASE = bytes(range(256)).lower()
_EMPHASIS = b"*_~"
# Whatever Markdown can put between two words and not show: tags, entities and link targets.
_GAP = rb"(?><[^<>]{0,300}>|&#?\w+;|\]\([^)]{0,2000}\)|\]\[[^]]{0,300}\]|\W){0,400}?"


@cache
def _loosely(words: tuple[bytes, ...]) -> re.Pattern[bytes]:
    return re.compile(_GAP.join(map(re.escape, words)))


class Sieve:
    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self._is_ascii = all(s.isascii() for phrase in phrases for s in phrase.spellings)
        #: Phrases that have no literal words to look for, and so may stand anywhere.
        self._patterns = [phrase for phrase in phrases if not phrase.spellings]
        self._by_keyword: dict[bytes, list[tuple[Phrase, tuple[bytes, ...]]]] = {}
        for phrase in phrases:
            for form in (form for s in phrase.spellings for form in unicode_forms(s)):
                parts = re.findall(r"[^\Wʼ]+", form.casefold()) or form.split()[:1]
                words = tuple(self._folded(part.encode()) for part in parts)
                self._by_keyword.setdefault(max(words, key=len), []).append((phrase, words))

    def _folded(self, source: bytes) -> bytes:
        if not self._is_ascii:
            source = source.decode().casefold().encode()
        return source.translate(_LOWER_CASE, _EMPHASIS)

    def sift(self, source: bytes) -> tuple[list[Phrase], int, int]:
        """The phrases that may be in `source`, and the first and last line they may be on."""
        folded = self._folded(source)
        possible = dict.fromkeys(self._patterns)
        offsets = [0, len(folded)] if possible else []
        for keyword, phrases in self._by_keyword.items():
            if keyword in folded:
                for phrase, words in phrases:
                    for match in _loosely(words).finditer(folded):
                        possible[phrase] = None
                        offsets += match.span()
        if not possible:
            return [], 0, 0
        first, last = (folded.count(b"\n", 0, end) + 1 for end in (min(offsets), max(offsets)))
        return list(possible), first, last
