"""The phrases in force, and the two ways to look for them: exactly, and before parsing."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from pawl.checks.banned_phrases.options import Options, PhraseTable
from pawl.text.patterns import UserPattern

_STATE_THE_CONDITION = "State the condition: say exactly when this step applies, or drop the step."
# The spellings of each default phrase, and what to write instead.
_DEFAULTS = {
    ("figure out how it's done here", "figure out how it is done here"): (
        "Say how it is done here: name the file and the symbol that show the convention."
    ),
    ("by analogy",): "Name the file and the symbol to reuse, and say what differs.",
    ("walk the path and fix every step",): "List the steps: name each file and its change.",
    ("if needed",): _STATE_THE_CONDITION,
    ("as needed",): _STATE_THE_CONDITION,
    ("if necessary",): _STATE_THE_CONDITION,
    ("TBD",): "Fill in the value, or ask the person who can decide it.",
}
_GENERAL_HELP = "Replace it with the fact that it stands for."
# Thai and Lao, Khmer, kana and Han put no spaces between words, and so have no word edges.
_UNSPACED_SCRIPTS = (("\u0e00", "\u0eff"), ("\u1780", "\u17ff"), ("\u3005", "\u9fff"))
_APOSTROPHE = "['’ʼ]"

_LOWER_CASE = bytes(range(256)).lower()
_EMPHASIS = b"*_~"
_RAREST_FIRST = b"zqjxkvbywgpfmucdlhrsnioate"
# Whatever Markdown can put between two words and not show: tags, entities and link targets.
_GAP = rb"(?><[^<>]{0,300}>|&#?\w+;|\]\([^)]{0,2000}\)|\]\[[^]]{0,300}\]|\W){0,400}?"


class Phrase:
    """Either literal `spellings`, or a pattern that a user wrote."""

    def __init__(
        self,
        spellings: Sequence[str],
        help: str,
        pattern: UserPattern | None = None,
        is_default: bool = False,
    ) -> None:
        self.spellings = [form for spelling in spellings for form in _unicode_forms(spelling)]
        self.help = help
        self._user_pattern = pattern
        self.name = pattern.text if pattern else " ".join(spellings[0].split())
        #: Two phrases are the same when they share one of these.
        self.keys = {pattern.text} if pattern else set(map(_normalized, spellings))
        #: A word such as TBD, which a sentence may mention in order to rule it out.
        self.is_placeholder = self.name.isupper() and self.name.isalpha()
        #: False for any phrase that the settings list, even one of the defaults.
        self.is_default = is_default

    @cached_property
    def _pattern(self) -> UserPattern:
        if self._user_pattern:
            return UserPattern(self._user_pattern.text, self._user_pattern.where, any_case=True)
        spellings = (r"\s+".join(map(re.escape, one.split())) for one in self.spellings)
        alternatives = re.sub(_APOSTROPHE, _APOSTROPHE, "|".join(spellings))
        return UserPattern(alternatives, f"the phrase '{self.name}'", any_case=True)

    def spans(self, text: str, path: str) -> list[tuple[int, int]]:
        """Where the phrase is in `text`, which comes from the file `path`."""
        if self.name.isascii() and not self._user_pattern:
            # This needs no timeout and no "ß", which saves importing `regex`: 25 ms.
            spans = [match.span() for match in re.finditer(self._pattern.text, text, re.IGNORECASE)]
        else:
            spans = [match.span() for match in self._pattern.matches(text, path)]
        if self._user_pattern:
            return spans
        return [span for span in spans if not any(_is_inside_word(text, edge) for edge in span)]


def _is_inside_word(text: str, index: int) -> bool:
    return 0 < index < len(text) and _is_letter(text[index - 1]) and _is_letter(text[index])


def _is_letter(character: str) -> bool:
    is_unspaced = any(first <= character <= last for first, last in _UNSPACED_SCRIPTS)
    return (character.isalnum() or character == "_") and not is_unspaced


def _normalized(spelling: str) -> str:
    return re.sub(_APOSTROPHE, "'", " ".join(spelling.casefold().split()))


def _unicode_forms(text: str) -> list[str]:
    """An accent may be saved with its letter or after it."""
    if text.isascii():
        return [text]
    from unicodedata import normalize

    return sorted({normalize("NFC", text), normalize("NFD", text)})


def phrase_of(entry: str | PhraseTable) -> Phrase:
    if isinstance(entry, str):
        return _literal(entry, None)
    if entry.text:
        return _literal(entry.text, entry.help)
    return Phrase((), entry.help or _GENERAL_HELP, entry.pattern)


def _literal(text: str, help: str | None) -> Phrase:
    """A default phrase that is listed again keeps its advice and its other spelling."""
    for spellings, default_help in _DEFAULTS.items():
        if _normalized(text) in map(str.casefold, spellings):
            return Phrase(spellings, help or default_help)
    return Phrase([text], help or _GENERAL_HELP)


def phrases_in_force(options: Options) -> list[Phrase]:
    phrases = [phrase_of(entry) for entry in (*(options.phrases or ()), *options.extend_phrases)]
    if options.phrases is None:
        defaults = [Phrase(*default, is_default=True) for default in _DEFAULTS.items()]
        phrases = defaults + phrases
    ignored = {key for entry in options.ignore_phrases for key in phrase_of(entry).keys}
    in_force = {}
    for phrase in phrases:
        if phrase.keys.isdisjoint(ignored):
            in_force[min(phrase.keys)] = phrase
    return list(in_force.values())


class Candidates(NamedTuple):
    """The phrases that may be in a file, and the offsets between which they are."""

    phrases: list[Phrase]
    start: int
    end: int


class Prefilter:
    """A quick look at raw text. It spares most files the parser, and the others most of it."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self._spellings = [spelling for phrase in phrases for spelling in phrase.spellings]
        self._is_ascii = all(map(str.isascii, self._spellings))
        # These have no literal words to look for, and so may stand anywhere.
        self._patterns = [phrase for phrase in phrases if not phrase.spellings]
        self._by_loose_pattern: dict[bytes, list[Phrase]] = {}
        for phrase in phrases:
            for spelling in phrase.spellings:
                self._by_loose_pattern.setdefault(self._loose_pattern(spelling), []).append(phrase)

    def _loose_pattern(self, spelling: str) -> bytes:
        """Its first words. A search that starts at a rare letter is twice as fast."""
        parts = re.findall(r"[^\Wʼ]+", spelling.casefold()) or spelling.split()[:1]
        first, *rest = (self._folded(part.encode()) for part in parts[:3])
        rare = next((first.index(one) for one in _RAREST_FIRST if one in first), 0)
        start = b"%b(?<=%b)" % (re.escape(first[rare:]), re.escape(first))
        return _GAP.join([start, *map(re.escape, rest)])

    @property
    def words(self) -> list[str] | None:
        """A file that holds a phrase holds one of these. None when that cannot be said."""
        if self._patterns or not self._is_ascii:
            return None
        words = []
        for spelling in self._spellings:
            parts = spelling.split()
            if len(parts) < 4:
                words.append(max(re.findall(r"\w+", spelling) or parts, key=len))
            else:  # Each word alone is common. A line break leaves one of the two ends whole.
                words += [" ".join(parts[:2]), " ".join(parts[-2:])]
        return words

    def _folded(self, source: bytes) -> bytes:
        if not self._is_ascii:
            source = source.decode().casefold().encode()
        return source.translate(_LOWER_CASE, _EMPHASIS)

    def candidates(self, source: bytes) -> Candidates | None:
        folded = self._folded(source)
        phrases = dict.fromkeys(self._patterns)
        offsets = [0, len(folded)] if phrases else []
        for loose_pattern, listed in self._by_loose_pattern.items():
            for match in re.finditer(loose_pattern, folded):
                phrases |= dict.fromkeys(listed)
                offsets += match.span()
        if not phrases:
            return None
        # Folding drops and changes characters, but keeps the lines.
        lines_before = folded.count(b"\n", 0, min(offsets))
        lines_after = folded.count(b"\n", max(offsets))
        start = len(source) - len(source.split(b"\n", lines_before)[-1])
        end = len(source.rsplit(b"\n", lines_after)[0])
        return Candidates(list(phrases), start, end)
