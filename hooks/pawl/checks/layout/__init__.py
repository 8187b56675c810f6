"""Refuses a file that lacks its companion, and a path that is forbidden.

`templates` match paths and fill in their `companions`. `faults` reports what is missing or
forbidden, and follows a file through `renames`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pawl.checks.layout.templates import Template, TemplateOption
from pawl.core.check import Check
from pawl.core.options import GlobList, ListOf
from pawl.core.rules import RuleList, matches_no_file, remaining
from pawl.core.run import Job
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.core.check import Fact, Finding
    from pawl.core.options import Options


def _fault(rule: Options) -> str | None:
    each, requires, forbid = rule["each"], rule["requires"], rule["forbid"].globs
    if bool(each) != bool(requires) or bool(each) == bool(forbid):
        return "give both `each` and `requires`, or else `forbid`"
    if named := [glob for glob in forbid if Template(glob).names]:
        return f"`forbid` takes plain globs; write * for the {{name}} in '{named[0]}'"
    if unknown := sorted(name for one in requires for name in one.names - each.names):
        return f"`requires` uses {{{unknown[0]}}}, which `each` does not have; correct the name"
    return None


def _concerns(rule: Options, path: str) -> bool:
    templates = [rule["each"], *rule["requires"]] if rule["each"] else []
    return rule["forbid"](path) or any(template.match(path) for template in templates)


def find(job: Job, snapshot: Snapshot) -> Iterable[Finding]:
    rules = job.options
    if job.changed is not None:
        rules = [rule for rule in rules if any(_concerns(rule, path) for path in job.changed)]
    if not rules:
        return []
    from pawl.checks.layout.faults import faults

    return faults(job, snapshot, rules)


def status(job: Job, findings: Sequence[Finding]) -> Iterator[Fact]:
    yield from remaining(job.options, findings)
    files = job.files(job.target)
    for rule in job.options:
        # A `forbid` that matches no file has reached its goal.
        if rule["each"] and not any(rule["each"].match(p) and not rule["except"](p) for p in files):
            yield matches_no_file(rule, "each")


CHECK = Check(
    options=RuleList(
        {
            "each": TemplateOption("The files that need companions. {name} captures a part."),
            "requires": ListOf(TemplateOption(), "The companions, with each {name}.", default=[]),
            "forbid": GlobList("Paths that must not exist.", default=[]),
            "except": GlobList("Files that the rule leaves alone.", default=[]),
        },
        "Required companions and forbidden paths.",
        verify=_fault,
        default_name=lambda rule: rule["each"].text if rule["each"] else rule["forbid"].globs[0],
    ),
    find=find,
    status=status,
)
