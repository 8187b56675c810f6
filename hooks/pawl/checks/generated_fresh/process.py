"""Runs a generator within limits, and ends everything that it started."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO

import psutil

from pawl.errors import CannotCheck
from pawl.git.snapshot import MAX_FILE_BYTES
from pawl.system.processes import handling_signals, runnable
from pawl.text.lines import decode

_LIMIT = f"the limit of {MAX_FILE_BYTES >> 20} MiB"
_POLL_SECONDS = 0.02
_SHOWN_CHARACTERS = 600
_MARK = "PAWL_GENERATOR_RUN"  # Descendants inherit it, even those that leave the process group.
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


class GeneratorFailed(CannotCheck):
    """It did not start, or it gave up by itself."""


class _Reader(threading.Thread):
    """Collects a pipe's bytes, and stops once they are past the limit."""

    def __init__(self, pipe: IO[bytes] | None) -> None:
        super().__init__(daemon=True)
        assert pipe
        self._pipe = pipe
        self.data = bytearray()
        self.start()

    def run(self) -> None:
        with self._pipe:
            while len(self.data) <= MAX_FILE_BYTES and (chunk := self._pipe.read(1 << 16)):
                self.data += chunk


def run_generator(
    command: Sequence[str],
    shown: str,
    folder: Path,
    env: Mapping[str, str],
    timeout: float,
    output: Path,
) -> bytes:
    """What the command printed. `shown` names it in errors, and it may also write `output`."""
    mark, deadline = os.urandom(8).hex(), time.monotonic() + timeout
    process = None
    try:
        process = _start(command, folder, {**env, _MARK: mark})
        out, err = _Reader(process.stdout), _Reader(process.stderr)
        while process.poll() is None:
            if time.monotonic() > deadline or _flooded(out, err, output):
                break
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        code = process.poll()
    finally:
        _end(process, mark)
    for reader in (out, err):
        reader.join(2)
    if flooded := _flooded(out, err, output):
        raise CannotCheck(f"{shown} wrote more than {_LIMIT} to {flooded}; make it write less")
    if code is None:
        raise CannotCheck(f"{shown} timed out after {timeout:g} s; mend it, or raise `timeout`")
    if code:
        complaint = decode(bytes(err.data or out.data)).replace(f"{folder}{os.sep}", "")
        raise GeneratorFailed(f"{shown} {_failure(code, complaint)}; mend the generator")
    return bytes(out.data)


def read_output(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    if path.stat().st_size > MAX_FILE_BYTES:
        raise CannotCheck(f"it is larger than {_LIMIT}; split it")
    return path.read_bytes()


def interruptible() -> AbstractContextManager[None]:
    """A signal to stop raises KeyboardInterrupt, so that the generator and its copy are removed."""

    def interrupt(_: int) -> None:
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()  # No other may set a handler.
    return handling_signals(_STOP_SIGNALS if is_main else (), interrupt)


def _start(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    name = command[0]
    program = str(folder / name) if os.path.dirname(name) else name
    if sys.platform == "win32":  # Its own search ignores `cwd` and `env`.
        command = [runnable(program, env.get("PATH")), *command[1:]]
    try:
        return subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        if " " in name:
            remedy = "there is no shell, so give each word of `command` as its own string"
        elif os.path.dirname(name):
            remedy = "stage it as an executable with a #! line, or put its interpreter first"
        else:
            remedy = "install it, or correct `command`"
        raise GeneratorFailed(f"cannot start {name} ({error.strerror}); {remedy}") from error


def _flooded(out: _Reader, err: _Reader, output: Path) -> str | None:
    """The name of what has grown past the limit, if anything has."""
    sizes = {"standard output": len(out.data), "standard error": len(err.data)}
    with suppress(OSError):
        sizes["{output}"] = output.stat().st_size
    largest = max(sizes, key=sizes.__getitem__)
    return largest if sizes[largest] > MAX_FILE_BYTES else None


def _failure(code: int, complaint: str) -> str:
    ending = f"was killed by signal {-code}" if code < 0 else f"failed with exit code {code}"
    complaint = " ".join(complaint.split())
    if len(complaint) > _SHOWN_CHARACTERS:  # Compilers put the cause first, and tracebacks last.
        half = _SHOWN_CHARACTERS // 2
        complaint = f"{complaint[:half]} ... {complaint[-half:]}"
    return f"{ending} ({complaint})" if complaint else ending


def _end(process: subprocess.Popen[bytes] | None, mark: str) -> None:
    """A signal can come before `process` is known. Then the mark alone finds the generator."""
    group = process.pid if process else None
    if process:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
    deadline = time.monotonic() + 2
    while _kill_descendants(group, mark) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def _kill_descendants(group: int | None, mark: str) -> bool:
    """Whether any was still running."""
    started, found = psutil.Process().create_time(), False
    for process_id in psutil.pids():
        with suppress(psutil.Error, OSError):
            other = psutil.Process(process_id)
            if other.create_time() < started or other.status() == psutil.STATUS_ZOMBIE:
                continue
            in_group = sys.platform != "win32" and os.getpgid(process_id) == group
            if in_group or other.environ().get(_MARK) == mark:
                other.kill()
                found = True
    return found
