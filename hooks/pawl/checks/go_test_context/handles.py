"""The test handles that a piece of code can take its context from."""

from __future__ import annotations

import re
from functools import cache, cached_property
from typing import NamedTuple

from pawl.checks.go_test_context.code import word_offsets
from pawl.checks.go_test_context.declaration import Declaration, Function
from pawl.checks.go_test_context.records import GINKGO
from pawl.checks.go_test_context.source import GoFile

_SUITE = "suite"
_GINKGO_NODES = r"It|Specify|DescribeTable|(?:Just)?(?:Before|After)(?:Each|All)"
_RUN_BY_SUITE = r"Test(?![a-z])|(?:Setup|TearDown)(?:Suite|Test|SubTest)$"
_SUITE_METHODS = (".T()", ".Require()", ".Assert()", ".NoError(")
_STRUCT = r"""(?x)
    \b (?P<name> \w+ ) (?: \[ [^\]\n]* \] )?            # orders[T any]
    [ ]+ struct [ ]* \{ (?P<fields> [^{}]* )
"""
_EMBEDDED_FIELD = r"""(?x)
    (?: ^ | [\n;] ) [ \t]*
    \*? (?P<type> [\w.]+ ) (?: \[ [^\]\n]* \] )?        # *suite.Suite
    [ \t"]* (?= $ | [\n;] )                             # Nothing follows but a tag.
"""
# As in `func TestOrder(t *testing.T)`.
_FIRST_PARAMETER = re.compile(r"\nfunc \w+\((t|b|tb) \*?testing\.(?:TB?|B)[,)]")


class Handle(NamedTuple):
    #: How to write it at this place. Empty when it has no name, or another variable hides it.
    spelling: str
    is_suite: bool = False


class Handles:
    """Finds the handles of one file."""

    def __init__(self, file: GoFile) -> None:
        self._file = file
        #: The kind of handle that each type is, as this file spells it.
        self.kinds: dict[str, str] = {}
        for prefix in file.prefixes["testing"]:
            self.kinds |= {f"*{prefix}{kind}": kind for kind in "TBF"}
            self.kinds[f"{prefix}TB"] = "TB"
        self._only_names: dict[Declaration, str] = {}
        self._is_suite_method: dict[Declaration, bool] = {}

    def in_scope(self, declaration: Declaration, offset: int) -> list[Handle]:
        """Innermost first."""
        if declaration not in self._only_names:
            is_plain_import = self._file.prefixes["testing"] == ["testing."]
            self._only_names[declaration] = _only_name(declaration) if is_plain_import else ""
        if self._only_names[declaration]:
            return [Handle(self._only_names[declaration])]
        found: list[Handle] = []
        for depth, function in enumerate(declaration.functions_around(offset)):
            for name, kind in self.parameters(declaration, function):
                if kind == "F" and depth:
                    continue  # The fuzz target may run any closure, and there `f.Context()` panics.
                variable = declaration.variable(name, offset) if name not in ("", "_") else None
                spelling = f"{name}.T()" if kind == _SUITE else name
                is_visible = variable and variable.function is function
                found.append(Handle(spelling if is_visible else "", kind == _SUITE))
        return found

    def parameters(self, declaration: Declaration, function: Function) -> list[tuple[str, str]]:
        """The name and kind of each handle that a function takes."""
        kinds = self.kinds
        found = [(one.name, kinds[one.type]) for one in function.parameters if one.type in kinds]
        receiver = declaration.receiver
        if receiver and function is declaration.functions[0] and self._acts_as_suite(declaration):
            found.append((receiver.name, _SUITE))
        return found

    # Ginkgo

    def is_node(self, declaration: Declaration, closure: Function) -> bool:
        """Whether Ginkgo runs the closure as part of a spec, unlike the body of a `Describe`."""
        if "ginkgo" not in self._file.imports:
            return False
        runner = self._file.member(declaration.runner_of(closure), "ginkgo")
        return re.fullmatch(_GINKGO_NODES, runner) is not None

    def of_spec(self, declaration: Declaration, offset: int) -> str:
        """`GinkgoT()`, if it can be called here."""
        imports = self._file.imports.get("ginkgo")
        if not imports or imports[0].path != GINKGO:
            return ""
        around = declaration.functions_around(offset)
        is_in_spec = any(self.is_node(declaration, function) for function in around)
        return f"{self._file.prefixes['ginkgo'][0]}GinkgoT()" if is_in_spec else ""

    # testify's suites

    def _acts_as_suite(self, method: Declaration) -> bool:
        """A suite's type is often declared in another file, but its methods give it away."""
        if method not in self._is_suite_method:
            takes_nothing = not (method.functions[0].parameters or method.functions[0].results)
            is_run_by_suite = takes_nothing and re.match(_RUN_BY_SUITE, method.name)
            self._is_suite_method[method] = bool(is_run_by_suite) or self._shows_suite(method)
        return self._is_suite_method[method]

    def is_proven_suite(self, method: Declaration) -> bool:
        """Whether the receiver surely has a `T()`. Other frameworks run methods named TestX too."""
        return method.receiver is not None and method.receiver.type in self._proven_suites

    @cached_property
    def _proven_suites(self) -> set[str]:
        declarations = self._file.declarations
        return {
            one.receiver.type for one in declarations if one.receiver and self._shows_suite(one)
        }

    def _shows_suite(self, method: Declaration) -> bool:
        assert method.receiver
        name, type_name = method.receiver
        if type_name in self._suite_types:
            return True
        uses = word_offsets(name, method.code) if name else ()
        return any(method.code.startswith(_SUITE_METHODS, use + len(name)) for use in uses)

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
            if declaration.name or not declaration.code.lstrip().startswith("type"):
                continue
            for name, fields in re.findall(_STRUCT, declaration.code):
                for embedded in re.findall(_EMBEDDED_FIELD, fields):
                    found.setdefault(embedded, set()).add(name)
        return found


def _only_name(declaration: Declaration) -> str:
    """The name of every handle in the function, if they share one and nothing else has it.

    That is so for nine functions in ten, and spares reading their scopes.
    """
    first = _FIRST_PARAMETER.match(declaration.code)
    if not first:
        return ""
    name = first[1]
    if any(pattern.search(declaration.code) for pattern in _rivals_of(name)):
        return ""
    return name


@cache
def _rivals_of(name: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for a handle with another name, and for another variable with this name."""
    other_handle = rf"""
        testing\.
        (?<! [( ]{name}[ ]\*testing\. ) (?<! [( ]{name}[ ]testing\. )
        (?: TB? | B | F ) \b
    """
    other_variable = rf"""
        {name} (?= [ ,:=] ) (?<! [\w.]{name} )
        (?! [ ] \*? testing\. (?: TB? | B ) [,)] )      # Not a subtest's own handle.
        (?: [ ]* , [ ]* \w+ ){{0,9}}
        (?: [ ]* :?= | [ ]+ [\w*\[(] )                  # t, ok :=  or  t time.Time
    """
    return re.compile(other_handle, re.VERBOSE), re.compile(other_variable, re.VERBOSE)
