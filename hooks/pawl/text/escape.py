"""Keeps text from a repository from acting on whatever displays it."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from io import IOBase

_ESCAPES = {
    # Control characters.
    **{code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))},
    ord("\t"): "\\t",
    ord("\n"): "\\n",
    ord("\r"): "\\r",
    # Marks that break a line or change its direction.
    **{code: f"\\u{code:04x}" for code in (*range(0x2028, 0x202F), *range(0x2066, 0x206A))},
    # The bytes of a file name that is not UTF-8.
    **{0xDC00 + byte: f"\\x{byte:02x}" for byte in range(0x80, 0x100)},
}


def printable(text: str) -> str:
    """One line, with every control character spelled out."""
    if not text.isprintable():
        text = text.translate(_ESCAPES)
    # CI runners obey these marks in a log: the first anywhere, the second at a line's start.
    if "##" in text:
        text = text.replace("##[", "#\\x23[").replace("##vso[", "#\\x23vso[")
    if text.lstrip().startswith("::"):
        text = text.replace("::", "\\x3a:", 1)
    return text


def shell_command(words: Sequence[str]) -> str:
    """A command as it can be pasted into this system's shell."""
    import shlex
    import subprocess

    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def as_json(value: object, indent: int | None = None) -> str:
    import json

    text = json.dumps(value, indent=indent)
    # DEL is the one control character that json leaves as it is, and CI runners obey `##[`.
    return (
        text.replace("\x7f", "\\u007f")
        .replace("##[", "#\\u0023[")
        .replace("##vso[", "#\\u0023vso[")
    )


def backticks_around(text: str, at_least: int = 1) -> str:
    """A Markdown fence that nothing in the text can close."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(at_least, longest + 1)


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def coloured(text: str, style: str) -> str:
    """`text` in an ANSI style such as "1;31", when standard output is a colour terminal."""
    return f"\x1b[{style}m{text}\x1b[0m" if _shows_colour(sys.stdout) else text


@lru_cache(maxsize=1)
def _shows_colour(stream: IOBase) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
