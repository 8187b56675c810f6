"""Which quotes a change can have broken, told from its diff alone.

Most commits end here, so this module searches for nothing and imports no parser.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pawl.checks.error_anchors import prefilter
from pawl.checks.error_anchors.guides import Claim, Quote, QuoteIndex, read_guides
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import GUIDE_ENDINGS, TEXT_ENDINGS, is_source, linked_guides
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot, TooLarge
from pawl.text.lines import decode

# Lines stop being code, though they stay as they were, when one of these is put around them.
_HIDDEN = (
    ("/*", "*/"),
    ('"""', '"""'),
    ("'''", "'''"),
    ("<!--", "-->"),
    ("\n=begin", "\n=end"),
    ("#[cfg(test)]", "\n}"),
    ("#[test]", "\n}"),
)
_STARTS_WITH_STRING = r"""[+. ]*[fr]?["'`]"""
# Text is tried in pieces, so that the words of a huge file are never all in memory.
_PIECE = 50_000
_OVERLAP = 2_000


class Affected(NamedTuple):
    #: For each guide of the target, the quotes that are like some text which the change touches.
    quotes: dict[str, list[Quote]]
    #: The changed sources that held that text.
    sources: list[str]


def added_rows(run: Run[Options]) -> set[str]:
    """The text of each row that the changed guides hold more often than they did."""
    changed = sorted(run.changed or ())
    now = _count_rows(run, run.target, changed)
    if not now:
        return set()
    added: set[str] = set()
    for base in run.bases:
        added.update(now - _count_rows(run, base, changed))
    return added


def _count_rows(run: Run[Options], snapshot: Snapshot, paths: list[str]) -> Counter[str]:
    counts = Counter[str]()
    for quotes in read_guides(run, snapshot, paths).values():
        counts.update(quote.text for quote in quotes if quote.claim is Claim.ROW)
    return counts


def affected(run: Run[Options]) -> Affected:
    touched = _touched_sources(run)
    if not touched:
        return Affected({}, [])
    guides = run.shared(all_guides)
    if not guides:
        return Affected({}, [])
    at_risk = defaultdict[str, set[Quote]](set)
    sources = set()
    for source, text in touched:
        for guide, quote in _quotes_like(text, guides):
            at_risk[guide].add(quote)
            sources.add(source)
    by_guide = {}
    for path in sorted(at_risk):
        by_guide[path] = [quote for quote in guides[path] if quote in at_risk[path]]
    return Affected(by_guide, sorted(sources))


def all_guides(run: Run[Options]) -> dict[str, QuoteIndex]:
    for link, path in run.shared(linked_guides).items():
        if path is None:
            reason = f"{link} is a link to no file in the repository; repair it, or exclude it"
            run.cannot_check(run.target, reason)
    if run.own_paths or run.changed is None:
        paths = run.target.paths()
    else:
        paths = sorted({*run.target.ending_in((*GUIDE_ENDINGS, *TEXT_ENDINGS)), *run.changed})
    return read_guides(run, run.target, paths)


def _touched_sources(run: Run[Options]) -> list[tuple[str, str]]:
    """Each changed source, with the text of the base that the change may have altered."""
    sources = sorted(path for path in run.changed or () if is_source(run, path))
    touched = []
    for base in run.bases:
        for path in base.existing(sources):
            text = touched_text(_text(base, path), _text(run.target, path))
            if text:
                touched.append((path, text))
    return touched


def _text(snapshot: Snapshot, path: str) -> str:
    try:
        return prefilter.without_comment_lines(decode(snapshot.read(path)))
    except TooLarge:
        from pawl.checks.error_anchors.messages import quoted_strings

        return "\n".join(message.text for message in quoted_strings(snapshot, path))
    except CannotCheck:  # The search reports it, if a verdict depends on it.
        return ""


def touched_text(old: str, new: str) -> str:
    """The old lines that are gone, hidden, or next to a difference, since a message may wrap."""
    old_lines = _lines(old)
    old_pairs = set(pairwise(old_lines))
    new_pairs = set(pairwise(_lines(new)))
    hidden = _hidden_lines(new) - _hidden_lines(old)
    repeated = {line for line, following in new_pairs - old_pairs if line == following}
    numbers = set()
    for number, (line, following) in enumerate(pairwise(old_lines)):
        if (line, following) not in new_pairs:
            numbers |= {number, number + 1}
        elif line in hidden or line in repeated:
            numbers.add(number)
    numbers |= _strings_near(old_lines, numbers)
    return "\n".join(old_lines[number] for number in sorted(numbers)).strip()


def _strings_near(lines: list[str], numbers: set[int]) -> set[int]:
    """A string that is written over several lines needs more of them to be recognised."""
    near = {number + step for number in numbers for step in (-2, -1, 1, 2)} - numbers
    inside = [number for number in near if 0 <= number < len(lines)]
    return {number for number in inside if re.match(_STARTS_WITH_STRING, lines[number])}


def _lines(text: str) -> list[str]:
    """The lines that have text, between two empty ones that stand for the file's ends."""
    return ["", *filter(None, map(str.strip, text.split("\n"))), ""]


def _hidden_lines(text: str) -> Counter[str]:
    hidden = Counter[str]()
    for opener, closer in _HIDDEN:
        end = 0
        while (start := text.find(opener, end)) >= 0:
            end = text.find(closer, start + len(opener))
            end = len(text) if end < 0 else end + len(closer)
            hidden.update(map(str.strip, text[start:end].split("\n")))
    return hidden


def _quotes_like(source: str, guides: dict[str, QuoteIndex]) -> Iterator[tuple[str, Quote]]:
    """The quotes whose message may be in the source, each with the path of its guide."""
    for start in range(0, len(source), _PIECE):
        text = prefilter.as_printed(source[start : start + _PIECE + _OVERLAP])
        phrases = prefilter.phrases_in(text)
        for path, quotes in guides.items():
            for quote in quotes.with_key_in(phrases):
                if _fits(quote, text):
                    yield path, quote


def _fits(quote: Quote, text: str) -> bool:
    return not quote.probes or any(prefilter.fits(probe, text) for probe in quote.probes)
