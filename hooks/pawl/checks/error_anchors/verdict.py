"""Picks the rows that a change can affect, and reports those that nothing grounds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from pawl.checks.error_anchors.guides import Row, read_guides
from pawl.checks.error_anchors.paths import GUIDE_ENDINGS, SourceFilter
from pawl.core.run import Job
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.checks.error_anchors.grounds import Grounds
    from pawl.checks.error_anchors.messages import Message
    from pawl.core.check import Finding


def broken_rows(job: Job, snapshot: Snapshot) -> Iterable[Finding]:
    verdict = _verdict(job)
    if not verdict.broken:
        return []
    return verdict.findings() if snapshot is job.target else verdict.base_findings(snapshot)


def _rows(job: Job, snapshot: Snapshot, paths: Iterable[str]) -> list[Row]:
    return [row for rows in read_guides(job, snapshot, paths).values() for row in rows]


class _Verdict:
    """The target is judged once, and a base only on the quotes that fail in the target."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._grounds: Grounds | None = None
        self._reworded: dict[str, Message] = {}
        self._in_bases: dict[Snapshot, list[Row]] = {}
        if job.changed is None:
            rows = _rows(job, job.target, filter(job.reports, job.target.paths()))
        else:
            rows = _rows(job, job.target, sorted(job.changed))
            rows += self._reached_rows(job.changed)
        failing = self._failing({row.quote for row in rows} - {""})
        self.broken = [row for row in rows if row.quote in failing or not row.quote]

    def _reached_rows(self, changed: frozenset[str]) -> list[Row]:
        """The rows of unchanged guides that a changed source may have grounded before."""
        job = self._job
        sources = sorted(filter(SourceFilter(job), changed))
        if not any(base.existing(sources) for base in job.bases):
            return []
        unchanged = (path for path in job.target.ending_in(GUIDE_ENDINGS) if path not in changed)
        rows = _rows(job, job.target, unchanged)
        quotes = self._unvouched({row.quote for row in rows} - {""})
        if not quotes:
            return []
        from pawl.checks.error_anchors.reach import reached_quotes

        reached = set[str]().union(*(reached_quotes(job, b, sources, quotes) for b in job.bases))
        return [row for row in rows if row.quote in reached]

    def _unvouched(self, quotes: set[str]) -> set[str]:
        """Those of the quotes that are not known to be grounded by files as they now stand."""
        if not quotes:
            return quotes
        from pawl.checks.error_anchors.leads import Leads

        leads = Leads(self._job, sorted(quotes))
        return {text for text in quotes if not leads.still_grounded(text)}

    def _failing(self, quotes: set[str]) -> set[str]:
        texts = sorted(self._unvouched(quotes))
        if not texts:
            return set()
        from pawl.checks.error_anchors.grounds import Grounds
        from pawl.checks.error_anchors.leads import Leads

        leads = Leads(self._job, texts)
        self._grounds = Grounds(self._job, self._job.target, texts)
        self._grounds.search(leads)
        for text, chain in self._grounds.grounded.items():
            leads.note_vouchers(text, [message.path for message in chain])
        leads.save()
        return set(self._grounds.open)

    def _broken_in(self, base: Snapshot) -> list[Row]:
        if base not in self._in_bases:
            job, changed = self._job, self._job.changed or frozenset()
            failing = {row.quote for row in self.broken}
            rows = [row for row in _rows(job, base, sorted(changed)) if row.quote in failing]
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
        in_place_of = {path: rewordings(self._job, base, path) for path in paths}
        for text, chain in chains.items():
            for old in chain:
                if new := in_place_of[old.path].get(old):
                    self._reworded[text] = likeliest(old, new)

    def findings(self) -> Iterator[Finding]:
        from pawl.checks.error_anchors.wording import finding_for

        inherited = {row.quote for base in self._job.bases for row in self._broken_in(base)}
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
