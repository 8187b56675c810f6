"""Missing companions and forbidden paths, as findings that follow a file when it is renamed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pawl.checks.layout.companions import unmet_needs
from pawl.core.check import Finding
from pawl.core.run import Job
from pawl.git.snapshot import Snapshot

if TYPE_CHECKING:
    from pawl.core.options import Options


def faults(job: Job, snapshot: Snapshot, rules: Sequence[Options]) -> list[Finding]:
    found = list(_faults(job, snapshot, rules))
    if snapshot is job.target:
        return found
    kept = set(job.target.existing(finding.path for finding in found))
    gone = {finding.path for finding in found} - kept
    if not gone:
        return found
    from pawl.git.renames import renames

    # A path is all the content that these findings have, so the base's take the new names.
    now = {(_demand(one), one.path): one for one in _faults(job, job.target, rules)}
    paths = {path for _, path in now}
    added = paths - set(snapshot.existing(paths))
    new_path = renames(snapshot, sorted(gone), job.target, sorted(added))
    return [
        one._replace(identity=now.get((_demand(one), new_path.get(one.path, "")), one).identity)
        for one in found
    ]


def _demand(finding: Finding) -> str:
    return finding.identity[0].partition("\0")[0]


def _faults(job: Job, snapshot: Snapshot, rules: Sequence[Options]) -> Iterator[Finding]:
    files = job.files(snapshot)
    for rule in rules:
        name = rule["name"]
        for path in files:
            if rule["forbid"](path) and not rule["except"](path):
                yield Finding(
                    "ERR_FORBIDDEN_PATH",
                    path,
                    f'"{name}" forbids this path',
                    rule["help"] or "Move the file or delete it.",
                    (f"{name}\0{path}",),
                    rule=name,
                    whole_file=True,
                )
        for need in unmet_needs(job, snapshot, rule) if rule["each"] else ():
            yield Finding(
                "ERR_MISSING_COMPANION",
                need.path,
                f'"{name}" requires {need.companion}, which is missing',
                rule["help"] or "Add the missing file in the same change.",
                (f"{name}\n{need.template.text}\0{need.owner}",),
                rule=name,
                whole_file=True,
                curable_elsewhere=True,
            )
