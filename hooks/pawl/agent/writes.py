"""Rebuilds the whole files that a tool call would leave."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from pawl.errors import CannotCheck

_PATCH_START = "*** Begin Patch"
# The agents' tools, in lower case with no underscores. Cursor sometimes sends no name.
_TOOLS = (
    *("", "write", "writefile", "create", "delete", "applypatch"),
    *("edit", "multiedit", "replace", "strreplace", "strreplaceeditor"),
)


class CannotRebuild(Exception):
    """The edit does not fit the file. Agents match loosely, so it may land all the same."""


class Change(NamedTuple):
    path: str
    #: The new text, an edit to the old text, or None to delete the file.
    result: str | Callable[[str], str] | None
    move_to: str | None = None


def rebuild(
    tool: str, arguments: object, on_disk: Callable[[str], str | None]
) -> dict[str, bytes | None]:
    """Each file's place on disk and its new bytes. What cannot be rebuilt is left out."""
    files: dict[str, bytes | None] = {}
    for change in _changes(tool.lower().replace("_", ""), arguments):
        source, target = on_disk(change.path), on_disk(change.move_to or change.path)
        if source and target and not os.path.isdir(target):
            with suppress(CannotRebuild, CannotCheck):
                result = _result(change, source, files)
                files[source] = None  # It stays deleted only when the file moves.
                files[target] = result
    return files


def _result(change: Change, source: str, earlier: Mapping[str, bytes | None]) -> bytes | None:
    if not callable(change.result):
        return None if change.result is None else change.result.encode(errors="replace")
    from pawl.system import files

    if source in earlier:
        before = earlier[source] or b""
    else:
        before = files.read_if_present(source) if os.path.isfile(source) else b""
    try:
        return files.edited(before, change.result)
    except UnicodeError as error:
        raise CannotRebuild from error


def _changes(tool: str, arguments: Any) -> Iterator[Change]:
    if tool not in _TOOLS:
        return
    if isinstance(arguments, str):  # Copilot sends an object, its JSON, or a bare patch.
        with suppress(ValueError):
            arguments = json.loads(arguments)
    arguments = arguments if isinstance(arguments, dict) else {"patch": arguments}
    path = _text(arguments, "file_path", "path")
    content = _text(arguments, "content", "contents", "file_text")
    patch = _text(arguments, "patch", "input", "command") or ""
    if _PATCH_START in patch:
        from pawl.agent.patch import changes_in

        yield from changes_in(patch.partition(_PATCH_START)[2])
    elif path and (content is not None or tool == "delete"):
        yield Change(path, content)
    elif path:
        yield Change(path, partial(_edited, arguments))


def _text(arguments: Mapping[str, Any], *keys: str) -> str | None:
    return next((arguments[key] for key in keys if isinstance(arguments.get(key), str)), None)


def _edited(arguments: Mapping[str, Any], text: str) -> str:
    edits = arguments.get("edits")
    for edit in edits if isinstance(edits, list) else [arguments]:
        if not isinstance(edit, dict):
            raise CannotRebuild
        text = _inserted(edit, text) if "insert_line" in edit else _replaced(edit, text)
    return text


def _replaced(edit: Mapping[str, Any], text: str) -> str:
    old, new = _text(edit, "old_string", "old_str"), _text(edit, "new_string", "new_str")
    if old is None or new is None:
        raise CannotRebuild
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    if not old and not text.strip():  # This is how an edit creates a file.
        return new
    count = text.count(old) if old else 0
    takes_all = edit.get("replace_all") or edit.get("allow_multiple")
    if not count or not (takes_all or count == (edit.get("expected_replacements") or 1)):
        raise CannotRebuild
    return text.replace(old, new)


def _inserted(edit: Mapping[str, Any], text: str) -> str:
    after, new = edit["insert_line"], _text(edit, "new_str", "insert_text")
    lines = text.split("\n")
    if new is None or not isinstance(after, int) or not 0 <= after <= len(lines):
        raise CannotRebuild
    return "\n".join((*lines[:after], new.removesuffix("\n"), *lines[after:]))
