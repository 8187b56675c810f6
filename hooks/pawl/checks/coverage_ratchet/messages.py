"""Puts a loss into words, at the place that caused it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from pawl.checks.coverage_ratchet.configuration import Configuration
from pawl.checks.coverage_ratchet.declared import DECLARED
from pawl.checks.coverage_ratchet.floor import NOT_ON, Bound, Floor, Loss, Off, Weakness
from pawl.checks.coverage_ratchet.options import Options
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.config import Value
from pawl.text.escape import shortened
from pawl.text.lines import Lines

# What ends a line when the next is in the middle of a command or a string.
_CONTINUATIONS = ("\\", " `", ": >", ": >-", '"""', "'''")
_KEY = re.compile(r"[<\"'\w./:-]*[A-Za-z][\w./-]*[^A-Za-z]{0,20}$")


class _Explanation(NamedTuple):
    message: str
    #: What causes the loss, if it is written anywhere.
    cause: Value | None
    #: Failing that, the file that lost something.
    lost_in: str


class _Rows:
    def __init__(self, snapshot: Snapshot, path: str) -> None:
        text = snapshot.text(path)
        self.lines = Lines(text)
        self.rows = text.split("\n")


def findings(
    run: Run[Options], losses: Iterable[Loss], before: Configuration, after: Configuration
) -> list[Finding]:
    """One for each place, as several gates and metrics may share a number."""
    reporter = _Reporter(run, before, after)
    by_place: dict[object, Finding] = {}
    for loss in sorted(losses, key=lambda loss: loss.new is None):  # Those with a cause say more.
        finding = reporter.finding(loss)
        place = (finding.line, finding.column) if finding.end_line else loss.old.place
        by_place.setdefault((finding.path, place), finding)
    return list(by_place.values())


class _Reporter:
    def __init__(self, run: Run[Options], before: Configuration, after: Configuration) -> None:
        self._run = run
        self._before = before
        self._after = after
        self._changed = run.changed or frozenset()
        self._file = cache(_Rows)

    def finding(self, loss: Loss) -> Finding:
        old = loss.old
        message, cause, lost_in = self._explained(loss)
        cause, path = self._blamed(cause, lost_in, old)
        # A declared floor may count anything, such as lint warnings, which no test cures.
        advice = (
            "Restore it." if old.tool is DECLARED else "Restore it, and add tests until it passes."
        )
        identity = repr((old.tool.family_name, old.directory, old.scope, old.name))
        finding = Finding(loss.weakness.value, path, message, advice, (identity,), whole_file=True)
        if cause and cause.end:
            finding = self._placed(finding, cause)
        elif path == old.value.path and path in self._run.target:
            finding = self._where_it_was(finding, old)
        is_plain_edit = (
            finding.end_line and loss.weakness is Weakness.LOWER and path == old.value.path
        )
        return finding._replace(rule=old.tool.name, needs_whole_change=not is_plain_edit)

    def _blamed(self, cause: Value | None, lost_in: str, old: Floor) -> tuple[Value | None, str]:
        """The blame falls on a file that changed: the cause's, the loser, or one that hides it."""
        # When a deleted file uncovers a lower number, that number is the one to raise.
        is_uncovered = cause and cause.is_written and lost_in not in self._run.target
        if cause and (cause.path in self._changed or is_uncovered):
            return cause, cause.path
        siblings = self._after.searched_files(old.tool, old.directory)
        for path in (lost_in, *siblings, *self._before.contents, *self._after.contents):
            if path in self._changed:
                return None, path
        return cause, cause.path if cause else lost_in

    def _placed(self, finding: Finding, cause: Value) -> Finding:
        """A comment in the middle of a command would cut it short, so there it may be anywhere."""
        file = self._file(self._run.target, finding.path)
        line, column = file.lines.position(cause.start)
        end_line, end_column = file.lines.position(max(cause.end, cause.start + 1))
        row = file.rows[line - 1].strip()
        previous = file.rows[line - 2].rstrip() if line > 1 else ""
        is_continued = previous.endswith(_CONTINUATIONS) or row.startswith("--") or row[-1:] == "\\"
        return finding._replace(
            line=line,
            column=column,
            end_line=end_line,
            end_column=end_column,
            whole_file=is_continued,
            detail=shortened(row, 160) if is_continued else "",
        )

    def _where_it_was(self, finding: Finding, old: Floor) -> Finding:
        line = self._file(self._run.base, old.value.path).lines.line(old.value.start)
        rows = self._file(self._run.target, finding.path).rows
        return finding._replace(line=max(min(line, len(rows) - 1), 1))

    def _explained(self, loss: Loss) -> _Explanation:
        how, old, new = loss
        subject = f"the {old.title_with_number}"
        lost_in = old.value.path
        if old.gate.path and lost_in not in self._changed:
            lost_in = old.gate.path
        if fault := self._after.faults.get(lost_in):
            return _Explanation(f"{subject} can no longer be read: {fault}", None, lost_in)
        if new is None:
            return _Explanation(f"{subject} is gone{self._what_went(old)}", None, lost_in)
        if how in (Weakness.OFF, Weakness.GONE):
            off = new.off or Off(NOT_ON)
            if old.on and not off.cause:
                lost_in = old.on.path
            if how is Weakness.GONE and new.value.path != lost_in:
                return _Explanation(
                    f"{subject} is {_new_state(off)}: {new.value.path}", None, lost_in
                )
            return _Explanation(f"{subject} is {_new_state(off)}", off.cause, lost_in)
        if how is Weakness.LOOSER:
            return _loosened(old, new)
        cause = (
            new.value if new.value.is_written or new.is_zero or not old.value.is_written else None
        )
        if how is Weakness.UNREADABLE:
            change = f"went from {old.shown} to {new.shown}, which cannot be compared"
        else:
            verb = "rose" if new.bound is Bound.MOST and new.number >= 0 else "fell"
            part = f" for {new.scope}" if new.scope and new.scope != old.scope else ""
            change = f"{verb} from {old.shown} to {new.shown}{part}"
        return _Explanation(f"the {old.title} {change}", cause, lost_in)

    def _what_went(self, old: Floor) -> str:
        """The key or the flag that held the number."""
        file = self._file(self._run.base, old.value.path)
        line, column = file.lines.position(old.value.start)
        key = _KEY.search(file.rows[line - 1][: column - 1][-100:])
        return f" (it was `{key[0]}{old.shown}`)" if key and old.value.is_written else ""


def _new_state(off: Off) -> str:
    if off.reason.startswith("not "):
        return off.reason.replace("not ", "no longer ", 1)
    return f"now {off.reason}"


def _loosened(old: Floor, new: Floor) -> _Explanation:
    if new.strength < old.strength:
        was, now = old.slack, new.slack
        change = f"has more slack: {_shown(now)}, from {_shown(was)}"
    elif new.least_passing < old.least_passing:
        was, now = old.precision, new.precision
        change = f"is compared more coarsely: precision {_shown(now)}, from {_shown(was)}"
    elif old.is_per_file and not new.is_per_file:
        was, now = old.per_file, new.per_file
        change = "holds only for the total, and no longer for each part"
    else:
        was, now = None, new.only[0]
        change = f"now holds only for {', '.join(value.plain for value in new.only)}"
    cause = now if now and now.is_written else None
    return _Explanation(f"the {new.title_with_number} {change}", cause, (was or old.value).path)


def _shown(option: Value | None) -> str:
    return option.plain[:20] if option else "0"
