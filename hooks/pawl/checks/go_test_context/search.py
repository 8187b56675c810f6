"""Judges each call by what only the rest of the repository can tell."""

from __future__ import annotations

import re
from binascii import crc32
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import join
from typing import TYPE_CHECKING, NamedTuple

from pawl.checks.go_test_context import records
from pawl.checks.go_test_context.advice import advice, advice_without_test_context
from pawl.checks.go_test_context.modules import GO_WITH_CONTEXT, Module, modules_of
from pawl.checks.go_test_context.package import Packages
from pawl.checks.go_test_context.records import IN_CLEANUP, Call, Summary
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot, Sources
from pawl.text import go
from pawl.text.paths import folder_of
from pawl.text.roles import is_foreign

if TYPE_CHECKING:
    from pawl.checks.go_test_context import Options

_REACH = 160  # Characters on each side of a call, less layout: about five lines.
_OSS_FUZZ_WORDS = ("oss-fuzz", "clusterfuzzlite", "_go_fuzzer", "go-118-fuzz-build")
_BUILD_FILES = ("*.sh", "*.yml", "*.yaml", "*Dockerfile*", "*Makefile", "*go.mod", "README*")
_OSS_FUZZ_PATHS = ("oss-fuzz", "oss_fuzz", "ossfuzz", "clusterfuzzlite")


class RefusedCall(NamedTuple):
    call: Call
    #: Why `--fix` leaves it. Empty when it does not.
    why_left: str
    remedy: str
    help: str


class CallSearch:
    """One run's work, shared by both sides of the change and by the fix."""

    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        self._packages = Packages(run)
        #: The target's, by path, line and column.
        self.refusals: dict[tuple[str, int, int], RefusedCall] = {}

    def findings(self, snapshot: Snapshot, paths: Sequence[str]) -> Iterator[Finding]:
        target = self._run.target
        read = self._packages.read(snapshot, paths)
        summaries = {path: summary for path, summary in read.items() if summary.calls}
        # A file that is gone may have taken its go.mod with it, so none of its calls is ruled out.
        modules = modules_of(target, target.existing(summaries))
        sources = Sources(snapshot)
        for path, summary in summaries.items():
            for refusal in self._refusals(path, summary, modules.get(path, Module())):
                call = refusal.call
                if snapshot is target:
                    self.refusals[path, *call.place[:2]] = refusal
                identity = self._identity(snapshot, sources, path, call)
                yield _finding(path, refusal, identity)

    def _refusals(self, path: str, summary: Summary, module: Module) -> Iterator[RefusedCall]:
        strict = self._run.options.strict
        obstacle = self._obstacle(summary, module)
        for call in summary.calls:
            if not strict and _is_accepted(call, obstacle):
                continue
            if obstacle:
                remedy = advice_without_test_context(call, obstacle, summary, strict)
                yield RefusedCall(call, obstacle, *remedy)
                continue
            # `GinkgoT().Context()` registers a cleanup, which another cleanup may not do.
            if call.spec_handle and module.has_spec_context and IN_CLEANUP not in call.hazards:
                call = call._replace(has_handle=True, handle=call.spec_handle)
            why_left = self._why_left(path, call)
            yield RefusedCall(call, why_left, *advice(call, why_left, summary))

    # What makes a call the same call after a change

    def _identity(
        self, snapshot: Snapshot, sources: Sources, path: str, call: Call
    ) -> tuple[str, ...]:
        """The same function of the same package, a renamed function, or a moved package."""
        folder = folder_of(path)
        in_place = f"{call.name} in {join(folder, call.owner)}"
        if not self._run.bases:
            return (in_place,)
        # A function that is still there was not renamed, so a copy of its old body is new.
        if snapshot is not self._run.target and (folder, call.owner) in self._still_declared:
            return (in_place,)
        digest = _surroundings(sources.text(path), call)
        return in_place, f"{call.name} amid {digest}", f"{call.name} in {call.owner}"

    @cached_property
    def _still_declared(self) -> set[tuple[str, str]]:
        """The folder and name of what the changed files declare in the target."""
        sources = Sources(self._run.target)
        found: set[tuple[str, str]] = set()
        for path in self._run.files(self._run.target):
            if path.endswith(".go"):
                names = go.declared_names(sources.text(path))
                found.update((folder_of(path), name) for name in names)
        return found

    # What stands in the way of `t.Context()`

    def _obstacle(self, summary: Summary, module: Module) -> str:
        """Why the file cannot call `t.Context()` at all, or ""."""
        version = max(module.go_version, summary.go_version)
        if version < GO_WITH_CONTEXT:
            return f"Go 1.{version} gives a test no context of its own"
        if summary.has_fuzz_target and self._has_oss_fuzz_build:
            return "OSS-Fuzz builds this file with a testing package that has no Context()"
        return ""

    @cached_property
    def _has_oss_fuzz_build(self) -> bool:
        target = self._run.target
        paths = "\n".join(path for path in target.paths() if not is_foreign(path)).lower()
        if any(word in paths for word in _OSS_FUZZ_PATHS):
            return True
        found = target.search(_OSS_FUZZ_WORDS, _BUILD_FILES, any_case=True)
        return not all(map(is_foreign, found))

    def _why_left(self, path: str, call: Call) -> str:
        """Why `--fix` leaves a call, or ""."""
        if not call.has_handle:
            return "no test handle is in scope"
        if not call.handle:
            return "the test's handle is unnamed or hidden"
        reasons = [one.reason for one in call.hazards if one.reason != records.SET_UP]
        for name in call.given_to:
            if f".{name}" not in self._packages.names[folder_of(path)]:
                reasons.append(records.UNKNOWN_HELPER)
        return min(reasons, default="")


def _finding(path: str, refusal: RefusedCall, identity: tuple[str, ...]) -> Finding:
    call = refusal.call
    message = f"{call.written}() is not the test's context; {refusal.remedy}"
    rule = f"context.{call.name}"
    return Finding("ERR_EMPTY_CONTEXT", path, message, refusal.help, identity, *call.place, rule)


def _is_accepted(call: Call, obstacle: str) -> bool:
    if call.is_exempt or IN_CLEANUP in call.hazards:
        return True
    if call.is_bounded and obstacle:
        return True  # It is the best context on offer.
    # What a Ginkgo set-up node keeps for later nodes.
    reasons = {hazard.reason for hazard in call.hazards}
    return records.SET_UP in reasons and not reasons.isdisjoint(records.OUTLIVING)


def _surroundings(text: str, call: Call) -> int:
    """A digest of the code near a call. A rename or a re-wrapped line leaves it as it is."""
    (start, end), (body_start, body_end) = call.offsets, call.body
    before = text[max(body_start, start - 4 * _REACH) : start]
    after = text[end : min(body_end, end + 4 * _REACH)]
    name = call.owner.rpartition(".")[2]
    return crc32(_bare(before, name)[-_REACH:] + b"\0" + _bare(after, name)[:_REACH])


def _bare(text: str, name: str) -> bytes:
    """The text without its layout, and without the word `name`."""
    if name in text:
        text = "".join(piece for piece in re.split(r"(\w+)", text) if piece != name)
    return text.encode(errors="replace").translate(None, b" \t\n,;")
