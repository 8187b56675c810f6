"""Keeps the errors that guides quote in step with the source, by two rules: `rows` and `drift`.

Guides yield quotes (`guides`, `quotes`), source files yield messages (`messages`, `strings`), and
`matching` decides whether a message is what a quote quotes. `changes` tells from the diff which
quotes are at risk, and only for those does `search` look through the sources.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import is_guide_or_source, is_source, may_be_guide
from pawl.core.check import Check, Fact, Finding, Fix
from pawl.core.options import TableOf
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def check_tree(run: Run[Options], tree: Snapshot) -> Iterator[Finding]:
    if run.options.index:
        from pawl.checks.error_anchors.index import stale_entries

        yield from stale_entries(run, tree, run.options.index)
    if run.changed is None or _may_break_a_row(run):
        from pawl.checks.error_anchors.rows import broken_rows

        yield from broken_rows(run, tree)


def check_change(run: Run[Options]) -> Iterator[Finding]:
    if _may_break_a_quote(run):
        from pawl.checks.error_anchors.drift import drifted_quotes

        yield from drifted_quotes(run)


def _may_break_a_row(run: Run[Options]) -> bool:
    if any(may_be_guide(run, path) for path in run.changed or ()):
        from pawl.checks.error_anchors.changes import added_rows

        if run.shared(added_rows):
            return True
    return _may_break_a_quote(run)


def _may_break_a_quote(run: Run[Options]) -> bool:
    """Added source can only match more quotes, so it takes a change to older source."""
    sources = [path for path in run.changed or () if is_source(run, path)]
    if not any(base.existing(sources) for base in run.bases):
        return False
    from pawl.checks.error_anchors.changes import affected

    return bool(run.shared(affected).quotes)


def needs_base(run: Run[Options]) -> bool:
    from pawl.checks.error_anchors.guarded import guarded_quotes

    return bool(guarded_quotes(run))


def fix(run: Run[Options], findings: Sequence[Finding]) -> dict[str, Fix]:
    from pawl.checks.error_anchors.findings import quote_fixes
    from pawl.checks.error_anchors.index import regenerated

    fixes = quote_fixes(findings)
    index = run.options.index
    if index and any(finding.path == index for finding in findings):
        fixes[index] = regenerated(run, index)
    return fixes


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.error_anchors.guarded import describe_guides

    return describe_guides(run)


CHECK = Check(
    options=TableOf(Options),
    paths=is_guide_or_source,
    paths_option="docs",
    check_tree=check_tree,
    check_change=check_change,
    needs_base=needs_base,
    fix=fix,
    status=status,
    before_write=False,
)
