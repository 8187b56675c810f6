"""One reader per kind of output, and the loop that hands each its part of the log.

A reader's module has `READERS`: for each function, a pattern for the line that it starts at.
The function takes its lines from the log and yields failures. A tool needs no reader for its
failures to be shown: a reader only makes them shorter, and gives them a place and a code.

The patterns are tried on every line that no reader took, so each must give up within a few
characters or in one pass. Hence the possessive repeats. None follows a group, which Python before
3.11.5 gets wrong.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from pawl.compact.failure import Failure
from pawl.compact.log import Log
from pawl.compact.readers import (
    diagnostics,
    go,
    java,
    javascript,
    javascript_tests,
    php,
    pytest,
    python,
    rust,
)
from pawl.compact.streams import Task

Reader = Callable[[Log], Iterable[Failure]]


def _table() -> tuple[str, dict[str, Reader]]:
    """One pattern for all starts. An empty group after each start tells which reader is due."""
    starts = []
    by_group: dict[str, Reader] = {}
    for module in (python, pytest, javascript, javascript_tests, go, rust, java, php, diagnostics):
        for start, reader in module.READERS.items():
            group = f"reader{len(by_group)}"
            starts.append(f"{start}(?P<{group}>)")
            by_group[group] = reader
    return f"(?=.{{5}})(?:{'|'.join(starts)})", by_group


_ANY_START, _READER_BY_GROUP = _table()


def read(log: Log) -> Iterator[tuple[Failure, int, Task]]:
    """Each failure, with the number and the task of the line at which its report starts."""
    while found := log.seek(_ANY_START):
        start = position = log.position
        location = next_location = log.locate()
        for failure in _READER_BY_GROUP[str(found.lastgroup)](log):
            if log.position != position:  # Else it comes from the same lines as the last one.
                location, next_location = next_location, log.locate()
                position = log.position
            yield failure, *location
        if log.position == start:
            log.take(".*", is_claimed=False)
