"""Runs one rule's command in a scratch copy of a snapshot."""

from __future__ import annotations

import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pawl.checks.generated_fresh.difference import difference
from pawl.checks.generated_fresh.environment import environment
from pawl.checks.generated_fresh.options import GeneratorRule
from pawl.checks.generated_fresh.process import (
    GeneratorFailed,
    deferring_signals,
    read_output,
    run_generator,
)
from pawl.checks.generated_fresh.workspace import workspace
from pawl.errors import CannotCheck
from pawl.git.export import left_out
from pawl.git.snapshot import Snapshot
from pawl.system.files import inside

_OUTPUT = "{output}"


class Versions(NamedTuple):
    #: None when the snapshot has no such file.
    kept: bytes | None
    generated: bytes


def quoted(rule: GeneratorRule) -> str:
    return f"`{shlex.join(rule.command)}`"


def regenerate(rule: GeneratorRule, snapshot: Snapshot) -> Versions:
    """Ignored inputs are not in the snapshot, so they are lent only to a command that fails.

    It may need them to build, as with an ignored `_version.py` or `api.pb.go`.
    """
    extras = left_out(snapshot.repository)
    tools = [path for path in extras if path.endswith("/") or not rule.inputs(path)]
    with deferring_signals():
        if tools != extras:
            with suppress(GeneratorFailed):
                return _attempt(rule, snapshot, tools)
        return _attempt(rule, snapshot, extras)


def _attempt(rule: GeneratorRule, snapshot: Snapshot, extras: list[str]) -> Versions:
    with workspace(snapshot, extras, named=rule.command) as folder:
        in_place = Path(inside(str(folder), rule.output))
        kept, written_at = read_output(in_place), _written_at(in_place)
        scratch = folder.parent.with_name("output") / in_place.name
        scratch.parent.mkdir()
        command = [word.replace(_OUTPUT, str(scratch)) for word in rule.command]
        shown, env = quoted(rule), environment(snapshot.repository.root, folder)
        printed = run_generator(command, shown, folder, env, rule.timeout, scratch)
        generated = printed if command == rule.command else read_output(scratch)
        if generated is None:
            raise CannotCheck(f"{shown} wrote no file at {_OUTPUT}; correct the command")
        if _written_at(in_place) != written_at and _is_chatter(generated, kept, in_place):
            raise CannotCheck(f"{shown} writes it in place; make it print, or write to {_OUTPUT}")
        return Versions(kept, generated)


def _is_chatter(printed: bytes, kept: bytes | None, in_place: Path) -> bool:
    """A command that writes in place may print its progress, which `--fix` must not store."""
    return all(difference(version, printed) for version in (kept, read_output(in_place)))


def _written_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
