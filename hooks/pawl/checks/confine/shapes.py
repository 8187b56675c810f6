"""Finds the copies of each rule's shape, wherever they are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pawl.checks.confine import identity
from pawl.checks.confine.options import Options
from pawl.checks.confine.source import Source
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.lines import Lines, decode
from pawl.text.paths import ending_of
from pawl.text.patterns import UserPattern

# Only a pattern that looks at spaces or line ends can be kept from matching by a comment.
_SEES_GAPS = r"\\[snZ]|\$|\(\?<?!"
_LIKELY_COMMENT = r"(?:#|//).*|/\*[^\0]{0,400}?\*/"


class Copy(NamedTuple):
    #: The number of its rule.
    rule: int
    #: The line and column of its start, then of its end.
    span: tuple[int, int, int, int]
    #: Words that recognise it in any file: those of its line, and those around it.
    words: tuple[str, str]
    #: What recognises it in its own file after an edit.
    spots: tuple[str, ...]


def copies_in(run: Run[Options], snapshot: Snapshot, paths: Iterable[str]) -> dict[str, list[Copy]]:
    """The files among `paths` that hold a shape."""

    def rules_for(path: str) -> list[int]:
        return [number for number, rule in enumerate(run.options) if rule.paths(path)]

    def read(path: str, data: bytes) -> list[tuple[Any, ...]]:
        patterns = [(n, one) for n in rules_for(path) for one in run.options[n].patterns]
        return [tuple(copy) for copy in _copies(path, decode(data), patterns)]

    found = run.read_files(
        snapshot,
        # The settings spell out the patterns, and that is no use of them.
        [path for path in paths if path != run.settings.path and rules_for(path)],
        read,
        cache_as=repr([rule.patterns for rule in run.options]),
        variant=lambda path: f"{rules_for(path)}{ending_of(path)}",
    )
    return {path: [Copy(*row) for row in rows] for path, rows in found.items() if rows}


def _copies(path: str, text: str, patterns: Sequence[tuple[int, UserPattern]]) -> Iterator[Copy]:
    if "\0" in text:
        return
    patterns = [(number, one) for number, one in patterns if _may_match(one, text, path)]
    if not patterns:
        return
    source = Source(path, text)
    code = source.without_comments()
    lines, seen = Lines(code), set()
    for number, pattern in patterns:
        for start, end in _spans(pattern, code, path):
            if (number, start) in seen:
                continue
            seen.add((number, start))
            position = lines.position(start)
            spots = identity.in_its_file(code, start, end, source.function_at(*position))
            yield Copy(
                number,
                (*position, *lines.position(end)),
                identity.anywhere(code, start, end),
                tuple(f"{pattern.text}\n{spot}" for spot in spots),
            )


def _may_match(pattern: UserPattern, text: str, path: str) -> bool:
    """Spares most files a parse. A comment can hide a match, as in `except: # why` + `pass`."""
    if pattern.matches(text, path):
        return True
    words = re.findall(r"\w{3,}", re.sub(r"\\.", " ", pattern.text))
    if not (re.search(_SEES_GAPS, pattern.text) and any(word in text for word in words)):
        return False
    lines = re.sub(_LIKELY_COMMENT, "", text).split("\n")
    return bool(pattern.matches("\n".join(map(str.rstrip, lines)), path))


def _spans(pattern: UserPattern, code: str, path: str) -> Iterator[tuple[int, int]]:
    # An empty match means something for a lookahead, and nothing for a pattern such as `x*`.
    always_matches = bool(pattern.matches("", path))
    for match in pattern.matches(code, path):
        if match[0] or not always_matches:
            shown = match[0].strip() or match[0]  # `^\s*` also takes in the blank lines above.
            start = match.start() + match[0].index(shown)
            yield start, start + len(shown)
