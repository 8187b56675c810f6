"""Sorts a check's findings into inherited, waived and refused."""

from __future__ import annotations

from collections.abc import Iterable

from pawl.checks.finding import Finding
from pawl.checks.job import Job
from pawl.engine.introduced import Placed, introduced, placed
from pawl.engine.outcome import Outcome
from pawl.errors import CannotCheck
from pawl.snapshots.snapshot import Snapshot
from pawl.snapshots.sources import Sources
from pawl.waivers.lookup import Waivers


def sift(job: Job, findings: list[Finding], outcome: Outcome) -> None:
    sources = Sources(job.target)
    job.target.existing({finding.path for finding in findings})
    waivers = Waivers(job, sources)
    new = findings
    if job.bases and not job.check.ratchet:
        # Unwaived findings pair off first, so that a choice between equals never causes a refusal.
        unwaived, waived = list[Placed](), list[Placed]()
        for finding in _in_order(findings):
            (waived if waivers.covering(finding) else unwaived).append(placed(finding, sources))
        new = introduced(unwaived + waived, [_base_findings(job, base) for base in job.bases])
    # Narrowing comes after subtracting, so that a move between two batches is still a move.
    new = [finding for finding in new if job.reports(finding.path)]
    outcome.inherited += sum(job.reports(finding.path) for finding in findings) - len(new)
    for finding in _in_order(new):
        source = "" if finding.whole_file else sources.line(finding.path, finding.line)
        finding = finding._replace(check=job.check_id, source=source)
        if waivers.may_cover(finding.path):
            if waiver := waivers.covering(finding):
                outcome.waived.append((finding, waiver))
                continue
            if objection := waivers.objection(finding):
                finding = finding._replace(message=f"{finding.message} ({objection})")
        outcome.findings.append(finding)
        outcome.audited |= not job.bases


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.path, finding.line, finding.column))


def _base_findings(job: Job, base: Snapshot) -> list[Placed]:
    try:
        findings = [found for found in job.check.find(job, base) if not job.silenced(found.path)]
    except CannotCheck:  # A broken base never blocks the change that repairs it.
        return []
    sources = Sources(base)
    return [placed(finding, sources) for finding in _in_order(findings)]
