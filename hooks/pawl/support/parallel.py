"""Spreads work over the cores by forking, which costs a tenth of importing a process pool."""

from __future__ import annotations

import marshal
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Item = TypeVar("Item")
    Result = TypeVar("Result")

_MAX_WORKERS = 8
_ITEMS_PER_WORKER = 12
_QUIET_SECONDS = 1.0


def spread(work: Callable[[Item], Result], items: Sequence[Item], label: str) -> list[Result]:
    """`work` applied to each item, in order. Results must be what `marshal` can store."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = min(cores, _MAX_WORKERS, len(items) // _ITEMS_PER_WORKER)
    if count < 2 or sys.platform == "win32":
        return [work(item) for item in _with_progress(items, label)]
    workers = {share: _fork(work, items[share::count]) for share in range(1, count)}
    try:
        shares = [[work(item) for item in _with_progress(items[::count], label)]]
        for share in range(1, count):
            process_id, pipe = workers.pop(share)
            with open(pipe, "rb") as answer:
                packed = answer.read()
            failed = os.waitpid(process_id, 0)[1]
            # A share that failed is done again here, so that its error is raised as usual.
            shares.append(list(map(work, items[share::count])) if failed else marshal.loads(packed))
    finally:
        for process_id, pipe in workers.values():
            os.kill(process_id, signal.SIGKILL)
            os.waitpid(process_id, 0)
            os.close(pipe)
    return [shares[index % count][index // count] for index in range(len(items))]


def _fork(work: Callable[[Item], Result], items: Sequence[Item]) -> tuple[int, int]:
    reading, writing = os.pipe()
    process_id = os.fork()
    if process_id:
        os.close(writing)
        return process_id, reading
    try:
        os.close(reading)
        with open(writing, "wb") as answer:
            answer.write(marshal.dumps([work(item) for item in items]))
        os._exit(0)
    finally:
        os._exit(1)


def _with_progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    """Yields the items, and shows how far long work has come when a person is watching."""
    if not sys.stderr.isatty():
        yield from items
        return
    due, shown = time.monotonic() + _QUIET_SECONDS, False
    try:
        for done, item in enumerate(items):
            if time.monotonic() >= due:
                due, shown = time.monotonic() + 0.1, True
                sys.stderr.write(f"\rpawl: {label} {100 * done // len(items)}%")
                sys.stderr.flush()
            yield item
    finally:
        if shown:
            sys.stderr.write("\r\x1b[K")
