"""Which quotes a change to source can have broken, told from the changed files alone."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.probes import likeness, probes_for
from pawl.checks.error_anchors.quotes import Quote
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot

# A file this like a quote is looked into, even when a word of the quote seems to be missing.
_BEARING = 0.4


def reached_quotes(
    run: Run[Options], base: Snapshot, changed: Sequence[str], texts: Collection[str]
) -> set[str]:
    """Those that are like a message which the `changed` sources had in the base, and have lost."""
    quotes = {text: Quote(text) for text in texts}
    sieve = partial(likeness, {text: probes_for(quote) for text, quote in quotes.items()})
    found = run.quietly().read_files(base, changed, sieve)
    if len(found) < len(base.existing(changed)):  # What an unreadable file held is unknown.
        return set(texts)
    bearing = [path for path, (_, of) in found.items() if max(of.values(), default=0) >= _BEARING]
    if not bearing:
        return set()
    from pawl.checks.error_anchors.messages import read_messages

    before, after = (
        {
            one.wording: one
            for own in read_messages(run.quietly(), side, bearing).values()
            for one in own
        }
        for side in (base, run.target)
    )
    if before.keys() <= after.keys():
        return set()
    from pawl.checks.error_anchors.catalog import Catalog

    lost = Catalog()
    lost.add(message for wording, message in before.items() if wording not in after)
    return {text for text, quote in quotes.items() if any(lost.candidates(quote))}
