"""The first rule: what a row quotes must be in the source."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from pawl.checks.error_anchors.changes import added_rows, affected, all_guides
from pawl.checks.error_anchors.findings import Broken, finding_for, findings_for
from pawl.checks.error_anchors.guides import Claim, Quote, read_guides
from pawl.checks.error_anchors.matching import Catalog
from pawl.checks.error_anchors.messages import Message, Use
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.prefilter import holds_neighbours
from pawl.checks.error_anchors.rewording import Removed
from pawl.checks.error_anchors.runtime import is_system_error
from pawl.checks.error_anchors.search import Search
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot

_SEEN_BY_USERS = [use for use in Use if use is not Use.QUIET]


def broken_rows(run: Run[Options], tree: Snapshot) -> Iterator[Finding]:
    if tree is run.target:
        return findings_for(run, run.shared(_broken_in_target))
    # All that matters of a base is which of the target's broken rows it had already.
    broken = run.shared(_broken_in_target)
    changed = run.changed or frozenset()
    rows = _rows(read_guides(run, tree, sorted(changed)), {one.quote.text for one in broken})
    rows += [(one.path, one.quote) for one in broken if one.path not in changed]
    missing = _missing(Search(run, tree, _match), rows)
    return (finding_for(path, row) for path, row in rows if row.text in missing)


def _broken_in_target(run: Run[Options]) -> list[Broken]:
    rows = _rows_to_judge(run)
    search = Search(run, run.target, _match)
    missing = _missing(search, rows)
    broken = []
    for path, row in rows:
        if row.text in missing:
            old = _removed_message(run, row)
            nearest = search.nearest(row.text) if row.text and not old else None
            broken.append(Broken(path, row, old, nearest))
    return broken


def _rows_to_judge(run: Run[Options]) -> list[tuple[str, Quote]]:
    """In a change, those that it adds and those that are like a message which it removes."""
    if run.changed is None:
        return _rows(read_guides(run, run.target, filter(run.in_this_batch, run.target.paths())))
    at_risk = set()
    for _, row in _rows(run.shared(affected).quotes):
        if run.shared(Removed).catalog.candidates(row.probes, holds_neighbours):
            at_risk.add(row.text)
    if at_risk:
        guides = run.shared(all_guides)
    else:
        guides = read_guides(run, run.target, sorted(run.changed))
    return _rows(guides, at_risk | run.shared(added_rows))


def _rows(
    guides: Mapping[str, Iterable[Quote]], texts: set[str] | None = None
) -> list[tuple[str, Quote]]:
    rows = []
    for path, quotes in guides.items():
        for quote in quotes:
            if quote.claim is Claim.ROW and (texts is None or quote.text in texts):
                rows.append((path, quote))
    return rows


def _match(catalog: Catalog, text: str) -> list[Message]:
    return catalog.match(text, _SEEN_BY_USERS)


def _missing(search: Search, rows: list[tuple[str, Quote]]) -> set[str]:
    """The texts that nothing accounts for. That of an empty cell is always among them."""
    texts = {row.text for _, row in rows if row.text}
    return {"", *search.missing(text for text in texts if not is_system_error(text))}


def _removed_message(run: Run[Options], row: Quote) -> Message | None:
    """The message that the row quoted, if the change removes it. It may be one link of a chain."""
    if run.changed is None or not run.shared(affected).sources:
        return None
    removed = run.shared(Removed).catalog
    for text in [row.text, *row.text.split(": ")]:
        if chain := _match(removed, text):
            return chain[0]
    return None
