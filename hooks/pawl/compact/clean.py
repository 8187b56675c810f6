"""Output as the tool wrote it: no colours, no prefixes that CI added, no endless lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from io import IncrementalNewlineDecoder

import webencodings

MAX_LINE = 2000
_KEPT_AT_END = 500  # Some tools put the place after the message.

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[\]_][^\a\x1b\n]*+(?:\a|\x1b\\)|\([0-B])")
_CLOCK = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d++)?(?:Z|[+-]\d\d:?\d\d)?"
_PREFIXES = (
    rf"{_CLOCK}(?: \d\d[OE][ +]| |$)",  # GitHub Actions, Azure Pipelines, GitLab
    rf"\[{_CLOCK}\] ?",  # Jenkins
    rf"[^\t\n]++\t[^\t\n]++\t\ufeff?{_CLOCK} ?",  # gh run view --log
    r"[\w.-]++(?<=[-_]\d) ++\| ?",  # docker compose
    r"#\d++ \d++\.\d++ ?",  # docker build
    r"##\[error\]",
    r"INTERNALERROR> ",  # pytest
)
_PREFIX = re.compile(rf"\n(?:{'|'.join(_PREFIXES)}){{1,3}}", re.MULTILINE)


def _clipped(line: str) -> str:
    if len(line) <= MAX_LINE:
        return line
    return f"{line[: MAX_LINE - _KEPT_AT_END - 3]}...{line[-_KEPT_AT_END:]}"


def _may_have_long_line(text: str) -> bool:
    step = MAX_LINE // 2
    return any(text.find("\n", at, at + step) < 0 for at in range(0, len(text) - step, step))


def _plain(text: str) -> str:
    if "\x1b" in text:
        text = _ESCAPE.sub("", text)
    if _may_have_long_line(text):
        text = "\n".join(map(_clipped, text.split("\n")))
    text = _PREFIX.sub("\n", text)
    if " \n" in text or text.endswith(" "):  # A line of spaces stays: it belongs to its block.
        text = "\n".join([line.rstrip(" ") or line for line in text.split("\n")])
    return text


def clean(chunks: Iterable[bytes]) -> Iterator[str]:
    """Runs of whole lines. Each line starts with its line feed, which patterns can search for."""
    line_ends = IncrementalNewlineDecoder(None, translate=True)
    unfinished = ""
    for piece in webencodings.iter_decode(chunks, "utf-8")[0]:
        lines, line_feed, rest = (unfinished + line_ends.decode(piece)).rpartition("\n")
        unfinished = _clipped(rest)
        if line_feed:
            yield _plain(f"\n{lines}")
    if unfinished:
        yield _plain(f"\n{unfinished}")
