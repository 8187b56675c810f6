"""Picks the rows that a change can affect, and reports those that nothing grounds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from pawl.checks.error_anchors.guides import Row, read_guides
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import GUIDE_ENDINGS, SourceFilter
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.checks.error_anchors.grounds import Grounds
    from pawl.checks.error_anchors.messages import Message
    from pawl.core.check import Finding


def broken_rows(run: Run[Options], snapshot: Snapshot) -> Iterable[Finding]:
    verdict = _verdict(run)
    if not verdict.broken:
        return []
    return verdict.findings() if snapshot is run.target else verdict.base_findings(snapshot)


def _rows(run: Run[Options], snapshot: Snapshot, paths: Iterable[str]) -> list[Row]:
    return [row for rows in read_guides(run, snapshot, paths).values() for row in rows]


class _Verdict:
    """The target is judged once, and a base only on the quotes that fail in the target."""

    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        self._grounds: Grounds | None = None
        self._reworded: dict[str, Message] = {}
        self._in_bases: dict[Snapshot, list[Row]] = {}
        if run.changed is None:
            rows = _rows(run, run.target, filter(run.in_this_batch, run.target.paths()))
        else:
            rows = _rows(run, run.target, sorted(run.changed))
            rows += self._reached_rows(run.changed)
        failing = self._failing({row.quote for row in rows} - {""})
        self.broken = [row for row in rows if row.quote in failing or not row.quote]

    def _reached_rows(self, changed: frozenset[str]) -> list[Row]:
        """The rows of unchanged guides that a changed source may have grounded before."""
        run = self._run
        sources = sorted(filter(SourceFilter(run), changed))
        if not any(base.existing(sources) for base in run.bases):
            return []
        unchanged = (path for path in run.target.ending_in(GUIDE_ENDINGS) if path not in changed)
        rows = _rows(run, run.target, unchanged)
        quotes = self._unvouched({row.quote for row in rows} - {""})
        if not quotes:
            return []
        from pawl.checks.error_anchors.reach import reached_quotes

        reached = set[str]().union(*(reached_quotes(run, b, sources, quotes) for b in run.bases))
        return [row for row in rows if row.quote in reached]

    def _unvouched(self, quotes: set[str]) -> set[str]:
        """Those of the quotes that are not known to be grounded by files as they now stand."""
        if not quotes:
            return quotes
        from pawl.checks.error_anchors.leads import Leads

        leads = Leads(self._run, sorted(quotes))
        return {text for text in quotes if not leads.still_grounded(text)}

    def _failing(self, quotes: set[str]) -> set[str]:
        texts = sorted(self._unvouched(quotes))
        if not texts:
            return set()
        from pawl.checks.error_anchors.grounds import Grounds
        from pawl.checks.error_anchors.leads import Leads

        leads = Leads(self._run, texts)
        self._grounds = Grounds(self._run, self._run.target, texts)
        self._grounds.search(leads)
        for text, chain in self._grounds.grounded.items():
            leads.note_vouchers(text, [message.path for message in chain])
        leads.save()
        return set(self._grounds.open)

    def _broken_in(self, base: Snapshot) -> list[Row]:
        if base not in self._in_bases:
            run, changed = self._run, self._run.changed or frozenset()
            failing = {row.quote for row in self.broken}
            rows = [row for row in _rows(run, base, sorted(changed)) if row.quote in failing]
            rows += (row for row in self.broken if row.path not in changed)
            if self._grounds and (texts := {row.quote for row in rows} - {""}):
                earlier = self._grounds.before(base, texts)
                failing = set(earlier.open)
                self._note_rewordings(base, earlier.grounded)
            self._in_bases[base] = [row for row in rows if row.quote in failing or not row.quote]
        return self._in_bases[base]

    def _note_rewordings(self, base: Snapshot, chains: dict[str, list[Message]]) -> None:
        if not chains:
            return
        from pawl.checks.error_anchors.rewording import likeliest, rewordings

        paths = {message.path for chain in chains.values() for message in chain}
        in_place_of = {path: rewordings(self._run, base, path) for path in paths}
        for text, chain in chains.items():
            for old in chain:
                if new := in_place_of[old.path].get(old):
                    self._reworded[text] = likeliest(old, new)

    def findings(self) -> Iterator[Finding]:
        from pawl.checks.error_anchors.wording import finding_for

        inherited = {row.quote for base in self._run.bases for row in self._broken_in(base)}
        for _, on_one_line in groupby(self.broken, lambda row: (row.path, row.line)):
            # A line has one finding, which is for a newly broken quote when it has one.
            row = min(on_one_line, key=lambda row: row.quote in inherited)
            yield finding_for(row, self._reworded.get(row.quote) or self._nearest(row.quote))

    def _nearest(self, text: str) -> Message | None:
        return self._grounds.nearest(text) if self._grounds and text else None

    def base_findings(self, base: Snapshot) -> Iterator[Finding]:
        from pawl.checks.error_anchors.wording import finding_for

        return (finding_for(row, None) for row in self._broken_in(base))


_verdict = lru_cache(maxsize=1)(_Verdict)
