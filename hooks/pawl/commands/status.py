"""`pawl status`: what is really enforced in a working tree. It audits, and runs no command."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pawl.agent.agents import AGENTS, COMMAND
from pawl.checks import CHECKS
from pawl.commands.console import Parser, complain
from pawl.commands.git_hook import commit_hook, starts_runner
from pawl.core.check import ONLY_BY_NAME, Fact, every_path
from pawl.core.engine import Outcome, run_checks
from pawl.core.run import Run
from pawl.core.runners import ConfiguredHooks, HookEntry, hooks_called, read_config
from pawl.core.scope import Scope
from pawl.core.settings import Settings, load_settings
from pawl.core.waivers import MARKS, comment_waivers, settings_waivers
from pawl.errors import COULD_NOT_CHECK, PASSED
from pawl.git.repository import Repository
from pawl.git.trees import WorkingTree
from pawl.system.files import read_if_present
from pawl.text.escape import as_json, coloured, counted, printable
from pawl.text.lines import decode
from pawl.text.names import did_you_mean


def runner_facts(config_name: str, entries: list[HookEntry], git_hook: str) -> Iterator[Fact]:
    if hooks_called(git_hook, CHECKS):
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


def agent_facts(root: str) -> Iterator[Fact]:
    for agent in AGENTS.values():
        if COMMAND in decode(read_if_present(os.path.join(root, agent.settings))):
            yield Fact(f"agent guard: {agent.title}, in {agent.settings}")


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
    hooks = ConfiguredHooks(repository, "", (config_name, config), CHECKS)
    entries = hooks.entries
    git_hook = commit_hook(repository)
    hooked = {*(entry.hook_id for entry in entries), *hooks_called(git_hook, CHECKS)}
    scope = Scope(WorkingTree(repository).listed_ahead(), selection=hooks)
    settings = load_settings(scope.target, CHECKS)
    if "pawl" in hooked:
        hooked.update(settings.suite())
    in_use = [c for c in CHECKS if c in hooked or c in settings.written or c in settings.suite()]
    audited = [check_id for check_id in in_use if CHECKS[check_id][0] != ONLY_BY_NAME]
    outcome = run_checks(audited, scope, settings)

    checks = []
    for check_id in in_use:
        run = Run[Any](check_id, scope, settings)
        checks.append(_survey_check(run, outcome if check_id in audited else None))
        if hooked and check_id not in hooked:
            checks[-1].facts.append(Fact("no hook runs it", idle=True))
    setup = [Fact(f"settings: {settings.path or 'none, so the defaults apply'}")]
    setup += (*runner_facts(config_name, entries, git_hook), *agent_facts(repository.root))
    unjudged = set(in_use) - set(audited)
    return Survey(setup, checks, list(_waivers(scope, settings, outcome, unjudged)), outcome.errors)


def _survey_check(run: Run[Any], outcome: Outcome | None) -> CheckSurvey:
    findings = [f for f in outcome.findings if f.check == run.check_id] if outcome else []
    facts = list(run.check.status(run, findings)) if run.check.status else []
    # A ratchet's files are only places where a floor might be; its facts list those that are.
    has_paths = run.check.paths is not every_path and not run.check.ratchet
    files = len(run.files(run.target)) if has_paths else None
    if run.options == []:
        facts.append(Fact(f"the settings have no [[{run.check_id}]] rule", idle=True))
    elif files == 0 and not any(fact.idle for fact in facts):
        facts.append(Fact("no file is in its scope", idle=True))
    return CheckSurvey(run.check_id, files, len(findings) if outcome else None, facts)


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
            yield Fact(f"{text} is not a hook id; {did_you_mean(waiver.check, CHECKS)}", idle=True)
        elif not waiver.reason:
            yield Fact(f"{text} gives no (reason), so it waives nothing", idle=True)
        elif waiver in used or waiver.check in unjudged:
            yield Fact(f"{text} ({waiver.reason})")
        else:
            yield Fact(f"{text} ({waiver.reason}) no longer waives anything", idle=True)


def main(arguments: Sequence[str]) -> int:
    parser = Parser("pawl status", "Show what is really enforced in this working tree.")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    options = parser.parse_args(arguments)
    found = survey(Repository())
    print(as_json(_as_record(found)) if options.format == "json" else "\n".join(_lines(found)))
    for error in found.errors:
        complain(error)
    return COULD_NOT_CHECK if found.errors else PASSED


def _as_record(found: Survey) -> dict[str, object]:
    def listed(facts: list[Fact]) -> list[dict[str, object]]:
        return [fact._asdict() for fact in facts]

    return {
        "setup": listed(found.setup),
        "checks": [check._asdict() | {"facts": listed(check.facts)} for check in found.checks],
        "waivers": listed(found.waivers),
        "errors": found.errors,
    }


def _lines(found: Survey) -> Iterator[str]:
    yield from map(_line, found.setup)
    for check in found.checks:
        counts = [] if check.files is None else [f"{counted(check.files, 'file')} in scope"]
        if check.findings is None:
            counts.append("not run here, because it runs commands")
        else:
            counts.append(counted(check.findings, "inherited finding"))
        yield f"\n{coloured(check.check, '1')}: {', '.join(counts)}"
        yield from map(_line, check.facts)
    yield f"\n{coloured('waivers', '1')}: {len(found.waivers) or 'none'}"
    yield from map(_line, found.waivers)
    facts = (*found.setup, *found.waivers, *(f for check in found.checks for f in check.facts))
    if any(fact.idle for fact in facts):
        yield f"\n{coloured('!', '1;33')} marks what enforces nothing."


def _line(fact: Fact) -> str:
    return f"{coloured('!', '1;33') if fact.idle else ' '} {printable(fact.text)}"
