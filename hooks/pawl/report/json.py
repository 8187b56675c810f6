"""The report for programs."""

from __future__ import annotations

from pawl.engine.outcome import Outcome
from pawl.report.escape import as_json


def render(outcome: Outcome) -> str:
    findings = [
        {
            "check": finding.check,
            "code": finding.code,
            "path": finding.path,
            "line": finding.line,
            "column": finding.column,
            "message": "\n".join(filter(None, (finding.message, finding.detail))),
            "help": finding.help,
        }
        for finding in outcome.findings
    ]
    counts = {"inherited": outcome.inherited, "waived": len(outcome.waived)}
    return as_json({"findings": findings, **counts, "errors": outcome.errors}) + "\n"
