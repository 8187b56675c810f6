"""Compilers and linters, which name one place per error. Warnings are left unclaimed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.compact.failure import Failure, FailureKind, Frame
from pawl.compact.log import Log

_PATH = r"(?P<path>(?:/?[A-Za-z]:)?[^:\n]+?\.\w++)"
_LINE = r"(?P<line>\d++)"
_RUFF_RULE = r"(?:[A-Z]++\d++ |[a-z]++(?:-[a-z]++)+: |SyntaxError: )"
# javac names the symbol that it cannot find below the source line.
_SYMBOL = r"(?:(?:\n.*+\n *+\^)?\n(?:\[ERROR\])? ++(?P<more>symbol: .*))?"
# `mypy --pretty` wraps a message, which ends in a code in brackets.
_WRAPPED = r"(?P<wrapped>(?<!\])(?:\n(?![^:\n]*+:\d)\S.*){1,5}(?<=\]))?"

# Tried in order on a line that starts with a place.
_FORMS = {
    "tsc": rf"{_PATH}(?:\(|:){_LINE}[,:]\d++(?:\):| -) error (?P<text>TS.*(?:\n  ++\S.*){{0,3}})",
    "maven": rf"\[ERROR\] {_PATH}:\[{_LINE},\d++\] (?P<text>.*){_SYMBOL}",
    "javac": rf"{_PATH}(?<=\.java):{_LINE}: error: (?P<text>.*){_SYMBOL}",
    "mypy": rf"{_PATH}(?:(?<=\.py)|(?<=\.pyi)):{_LINE}(?::\d++)*: error:? ?(?P<text>.*){_WRAPPED}",
    "gcc": rf"{_PATH}:{_LINE}(?::\d++)*: (?:fatal )?error:? ?(?P<text>.*)",
    "ruff": rf"{_PATH}:(?:cell \d++:)?{_LINE}:\d++: (?P<text>{_RUFF_RULE}.*)",
    "go": rf"(?:vet: )?{_PATH}(?<=\.go):{_LINE}:\d++: (?P<text>.*(?:\n\t.*){{0,3}})",
}
_PLACE_FIRST = (
    r"(?:vet: |\[ERROR\] /?)?(?:[A-Za-z]:)?[^:\n]*+:"
    r"(?:(?<=\):) error TS|\[\d++,\d++\] |[\d:]++(?: fatal| -)? error|(?:cell \d++:)?\d++:\d++: )"
)
# The source under an error: in gcc's margin, or with marks under it as in tsc, javac and mypy.
_SOURCE = r"(?: ++\d*+ \|.*+\n)* ++\d*+ \|.*|\n?.*+\n[ \t]*+[\^~]++$"
# Above an error inside a library's template, g++ lists the calls that led there.
_CALLS = r"(?:.*:\d++:   required .*+\n){0,50}.*:\d++:   required from here"
_CALL = re.compile(r"^(.+?):(\d++):\d++: ", re.MULTILINE)

_ARROW = r" *+--> (?P<path>.+):(?P<line>\d++):\d++$"
_ARROW_TITLE = re.compile(rf"error(?:: |(?=\[))|(?={_RUFF_RULE}|unformatted: )")
_CARET_LABEL = r"(?:[ \d]*+\|.*+\n){0,8}? *+\|[ |_-]*+\^++[ -]*+(\S.*)"
_ARROW_BODY = r"[ \d]*+[|+~-]|\.\.\.| *+(?:= |::: )|help: |note: "

_LISTED = rf" ++{_LINE}:\d++ ++(?:error  ++|(?={_RUFF_RULE}))(?P<text>.*)"
_RULE_COLUMN = re.compile(r"  ++\(?([^\s()]++)\)?$")
_LISTED_WARNING = r" ++\d++:\d++ ++warning  "


def _failure(tool: str, text: str, frames: list[Frame]) -> Failure:
    text = text.replace(" [*] ", " ", 1)  # Ruff's mark for what it can fix.
    text = re.sub(r"^(?:error)?\[(\w++)\]", r"\1", text)
    text = re.sub(r"  ++", " ", text)
    return Failure(FailureKind.STATIC, tool, text, [(path.strip(), line) for path, line in frames])


def read_place_first(log: Log) -> Iterator[Failure]:
    """`a.py:3: error: ...`, and its like."""
    calls = log.take(_CALLS)
    for tool, form in _FORMS.items():
        found = log.take(form)
        if not found:
            continue
        log.take(_SOURCE)
        parts = found.groupdict("")
        text = parts["text"] + parts.get("wrapped", "").replace("\n", " ")
        frames = [(parts["path"], parts["line"]), *_CALL.findall(calls[0] if calls else "")]
        yield _failure(tool, f"{text}\n{parts.get('more', '')}", frames)
        return


def read_arrow(log: Log) -> Iterator[Failure]:
    """rustc and Ruff put `--> a.rs:3:5` under the message, then mark the source."""
    title_start = log.before.rfind("\n") + 1
    lead = _ARROW_TITLE.match(log.before, title_start)
    place = log.take(_ARROW) if lead else None
    if not lead or not place:
        return
    log.claim_before(title_start)
    label = log.peek(_CARET_LABEL)
    log.until(f"(?!{_ARROW_BODY})")
    text = f"{log.before[lead.end() :]}\n{label[1] if label else ''}"
    yield _failure("arrow", text, [(place["path"], place["line"])])


def read_listing(log: Log) -> Iterator[Failure]:
    """ESLint, and Ruff when grouped, list a file's errors under its name."""
    path = log.before.rpartition("\n")[2].removesuffix(":")
    while True:
        if item := log.take(_LISTED):
            text = _RULE_COLUMN.sub(r" [\1]", item["text"])
            yield _failure("listing", text, [(path, item["line"])])
        elif not log.take(_LISTED_WARNING, is_claimed=False):
            return


READERS = {
    r" *+--> ": read_arrow,
    rf" ++\d++:\d++ ++(?:error  |warning  |{_RUFF_RULE})": read_listing,
    _PLACE_FIRST: read_place_first,
}
