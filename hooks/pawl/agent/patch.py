"""The `apply_patch` format, which has context lines and no line numbers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from pawl.agent.writes import CannotRebuild, Change

_HEADING = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.*)\n?", re.MULTILINE)
_MOVE = "*** Move to: "
_END_OF_FILE = "*** End of File"
_PLAIN = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’‚‛", "'")
    | dict.fromkeys("“”„‟", '"')
    | dict.fromkeys(map(chr, (0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000)), " ")
)
# Context is sought in these passes, each more forgiving than the last.
_PASSES: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: line.translate(_PLAIN).strip(),
)


def changes_in(patch: str) -> Iterator[Change]:
    """`patch` is what follows `*** Begin Patch`."""
    patch = re.split(r"\n[ \t]*\*\*\* End Patch\s*(?:\n|$)", patch.replace("\r\n", "\n"))[0]
    parts = _HEADING.split(patch)[1:]
    for action, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        lines = body.rstrip("\n").split("\n")
        if action == "Delete":
            yield Change(path.strip(), None)
        elif action == "Add":
            yield Change(path.strip(), "".join(f"{line[1:]}\n" for line in lines if line))
        else:
            move_to = lines.pop(0).removeprefix(_MOVE).strip() if body.startswith(_MOVE) else None
            yield Change(path.strip(), partial(_updated, lines), move_to)


def _chunks(lines: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Each chunk's anchor, which may be empty, and its lines."""
    chunks: list[tuple[str, list[str]]] = [("", [])]
    for line in lines:
        if line.startswith("@@"):
            chunks.append((line[3:], []))
        elif line or chunks[-1][1] or len(chunks) > 1:
            chunks[-1][1].append(line or " ")
    return chunks


def _updated(patch: Sequence[str], text: str) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    result: list[str] = []
    appended: list[str] = []
    copied = position = 0
    for anchor, chunk in _chunks(patch):
        if anchor.strip():
            position = _seek(lines, [anchor], position) + 1
        at_end = bool(chunk) and chunk[-1].rstrip() == _END_OF_FILE
        old, new = _sides(chunk[:-1] if at_end else chunk)
        if not old:  # With no context, lines are added at the end of the file.
            appended += new
            continue
        try:
            start = _seek(lines, old, position, at_end=at_end)
        except CannotRebuild:
            if old[-1] or len(old) == 1:
                raise
            # A blank last line of context can stand for the file's final line end.
            old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
            start = _seek(lines, old, position, at_end=at_end)
        result += lines[copied:start] + new
        copied = position = start + len(old)
    return "".join(f"{line}\n" for line in (*result, *lines[copied:], *appended))


def _sides(chunk: Sequence[str]) -> tuple[list[str], list[str]]:
    if any(line[0] not in " +-" for line in chunk):
        raise CannotRebuild
    return [ln[1:] for ln in chunk if ln[0] != "+"], [ln[1:] for ln in chunk if ln[0] != "-"]


def _seek(lines: Sequence[str], wanted: Sequence[str], start: int, *, at_end: bool = False) -> int:
    last = len(lines) - len(wanted)
    for plain in _PASSES:
        sought = [plain(line) for line in wanted]
        for index in range(max(start, last) if at_end else start, last + 1):
            if all(plain(lines[index + step]) == line for step, line in enumerate(sought)):
                return index
    raise CannotRebuild
