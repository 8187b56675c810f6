"""What the nearest go.mod says about a Go file."""

import re
from collections.abc import Collection
from posixpath import join
from typing import NamedTuple

from pawl.checks.go_test_context.records import GINKGO
from pawl.git.snapshot import Snapshot
from pawl.text import go
from pawl.text.paths import folder_of, lineage

#: The first Go with `t.Context()`, as a minor version. It also stands for any later one.
GO_WITH_CONTEXT = 24
_GINKGO_WITH_CONTEXT = 23  # Ginkgo 2.23 added `GinkgoT().Context()`.


class Module(NamedTuple):
    """The defaults are for a file with no go.mod."""

    go_version: int = GO_WITH_CONTEXT
    has_ginkgo: bool = False
    has_spec_context: bool = False


def modules_of(snapshot: Snapshot, paths: Collection[str]) -> dict[str, Module]:
    """The module of each file that has one."""
    candidates = {}
    for folder in set(map(folder_of, paths)):
        candidates[folder] = [join(above, "go.mod") for above in lineage(folder)]
    modules = {}
    for go_mod in snapshot.existing(set().union(*candidates.values())):
        modules[go_mod] = _module(snapshot.text(go_mod))
    nearest = {}
    for path in paths:
        if found := [go_mod for go_mod in candidates[folder_of(path)] if go_mod in modules]:
            nearest[path] = modules[found[0]]
    return nearest


def _module(go_mod: str) -> Module:
    ginkgo = re.search(rf"{GINKGO}\s+v2\.(\d{{1,4}})", go_mod)
    has_spec_context = ginkgo is not None and int(ginkgo[1]) >= _GINKGO_WITH_CONTEXT
    return Module(go.module_version(go_mod), "/ginkgo" in go_mod, has_spec_context)
