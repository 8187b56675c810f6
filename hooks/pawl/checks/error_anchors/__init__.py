"""Refuses troubleshooting rows that quote an error which the source does not hold.

`guides` yields `rows` with `quotes`, and source files yield `messages` (`extractor`, `verbatim`).
`grounds` reads only the files that `leads` and `probes` point to, into a `catalog`, where
`matching` decides whether a message grounds a quote. `verdict` drives them all.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pawl.checks.error_anchors.paths import SourceFilter, is_guide_or_source, may_hold_rows
from pawl.core.check import Check
from pawl.core.options import FilePath, GlobList, ListOf, Table, Text
from pawl.core.run import Job
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.core.check import Fact, Finding, Fix

_COLUMNS = [
    "error_anchor",
    "anchor",
    "error",
    "error message",
    "error text",
    "error string",
    "message",
]


def find(job: Job, snapshot: Snapshot) -> Iterator[Finding]:
    if job.options["index"]:
        from pawl.checks.error_anchors.committed_index import stale_entries

        yield from stale_entries(job, snapshot)
    # Added source can only ground more rows, so it takes a guide or older source to break one.
    changed, is_source = job.changed, SourceFilter(job)
    if (
        changed is None
        or any(may_hold_rows(job, path) for path in changed)
        or any(base.existing(filter(is_source, changed)) for base in job.bases)
    ):
        from pawl.checks.error_anchors.verdict import broken_rows

        yield from broken_rows(job, snapshot)


def fix(job: Job, findings: Sequence[Finding]) -> dict[str, Fix]:
    from pawl.checks.error_anchors.committed_index import regenerated

    path = job.options["index"]
    return {path: regenerated(job)} if any(found.path == path for found in findings) else {}


def status(job: Job, findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.error_anchors.guides import describe_guides

    return describe_guides(job)


CHECK = Check(
    options=Table(
        {
            "docs": GlobList("The guides, in place of the default paths. Each is read whole."),
            "sources": GlobList("The files whose messages count, in place of all source code."),
            "columns": ListOf(Text(), "The headers of error columns.", default=_COLUMNS),
            "index": FilePath("A committed index of error messages, to be kept up to date."),
        }
    ),
    paths=is_guide_or_source,
    paths_option="docs",
    find=find,
    fix=fix,
    status=status,
    before_write=False,
)
