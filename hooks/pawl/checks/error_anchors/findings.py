"""What the findings about quotes say, and how `--fix` updates a quote."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from pawl.checks.error_anchors.guides import Claim, Quote, quotes_in
from pawl.checks.error_anchors.messages import Message
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.rewording import Removed, with_message_swapped, with_words_swapped
from pawl.checks.error_anchors.templates import MAX_QUOTE_LENGTH
from pawl.core.check import Finding, Fix
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.text.escape import shortened

SHOWN_CHARACTERS = 200
_ROW_HELP = (
    "Quote the error as the source words it, with <name> or a value in each hole, or remove the"
    " row. If a dependency or a remote service prints it, waive the row."
)
_DRIFT_HELP = (
    "Quote the new wording, or remove the entry. If the guide is meant to keep the wording of an"
    " older release, waive it."
)
_UNDERLINE = r"""([-=~^"'*+#`_.:])\1{2,}"""


class Broken(NamedTuple):
    """A quote that the source does not hold."""

    path: str
    quote: Quote
    #: The message that it quoted, if the change removed that.
    old: Message | None = None
    #: Failing that, the message that is most like it.
    nearest: Message | None = None


def findings_for(run: Run[Options], broken: Sequence[Broken]) -> Iterator[Finding]:
    """One finding for each line: for its first quote that the change broke, or else its first."""
    for _, group in groupby(broken, lambda one: (one.path, one.quote.line)):
        on_line = list(group)
        first = min(on_line, key=lambda one: one.old is None)
        finding = finding_for(first.path, first.quote)
        if first.old:
            finding = _with_rewording(run, finding, first.old, on_line)
        elif first.nearest:
            message = f"{finding.message}; the nearest is {_placed(first.nearest)}"
            finding = finding._replace(message=message)
        yield finding


def finding_for(path: str, quote: Quote) -> Finding:
    code, advice = "ERR_ANCHOR_NOT_FOUND", _ROW_HELP
    message = f"no message in the source matches {_shown(quote.text)}"
    identity: tuple[str, ...] = (quote.text,)
    if quote.claim is not Claim.ROW:
        code, advice = "ERR_ANCHOR_DRIFTED", _DRIFT_HELP
    elif len(quote.text) > MAX_QUOTE_LENGTH:
        message = f"this quote is longer than the limit of {MAX_QUOTE_LENGTH:,} characters"
    elif not quote.text:
        code, message = "ERR_ANCHOR_MISSING", "this row quotes no error"
        cells = quote.neighbours or ("",)
        identity = ("\n".join(("", *cells)), f"\n{cells[0]}", f"\n{cells[-1]}")
    finding = Finding(code, path, message, advice, identity, quote.line, quote.column)
    if quote.end_column:
        finding = finding._replace(end_line=quote.line, end_column=quote.end_column)
    return finding._replace(needs_whole_change=True)


def _shown(text: str) -> str:
    return f'"{shortened(text, SHOWN_CHARACTERS)}"'


def _placed(message: Message) -> str:
    return f"{_shown(message.text)} at {message.path}:{message.line}"


def _with_rewording(
    run: Run[Options], finding: Finding, old: Message, on_line: list[Broken]
) -> Finding:
    successor = run.shared(Removed).successor(old)
    if not successor:
        message = f"the change removes the quoted message, {_placed(old)}"
        return finding._replace(message=message, fix_note="no message took its place")
    was, now = _shown(old.text), _placed(successor.message)
    if not successor.is_plain:
        message = f"the change removes the quoted message {was}; the nearest new one is {now}"
        return finding._replace(message=message, fix_note="no one message plainly took its place")
    finding = finding._replace(message=f"the change rewords the quoted message {was} to {now}")

    text = run.target.text(finding.path)
    old_line = new_line = text.split("\n")[finding.line - 1]
    for broken in on_line:
        new_line = _fixed_line(run, text, new_line, broken) or new_line
    if new_line == old_line:
        return finding._replace(fix_note="the new wording does not fit the quote or its markup")
    return finding._replace(fixable=True, detail=f"-{old_line}\n+{new_line}")


def _fixed_line(run: Run[Options], text: str, line: str, broken: Broken) -> str | None:
    """The line with the quote updated, if the guide then reads back with just that difference."""
    successor = broken.old and run.shared(Removed).successor(broken.old)
    if not (broken.old and successor and successor.is_plain):
        return None
    quote = broken.quote
    old, new = broken.old.text, successor.message.text
    new_quote = with_words_swapped(quote.text, old, new)
    if not new_quote and not _wraps(text, quote, old):
        new_quote = with_message_swapped(quote.text, old, new)
    if not new_quote or not new_quote.isprintable():
        return None
    start = line.find(quote.text, quote.column - 1)
    start = line.find(quote.text) if start < 0 else start
    if start < 0:
        return None
    # Outside code, these would start a tag or an expression that the guide's site would act on.
    is_code = line.endswith("`", 0, start) or line.strip() == quote.text
    if not is_code and set(new_quote).difference(quote.text).intersection("<{"):
        return None
    for written in (new_quote, new_quote.replace("|", r"\|"), new_quote.replace('"', r"\"")):
        new_line = line[:start] + written + line[start + len(quote.text) :]
        if _reads_back(run, broken.path, text, quote.line, new_line, new_quote):
            return new_line
    return None


def _wraps(text: str, quote: Quote, message: str) -> bool:
    """Whether the message runs on from the line above the quote, or into the one below."""
    lines = ["", *text.split("\n"), ""]
    words = quote.text.split()
    upper_seam = [*lines[quote.line - 1].split()[-1:], words[0]]
    lower_seam = [words[-1], *lines[quote.line + 1].split()[:1]]
    return any(len(seam) == 2 and " ".join(seam) in message for seam in (upper_seam, lower_seam))


def _reads_back(
    run: Run[Options], path: str, text: str, number: int, new_line: str, new_quote: str
) -> bool:
    lines = text.split("\n")
    lines[number - 1] = new_line
    try:
        quotes = quotes_in(run, path, "\n".join(lines)) or []
    except CannotCheck:
        return False
    return any(quote.line == number and quote.text == new_quote for quote in quotes)


def quote_fixes(findings: Sequence[Finding]) -> dict[str, Fix]:
    """A fixable finding's `detail` is the diff of its line."""
    new_lines = defaultdict[str, dict[int, str]](dict)
    for finding in findings:
        if finding.fixable and finding.detail:
            new_lines[finding.path][finding.line] = finding.detail.partition("\n+")[2]
    return {path: partial(_with_lines, own) for path, own in new_lines.items()}


def _with_lines(new_lines: dict[int, str], text: str) -> str:
    lines = text.split("\n")
    renamed_anchors = {}
    for number, new_line in new_lines.items():
        old_line, lines[number - 1] = lines[number - 1], new_line
        if old_line.startswith("#"):
            renamed_anchors[f"](#{_anchor(old_line)})"] = f"](#{_anchor(new_line)})"
        # A title's underline, and any overline, must be as long as the title.
        if re.fullmatch(_UNDERLINE, "".join(lines[number : number + 1])):
            underline = lines[number]
            if len(underline) >= len(old_line) and not underline.startswith("`"):
                lines[number] = underline[0] * len(new_line)
                if lines[number - 2] == underline:
                    lines[number - 2] = lines[number]
    text = "\n".join(lines)
    for old_link, new_link in renamed_anchors.items():
        text = text.replace(old_link, new_link)
    return text


def _anchor(heading: str) -> str:
    """The fragment that GitHub and most site generators give to a Markdown heading."""
    return re.sub(r"[^\w -]", "", heading.lstrip("# ").strip().lower()).replace(" ", "-")
