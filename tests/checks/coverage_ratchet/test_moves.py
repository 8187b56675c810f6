"""Floors that follow their code, or leave with it."""

from checks.coverage_ratchet.cases import CODECOV, JEST, PYPROJECT, Cases

cases = Cases()

OLD = {"old/jest.config.js": JEST, "old/a.js": "a\nb\n", "keep.js": ""}
GONE = {"old/jest.config.js": None, "old/a.js": None}
cases.add(
    "renamed and lowered",
    OLD,
    GONE | {"new/jest.config.js": JEST.replace("90", "8"), "new/a.js": "a\nb\n"},
    "LOWERED new/jest.config.js:3 90 8",
)
cases.add(
    "renamed without its floor",
    OLD,
    GONE | {"new/a.js": "a\nb\n"},
    "REMOVED old/jest.config.js:1 90",
)
cases.add(
    "replaced by other code",
    OLD,
    GONE | {"new/jest.config.js": JEST.replace("90", "8"), "new/a.js": "z\n"},
)
cases.add("code left, notes stay", OLD | {"old/README.md": ""}, GONE)
cases.add(
    "floor left, code stays", OLD, {"old/jest.config.js": None}, "REMOVED old/jest.config.js:1 90"
)
cases.add("hoisted", OLD, {"old/jest.config.js": None, "jest.config.js": JEST})
cases.add(
    "moved down",
    {"jest.config.js": JEST, "a.js": "a\n", "k.js": ""},
    {"jest.config.js": None, "a.js": None, "web/jest.config.js": JEST, "web/a.js": "a\n"},
)
cases.add(
    "new package pays nothing",
    {"jest.config.js": JEST, "a.js": "a\n"},
    {"jest.config.js": None, "p/jest.config.js": JEST, "p/b.js": "b\n"},
    "REMOVED jest.config.js:1 90",
)
cases.add(
    "other family pays nothing",
    PYPROJECT,
    {"pyproject.toml": "", "codecov.yml": CODECOV.replace("80", "99")},
    "REMOVED pyproject.toml:1 90",
)

test_case = cases.as_test()
