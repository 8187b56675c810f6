"""What is really enforced in a working tree. It audits, and runs no command."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pawl.checks import CHECKS, ONLY_BY_NAME
from pawl.checks.check import every_path
from pawl.checks.finding import Fact
from pawl.checks.job import Job
from pawl.engine.outcome import Outcome
from pawl.engine.run import run_checks, suite
from pawl.install.git_hook import commit_hook
from pawl.scope.runner import ConfiguredHooks
from pawl.scope.runner_config import hook_entries, hooks_called, read_config
from pawl.scope.scope import Scope
from pawl.settings.load import Settings, load_settings
from pawl.settings.schema import nearest
from pawl.snapshots.git import Repository
from pawl.snapshots.trees import WorkingTree
from pawl.status.setup import agent_facts, runner_facts
from pawl.waivers.lookup import MARKS, comment_waivers, settings_waivers


class CheckSurvey(NamedTuple):
    check: str
    #: None for a check that has no paths of its own.
    files: int | None
    #: None for a check that was not run.
    findings: int | None
    facts: list[Fact]


class Survey(NamedTuple):
    setup: list[Fact]
    checks: list[CheckSurvey]
    waivers: list[Fact]
    errors: list[str]


def survey(repository: Repository) -> Survey:
    config_name, config = read_config(repository, "")
    entries = hook_entries(repository, "", config_name, config)
    git_hook = commit_hook(repository)
    hooked = {*(entry.hook_id for entry in entries), *hooks_called(git_hook)}
    scope = Scope(WorkingTree(repository).listed_ahead(), selection=ConfiguredHooks(entries))
    settings = load_settings(scope.target)
    if "pawl" in hooked:
        hooked.update(suite(settings))
    in_use = [c for c in CHECKS if c in hooked or c in settings.written or c in suite(settings)]
    audited = [check_id for check_id in in_use if CHECKS[check_id][0] != ONLY_BY_NAME]
    outcome = run_checks(audited, scope, settings)

    checks = []
    for check_id in in_use:
        job = Job(check_id, scope, settings)
        checks.append(_survey_check(job, outcome if check_id in audited else None))
        if hooked and check_id not in hooked:
            checks[-1].facts.append(Fact("no hook runs it", idle=True))
    setup = [Fact(f"settings: {settings.path or 'none, so the defaults apply'}")]
    setup += (*runner_facts(config_name, entries, git_hook), *agent_facts(repository.root))
    unjudged = set(in_use) - set(audited)
    return Survey(setup, checks, list(_waivers(scope, settings, outcome, unjudged)), outcome.errors)


def _survey_check(job: Job, outcome: Outcome | None) -> CheckSurvey:
    findings = [f for f in outcome.findings if f.check == job.check_id] if outcome else []
    facts = list(job.check.status(job, findings)) if job.check.status else []
    # A ratchet's files are only places where a floor might be; its facts list those that are.
    has_paths = job.check.paths is not every_path and not job.check.ratchet
    files = len(job.files(job.target)) if has_paths else None
    if job.options == []:
        facts.append(Fact(f"the settings have no [[{job.check_id}]] rule", idle=True))
    elif files == 0 and not any(fact.idle for fact in facts):
        facts.append(Fact("no file is in its scope", idle=True))
    return CheckSurvey(job.check_id, files, len(findings) if outcome else None, facts)


def _waivers(
    scope: Scope, settings: Settings, outcome: Outcome, unjudged: set[str]
) -> Iterator[Fact]:
    used = {waiver for _, waiver in outcome.waived}
    marked = scope.target.search(MARKS)
    comments = comment_waivers(scope.target, [p for p in marked if not settings.exclude(p)])
    waivers = {*settings_waivers(settings), *comments, *used}
    for waiver in sorted(waivers, key=lambda w: (w.path, w.line, w.glob, w.check)):
        place = f"{waiver.path}:{waiver.line}" if waiver.line else f"[[allow]] {waiver.glob}"
        text = f"{place}: {waiver.check}"
        if waiver.check not in CHECKS:
            yield Fact(f"{text} is not a hook id; {nearest(waiver.check, CHECKS)}", idle=True)
        elif not waiver.reason:
            yield Fact(f"{text} gives no (reason), so it waives nothing", idle=True)
        elif waiver in used or waiver.check in unjudged:
            yield Fact(f"{text} ({waiver.reason})")
        else:
            yield Fact(f"{text} ({waiver.reason}) no longer waives anything", idle=True)
