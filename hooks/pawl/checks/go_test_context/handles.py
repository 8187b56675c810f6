"""The test handles that a piece of code can take its context from."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from pawl.checks.go_test_context.source import Declaration, Function, GoFile, word_offsets

SUITE = "suite"
_RUN_BY_SUITE = r"Test(?![a-z])|(?:Setup|TearDown)(?:Suite|Test|SubTest)$"
_SUITE_METHODS = ("T()", "Require()", "Assert()", "NoError(")
_STRUCT = r"(\w+)(?:\[[^\]\n]*\])? +struct *\{([^{}]*)"
_EMBEDDED_FIELD = r"(?:^|[\n;])\s*\*?([\w.]+)(?:\[[^\]\n]*\])?[ \t\"]*(?=$|[\n;])"


class Handle(NamedTuple):
    #: "T", "B", "F", "TB" or SUITE.
    kind: str
    #: How to write it at this place. Empty when it has no name, or another variable hides it.
    spelling: str
    function: Function


class Handles:
    """Finds the handles of one file."""

    def __init__(self, file: GoFile) -> None:
        self._file = file
        #: The kind of handle that each type is, as this file spells it.
        self.kinds: dict[str, str] = {}
        for prefix in file.prefixes["testing"]:
            self.kinds |= {f"*{prefix}{kind}": kind for kind in "TBF"}
            self.kinds[f"{prefix}TB"] = "TB"
        self._is_suite_method: dict[Declaration, bool] = {}

    def in_scope(self, declaration: Declaration, offset: int) -> list[Handle]:
        """Innermost first."""
        found: list[Handle] = []
        for function in declaration.functions_around(offset):
            for name, kind in self.parameters(declaration, function):
                if kind == "F" and found:
                    continue  # Inside a fuzz target, the methods of `f` panic.
                variable = declaration.variable(name, offset) if name not in ("", "_") else None
                if not variable or variable.function is not function:
                    found.append(Handle(kind, "", function))
                else:
                    found.append(Handle(kind, f"{name}.T()" if kind == SUITE else name, function))
        return found

    def parameters(self, declaration: Declaration, function: Function) -> list[tuple[str, str]]:
        """The name and kind of each handle that a function takes."""
        kinds = self.kinds
        found = [(one.name, kinds[one.type]) for one in function.parameters if one.type in kinds]
        receiver = declaration.receiver
        if receiver and function is declaration.functions[0] and self.is_suite_method(declaration):
            found.append((receiver.name, SUITE))
        return found

    def is_suite_method(self, method: Declaration) -> bool:
        """A suite's type is often declared in another file, but its methods give it away."""
        if method not in self._is_suite_method:
            takes_nothing = not (method.functions[0].parameters or method.functions[0].results)
            is_run_by_suite = takes_nothing and re.match(_RUN_BY_SUITE, method.name)
            self._is_suite_method[method] = bool(is_run_by_suite) or self._shows_suite(method)
        return self._is_suite_method[method]

    def _shows_suite(self, method: Declaration) -> bool:
        assert method.receiver
        name, type_name = method.receiver
        if type_name in self._suite_types:
            return True
        uses = word_offsets(name, method.code) if name else ()
        return any(method.code.startswith(_SUITE_METHODS, use + len(name) + 1) for use in uses)

    @cached_property
    def proven_suites(self) -> set[str]:
        """The types that surely have a `T()`. Other frameworks run methods named TestX too."""
        methods = [one for one in self._file.declarations if one.receiver]
        return {one.receiver.type for one in methods if one.receiver and self._shows_suite(one)}

    @cached_property
    def _suite_types(self) -> set[str]:
        return self.types_embedding([f"{prefix}Suite" for prefix in self._file.prefixes["suite"]])

    def types_embedding(self, embedded: list[str]) -> set[str]:
        """The file's struct types that embed any of these, directly or through another."""
        found: set[str] = set()
        pending = list(embedded)
        while pending:
            embedders = self._embedders.get(pending.pop(), set()) - found
            found |= embedders
            pending += embedders
        return found

    @cached_property
    def _embedders(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for declaration in self._file.declarations:
            if declaration.name:
                continue
            for name, fields in re.findall(rf"\b{_STRUCT}", declaration.code):
                for embedded in re.findall(_EMBEDDED_FIELD, fields):
                    found.setdefault(embedded, set()).add(name)
        return found
