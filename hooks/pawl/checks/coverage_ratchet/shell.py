"""Splits a script into commands whose words keep their place. Nothing is run.

Scripts come as recipes, templates, PowerShell and batch files too, none of which a shell's
grammar accepts. So this knows only words, quotes and operators.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.errors import CannotCheck
from pawl.text.config import PAD, Value

_COMMENT_LINE = re.compile(r"(?m)^[ \t@]*+(?:#|(?i:rem) |:: |// ).*|^[ \t]*+<#(?s:.*?)(?:#>|\Z)")
# A here-document that `cat` prints. The search for its end stops at the next one.
_PRINTED_TEXT = re.compile(
    r"""(?m)^[ \t]*+cat\b[^\n|<]*+<<-? ?["']?(\w+)[^\n|]*+$"""
    r"(?:\n(?![ \t]*+cat <<).*+){0,100}?\n[ \t]*+\1$"
)
_CONTINUATION = re.compile(r"(?:\\|(?<= )[`^])[ \t\0]*+\n")
_ARRAY = re.compile(r"(?<=\w=\()[^()]*+(?=\))|(?<=\w\+=\()[^()]*+(?=\))")
_TOX_DEFAULTS = re.compile(r"\{posargs:((?>(?:[^{}]|\{[^{}]*+\})*))\}")
_TEMPLATE = re.compile(r"\{\{[^{}\n]*+\}\}|\$\((?:shell |cat |<)[^()\n]*+\)")
_QUOTED = re.compile(r"""\"[^"]*+\"|'[^']*+'""")
_PLAIN_WORD = re.compile(r"[^\"'()\0]++")
_TOKEN = re.compile(
    r"(?P<comment>#.*)|(?P<redirection>[\d&]?>>?(?:&\d)?)|(?P<operator>\|\||&&|[;|&])"
    rf"|(?:{_QUOTED.pattern}|[^\s;&|\"']++|[\"'])+"
)
MAX_WORDS = 10_000
_SUCCEEDS = re.compile(r"(?:\{ )?(?:(?:[/a-z]*/)?true|:|exit 0|(?:echo|printf)\b.*)")
_FAILS = re.compile(r"(?:false|(?:exit|return) [^0].*|exit)")
# Some services fail a job for a message, as Azure does for `##vso[task.complete`.
_MESSAGE = r"""(?:echo|printf) (?!.{0,9}(?:##\w|set-output))(?>(?:"[^"\n]*+"|>&2|[^\n;&|>"])*)"""
# A branch that is never taken, or a condition whose failure is only reported.
_IDLE_IF = re.compile(
    r"(?m)^[ \t@]*+(?P<start>if(?: false)?)"
    r"(?:(?<=false)[\s;]++then\b(?s:.*?)(?=\b(?:fi|else|elif)\b|\Z)"
    r"| (?>(?:[^\n;]*+(?<=\\)\n){0,30})[^\n;]*+"
    rf"(?=[\s;]++then\b(?>(?:[\s;\\]|#.*+|else\b|true\b|{_MESSAGE})*)fi[ \t]*+$))"
)


class ShellCommand(NamedTuple):
    words: list[Value]
    #: The operator that follows it, such as `||`.
    then: str = ""
    #: The file that its output is sent to.
    output: str = ""

    @property
    def text(self) -> str:
        return " ".join(word.plain for word in self.words)


def check_limit(count: int, limit: int, things: str, path: str) -> None:
    if count > limit:
        raise CannotCheck(
            f"{path} has more than the limit of {limit:,} {things} that may be about coverage;"
            " split it, or add it to `exclude` in pawl's settings"
        )


def blanked(found: re.Match[str]) -> str:
    """Spaces in place of the match, so that what follows keeps its place."""
    return " " * len(found[0])


def without_comments(text: str) -> str:
    """The script with blanks for its comment lines, and for the text that it only prints."""
    return _COMMENT_LINE.sub(blanked, _PRINTED_TEXT.sub(blanked, text))


def logical_lines(script: Value) -> Iterator[Value]:
    """Its lines, with continuations and arrays joined. A template counts as one word."""
    text = _CONTINUATION.sub(blanked, without_comments(script.text))
    text = _ARRAY.sub(lambda items: re.sub(r"\s#.*|\n", blanked, items[0]), text)
    text = _TOX_DEFAULTS.sub(lambda found: f"{found[1]} ".rjust(len(found[0])), text)
    text = _TEMPLATE.sub(lambda found: re.sub(r"[ |&'\"]", PAD, found[0]), text)
    joined = script._replace(text=text)
    for line in re.finditer(r"[^\s\0].*", text):
        yield joined.part(*line.span())


def commands(line: Value) -> list[ShellCommand]:
    found = []
    words: list[Value] = []
    output = ""
    is_redirected = False
    for token in _TOKEN.finditer(line.text):
        if token["comment"]:
            break
        if token["operator"]:
            found.append(ShellCommand(words, token[0], output))
            words, output, is_redirected = [], "", False
        elif token["redirection"]:
            is_redirected = "&" not in token[0][1:]  # No file follows `2>&1`.
        elif is_redirected:
            output, is_redirected = token[0], False
        elif word := _word(line, token):
            words.append(word)
            check_limit(len(words) + len(found), MAX_WORDS, "words on a line", line.path)
    found.append(ShellCommand(words, "", output))
    return [command for command in found if command.words]


def _word(line: Value, token: re.Match[str]) -> Value | None:
    """The token without its quotes, or the brackets of a subshell as in `(cd` and `90)`."""
    if _PLAIN_WORD.fullmatch(token[0]):
        return line.part(*token.span())
    text = _QUOTED.sub(lambda quoted: f"{PAD}{quoted[0][1:-1]}{PAD}", token[0])
    start, end = 0, len(text)
    excess = text.count("(") - text.count(")")
    if excess > 0 and " " not in text:
        start = text.rindex("(") + 1
    elif excess < 0:
        end = len(text.rstrip(")"))
    inner = text[start:end].lstrip(PAD)
    start = end - len(inner)
    inner = inner.rstrip(PAD)
    if not inner:
        return None
    place = token.start() + start
    return line.part(place, place + len(inner))._replace(text=inner)


def words_of(values: Iterable[Value]) -> list[Value]:
    """The arguments in a string, which may run over lines, or in a list."""
    words = []
    for value in values:
        for line in logical_lines(value):
            for command in commands(line):
                words += command.words
    return words


def idle_ifs(script: Value) -> list[Value]:
    """The parts of `if` statements in which no failure counts, each from its `if`, in order."""
    return [script.part(one.start("start"), one.end()) for one in _IDLE_IF.finditer(script.text)]


def forgiven_in(line: Sequence[ShellCommand], *, pipefail: bool, errexit: bool) -> dict[int, Value]:
    """For each command whose failure the rest of its line swallows, the word that does so.

    `errexit` and `pipefail` are the shell's options of those names.
    """
    forgiven: dict[int, Value] = {}
    fails_later = False
    for index in reversed(range(len(line) - 1)):
        command, following = line[index], line[index + 1]
        fails_later = fails_later or bool(_FAILS.fullmatch(following.text))
        if fails_later:
            continue
        # `|| echo failed=1 >> $GITHUB_ENV` leaves it to a later step to fail.
        succeeds = _SUCCEEDS.fullmatch(following.text) and "GITHUB_" not in following.output
        is_joined = command.then != ";" or following.text == "}"
        is_fallback = command.then == "||" or (command.then == ";" and not errexit)
        if (is_fallback and succeeds and "$?" not in following.text) or (
            command.then == "|" and not pipefail
        ):
            forgiven[index] = following.words[0]
        elif is_joined and index + 1 in forgiven and following.then != "|":
            forgiven[index] = forgiven[index + 1]
    return forgiven
