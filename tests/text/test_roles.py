import pytest

from pawl.text import roles


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("a/Third-Party/b/c.go", roles.VENDORED),
        ("web/node_modules/a/tasks.md", roles.VENDORED),
        ("pkg/testdata/a.go", roles.FIXTURE),
        ("tests/data/a.md", roles.FIXTURE),
        ("e2e-fixtures/a.md", roles.FIXTURE),
        ("src/a.test.ts.snap", roles.FIXTURE),
        ("src/a_test.go", roles.TEST),
        ("src/CartTest.java", roles.TEST),
        ("example/main.go", roles.SAMPLE),
        ("src/examples/a.py", roles.SAMPLE),
        ("tasks/_archive/a.md", roles.ARCHIVED),
        ("web/app.min.js", roles.GENERATED),
        (".yarn/releases/yarn-4.1.0.cjs", roles.VENDORED),
        ("pnpm-lock.yaml", roles.GENERATED),
    ],
)
def test_a_path_has_its_role(path, role):
    assert roles.has_role(path, role)


@pytest.mark.parametrize(
    "path",
    [
        "src/main/java/com/example/demo/App.java",
        "internal/archive/zip.go",
        "src/Latest.java",
        "data/a.md",
        "pkg/snapshots/a.go",
        "vendor.go",
    ],
)
def test_a_projects_own_source_has_none(path):
    every_role = (roles.VENDORED, roles.FIXTURE, roles.TEST, roles.SAMPLE, roles.ARCHIVED)
    assert not roles.has_role(path, *every_role)
