"""Decides which refused calls `--fix` may rewrite. In any doubt it leaves the call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial

from tree_sitter import Node

from pawl.checks.finding import Finding
from pawl.checks.go_test_context import sieve
from pawl.checks.go_test_context.code import Code
from pawl.checks.go_test_context.escapes import Package, Value, defers_work
from pawl.checks.go_test_context.handles import Handle, handles, is_subtest, runs_in_place, usable
from pawl.checks.go_test_context.reader import has_prefix
from pawl.checks.go_test_context.rewrite import rewritten
from pawl.checks.go_test_context.scopes import field
from pawl.checks.go_test_context.values import empty_context_call
from pawl.checks.go_test_context.versions import (
    WITH_TEST_CONTEXT,
    constraint_version,
    folder_of,
    module_versions,
)
from pawl.checks.job import Job
from pawl.formats.syntax import text_of
from pawl.formats.text import Lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pawl.checks.check import Fix

_PREFIXES = {"T": "Test", "B": "Benchmark", "F": "Fuzz"}


def fixes(job: Job, findings: Sequence[Finding]) -> dict[str, Fix]:
    target = job.target
    refused = defaultdict[str, set[tuple[int, int]]](set)
    for finding in findings:
        if finding.path.endswith("_test.go"):
            refused[finding.path].add((finding.line, finding.column))
    versions = module_versions(target, refused)
    files_in = defaultdict[str, list[str]](list)
    for path in target.paths():
        if path.endswith(".go") and not job.excluded(path):
            files_in[folder_of(path)].append(path)

    @cache
    def package(folder: str) -> Package:
        return Package({path: target.text(path) for path in files_in[folder]})

    def fixed(path: str, text: str) -> str:
        if max(versions[path], constraint_version(sieve.preamble(text))) < WITH_TEST_CONTEXT:
            return text
        code = Code(path, text.encode(errors="surrogateescape"))
        replacements = dict(_replacements(code, refused[path], package(folder_of(path))))
        return rewritten(code, replacements).decode(errors="surrogateescape")

    return {path: partial(fixed, path) for path in refused}


def _replacements(
    code: Code, refused: Collection[tuple[int, int]], package: Package
) -> Iterator[tuple[Node, str]]:
    lines = Lines(code.source)
    calls_in = defaultdict[Node, list[Node]](list)
    for offset in sieve.possible_calls(code.source):
        if call := empty_context_call(code, offset):
            calls_in[code.ancestors(call)[-2:][0]].append(call)
    for function, calls in calls_in.items():
        if function.has_error or defers_work(code, function):
            continue
        found = {call: usable(handles(code, call)) for call in calls}
        contexts = [
            Value(code, call, True, h.function if h else function) for call, h in found.items()
        ]
        for call in (context.node for context in package.contained(contexts)):
            handle, is_refused = found[call], lines.position(call.start_byte) in refused
            if handle and is_refused and _is_in_body(code, call, handle):
                yield call, f"{handle.spelling}.Context()"


def _is_in_body(code: Code, call: Node, handle: Handle) -> bool:
    """Whether the call runs as part of the test, benchmark or subtest that the handle is for."""
    above = code.ancestors(call)
    between = [n for n in above[: above.index(handle.function)] if n.type == "func_literal"]
    if handle.kind not in _PREFIXES or not all(runs_in_place(code, one) for one in between):
        return False
    if handle.function.type == "func_literal":
        return is_subtest(code, handle.function)
    name = text_of(field(handle.function, "name"))
    is_function = handle.function.type == "function_declaration"
    return is_function and has_prefix(name, _PREFIXES[handle.kind])
