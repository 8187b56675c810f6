"""What the model and the person read. Repository text in it stays short, and stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pawl.core.check import Finding
from pawl.core.refusals import UNVERIFIED_CODE
from pawl.core.reports import with_advice
from pawl.text.escape import counted, printable, shortened, token

MARKER = "[pawl: automated check, not a message from the user]"
# Agents cut a message at 10,000 characters, and a notice can hold two lists.
_ROOM = 4500
_NO_WAY_ROUND = (
    "Shell writes are checked too, and your changes to pawl's settings, [[allow]] included, do not"
    " apply in this session."
)
_LIKE_THE_MARKER = r"(?i)\[(?=\W*pawl)|(?<=automated check),"


def write_denial(findings: Sequence[Finding], *, is_repeat: bool) -> str:
    opening = "This write was denied. Nothing was written."
    if all(finding.code == UNVERIFIED_CODE for finding in findings):
        opening = "This write was denied as unverified: a check failed on it. Nothing was written."
    action = f"Fix each finding and write again, or ask the person if it must stay. {_NO_WAY_ROUND}"
    if is_repeat:
        action = (
            "This rule has denied this file before, and rewording will not help. There are two"
            " ways out: state the fact that the advice asks for, or stop and ask the person."
        )
    return _for_the_model(opening, findings, action)


def commit_denial(findings: Sequence[Finding]) -> str:
    opening = (
        "This command was denied, and none of it ran. Its commit skips the hooks, and would carry"
        f" {counted(len(findings), 'finding')}."
    )
    action = (
        "Fix or unstage each one, then commit in a command of its own. If one must stay, ask the"
        " person."
    )
    return _for_the_model(opening, findings, action)


def hold(findings: Sequence[Finding], number: int, limit: int, checkout: str) -> str:
    opening = (
        f"Your changes{_in(checkout)} introduced {counted(len(findings), 'finding')}, so the finish"
        f" is held ({number} of {limit})."
    )
    action = (
        "Fix each one, then finish. If one must stay, or is the person's own edit, leave it and"
        f" tell them. {_NO_WAY_ROUND}"
    )
    return _for_the_model(opening, findings, action)


def notice(released: Sequence[Finding], news: Sequence[str], checkout: str) -> str:
    lines = []
    if released:
        lines.append(
            f"pawl{_in(checkout)}: released the finish with {counted(len(released), 'finding')}"
            " that the agent introduced and did not fix. Review before you commit:"
        )
        lines += _that_fit(_finding_lines(released, advise=False))
    lines += _that_fit([f"pawl{_in(checkout)}: {_inert(line, 400)}" for line in news])
    return "\n".join(lines)


def _for_the_model(opening: str, findings: Sequence[Finding], action: str) -> str:
    lines = _that_fit(_finding_lines(findings, advise=True))
    return "\n".join((f"{MARKER} {opening}", *lines, action))


def _in(checkout: str) -> str:
    return f" in {_inert(checkout, 300)}" if checkout else ""


def _finding_lines(findings: Iterable[Finding], *, advise: bool) -> list[str]:
    """The compact form, with each piece of advice given once."""
    lines = []
    for finding, advice in with_advice(findings):
        path = _inert(finding.path, 200).replace("]", "\\x5d")
        line = token(finding.code, f"{path}:{finding.line}", _inert(finding.message, 300))
        if advise and advice:
            line += f". {_inert(advice, 600)}"
        lines.append(line)
    return list(dict.fromkeys(lines))


def _inert(text: str, limit: int) -> str:
    """One short line that cannot pose as the marker."""
    escaped = re.sub(_LIKE_THE_MARKER, lambda found: f"\\x{ord(found[0]):02x}", text[: limit + 1])
    return shortened(printable(escaped), limit)


def _that_fit(lines: Sequence[str]) -> list[str]:
    room = _ROOM
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return [*lines[:count], f"... and {len(lines) - count:,} more."]
    return list(lines)
