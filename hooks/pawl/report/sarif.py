"""SARIF 2.1.0, for code scanning services."""

from __future__ import annotations

import json
import os
from collections import Counter
from hashlib import sha256
from urllib.parse import quote

import pawl
from pawl.checks import CHECKS
from pawl.checks.finding import Finding
from pawl.engine.outcome import Outcome
from pawl.report.escape import printable

# In SARIF's plain text, brackets make links and braces make placeholders.
_LITERAL = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def _message(*lines: str) -> dict[str, str]:
    return {"text": "\n".join(printable(line).translate(_LITERAL) for line in lines if line)}


def _result(finding: Finding, occurrence: int) -> dict[str, object]:
    region = {"startLine": finding.line, "startColumn": finding.column}
    if finding.end_line:
        region |= {"endLine": finding.end_line, "endColumn": finding.end_column}
    file = {"uri": quote(os.fsencode(finding.path)), "uriBaseId": "%SRCROOT%"}
    digest = sha256(ascii(finding.identity[0]).encode()).hexdigest()[:32]
    return {
        "ruleId": finding.code,
        "level": "error",
        "message": _message(finding.message, *finding.detail.splitlines(), finding.help),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"pawlIdentity/v1": f"{digest}:{occurrence}"},
    }


def render(outcome: Outcome) -> str:
    seen = Counter[tuple[str, str]]()
    results = []
    for finding in outcome.findings:
        seen[finding.path, finding.identity[0]] += 1
        results.append(_result(finding, seen[finding.path, finding.identity[0]]))
    rules = [
        {"id": code, "name": check_id, "shortDescription": _message(CHECKS[check_id][1])}
        for code, check_id in {found.code: found.check for found in outcome.findings}.items()
    ]
    faults = [{"level": "error", "message": _message(error)} for error in outcome.errors]
    run = {
        "tool": {"driver": {"name": "pawl", "version": pawl.__version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not faults, "toolExecutionNotifications": faults}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}) + "\n"
