"""Judges each call by what only the rest of the repository can tell, and words the advice."""

from __future__ import annotations

import re
from binascii import crc32
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from posixpath import join
from typing import TYPE_CHECKING

from pawl.checks.go_test_context import records
from pawl.checks.go_test_context.package import Packages
from pawl.checks.go_test_context.records import Call, Hazard, Summary
from pawl.core.check import Finding
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot, Sources
from pawl.text import go
from pawl.text.paths import folder_of, lineage
from pawl.text.roles import is_foreign

if TYPE_CHECKING:
    from pawl.checks.go_test_context import Options

#: The first Go with `t.Context()`, as a minor version. It also stands for any later one.
WITH_TEST_CONTEXT = 24
_REACH = 160  # Characters on each side of a call, less layout: about five lines.
_IN_CLEANUP = Hazard(records.CLEANUP, is_direct=True)
_OUTLIVING = (
    records.CLEANUP,
    records.STORED,
    records.GOROUTINE,
    records.UNKNOWN_HELPER,
    records.EXPORTED,
)
_OSS_FUZZ_WORDS = ("oss-fuzz", "clusterfuzzlite", "compile_native_go_fuzzer", "go-118-fuzz-build")
_BUILD_FILES = (
    "*.sh",
    "*.bash",
    "*.yml",
    "*.yaml",
    "*Dockerfile*",
    "*Makefile",
    "*go.mod",
    "README*",
)
_OSS_FUZZ_PATHS = ("oss-fuzz", "oss_fuzz", "ossfuzz", "clusterfuzzlite")


class Search:
    """One run's work, shared by both sides of the change and by the fix."""

    def __init__(self, run: Run[Options]) -> None:
        self._run = run
        self._packages = Packages(run)
        #: The target's calls by path, line and column, each with why `--fix` leaves it, or "".
        self.refused: dict[tuple[str, int, int], tuple[Call, str]] = {}

    def findings(self, snapshot: Snapshot, paths: Sequence[str]) -> Iterator[Finding]:
        run = self._run
        summaries = self._packages.read(snapshot, paths)
        # A file that is gone may have taken its go.mod with it, so none of its calls is ruled out.
        versions = _module_versions(run.target, run.target.existing(summaries))
        sources = Sources(snapshot)
        for path, summary in summaries.items():
            folder = folder_of(path)
            version = max(versions.get(path, WITH_TEST_CONTEXT), summary.go_version)
            obstacle = self._obstacle(summary, version)
            for call in summary.calls:
                if not run.options.strict and _is_accepted(call, obstacle):
                    continue
                note = obstacle or self._why_left(folder, call)
                if snapshot is run.target:
                    self.refused[path, *call.place[:2]] = (call, note)
                brief, help = _advice(call, summary, obstacle, note, run.options.strict)
                message = f"{call.written}() is not the test's context; {brief}"
                identity = self._identity(snapshot, sources, path, call)
                rule = f"context.{call.name}"
                yield Finding("ERR_EMPTY_CONTEXT", path, message, help, identity, *call.place, rule)

    # What makes a call the same call after a change

    def _identity(
        self, snapshot: Snapshot, sources: Sources, path: str, call: Call
    ) -> tuple[str, ...]:
        """The same function of the same package, a renamed function, or a moved package."""
        folder = folder_of(path)
        in_place = (
            f"{call.name} in {folder}/{call.owner}" if folder else f"{call.name} in {call.owner}"
        )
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
        found = set()
        for path in self._run.files(self._run.target):
            if path.endswith(".go"):
                names = go.declared_names(sources.text(path))
                found.update((folder_of(path), name) for name in names)
        return found

    # What stands in the way of `t.Context()`

    def _obstacle(self, summary: Summary, version: int) -> str:
        """Why the file cannot call `t.Context()` at all, or ""."""
        if version < WITH_TEST_CONTEXT:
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

    def _why_left(self, folder: str, call: Call) -> str:
        if not call.has_handle:
            return "no test handle is in scope"
        if not call.handle:
            return "the test's handle is unnamed or hidden"
        if call.hazards:
            reasons = {hazard.reason for hazard in call.hazards} - {records.SET_UP}
            if reasons:
                return min(reasons)
        names = self._packages.names[folder]
        if any(f".{name}" not in names for name in call.given_to):
            return records.UNKNOWN_HELPER
        return ""


def _is_accepted(call: Call, obstacle: str) -> bool:
    if call.is_exempt or _IN_CLEANUP in call.hazards:
        return True
    if call.is_bounded and obstacle:
        return True  # It is the best context on offer.
    reasons = {hazard.reason for hazard in call.hazards}
    return records.SET_UP in reasons and not reasons.isdisjoint(_OUTLIVING)


def _advice(
    call: Call, summary: Summary, obstacle: str, note: str, strict: bool
) -> tuple[str, str]:
    """The end of the message, and the help. All of it compiles on the file's own Go."""
    package = call.written[: call.written.rfind(".") + 1]
    if summary.uses_ginkgo and not call.has_handle and _IN_CLEANUP not in call.hazards:
        return (
            "use the spec's context",
            "Give the Ginkgo node that uses it a context, as in `func(ctx SpecContext)`."
            " That context ends with its node, so do not keep it for another.",
        )
    if obstacle and strict:
        return "pass a context in", f"{obstacle}, and `strict` accepts no derived one."
    if obstacle:
        return (
            "derive a context that the test cancels",
            f"{obstacle}. In the test, write `ctx, cancel :="
            f" {package}WithCancel({package}Background())`, then `defer cancel()`, and use ctx.",
        )
    if not call.has_handle:
        return (
            "pass the test's context in",
            "No test handle is in scope. Pass one in, or take a context.Context parameter"
            " and have each test pass its t.Context().",
        )
    if not call.handle:
        return (
            "give the test's handle a name, and use its Context()",
            "The handle is unnamed here, or another variable hides it."
            " Give it a name of its own, such as t, and use t.Context().",
        )
    own = f"{call.handle}.Context()"
    detached = f"{package}WithoutCancel({own})"
    help = f"{own} ends with the test, so cleanup code needs {detached}."
    if _IN_CLEANUP in call.hazards:
        return f"use {detached}", help
    if note in _OUTLIVING:
        return f"use {own}, or {detached} if it must outlive the test", help
    return f"use {own}", help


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


def _module_versions(snapshot: Snapshot, paths: Collection[str]) -> dict[str, int]:
    """The Go version in each file's nearest go.mod."""
    go_mods = {}
    for folder in set(map(folder_of, paths)):
        go_mods[folder] = [join(above, "go.mod") for above in lineage(folder)]
    present = snapshot.existing({go_mod for above in go_mods.values() for go_mod in above})
    declared = {go_mod: go.module_version(snapshot.text(go_mod)) for go_mod in present}
    versions = {}
    for path in paths:
        found = [declared[go_mod] for go_mod in go_mods[folder_of(path)] if go_mod in declared]
        versions[path] = found[0] if found else WITH_TEST_CONTEXT
    return versions
