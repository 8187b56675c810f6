"""Reports the copies that stand outside their home, and recognises them after a change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from posixpath import join
from typing import TYPE_CHECKING, NamedTuple

from pawl.checks.confine.copies import Copy, copies_in, places_matched, rules_reading
from pawl.checks.confine.options import Options
from pawl.core.check import Fact, Finding
from pawl.core.rules import matches_no_file, remaining
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text.paths import folder_of, name_of
from pawl.text.similarity import pair_similar

if TYPE_CHECKING:
    from pawl.checks.confine.homes import Homes

_TELLING_WORDS = 3  # With fewer than this, any other call may have the same.
_MIN_SHARE = 0.6  # Of the words around a copy, how many it keeps when it is edited and moved.


class _Violation(NamedTuple):
    path: str
    copy: Copy
    #: The shape's directory, for a rule with no `only-in`.
    home: str | None


def findings_in(run: Run[Options], tree: Snapshot) -> Iterator[Finding]:
    if tree is run.target:
        violations = run.shared(_target_violations)
        half_moved = _half_moved(run, violations)
        for violation in violations:
            finding = _finding(run, violation, _identity(violation.path, violation.copy, violation))
            is_half_moved = (violation.path, violation.copy.rule) in half_moved
            yield finding._replace(needs_whole_change=is_half_moved)
        return
    violations = _violations(run, tree)
    new_paths = run.renames({violation.path for violation in violations}, tree)
    successors = _successors(violations, run.shared(_target_violations))
    for number, violation in enumerate(violations):
        path = new_paths.get(violation.path, violation.path)
        successor = successors.get(number, violation)
        yield _finding(run, violation, _identity(path, violation.copy, successor))


def _target_violations(run: Run[Options]) -> list[_Violation]:
    return _violations(run, run.target)


def _violations(run: Run[Options], tree: Snapshot) -> list[_Violation]:
    homes: dict[int, str | None] = {}
    violations = []
    for path, copies in copies_in(run, tree, run.files(tree)).items():
        for copy in copies:
            only_in = run.options[copy.rule].only_in
            if only_in is None and copy.rule not in homes:
                homes[copy.rule] = run.shared(_homes).of(copy.rule, tree)
            home = homes.get(copy.rule)
            is_at_home = only_in(path) if only_in else folder_of(path) == home
            if not is_at_home:
                violations.append(_Violation(path, copy, home))
    return violations


def _homes(run: Run[Options]) -> Homes:
    from pawl.checks.confine.homes import Homes  # Most changes hold no copy, and never need it.

    return Homes(run)


def _finding(run: Run[Options], violation: _Violation, identity: Sequence[str]) -> Finding:
    path, copy, home = violation
    rule = run.options[copy.rule]
    allowed = _directory(home) if home is not None else ""
    if rule.only_in:
        allowed = ", ".join(rule.only_in.globs)
    if allowed:
        message = f'"{rule.name}" belongs only in {allowed}'
        remedy = "Reuse the code that is already there."
    else:
        message = f'"{rule.name}" is not allowed'
        remedy = "Write it another way."
    if rule.use:
        message += f"; use {rule.use}"
    identity = tuple(f"{rule.name}\n{mark}" for mark in identity)
    return Finding(
        "ERR_CONFINED_SHAPE",
        path,
        message,
        rule.help or remedy,
        identity,
        *copy.span,
        rule=rule.name,
    )


def _directory(folder: str) -> str:
    return f"{folder}/" if folder else "the root directory"


def _half_moved(run: Run[Options], violations: Sequence[_Violation]) -> set[tuple[str, int]]:
    """The path and rule of each file that repeats its namesake in the home.

    An agent moves a file by writing the new one first, and that write must not be denied.
    """
    namesakes = {}
    for path, copy, home in violations:
        if home is not None:
            namesakes[path, copy.rule] = join(home, name_of(path))
    paths = {path for path, _ in namesakes} | set(namesakes.values())
    copies = copies_in(run, run.target, paths)

    def lines(path: str, rule: int) -> list[str]:
        return sorted(copy.line for copy in copies.get(path, ()) if copy.rule == rule)

    return {
        (path, rule)
        for (path, rule), namesake in namesakes.items()
        if lines(path, rule) == lines(namesake, rule)
    }


# What makes it the same copy after a change


def _identity(path: str, copy: Copy, successor: _Violation) -> list[str]:
    """From the surest way to recognise the copy to the loosest. `path` is the file's new name."""
    in_file = f"{path}\n{copy.pattern}\n"
    # The engine compares marks by their position, so one that is lacking repeats `above`.
    above = in_file + " ".join(copy.above)
    after = in_file + " ".join(copy.after) if len(copy.after) >= _TELLING_WORDS else above
    function = in_file + copy.function if copy.function else above
    return [copy.line, copy.phrase, above, after, function, successor.copy.line]


def _successors(old: Sequence[_Violation], new: Sequence[_Violation]) -> dict[int, _Violation]:
    """What became of the old copies that the change both edited and moved, by their index."""
    gone = _unmatched(old, new)
    arrived = _unmatched(new, old)
    successors = {}
    for words_of in (_words_on_line, _words_nearby, _function_name):
        old_words = {index: words_of(copy) for index, copy in gone.items()}
        new_words = {index: words_of(copy) for index, copy in arrived.items()}
        for old_index, new_index in pair_similar(old_words, new_words, _MIN_SHARE).items():
            successors[old_index] = new[new_index]
            del gone[old_index], arrived[new_index]
    return successors


def _unmatched(violations: Sequence[_Violation], others: Sequence[_Violation]) -> dict[int, Copy]:
    """The copies whose line is not among the others', by their index."""
    spare = Counter((copy.rule, copy.line) for _, copy, _ in others)
    unmatched = {}
    for index, (_, copy, _) in enumerate(violations):
        spare[copy.rule, copy.line] -= 1
        if spare[copy.rule, copy.line] < 0:
            unmatched[index] = copy
    return unmatched


def _words_on_line(copy: Copy) -> set[tuple[str, str]]:
    return {(copy.pattern, word) for word in copy.before + copy.after}


def _words_nearby(copy: Copy) -> set[tuple[str, str]]:
    words = {*copy.above, *copy.before, *copy.after, *copy.below}
    if len(words) < _TELLING_WORDS:
        return set()
    return {(copy.pattern, word) for word in words}


def _function_name(copy: Copy) -> set[tuple[str, str]]:
    return {(copy.pattern, copy.function)} if copy.function else set()


# pawl status


def facts(run: Run[Options], findings: Sequence[Finding]) -> Iterator[Fact]:
    yield from remaining(run.options, findings)
    files = run.files(run.target)
    rules_with_copies = set()
    for copies in copies_in(run, run.target, files).values():
        rules_with_copies |= {copy.rule for copy in copies}

    for index, rule in enumerate(run.options):
        read = [path for path in files if index in rules_reading(run, path)]
        if not read:
            yield matches_no_file(rule, "paths")
        elif index not in rules_with_copies and (places := places_matched(run, index)):
            where = " and ".join(sorted(places))
            text = f'"{rule.name}" matches only in {where}, where it does not look; set its `in`'
            yield Fact(text, idle=True)
        elif rule.only_in is None:
            home = run.shared(_homes).of(index, run.target)
            where = "has no home yet" if home is None else f"lives in {_directory(home)}"
            yield Fact(f'"{rule.name}" {where}')
        elif rule.only_in.globs and not any(map(rule.only_in, run.target.paths())):
            yield Fact(f'"{rule.name}": no file matches its `only-in`, so it is refused everywhere')
        elif all(map(rule.only_in, read)):
            yield Fact(f'"{rule.name}": its `only-in` holds every file in its `paths`', idle=True)
