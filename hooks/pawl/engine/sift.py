"""Sorts a check's findings into inherited, waived and refused."""

from __future__ import annotations

from pawl.checks.finding import Finding
from pawl.checks.job import Job
from pawl.engine.introduced import introduced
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
        bases = [(_base_findings(job, base), Sources(base)) for base in job.bases]
        new = introduced(findings, sources, bases, lambda found: bool(waivers.covering(found)))
    # Narrowing comes after subtracting, so that a move between two batches is still a move.
    new = [finding for finding in new if job.reports(finding.path)]
    outcome.inherited += sum(job.reports(finding.path) for finding in findings) - len(new)
    for finding in sorted(new, key=lambda found: (found.path, found.line, found.column)):
        source = "" if finding.whole_file else sources.line(finding.path, finding.line)
        finding = finding._replace(check=job.check_id, source=source)
        if waiver := waivers.covering(finding):
            outcome.waived.append((finding, waiver))
            continue
        if objection := waivers.objection(finding):
            finding = finding._replace(message=f"{finding.message} ({objection})")
        outcome.findings.append(finding)
        outcome.audited |= not job.bases


def _base_findings(job: Job, base: Snapshot) -> list[Finding]:
    try:
        return [found for found in job.check.find(job, base) if not job.silenced(found.path)]
    except CannotCheck:  # A broken base never blocks the change that repairs it.
        return []
