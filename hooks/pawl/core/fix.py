"""Applies the checks' fixes to the working tree."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from pawl.core.engine import Outcome
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.system import files
from pawl.text.lines import decode

if TYPE_CHECKING:
    from pawl.core.check import Fix


def apply_fixes(outcome: Outcome) -> list[str]:
    """The paths that were rewritten. A file that cannot be is added to the outcome's errors."""
    rewritten = []
    for run in outcome.runs:
        findings = run.refused
        if not (findings and run.check.fix):
            continue
        for path, fix in run.check.fix(run, findings).items():
            try:
                if _rewrite(run, path, fix):
                    rewritten.append(path)
            except CannotCheck as error:
                outcome.errors.append(str(error))
    return rewritten


def _rewrite(run: Run[Any], path: str, fix: Fix) -> bool:
    def fixed(data: bytes) -> bytes:
        return fix if isinstance(fix, bytes) else files.edited(data, fix)

    on_disk = files.inside(run.target.repository.root, path)
    current, judged = files.read_if_present(on_disk), run.target.read(path)
    if current and decode(current) != decode(judged):
        if decode(current) == decode(fixed(judged)):
            return False  # An earlier run fixed it, and it has not been staged since.
        raise CannotCheck(
            f"{path} was not fixed, as it has edits that were not checked; stage them and run again"
        )
    new = fixed(current or judged)
    if new == current and os.path.exists(on_disk):
        return False
    files.replace(on_disk, new)
    return True
