"""`pawl stats`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pawl.cli.arguments import Parser
from pawl.drafting.drops import recurring_drops
from pawl.errors import PASSED
from pawl.firings.log import log_path
from pawl.firings.summary import RECURS_AT, firings_in, summary
from pawl.report.escape import as_json, coloured, counted, printable, shortened
from pawl.snapshots.git import Repository
from pawl.support import journal

_CHARTS = {
    "by_check": "By check",
    "by_rule": "By rule",
    "by_week": "By week",
    "by_task": "By task file",
    "by_outcome": "By outcome",
}
_ROWS = 12
_LABEL_WIDTH = 46
_BAR_WIDTH = 24


def main(arguments: Sequence[str]) -> int:
    parser = Parser("pawl stats", "Show which checks fire in this clone, and what recurs.")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    options = parser.parse_args(arguments)
    repository = Repository()
    stats = summary(firings_in(journal.read(log_path(repository))))
    stats["dropped_rows"] = recurring_drops(repository)
    print(as_json(stats, indent=2) if options.format == "json" else "\n".join(_text(stats)))
    return PASSED


def _text(stats: Mapping[str, Any]) -> Iterator[str]:
    if stats["firings"]:
        yield f"{counted(stats['firings'], 'firing')}. A retried refusal counts once."
    else:
        yield "No check has fired in this clone yet."
    for key, title in _CHARTS.items():
        yield from _section(title, _bars(stats[key], keep_last=key == "by_week"))
    yield from _section(
        f"Recurred {RECURS_AT} times or more: say it in the task template or agent instructions",
        [_recurrence(**entry) for entry in stats["recurring"]],
    )
    yield from _section(
        "Drafted troubleshooting rows that were dropped, commonest first",
        [_drop(row) for row in stats["dropped_rows"][:_ROWS]],
    )


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return ["", coloured(title, "1"), *(f"  {line}" for line in lines)] if lines else []


def _bars(counts: Mapping[str, int], *, keep_last: bool) -> list[str]:
    rows = [(shortened(printable(label), _LABEL_WIDTH), n) for label, n in counts.items()]
    shown = rows[-_ROWS:] if keep_last else rows[:_ROWS]
    width = max((len(label) for label, _ in shown), default=0)
    most = max(counts.values(), default=1)
    bars = [
        f"{label:<{width}}  {coloured('█' * max(1, count * _BAR_WIDTH // most), '36')} {count}"
        for label, count in shown
    ]
    if len(rows) > _ROWS:
        bars.append(f"... and {len(rows) - _ROWS} more")
    return bars


def _recurrence(check: str, rule: str, count: int, paths: list[str], tasks: list[str]) -> str:
    origin = f", under {', '.join(tasks[:3])}" if tasks else ""
    return printable(f"{check}: {rule}: {count} times in {counted(len(paths), 'file')}{origin}")


def _drop(row: Mapping[str, Any]) -> str:
    anchor = shortened(str(row["anchor"]), 80)
    fate = "later shipped" if row["shipped"] else "not shipped"
    return printable(f'"{anchor}": {row["reason"]}, {counted(row["count"], "time")}, {fate}')
