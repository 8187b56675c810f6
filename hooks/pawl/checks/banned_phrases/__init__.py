"""Refuses wording in task files that leaves a hole where a fact should be.

`search` passes each file through a `sieve` for the `phrases`. What is left goes to `matching`,
which reads its `prose` and `front_matter`, and lets mere `mentions` pass.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from pawl.checks.banned_phrases.options import Options
from pawl.core.check import Check, Fact, Finding
from pawl.core.options import TableOf
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.roles import is_task_file


def find(run: Run[Options], snapshot: Snapshot) -> Iterable[Finding]:
    files = run.files(snapshot)
    if not files:
        return []
    from pawl.checks.banned_phrases.search import search

    return search(run, snapshot, files)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.banned_phrases.phrases import phrases_in_force

    if not phrases_in_force(run.options):
        yield Fact("the settings leave no phrase to refuse", idle=True)


CHECK = Check(
    options=TableOf(Options),
    paths=is_task_file,
    paths_option="paths",
    check_tree=find,
    status=status,
)
