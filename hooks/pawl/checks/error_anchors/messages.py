"""The messages of a snapshot's source files, read once for each content."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.paths import COMMENT_STYLE, PARSED, SourceFilter
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.lines import decode
from pawl.text.paths import ending_of, name_of
from pawl.text.syntax import grammar_for

_INTERPRETERS = {"python": "python", "node": "javascript", "php": "php"}
_SCRIPT_NAMES = ("makefile", "dockerfile", "justfile", "rakefile")


class Message(NamedTuple):
    #: With each hole written `{}`.
    text: str
    path: str
    line: int
    #: It is a whole line of a language with no grammar, so only its very words count.
    is_line: bool = False

    @property
    def wording(self) -> tuple[str, bool]:
        """All that decides which quotes it grounds."""
        return self.text, self.is_line


@cache
def _language(path: str) -> str:
    """A grammar's name or a style of comment. Empty leaves it to the file's first line."""
    language, end = grammar_for(path), ending_of(path)
    if language and language in PARSED:
        return language
    is_script = name_of(path).lower() in _SCRIPT_NAMES
    return COMMENT_STYLE.get(end, "#") if end or is_script else ""


def language_for(path: str, data: bytes) -> str:
    """As `_language`, and empty only for a file that is not code."""
    if language := _language(path):
        return language
    script = re.match(rb"#!(?:.*?(python|node|php))?", data)
    return "" if not script else _INTERPRETERS[script[1].decode()] if script[1] else "#"


def _read(path: str, data: bytes, errors_only: bool) -> list[tuple[str, int, bool]]:
    if not (language := language_for(path, data)):
        return []
    text = decode(data)
    if language in PARSED:
        from pawl.checks.error_anchors.extractor import all_messages, error_messages

        extract = error_messages if errors_only else all_messages
        return [(*found, False) for found in extract(language, text.encode())]
    if errors_only or "\0" in text:
        return []
    from pawl.checks.error_anchors.verbatim import code_lines, quoted_messages

    lines = code_lines(text, language)
    quoted = [
        (quoted_text, number, False)
        for line, number in lines
        for quoted_text in quoted_messages(line)
    ]
    return quoted + [(*line, True) for line in lines]


def read_messages(
    run: Run[Options], snapshot: Snapshot, paths: Sequence[str], *, errors_only: bool = False
) -> dict[str, list[Message]]:
    """The messages of each file that can be read: all its strings, or those at error sites."""
    read = partial(_read, errors_only=errors_only)
    name = "error sites" if errors_only else "strings"
    known = [path for path in paths if _language(path)]
    found = run.read_files(snapshot, known, read, cache_as=name, variant=_language)
    # A file with no ending that is too large to read is a program's binary, not a script.
    unknown = [path for path in paths if not _language(path)]
    found |= run.quietly().read_files(snapshot, unknown, read, cache_as=name)
    return {
        path: [Message(text, path, line, is_line) for text, line, is_line in entries]
        for path, entries in found.items()
    }


def index_of(
    run: Run[Options], snapshot: Snapshot, paths: Sequence[str], *, errors_only: bool = True
) -> list[Message]:
    """What `pawl anchors index` lists for those of `paths` that are sources, in its order."""
    sources = filter(SourceFilter(run), paths)
    wanted = [p for p in sources if not errors_only or _language(p) in (*PARSED, "")]
    found = read_messages(run, snapshot, wanted, errors_only=errors_only)
    return sorted({one for messages in found.values() for one in messages if not one.is_line})
