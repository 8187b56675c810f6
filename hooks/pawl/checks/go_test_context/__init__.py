"""Refuses `context.Background()` and `context.TODO()` in Go tests.

- `prefilter`: Which files are worth reading.
- `code`, `syntax`, `source`, `declaration`, `handles`: The structure of one Go file.
- `calls`, `uses`: Its empty contexts, and what is done with each on the spot.
- `hazards`, `flow`: The code that outlives a test, and the calls that feed it.
- `package`: The same across the files of a package, through the `records` that the cache holds.
- `modules`: What go.mod says.
- `search`, `advice`: The verdict and its wording.
- `rewrite`: What `--fix` does.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from pawl.core.check import Check, Fact, Finding, Fix
from pawl.core.options import Flag, GlobList, Table, TableOf
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.globs import Globs
from pawl.text.roles import is_foreign

if TYPE_CHECKING:
    from pawl.checks.go_test_context.search import CallSearch


class Options(Table):
    strict = Flag("Refuse every call in scope, whatever surrounds it.", default=False)
    scaffolding = GlobList("Further files to treat as test files.", default=[])
    paths = GlobList("The Go files to read, in place of the default paths.").optional()


def is_own_go_file(path: str) -> bool:
    return path.endswith(".go") and not is_foreign(path)


def _search(run: Run[Options]) -> CallSearch:
    from pawl.checks.go_test_context.search import CallSearch

    return run.shared(CallSearch)


def check_tree(run: Run[Options], tree: Snapshot) -> Iterable[Finding]:
    paths = [path for path in run.files(tree) if path.endswith(".go")]
    return _search(run).findings(tree, paths) if paths else []


def mark_fixable(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Finding]:
    refusals = _search(run).refusals
    for finding in findings:
        why_left = refusals[finding.path, finding.line, finding.column].why_left
        yield finding._replace(fixable=not why_left, fix_note=why_left)


def fix(run: Run[Options], findings: Sequence[Finding]) -> Mapping[str, Fix]:
    from pawl.checks.go_test_context.rewrite import rewritten

    refusals = _search(run).refusals
    handles = defaultdict[str, dict[int, str]](dict)
    for finding in findings:
        if finding.fixable:
            call = refusals[finding.path, finding.line, finding.column].call
            handles[finding.path][call.number] = call.handle
    return {path: partial(rewritten, of_file) for path, of_file in handles.items()}


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    files = [path for path in run.files(run.target) if path.endswith(".go")]
    for glob in run.options.scaffolding.globs:
        if not any(map(Globs([glob]), files)):
            yield Fact(f"the scaffolding glob '{glob}' matches no Go file in scope", idle=True)
    # Go itself ignores only `vendor` and `testdata`, so it runs the tests in other such folders.
    skipped = []
    for path in run.target.ending_in(("_test.go",)):
        is_ignored_by_go = not {"vendor", "testdata"}.isdisjoint(path.split("/"))
        if is_foreign(path) and not is_ignored_by_go and not run.in_scope(path):
            skipped.append(path)
    if skipped:
        yield Fact(
            "skips Go tests in vendored and fixture folders"
            f" ({len(skipped)}, such as {skipped[0]}); set `paths` to check them"
        )


CHECK = Check(
    options=TableOf(Options),
    paths=is_own_go_file,
    paths_option="paths",
    check_tree=check_tree,
    mark_fixable=mark_fixable,
    fix=fix,
    status=status,
)
