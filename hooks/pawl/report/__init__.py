"""Turns an outcome into text. The format `name` is `render` in the module `pawl.report.name`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.checks.finding import Finding
    from pawl.engine.outcome import Outcome

FORMATS = ("text", "compact", "json", "github", "sarif")


def render(outcome: Outcome, format_name: str) -> str:
    report: str = import_module(f"{__name__}.{format_name}").render(outcome)
    return report


def with_advice(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each finding with its help, or with "" when an earlier one has given the same."""
    said = set()
    for finding in findings:
        yield finding, "" if finding.help in said else finding.help
        said.add(finding.help)
