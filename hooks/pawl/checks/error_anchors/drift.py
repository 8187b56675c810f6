"""The second rule: a quote that matched a message in the base must still match one."""

from __future__ import annotations

from collections.abc import Iterator

from pawl.checks.error_anchors.changes import affected, all_guides, quotes_like
from pawl.checks.error_anchors.findings import Broken, findings_for
from pawl.checks.error_anchors.guides import Claim, Quote
from pawl.checks.error_anchors.links import find_link, has_match, has_run
from pawl.checks.error_anchors.matching import Catalog
from pawl.checks.error_anchors.messages import Message, read_messages
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import is_source, may_hold_text
from pawl.checks.error_anchors.rewording import Removed
from pawl.checks.error_anchors.search import Search
from pawl.checks.error_anchors.templates import HOLE
from pawl.core.check import Fact, Finding
from pawl.core.run import Run
from pawl.text.escape import counted
from pawl.text.lines import decode


def drifted_quotes(run: Run[Options]) -> Iterator[Finding]:
    removed = run.shared(Removed)
    linked = []
    for path, quotes in run.shared(affected).quotes.items():
        for quote in quotes:
            if quote.claim is not Claim.ROW and (link := find_link(quote, removed.catalog)):
                linked.append((path, quote, link))

    # Another message may serve a quote as well as the one that was removed.
    matched: set[str] = set()
    shared_runs: set[str] = set()
    for _, quote, link in linked:
        shared_runs.update(link.runs)
        if not link.runs:
            matched.add(quote.text)
    unmatched = Search(run, run.target, has_match).missing(matched)
    lost_runs = Search(run, run.target, has_run).missing(shared_runs)

    broken = []
    for path, quote, (old, runs) in linked:
        is_lost = quote.text in unmatched or not lost_runs.isdisjoint(runs)
        if is_lost and not removed.is_now_assembled(old) and not _moved_out_of_code(run, old):
            broken.append(Broken(path, quote, old))
    return findings_for(run, broken)


def _moved_out_of_code(run: Run[Options], message: Message) -> bool:
    """Whether the change puts the message in a file of translations, a template or the like."""
    longest_part = max(message.text.split(HOLE), key=len).strip(" :.")
    return any(longest_part in text for text in run.shared(_changed_data_files))


def _changed_data_files(run: Run[Options]) -> list[str]:
    paths = sorted(path for path in run.changed or () if may_hold_text(run, path))
    return list(run.scan(run.target, paths, lambda _, data: decode(data)).results.values())


# What is guarded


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
    """The quotes, other than rows, that are tied to a message of the source as it stands."""
    others = []
    for path, quotes in run.shared(all_guides).items():
        others += [(path, quote) for quote in quotes if quote.claim is not Claim.ROW]
    if not others:
        return []
    quotes = [quote for _, quote in others]
    sources = [path for path in run.target.paths() if is_source(run, path)]
    linked: set[Quote] = set()
    for messages in read_messages(run, run.target, sources).results.values():
        likely = quotes_like("\n".join(message.text for message in messages), quotes) - linked
        catalog = Catalog(messages if likely else ())
        linked.update(quote for quote in likely if find_link(quote, catalog))
    return [(path, quote) for path, quote in others if quote in linked]
