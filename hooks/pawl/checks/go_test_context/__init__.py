"""Refuses `context.Background()` and `context.TODO()` in Go tests.

`search` has the `reader` describe each `call`, from parsed `code` and its `handles` and `cleanups`.
For `--fix`, `fixes` follows each context's `flow` and `escapes` through its `package`, and
`rewrite` edits the calls that are safe to change.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from pawl.checks.go_test_context.options import Options
from pawl.core.check import Check, Fact, Finding, Fix
from pawl.core.options import TableOf
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def is_own_go_file(path: str) -> bool:
    return path.endswith(".go") and "/vendor/" not in f"/{path}" and "/testdata/" not in f"/{path}"


def find(run: Run[Options], snapshot: Snapshot) -> Iterable[Finding]:
    files = [path for path in run.files(snapshot) if path.endswith(".go")]
    if not files:
        return []
    from pawl.checks.go_test_context.search import search

    return search(run, snapshot, files)


def fix(run: Run[Options], findings: Sequence[Finding]) -> Mapping[str, Fix]:
    from pawl.checks.go_test_context.fixes import fixes

    return fixes(run, findings)


def status(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.text.globs import Globs

    files = [path for path in run.files(run.target) if path.endswith(".go")]
    for glob in run.options.scaffolding.globs:
        if not any(map(Globs([glob]), files)):
            yield Fact(f"the scaffolding glob '{glob}' matches no Go file in scope", idle=True)


CHECK = Check(
    options=TableOf(Options),
    paths=is_own_go_file,
    paths_option="paths",
    check_tree=find,
    fix=fix,
    status=status,
)
