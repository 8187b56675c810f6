"""Regenerates each output, and reports those that differ from the snapshot's."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pawl.checks.generated_fresh.difference import OutputDiff, difference, is_unicode
from pawl.checks.generated_fresh.options import GeneratorRule, Options
from pawl.checks.generated_fresh.process import (
    GeneratorFailed,
    interruptible,
    read_output,
    run_generator,
)
from pawl.checks.generated_fresh.workspace import ScratchCopy
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.export import left_out
from pawl.git.snapshot import Snapshot
from pawl.system.files import exact_text, inside
from pawl.system.processes import UTF8_OUTPUT

_OUTPUT = "{output}"
_HELP = "Regenerate the file, and stage it."
# On Windows, Python would write to a pipe or to {output} in a code page, such as cp1252.
_PYTHON_IN_UTF8 = {**UTF8_OUTPUT, "PYTHONUTF8": "1"}


class Versions(NamedTuple):
    #: None when the snapshot has no such file.
    kept: bytes | None
    generated: bytes

    @property
    def would_empty(self) -> bool:
        """A shell pipeline exits 0 when an early step fails, and then it prints nothing."""
        text = exact_text(self.generated)
        return bool(self.kept) and text is not None and not text.strip()

    @property
    def would_change_encoding(self) -> bool:
        if not self.kept:
            return False
        if exact_text(self.kept) and self.generated.isascii() and b"\0" not in self.generated:
            return False  # Every encoding of text can hold ASCII.
        return is_unicode(self.kept) != is_unicode(self.generated)


class Outputs:
    """Keeps the target's fresh outputs, so that `--fix` need not run the commands again."""

    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        self.fixes: dict[str, bytes] = {}

    def findings(self, tree: Snapshot, rules: Sequence[GeneratorRule]) -> Iterator[Finding]:
        run = self._run
        is_target = tree is run.target
        for rule in rules:
            # A change that adds or edits a rule answers for its output, so the base is not run.
            if not is_target and rule not in run.settings_in(tree).options(run.check_id):
                continue
            try:
                versions = _regenerate(rule, tree)
            except (CannotCheck, OSError) as error:
                run.cannot_check(tree, f"cannot regenerate {rule.output}: {error}")
                continue
            if is_target:
                self.fixes[rule.output] = versions.generated
            elif versions.would_empty:
                continue  # A pipeline that fails on both sides must not pass as inherited.
            if found := difference(versions.kept, versions.generated):
                yield _finding(rule, versions, found)


def _finding(rule: GeneratorRule, versions: Versions, found: OutputDiff) -> Finding:
    state = "is missing; it is" if versions.kept is None else "differs from"
    message = f"the file {state} the output of {_quoted(rule)}"
    fix_note = ""
    if versions.would_empty:
        message += ", which is empty"
        fix_note = "a step of the command may have failed; if none did, empty the file by hand"
    elif versions.would_change_encoding:
        message += ", and only one of them is UTF-8"
        fix_note = "it would change the file's encoding; make the command write the same one"
    return Finding(
        "ERR_STALE_GENERATED",
        rule.output,
        message,
        rule.help or _HELP,
        (f"{rule.output} {found.fingerprint}",),
        found.line,
        rule=rule.name,
        whole_file=True,
        needs_whole_change=True,
        detail=found.excerpt,
        fixable=not fix_note,
        fix_note=fix_note,
    )


def _quoted(rule: GeneratorRule) -> str:
    return f"`{shlex.join(rule.command)}`"


def _regenerate(rule: GeneratorRule, tree: Snapshot) -> Versions:
    """An ignored input is no part of the snapshot, so only a command that fails is given it.

    It may need one to build, as with an ignored `_version.py` or `api.pb.go`.
    """
    root = tree.repository.root
    extras = left_out(tree.repository)
    tools = [path for path in extras if os.path.isdir(f"{root}/{path}") or not rule.inputs(path)]
    if tools != extras:
        with suppress(GeneratorFailed):
            return _run_in_copy(rule, tree, tools)
    return _run_in_copy(rule, tree, extras)


def _run_in_copy(rule: GeneratorRule, tree: Snapshot, extras: Sequence[str]) -> Versions:
    with interruptible(), ScratchCopy(tree) as workspace:
        workspace.fill(rule, extras)
        in_place = Path(inside(str(workspace.root), rule.output))
        kept, written_at = read_output(in_place), _written_at(in_place)
        env = workspace.redirects.variables()
        if is_unicode(kept or b""):
            env |= _PYTHON_IN_UTF8
        output = workspace.scratch / "output" / in_place.name
        output.parent.mkdir()
        words = map(workspace.redirects.word, rule.command)
        command = [word.replace(_OUTPUT, str(output)) for word in words]

        shown = _quoted(rule)
        generated = run_generator(command, shown, workspace.root, env, rule.timeout, output)
        if any(_OUTPUT in word for word in rule.command):
            written = read_output(output)
            if written is None:
                raise CannotCheck(f"{shown} wrote no file at {_OUTPUT}; correct the command")
            generated = written
        # Such a command may print its progress, which `--fix` must not take for the file.
        wrote_in_place = _written_at(in_place) != written_at
        if wrote_in_place and _is_none_of(generated, kept, read_output(in_place)):
            raise CannotCheck(f"{shown} writes it in place; make it print, or write to {_OUTPUT}")
        return Versions(kept, generated)


def _is_none_of(generated: bytes, *versions: bytes | None) -> bool:
    return all(difference(version, generated) for version in versions)


def _written_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
