"""`pawl check` and `pawl HOOK-ID`."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from pawl.checks import CHECKS
from pawl.commands.console import Parser, complain
from pawl.core.bases import resolve_scope
from pawl.core.engine import Outcome
from pawl.core.scope import Scope
from pawl.errors import describe
from pawl.git.repository import Repository
from pawl.git.trees import Index, WorkingTree

_FORMATS = ("text", "compact", "json", "github", "sarif")
_WITHOUT_A_FLAG = (
    "With none of --staged, --base and --all, it judges the change that git or pre-commit is"
    " handling, or what changed since PAWL_BASE, or else audits the working tree."
)


def _parse(arguments: Sequence[str], hook_id: str) -> Namespace:
    name, about = "check", "Run the four main checks, and any others in the settings"
    if hook_id in CHECKS:
        name, about = hook_id, CHECKS[hook_id][1]
    parser = Parser(f"pawl {name}", f"{about}.", epilog=_WITHOUT_A_FLAG)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="report only on these")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--staged", action="store_true", help="judge what is staged")
    scope.add_argument("--base", metavar="REF", help="judge what changed since leaving REF")
    scope.add_argument("--all", action="store_true", help="audit the working tree")
    parser.add_argument("--format", choices=_FORMATS, default="text", help="default: text")
    parser.add_argument("--fix", action="store_true", help="rewrite files where that is safe")
    if os.environ.get("PRE_COMMIT") == "1":
        # A runner puts no `--` before file names, so one that starts with a dash must be told.
        arguments = [
            f"./{word}" if word.startswith("-") and os.path.lexists(word) else word
            for word in arguments
        ]
    options, rest = parser.parse_known_args(arguments)
    if rest:  # Paths on both sides of an option.
        options = parser.parse_intermixed_args(arguments)
    options.paths = [path.removeprefix("./") or "." for path in options.paths]
    return options


def _scope(hook_id: str, options: Namespace) -> Scope:
    flags = {"staged": options.staged, "base": options.base, "audit": options.all}
    return resolve_scope(Repository(), CHECKS, hook_id, options.paths, **flags)


def _judge(scope: Scope, hook_id: str) -> Outcome:
    # Git is already at work on the scope, so these imports cost no waiting.
    from pawl.core.engine import run_checks
    from pawl.core.settings import load_settings

    settings = load_settings(scope.target, CHECKS)
    return run_checks([hook_id] if hook_id in CHECKS else settings.suite(), scope, settings)


def _fix(scope: Scope, hook_id: str, options: Namespace, outcome: Outcome) -> Outcome:
    from pawl.core.fix import apply_fixes

    rewritten = apply_fixes(outcome)
    # The verdict is always about the target, and a fix does not reach the index.
    is_judged = isinstance(scope.target, WorkingTree)
    if rewritten and is_judged and not outcome.errors:
        outcome = _judge(_scope(hook_id, options), hook_id)
    if not (rewritten or outcome.errors):
        outcome.notes.append("--fix changed no file")
    next_step = "" if is_judged else "; review it and stage it"
    outcome.notes += [f"fixed {path}{next_step}" for path in rewritten]
    return outcome


def _print(outcome: Outcome, format_name: str) -> None:
    if outcome.findings or outcome.notes or format_name != "text":
        from pawl.core.reports import render

        sys.stdout.write(render(outcome, format_name))
        sys.stdout.flush()
    for line in (outcome.notes if format_name != "text" else []) + outcome.errors:
        complain(line)


def main(arguments: Sequence[str], hook_id: str = "pawl") -> int:
    options, scope = _parse(arguments, hook_id), None
    try:
        scope = _scope(hook_id, options)
        outcome = _judge(scope, hook_id)
        if options.fix and outcome.findings:
            outcome = _fix(scope, hook_id, options, outcome)
    except Exception as error:  # The report keeps its format, whatever went wrong.
        outcome = Outcome()
        outcome.errors.append(describe(error))
    _print(outcome, options.format)
    if outcome.exit_code and scope and isinstance(scope.target, Index):
        from pawl.core.refusals import record_commit

        record_commit(scope.target.repository, CHECKS, outcome)
    return outcome.exit_code
