"""Follows a context from step to step, to learn whether anything could miss the empty one."""

from __future__ import annotations

from collections import defaultdict

from pawl.checks.go_test_context.escapes import COMPARED, OUTLIVES, Step, Value, steps
from pawl.checks.go_test_context.package import Package


class Flow:
    """Where the contexts of one package go. Its tests share what is known of their callees."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._sources = defaultdict[Step, list[Value]](list)
        self._followed: set[Value] = set()
        self._leading_to: dict[str, set[Value]] = {OUTLIVES: set(), COMPARED: set()}

    def fates(self, context: Value) -> set[str]:
        """Which of OUTLIVES and COMPARED may become of a context."""
        pending = [context]
        while pending:
            value = pending.pop()
            for step in steps(self._package, value):
                self._link(value, step)
                if isinstance(step, Value) and step not in self._followed:
                    self._followed.add(step)
                    pending.append(step)
        return {fate for fate, values in self._leading_to.items() if context in values}

    def _link(self, value: Value, step: Step) -> None:
        """The fates of a step pass back to the value, and to all that leads to that."""
        self._sources[step].append(value)
        for fate, known in self._leading_to.items():
            pending = [value] if step == fate or step in known else []
            while pending:
                if (source := pending.pop()) not in known:
                    known.add(source)
                    pending += self._sources[source]
