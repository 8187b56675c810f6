"""Follows a context to the callbacks that run when a test's own context is not live."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from tree_sitter import Node

from pawl.checks.go_test_context.call import CLOSURE, CONTEXT, FUNCTION
from pawl.checks.go_test_context.code import Code, Variable, callee_name, receiver_of
from pawl.checks.go_test_context.handles import is_on_handle
from pawl.checks.go_test_context.scopes import is_niladic
from pawl.checks.go_test_context.values import context_variable
from pawl.text.syntax import field_text, items

#: A variable that leads to the context, and what it holds.
Carrier = tuple[Variable, str]
_GINKGO_NODES = (
    "DeferCleanup",
    "BeforeSuite",
    "AfterSuite",
    "SynchronizedBeforeSuite",
    "SynchronizedAfterSuite",
    "ReportBeforeSuite",
    "ReportAfterSuite",
)


class Cleanups:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._has_callbacks = b"Cleanup" in code.source or "ginkgo" in code.imports
        self._traced: dict[tuple[Carrier, ...], tuple[bool, list[tuple[str, str]]]] = {}

    def trace(self, call: Node) -> tuple[bool, list[tuple[str, str]]]:
        """Whether a callback here gets the context, and the names by which one elsewhere could."""
        if self._has_callbacks and self._is_in_callback(call, CONTEXT):
            return True, []
        carriers = tuple(self._carriers(call, CONTEXT))
        if carriers not in self._traced:
            self._traced[carriers] = self.follow(carriers)
        return self._traced[carriers]

    def follow(self, carriers: Iterable[Carrier]) -> tuple[bool, list[tuple[str, str]]]:
        pending = list(carriers)
        seen = set(pending)
        if self._has_callbacks:
            for variable, holds in pending:
                for use in self._code.references(variable):
                    if self._is_in_callback(use, holds):
                        return True, []
                    further = set() if holds == FUNCTION else {*self._carriers(use, holds)} - seen
                    seen |= further
                    pending += further
        return False, sorted((name, holds) for name, holds in seen if isinstance(name, str))

    def _carriers(self, use: Node, holds: str) -> Iterator[Carrier]:
        code = self._code
        target = context_variable(code, use) if holds == CONTEXT else None
        if target and (variable := code.variable(target)):
            yield variable, CONTEXT
        for around in code.ancestors(use):
            if around.type == "func_literal":
                closures = filter(None, map(code.variable, code.assigned_to(around)))
                yield from ((closure, CLOSURE) for closure in closures)
            elif around.type in ("function_declaration", "method_declaration") and (
                "ginkgo" in code.imports or is_niladic(around)
            ):
                dot = "." if around.type == "method_declaration" else ""
                yield dot + field_text(around, "name"), FUNCTION

    def _is_in_callback(self, use: Node, holds: str) -> bool:
        """A declared function counts only as the callback itself, since tests may call it too."""
        above = self._code.ancestors(use)
        chain = [use, *(above[:2] if holds == FUNCTION else above)]
        return any(
            self._registers(call, arguments, by_name=holds != CONTEXT and arguments == above[0])
            for arguments, call in pairwise(chain)
            if arguments.type == "argument_list"
        )

    def _registers(self, call: Node, arguments: Node, by_name: bool) -> bool:
        if self._code.called(call, "ginkgo") in _GINKGO_NODES:
            return True
        if callee_name(call) != "Cleanup" or not receiver_of(call) or len(items(arguments)) != 1:
            return False
        [callback] = items(arguments)
        if callback.type == "func_literal":
            return is_niladic(callback)
        # Only a handle's Cleanup is known to take a callback; `txn.Cleanup(ctx)` does not.
        return by_name or is_on_handle(self._code, call)
