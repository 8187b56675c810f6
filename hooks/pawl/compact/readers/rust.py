"""Rust's panics and `cargo test`. Compile errors are in `diagnostics`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.compact.classify import telling_lines
from pawl.compact.failure import Failure, FailureKind, Trace
from pawl.compact.log import Log

_START = r" *+thread '[^'\n]*+' (?:\(\d++\) )?panicked at "
# Before Rust 1.73 the message came first, in quotes.
_PANIC = re.compile(rf"{_START}(?:'((?s:.{{0,5000}}?))', )?(.+?):(\d++):\d++:?$", re.MULTILINE)
_FOOTER = r" *+(?:note: run with|stack backtrace:)"
_MESSAGE_END = rf"{_FOOTER}| *+(?:thread '|test \S++ \.\.\. |error: )"
# A blank line ends a message, unless the footer shows that it goes on.
_UP_TO_FOOTER = rf"(?:(?!{_MESSAGE_END}).*+\n){{0,30}}(?!{_MESSAGE_END}).*+(?=\n{_FOOTER})"
# An error with its causes, as anyhow and Cargo print one.
_CAUSED = r"[Ee]rror: .*+\n\nCaused by:\n  "
_CAUSE = r"\n?Caused by:\n ++(?:0: )?(.*)|    [1-9]: (.*)"
_FRAME = re.compile(r"^ ++at (.+):(\d++):\d++$", re.MULTILINE)
_MAX_CAUSES = 20
_JOINED = "Any { .. }"  # Joining a thread that panicked adds a panic that says only this.
_TEST = r"---- (.+) stdout ----$"
_DOCTEST = re.compile(r"(.+?) - .*\(line (\d++)\)")
_OTHER_FAILURE = re.compile(r"^(?:note: test did not panic|Error: |error\b).*", re.M | re.DOTALL)
_WRONG_PANIC = re.compile(r"^ *+(expected substring: .*)", re.MULTILINE)  # #[should_panic]
_PLACE = re.compile(r"(?: at|-->) (\S+):(\d++):\d++$", re.MULTILINE)


def _panic(text: str) -> Trace:
    panic = _PANIC.match(text)
    if not panic:
        return Trace(text, [])
    rest = text[panic.end() :]
    message = panic[1] or re.split(rf"\n(?:{_MESSAGE_END})", rest, maxsplit=1)[0]
    return Trace(message, [(panic[2], panic[3]), *_FRAME.findall(rest)])


def read_panic(log: Log) -> Iterator[Failure]:
    text = log.line() + log.until(rf"{_MESSAGE_END}|$")
    if rest := log.take(_UP_TO_FOOTER):
        text += rest[0]
    if log.take(" *+stack backtrace:"):
        text += "\nstack backtrace:" + log.until(r"(?! ++(?:\d++:|at) )")
    trace = _panic(text)
    thread = text.split("'")[1]
    if _JOINED in trace.message:
        yield Failure(FailureKind.PRINTED, "rust", *trace)
    elif "::" in thread or log.before.endswith(" ..."):  # A test's thread has its name.
        yield Failure(FailureKind.TEST, "rust", *trace, thread)
    else:
        yield Failure(FailureKind.CRASH, "rust", *trace)


def read_caused(log: Log) -> Iterator[Failure]:
    """Takes one line of each cause. What Cargo quotes from a build script is read apart."""
    messages = [log.line()]
    while len(messages) < _MAX_CAUSES and (cause := log.take(_CAUSE)):
        messages.append(cause[1] or cause[2] or "")
    yield Failure(FailureKind.PRINTED, "rust", ": ".join(messages), [])


def read_test(log: Log) -> Iterator[Failure]:
    """`---- name stdout ----`, then what the test printed and its panics."""
    name = log.line().removeprefix("---- ").removesuffix(" stdout ----")
    output = log.until(rf"{_TEST}|failures:$|test result: ")
    printed, *reports = re.split(rf"\n(?={_START})", output)
    panics = [_panic(report) for report in reports]
    telling = [panic for panic in panics if _JOINED not in panic.message] or panics
    if telling:
        message, frames = telling[-1]
        details = telling_lines(printed) + _WRONG_PANIC.findall(output)
        details += [panic.message for panic in telling[:-1]]  # Those of the test's threads.
    else:
        other = _OTHER_FAILURE.search(output)
        message = other[0] if other else f"{name} failed"
        frames, details = _PLACE.findall(message), []
    yield Failure(
        FailureKind.TEST, "rust", message, [*frames, *_DOCTEST.findall(name)], name, details
    )


def skip_successes(log: Log) -> list[Failure]:
    log.until(r"failures:$|test result: ")
    return []


READERS = {
    _START: read_panic,
    _CAUSED: read_caused,
    _TEST: read_test,
    r"successes:\n\n---- ": skip_successes,
}
