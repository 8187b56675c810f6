"""JavaScript errors, as Node prints them and as test runners restyle them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.compact.failure import Failure, FailureKind, Trace, last_match, margin_of, root_cause
from pawl.compact.log import Log

_PATH = r"(?:file://)?/?(?:[A-Za-z]:)?[^:\n]++"
# `at name (place)`, `at place`, or Vitest's pointer and `name place`.
_FRAME = re.compile(
    rf"^ *+(?:at (?:async )?(?:[^(\n]*? \()?|❯ (?:[^/\\\n]* )?)({_PATH}):(\d++):\d", re.MULTILINE
)
# The stack of a syntax error is the parser's. The place is above the message, or inside it.
_BANNER = re.compile(r"^ *+((?:file:|node:|/|[A-Z]:\\).*):(\d++)\n.*+\n[ \t]*+\^*+$", re.MULTILINE)
_PLACES_IN_MESSAGE = (
    re.compile(rf"SyntaxError: ({_PATH}): .*\((\d++):\d++\)$", re.MULTILINE),  # Babel
    re.compile(rf"^ *+({_PATH}):(\d++):\d++(?:: ERROR:| - error)", re.MULTILINE),  # esbuild, tsc
)
# A frame, a line of source, or a note that Node or Vite adds.
_MESSAGE_END = re.compile(
    r"^ *+(?:at .*[\d)](?: \{|,)?$|❯ |>? *+\d++ *+\|"
    r"|Require stack:|\(Use `node|Emitted '|Plugin: )",
    re.MULTILINE,
)
_CAUSE = re.compile(r"^ *+(?:\[cause\]:|cause:(?= \w*Error)|Caused by:|Cause:$)", re.MULTILINE)
# The members of an AggregateError, as Node lists them and as Jest does.
_MEMBERS = re.compile(r"^( *+)\[errors\]: \[$", re.MULTILINE)
_JEST_MEMBERS = "Errors contained in AggregateError:"
_AFTER_JEST_STACK = re.compile(r"(?<=[\d)])\n\n(?= {8}\S)")
_CODE = re.compile(r"^ ++code: '(\w++)',?$", re.MULTILINE)
# `TypeError: ...` or `Error [ERR_X]: ...`
_HEAD = re.compile(
    r"^ *+(?:Uncaught )?\[?[\w.$]*(?:Error|Exception)\b(?: \[.*?\])?(?::|$)", re.MULTILINE
)
# `console.trace` and warnings print a stack too.
_NO_ERROR = re.compile(r"\s*+(?:Trace\b|\(node:\d++\)|\w*Warning\b)")
# `  1) suite`, then the test's name on a deeper line.
_MOCHA_TITLE = re.compile(r"^  \d++\) (.*(?:\n {5}.*)*):\s*\Z", re.MULTILINE)
# `✖ name (1.5ms)`, as `node --test` prints it while it runs.
_NODE_TITLE = re.compile(r"^ *+✖ (.*) \([\d.]++ms\)\s*\Z", re.MULTILINE)
_MAX_MESSAGE_LINES = 60
_CRASH_END = r"Node\.js v\d"


def _exception(text: str) -> Trace:
    end = _MESSAGE_END.search(text)
    message = text[: end.start()] if end else text
    frames = _FRAME.findall(text)
    if banner := _BANNER.search(message):
        message = message[banner.end() :]
        position = 0 if "SyntaxError" in message else len(frames)
        frames.insert(position, banner.groups())
    named = []
    for pattern in _PLACES_IN_MESSAGE:
        named += pattern.findall(message)
    if (code := _CODE.search(text)) and code[1] not in message:
        message += f"\n{code[1]}"
    return Trace(message, named + frames)


def _chain(text: str) -> Trace:
    return root_cause([_exception(link) for link in reversed(_CAUSE.split(text))])


def _split_aggregate(text: str) -> tuple[str, list[str]]:
    """An error's own text, and that of each error it holds."""
    if members := _MEMBERS.search(text):
        member_start = rf"\n {{{len(members[1]) + 2}}}(?=[\w\[])"
        return text[: members.start()], re.split(member_start, text[members.end() :])[1:]
    own, _, listed = text.partition(_JEST_MEMBERS)
    return own, _AFTER_JEST_STACK.split(listed) if listed else []


def failures(text: str, kind: FailureKind, test: str = "") -> Iterator[Failure]:
    """One error with its causes: the root cause, or each member of an AggregateError."""
    own, leaves = _split_aggregate(text)
    outer = _chain(own)
    traces = [root_cause([_chain(leaf), outer]) for leaf in leaves]
    for trace in traces or [outer]:
        yield Failure(kind, "javascript", *trace, test)


def _message_start(before: str) -> int:
    """Node's banner if there is one, else the last line that names an error, else the last line."""
    near = len("\n".join(before.split("\n")[:-_MAX_MESSAGE_LINES]))
    start = last_match(_BANNER, before, near) or last_match(_HEAD, before, near)
    return start.start() if start else before.rfind("\n") + 1


def read_stack(log: Log) -> Iterator[Failure]:
    """Starts at the first frame, and looks back for the message."""
    before = log.before.rstrip()
    start = _message_start(before)
    message, margin = before[start:], margin_of(before[start:])
    stack = log.until(rf"(?! {{{margin + 1}}}| *+(?:at |\}}|Caused by: )|Emitted 'error')")
    is_crash = log.take(rf"\n?{_CRASH_END}")
    if not re.search(r"\w", message) or _NO_ERROR.match(before.rpartition("\n")[2]):
        return
    near = max(start - 500, 0)
    mocha_title = _MOCHA_TITLE.search(before, near, start)
    # `node --test` lists its failures again at the end, with their places, and those count.
    title = mocha_title or _NODE_TITLE.search(before, near, start)
    log.claim_before(title.start() if title else start)
    test = " ".join(title[1].split()) if title else ""
    if mocha_title:
        kind = FailureKind.TEST
    elif is_crash:
        kind = FailureKind.CRASH
    else:
        kind = FailureKind.PRINTED
    yield from failures(message + stack, kind, test)


def read_crash(log: Log) -> Iterator[Failure]:
    """What was thrown has no stack: a string, or an error from the module loader."""
    if banner := last_match(_BANNER, log.before):
        yield from failures(log.claim_before(banner.start()), FailureKind.CRASH)


READERS = {
    r"  ++at (?:.*(?<!\.rs):\d++:\d++\)?(?: \{|,)?|.*\(<anonymous>\))$": read_stack,
    _CRASH_END: read_crash,
}
