"""Refuses wording in task files that leaves a hole where a fact should be.

`search` passes each file through a `sieve` for the `phrases`. What is left goes to `matching`,
which reads its `prose` and `front_matter`, and lets mere `mentions` pass.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from pawl.core.check import Check
from pawl.core.options import Either, GlobList, ListOf, Pattern, Table, Text, one_of
from pawl.core.run import Job
from pawl.git.snapshot import Snapshot
from pawl.text.globs import Globs

if TYPE_CHECKING:
    from pawl.core.check import Fact, Finding

TASK_GLOBS = Globs(
    (
        "tasks/**/*.{md,txt}",
        "**/{task,tasks}.md",
        "**/*.task.md",
        "docs/{tasks,plans,superpowers/plans,stories}/**/*.md",
        "specs/*/plan.md",
        "backlog/tasks/**/*.md",
        ".taskmaster/tasks/*.{md,txt}",
        "**/.cursor/plans/**/*.md",
        "_bmad-output/implementation-artifacts/**/*.md",
    ),
    any_case=True,
)


def is_task_file(path: str) -> bool:
    """Whether the path is among the default ones. The first test spares most the pattern."""
    return path.lower().endswith((".md", ".txt")) and TASK_GLOBS(path)


_PHRASE = Either(
    Text(),
    Table(
        {
            "text": Text("The words, matched whole and in any letter case."),
            "pattern": Pattern("A regular expression, matched in any letter case."),
            "help": Text("What to write instead."),
        },
        verify=one_of("text", "pattern"),
    ),
)


def find(job: Job, snapshot: Snapshot) -> Iterable[Finding]:
    files = job.files(snapshot)
    if not files:
        return []
    from pawl.checks.banned_phrases.search import search

    return search(job, snapshot, files)


def status(job: Job, findings: Sequence[Finding]) -> Iterator[Fact]:
    from pawl.checks.banned_phrases.phrases import phrases_in_force
    from pawl.core.check import Fact

    if not phrases_in_force(job.options):
        yield Fact("the settings leave no phrase to refuse", idle=True)


CHECK = Check(
    options=Table(
        {
            "paths": GlobList("The task files, in place of the default paths."),
            "phrases": ListOf(_PHRASE, "The phrases, in place of the default ones."),
            "extend-phrases": ListOf(_PHRASE, "Further phrases.", default=[]),
            "ignore-phrases": ListOf(
                _PHRASE, "Phrases, or longer wordings, to accept.", default=[]
            ),
            "skip-sections": ListOf(
                Text(),
                "Headings whose sections are not read.",
                default=["Dev Agent Record", "QA Results"],
            ),
        }
    ),
    paths=is_task_file,
    paths_option="paths",
    find=find,
    status=status,
)
