"""How a file differs from what its generator makes."""

from __future__ import annotations

from collections import Counter
from difflib import unified_diff
from hashlib import sha256
from itertools import zip_longest
from typing import NamedTuple

from pawl.text.escape import shortened
from pawl.text.lines import decode

_HEADER_LINES = 3
_SHOWN_LINES = 12
_SHOWN_WIDTH = 160
_COMPARED_LINES = 300  # difflib takes quadratic time, and only the first few lines are shown.


class Difference(NamedTuple):
    line: int
    excerpt: str
    #: The same for two snapshots that are stale in the same way.
    fingerprint: str


def as_text(data: bytes) -> str | None:
    """None when decoding would lose something."""
    text = decode(data)
    return None if "\0" in text or "\N{REPLACEMENT CHARACTER}" in text else text


def difference(kept: bytes | None, generated: bytes) -> Difference | None:
    """Line ends and byte-order marks are no difference, since git and editors change them."""
    old, new = _lines(kept or b""), _lines(generated)
    if old == new and kept is not None:
        return None
    start = next((n for n, (a, b) in enumerate(zip_longest(old, new)) if a != b), 0)
    removed, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
    # When only the order is wrong, there are no lines to tell one fault from another.
    fault = (sorted(removed.items()), sorted(added.items())) if removed or added else (old, new)
    fingerprint = sha256(ascii(fault).encode()).hexdigest()
    if "\0" in decode(kept or b"") + decode(generated):
        sizes = f"{len(kept or b''):,} bytes here, {len(generated):,} generated"
        return Difference(1, f"binary content differs: {sizes}", fingerprint)
    return Difference(max(1, min(start + 1, len(old))), _excerpt(old, new, start), fingerprint)


def _lines(data: bytes) -> list[bytes]:
    if (text := as_text(data)) is not None:
        return text.encode().splitlines(keepends=True)
    return [data] if b"\0" in data else data.replace(b"\r\n", b"\n").splitlines(keepends=True)


def _excerpt(old: list[bytes], new: list[bytes], start: int) -> str:
    window = slice(max(0, start - 1), start + _COMPARED_LINES)
    before, after = ([line.decode(errors="replace") for line in s[window]] for s in (old, new))
    shown = [_shown(line) for line in unified_diff(before, after, n=1)][_HEADER_LINES:]
    return "\n".join(shown[:_SHOWN_LINES] + ["..."] * (len(shown) > _SHOWN_LINES))


def _shown(line: str) -> str:
    if line.startswith("@@"):
        return "..."
    ending = "" if line.endswith("\n") else " (no newline at the end)"
    return shortened(line.removesuffix("\n"), _SHOWN_WIDTH) + ending
