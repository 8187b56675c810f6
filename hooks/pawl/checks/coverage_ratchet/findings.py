"""Puts a loss into words, at the place that caused it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from pawl.checks.coverage_ratchet.candidates import NUMBER_FILES, syntax_of
from pawl.checks.coverage_ratchet.compare import Loss
from pawl.checks.coverage_ratchet.floor import Floor, Kind, Weakness
from pawl.checks.coverage_ratchet.survey import Survey
from pawl.checks.coverage_ratchet.value import Value
from pawl.checks.finding import Finding
from pawl.checks.job import Job
from pawl.formats.text import Lines

_WAIVER = "pawl: allow coverage-ratchet (reason)"
_COMMENTS = {
    "toml yaml ini ruby python lines": f"# {_WAIVER}",
    "javascript gradle": f"// {_WAIVER}",
    "xml": f"<!-- {_WAIVER} -->",
}


def findings(job: Job, losses: Iterable[Loss], after: Survey) -> Iterator[Finding]:
    """One for each place, as several gates and metrics may share a number."""
    lines = cache(lambda path: Lines(job.target.text(path)))
    by_place: dict[object, Finding] = {}
    for loss in losses:
        message, cause, lost_in = _explained(loss, after)
        if cause and cause.path not in (job.changed or ()) and lost_in in (job.changed or ()):
            cause = None  # What took over was there before, so the fault is with what left.
        path = cause.path if cause else lost_in
        is_placed = cause is not None and cause.is_written
        in_place = is_placed and loss.weakness is Weakness.LOWER and path == loss.old.value.path
        finding = Finding(
            loss.weakness.value,
            path,
            message,
            _advice(job, path, is_placed),
            (message,),
            rule=loss.old.tool.name,
            whole_file=not is_placed,
            curable_elsewhere=not in_place,
        )
        if cause and is_placed:
            start, end = (lines(path).position(offset) for offset in (cause.start, cause.end))
            finding = finding._replace(
                line=start[0], column=start[1], end_line=end[0], end_column=end[1]
            )
        by_place.setdefault((path, cause.start if cause and is_placed else message), finding)
    return iter(by_place.values())


def _explained(loss: Loss, after: Survey) -> tuple[str, Value | None, str]:
    """The message, what causes the loss, and failing that the file that lost something."""
    how, old, new = loss
    subject, lost_in = f"the {old.title}", old.value.path
    if old.is_own and old.gate.path:
        lost_in = old.gate.path if not new else lost_in
    if fault := after.fault(lost_in):
        return f"{subject} of {old.shown} can no longer be read: {fault}", None, lost_in
    if new is None:
        return f"{subject} of {old.shown} is gone", None, lost_in
    if how is Weakness.OFF:
        reason, cause = new.off or ("not switched on", None)
        lost_in = old.on.path if old.on and not cause else lost_in
        return f"{subject} of {old.shown} is now {reason}", cause, lost_in
    if how is Weakness.LOOSER:
        return _loosened(old, new)
    cause = new.value if new.value.is_written or not old.value.is_written else None
    if how is Weakness.UNREADABLE:
        return (
            f"{subject} went from {old.shown} to {new.shown}, which cannot be compared",
            cause,
            lost_in,
        )
    verb = "rose" if new.kind is Kind.MOST and new.number >= 0 else "fell"
    part = f" for {new.scope}" * (new.scope != old.scope)
    return f"{subject} {verb} from {old.shown} to {new.shown}{part}", cause, lost_in


def _loosened(old: Floor, new: Floor) -> tuple[str, Value | None, str]:
    if new.strength < old.strength:
        was, now = old.slack, new.slack
        change = f"has more slack: {_amount(now)}, from {_amount(was)}"
    elif new.least_passing < old.least_passing:
        was, now = old.precision, new.precision
        change = f"is compared more coarsely: precision {_amount(now)}, from {_amount(was)}"
    else:
        was, now = old.per_file, new.per_file
        change = "holds only for the total, and no longer for each part"
    cause = now if now and now.is_written else None
    return f"the {old.title} of {new.shown} {change}", cause, (was or old.value).path


def _amount(option: Value | None) -> str:
    return option.plain[:20] if option else "0"


def _advice(job: Job, path: str, is_placed: bool) -> str:
    syntax, name = syntax_of(path) or "", path.rpartition("/")[2]
    comment = next((text for kinds, text in _COMMENTS.items() if syntax in kinds.split()), None)
    start = "Restore it, and add tests until it passes. If the loss is meant, add"
    if comment and path in job.target and name not in NUMBER_FILES:
        where = "on a line of its own above it" if is_placed else f"to {path}"
        return f"{start} `{comment}` {where}."
    file = job.settings.path or "pawl.toml"
    table = "tool.pawl.allow" if file == "pyproject.toml" else "allow"
    glob = "".join(f"[{one}]" if one in "[{}*?" else one for one in path)
    entry = f'check = "coverage-ratchet", path = "{glob}" and reason = "..."'
    return f"{start} [[{table}]] to {file}, with {entry}."
