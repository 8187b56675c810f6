"""Reads an agent's event without waiting for ever."""

from __future__ import annotations

import json
import threading
from contextlib import suppress
from io import BufferedIOBase
from typing import Any

from pawl.errors import CannotCheck
from pawl.text.lines import decode

WAIT_SECONDS = 5.0
_MAX_BYTES = 128 * 1024 * 1024

Payload = dict[str, Any]


def read_payload(stream: BufferedIOBase) -> Payload:
    """The JSON object on the stream, as soon as it is whole: the sender may never close it."""
    found: list[Payload] = []
    reader = threading.Thread(target=_read, args=(stream, found), daemon=True)
    reader.start()
    reader.join(WAIT_SECONDS)
    if not found:
        raise CannotCheck("standard input holds no JSON event; see `pawl agent --help`")
    return found[0]


def _read(stream: BufferedIOBase, found: list[Payload]) -> None:
    data = bytearray()
    with suppress(OSError, ValueError, RecursionError, MemoryError):
        while not found and len(data) < _MAX_BYTES and (chunk := stream.read1(1 << 20)):
            data += chunk
            if chunk.rstrip(b"\0 \t\r\n").endswith(b"}"):
                with suppress(json.JSONDecodeError):
                    found.append(json.loads(decode(bytes(data))))
