"""Whether messages match a quote: generous to values and ellipses, closed to invented words."""

from __future__ import annotations

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.checks.error_anchors import prefilter
from pawl.checks.error_anchors.messages import Message, Use
from pawl.checks.error_anchors.runtime import is_system_error, normalised, readings
from pawl.checks.error_anchors.templates import HOLE, MAX_QUOTE_LENGTH
from pawl.checks.error_anchors.tokens import (
    ELLIPSIS,
    QUOTATION_MARKS,
    SUFFIX,
    QuoteTokens,
    is_content,
    is_placeholder,
    is_word,
    message_tokens,
    with_own_placeholders_as_holes,
)
from pawl.errors import CannotCheck
from pawl.text.escape import shortened
from pawl.text.lines import occurrences

# For one message. Many ellipses against many holes multiply the ways to lay one along the other.
_MAX_STEPS = 150_000
_SEVERITIES = ("error", "fatal", "panic", "warning")
# No rule asks for more fixed words than this.
_ENOUGH_FIXED_WORDS = 4


class Catalog:
    """Messages, indexed by word so that a quote is tried against few of them."""

    def __init__(self, messages: Iterable[Message] = ()) -> None:
        self._by_text = defaultdict[str, dict[Use, Message]](dict)
        self._by_word = defaultdict[str, list[Message]](list)
        self.add(messages)

    def add(self, messages: Iterable[Message]) -> None:
        for message in messages:
            if message.use not in self._by_text[message.text]:
                self._by_text[message.text][message.use] = message
                for word in set(_index_words(message.text)):
                    self._by_word[word].append(message)

    def with_word(self, word: str) -> list[Message]:
        """The messages that hold it, and some that hold only the longest run of its letters."""
        longest = max(_index_words(word), key=len, default="")
        return self._by_word.get(longest, [])

    def candidates(
        self,
        probes: Iterable[prefilter.Probe],
        test: Callable[[prefilter.Probe, str], bool] = prefilter.holds,
    ) -> list[Message]:
        """The messages that fit any of the probes."""
        found: dict[Message, None] = {}
        for probe in probes:
            for word in probe[0]:
                for message in self.with_word(word):
                    # A probe may ask for the quotation mark that opens a literal.
                    if test(probe, '"' + normalised(message.text).lower()):
                        found[message] = None
        return list(found)

    def match(self, quote: str, uses: Collection[Use] = tuple(Use)) -> list[Message]:
        """One message that matches the quote, or a chain of wrapped ones. Empty when none does."""
        if len(quote) > MAX_QUOTE_LENGTH:
            return []
        verbatim = [one for one in self._by_text.get(quote, {}).values() if one.use in uses]
        if chain := match(quote, verbatim, self.has_name):
            return chain  # Thousands of others may differ from it only by a number.
        candidates = self.candidates(prefilter.probes_for(quote))
        return match(quote, [one for one in candidates if one.use in uses], self.has_name)

    def has_name(self, name: str) -> bool:
        """Whether a class, a constant or a string is this one word."""
        for message in self.with_word(name):
            words = re.findall(r"[\w-]+", message.text)
            is_wrapper = message.text.startswith(f"{name}: ")
            if (words == [name] and not is_wrapper) or (message.use is Use.LINE and name in words):
                return True
        return False


def _index_words(text: str) -> list[str]:
    text = prefilter.spaced(normalised(text).lower())
    if "\\" in text:  # A line that is not parsed still holds its escapes.
        text += re.sub(r"\\[nrt]", " ", f" {text}")
    return [prefilter.stem(word) for word in re.findall(r"[^\W\d_]+|\d+", text)]


def match(
    quote: str, messages: Sequence[Message], is_name: Callable[[str], bool] = lambda name: True
) -> list[Message]:
    """`Catalog.match` among the given messages. `is_name` judges a word that is put before one."""
    if not messages:
        return []
    for text, names in readings(quote):
        if all(map(is_name, names)) and (chain := _Matcher(text).chain(messages)):
            return chain
    return []


class _State(NamedTuple):
    """How far a quote has been laid along a message, and what that took."""

    quote_at: int
    message_at: int
    from_start: bool
    #: The message's own words that were matched, and those of them that are not generic.
    fixed_words: int = 0
    telling_words: int = 0
    has_value: bool = False
    #: Whether a plain word was taken for a value, and whether that was the last token taken.
    has_guessed: bool = False
    just_guessed: bool = False
    #: Whether that word was the quote's first or last, where an invented one is likeliest.
    has_guessed_edge: bool = False
    #: Whether an ellipsis skipped words, and whether it did so between two that were matched.
    has_skipped: bool = False
    has_gap: bool = False
    #: Values less fixed words. It comes last, so that of two equal states the better sorts first.
    value_surplus: int = 0

    @property
    def is_whole_so_far(self) -> bool:
        return self.from_start and not self.has_skipped

    def is_enough(self, reaches_end: bool) -> bool:
        """Whether what was matched identifies the message."""
        if self.is_whole_so_far and reaches_end and not self.has_value:
            return self.fixed_words > 0
        if self.has_guessed_edge and not reaches_end:
            return False
        needed = 2 if self.from_start else 3
        if self.has_gap or self.has_guessed_edge:
            needed = _ENOUGH_FIXED_WORDS
        telling_needed = 2 if self.has_guessed else 1
        is_mostly_fixed = self.value_surplus < 0
        return (
            is_mostly_fixed and self.fixed_words >= needed and self.telling_words >= telling_needed
        )


class _Matcher:
    """Lays one reading of a quote along messages."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._quote = QuoteTokens(text)

    def chain(self, messages: Sequence[Message]) -> list[Message]:
        end = len(self._quote.tokens)
        pending: list[tuple[int, list[Message]]] = [(0, [])]
        tried = {0}
        while pending:
            start, chain = pending.pop()
            if chain and start > self._quote.last_word:
                return chain
            for message in messages:
                for stop in self._stops(start, message):
                    if stop == end:
                        return [*chain, message]
                    if stop + 1 not in tried:
                        tried.add(stop + 1)
                        pending.append((stop + 1, [*chain, message]))
            if chain and is_system_error(self._quote.text_from(start)):
                return chain
        return []

    def _stops(self, start: int, message: Message) -> Iterator[int]:
        """How far from `start` the message accounts for the quote: to its end, or to a colon."""
        if message.use is Use.LINE:
            if start == 0 and _stands_on(self._text, normalised(message.text)):
                yield len(self._quote.tokens)
            return
        for text in dict.fromkeys([message.text, with_own_placeholders_as_holes(message.text)]):
            yield from self._stops_in(start, message_tokens(text))

    def _stops_in(self, start: int, message: list[str]) -> Iterator[int]:
        content = [index for index, token in enumerate(message) if is_content(token)] or [0]
        # Every step moves on in the quote or the message, so states leave the heap in order.
        pending = self._first_states(start, message, content[0])
        seen = set()
        steps_left = _MAX_STEPS + 10 * len(message)
        while pending:
            steps_left -= 1
            if steps_left < 0:
                raise CannotCheck(
                    f'the quote "{shortened(self._text, 60)}" fits a message in too many ways to'
                    " try; shorten it, or write out some of its ellipses"
                )
            state = heapq.heappop(pending)
            if state[:-1] in seen:
                continue
            seen.add(state[:-1])
            if state.quote_at == len(self._quote.tokens):
                if state.is_enough(reaches_end=state.message_at > content[-1]):
                    yield state.quote_at
                continue
            if state.quote_at in self._quote.wrapping_colons:
                yield from self._stops_at_colon(start, state, message, content[-1])
            for following in self._next_states(state, message):
                if following.is_whole_so_far or not following.has_guessed_edge:
                    heapq.heappush(pending, following)

    def _first_states(self, start: int, message: list[str], first_word: int) -> list[_State]:
        beginnings = set(range(first_word + 1))
        if message[1:2] == [":"] and message[0].lower() in _SEVERITIES:
            beginnings.add(2)
        states = []
        first_token = self._quote.tokens[start]
        for index, token in enumerate(message):
            # A wrapped error starts at its beginning. A whole quote may start anywhere.
            may_start_here = first_token.startswith(token) or token in (HOLE, SUFFIX)
            if index in beginnings or (start == 0 and may_start_here):
                states.append(_State(start, index, from_start=index in beginnings))
        return states

    def _stops_at_colon(
        self, start: int, state: _State, message: list[str], last_word: int
    ) -> Iterator[int]:
        at_cause = message[state.message_at : state.message_at + 2] == [":", HOLE]
        is_whole = state.is_whole_so_far and state.message_at + 1 == last_word
        if at_cause and is_whole and state.fixed_words >= _ENOUGH_FIXED_WORDS:
            yield len(self._quote.tokens)  # The message is beyond doubt, so its cause may be any.
        if at_cause or state.message_at > last_word:
            words = sum(map(is_content, self._quote.tokens[start : state.quote_at]))
            if words >= 2 and state.is_enough(reaches_end=True):
                yield state.quote_at

    def _next_states(self, state: _State, message: list[str]) -> Iterator[_State]:
        """Every way to take the next token of the quote, of the message, or of both."""
        token = self._quote.tokens[state.quote_at]
        expected, following = [*message[state.message_at : state.message_at + 2], "", ""][:2]
        if token == ELLIPSIS:
            yield from self._after_ellipsis(state, expected)
        if expected in (HOLE, SUFFIX):
            yield from self._after_value(state)
        elif token == expected:
            yield self._after_fixed(state, 1)
        # A hole may touch a word: a plural's ending, or part of a name such as `{}_TOKEN`.
        if following == SUFFIX and token in (expected, f"{expected}s"):
            yield self._after_fixed(state, 2)
        starts_name = following == HOLE and expected.endswith("_") and token.startswith(expected)
        ends_name = expected == HOLE and following.startswith("_") and token.endswith(following)
        if starts_name or ends_name:
            yield self._after_fixed(_with_value(state), 2)

    def _after_fixed(self, state: _State, message_tokens_taken: int) -> _State:
        here = state.quote_at
        token = self._quote.tokens[here]
        # `E404` is two tokens, so that a hole can stand for the number, but it is one word.
        after_word = self._quote.touches[here] and is_word(self._quote.tokens[here - 1])
        continues_word = after_word and token.isascii() and state.fixed_words > 0
        is_new_word = is_word(token) and not continues_word
        is_telling = is_new_word and token.lower() not in prefilter.GENERIC
        return state._replace(
            quote_at=here + 1,
            message_at=state.message_at + message_tokens_taken,
            fixed_words=min(_ENOUGH_FIXED_WORDS, state.fixed_words + is_new_word),
            telling_words=min(2, state.telling_words + is_telling),
            just_guessed=False,
            value_surplus=state.value_surplus - is_new_word,
        )

    def _after_ellipsis(self, state: _State, expected: str) -> Iterator[_State]:
        yield state._replace(quote_at=state.quote_at + 1, just_guessed=False)
        if not expected:
            return
        state = state._replace(message_at=state.message_at + 1)
        if not is_word(expected):
            yield state
        elif state.quote_at > self._quote.last_word:
            yield state._replace(has_skipped=True)
        elif state.fixed_words:
            yield state._replace(has_skipped=True, has_gap=True)
        else:
            yield state._replace(has_skipped=True, from_start=False)

    def _after_value(self, state: _State) -> Iterator[_State]:
        here = state.quote_at
        may_guess = not state.just_guessed and self._quote.is_plain_word(here)
        state = state._replace(message_at=state.message_at + 1, just_guessed=False)
        value_ends = self._quote.value_ends(here)
        for end in {here + 1, *value_ends}:
            if end - here <= 3 and _is_stand_in(self._quote.tokens[here:end]):
                yield state._replace(quote_at=end)
        state = _with_value(state)
        for end in value_ends:
            yield state._replace(quote_at=end)
        if may_guess:
            if self._quote.is_at_edge(here):
                state = state._replace(has_guessed_edge=True)
            yield state._replace(quote_at=here + 1, has_guessed=True, just_guessed=True)


def _with_value(state: _State) -> _State:
    return state._replace(has_value=True, value_surplus=state.value_surplus + 1)


def _is_stand_in(tokens: list[str]) -> bool:
    """Whether they are a placeholder or an ellipsis, perhaps in quotation marks."""
    inner = [token for token in tokens if token not in QUOTATION_MARKS]
    return len(inner) == 1 and (is_placeholder(inner[0]) or inner[0] == ELLIPSIS)


def _stands_on(text: str, line: str) -> bool:
    """Whether the text is on the line, and not as part of a longer word."""
    for start in occurrences(text, line):
        before = line[max(0, start - 2) : start]
        after = line[start + len(text) : start + len(text) + 1]
        joins_left = is_word(text) and before and is_word(before[-1]) and before[:-1] != "\\"
        joins_right = is_word(text[-1]) and after and is_word(after)
        if not (joins_left or joins_right):
            return True
    return False
