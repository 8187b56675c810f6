"""When the words of a phrase leave no hole: they are quoted, ruled out, or meant literally."""

from __future__ import annotations

import re

from pawl.checks.banned_phrases.phrases import Phrase
from pawl.checks.banned_phrases.prose import HIDDEN

# How many characters on either side of a phrase can change its meaning.
_CONTEXT = 120

# A straight mark opens only before a word and closes only after one, which leaves out inches and
# apostrophes. The bound keeps a passage full of stray marks from taking quadratic time.
_QUOTED = (
    r"""(?<![a-zA-Z0-9])"(?:[^\s"][^"]{0,1000}(?<=\S)|\s[^"]{1,1000}\s)"(?![a-zA-Z0-9])|"""
    r"""(?<!\w)['‘](?=\S)(?!\d\d)(?>(?:[^'‘’]|(?<=\w)['’](?=\w)){1,1000})(?<=\S)['’](?!\w)|"""
    r"""“[^“”"]{1,1000}[”"]|„[^„“”]{1,1000}[“”]|«[^«»]{1,1000}»|»[^«»]{1,1000}«|「[^「」]{1,1000}」"""
)

# "No TODO or TBD remains", "no fields are left TBD".
_QUALIFIER = (
    "any|more|longer|remaining|open|unresolved|outstanding|leftover|stray|other|placeholders?"
    "|markers?|like|such|as|contains?|have|has|leave|use|write|a"
    "|items?|fields?|values?|sections?|is|are|marked|left"
)
_OTHER_PLACEHOLDER = rf"""(?-i:[A-Z]{{2,}}s?)|todos?|fixmes?|{HIDDEN}+|["“][^"“”]+["”]"""
_NEGATION = (
    rf"(?i)(?:\b(?:no|not|nothing|zero|without|never|neither|free\s+of)|n['’]t)\s+"
    rf"(?>(?:(?:{_QUALIFIER}|{_OTHER_PLACEHOLDER}|or|and|nor)(?!\w)[\s/,(]*+)*)\[?\Z"
)

CONDITIONS = ("if needed", "as needed", "if necessary")
# Words that start a further part of the sentence, and so are not what "necessary" describes.
_LINKING_WORDS = {
    *("to", "for", "in", "on", "at", "with", "from", "of", "as", "per", "via", "during"),
    *("and", "or", "but", "then", "so", "if", "when", "while", "before", "after", "until"),
    *("because", "since", "based", "using", "it", "this", "there", "we", "you", "they"),
}
_ARTICLES = {"a", "an", "the", "that", "which", "what"}
_STATE_VERB = r"(?:is|are|was|were|has|have|do|does|can|cannot|(?:exist|remain|fail)s?)(?:n['’]t)?"
_ASKS_WHETHER = r"\b(?:check|verif|validat|confirm|determin|detect|test|see|ask)\w*\s+\Z"
_CLASSIFIES = r"\b(?:mark|flag|treat|identif|classif|regard)\w*(?:\s+\S+){0,3}\s+\Z"


def quoted_spans(prose: str) -> list[tuple[int, int]]:
    if not any(mark in prose for mark in "\"'‘“„«「"):
        return []
    return [match.span() for match in re.finditer(_QUOTED, prose)]


def is_exempt(phrase: Phrase, prose: str, start: int, end: int) -> bool:
    """Whether the words around the phrase, which runs from `start` to `end`, make it harmless."""
    before = prose[max(0, start - _CONTEXT) : start]
    if phrase.is_placeholder:
        return _is_ruled_out(before)
    if phrase.name not in CONDITIONS:
        return False
    clause = re.split(r"[.!?;] ", re.sub(r"\s+", " ", before.lower()))[-1]
    following = re.match(r"(?:\s+[\w'’\ufffc-]+)*", prose[end : end + _CONTEXT].lower())
    words_after = following[0].split() if following else []
    if words_after[:1] == ["by"]:  # "As needed by the exporter" names the need.
        return True
    if phrase.name == "as needed":  # "Mark the field as needed".
        return bool(re.search(_CLASSIFIES, clause))
    return _is_adjective(clause, words_after)


def _is_ruled_out(before: str) -> bool:
    # The first search spares most runs the compiling of the second.
    may_negate = re.search(r"(?i)no|zero|without|ne[vi]|free|n['’]t", before)
    return bool(may_negate and re.search(_NEGATION, before))


def _is_adjective(clause: str, words_after: list[str]) -> bool:
    """As in "check if necessary tools work", or "fail if needed input files are missing"."""
    if not words_after or words_after[0] in _LINKING_WORDS:
        return False
    if re.search(_ASKS_WHETHER, clause):
        return True
    for word in words_after[1:4]:
        if word in _LINKING_WORDS or word in _ARTICLES:
            return False
        if re.fullmatch(_STATE_VERB, word):
            return True
    return False
