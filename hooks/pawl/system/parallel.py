"""Spreads work over the cores by forking, which costs a tenth of importing a process pool."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import BinaryIO, TypeVar

    Item = TypeVar("Item")
    Result = TypeVar("Result")
    #: Does the shares with the given numbers.
    Doer = Callable[[Iterable[int]], dict[int, list[Result]]]

_MAX_WORKERS = 8
_ITEMS_PER_WORKER = 12
_MAX_SHARES = 128
_QUIET_SECONDS = 1.0
_is_busy = False


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item], label: str) -> list[Result]:
    """`work` applied to each item, in order. Results must be what `pickle` can store."""
    global _is_busy
    if _is_busy:  # An outer call has all the cores, and shows the progress.
        return [work(item) for item in items]
    _is_busy = True
    try:
        return _map_in_shares(work, items, label)
    finally:
        _is_busy = False


def _map_in_shares(
    work: Callable[[Item], Result], items: Sequence[Item], label: str
) -> list[Result]:
    size = len(items) // _MAX_SHARES + 1
    shares = [items[start : start + size] for start in range(0, len(items), size)]

    def do(numbers: Iterable[int]) -> dict[int, list[Result]]:
        return {number: [work(item) for item in shares[number]] for number in numbers}

    def watched(numbers: Iterable[int]) -> dict[int, list[Result]]:
        return do(_with_progress(numbers, len(shares), label))

    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    workers = min(cores, _MAX_WORKERS, len(items) // _ITEMS_PER_WORKER)
    done = {}
    if workers > 1 and sys.platform != "win32":
        done = _in_parallel(watched, [do] * (workers - 1), len(shares))
    # This includes the shares of a worker that failed, so that its error is raised as usual.
    done |= watched(number for number in range(len(shares)) if number not in done)
    return [result for number in range(len(shares)) for result in done[number]]


def _in_parallel(
    here: Doer[Result], others: list[Doer[Result]], count: int
) -> dict[int, list[Result]]:
    """Each process takes the next share's number from a pipe, so they all finish together."""
    queue, filling = os.pipe()
    os.write(filling, bytes(range(count)))
    os.close(filling)
    numbers = map(ord, iter(lambda: os.read(queue, 1), b""))
    children = [_fork(do, numbers) for do in others]
    try:
        done = here(numbers)
        for _, answer in children:
            with suppress(EOFError, pickle.UnpicklingError):  # The worker failed.
                done |= pickle.loads(answer.read())
        return done
    finally:
        os.close(queue)
        for process_id, answer in children:
            os.kill(process_id, signal.SIGKILL)
            os.waitpid(process_id, 0)
            answer.close()


def _fork(do: Doer[Result], numbers: Iterable[int]) -> tuple[int, BinaryIO]:
    reading, writing = os.pipe()
    process_id = os.fork()
    if process_id:
        os.close(writing)
        return process_id, open(reading, "rb")
    try:
        os.close(reading)
        with open(writing, "wb") as answer:
            answer.write(pickle.dumps(do(numbers)))
    finally:
        os._exit(0)


def _with_progress(numbers: Iterable[int], total: int, label: str) -> Iterator[int]:
    """Yields the numbers, and shows how far long work has come when a person is watching."""
    due, shown = time.monotonic() + _QUIET_SECONDS, False
    try:
        for number in numbers:
            if time.monotonic() >= due and sys.stderr.isatty():
                shown = True
                print(
                    f"\rpawl: {label} {100 * number // total}%", end="", file=sys.stderr, flush=True
                )
            yield number
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
