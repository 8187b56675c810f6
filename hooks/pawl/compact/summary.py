"""A message of many lines as one line that keeps what tells."""

from __future__ import annotations

import re

from pawl.text.escape import shortened

MAX_SUMMARY = 400
_MAX_LINES = 12

_NOISE = re.compile(
    r"[-+]++ (?:[Ee]xpected|[Aa]ctual|Received)\b|@@ |\? |\+ ++(?:where|and) |[\W_]++$"
    r"|For further information|Use -v|Omitting \d|Full diff:|\(Background on this error"
    r"|Add a timeout value|If this is a long-running"
)
_ADDITION = re.compile(r"^ *+\+\s", re.MULTILINE)
_CHANGE = re.compile(r"[-+]\s")
_COMMENT = re.compile(r" // (?:Object\.is|deep) equality$")


def summarise(message: str) -> str:
    first, _, rest = message.strip().partition("\n")
    summary = _COMMENT.sub("", first.rstrip())
    lines = [line for line in map(str.strip, rest.split("\n", 500)[:500]) if line]
    lines = [line for line in lines if not _NOISE.match(line)]
    if _ADDITION.search(rest):  # Of a diff, the lines that differ. Dashes alone are a list.
        changed = [f"{line[0]} {line[1:].lstrip()}" for line in lines if _CHANGE.match(line)]
        lines = changed or lines
    for line in lines[:_MAX_LINES]:
        summary += f" {line}" if summary.endswith((":", ".", ",", ";", "{")) else f"; {line}"
    return shortened(re.sub(r" *+\t\s*+", " ", summary), MAX_SUMMARY)
