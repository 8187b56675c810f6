"""Refuses a shape of code outside the one place where it may live.

`shapes` finds the copies in each file's `source`, `homes` says where they may live, and `strays`
reports the rest.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.confine.options import ConfineRule, Options
from pawl.core.check import Check, Fact, Finding
from pawl.core.rules import matches_no_file, remaining, rule_list
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def find(run: Run[Options], snapshot: Snapshot) -> Iterable[Finding]:
    files = [p for p in run.files(snapshot) if any(rule.paths(p) for rule in run.options)]
    if not files:
        return []
    from pawl.checks.confine.shapes import copies_in

    copies = copies_in(run, snapshot, files)
    if not copies:
        return []
    from pawl.checks.confine.strays import strays

    return strays(run, snapshot, copies)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.confine.homes import Homes
    from pawl.checks.confine.strays import place

    yield from remaining(run.options, findings)
    files, homes = run.files(run.target), Homes(run)
    for number, rule in enumerate(run.options):
        name, only_in = rule.name, rule.only_in
        if not any(map(rule.paths, files)):
            yield matches_no_file(rule, "paths")
        elif only_in is None:
            home = homes.of(number, run.target)
            where = "has no home yet" if home is None else f"lives in {place(home)}"
            yield Fact(f'"{name}" {where}')
        elif only_in.globs and not any(map(only_in, run.target.paths())):
            yield Fact(f'"{name}": no file matches its `only-in`, so it is refused everywhere')
        elif all(only_in(path) for path in files if rule.paths(path)):
            yield Fact(f'"{name}": its `only-in` holds every file in its `paths`', idle=True)


CHECK = Check(
    options=rule_list(ConfineRule, "Shapes of code that live in one place."),
    check_tree=find,
    status=status,
)
