"""What was added, edited and deleted between two trees: whole files, or what a pattern captures."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.checks.change.options import ADD, DELETE, EDIT, ChangeRule, Options
from pawl.core.rules import text_unless_binary
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.renames import renames
from pawl.git.snapshot import Snapshot, TooLarge
from pawl.text.lines import Lines


class Difference(NamedTuple):
    action: str
    #: For a renamed file, its old path.
    path: str
    #: What the pattern captured. Empty when the difference is the file's.
    capture: str = ""
    #: Where the capture starts and ends in the target. None when it is not there.
    span: tuple[int, int, int, int] | None = None
    #: What took the place of the file or the capture, when it goes by another name.
    new_name: str = ""


def differences(
    run: Run[Options], rule: ChangeRule, base: Snapshot, changed: Iterable[str]
) -> list[Difference]:
    """What differs between `base` and the target in the files that the rule guards."""
    paths = sorted(path for path in changed if rule.guards(path) and run.in_scope(path))
    if rule.pattern:
        return _capture_differences(run, rule, base, paths)
    return _with_renames(file_differences(base, run.target, paths), base, run.target)


# Files


def file_differences(base: Snapshot, target: Snapshot, paths: Sequence[str]) -> list[Difference]:
    """A symbolic link counts as a file, so to put one in a file's place is to edit it."""
    old = base.resolve_links(paths)
    new = target.resolve_links(paths)
    found = []
    for path in paths:
        if path in old and path in new:
            is_relinked = old[path] != new[path]
            is_file = old[path] == path
            if is_relinked or (is_file and _differs(base, target, path)):
                found.append(Difference(EDIT, path))
        elif path in old:
            found.append(Difference(DELETE, path))
        elif path in new:
            found.append(Difference(ADD, path))
    return found


def _differs(base: Snapshot, target: Snapshot, path: str) -> bool:
    old_id, new_id = base.content_id(path), target.content_id(path)
    if old_id and new_id:
        return old_id != new_id
    try:
        old, new = base.read(path), target.read(path)
    except TooLarge:  # A file with no id is one that git lists as modified.
        return True
    # Git may convert line endings on the way to the disk.
    return old.replace(b"\r\n", b"\n") != new.replace(b"\r\n", b"\n")


def _with_renames(found: list[Difference], base: Snapshot, target: Snapshot) -> list[Difference]:
    """A file that moves within the guarded paths is edited, and neither added nor deleted."""
    gone = base.existing(one.path for one in found if one.action == DELETE)
    added = target.existing(one.path for one in found if one.action == ADD)
    new_paths = renames(base, gone, target, added)
    moved = {*new_paths, *new_paths.values()}
    kept = [difference for difference in found if difference.path not in moved]
    return kept + [Difference(EDIT, old, new_name=new) for old, new in new_paths.items()]


# Captures


class _Capture(NamedTuple):
    span: tuple[int, int, int, int]
    #: The rest of each match that captured it, such as a dependency's version.
    contexts: set[tuple[str, str]]


def captures_in(
    run: Run[Options], tree: Snapshot, path: str, rule: ChangeRule
) -> dict[str, _Capture] | None:
    """What the pattern's first group to take part captures. None for a file past the limits."""
    assert rule.pattern
    try:
        text = text_unless_binary(tree, path) or ""
    except CannotCheck as error:
        run.cannot_check(tree, str(error))
        return None
    lines = Lines(text)
    captures: dict[str, _Capture] = {}
    for match in rule.pattern.matches(text, path):
        groups = [number for number, group in enumerate(match.groups(), 1) if group is not None]
        start, end = match.span(groups[0] if groups else 0)
        name = _tidy(text[start:end])
        if name:
            span = (*lines.position(start), *lines.position(end))
            context = _tidy(text[match.start() : start]), _tidy(text[end : match.end()])
            captures.setdefault(name, _Capture(span, set())).contexts.add(context)
    return captures


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _capture_differences(
    run: Run[Options], rule: ChangeRule, base: Snapshot, paths: Sequence[str]
) -> list[Difference]:
    found: list[Difference] = []
    for path in paths:
        old = captures_in(run, base, path, rule)
        new = captures_in(run, run.target, path, rule)
        if old is not None and new is not None:
            found += _compare_captures(path, old, new)
    return _without_moves(found)


def _compare_captures(
    path: str, old: dict[str, _Capture], new: dict[str, _Capture]
) -> Iterator[Difference]:
    added_in_context = defaultdict[tuple[str, str], list[str]](list)
    for name, capture in new.items():
        if name not in old:
            yield Difference(ADD, path, name, capture.span)
            added_in_context[min(capture.contexts)].append(name)
        elif capture.contexts != old[name].contexts:
            yield Difference(EDIT, path, name, capture.span)
    for name, capture in old.items():
        if name in new:
            continue
        yield Difference(DELETE, path, name)
        # With the pattern `version = "(.*)"`, a new value in place of the old is also an edit.
        replacements = added_in_context[min(capture.contexts)]
        if replacements:
            new_name = replacements.pop(0)
            yield Difference(EDIT, path, name, new[new_name].span, new_name)


def _without_moves(found: list[Difference]) -> list[Difference]:
    """What leaves one guarded file for another is neither added nor deleted."""
    added = Counter(one.capture for one in found if one.action == ADD)
    deleted = Counter(one.capture for one in found if one.action == DELETE)
    moves = {ADD: added & deleted, DELETE: added & deleted}
    kept = []
    for difference in found:
        spare = moves.get(difference.action)
        if spare and spare[difference.capture] > 0:
            spare[difference.capture] -= 1
        else:
            kept.append(difference)
    return kept
