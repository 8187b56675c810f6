"""What to write in place of an empty context. All of it compiles on the file's own Go."""

from __future__ import annotations

from pawl.checks.go_test_context.call import Call
from pawl.checks.go_test_context.versions import WITH_TEST_CONTEXT

_WAIVER = "To keep it, add `// pawl: allow go-test-context (reason)`."


def advice(call: Call, version: int, strict: bool) -> tuple[str, str]:
    """The message and the help."""
    brief, full = _remedy(call, version, strict)
    return f"{call.written}() is never cancelled; {brief}", f"{full} {_WAIVER}"


def _remedy(call: Call, version: int, strict: bool) -> tuple[str, str]:
    package = call.written.removesuffix(call.name)
    if call.in_ginkgo_file and not call.has_handle and not call.in_cleanup:
        return (
            "use the spec's context",
            "Give the Ginkgo node a context, as in `func(ctx SpecContext)`, and pass that one in.",
        )
    if version < WITH_TEST_CONTEXT:
        if strict:
            return (
                "pass a context in",
                f"Go 1.{version} gives a test no context of its own, and `strict` accepts no"
                " derived one. Pass a context in, or raise the go line in go.mod to 1.24.",
            )
        return (
            "derive a context that the test cancels",
            f"Go 1.{version} gives a test no context of its own. In the test, write `ctx, cancel :="
            f" {package}WithCancel({package}Background())`, then `defer cancel()`, and use ctx.",
        )
    if call.handle:
        own = f"{call.handle}.Context()"
        detached = f"{package}WithoutCancel({own})"
        return (
            f"use {detached if call.in_cleanup else own}",
            f"{own} ends with the test, so cleanup code needs {detached}.",
        )
    if call.has_handle:
        return (
            "give the test's handle a name, and use its Context()",
            "The handle is unnamed here, or another variable hides it."
            " Give it a name of its own, such as t, and use t.Context().",
        )
    return (
        "pass the test's context in",
        "No test handle is in scope. Pass one in, or take a context.Context parameter"
        " and have each test pass its t.Context().",
    )
