"""Refuses Markdown that names a symbol the repository lacks, or calls a real one wrongly.

A `document` and its `*_snippet` readers yield `claims`. The `table` resolves them to `symbols`
through `go_names` and `python_names`. `verdicts` compares the two, and `doubts` withdraws each
refusal that has another explanation.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pawl.checks.doc_symbols.paths import changed_code, documents, is_document
from pawl.core.check import Check
from pawl.core.options import GlobList, Table
from pawl.core.run import Job
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.core.check import Fact, Finding


def find(job: Job, snapshot: Snapshot) -> Iterable[Finding]:
    paths = documents(job, snapshot, _candidates(job, snapshot))
    if not paths:
        return []
    from pawl.checks.doc_symbols.wording import findings

    return findings(job, snapshot, paths)


def _candidates(job: Job, snapshot: Snapshot) -> Iterable[str]:
    """The files whose claims the change can have made or broken."""
    if job.changed is None:
        return snapshot.paths()
    if changed_code(job):
        from pawl.checks.doc_symbols.reach import reach_of

        if reach_of(job):
            return snapshot.paths()
    return sorted(job.changed)


def status(job: Job, findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.doc_symbols.wording import tally

    yield tally(job, documents(job, job.target, job.target.paths()))


CHECK = Check(
    options=Table({"paths": GlobList("The documents, in place of every Markdown file.")}),
    paths=is_document,
    paths_option="paths",
    find=find,
    status=status,
    before_write=False,
)
