"""One token per finding, for a reader with little room: a coding agent."""

from __future__ import annotations

from pawl.report.escape import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.checks.finding import Finding
    from pawl.engine.outcome import Outcome


def token(code: str, place: str | None, summary: str) -> str:
    """`[ERR_CODE: path:line] summary`, or `[ERR_CODE] summary` with no place."""
    return printable(f"[{code}: {place}] {summary}" if place else f"[{code}] {summary}")


def finding_token(finding: Finding) -> str:
    return token(finding.code, f"{finding.path}:{finding.line}", finding.message)


def render(outcome: Outcome) -> str:
    lines, said = [], set()
    for finding in outcome.findings:
        advice = "" if finding.help in said else f". {printable(finding.help)}"
        said.add(finding.help)
        lines.append(f"{finding_token(finding)}{advice}\n")
    return "".join(lines)
