"""Finds the copies of each rule's shape, wherever they are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pawl.checks.confine import prefilter
from pawl.checks.confine.options import CODE, COMMENTS, STRINGS, ConfineRule, Options
from pawl.checks.confine.source import SourceFile, comment_markers, ending_for, source_file
from pawl.core.rules import is_binary, text_unless_binary
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.lines import Lines, decode
from pawl.text.patterns import UserPattern

_REACH = 300  # Characters on each side of a match that can tell it from another.
_NEARBY_WORDS = 6
_INSIDE_A_WAIVER = re.compile(r"(?i)pawl\s*:\s*allow\s[^()\n]*(?:\([^)\n]*)?\Z")

# The parts of a pattern that name what must not be there, and the notes in a verbose one.
_NEGATION = r"\[\^[^]]*\]|\(\?<?![^)]*\)"
_VERBOSE_NOTE = r"(?<!\\)#.*"
# A marker opens the pattern or a group, or follows a gap. The "//" of "https://" does not.
_BEFORE_A_MARKER = r"(?:^|[(|^)[]|\(\?(?:\w*:|<=)|(?:\\s|[. ]|\\t\])[*+?]*)"
# Nor is the "#" of a colour or a ticket number a marker.
_A_NUMBER = r"[(?:]*(?:\\d|\[[^]]*(?:0-9|\\d)|[\da-fA-F]{3,}\b)"


class Copy(NamedTuple):
    #: The index of its rule, and the text of the pattern that matched.
    rule: int
    pattern: str
    #: The line and column of its start, then of its end.
    span: tuple[int, int, int, int]
    function: str | None
    #: The words around it, from the lines above to the lines below. They outlast formatting.
    above: tuple[str, ...]
    before: tuple[str, ...]
    matched: tuple[str, ...]
    after: tuple[str, ...]
    below: tuple[str, ...]

    @property
    def line(self) -> str:
        return " ".join(self.before + self.matched + self.after)

    @property
    def phrase(self) -> str:
        """It and the nearest words, on whichever lines they are."""
        leading = (self.above + self.before)[-_NEARBY_WORDS:]
        trailing = (self.after + self.below)[:_NEARBY_WORDS]
        return " ".join(leading + self.matched + trailing)


def copies_in(run: Run[Options], tree: Snapshot, paths: Iterable[str]) -> dict[str, list[Copy]]:
    """The files among `paths` that hold a shape."""

    def read(path: str, data: bytes) -> list[Copy]:
        text = decode(data)
        if is_binary(text):
            return []
        source = source_file(path, text)
        copies = []
        for index in rules_reading(run, path):
            copies += _copies_of(index, run.options[index], path, source)
        return copies

    results, failures = run.scan(
        tree,
        [path for path in paths if rules_reading(run, path)],
        read,
        cache_as=repr([(rule.patterns, rule.in_) for rule in run.options]),
        variant=lambda path: f"{rules_reading(run, path)}{ending_for(path)}",
        prefilter=_telling_words(run.options),
    )
    for path, reason in failures.items():
        if not _is_binary_file(tree, path):
            run.cannot_check(tree, reason)
    return {path: copies for path, copies in results.items() if copies}


def places_matched(run: Run[Options], index: int) -> set[str]:
    """Where a rule's patterns match in the target, whether or not the rule looks there."""

    def read(path: str, data: bytes) -> set[str]:
        text = decode(data)
        if is_binary(text):
            return set()
        source = source_file(path, text)
        places = set()
        for pattern in run.options[index].patterns:
            places |= {source.place_at(start) for start, _ in _spans(pattern, text, path)}
        return places

    paths = [path for path in run.files(run.target) if index in rules_reading(run, path)]
    return set[str]().union(*run.scan(run.target, paths, read).results.values())


def rules_reading(run: Run[Options], path: str) -> list[int]:
    """The index of each rule that reads the file."""
    if path == run.settings.path:  # It spells out the patterns, and that is no use of them.
        return []
    return [index for index, rule in enumerate(run.options) if rule.reads(path)]


def _telling_words(rules: Sequence[ConfineRule]) -> set[str] | None:
    """Words of which a file must hold one to hold a copy. None when there are no such words."""
    words = set[str]()
    for rule in rules:
        for pattern in rule.patterns:
            needed = prefilter.needed_words(pattern.text)
            if not needed:
                return None
            words |= needed[0]
    return words


def _is_binary_file(tree: Snapshot, path: str) -> bool:
    try:
        return text_unless_binary(tree, path) is None
    except CannotCheck:
        return False


# One file


def _copies_of(index: int, rule: ConfineRule, path: str, source: SourceFile) -> list[Copy]:
    by_position: dict[tuple[int, int], Copy] = {}  # Two patterns may match the same copy.
    for pattern in rule.patterns:
        if not prefilter.may_match(pattern, source.text, path):
            continue
        places = rule.in_ or _default_places(pattern.text, *comment_markers(source.language))
        # Without its comments, the text shows a shape that a comment stands in the middle of.
        texts = [source.without_comments]
        if COMMENTS in places:
            texts.append(source.text)
        for text in texts:
            for copy, place in _matches(index, pattern, path, source, text):
                if place in places:
                    by_position.setdefault(copy.span[:2], copy)
    return list(by_position.values())


@cache
def _default_places(pattern: str, *markers: str) -> tuple[str, ...]:
    """A pattern that spells a comment's marker is about comments. It may start in the code."""
    spelled = re.sub(_NEGATION, "", pattern)
    if re.match(r"\(\?\w*x", pattern):
        spelled = re.sub(_VERBOSE_NOTE, "", spelled)
    for marker in markers:
        escaped_or_not = "".join(rf"\\?{re.escape(character)}" for character in marker)
        if re.search(f"{_BEFORE_A_MARKER}{escaped_or_not}(?!{_A_NUMBER})", spelled):
            return CODE, COMMENTS
    return CODE, STRINGS


def _matches(
    index: int, pattern: UserPattern, path: str, source: SourceFile, text: str
) -> Iterator[tuple[Copy, str]]:
    """Each match in `text`, which has the source's lines and columns, and where it starts."""
    lines = Lines(text)
    source_lines = Lines(source.text)
    for start, end in _spans(pattern, text, path):
        leading = text[max(0, start - _REACH) : start]
        if _INSIDE_A_WAIVER.search(leading):  # A waiver may name the thing that it is about.
            continue
        above, _, before = leading.rpartition("\n")
        after, _, below = text[end : end + _REACH].partition("\n")
        matched = text[start:end][:_REACH]
        line, column = lines.position(start)
        offset = source_lines.offset(line) + column - 1
        copy = Copy(
            index,
            pattern.text,
            (line, column, *lines.position(end)),
            source.function_at(offset),
            above=_words(above)[-_NEARBY_WORDS:],
            before=_words(before),
            matched=_words(matched) or (matched,),
            after=_words(after),
            below=_words(below)[:_NEARBY_WORDS],
        )
        yield copy, source.place_at(offset)


def _spans(pattern: UserPattern, text: str, path: str) -> Iterator[tuple[int, int]]:
    # An empty match means something for a lookahead, and nothing for a pattern such as `x*`.
    matches_anything = pattern.is_in("", path)
    for match in pattern.matches(text, path):
        if match[0] or not matches_anything:
            shown = match[0].strip() or match[0]  # `^\s*` also takes in the blank lines above.
            start = match.start() + match[0].index(shown)
            yield start, start + len(shown)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text))
