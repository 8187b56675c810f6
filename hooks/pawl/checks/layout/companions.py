"""Which files and folders lack the companions that a rule requires."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pawl.checks.layout.options import LayoutRule, Options
from pawl.checks.layout.path_index import PathIndex
from pawl.checks.layout.templates import Template
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.git.trees import links


class Need(NamedTuple):
    #: What `each` named, and the file that stands for it: itself, or a folder's first.
    owner: str
    path: str
    template: Template
    values: Mapping[str, str]

    @property
    def companion(self) -> str:
        return self.template.fill(self.values)

    @property
    def glob(self) -> str:
        return self.template.fill(self.values, as_glob=True)


def unmet_needs(run: Run[Options], snapshot: Snapshot, rule: LayoutRule) -> list[Need]:
    needs = list(_needs(rule, _candidates(run, snapshot, rule)))
    present = set(snapshot.existing(need.companion for need in needs if need.template.is_literal))
    needs = [need for need in needs if need.companion not in present]
    if not needs:
        return []
    # What is left may be met by a folder, a link, or any file that fits a wildcard.
    paths = [*snapshot.paths(), *links(snapshot)]
    indexes = {one: PathIndex(filter(one.match, paths)) for one in rule.requires}
    return [need for need in needs if not indexes[need.template].finds(need.glob)]


def _candidates(run: Run[Options], snapshot: Snapshot, rule: LayoutRule) -> list[str]:
    """The changed files, unless the change can bear on files that it left alone."""
    each, changed = rule.each, run.changed
    assert each
    if changed is not None:
        companions = [path for path in changed if any(t.match(path) for t in rule.requires)]
        lost_one = len(run.target.existing(companions)) < len(companions)
        in_folder = any((found := each.match(path)) and found[0] != path for path in changed)
        if not (lost_one or in_folder):
            return run.files(snapshot)
    return [path for path in snapshot.paths() if each.match(path) and run.in_scope(path)]


def _needs(rule: LayoutRule, paths: Sequence[str]) -> Iterator[Need]:
    each, seen = rule.each, set()
    assert each
    for path in paths:
        found = each.match(path)
        if not found or found[0] in seen or rule.except_(path):
            continue
        owner, values = found
        seen.add(owner)
        needs = [Need(owner, path, template, values) for template in rule.requires]
        if owner != path or not any(_is_exempt(each, need) for need in needs):
            yield from needs


def _is_exempt(each: Template, need: Need) -> bool:
    """A file cannot hold its companion, and `a_test.go` needs no `a_test_test.go`."""
    if need.companion.startswith(f"{need.path}/"):
        return True
    return bool(need.template.match(need.path) and each.match(need.companion))
