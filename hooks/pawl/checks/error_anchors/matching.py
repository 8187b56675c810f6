"""Whether messages ground a quote: generous to values and elisions, closed to invented words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pawl.checks.error_anchors.messages import Message
from pawl.checks.error_anchors.quotes import (
    ELLIPSIS,
    SEVERITIES,
    SUFFIX,
    Quote,
    is_generic,
    is_placeholder,
    is_word,
    normalised,
    tokens_of,
)
from pawl.checks.error_anchors.templates import HOLE
from pawl.text.lines import occurrences


class _Run(NamedTuple):
    """How far a quote has been laid along a message, and what that took."""

    quote_at: int
    message_at: int
    from_start: bool
    fixed: int = 0
    #: The fixed words that are not generic, counted up to two.
    telling: int = 0
    filled: int = 0
    #: Where the last plain word that was taken for a value ends, or 0 if none was.
    guessed_to: int = 0
    skipped: bool = False
    skipped_inner_words: bool = False

    def is_evidence(self, reaches_end: bool) -> bool:
        if self.from_start and reaches_end and not (self.filled or self.skipped):
            return self.fixed > 0
        needed = 4 if self.skipped_inner_words else 2 if self.from_start else 3
        telling = 2 if self.guessed_to else 1
        return self.fixed >= needed and self.fixed > self.filled and self.telling >= telling


def grounding(quote: Quote, candidates: Callable[[], Iterable[Message]]) -> list[Message]:
    """One message that grounds the quote, or a chain of wrapped ones. Empty when none does."""
    end = len(quote.tokens)
    pending = [(start, list[Message]()) for start in quote.starts]
    seen = set(quote.starts)
    while pending:
        start, chain = pending.pop()
        if chain and not any(map(is_word, quote.tokens[start:])):
            return chain
        for message in candidates():
            if message.is_line:
                if not chain and _stands_on(quote.written(start, end), normalised(message.text)):
                    return [message]
                continue
            for stop in _stops(quote, start, tokens_of(message.text), wrapped=bool(chain)):
                if stop == end:
                    return [*chain, message]
                if stop + 1 not in seen:
                    seen.add(stop + 1)
                    pending.append((stop + 1, [*chain, message]))
    return []


def _stands_on(text: str, line: str) -> bool:
    """Whether the text is on the line, and not as part of a longer word."""
    for at in occurrences(text, line):
        before, after = line[:at][-2:], line[at + len(text) :][:1]
        joins_left = is_word(text) and before and is_word(before[-1]) and before[:-1] != "\\"
        if not (joins_left or (after and is_word(after) and is_word(text[-1]))):
            return True
    return False


def _stops(quote: Quote, start: int, message: list[str], wrapped: bool) -> Iterator[int]:
    """The places up to which the message accounts for the quote: its end, or a wrapping colon."""
    first_word = next((i for i, token in enumerate(message) if _is_content(token)), 0)
    last_word = max((i for i, token in enumerate(message) if _is_content(token)), default=0)
    beginnings = {*range(first_word + 1)}
    if message[1:2] == [":"] and message[0].lower() in SEVERITIES:
        beginnings.add(2)
    openings = beginnings if wrapped else range(len(message))
    # A fixed token can be a beginning only for a quote that begins like it.
    first = quote.tokens[start]
    pending = [
        _Run(start, at, at in beginnings)
        for at in openings
        if at in beginnings or first.startswith(message[at]) or message[at] in (HOLE, SUFFIX)
    ]
    seen = set()
    while pending:
        run = pending.pop()
        if run.quote_at == len(quote.tokens):
            if run.is_evidence(run.message_at > last_word):
                yield run.quote_at
            continue
        if run.quote_at in quote.joints and _wraps(run, message, last_word):
            words = sum(map(_is_content, quote.tokens[start : run.quote_at]))
            if words >= 2 and run.is_evidence(reaches_end=True):
                yield run.quote_at
        for following in _steps(quote, message, run):
            if following not in seen:
                seen.add(following)
                pending.append(following)


def _is_content(token: str) -> bool:
    return is_word(token) or is_placeholder(token)


def _wraps(run: _Run, message: list[str], last_word: int) -> bool:
    at = run.message_at
    return at > last_word or message[at : at + 2] == [":", HOLE]


def _steps(quote: Quote, message: list[str], run: _Run) -> Iterator[_Run]:
    """Every way to take the next token of the quote, the message, or both."""
    here, at = run.quote_at, run.message_at
    token, expected = quote.tokens[here], message[at] if at < len(message) else ""
    if token == ELLIPSIS:
        yield from _elided(quote, expected, run)
    if not expected:
        return
    if expected in (HOLE, SUFFIX):
        yield from _filled(quote, run)
    elif token == expected:
        yield _with_fixed(quote, run, 1)
    # A hole may touch a word: a plural's ending, or part of a name such as `{}_TOKEN`.
    following = message[at + 1] if at + 1 < len(message) else ""
    if following == SUFFIX and token in (expected, f"{expected}s"):
        yield _with_fixed(quote, run, 2)
    if (following == HOLE and expected[-1] == "_" and token.startswith(expected)) or (
        expected == HOLE and following[:1] == "_" and token.endswith(following)
    ):
        yield _with_fixed(quote, run._replace(filled=run.filled + 1), 2)


def _with_fixed(quote: Quote, run: _Run, taken: int) -> _Run:
    here = run.quote_at
    token = quote.tokens[here]
    # `E404` is two tokens, so that a hole can stand for the number, but it is one word.
    continues = quote.touches[here] and token.isascii() and is_word(quote.tokens[here - 1])
    counts = is_word(token) and not (continues and run.fixed)
    return run._replace(
        quote_at=here + 1,
        message_at=run.message_at + taken,
        fixed=run.fixed + counts,
        telling=min(2, run.telling + (counts and not is_generic(token))),
    )


def _elided(quote: Quote, expected: str, run: _Run) -> Iterator[_Run]:
    yield run._replace(quote_at=run.quote_at + 1)
    if expected == HOLE:
        yield run._replace(message_at=run.message_at + 1)
    elif expected:
        loses_word = is_word(expected)
        goes_on = any(map(is_word, quote.tokens[run.quote_at :]))
        yield run._replace(
            message_at=run.message_at + 1,
            from_start=run.from_start and not (loses_word and goes_on and not run.fixed),
            skipped=run.skipped or loses_word,
            skipped_inner_words=run.skipped_inner_words
            or (loses_word and goes_on and run.fixed > 0),
        )


def _filled(quote: Quote, run: _Run) -> Iterator[_Run]:
    here = run.quote_at
    run = run._replace(message_at=run.message_at + 1)
    for end in {here + 1, *quote.value_ends(here)}:
        content = [token for token in quote.tokens[here:end] if token not in ('"', "'", "`")]
        if len(content) == 1 and (is_placeholder(content[0]) or content[0] == ELLIPSIS):
            yield run._replace(quote_at=end)
    for end in quote.value_ends(here):
        yield run._replace(quote_at=end, filled=run.filled + 1)
    follows_guess = run.guessed_to == here > 0
    if here in quote.plain and quote.may_be_a_value(here) and not follows_guess:
        yield run._replace(quote_at=here + 1, filled=run.filled + 1, guessed_to=here + 1)
