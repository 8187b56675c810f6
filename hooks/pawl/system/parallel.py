"""A parallel map. It forks, because a process pool takes 50 ms or more to import and start.

Threads take 1.2 to 1.9 times as long: most of the work is Python, which holds the global lock.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 8
_ITEMS_PER_WORKER = 12
_MAX_CHUNKS = 128  # A chunk's number is one byte.
_QUIET_SECONDS = 1.0
_is_busy = False


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item], label: str) -> list[Result]:
    """`work` applied to each item, in order. Results must be what `pickle` can store."""
    global _is_busy
    if _is_busy:  # An outer call has all the cores, and shows the progress.
        return [work(item) for item in items]
    _is_busy = True
    try:
        return _map_in_chunks(work, items, label)
    finally:
        _is_busy = False


def _map_in_chunks(
    work: Callable[[Item], Result], items: Sequence[Item], label: str
) -> list[Result]:
    size = len(items) // _MAX_CHUNKS + 1
    chunks = [items[start : start + size] for start in range(0, len(items), size)]

    def do_chunks(numbers: Iterable[int]) -> dict[int, list[Result]]:
        done = {}
        for number in numbers:
            done[number] = [work(item) for item in chunks[number]]
        return done

    workers = min(_cores(), _MAX_WORKERS, len(items) // _ITEMS_PER_WORKER)
    done = _in_workers(do_chunks, len(chunks), workers, label) if workers > 1 else {}
    # This includes the chunks of a worker that failed, so that its error is raised as usual.
    left = [number for number in range(len(chunks)) if number not in done]
    done |= do_chunks(_with_progress(left, len(chunks), label))
    return [result for number in range(len(chunks)) for result in done[number]]


def _cores() -> int:
    if sys.platform == "win32":
        return 1  # Windows cannot fork.
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _in_workers(
    do_chunks: Callable[[Iterable[int]], dict[int, Result]], count: int, workers: int, label: str
) -> dict[int, Result]:
    """Each process takes the next chunk's number from a pipe, so they all finish together."""
    if sys.platform == "win32":
        raise NotImplementedError
    queue, queue_input = os.pipe()
    os.write(queue_input, bytes(range(count)))
    os.close(queue_input)

    def numbers() -> Iterator[int]:
        while byte := os.read(queue, 1):
            yield ord(byte)

    children = [_fork(lambda: do_chunks(numbers())) for _ in range(workers - 1)]
    try:
        done = do_chunks(_with_progress(numbers(), count, label))
        for _, answer in children:
            with suppress(EOFError, pickle.UnpicklingError):  # The worker failed.
                done |= pickle.load(answer)
        return done
    finally:
        os.close(queue)
        for process_id, answer in children:
            os.kill(process_id, signal.SIGKILL)
            os.waitpid(process_id, 0)
            answer.close()


def _fork(compute: Callable[[], object]) -> tuple[int, BinaryIO]:
    """The id of a child process, and the pipe on which its result will come."""
    if sys.platform == "win32":
        raise NotImplementedError
    reading, writing = os.pipe()
    process_id = os.fork()
    if process_id:
        os.close(writing)
        return process_id, open(reading, "rb")
    try:
        os.close(reading)
        with open(writing, "wb") as answer:
            answer.write(pickle.dumps(compute()))
    finally:
        os._exit(0)


def _with_progress(numbers: Iterable[int], total: int, label: str) -> Iterator[int]:
    """Yields the numbers, and shows how far long work has come when a person is watching."""
    due = time.monotonic() + _QUIET_SECONDS
    is_shown = False
    try:
        for number in numbers:
            if time.monotonic() >= due and sys.stderr.isatty():
                is_shown = True
                progress = f"\rpawl: {label} {100 * number // total}%"
                print(progress, end="", file=sys.stderr, flush=True)
            yield number
    finally:
        if is_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
