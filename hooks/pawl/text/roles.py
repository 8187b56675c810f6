"""The table of path roles: what a file's path says about whose it is and what it is for.

Every check asks here, so that they agree. Names match in any letter case.
"""

from __future__ import annotations

import re
from functools import lru_cache

from pawl.text.globs import Globs
from pawl.text.paths import folder_of, name_of

VENDORED = "vendored"  # A copy of someone else's code.
FIXTURE = "fixture"  # Data that tests read, even when it looks like code or documents.
TEST = "test"
SAMPLE = "sample"  # Shows users how to do something, and is not shipped.
DOCS = "docs"
GENERATED = "generated"
ARCHIVED = "archived"  # Kept for the record, and no longer maintained.

# A folder gives its role to everything inside it. Its name is compared without its "-", "_"
# and leading ".", so `third_party`, `ThirdParty` and `third-party` are one.
_FOLDERS = {
    VENDORED: "vendor vendored nodemodules thirdparty 3rdparty sitepackages bowercomponents",
    FIXTURE: "testdata testfiles testcases fixture fixtures golden goldens",
    TEST: "test tests e2e",
    SAMPLE: "example examples sample samples demo demos",
    DOCS: "doc docs docssrc",
    GENERATED: "dist",
    ARCHIVED: "archive archives archived versioneddocs",
}
_ROLE_OF_FOLDER = {name: role for role, names in _FOLDERS.items() for name in names.split()}
# Without their dot or underscores, these are ordinary names for a project's own packages.
_EXACT_FOLDERS = {"__snapshots__": FIXTURE, "__mocks__": FIXTURE, ".yarn": VENDORED}
# Under a source folder these name packages, as in Java's `src/main/java/com/example/demo`.
_SOURCE_FOLDERS = ("src", "lib", "internal", "pkg", "cmd", "app")
_PACKAGE_NAMES = ("example", "sample", "demo", "doc", "archive")
_FIXTURE_SUFFIXES = ("-fixture", "-fixtures", "_fixture", "_fixtures")
_DATA_FOLDERS_IN_TESTS = ("data", "resources", "snapshots")

_TEST_FILE = (
    r"_test\.(?:go|py|rb|cc|cpp|dart|exs)$|_spec\.rb$|^test_.*\.py$|^conftest\.py$|^tests\.rs$"
    r"|\.(?:test|spec)\.|(?-i:Tests?)\.(?:java|kt|php|cs|swift)$"
)
_GENERATED_FILE = r"\.min\.(?:js|css)$|\.pb\.go$|_pb2(?:_grpc)?\.pyi?$|-lock\.(?:json|yaml)$"

TASK_GLOBS = Globs(
    (
        "tasks/**/*.{md,txt}",
        "**/{task,tasks}.md",
        "**/*.task.md",
        "docs/{tasks,plans,superpowers/plans,stories}/**/*.md",
        "specs/*/plan.md",
        "backlog/tasks/**/*.md",
        ".taskmaster/tasks/*.{md,txt}",
        "**/.cursor/plans/**/*.md",
        "_bmad-output/implementation-artifacts/**/*.md",
    ),
    any_case=True,
)


@lru_cache(maxsize=4096)
def folder_roles(folder: str) -> frozenset[str]:
    """The roles that a folder, or any above it, gives to its files."""
    roles = set()
    is_in_source = False
    for name in folder.lower().split("/"):
        if is_in_source and name in _PACKAGE_NAMES:
            continue
        is_in_source = is_in_source or name in _SOURCE_FOLDERS
        bare_name = name.lstrip(".").replace("-", "").replace("_", "")
        role = _EXACT_FOLDERS.get(name) or _ROLE_OF_FOLDER.get(bare_name)
        if name.endswith(_FIXTURE_SUFFIXES) or (TEST in roles and name in _DATA_FOLDERS_IN_TESTS):
            role = FIXTURE
        if role:
            roles.add(role)
    return frozenset(roles)


def has_role(path: str, *roles: str) -> bool:
    """Whether the file has any of the roles, by its folder or by its own name."""
    if not folder_roles(folder_of(path)).isdisjoint(roles):
        return True
    if FIXTURE in roles and path.lower().endswith((".snap", ".golden")):
        return True
    if TEST in roles and re.search(_TEST_FILE, name_of(path), re.IGNORECASE):
        return True
    return GENERATED in roles and bool(re.search(_GENERATED_FILE, path, re.IGNORECASE))


def is_foreign(path: str) -> bool:
    """Whether the file is vendored or a fixture. By default, no check refuses anything in it."""
    return has_role(path, VENDORED, FIXTURE)


def is_task_file(path: str) -> bool:
    """Whether the path is among the default task files. The first test spares most the pattern."""
    return path.lower().endswith((".md", ".txt")) and TASK_GLOBS(path)
