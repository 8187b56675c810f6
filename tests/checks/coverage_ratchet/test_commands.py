"""Flags on commands, in every kind of file that carries them."""

from checks.coverage_ratchet.cases import CI, JEST, PYPROJECT, Cases, steps

cases = Cases()

MAKE = "test:\n\tpytest --cov=shop\n"
FLAG = "test:\n\tpytest --cov=shop --cov-fail-under=90\n"
cases.floor(
    "Makefile", "t:\n\t@$(PYTEST) --cov \\\n\t  --cov-fail-under=@@ # it's --cov-fail-under=99\n"
)
cases.floor(
    "Makefile", "N ?= @@\nARGS = --cov\nARGS += --cov-fail-under=$(N)\nt:\n\tpytest $(ARGS)\n"
)
cases.floor("justfile", 'n := "@@"\ntest:\n    uv run pytest --cov --cov-fail-under={{ n }}\n')
cases.floor("scripts/coverage", "#!/bin/sh -e\n${PREFIX}coverage report --fail-under=@@\n")
cases.floor("scripts/t.sh", 'N="${N:-@@}"\n(cd . && python -m coverage report --fail-under "$N")\n')
cases.floor("t.sh", 'docker run x sh -c "pytest --cov --cov-fail-under=@@"\n')
cases.floor(
    "t.ps1",
    "<# pytest --cov-fail-under=99 #>\n$Min = @@\npytest --cov `\n  --cov-fail-under=$Min\n",
)
cases.floor(".travis.yml", "script:\n  - flake8\n  - pytest --cov --cov-fail-under @@\n")
cases.floor(
    ".gitlab-ci.yml",
    "variables:\n  N: '@@'\nt:\n  script:\n    - coverage report --fail-under=$N\n",
)
cases.floor(CI, steps("run: >-\n          pytest --cov\n          --cov-fail-under=@@"))
cases.floor(
    CI,
    steps(
        "run: |\n          pip install pytest\n"
        "          pytest --cov \\\n            --cov-fail-under=@@"
    ),
)
cases.floor(CI, "env:\n  N: @@\n" + steps("run: pytest --cov --cov-fail-under=${{ env.N }}"))
cases.floor(
    "noxfile.py",
    'def t(s):\n    s.run(\n        "pytest",\n        "--cov-fail-under=@@",\n    )\n',
)
cases.floor(
    "noxfile.py", 'N = @@\ndef t(s):\n    s.run("coverage", "report", f"--fail-under={N}")\n'
)
cases.floor(
    "pyproject.toml", '[tool.hatch.envs.a.scripts]\nt = "pytest --cov --cov-fail-under=@@"\n'
)
cases.floor("Jenkinsfile", "stage('t') {\n  sh 'pytest --cov --cov-fail-under=@@'\n}\n")
cases.ignored(
    "Makefile", "l:\n\tpylint --fail-under=@@ a\n\tinterrogate --fail-under @@\n\tcoverage report\n"
)
cases.ignored("Makefile", "l:\n\tcoverage report && pylint --fail-under=@@ a\n")
cases.ignored(
    "Makefile", "t:\n\t# pytest --cov-fail-under=@@\n\t@echo pytest --cov-fail-under=@@\n"
)
cases.ignored(CI, steps("name: pytest --cov-fail-under=@@\n        run: pytest --cov"))
cases.ignored("NOTES", "pytest --cov --cov-fail-under=@@\n")
cases.ignored("notes", "pytest --cov --cov-fail-under=@@\n")
for folder in ("tests/fixtures/a", "pkg/testdata", "examples/a", "docs", "tests/data"):
    cases.ignored(f"{folder}/.coveragerc", "[report]\nfail_under = @@\n")
cases.edit(
    "flag added to a gate",
    "Makefile",
    MAKE,
    "shop",
    "shop --cov-fail-under=0",
    "LOWERED :2 90 0",
    beside=PYPROJECT,
)
cases.edit(
    "reworded and lowered",
    "Makefile",
    MAKE,
    "shop",
    "shop -x --cov-fail-under=5",
    "LOWERED :2 90 5",
    beside=PYPROJECT,
)
cases.edit(
    "no-cov on a gate", "Makefile", MAKE, "shop", "shop --no-cov", "OFF :2 90", beside=PYPROJECT
)
cases.edit(
    "cov dropped from a gate", "Makefile", MAKE, " --cov=shop", "", "OFF :1 90", beside=PYPROJECT
)
cases.edit(
    "cov stays in CI",
    "Makefile",
    MAKE,
    " --cov=shop",
    "",
    beside=PYPROJECT | {CI: steps("run: pytest --cov")},
)
cases.edit("handed to tox", "Makefile", MAKE, "pytest --cov=shop", "tox", beside=PYPROJECT)
cases.edit(
    "was no gate",
    "Makefile",
    MAKE + "s:\n\tpytest a\n",
    "pytest a",
    "pytest a --cov --cov-fail-under=0",
    beside=PYPROJECT,
)
cases.edit(
    "sharded",
    "Makefile",
    MAKE,
    "shop",
    "shop --cov-fail-under=0\n\tcoverage report",
    beside=PYPROJECT,
)
cases.edit(
    "only writes a report",
    "t.sh",
    "coverage xml\ncoverage report\n",
    "xml",
    "xml --fail-under=0",
    beside=PYPROJECT,
)
cases.edit(
    "rcfile set aside",
    "t.sh",
    "coverage report\n",
    "report",
    "report --rcfile=/dev/null",
    "OFF :1 90",
    beside=PYPROJECT,
)
cases.edit("flag dropped", "Makefile", FLAG, " --cov-fail-under=90", "", "REMOVED :2 90")
cases.edit(
    "flag dropped, twin stays",
    "Makefile",
    FLAG,
    " --cov-fail-under=90",
    "",
    "REMOVED :2 90",
    beside={"t.sh": FLAG},
)
cases.edit(
    "flag falls back to less",
    "Makefile",
    FLAG.replace("90", "95"),
    " --cov-fail-under=95",
    "",
    "LOWERED :2 95 90",
    beside=PYPROJECT,
)
cases.edit(
    "flag falls back to as much", "Makefile", FLAG, " --cov-fail-under=90", "", beside=PYPROJECT
)
cases.edit("command commented out", "Makefile", FLAG, "\tpytest", "\t# pytest", "REMOVED :2 90")
cases.edit("command reworded", "Makefile", FLAG, "pytest", "uv run pytest -x tests")
cases.edit("or true", "Makefile", FLAG, "90", "90 || true", "OFF :2 90")
cases.edit("or exit", "Makefile", FLAG, "90", "90 || (echo low; exit 1)")
cases.edit("last flag wins", "Makefile", FLAG, "90", "90 --cov-fail-under=5", "LOWERED :2 90 5")
cases.edit(
    "lower command added",
    "Makefile",
    FLAG,
    "test:",
    "a:\n\tpytest --cov=shop --cov-fail-under=0\ntest:",
)
cases.edit(
    "continue-on-error",
    CI,
    steps("run: pytest --cov --cov-fail-under=90"),
    "90",
    "90\n        continue-on-error: true",
    "OFF :6 90",
)
TWO = "a:\n\tpytest --cov --cov-fail-under=95 a\nb:\n\tpytest --cov --cov-fail-under=60 b\n"
cases.add(
    "two swapped",
    {"Makefile": TWO},
    {"Makefile": TWO.replace("95", "x").replace("60", "95").replace("x", "60")},
    "LOWERED Makefile:2 95 60",
)
cases.edit(
    "one of two dropped",
    "Makefile",
    TWO,
    "pytest --cov --cov-fail-under=60 b",
    "true",
    "REMOVED :4 60",
)
cases.add("twin dropped", {"Makefile": FLAG, "t.sh": FLAG}, {"t.sh": "make test\n"})
cases.add(
    "moved to CI",
    {"Makefile": FLAG},
    {"Makefile": None, CI: steps("run: pytest --cov --cov-fail-under=90")},
)
cases.add(
    "moved to CI lower",
    {"Makefile": FLAG},
    {"Makefile": None, CI: steps("run: pytest --cov --cov-fail-under=9")},
    "LOWERED .github/workflows/ci.yml:5 90 9",
)
cases.add("key to flag", PYPROJECT | {"Makefile": MAKE}, {"pyproject.toml": "", "Makefile": FLAG})
cases.add(
    "key to lower flag",
    PYPROJECT | {"Makefile": MAKE},
    {"pyproject.toml": "", "Makefile": FLAG.replace("90", "50")},
    "LOWERED Makefile:2 90 50",
)
API = {"api/.coveragerc": "[report]\nfail_under = 90\n"}
cases.edit(
    "working-directory",
    CI,
    steps("working-directory: api\n        run: pytest --cov"),
    "--cov",
    "--cov --cov-fail-under=5",
    "LOWERED :6 90 5",
    beside=API,
)
cases.edit(
    "cd",
    "Makefile",
    "t:\n\tcd api && pytest --cov\n",
    "--cov",
    "--cov --cov-fail-under=5",
    "LOWERED :2 90 5",
    beside=API,
)
cases.floor("t.sh", "uv run --with coverage coverage report --fail-under=@@")
cases.edit("only passed on", "t.sh", "pytest --cov-fail-under=$1", " --cov-fail-under=$1", "")
cases.add(
    "twin with other options",
    {"Makefile": FLAG.replace("90", "90 -n auto"), "t.sh": FLAG.replace("90", "90 --tb short")},
    {"t.sh": ""},
)
cases.add(
    "both reworded, one lowered",
    {"Makefile": TWO},
    {"Makefile": TWO.replace("pytest", "pytest -x").replace("60", "50")},
    "LOWERED Makefile:4 60 50",
)
cases.add(
    "both moved, one lowered",
    {"Makefile": TWO},
    {"Makefile": None, "t.sh": TWO.replace("60", "50")},
    "LOWERED t.sh:4 60 50",
)
cases.floor(CI, steps("uses: actions-rs/tarpaulin@v0.1\n        with: {args: --fail-under @@}"))
cases.floor("noxfile.py", 'a = s.posargs or ["--cov-fail-under=@@"]\ns.run("pytest", *a)\n')
cases.ignored("t.sh", "cat <<EOF\nusage: pytest --cov-fail-under=@@\nEOF\n")
cases.edit(
    "default arguments",
    "tox.ini",
    "[testenv]\ncommands = pytest --cov --cov-fail-under=90\n",
    "--cov --cov-fail-under=90",
    "{posargs:--cov={a} --cov-fail-under=90}",
)
cases.edit(
    "report dropped", "t.sh", "pytest --cov a\ncoverage xml\n", "coverage xml", "", beside=PYPROJECT
)
cases.floor(".husky/pre-push", "pytest --cov --cov-fail-under=@@\n")
cases.floor("scripts/coverage", "coverage report --fail-under=@@\n")
cases.ignored("scripts/tool", "#!/usr/bin/env python\npytest --cov --cov-fail-under=@@\n")
cases.floor("t.sh", 'LEAST="${COVERAGE_THRESHOLD:-@@}"\ngo test -coverprofile=c.out\n')
cases.add(
    "a report is not taken for the gate",
    PYPROJECT | {"t.sh": "coverage xml -i\ncoverage report -i\n"},
    {"t.sh": "coverage xml --fail-under=0\ncoverage lcov --fail-under=0\ncoverage report\n"},
)

GATED = steps("run: pytest --cov=shop", "run: make docs")
ADDOPTS = "\n        env:\n          PYTEST_ADDOPTS: --cov-fail-under=5"
cases.edit(
    "PYTEST_ADDOPTS on the step",
    CI,
    GATED,
    "shop",
    f"shop{ADDOPTS}",
    "LOWERED :7 90 5",
    beside=PYPROJECT,
)
cases.edit("PYTEST_ADDOPTS on another step", CI, GATED, "docs", f"docs{ADDOPTS}", beside=PYPROJECT)
cases.edit(
    "PYTEST_ADDOPTS below a flag",
    CI,
    GATED,
    "shop",
    f"shop --cov-fail-under=90{ADDOPTS}",
    beside=PYPROJECT,
)
cases.edit(
    "PYTEST_ADDOPTS on the workflow",
    CI,
    GATED,
    "jobs:",
    "env:\n  PYTEST_ADDOPTS: -q --no-cov\njobs:",
    "OFF :3 90",
    beside=PYPROJECT,
)
cases.edit(
    "PYTEST_ADDOPTS in front",
    CI,
    GATED,
    "pytest",
    'PYTEST_ADDOPTS="-q --no-cov" pytest',
    "OFF :5 90",
    beside=PYPROJECT,
)
COLLECTS = {"jest.config.js": JEST.replace("{", "{ collectCoverage: true,", 1)}
cases.edit(
    "Jest's flag is false",
    "t.sh",
    "jest",
    "jest",
    "jest --coverage=false",
    "OFF :1 90",
    beside=COLLECTS,
)
cases.edit(
    "c8's flag is false",
    "t.sh",
    "c8 node t",
    "c8",
    "c8 --check-coverage=false",
    "OFF :1 90",
    beside={".nycrc": '{"check-coverage": true}'},
)
cases.edit("make ignores the failure", "Makefile", FLAG, "pytest", "-pytest", "OFF :2 90")
cases.add("one of two twins dropped", {"Makefile": FLAG * 2}, {"Makefile": FLAG})
cases.add(
    "one of two twins stripped",
    {"Makefile": FLAG * 2},
    {"Makefile": FLAG + MAKE},
    "REMOVED Makefile:4 90",
)
cases.floor("noxfile.py", 'N = @@\ns.run("coverage", "report", "--fail-under=" + str(N))\n')

cases.add(
    "deleted beside a new zero",
    PYPROJECT,
    {"pyproject.toml": "", "t.sh": "coverage xml --fail-under=0"},
    "REMOVED pyproject.toml:1 90",
)

test_case = cases.as_test()
