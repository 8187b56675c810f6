"""What to write in place of an empty context. All of it compiles, and none of it breaks a test."""

from __future__ import annotations

from pawl.checks.go_test_context import records
from pawl.checks.go_test_context.records import IN_CLEANUP, OUTLIVING, Call, Summary

_IN_A_SPEC = (
    "use the spec's context",
    "Give the Ginkgo node that uses it a context, as in `func(ctx SpecContext)`."
    " That context ends with its node, so do not keep it for another.",
)
_NO_HANDLE = (
    "No test handle is in scope. Pass one in, or take a context.Context parameter"
    " and have each test pass its t.Context()."
)
_UNNAMED = (
    "give the test's handle a name, and use its Context()",
    "The handle is unnamed here, or another variable hides it."
    " Give it a name of its own, such as t, and use t.Context().",
)
_BY_REASON = {
    records.COMPARED: "use {own}, here and in whatever must equal it",
    records.SYNCTEST: "use the Context() of the bubble's own handle",
    records.FAKE_HANDLE: "pass the test's context in",
    records.UNKNOWN_SUITE: "use {own}, if the receiver is a testify suite",
}


def advice(call: Call, why_left: str, file: Summary) -> tuple[str, str]:
    """The end of the message, and the help, for a file that can call `t.Context()`."""
    if not call.has_handle:
        if file.uses_ginkgo and IN_CLEANUP not in call.hazards:
            return _IN_A_SPEC
        if any(hazard.reason in OUTLIVING for hazard in call.hazards):
            return "pass the test's context in, unless it must outlive the test", _NO_HANDLE
        return "pass the test's context in", _NO_HANDLE
    if not call.handle:
        return _UNNAMED
    own = f"{call.handle}.Context()"
    detached = f"{call.package}WithoutCancel({own})"
    help = f"{own} ends with the test, so cleanup code needs {detached}."
    if IN_CLEANUP in call.hazards:
        return f"use {detached}", help
    if why_left in OUTLIVING:
        return f"use {own}, or {detached} if it must outlive the test", help
    if why_left in _BY_REASON:
        return _BY_REASON[why_left].format(own=own), help
    return f"use {own}", help


def advice_without_test_context(
    call: Call, obstacle: str, file: Summary, strict: bool
) -> tuple[str, str]:
    """The same for a file that cannot, where `obstacle` says why."""
    if file.uses_ginkgo and not call.has_handle:
        return _IN_A_SPEC
    if strict:
        return "pass a context in", f"{obstacle}, and `strict` accepts no derived one."
    derived = f"{call.package}WithCancel({call.package}Background())"
    # `defer` would cancel it as a helper returns. OSS-Fuzz's handles may have no Cleanup.
    has_cleanup = call.handle and not file.has_fuzz_target
    cancelling = f"{call.handle}.Cleanup(cancel)" if has_cleanup else "defer cancel()"
    return (
        "derive a context that the test cancels",
        f"{obstacle}. In the test, write `ctx, cancel := {derived}`, then `{cancelling}`,"
        " and use ctx.",
    )
