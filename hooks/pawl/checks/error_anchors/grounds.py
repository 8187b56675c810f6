"""Finds the messages that ground quotes, while parsing as little of a repository as it can."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from pawl.checks.error_anchors.catalog import Catalog
from pawl.checks.error_anchors.guides import quietly
from pawl.checks.error_anchors.leads import Leads
from pawl.checks.error_anchors.messages import Message, read_messages
from pawl.checks.error_anchors.paths import Sources
from pawl.checks.error_anchors.probes import Probe, likeness, probes_for
from pawl.checks.error_anchors.quotes import Quote
from pawl.checks.job import Job
from pawl.snapshots.snapshot import Snapshot

# With so few files, or so many quotes, reading everything is cheaper than searching.
FEW_FILES = 200
MANY_QUOTES = 200
_NEAR_FILES = 3
# The byte-order marks of UTF-16, in which git finds no word.
_WIDE_TEXT = ("\udcff\udcfe", "\udcfe\udcff")


def _growing(items: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    while items:
        yield items[:size]
        items, size = items[size:], size * 4


class Grounds:
    """The sources of one snapshot, read as far as the quotes put to it require."""

    def __init__(self, job: Job, snapshot: Snapshot, texts: Iterable[str]) -> None:
        self._job = job
        self._snapshot = snapshot
        self._is_source = Sources(job)
        self._catalog = Catalog()
        self._sifted: set[str] = set()
        self._parsed: set[str] = set()
        self._unreadable: set[str] = set()
        self._has_read_all = False
        self._quotes = {text: Quote(text) for text in texts}
        #: The quotes that nothing has grounded yet, and the files of those that are grounded.
        self.open: dict[str, list[Probe]] = {t: probes_for(q) for t, q in self._quotes.items()}
        self.vouchers: dict[str, list[str]] = {}
        # For each quote, the files that resemble it, as (-likeness, size, path).
        self._alike = defaultdict[str, set[tuple[float, int, str]]](set)

    def search(self, leads: Leads) -> None:
        """Settles every quote. Each step is dearer than the last, and most quotes need few."""
        self._read(path for text in self.open for path in leads.vouchers(text))
        searched, suspects = leads.earlier_searches(self.open)
        unsearched = [text for text in self.open if text not in searched]
        if len(self.open) > MANY_QUOTES or (
            unsearched and len(self._snapshot.paths()) <= FEW_FILES
        ):
            self._has_read_all = True
            self._read(self._snapshot.paths())
        elif self.open:
            self._sift([*suspects, *(self._job.changed or ())])
            self._grep(unsearched)
            self._read(path for text in self.open for path in self._likeliest(text))
            for text in self.open:
                leads.note_search(text, [*self._likeliest(text), *sorted(self._unreadable)])
        self._report_unreadable()

    def failing_before(self, base: Snapshot, texts: Iterable[str]) -> set[str]:
        """Which of the open quotes fail in a base too. It differs only by the change."""
        before, changed = Grounds(self._job, base, texts), self._job.changed or ()
        before._read([*self._parsed, *changed] if self._has_read_all else self._parsed)
        before._sift(changed)
        return set(before.open)

    def nearest(self, text: str) -> Message | None:
        return self._catalog.nearest(self._quotes[text], self._job.changed or frozenset())

    def _likeliest(self, text: str) -> list[str]:
        """Every file that may ground the quote, then a few that are only like it."""
        ranked = sorted(self._alike[text])
        fitting = sum(score <= -1 for score, _, _ in ranked)
        return [path for _, _, path in ranked[: fitting + _NEAR_FILES]]

    def _grep(self, texts: Sequence[str]) -> None:
        """First for phrases, which few files hold; then for words, which miss no file."""

        def probes() -> list[Probe]:
            return [probe for text in texts for probe in self.open.get(text, ())]

        phrases = {phrase for probe in probes() for phrase in probe.phrases}
        self._sift(self._snapshot.search(phrases) if phrases else ())
        if words := {
            word for probe in probes() for word in (*probe.clauses[0], *probe.near_phrases)
        }:
            self._sift(self._snapshot.search({*words - phrases, *_WIDE_TEXT}))

    def _sift(self, paths: Iterable[str]) -> None:
        """Looks at the text of the files, and parses those that fit, until no quote is open."""
        for batch in _growing(self._unseen(paths, self._sifted), 64):
            if not self.open:
                return
            found = quietly(self._job).scan(self._snapshot, batch, partial(likeness, self.open))
            self._sifted.update(batch)
            self._unreadable.update(path for path in batch if path not in found)
            for path, (size, scores) in found.items():
                for text, score in scores.items():
                    self._alike[text].add((-score, size, path))
            self._read_fitting()

    def _read_fitting(self) -> None:
        """Parses the likeliest file for each quote, then ever more of the others."""
        count = 1
        while unread := [path for text in self.open for path in self._fitting(text)[:count]]:
            self._read(unread)
            count *= 4

    def _fitting(self, text: str) -> list[str]:
        ranked = sorted(self._alike[text])
        return [path for score, _, path in ranked if score <= -1 and path not in self._parsed]

    def _unseen(self, paths: Iterable[str], seen: Collection[str]) -> list[str]:
        unseen = (path for path in set(paths) if path not in seen)
        return self._snapshot.existing(sorted(filter(self._is_source, unseen))) if self.open else []

    def _read(self, paths: Iterable[str]) -> None:
        unread = self._unseen(paths, self._parsed)
        if not unread:
            return
        self._parsed.update(unread)
        found = read_messages(quietly(self._job), self._snapshot, unread)
        self._unreadable.update(path for path in unread if path not in found)
        self._catalog.add(message for messages in found.values() for message in messages)
        for text, probes in list(self.open.items()):
            if chain := self._catalog.grounding(self._quotes[text], probes):
                self.vouchers[text] = [message.path for message in chain]
                del self.open[text]

    def _report_unreadable(self) -> None:
        """A file that cannot be read matters only when it may hold a quote that is still open."""
        for path in sorted(self._unreadable):

            def holds(clause: tuple[str, ...], path: str = path) -> bool:
                return path in self._snapshot.search(clause, [f":(literal){path}"])

            probes = (probe for own in self.open.values() for probe in own)
            if any(all(map(holds, probe.clauses)) for probe in probes):
                read_messages(self._job, self._snapshot, [path])
