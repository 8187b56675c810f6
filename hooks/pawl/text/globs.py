"""Globs anchored at the repository's root, with `**`, braces and character classes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

_MAX_WILDCARDS = 6
_TOKEN = r"(?:^|(?<=[/{,]))\*\*(?:/|$|(?=[,}]))|\*+|\[[!^]?\]?[^]]*\]|\\.|."


def translate(glob: str, *, like_prek: bool = False) -> str:
    """A regular expression for the glob. Raises ValueError when its braces do not pair.

    In prek's globs a wildcard crosses folders, and a folder's name does not match its files.
    """
    any_character = "." if like_prek else "[^/]"
    parts = []
    depth = 0
    for token in re.findall(_TOKEN, glob.removeprefix("./").strip("/"), re.DOTALL):
        if token == "{":
            depth += 1
            parts.append("(?:")
        elif token == "}":
            depth -= 1
            parts.append(")")
        elif token == "," and depth:
            parts.append("|")
        else:
            parts.append(_translate_token(token, any_character))
        if depth < 0:
            break
    if depth:
        raise ValueError("its braces do not pair")
    may_name_a_folder = "*" not in glob.rpartition("/")[2]
    if may_name_a_folder and not like_prek:
        parts.append("(?:/.*)?")
    return "".join(parts)


def _translate_token(token: str, any_character: str) -> str:
    if token == "**/":
        return "(?:.*/)?"
    if token == "**":
        return ".*"
    if token.startswith("*"):
        return f"{any_character}*"
    if token == "?":
        return any_character
    if token.startswith("[") and len(token) > 2:
        is_negated = token[1] in "!^"
        members = re.escape(token[2:-1] if is_negated else token[1:-1])
        members = re.sub(r"(\w)\\-(\w)", r"\1-\2", members)  # A range, such as a-z.
        return f"(?={any_character})[^{members}]" if is_negated else f"[{members}]"
    return re.escape(token[-1] if token.startswith("\\") else token)


def fixed_start(glob: str) -> str:
    """The names before the first wildcard: `docs/api` for `docs/api/*.md`."""
    names = glob.removeprefix("./").strip("/").split("/")
    return "/".join(takewhile(set("*?[{\\\0").isdisjoint, names))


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
