"""Turns an outcome into text."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from urllib.parse import quote

import pawl
from pawl.core.check import Finding
from pawl.core.engine import Outcome
from pawl.text.escape import as_json, coloured, counted, printable


def render(outcome: Outcome, format_name: str) -> str:
    return FORMATS[format_name](outcome)


def with_advice(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each finding with its help, or with "" when an earlier one has given the same."""
    said = set()
    for finding in findings:
        yield finding, "" if finding.help in said else finding.help
        said.add(finding.help)


_CONTEXT = 80  # Characters of a long line that are shown on each side of the span.
_AUDIT_HINT = (
    "An audit reports old findings too. To judge only new work, set PAWL_BASE to the branch it"
    " started from, as in PAWL_BASE=origin/main."
)


def render_text(outcome: Outcome) -> str:
    lines: list[str] = []
    for finding, advice in with_advice(outcome.findings):
        place = coloured(printable(f"{finding.path}:{finding.line}:{finding.column}"), "1")
        lines.append(f"{place}: {printable(finding.message)} [{finding.check}]")
        lines += _excerpt(finding)
        lines += (f"      | {printable(line)}" for line in finding.detail.splitlines())
        if advice:
            lines.append(f"  {coloured('help', '1;36')}: {printable(advice)}")
        lines.append("")
    if outcome.findings:
        passed = {"inherited": outcome.inherited, "waived": len(outcome.waived)}
        aside = " and ".join(f"{number:,} {kind}" for kind, number in passed.items() if number)
        summary = f"pawl refused {counted(len(outcome.findings), 'finding')}"
        lines.append(coloured(summary, "1;31") + (f" (not shown: {aside})." if aside else "."))
        lines += _waiver_hint(outcome.findings)
        lines += [_AUDIT_HINT] * outcome.audited
    lines += (f"pawl: {printable(note)}" for note in outcome.notes)
    return "".join(f"{line}\n" for line in lines)


def _waiver_hint(findings: Sequence[Finding]) -> Iterator[str]:
    """Each way to waive, when a check's own advice does not show a waiver."""
    hints = [
        finding.waiver_hint
        for finding in findings
        if not ("pawl: allow" in finding.help or "[[allow]]" in finding.help)
    ]
    yield from map(printable, list(dict.fromkeys(hints))[:3])


def _excerpt(finding: Finding) -> Iterator[str]:
    source, start = finding.source, finding.column - 1
    if not source or source.isspace():
        return
    end = finding.end_column - 1 if finding.end_line == finding.line else len(source)
    end = min(end, start + 2 * _CONTEXT) if finding.end_line else start + 1
    before = "..." * (start > _CONTEXT) + source[max(0, start - _CONTEXT) : start]
    after = source[end : end + _CONTEXT] + "..." * (len(source) > end + _CONTEXT)

    def shown(text: str) -> str:
        return printable(f"| {text}".replace("\t", "    "))

    indent = _width(shown(before)) - len("| ")
    marks = "^" * max(1, _width(shown(source[start:end])) - len("| "))
    yield f"{finding.line:>5} {shown(before + source[start:end] + after).rstrip()}"
    yield f"{' ' * max(5, len(str(finding.line)))} | {' ' * indent}{coloured(marks, '1;31')}"


def _width(text: str) -> int:
    """Terminal cells, so that the marks stand under the span in any script."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def token(code: str, place: str | None, summary: str) -> str:
    """`[ERR_CODE: path:line] summary`, or `[ERR_CODE] summary` with no place."""
    return printable(f"[{code}: {place}] {summary}" if place else f"[{code}] {summary}")


def render_compact(outcome: Outcome) -> str:
    lines = []
    for finding, advice in with_advice(outcome.findings):
        line = token(finding.code, f"{finding.path}:{finding.line}", finding.message)
        lines.append(f"{line}. {printable(advice)}\n" if advice else f"{line}\n")
    return "".join(lines)


def finding_record(finding: Finding) -> dict[str, object]:
    return {
        "check": finding.check,
        "code": finding.code,
        "path": finding.path,
        "line": finding.line,
        "column": finding.column,
        "message": "\n".join(filter(None, (finding.message, finding.detail))),
        "help": finding.help,
    }


def render_json(outcome: Outcome) -> str:
    findings = [finding_record(finding) for finding in outcome.findings]
    counts = {"inherited": outcome.inherited, "waived": len(outcome.waived)}
    return as_json({"findings": findings, **counts, "errors": outcome.errors}) + "\n"


def _data(*lines: str) -> str:
    return "%0A".join(printable(line).replace("%", "%25") for line in lines if line)


def _property(value: str) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")


def render_github(outcome: Outcome) -> str:
    commands = [
        f"::error file={_property(finding.path)},line={finding.line},col={finding.column},"
        f"title={_property(f'{finding.check} {finding.code}')}"
        f"::{_data(finding.message, *finding.detail.splitlines(), finding.help)}\n"
        for finding in outcome.findings
    ]
    commands += [f"::error title=pawl could not check::{_data(e)}\n" for e in outcome.errors]
    return "".join(commands)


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


def render_sarif(outcome: Outcome) -> str:
    seen = Counter[tuple[str, str]]()
    results = []
    for finding in outcome.findings:
        seen[finding.path, finding.identity[0]] += 1
        results.append(_result(finding, seen[finding.path, finding.identity[0]]))
    registry = outcome.runs[0].settings.registry if outcome.runs else None
    rules = [
        {
            "id": code,
            "name": check_id,
            "shortDescription": _message(registry.summary(check_id) if registry else ""),
        }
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


FORMATS = {
    "text": render_text,
    "compact": render_compact,
    "json": render_json,
    "github": render_github,
    "sarif": render_sarif,
}
