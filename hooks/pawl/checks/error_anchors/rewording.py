"""What a change made of the messages that it removed, however little the two are alike."""

from __future__ import annotations

from difflib import SequenceMatcher, get_close_matches

from pawl.checks.error_anchors.messages import Message, read_messages
from pawl.checks.error_anchors.options import Options
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot

_COMPARED_CHARACTERS = 200


def rewordings(run: Run[Options], base: Snapshot, path: str) -> dict[Message, list[Message]]:
    """For each message that a file lost, the few new ones that stand in its place."""
    old, new = (
        sorted(read_messages(run.quietly(), side, [path]).get(path, []), key=lambda one: one.line)
        for side in (base, run.target)
    )
    found = {}
    diff = SequenceMatcher(None, [one.text for one in old], [one.text for one in new])
    for action, first, last, new_first, new_last in diff.get_opcodes():
        if action == "replace":
            for offset, message in enumerate(old[first:last]):
                at = min(new_first + offset, new_last - 1)
                found[message] = new[max(new_first, at - 2) : min(new_last, at + 3)]
    return found


def likeliest(old: Message, new: list[Message]) -> Message:
    by_text = {message.text[:_COMPARED_CHARACTERS]: message for message in new}
    return by_text[get_close_matches(old.text[:_COMPARED_CHARACTERS], by_text, n=1, cutoff=0)[0]]
