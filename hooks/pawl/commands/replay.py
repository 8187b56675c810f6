"""`pawl replay`: what the checks would have refused in the recent history."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pawl.checks import CHECKS
from pawl.commands.console import Parser, complain
from pawl.core.check import Finding
from pawl.core.engine import run_checks
from pawl.core.reports import finding_record
from pawl.core.runners import ConfiguredHooks, read_config
from pawl.core.scope import Scope, Selection
from pawl.core.settings import Settings, load_settings
from pawl.errors import COULD_NOT_CHECK, PASSED, CannotCheck, describe
from pawl.git.repository import Repository
from pawl.git.snapshot import Snapshot
from pawl.git.trees import Commit, WorkingTree
from pawl.system.parallel import parallel_map
from pawl.text.escape import as_json, coloured, counted, printable
from pawl.text.names import did_you_mean

_SHOWN_PER_COMMIT = 5


class Revision(NamedTuple):
    commit: str
    #: None for the first commit of a history.
    parent: str | None
    subject: str


class Replayed(NamedTuple):
    revision: Revision
    findings: list[Finding]
    errors: list[str]


class _StandingSettings(Settings):
    """Today's settings, as if they had stood on both sides of every commit."""

    def of_base(self, base: Snapshot) -> Settings:
        return self


class _StandingHooks(ConfiguredHooks):
    """The same for the hook runner's `files:` and `exclude:`."""

    def suppresses_ratchet(self, check_id: str, path: str, bases: Sequence[Snapshot]) -> bool:
        return super().suppresses_ratchet(check_id, path, ())


def main(arguments: Sequence[str]) -> int:
    about = "Judge each recent commit against its parent, under the settings in the working tree."
    parser = Parser("pawl replay", about, epilog="It changes nothing, and a refusal is exit 0.")
    parser.add_argument("checks", nargs="*", metavar="HOOK-ID", help="default: as `pawl check`")
    parser.add_argument("-n", type=int, default=200, help="how many commits; default: 200")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    options = parser.parse_intermixed_args(arguments)
    if options.n < 1:
        parser.error("-n must be 1 or more")

    repository = Repository()
    today = load_settings(WorkingTree(repository), CHECKS)
    settings = _StandingSettings(CHECKS, today.written, today.path)
    check_ids = _checks_to_replay(options.checks, settings)
    selection = _StandingHooks(repository, "", read_config(repository, ""), CHECKS)
    revisions = _history(repository, options.n)

    def replay(revision: Revision) -> Replayed:
        return _replay(repository, revision, check_ids, settings, selection)

    # Oldest first, so that a commit finds its parent's results in the cache.
    results = parallel_map(replay, revisions[::-1], "replay")[::-1]
    if options.format == "json":
        print(as_json(_as_record(results)))
    else:
        print("\n".join(_lines(results, check_ids)))
    if len(revisions) < options.n and repository.is_shallow:
        complain("this shallow clone has no more commits; git fetch --unshallow gets the rest")
    nothing_was_checked = all(result.errors for result in results)
    return COULD_NOT_CHECK if nothing_was_checked else PASSED


def _checks_to_replay(named: Sequence[str], settings: Settings) -> list[str]:
    check_ids = []
    for name in named or ["pawl"]:
        if name not in (*CHECKS, "pawl"):
            raise CannotCheck(f"there is no check '{name}'; {did_you_mean(name, CHECKS)}")
        check_ids += settings.suite() if name == "pawl" else [name]
    for check_id in check_ids:
        if settings.options(check_id) == []:
            raise CannotCheck(f"the settings have no [[{check_id}]] rule to replay; add one")
    return list(dict.fromkeys(check_ids))


def _history(repository: Repository, count: int) -> list[Revision]:
    """The last first-parent commits, newest first."""
    if repository.head is None:
        raise CannotCheck("there is no commit to replay yet")
    options = ("--first-parent", "-z", "--no-show-signature", "--encoding=UTF-8")
    log = repository.start("log", *options, f"-{count}", "--format=%H %P%n%s", "HEAD", "--")
    revisions = []
    for record in log.records():
        commits, _, subject = record.partition("\n")
        commit, *parents = commits.split()
        is_cut_off = not parents and repository.parents(commit)
        if not is_cut_off:  # A shallow clone's oldest commit would seem to add every file.
            revisions.append(Revision(commit, parents[0] if parents else None, subject))
    if not revisions:
        raise CannotCheck("this shallow clone has no history to replay; run git fetch --unshallow")
    return revisions


def _replay(
    repository: Repository,
    revision: Revision,
    check_ids: Sequence[str],
    settings: Settings,
    selection: Selection,
) -> Replayed:
    scope = Scope(
        Commit(repository, revision.commit), [Commit(repository, revision.parent)], selection
    )
    try:
        outcome = run_checks(check_ids, scope, settings)
    except Exception as error:  # One commit's crash must not lose the others' results.
        return Replayed(revision, [], [describe(error)])
    return Replayed(revision, outcome.findings, outcome.errors)


def _as_record(results: Sequence[Replayed]) -> dict[str, object]:
    refused = []
    unchecked = []
    for revision, findings, errors in results:
        commit = {"commit": revision.commit, "subject": revision.subject}
        if findings:
            refused.append({**commit, "findings": [finding_record(one) for one in findings]})
        if errors:
            unchecked.append({**commit, "errors": errors})
    return {"commits": len(results), "refused": refused, "unchecked": unchecked}


def _lines(results: Sequence[Replayed], check_ids: Sequence[str]) -> Iterator[str]:
    for result in results:
        if result.findings or result.errors:
            yield from _commit_lines(result)
    yield from _summary(results, check_ids)


def _commit_lines(result: Replayed) -> Iterator[str]:
    revision, findings, errors = result
    yield f"{coloured(revision.commit[:10], '1;33')} {printable(revision.subject)}"
    for finding in findings[:_SHOWN_PER_COMMIT]:
        yield printable(f"  {finding.path}:{finding.line}: {finding.message} [{finding.check}]")
    if len(findings) > _SHOWN_PER_COMMIT:
        yield f"  and {len(findings) - _SHOWN_PER_COMMIT:,} more; --format json lists them all"
    for error in errors:
        yield f"  could not check: {printable(error)}"
    yield ""


def _summary(results: Sequence[Replayed], check_ids: Sequence[str]) -> Iterator[str]:
    commits = Counter[str]()
    findings = Counter[str]()
    for result in results:
        fired = [finding.check for finding in result.findings]
        commits.update(set(fired))
        findings.update(fired)
    refused = sum(1 for result in results if result.findings)
    yield f"pawl would have refused {refused:,} of {counted(len(results), 'commit')}."
    for check_id in check_ids:
        rate = commits[check_id] / len(results)
        line = f"  {check_id:<18}{commits[check_id]:>5,} {rate:>6.1%}"
        yield f"{line}  {counted(findings[check_id], 'finding')}" if findings[check_id] else line
    unchecked = sum(1 for result in results if result.errors)
    if unchecked:
        yield f"{counted(unchecked, 'commit')} could not be checked in full."
