"""Globs anchored at the repository's root, with `**`, braces and character classes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

_MAX_WILDCARDS = 6
_TOKEN = r"(?:^|(?<=[/{,]))\*\*(?:/|$|(?=[,}]))|\*+|\[[!^]?\]?[^]]*\]|\\.|."


def translate(glob: str) -> str:
    """A regular expression for the glob. Raises ValueError when its braces do not pair."""
    parts, depth = [], 0
    for token in re.findall(_TOKEN, glob.removeprefix("./").strip("/"), re.DOTALL):
        depth += (token == "{") - (token == "}")
        if depth < 0:
            break
        if token in ("**/", "**"):
            parts.append("(?:.*/)?" if token == "**/" else ".*")
        elif token[0] in "*?":
            parts.append("[^/]*" if token[0] == "*" else "[^/]")
        elif token in ("{", "}") or (token == "," and depth):
            parts.append({"{": "(?:", "}": ")", ",": "|"}[token])
        elif token[0] == "[" and len(token) > 2:
            negated = token[1] in "!^"
            members = re.sub(r"(\w)\\-(\w)", r"\1-\2", re.escape(token[1 + negated : -1]))
            parts.append(f"[{'^/' * negated}{members}]")
        else:
            parts.append(re.escape(token[-1] if token[0] == "\\" else token))
    if depth:
        raise ValueError("its braces do not pair")
    # A plain last part may name a folder, and then it stands for everything inside.
    return "".join(parts) + ("" if "*" in glob.rpartition("/")[2] else "(?:/.*)?")


def fault_in(glob: str) -> str | None:
    """Why a glob that a user wrote cannot be used, if it cannot."""
    if glob.startswith("!"):
        return "negation is not supported"
    if "\\" in glob and re.search(r"\\[\w*]", glob):
        return "folders are separated by /, not by a backslash"
    # Matching time grows with the power of the wildcards that can share out the same text.
    if glob.count("*") > _MAX_WILDCARDS:
        for part in re.split("[{,}]", glob):
            counts = [part.count("**/"), *(name.count("*") for name in part.split("/"))]
            if max(counts) > _MAX_WILDCARDS:
                return f"it has more than {_MAX_WILDCARDS} wildcards in a row"
    try:
        if not set("[{}").isdisjoint(glob):  # Others cannot be malformed, and compiling is slow.
            re.compile(translate(glob))
    except (ValueError, re.error) as error:
        return str(error)
    return None


class Globs:
    """Call it with a path to learn whether any of the globs matches."""

    def __init__(self, globs: Iterable[str], *, any_case: bool = False) -> None:
        self.globs = tuple(globs)
        self._flags = re.DOTALL | (re.IGNORECASE if any_case else 0)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, self.globs)), self._flags)

    def __call__(self, path: str) -> bool:
        return bool(self.globs) and self._pattern.fullmatch(path) is not None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Globs) and self.globs == other.globs

    def __hash__(self) -> int:
        return hash(self.globs)

    def __repr__(self) -> str:
        return f"Globs({self.globs!r})"
