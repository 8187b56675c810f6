"""Turns an outcome into text. The format `name` is `render` in the module `pawl.report.name`."""

from __future__ import annotations

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.engine.outcome import Outcome

FORMATS = ("text", "compact", "json", "github", "sarif")


def render(outcome: Outcome, format_name: str) -> str:
    report: str = import_module(f"{__name__}.{format_name}").render(outcome)
    return report
