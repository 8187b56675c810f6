"""The text of a message: escapes undone, white space collapsed, and each hole written `{}`."""

from __future__ import annotations

import re
import unicodedata

HOLE = "{}"
#: A longer quote matches nothing. It bounds the time that matching takes.
MAX_QUOTE_LENGTH = 2000
PRINTF_VERB = (
    r"%(?:\(\w+\)|\[\d+\]|\d+\$)?(?:[-+#0,]|'[^\w\s])*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:ll?|[zh])?"
    r"[sdifrvqwxXeEgGtTcbopuUajO]"
)
#: A placeholder as people write it in a quote, such as `<name>`.
ANGLED_NAME = r"<[\w.|/-][^<>]{0,40}>"
#: The scripts that put no spaces between words: Thai, Lao, Japanese and Chinese.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_PLAIN_MARKS = {"…": "...", "‘": "'", "’": "'", "“": '"', "”": '"'}
_FIELD = r"\{(?:\w[\w.\[\]]*)?(?:![rsa])?(?::(?:[^{}\s]|\{\w*\}){0,20})?\}"
_JAVA_FIELD = r"\{\d+, ?(?:number|date|time)[^{}]*\}"
# `%n` is a line break, unless it starts a placeholder such as `%name%`.
_FORMAT = rf"%%|%n(?![a-z]+%)|{PRINTF_VERB}|\{{{_FIELD}\}}|{_FIELD}|{_JAVA_FIELD}"
_DOUBLED_FORMAT = rf"%%|{PRINTF_VERB}|\{{\{{|\}}\}}|{_FIELD}"
_LITERAL = {"%%": "%", "%n": " ", "{{": "{", "}}": "}"}
_COLOUR = r"\x1b\[[\d;]*m"
_ESCAPE = r"(?s)\\(?:[uN]\{[\w -]+\}|x\w\w|u\w{4}|U\w{8}|[0-7]{1,3}|.)"
_ESCAPES = {"\n": "", "e": "\x1b", **dict.fromkeys("nrtfvs", " "), **dict.fromkeys("ab", "")}


def template(text: str, doubles_braces: bool = False) -> str:
    if "%" in text or "{" in text:
        pattern = _DOUBLED_FORMAT if doubles_braces and "{{" in text else _FORMAT
        text = re.sub(pattern, lambda mark: _LITERAL.get(mark[0], HOLE), text)
    if not text.isprintable():
        text = re.sub(_COLOUR, "", text)
        # JavaScript and Java escape a character beyond the first plane as two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return " ".join(text.split())


def unescape(sequence: str) -> str:
    """What one escape sequence, backslash included, stands for in any of the languages."""
    body = sequence[1:]
    try:
        if body[:1].isdigit():
            return chr(int(body, 8))
        if len(body) > 1 and body[0] in "xuU":
            return chr(int(body[1:].strip("{}"), 16))
        if body.startswith("N{"):
            return unicodedata.lookup(body[2:-1])
    except (ValueError, KeyError, OverflowError):
        return sequence
    return _ESCAPES.get(body, body)


def without_escapes(text: str) -> str:
    """For text that no grammar has taken apart."""
    return re.sub(_ESCAPE, lambda sequence: unescape(sequence[0]), text)


def has_unspaced(text: str) -> bool:
    """A pattern with the ranges of those scripts takes milliseconds to compile, so ask first."""
    if text.isascii():
        return False
    return any("\u0e00" <= one <= "\u0eff" or "\u3040" <= one <= "\u9fff" for one in set(text))


def with_plain_marks(text: str) -> str:
    """Editors curl quotation marks, and save an accent with its letter or after it."""
    if text.isascii():
        return text
    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    return unicodedata.normalize("NFC", text)
