"""Floors for a part of a project: a path key, a glob, an override, a named status."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.compare import Loss, strictest_first
from pawl.checks.coverage_ratchet.floor import Floor, Weakness, weakness
from pawl.checks.coverage_ratchet.survey import Survey
from pawl.errors import CannotCheck
from pawl.formats.patterns import PatternTimeout, UserPattern


def is_scope_settled(
    gone: Floor, old: Sequence[Floor], new: Sequence[Floor], before: Survey, after: Survey
) -> bool:
    """Whether its files left, or are now held as strictly under another name or by the whole."""
    files = _files(gone, after)
    if files == set() and (_files(gone, before) or after.code(gone.directory, gone.tool.endings)):
        return True
    replaced = _replaced(gone, new)
    if replaced and not weakness(gone, replaced[0]):
        return True
    known = {floor.scope for floor in old}
    renamed = (f for f in new if f.scope and f.scope not in known and f.metric == gone.metric)
    return any(
        gone.tool.names_scopes or (files and files <= (_files(floor, after) or set()))
        for floor in renamed
        if not weakness(gone, floor)
    )


def carve_outs(
    old: Sequence[Floor], new: Sequence[Floor], before: Survey, after: Survey
) -> Iterator[Loss]:
    """New scopes that take their files out from under a stricter floor."""
    old_scopes, new_scopes = ({floor.scope for floor in side} for side in (old, new))
    dropped = [floor for floor in old if floor.scope not in new_scopes]
    whole = [floor for floor in old if not floor.scope and floor.enforces]
    for floor in new:
        if floor.scope in old_scopes or floor.off or not (replaced := _replaced(floor, whole)):
            continue
        how = weakness(replaced[0], floor._replace(per_file=replaced[0].per_file))
        if how and not any(_is_renamed(one, floor, after) for one in dropped):
            yield Loss(Weakness.LOWER, replaced[0], floor)


def _is_renamed(old: Floor, new: Floor, after: Survey) -> bool:
    if old.metric != new.metric or (old.enforces and weakness(old, new)):
        return False
    files = _files(old, after)
    return not files or files >= (_files(new, after) or set())


def _replaced(floor: Floor, floors: Sequence[Floor]) -> list[Floor]:
    """The floors of the whole project that hold for its files when it does not."""
    metrics = floor.tool.replaces(floor.scope, floor.metric) if floor.tool.replaces else ()
    return strictest_first(one for one in floors if not one.scope and one.metric in metrics)


def _files(floor: Floor, side: Survey) -> set[str] | None:
    """The files in its scope, or None when that cannot be told."""
    try:
        if not (written := floor.tool.files_of and floor.tool.files_of(floor.scope)):
            return None
        pattern = UserPattern(f"^(?=.*?(?:{written})).*", f"{floor.value.path}: {floor.scope}")
        listing = "\n".join(side.files(floor.directory))
        return {found[0] for found in pattern.matches(listing, "the list of files")}
    except PatternTimeout:
        raise
    except (CannotCheck, ValueError, re.error):
        return None
