"""Answers many globs over many paths, without trying each glob on each path."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from pawl.text.globs import Globs

_CLUE_LENGTH = 4
_PLAIN_SEARCHES = 20  # An index costs about as much as this many.


class PathIndex:
    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = list(paths)
        self._searches = 0

    def finds(self, glob: str) -> bool:
        """Only the paths that hold the glob's rarest clue are tried."""
        self._searches += 1
        candidates = self._paths
        if self._searches > _PLAIN_SEARCHES:
            groups = [self._holders[clue] for run in _plain_runs(glob) for clue in _clues(run)]
            candidates = min(groups, key=len, default=candidates)
        return any(map(Globs([glob]), candidates))

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for path in self._paths:
            for clue in _clues(path):
                holders[clue].append(path)
        return holders


def _clues(text: str) -> set[str]:
    return {text[end - _CLUE_LENGTH : end] for end in range(_CLUE_LENGTH, len(text) + 1)}


def _plain_runs(glob: str) -> list[str]:
    """Stretches of text that every path matching the glob holds."""
    unescaped = re.sub(r"\\.", "?", glob.removeprefix("./").strip("/"))
    return re.split(r"[\[{].*[\]}]|\*+/?|\?", unescaped)
