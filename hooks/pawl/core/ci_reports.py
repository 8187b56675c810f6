"""The reports that CI services read. Each takes the outcome and the advice about `--fix`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from urllib.parse import quote

import pawl
from pawl.core.check import Finding
from pawl.core.engine import Outcome
from pawl.text.escape import as_json, printable, shortened


def _description(finding: Finding) -> list[str]:
    """The lines that a service shows beside the code."""
    lines = [finding.message, *finding.detail.splitlines(), finding.help]
    if finding.fix_note:
        lines.append(f"--fix leaves it: {finding.fix_note}")
    return lines


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:32]


def _with_fingerprints(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """A fingerprint outlasts edits around the finding. Copies in one file are numbered."""
    copies = Counter[tuple[str, str]]()
    for finding in findings:
        digest = _digest(finding.identity[0])
        copies[finding.path, digest] += 1
        yield finding, f"{digest}:{copies[finding.path, digest]}"


# Workflow commands for GitHub Actions


def github(outcome: Outcome, fix: str) -> list[str]:
    commands = []
    for finding in outcome.findings:
        place = f"file={_property(finding.path)},line={finding.line},col={finding.column}"
        title = _property(f"{finding.check} {finding.code}")
        commands.append(f"::error {place},title={title}::{_data(*_description(finding))}")
    for error in outcome.errors:
        commands.append(f"::error title=pawl could not check::{_data(error)}")
    if fix:
        commands.append(f"::notice title=pawl::{_data(fix)}")
    return commands


def _data(*lines: str) -> str:
    return "%0A".join(printable(line).replace("%", "%25") for line in lines if line)


def _property(value: str) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")


# SARIF

# In SARIF's plain text, brackets make links and braces make placeholders.
_LITERAL = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
# GitHub takes 1,024 characters, and escaping can double them.
_MAX_DESCRIPTION = 500


def sarif(outcome: Outcome, fix: str) -> list[str]:
    notifications = [{"level": "error", "message": _message(error)} for error in outcome.errors]
    if fix:
        notifications.append({"level": "note", "message": _message(fix)})
    invocation = {
        "executionSuccessful": not outcome.errors,
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": {"name": "pawl", "version": pawl.__version__, "rules": _rules(outcome)}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [_result(*pair) for pair in _with_fingerprints(outcome.findings)],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return [as_json({"$schema": schema, "version": "2.1.0", "runs": [run]})]


def _message(*lines: str) -> dict[str, str]:
    return {"text": "\n".join(printable(line).translate(_LITERAL) for line in lines if line)}


def _rules(outcome: Outcome) -> list[dict[str, object]]:
    """One rule for each code. Its help is all the advice that its findings give."""
    by_code: dict[str, list[Finding]] = {}
    for finding in outcome.findings:
        by_code.setdefault(finding.code, []).append(finding)
    rules: list[dict[str, object]] = []
    for code, findings in by_code.items():
        check_id = findings[0].check
        summary = outcome.runs[0].settings.registry.summary(check_id)
        advice = list(dict.fromkeys(finding.help for finding in findings))
        description = shortened(f"{summary}. {advice[0]}", _MAX_DESCRIPTION)
        rules.append(
            {
                "id": code,
                "name": check_id,
                "shortDescription": _message(summary),
                "fullDescription": _message(description),
                "help": _message(*advice, findings[0].waiver_hint),
                "defaultConfiguration": {"level": "error"},
            }
        )
    return rules


def _result(finding: Finding, fingerprint: str) -> dict[str, object]:
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line or finding.line,
        "endColumn": finding.end_column or finding.column + 1,
    }
    file = {"uri": quote(os.fsencode(finding.path)), "uriBaseId": "%SRCROOT%"}
    return {
        "ruleId": finding.code,
        "level": "error",
        "message": _message(*_description(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        # GitHub reads only the first key. Other services match alerts by any that stays the same.
        "partialFingerprints": {
            "primaryLocationLineHash": fingerprint,
            "pawlIdentity/v1": fingerprint,
        },
    }


# GitLab's code quality report


def gitlab(outcome: Outcome, fix: str) -> list[str]:
    issues = []
    for finding, fingerprint in _with_fingerprints(outcome.findings):
        lines = _description(finding)
        if fix and finding.fixable:  # The report is a bare list, with no place for a summary.
            lines.append(fix)
        issues.append(
            {
                "description": "\n".join(map(printable, lines)),
                "check_name": f"{finding.check}/{finding.code}",
                # GitLab shows one issue for each fingerprint, whatever its file.
                "fingerprint": _digest((finding.code, finding.path, fingerprint)),
                "severity": "major",
                "location": {"path": finding.path, "lines": {"begin": finding.line}},
            }
        )
    # Without these, a run that could not check would show every finding as fixed.
    for error in outcome.errors:
        issues.append(
            {
                "description": printable(f"pawl could not check: {error}"),
                "check_name": "pawl",
                "fingerprint": _digest(error),
                "severity": "blocker",
                "location": {"path": ".", "lines": {"begin": 1}},
            }
        )
    return [as_json(issues)]


FORMATS = {"github": github, "sarif": sarif, "gitlab": gitlab}
