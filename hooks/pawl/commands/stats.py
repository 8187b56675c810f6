"""`pawl stats`: what the log of refusals says about which checks fire, and what recurs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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

RECURS_AT = 3


class Firing(NamedTuple):
    """One refusal, however often it was retried."""

    check: str
    rule: str
    path: str
    week: str
    tasks: frozenset[str]
    #: That of its last try.
    outcome: str


_GROUPS: dict[str, Callable[[Firing], Iterable[str]]] = {
    "by_check": lambda firing: [firing.check],
    "by_rule": lambda firing: [f"{firing.check}: {firing.rule}"],
    "by_week": lambda firing: [firing.week],
    "by_task": lambda firing: firing.tasks,
    "by_outcome": lambda firing: [firing.outcome],
}


def firings_in(entries: Iterable[Mapping[str, Any]]) -> list[Firing]:
    firings: dict[tuple[str, ...], Firing] = {}
    for entry in entries:
        with suppress(KeyError, TypeError, ValueError):  # A damaged entry counts for nothing.
            firing = _firing(entry)
            key = (*firing[:3], str(entry["branch"]), str(entry["attempt"]))
            first = firings.get(key, firing)
            firings[key] = firing._replace(week=first.week, tasks=first.tasks | firing.tasks)
    return list(firings.values())


def _firing(entry: Mapping[str, Any]) -> Firing:
    return Firing(
        check=str(entry["check"]),
        rule=str(entry["rule"] or entry["code"]),
        path=str(entry["path"]),
        week=datetime.fromisoformat(entry["time"]).strftime("%G-W%V"),
        tasks=frozenset(map(str, entry["tasks"])),
        outcome=str(entry["outcome"]),
    )


def summary(firings: list[Firing]) -> dict[str, Any]:
    groups = {
        name: _ranked(label for firing in firings for label in labels(firing))
        for name, labels in _GROUPS.items()
    }
    groups["by_week"] = dict(sorted(groups["by_week"].items()))
    return {"firings": len(firings), **groups, "recurring": _recurring(firings)}


def _ranked(labels: Iterable[str]) -> dict[str, int]:
    return dict(Counter(sorted(labels)).most_common())


def _recurring(firings: list[Firing]) -> list[dict[str, Any]]:
    by_rule: dict[tuple[str, str], list[Firing]] = {}
    for firing in firings:
        by_rule.setdefault((firing.check, firing.rule), []).append(firing)
    return [
        {
            "check": check,
            "rule": rule,
            "count": len(same),
            "paths": list(_ranked(firing.path for firing in same if firing.path)),
            "tasks": list(_ranked(task for firing in same for task in firing.tasks)),
        }
        for (check, rule), same in sorted(by_rule.items(), key=lambda item: -len(item[1]))
        if len(same) >= RECURS_AT
    ]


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
