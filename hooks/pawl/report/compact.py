"""One token per finding, for a reader with little room: a coding agent."""

from __future__ import annotations

from pawl.report import with_advice
from pawl.report.escape import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.engine.outcome import Outcome


def token(code: str, place: str | None, summary: str) -> str:
    """`[ERR_CODE: path:line] summary`, or `[ERR_CODE] summary` with no place."""
    return printable(f"[{code}: {place}] {summary}" if place else f"[{code}] {summary}")


def render(outcome: Outcome) -> str:
    lines = []
    for finding, advice in with_advice(outcome.findings):
        line = token(finding.code, f"{finding.path}:{finding.line}", finding.message)
        lines.append(f"{line}. {printable(advice)}\n" if advice else f"{line}\n")
    return "".join(lines)
