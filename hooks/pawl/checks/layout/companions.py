"""Which files and folders lack the companions that a rule requires."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pawl.checks.layout.options import LayoutRule, Options
from pawl.checks.layout.templates import Match, Template
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.git.trees import links
from pawl.text.globs import Globs

_GRAM_LENGTH = 4
_PLAIN_SEARCHES = 20  # An index costs about as much as this many.


class Companion(NamedTuple):
    #: The file that needs it. For a folder, that is its first file.
    needed_by: str
    match: Match
    template: Template

    @property
    def path(self) -> str:
        """It holds wildcards if its template does."""
        return self.template.fill(self.match.values)


def missing_companions(run: Run[Options], tree: Snapshot, rule: LayoutRule) -> list[Companion]:
    if _reaches_unchanged_files(run, rule):
        paths = files_matching(run, tree, rule)
    else:
        paths = run.files(tree)
    companions = list(_companions(rule, paths))
    present = set(tree.existing(one.path for one in companions if one.template.is_literal))
    companions = [companion for companion in companions if companion.path not in present]
    if not companions:
        return []
    # What is left may be met by a folder, a link, or any file that fits a wildcard.
    everything = [*tree.paths(), *links(tree)]
    indexes = {one: PathIndex(filter(one.match, everything)) for one in rule.requires}
    return [
        companion
        for companion in companions
        if not indexes[companion.template].has(companion.template.fill_glob(companion.match.values))
    ]


def files_matching(run: Run[Options], tree: Snapshot, rule: LayoutRule) -> list[str]:
    """Every file that the rule's `each` is about, changed or not."""
    return [path for path in tree.paths() if rule.match(path) and run.in_scope(path)]


def _reaches_unchanged_files(run: Run[Options], rule: LayoutRule) -> bool:
    """Whether the change deletes a companion, or touches a folder that needs one."""
    companions = []
    for path in run.changed or ():
        match = rule.match(path)
        if match and match.subject != path:
            return True
        if any(template.match(path) for template in rule.requires):
            companions.append(path)
    return len(run.target.existing(companions)) < len(companions)


def _companions(rule: LayoutRule, paths: Sequence[str]) -> Iterator[Companion]:
    subjects = set()
    for path in paths:
        match = rule.match(path)
        if not match or match.subject in subjects:
            continue
        subjects.add(match.subject)
        companions = [Companion(path, match, template) for template in rule.requires]
        is_file = match.subject == path
        if not (is_file and any(_is_exempt(rule, companion) for companion in companions)):
            yield from companions


def _is_exempt(rule: LayoutRule, companion: Companion) -> bool:
    """A file cannot hold its companion, and `a_test.go` needs no `a_test_test.go`."""
    assert rule.each
    if companion.path.startswith(f"{companion.needed_by}/"):
        return True
    return bool(companion.template.match(companion.needed_by) and rule.each.match(companion.path))


class PathIndex:
    """Answers many globs over many paths, without trying each glob on each path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = list(paths)
        self._searches = 0

    def has(self, glob: str) -> bool:
        """Only the paths that hold the glob's rarest n-gram are tried."""
        self._searches += 1
        candidates = self._paths
        if self._searches > _PLAIN_SEARCHES:
            for literal in _literals(glob):
                for gram in _ngrams(literal):
                    candidates = min(candidates, self._paths_by_gram[gram], key=len)
        return any(map(Globs([glob]), candidates))

    @cached_property
    def _paths_by_gram(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._paths:
            for gram in _ngrams(path):
                paths[gram].append(path)
        return paths


def _ngrams(text: str) -> set[str]:
    return {text[end - _GRAM_LENGTH : end] for end in range(_GRAM_LENGTH, len(text) + 1)}


def _literals(glob: str) -> list[str]:
    """Stretches of text that every path matching the glob holds."""
    unescaped = re.sub(r"\\.", "?", glob.removeprefix("./").strip("/"))
    return re.split(r"[\[{].*[\]}]|\*+/?|\?", unescaped)
