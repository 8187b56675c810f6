"""Reads the Go files, and judges each call by what only the rest of the repository can tell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pawl.checks.go_test_context import sieve
from pawl.checks.go_test_context.call import Call
from pawl.checks.go_test_context.identity import declared_names, identities
from pawl.checks.go_test_context.options import Options
from pawl.checks.go_test_context.versions import (
    WITH_TEST_CONTEXT,
    constraint_version,
    module_versions,
)
from pawl.checks.go_test_context.wording import advice
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text import go
from pawl.text.lines import decode
from pawl.text.paths import folder_of

Calls = dict[str, list[Call]]
Carriers = set[tuple[str, str]]


def search(run: Run[Options], snapshot: Snapshot, files: Sequence[str]) -> Iterator[Finding]:
    strict = run.options.strict
    calls = _read(run, snapshot, files, strict)
    used = _used_by_cleanups(run, snapshot, calls)
    # A file that is gone may have taken its go.mod with it, so none of its calls is ruled out.
    versions = module_versions(run.target, run.target.existing(calls))
    staying = set() if snapshot is run.target else _still_declared(run, calls)
    for path, found in calls.items():
        folder = folder_of(path)
        for call in found:
            version = max(versions.get(path, WITH_TEST_CONTEXT), call.constraint)
            is_best_on_offer = call.is_bounded and version < WITH_TEST_CONTEXT and not strict
            if not is_best_on_offer and used[folder].isdisjoint(call.carriers):
                message, help = advice(call, version, strict)
                identity = identities(folder, call, (folder, call.owner) not in staying)
                span = call.line, call.column, call.end_line, call.end_column
                rule = f"context.{call.name}"
                yield Finding("ERR_EMPTY_CONTEXT", path, message, help, identity, *span, rule)


def _read(run: Run[Options], snapshot: Snapshot, files: Sequence[str], strict: bool) -> Calls:
    def is_test_file(path: str) -> bool:
        return path.endswith("_test.go") or run.options.scaffolding(path)

    def read(path: str, data: bytes) -> list[tuple[object, ...]]:
        text = decode(data)
        if not (is_test_file(path) or 'testing"' in text):
            return []
        source = text.encode()
        offsets = sieve.possible_calls(source)
        if not offsets or sieve.is_generated(preamble := go.preamble(text)):
            return []
        from pawl.checks.go_test_context.reader import Reader

        reader = Reader(path, source, constraint_version(preamble), is_test_file(path), strict)
        return list(map(tuple, reader.calls(offsets)))

    name = "strict calls" if strict else "calls"
    found = run.read_files(
        snapshot, files, read, cache_as=name, variant=lambda p: "t" * is_test_file(p)
    )
    return {path: list(map(Call._make, rows)) for path, rows in found.items() if rows}


def _used_by_cleanups(run: Run[Options], snapshot: Snapshot, calls: Calls) -> dict[str, Carriers]:
    """For each package, those of its calls' carriers that a cleanup in any of its files uses."""
    asked, used = defaultdict[str, Carriers](set), defaultdict[str, Carriers](set)
    for path, found in calls.items():
        for call in found:
            if call.carriers:
                asked[folder_of(path)].update(call.carriers)
    if not asked:
        return used

    def read(path: str, data: bytes) -> list[tuple[str, str]]:
        text = decode(data)
        if not (named := sieve.possible_in_cleanups(text, asked[folder_of(path)])):
            return []
        from pawl.checks.go_test_context.cleanups import Cleanups
        from pawl.checks.go_test_context.code import Code

        cleanups = Cleanups(Code(path, text.encode()))
        return [carrier for carrier in named if cleanups.follow([carrier])[0]]

    questions = {folder: repr(sorted(carriers)) for folder, carriers in asked.items()}
    package_files = [
        path
        for path in snapshot.paths()
        if (path.endswith("_test.go") or path in calls)
        and folder_of(path) in asked
        and not run.is_excluded(path)
    ]
    answers = run.read_files(
        snapshot,
        package_files,
        read,
        cache_as="cleanups",
        variant=lambda p: questions[folder_of(p)],
    )
    for path, carriers in answers.items():
        used[folder_of(path)].update(carriers)
    return used


def _still_declared(run: Run[Options], base_calls: Calls) -> set[tuple[str, str]]:
    """The folder and name of what the target declares near the base's calls.

    Such a function was not renamed, so a copy of its old body elsewhere is a new finding.
    """
    folders = set(map(folder_of, base_calls))
    nearby = [p for p in run.files(run.target) if p.endswith(".go") and folder_of(p) in folders]
    names = run.read_files(run.target, nearby, lambda path, data: declared_names(decode(data)))
    return {(folder_of(path), name) for path, declared in names.items() for name in declared}
