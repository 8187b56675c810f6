"""Counts the log by check, rule, week and task file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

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
