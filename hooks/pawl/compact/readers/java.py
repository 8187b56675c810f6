"""Java's stack traces, bare or from JUnit, Maven and Gradle."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.compact.failure import Failure, FailureKind, Trace, last_match, root_cause
from pawl.compact.log import MAX_CHAIN, Log

# `at module/package.Class.method(File.java:1)`. JUnit's console leaves out the `at`.
_CALL = r"[ \t]++(?:at )?(?:[^\s/(]*+/)*([\w$.<>-]++)[^(\n]{0,200}+\("
_SOURCE = r"([\w$-]++\.(?:java|kt|scala|groovy)):(\d++)\)"
_ANY_FRAME = rf"{_CALL}(?:{_SOURCE}|Native Method\)|Unknown Source\))"
_FRAME = re.compile(f"^{_CALL}{_SOURCE}", re.MULTILINE)
_STACK_LINE = rf"{_ANY_FRAME}|[ \t]++(?:at \S++\(|\.\.\. \d|\[\.\.\.\])"
_STACK_START = re.compile(f"^(?:{_STACK_LINE})", re.MULTILINE)
# A further exception, with all the lines of its message.
_LINK = rf"\n?[ \t]*+(?:Caused by|Suppressed):.*+(?:(?:\n.*+){{0,30}}?(?=\n(?:{_STACK_LINE})))?"
# The cause of a suppressed exception is indented with a tab, so it does not match.
_CAUSE = re.compile(r"^ *+Caused by:", re.MULTILINE)
_HEAD = re.compile(
    r'^[ \t]*+(?:=> |Exception in thread "(?P<thread>.*?)" |[.EI]*\.)?'
    r"(?P<exception>(?:(?:[a-z_]\w*+\.)+[A-Z][\w$]*+|[A-Z][\w$]*(?:Exception|Error))(?::|$))",
    re.MULTILINE,
)
# The line above a failing test's exception.
_TEST_TITLES = (
    r"(?:\[ERROR\] )?(\S.*?) ++(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!",  # Surefire
    r"\d++\) (.*)",  # JUnit 4
    r" *+(\S.*+)\n *+(?:Method|Class)Source \[.*",  # JUnit 5
    r"(\S.*) FAILED",  # Gradle
)
_TEST_TITLE = re.compile(rf"^(?:{'|'.join(_TEST_TITLES)})\n", re.MULTILINE)
_GRADLE_LINK = re.compile(r"^ ++(?:Caused by: )?(\S++) at (\S+):(\d++)$", re.MULTILINE)


def _path(method: str, file: str) -> str:
    """A frame has only the file's base name. The package gives its folders."""
    return "/".join([*method.split(".")[:-2], file])


def _exception(text: str) -> Trace:
    stack = _STACK_START.search(text)
    calls = _FRAME.findall(text.partition("Suppressed: ")[0])
    frames = [(_path(method, file), line) for method, file, line in calls]
    return Trace(text[: stack.start()] if stack else text, frames)


def read_stack(log: Log) -> Iterator[Failure]:
    """Starts at the first frame, and looks back for the message."""
    title = last_match(_TEST_TITLE, log.before)
    test_head = _HEAD.match(log.before, title.end()) if title else None
    head = test_head or last_match(_HEAD, log.before)
    if not head:
        return
    if title and test_head:
        kind, test = FailureKind.TEST, "".join(title.groups(""))
        log.claim_before(title.start())
    else:
        kind, test = FailureKind.CRASH if head["thread"] == "main" else FailureKind.PRINTED, ""
        log.claim_before(head.start())
    stack = log.until(f"(?!{_STACK_LINE})")
    while link := log.take(_LINK):
        stack = stack[-MAX_CHAIN:] + link[0] + log.until(f"(?!{_STACK_LINE})")
    links = _CAUSE.split(log.before[head.start("exception") :] + stack)
    chain = [_exception(link) for link in reversed(links)]
    yield Failure(kind, "java", *root_cause(chain), test)


def read_gradle_test(log: Log) -> Iterator[Failure]:
    """Gradle's short form has one frame per exception, and no message."""
    title = log.before.rpartition("\n")[2]
    if not title.endswith(" FAILED"):
        return
    links = _GRADLE_LINK.findall(log.indented(0))
    chain = [Trace(name, [(file, line)]) for name, file, line in reversed(links)]
    yield Failure(FailureKind.TEST, "java", *root_cause(chain), title.removesuffix(" FAILED"))


READERS = {_ANY_FRAME: read_stack, r"    [\w.$]++ at \w++\.(?:java|kt):\d++$": read_gradle_test}
