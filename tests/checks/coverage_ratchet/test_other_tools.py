"""The tools of Ruby, Rust, .NET, C and PHP, and a project's own scripts."""

from checks.coverage_ratchet.cases import CI, Cases, steps

cases = Cases()

RUBY = "SimpleCov.start 'rails' do\n  minimum_coverage 90\n  refuse_coverage_drop\nend\n"
cases.floor(".simplecov", "SimpleCov.minimum_coverage line: 90, :branch => @@\n")
cases.floor("spec/spec_helper.rb", "N = @@\nSimpleCov.minimum_coverage(N) if ENV['CI']\n")
cases.floor("test/test_helper.rb", "SimpleCov.start { minimum_coverage_by_file @@ }\n")
cases.floor(".simplecov", "SimpleCov.minimum_coverage_by_group 'Models' => { line: @@ }\n")
cases.floor(".simplecov", "SimpleCov.expected_coverage @@\n")
cases.floor(".simplecov", "SimpleCov.start do\n coverage :branch, minimum: @@\nend\n")
cases.floor(
    ".simplecov",
    "SimpleCov.start do\n coverage :line do\n  minimum_per_file @@, only: 'a'\n end\nend\n",
)
cases.floor(".simplecov", "SimpleCov.maximum_coverage_drop @@\n", "1", "2")
cases.edit(
    "drop allowed",
    ".simplecov",
    RUBY,
    "refuse_coverage_drop",
    "maximum_coverage_drop 1",
    "LOWERED :3 0 1",
)
cases.edit("drop respelled", ".simplecov", RUBY, "refuse_coverage_drop", "maximum_coverage_drop 0")
cases.edit("drop no longer refused", ".simplecov", RUBY, "refuse_", "# refuse_", "REMOVED :3 0")
cases.edit(
    "block form", ".simplecov", RUBY, "minimum_coverage 90", "coverage(:line) { minimum 90 }"
)
cases.edit(
    "later call wins", ".simplecov", RUBY, "end", "minimum_coverage 5\nend", "LOWERED :4 90 5"
)
cases.add(
    "strict profile",
    {".simplecov": RUBY.replace("refuse", "# ")},
    {".simplecov": "SimpleCov.start 'strict'"},
)
cases.add("to the helper", {".simplecov": RUBY}, {".simplecov": None, "spec/rails_helper.rb": RUBY})

# Rust, .NET, C and PHP
TARPAULIN = {"tarpaulin.toml": "[all]\nfail-under = 80\n"}
cases.floor(".tarpaulin.toml", "[a]\nfail-under = @@\n")
cases.floor("t.sh", "cargo +nightly tarpaulin --fail-under @@\n")
cases.add(
    "lower file wins",
    {"t.sh": "cargo tarpaulin --fail-under 90"},
    TARPAULIN,
    "LOWERED tarpaulin.toml:2 90 80",
)
cases.edit(
    "ignore-config",
    "t.sh",
    "cargo tarpaulin",
    "lin",
    "lin --ignore-config",
    "OFF :1 80",
    beside=TARPAULIN,
)
cases.floor("t.sh", "cargo llvm-cov --fail-under-regions @@\n")
cases.floor("t.sh", "cargo llvm-cov --fail-uncovered-lines @@\n", "0", "3")
PROJECT = (
    "<Project><PropertyGroup><CollectCoverage>true</CollectCoverage>"
    "<Threshold>80,90,70</Threshold></PropertyGroup></Project>"
)
cases.floor("t/T.csproj", PROJECT.replace("90", "@@"))
cases.floor("Directory.Build.props", PROJECT.replace("80,90,70", "@@"))
cases.floor("t.sh", 'dotnet test /p:CollectCoverage=true /p:Threshold=\\"80,@@,70\\"\n')
cases.floor("t.sh", "dotnet test -p:Threshold=80%2c@@ -p:ThresholdType=line%2cbranch\n")
cases.floor("t.sh", "coverlet a.dll --threshold @@\n")
cases.edit(
    "stat total",
    "T.csproj",
    PROJECT,
    "</Pro" + "pertyGroup>",
    "<ThresholdStat>total</ThresholdStat></PropertyGroup>",
    "LOOSENED :1 80",
    "LOOSENED :1 90",
    "LOOSENED :1 70",
)
cases.edit(
    "fewer types",
    "T.csproj",
    PROJECT,
    "80,90,70</Threshold>",
    "95</Threshold><ThresholdType>line</ThresholdType>",
    "REMOVED :1 90",
    "REMOVED :1 70",
)
cases.edit(
    "types reordered",
    "T.csproj",
    PROJECT,
    "80,90,70</Threshold>",
    "70,80,90</Threshold><ThresholdType>method,line,branch</ThresholdType>",
)
cases.edit(
    "not collected", "T.csproj", PROJECT, "true", "false", "OFF :1 80", "OFF :1 90", "OFF :1 70"
)
cases.add(
    "to props",
    {"t/T.csproj": PROJECT},
    {"t/T.csproj": "<Project/>", "Directory.Build.props": PROJECT},
)
cases.floor("gcovr.cfg", "filter = a\nfilter = b\nfail-under-line = @@  # least\n")
cases.floor("pyproject.toml", "[tool.gcovr]\nfail-under-branch = @@\n")
cases.floor("Makefile", "c:\n\tgcovr -r . --fail-under-condition-or-decision @@\n")
cases.add(
    "gcovr.cfg hides",
    {"gcovr.toml": "fail-under-line = 80\n"},
    {"gcovr.cfg": ""},
    "OFF gcovr.cfg:1 80",
)
PEST = '{"scripts": {"t": ["@lint", "vendor/bin/pest --coverage --min=90"]}}'
cases.edit("pest exactly", "composer.json", PEST, "min", "exactly")
cases.edit("pest without coverage", "composer.json", PEST, " --coverage", "", "OFF :1 90")
cases.ignored("composer.json", '{"scripts": {"t": "pest --type-coverage --min=@@"}}')
cases.floor("infection.json5", "{\n  // least\n  minCoveredMsi: @@,\n}\n")
cases.floor(CI, "env:\n  MIN_MSI: @@\n" + steps("run: bin/infection --min-msi=$MIN_MSI"))
cases.add(
    "infection hidden",
    {"infection.json.dist": '{"minMsi": 80}'},
    {"infection.json5": "{}"},
    "OFF infection.json5:1 80",
)

# A project's own scripts
VARIABLE = "MIN_COVERAGE=91.0\ngo test -coverprofile=c.out ./...\n"
cases.floor(".coverage-threshold", "@@\n", "80.5", "80.25")
cases.floor("coverage-thresholds.json", '{"packages": {"api": @@}}')
cases.floor(CI, "env:\n  COVERAGE_THRESHOLD: @@\n" + steps("run: go test -cover ./..."))
cases.floor("scripts/coverage.sh", "threshold=@@\ngo tool cover -func=c.out\n")
cases.floor("t.sh", 'go test -cover\nif (( $(echo "$total < @@" | bc -l) )); then\n  exit 1\nfi\n')
cases.ignored("search.py", "COVERAGE_THRESHOLD = @@\n")
cases.ignored("t.sh", "MAX_COVERAGE_DROP=@@\nTIMEOUT_MIN=@@\ngo test -cover\n")
cases.edit("one number emptied", ".coverage-threshold", "80\n", "80", "", "REMOVED :1 80")
cases.edit("variable renamed", "t.sh", VARIABLE, "MIN_COVERAGE", "COVERAGE_FLOOR")
cases.edit(
    "variable removed", "t.sh", VARIABLE, "MIN_COVERAGE", "# MIN_COVERAGE", "REMOVED :1 91.0"
)
cases.edit("variable unreadable", "t.sh", VARIABLE, "91.0", "$(cat x)", "REMOVED :1 91.0")
cases.add(
    "variable to a file",
    {"t.sh": VARIABLE},
    {"t.sh": VARIABLE.replace("91.0", "$(cat .coverage-threshold)"), ".coverage-threshold": "91"},
)
cases.add(
    "variable to a tool",
    {"t.sh": VARIABLE},
    {"t.sh": None, ".testcoverage.yml": "threshold: {total: 91}"},
)
cases.ignored("Makefile", "COVERAGE_TARGET = ./v@@\nt:\n\tgo test -cover\n")
cases.edit("gcovr comment", "gcovr.cfg", "fail-under-line = 80\n", "80", "80  # least")
cases.ignored("t.sh", "CLOUD_COVERAGE_MIN=@@\npython tiles.py --coverage $CLOUD_COVERAGE_MIN\n")

LINE, BRANCH = " --threshold-type line", " --threshold-type branch"
TYPED = f"coverlet a.dll --threshold 90{LINE}{BRANCH}"
cases.edit("a repeated type dropped", "t.sh", TYPED, LINE, "", "REMOVED :1 90")
cases.edit("repeated types reordered", "t.sh", TYPED, LINE + BRANCH, BRANCH + LINE)

test_case = cases.as_test()
