"""What a broken row's finding says."""

from __future__ import annotations

from pawl.checks.error_anchors.guides import Row
from pawl.checks.error_anchors.messages import Message
from pawl.checks.error_anchors.quotes import MAX_CHARACTERS
from pawl.core.check import Finding
from pawl.text.escape import shortened
from pawl.text.paths import ending_of

SHOWN_CHARACTERS = 200
_ADVICE = (
    "Quote the error as the source words it, with <name> or a value in each hole, or remove the"
    " row. If a dependency or the system prints it, waive the row: "
)
_WAIVERS = {
    "json": 'JSON has no comments, so add an [[allow]] entry with check = "error-anchors".',
    "mdx": "{/* pawl: allow error-anchors (reason) */}",
}
_WAIVER = "<!-- pawl: allow error-anchors (reason) -->"


def finding_for(row: Row, nearest: Message | None) -> Finding:
    if row.quote:
        code, identity = "ERR_ANCHOR_NOT_FOUND", [row.quote]
        message = f'no message in the source matches "{shortened(row.quote, SHOWN_CHARACTERS)}"'
    else:
        code, message = "ERR_ANCHOR_MISSING", "this row quotes no error"
        cells = row.around or ("",)
        identity = ["\n".join(("", *cells)), f"\n{cells[0]}", f"\n{cells[-1]}"]
    if len(row.quote) > MAX_CHARACTERS:
        message = f"this quote is longer than the limit of {MAX_CHARACTERS:,} characters"
    elif nearest:
        text = shortened(nearest.text, SHOWN_CHARACTERS)
        message += f'; the nearest is "{text}" at {nearest.path}:{nearest.line}'
    return Finding(
        code,
        row.path,
        message,
        _ADVICE + _WAIVERS.get(ending_of(row.path), _WAIVER),
        tuple(identity),
        row.line,
        row.column,
        row.line,
        row.end_column,
        needs_whole_change=True,
    )
