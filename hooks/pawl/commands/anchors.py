"""`pawl anchors index`, `prompt` and `review`."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import Any

from pawl.checks import CHECKS
from pawl.checks.error_anchors.index import (
    CONVENTIONAL_PATH,
    index_of,
    parse_index,
    render_index,
    shrinkage,
)
from pawl.checks.error_anchors.messages import Message
from pawl.commands.console import Parser, complain
from pawl.core.bases import scope_since, staged_scope
from pawl.core.run import Run, working_run
from pawl.core.scope import Scope
from pawl.core.settings import load_settings
from pawl.errors import COULD_NOT_CHECK, PASSED, CannotCheck
from pawl.git.repository import NoRepository, Repository
from pawl.git.snapshot import MAX_FILE_BYTES
from pawl.git.trees import Commit, WorkingTree
from pawl.text.escape import as_json
from pawl.text.lines import decode


def _parser() -> Parser:
    parser = Parser("pawl anchors", "Index error messages; draft and review troubleshooting rows.")
    index, prompt, reviewer = parser.add_commands(
        index="print the messages at error sites",
        prompt="print the drafting contract, the index and the diff",
        review="keep the drafted rows that hold to the contract",
    )
    index.set_defaults(run=_index)
    index.add_argument("folder", nargs="?", metavar="DIR", help="default: the whole repository")
    index.add_argument("--all", action="store_true", help="print every indexed string")

    prompt.set_defaults(run=_prompt)
    change = prompt.add_mutually_exclusive_group()
    change.add_argument("--staged", action="store_true", help="show what is staged")
    change.add_argument("--base", metavar="REF", help="show what changed since leaving REF")

    reviewer.set_defaults(run=_review)
    reviewer.add_argument("draft", metavar="DRAFT.json", help="the draft, or - for standard input")
    reviewer.add_argument("--index", metavar="FILE", help="use this index, and not the source")
    reviewer.add_argument(
        "--format", choices=("json", "markdown"), default="json", help="default: json"
    )
    return parser


def _messages(run: Run[Any], folder: str = "", errors_only: bool = True) -> list[Message]:
    """An index with a file left out would look whole, so any fault stops the command."""
    paths = [path for path in run.target.paths() if path.startswith(folder)]
    messages = index_of(run, run.target, paths, errors_only=errors_only)
    if run.errors:
        raise CannotCheck(run.errors[0])
    return messages


def _index(options: Namespace) -> int:
    if options.folder and not os.path.isdir(options.folder):
        raise CannotCheck(f"{options.folder} is not a folder; correct the path")
    repository = Repository(options.folder or ".")
    run = working_run("error-anchors", repository, CHECKS)
    folder = repository.prefix if options.folder else ""
    messages = _messages(run, folder, errors_only=not options.all)
    sys.stdout.write(render_index(messages))
    if not messages:
        complain("the index is empty: no source file has a message that pawl can read")
    _warn_if_shrunk(run, folder, messages)
    return PASSED


def _warn_if_shrunk(run: Run[Any], folder: str, messages: Sequence[Message]) -> None:
    path = run.options.index or CONVENTIONAL_PATH
    repository = run.target.repository
    if path not in run.target:
        return
    with suppress(CannotCheck):
        if text := run.target.text(path):
            old = [one for one in parse_index(path, text) if one.path.startswith(folder)]
        else:  # A shell has emptied it, to redirect this command into it.
            old = parse_index(path, Commit(repository, repository.head).text(path))
        if fault := shrinkage(path, old, messages):
            complain(fault)


def _prompt(options: Namespace) -> int:
    from pawl.commands.drafting import change_to_show, render_prompt

    repository = Repository()
    if options.staged:
        scope = staged_scope(repository)
    elif repository.head:
        scope = scope_since(repository, options.base or os.environ.get("PAWL_BASE") or "HEAD")
    else:  # Before the first commit every file is new, staged or not.
        scope = Scope(WorkingTree(repository), [Commit(repository, None)])
    run = Run[Any]("error-anchors", scope, load_settings(scope.target, CHECKS))
    sys.stdout.write(render_prompt(render_index(_messages(run)), change_to_show(run)))
    return PASSED


def _text_of(name: str) -> str:
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise CannotCheck(f"cannot read {name}: {error.strerror}; correct the path") from error
    if len(data) > MAX_FILE_BYTES:
        raise CannotCheck(f"{name} is larger than {MAX_FILE_BYTES >> 20} MiB; split it")
    return decode(data)


def _review(options: Namespace) -> int:
    from pawl.commands.drafting import keep_drops, render_table, review

    draft = _text_of(options.draft)
    if options.index:
        messages = parse_index(options.index, _text_of(options.index))
    else:
        messages = _messages(working_run("error-anchors", Repository(), CHECKS), errors_only=False)
    result = review(options.draft, draft, (message.text for message in messages))
    if options.format == "markdown":
        sys.stdout.write(render_table(result))
    else:
        counts = {"accepted": len(result.rows), "dropped": len(result.drop_log)}
        print(as_json({**counts, "rows": result.rows, "drop_log": result.drop_log}, indent=2))
    with suppress(NoRepository):  # With --index, a draft can be reviewed anywhere.
        if result.drop_log and not keep_drops(Repository(), result.drop_log):
            complain("the dropped rows could not be logged, so `pawl stats` will not show them")
    for fault in result.faults:
        complain(fault)
    return COULD_NOT_CHECK if result.faults else PASSED


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    return int(options.run(options))
