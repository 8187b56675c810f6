"""Looks for quotes in all of a snapshot's sources, while parsing as few of them as it can."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from pawl.checks.error_anchors import prefilter
from pawl.checks.error_anchors.matching import Catalog
from pawl.checks.error_anchors.messages import (
    Message,
    Use,
    base_messages,
    read_messages,
    source_language,
)
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import is_source
from pawl.checks.error_anchors.runtime import readings
from pawl.checks.error_anchors.templates import MAX_QUOTE_LENGTH
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot, changed_paths
from pawl.git.trees import Commit
from pawl.text.lines import decode

# A file that fits a quote's probes scores this much, plus the share of word pairs that it has.
_FITS = 1.0
# For one that skimming rules out. With any share it stays below that, and may hold the nearest.
_ALMOST_FITS = 0.2
# Scoring a file for more quotes than this takes longer than parsing it.
_MOST_SCORED_QUOTES = 100
_NEAR_FILES = 3
_NEAR_MESSAGES = 12
_LEAST_RESEMBLANCE = 0.4
_PHRASE_WORDS = 4


class Search:
    """Three ever dearer steps: the changed files, those that `git grep` finds, then all the rest.

    The first two are only shortcuts to a match. So a quote is missing only when every source has
    been ruled out, and the verdict is the same in a repository of any size.
    """

    def __init__(
        self, run: Run[Options], snapshot: Snapshot, is_found: Callable[[Catalog, str], object]
    ) -> None:
        self._run = run
        self._snapshot = snapshot
        self._is_found = is_found
        self._catalog = Catalog()
        #: The quotes that have not been found yet.
        self._open: dict[str, tuple[prefilter.Probe, ...]] = {}
        self._scores = defaultdict[str, dict[str, float]](dict)
        self._scored: set[str] = set()
        self._parsed: set[str] = set()
        self._failures: dict[str, str] = {}

    def missing(self, quotes: Iterable[str]) -> set[str]:
        """Those of the quotes that are not in the source."""
        quotes = sorted(set(quotes))
        too_long = {quote for quote in quotes if len(quote) > MAX_QUOTE_LENGTH}
        self._open = {one: prefilter.probes_for(one) for one in quotes if one not in too_long}
        self._try(self._run.changed or ())
        self._try_earlier_matches()
        unsearched = self._try_earlier_searches()
        if unsearched:
            self._try(self._snapshot.search({_likely_phrase(quote) for quote in unsearched}))
        if not self._open.keys().isdisjoint(unsearched):
            self._try(self._snapshot.paths(), skim=True)
        self._remember_search(unsearched)
        self._remember_matches(unsearched)
        if self._snapshot is self._run.target:
            self._report_unreadable()
        elif self._open:
            changed = sorted(self._failures.keys() & (self._run.changed or ()))
            self._add(base_messages(self._run, self._snapshot, changed))
        return too_long.union(self._open)

    def _try(self, paths: Iterable[str], *, skim: bool = False) -> None:
        """Scores the files by their text, then parses the best for each quote, and ever more.

        With `skim`, comments are no reason to parse a file. Common words are in thousands.
        """
        if not self._open:
            return
        unseen = sorted(path for path in set(paths) - self._scored if is_source(self._run, path))
        self._scored.update(unseen)
        if len(self._open) > _MOST_SCORED_QUOTES:
            parsed = read_messages(self._run, self._snapshot, unseen).results
            self._parsed.update(parsed)
            self._add(parsed)
        if self._open:
            self._score(unseen, skim)
        count = 1
        while batch := self._best_unparsed(count):
            self._parse(batch)
            count *= 4

    def _score(self, paths: list[str], skim: bool) -> None:
        pairs = {quote: _word_pairs(quote) for quote in self._open}

        def score(path: str, data: bytes) -> dict[str, float]:
            text = prefilter.as_printed(decode(data)) if source_language(path, data) else ""
            fitting = [quote for quote in pairs if _fits(self._open[quote], text)]
            code = prefilter.without_comment_lines(text) if skim and fitting else ""
            scores = {quote: _share_of(pairs[quote], text) for quote in pairs}
            for quote in fitting:
                is_ruled_out = skim and not _fits_closely(self._open[quote], code)
                scores[quote] += _ALMOST_FITS if is_ruled_out else _FITS
            return {quote: score for quote, score in scores.items() if score}

        scan = self._run.scan(self._snapshot, paths, score)
        self._failures |= {p: why for p, why in scan.failures.items() if source_language(p)}
        for path, scores in scan.results.items():
            for quote, value in scores.items():
                self._scores[quote][path] = value

    def _ranked(self, quote: str, least: float) -> list[str]:
        scores = self._scores[quote]
        paths = [path for path, score in scores.items() if score >= least]
        return sorted(paths, key=lambda path: (-scores[path], path))

    def _best_unparsed(self, count: int) -> set[str]:
        best = set()
        for quote in self._open:
            unparsed = [path for path in self._ranked(quote, _FITS) if path not in self._parsed]
            best.update(unparsed[:count])
        return best

    def _parse(self, paths: Collection[str]) -> None:
        self._parsed.update(paths)
        scan = read_messages(self._run, self._snapshot, sorted(paths))
        self._failures |= scan.failures
        self._add(scan.results)

    def _add(self, files: dict[str, list[Message]]) -> None:
        if not files:
            return
        for messages in files.values():
            self._catalog.add(messages)
        for quote in list(self._open):
            if self._is_found(self._catalog, quote):
                del self._open[quote]

    def _report_unreadable(self) -> None:
        """A file past a limit matters only when it may hold a quote that is still missing."""
        for path, reason in self._failures.items():
            for quote, probes in self._open.items():
                if path in self._parsed:
                    may_hold = self._scores[quote].get(path, 0) >= _FITS
                else:
                    may_hold = any(self._has_words(path, probe) for probe in probes)
                if may_hold:
                    self._run.cannot_check(self._snapshot, reason)
                    break

    def _has_words(self, path: str, probe: prefilter.Probe) -> bool:
        return all(self._snapshot.may_hold(path, group) for group in probe)

    # A quote is most often still where it was last found.

    def _try_earlier_matches(self) -> None:
        if self._open:
            earlier = self._run.cache("matches").get(list(self._open))
            self._try(set[str]().union(*earlier.values()))

    def _remember_matches(self, searched: Sequence[str]) -> None:
        entries = {}
        for quote in searched:
            if quote not in self._open:
                entries[quote] = self._parsed.intersection(self._ranked(quote, _FITS))
        if entries:
            self._run.cache("matches").put(entries)

    # A refused commit is tried again and again, so the files that mattered are remembered.

    def _cache_key(self, quote: str) -> str:
        return f"{self._run.target.repository.head} {quote}"

    def _cache_name(self) -> str:
        return f"searches {self._run.options.sources} {self._run.settings.exclude}"

    def _try_earlier_searches(self) -> list[str]:
        """Returns the open quotes for which every source must still be searched."""
        if not self._open:
            return []
        earlier = self._run.cache(self._cache_name()).get(list(map(self._cache_key, self._open)))
        unlike_head = self._unlike_head() if earlier else None
        if unlike_head is None:
            return list(self._open)
        self._try(unlike_head.union(*earlier.values()))
        return [quote for quote in self._open if self._cache_key(quote) not in earlier]

    def _remember_search(self, searched: Sequence[str]) -> None:
        missing = [quote for quote in searched if quote in self._open]
        unlike_head = self._unlike_head() if missing else None
        if unlike_head is None:
            return
        # The search says nothing of how HEAD has the files that differ from it.
        always = unlike_head.union(self._failures)
        entries = {self._cache_key(quote): always.union(self._closest(quote)) for quote in missing}
        self._run.cache(self._cache_name()).put(entries)

    def _unlike_head(self) -> set[str] | None:
        repository = self._snapshot.repository
        for base in self._run.bases:
            if isinstance(base, Commit) and base.id == repository.head:
                return set(self._run.changed or ())
        if self._run.bases:
            return None
        return changed_paths(Commit(repository, repository.head), self._snapshot)

    def _closest(self, quote: str) -> list[str]:
        """Every file that may hold the quote, then a few that are only like it."""
        return self._ranked(quote, 0)[: len(self._ranked(quote, _FITS)) + _NEAR_FILES]

    def nearest(self, quote: str) -> Message | None:
        """The message that is most like a missing quote."""
        unparsed = [path for path in self._closest(quote) if path not in self._parsed]
        self._parsed.update(unparsed)
        for messages in read_messages(self._run, self._snapshot, unparsed).results.values():
            self._catalog.add(messages)
        words = _comparable(readings(quote)[-1].text)
        votes = Counter[Message]()
        for word in sorted(set(words) - prefilter.GENERIC):
            votes.update(self._catalog.with_word(word))

        def resemblance(message: Message) -> float:
            theirs = _comparable(message.text)
            start = theirs[: len(words) + 1]  # A quote is often only the start of a message.
            return max(SequenceMatcher(None, words, run).ratio() for run in (theirs, start))

        shown = [message for message in votes if message.use is not Use.QUIET]
        shown.sort(key=lambda message: (-votes[message], len(message.text)))
        best = max(shown[:_NEAR_MESSAGES], key=resemblance, default=None)
        return best if best and resemblance(best) >= _LEAST_RESEMBLANCE else None


def _fits(probes: Sequence[prefilter.Probe], text: str) -> bool:
    return any(prefilter.fits(probe, text) for probe in probes)


def _fits_closely(probes: Sequence[prefilter.Probe], text: str) -> bool:
    return any(prefilter.fits(probe, text, prefilter.holds_neighbours) for probe in probes)


def _share_of(pairs: Sequence[str], text: str) -> float:
    return sum(pair in text for pair in pairs) / (len(pairs) + 1)


def _word_pairs(quote: str) -> list[str]:
    """A few pairs of neighbouring words. Each costs a pass over every source."""
    pairs = [" ".join(pair) for pair in pairwise(_comparable(quote))]
    return sorted(pairs, key=len, reverse=True)[:3]


def _likely_phrase(quote: str) -> str:
    """Words that probably stand in the source just as they do in the quote."""
    runs = re.findall(r"(?<![^\s\"'`])[^\W\d]+(?: [^\W\d]+)*(?![\w/-])", quote)
    longest = max(runs, key=len, default=quote)
    return " ".join(longest.split()[-_PHRASE_WORDS:])


def _comparable(text: str) -> list[str]:
    """The first words of a text, less numbers and placeholders."""
    words = prefilter.words_of(re.sub(r"<[^<>]*>|\{\w+\}", "", text[:MAX_QUOTE_LENGTH]))
    return [word for word in words if word[0].isalpha()][:100]
