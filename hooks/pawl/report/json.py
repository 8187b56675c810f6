"""The report for programs."""

from __future__ import annotations

import json

from pawl.engine.outcome import Outcome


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
    # DEL is the one control character that json leaves as it is.
    report = json.dumps({"findings": findings, **counts, "errors": outcome.errors})
    return report.replace("\x7f", "\\u007f") + "\n"
