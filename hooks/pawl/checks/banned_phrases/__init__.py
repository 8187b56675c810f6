"""Refuses wording in task files that leaves a hole where a fact should be.

`search` looks for the `phrases` in the `prose` of each file. It lets pass those that have
`exemptions` in their sentence, and those in a plan's `background` or in work that is `finished`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import islice

from pawl.checks.banned_phrases.options import Options
from pawl.checks.banned_phrases.phrases import Prefilter, phrases_in_force
from pawl.core.check import Check, Fact, Finding
from pawl.core.options import TableOf
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot
from pawl.text.lines import MARKDOWN_ENDINGS, decode
from pawl.text.patterns import MAX_MATCHES
from pawl.text.roles import ARCHIVED, has_role, is_foreign, is_task_file

# With any number, date or marks around it, as in `3-done` or `archive-2024`.
_FINISHED_FOLDER = (
    r"(?i)(?:^|/)[\d_. -]*"
    r"(?:done|completed?|finished|closed|implemented|cancell?ed|archived?)[\d_. -]*/"
)


def check_tree(run: Run[Options], tree: Snapshot) -> Iterable[Finding]:
    named = run.scope.selection.names
    paths = [path for path in run.files(tree) if named(path) or not _is_put_away(path)]
    if not paths:
        return []
    prefilter = Prefilter(phrases_in_force(run.options))
    if run.changed is None:  # An audit forks, and each worker would load the parser again.
        import_module("pawl.checks.banned_phrases.search")

    def read(path: str, data: bytes) -> list[Finding]:
        source = _text_of(path, data)
        candidates = prefilter.candidates(source)
        if not candidates:
            return []
        from pawl.checks.banned_phrases.search import TaskFile

        task_file = TaskFile(path, source, candidates, run.options)
        findings = task_file.findings(run.changed or (), is_base=tree is not run.target)
        first = list(islice(findings, MAX_MATCHES + 1))
        if len(first) > MAX_MATCHES:
            raise CannotCheck(f"it has over {MAX_MATCHES:,} findings; split it, or exclude it")
        return first

    by_path = run.read_files(tree, paths, read, prefilter=prefilter.words)
    return [finding for findings in by_path.values() for finding in findings]


def _text_of(path: str, data: bytes) -> bytes:
    """The file in UTF-8. Empty for a picture, say, beside the task files."""
    source = decode(data).encode()
    if b"\0" not in source:
        return source
    if path.lower().endswith((*MARKDOWN_ENDINGS, ".txt")):
        raise CannotCheck(f"{path} holds NUL bytes; save it as UTF-8 text")
    return b""


def _is_put_away(path: str) -> bool:
    return has_role(path, ARCHIVED) or re.search(_FINISHED_FOLDER, path) is not None


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    if not phrases_in_force(run.options):
        yield Fact("the settings leave no phrase to refuse", idle=True)


CHECK = Check(
    options=TableOf(Options),
    paths=lambda path: is_task_file(path) and not is_foreign(path),
    paths_option="paths",
    check_tree=check_tree,
    status=status,
)
