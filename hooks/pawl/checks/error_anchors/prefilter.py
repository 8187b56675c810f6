"""Tells from plain text, with no parser, where the message of a quote cannot be.

A search uses probes, which rule out no message that matches. A diff is tried against thousands of
quotes, so it uses keys, which are stricter and quicker.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from pawl.checks.error_anchors.runtime import readings
from pawl.checks.error_anchors.templates import (
    ANGLED_NAME,
    UNSPACED,
    has_unspaced,
    with_plain_marks,
    without_escapes,
)

#: For one part of a quote, between colons: groups of words, the rarest first. A message that
#: matches the part has a word of every group.
Probe = tuple[tuple[str, ...], ...]
#: Phrases of one to three words. A quote is tied to a message that has all of one of its keys.
Key = tuple[str, ...]

_ALWAYS: Key = ("",)

#: Words that too many messages have to be evidence of any one.
GENERIC = frozenset(
    "a an the to of for in on at by with from and or but is are was were be been has have no not"  # noqa: SIM905
    " cannot can't could unable fail failed error while when".split()
)
#: So many words in a row are seldom the same by chance.
MANY_WORDS = 5
_TROUBLE = (
    r"(?i)error|exception|\b(?:not?|cannot|\w+n['’]t|unable|fail\w*|warn\w*|fatal|invalid|unknown"
    r"|missing|must|requires?|required|denied|refused|rejected|expired|exceed\w*|already|too|locked"
    r"|time[ds]? ?out|un(?:recogni[sz]ed|expected|supported|available|authori[sz]ed)|mismatch"
    r"|corrupt\w*|malformed|forbidden|insufficient|conflict\w*|duplicate|empty|wrong|bad)\b"
)
# How far apart, beyond their own length, the words of one message stand in its source.
_REACH = 400
_VALUE = rf"""(?<!\w)(["'`]).*?\1|{ANGLED_NAME}"""
_PUNCTUATION = ".,:;!?()[]=*"
# After the mark at which a literal ends in the middle of a word, if the next one goes on with it.
_SEAM = r"""(?<=\w.)(?>(?:[\s\\+.()]++|append|\#.*\n|//.*\n){0,50})[a-z]{0,2}["'`](?=\w)"""
# Anything but a letter, or the last letter of `%s`, `$name`, `:name` or `\n`.
_END_OF_HOLE = r"(?:^|[^a-z]|[%$:\\]\S*)\Z"
# The group steps over a string of several lines, in which such a line is text.
_COMMENT_LINE = r'\n[ \t]*+// .*|(`[^`]*+`|"""(?s:.*?)""")'
_ESCAPED_LETTER = r"\\(?:[uN]\{[\w -]+\}|x\w\w|u\w{4}|U\w{8}|[0-7]{3}|\n)"


def words_of(text: str) -> list[str]:
    """In lower case. A path, an address or a dotted name is one word."""
    return re.findall(r"\w+(?:[./:'-]+\w+)*", spaced(text).lower().replace("’", "'"))


def is_telling(words: Iterable[str]) -> bool:
    """Whether two of the words are neither generic nor numbers."""
    telling = [word for word in words if word not in GENERIC and not word.isdigit()]
    return len(telling) >= 2


def speaks_of_trouble(text: str) -> bool:
    return re.search(_TROUBLE, text) is not None


def stem(word: str) -> str:
    """What is sure to be in the source: an apostrophe may be escaped, a plural may be a hole."""
    start = word.partition("'")[0]
    singular = start.rstrip("s")
    return singular if len(singular) > 1 else start


def spaced(text: str) -> str:
    """The text with each character of an unspaced script as a word of its own."""
    return re.sub(f"[{UNSPACED}]", r" \g<0> ", text) if has_unspaced(text) else text


# Probes


def probes_for(quote: str) -> tuple[Probe, ...]:
    """Each message that has a share in matching the quote fits one of these."""
    probes: dict[Probe, None] = {}
    for reading in readings(quote):
        parts = _parts(reading.text)
        has_phrase = any(len(part) > 1 for part in parts)
        for number, part in enumerate(parts):
            if len(part) > 1 or not has_phrase:
                groups = _word_groups(part, number == 0, number == len(parts) - 1)
            else:
                groups = _lone_word_groups(part[0])
            probes[tuple(sorted(groups, key=_rarity, reverse=True))] = None
    return tuple(probe for probe in probes if probe)


def _parts(text: str) -> list[list[str]]:
    """What stands between the spaces of each part. A quoted value counts as one."""
    text = re.sub(_VALUE, lambda value: "_".join(value[0].split()), spaced(text))
    return [part.split() for part in text.split(": ") if part.strip()]


def _word_groups(part: list[str], is_first: bool, is_last: bool) -> list[tuple[str, ...]]:
    """Of two plain words in a row at most one is a value. At a quote's end, one seldom is."""
    plain = [_plain_word(chunk) for chunk in part]
    ends: list[tuple[str, ...]] = []
    pairs: list[tuple[str, ...]] = []
    for index, word in enumerate(plain):
        if not word:
            continue
        chunk = part[index]
        opens_quote = is_first and index == 0
        closes_quote = is_last and index == len(part) - 1 and index > 0 and part[index - 1] != "="
        if chunk[0].isalpha() and (opens_quote or closes_quote):
            ends.append((word,))
        if any(plain[index + 1 : index + 2]) and (chunk[-1] + part[index + 1][0]).isalpha():
            pairs.append((word, plain[index + 1]))
    if pairs and len(re.findall(r"[^\W\d]+|\d+", " ".join(part))) >= MANY_WORDS:
        return pairs  # So many words can vouch for a value at an end.
    if ends or pairs:
        return ends + pairs
    text = " ".join(part).lower()
    if re.fullmatch(r"\w+", text):
        return [(stem(text),)]
    any_word = tuple(stem(word) for word in re.findall(r"[^\W\d_]+|\d+", text))
    return [any_word] if any_word else []


def _lone_word_groups(chunk: str) -> list[tuple[str, ...]]:
    """Beside a phrase, a lone word matters only as a message that starts with it, or as a name."""
    word = re.search(r"(\w+)\W*$", chunk)
    if not word or re.fullmatch(r"(?i)\w*(?:error|exception|warning)|fatal|panic", word[1]):
        return []
    if word[1].islower():
        first_word = words_of(chunk)[0]
        return [tuple(mark + first_word for mark in "\"'`")]
    return [(word[1].lower(),)]


def _plain_word(chunk: str) -> str:
    """The stem of an ordinary word. Empty for `v2`, `a/b.csv` or `--all`, which may be values."""
    word = chunk.lstrip("([*").rstrip(_PUNCTUATION)
    is_plain = word.replace("'", "").isalpha() and word[0] != "'" and word[1:] == word[1:].lower()
    return stem(word.lower()) if is_plain and (len(word) > 1 or not word.isascii()) else ""


def _rarity(group: tuple[str, ...]) -> float:
    shortest = min(0 if word in GENERIC else len(word) for word in group)
    return shortest / (1 + len(group))


# Keys


def phrases_in(text: str) -> set[str]:
    """Each run of up to three words."""
    # The letter of an escape such as \n would be taken for the start of the next word.
    words = words_of(re.sub(r"\\[nrt]", " ", text))
    return {"", *words, *map(" ".join, pairwise(words)), *_triples(words)}


def _triples(words: list[str]) -> Iterator[str]:
    return map(" ".join, zip(words, words[1:], words[2:], strict=False))


def keys_of_whole(quote: str) -> Iterator[Key]:
    """For a message that the quote matches: the ends of a part, and two neighbours in it."""
    if re.fullmatch(r"[\w-]+", quote):
        yield tuple(words_of(quote))
    for reading in readings(quote):
        parts = _parts(reading.text)
        for part in parts:
            plain = [
                chunk.strip(_PUNCTUATION).lower() if _plain_word(chunk) else "" for chunk in part
            ]
            words = list(filter(None, plain))
            if len(words) < 2 or not (is_telling(words) or len(parts) == 1):
                continue
            pairs = [" ".join(pair) for pair in pairwise(plain) if all(pair)]
            # A plain word that is a value spoils two pairs, so three are kept.
            for pair in sorted(pairs, key=len, reverse=True)[:3] or words[:1]:
                yield pair, words[0], words[-1]


def keys_of_row(quote: str) -> list[Key]:
    """Any two neighbours, or the two words around what may be a value."""
    keys: list[Key] = []
    for reading in readings(quote):
        for part in _parts(reading.text):
            words = [" ".join(words_of(re.sub(_VALUE, "", chunk))) for chunk in part]
            if part == [reading.text]:
                return [_ALWAYS]
            for left, right in pairwise(words):
                if left and right:
                    keys.append((f"{left.split()[-1]} {right.split()[0]}",))
            for left, middle, right in zip(words, part[1:], words[2:], strict=False):
                if left and right and (is_telling([left, right]) or not _plain_word(middle)):
                    keys.append((left.split()[-1], right.split()[0]))
    return keys or [_ALWAYS]


def keys_of_runs(quote: str) -> Iterator[Key]:
    """For a message that shares only a run with the quote: three words of trouble, or any four."""
    triples = list(_triples(words_of(quote)))
    for triple, following in pairwise([*triples, ""]):
        if speaks_of_trouble(triple) and is_telling(triple.split()):
            yield (triple,)
        elif following and is_telling(f"{triple} {following.split()[-1]}".split()):
            yield triple, following


# Trying a probe on text


def as_printed(source: str) -> str:
    """Source code in lower case, with words that were split or escaped made whole again."""
    text = source
    for mark in "\"'`":  # A pattern that starts with one literal mark is found far faster.
        text = re.sub(mark + _SEAM, "", text)
    text = re.sub(_ESCAPED_LETTER, lambda escape: without_escapes(escape[0]), text)
    text = re.sub(r"&#?\w+;", _entity, text)
    return with_plain_marks(text).lower()


def without_comment_lines(source: str) -> str:
    """Less the lines that start with `// `, whose prose shares words with many a quote."""
    if "// " not in source:
        return source
    return "".join(filter(None, re.split(_COMMENT_LINE, source)))


def _entity(reference: re.Match[str]) -> str:
    import html

    return html.unescape(reference[0])


def holds(probe: Probe, text: str) -> bool:
    for group in probe:
        for word in group:
            if word in text:
                break
        else:
            return False
    return True


def holds_neighbours(probe: Probe, text: str) -> bool:
    """A stricter `holds`: words that are neighbours in the quote can be so in the text."""
    if not holds(probe, text):
        return False
    if len(probe) == 1:
        return True  # Its words need not be neighbours.
    pairs = [group for group in probe if len(group) == 2 and "".join(group).isascii()]
    return all(_may_stand_together(left, right, text) for left, right in pairs)


def _may_stand_together(left: str, right: str, text: str) -> bool:
    """They do, or one of them has a mark where the other would be, as a hole starts or ends."""
    if re.search(rf"{left}s*+\s*+(?:{right}|[^a-z]|\Z)", text):
        return True
    for word in re.finditer(f"{right}s*(?![a-z])", text):
        before = text[max(0, word.start() - _REACH) : word.start()].rstrip()[-50:]
        if re.search(_END_OF_HOLE, before):
            return True
    return False


def fits(probe: Probe, text: str, test: Callable[[Probe, str], bool] = holds) -> bool:
    """Whether one neighbourhood of `as_printed` text holds the probe's words."""
    if not test(probe, text):
        return False
    reach = _REACH + 20 * len(probe)
    for word in probe[0]:
        offset = text.find(word)
        while offset >= 0:
            if test(probe, text[max(0, offset - reach) : offset + reach + _REACH // 4]):
                return True
            offset = text.find(word, offset + _REACH // 4)  # Nearer ones were in that window.
    return False
