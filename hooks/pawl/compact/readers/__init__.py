"""One reader per kind of output, and the loop that hands each its part of the log.

A reader's module has `READERS`: for each function, a pattern for the line that it starts at.
The function takes its lines from the log and yields failures. The patterns are tried on every
line that no reader took, so each must give up within a few characters or in one pass.
Hence the possessive repeats. None follows a group, which Python before 3.11.5 gets wrong.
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

_MODULES = (python, pytest, javascript, javascript_tests, go, rust, java, php, diagnostics)
_READERS: list[tuple[str, Callable[[Log], Iterable[Failure]]]] = [
    reader for module in _MODULES for reader in module.READERS.items()
]
# An empty group after each pattern tells which one matched.
_ANY_START = "|".join(f"{start}(?P<_{number}>)" for number, (start, _) in enumerate(_READERS))


def read(log: Log) -> Iterator[Failure]:
    while found := log.seek(f"(?=.{{5}})(?:{_ANY_START})"):
        start = log.position
        yield from _READERS[int(str(found.lastgroup)[1:])][1](log)
        if log.position == start:
            log.line()
