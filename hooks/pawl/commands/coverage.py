"""`pawl coverage show` and `pawl coverage tighten`."""

from __future__ import annotations

import math
import os
from argparse import ArgumentTypeError, Namespace
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from pawl.checks import CHECKS
from pawl.checks.coverage_ratchet.floor import Bound, Floor
from pawl.checks.coverage_ratchet.listing import ListedFloor, inventory, listed
from pawl.commands.console import Parser, complain
from pawl.commands.coverage_reports import FORMATS, Count, read_report
from pawl.commands.coverage_tighten import Adjustment, Measurements, apply, plan
from pawl.core.run import Run, working_run
from pawl.errors import COULD_NOT_CHECK, PASSED, CannotCheck
from pawl.git.repository import Repository
from pawl.text.escape import printable


def _margin(text: str) -> Fraction:
    try:
        if 0 <= float(text) <= 100:
            return Fraction(str(float(text)))
    except ValueError:
        pass
    raise ArgumentTypeError(f"'{text}' is not a number from 0 to 100")


def _parse(arguments: Sequence[str]) -> Namespace:
    parser = Parser("pawl coverage", "Show coverage floors, or raise them to a report.")
    show, raising = parser.add_commands(
        show="list each floor, and its gap to a report",
        tighten="raise the floors that a report measures",
    )
    show.add_argument("report", nargs="?", metavar="REPORT", help=FORMATS)
    raising.add_argument("report", metavar="REPORT", help=FORMATS)
    about = "points to leave below the measured value (default: 0.5)"
    raising.add_argument("--margin", type=_margin, default="0.5", metavar="POINTS", help=about)
    raising.add_argument("--dry-run", action="store_true", help="say what would change")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str]) -> int:
    options = _parse(arguments)
    repository = Repository()
    run = working_run("coverage-ratchet", repository, CHECKS)
    floors, gaps = inventory(run)
    measurements = None
    if options.report:
        near = repository.relative(os.path.dirname(os.path.abspath(options.report)))
        near = near or repository.prefix.rstrip("/")
        measurements = Measurements(read_report(options.report), floors, run.target, near)
    if options.command == "show":
        _show(listed(run, floors), measurements)
    elif measurements and not run.errors:
        _tighten(run, floors, measurements, options)
    for line in gaps + run.errors:
        complain(line)
    return COULD_NOT_CHECK if run.errors else PASSED


def _rounded_down(value: Fraction) -> float:
    return math.floor(value * 100) / 100


def _measure(floor: Floor, count: Count) -> tuple[str, str]:
    """What was measured, and how far that is on the safe side of the floor."""
    if floor.bound is Bound.MOST:
        return f"{count.missed} uncovered", f"{abs(floor.number) - count.missed:+}"
    gap = _rounded_down(count.percent - Fraction(floor.number))
    return f"{_rounded_down(count.percent):.2f}%", f"{gap:+.2f}" if floor.value.digits else "-"


def _show(floors: Sequence[ListedFloor], measurements: Measurements | None) -> None:
    if not floors:
        print("There is no coverage floor here.")
        return
    headings = ["MEASURED", "GAP"] if measurements else []
    rows = [["PLACE", "WHAT", "VALUE", *headings, ""]]
    rows += (list(map(printable, _row(floor, measurements))) for floor in floors)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _row(entry: ListedFloor, measurements: Measurements | None) -> list[str]:
    place, floor, idle, remark = entry
    start = [place, floor.title, floor.shown]
    if measurements is None:
        return [*start, idle or remark]
    measured = measurements.measured(floor)
    if isinstance(measured, str):
        return [*start, "-", "-", idle or measured]
    return [*start, *_measure(floor, measured), idle or remark]


def _tighten(
    run: Run[Any], floors: list[Floor], measurements: Measurements, options: Namespace
) -> None:
    if not measurements.floors:
        raise CannotCheck(
            f"no floor here is for the code that {options.report} measures; `pawl coverage show`"
            " lists the floors, and a new one can start at 0"
        )
    adjustments = plan(floors, measurements, options.margin)
    rows = listed(run, [adjustment.floor for adjustment in adjustments])
    if not options.dry_run:
        apply(adjustments, run.target)
    for row, adjustment in zip(rows, adjustments, strict=True):
        outcome = _outcome(adjustment, options.dry_run)
        print(printable(f"{row.place}: {adjustment.floor.title} {outcome}"))


def _outcome(adjustment: Adjustment, is_dry_run: bool) -> str:
    floor, text, reason, measured, _ = adjustment
    basis = f" (measured {_measure(floor, measured)[0]})" if measured else ""
    if not text:
        return f"stays {floor.shown}: {reason}{basis}"
    if floor.bound is Bound.MOST:
        verb = "would tighten" if is_dry_run else "tightened"
    else:
        verb = "would rise" if is_dry_run else "raised"
    unit = "%" if floor.shown.endswith("%") else ""
    return f"{verb} from {floor.shown} to {text}{unit}{basis}"
