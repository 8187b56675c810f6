"""Which quotes are guarded as the source stands, for `pawl status` and for audits."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256

from pawl.checks.error_anchors.changes import all_guides
from pawl.checks.error_anchors.guides import Claim, Quote, QuoteIndex
from pawl.checks.error_anchors.links import best_link
from pawl.checks.error_anchors.messages import Message, messages_in, source_language
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import is_source
from pawl.checks.error_anchors.prefilter import phrases_in
from pawl.core.check import Fact
from pawl.core.run import Run
from pawl.text.escape import counted
from pawl.text.lines import decode


def describe_guides(run: Run[Options]) -> Iterator[Fact]:
    guides = run.shared(all_guides)
    rows = []
    for path, quotes in guides.items():
        rows += [path for quote in quotes if quote.claim is Claim.ROW and quote.text]
    others = [path for path, _ in guarded_quotes(run)]
    if not guides:
        yield Fact("there is no guide to check", idle=True)
    elif not rows and not others:
        yield Fact(f"no quote in {counted(len(guides), 'guide')} matches the source", idle=True)
    else:
        total = counted(len(rows) + len(others), "quote")
        places = counted(len({*rows, *others}), "guide")
        kinds = f"{len(rows):,} must exist, {len(others):,} must not drift"
        yield Fact(f"{total} in {places} guarded: {kinds}")


def guarded_quotes(run: Run[Options]) -> list[tuple[str, Quote]]:
    """The quotes, other than rows, that are tied to a message of the source."""
    others = []
    for path, quotes in run.shared(all_guides).items():
        others += [(path, quote) for quote in quotes if quote.claim is not Claim.ROW]
    if not others:
        return []
    distinct = list({_unplaced(quote): None for _, quote in others})
    index = QuoteIndex(distinct)

    def read(path: str, data: bytes) -> list[Quote]:
        language = source_language(path, data)
        return _linked(index, messages_in(language, decode(data))) if language else []

    sources = [path for path in run.target.paths() if is_source(run, path)]
    cache_name = f"links {sha256(ascii(distinct).encode()).hexdigest()}"
    scan = run.scan(run.target, sources, read, cache_as=cache_name, variant=ascii)
    linked = set[Quote]().union(*scan.results.values())
    return [(path, quote) for path, quote in others if _unplaced(quote) in linked]


def _unplaced(quote: Quote) -> Quote:
    """So that what is cached for it outlasts an edit that only moves it."""
    return quote._replace(line=0, column=0, end_column=0)


def _linked(quotes: QuoteIndex, messages: list[Message]) -> list[Quote]:
    candidates = defaultdict[Quote, list[Message]](list)
    for message in messages:
        for quote in quotes.with_key_in(phrases_in(message.text)):
            candidates[quote].append(message)
    return [quote for quote in candidates if best_link(quote, candidates[quote])]
