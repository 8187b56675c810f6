"""`pawl check` and `pawl HOOK-ID`.

Most of a typical run is imports and waiting for git. So each step starts git, then imports.
"""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pawl.agent.launcher import record_this_copy
from pawl.checks import CHECKS
from pawl.core.request import Request
from pawl.errors import describe
from pawl.git.repository import Repository, locate

if TYPE_CHECKING:
    from pawl.core.engine import Outcome
    from pawl.core.scope import Scope

_FORMATS = ("text", "compact", "json", "github", "gitlab", "sarif")
_WITHOUT_A_FLAG = (
    "With none of --staged, --base and --all, it judges the change that git or pre-commit is"
    " handling, or what changed since PAWL_BASE, or else audits the working tree."
)


class _Arguments(NamedTuple):
    request: Request
    format: str = "text"


def main(arguments: Sequence[str], hook_id: str = "pawl") -> int:
    request, format_name = _parse(arguments, hook_id)
    scopes: list[Scope] = []
    try:
        scopes = _scopes(request)
        outcome = _judge(scopes, hook_id)
        if request.fix and outcome.findings:
            outcome = _fix(scopes, request, outcome)
    except Exception as error:  # The report keeps its format, whatever went wrong.
        outcome = _failure(error)
    _print(outcome, request, format_name)
    if outcome.exit_code and scopes:
        _log_refused_commit(scopes[0], outcome)
    return outcome.exit_code


def _parse(arguments: Sequence[str], hook_id: str) -> _Arguments:
    words = list(arguments)
    if os.environ.get("PRE_COMMIT") == "1":
        # A runner puts no `--` before file names, so one that starts with a dash must be told.
        words = [
            f"./{word}" if word[:1] == "-" and os.path.lexists(word) else word for word in words
        ]
    # Hooks and CI pass no other flag, and loading argparse is a tenth of an idle run.
    flags = {word for word in words if word.startswith("-")}
    if flags in (set(), {"--staged"}, {"--all"}):
        paths = _plain([word for word in words if word not in flags])
        return _Arguments(Request(hook_id, paths, "--staged" in flags, audit="--all" in flags))
    return _parse_flags(words, hook_id)


def _parse_flags(words: Sequence[str], hook_id: str) -> _Arguments:
    from pawl.commands.console import Parser

    name, about = "check", "Run the four main checks, and any others in the settings"
    if hook_id in CHECKS:
        name, about = hook_id, CHECKS.summary(hook_id)
    parser = Parser(f"pawl {name}", f"{about}.", epilog=_WITHOUT_A_FLAG)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="report only on these")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--staged", action="store_true", help="judge what is staged")
    scope.add_argument("--base", metavar="REF", help="judge what changed since leaving REF")
    scope.add_argument("--all", action="store_true", help="audit the working tree")
    parser.add_argument("--format", choices=_FORMATS, default="text", help="default: text")
    parser.add_argument("--fix", action="store_true", help="rewrite files where that is safe")
    options, rest = parser.parse_known_args(words)
    if rest:  # Paths on both sides of an option.
        options = parser.parse_intermixed_args(words)
    request = Request(
        hook_id, _plain(options.paths), options.staged, options.base, options.all, options.fix
    )
    return _Arguments(request, options.format)


def _plain(paths: Sequence[str]) -> list[str]:
    return [path.removeprefix("./") or "." for path in paths]


def _scopes(request: Request) -> list["Scope"]:
    located = locate()
    from pawl.core.bases import resolve_scopes

    repository = Repository(located=located)
    scopes = resolve_scopes(repository, request, CHECKS)
    record_this_copy(repository.state_dir)
    return scopes


def _judge(scopes: Sequence["Scope"], hook_id: str) -> "Outcome":
    from pawl.core.engine import Outcome, run_checks, suite_for
    from pawl.core.settings import load_settings

    outcome = Outcome()
    for scope in scopes:
        settings = load_settings(scope.target, CHECKS)
        check_ids = [hook_id] if hook_id in CHECKS else suite_for(scope, settings)
        earlier = len(outcome.findings)
        run_checks(check_ids, scope, settings, outcome)
        if scope.label and len(outcome.findings) > earlier:
            outcome.notes.append(f"the findings are in {scope.label}, which is not checked out")
    if len(scopes) > 1:  # Pushed refs can share a commit.
        outcome.findings = list(dict.fromkeys(outcome.findings))
    return outcome


def _failure(error: Exception) -> "Outcome":
    from pawl.core.engine import Outcome

    outcome = Outcome()
    outcome.errors.append(describe(error))
    return outcome


def _fix(scopes: Sequence["Scope"], request: Request, outcome: "Outcome") -> "Outcome":
    from pawl.core.fix import apply_fixes
    from pawl.git.trees import WorkingTree

    rewritten = apply_fixes(outcome)
    # The verdict is always about the target, and a fix does not reach the index or a commit.
    target_is_fixed = isinstance(scopes[0].target, WorkingTree)
    if rewritten and target_is_fixed and not outcome.errors:
        outcome = _judge(_scopes(request), request.hook_id)
    if not (rewritten or outcome.errors):
        outcome.notes.append("--fix changed no file")
    next_step = "" if target_is_fixed else "; review it and stage it"
    outcome.notes += [f"fixed {path}{next_step}" for path in rewritten]
    return outcome


def _print(outcome: "Outcome", request: Request, format_name: str) -> None:
    is_text = format_name == "text"
    if is_text and not (outcome.findings or outcome.notes or outcome.errors):
        return
    from pawl.commands.console import complain
    from pawl.core.reports import render

    sys.stdout.write(render(outcome, format_name, request.paths, after_fix=request.fix))
    sys.stdout.flush()
    if not is_text:  # The other formats have no place for notes.
        for note in outcome.notes:
            complain(note)
    for error in outcome.errors:
        complain(error)


def _log_refused_commit(scope: "Scope", outcome: "Outcome") -> None:
    from pawl.git.trees import Index

    if isinstance(scope.target, Index):
        from pawl.core.refusals import record_commit

        record_commit(scope.target.repository, CHECKS, outcome)
