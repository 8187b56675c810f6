"""The text of a script in any language, and which parts of it are about coverage."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property

from pawl.checks.coverage_ratchet import shell
from pawl.checks.coverage_ratchet.home_made import vocabulary
from pawl.text.paths import ending_of, folder_of, name_of

#: How much of a line is looked at on either side of a number.
REACH = 160
#: How far apart two things may be, in characters, and still belong together.
NEARBY = 1200
PERCENTAGE = r"(?:100(?:\.0+)?|\d\d?(?:\.\d+)?)"
IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*\w|[A-Za-z]")
#: The start of a line that assigns to a variable.
ASSIGNMENT = re.compile(
    r"[\s@{(-]*(?:(?:export|readonly|local|declare -\w+|const|let|var|val|final|static|private"
    r"|public|my|set|def|double|float|int|ENV|ARG|echo|:)\s+)*[\"']?(?:\[\w+\])?[$@{]*(?:env:)?"
    r"(?P<name>[A-Za-z_][\w.]*)(?:\s*:\s*[\w\[\], .|<>]+?|\s+float\d*)?\s*[?:]?=(?!=)"
)

_COMMENT = re.compile(r"""(?m)\s(?:#|//)\s[^"'\n]*+$|^[ \t]*+(?:/?\*[\s*]|//).*""")
_DOCSTRING = re.compile(r'(?s)(?<![=(,] )(?<![=(])""".*?"""')
# A line that prints, names a step, or goes on with a sentence in quotes.
_MESSAGE = re.compile(
    r"(?i)\W*(?:(?:then|else|raise|throw|new|await)\s+)*"
    r"(?:(?:echo|printf?|puts|die|fail|log\w*|warn\w*|info|error|usage|write-\w+)\b(?!\s*=)"
    r"|console\.|fmt\.|(?:name|description|desc|help|title|message|body|displayName):)"
    r"|\s*f?[\"'`][^\"'`]* [^\"'`]* "
)
_FEEDS_A_PROGRAM = re.compile(r"\|\s*(?:bc|awk)\b|GITHUB_(?:ENV|OUTPUT)")
_NEXT_STEP = re.compile(r"\n[ \t]*+(?:\n|- (?=\w+:))")


class Script:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        if path.endswith(".py"):
            text = _DOCSTRING.sub(lambda found: re.sub(".", " ", found[0]), text)
        #: Its text, with blanks for the comments.
        self.text = _COMMENT.sub(shell.blanked, shell.without_comments(text))
        self.measures_coverage = vocabulary.measures_coverage(self.text)
        self.is_named_as_gate = vocabulary.names_gate(name_of(path))

    @cached_property
    def is_dedicated(self) -> bool:
        """Whether all of it is about test coverage, and not just one step or recipe."""
        name = name_of(self.path)
        if name.startswith(("main.", "index.", "action.")):
            name = name_of(folder_of(self.path))
        if not vocabulary.names_coverage(name) or vocabulary.names_something_else(name):
            return False
        # Insurance, genomes and satellites have coverage too.
        is_shell_gate = self.is_named_as_gate and ending_of(self.path) in ("sh", "bash", "")
        mentions_tests = re.search(r"(?i)\btests?\b|percent|pct|%", self.text)
        return self.measures_coverage or is_shell_gate or bool(mentions_tests)

    @property
    def is_about_coverage(self) -> bool:
        return self.measures_coverage or self.is_dedicated

    def is_near_coverage(self, offset: int) -> bool:
        index = bisect_left(self._mentions, offset - NEARBY)
        is_near = index < len(self._mentions) and self._mentions[index] < offset + NEARBY // 4
        return is_near or self.is_dedicated

    @cached_property
    def _mentions(self) -> list[int]:
        return [offset for offset, _ in vocabulary.lines_on_coverage(self.text)]

    def is_in_coverage_step(self, offset: int) -> bool:
        """Whether the paragraph or the list item around the offset measures coverage."""
        before = _NEXT_STEP.split(self.above(offset, NEARBY))[-1]
        after = _NEXT_STEP.split(self.text[offset : offset + NEARBY])[0]
        return vocabulary.measures_coverage(before + after)

    def above(self, offset: int, length: int) -> str:
        return self.text[max(offset - length, 0) : offset]

    def before(self, offset: int) -> str:
        """The offset's line, up to the offset."""
        return self.above(offset, REACH).rpartition("\n")[2]

    def after(self, offset: int) -> str:
        return self.text[offset : offset + REACH].partition("\n")[0]

    def line_at(self, offset: int) -> str:
        return self.before(offset) + self.after(offset)

    def is_in_message(self, offset: int) -> bool:
        line = self.line_at(offset)
        return bool(_MESSAGE.match(line)) and not _FEEDS_A_PROGRAM.search(line)

    def lines_of_code(self) -> list[str]:
        return [line for line in self.text.split("\n") if not _MESSAGE.match(line[:REACH])]


def is_plausible(number: str) -> bool:
    """Small whole numbers are counts, indexes and exit codes. A ratio has a decimal point."""
    return float(number) >= 5 or ("." in number and 0.05 <= float(number) <= 1)


def indent_of(line: str) -> int:
    """The dash of a list item counts as indentation."""
    return len(line) - len(line.lstrip(" \t-"))
