"""After `tighten`, the real tools still pass, and fail two points higher."""

import re
import shutil
import sys

import pytest

PYTHON = {
    "shop.py": "def a(x):\n    if x:\n        return 1\n    return 2\n"
    "def b():\n    return 3\na(1)\n",
    ".coveragerc": "[run]\nbranch = true\n[report]\nfail_under = 1\n",
}
JAVASCRIPT = {
    "package.json": "{}",
    "shop.js": "exports.a = (x) => {\n  if (x) return 1;\n  return 2;\n};\nexports.b = () => 3;\n",
    "shop.test.js": "const { a } = require('./shop');\ntest('a', () => a(1) && undefined);\n",
}
THRESHOLDS = "{ lines: 1, branches: 1, functions: 1, statements: 1 }"
RUNNERS = {
    "jest": {
        "jest.config.js": f"module.exports = {{ coverageThreshold: {{ global: {THRESHOLDS} }} }};"
    },
    "vitest": {
        "vitest.config.mjs": f"export default {{ test: {{ globals: true,"
        f" coverage: {{ thresholds: {THRESHOLDS} }} }} }};",
        "shop.js": JAVASCRIPT["shop.js"].replace("exports.", "export const "),
        "shop.test.js": "import { a } from './shop';\ntest('a', () => a(1) && undefined);\n",
    },
}
GO = {
    "go.mod": "module shop\n",
    "a/a.go": "package a\n\nfunc A(x bool) int {\n\tif x {\n\t\treturn 1\n\t}\n\treturn 2\n}\n",
    "a/a_test.go": 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) { A(true) }\n',
    "b/b_test.go": (
        'package b\n\nimport (\n\t_ "shop/a"\n\t"testing"\n)\n\nfunc TestB(t *testing.T) {}\n'
    ),
    "gate.sh": "MIN_COVERAGE=1\ngo test -coverpkg=./... -coverprofile=c.out ./... || exit\n"
    "go tool cover -func=c.out | awk -v least=$MIN_COVERAGE 'END { exit $3 + 0 < least }'\n",
}


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not on PATH")


def tighten_and_run(repo, path, report, *command):
    before = repo.read(path)
    result = repo.pawl("coverage", "tighten", report)
    assert result.code == 0, result.text
    after = repo.read(path)
    assert after != before
    assert re.sub(r"\b\d\d\b", "1", after) == before
    passing = repo.run(*command)
    assert passing.code == 0, passing.text
    repo.write({path: re.sub(r"\b\d\d\b", lambda number: str(int(number[0]) + 2), after)})
    assert repo.run(*command).code != 0
    repo.write({path: before})


def test_coverage_py(repo):
    pytest.importorskip("coverage")
    coverage = (sys.executable, "-m", "coverage")
    repo.write(PYTHON)
    repo.run(*coverage, "run", "shop.py")
    for kind in ("json", "xml", "lcov"):
        repo.run(*coverage, kind, "-o", "report")
        tighten_and_run(repo, ".coveragerc", "report", *coverage, "report")


@pytest.mark.parametrize(
    ("runner", "option"), [("jest", "--coverageReporters"), ("vitest", "--coverage.reporter")]
)
def test_javascript(repo, runner, option):
    command = (need(runner), *["run"] * (runner == "vitest"), "--coverage")
    repo.write(JAVASCRIPT | RUNNERS[runner])
    reports = {
        "json-summary": "coverage-summary.json",
        "lcovonly": "lcov.info",
        "clover": "clover.xml",
        "cobertura": "cobertura-coverage.xml",
    }
    assert repo.run(*command, *(f"{option}={name}" for name in reports)).code == 0
    (repo.root / "coverage").rename(repo.root / "kept")
    for report in reports.values():
        tighten_and_run(repo, next(iter(RUNNERS[runner])), f"kept/{report}", *command)


def test_go(repo):
    need("go")
    repo.write(GO)
    assert repo.run(need("sh"), "gate.sh").code == 0
    tighten_and_run(repo, "gate.sh", "c.out", "sh", "gate.sh")
