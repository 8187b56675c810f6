"""`pawl coverage show` and `tighten`, on small reports."""

import json

import pytest

from checks.coverage_ratchet.cases import CI, CODECOV, JEST, PYPROJECT, steps

SUMMARY = json.dumps(
    {
        "total": {
            "lines": {"covered": 26, "total": 30},
            "branches": {"covered": 3, "total": 4},
            "functions": {"covered": 2, "total": 2},
            "statements": {"covered": 0, "total": 0, "pct": "Unknown"},
        }
    }
)
REPORTS = {
    "python": '{"totals": {"percent_covered": 86.7}, "files": {"a.py": {}}}',
    "cobertura": '<coverage lines-covered="9" lines-valid="10" branches-covered="1"'
    ' branches-valid="4"><class filename="a.py"/></coverage>',
    "lcov": "SF:a.rs\nDA:1,1\nDA:2,0\nDA:3,0\nLH:1\nLF:3\nend_of_record\n"
    "SF:a.rs\nDA:1,0\nDA:2,5\nDA:3,0\nLH:1\nLF:3\nend_of_record\n",
    "go": "mode: set\nm/a.go:1.1,2.2 2 0\nm/b.go:1.1,2.2 1 0\nm/a.go:1.1,2.2 2 1\n",
    "istanbul": SUMMARY,
    "jacoco": '<!DOCTYPE report PUBLIC "-//JACOCO//DTD" "report.dtd"><report><package>'
    '<counter type="LINE" missed="9" covered="0"/></package>'
    '<counter type="LINE" missed="1" covered="7"/></report>',
    "clover": '<coverage><project><file name="a.php">'
    '<metrics statements="1" coveredstatements="1"/>'
    '</file><metrics statements="100" coveredstatements="29"/></project></coverage>',
}
RC = "[report]\r\n# caf\udce9 50\r\nfail_under = @\r\n"
GRADLE = "violationRules { rule { limit { counter = 'LINE'; minimum = @ } } }\n"
GO = "threshold:\n  file: 1\n  total: @\n"
MATRIX = steps("run: go test -cover; [ $total -ge ${{ matrix.min }} ]")
MATRIX += "    strategy:\n      matrix:\n        include:\n          - min: @\n"


def jest(thresholds):
    return JEST.replace("lines: 90", thresholds)


def saved(text, number):
    return text.replace("@", number).encode(errors="surrogateescape")


@pytest.mark.parametrize(
    ("report", "path", "text", "before", "after"),
    [
        ("python", ".coveragerc", RC, "0", "86"),
        ("python", ".coveragerc", RC, "86.5", "86.5"),
        ("python", "Makefile", "N = @\nt:\n\tpytest --cov --cov-fail-under=$(N)\n", "50", "86"),
        (
            "python",
            "t.sh",
            "pytest --cov --cov-fail-under=0 a\ncoverage report --fail-under=@",
            "5",
            "86",
        ),
        ("python", "t.sh", "pytest --cov-fail-under=@ a\npytest --cov-fail-under=6 b", "5", "5"),
        ("cobertura", "pyproject.toml", "[tool.coverage.report]\nfail_under = '@'\n", "5", "70"),
        ("lcov", "tarpaulin.toml", "[a]\nfail-under = @\n", "5", "66"),
        ("go", ".testcoverage.yml", GO, "5", "66"),
        ("go", ".testcoverage.yml", f"{GO}exclude:\n  paths: [b\\.go$]\n", "5", "99"),
        ("go", ".octocov.yml", "coverage:\n  acceptable: current >= @% && diff >= 0\n", "5", "66"),
        ("go", ".coverage-threshold", "@\n", "5.5", "66"),
        ("go", "t.sh", "MIN_COVERAGE=@\ngo test -cover\n", "0.5", "0.66"),
        ("go", "t.sh", "MIN_COVERAGE=@\ngo test -cover ./... | awk -f low.awk\n", "5", "5"),
        ("go", "t.sh", "MIN_COVERAGE=@\ngo tool cover -func=c | awk '/total/'\n", "5", "66"),
        ("go", CI, MATRIX, "5", "5"),
        ("istanbul", "jest.config.js", jest("lines: @, statements: 1"), "5", "86"),
        ("istanbul", "jest.config.js", jest("lines: @"), "-9", "-4"),
        ("istanbul", "jest.config.js", jest("functions: @"), "-9", "100"),
        ("istanbul", "jest.config.js", "const N = @;" + jest("lines: N, branches: N"), "5", "74"),
        ("istanbul", "jest.config.js", jest("lines: @ }, './a': { lines: 1"), "5", "5"),
        ("istanbul", ".nycrc", '{"check-coverage": true, "per-file": true, "lines": @}', "5", "5"),
        ("jacoco", "build.gradle", GRADLE, "0.5", "0.87"),
        ("jacoco", "build.gradle", GRADLE.replace("@", "'@%'"), "50", "87"),
        (
            "jacoco",
            "build.gradle",
            GRADLE.replace("limit", "element = 'CLASS'; limit"),
            "0.5",
            "0.5",
        ),
        ("jacoco", "build.gradle.kts", "kover { verify { rule { minBound(@) } } }\n", "5", "87"),
        ("clover", "composer.json", '{"scripts": {"t": "pest --coverage --min=@"}}', "5", "28"),
        ("clover", "composer.json", '{"scripts": {"t": "pest --coverage --exactly=@"}}', "5", "5"),
    ],
    ids=lambda value: value[:20],
)
def test_only_the_number_changes(repo, report, path, text, before, after):
    repo.write({path: saved(text, before), "report": REPORTS[report], "codecov.yml": CODECOV})
    for _ in range(2):
        result = repo.pawl("coverage", "tighten", "report")
        assert result.code == 0, result.text
        assert (repo.root / path).read_bytes() == saved(text, after)
    assert repo.read("codecov.yml") == CODECOV


def test_margin_and_dry_run(repo):
    repo.write({"t.sh": "pest --coverage --min=1", "r": REPORTS["clover"]})
    out = repo.pawl("coverage", "tighten", "r", "--margin", "5", "--dry-run").out
    assert out == "t.sh:1: Pest lines floor would rise from 1 to 24 (measured 29.00%)\n"
    assert repo.read("t.sh").endswith("=1")
    repo.pawl("coverage", "tighten", "r", "--margin", "0")
    assert repo.read("t.sh").endswith("=28")  # In floating point, 29 of 100 is below 29.
    assert repo.pawl("coverage", "tighten", "r", "--margin", "-1").code == 2


def test_a_report_raises_its_own_package(repo):
    low = {f"{name}jest.config.js": jest("lines: 1") for name in ("", "a/", "b/")}
    code = {"c/package.json": "{}", "c/c.js": "", "a/a.js": ""}
    repo.write(low | code | {"a/coverage/s.json": SUMMARY, "c/s.json": SUMMARY})
    assert repo.pawl("coverage", "tighten", "a/coverage/s.json").code == 0
    assert repo.pawl("coverage", "tighten", "c/s.json").code == 2
    assert [path for path in low if repo.read(path) != low[path]] == ["a/jest.config.js"]


@pytest.mark.parametrize(
    "report",
    [
        *(text[:-7] for text in REPORTS.values()),
        "",
        "{}",
        '{"totals": []}',
        '{"total": {"lines": {"covered": 5, "total": 1}}}',
        "<testsuite/>",
        '<!DOCTYPE a [<!ENTITY b "c">]><coverage lines-covered="1" lines-valid="1"/>',
        "mode: set\n",
        REPORTS["go"],
        json.dumps({"totals": {"percent_covered": 9}, "files": {f"{n}.py": {} for n in "vwxyz"}}),
        '{"totals": {"percent_covered": 100, "covered_lines": 0, "num_statements": 0}}',
    ],
    ids=lambda value: value[:20],
)
def test_a_truncated_or_foreign_report_changes_nothing(repo, report):
    repo.write({".coveragerc": saved(RC, "0"), "a.py": "", "report": report})
    result = repo.pawl("coverage", "tighten", "report")
    assert (result.code, result.err.count("\n"), "internal" in result.err) == (2, 1, False)
    assert (repo.root / ".coveragerc").read_bytes() == saved(RC, "0")


@pytest.mark.parametrize(("module", "code"), [("m", 0), ("other", 2)])
def test_a_go_profile_is_foreign_when_it_names_another_module(repo, module, code):
    repo.write({".testcoverage.yml": saved(GO, "5"), "go.mod": f"module {module}\n", "main.go": ""})
    repo.write({"r": REPORTS["go"]})
    assert repo.pawl("coverage", "tighten", "r").code == code


@pytest.mark.parametrize(
    ("report", "floor"),
    [
        ('{"totals": {"percent_covered": 80, "covered_lines": 9, "num_statements": 10}}', "79"),
        ('{"totals": {"percent_covered": 80, "num_statements": 10}, "files": {"b.py": {}}}', "79"),
        ("SF:a.py\nLF:4\nLH:1\nend_of_record\nSF:a.py\nLF:4\nLH:3\nend_of_record", "74"),
    ],
)
def test_a_sparse_report_is_enough(repo, report, floor):
    repo.write({".coveragerc": saved(RC, "0"), "a.py": "", "r": report})
    assert repo.pawl("coverage", "tighten", "r").code == 0
    assert (repo.root / ".coveragerc").read_bytes() == saved(RC, floor)


def test_show(repo):
    assert repo.pawl("coverage", "show").out == "There is no coverage floor here.\n"
    repo.write(PYPROJECT | {".coveragerc": saved(RC, "0"), "r": REPORTS["python"]})
    assert repo.pawl("coverage", "show", "r").out.splitlines() == [
        "PLACE             WHAT                     VALUE  MEASURED  GAP",
        ".coveragerc:3     coverage.py total floor  0      86.70%    +86.70  enforces nothing: "
        "it is 0",
        "pyproject.toml:2  coverage.py total floor  90     86.70%    -3.30   enforces nothing: "
        "it is hidden by .coveragerc",
    ]


def test_show_names_a_file_that_it_cannot_parse(repo):
    repo.write({"codecov.yml": "coverage:\n\tstatus:\n"})
    assert "codecov.yml: it is not valid YAML at line 2" in repo.pawl("coverage", "show").err


def test_a_report_in_another_language_raises_no_threshold_file(repo):
    repo.write({".coverage-threshold": "1", "a.py": "", "r": REPORTS["go"]})
    assert repo.pawl("coverage", "tighten", "r").code == 2


def test_a_floor_that_no_total_measures_is_left_with_the_reason(repo):
    repo.write({"codecov.yml": CODECOV, "r": REPORTS["python"]})
    result = repo.pawl("coverage", "tighten", "r")
    assert (result.code, "stays 80%: a total does not measure it" in result.out) == (0, True)


def lcov(*names, branches=""):
    return "".join(f"SF:{name}\nLF:4\nLH:3\n{branches}end_of_record\n" for name in names)


SHOP = {"shop/__init__.py": "", "shop/a.py": "a", "shop/core/b.py": "b"}
TESTS = {"tests/unit/test_a.py": "", "tests/slow/test_b.py": ""}
GO_CODE = {"a/a.go": "", "b/b.go": ""}
GO_REPORT = "mode: set\nm/a/a.go:1.1,2.2 1 0\nm/b/b.go:1.1,2.2 1 1\n"
PROFILE = "go test -coverprofile=./c.out"
BOTH = lcov("shop/a.py", "shop/core/b.py")
BRANCHES = lcov("shop/a.py", "shop/core/b.py", branches="BRF:4\nBRH:1\n")
FLOOR = "[report]\nfail_under = @\n"
SCRIPT = 'NAME=@\npytest --cov\n[ "$total" -ge "$NAME" ]\n'


@pytest.mark.parametrize(
    ("path", "text", "beside", "report", "after", "why"),
    [
        ("t.sh", SCRIPT.replace("NAME", "MIN_COVERAGE"), {}, BRANCHES, "49", ""),
        ("t.sh", SCRIPT.replace("NAME", "MIN_LINE_COVERAGE"), {}, BRANCHES, "74", ""),
        ("t.sh", SCRIPT.replace("NAME", "MIN_BRANCH_COVERAGE"), {}, BRANCHES, "24", ""),
        ("t.sh", SCRIPT.replace("NAME", "MIN_BRANCH_COVERAGE"), {}, BOTH, "5", "no branches"),
        ("t.sh", SCRIPT.replace("NAME", "MIN_PKG_COVERAGE"), {}, BOTH, "5", "does not measure"),
        ("t.sh", SCRIPT.replace("NAME", "MIN_MSI"), {}, BOTH, "5", "does not measure"),
        (
            "t.sh",
            f"for p in a b; do\n{SCRIPT.replace('NAME', 'MIN')}done",
            {},
            BOTH,
            "5",
            "be told",
        ),
        ("t.sh", "./check-coverage.sh @\n", {}, BOTH, "5", "be told"),
        (".coveragerc", FLOOR, {"t.sh": "pytest --cov --cov-branch"}, BOTH, "5", "counts branches"),
        (".coveragerc", FLOOR, {"t.sh": "coverage run --branch a"}, BOTH, "5", "counts branches"),
        (".coveragerc", FLOOR + "[run]\nbranch = 1", {}, BOTH, "5", "counts branches"),
        (".coveragerc", FLOOR + "[run]\nbranch = 1", {}, BRANCHES, "49", ""),
        (".coveragerc", FLOOR, {}, lcov("shop/a.py", branches="BRF:4\nBRH:4\n"), "74", ""),
        (".coveragerc", FLOOR, {"t.sh": "pytest --cov=shop"}, BOTH, "74", ""),
        (".coveragerc", FLOOR, {"t.sh": "pytest --cov=shop.core"}, BOTH, "5", "includes shop/a.py"),
        (".coveragerc", FLOOR, {"t.sh": "pytest --cov shop.core"}, BOTH, "5", "includes shop/a.py"),
        ("t.sh", "coverage report --fail-under=@ shop/a.py", {}, BOTH, "5", "includes shop/core"),
        (".coveragerc", FLOOR + "[run]\nsource = shop/core", {}, BOTH, "5", "includes shop/a.py"),
        (".coveragerc", FLOOR + "omit = */core/*", {}, BOTH, "5", "includes shop/core/b.py"),
        (".coveragerc", FLOOR + "[run]\nsource = shop", {}, lcov("shop/core/b.py"), "5", "lacks"),
        (
            "jest.config.js",
            jest("lines: @").replace(
                "{", "{ collectCoverageFrom: ['src/**/*.{js,ts}', '!src/x.js'],", 1
            ),
            {"src/a.js": "", "src/x.js": ""},
            lcov("/ci/src/a.js", "/ci/src/x.js"),
            "5",
            "includes src/x.js",
        ),
        (
            "config/jest.config.js",
            jest("lines: @"),
            {"package.json": '{"scripts": {"t": "jest -c config/jest.config.js"}}', "a.js": ""},
            lcov("a.js"),
            "74",
            "",
        ),
        (
            ".coveragerc",
            FLOOR,
            {"t.sh": "coverage run --source=shop/core a"},
            BOTH,
            "5",
            "includes",
        ),
        (".coveragerc", FLOOR, {"t.sh": "pytest --cov -m 'not slow'"}, BOTH, "5", "other tests"),
        (
            ".coveragerc",
            FLOOR,
            TESTS | {"t.sh": "pytest --cov tests/unit"},
            BOTH,
            "5",
            "other tests",
        ),
        (".coveragerc", FLOOR, TESTS | {"t.sh": "python -m pytest tests --cov"}, BOTH, "74", ""),
        (".testcoverage.yml", GO, GO_CODE | {"t.sh": f"{PROFILE} ./..."}, GO_REPORT, "49", ""),
        (
            ".testcoverage.yml",
            GO,
            GO_CODE | {"t.sh": f"{PROFILE} ./a/..."},
            GO_REPORT,
            "5",
            "b/b.go",
        ),
        ("ci/n", "@\n", {"t.sh": "pytest --cov --cov-fail-under=$(cat ci/n)"}, BOTH, "74", ""),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_floor_rises_only_to_what_its_gate_measures(repo, path, text, beside, report, after, why):
    repo.write(SHOP | beside | {path: saved(text, "5"), "report": report})
    result = repo.pawl("coverage", "tighten", "report")
    assert (result.code, why in result.out) == (0, True), result.text
    assert (repo.root / path).read_bytes() == saved(text, after)


def test_show_names_a_floor_that_its_tool_ignores(repo):
    text = "export default { test: { coverage: { thresholds: { global: { lines: 70 } } } } }"
    repo.write({"vitest.config.js": text})
    [_, row] = repo.pawl("coverage", "show").out.splitlines()
    assert row.startswith("vitest.config.js:1  Vitest lines floor  70")
    assert row.endswith("it is in a place that its tool ignores")
