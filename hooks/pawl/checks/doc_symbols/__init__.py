"""Refuses documents that name a symbol or a file which the repository lacks.

There are two rules. A dotted name that starts with one of the repository's packages must exist:
`references` reads each `document` and asks the symbol `table`. And what a document `mentions` must
not go from under it: `removed_names` and `removed_files` compare the two sides of the change.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import changed_code, is_document
from pawl.checks.doc_symbols.prefilter import lost_words
from pawl.core.check import Check, Fact, Finding
from pawl.core.options import TableOf
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def check_tree(run: Run[Options], tree: Snapshot) -> Iterable[Finding]:
    if run.changed is not None:
        has_text = any(is_document(path) or run.settings.task_globs(path) for path in run.changed)
        if not (has_text or changed_code(run)):
            return []
    from pawl.checks.doc_symbols.references import findings

    return findings(run, tree)


def check_change(run: Run[Options]) -> Iterator[Finding]:
    changed = sorted(run.changed or ())
    if run.target.existing(changed) != changed:
        from pawl.checks.doc_symbols import removed_files

        yield from removed_files.findings(run)
    if lost := lost_words(run):
        from pawl.checks.doc_symbols import removed_names

        yield from removed_names.findings(run, lost)


def needs_base(run: Run[Options]) -> bool:
    """Where everything that the documents mention exists, no change can have removed any of it."""
    from pawl.checks.doc_symbols import removed_files, removed_names

    return removed_files.has_dead_mention(run) or removed_names.has_unknown_name(run)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.doc_symbols.references import tally

    yield tally(run)


CHECK = Check(
    options=TableOf(Options),
    paths=is_document,
    paths_option="paths",
    check_tree=check_tree,
    check_change=check_change,
    needs_base=needs_base,
    status=status,
    before_write=False,
)
