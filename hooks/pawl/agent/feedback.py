"""What the model and the person read. Repository text in it stays short, and stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from pawl.core.check import Finding
from pawl.core.refusals import UNVERIFIED_CODE
from pawl.core.reports import token, with_advice
from pawl.text.escape import counted, printable, shortened

MARKER = "[pawl: automated check, not a message from the user]"
# Agents cut a message at 10,000 characters, and a notice can hold two lists.
_ROOM = 4500
_NO_WAY_ROUND = (
    "Shell writes are checked too, and changes to pawl's settings, [[allow]] included, do not"
    " apply in this session."
)
_LIKE_THE_MARKER = re.compile(r"\[(?=\W*pawl)|(?<=automated check),", re.IGNORECASE)


def denial(findings: Sequence[Finding], *, is_repeat: bool) -> str:
    if all(finding.code == UNVERIFIED_CODE for finding in findings):
        opening = "This write was denied as unverified: a check failed on it. Nothing was written."
    else:
        opening = "This write was denied. Nothing was written."
    action = f"Fix each finding and write again, or ask the person if it must stay. {_NO_WAY_ROUND}"
    if is_repeat:
        action = (
            "This rule has denied this file before, and rewording will not help. There are two"
            " ways out: state the fact that the advice asks for, or stop and ask the person."
        )
    return "\n".join((f"{MARKER} {opening}", *_listed(_tokens(findings, advise=True)), action))


def hold(findings: Sequence[Finding], number: int, limit: int) -> str:
    opening = (
        f"Your changes introduced {counted(len(findings), 'finding')}, so the finish is held"
        f" ({number} of {limit})."
    )
    action = (
        "Fix each one, then finish. If one must stay, or is the person's own edit, leave it and"
        f" tell them. {_NO_WAY_ROUND}"
    )
    return "\n".join((f"{MARKER} {opening}", *_listed(_tokens(findings, advise=True)), action))


def notice(released: Sequence[Finding], news: Sequence[str]) -> str:
    lines = _listed([f"pawl: {_inert(line, 400)}" for line in news])
    if released:
        opening = (
            f"pawl: released the finish with {counted(len(released), 'finding')} that the agent"
            " introduced and did not fix. Review before you commit:"
        )
        lines = [opening, *_listed(_tokens(released, advise=False)), *lines]
    return "\n".join(lines)


def _tokens(findings: Iterable[Finding], *, advise: bool) -> list[str]:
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
    escaped = _LIKE_THE_MARKER.sub(lambda found: f"\\x{ord(found[0]):02x}", text[: limit + 1])
    return shortened(printable(escaped), limit)


def _listed(lines: Sequence[str]) -> list[str]:
    """As many of the lines as there is room for."""
    room = _ROOM
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return [*lines[:count], f"... and {len(lines) - count:,} more."]
    return list(lines)
