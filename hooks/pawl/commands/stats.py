"""`pawl stats`: which checks refuse most in this clone, and what recurs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from pawl.commands.console import Parser
from pawl.commands.drafting import recurring_drops
from pawl.core.refusals import log_path
from pawl.errors import PASSED
from pawl.git.repository import Repository
from pawl.system import journal
from pawl.text.escape import as_json, coloured, counted, printable, shortened

_RECURS_AT = 3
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


class Refusal(NamedTuple):
    """One rule refusing one file, however often that was retried."""

    check: str
    rule: str
    path: str
    week: str
    tasks: frozenset[str]
    #: That of its last try.
    outcome: str


def main(arguments: Sequence[str]) -> int:
    parser = Parser("pawl stats", "Show which checks refuse most in this clone, and what recurs.")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    options = parser.parse_args(arguments)
    repository = Repository()
    stats = _summary(_refusals(journal.read(log_path(repository))))
    stats["dropped_rows"] = recurring_drops(repository)
    if options.format == "json":
        print(as_json(stats, indent=2))
    else:
        print("\n".join(_lines(stats)))
    return PASSED


# Counting


def _refusals(entries: Iterable[Mapping[str, Any]]) -> list[Refusal]:
    """The log's entries, with each retry folded into the first try."""
    refusals: dict[tuple[str, ...], Refusal] = {}
    for entry in entries:
        with suppress(KeyError, TypeError, ValueError):  # A damaged entry counts for nothing.
            refusal = _refusal(entry)
            attempt = (str(entry["branch"]), str(entry["attempt"]))
            key = (refusal.check, refusal.rule, refusal.path, *attempt)
            first = refusals.get(key, refusal)
            refusals[key] = refusal._replace(week=first.week, tasks=first.tasks | refusal.tasks)
    return list(refusals.values())


def _refusal(entry: Mapping[str, Any]) -> Refusal:
    return Refusal(
        check=str(entry["check"]),
        rule=str(entry["rule"] or entry["code"]),
        path=str(entry["path"]),
        week=datetime.fromisoformat(entry["time"]).strftime("%G-W%V"),
        tasks=frozenset(map(str, entry["tasks"])),
        outcome=str(entry["outcome"]),
    )


def _summary(refusals: Sequence[Refusal]) -> dict[str, Any]:
    return {
        "firings": len(refusals),  # Scripts read the total under this name.
        "by_check": _ranked(refusal.check for refusal in refusals),
        "by_rule": _ranked(f"{refusal.check}: {refusal.rule}" for refusal in refusals),
        "by_week": Counter(sorted(refusal.week for refusal in refusals)),
        "by_task": _ranked(_tasks(refusals)),
        "by_outcome": _ranked(refusal.outcome for refusal in refusals),
        "recurring": _recurring(refusals),
    }


def _ranked(labels: Iterable[str]) -> dict[str, int]:
    """Each label's count, commonest first. Ties are in alphabetical order."""
    return dict(Counter(sorted(labels)).most_common())


def _tasks(refusals: Iterable[Refusal]) -> Iterator[str]:
    for refusal in refusals:
        yield from refusal.tasks


def _recurring(refusals: Iterable[Refusal]) -> list[dict[str, Any]]:
    by_rule: dict[tuple[str, str], list[Refusal]] = {}
    for refusal in refusals:
        by_rule.setdefault((refusal.check, refusal.rule), []).append(refusal)
    recurring = []
    for alike in sorted(by_rule.values(), key=len, reverse=True):
        if len(alike) < _RECURS_AT:
            break
        recurring.append(
            {
                "check": alike[0].check,
                "rule": alike[0].rule,
                "count": len(alike),
                "paths": list(_ranked(refusal.path for refusal in alike if refusal.path)),
                "tasks": list(_ranked(_tasks(alike))),
            }
        )
    return recurring


# Text


def _lines(stats: Mapping[str, Any]) -> Iterator[str]:
    if stats["firings"]:
        yield f"{counted(stats['firings'], 'refusal')}. One that was retried counts once."
    else:
        yield "No check has refused anything in this clone yet."
    for key, title in _CHARTS.items():
        yield from _section(title, _bars(stats[key], keep_last=key == "by_week"))
    yield from _section(
        f"Recurred {_RECURS_AT} times or more: say it in the task template or agent instructions",
        [_recurrence_line(**entry) for entry in stats["recurring"]],
    )
    yield from _section(
        "Drafted troubleshooting rows that were dropped, commonest first",
        [_dropped_row_line(row) for row in stats["dropped_rows"][:_ROWS]],
    )


def _section(title: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"\n{coloured(title, '1')}"
    for line in lines:
        yield f"  {line}"


def _bars(counts: Mapping[str, int], *, keep_last: bool) -> list[str]:
    rows = [(shortened(printable(label), _LABEL_WIDTH), count) for label, count in counts.items()]
    shown = rows[-_ROWS:] if keep_last else rows[:_ROWS]
    width = max((len(label) for label, _ in shown), default=0)
    most = max(counts.values(), default=1)
    bars = []
    for label, count in shown:
        bar = "█" * max(1, count * _BAR_WIDTH // most)
        bars.append(f"{label:<{width}}  {coloured(bar, '36')} {count}")
    if len(rows) > _ROWS:
        bars.append(f"... and {len(rows) - _ROWS} more")
    return bars


def _recurrence_line(check: str, rule: str, count: int, paths: list[str], tasks: list[str]) -> str:
    origin = f", under {', '.join(tasks[:3])}" if tasks else ""
    return printable(f"{check}: {rule}: {count} times in {counted(len(paths), 'file')}{origin}")


def _dropped_row_line(row: Mapping[str, Any]) -> str:
    anchor = shortened(str(row["anchor"]), 80)
    fate = "later shipped" if row["shipped"] else "not shipped"
    return printable(f'"{anchor}": {row["reason"]}, {counted(row["count"], "time")}, {fate}')
