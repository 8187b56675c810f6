"""The report for people, laid out as a compiler's is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pawl.report import with_advice
from pawl.report.escape import coloured, counted, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.checks.finding import Finding
    from pawl.engine.outcome import Outcome

_CONTEXT = 80  # Characters of a long line that are shown on each side of the span.
_AUDIT_HINT = (
    "An audit reports old findings too. To judge only new work, set PAWL_BASE to the branch it"
    " started from, as in PAWL_BASE=origin/main."
)


def render(outcome: Outcome) -> str:
    lines: list[str] = []
    for finding, advice in with_advice(outcome.findings):
        place = coloured(printable(f"{finding.path}:{finding.line}:{finding.column}"), "1")
        lines.append(f"{place}: {printable(finding.message)} [{finding.check}]")
        lines += _excerpt(finding)
        lines += (f"      | {printable(line)}" for line in finding.detail.splitlines())
        if advice:
            lines.append(f"  {coloured('help', '1;36')}: {printable(advice)}")
        lines.append("")
    if outcome.findings:
        passed = {"inherited": outcome.inherited, "waived": len(outcome.waived)}
        aside = " and ".join(f"{number:,} {kind}" for kind, number in passed.items() if number)
        summary = f"pawl refused {counted(len(outcome.findings), 'finding')}"
        lines.append(coloured(summary, "1;31") + (f" (not shown: {aside})." if aside else "."))
        lines += _waiver_hint(outcome.findings)
        lines += [_AUDIT_HINT] * outcome.audited
    lines += (f"pawl: {printable(note)}" for note in outcome.notes)
    return "".join(f"{line}\n" for line in lines)


def _waiver_hint(findings: Sequence[Finding]) -> Iterator[str]:
    """For findings on a line, when their check's own advice does not show a waiver."""
    explained = {f.check for f in findings if "pawl: allow" in f.help or "[[allow]]" in f.help}
    check_ids = {found.check for found in findings if not found.whole_file} - explained
    if check_ids:
        check_id = check_ids.pop() if len(check_ids) == 1 else "HOOK-ID"
        yield f"To keep one, put this in a comment on its line: pawl: allow {check_id} (reason)"


def _excerpt(finding: Finding) -> Iterator[str]:
    source, start = finding.source, finding.column - 1
    if not source or source.isspace():
        return
    end = finding.end_column - 1 if finding.end_line == finding.line else len(source)
    end = min(end, start + 2 * _CONTEXT) if finding.end_line else start + 1
    before = "..." * (start > _CONTEXT) + source[max(0, start - _CONTEXT) : start]
    after = source[end : end + _CONTEXT] + "..." * (len(source) > end + _CONTEXT)

    def shown(text: str) -> str:
        return printable(f"| {text}".replace("\t", "    "))

    indent = _width(shown(before)) - len("| ")
    marks = "^" * max(1, _width(shown(source[start:end])) - len("| "))
    yield f"{finding.line:>5} {shown(before + source[start:end] + after).rstrip()}"
    yield f"{' ' * max(5, len(str(finding.line)))} | {' ' * indent}{coloured(marks, '1;31')}"


def _width(text: str) -> int:
    """Terminal cells, so that the marks stand under the span in any script."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
