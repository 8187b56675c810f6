"""Codecov, go-test-coverage and octocov."""

from checks.coverage_ratchet.cases import CI, CODECOV, Cases, steps

cases = Cases()

AUTO = CODECOV.replace("80%", "auto")
cases.floor("dev/.codecov.yaml", CODECOV.replace("80", "@@").replace("project", "patch"))
cases.floor("codecov.yml", "a: &a {target: @@}\ncoverage: {status: {patch: {x: {<<: *a}}}}\n")
cases.floor(
    "codecov.yml",
    "flag_management:\n  default_rules:\n    statuses:\n      - {type: project, target: @@}\n",
)
cases.floor(
    "codecov.yml",
    "component_management:\n  individual_components:\n    - component_id: a\n"
    "      statuses:\n        - {type: patch, target: @@}\n",
)
cases.edit("range", "codecov.yml", CODECOV, "70..", "10..")
cases.edit(
    "slack added", "codecov.yml", CODECOV, "80%", "80%\n        threshold: 1", "LOOSENED :7 80 1 0"
)
cases.edit("slack paid for", "codecov.yml", CODECOV, "80%", "85%\n        threshold: 1")
cases.edit(
    "slack removed", "codecov.yml", AUTO + "        threshold: 1%\n", "        threshold: 1%\n", ""
)
cases.edit("to auto", "codecov.yml", CODECOV, "80%", "auto", "UNREADABLE :6 80")
cases.edit("from auto", "codecov.yml", AUTO, "auto", "80%")
cases.edit(
    "status disabled", "codecov.yml", CODECOV, "80%", "80%\n        enabled: no", "OFF :7 80"
)
cases.edit("status off", "codecov.yml", AUTO, "\n        target: auto", " off", "OFF :5")
cases.edit(
    "group off",
    "codecov.yml",
    AUTO.replace("default", "a"),
    "\n      a:\n        target: auto",
    " false",
    "REMOVED :4",
)
cases.edit(
    "all off",
    "codecov.yml",
    CODECOV,
    CODECOV[CODECOV.index("\n    project") :],
    " off",
    "OFF :3 80",
)
cases.edit("status renamed", "codecov.yml", CODECOV, "default", "app")
cases.edit(
    "lower status added", "codecov.yml", CODECOV, "80%", "80%\n      new:\n        target: 5%"
)
cases.edit("was informational", "codecov.yml", CODECOV + "        informational: true\n", "80", "5")
cases.add(
    "root hides .github",
    {".github/codecov.yml": CODECOV},
    {"codecov.yml": "comment: no\n"},
    "OFF codecov.yml:1 80",
)
cases.add(
    "moved to .github",
    {"codecov.yml": CODECOV},
    {"codecov.yml": None, ".github/codecov.yml": CODECOV},
)
GO = (
    "threshold:\n  file: 70\n  total: 90\noverride:\n"
    "  - {path: ^a/, threshold: 100}\n  - {path: ^b/, threshold: 75}\n"
)
GO_CODE = {"a/a.go": "", "b/b.go": "", "c/c.go": ""}
ACTION = steps(
    "uses: vladopajic/go-test-coverage@v2\n        with:\n          config: ./.testcoverage.yml"
)
cases.floor(".github/.testcoverage-local.yml", "threshold: {package: @@}\n")
cases.floor(".testcoverage.yml", "diff: {threshold: @@}\n", "0", "-0.5")
cases.floor(
    "gate.yml",
    "threshold: {total: @@}\n",
    beside={"t.sh": "go run x/go-test-coverage/v2@latest --config=gate.yml"},
)
cases.floor(CI, ACTION + "          threshold-total: @@\n")
cases.ignored("alerts.yml", "threshold: {total: @@}\n")
cases.edit(
    "input overrides",
    CI,
    ACTION,
    "coverage.yml",
    "coverage.yml\n          threshold-total: 5",
    "LOWERED :8 90 5",
    beside={".testcoverage.yml": GO},
)
cases.edit(
    "override lowered", ".testcoverage.yml", GO, "100", "99", "LOWERED :5 100 99", beside=GO_CODE
)
cases.edit(
    "override removed",
    ".testcoverage.yml",
    GO,
    "  - {path: ^a/, threshold: 100}\n",
    "",
    "REMOVED :5 100",
    beside=GO_CODE,
)
cases.edit(
    "lower override",
    ".testcoverage.yml",
    GO,
    "ide:\n",
    "ide:\n  - {path: ^c/, threshold: 5}\n",
    "LOWERED :5 70 5",
    beside=GO_CODE,
)
cases.edit(
    "higher override",
    ".testcoverage.yml",
    GO,
    "ide:\n",
    "ide:\n  - {path: ^c/, threshold: 71}\n",
    beside=GO_CODE,
)
cases.add(
    "go file moved",
    {".testcoverage.yml": GO},
    {".testcoverage.yml": None, ".github/.testcoverage.yml": GO},
)
cases.floor("octocov.yaml", "coverage:\n  acceptable: '>= @@%'\n")
cases.floor(".octocov.yml", "coverage:\n  acceptable: current >= 60% && diff >= @@%\n", "0", "-1")
cases.ignored(
    ".octocov.yml", "codeToTestRatio:\n  acceptable: @@\ntestExecutionTime:\n  acceptable: @@\n"
)
cases.edit(
    "octocov emptied", ".octocov.yml", "coverage:\n  acceptable: 60%\n", " 60%", "", "REMOVED :2 60"
)
cases.ignored("app/codecov.yml", CODECOV.replace("80", "@@"))
cases.ignored("pnpm-lock.yaml", "jest: {coverage: @@}\n" + "[" * 200)
cases.edit("auto removed", "codecov.yml", AUTO, AUTO, "comment: no\n", "REMOVED :1")
cases.edit(
    "a total of 100 is enough", ".testcoverage.yml", GO.replace("90", "100"), "  file: 70\n", ""
)
cases.add(
    "laxer second file",
    GO_CODE | {".testcoverage.yml": GO},
    {".testcoverage-local.yml": GO + "  - {path: ^c/, threshold: 5}\n"},
)

test_case = cases.as_test()
