"""Puts a loss into words, at the place that caused it."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cache

from pawl.checks.coverage_ratchet.candidates import NUMBER_FILES, syntax_of
from pawl.checks.coverage_ratchet.compare import Loss
from pawl.checks.coverage_ratchet.floor import Floor, Kind, Weakness
from pawl.checks.coverage_ratchet.options import Options
from pawl.checks.coverage_ratchet.survey import Survey
from pawl.checks.coverage_ratchet.tools.generic import HOME_MADE
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.text.config import Value
from pawl.text.escape import shortened
from pawl.text.lines import Lines
from pawl.text.paths import name_of

_WAIVER = "pawl: allow coverage-ratchet (reason)"
_CONTINUATIONS = ("\\", " `", ": >", ": >-", '"""', "'''")
_COMMENTS = {
    "toml yaml ini ruby python lines": f"# {_WAIVER}",
    "javascript gradle": f"// {_WAIVER}",
    "xml": f"<!-- {_WAIVER} -->",
}


def findings(run: Run[Options], losses: Iterable[Loss], after: Survey) -> Iterable[Finding]:
    """One for each place, as several gates and metrics may share a number."""
    changed = run.changed or frozenset()
    source = cache(lambda path: (Lines(text := run.target.text(path)), text.split("\n")))
    by_place: dict[object, Finding] = {}
    for loss in losses:
        message, cause, path = _explained(loss, after, changed)
        siblings = after.configuration(loss.old.tool, loss.old.directory)
        cause, path = _blamed(run, cause, path, siblings)
        finding = Finding(loss.weakness.value, path, message, "", (message,), whole_file=True)
        if cause and cause.is_written:
            finding = _placed(finding, cause, *source(path))
        in_place = (
            finding.end_line and loss.weakness is Weakness.LOWER and path == loss.old.value.path
        )
        finding = finding._replace(
            help=_advice(run, finding, loss.old),
            rule=loss.old.tool.name,
            needs_whole_change=not in_place,
        )
        place = (finding.line, finding.column) if finding.end_line else message
        by_place.setdefault((path, place), finding)
    return by_place.values()


def _blamed(
    run: Run[Options], cause: Value | None, lost_in: str, siblings: list[str]
) -> tuple[Value | None, str]:
    """The blame falls on a file that changed: the cause's, the loser, or one that now hides it."""
    changed = run.changed or frozenset()
    # When a deleted file uncovers a lower number, that number is the one to raise.
    is_uncovered = cause and cause.is_written and lost_in not in run.target
    if cause and (cause.path in changed or is_uncovered):
        return cause, cause.path
    path = next((path for path in (lost_in, *siblings) if path in changed), None)
    return (None, path) if path else (cause, cause.path if cause else lost_in)


def _placed(finding: Finding, cause: Value, lines: Lines, rows: list[str]) -> Finding:
    """A comment in the middle of a command would cut it short, so there it may stand anywhere."""
    (line, column), (end_line, end_column) = lines.position(cause.start), lines.position(cause.end)
    previous = rows[line - 2].rstrip() if line > 1 else ""
    is_continued = previous.endswith(_CONTINUATIONS) or rows[line - 1].lstrip().startswith("--")
    return finding._replace(
        line=line,
        column=column,
        end_line=end_line,
        end_column=end_column,
        whole_file=is_continued,
        detail=shortened(rows[line - 1].strip(), 160) if is_continued else "",
    )


def _explained(
    loss: Loss, after: Survey, changed: Collection[str]
) -> tuple[str, Value | None, str]:
    """The message, what causes the loss, and failing that the file that lost something."""
    how, old, new = loss
    subject, lost_in = f"the {old.title}", old.value.path
    if old.gate.path and lost_in not in changed:
        lost_in = old.gate.path
    if fault := after.faults.get(lost_in):
        return f"{subject} of {old.shown} can no longer be read: {fault}", None, lost_in
    if new is None:
        return f"{subject} of {old.shown} is gone", None, lost_in
    if how is Weakness.OFF:
        reason, cause = new.off or ("not switched on", None)
        lost_in = old.on.path if old.on and not cause else lost_in
        state = f"now {reason}".replace("now not", "no longer")
        return f"{subject} of {old.shown} is {state}", cause, lost_in
    if how is Weakness.LOOSER:
        return _loosened(old, new)
    cause = new.value if new.value.is_written or not old.value.is_written else None
    if how is Weakness.UNREADABLE:
        change = f"went from {old.shown} to {new.shown}, which cannot be compared"
        return f"{subject} {change}", cause, lost_in
    verb = "rose" if new.kind is Kind.MOST and new.number >= 0 else "fell"
    part = f" for {new.scope}" if new.scope != old.scope else ""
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


def _advice(run: Run[Options], finding: Finding, floor: Floor) -> str:
    path = finding.path
    syntax, name = syntax_of(path) or "", name_of(path)
    comment = next((text for kinds, text in _COMMENTS.items() if syntax in kinds.split()), None)
    # A home-made floor may count anything, such as lint warnings, which no test cures.
    cure = "" if floor.tool is HOME_MADE else ", and add tests until it passes"
    start = f"Restore it{cure}. If the loss is meant, add"
    if comment and path in run.target and name not in NUMBER_FILES:
        where = f"anywhere in {path}" if finding.whole_file else "on the line above"
        return f"{start} `{comment}` {where}."
    file = run.settings.path or "pawl.toml"
    table = "tool.pawl.allow" if file == "pyproject.toml" else "allow"
    glob = "".join(f"[{one}]" if one in "[{}*?" else one for one in path)
    entry = f'check = "coverage-ratchet", path = "{glob}" and reason = "..."'
    return f"{start} [[{table}]] to {file}, with {entry}."
