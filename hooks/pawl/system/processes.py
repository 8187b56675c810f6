"""What running someone else's command takes, beyond `subprocess`."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

#: For a child's environment. On Windows, Python writes to a pipe in the ANSI code page, where Node,
#: Go, Rust and git write UTF-8.
UTF8_OUTPUT = {"PYTHONIOENCODING": "utf-8:surrogateescape"}


def runnable(program: str, search_path: str | None = None) -> str:
    """The name to start it by. Windows itself finds only .exe files, and npm is npm.cmd."""
    if sys.platform == "win32":
        import shutil

        return shutil.which(program, path=search_path) or program
    return program


@contextmanager
def handling_signals(names: Iterable[str], handle: Callable[[int], None]) -> Iterator[None]:
    """Those of the signals that this system has go to `handle`, for the time being."""
    known = [getattr(signal, name) for name in names if hasattr(signal, name)]
    # What `nohup` ignores stays ignored, for the command too.
    heeded = [number for number in known if signal.getsignal(number) != signal.SIG_IGN]
    previous = {one: signal.signal(one, lambda number, _: handle(number)) for one in heeded}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
