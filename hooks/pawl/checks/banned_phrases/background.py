"""What a long plan holds besides its instructions: descriptions, risks, and forms to fill in."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from pawl.checks.banned_phrases.exemptions import CONDITIONS
from pawl.checks.banned_phrases.phrases import Phrase
from pawl.checks.banned_phrases.prose import Passage

# A shorter task has no room for background, so all of it is instruction.
_BYTES_IN_A_LONG_PLAN = 1000
_LONGEST_SENTENCE = 240
# A section about something other than the work, with its subsections.
_ASIDE = (
    rb"\n(##++) (?i:.*?\b(?:risks?|mitigations?|rollback|troubleshooting|future|deferred"
    rb"|alternatives?|out.of.scope|non.goals)\b).*(?>(?:\n(?:(?!##++ )|(?=\1#)).*)*)"
)
_OPEN_BOX = re.compile(rb"[ \t>]*(?:[-*+]|\d+[.)]) +\[[ ~/-]\]")
_BOLD_LABEL = rb"(?::\*\*|\*\*:)[ *_\[]*\Z"
# What could be done one day is not a step, and whether there is anything to commit is no decision.
_NO_DECISION = r"\b(?:can|could|may|might|want|later|future|mitigation|commit)\b"
# A clause that tells its reader to change the project.
_ORDERS_A_CHANGE = (
    r"(?:^|[:,;.)—–]|\b(?:and|or|then)\b)[\W\d]*\b(?:add|adjust|change|configure|edit|extend|fix"
    r"|implement|migrate|modify|move|refactor|remove|rename|replace|set up|update|write)\b"
)


class Background:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._is_long_plan = len(source) >= _BYTES_IN_A_LONG_PLAN and b"\n#" in source

    @cached_property
    def _aside_edges(self) -> list[int]:
        return [edge for aside in re.finditer(_ASIDE, self._source) for edge in aside.span()]

    def holds(self, phrase: Phrase, passage: Passage, start: int) -> bool:
        """Whether the phrase at `start` asks nothing of whoever carries out the plan."""
        if not (phrase.is_default and self._is_long_plan):
            return False
        if bisect_right(self._aside_edges, passage.start) % 2:
            return True
        line_start = self._source.rfind(b"\n", 0, passage.start) + 1
        is_open_box = bool(_OPEN_BOX.match(self._source, line_start))
        earlier = passage.prose[max(0, start - _LONGEST_SENTENCE) : start].lower()
        before = re.split(r"[.!?]\s", earlier)[-1]
        after = passage.prose[start : start + _LONGEST_SENTENCE // 2].lower()
        if phrase.name in CONDITIONS:
            return not _is_instruction(before, after, is_open_box)
        if is_open_box or not phrase.is_placeholder:
            return False
        offset = passage.offset(start)
        is_form_field = re.search(_BOLD_LABEL, self._source[max(0, offset - 10) : offset])
        is_only_named = before.endswith("-") or "todo" in before[-30:] + after[:30]
        return bool(is_form_field or is_only_named or not _has_words(before))


def _is_instruction(before: str, after: str, is_open_box: bool) -> bool:
    if re.search(_NO_DECISION, before):
        return False
    parenthesis = re.search(r"\((\w[^()]*)\Z", before)
    if parenthesis and ")" in after:  # "Edit a.py (create it if needed)"
        return bool(re.search(_ORDERS_A_CHANGE, parenthesis[1]))
    clause = before if _has_words(before) else after
    return is_open_box or bool(re.search(_ORDERS_A_CHANGE, clause))


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d]", text))
