"""The table of tools. Each module describes some as data, in the terms that `tool` defines."""

from pawl.checks.coverage_ratchet.tools import (
    codecov,
    go,
    javascript,
    jvm,
    others,
    python,
    ruby,
)

TOOLS = {
    tool.name: tool
    for tool in (
        python.COVERAGE_PY,
        python.DIFF_COVER,
        javascript.JEST,
        javascript.VITEST,
        javascript.NYC,
        javascript.C8,
        javascript.BUN,
        codecov.CODECOV,
        go.GO_TEST_COVERAGE,
        go.OCTOCOV,
        jvm.JACOCO,
        jvm.KOVER,
        ruby.SIMPLECOV,
        others.TARPAULIN,
        others.LLVM_COV,
        others.COVERLET,
        others.GCOVR,
        others.PEST,
        others.INFECTION,
    )
}
#: The tools between which a floor may move.
FAMILIES = [
    [tool for tool in TOOLS.values() if tool.family_name == family]
    for family in dict.fromkeys(tool.family_name for tool in TOOLS.values())
]
SOURCE_ENDINGS = tuple({ending for tool in TOOLS.values() for ending in tool.endings})
