"""The second rule: a quote that matched a message in the base must still match one."""

from __future__ import annotations

from collections.abc import Iterator

from pawl.checks.error_anchors.changes import affected
from pawl.checks.error_anchors.findings import Broken, findings_for
from pawl.checks.error_anchors.guides import Claim
from pawl.checks.error_anchors.links import find_link, has_match, has_run
from pawl.checks.error_anchors.messages import Message
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import may_hold_text
from pawl.checks.error_anchors.rewording import Removed
from pawl.checks.error_anchors.search import Search
from pawl.checks.error_anchors.templates import HOLE
from pawl.core.check import Finding
from pawl.core.run import Run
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
