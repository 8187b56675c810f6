"""Refuses a generated file that is not what its generator makes. No other check runs anything.

`regenerate` runs a command (`process`, `environment`) in a scratch `workspace`, and `stale` reports
the `difference`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from pawl.core.check import Check
from pawl.core.options import FilePath, GlobList, ListOf, PositiveNumber, Text
from pawl.core.rules import RuleList, matches_no_file
from pawl.core.run import Job
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.core.check import Fact, Finding, Fix
    from pawl.core.options import Options


class _Word(Text):
    """One argument of a command, which may be empty."""

    def convert(self, value: str, where: str) -> str:
        return value

    def shape(self) -> dict[str, object]:
        return {"type": "string"}


def _fault(rule: Options) -> str | None:
    if not rule["command"] or not rule["command"][0].strip() or "\0" in "".join(rule["command"]):
        return "`command` must be a program and then its arguments, one string each"
    return None


def _is_in_scope(job: Job, rule: Options) -> bool:
    """A hook runner's `files:` may name the output or the inputs."""
    output = rule["output"]
    return not job.silenced(output) and (
        job.covers(output) or any(map(job.covers, filter(rule["inputs"], job.target.paths())))
    )


def _is_due(job: Job, rule: Options) -> bool:
    changed, output = job.changed, rule["output"]
    if changed is None or output in changed or any(map(rule["inputs"], changed)):
        return True
    return job.settings.path in changed and any(
        rule not in settings.options(job.check_id) for settings in job.base_settings
    )


def find(job: Job, snapshot: Snapshot) -> Iterable[Finding]:
    due = [
        number
        for number, rule in enumerate(job.options)
        if _is_due(job, rule) and _is_in_scope(job, rule) and job.reports(rule["output"])
    ]
    if not due:
        if job.changed is None and any(map(job.scope.selection.names, job.target.paths())):
            raise CannotCheck("no path is a rule's `output`; name a generated file, or no path")
        return []
    from pawl.checks.generated_fresh.stale import stale_outputs

    return stale_outputs(job, snapshot, due)


def fix(job: Job, findings: Sequence[Finding]) -> Mapping[str, Fix]:
    from pawl.checks.generated_fresh.stale import fresh_outputs

    return fresh_outputs(job, {finding.path for finding in findings})


def status(job: Job, findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.core.check import Fact

    for rule in job.options:
        name, output = rule["name"], rule["output"]
        if not _is_in_scope(job, rule):
            yield Fact(f'"{name}": its output is excluded, so it is never compared', idle=True)
        elif not any(map(rule["inputs"], job.target.paths())):
            yield matches_no_file(rule, "inputs")
        else:
            state = "was not compared" if output in job.target else "is missing"
            yield Fact(f"{output} {state}; `pawl generated-fresh --all` runs its command")


CHECK = Check(
    options=RuleList(
        {
            "output": FilePath("The generated file.", required=True),
            "command": ListOf(
                _Word(), "The generator. It prints, or writes to {output}.", required=True
            ),
            "inputs": GlobList("The files that the output is made from.", default=["**"]),
            "timeout": PositiveNumber("Seconds that the command may take.", default=120),
        },
        "Files that a command generates.",
        verify=_fault,
        default_name=lambda rule: rule["output"],
    ),
    find=find,
    fix=fix,
    status=status,
    before_write=False,
)
