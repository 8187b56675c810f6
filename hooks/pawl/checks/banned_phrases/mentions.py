"""Tells a phrase that is named from one that is used."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.checks.banned_phrases.prose import HIDDEN

# A straight mark opens only before a word and closes only after one, which leaves out inches and
# apostrophes. The bound keeps a passage full of stray marks from taking quadratic time.
_QUOTED = (
    r"""(?<![a-zA-Z0-9])"(?:[^\s"][^"]{0,1000}(?<=\S)|\s[^"]{1,1000}\s)"(?![a-zA-Z0-9])|"""
    r"""(?<!\w)['‘](?=\S)(?!\d\d)(?>(?:[^'‘’]|(?<=\w)['’](?=\w)){1,1000})(?<=\S)['’](?!\w)|"""
    r"""“[^“”"]{1,1000}[”"]|„[^„“”]{1,1000}[“”]|«[^«»]{1,1000}»|»[^«»]{1,1000}«|「[^「」]{1,1000}」"""
)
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
_NEGATION_REACH = 120


def quoted_spans(prose: str) -> Iterator[tuple[int, int]]:
    if any(mark in prose for mark in "\"'‘“„«「"):
        yield from (match.span() for match in re.finditer(_QUOTED, prose))


def is_negated(prose: str, start: int) -> bool:
    """Whether the placeholder at `start` is ruled out, as in "no TODO or TBD remains"."""
    reach = max(0, start - _NEGATION_REACH)
    if not re.search(r"(?i)no|zero|without|ne[vi]|free|n['’]t", prose[reach:start]):
        return False
    return re.compile(_NEGATION).search(prose, reach, start) is not None
