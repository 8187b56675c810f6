"""Ways to switch a gate off with no edit to its number, and edits that only look like them."""

from checks.coverage_ratchet.cases import CI, CODECOV, JEST, PYPROJECT, Cases, steps

cases = Cases()

GATE = "pytest --cov=shop --cov-fail-under=90"
SCRIPT = f"#!/bin/sh\nset -e\n{GATE}\necho done\n"
for ending in (
    " 2>&1 || true",
    " > log.txt || :",
    " || echo low",
    " || /bin/true",
    " | tee log.txt",
    " 2>&1 | tee log.txt || true",
    " && echo fine || exit 0",
):
    cases.edit(ending, "t.sh", SCRIPT, "=90", f"=90{ending}", "OFF :3 90")
for ending in (" 2>&1", " || { echo low; exit 1; }", " || echo low && false", " || status=$?"):
    cases.edit(ending, "t.sh", SCRIPT, "=90", f"=90{ending}")
STRICT = SCRIPT.replace("set -e", "set -eo pipefail").replace("=90", "=90 | tee log.txt")
cases.edit("pipefail", "t.sh", STRICT.replace(" | tee log.txt", ""), "=90", "=90 | tee log.txt")
cases.edit("pipefail dropped", "t.sh", STRICT, "o pipefail", "", "OFF :3 90")
cases.edit("strict pipe forgiven", "t.sh", STRICT, "log.txt", "log.txt || true", "OFF :3 90")
cases.edit("set +e", "t.sh", SCRIPT, "set -e", "set +e", "OFF :2 90")
cases.edit("set +e and a test", "t.sh", SCRIPT.replace("echo done", "exit $?"), "set -e", "set +e")
cases.edit("braces", "t.sh", SCRIPT, GATE, f"{{ {GATE}; }} || true", "OFF :3 90")
cases.edit(
    "the tests still gate",
    "t.sh",
    "pytest --cov\ncoverage report\n",
    "report",
    "report | tee log",
    beside=PYPROJECT,
)
cases.edit("then true", "Makefile", f"t:\n\t{GATE}\n", "=90", "=90; true", "OFF :2 90")
cases.edit(
    "tox", "tox.ini", f"[testenv]\ncommands =\n  {GATE}\n", "pytest", "- pytest", "OFF :3 90"
)
cases.edit("in the background", "t.sh", SCRIPT, "=90", "=90 &", "OFF :3 90")
cases.edit("waited for", "t.sh", SCRIPT, "=90", "=90 &\nwait $!")
cases.edit("before a server", "t.sh", SCRIPT, "=90", "=90; serve &")
for statement in (
    "if ! @; then echo low; fi",
    'if ! @; then\n  # For now.\n  echo "::warning::low; add tests" >&2\nfi',
    "if ! @ \\\n  -q\nthen echo low; fi",
    "if @; then echo fine; else echo low; fi",
    "if false; then @; fi",
    "if false\nthen\n  @\nfi",
):
    cases.edit(statement, "t.sh", SCRIPT, GATE, statement.replace("@", GATE), "OFF :3 90")
for statement in (
    "if ! @; then echo low; exit 1; fi",
    "if @; then echo fine; else exit 1; fi",
    "if true; then @; fi",
    "if ! @; then\n  echo low && exit 1\nfi",
    "if ! @; then\n  echo low\n  failed=1\nfi",
    "if ! @; then\n  echo failed=1 >> $GITHUB_ENV\nfi",
    'if ! @; then\n  echo "##vso[task.complete result=Failed]"\nfi',
    "if ! which uv; then echo slow; fi\n@",
    "if false; then\n  ls\nelse\n  @\nfi",
    "if false; then ls; fi\n@",
    "if false || true; then\n  @\nfi",
):
    cases.edit(statement, "t.sh", SCRIPT, GATE, statement.replace("@", GATE))

# Steps and jobs
STEP = steps(f"run: {GATE}\n        id: tests")
for setting in ("continue-on-error: true", "if: false", "if: ${{ false }}", "if: false && a"):
    cases.edit(setting, CI, STEP, "id: tests", f"id: tests\n        {setting}", "OFF :7 90")
for setting in ("continue-on-error: ${{ matrix.new }}", "if: a == false || b", "if: always()"):
    cases.edit(setting, CI, STEP, "id: tests", f"id: tests\n        {setting}")
cases.edit("job never runs", CI, STEP, "    steps:", "    if: false\n    steps:", "OFF :4 90")
cases.edit(
    "failed later",
    CI,
    STEP + "      - if: steps.tests.outcome == 'failure'\n        run: exit 1\n",
    "id: tests",
    "id: tests\n        continue-on-error: true",
)
cases.edit("piped under bash", CI, STEP, "=90", "=90 | tee log\n        shell: bash")
PIPED = "=90 | tee log\n        shell: "
for name in ("sh", "bash -el {0}"):
    cases.edit(f"piped under {name}", CI, STEP, "=90", PIPED + name, "OFF :5 90")
cases.edit("piped with pipefail", CI, STEP, "=90", PIPED + "bash -eo pipefail {0}")
cases.edit("piped on Windows", CI, STEP + "    runs-on: windows-latest\n", "=90", "=90 | tee log")
OTHER_STEP = STEP + "      - run: set -o pipefail; ls | wc\n"
cases.edit("pipefail in another step", CI, OTHER_STEP, "=90", "=90 | tee log", "OFF :5 90")
cases.edit("a version", "t.sh", "c8 --check-coverage --lines 90 mocha\n", "c8", "npx c8@10")
GITLAB = f"t:\n  script:\n    - {GATE}\n"
cases.edit(
    "GitLab", ".gitlab-ci.yml", GITLAB, "t:\n  s", "t:\n  allow_failure: true\n  s", "OFF :2 90"
)
MANUAL = "t:\n  when: manual\n"
cases.edit("manual", ".gitlab-ci.yml", GITLAB, "t:\n  s", f"{MANUAL}  s", "OFF :2 90")
cases.edit("blocking", ".gitlab-ci.yml", GITLAB, "t:\n  s", f"{MANUAL}  allow_failure: false\n  s")

# Callers
NPM = {"package.json": '{"scripts": {"test": "jest --coverage", "lint": "eslint"}}'}
NPM |= {"jest.config.js": JEST}
MAKE = {"Makefile": f"all: cov\ncheck: cov\ncov:\n\t{GATE}\nlint:\n\truff check\n"}
for call, beside in (
    ("npm test", NPM),
    ("yarn run test", NPM),
    ("make cov", MAKE),
    ("make -j2 lint check", MAKE),
    ("bash ci/t.sh", {"ci/t.sh": SCRIPT}),
    ("./ci/t.sh", MAKE | {"ci/t.sh": "make cov\n"}),
    ("tox -e py", {"tox.ini": f"[testenv]\ncommands = {GATE}\n"}),
):
    cases.edit(call, CI, steps(f"run: {call}"), call, f"{call} || true", "OFF :5 90", beside=beside)
CALL = steps("run: make cov", "run: make lint")
cases.edit("another task", CI, CALL, "lint", "lint || true", beside=MAKE)
cases.edit(
    "its step", CI, CALL, "cov", "cov\n        continue-on-error: true", "OFF :6 90", beside=MAKE
)
cases.edit(
    "another caller stays", CI, CALL.replace("lint", "check"), "cov", "cov || true", beside=MAKE
)
cases.edit("a new, lenient caller", CI, steps("run: ls"), "ls", "make cov || true", beside=MAKE)
cases.edit("make -i", CI, CALL, "make cov", "make -i cov", "OFF :5 90", beside=MAKE)
cases.edit("from a script", "t.sh", "make cov\n", "cov", "cov || true", "OFF :1 90", beside=MAKE)
cases.edit(
    "no coverage",
    CI,
    steps("run: npm test"),
    "test\n",
    "test -- --no-coverage\n",
    "OFF :5 90",
    beside=NPM,
)
for call in ("make cov &", "if ! make cov; then echo low; fi"):
    cases.edit(call, "t.sh", "make cov\n", "make cov", call, "OFF :1 90", beside=MAKE)

# Arguments that a runner hands on
TOX = {"tox.ini": f"[testenv]\ncommands = {GATE} {{posargs}}\n"}
LOW = "tox -- --cov-fail-under=10"
for old, new, beside, findings in (
    ("tox", LOW, TOX, ["LOWERED :5 90 10"]),
    ("tox", "tox -- --cov-fail-under=95", TOX, []),
    ("tox", "tox -- --cov-report=xml", TOX, []),
    ("tox", LOW, {"tox.ini": f"[testenv]\ncommands = {GATE}\n"}, []),
    ("tox", f"{LOW} && tox", TOX, []),
    ("ls", LOW, TOX, []),
    (LOW, f"{LOW} -v", TOX, []),
    ("npm test", "npm test -- --coverage=false", NPM, ["OFF :5 90"]),
    ("yarn test", "yarn test --coverage=false", NPM, ["OFF :5 90"]),
    ("npm test", "npm test -- --coverage --ci", NPM, []),
    ("npm test", "npm test -- --coverage=false && npm test -- --coverage", NPM, []),
    ("npm test", "npm test -- --coverage=false && npx jest --coverage", NPM, []),
    ("npm run lint", "npm run lint -- --coverage=false", NPM, []),
):
    cases.edit(f"{old} to {new}", CI, steps(f"run: {old}"), old, new, *findings, beside=beside)
cases.add(
    "an argument between the old floor and the new",
    TOX | {CI: steps("run: tox")},
    {"tox.ini": TOX["tox.ini"].replace("90", "99"), CI: steps("run: tox -- --cov-fail-under=95")},
)

# pytest
ADDOPTS = {"pytest.ini": "[pytest]\naddopts = --cov=shop --cov-fail-under=90\n"}
ASKS = PYPROJECT | {"pytest.ini": "[pytest]\naddopts = --cov=shop\n"}
for flags in (
    "-o addopts=",
    '--override-ini="addopts=-q"',
    "--cov-reset",
    "-p no:cov",
    "-c /dev/null",
):
    for beside in (ADDOPTS, ASKS):
        cases.edit(
            flags, "t.sh", "pytest\n", "pytest", f"pytest {flags}", "OFF :1 90", beside=beside
        )
for flags in ("-o log_cli=true", "--cov-reset --cov=shop", "-p no:randomly", "-o addopts= --cov"):
    cases.edit(flags, "t.sh", "pytest\n", "pytest", f"pytest {flags}", beside=ASKS)
for path, text, lines, place in (
    ("t.sh", "@pytest\n", "export PYTEST_ADDOPTS=--no-cov\n", 1),
    ("t.sh", "@pytest\n", 'PYTEST_ADDOPTS="-q --no-cov"\nexport PYTEST_ADDOPTS\n', 1),
    ("Makefile", "@t:\n\tpytest\n", "export PYTEST_ADDOPTS := --no-cov\n", 1),
    ("tox.ini", "[testenv]\n@commands = pytest\n", "setenv =\n  PYTEST_ADDOPTS = --no-cov\n", 3),
    (CI, steps("run: @ls", "run: pytest"), 'echo "PYTEST_ADDOPTS=--no-cov" >> $GITHUB_ENV; ', 5),
):
    base = ADDOPTS | {path: text.replace("@", "")}
    cases.add(
        f"exported in {path}", base, {path: text.replace("@", lines)}, f"OFF {path}:{place} 90"
    )
cases.edit(
    "not exported", "t.sh", "pytest\n", "pytest", "PYTEST_ADDOPTS=--no-cov\npytest", beside=ADDOPTS
)
cases.edit(
    "exported too late",
    "t.sh",
    "pytest\n",
    "\n",
    "\nexport PYTEST_ADDOPTS=--no-cov\n",
    beside=ADDOPTS,
)

# Jest, Vitest, nyc and c8
THRESHOLD = "coverageThreshold: { global: { lines: 90 } }"
for name, text, findings in (
    (
        "in a project",
        f"module.exports = {{ projects: [{{ {THRESHOLD} }}] }}",
        ["REMOVED jest.config.js:1 90"],
    ),
    (
        "in a named project",
        f"const a = {{ {THRESHOLD} }}; module.exports = {{ projects: [a] }}",
        ["REMOVED jest.config.js:1 90"],
    ),
    (
        "in an unused constant",
        f"const a = {{ {THRESHOLD} }}; module.exports = {{}}",
        ["REMOVED jest.config.js:1 90"],
    ),
    ("in both", f"const a = {{ {THRESHOLD} }}; module.exports = {{ ...a, projects: [a] }}", []),
):
    cases.add(name, NPM, {"jest.config.js": text}, *findings)
cases.add(
    "in a file that nothing names",
    NPM,
    {"jest.config.js": "", "jest.old.js": JEST},
    "REMOVED jest.config.js:1 90",
)
VITEST = "export default { test: { coverage: { thresholds: { lines: 90 } } } }"
for name, old, new in (
    ("beside test", "test: { coverage", "test: {}, ...{ coverage"),
    ("in a Vitest project", VITEST[15:], f"{{ test: {{ projects: [{VITEST[15:]}] }} }}"),
    ("under global", "{ lines: 90 }", "{ global: { lines: 90 } }"),
):
    cases.edit(name, "vitest.config.ts", VITEST, old, new, "REMOVED :1 90")
RC = '{"check-coverage": true, "lines": 95}'
C8 = '{"scripts": {"test": "c8 --all mocha"}}'
C8RC = {".c8rc.json": RC, "other.json": "{}", "same.json": RC}
cases.edit(
    "c8 --config", "package.json", C8, "--all", "--config other.json", "OFF :1 95", beside=C8RC
)
cases.edit("c8 -c, as strict", "package.json", C8, "--all", "-c same.json", beside=C8RC)
cases.edit(
    "mocha's --config", "package.json", C8, "mocha", "mocha --config other.json", beside=C8RC
)
cases.edit("c8 dropped", "package.json", C8, "c8 --all ", "", "OFF :1 95", beside=C8RC)
cases.edit("c8 to nyc", "package.json", C8, "c8", "nyc", beside={".nycrc": RC})
cases.edit("to nyc, with c8's file", "package.json", C8, "c8", "nyc", "OFF :1 95", beside=C8RC)
cases.add(
    "only nyc reads it",
    {"package.json": C8, ".nycrc": RC},
    {".nycrc": None, ".nycrc.yml": RC},
    "OFF .nycrc:1 95",
)
cases.add("both read it", {"package.json": C8, ".c8rc": RC}, {".c8rc": None, ".nycrc": RC})

# What the tools' documentation says
GO_CODE = {"a/x/a.go": "", "a/b.go": ""}
OVERRIDES = ["  - {path: ^a/x, threshold: 95}\n", "  - {path: ^a, threshold: 80}\n"]
GO = "threshold: {file: 50}\noverride:\n" + "".join(OVERRIDES)
for flag in "fkt":
    cases.floor("t.sh", f"go-test-coverage -p c.out -{flag} @@\n")
cases.edit(
    "overrides swapped",
    ".testcoverage.yml",
    GO,
    "".join(OVERRIDES),
    "".join(OVERRIDES[::-1]),
    "LOWERED :3 95 80",
    beside=GO_CODE,
)
cases.edit(
    "an override that never matches first",
    ".testcoverage.yml",
    GO,
    "80}\n",
    "80}\n  - {path: ^a/b, threshold: 1}\n",
    beside=GO_CODE,
)
cases.edit(
    "a second minimum",
    ".simplecov",
    "SimpleCov.minimum_coverage 90\n",
    "\n",
    "\nSimpleCov.minimum_coverage branch: 9\n",
    "LOWERED :2 90 0",
)
KOVER = "kover {\n reports {\n  verify {\n   rule { bound(80, 100) }\n  }\n }\n}\n"
cases.floor("build.gradle.kts", KOVER.replace("80", "@@"))
cases.floor("build.gradle.kts", KOVER.replace("80, 100", "maxValue = 100, minValue = @@"))
cases.edit(
    "onCheck", "build.gradle.kts", KOVER, "verify {", "verify {\n onCheck = false", "OFF :4 80"
)
cases.edit(
    "onCheck, but run by name",
    "build.gradle.kts",
    KOVER,
    "verify {",
    "verify {\n onCheck = false",
    beside={"t.sh": "./gradlew koverVerify"},
)
cases.edit(
    "task left out",
    "t.sh",
    "./gradlew koverVerify",
    "Verify",
    "Verify || true",
    "OFF :1 80",
    beside={"build.gradle.kts": KOVER},
)
UNNAMED = "coverage:\n  status:\n    project:\n      target: @@\n"
cases.floor("codecov.yml", UNNAMED)
cases.edit(
    "unnamed and off",
    "codecov.yml",
    UNNAMED.replace("@@", "80"),
    "80",
    "80\n      informational: true",
    "OFF :5 80",
)
cases.add("given a name", {"codecov.yml": UNNAMED.replace("@@", "80")}, {"codecov.yml": CODECOV})
for key in ("paths: [a]", "branches: [old]"):
    cases.edit(key, "codecov.yml", CODECOV, "80%", f"80%\n        {key}", "LOOSENED :7 80")
PATHS = CODECOV + "        paths: [a/, b/]\n"
cases.edit("only left out", "codecov.yml", CODECOV, "80%", "80%\n        paths: ['!a']")
cases.edit(
    "a path dropped", "codecov.yml", PATHS, ", b/", "", "LOOSENED :7 80", beside={"b/b.py": ""}
)
cases.edit("a path that is gone", "codecov.yml", PATHS, "b/", "c/", beside={"c/b.py": ""})

# Leaving code out is not the ratchet's to judge.
cases.edit("omit", ".coveragerc", "[report]\nfail_under = 90\n", "90", "90\nomit = shop/*")

test_case = cases.as_test()
