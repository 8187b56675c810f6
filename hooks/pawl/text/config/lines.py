"""A file that is one script, or one number: a Makefile, a shell script, a justfile."""

from __future__ import annotations

import re

from pawl.text.config import Document

# Comments of PowerShell, batch files and Jenkins. Those that start with # are left to the shell.
_OTHER_COMMENTS = re.compile(r"(?ms)^[ \t]*(?:<#.*?(?:#>|\Z)|(?:@?(?i:rem) |:: |// )[^\n]*)")


def read(document: Document) -> None:
    text = _OTHER_COMMENTS.sub(lambda comment: " " * len(comment[0]), document.text)
    document.add(("script",), 0, len(text), text)
