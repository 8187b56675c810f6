"""What checks produce."""

from typing import NamedTuple


class Finding(NamedTuple):
    code: str
    path: str
    message: str
    #: What to do. Reports say each distinct text once, so keep particulars in the message.
    help: str
    #: What makes it the same finding after a change: content, never a position. Later entries
    #: are further ways to recognise it, tried in order when the earlier ones match nothing.
    identity: tuple[str, ...]
    #: From 1, in characters. The end is exclusive; with no end, one character is marked.
    line: int = 1
    column: int = 1
    end_line: int = 0
    end_column: int = 0
    #: The phrase or named rule that fired, for counting.
    rule: str = ""
    #: It is about the file and not one line, so a waiver anywhere in the file covers it.
    whole_file: bool = False
    #: An edit to another file could cure it, so it cannot be held against a single write.
    curable_elsewhere: bool = False
    #: Lines shown under the message, such as a short diff.
    detail: str = ""
    #: Filled in by the engine: the hook id, and the text of the line.
    check: str = ""
    source: str = ""


class Fact(NamedTuple):
    """A line of `pawl status`."""

    text: str
    #: It describes something that looks like a guard and enforces nothing.
    idle: bool = False
