"""Decides which refused calls `--fix` may rewrite. In any doubt it leaves the call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from pawl.checks.go_test_context import sieve
from pawl.checks.go_test_context.code import Code
from pawl.checks.go_test_context.escapes import COMPARED, Value, defers_work
from pawl.checks.go_test_context.flow import Flow
from pawl.checks.go_test_context.handles import Handle, handles, is_subtest, runs_in_place, usable
from pawl.checks.go_test_context.options import Options
from pawl.checks.go_test_context.package import Package
from pawl.checks.go_test_context.rewrite import rewritten
from pawl.checks.go_test_context.scopes import field, has_prefix, next_statement
from pawl.checks.go_test_context.values import empty_context_call, is_bounded
from pawl.checks.go_test_context.versions import (
    WITH_TEST_CONTEXT,
    constraint_version,
    module_versions,
)
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.text import go
from pawl.text.lines import Lines
from pawl.text.paths import folder_of
from pawl.text.syntax import text_of

if TYPE_CHECKING:
    from pawl.core.check import Fix

_PREFIXES = {"T": "Test", "B": "Benchmark", "F": "Fuzz"}


def fixes(run: Run[Options], findings: Sequence[Finding]) -> dict[str, Fix]:
    target = run.target
    refused = defaultdict[str, set[tuple[int, int]]](set)
    for finding in findings:
        if finding.path.endswith("_test.go"):
            refused[finding.path].add((finding.line, finding.column))
    versions = module_versions(target, refused)
    files_in = defaultdict[str, list[str]](list)
    for path in target.paths():
        if path.endswith(".go") and not run.is_excluded(path):
            files_in[folder_of(path)].append(path)

    @cache
    def flow(folder: str) -> Flow:
        return Flow(Package({path: target.text(path) for path in files_in[folder]}))

    def fixed(path: str, text: str) -> str:
        if max(versions[path], constraint_version(go.preamble(text))) < WITH_TEST_CONTEXT:
            return text
        code = Code(path, text.encode(errors="surrogateescape"))
        replacements = dict(_replacements(code, refused[path], flow(folder_of(path))))
        return rewritten(code, replacements).decode(errors="surrogateescape")

    return {path: partial(fixed, path) for path in refused}


def _replacements(
    code: Code, refused: Collection[tuple[int, int]], flow: Flow
) -> Iterator[tuple[Node, str]]:
    lines = Lines(code.source)
    calls_in = defaultdict[Node, list[Node]](list)
    for offset in sieve.possible_calls(code.source):
        if call := empty_context_call(code, offset):
            calls_in[code.top_level(call)].append(call)
    for function, calls in calls_in.items():
        if function.has_error or defers_work(code, function):
            continue
        found = {call: usable(handles(code, call)) for call in calls}
        fates = {
            call: flow.fates(Value(code, call, True, handle.function if handle else function))
            for call, handle in found.items()
            if not _ends_with_its_function(code, call)
        }
        # Empty contexts are equal to each other, so the other side may be any of them.
        if any(COMPARED in fate for fate in fates.values()):
            continue
        for call, handle in found.items():
            is_refused = lines.position(call.start_byte) in refused
            if handle and is_refused and not fates.get(call) and _is_in_body(code, call, handle):
                yield call, f"{handle.spelling}.Context()"


def _ends_with_its_function(code: Code, context: Node) -> bool:
    """After `defer cancel()`, nothing can tell that the parent is cancelled a little later."""
    if not is_bounded(code, context):
        return False
    derived, _ = code.user(context)
    cancel = code.assigned_to(derived)[1:]
    following = next_statement(code.user(derived)[0])
    return bool(cancel) and text_of(following).startswith(f"defer {text_of(cancel[0])}(")


def _is_in_body(code: Code, call: Node, handle: Handle) -> bool:
    """Whether the call runs as part of the test, benchmark or subtest that the handle is for."""
    above = code.ancestors(call)
    between = [n for n in above[: above.index(handle.function)] if n.type == "func_literal"]
    if handle.kind not in _PREFIXES or not all(runs_in_place(code, one) for one in between):
        return False
    if handle.function.type == "func_literal":
        return is_subtest(code, handle.function)
    name = text_of(field(handle.function, "name"))
    if handle.function.type == "method_declaration" or len(code.references(name)) > 1:
        return False  # Whatever its name, a function that the file calls is a helper.
    return has_prefix(name, _PREFIXES[handle.kind])
