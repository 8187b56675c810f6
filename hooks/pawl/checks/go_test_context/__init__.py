"""Refuses `context.Background()` and `context.TODO()` in Go tests.

`search` has the `reader` describe each `call`, from parsed `code` and its `handles` and `cleanups`.
For `--fix`, `fixes` follows each context's `flow` and `escapes` through its `package`, and
`rewrite` edits the calls that are safe to change.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from pawl.core.check import Check
from pawl.core.options import Flag, GlobList, Table
from pawl.core.run import Job
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.core.check import Fact, Finding, Fix


def is_own_go_file(path: str) -> bool:
    return path.endswith(".go") and "/vendor/" not in f"/{path}" and "/testdata/" not in f"/{path}"


def find(job: Job, snapshot: Snapshot) -> Iterable[Finding]:
    files = [path for path in job.files(snapshot) if path.endswith(".go")]
    if not files:
        return []
    from pawl.checks.go_test_context.search import search

    return search(job, snapshot, files)


def fix(job: Job, findings: Sequence[Finding]) -> Mapping[str, Fix]:
    from pawl.checks.go_test_context.fixes import fixes

    return fixes(job, findings)


def status(job: Job, findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.core.check import Fact
    from pawl.text.globs import Globs

    files = [path for path in job.files(job.target) if path.endswith(".go")]
    for glob in job.options["scaffolding"].globs:
        if not any(map(Globs([glob]), files)):
            yield Fact(f"the scaffolding glob '{glob}' matches no Go file in scope", idle=True)


CHECK = Check(
    options=Table(
        {
            "strict": Flag("Refuse every call in scope, whatever surrounds it.", default=False),
            "scaffolding": GlobList("Further files to treat as test files.", default=[]),
            "paths": GlobList("The Go files to read, in place of the default paths."),
        }
    ),
    paths=is_own_go_file,
    paths_option="paths",
    find=find,
    fix=fix,
    status=status,
)
