"""The phrases in force, and the patterns that match them."""

from __future__ import annotations

import re
from functools import cached_property

from pawl.checks.banned_phrases.options import Options, PhraseTable
from pawl.text.patterns import UserPattern

_CONDITION = "State the condition: say exactly when this step applies, or drop the step."
_DEFAULTS = (
    (
        ("figure out how it's done here", "figure out how it is done here"),
        "Say how it is done here: name the file and the symbol that show the convention.",
    ),
    (("by analogy",), "Name the file and the symbol to reuse, and say what differs."),
    (("walk the path and fix every step",), "List the steps: name each file and its change."),
    (("if needed",), _CONDITION),
    (("as needed",), _CONDITION),
    (("if necessary",), _CONDITION),
    (("TBD",), "Fill in the value, or ask the person who can decide it."),
)
_GENERAL_HELP = "Replace it with the fact that it stands for."
# Scripts that put no spaces between words have no word edges to find.
_LETTER = r"[^\W\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]"
_APOSTROPHES = "['’ʼ]"


class Phrase:
    """Either literal `spellings`, or a pattern that a user wrote."""

    def __init__(self, spellings: tuple[str, ...], help: str, pattern: UserPattern | None = None):
        self.spellings = spellings
        self.help = help
        self._written = pattern
        self.name = pattern.text if pattern else " ".join(spellings[0].split())
        #: A word such as TBD, which a sentence may mention in order to rule it out.
        self.is_placeholder = self.name.isupper() and self.name.isalpha()

    @cached_property
    def forms(self) -> set[str]:
        if self._written:
            return {self._written.text}
        return {re.sub(_APOSTROPHES, "'", " ".join(s.casefold().split())) for s in self.spellings}

    @cached_property
    def pattern(self) -> UserPattern:
        if self._written:
            return UserPattern(self._written.text, self._written.where, any_case=True)
        text = "|".join(_whole_words(form) for s in self.spellings for form in unicode_forms(s))
        return UserPattern(text, f"the phrase '{self.name}'", any_case=True)


def unicode_forms(text: str) -> list[str]:
    """An accent may be saved with its letter or after it."""
    if text.isascii():
        return [text]
    from unicodedata import normalize

    return sorted({normalize("NFC", text), normalize("NFD", text)})


def _whole_words(spelling: str) -> str:
    import regex

    words = (re.sub(_APOSTROPHES, _APOSTROPHES, re.escape(word)) for word in spelling.split())
    first, last = (regex.match(_LETTER, spelling.strip()[edge]) for edge in (0, -1))
    return f"(?<!{_LETTER})" * bool(first) + r"\s+".join(words) + f"(?!{_LETTER})" * bool(last)


def written_phrases(entries: list[str | PhraseTable]) -> list[Phrase]:
    """A default phrase that is listed again keeps its advice and its other spelling."""
    defaults = [Phrase(*default) for default in _DEFAULTS]
    phrases = []
    for entry in entries:
        if isinstance(entry, str):
            text, pattern, advice = entry, None, None
        else:
            text, pattern, advice = entry.text or "", entry.pattern, entry.help
        spellings = (text,) if text else ()
        phrase = Phrase(spellings, _GENERAL_HELP, pattern)
        if spellings:
            phrase = next((known for known in defaults if known.forms & phrase.forms), phrase)
        phrase.help = advice or phrase.help
        phrases.append(phrase)
    return phrases


def phrases_in_force(options: Options) -> list[Phrase]:
    listed: list[str | PhraseTable] | None = options.phrases
    if listed is None:
        listed = [spellings[0] for spellings, _ in _DEFAULTS]
    ignored = {form for one in written_phrases(options.ignore_phrases) for form in one.forms}
    by_form = {min(p.forms): p for p in written_phrases([*listed, *options.extend_phrases])}
    return [phrase for phrase in by_form.values() if not phrase.forms & ignored]
