"""Which documents speak of another time than today: changelogs, decisions, plans and the like."""

from __future__ import annotations

import re
from functools import lru_cache

from pawl.text import roles
from pawl.text.lines import plain_words

_DATE = r"(?<!\d)20\d\d([-_./]?)[01]\d\1[0-3]\d(?!\d)"
# A plan names what does not exist yet, and is not revised once it is carried out.
_PLAN = (
    r"(?i)(?:^|/)\.?(?:plans?|planning[^/]*|specs/[^/]+|openspec/changes|backlog)/"
    r"|(?:^|[/_.-])(?:plan|todos?|roadmap|prd)\.\w+$"
)
# A folder of designs holds proposals and the options that they rejected. One DESIGN.md is current.
_DESIGN_FOLDER = r"(?i)designs?(?:[-_ ]?(?:docs?|notes|proposals))?|enhancements|keps"
_VERSION = r"v?\d[\dx]*"
# These match a name's lower-case words: the first all of them, the second any run of them.
_PAST_NAME = (
    rf"(?:{_VERSION} )*(?:changes|history|news|releases?|(?:version|release|revision) history"
    r"|posts|decisions?|rfcs?|proposals?|archived?|newsfragments|changesets?"
    rf"|upgrades?|migrate|migrations|announcements?)(?: (?:{_VERSION}|d|old|zh|cn|ja|en))*"
)
_PAST_WORDS = (
    r"\b(?:change ?logs?|release ?notes?|relnotes|what ?s ?new|breaking changes|blogs?|adrs?"
    r"|decision (?:records?|log)|(?:architecture|design) decisions|deprecations"
    r"|(?:migration|upgrade) ?(?:guides?|notes)|(?:migrat|upgrad)(?:e|ing|ion) (?:from|to)"
    rf"|(?:migrat|upgrad)(?:e|ing|ion) {_VERSION}"
    rf"|{_VERSION} (?:migration|upgrade|announcement|notes))\b"
    r"|^(?:migration|migrating|upgrading)$"
)


def is_about_the_past(title: str) -> bool:
    """Whether a heading opens a section such as a README's changelog."""
    return bool(re.match(_PAST_WORDS, plain_words(title)))


def is_history(path: str) -> bool:
    if re.search(_DATE, path) or re.search(_PLAN, path) or roles.has_role(path, roles.ARCHIVED):
        return True
    *folders, file = path.split("/")
    if any(re.fullmatch(_DESIGN_FOLDER, folder) for folder in folders):
        return True
    return any(map(_names_the_past, (*folders, file.rpartition(".")[0])))


@lru_cache(maxsize=4096)
def _names_the_past(name: str) -> bool:
    return bool(re.search(f"^(?:{_PAST_NAME})$|{_PAST_WORDS}|^migrat|^upgrad", plain_words(name)))
