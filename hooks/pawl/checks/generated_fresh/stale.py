"""Regenerates each output and compares."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pawl.checks.finding import Finding
from pawl.checks.generated_fresh.difference import as_text, difference
from pawl.checks.generated_fresh.environment import environment
from pawl.checks.generated_fresh.process import GeneratorFailed, deferring_signals, read_output, run
from pawl.checks.generated_fresh.workspace import workspace
from pawl.checks.job import Job
from pawl.errors import CannotCheck
from pawl.snapshots.export import left_out
from pawl.snapshots.snapshot import Snapshot
from pawl.support.files import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.checks.check import Fix
    from pawl.settings.schema import Options

_HELP = (
    "Run `pawl generated-fresh --fix` (with --staged to leave out unstaged edits), then stage the"
    " file. To let it differ, add an [[allow]] entry to pawl's settings."
)
_OUTPUT = "{output}"


class _Versions(NamedTuple):
    #: None when the snapshot has no such file.
    kept: bytes | None
    generated: bytes


def stale_outputs(job: Job, snapshot: Snapshot, numbers: Sequence[int]) -> Iterator[Finding]:
    for number in numbers:
        if snapshot is job.target or _may_be_inherited(job, snapshot, number):
            yield from filter(None, [_finding(job, snapshot, number)])


def fresh_outputs(job: Job, paths: Collection[str]) -> dict[str, Fix]:
    return {
        rule["output"]: _replacement(versions)
        for number, rule in enumerate(job.options)
        if rule["output"] in paths and (versions := _versions(job, job.target, number))
    }


def _replacement(versions: _Versions) -> Fix:
    """A text file keeps its encoding and line ends."""
    text = as_text(versions.generated)
    if text is None or not versions.kept or as_text(versions.kept) is None:
        return versions.generated
    return lambda _: text


def _may_be_inherited(job: Job, base: Snapshot, number: int) -> bool:
    """A change that adds or edits a rule vouches for its output, and inherits nothing."""
    settings = job.base_settings[job.bases.index(base)]
    is_old_rule = job.options[number] in settings.options(job.check_id)
    return is_old_rule and _finding(job, job.target, number) is not None


def _finding(job: Job, snapshot: Snapshot, number: int) -> Finding | None:
    rule, versions = job.options[number], _versions(job, snapshot, number)
    found = versions and difference(*versions)
    if not (versions and found):
        return None
    state = "is missing; it is made by" if versions.kept is None else "differs from the output of"
    return Finding(
        "ERR_STALE_GENERATED",
        rule["output"],
        f"the file {state} `{shlex.join(rule['command'])}`"
        + ", which is empty" * (not versions.generated),
        rule["help"] or _HELP,
        (f"{rule['output']}\n{found.fingerprint}",),
        found.line,
        rule=rule["name"],
        whole_file=True,
        curable_elsewhere=True,
        detail=found.excerpt,
    )


@cache  # A command runs once, though the comparison, the base and the fix all ask.
def _versions(job: Job, snapshot: Snapshot, number: int) -> _Versions | None:
    rule = job.options[number]
    try:
        with deferring_signals():
            return _regenerate(rule, snapshot)
    except (CannotCheck, OSError) as error:
        job.cannot_check(snapshot, f"cannot regenerate {rule['output']}: {error}")
        return None


def _regenerate(rule: Options, snapshot: Snapshot) -> _Versions:
    """Ignored inputs are not in the snapshot, so they are lent only to a command that fails.

    It may need them to build, as with an ignored `_version.py` or `api.pb.go`.
    """
    root, extras = snapshot.repository.root, left_out(snapshot.repository)
    tools = [path for path in extras if path.endswith("/") or not rule["inputs"](path)]
    if tools != extras:
        with suppress(GeneratorFailed), workspace(snapshot, tools) as folder:
            return _generate(rule, folder, root)
    with workspace(snapshot, extras) as folder:
        return _generate(rule, folder, root)


def _generate(rule: Options, folder: Path, root: str) -> _Versions:
    in_place = Path(inside(str(folder), rule["output"]))
    kept, written_at = read_output(in_place), _written_at(in_place)
    scratch = folder.parent / "output" / in_place.name
    scratch.parent.mkdir()
    command = [word.replace(_OUTPUT, str(scratch)) for word in rule["command"]]
    shown = f"`{shlex.join(rule['command'])}`"
    printed = run(command, shown, folder, environment(root, folder), rule["timeout"], scratch)
    if command != rule["command"]:
        written = read_output(scratch)
        if written is None:
            raise CannotCheck(f"{shown} wrote no file at {_OUTPUT}; correct the command")
        return _Versions(kept, written)
    if not printed and _written_at(in_place) != written_at:
        raise CannotCheck(f"{shown} writes it in place; make it print, or write to {_OUTPUT}")
    return _Versions(kept, printed)


def _written_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
