"""Missing companions and forbidden paths, as findings that follow a file when it is renamed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.checks.layout.companions import unmet_needs
from pawl.checks.layout.options import LayoutRule, Options
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot


def faults(run: Run[Options], snapshot: Snapshot, rules: Sequence[LayoutRule]) -> list[Finding]:
    found = list(_faults(run, snapshot, rules))
    if snapshot is run.target:
        return found
    kept = set(run.target.existing(finding.path for finding in found))
    gone = {finding.path for finding in found} - kept
    if not gone:
        return found
    from pawl.git.renames import renames

    # A path is all the content that these findings have, so the base's take the new names.
    now = {(_demand(one), one.path): one for one in _faults(run, run.target, rules)}
    paths = {path for _, path in now}
    added = paths - set(snapshot.existing(paths))
    new_path = renames(snapshot, sorted(gone), run.target, sorted(added))
    return [
        one._replace(identity=now.get((_demand(one), new_path.get(one.path, "")), one).identity)
        for one in found
    ]


def _demand(finding: Finding) -> str:
    return finding.identity[0].partition("\0")[0]


def _faults(
    run: Run[Options], snapshot: Snapshot, rules: Sequence[LayoutRule]
) -> Iterator[Finding]:
    files = run.files(snapshot)
    for rule in rules:
        name = rule.name
        for path in files:
            if rule.forbid(path) and not rule.except_(path):
                yield Finding(
                    "ERR_FORBIDDEN_PATH",
                    path,
                    f'"{name}" forbids this path',
                    rule.help or "Move the file or delete it.",
                    (f"{name}\0{path}",),
                    rule=name,
                    whole_file=True,
                )
        for need in unmet_needs(run, snapshot, rule) if rule.each else ():
            yield Finding(
                "ERR_MISSING_COMPANION",
                need.path,
                f'"{name}" requires {need.companion}, which is missing',
                rule.help or "Add the missing file in the same change.",
                (f"{name}\n{need.template.text}\0{need.owner}",),
                rule=name,
                whole_file=True,
                needs_whole_change=True,
            )
