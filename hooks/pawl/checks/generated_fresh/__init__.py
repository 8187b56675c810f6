"""Refuses a generated file that is not what its generator makes. No other check runs anything.

`outputs` runs each command (`process`) in a scratch copy of the snapshot (`workspace`,
`redirects`), and reports the `difference`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from pawl.checks.generated_fresh.options import GeneratorRule, Options
from pawl.core.check import Check, Fact, Finding, Fix
from pawl.core.rules import matches_no_file, rule_list
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot


def check_tree(run: Run[Options], tree: Snapshot) -> Iterable[Finding]:
    rules = []
    for rule in run.options:
        if _is_affected(run, rule) and _is_in_scope(run, rule) and run.in_this_batch(rule.output):
            rules.append(rule)
    if rules:
        from pawl.checks.generated_fresh.outputs import Outputs

        return run.shared(Outputs).findings(tree, rules)
    if run.changed is None and any(map(run.scope.selection.names, run.target.paths())):
        raise CannotCheck("no path is a rule's `output`; name a generated file, or no path")
    return []


def _is_affected(run: Run[Options], rule: GeneratorRule) -> bool:
    """Whether the change touches the rule, its output or an input. An audit affects every rule."""
    changed = run.changed
    if changed is None or rule.output in changed or any(map(rule.inputs, changed)):
        return True
    if run.settings.path not in changed:
        return False
    return any(rule not in settings.options(run.check_id) for settings in run.base_settings)


def _is_in_scope(run: Run[Options], rule: GeneratorRule) -> bool:
    """A hook runner's `files:` may name the output or the inputs."""
    if run.is_suppressed(rule.output):
        return False
    if run.in_scope(rule.output):
        return True
    return any(rule.inputs(path) and run.in_scope(path) for path in run.target.paths())


def fix(run: Run[Options], findings: Sequence[Finding]) -> Mapping[str, Fix]:
    from pawl.checks.generated_fresh.outputs import Outputs

    fixes = run.shared(Outputs).fixes
    return {finding.path: fixes[finding.path] for finding in findings if finding.fixable}


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    for rule in run.options:
        if not _is_in_scope(run, rule):
            yield Fact(f'"{rule.name}": its output is excluded, so it is never compared', idle=True)
        elif not any(map(rule.inputs, run.target.paths())):
            yield matches_no_file(rule, "inputs")
        else:
            state = "was not compared" if rule.output in run.target else "is missing"
            yield Fact(f"{rule.output} {state}; `pawl generated-fresh --all` runs its command")


CHECK = Check(
    options=rule_list(GeneratorRule, "Files that a command generates."),
    check_tree=check_tree,
    fix=fix,
    status=status,
    before_write=False,
)
