"""Java's stack traces, bare or from JUnit, Maven and Gradle. Compile errors are in `diagnostics`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.compact.failure import Failure, Kind, Trace, last_match, margin_of, root_cause
from pawl.compact.log import Log

# `at module/package.Class.method(File.java:1)`. JUnit's console leaves out the `at`.
_CALL = r"[ \t]++(?:at )?(?:[^\s/(]*+/)*+([\w$.<>-]++)[^(\n]{0,200}+\("
_SOURCE = r"([\w$-]++\.(?:java|kt|scala|groovy)):(\d++)\)"
_ANY_FRAME = rf"{_CALL}(?:{_SOURCE}|Native Method\)|Unknown Source\))"
_FRAME = re.compile(f"^{_CALL}{_SOURCE}", re.MULTILINE)
_STACK_START = re.compile(rf"^(?:{_ANY_FRAME}|\s++\.\.\. \d)", re.MULTILINE)
_HEAD = re.compile(
    r'^[ \t]*+(?:=> |(Exception in thread ".*?" )|[.EI]*\.)?'
    r"((?:(?:[a-z_]\w*+\.)++[A-Z][\w$]*+|[A-Z][\w$]*(?:Exception|Error))(?::|$))",
    re.MULTILINE,
)
# The line above a failing test's exception: Surefire, JUnit 4, JUnit 5, Gradle.
_TEST_TITLE = re.compile(r"<<< (?:FAILURE|ERROR)!|^\d++\) |MethodSource \[|ClassSource \[| FAILED$")
_GRADLE_LINK = re.compile(r"^ ++(?:Caused by: )?(\S++) at (\S+):(\d++)$", re.MULTILINE)


def _path(method: str, file: str) -> str:
    """A frame has only the file's base name. The package gives its folders."""
    return "/".join([*method.split(".")[:-2], file])


def _exception(text: str) -> Trace:
    stack = _STACK_START.search(text)
    calls = _FRAME.findall(text.partition("\tSuppressed: ")[0])
    frames = [(_path(method, file), line) for method, file, line in calls]
    return Trace(text[: stack.start()] if stack else text, frames)


def read_stack(log: Log) -> Iterator[Failure]:
    """Starts at the first frame, and looks back for the message."""
    before = log.before
    title = last_match(re.compile(_TEST_TITLE.pattern, re.MULTILINE), before)
    head = _HEAD.search(before, title.end()) if title else None
    is_test = bool(title and head and before.count("\n", title.end(), head.start()) <= 2)
    head = head if is_test else last_match(_HEAD, before)
    margin = margin_of(head[0]) if head else 0
    cause = rf"[ \t]{{0,{margin + 4 * ('=>' in before[-2000:])}}}Caused by: "
    stack_end = (
        rf"(?![ \t]++(?:at |\.\.\. |\[\.\.\.\]|Suppressed: |Caused by: )|{_ANY_FRAME})|{cause}"
    )
    chain = [_exception((before[head.start(2) :] if head else "") + log.until(stack_end))]
    while first := log.take(
        rf"{cause}(.*(?:(?:\n(?!Caused by: ).*+){{0,30}}?(?=\n\s++(?:at|\.\.\.) ))?)"
    ):
        chain = [_exception(first[1] + log.until(stack_end)), *chain[:50]]
    if head:
        kind = Kind.TEST if is_test else Kind.CRASH if '"main"' in (head[1] or "") else Kind.PRINTED
        yield Failure(kind, "java", *root_cause(chain))


def read_gradle_test(log: Log) -> Iterator[Failure]:
    """Gradle's short form has one frame per exception, and no message."""
    links = _GRADLE_LINK.findall(log.indented(0))
    chain = [Trace(name, [(file, line)]) for name, file, line in reversed(links)]
    if chain and log.before.endswith(" FAILED"):
        yield Failure(Kind.TEST, "java", *root_cause(chain))


READERS = {_ANY_FRAME: read_stack, r"    [\w.$]++ at \w++\.(?:java|kt):\d++$": read_gradle_test}
