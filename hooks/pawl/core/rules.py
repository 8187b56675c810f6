"""What the rules that a team declares have in common: a name, a help text and their files."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeVar

from pawl.core.check import Fact, Finding
from pawl.core.options import GlobList, ListOf, Table, TableOf, Text
from pawl.git.snapshot import Snapshot, TooLarge
from pawl.text import roles
from pawl.text.globs import Globs
from pawl.text.lines import decode

SomeRule = TypeVar("SomeRule", bound="Rule")


class Rule(Table):
    _name = Text("What refusals, waivers, `pawl status` and `pawl stats` call the rule.").optional()
    help = Text("What to do, shown with the refusal.").optional()

    @property
    def name(self) -> str:
        return self._name or self.default_name()

    def default_name(self) -> str:
        raise NotImplementedError


class PathRule(Rule):
    """A rule about the files that its globs match."""

    except_ = GlobList("Files that the rule leaves alone.", default=[])

    def selects(self, globs: Globs, path: str) -> bool:
        """`**/*.go` means the team's own code. `vendor/**` means what it says."""
        if not globs(path) or self.except_(path):
            return False
        return not roles.is_foreign(path) or _naming_foreign_files(globs)(path)


@cache
def _naming_foreign_files(globs: Globs) -> Globs:
    return Globs(filter(names_foreign_files, globs.globs))


def names_foreign_files(glob: str) -> bool:
    """Whether the glob spells out a vendored or fixture folder, or a fixture's ending."""
    path = re.sub("[{,}]", "/", glob)
    # Folders such as `snapshots` hold fixtures only inside tests, which a `**` may stand for.
    return roles.is_foreign(f"tests/{path}") or roles.is_foreign(f"tests/{path}/")


def rule_list(rule: type[SomeRule], about: str) -> ListOf[SomeRule]:
    """The options of a check whose settings are [[double-bracketed]] rules."""
    return ListOf(TableOf(rule), about, default=[])


def is_binary(text: str) -> bool:
    return "\0" in text


def text_unless_binary(snapshot: Snapshot, path: str) -> str | None:
    """None for a binary file, even one that is too large to read."""
    try:
        text = snapshot.text(path)
    except TooLarge as error:
        if is_binary(decode(error.start)):
            return None
        raise
    return None if is_binary(text) else text


def remaining(rules: Sequence[Rule], findings: Sequence[Finding]) -> Iterator[Fact]:
    """How many findings each rule still has."""
    counts = Counter(finding.rule for finding in findings)
    for name in dict.fromkeys(rule.name for rule in rules):
        yield Fact(f'"{name}": {counts[name]:,} remaining')


def matches_no_file(rule: Rule, key: str) -> Fact:
    return Fact(f'"{rule.name}": no file matches its `{key}`', idle=True)
