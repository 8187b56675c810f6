"""A review as Markdown, ready to paste into a guide. A draft's text stays text in it."""

from __future__ import annotations

import re
from typing import Any

from pawl.checks.error_anchors.json_rows import ANCHOR_KEY
from pawl.drafting.review import Review
from pawl.report.escape import backticks_around, counted, printable

_HEADER = "| Symptom | Error | Likely causes | Verify | Remedy |\n| --- | --- | --- | --- | --- |\n"
_CHECKLIST = """\
pawl has shown only that each error is in the source. A person still owns:

- [ ] Wording: each symptom says what a user would notice.
- [ ] The error still fires: some path through the code reaches it.
- [ ] Each cause: confirm it and drop "hypothesis:", or remove it.
- [ ] The command: read it, then run it once. pawl never runs it.
- [ ] The remedy: write it.
- [ ] Severity: how much the error matters.
- [ ] Audience: who meets the error, and whether this guide is theirs.
- [ ] Order: the commonest problems come first.
"""


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _prose(text: str) -> str:
    """Escapes what Markdown, HTML or MDX would act on, bare addresses and mentions included."""
    return re.sub(r"[][\\`*_{}<>|&~!$@#]|:(?=//)|(?<=www)\.", r"\\\g<0>", _one_line(text))


def _code(text: str) -> str:
    text = _one_line(text)
    fence = backticks_around(text)
    padding = " " * ("`" in text)
    return fence + padding + text.replace("|", r"\|") + padding + fence


def _row(row: dict[str, Any]) -> str:
    causes = "<br>".join(map(_prose, row["likely_causes"]))
    # A command's line breaks are shown, as joining its lines would change what it does.
    command = _code(printable(row["verify_command"].strip()))
    return f"| {_prose(row['symptom'])} | {_code(row[ANCHOR_KEY])} | {causes} | {command} | |\n"


def render_table(result: Review) -> str:
    parts = [_HEADER + "".join(map(_row, result.rows)), _CHECKLIST]
    if result.drop_log:
        reasons = "".join(
            f"- {drop['reason']}: {_code(str(drop['row'].get(ANCHOR_KEY) or 'no anchor'))}\n"
            for drop in result.drop_log
        )
        parts.append(f"Review dropped {counted(len(result.drop_log), 'row')}:\n\n{reasons}")
    return "\n".join(parts)
