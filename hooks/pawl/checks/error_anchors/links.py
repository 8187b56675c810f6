"""What ties a quote other than a row to a message: a match, or enough of the same words."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from pawl.checks.error_anchors import prefilter
from pawl.checks.error_anchors.guides import Claim, Quote
from pawl.checks.error_anchors.matching import Catalog, match
from pawl.checks.error_anchors.messages import Message, Use
from pawl.checks.error_anchors.prefilter import MANY_WORDS, speaks_of_trouble
from pawl.checks.error_anchors.runtime import is_system_error
from pawl.checks.error_anchors.templates import HOLE

_BREAK = "\0"


class Link(NamedTuple):
    message: Message
    #: The runs of words that they share. Empty when the quote matches the message.
    runs: tuple[str, ...] = ()


def find_link(quote: Quote, catalog: Catalog) -> Link | None:
    """The message that a quote other than a row is taken from, if the catalog has it."""
    candidates = catalog.candidates(_probe_for_run(" ".join(key)) for key in quote.keys)
    return best_link(quote, [message for message in candidates if _has_key(message, quote)])


def best_link(quote: Quote, messages: list[Message]) -> Link | None:
    """`find_link` among messages that each have one of the quote's keys."""
    words = prefilter.words_of(quote.text)
    best, most_shared = None, 0
    for message in messages:
        # Text that the code only tests for is most often another program's.
        if message.use is Use.COMPARED:
            continue
        runs = _shared_runs(words, message)
        if not _is_evidence(runs, message, quote.claim):
            continue
        if match(quote.text, [message]):
            best = Link(message)
            break
        # Guides trim, join and recapitalise messages, so runs of the same words are a link too.
        count = sum(map(len, runs))
        is_better = quote.claim is Claim.MARKED and count > most_shared
        if is_better and (long_runs := _runs_that_link(runs, words, message)):
            best, most_shared = Link(message, long_runs), count
    return best if best and not is_system_error(quote.text) else None


def _has_key(message: Message, quote: Quote) -> bool:
    phrases = prefilter.phrases_in(message.text)
    return any(map(phrases.issuperset, quote.keys))


def _shared_runs(words: list[str], message: Message) -> list[list[str]]:
    theirs = _words_and_breaks(message)
    blocks = SequenceMatcher(None, words, theirs, autojunk=False).get_matching_blocks()
    return [words[start : start + size] for start, _, size in blocks if size]


def _is_evidence(runs: list[list[str]], message: Message, claim: Claim) -> bool:
    """A few ordinary words, such as a command or a product's name, are in many a string."""
    shared = [word for run in runs for word in run]
    is_whole = len(shared) >= _fixed_word_count(message)
    is_trouble = speaks_of_trouble(" ".join(shared))
    if message.use is Use.ERROR:
        return is_whole or is_trouble or len(shared) >= 3
    if claim is Claim.BARE:  # Prose often gives the same advice as a program's help does.
        return is_trouble and shared[:1] == prefilter.words_of(message.text)[:1]
    may_be_command = len(shared) == 2 and message.text.islower()
    return is_trouble or len(shared) >= MANY_WORDS or (is_whole and not may_be_command)


def _runs_that_link(runs: list[list[str]], words: list[str], message: Message) -> tuple[str, ...]:
    """The runs of three words or more, when they show that the quote is of the message."""
    shared = sum(map(len, runs))
    fixed = _fixed_word_count(message)
    is_error = message.use is Use.ERROR
    shortest = 2 if is_error and shared == fixed else 3
    long_runs = [run for run in runs if len(run) >= shortest]
    long_words = [word for run in long_runs for word in run]
    if not prefilter.is_telling(long_words):
        return ()
    if len(long_words) >= MANY_WORDS and shared * 2 >= min(len(words), fixed):
        return tuple(map(" ".join, long_runs))
    # A few words in lower case are often what the code looks for in another program's error.
    may_be_pattern = not is_error and message.text.islower() and shared == fixed
    # Guides often quote a message up to its first hole or the end of its first clause.
    opening = prefilter.words_of(re.split(r"\{\}|[:.;] ", message.text)[0])
    is_whole = shared == min(len(words), fixed) or opening in long_runs
    if is_whole and not may_be_pattern and speaks_of_trouble(" ".join(words)):
        return tuple(map(" ".join, long_runs))
    return ()


def _fixed_word_count(message: Message) -> int:
    return len(prefilter.words_of(message.text))


def _words_and_breaks(message: Message) -> list[str]:
    """Its words, with a mark at each hole, since no run of them goes through one."""
    words = []
    for segment in message.text.split(HOLE):
        words += [*prefilter.words_of(segment), _BREAK]
    return words


def _probe_for_run(run: str) -> prefilter.Probe:
    return tuple((word,) for word in sorted(set(run.split()), key=len, reverse=True))


def has_match(catalog: Catalog, quote: str) -> bool:
    return bool(match(quote, catalog.candidates(prefilter.probes_for(quote))))


def has_run(catalog: Catalog, run: str) -> bool:
    for message in catalog.candidates([_probe_for_run(run)]):
        if f" {run} " in f" {' '.join(_words_and_breaks(message))}":
            return True
    return False
