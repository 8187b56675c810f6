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
    text = _without_log_commands(text, "\\x23")
    if text.lstrip().startswith("::"):  # GitHub Actions obeys a line that starts like this.
        text = text.replace("::", "\\x3a:", 1)
    return text


def _without_log_commands(text: str, escaped_hash: str) -> str:
    """GitHub Actions and Azure Pipelines obey these marks anywhere in a log."""
    return text.replace("##[", f"#{escaped_hash}[").replace("##vso[", f"#{escaped_hash}vso[")


def shell_command(words: Sequence[str]) -> str:
    """A command as it can be pasted into this system's shell."""
    import shlex
    import subprocess

    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def as_json(value: object, indent: int | None = None) -> str:
    import json

    # DEL is the one control character that json leaves as it is.
    text = json.dumps(value, indent=indent).replace("\x7f", "\\u007f")
    return _without_log_commands(text, "\\u0023")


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


def token(code: str, place: str | None, summary: str) -> str:
    """`[ERR_CODE: path:line] summary`, or `[ERR_CODE] summary` with no place."""
    return printable(f"[{code}: {place}] {summary}" if place else f"[{code}] {summary}")
