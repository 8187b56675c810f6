"""Editing users' files: all at once or not at all, and nothing but the edit."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from contextlib import suppress

import webencodings

from pawl.errors import CannotCheck


def edited(data: bytes, edit: Callable[[str], str]) -> bytes:
    """`data` with `edit` applied to its text, keeping its encoding, line ends and bad bytes.

    `edit` sees what `Snapshot.text` gives: no byte-order mark, and bare line feeds.
    """
    text, encoding = webencodings.decode(data, "utf-8", "surrogateescape")

    def encode(text: str) -> bytes:
        return bytes(encoding.codec_info.encode(text, "surrogateescape")[0])

    mark = data[: len(data) - len(encode(text))]
    if "\r" not in text:
        return mark + encode(edit(text))
    return mark + encode(_keeping_line_ends(text, edit))


def _keeping_line_ends(text: str, edit: Callable[[str], str]) -> str:
    """Lines that the edit leaves keep their own ends; new lines take the commonest."""
    import re
    from collections import Counter, defaultdict, deque

    parts = re.split(r"(\r\n|\r|\n)", text)
    lines, ends = parts[::2], parts[1::2]
    usual = Counter(ends).most_common(1)[0][0]
    *new_lines, last = edit("\n".join(lines)).split("\n")
    if len(new_lines) != len(ends):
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


def replace(path: str, data: bytes) -> None:
    """Writes the file atomically, keeping its mode. Missing folders are made."""
    folder, name = os.path.split(path)
    scratch = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.pawl")
    try:
        os.makedirs(folder, exist_ok=True)
        with open(scratch, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(scratch, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
        os.replace(scratch, path)
    except OSError as error:
        raise CannotCheck(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            os.remove(scratch)
