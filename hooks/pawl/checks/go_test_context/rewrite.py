"""Replaces calls in a file, and leaves it as gofmt would."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from pawl.checks.go_test_context.calls import empty_contexts
from pawl.checks.go_test_context.code import Span, word_offsets
from pawl.checks.go_test_context.source import GoFile
from pawl.text import go
from pawl.text.lines import Lines

# What a dot import of the package declares.
_EXPORTED = (
    "AfterFunc Background CancelCauseFunc CancelFunc Canceled Cause Context DeadlineExceeded TODO"
    " WithCancel WithCancelCause WithDeadline WithDeadlineCause WithTimeout WithTimeoutCause"
    " WithValue WithoutCancel"
)
_LONE_IMPORT = re.compile(
    r"""
    import \s*
    (?: \( \s* [\w. ]* "+ [\s;]* \)         # import (std "context")
      | [\w. ]* "+                          # import std "context"
    )
    """,
    re.VERBOSE,
)
#: The lines of a file, by number from 0. Removed ones are left out.
Rows = dict[int, str]


def rewritten(handles: Mapping[int, str], text: str) -> str:
    """`handles` gives the handle to use for each call, by the call's number in the file."""
    file = GoFile(text)
    pieces = []
    done = 0
    calls = [(one, span) for one, spans in empty_contexts(file).items() for span in spans]
    for number, handle in sorted(handles.items()):
        declaration, span = calls[number]
        start, end = declaration.start + span.start, declaration.start + span.end
        pieces += [text[done:start], _replaced(text[start:end], handle)]
        done = end
    new = GoFile("".join(pieces) + text[done:])
    rows = dict(enumerate(new.text.split("\n")))
    for one in reversed(new.imports.get("context", [])):
        if _is_used(file, one) and not _is_used(new, one):
            _remove(rows, new.text, _import_span(new, one))
    _realign_comments(file, rows)
    return "\n".join(rows.values())


def _replaced(call: str, handle: str) -> str:
    """Only the names change, so a call that is spread over several lines stays so."""
    return re.sub(r"^(?:\w+\s*\.(\s*))?\w+", lambda name: f"{handle}.{name[1] or ''}Context", call)


def _is_used(file: GoFile, one: go.Import) -> bool:
    is_dotted = one.alias == "."
    names = _EXPORTED.split() if is_dotted else [one.alias or "context"]
    for declaration in file.declarations[1:]:
        for name in names:
            for offset in word_offsets(name, declaration.code):
                after = declaration.code[offset + len(name) :][:80].lstrip(" ")
                # With a dot import, the name of a field or a key is no use of the package.
                is_use = not re.match(r":|\w", after) if is_dotted else after.startswith(".")
                is_member = declaration.code[offset - 1] == "." != declaration.code[offset - 2]
                if is_use and not is_member and not declaration.variable(name, offset):
                    return True
    return False


def _import_span(file: GoFile, one: go.Import) -> Span:
    """The import, with its keyword and brackets if it is alone in them."""
    declaration = _LONE_IMPORT.match(file.code, file.code.rfind("import", 0, one.start))
    return Span(*declaration.span()) if declaration else Span(one.start, one.end)


def _remove(rows: Rows, text: str, span: Span) -> None:
    """Removes an import with its own comment, and a blank line that this would leave over."""
    lines = Lines(text)
    (first, start), (last, end) = lines.position(span.start), lines.position(span.end)
    first, last = first - 1, last - 1
    rest = rows[first][: start - 1] + re.sub(r"^[ \t]*;", "", rows[last][end - 1 :])
    for row in range(first + 1, last + 1):
        del rows[row]
    if not re.fullmatch(r"\s*(?://.*|/\*.*\*/\s*)?", rest):
        rows[first] = rest
        return
    del rows[first]
    above, below = rows.get(first - 1, "").strip(), rows.get(last + 1, "").strip()
    if not below and (not above or above == "import ("):
        rows.pop(last + 1, None)
    elif not above and below == ")":
        del rows[first - 1]


def _realign_comments(old: GoFile, rows: Rows) -> None:
    """gofmt lines up the trailing comments of adjacent lines, one space past the longest."""
    before = old.text.split("\n")
    comments = dict(_trailing_comments(old, before))

    def column(row: int) -> tuple[int, int] | None:
        if row not in comments:
            return None
        indent = len(before[row]) - len(before[row].lstrip())
        return indent, len(before[row]) - len(comments[row])

    for place, group in groupby(list(rows), column):
        block = list(group)
        has_changed = any(rows[row] != before[row] for row in block)
        lost_a_neighbour = block[0] - 1 not in rows or block[-1] + 1 not in rows
        if place and (has_changed or lost_a_neighbour or block[-1] - block[0] >= len(block)):
            statements = {row: rows[row].removesuffix(comments[row]).rstrip() for row in block}
            widest = max(map(len, statements.values()))
            for row, statement in statements.items():
                rows[row] = f"{statement.ljust(widest)} {comments[row]}"


def _trailing_comments(file: GoFile, lines: list[str]) -> Iterator[tuple[int, str]]:
    offset = 0
    for row, line in enumerate(lines):
        code = file.code[offset : offset + len(line)].rstrip()
        comment = line[len(code) :].lstrip()
        if code and comment:
            yield row, comment
        offset += len(line) + 1
