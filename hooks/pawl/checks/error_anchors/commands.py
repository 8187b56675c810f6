"""Tells a command line from an error, where a code span or a line of a fence may be either."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from pawl.text.markdown import Block

SHELLS = ("bash", "sh", "shell", "zsh", "console", "powershell")
_PROGRAMS = (
    r"apt(?:-get)?|bash|brew|bunx?|bundle|cargo|cd|cmake|composer|conda|curl|deno|docker"
    r"(?:-compose)?|dotnet|gem|gh|git|go|gradlew?|helm|java|just|kubectl|make|mvnw?|node|np[mx]"
    r"|php|pip[3x]?|pnpm|podman|poetry|pre-commit|pytest|python[\d.]*|rails|rake|ruby|rustup|sh"
    r"|ssh|sudo|systemctl|terraform|tox|uvx?|wget|yarn|\.{1,2}/\S+|[A-Z_]+=\S*"
)
_COMPLAINT = (
    r"(?i): |(?<!\S)(?:not?|is|are|was|has|must|cannot|\w+n't|unable|fail(?:s|ed)|err(?:or)?!?"
    r"|warn|invalid|unknown|missing|requires?|required|needs|denied|refused|exited|expected"
    r"|un(?:recogni[sz]ed|expected|supported)|already|too|only|timed)(?![\w-])"
)


def programs_run(document: Iterable[Block]) -> set[str]:
    """The programs that a document's own examples start, such as the project's."""
    programs = set()
    for block in document:
        if block.kind == "code":
            is_script = block.info.partition(" ")[0] in SHELLS and "$ " not in block.text
            prompt = "" if is_script else r"\$ "
            programs.update(re.findall(rf"(?m)^ *{prompt}([a-z][\w.-]*) ", block.text))
        for piece in block.pieces:
            if piece.kind == "code" and " -" in piece.text and is_command(piece.text, ()):
                programs.add(piece.text.split()[0])
    return programs


def is_command(text: str, programs: Collection[str]) -> bool:
    first, *rest = text.split()
    if first in ("$", ">"):
        return True
    has_option = first.islower() and any(re.match(r"--?[a-zA-Z]", word) for word in rest)
    is_program = first in programs or re.fullmatch(_PROGRAMS, first) is not None
    return (is_program or has_option) and not re.search(_COMPLAINT, text)
