"""One function for each thing that a rule can ask, and how its findings follow a renamed file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pawl.checks.layout.companions import files_matching, missing_companions
from pawl.checks.layout.options import LayoutRule, Options
from pawl.core.check import Finding
from pawl.core.rules import is_binary, text_unless_binary
from pawl.core.run import Run
from pawl.errors import CannotCheck
from pawl.git.snapshot import Snapshot, Sources, TooLarge
from pawl.text.lines import decode

_FORBIDDEN = "ERR_FORBIDDEN_PATH"
_MISSING_COMPANION = "ERR_MISSING_COMPANION"
_MISSING_CONTENT = "ERR_MISSING_CONTENT"
_TOO_LONG = "ERR_FILE_TOO_LONG"
_NOT_UNIQUE = "ERR_NOT_UNIQUE"
_REMEDIES = {
    _FORBIDDEN: "Move the file or delete it.",
    _MISSING_COMPANION: "Add the missing file in the same change.",
    _MISSING_CONTENT: "Add what is missing to the file.",
    _TOO_LONG: "Move a part of it to another file.",
    _NOT_UNIQUE: "Rename the newer file.",
}


class _Violation(NamedTuple):
    rule: LayoutRule
    code: str
    path: str
    message: str
    #: What tells it from the file's other violations of the rule.
    detail: str = ""


def findings_in(run: Run[Options], tree: Snapshot, rules: Sequence[LayoutRule]) -> list[Finding]:
    violations: list[_Violation] = []
    for rule in rules:
        if rule.forbid.globs:
            violations += _forbidden(run, tree, rule)
        if rule.requires:
            violations += _lacking_companions(run, tree, rule)
        if rule.contains:
            violations += _lacking_content(run, tree, rule)
        if rule.max_lines:
            violations += _too_long(run, tree, rule, rule.max_lines)
        if rule.unique:
            violations += _clashes(run, tree, rule, rule.unique)
    # A path is all the content that these findings have, so a base's also go by their new path.
    new_paths = run.renames({violation.path for violation in violations}, tree)
    return [_finding(one, new_paths.get(one.path, one.path)) for one in violations]


def _finding(violation: _Violation, new_path: str) -> Finding:
    rule, code, path, message, detail = violation
    subjects = [_subject(violation, path), _subject(violation, new_path)]
    return Finding(
        code,
        path,
        f'"{rule.name}" {message}',
        rule.help or _REMEDIES[code],
        tuple(f"{rule.name}\n{code}\n{detail}\n{subject}" for subject in subjects),
        rule=rule.name,
        whole_file=True,
        needs_whole_change=code in (_MISSING_COMPANION, _NOT_UNIQUE),
    )


def _subject(violation: _Violation, path: str) -> str:
    """What the violation belongs to: the file, its folder, or for a clash no one file."""
    if violation.code == _NOT_UNIQUE:
        return ""
    match = violation.rule.match(path)
    return match.subject if match and violation.code == _MISSING_COMPANION else path


# forbid, requires and contains


def _forbidden(run: Run[Options], tree: Snapshot, rule: LayoutRule) -> Iterator[_Violation]:
    for path in filter(rule.forbids, run.files(tree)):
        yield _Violation(rule, _FORBIDDEN, path, "forbids this path")


def _lacking_companions(
    run: Run[Options], tree: Snapshot, rule: LayoutRule
) -> Iterator[_Violation]:
    for companion in missing_companions(run, tree, rule):
        message = f"requires {companion.path}, which is missing"
        template = companion.template.text
        yield _Violation(rule, _MISSING_COMPANION, companion.needed_by, message, template)


def _lacking_content(run: Run[Options], tree: Snapshot, rule: LayoutRule) -> Iterator[_Violation]:
    for path in filter(rule.match, run.files(tree)):
        too_large = None
        try:
            text = tree.text(path)
        except TooLarge as error:  # Its start is enough, if that has what is asked for.
            text, too_large = decode(error.start), error
        if is_binary(text):
            continue
        for pattern in rule.contains:
            if pattern.is_in(text, path):
                continue
            if too_large:
                run.cannot_check(tree, str(too_large))
            else:
                message = f"requires a match for '{pattern.text}', and the file has none"
                yield _Violation(rule, _MISSING_CONTENT, path, message, pattern.text)


# max-lines


def _too_long(
    run: Run[Options], tree: Snapshot, rule: LayoutRule, limit: int
) -> Iterator[_Violation]:
    lengths = {path: _length(run, tree, path) for path in filter(rule.match, run.files(tree))}
    long_files = [path for path, length in lengths.items() if length > limit]
    earlier = _earlier_lengths(run, long_files, limit) if tree is run.target else {}
    for path in long_files:
        message = f"allows {limit:,} lines, and the file has {lengths[path]:,}"
        if path in earlier and lengths[path] > earlier[path]:
            message += f", up from {earlier[path]:,}"
            yield _Violation(rule, _TOO_LONG, path, message, "grown")  # No base has this detail.
        else:
            yield _Violation(rule, _TOO_LONG, path, message)


def _length(run: Run[Options], tree: Snapshot, path: str) -> int:
    try:
        text = text_unless_binary(tree, path)
    except CannotCheck as error:
        run.cannot_check(tree, str(error))
        return 0
    return text.removesuffix("\n").count("\n") + 1 if text else 0


def _earlier_lengths(run: Run[Options], paths: Sequence[str], limit: int) -> dict[str, int]:
    """How long each file was before the change. A merge may keep what each side added to it."""
    if not paths:
        return {}
    parents = [_lengths_in(run, base, paths) for base in run.bases]
    ancestor = _lengths_in(run, run.scope.ancestor, paths) if run.scope.ancestor else {}
    earlier = {}
    for path in paths:
        lengths = [parent[path] for parent in parents if path in parent]
        if not lengths:
            continue
        earlier[path] = max(lengths)
        if path in ancestor and earlier[path] > limit:
            growth = sum(max(0, length - ancestor[path]) for length in lengths)
            earlier[path] = max(earlier[path], ancestor[path] + growth)
    return earlier


def _lengths_in(run: Run[Options], base: Snapshot, paths: Sequence[str]) -> dict[str, int]:
    """The lengths of those of the target's files that the base has, under any name."""
    old_paths = _old_paths(run, base, paths)
    return {path: _length(run, base, old_path) for path, old_path in old_paths.items()}


def _old_paths(run: Run[Options], base: Snapshot, paths: Sequence[str]) -> dict[str, str]:
    old_paths = {path: path for path in base.existing(paths)}
    if len(old_paths) < len(paths):
        renamed = run.renames(base.existing(run.changed or ()), base)
        wanted = set(paths)
        old_paths |= {new: old for old, new in renamed.items() if new in wanted}
    return old_paths


# unique


def _clashes(
    run: Run[Options], tree: Snapshot, rule: LayoutRule, capture: str
) -> Iterator[_Violation]:
    """Of the files that share a value, all but the one with the best claim to it."""
    # For each value, the files and folders that have it. A folder's first file stands for it.
    holders = defaultdict[str, dict[str, str]](dict)
    for path in files_matching(run, tree, rule):
        match = rule.match(path)
        assert match
        holders[match.values[capture]].setdefault(match.subject, path)
    for value, files in holders.items():
        if len(files) < 2:
            continue
        subjects = {path: subject for subject, path in files.items()}
        first, *others = _by_claim(run, tree, rule, list(subjects))
        for path in others:
            message = f"allows {{{capture}}} = {value} once, and {subjects[first]} has it"
            yield _Violation(rule, _NOT_UNIQUE, path, message, value)


def _by_claim(run: Run[Options], tree: Snapshot, rule: LayoutRule, paths: list[str]) -> list[str]:
    """The files that were there first come first, and those that hold a waiver last."""
    from pawl.core.waivers import Waivers  # Most changes bring no clash.

    waivers = Waivers(run, Sources(tree))
    # In a merge it is the branch that must give way, since the trunk's file may have shipped.
    earlier_trees = [run.branch_base, run.base] if len(run.bases) > 1 else run.bases
    renamed_or_kept = _old_paths(run, run.base, paths) if run.bases else {}

    def weakness(path: str) -> list[bool]:
        is_waived = bool(waivers.covering(_finding(_Violation(rule, _NOT_UNIQUE, path, ""), path)))
        is_absent = [path not in earlier for earlier in earlier_trees]
        return [is_waived, *is_absent, path not in renamed_or_kept]

    return sorted(paths, key=weakness)
