"""Output as the tool wrote it: no colours, no prefixes that CI added, no endless lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import webencodings

MAX_LINE = 2000

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]_][^\a\x1b\n]*+(?:\a|\x1b\\)|\([0-B])")
_CLOCK = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d++)?(?:Z|[+-]\d\d:?\d\d)?"
_PREFIXES = (
    rf"{_CLOCK}(?: \d\d[OE][ +]| |$)",  # GitHub Actions, Azure Pipelines, GitLab
    rf"\[{_CLOCK}\] ?",  # Jenkins
    rf"[^\t\n]++\t[^\t\n]++\t\ufeff?{_CLOCK} ?",  # gh run view --log
    r"#\d++ \d++\.\d++ ?",  # docker build
    r"##\[error\]",
    r"INTERNALERROR> ",  # pytest
)
_PREFIX = re.compile(rf"\n(?:{'|'.join(_PREFIXES)}){{1,3}}", re.MULTILINE)
# A terminal's CRLF becomes CR CR LF when it passes through a second terminal.
_CRLF = re.compile(r"\r\r?\n")


class Chunk(NamedTuple):
    """Whole lines."""

    #: Each line starts with its line feed, which patterns can search for.
    text: str
    #: The number of each line in the stored log.
    numbers: Sequence[int]


def clipped(line: str, limit: int = MAX_LINE) -> str:
    """Keeps both ends, because some tools put the place or the cause last."""
    if len(line) <= limit:
        return line
    end = limit // 3
    return f"{line[: limit - end - 3]}...{line[-end:]}"


def without_prefixes(text: str) -> str:
    return _PREFIX.sub("\n", text)


def _may_have_long_line(text: str) -> bool:
    step = MAX_LINE // 2
    return any(text.find("\n", at, at + step) < 0 for at in range(0, len(text) - step, step))


def _plain(text: str) -> str:
    if "\x1b" in text:
        text = _ESCAPE.sub("", text)
    if _may_have_long_line(text):
        text = "\n".join(map(clipped, text.split("\n")))
    text = without_prefixes(text)
    if " \n" in text or text.endswith(" "):  # A line of spaces stays: it belongs to its block.
        text = "\n".join([line.rstrip(" ") or line for line in text.split("\n")])
    return text


def _numbered(lines: str, first: int) -> Chunk:
    """A lone carriage return, as in a progress bar, starts a line that has no number of its own."""
    if "\r" not in lines:
        return Chunk(_plain(f"\n{lines}"), range(first, first + lines.count("\n") + 1))
    numbers = []
    for number, line in enumerate(lines.split("\n"), first):
        numbers += [number] * (line.count("\r") + 1)
    return Chunk(_plain("\n" + lines.replace("\r", "\n")), numbers)


def clean(data: Iterable[bytes]) -> Iterator[Chunk]:
    unfinished = ""
    number = 1
    for piece in webencodings.iter_decode(data, "utf-8")[0]:
        text = unfinished + piece
        if "\r" in text:
            text = _CRLF.sub("\n", text)
        # A carriage return among the last two characters may be the start of a CRLF.
        end = max(text.rfind("\n"), text.rfind("\r", 0, -2))
        unfinished = clipped(text[end + 1 :])
        if end >= 0:
            yield _numbered(text[:end], number)
            number += text.count("\n")
    if unfinished:
        yield _numbered(unfinished, number)
