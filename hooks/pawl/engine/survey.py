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
from pawl.install.git_hook import commit_hook, starts_runner
from pawl.scope.runner import ConfiguredHooks
from pawl.scope.runner_config import HookEntry, hook_entries, hooks_called, read_config
from pawl.scope.scope import Scope
from pawl.settings.load import Settings, load_settings
from pawl.settings.schema import nearest
from pawl.snapshots.git import Repository
from pawl.snapshots.trees import WorkingTree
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
    scope = Scope(WorkingTree(repository), selection=ConfiguredHooks(entries))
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
    setup += _runner_facts(config_name, entries, git_hook)
    unjudged = set(in_use) - set(audited)
    return Survey(setup, checks, list(_waivers(scope, settings, outcome, unjudged)), outcome.errors)


def _runner_facts(config_name: str, entries: list[HookEntry], git_hook: str) -> Iterator[Fact]:
    if hooks_called(git_hook):
        yield Fact("hooks: git's pre-commit hook calls pawl")
    elif not entries:
        yield Fact(f"{config_name} lists none of pawl's hooks; run `pawl init`", idle=True)
    elif starts_runner(git_hook):
        yield Fact(f"hooks: listed in {config_name}, and installed")
    else:
        yield Fact("git does not run the hooks here; run `pre-commit install`", idle=True)
    for entry in entries:
        if not entry.runs_at_commit:
            yield Fact(f"the `stages` of the hook {entry.hook_id} leave out commits", idle=True)
        if not entry.gets_paths:
            text = f"with `pass_filenames: false`, the hook {entry.hook_id} cannot see --all-files"
            yield Fact(text, idle=True)


def _survey_check(job: Job, outcome: Outcome | None) -> CheckSurvey:
    findings = [f for f in outcome.findings if f.check == job.check_id] if outcome else []
    facts = list(job.check.status(job, findings)) if job.check.status else []
    files = len(job.files(job.target)) if job.check.paths is not every_path else None
    if job.options == []:
        facts.append(Fact(f"the settings have no [[{job.check_id}]] rule", idle=True))
    elif files == 0:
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
