"""Runs the command so that, to its caller, pawl ends as the command did."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from pawl.system.processes import UTF8_OUTPUT, handling_signals, runnable

_PASSED_ON = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGBREAK")
_FROM_KEYBOARD = ("SIGINT", "SIGQUIT", "SIGBREAK")
# A server that the command left running holds the pipe open, perhaps for ever.
_WAIT_FOR_STRAGGLERS_SECONDS = 2
_NOT_FOUND, _NOT_RUNNABLE = 127, 126  # As shells have it.


def _shares_keyboard() -> bool:
    """Whether a key such as Ctrl-C reaches the command without pawl's help."""
    if sys.platform == "win32":
        return True
    for stream in range(3):
        with suppress(OSError):
            return os.tcgetpgrp(stream) == os.getpgrp()
    return False


def _start(command: Sequence[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [runnable(command[0]), *command[1:]],
        bufsize=0,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | UTF8_OUTPUT,
        close_fds=False,  # make's job server is a pair of inherited descriptors.
    )


def _output(process: subprocess.Popen[bytes]) -> Iterator[bytes]:
    assert process.stdout
    with process.stdout as pipe:
        while chunk := pipe.read(64 * 1024):
            yield chunk


def run(command: Sequence[str], keep: Callable[[Iterable[bytes]], None]) -> int:
    """The exit status, which is negative for a signal. `keep` gets both output streams."""
    early: list[int] = []
    process: subprocess.Popen[bytes] | None = None

    def pass_on(number: int) -> None:
        if signal.Signals(number).name in _FROM_KEYBOARD and _shares_keyboard():
            return
        if process:
            process.send_signal(number)
        else:
            early.append(number)

    with handling_signals(_PASSED_ON, pass_on):
        try:
            process = _start(command)
        except OSError as error:
            is_missing = isinstance(error, FileNotFoundError)
            reason = "command not found" if is_missing else f"cannot be run: {error.strerror}"
            keep([os.fsencode(f"{command[0]}: {reason}\n")])
            return _NOT_FOUND if is_missing else _NOT_RUNNABLE
        for number in early:
            process.send_signal(number)
        copier = threading.Thread(target=keep, args=[_output(process)], daemon=True)
        copier.start()
        status = process.wait()
        copier.join(_WAIT_FOR_STRAGGLERS_SECONDS)
    return status


def describe_status(status: int) -> str:
    if status >= 0:
        return f"Exit {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"Killed by {names.get(-status, f'signal {-status}')}"


def end_like(status: int) -> int:
    """Dies of the signal that the command died of, since shells tell that from an exit."""
    if status < 0 and sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Keeps the command's core file.
        with suppress(OSError):  # SIGKILL has no handler to remove.
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
        return 128 - status
    return status - 2**32 if status >= 2**31 else status  # Windows has unsigned statuses.
