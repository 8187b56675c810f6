"""Rebuilds the whole files that a write, an edit or a patch would leave."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pawl.agent.protocols import Payload, text_in
from pawl.errors import PawlError
from pawl.system import files

# The agents' tools, as `Event.tool` spells them. Cursor sometimes sends no name.
_WRITE_TOOLS = (
    *("", "write", "writefile", "create", "createfile", "delete", "applypatch", "patch"),
    *("edit", "multiedit", "replace", "strreplace", "strreplaceeditor"),
    *("replacestringinfile", "multireplacestringinfile"),
)
_PATCH_START = "*** Begin Patch"


class _DoesNotFit(Exception):
    """The edit does not fit the file. Agents match loosely, so it may land all the same."""


class _FileEdit(NamedTuple):
    path: str
    #: The new text, a function of the old text, or None to delete the file.
    result: str | Callable[[str], str] | None
    move_to: str | None = None


def rebuild(
    tool: str, arguments: Payload, on_disk: Callable[[str], str | None]
) -> dict[str, bytes | None]:
    """Each file's place on disk and its new bytes. What cannot be rebuilt is left out."""
    written: dict[str, bytes | None] = {}
    if tool not in _WRITE_TOOLS:
        return written
    for edit in _file_edits(tool, arguments):
        source = on_disk(edit.path)
        target = on_disk(edit.move_to or edit.path)
        if source and target and not os.path.isdir(target):
            with suppress(_DoesNotFit, PawlError, UnicodeError):
                data = _new_bytes(edit, source, written)
                written[source] = None  # It stays deleted only when the file moves.
                written[target] = data
    return written


def _new_bytes(edit: _FileEdit, source: str, earlier: Mapping[str, bytes | None]) -> bytes | None:
    if edit.result is None:
        return None
    if isinstance(edit.result, str):
        return edit.result.encode(errors="replace")
    before = b""
    if source in earlier:
        before = earlier[source] or b""
    elif os.path.isfile(source):  # Reading a named pipe would never end.
        before = files.read_if_present(source)
    return files.edited(before, edit.result)


def _file_edits(tool: str, arguments: Payload) -> Iterator[_FileEdit]:
    path = text_in(arguments, "file_path", "filePath", "path")
    content = text_in(arguments, "content", "contents", "file_text")
    patch = text_in(arguments, "patch", "patchText", "input", "command") or ""
    if _PATCH_START in patch:
        yield from _edits_in_patch(patch.partition(_PATCH_START)[2])
    elif path and (content is not None or tool == "delete"):
        yield _FileEdit(path, content)
    elif path:
        yield _FileEdit(path, partial(_edited, arguments))
    elif isinstance(arguments.get("replacements"), list):  # Each one names its own file.
        for replacement in arguments["replacements"]:
            if isinstance(replacement, dict):
                yield from _file_edits(tool, replacement)


# Replacing and inserting text


def _edited(arguments: Payload, text: str) -> str:
    edits = arguments.get("edits")
    if not isinstance(edits, list):
        edits = [arguments]
    for edit in edits:
        if not isinstance(edit, dict):
            raise _DoesNotFit
        text = _inserted(edit, text) if "insert_line" in edit else _replaced(edit, text)
    return text


def _replaced(edit: Payload, text: str) -> str:
    old = text_in(edit, "old_string", "oldString", "old_str")
    new = text_in(edit, "new_string", "newString", "new_str")
    if old is None or new is None:
        raise _DoesNotFit
    old = old.replace("\r\n", "\n")
    new = new.replace("\r\n", "\n")
    if not old and not text.strip():  # This is how an edit creates a file.
        return new
    if not old or old not in text:
        raise _DoesNotFit
    takes_all = edit.get("replace_all") or edit.get("replaceAll") or edit.get("allow_multiple")
    expected = edit.get("expected_replacements") or 1
    if not takes_all and text.count(old) != expected:
        raise _DoesNotFit
    return text.replace(old, new)


def _inserted(edit: Payload, text: str) -> str:
    after = edit["insert_line"]
    new = text_in(edit, "new_str", "insert_text")
    lines = text.split("\n")
    if new is None or not isinstance(after, int) or not 0 <= after <= len(lines):
        raise _DoesNotFit
    lines.insert(after, new.removesuffix("\n"))
    return "\n".join(lines)


# The `apply_patch` format, which has context lines and no line numbers

_HEADING = r"(?m)^\*\*\* (Add|Update|Delete) File: (.*)\n?"
_PATCH_END = r"\n[ \t]*\*\*\* End Patch\s*(?:\n|$)"
_MOVE = "*** Move to: "
_END_OF_FILE = "*** End of File"
_TO_ASCII = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’‚‛", "'")
    | dict.fromkeys("“”„‟", '"')
    | dict.fromkeys(map(chr, (0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000)), " ")
)
# Codex seeks a hunk's context in these passes, each more forgiving than the last.
_PASSES: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: line.translate(_TO_ASCII).strip(),
)


class _Hunk(NamedTuple):
    #: The text after `@@`: a line that comes somewhere before the hunk.
    anchor: str
    old: list[str]
    new: list[str]
    is_at_end: bool


def _edits_in_patch(patch: str) -> Iterator[_FileEdit]:
    patch = re.split(_PATCH_END, patch.replace("\r\n", "\n"))[0]
    parts = re.split(_HEADING, patch)[1:]
    for action, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        lines = body.rstrip("\n").split("\n")
        if action == "Delete":
            yield _FileEdit(path.strip(), None)
        elif action == "Add":
            yield _FileEdit(path.strip(), "".join(f"{line[1:]}\n" for line in lines if line))
        elif lines[0].startswith(_MOVE):
            move_to = lines[0].removeprefix(_MOVE).strip()
            yield _FileEdit(path.strip(), partial(_patched, lines[1:]), move_to)
        else:
            yield _FileEdit(path.strip(), partial(_patched, lines))


def _hunks(patch: Sequence[str]) -> Iterator[_Hunk]:
    anchor = None
    lines: list[str] = []
    for line in patch:
        if line.startswith("@@"):
            yield _hunk(anchor or "", lines)
            anchor, lines = line[3:], []
        elif line or lines or anchor is not None:  # Blank lines before the first hunk are noise.
            lines.append(line or " ")
    yield _hunk(anchor or "", lines)


def _hunk(anchor: str, lines: list[str]) -> _Hunk:
    is_at_end = bool(lines) and lines[-1].rstrip() == _END_OF_FILE
    if is_at_end:
        lines = lines[:-1]
    if any(line[0] not in " +-" for line in lines):
        raise _DoesNotFit
    old = [line[1:] for line in lines if line[0] != "+"]
    new = [line[1:] for line in lines if line[0] != "-"]
    return _Hunk(anchor, old, new, is_at_end)


def _patched(patch: Sequence[str], text: str) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    result: list[str] = []
    appended: list[str] = []
    copied = position = 0
    for hunk in _hunks(patch):
        if hunk.anchor.strip():
            position = _seek(lines, [hunk.anchor], position) + 1
        if not hunk.old:  # With no context, lines are added at the end of the file.
            appended += hunk.new
            continue
        start, hunk = _place(hunk, lines, position)
        result += lines[copied:start] + hunk.new
        copied = position = start + len(hunk.old)
    return "".join(f"{line}\n" for line in (*result, *lines[copied:], *appended))


def _place(hunk: _Hunk, lines: Sequence[str], position: int) -> tuple[int, _Hunk]:
    """The index of the hunk's first line, and the hunk as it fits there."""
    try:
        return _seek(lines, hunk.old, position, at_end=hunk.is_at_end), hunk
    except _DoesNotFit:
        if hunk.old[-1] or len(hunk.old) == 1:
            raise
    # A blank last line of context can stand for the file's final line end.
    new = hunk.new[:-1] if hunk.new[-1:] == [""] else hunk.new
    hunk = hunk._replace(old=hunk.old[:-1], new=new)
    return _seek(lines, hunk.old, position, at_end=hunk.is_at_end), hunk


def _seek(lines: Sequence[str], wanted: Sequence[str], start: int, *, at_end: bool = False) -> int:
    last = len(lines) - len(wanted)
    first = max(start, last) if at_end else start
    for plain in _PASSES:
        sought = [plain(line) for line in wanted]
        for index in range(first, last + 1):
            if all(plain(lines[index + step]) == line for step, line in enumerate(sought)):
                return index
    raise _DoesNotFit
