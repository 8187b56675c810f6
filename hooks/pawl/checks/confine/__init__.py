"""Refuses a shape of code outside the one place where it may live.

`shapes` finds the copies in each file's `source`, `homes` says where they may live, and `strays`
reports the rest.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pawl.core.check import Check
from pawl.core.options import GlobList, ListOf, Pattern, Text
from pawl.core.rules import RuleList, matches_no_file, remaining
from pawl.core.run import Job
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.core.check import Fact, Finding


def find(job: Job, snapshot: Snapshot) -> Iterable[Finding]:
    files = [p for p in job.files(snapshot) if any(rule["paths"](p) for rule in job.options)]
    if not files:
        return []
    from pawl.checks.confine.shapes import copies_in

    copies = copies_in(job, snapshot, files)
    if not copies:
        return []
    from pawl.checks.confine.strays import strays

    return strays(job, snapshot, copies)


def status(job: Job, findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.confine.homes import Homes
    from pawl.checks.confine.strays import place
    from pawl.core.check import Fact

    yield from remaining(job.options, findings)
    files, homes = job.files(job.target), Homes(job)
    for number, rule in enumerate(job.options):
        name, only_in = rule["name"], rule["only-in"]
        if not any(map(rule["paths"], files)):
            yield matches_no_file(rule, "paths")
        elif only_in is None:
            home = homes.of(number, job.target)
            where = "has no home yet" if home is None else f"lives in {place(home)}"
            yield Fact(f'"{name}" {where}')
        elif only_in.globs and not any(map(only_in, job.target.paths())):
            yield Fact(f'"{name}": no file matches its `only-in`, so it is refused everywhere')
        elif all(only_in(path) for path in files if rule["paths"](path)):
            yield Fact(f'"{name}": its `only-in` holds every file in its `paths`', idle=True)


CHECK = Check(
    options=RuleList(
        {
            "patterns": ListOf(Pattern(), "Regular expressions for the shape.", required=True),
            "paths": GlobList("The files to read.", default=["**"]),
            "only-in": GlobList("Where the shape may live. Without it: in one directory."),
            "use": Text("The primitive to reuse, named in the refusal."),
        },
        "Shapes of code that live in one place.",
        verify=lambda rule: None if rule["patterns"] else "`patterns` is empty; add a pattern",
        default_name=lambda rule: rule["patterns"][0].text,
    ),
    find=find,
    status=status,
)
