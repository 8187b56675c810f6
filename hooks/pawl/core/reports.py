"""Turns an outcome into a report. The formats that CI services read are in `ci_reports`."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pawl.core.check import Finding
from pawl.core.engine import Outcome
from pawl.core.scope import Scope
from pawl.git.trees import Commit, Index
from pawl.text.escape import as_json, coloured, counted, printable, shell_command, token

# With more findings than this, the text report gives examples and counts.
_LONG_REPORT = 20
_EXAMPLES_PER_CHECK = 3
_COUNTS_PER_CHECK = 5
# Characters of a long line that are shown on each side of the span.
_CONTEXT = 80


def render(
    outcome: Outcome, format_name: str, paths: Sequence[str] = (), *, after_fix: bool = False
) -> str:
    """`paths` are the command's arguments, which the commands in the report repeat."""
    fix = "" if after_fix else fix_advice(outcome, paths)
    if format_name == "text":
        lines = _text_lines(outcome, paths, fix)
    elif format_name == "compact":
        lines = _compact_lines(outcome.findings, fix)
    elif format_name == "json":
        lines = [as_json(_json_report(outcome, paths))]
    else:
        from pawl.core import ci_reports  # Hashing and quoting URLs are slow to import.

        lines = ci_reports.FORMATS[format_name](outcome, fix)
    return "".join(f"{line}\n" for line in lines)


# What to do next


def with_advice(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each finding with its help, or with "" when an earlier one has given the same."""
    said = set()
    for finding in findings:
        yield finding, "" if finding.help in said else finding.help
        said.add(finding.help)


def fix_advice(outcome: Outcome, paths: Sequence[str] = ()) -> str:
    """How many findings `--fix` mends, and the command. Empty when no check offers a fix."""
    findings = outcome.findings
    fixable = sum(finding.fixable for finding in findings)
    if not fixable and not any(finding.fix_note for finding in findings):
        return ""
    share = f"--fix can mend {fixable:,} of {counted(len(findings), 'finding')}"
    if not fixable:
        return f"{share}."
    return f"{share}. Run: {_command(outcome, paths, '--fix')}"


def _command(outcome: Outcome, paths: Sequence[str], *options: str) -> str:
    """A command that judges the same change again, outside the hook that may have run this one."""
    check_ids = {run.check_id for run in outcome.runs}
    name = check_ids.pop() if len(check_ids) == 1 else "check"
    scope_flags = _scope_flags(outcome.runs[0].scope)
    under_runner = os.environ.get("PRE_COMMIT") == "1"
    if under_runner:
        paths = ()  # They are one batch of the runner's files, and nobody typed them.
    return shell_command([_program(under_runner), name, *scope_flags, *options, *paths])


def _scope_flags(scope: Scope) -> list[str]:
    base = next(iter(scope.bases), None)
    if isinstance(scope.target, Index) and base is scope.target.head:  # An amend has another base.
        return ["--staged"]
    if isinstance(base, Commit) and base.id != base.repository.empty_tree:
        return ["--base", base.id[:12]]
    return ["--all"]


def _program(under_runner: bool) -> str:
    """A runner installs pawl where only its hooks find it, so then the full path is given."""
    import shutil

    if not under_runner and shutil.which("pawl"):
        return "pawl"
    return shutil.which("pawl", path=os.path.dirname(sys.executable)) or "pawl"


def _audit_advice(outcome: Outcome) -> str:
    trunks = outcome.runs[0].target.repository.trunks or ["origin/main"]
    trunk = trunks[-1].removeprefix("refs/heads/").removeprefix("refs/remotes/")
    return (
        "An audit reports old findings too. To judge only new work, set PAWL_BASE to the branch it"
        f" started from, as in PAWL_BASE={trunk}."
    )


def _waiver_advice(findings: Sequence[Finding]) -> Iterator[str]:
    """One waiver for each kind of finding. Hints that open with the same words share them."""
    hints: dict[tuple[str, str], str] = {}
    for finding in findings:
        hints.setdefault((finding.check, finding.help), finding.waiver_hint)
    waivers_by_opening: dict[str, list[str]] = {}
    for hint in dict.fromkeys(filter(None, hints.values())):
        opening, _, waiver = hint.partition(": ")
        waivers_by_opening.setdefault(opening, []).append(waiver)
    for opening, waivers in waivers_by_opening.items():
        if len(waivers) == 1:
            yield f"{opening}: {waivers[0]}"
        else:
            yield f"{opening}:"
            yield from (f"  {waiver}" for waiver in waivers)


# Text


def _text_lines(outcome: Outcome, paths: Sequence[str], fix: str) -> list[str]:
    notes = [f"pawl: {printable(note)}" for note in outcome.notes]
    if not outcome.findings:
        return notes
    is_long = len(outcome.findings) > _LONG_REPORT
    shown = _examples(outcome.findings) if is_long else outcome.findings
    lines: list[str] = []
    for finding, advice in with_advice(shown):
        lines += _finding_lines(finding, advice)
    if is_long:
        lines += _count_lines(outcome.findings)
    lines.append(_summary(outcome))

    next_steps = []
    if is_long:
        listing = _command(outcome, paths, "--format", "compact")
        next_steps.append(f"Only {len(shown)} are shown. To list them all, run: {listing}")
    if fix:
        next_steps.append(fix)
    next_steps += _waiver_advice(shown)
    if outcome.audited:
        next_steps.append(_audit_advice(outcome))
    return [*lines, *map(printable, next_steps), *notes]


def _by_check(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    by_check: dict[str, list[Finding]] = {}
    for finding in findings:
        by_check.setdefault(finding.check, []).append(finding)
    return by_check


def _examples(findings: Sequence[Finding]) -> list[Finding]:
    """A few findings of each check. Those that call for different advice come first."""
    examples = []
    for of_one_check in _by_check(findings).values():
        ranked = sorted(with_advice(of_one_check), key=lambda pair: not pair[1])
        examples += [finding for finding, _ in ranked[:_EXAMPLES_PER_CHECK]]
    return examples


def _count_lines(findings: Sequence[Finding]) -> Iterator[str]:
    for check_id, found in _by_check(findings).items():
        files = Counter(finding.path for finding in found)
        totals = f"{counted(len(found), 'finding')} in {counted(len(files), 'file')}"
        yield f"{coloured(check_id, '1')}: {totals}"
        yield from _commonest(files, "other file")
        fix_notes = Counter(finding.fix_note for finding in found if finding.fix_note)
        if fix_notes:
            yield f"  --fix leaves {fix_notes.total():,}:"
            yield from _commonest(fix_notes, "other reason")
        yield ""


def _commonest(counts: Counter[str], rest_noun: str) -> Iterator[str]:
    rows = counts.most_common(_COUNTS_PER_CHECK)
    if len(counts) > len(rows):
        rest = counts.total() - sum(count for _, count in rows)
        rows.append((f"({counted(len(counts) - len(rows), rest_noun)})", rest))
    for label, count in rows:
        yield f"{count:>7,}  {printable(label)}"


def _summary(outcome: Outcome) -> str:
    refused = coloured(f"pawl refused {counted(len(outcome.findings), 'finding')}", "1;31")
    passed = []
    if outcome.inherited:
        passed.append(f"{outcome.inherited:,} inherited")
    if outcome.waived:
        passed.append(f"{len(outcome.waived):,} waived")
    if not passed:
        return f"{refused}."
    return f"{refused} (not shown: {' and '.join(passed)})."


def _finding_lines(finding: Finding, advice: str) -> Iterator[str]:
    place = coloured(printable(f"{finding.path}:{finding.line}:{finding.column}"), "1")
    yield f"{place}: {printable(finding.message)} [{finding.check}]"
    if finding.source.strip():
        yield from _excerpt(finding)
    for line in finding.detail.splitlines():
        yield f"      | {printable(line)}"
    if advice:
        yield f"  {coloured('help', '1;36')}: {printable(advice)}"
    if finding.fix_note:
        yield f"  {coloured('--fix leaves it', '1;36')}: {printable(finding.fix_note)}"
    yield ""


def _excerpt(finding: Finding) -> Iterator[str]:
    """The finding's line, cropped, and under it the marks for the span."""
    source = finding.source
    start = finding.column - 1
    end = start + 1
    if finding.end_line:
        end = finding.end_column - 1 if finding.end_line == finding.line else len(source)
        end = min(end, start + 2 * _CONTEXT)
    before, span, after = source[:start], source[start:end], source[end:]
    if len(before) > _CONTEXT:
        before = f"...{before[-_CONTEXT:]}"
    if len(after) > _CONTEXT:
        after = f"{after[:_CONTEXT]}..."

    indent = _width(_in_margin(before))
    marks = "^" * max(1, _width(_in_margin(before + span)) - indent)
    number = f"{finding.line:>5}"
    yield f"{number} {_in_margin(before + span + after).rstrip()}"
    yield f"{' ' * len(number)} {'|':<{indent}}{coloured(marks, '1;31')}"


def _in_margin(text: str) -> str:
    return printable(f"| {text}".replace("\t", "    "))


def _width(text: str) -> int:
    """Terminal cells, so that the marks stand under the span in any script."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    width = 0
    for character in text:
        if not combining(character):
            width += 2 if east_asian_width(character) in "WF" else 1
    return width


# One line for each finding, and JSON


def _compact_lines(findings: Sequence[Finding], fix: str) -> list[str]:
    lines = []
    for finding, advice in with_advice(findings):
        summary = finding.message
        if finding.fix_note:
            summary += f" (--fix leaves it: {finding.fix_note})"
        if advice:
            summary += f". {advice}"
        lines.append(token(finding.code, f"{finding.path}:{finding.line}", summary))
    if fix:  # It joins the last line, because programs count on one line for each finding.
        lines[-1] = f"{lines[-1].removesuffix('.')}. {printable(fix)}"
    return lines


def finding_record(finding: Finding) -> dict[str, object]:
    return {
        "check": finding.check,
        "code": finding.code,
        "path": finding.path,
        "line": finding.line,
        "column": finding.column,
        "message": "\n".join(filter(None, (finding.message, finding.detail))),
        "help": finding.help,
        "rule": finding.rule,
        "fixable": finding.fixable,
        "fix_note": finding.fix_note,
        "waiver_hint": finding.waiver_hint,
    }


def _json_report(outcome: Outcome, paths: Sequence[str]) -> dict[str, object]:
    fixable = sum(finding.fixable for finding in outcome.findings)
    return {
        "findings": [finding_record(finding) for finding in outcome.findings],
        "inherited": outcome.inherited,
        "waived": len(outcome.waived),
        "errors": outcome.errors,
        "fixable": fixable,
        "fix_command": _command(outcome, paths, "--fix") if fixable else "",
    }
