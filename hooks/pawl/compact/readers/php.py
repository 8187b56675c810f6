"""PHP's fatal errors, and PHPUnit's report."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pawl.compact.failure import Failure, FailureKind, Trace, root_cause
from pawl.compact.log import Log

_FATAL = r"(?:\[[^]\n]{20,50}\] )?(?:PHP )?(?:Fatal|Parse) error: "
_THROWN = re.compile(r"(.*) in ([^\n]+?)(?::| on line )(\d++)$", re.DOTALL | re.MULTILINE)
_CALL = re.compile(r"^#\d++ (.+?)\((\d++)\): ", re.MULTILINE)
_ITEM = r"\d++\) \S"
_LISTED = re.compile(r"^(\S.*\.php):(\d++)$", re.MULTILINE)


def _exception(text: str) -> Trace:
    head, _, stack = text.partition("\nStack trace:")
    thrown = _THROWN.match(head)
    if not thrown:
        return Trace(head, _CALL.findall(stack))
    message, path, line = thrown.groups()
    return Trace(message.removesuffix(" and defined"), [(path, line), *_CALL.findall(stack)])


def read_fatal_error(log: Log) -> Iterator[Failure]:
    """PHP prints the previous exception first, and each wrapper after `Next`."""
    text = log.line().partition(" error: ")[2].strip()
    if text.startswith("Uncaught "):
        stack = log.take(rf"(?:(?!{_FATAL}).*+\n){{0,30}}?Stack trace:")
        text = text.removeprefix("Uncaught ") + (stack[0] if stack else "")
        text += log.until(r"(?!#\d|\nNext |Next |Stack trace:|  thrown in )")
    chain = [_exception(link) for link in text.split("\n\nNext ")]
    yield Failure(FailureKind.CRASH, "php", *root_cause(chain))


def read_phpunit(log: Log) -> Iterator[Failure]:
    log.until(_ITEM)
    while title := log.take(rf"{_ITEM}.*"):
        report = log.until(rf"(?<=\n\n){_ITEM}|--$|(?:FAILURES|ERRORS)!$")
        links = reversed(report.split("\nCaused by\n"))
        chain = [Trace(_LISTED.sub("", link), _LISTED.findall(link)) for link in links]
        yield Failure(FailureKind.TEST, "php", *root_cause(chain), title[0].partition(") ")[2])


READERS = {
    _FATAL: read_fatal_error,
    r"There (?:was|were) \d++ (?:error|failure)s?:\n\n1\) ": read_phpunit,
}
