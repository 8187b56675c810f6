"""Refuses Markdown that names a symbol the repository lacks, or calls a real one wrongly.

A `document` and its `*_snippet` readers yield `claims`. The `table` resolves them to `symbols`
through `go_names` and `python_names`. `verdicts` compares the two, and `doubts` withdraws each
refusal that has another explanation.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.doc_symbols.options import Options
from pawl.checks.doc_symbols.paths import changed_code, documents, is_document
from pawl.core.check import Check, Fact, Finding
from pawl.core.options import TableOf
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def find(run: Run[Options], snapshot: Snapshot) -> Iterable[Finding]:
    paths = documents(run, snapshot, _candidates(run, snapshot))
    if not paths:
        return []
    from pawl.checks.doc_symbols.wording import findings

    return findings(run, snapshot, paths)


def _candidates(run: Run[Options], snapshot: Snapshot) -> Iterable[str]:
    """The files whose claims the change can have made or broken."""
    if run.changed is None:
        return snapshot.paths()
    if changed_code(run):
        from pawl.checks.doc_symbols.reach import reach_of

        if reach_of(run):
            return snapshot.paths()
    return sorted(run.changed)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.doc_symbols.wording import tally

    yield tally(run, documents(run, run.target, run.target.paths()))


CHECK = Check(
    options=TableOf(Options),
    paths=is_document,
    paths_option="paths",
    check_tree=find,
    status=status,
    before_write=False,
)
