"""Spares most files a parse, by searching their raw text first.

A comment can keep a pattern from matching the raw text, as in `except:  # why` above `pass`. But
taking comments out makes no new words, so the words that the pattern needs must already be there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from pawl.text.patterns import UserPattern

#: Lower-case words, of which every match holds at least one.
AnyOf = frozenset[str]

_TOKEN = re.compile(
    r"""
      (?P<flags>      \(\?[aimsu]+\) )
    | (?P<group>      \( (?: \?[aimsu]*: | \?> | \?P?<\w+> | (?![?*]) ) )
    | (?P<lookaround> \(\?<?[=!] )
    | (?P<close>      \) )
    | (?P<bar>        \| )
    | (?P<optional>   (?: [?*] | \{0*(?:,\d*)?\} ) [?+]? )
    | (?P<repeat>     (?: \+ | \{\d+(?:,\d*)?\} ) [?+]? )
    | (?P<wildcard>   \[\^?+\]?+(?:\\.|[^]\\[])*\] | \\[bBdDsSwWAZKnt] | [.^$] | [^ -~] )
    | (?P<literal>    \\[ -/:-@[-`{-~] | \{(?![\w,]) | [^\\[({] )
    | (?P<unknown>    . )
    """,
    re.VERBOSE | re.DOTALL,
)
# Whatever can match a space, a line's end or the lack of something can meet a comment.
_SEES_GAPS = re.compile(r"\\[sDWZnt]|(?<!\\)[.^$[]|\\\\|\(\?<?[=!]|\s")


def may_match(pattern: UserPattern, text: str, path: str) -> bool:
    """False only if the pattern matches neither the text nor the text without its comments."""
    if pattern.is_in(text, path):
        return True
    if _tokens(pattern.text) and not _SEES_GAPS.search(pattern.text):
        return False
    folded = text.casefold()
    return all(any(word in folded for word in words) for words in needed_words(pattern.text))


@cache
def needed_words(pattern: str) -> list[AnyOf]:
    """What every match must hold, the most telling first. Empty when nothing is known."""
    return sorted(_alternatives(iter(_tokens(pattern))), key=_rarity, reverse=True)


@cache
def _tokens(pattern: str) -> list[tuple[str, str]]:
    """The kind and text of each. Empty when the pattern uses syntax that is not known here."""
    tokens = [(token.lastgroup or "", token[0]) for token in _TOKEN.finditer(pattern)]
    return [] if any(kind == "unknown" for kind, _ in tokens) else tokens


def _alternatives(tokens: Iterator[tuple[str, str]]) -> list[AnyOf]:
    """Reads up to the end of the group, and returns what it needs."""
    # In each branch, an item is one literal character, or what a group or a wildcard needs.
    branches: list[list[str | list[AnyOf]]] = [[]]
    for kind, text in tokens:
        items = branches[-1]
        if kind == "close":
            break
        if kind == "bar":
            branches.append([])
        elif kind == "literal":
            items.append(text[-1].lower())
        elif kind == "group":
            items.append(_alternatives(tokens))
        elif kind == "optional":
            items[-1:] = [[]]
        elif kind == "lookaround":
            _alternatives(tokens)
            items.append([])
        elif kind != "flags":
            items.append([])

    needs = [_branch_needs(items) for items in branches]
    if len(needs) == 1:
        return needs[0]
    if not all(needs):
        return []
    return [frozenset().union(*(max(branch, key=_rarity) for branch in needs))]


def _branch_needs(items: list[str | list[AnyOf]]) -> list[AnyOf]:
    needs = []
    literal = ""
    for item in items:
        if isinstance(item, str):
            literal += item
        else:
            needs += item
            literal += "  "
    # A comment leaves two spaces or more, so a single one is part of a word such as "as any".
    for word in literal.split("  "):
        if word.strip():
            needs.append(frozenset([word.strip()]))
    return needs


def _rarity(words: AnyOf) -> int:
    return min(map(len, words))
