"""The copies that stand outside their shape's home, as findings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from posixpath import basename, dirname, join

from pawl.checks.confine.shapes import Copy, copies_in
from pawl.checks.finding import Finding
from pawl.checks.job import Job
from pawl.snapshots.snapshot import Snapshot


def strays(job: Job, snapshot: Snapshot, copies: Mapping[str, Sequence[Copy]]) -> Iterator[Finding]:
    numbers = sorted({copy[0] for found in copies.values() for copy in found})
    homes = _homes(job, snapshot, [n for n in numbers if job.options[n]["only-in"] is None])

    @cache
    def is_moving(path: str, number: int) -> bool:
        """Whether the file repeats its namesake in the home, as the first half of a move does."""
        if (home := homes.get(number)) is None:
            return False
        namesake = join(home, basename(path))
        original = copies_in(job, snapshot, [namesake]).get(namesake, ())
        return _lines(original, number) == _lines(copies[path], number)

    for path, found in copies.items():
        for number, (on_line, around, above), line, column, end_line, end_column in found:
            rule, home = job.options[number], homes.get(number)
            name, only_in = rule["name"], rule["only-in"]
            if dirname(path) == home or (only_in and only_in(path)):
                continue
            allowed = only_in.globs if only_in else [] if home is None else [place(home)]
            verdict = f"belongs only in {', '.join(allowed)}" if allowed else "is not allowed"
            remedy = "Reuse the code that is already there." if allowed else "Write it another way."
            yield Finding(
                "ERR_CONFINED_SHAPE",
                path,
                f'"{name}" {verdict}' + (f"; use {rule['use']}" if rule["use"] else ""),
                rule["help"] or remedy,
                (f"{name}\n{on_line}", f"{name}\n{around}", f"{name}\n{path}\n{above}"),
                line,
                column,
                end_line,
                end_column,
                rule=name,
                curable_elsewhere=is_moving(path, number),
            )


def place(folder: str) -> str:
    return f"{folder}/" if folder else "the root directory"


def _homes(job: Job, snapshot: Snapshot, numbers: Sequence[int]) -> dict[int, str | None]:
    if not numbers:
        return {}
    from pawl.checks.confine.homes import Homes

    homes = Homes(job)
    return {number: homes.of(number, snapshot) for number in numbers}


def _lines(copies: Sequence[Copy], rule: int) -> list[str]:
    return sorted(marks[0] for number, marks, *_ in copies if number == rule)
