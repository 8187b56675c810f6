"""The messages that a change removes, what took the place of each, and the quote that fits that."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from pawl.checks.error_anchors.changes import affected
from pawl.checks.error_anchors.matching import Catalog, match
from pawl.checks.error_anchors.messages import Message, Use, base_messages, read_messages
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.runtime import readings
from pawl.checks.error_anchors.templates import HOLE
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot, Sources

_NEIGHBOURS = 3
_COMPARED_CHARACTERS = 200
_MOST_COMPARED = 500
_JOINING = " {}:.,;"
_PLAINLY_ALIKE = 0.6


class Successor(NamedTuple):
    message: Message
    #: It is not only the likeliest: the wording or the code around it leaves no doubt.
    is_plain: bool


class Removed:
    """The messages that the affected sources had in a base, and have lost."""

    def __init__(self, run: Run[Options]) -> None:
        sources = run.shared(affected).sources
        self._target = run.target
        self._now = read_messages(run, run.target, sources).results
        self._origins: dict[Message, tuple[Snapshot, list[Message]]] = {}
        for base in run.bases:
            for path, before in base_messages(run, base, sources).items():
                kept = {(message.text, message.use) for message in self._now.get(path, ())}
                for message in before:
                    if (message.text, message.use) not in kept:
                        self._origins[message] = (base, before)
        self.catalog = Catalog(self._origins)

    def is_now_assembled(self, old: Message) -> bool:
        """Whether the change only made some of the message's words into a string of their own."""
        now = [message for messages in self._now.values() for message in messages]
        strings = {message.text.strip(_JOINING) for message in now}
        for message in _same_form(now, old):
            parts = _parts_outside(message.text, old.text)
            if parts and strings.issuperset(parts):
                return True
        return False

    def successor(self, old: Message) -> Successor | None:
        """The new message that stands where the old one did, however little they are alike."""
        base, before = self._origins[old]
        before = _same_form(before, old)
        after = _same_form(self._now.get(old.path, []), old)
        old_texts = {message.text for message in before}
        candidates = [one for one in _in_place_of(old, before, after) if one.text not in old_texts]
        if not candidates:  # It may have moved as well.
            new = [message for message in after if message.text not in old_texts][:_MOST_COMPARED]
            candidates = [one for one in new if _resemblance(old, one) >= _PLAINLY_ALIKE]
        if not candidates:
            return None
        best = max(candidates, key=lambda message: _resemblance(old, message))
        alike = [one for one in candidates if _resemblance(old, one) >= _PLAINLY_ALIKE]
        if len(alike) == 1:
            return Successor(best, is_plain=True)
        old_code = _code_before(Sources(base), old)
        new_sources = Sources(self._target)
        in_same_code = [one for one in candidates if _code_before(new_sources, one) == old_code]
        if len(in_same_code) == 1:
            return Successor(in_same_code[0], is_plain=True)
        return Successor(best, is_plain=False)


def _parts_outside(template: str, text: str) -> list[str]:
    """The words of the text that stand before, after or in the holes of the template."""
    if len(template.replace(HOLE, " ").split()) < 2:
        return []
    parts = []
    for fixed in filter(None, template.split(HOLE)):
        before, found, text = text.partition(fixed)
        if not found:
            return []
        parts.append(before)
    stripped = [part.strip(_JOINING) for part in [*parts, text]]
    return [part for part in stripped if part]


def _same_form(messages: list[Message], model: Message) -> list[Message]:
    """Whole lines, names or strings: whichever the model is."""
    apart = (Use.LINE, Use.NAME)
    if model.use in apart:
        return [message for message in messages if message.use is model.use]
    return [message for message in messages if message.use not in apart]


def _in_place_of(old: Message, before: list[Message], after: list[Message]) -> list[Message]:
    """The few messages that a diff of the two lists puts at about the old one's place."""
    index = before.index(old)
    diff = SequenceMatcher(None, [one.text for one in before], [one.text for one in after])
    for action, start, end, new_start, new_end in diff.get_opcodes():
        if action == "replace" and start <= index < end:
            place = min(new_start + index - start, new_end - 1)
            first = max(new_start, place - _NEIGHBOURS)
            return after[first : min(new_end, place + _NEIGHBOURS + 1)]
    return []


def _resemblance(old: Message, new: Message) -> float:
    old_words, new_words = (one.text[:_COMPARED_CHARACTERS].lower().split() for one in (old, new))
    return SequenceMatcher(None, old_words, new_words).ratio()


def _code_before(sources: Sources, message: Message) -> list[str]:
    """The message's line and the one above, each up to its first string."""
    lines = [sources.line(message.path, number) for number in (message.line - 1, message.line)]
    return [re.split(r"""(?:\b[fr])?["'`]""", line, maxsplit=1)[0].strip() for line in lines]


# A quote with the change that was made to its message. Values stay where they surely can.


def with_words_swapped(quote: str, old: str, new: str) -> str | None:
    """When the words that differ stand together in the quote, once, with no hole among them."""
    old_words, new_words = old.split(), new.split()
    same_start = _common_start(old_words, new_words)
    same_end = _common_start(old_words[same_start:][::-1], new_words[same_start:][::-1])
    if same_start + same_end == len(old_words):  # Words were only added, so one more is needed.
        if same_start and HOLE not in old_words[same_start - 1]:
            same_start -= 1
        else:
            same_end -= 1
    removed = " ".join(old_words[same_start : len(old_words) - same_end])
    added = " ".join(new_words[same_start : len(new_words) - same_end])
    swapped, count = re.subn(rf"(?<!\w){re.escape(removed)}(?!\w)", lambda _: added, quote)
    return " ".join(swapped.split()) if count == 1 and HOLE not in removed + added else None


def _common_start(left: list[str], right: list[str]) -> int:
    count = 0
    while count < min(len(left), len(right)) and left[count] == right[count]:
        count += 1
    return count


def with_message_swapped(quote: str, old: str, new: str) -> str | None:
    """Keeps what a runtime put before the message, and the value of an only hole."""
    old_message = [Message(old, 0, Use.OTHER)]
    cores = [text for text, _ in readings(quote) if text in quote and match(text, old_message)]
    if not cores or len(new) > _COMPARED_CHARACTERS:
        return None
    core = cores[-1]
    if old.partition(" ")[0].endswith(":") and cores[0].startswith(old.partition(" ")[0]):
        core = cores[0]  # The prefix is the message's own.
    value = "..."
    if old.count(HOLE) == new.count(HOLE) == 1:
        before, after = map(re.escape, old.split(HOLE))
        if filled := re.fullmatch(f"{before}(.+){after}", core):
            value = filled[1]
    swapped = quote.replace(core, new.replace(HOLE, value), 1)
    return swapped if match(swapped, [Message(new, 0, Use.OTHER)]) else None
