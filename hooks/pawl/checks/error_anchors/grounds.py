"""Finds the messages that ground quotes, while parsing as little of a repository as it can."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from pawl.checks.error_anchors.catalog import Catalog
from pawl.checks.error_anchors.leads import Leads
from pawl.checks.error_anchors.messages import Message, read_messages
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import SourceFilter
from pawl.checks.error_anchors.probes import POSSIBLE, PROBABLE, Probe, likeness, probes_for
from pawl.checks.error_anchors.quotes import Quote
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot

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

    def __init__(self, run: Run[Options], snapshot: Snapshot, texts: Iterable[str]) -> None:
        self._run = run
        self._snapshot = snapshot
        self._is_source = SourceFilter(run)
        self._catalog = Catalog()
        self._sifted: set[str] = set()
        self._parsed: set[str] = set()
        self._unreadable: set[str] = set()
        self._has_read_all = False
        self._quotes = {text: Quote(text) for text in texts}
        #: The quotes that nothing has grounded yet, and the messages that ground the rest.
        self.open: dict[str, list[Probe]] = {t: probes_for(q) for t, q in self._quotes.items()}
        self.grounded: dict[str, list[Message]] = {}
        # For each quote, the files that resemble it, as (-likeness, size, path).
        self._alike = defaultdict[str, set[tuple[float, int, str]]](set)

    def search(self, leads: Leads) -> None:
        """Settles every quote. Each step is dearer than the last, and most quotes need few."""
        self._read(path for text in self.open for path in leads.vouchers(text))
        searched, suspects = leads.earlier_searches(self.open)
        unsearched = [text for text in self.open if text not in searched]
        is_small = bool(unsearched) and len(self._snapshot.paths()) <= FEW_FILES
        if is_small or len(self.open) > MANY_QUOTES:
            self._has_read_all = True
            self._read(self._snapshot.paths())
        elif self.open:
            self._sift([*suspects, *(self._run.changed or ())])
            self._grep(unsearched)
            self._read(path for text in self.open for path in self._likeliest(text))
            for text in self.open:
                leads.note_search(text, [*self._likeliest(text), *sorted(self._unreadable)])
        self._report_unreadable()

    def before(self, base: Snapshot, texts: Iterable[str]) -> Grounds:
        """Puts open quotes to a base. It needs no search, as it differs only by the change."""
        earlier, changed = Grounds(self._run, base, texts), self._run.changed or ()
        earlier._read([*self._parsed, *changed] if self._has_read_all else self._parsed)
        earlier._sift(changed)
        return earlier

    def nearest(self, text: str) -> Message | None:
        return self._catalog.nearest(self._quotes[text], self._run.changed or frozenset())

    def _likeliest(self, text: str) -> list[str]:
        """Every file that may ground the quote, then a few that are only like it."""
        return self._ranked(text, 0)[: len(self._ranked(text, POSSIBLE)) + _NEAR_FILES]

    def _ranked(self, text: str, least: float) -> list[str]:
        return [path for score, _, path in sorted(self._alike[text]) if -score >= least]

    def _grep(self, texts: Sequence[str]) -> None:
        """First for phrases, which few files hold; then for what every file that fits holds."""

        def probes() -> list[Probe]:
            return [probe for text in texts for probe in self.open.get(text, ())]

        phrases = {phrase for probe in probes() for phrase in probe.phrases}
        self._sift(self._snapshot.search(phrases) if phrases else ())
        words = {word for probe in probes() for word in probe.words}
        if words:
            self._sift(self._snapshot.search({*words - phrases, *_WIDE_TEXT}))

    def _sift(self, paths: Iterable[str]) -> None:
        """Looks at the text of the files, and parses those that fit, until no quote is open."""
        for batch in _growing(self._unseen(paths, self._sifted), 64):
            if not self.open:
                break
            found = self._run.quietly().read_files(
                self._snapshot, batch, partial(likeness, self.open)
            )
            self._sifted.update(batch)
            self._unreadable.update(path for path in batch if path not in found)
            for path, (size, scores) in found.items():
                for text, score in scores.items():
                    self._alike[text].add((-score, size, path))
            self._read_ranked(PROBABLE)
        self._read_ranked(POSSIBLE)

    def _read_ranked(self, least: float) -> None:
        """Parses the likeliest file for each quote, then ever more of the others."""

        def best(text: str, count: int) -> list[str]:
            return [p for p in self._ranked(text, least) if p not in self._parsed][:count]

        count = 1
        while unread := [path for text in self.open for path in best(text, count)]:
            self._read(unread)
            count *= 4

    def _unseen(self, paths: Iterable[str], seen: Collection[str]) -> list[str]:
        unseen = (path for path in set(paths) if path not in seen)
        return self._snapshot.existing(sorted(filter(self._is_source, unseen))) if self.open else []

    def _read(self, paths: Iterable[str]) -> None:
        unread = self._unseen(paths, self._parsed)
        if not unread:
            return
        self._parsed.update(unread)
        found = read_messages(self._run.quietly(), self._snapshot, unread)
        self._unreadable.update(path for path in unread if path not in found)
        self._catalog.add(message for messages in found.values() for message in messages)
        for text in list(self.open):
            if chain := self._catalog.grounding(self._quotes[text]):
                self.grounded[text] = chain
                del self.open[text]

    def _report_unreadable(self) -> None:
        """A file that cannot be read matters only when it may hold a quote that is still open."""
        probes = [probe for own in self.open.values() for probe in own]
        for path in sorted(self._unreadable):
            if any(all(self._holds(path, clause) for clause in one.clauses) for one in probes):
                read_messages(self._run, self._snapshot, [path])  # Fails again, and is reported.

    def _holds(self, path: str, words: Sequence[str]) -> bool:
        return path in self._snapshot.search(words, [f":(literal){path}"])
