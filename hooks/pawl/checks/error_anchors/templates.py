"""The text of a message: escapes undone, white space collapsed, and each hole written `{}`."""

from __future__ import annotations

import re

HOLE = "{}"
PRINTF_VERB = (
    r"%(?:\(\w+\)|\[\d+\]|\d+\$)?[-+#0,]*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:ll?|[zh])?"
    r"[sdifrvqwxXeEgGtTcbopuUa]"
)
_FIELD = r"\{(?:\w[\w.\[\]]*)?(?:![rsa])?(?::(?:[^{}\s]|\{\w*\}){0,20})?\}"
_FORMAT = re.compile(rf"%%|%n(?![a-z])|{PRINTF_VERB}|\{{{_FIELD}\}}|{_FIELD}")
_DOUBLED_FORMAT = re.compile(rf"%%|{PRINTF_VERB}|\{{\{{|\}}\}}|{_FIELD}")
_LITERAL = {"%%": "%", "%n": " ", "{{": "{", "}}": "}"}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ESCAPES = {"\n": "", "e": "\x1b", **dict.fromkeys("nrtfvs", " "), **dict.fromkeys("ab", "")}


def template(text: str, doubles_braces: bool = False) -> str:
    if "%" in text or "{" in text:
        pattern = _DOUBLED_FORMAT if doubles_braces and "{{" in text else _FORMAT
        text = pattern.sub(lambda mark: _LITERAL.get(mark[0], HOLE), text)
    if not text.isprintable():
        # JavaScript and Java escape a character beyond the first plane as two halves.
        text = _COLOUR.sub("", text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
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
            from unicodedata import lookup

            return lookup(body[2:-1])
    except (ValueError, KeyError, OverflowError):
        return sequence
    return _ESCAPES.get(body, body)
