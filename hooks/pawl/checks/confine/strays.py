"""The copies that stand outside their shape's home, as findings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from posixpath import join

from pawl.checks.confine.options import ConfineRule, Options
from pawl.checks.confine.shapes import Copy, copies_in
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.paths import folder_of, name_of


def strays(
    run: Run[Options], snapshot: Snapshot, copies: Mapping[str, Sequence[Copy]]
) -> Iterator[Finding]:
    homeless = {
        copy.rule
        for found in copies.values()
        for copy in found
        if run.options[copy.rule].only_in is None
    }
    homes = _homes(run, snapshot, homeless)

    @cache
    def is_moving(path: str, number: int) -> bool:
        """Whether the file repeats its namesake in the home, as the first half of a move does."""
        if (home := homes.get(number)) is None:
            return False
        namesake = join(home, name_of(path))
        original = copies_in(run, snapshot, [namesake]).get(namesake, ())
        return _lines(original, number) == _lines(copies[path], number)

    for path, found in copies.items():
        for copy in found:
            rule, home = run.options[copy.rule], homes.get(copy.rule)
            only_in = rule.only_in
            if not (only_in(path) if only_in else folder_of(path) == home):
                finding = _finding(rule, home, path, copy)
                yield finding._replace(needs_whole_change=is_moving(path, copy.rule))


def _finding(rule: ConfineRule, home: str | None, path: str, copy: Copy) -> Finding:
    name, use, only_in = rule.name, rule.use, rule.only_in
    allowed = ", ".join(only_in.globs) if only_in else home is not None and place(home)
    verdict = f"belongs only in {allowed}" if allowed else "is not allowed"
    remedy = "Reuse the code that is already there." if allowed else "Write it another way."
    marks = (*copy.words, *(f"{path}\n{spot}" for spot in copy.spots))
    return Finding(
        "ERR_CONFINED_SHAPE",
        path,
        f'"{name}" {verdict}; use {use}' if use else f'"{name}" {verdict}',
        rule.help or remedy,
        tuple(f"{name}\n{mark}" for mark in marks),
        *copy.span,
        rule=name,
    )


def place(folder: str) -> str:
    return f"{folder}/" if folder else "the root directory"


def _homes(
    run: Run[Options], snapshot: Snapshot, numbers: Collection[int]
) -> dict[int, str | None]:
    if not numbers:
        return {}
    from pawl.checks.confine.homes import Homes

    homes = Homes(run)
    return {number: homes.of(number, snapshot) for number in numbers}


def _lines(copies: Sequence[Copy], rule: int) -> list[str]:
    return sorted(copy.words[0] for copy in copies if copy.rule == rule)
