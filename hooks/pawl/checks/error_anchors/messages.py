"""The messages in a snapshot's source files, read once for each content.

A language with a grammar is parsed (`strings`, `error_sites`). Any other is read here, by line.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.templates import HOLE, MAX_QUOTE_LENGTH, template, without_escapes
from pawl.core.run import Run, Scan
from pawl.git.snapshot import MAX_FILE_BYTES, Snapshot
from pawl.text.languages import LANGUAGES, Language, language_of
from pawl.text.lines import decode
from pawl.text.paths import ending_of, name_of

_SCRIPT_NAMES = ("makefile", "dockerfile", "justfile", "rakefile")


class Use(Enum):
    """What the code does with a text."""

    ERROR = auto()  # It is raised, or given to a call that makes or logs an error.
    STDERR = auto()  # It is printed to standard error, or printed with "Error:" before it.
    QUIET = auto()  # It is logged at the debug, info or trace level.
    COMPARED = auto()  # Other text is tested against it, so another program may be its author.
    OTHER = auto()
    NAME = auto()  # It names a class or an enum constant, which a runtime may print.
    LINE = auto()  # It is a whole line of a language that is not parsed.


class Message(NamedTuple):
    #: With each hole written `{}`.
    text: str
    line: int
    use: Use
    path: str = ""


def read_messages(
    run: Run[Options], snapshot: Snapshot, paths: Sequence[str], *, errors_only: bool = False
) -> Scan[list[Message]]:
    """Each file's messages in order: all its strings, or those at error sites."""

    def read(path: str, data: bytes) -> list[Message]:
        language = source_language(path, data)
        return messages_in(language, decode(data), errors_only) if language else []

    def language_name(path: str) -> str:
        language = source_language(path)
        return language.name if language else ""

    cache_name = "error sites" if errors_only else "strings"
    scan = run.scan(snapshot, paths, read, cache_as=cache_name, variant=language_name)
    # The cache is keyed by content, so what it holds has no path.
    results = {}
    for path, messages in scan.results.items():
        results[path] = [Message(text, line, use, path) for text, line, use, _ in messages]
    # A file with no ending that is too large to read is a program's binary, not a script.
    failures = {path: reason for path, reason in scan.failures.items() if language_name(path)}
    return Scan(results, failures)


def source_language(path: str, data: bytes = b"") -> Language | None:
    """How to read a source. None for a file with no ending that is no script, such as LICENSE."""
    language = language_of(path, data)
    if language and language.is_code:
        return language
    if ending_of(path) or data.startswith(b"#!") or name_of(path).lower() in _SCRIPT_NAMES:
        return LANGUAGES["script"]
    return None


def messages_in(language: Language, text: str, errors_only: bool = False) -> list[Message]:
    if language.grammar and not language.read_by_line:
        if errors_only:
            from pawl.checks.error_anchors.error_sites import error_messages as parse
        else:
            from pawl.checks.error_anchors.strings import all_messages as parse
        messages = parse(language, text.encode())
    elif "\0" in text:
        return []
    else:
        messages = list(_messages_by_line(text, language.comment))
        if errors_only:
            messages = [one for one in messages if one.use is Use.ERROR]
    distinct = dict.fromkeys(messages)
    return sorted(distinct, key=lambda message: (message.line, message.text))


# Files of a base that are past the limits. They block nothing, but their messages were guarded.

_MAX_SKIMMED_BYTES = 4 * MAX_FILE_BYTES
_STRING_OR_LINE_END = (
    rb'\n|(?<!\\)(?:"(?>(?:[^"\\\n]++|\\.)*)"'
    rb"|'(?>(?:[^'\\\n]++|\\.)*)'|`(?>(?:[^`\\\n]++|\\.)*)`)"
)


def base_messages(
    run: Run[Options], base: Snapshot, paths: Sequence[str]
) -> dict[str, list[Message]]:
    results, failures = read_messages(run, base, paths)
    return results | {path: quoted_strings(base, path) for path in failures}


def quoted_strings(snapshot: Snapshot, path: str) -> list[Message]:
    """The text of several words that stands between quotation marks, found with no parser."""
    blob_id = snapshot.content_id(path)
    if not (blob_id and source_language(path)):
        return []
    first_lines: dict[bytes, int] = {}
    line = 1
    data = snapshot.repository.blob(blob_id, _MAX_SKIMMED_BYTES)
    for token in re.finditer(_STRING_OR_LINE_END, data):
        if token[0] == b"\n":
            line += 1
        elif b" " in token[0]:
            first_lines.setdefault(token[0][1:-1], line)
    messages = []
    for string, line in first_lines.items():
        messages.append(Message(_with_holes(decode(string)), line, Use.OTHER, path))
    return messages


# Languages that are not parsed

_QUOTED = r"""(?<!\\)"(?>(?:[^"\\\n]|\\.)*)"|(?<![\w\\])'(?>(?:[^'\\\n]|\\.)*)\'"""
_UP_TO = r"(?s:.*?)(?:{}|\Z)"
_C_BLOCK = r"/\*" + _UP_TO.format(r"\*/")
# For the mark that starts a language's comments, every comment that its relatives have.
_COMMENTS = {
    "#": rf"(?<!\S)#.*|^=(?:begin|pod|head\d){_UP_TO.format('^=(?:end|cut)')}"
    rf"|^[ \t]*<#{_UP_TO.format('#>')}",
    "//": rf"(?<!:)//.*|{_C_BLOCK}|<!--{_UP_TO.format('-->')}",
    "--": rf"--\[\[{_UP_TO.format(']]')}|(?<!\S)--.*|{_C_BLOCK}|\{{-\s{_UP_TO.format('-}')}",
    "(*": r"//.*|\(\*" + _UP_TO.format(r"\*\)"),
    "'": r"^[ \t]*'.*",
    "rem": r"^[ \t@]*(?:(?i:rem)\b|::).*",
}
_VARIABLE = r"[$#]\{[^{}]*\}|[$\\]\([^()]*\)|\$(?:[A-Za-z_]\w*|[\d@*?])"
_REPORTS_ERROR = (
    r"(?i)>& ?2|stderr|\bcerr\b|\b(?:raise|throw|die|abort|fail|fatal|panic|croak)\b"
    r"|(?<![$\w])(?:\w{0,40}(?:error|exception)|(?:\w{1,40}_)?err)\b(?! ?=)"
)
_TESTS_TEXT = r"\bgrep\b|=~|[=!]=|(?i:contains|include|match|starts_?with)"
_ERROR_PREFIX = r"(?i)(?:\W|\{\})*(?:error|fatal)\b"
_HERE_DOCUMENT = r"""<<[-~]? ?["']?([A-Za-z_]\w*)"""
_SEAM = r'" ?[+\\]?\n(?:\+ )?"'
_BREAK_IN_STRING = rf"(?<= ){_SEAM}|{_SEAM}(?= )"
_UNQUOTED_ECHO = r"\becho ((?:[^\s\"'<>|;&]+ ){2,40})1?>& ?2"


def code_lines(text: str, comment: str) -> Iterator[tuple[str, int]]:
    """Each line that has a word, less its comments, with its number."""

    def blank_if_comment(token: re.Match[str]) -> str:
        return "\n" * token[0].count("\n") if token["comment"] else token[0]

    comments = _COMMENTS.get(comment) or f"{re.escape(comment)}.*"
    code = re.sub(f"(?m)(?P<comment>{comments})|{_QUOTED}", blank_if_comment, text)
    for number, line in enumerate(code.split("\n"), 1):
        if re.search(r"\w", line):
            yield " ".join(line.split()), number


def _with_wrapped_strings_joined(lines: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    """A space at the break tells one wrapped sentence from two arguments of a shell command."""
    joined: list[tuple[str, int]] = []
    for line, number in lines:
        previous, first_number = joined[-1] if joined else ("", 0)
        if line.startswith(('"', '+ "')) and len(previous) < MAX_QUOTE_LENGTH:
            whole, count = re.subn(_BREAK_IN_STRING, "", f"{previous}\n{line}")
            if count:
                joined[-1] = whole, first_number
                continue
        joined.append((line, number))
    return joined


def _messages_by_line(text: str, comment: str) -> Iterator[Message]:
    """Every line, and the quoted text on it that has several words."""
    open_call = ""  # The line before, when it left a bracket open.
    terminator = None  # That of the here-document which is going to standard error.
    for line, number in _with_wrapped_strings_joined(code_lines(text, comment)):
        yield Message(line, number, Use.LINE)
        if line == terminator:
            terminator = None
        elif terminator:
            yield Message(_with_holes(line), number, Use.ERROR)
        else:
            code = open_call + re.sub(_QUOTED, '""', line)
            yield from _strings_on_line(line, number, code)
            open_call = code[-200:] if line.endswith(("(", "\\")) else ""
            if ">&2" in code and (document := re.search(_HERE_DOCUMENT, line)):
                terminator = document[1]


def _strings_on_line(line: str, number: int, code: str) -> Iterator[Message]:
    """`code` is the line less its strings."""
    strings = [quoted[1:-1] for quoted in re.findall(_QUOTED, line) if " " in quoted]
    if "echo " in line:
        strings += re.findall(_UNQUOTED_ECHO, line)
    if not strings:
        return
    use = Use.OTHER
    if re.search(_REPORTS_ERROR, code):
        use = Use.ERROR
    elif re.search(_TESTS_TEXT, code.rpartition('""')[0][-40:]):
        use = Use.COMPARED
    for string in strings:
        text = _with_holes(string)
        if use is Use.OTHER and starts_with_error(text):
            yield Message(text, number, Use.ERROR)
        elif re.search(r"[^\W_]", text):
            yield Message(text, number, use)


def _with_holes(string: str) -> str:
    return template(without_escapes(re.sub(_VARIABLE, HOLE, string)))


def starts_with_error(text: str) -> bool:
    return re.match(_ERROR_PREFIX, text[:40]) is not None
