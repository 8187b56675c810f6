"""coverage.py, pytest-cov and diff-cover."""

from checks.coverage_ratchet.cases import CI, PYPROJECT, Cases, steps

cases = Cases()

cases.floor(".coveragerc", "[report]\nfail_under: @@\n")
cases.floor(".coveragerc", "[coverage:report]\nFAIL_UNDER=${FLOOR-@@}\n")
cases.floor(
    ".coveragerc", "[report]\nexclude_lines =\n  pragma\n\n  # x\n  raise\nfail_under =\n  @@\n"
)
cases.floor(".coveragerc.toml", "[report]\nfail_under = @@\n")
cases.floor(".coveragerc.toml", "[tool.coverage.report]\nfail_under = '@@'\n")
cases.floor("tox.ini", "[coverage:report]\nfail_under = @@\n")
cases.floor("pyproject.toml", '[tool.coverage]\nreport.fail_under = "@@"\n')
cases.floor("pyproject.toml", "[tool]\ncoverage = { report = { fail_under = @@ } } # é\n")
cases.floor("pyproject.toml", "[tool.coverage.report]\nfail_under = @@\n", "85", "84.9")
cases.floor(
    "pyproject.toml", '[tool.pytest.ini_options]\naddopts = """\n--cov\n--cov-fail-under @@"""\n'
)
cases.floor("pyproject.toml", '[tool.pytest]\naddopts = ["--cov", "--cov-fail-under", "@@"]\n')
cases.floor("pytest.toml", '[pytest]\naddopts = ["--cov-fail-under=@@"]\n')
cases.floor(
    ".pytest.ini", "[pytest]\naddopts =\n  --cov\n  # --cov-fail-under=5\n  --cov-fail-under=@@\n"
)
cases.floor("setup.cfg", "[tool:pytest]\naddopts = --cov --cov-fail-under=@@\n")
cases.floor(
    "tox.ini", "[testenv]\ncommands =\n  pytest --cov\n  coverage report --fail-under={env:N:@@}\n"
)
cases.floor(
    "ci/cov.ini",
    "[report]\nfail_under = @@\n",
    beside={"Makefile": "t:\n\tcoverage report --rcfile=ci/cov.ini\n"},
)
cases.floor(
    "c.rc", "[report]\nfail_under = @@\n", beside={"t.sh": "COVERAGE_RCFILE=c.rc coverage report"}
)
cases.ignored("setup.cfg", "[report]\nfail_under = @@\n")
cases.ignored("other.ini", "[report]\nfail_under = @@\n")
cases.ignored(
    "pyproject.toml", "[tool.interrogate]\nfail-under = @@\n[tool.diff_cover]\nfail_under = @@\n"
)
RC = "[report]\nprecision = 2\nfail_under = 90\n"
cases.edit("hyphen", ".coveragerc", RC, "fail_under", "fail-under", "REMOVED :3 90")
cases.edit("inline comment is fatal", ".coveragerc", RC, "90", "90 # keep", "UNREADABLE :3 90 90")
cases.edit("section renamed", ".coveragerc", RC, "[report]", "[html]", "REMOVED :3 90")
cases.edit("variable with no default", ".coveragerc", RC, "90", "${FLOOR}", "UNREADABLE :3 90")
cases.edit("variable with the default", ".coveragerc", RC, "90", "${FLOOR-90}")
cases.edit("precision lowered", ".coveragerc", RC, "= 2", "= 1", "LOOSENED :2 90 1 2")
cases.edit("precision raised", ".coveragerc", RC, "= 2", "= 3")
cases.edit("precision at 100", ".coveragerc", RC.replace("90", "100"), "= 2", "= 0")
cases.edit("precision traded", ".coveragerc", RC, "2\nfail_under = 90", "0\nfail_under = 91")
cases.add("empty coveragerc", PYPROJECT, {".coveragerc": ""}, "OFF .coveragerc:1 90")
cases.add("empty coveragerc.toml", PYPROJECT, {".coveragerc.toml": ""}, "OFF .coveragerc.toml:1 90")
cases.add(
    "setup.cfg claims",
    PYPROJECT,
    {"setup.cfg": "[coverage:run]\nbranch = 1\n"},
    "OFF setup.cfg:1 90",
)
cases.add("setup.cfg says nothing", PYPROJECT, {"setup.cfg": "[coverage:run]\n[flake8]\nx = 1\n"})
cases.add("hider keeps it", PYPROJECT, {".coveragerc": RC})
cases.add("hidden one lowered", PYPROJECT | {".coveragerc": RC}, {"pyproject.toml": ""})
cases.add(
    "moved but still hidden",
    {".coveragerc": RC},
    PYPROJECT | {".coveragerc": ""},
    "OFF .coveragerc:1 90",
)
cases.add(
    "lower one revealed",
    PYPROJECT | {".coveragerc": RC.replace("90", "95")},
    {".coveragerc": None},
    "LOWERED pyproject.toml:2 95 90",
)
ADDOPTS = '[tool.pytest.ini_options]\naddopts = "--cov=a --cov-fail-under=90"\n'
cases.add(
    "empty pytest.ini", {"pyproject.toml": ADDOPTS}, {"pytest.ini": ""}, "OFF pytest.ini:1 90"
)
cases.edit("no-cov", "pyproject.toml", ADDOPTS, "=90", "=90 --no-cov", "OFF :2 90")
cases.edit("cov dropped", "pyproject.toml", ADDOPTS, "--cov=a ", "", "OFF :2 90")
cases.edit(
    "cov moved to CI",
    "pyproject.toml",
    ADDOPTS,
    "--cov=a ",
    "",
    beside={CI: steps("run: pytest --cov")},
)
cases.edit(
    "flag to key",
    "pyproject.toml",
    ADDOPTS,
    ' --cov-fail-under=90"\n',
    '"\n' + PYPROJECT["pyproject.toml"],
)
cases.edit(
    "cov moved to a program",
    "pyproject.toml",
    ADDOPTS,
    "--cov=a ",
    "",
    beside={"scripts/t.py": "run(['pytest', '--cov'])"},
)
cases.edit("broken toml", "pyproject.toml", ADDOPTS, "]", "", "REMOVED :2 90")
cases.floor("Makefile", "d:\n\tdiff-cover coverage.xml --fail-under=@@\n", beside=PYPROJECT)
cases.floor(
    "pyproject.toml",
    "[tool.diff_cover]\nfail_under = @@\n",
    beside={"Makefile": "d:\n\tdiff-cover c.xml -c pyproject.toml\n"},
)
cases.add(
    "switch hidden",
    PYPROJECT | {"tox.ini": "[pytest]\naddopts = --cov\n"},
    {"pytest.ini": ""},
    "OFF pytest.ini:1 90",
)

test_case = cases.as_test()
