"""Editing users' files: all at once or not at all, and nothing but the edit."""

from __future__ import annotations

import os
import re
import sys
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import webencodings

from pawl.errors import CannotCheck

# Writing a draft takes milliseconds. One that stays for longer was left by a killed process.
_DRAFT_SECONDS = 2.0


def exact_text(data: bytes) -> str | None:
    """As `Snapshot.text`, but bytes that are not UTF-8 become surrogates. None if it is binary."""
    try:
        text: str = webencodings.decode(data, "utf-8", "surrogateescape")[0]
    except UnicodeError:
        return None
    return None if "\0" in text else re.sub(r"\r\n?", "\n", text)


def edited(data: bytes, edit: Callable[[str], str]) -> bytes:
    """`data` with `edit` applied to its text, keeping its encoding, line ends and bad bytes.

    `edit` sees what `Snapshot.text` gives: no byte-order mark, and bare line feeds.
    """
    try:
        text, encoding = webencodings.decode(data, "utf-8", "surrogateescape")
        old, _ = encoding.codec_info.encode(text, "surrogateescape")
        new, _ = encoding.codec_info.encode(_keeping_line_ends(text, edit), "surrogateescape")
    except UnicodeError as error:
        raise CannotCheck(f"cannot edit a file in its own encoding ({error})") from error
    byte_order_mark = data[: len(data) - len(old)]
    return byte_order_mark + bytes(new)


def _keeping_line_ends(text: str, edit: Callable[[str], str]) -> str:
    """Lines that the edit leaves keep their own ends; new lines take the commonest."""
    if "\r" not in text:
        return edit(text)
    parts = re.split(r"(\r\n|\r|\n)", text)
    lines, ends = parts[::2], parts[1::2]
    *new_lines, last = edit("\n".join(lines)).split("\n")
    if len(new_lines) != len(ends):
        [(usual, _)] = Counter(ends).most_common(1)
        ends_of = defaultdict[str, deque[str]](deque)
        for line, end in zip(lines, ends, strict=False):
            ends_of[line].append(end)
        ends = [ends_of[line].popleft() if ends_of[line] else usual for line in new_lines]
    return "".join(line + end for line, end in zip(new_lines, ends, strict=True)) + last


def read_if_present(path: str) -> bytes:
    """The bytes of a file on disk, or none when it does not exist."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise CannotCheck(f"cannot read {path}: {error.strerror}") from error


def inside(root: str, path: str) -> str:
    """Where `path` is on disk. A symbolic link must not lead a write out of the repository."""
    real = os.path.realpath(os.path.join(root, path))
    if not real.startswith(os.path.join(os.path.realpath(root), "")):
        raise CannotCheck(f"{path} leads outside the repository; pawl writes only inside it")
    return real


def replace(path: str, data: bytes, *, keep_metadata: bool = True) -> None:
    """Writes the file, keeping its owner, mode, extended attributes and hard links.

    A draft is written beside it and renamed over it, which is atomic. Where the draft cannot stand
    in for the file, the file is overwritten instead. pawl's own files, which other processes may be
    reading, do without `keep_metadata`. Missing folders are made.
    """
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with _draft_of(path) as draft:
            has_metadata = keep_metadata and os.path.exists(path)
            can_stand_in = not has_metadata or _copy_metadata(path, draft.name)
            draft.write(data)
            draft.close()
            if can_stand_in:
                os.replace(draft.name, path)
            else:
                os.remove(draft.name)  # It has shown that there is room.
                _overwrite(path, data)
    except OSError as error:
        raise CannotCheck(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def _draft_of(path: str) -> Iterator[BinaryIO]:
    """A file's draft always has one name, so writers take turns and a leftover is cleared away."""
    folder, name = os.path.split(path)
    draft = _create_in_turn(os.path.join(folder, f".{name[:60]}.pawl"))
    try:
        with draft:
            yield draft
    except BaseException:
        with suppress(OSError):
            os.remove(draft.name)
        raise


def _create_in_turn(draft: str) -> BinaryIO:
    deadline = time.monotonic() + _DRAFT_SECONDS
    while time.monotonic() < deadline:
        with suppress(FileExistsError):
            return open(draft, "xb")
        time.sleep(0.002)
    with suppress(FileNotFoundError):
        os.remove(draft)
    return open(draft, "xb")


def _copy_metadata(path: str, draft: str) -> bool:
    """Whether the draft has become the same as the file in all but content."""
    status = os.stat(path)
    with suppress(OSError):
        os.chmod(draft, 0o600)  # The file may be private.
        if sys.platform == "linux" and status.st_nlink == 1:  # Elsewhere, `os` has no getxattr.
            os.chown(draft, status.st_uid, status.st_gid)
            for name, value in _attributes(path).items() - _attributes(draft).items():
                os.setxattr(draft, name, value)
            os.chmod(draft, status.st_mode)
            return _attributes(path) == _attributes(draft)
    return False


if sys.platform == "linux":

    def _attributes(path: str) -> dict[str, bytes]:
        return {name: os.getxattr(path, name) for name in os.listxattr(path)}


def _overwrite(path: str, data: bytes) -> None:
    """Writes in place, and puts the old content back if that fails."""

    def write(content: bytes) -> None:
        with open(path, "r+b") as file:
            file.write(content)
            file.truncate()

    old = read_if_present(path)
    try:
        write(data)
    except BaseException:
        write(old)
        raise
