"""Source code with its comments taken out, and everything else at its own line and column."""

from __future__ import annotations

import re
from io import BytesIO

from pawl.formats import syntax

# Asking the tree about these is quicker than compiling a query. The grammar decides.
_OPENER = re.compile(rb"#|//|/\*|=begin")
_SCRIPT_ENDINGS = {"sh": "sh", "bash": "sh", "python": "py", "ruby": "rb", "javascript": "js"}


def without_comments(path: str, text: str) -> str:
    source = text.encode()
    language = syntax.language_of(path) or _script_language(source)
    if not (language and _OPENER.search(source)):
        return text
    root = syntax.parse(language, source)
    kept, done = [], 0
    while opener := _OPENER.search(source, done):
        comment = syntax.comment_at(root, opener.start())
        start, end = comment.byte_range if comment else (opener.start() + 1,) * 2
        code = source[done:start]
        *upper_lines, last_line = source[start:end].decode(errors="replace").split("\n")
        ends_line = source[end : end + 1] in (b"", b"\n")
        kept.append(code.rstrip(b" \t") if upper_lines or ends_line else code)
        kept.append(b"\n" * len(upper_lines) + b" " * (0 if ends_line else len(last_line)))
        done = end
    return b"".join((*kept, source[done:])).decode(errors="replace")


def _script_language(source: bytes) -> str | None:
    if not source.startswith(b"#!"):
        return None
    from identify import identify

    command = identify.parse_shebang(BytesIO(source))
    tags = identify.tags_from_interpreter(command[0]) if command else set()
    endings = (ending for tag, ending in _SCRIPT_ENDINGS.items() if tag in tags)
    return syntax.language_of(f".{next(endings, '')}")
