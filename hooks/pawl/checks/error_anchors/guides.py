"""The quotes in a snapshot's guides, read once for each content."""

from __future__ import annotations

import pickle
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import (
    GUIDE_ENDINGS,
    TITLE_WORDS,
    TROUBLESHOOTING,
    has_guide_name,
    is_guide_title,
    is_selected,
    may_be_guide,
)
from pawl.checks.error_anchors.prefilter import Key, Probe
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.history import is_history
from pawl.text.lines import decode
from pawl.text.paths import ending_of

ANCHOR_KEY = "error_anchor"
_HEADING = r"\n[ \t>*-]*+(?:#++|=++|title:)[ \t](.{1,200})"
_TITLE_MARKUP = r"\]\(.*?\)|<.*?>"
_UNDERLINE = r"""\n[ \t>]*+[-=~^"'*+#`_.:]++[ \t]*+(?=\n|\Z)"""


class Claim(Enum):
    """How plainly a guide offers a text as a message."""

    ROW = auto()  # It must be in the source.
    MARKED = auto()  # It is set off as output or as an error, so a part of a message is enough.
    BARE = auto()  # It is a short heading, item or sentence, which may happen to be an error.


class Quote(NamedTuple):
    #: Empty for an empty cell of an error column.
    text: str
    claim: Claim
    line: int
    column: int
    #: 0 when it ends on another line.
    end_column: int
    #: For an empty cell, the other cells of its row, by which it is known after a change.
    neighbours: tuple[str, ...] = ()
    #: What the prefilter looks for in a diff. Only a row has probes.
    probes: tuple[Probe, ...] = ()
    keys: tuple[Key, ...] = ()


class QuoteIndex:
    """Quotes, by the first phrases of their keys.

    Most commits load every guide's index from the cache and need none of its quotes. So it holds
    only strings, which load several times as fast, and unpacks the quotes when one is asked for.
    """

    def __init__(self, quotes: list[Quote]) -> None:
        self._packed = pickle.dumps(quotes)
        lines = defaultdict[str, list[str]](list)
        for number, quote in enumerate(quotes):
            for first, *others in quote.keys:
                lines[first].append("\t".join([str(number), *others]))
        #: A line for each key: the number of its quote and its other phrases, between tabs.
        self._keys = {first: "\n".join(own) for first, own in lines.items()}

    @cached_property
    def _quotes(self) -> list[Quote]:
        quotes: list[Quote] = pickle.loads(self._packed)
        return quotes

    def __iter__(self) -> Iterator[Quote]:
        return iter(self._quotes)

    def with_key_in(self, phrases: set[str]) -> set[Quote]:
        found = set()
        for first in self._keys.keys() & phrases:
            for line in self._keys[first].splitlines():
                number, *others = line.split("\t")
                if phrases.issuperset(others):
                    found.add(self._quotes[int(number)])
        return found


def read_guides(
    run: Run[Options], snapshot: Snapshot, paths: Iterable[str]
) -> dict[str, QuoteIndex]:
    """The quotes of each guide among `paths`."""
    candidates = snapshot.existing(path for path in paths if may_be_guide(run, path))
    if not candidates:
        return {}

    def read(path: str, data: bytes) -> QuoteIndex | None:
        quotes = quotes_in(run, path, decode(data))
        return None if quotes is None else QuoteIndex(quotes)

    def variant(path: str) -> str:
        return f" {is_selected(run, path)} {path!a}"

    options = run.options
    cache_name = f"quotes {options.columns} {options.strict} {run.settings.task_globs}"
    scan = run.scan(snapshot, candidates, read, cache_as=cache_name, variant=variant)
    for path, reason in scan.failures.items():
        if _may_matter(run, snapshot, path):
            run.cannot_check(snapshot, reason)
    return {path: quotes for path, quotes in scan.results.items() if quotes is not None}


def quotes_in(run: Run[Options], path: str, text: str) -> list[Quote] | None:
    """None when the file is no guide, and has no section that is one."""
    is_whole = _is_whole_guide(run, path)
    ending = ending_of(path)
    if ending == "json" and f'"{ANCHOR_KEY}"' not in text:
        return None
    if not ending and text.startswith("#!"):
        return None
    if not (is_whole or _may_have_guide_title(text)) or _is_record(run, path):
        return None
    if "\0" in text and path.lower().endswith(GUIDE_ENDINGS):
        raise CannotCheck(f"{path} holds NUL bytes; save it as UTF-8 text")
    if "\0" in text or ending in ("html", "htm", "xml"):
        raise CannotCheck(
            "error-anchors reads Markdown, MDX, reStructuredText, AsciiDoc, JSON and plain text;"
            " name the file that this one is made from"
        )
    from pawl.checks.error_anchors.quotes import document_quotes, json_rows

    if ending == "json":
        return json_rows(path, text)
    return document_quotes(path, text.encode(), is_whole, run.options)


def _is_whole_guide(run: Run[Options], path: str) -> bool:
    return bool(is_selected(run, path)) or has_guide_name(path)


def _is_record(run: Run[Options], path: str) -> bool:
    """A changelog keeps the errors of the past, and a plan lists ones that do not exist yet."""
    if is_selected(run, path) or TROUBLESHOOTING in path.lower():
        return False
    return is_history(path) or run.settings.task_globs(path)


def _may_have_guide_title(text: str) -> bool:
    """The prefilter that spares most documents the parser."""
    text = f"\n{text}"
    titles = re.findall(_HEADING, text)
    for underline in re.finditer(_UNDERLINE, text):
        line_start = text.rfind("\n", 0, underline.start())
        titles.append(text[line_start : underline.start()][:200])
    return any(is_guide_title(re.sub(_TITLE_MARKUP, "", title)) for title in titles)


def _may_matter(run: Run[Options], snapshot: Snapshot, path: str) -> bool:
    """Whether a file that cannot be read may be a guide."""
    if ending_of(path) == "json":
        words = [ANCHOR_KEY]
    elif _is_whole_guide(run, path):
        return True
    else:
        words = [f"# {word}" for word in TITLE_WORDS] + [TROUBLESHOOTING]
    return snapshot.may_hold(path, words)
