"""Compilers and linters, which name one place per error."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.compact.failure import Failure, Kind
from pawl.compact.log import Log

_PATH = r"(?P<path>(?:/?[A-Za-z]:)?[^:\n]+?\.\w++)"
_LINE = r"(?P<line>\d++)"
_RUFF_RULE = r"(?:[A-Z]++\d++ |[a-z]++(?:-[a-z]++)+: |SyntaxError: )"
_SYMBOL = r"(?:(?:\n.*+\n *+\^)?\n(?:\[ERROR\])? ++(?P<more>symbol: .*))?"
_WRAPPED = r"(?P<wrapped>(?<!\])(?:\n(?![^:\n]*+:\d)\S.*){1,5}(?<=\]))?"

# Tried in order on a line that starts with a place.
_FORMS = {
    "tsc": rf"{_PATH}(?:\(|:){_LINE}[,:]\d++(?:\):| -) error (?P<text>TS.*(?:\n  ++\S.*){{0,3}})",
    "maven": rf"\[ERROR\] {_PATH}:\[{_LINE},\d++\] (?P<text>.*){_SYMBOL}",
    "javac": rf"{_PATH}(?<=\.java):{_LINE}: error: (?P<text>.*){_SYMBOL}",
    "mypy": rf"{_PATH}:{_LINE}(?::\d++)*: (?:fatal )?error:? ?(?P<text>.*){_WRAPPED}",
    "ruff": rf"{_PATH}:(?:cell \d++:)?{_LINE}:\d++: (?P<text>{_RUFF_RULE}.*)",
    "go": rf"(?:vet: )?{_PATH}(?<=\.go):{_LINE}:\d++: (?P<text>.*(?:\n\t.*){{0,3}})",
}
_PLACE_FIRST = (
    r"(?:vet: |\[ERROR\] /?)?(?:[A-Za-z]:)?[^:\n]*+:"
    r"(?:(?<=\):) error TS|\[\d++,\d++\] |[\d:]++(?: fatal| -)? error|(?:cell \d++:)?\d++:\d++: )"
)

_ARROW = r" *+--> (?P<path>.+):(?P<line>\d++):\d++$"
_ARROW_TITLE = re.compile(rf"error(?:: |(?=\[))|(?={_RUFF_RULE}|unformatted: )")
_LABEL = r"(?:[ \d]*+\|.*+\n){0,8}? *+\|[ |_-]*+\^++[ -]*+(\S.*)"

_LISTED = rf" ++{_LINE}:\d++ ++(?:error  ++|(?P<warning>warning)  |(?={_RUFF_RULE}))(?P<text>.*)"


def _failure(text: str, path: str, line: str) -> Failure:
    text = re.sub(r"^(?:error)?\[(\w++)\]", r"\1", text.replace(" [*] ", " ", 1))
    text = re.sub(r"  ++", " ", text)
    return Failure(Kind.STATIC, "", text, [(path.strip(), line)])


def read_place_first(log: Log) -> Iterator[Failure]:
    for form in _FORMS.values():
        if found := log.take(form):
            parts = found.groupdict("")
            text = parts["text"] + parts.get("wrapped", "").replace("\n", " ")
            yield _failure(f"{text}\n{parts.get('more', '')}", parts["path"], parts["line"])
            return


def read_arrow(log: Log) -> Iterator[Failure]:
    """rustc and Ruff put the place under the message, then mark the source."""
    title = log.before.rpartition("\n")[2]
    place, lead = log.take(_ARROW), _ARROW_TITLE.match(title)
    if place and lead:
        label = log.peek(_LABEL)
        text = f"{title[lead.end() :]}\n{label[1] if label else ''}"
        yield _failure(text, place["path"], place["line"])


def read_listing(log: Log) -> Iterator[Failure]:
    """ESLint, and Ruff when grouped, list a file's errors under its name."""
    path = log.before.rpartition("\n")[2].removesuffix(":")
    while item := log.take(_LISTED):
        if not item["warning"]:
            yield _failure(re.sub(r"  ++(\S++)$", r" [\1]", item["text"]), path, item["line"])


READERS = {
    r" *+--> ": read_arrow,
    rf" ++\d++:\d++ ++(?:error  |warning  |{_RUFF_RULE})": read_listing,
    _PLACE_FIRST: read_place_first,
}
