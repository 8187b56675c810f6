"""Reads a language that has no description: its lines, and the quoted text on them."""

from __future__ import annotations

import re

from pawl.checks.error_anchors.templates import HOLE, template, without_escapes

_QUOTED = r""""(?>(?:[^"\\\n]|\\.)*)"|(?<!\w)'(?>(?:[^'\\\n]|\\.)*)\'"""
_TO_END = r"(?s:.*?)(?:{}|\Z)"
_BLOCK = r"/\*" + _TO_END.format(r"\*/")
_COMMENTS = {
    "#": rf"(?<!\S)#.*|^=(?:begin|pod|head\d){_TO_END.format('^=(?:end|cut)')}"
    rf"|^[ \t]*<#{_TO_END.format('#>')}",
    "//": rf"(?<!:)//.*|{_BLOCK}|<!--{_TO_END.format('-->')}",
    "--": rf"--\[\[{_TO_END.format(']]')}|(?<!\S)--.*|{_BLOCK}|\{{-\s{_TO_END.format('-}')}",
    "(*": r"//.*|\(\*" + _TO_END.format(r"\*\)"),
    "'": r"^[ \t]*'.*",
    "rem": r"^[ \t@]*(?:(?i:rem)\b|::).*",
}
_INTERPOLATION = r"[$#]\{[^{}]*\}|[$\\]\([^()]*\)|\$(?:[A-Za-z_]\w*|[\d@*?])"


def code_lines(text: str, comment_style: str) -> list[tuple[str, int]]:
    """Each line with its number, less comments."""
    comment = _COMMENTS.get(comment_style) or f"{re.escape(comment_style)}.*"
    code = re.sub(
        f"(?m)(?P<comment>{comment})|{_QUOTED}",
        lambda part: "\n" * part[0].count("\n") if part["comment"] else part[0],
        text,
    )
    lines = (" ".join(line.split()) for line in code.split("\n"))
    return [(line, number) for number, line in enumerate(lines, 1) if re.search(r"\w", line)]


def quoted_messages(line: str) -> list[str]:
    """The quoted runs of a line that have several words, with holes for their variables."""
    runs = (run[1:-1] for run in re.findall(_QUOTED, line) if " " in run)
    with_holes = (re.sub(_INTERPOLATION, HOLE, run) for run in runs)
    return [template(without_escapes(run)) for run in with_holes]
