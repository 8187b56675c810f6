"""Refuses troubleshooting rows that quote an error which the source does not hold.

`guides` yields `rows` with `quotes`, and source files yield `messages` (`extractor`, `verbatim`).
`grounds` reads only the files that `leads` and `probes` point to, into a `catalog`, where
`matching` decides whether a message grounds a quote. `verdict` drives them all.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import SourceFilter, is_guide_or_source, may_hold_rows
from pawl.core.check import Check, Fact, Finding, Fix
from pawl.core.options import TableOf
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def find(run: Run[Options], snapshot: Snapshot) -> Iterator[Finding]:
    if run.options.index:
        from pawl.checks.error_anchors.committed_index import stale_entries

        yield from stale_entries(run, snapshot)
    # Added source can only ground more rows, so it takes a guide or older source to break one.
    changed, is_source = run.changed, SourceFilter(run)
    if (
        changed is None
        or any(may_hold_rows(run, path) for path in changed)
        or any(base.existing(filter(is_source, changed)) for base in run.bases)
    ):
        from pawl.checks.error_anchors.verdict import broken_rows

        yield from broken_rows(run, snapshot)


def fix(run: Run[Options], findings: Sequence[Finding]) -> dict[str, Fix]:
    from pawl.checks.error_anchors.committed_index import regenerated

    path = run.options.index or ""
    return {path: regenerated(run)} if any(found.path == path for found in findings) else {}


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.error_anchors.guides import describe_guides

    return describe_guides(run)


CHECK = Check(
    options=TableOf(Options),
    paths=is_guide_or_source,
    paths_option="docs",
    check_tree=find,
    fix=fix,
    status=status,
    before_write=False,
)
