"""Finds a snapshot's guides, and reads their rows once for each content."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import GUIDE_WORD, may_hold_rows, names_a_guide
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.lines import decode, plain_words
from pawl.text.paths import ending_of

if TYPE_CHECKING:
    from pawl.checks.error_anchors.rows import RawRow
    from pawl.core.check import Fact

#: `quote` is empty for an empty cell, which is then known by the cells `around` it.
Row = namedtuple("Row", "path quote around line column end_column")


def read_guides(
    run: Run[Options], snapshot: Snapshot, paths: Iterable[str]
) -> dict[str, list[Row]]:
    """The rows of each guide among `paths`."""
    columns = run.options.columns

    def form(path: str) -> str:
        if ending_of(path) == "json":
            return "json"
        return "whole" if run.user_selected(path) or names_a_guide(path) else "sections"

    def read(path: str, data: bytes) -> list[RawRow] | None:
        text = decode(data)
        if form(path) == "json":
            from pawl.checks.error_anchors.json_rows import json_rows

            return json_rows(path, text)
        if form(path) == "sections" and GUIDE_WORD not in text.lower():
            return None
        from pawl.checks.error_anchors.rows import markdown_rows

        return markdown_rows(text.encode(), form(path) == "whole", set(map(plain_words, columns)))

    candidates = snapshot.existing(path for path in paths if may_hold_rows(run, path))
    if not candidates:
        return {}
    found = run.quietly().read_files(
        snapshot, candidates, read, cache_as=f"rows {columns}", variant=form
    )
    for path in candidates:
        if path not in found and (form(path) != "sections" or _has_the_word(snapshot, path)):
            run.read_files(snapshot, [path], read)  # Fails again, and this time it is reported.
    return {
        path: [Row(path, *row) for row in rows] for path, rows in found.items() if rows is not None
    }


def _has_the_word(snapshot: Snapshot, path: str) -> bool:
    return path in snapshot.search([GUIDE_WORD[1:], GUIDE_WORD.upper()], [f":(literal){path}"])


def describe_guides(run: Run[Options]) -> Iterator[Fact]:
    from pawl.core.check import Fact
    from pawl.text.escape import counted

    guides = read_guides(run, run.target, run.target.paths())
    if quoting := [rows for rows in guides.values() if rows]:
        quotes = counted(sum(bool(row.quote) for rows in quoting for row in rows), "quote")
        yield Fact(f"{quotes} in {counted(len(quoting), 'guide')}")
    if not guides:
        yield Fact("there is no troubleshooting guide to check", idle=True)
    for path, rows in guides.items():
        if not rows and (ending_of(path) != "json" or names_a_guide(path)):
            advice = "put each error in a code span that is a heading, or in an Error column"
            yield Fact(f"{path} yields no quotes; {advice}", idle=True)
