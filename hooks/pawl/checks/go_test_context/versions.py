"""Which Go a file is built with. A version is its minor number: 24 for Go 1.24."""

from __future__ import annotations

import re
from collections.abc import Collection

from pawl.git.snapshot import Snapshot
from pawl.text.paths import folder_of, lineage

#: The first with `t.Context()`. No later one changes a verdict, so it also stands for "current".
WITH_TEST_CONTEXT = 24
_WITHOUT_GO_LINE = 16


def module_versions(snapshot: Snapshot, paths: Collection[str]) -> dict[str, int]:
    """The version in each file's nearest go.mod."""
    above = {path: _go_mods_above(path) for path in paths}
    present = snapshot.existing({go_mod for go_mods in above.values() for go_mod in go_mods})
    declared = {go_mod: _declared(snapshot.text(go_mod)) for go_mod in present}
    return {
        path: next((declared[one] for one in go_mods if one in declared), WITH_TEST_CONTEXT)
        for path, go_mods in above.items()
    }


def _go_mods_above(path: str) -> list[str]:
    return [f"{folder}/go.mod".lstrip("/") for folder in lineage(folder_of(path))]


def _declared(go_mod: str) -> int:
    line = re.search(r"(?m)^[ \t]*go[ \t]+1\.(\d{1,4})", go_mod)
    return int(line[1]) if line else _WITHOUT_GO_LINE


def constraint_version(preamble: str) -> int:
    """The lowest version that the `//go:build` line admits, or 0."""
    line = re.search(r"(?m)^[ \t]*//go:build[ \t](.*)", preamble)
    # For each open bracket: whether it is negated, and the version that each `||` branch needs.
    groups = [(False, [0])]
    for negation, term in re.findall(r"(!?)\s*([\w.]+|[()]|\|\|)", line[1] if line else ""):
        needed = 0
        if term == "(":
            groups.append((bool(negation), [0]))
        elif term == "||":
            groups[-1][1].append(0)
        elif term == ")" and len(groups) > 1:
            negated, branches = groups.pop()
            needed = 0 if negated else min(branches)
        elif not negation and (tag := re.fullmatch(r"go1\.(\d{1,4})", term)):
            needed = int(tag[1])
        branches = groups[-1][1]
        branches[-1] = max(branches[-1], needed)
    return min(groups[0][1])
