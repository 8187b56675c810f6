"""`pawl status`: what is really enforced in a working tree. It audits, and runs no command."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from pawl.agent.status import guard_facts
from pawl.checks import CHECKS
from pawl.commands.console import Parser, complain
from pawl.commands.git_hook import GitHook, commit_hook, runner_config, runner_installation
from pawl.core.check import ONLY_BY_NAME, Fact, every_path
from pawl.core.engine import Outcome, run_checks
from pawl.core.run import Run
from pawl.core.runners import ConfiguredHooks, HookEntry
from pawl.core.scope import Scope
from pawl.core.settings import Settings, load_settings
from pawl.core.waivers import MARKS, Waiver, comment_waivers, settings_waivers
from pawl.errors import COULD_NOT_CHECK, PASSED
from pawl.git.repository import Repository
from pawl.git.trees import WorkingTree
from pawl.text.escape import as_json, coloured, counted, printable
from pawl.text.names import did_you_mean


class CheckStatus(NamedTuple):
    check: str
    #: None for a check that has no paths of its own.
    files: int | None
    #: None for a check that was not run.
    findings: int | None
    facts: list[Fact]


class Status(NamedTuple):
    setup: list[Fact]
    checks: list[CheckStatus]
    waivers: list[Fact]
    errors: list[str]


def main(arguments: Sequence[str]) -> int:
    parser = Parser("pawl status", "Show what is really enforced in this working tree.")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    options = parser.parse_args(arguments)
    status = _status(Repository())
    if options.format == "json":
        print(as_json(_as_record(status)))
    else:
        print("\n".join(_lines(status)))
    for error in status.errors:
        complain(error)
    return COULD_NOT_CHECK if status.errors else PASSED


def _status(repository: Repository) -> Status:
    tree = WorkingTree(repository).listed_ahead()
    hook = commit_hook(repository)
    config_name, config_text = runner_config(repository, hook)
    runner = ConfiguredHooks(repository, "", (config_name, config_text), CHECKS)
    settings = load_settings(tree, CHECKS)
    scope = Scope(tree, selection=runner)

    hooked = {entry.hook_id for entry in runner.entries}.union(hook.hook_ids)
    if "pawl" in hooked:
        hooked.update(settings.suite())
    in_use = hooked.union(settings.written, settings.suite())
    check_ids = [check_id for check_id in CHECKS if check_id in in_use]
    audited = [check_id for check_id in check_ids if CHECKS.when(check_id) != ONLY_BY_NAME]
    audit = run_checks(audited, scope, settings)

    checks = []
    for check_id in check_ids:
        check = _check_status(Run(check_id, scope, settings), audit)
        if hooked and check_id not in hooked:
            check.facts.append(Fact("no hook runs it", idle=True))
        checks.append(check)
    setup = [
        Fact(f"settings: {settings.path or 'none, so the defaults apply'}"),
        _hook_fact(hook, config_name, runner.entries),
        *_entry_facts(runner.entries),
        *guard_facts(repository),
    ]
    not_audited = set(check_ids).difference(audited)
    waivers = _waiver_facts(tree, settings, audit, not_audited)
    return Status(setup, checks, waivers, audit.errors)


# The hooks


def _hook_fact(hook: GitHook, config_name: str, entries: Sequence[HookEntry]) -> Fact:
    """Whether a commit reaches pawl, and if not, the next step."""
    starts_runner = hook.starts_runner(config_name)
    reaches_pawl = bool(hook.hook_ids or (entries and starts_runner))
    if reaches_pawl and hook.install_command:
        return Fact(f"git does not run {hook.path} here; run `{hook.install_command}`", idle=True)
    if hook.hook_ids:
        return Fact(f"hooks: git's pre-commit hook calls pawl, in {hook.path}")
    if reaches_pawl:
        return Fact(f"hooks: listed in {config_name}, and installed")
    if entries and not hook.is_managed:
        return Fact(f"git does not run the hooks here; {runner_installation(config_name)}", True)
    if not starts_runner and (hook.is_managed or hook.commands is not None):
        return Fact(f"{hook.path} does not call `pawl check`; run `pawl init`", idle=True)
    return Fact(f"{config_name} lists none of pawl's hooks; run `pawl init`", idle=True)


def _entry_facts(entries: Sequence[HookEntry]) -> Iterator[Fact]:
    for entry in entries:
        if not entry.runs_at_commit:
            yield Fact(f"the `stages` of the hook {entry.hook_id} leave out commits", idle=True)
        if not entry.gets_paths:
            text = f"with `pass_filenames: false`, the hook {entry.hook_id} cannot see --all-files"
            yield Fact(text, idle=True)


# The checks and the waivers


def _check_status(run: Run[Any], audit: Outcome) -> CheckStatus:
    # The audit's own run may hold work that the check's facts would otherwise repeat.
    audit_runs = [one for one in audit.runs if one.check_id == run.check_id]
    findings = [finding for finding in audit.findings if finding.check == run.check_id]
    if audit_runs:
        run = audit_runs[0]
    facts = list(run.check.status(run, findings)) if run.check.status else []
    # A ratchet's files are only places where a floor might be; its facts list those that are.
    has_paths = run.check.paths is not every_path and not run.check.ratchet
    files = len(run.files(run.target)) if has_paths else None
    if run.options == []:
        facts.append(Fact(f"the settings have no [[{run.check_id}]] rule", idle=True))
    elif files == 0 and not any(fact.idle for fact in facts):
        facts.append(Fact("no file is in its scope", idle=True))
    return CheckStatus(run.check_id, files, len(findings) if audit_runs else None, facts)


def _waiver_facts(
    tree: WorkingTree, settings: Settings, audit: Outcome, not_audited: Collection[str]
) -> list[Fact]:
    used = {waiver for _, waiver in audit.waived}
    marked = [path for path in tree.search(MARKS) if not settings.exclude(path)]
    waivers = used.union(settings_waivers(settings), comment_waivers(tree, marked))
    facts = []
    for waiver in sorted(waivers, key=lambda one: (one.path, one.line, one.glob, one.check)):
        facts.append(_waiver_fact(waiver, waiver in used or waiver.check in not_audited))
    return facts


def _waiver_fact(waiver: Waiver, may_be_in_use: bool) -> Fact:
    place = f"{waiver.path}:{waiver.line}" if waiver.line else f"[[allow]] {waiver.glob}"
    name = f"{waiver.check}/{waiver.rule}" if waiver.rule else waiver.check
    text = f"{place}: {name}"
    if waiver.check not in CHECKS:
        return Fact(f"{text} is not a hook id; {did_you_mean(waiver.check, CHECKS)}", idle=True)
    if not waiver.reason:
        return Fact(f"{text} gives no (reason), so it waives nothing", idle=True)
    if not may_be_in_use:
        return Fact(f"{text} ({waiver.reason}) no longer waives anything", idle=True)
    return Fact(f"{text} ({waiver.reason})")


# Output


def _as_record(status: Status) -> dict[str, object]:
    def records(facts: list[Fact]) -> list[dict[str, object]]:
        return [fact._asdict() for fact in facts]

    return {
        "setup": records(status.setup),
        "checks": [check._asdict() | {"facts": records(check.facts)} for check in status.checks],
        "waivers": records(status.waivers),
        "errors": status.errors,
    }


def _lines(status: Status) -> Iterator[str]:
    sections = [("", status.setup)]
    for check in status.checks:
        sections.append((f"{coloured(check.check, '1')}: {_counts(check)}", check.facts))
    waiver_count = len(status.waivers) or "none"
    sections.append((f"{coloured('waivers', '1')}: {waiver_count}", status.waivers))
    mark = coloured("!", "1;33")
    any_is_idle = False
    for heading, facts in sections:
        if heading:
            yield f"\n{heading}"
        for fact in facts:
            any_is_idle = any_is_idle or fact.idle
            yield f"{mark if fact.idle else ' '} {printable(fact.text)}"
    if any_is_idle:
        yield f"\n{mark} marks what enforces nothing."


def _counts(check: CheckStatus) -> str:
    if check.findings is None:
        return "not run here, because it runs commands"
    inherited = counted(check.findings, "inherited finding")
    if check.files is None:
        return inherited
    return f"{counted(check.files, 'file')} in scope, {inherited}"
