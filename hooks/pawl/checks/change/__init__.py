"""Refuses a change that adds, edits or deletes what it may not, or that comes without its partner.

`differences` lists what a change does to a rule's files, and `findings` judges that.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.checks.change.options import ADD, ChangeRule, Options
from pawl.core.check import Check, Fact, Finding
from pawl.core.rules import matches_no_file, rule_list
from pawl.core.run import Run
from pawl.core.settings import SETTINGS_FILES
from pawl.errors import CannotCheck


def check_change(run: Run[Options]) -> Iterator[Finding]:
    reported = set()
    for rule in run.options:
        for finding in _findings_of(run, rule):
            reported.add((finding.code, finding.path, finding.line))
            yield finding
    for rule in _dropped_rules(run):
        for finding in _findings_of(run, rule):
            if (finding.code, finding.path, finding.line) not in reported:
                note = "a change is also held to the rules that it removes or loosens"
                yield finding._replace(message=f"{finding.message} ({note})")


def _findings_of(run: Run[Options], rule: ChangeRule) -> list[Finding]:
    if not any(rule.guards(path) or rule.needs(path) for path in run.changed or ()):
        return []
    from pawl.checks.change.findings import findings_of

    return findings_of(run, rule)


def _dropped_rules(run: Run[Options]) -> Options:
    """The base's rules that the target lacks, or has in another form."""
    if set(SETTINGS_FILES).isdisjoint(run.changed or ()):
        return []
    try:
        earlier: Options = run.settings_in(run.base).options(run.check_id)
    except CannotCheck:  # A malformed rule must not block its own repair.
        return []
    return [rule for rule in earlier if rule not in run.options]


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.change.differences import captures_in
    from pawl.text.escape import counted

    files = [*run.files(run.target), *run.target.symlinks()]
    for rule in run.options:
        guarded = list(filter(rule.guards, files))
        if not guarded and ADD not in rule.refuse:
            yield matches_no_file(rule, "paths")
        elif not rule.pattern or any(captures_in(run, run.target, p, rule) for p in guarded):
            yield Fact(f'"{rule.name}": {counted(len(guarded), "file")} guarded')
        else:
            text = f'"{rule.name}": its `pattern` matches nothing yet'
            yield Fact(text, idle=ADD not in rule.refuse)


CHECK = Check(
    options=rule_list(ChangeRule, "What a change may not do, and what it must bring along."),
    check_change=check_change,
    ratchet=True,
    whole_branch=True,
    status=status,
)
