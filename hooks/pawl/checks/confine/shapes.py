"""Finds the copies of each rule's shape, wherever they are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.job import Job
from pawl.formats.patterns import UserPattern
from pawl.formats.text import Lines, decode
from pawl.snapshots.snapshot import Snapshot

#: The rule's number, the ways to recognise the copy after a change, and its span.
Copy = tuple[int, tuple[str, str, str], int, int, int, int]

_REACH = 400  # Characters on each side of a match that can tell it from another.
_NEARBY_WORDS = 6


def copies_in(job: Job, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, list[Copy]]:
    """The files among `paths` that hold a shape."""

    def rules_for(path: str) -> list[int]:
        return [number for number, rule in enumerate(job.options) if rule["paths"](path)]

    def read(path: str, data: bytes) -> list[Copy]:
        patterns = [(n, one) for n in rules_for(path) for one in job.options[n]["patterns"]]
        return list(_copies(path, decode(data), patterns))

    found = job.scan(
        snapshot,
        # The settings spell out the patterns, and that is no use of them.
        [path for path in paths if path != job.settings.path and rules_for(path)],
        read,
        cache_as=repr([rule["patterns"] for rule in job.options]),
        variant=lambda path: f"{rules_for(path)}{path.rpartition('/')[2].rpartition('.')[2]}",
    )
    return {path: copies for path, copies in found.items() if copies}


def _copies(path: str, text: str, patterns: Sequence[tuple[int, UserPattern]]) -> Iterator[Copy]:
    if "\0" in text:
        return
    patterns = [(number, pattern) for number, pattern in patterns if pattern.matches(text, path)]
    if not patterns:
        return
    from pawl.checks.confine.comments import without_comments

    code = without_comments(path, text)
    lines, seen = Lines(code), set()
    for number, pattern in patterns:
        for start, end in _spans(pattern, code, path):
            if (number, start) not in seen:
                seen.add((number, start))
                marks = _marks(code, start, end)
                yield number, marks, *lines.position(start), *lines.position(end)


def _spans(pattern: UserPattern, code: str, path: str) -> Iterator[tuple[int, int]]:
    # An empty match means something for a lookahead, and nothing for a pattern such as `x*`.
    always_matches = bool(pattern.matches("", path))
    for match in pattern.matches(code, path):
        if match[0] or not always_matches:
            shown = match[0].strip() or match[0]  # `^\s*` also takes in the blank lines above.
            start = match.start() + match[0].index(shown)
            yield start, start + len(shown)


def _marks(code: str, start: int, end: int) -> tuple[str, str, str]:
    """Words that outlast a move (its line), re-wrapping (around it) and an edit (above it)."""
    before, after = code[max(0, start - _REACH) : start], code[end : end + _REACH]
    above, _, left = before.rpartition("\n")
    match = " ".join(_words(code[start:end]))[:_REACH] or code[start:end][:_REACH]
    return (
        " ".join((*_words(left), match, *_words(after.partition("\n")[0]))),
        " ".join((*_words(before)[-_NEARBY_WORDS:], match, *_words(after)[:_NEARBY_WORDS])),
        " ".join(_words(above)[-_NEARBY_WORDS:]),
    )


def _words(code: str) -> list[str]:
    return re.findall(r"\w+", code)
