"""Each tool's forms, precedence and switches. A case is a base, a change and the files refused."""

import pytest

CASES = {}
CI = ".github/workflows/ci.yml"


def case(name, base, change, *refused):
    assert name not in CASES
    CASES[name] = (base, change, set(refused))


def edit(name, path, text, old, new, *, passes=False, beside=None):
    assert old in text, name
    base = {path: text, **(beside or {})}
    case(name, base, {path: text.replace(old, new)}, *([] if passes else [path]))


def floor(path, text, high="90", low="80", beside=None):
    """`@` marks the number. Lowering it refuses, and raising it passes."""
    name = f"{path}: {' '.join(text.split())[-70:]} {len(CASES)}"
    for before, after, refused in ((high, low, [path]), (low, high, [])):
        base = {path: text.replace("@@", before), **(beside or {})}
        case(f"{name} {before} to {after}", base, {path: text.replace("@@", after)}, *refused)


def ignored(path, text):
    case(f"ignored {path} {len(CASES)}", *({path: text.replace("@@", n)} for n in ("90", "8")))


def steps(*lines):
    return "on: push\njobs:\n  test:\n    steps:\n" + "".join(f"      - {line}\n" for line in lines)


# coverage.py and pytest-cov
PYPROJECT = {"pyproject.toml": "[tool.coverage.report]\nfail_under = 90\n"}
floor(".coveragerc", "[report]\nfail_under: @@\n")
floor(".coveragerc", "[coverage:report]\nFAIL_UNDER=${FLOOR-@@}\n")
floor(".coveragerc", "[report]\nexclude_lines =\n  pragma\n\n  # x\n  raise\nfail_under =\n  @@\n")
floor(".coveragerc.toml", "[report]\nfail_under = @@\n")
floor(".coveragerc.toml", "[tool.coverage.report]\nfail_under = '@@'\n")
floor("tox.ini", "[coverage:report]\nfail_under = @@\n")
floor("pyproject.toml", '[tool.coverage]\nreport.fail_under = "@@"\n')
floor("pyproject.toml", "[tool]\ncoverage = { report = { fail_under = @@ } } # é\n")
floor("pyproject.toml", "[tool.coverage.report]\nfail_under = @@\n", "85", "84.9")
floor("pyproject.toml", '[tool.pytest.ini_options]\naddopts = """\n--cov\n--cov-fail-under @@"""\n')
floor("pyproject.toml", '[tool.pytest]\naddopts = ["--cov", "--cov-fail-under", "@@"]\n')
floor("pytest.toml", '[pytest]\naddopts = ["--cov-fail-under=@@"]\n')
floor(
    ".pytest.ini", "[pytest]\naddopts =\n  --cov\n  # --cov-fail-under=5\n  --cov-fail-under=@@\n"
)
floor("setup.cfg", "[tool:pytest]\naddopts = --cov --cov-fail-under=@@\n")
floor(
    "tox.ini", "[testenv]\ncommands =\n  pytest --cov\n  coverage report --fail-under={env:N:@@}\n"
)
floor(
    "ci/cov.ini",
    "[report]\nfail_under = @@\n",
    beside={"Makefile": "t:\n\tcoverage report --rcfile=ci/cov.ini\n"},
)
floor(
    "c.rc", "[report]\nfail_under = @@\n", beside={"t.sh": "COVERAGE_RCFILE=c.rc coverage report"}
)
ignored("setup.cfg", "[report]\nfail_under = @@\n")
ignored("other.ini", "[report]\nfail_under = @@\n")
ignored(
    "pyproject.toml", "[tool.interrogate]\nfail-under = @@\n[tool.diff_cover]\nfail_under = @@\n"
)
RC = "[report]\nprecision = 2\nfail_under = 90\n"
edit("hyphen", ".coveragerc", RC, "fail_under", "fail-under")
edit("inline comment is fatal", ".coveragerc", RC, "90", "90 # keep")
edit("section renamed", ".coveragerc", RC, "[report]", "[html]")
edit("variable with no default", ".coveragerc", RC, "90", "${FLOOR}")
edit("variable with the default", ".coveragerc", RC, "90", "${FLOOR-90}", passes=True)
edit("precision lowered", ".coveragerc", RC, "= 2", "= 1")
edit("precision raised", ".coveragerc", RC, "= 2", "= 3", passes=True)
edit("precision at 100", ".coveragerc", RC.replace("90", "100"), "= 2", "= 0", passes=True)
edit("precision traded", ".coveragerc", RC, "2\nfail_under = 90", "0\nfail_under = 91", passes=True)
case("empty coveragerc", PYPROJECT, {".coveragerc": ""}, ".coveragerc")
case("empty coveragerc.toml", PYPROJECT, {".coveragerc.toml": ""}, ".coveragerc.toml")
case("setup.cfg claims", PYPROJECT, {"setup.cfg": "[coverage:run]\nbranch = 1\n"}, "setup.cfg")
case("setup.cfg says nothing", PYPROJECT, {"setup.cfg": "[coverage:run]\n[flake8]\nx = 1\n"})
case("hider keeps it", PYPROJECT, {".coveragerc": RC})
case("hidden one lowered", PYPROJECT | {".coveragerc": RC}, {"pyproject.toml": ""})
case("moved but still hidden", {".coveragerc": RC}, PYPROJECT | {".coveragerc": ""}, ".coveragerc")
case(
    "lower one revealed",
    PYPROJECT | {".coveragerc": RC.replace("90", "95")},
    {".coveragerc": None},
    ".coveragerc",
)
ADDOPTS = '[tool.pytest.ini_options]\naddopts = "--cov=a --cov-fail-under=90"\n'
case("empty pytest.ini", {"pyproject.toml": ADDOPTS}, {"pytest.ini": ""}, "pytest.ini")
edit("no-cov", "pyproject.toml", ADDOPTS, "=90", "=90 --no-cov")
edit("cov dropped", "pyproject.toml", ADDOPTS, "--cov=a ", "")
edit(
    "cov moved to CI",
    "pyproject.toml",
    ADDOPTS,
    "--cov=a ",
    "",
    passes=True,
    beside={CI: steps("run: pytest --cov")},
)
edit(
    "flag to key",
    "pyproject.toml",
    ADDOPTS,
    ' --cov-fail-under=90"\n',
    '"\n' + PYPROJECT["pyproject.toml"],
    passes=True,
)
edit("broken toml", "pyproject.toml", ADDOPTS, "]", "")
floor("Makefile", "d:\n\tdiff-cover coverage.xml --fail-under=@@\n", beside=PYPROJECT)
floor(
    "pyproject.toml",
    "[tool.diff_cover]\nfail_under = @@\n",
    beside={"Makefile": "d:\n\tdiff-cover c.xml -c pyproject.toml\n"},
)

# Commands
MAKE = "test:\n\tpytest --cov=shop\n"
FLAG = "test:\n\tpytest --cov=shop --cov-fail-under=90\n"
floor("Makefile", "t:\n\t@$(PYTEST) --cov \\\n\t  --cov-fail-under=@@ # it's --cov-fail-under=99\n")
floor("Makefile", "N ?= @@\nARGS = --cov\nARGS += --cov-fail-under=$(N)\nt:\n\tpytest $(ARGS)\n")
floor("justfile", 'n := "@@"\ntest:\n    uv run pytest --cov --cov-fail-under={{ n }}\n')
floor("scripts/coverage", "#!/bin/sh -e\n${PREFIX}coverage report --fail-under=@@\n")
floor("scripts/t.sh", 'N="${N:-@@}"\n(cd . && python -m coverage report --fail-under "$N")\n')
floor("t.sh", 'docker run x sh -c "pytest --cov --cov-fail-under=@@"\n')
floor(
    "t.ps1",
    "<# pytest --cov-fail-under=99 #>\n$Min = @@\npytest --cov `\n  --cov-fail-under=$Min\n",
)
floor(".travis.yml", "script:\n  - flake8\n  - pytest --cov --cov-fail-under @@\n")
floor(
    ".gitlab-ci.yml",
    "variables:\n  N: '@@'\nt:\n  script:\n    - coverage report --fail-under=$N\n",
)
floor(CI, steps("run: >-\n          pytest --cov\n          --cov-fail-under=@@"))
floor(
    CI,
    steps(
        "run: |\n          pip install pytest\n          pytest --cov \\\n            --cov-fail-under=@@"
    ),
)
floor(CI, "env:\n  N: @@\n" + steps("run: pytest --cov --cov-fail-under=${{ env.N }}"))
floor(
    "noxfile.py",
    'def t(s):\n    s.run(\n        "pytest",\n        "--cov-fail-under=@@",\n    )\n',
)
floor("noxfile.py", 'N = @@\ndef t(s):\n    s.run("coverage", "report", f"--fail-under={N}")\n')
floor("pyproject.toml", '[tool.hatch.envs.a.scripts]\nt = "pytest --cov --cov-fail-under=@@"\n')
floor("Jenkinsfile", "stage('t') {\n  sh 'pytest --cov --cov-fail-under=@@'\n}\n")
ignored(
    "Makefile", "l:\n\tpylint --fail-under=@@ a\n\tinterrogate --fail-under @@\n\tcoverage report\n"
)
ignored("Makefile", "l:\n\tcoverage report && pylint --fail-under=@@ a\n")
ignored("Makefile", "t:\n\t# pytest --cov-fail-under=@@\n\t@echo pytest --cov-fail-under=@@\n")
ignored(CI, steps("name: pytest --cov-fail-under=@@\n        run: pytest --cov"))
ignored("NOTES", "pytest --cov --cov-fail-under=@@\n")
ignored("notes", "pytest --cov --cov-fail-under=@@\n")
for folder in ("tests/fixtures/a", "pkg/testdata", "examples/a", "docs", "tests/data"):
    ignored(f"{folder}/.coveragerc", "[report]\nfail_under = @@\n")
edit("flag added to a gate", "Makefile", MAKE, "shop", "shop --cov-fail-under=0", beside=PYPROJECT)
edit(
    "reworded and lowered", "Makefile", MAKE, "shop", "shop -x --cov-fail-under=5", beside=PYPROJECT
)
edit("no-cov on a gate", "Makefile", MAKE, "shop", "shop --no-cov", beside=PYPROJECT)
edit("cov dropped from a gate", "Makefile", MAKE, " --cov=shop", "", beside=PYPROJECT)
edit(
    "cov stays in CI",
    "Makefile",
    MAKE,
    " --cov=shop",
    "",
    passes=True,
    beside=PYPROJECT | {CI: steps("run: pytest --cov")},
)
edit("handed to tox", "Makefile", MAKE, "pytest --cov=shop", "tox", passes=True, beside=PYPROJECT)
edit(
    "was no gate",
    "Makefile",
    MAKE + "s:\n\tpytest a\n",
    "pytest a",
    "pytest a --cov --cov-fail-under=0",
    passes=True,
    beside=PYPROJECT,
)
edit(
    "sharded",
    "Makefile",
    MAKE,
    "shop",
    "shop --cov-fail-under=0\n\tcoverage report",
    passes=True,
    beside=PYPROJECT,
)
edit(
    "only writes a report",
    "t.sh",
    "coverage xml\ncoverage report\n",
    "xml",
    "xml --fail-under=0",
    passes=True,
    beside=PYPROJECT,
)
edit(
    "rcfile set aside",
    "t.sh",
    "coverage report\n",
    "report",
    "report --rcfile=/dev/null",
    beside=PYPROJECT,
)
edit("flag dropped", "Makefile", FLAG, " --cov-fail-under=90", "")
edit(
    "flag dropped, twin stays", "Makefile", FLAG, " --cov-fail-under=90", "", beside={"t.sh": FLAG}
)
edit(
    "flag falls back to less",
    "Makefile",
    FLAG.replace("90", "95"),
    " --cov-fail-under=95",
    "",
    beside=PYPROJECT,
)
edit(
    "flag falls back to as much",
    "Makefile",
    FLAG,
    " --cov-fail-under=90",
    "",
    passes=True,
    beside=PYPROJECT,
)
edit("command commented out", "Makefile", FLAG, "\tpytest", "\t# pytest")
edit("command reworded", "Makefile", FLAG, "pytest", "uv run pytest -x tests", passes=True)
edit("or true", "Makefile", FLAG, "90", "90 || true")
edit("or exit", "Makefile", FLAG, "90", "90 || (echo low; exit 1)", passes=True)
edit("last flag wins", "Makefile", FLAG, "90", "90 --cov-fail-under=5")
edit(
    "lower command added",
    "Makefile",
    FLAG,
    "test:",
    "a:\n\tpytest --cov=shop --cov-fail-under=0\ntest:",
    passes=True,
)
edit(
    "continue-on-error",
    CI,
    steps("run: pytest --cov --cov-fail-under=90"),
    "90",
    "90\n        continue-on-error: true",
)
TWO = "a:\n\tpytest --cov --cov-fail-under=95 a\nb:\n\tpytest --cov --cov-fail-under=60 b\n"
case(
    "two swapped",
    {"Makefile": TWO},
    {"Makefile": TWO.replace("95", "x").replace("60", "95").replace("x", "60")},
    "Makefile",
)
edit("one of two dropped", "Makefile", TWO, "pytest --cov --cov-fail-under=60 b", "true")
case("twin dropped", {"Makefile": FLAG, "t.sh": FLAG}, {"t.sh": "make test\n"})
case(
    "moved to CI",
    {"Makefile": FLAG},
    {"Makefile": None, CI: steps("run: pytest --cov --cov-fail-under=90")},
)
case(
    "moved to CI lower",
    {"Makefile": FLAG},
    {"Makefile": None, CI: steps("run: pytest --cov --cov-fail-under=9")},
    CI,
)
case("key to flag", PYPROJECT | {"Makefile": MAKE}, {"pyproject.toml": "", "Makefile": FLAG})
case(
    "key to lower flag",
    PYPROJECT | {"Makefile": MAKE},
    {"pyproject.toml": "", "Makefile": FLAG.replace("90", "50")},
    "Makefile",
)
API = {"api/.coveragerc": "[report]\nfail_under = 90\n"}
edit(
    "working-directory",
    CI,
    steps("working-directory: api\n        run: pytest --cov"),
    "--cov",
    "--cov --cov-fail-under=5",
    beside=API,
)
edit(
    "cd",
    "Makefile",
    "t:\n\tcd api && pytest --cov\n",
    "--cov",
    "--cov --cov-fail-under=5",
    beside=API,
)

# Jest and Vitest
JEST = "module.exports = {\n  coverageThreshold: {\n    global: { lines: 90 },\n  },\n};\n"
CODE = {"src/a/x.js": "x\n", "src/b.js": "b\n"}
KEYED = JEST.replace("},\n  }", "},\n    './src/a/': { lines: 95 },\n  }")
SCRIPT = '{"scripts": {"test": "jest --coverage"}}'
floor(
    "jest.config.ts",
    "export default merge(base, {coverageThreshold: {global: {'lines': @@}}} as C)",
)
floor("jest.config.json", '{"coverageThreshold": {"global": {"lines": @@}}}')
floor(
    "jest.config.mjs",
    "const t = {lines: @@}; const global = {...t}; export default {coverageThreshold: {global}}",
)
floor(
    "jest.config.cjs",
    "const t = {a: {b: @@}}; module.exports = {coverageThreshold: {global: {lines: t.a.b}}}",
)
floor(
    "jest.config.js",
    "const c = {}; c.coverageThreshold = {global: {lines: @@}}; module.exports = c",
)
floor(
    "jest.config.js", "const b = {lines: 90}; x = {coverageThreshold: {global: {...b, lines: @@}}}"
)
floor("jest.config.js", JEST.replace("90", "process.env.CI ? @@ : 0"))
floor("jest.config.js", JEST.replace("90", "@@"), "-10", "-11")
floor("jest.preset.js", JEST.replace("90", "@@"))
floor("package.json", '{"jest": {"coverageThreshold": {"global": {"lines": @@}}}}')
floor(
    "package.json",
    r'{"scripts": {"t": "jest --coverageThreshold=' + r"""'{\"global\":{\"lines\":@@}}'"}}""",
)
ignored("jest.config.js", "module.exports = {\n // coverageThreshold: {global: {lines: @@}}\n}")
ignored("src/jest.test.js", JEST.replace("90", "@@"))
edit("negative to 0", "jest.config.js", JEST.replace("90", "-10"), "-10", "0")
edit("negative to positive", "jest.config.js", JEST.replace("90", "-10"), "-10", "99")
edit("negative to 100", "jest.config.js", JEST.replace("90", "-10"), "-10", "100", passes=True)
edit("positive to negative", "jest.config.js", JEST, "90", "-1")
edit("misspelt", "jest.config.js", JEST, "Threshold", "Thresholds")
edit(
    "unreadable and unchanged",
    "jest.config.js",
    JEST.replace("90", "f(), branches: 1"),
    "1",
    "2",
    passes=True,
)
edit("path key removed", "jest.config.js", KEYED, "'./src/a/': { lines: 95 },", "", beside=CODE)
edit(
    "lower path key removed",
    "jest.config.js",
    KEYED.replace("95", "50"),
    "'./src/a/': { lines: 50 },",
    "",
    passes=True,
    beside=CODE,
)
edit(
    "path key respelled",
    "jest.config.js",
    KEYED.replace("95", "50"),
    "a/",
    "a/**",
    passes=True,
    beside=CODE,
)
case("higher path key", CODE | {"jest.config.js": JEST}, {"jest.config.js": KEYED})
case(
    "path key leaves",
    CODE | {"jest.config.js": KEYED},
    {"jest.config.js": JEST, "src/a/x.js": None},
)
LOW_KEY = KEYED.replace("95", "50")
case(
    "path key follows",
    CODE | {"jest.config.js": LOW_KEY},
    {"jest.config.js": LOW_KEY.replace("a/", "c/"), "src/a/x.js": None, "src/c/x.js": "x\n"},
)
edit(
    "run without coverage",
    "package.json",
    SCRIPT,
    " --coverage",
    "",
    beside={"jest.config.js": JEST},
)
edit(
    "coverage=false",
    "package.json",
    SCRIPT,
    "coverage",
    "coverage=false",
    beside={"jest.config.js": JEST},
)
edit(
    "empty threshold flag",
    "package.json",
    SCRIPT,
    "coverage",
    "coverage --coverageThreshold='{}'",
    beside={"jest.config.js": JEST},
)
case(
    "flag to collectCoverage",
    {"package.json": SCRIPT, "jest.config.js": JEST},
    {
        "package.json": SCRIPT.replace(" --coverage", ""),
        "jest.config.js": JEST.replace("{\n", "{collectCoverage: true,", 1),
    },
)
case(
    "flag to CI",
    {"package.json": SCRIPT, "jest.config.js": JEST},
    {"package.json": SCRIPT.replace(" --coverage", ""), CI: steps("run: npm test -- --coverage")},
)
edit(
    "collectCoverage off",
    "jest.config.js",
    JEST.replace("{\n", "{collectCoverage: true,", 1),
    "true",
    "false",
)
case(
    "to a shared file",
    {"jest.config.js": JEST},
    {"jest.config.js": "module.exports = require('./jest.base')", "jest.base.js": JEST},
)
VITEST = "export default defineConfig({test: {coverage: {thresholds: {lines: 90}}}})"
floor("vite.config.mts", VITEST.replace("90", "@@"))
floor("vitest.config.ts", VITEST.replace("lines: 90", "'src/**': {lines: @@}"))
floor("package.json", '{"scripts": {"t": "vitest run --coverage --coverage.thresholds.lines=@@"}}')
ignored("vitest.config.ts", "export default {test: {coverage: {lines: @@}}}")
case(
    "vitest hides vite",
    {"vite.config.ts": VITEST},
    {"vitest.config.js": "export default {}"},
    "vitest.config.js",
)
edit("100 true", "vitest.config.ts", VITEST, "lines: 90", "100: true", passes=True)
edit("100 false", "vitest.config.ts", VITEST.replace("lines: 90", "100: true"), "true", "false")
edit(
    "100 to numbers",
    "vitest.config.ts",
    VITEST.replace("lines: 90", "100: true"),
    "100: true",
    "lines: 99",
)
edit(
    "new glob",
    "vitest.config.ts",
    VITEST,
    "90",
    "90, 'src/a/**': {lines: 1}",
    passes=True,
    beside=CODE,
)
edit("perFile off", "vitest.config.ts", VITEST.replace("90", "90, perFile: true"), "true", "false")
edit(
    "autoUpdate off",
    "vitest.config.ts",
    VITEST.replace("90", "90, autoUpdate: true"),
    "true",
    "false",
    passes=True,
)
case(
    "jest to lower vitest",
    {"jest.config.js": JEST},
    {"jest.config.js": None, "vitest.config.ts": VITEST.replace("90", "8")},
    "vitest.config.ts",
)

# nyc, c8 and Bun
CHECKS = {"package.json": '{"scripts": {"t": "nyc mocha && nyc check-coverage"}}'}
NYC = '{"check-coverage": true, "lines": 80}'
floor(".nycrc.yml", "checkCoverage: true\nbranches: @@\n")
floor(".c8rc.json", '{"functions": "@@"}', beside=CHECKS)
floor("nyc.config.js", "module.exports = {'check-coverage': true, statements: @@}")
floor("package.json", '{"c8": {"check-coverage": true, "lines": @@}}')
floor("package.json", '{"scripts": {"t": "c8 --check-coverage --lines @@ node t.js"}}')
ignored(".nycrc", '{"lines": @@}')
edit("lines back to 90", ".nycrc", NYC, ', "lines": 80', "", passes=True)
edit("lines down to 90", ".nycrc", NYC.replace("80", "95"), ', "lines": 95', "")
edit("lines added", ".nycrc", '{"check-coverage": true}', "true", 'true, "lines": 80')
edit(
    "check dropped from a script",
    "package.json",
    CHECKS["package.json"],
    " && nyc check-coverage",
    "",
    beside={".nycrc": '{"lines": 95}'},
)
edit(
    "--100 dropped",
    "package.json",
    '{"scripts": {"t": "c8 --100 node t"}}',
    "--100",
    "--check-coverage",
)
case("check moved to a script", {".nycrc": NYC}, CHECKS | {".nycrc": '{"lines": 80}'})
case(
    "rc beats package.json",
    {"package.json": f'{{"nyc": {NYC}}}'},
    {".nycrc": '{"lines": 70}'},
    ".nycrc",
)
case(
    "rc merges with package.json",
    {"package.json": f'{{"nyc": {NYC}}}'},
    {".nycrc": '{"all": true}'},
)
case("nyc to c8", {".nycrc": NYC}, {".nycrc": None, ".c8rc.json": NYC})
case(
    "flags to rc",
    {".nycrc": "{}", "t.sh": "c8 --check-coverage --lines 80 t"},
    {".nycrc": NYC, "t.sh": "c8 t"},
)
BUN = "[test]\ncoverage = true\ncoverageThreshold = 0.8\n"
floor("bunfig.toml", "[test.coverageThreshold]\nlines = @@\n", "0.9", "0.85")
edit("bun off", "bunfig.toml", BUN, "true", "false", beside={"t.sh": "bun test --coverage"})
edit("bun table", "bunfig.toml", BUN, "0.8", "{ lines = 0.8 }", passes=True)
edit(
    "bun table loses functions",
    "bunfig.toml",
    BUN.replace("0.8", "0.95"),
    "0.95",
    "{ lines = 0.95 }",
)
edit("bun empty table", "bunfig.toml", BUN, "0.8", "{}")

# Codecov, go-test-coverage and octocov
CODECOV = (
    "coverage:\n  range: 70..100\n  status:\n    project:\n      default:\n        target: 80%\n"
)
AUTO = CODECOV.replace("80%", "auto")
floor("dev/.codecov.yaml", CODECOV.replace("80", "@@").replace("project", "patch"))
floor("codecov.yml", "a: &a {target: @@}\ncoverage: {status: {patch: {x: {<<: *a}}}}\n")
floor(
    "codecov.yml",
    "flag_management:\n  default_rules:\n    statuses:\n      - {type: project, target: @@}\n",
)
floor(
    "codecov.yml",
    "component_management:\n  individual_components:\n    - component_id: a\n      statuses:\n        - {type: patch, target: @@}\n",
)
edit("range", "codecov.yml", CODECOV, "70..", "10..", passes=True)
edit("slack added", "codecov.yml", CODECOV, "80%", "80%\n        threshold: 1")
edit("slack paid for", "codecov.yml", CODECOV, "80%", "85%\n        threshold: 1", passes=True)
edit(
    "slack removed",
    "codecov.yml",
    AUTO + "        threshold: 1%\n",
    "        threshold: 1%\n",
    "",
    passes=True,
)
edit("to auto", "codecov.yml", CODECOV, "80%", "auto")
edit("from auto", "codecov.yml", AUTO, "auto", "80%", passes=True)
edit("status disabled", "codecov.yml", CODECOV, "80%", "80%\n        enabled: no")
edit("status off", "codecov.yml", AUTO, "\n        target: auto", " off")
edit(
    "group off",
    "codecov.yml",
    AUTO.replace("default", "a"),
    "\n      a:\n        target: auto",
    " false",
)
edit("all off", "codecov.yml", CODECOV, CODECOV[CODECOV.index("\n    project") :], " off")
edit("status renamed", "codecov.yml", CODECOV, "default", "app", passes=True)
edit(
    "lower status added",
    "codecov.yml",
    CODECOV,
    "80%",
    "80%\n      new:\n        target: 5%",
    passes=True,
)
edit(
    "was informational",
    "codecov.yml",
    CODECOV + "        informational: true\n",
    "80",
    "5",
    passes=True,
)
case(
    "root hides .github",
    {".github/codecov.yml": CODECOV},
    {"codecov.yml": "comment: no\n"},
    "codecov.yml",
)
case(
    "moved to .github",
    {"codecov.yml": CODECOV},
    {"codecov.yml": None, ".github/codecov.yml": CODECOV},
)
GO = "threshold:\n  file: 70\n  total: 90\noverride:\n  - {path: ^a/, threshold: 100}\n  - {path: ^b/, threshold: 75}\n"
GO_CODE = {"a/a.go": "", "b/b.go": "", "c/c.go": ""}
ACTION = steps(
    "uses: vladopajic/go-test-coverage@v2\n        with:\n          config: ./.testcoverage.yml"
)
floor(".github/.testcoverage-local.yml", "threshold: {package: @@}\n")
floor(".testcoverage.yml", "diff: {threshold: @@}\n", "0", "-0.5")
floor(
    "gate.yml",
    "threshold: {total: @@}\n",
    beside={"t.sh": "go run x/go-test-coverage/v2@latest --config=gate.yml"},
)
floor(CI, ACTION + "          threshold-total: @@\n")
ignored("alerts.yml", "threshold: {total: @@}\n")
edit(
    "input overrides",
    CI,
    ACTION,
    "coverage.yml",
    "coverage.yml\n          threshold-total: 5",
    beside={".testcoverage.yml": GO},
)
edit("override lowered", ".testcoverage.yml", GO, "100", "99", beside=GO_CODE)
edit(
    "override removed",
    ".testcoverage.yml",
    GO,
    "  - {path: ^a/, threshold: 100}\n",
    "",
    beside=GO_CODE,
)
edit(
    "lower override",
    ".testcoverage.yml",
    GO,
    "ide:\n",
    "ide:\n  - {path: ^c/, threshold: 5}\n",
    beside=GO_CODE,
)
edit(
    "higher override",
    ".testcoverage.yml",
    GO,
    "ide:\n",
    "ide:\n  - {path: ^c/, threshold: 71}\n",
    passes=True,
    beside=GO_CODE,
)
case(
    "go file moved",
    {".testcoverage.yml": GO},
    {".testcoverage.yml": None, ".github/.testcoverage.yml": GO},
)
floor("octocov.yaml", "coverage:\n  acceptable: '>= @@%'\n")
floor(".octocov.yml", "coverage:\n  acceptable: current >= 60% && diff >= @@%\n", "0", "-1")
ignored(
    ".octocov.yml", "codeToTestRatio:\n  acceptable: @@\ntestExecutionTime:\n  acceptable: @@\n"
)
edit("octocov emptied", ".octocov.yml", "coverage:\n  acceptable: 60%\n", " 60%", "")

# JaCoCo and Kover
POM = """<project><properties><p>0.9</p></properties><build><plugins><plugin>
<artifactId>jacoco-maven-plugin</artifactId><executions><execution><goals><goal>check</goal></goals>
<configuration><rules><rule><element>CLASS</element><limits><limit>
<minimum>0.8</minimum></limit></limits></rule></rules></configuration>
</execution></executions></plugin></plugins></build></project>"""
MISSED = "<value>MISSEDCOUNT</value><maximum>@@</maximum>"
floor("pom.xml", POM.replace("<minimum>0.8</minimum>", MISSED), "0", "1")
floor(
    "a/pom.xml",
    "<project><properties><p>@@</p></properties></project>",
    "0.9",
    "0.5",
    beside={"pom.xml": POM.replace("0.8", "${p}")},
)
edit(
    "defaults spelled",
    "pom.xml",
    POM,
    "<limit>",
    "<limit><counter>INSTRUCTION</counter>",
    passes=True,
)
edit("counter changed", "pom.xml", POM, "<limit>", "<limit><counter>CLASS</counter>")
edit("element changed", "pom.xml", POM, "CLASS", "BUNDLE")
edit("jacoco.skip", "pom.xml", POM, "<p>", "<jacoco.skip>true</jacoco.skip><p>")
edit("haltOnFailure", "pom.xml", POM, "<rules>", "<haltOnFailure>false</haltOnFailure><rules>")
edit("goal changed", "pom.xml", POM, "check", "report")
edit(
    "limit commented out",
    "pom.xml",
    POM,
    "<minimum>0.8</minimum>",
    "<!-- <minimum>0.8</minimum> -->",
)
edit("entity declared", "pom.xml", POM, "<project>", '<!DOCTYPE p [<!ENTITY a "b">]><project>')
edit(
    "skip in a profile",
    "pom.xml",
    POM,
    "<build>",
    "<profiles><profile><properties><jacoco.skip>true</jacoco.skip></properties></profile></profiles><build>",
    passes=True,
)
edit(
    "skip flag",
    "t.sh",
    "mvn verify",
    "verify",
    "verify -Djacoco.skip=true",
    beside={"pom.xml": POM},
)
GRADLE = """plugins { id 'jacoco' }
def all = files.collect { f -> "${f}" } as List
jacocoTestCoverageVerification {
    violationRules {
        rule {
            limit {
                counter = 'LINE'
                minimum = 0.8
            }
        }
    }
}
"""
KTS = 'tasks.x {\n violationRules {\n  rule { limit { minimum = "0.80".toBigDecimal() } }\n }\n}\n'
floor("build.gradle", GRADLE.replace("0.8", "@@"), "0.9", "0.85")
floor("build.gradle", "ext.n = @@\n" + GRADLE.replace("0.8", "n as BigDecimal"), "0.9", "0.85")
floor("gradle/jacoco.gradle", GRADLE.replace("= 0.8", "@@"), "0.9", "0.85")
floor(
    "gradle.properties",
    "n=@@\n",
    "0.9",
    "0.85",
    beside={"build.gradle": GRADLE.replace("0.8", "project.property('n')")},
)
floor("build.gradle.kts", KTS.replace("0.80", "@@"), "0.9", "0.85")
floor(
    "build.gradle.kts",
    "val n = BigDecimal(@@)\n" + KTS.replace('"0.80".toBigDecimal()', "n"),
    "0.9",
    "0.85",
)
edit("failOnViolation", "build.gradle", GRADLE, "Rules {", "Rules {\n failOnViolation = false")
edit("isFailOnViolation", "build.gradle.kts", KTS, "Rules {", "Rules {\n isFailOnViolation = false")
edit("rule disabled", "build.gradle", GRADLE, "rule {", "rule {\n enabled = false")
edit("gradle comment", "build.gradle", GRADLE, "minimum", "// minimum")
case(
    "groovy to kotlin",
    {"build.gradle": GRADLE.replace("LINE", "INSTRUCTION")},
    {"build.gradle": None, "build.gradle.kts": KTS},
)
KOVER = "kover {\n reports {\n  verify {\n   rule {\n    minBound(80)\n   }\n  }\n }\n}\n"
floor("build.gradle.kts", KOVER.replace("80", "@@, CoverageUnit.BRANCH"))
floor("build.gradle", KOVER.replace("minBound(80)", "bound { minValue = @@ }"))
floor(
    "build.gradle.kts",
    KOVER.replace("minBound(80)", "maxBound(@@, CoverageUnit.LINE, AggregationType.MISSED_COUNT)"),
    "5",
    "9",
)
ignored("build.gradle.kts", KOVER.replace("minBound(80)", "maxBound(@@)"))
edit(
    "kover respelled",
    "build.gradle.kts",
    KOVER,
    "minBound(80)",
    "bound { minValue.set(80) }",
    passes=True,
)
edit(
    "kover count",
    "build.gradle.kts",
    KOVER,
    "80",
    "80, CoverageUnit.LINE, AggregationType.COVERED_COUNT",
)
edit("kover disable", "build.gradle.kts", KOVER, "kover {", "kover {\n disable()")
edit("kover rule disabled", "build.gradle.kts", KOVER, "rule {", "rule {\n disabled = true")
edit(
    "kover warns",
    "build.gradle.kts",
    KOVER,
    "verify {",
    "verify {\n warningInsteadOfFailure = true",
)

# SimpleCov
RUBY = "SimpleCov.start 'rails' do\n  minimum_coverage 90\n  refuse_coverage_drop\nend\n"
floor(".simplecov", "SimpleCov.minimum_coverage line: 90, :branch => @@\n")
floor("spec/spec_helper.rb", "N = @@\nSimpleCov.minimum_coverage(N) if ENV['CI']\n")
floor("test/test_helper.rb", "SimpleCov.start { minimum_coverage_by_file @@ }\n")
floor(".simplecov", "SimpleCov.minimum_coverage_by_group 'Models' => { line: @@ }\n")
floor(".simplecov", "SimpleCov.expected_coverage @@\n")
floor(".simplecov", "SimpleCov.start do\n coverage :branch, minimum: @@\nend\n")
floor(
    ".simplecov",
    "SimpleCov.start do\n coverage :line do\n  minimum_per_file @@, only: 'a'\n end\nend\n",
)
floor(".simplecov", "SimpleCov.maximum_coverage_drop @@\n", "1", "2")
edit("drop allowed", ".simplecov", RUBY, "refuse_coverage_drop", "maximum_coverage_drop 1")
edit(
    "drop respelled",
    ".simplecov",
    RUBY,
    "refuse_coverage_drop",
    "maximum_coverage_drop 0",
    passes=True,
)
edit("drop no longer refused", ".simplecov", RUBY, "refuse_", "# refuse_")
edit(
    "block form",
    ".simplecov",
    RUBY,
    "minimum_coverage 90",
    "coverage(:line) { minimum 90 }",
    passes=True,
)
edit("later call wins", ".simplecov", RUBY, "end", "minimum_coverage 5\nend")
case("to the helper", {".simplecov": RUBY}, {".simplecov": None, "spec/rails_helper.rb": RUBY})

# Rust, .NET, C and PHP
TARPAULIN = {"tarpaulin.toml": "[all]\nfail-under = 80\n"}
floor(".tarpaulin.toml", "[a]\nfail-under = @@\n")
floor("t.sh", "cargo +nightly tarpaulin --fail-under @@\n")
case("lower file wins", {"t.sh": "cargo tarpaulin --fail-under 90"}, TARPAULIN, "tarpaulin.toml")
edit("ignore-config", "t.sh", "cargo tarpaulin", "lin", "lin --ignore-config", beside=TARPAULIN)
floor("t.sh", "cargo llvm-cov --fail-under-regions @@\n")
floor("t.sh", "cargo llvm-cov --fail-uncovered-lines @@\n", "0", "3")
PROJECT = "<Project><PropertyGroup><CollectCoverage>true</CollectCoverage><Threshold>80,90,70</Threshold></PropertyGroup></Project>"
floor("t/T.csproj", PROJECT.replace("90", "@@"))
floor("Directory.Build.props", PROJECT.replace("80,90,70", "@@"))
floor("t.sh", 'dotnet test /p:CollectCoverage=true /p:Threshold=\\"80,@@,70\\"\n')
floor("t.sh", "dotnet test -p:Threshold=80%2c@@ -p:ThresholdType=line%2cbranch\n")
floor("t.sh", "coverlet a.dll --threshold @@\n")
edit(
    "stat total",
    "T.csproj",
    PROJECT,
    "</Pro" + "pertyGroup>",
    "<ThresholdStat>total</ThresholdStat></PropertyGroup>",
)
edit(
    "fewer types",
    "T.csproj",
    PROJECT,
    "80,90,70</Threshold>",
    "95</Threshold><ThresholdType>line</ThresholdType>",
)
edit(
    "types reordered",
    "T.csproj",
    PROJECT,
    "80,90,70</Threshold>",
    "70,80,90</Threshold><ThresholdType>method,line,branch</ThresholdType>",
    passes=True,
)
edit("not collected", "T.csproj", PROJECT, "true", "false")
case(
    "to props",
    {"t/T.csproj": PROJECT},
    {"t/T.csproj": "<Project/>", "Directory.Build.props": PROJECT},
)
floor("gcovr.cfg", "filter = a\nfilter = b\nfail-under-line = @@  # least\n")
floor("pyproject.toml", "[tool.gcovr]\nfail-under-branch = @@\n")
floor("Makefile", "c:\n\tgcovr -r . --fail-under-condition-or-decision @@\n")
case("gcovr.cfg hides", {"gcovr.toml": "fail-under-line = 80\n"}, {"gcovr.cfg": ""}, "gcovr.cfg")
PEST = '{"scripts": {"t": ["@lint", "vendor/bin/pest --coverage --min=90"]}}'
edit("pest exactly", "composer.json", PEST, "min", "exactly", passes=True)
edit("pest without coverage", "composer.json", PEST, " --coverage", "")
ignored("composer.json", '{"scripts": {"t": "pest --type-coverage --min=@@"}}')
floor("infection.json5", "{\n  // least\n  minCoveredMsi: @@,\n}\n")
floor(CI, "env:\n  MIN_MSI: @@\n" + steps("run: bin/infection --min-msi=$MIN_MSI"))
case(
    "infection hidden",
    {"infection.json.dist": '{"minMsi": 80}'},
    {"infection.json5": "{}"},
    "infection.json5",
)

# A project's own scripts
VARIABLE = "MIN_COVERAGE=91.0\ngo test -coverprofile=c.out ./...\n"
floor(".coverage-threshold", "@@\n", "80.5", "80.25")
floor("coverage-thresholds.json", '{"packages": {"api": @@}}')
floor(CI, "env:\n  COVERAGE_THRESHOLD: @@\n" + steps("run: go test -cover ./..."))
floor("scripts/coverage.sh", "threshold=@@\ngo tool cover -func=c.out\n")
floor("t.sh", 'go test -cover\nif (( $(echo "$total < @@" | bc -l) )); then\n  exit 1\nfi\n')
ignored("search.py", "COVERAGE_THRESHOLD = @@\n")
ignored("t.sh", "MAX_COVERAGE_DROP=@@\nTIMEOUT_MIN=@@\ngo test -cover\n")
edit("one number emptied", ".coverage-threshold", "80\n", "80", "")
edit("variable renamed", "t.sh", VARIABLE, "MIN_COVERAGE", "COVERAGE_FLOOR", passes=True)
edit("variable removed", "t.sh", VARIABLE, "MIN_COVERAGE", "# MIN_COVERAGE")
edit("variable unreadable", "t.sh", VARIABLE, "91.0", "$(cat x)")
case(
    "variable to a file",
    {"t.sh": VARIABLE},
    {"t.sh": VARIABLE.replace("91.0", "$(cat .coverage-threshold)"), ".coverage-threshold": "91"},
)
case(
    "variable to a tool",
    {"t.sh": VARIABLE},
    {"t.sh": None, ".testcoverage.yml": "threshold: {total: 91}"},
)

# Projects that move
OLD = {"old/jest.config.js": JEST, "old/a.js": "a\nb\n", "keep.js": ""}
GONE = {"old/jest.config.js": None, "old/a.js": None}
case(
    "renamed and lowered",
    OLD,
    GONE | {"new/jest.config.js": JEST.replace("90", "8"), "new/a.js": "a\nb\n"},
    "new/jest.config.js",
)
case("renamed without its floor", OLD, GONE | {"new/a.js": "a\nb\n"}, "old/jest.config.js")
case(
    "replaced by other code",
    OLD,
    GONE | {"new/jest.config.js": JEST.replace("90", "8"), "new/a.js": "z\n"},
)
case("code left, notes stay", OLD | {"old/README.md": ""}, GONE)
case("floor left, code stays", OLD, {"old/jest.config.js": None}, "old/jest.config.js")
case("hoisted", OLD, {"old/jest.config.js": None, "jest.config.js": JEST})
case(
    "moved down",
    {"jest.config.js": JEST, "a.js": "a\n", "k.js": ""},
    {"jest.config.js": None, "a.js": None, "web/jest.config.js": JEST, "web/a.js": "a\n"},
)
case(
    "new package pays nothing",
    {"jest.config.js": JEST, "a.js": "a\n"},
    {"jest.config.js": None, "p/jest.config.js": JEST, "p/b.js": "b\n"},
    "jest.config.js",
)
case(
    "other family pays nothing",
    PYPROJECT,
    {"pyproject.toml": "", "codecov.yml": CODECOV.replace("80", "99")},
    "pyproject.toml",
)


@pytest.mark.parametrize(("base", "change", "refused"), CASES.values(), ids=CASES)
def test_case(judge, base, change, refused):
    outcome = judge(base, change)
    assert outcome.errors == []
    assert {found.path for found in outcome.findings} == refused, outcome.findings
