"""Real git repositories, and two ways to run pawl in them."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from pawl.commands.main import main

PROJECT = Path(__file__).resolve().parent.parent
PAWL = str(Path(sys.executable).with_name("pawl"))


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def places(self):
        return [f"{found['path']}:{found['line']}" for found in self.json["findings"]]


def run(*command, cwd, env=None, stdin=b"", timeout=240):
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        timeout=timeout,
    )
    return Result(
        done.returncode, *(s.decode(errors="replace") for s in (done.stdout, done.stderr))
    )


class Repo:
    def __init__(self, root, init=True):
        self.root = Path(root)
        if init:
            self.root.mkdir(parents=True)
            self.git("init", "-q", "-b", "main", "--template=")

    def git(self, *args):
        result = self.run("git", *args)
        assert result.code == 0, result.text
        return result.out.strip()

    def run(self, *command, **options):
        return run(*command, **{"cwd": self.root, **options})

    def write(self, files):
        """Writes text or bytes to each path. None deletes the file."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, files, message="change"):
        """Commits with no hooks."""
        self.stage(files)
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)

    def pawl(self, *args, env=None, cwd=".", stdin=b""):
        """Runs pawl in this process, which is quick and counts towards coverage."""
        data = stdin.encode() if isinstance(stdin, str) else stdin
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
        with (
            contextlib.chdir(self.root / cwd),
            mock.patch.dict(os.environ, env or {}),
            mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), "utf-8")),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            code = main([str(arg) for arg in args])
        return Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    def pawl_process(self, *args, **options):
        """Runs the installed command, for what only a real process shows."""
        return self.run(PAWL, *args, **options)

    def refused(self, check, *args, **options):
        """The path:line of each finding, for the staged change unless `args` say otherwise."""
        result = self.pawl(check, *(args or ["--staged"]), "--format", "json", **options)
        assert result.code == int(bool(result.places)), result.text
        return result.places
