"""Refuses a generated file that is not what its generator makes. No other check runs anything.

`regenerate` runs a command (`process`, `environment`) in a scratch `workspace`, and `stale` reports
the `difference`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from pawl.checks.generated_fresh.options import GeneratorRule, Options
from pawl.core.check import Check, Fact, Finding, Fix
from pawl.core.rules import matches_no_file, rule_list
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot


def _is_in_scope(run: Run[Options], rule: GeneratorRule) -> bool:
    """A hook runner's `files:` may name the output or the inputs."""
    output = rule.output
    return not run.is_suppressed(output) and (
        run.in_scope(output) or any(map(run.in_scope, filter(rule.inputs, run.target.paths())))
    )


def _is_due(run: Run[Options], rule: GeneratorRule) -> bool:
    changed, output = run.changed, rule.output
    if changed is None or output in changed or any(map(rule.inputs, changed)):
        return True
    return run.settings.path in changed and any(
        rule not in settings.options(run.check_id) for settings in run.base_settings
    )


def find(run: Run[Options], snapshot: Snapshot) -> Iterable[Finding]:
    due = [
        number
        for number, rule in enumerate(run.options)
        if _is_due(run, rule) and _is_in_scope(run, rule) and run.in_this_batch(rule.output)
    ]
    if not due:
        if run.changed is None and any(map(run.scope.selection.names, run.target.paths())):
            raise CannotCheck("no path is a rule's `output`; name a generated file, or no path")
        return []
    from pawl.checks.generated_fresh.stale import stale_outputs

    return stale_outputs(run, snapshot, due)


def fix(run: Run[Options], findings: Sequence[Finding]) -> Mapping[str, Fix]:
    from pawl.checks.generated_fresh.stale import fresh_outputs

    return fresh_outputs(run, {finding.path for finding in findings})


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:

    for rule in run.options:
        name, output = rule.name, rule.output
        if not _is_in_scope(run, rule):
            yield Fact(f'"{name}": its output is excluded, so it is never compared', idle=True)
        elif not any(map(rule.inputs, run.target.paths())):
            yield matches_no_file(rule, "inputs")
        else:
            state = "was not compared" if output in run.target else "is missing"
            yield Fact(f"{output} {state}; `pawl generated-fresh --all` runs its command")


CHECK = Check(
    options=rule_list(GeneratorRule, "Files that a command generates."),
    check_tree=find,
    fix=fix,
    status=status,
    before_write=False,
)
