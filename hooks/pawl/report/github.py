"""Workflow commands, which GitHub Actions shows as annotations on the changed lines."""

from __future__ import annotations

from pawl.engine.outcome import Outcome
from pawl.report.escape import printable


def _data(*lines: str) -> str:
    return "%0A".join(printable(line).replace("%", "%25") for line in lines if line)


def _property(value: str) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")


def render(outcome: Outcome) -> str:
    commands = [
        f"::error file={_property(finding.path)},line={finding.line},col={finding.column},"
        f"title={_property(f'{finding.check} {finding.code}')}"
        f"::{_data(finding.message, *finding.detail.splitlines(), finding.help)}\n"
        for finding in outcome.findings
    ]
    commands += [f"::error title=pawl could not check::{_data(e)}\n" for e in outcome.errors]
    return "".join(commands)
