"""Gates that a project made itself, and numbers that reach a gate from elsewhere."""

from checks.coverage_ratchet.cases import CI, JEST, Cases, steps

cases = Cases()

MEASURE = "go test -coverprofile=c.out ./...\ntotal=$(go tool cover -func=c.out | tail -1)\n"
READ_XML = 'rate = float(parse("coverage.xml").get("line-rate")) * 100\n'
READ_JSON = "const { total } = require('../coverage/coverage-summary.json');\n"


def step(script):
    return steps(
        "run: |\n" + "".join(f"          {line}\n" for line in script.splitlines()).rstrip()
    )


# Comparisons
for comparison in (
    '[ "$total" -ge @@ ]',
    'test @@ -le "${total%.*}" || exit 1',
    'if [ "$total" -lt @@ ]; then\n  echo low\n  exit 1\nfi',
    "if (( total >= @@ )); then\n  echo fine\nelse\n  exit 1\nfi",
    'if [ "$total" -lt @@ ]; then\n  bad=1\nfi\nexit $bad',
    "go tool cover -func=c.out | awk '/total/ { if ($3 + 0 < @@) exit 1 }'",
    "awk -v t=$total -v least=@@ 'BEGIN { exit t < least }'",
    "low=$(cat c.txt | awk '{ if ($3 < @@) print $1 }')\nif [ -n \"$low\" ]; then exit 1; fi",
    'hold() {\n  least=$2\n  [ "$total" -ge "$least" ] || exit 1\n}\nhold ./api @@',
    'x=@@\nif [ "$total" -lt "$x" ]; then exit 1; fi',
):
    cases.floor("ci.sh", f"{MEASURE}{comparison}\n")
    cases.floor(CI, step(MEASURE + comparison))
cases.floor(
    "Makefile", "c:\n\tgo test -cover\n\t@if [ $$total -lt @@ ]; then \\\n\t\texit 1; \\\n\tfi\n"
)
cases.floor(
    CI, steps("run: go test -cover", "if: steps.c.outputs.coverage < @@\n        run: exit 1")
)
cases.floor("scripts/gate.py", f"{READ_XML}if rate < @@:\n    sys.exit('too low')\n")
cases.floor("tools/gate.py", f"{READ_XML}assert rate + epsilon >= @@\n")
cases.floor(
    "tools/gate.py", f"{READ_XML}low = [a for a in b if a.rate < @@]\nif low:\n    exit(1)\n"
)
cases.floor("tools/gate.js", f"{READ_JSON}if (total.lines.pct < @@) {{\n  process.exit(1);\n}}\n")
cases.floor(
    "ci.ps1", "dotnet test --collect 'XPlat Code Coverage'\nif ($pct -lt @@) { throw 'low' }\n"
)
for harmless in (
    'if [ "$total" -ge @@ ]; then\n  color=green\nelse\n  color=red\nfi',
    'if [ "$total" -lt @@ ]; then\n  echo "::warning::low"\nfi',
    'THRESHOLD=@@\nif [ "$total" -ge $THRESHOLD ]; then\n  color=green\nfi',
    'echo "coverage: $total < @@"',
    'if [ "$seconds" -gt @@ ]; then exit 1; fi',
    "COVERAGE_WARN_THRESHOLD=@@\nCOVERAGE_TIMEOUT=@@",
    "head -n @@ coverage.txt",
    "node -e \"mark = coverage >= @@ ? 'fine' : 'low'\"",
):
    cases.ignored("ci.sh", f"{MEASURE}{harmless}\n")
cases.ignored("ci.sh", 'total=$(count)\n[ "$total" -ge @@ ]\n')
cases.ignored("src/insurance/coverage.py", "MIN_COVERAGE = @@\nassert rate > MIN_COVERAGE\n")

# Variables and tables
FAILS = "if rate < wanted:\n    sys.exit(1)\n"
for text in (
    "THRESHOLD = @@\n",
    "MINIMUM: float = @@\n",
    'parser.add_argument(\n    "--min",\n    type=float,\n    default=@@,\n)\n',
    'least = float(os.environ.get("LEAST", "@@"))\n',
    "least = float(sys.argv[1]) if sys.argv[1:] else @@\n",
    'FLOORS = {\n    "shop/api.py": 95,\n    "shop/timer.py": @@,\n}\n',
    'FLOORS = [("api", 95), ("db", @@)]\n',
):
    cases.floor("scripts/check_coverage.py", text + READ_XML + FAILS)
cases.floor("scripts/check_coverage.py", f"LEAST = @@\n{READ_XML}{FAILS}", "0.9", "0.8")
cases.ignored(
    "scripts/check_coverage.py", f'"""--min: @@"""\nWIDTH = @@\nprint("-" * @@)\n{READ_XML}'
)
cases.floor("scripts/coverage.mjs", f"{READ_JSON}const min = {{ lines: 95, branches: @@ }};\n")
cases.floor("scripts/coverage.mjs", f"{READ_JSON}const MIN = Number(process.env.MIN ?? @@);\n")
cases.floor(
    "cmd/covercheck/main.go",
    '// Reads a coverprofile.\nvar min = flag.Float64("min", @@, "percent")\n',
)
for text in (
    'floor_of() {\n  case "$1" in\n    api) echo @@ ;;\n  esac\n}\n',
    "declare -A MIN=(\n  [api]=@@\n)\n",
    'FLOORS=(\n  "pkg/api:@@"\n)\n',
):
    cases.floor("scripts/coverage.sh", text + MEASURE)
cases.floor("scripts/check_coverage.py", f"PACKAGES = {{\n    'api': @@,\n}}\n{READ_XML}{FAILS}")
cases.floor("scripts/check_coverage.rb", "MIN = @@\nabort 'low' if pct < MIN\n")
cases.floor("ci.sh", "pytest --cov\npython -c \"p = total('coverage.json'); exit(p < @@)\"\n")
cases.floor(
    "azure-pipelines.yml", "steps:\n- inputs:\n    checkCoverage: true\n    coverageThreshold: @@\n"
)

# Arguments and inputs
BY_POSITION = {
    "gate.py": f"least = float(sys.argv[2]) if len(sys.argv) > 2 else 5\n{READ_XML}{FAILS}"
}
cases.floor("t.sh", "python gate.py coverage.xml @@\n", beside=BY_POSITION)
cases.floor("composer.json", '{"scripts": {"c": "coverage-check clover.xml @@"}}')
cases.floor(
    CI,
    steps("run: ci/gate.sh\n        env: {COVERAGE_MIN: @@}"),
    beside={"ci/gate.sh": f"{MEASURE}hold $COVERAGE_MIN"},
)
CHECKER = {"scripts/check-coverage.sh": f'min="${{1:-50}}"\n{MEASURE}[ "$total" -ge "$min" ]\n'}
cases.floor(CI, steps("run: bash scripts/check-coverage.sh @@"), beside=CHECKER)
cases.floor("Makefile", "N = @@\nc:\n\t./scripts/check-coverage.sh $(N)\n", beside=CHECKER)
cases.floor("Makefile", "c:\n\tpython -m gate coverage.xml --threshold @@\n")
cases.floor("package.json", '{"scripts": {"c": "node tools/coverage.js --branches=@@"}}')
cases.floor(CI, steps("run: very_good test --min-coverage @@"))
cases.floor(CI, steps("uses: a/lcov-gate@v1\n        with:\n          minimum: @@"))
cases.floor(
    CI,
    "jobs:\n  t:\n    uses: a/b/.github/workflows/dart.yml@v1\n    with:\n      min_coverage: @@\n",
)
SUMMARY = steps("uses: a/CodeCoverageSummary@v1\n        with:\n          thresholds: '@@ 95'")
cases.floor(CI, SUMMARY + "          fail_below_min: true\n")
cases.ignored(CI, SUMMARY)
cases.ignored(CI, steps("uses: a/coverage-action@v1\n        with:\n          MINIMUM_GREEN: @@"))
cases.ignored(
    CI,
    steps(
        "uses: a/upload@v1\n        with:\n          name: coverage\n          retention-days: @@"
    ),
)
cases.ignored("Makefile", "c:\n\t./scripts/coverage.sh --timeout @@ --jobs 8\n")
cases.ignored(
    "Makefile", "c:\n\t./coverage.sh @@\n", beside={"coverage.sh": f"timeout=$1\n{MEASURE}exit 1"}
)
cases.ignored("Makefile", "c:\n\t./coverage.sh @@\n", beside={"coverage.sh": f"{MEASURE}head -$1"})
cases.floor(
    "Makefile",
    "c:\n\t./coverage.sh -t @@\n",
    beside={"coverage.sh": f"case $1 in\n-t) least=$2;;\n{MEASURE}"},
)

# A default, and its callers
CALL = steps("run: scripts/check-coverage.sh 85")
BARE = steps("run: scripts/check-coverage.sh")
[(PATH, TEXT)] = CHECKER.items()
cases.edit("default in force", PATH, TEXT, "50", "40", "LOWERED :1 50 40", beside={CI: BARE})
cases.edit("default overridden", PATH, TEXT, "50", "40", beside={CI: CALL})
cases.edit("argument dropped", CI, CALL, " 85", "", "LOWERED :5 85 50", beside=CHECKER)
cases.edit("lower argument", CI, BARE, ".sh", ".sh 20", "LOWERED :5 50 20", beside=CHECKER)
cases.edit("higher argument", CI, BARE, ".sh", ".sh 70", beside=CHECKER)
cases.add(
    "argument made the default", CHECKER | {CI: CALL}, {CI: BARE, PATH: TEXT.replace("50", "85")}
)
cases.edit(
    "lower variable",
    CI,
    BARE,
    ".sh",
    ".sh\n        env: {LEAST: 20}",
    "LOWERED :6 50 20",
    beside={PATH: TEXT.replace("{1:", "{LEAST:")},
)
MAKE = {"Makefile": "MIN_COV ?= 90\ncov:\n\tpytest --cov --cov-fail-under=$(MIN_COV)\n"}
cases.edit(
    "given to make",
    CI,
    steps("run: make cov"),
    "cov",
    "cov MIN_COV=20",
    "LOWERED :5 90 20",
    beside=MAKE,
)

# Files of data
for reader, path, text in (
    ("least=$(cat ci/bar)", "ci/bar", "# The floor.\n@@\n"),
    ("x=$(jq .coverage.min quality.json)", "quality.json", '{"coverage": {"min": @@}, "kb": 9}'),
    ("done < $ROOT/ci/floors.txt", "ci/floors.txt", "pkg/a 95\npkg/b @@\n"),
    ("x=$(yq .lines coverage-baseline.yml)", "coverage-baseline.yml", "lines: @@\n"),
    ("x=$(jq . cov-baseline.json)", "cov-baseline.json", '{"lines": {"covered": 7, "pct": @@}}'),
):
    cases.floor(path, text, beside={"ci.sh": f'{MEASURE}{reader}\n[ "$total" -ge "$x" ]\n'})
cases.floor(
    "ci/gate.json",
    '{"api": @@}',
    beside={"Makefile": "c:\n\tpython check_coverage.py ci/gate.json"},
)
READS = {"ci.sh": f'{MEASURE}jq . coverage.json quality.json\n[ "$total" -ge "$x" ]\n'}
cases.ignored("coverage.json", '{"totals": {"percent_covered": @@}}', beside=READS)
cases.ignored("quality.json", '{"coverage": {"min": 5}, "bundle": {"min": @@}}', beside=READS)
cases.ignored("coverage-baseline.json", '{"lines": @@}', beside=READS)

# Switched off, removed and rewritten
GATE = f'{MEASURE}if [ "$total" -lt 80 ]; then\n  echo low\n  exit 1\nfi\n'
NAMED = "MIN_COVERAGE=80\n" + GATE.replace("80", "$MIN_COVERAGE")
cases.edit("no exit", "ci.sh", GATE, "  exit 1\n", "", "OFF :3 80")
cases.edit("exit 0", "ci.sh", GATE, "exit 1", "exit 0", "OFF :3 80")
cases.edit("fails through a function", "ci.sh", "stop() {\n  exit 2\n}\n" + GATE, "exit 1", "stop")
cases.edit(
    "turned round",
    "ci.sh",
    GATE,
    "-lt 80 ]; then\n  echo low\n  exit 1\nfi",
    "-ge 80 ]; then\n  exit 0\nfi\nexit 1",
)
cases.edit("no comparison", "ci.sh", GATE, GATE[len(MEASURE) :], "", "REMOVED :2 80")
cases.edit(
    "step forgiven", CI, step(GATE), "- run", "- continue-on-error: true\n        run", "OFF :5 80"
)
cases.edit(
    "its user forgiven",
    CI,
    "env: {MIN_COVERAGE: 80}\n" + step(NAMED[16:]),
    "- run",
    "- if: false\n        run",
    "OFF :6 80",
)
cases.edit("call forgiven", CI, CALL, "85", "85 || true", "OFF :5 85", beside=CHECKER)
cases.edit("bare call forgiven", CI, BARE, ".sh", ".sh || true", "OFF :5 50", beside=CHECKER)
cases.edit("into a variable", "ci.sh", GATE, GATE, NAMED)
cases.edit(
    "into a lower variable", "ci.sh", GATE, GATE, NAMED.replace("80", "70"), "LOWERED :1 80 70"
)
cases.edit("out of a variable", "ci.sh", NAMED, NAMED, GATE)
cases.edit("renamed", "ci.sh", NAMED, "MIN_COVERAGE", "x")
cases.edit("in a form that is not read", "ci.sh", GATE, GATE[len(MEASURE) :], "at_least 80\n")
cases.add(
    "into a program", {"ci.sh": GATE}, {"ci.sh": None, "ci/gate.py": f"{READ_XML}assert rate >= 80"}
)
cases.add(
    "a copy of the tool's floor",
    {"ci.sh": GATE, ".octocov.yml": "coverage: {acceptable: 80}"},
    {"ci.sh": ""},
)
TABLE = {
    "scripts/coverage.sh": f'MIN=70\nFLOORS=(\n  "a/x:90"\n  "b/x:50"\n)\n{MEASURE}',
    "a/x/a.go": "",
    "b/x/b.go": "",
}
WITHOUT_A = {"scripts/coverage.sh": TABLE["scripts/coverage.sh"].replace('  "a/x:90"\n', "")}
cases.add("row dropped", TABLE, WITHOUT_A, "REMOVED scripts/coverage.sh:3 90")
cases.add("row leaves with its code", TABLE, WITHOUT_A | {"a/x/a.go": None})
cases.edit(
    "exception dropped",
    "scripts/coverage.sh",
    TABLE["scripts/coverage.sh"],
    '"b/x:50"',
    "",
    beside=TABLE,
)

# Numbers that reach a tool from elsewhere
FLAG = "pytest --cov --cov-fail-under="
cases.floor(CI, steps('run: echo "N=@@" >> "$GITHUB_ENV"', f"run: {FLAG}$N"))
cases.floor(
    CI, steps('run: echo "ARGS=--cov-fail-under=@@" >> $GITHUB_ENV', "run: pytest --cov $ARGS")
)
cases.floor(
    CI, steps("run: echo n=@@ >> $GITHUB_OUTPUT", f"run: {FLAG}${{{{ steps.a.outputs.n }}}}")
)
cases.floor(
    CI,
    "on:\n  workflow_call:\n    inputs:\n      n: {default: @@}\n"
    + steps(f"run: {FLAG}${{{{ inputs.n }}}}")[9:],
)
MATRIX = (
    "jobs:\n  t:\n    strategy:\n      matrix:\n        include:\n"
    "          - {part: a, n: 70}\n          - {part: b, n: @@}\n    steps:\n"
    f"      - run: {FLAG}${{{{ matrix.n }}}} ${{{{ matrix.part }}}}\n"
)
cases.floor(CI, MATRIX)
cases.floor(CI, MATRIX.replace(FLAG, "./check-coverage.sh --min "))
cases.edit("a new row", CI, MATRIX.replace("@@", "90"), "90}", "90}\n          - {part: c, n: 5}")
cases.edit(
    "rows swap numbers",
    CI,
    MATRIX.replace("@@", "90"),
    "70}\n          - {part: b, n: 90",
    "90}\n          - {part: b, n: 70",
    "LOWERED :7 90 70",
)
cases.floor("ci/vars.sh", "N=@@\n", beside={"t.sh": f". ci/vars.sh\n{FLAG}$N\n"})
cases.floor("vars.mk", "N := @@\n", beside={"Makefile": f"include vars.mk\nt:\n\t{FLAG}$(N)\n"})
cases.floor(
    "ci/limits.py",
    "N = @@\n",
    beside={"noxfile.py": "from ci.limits import N\ns.run('pytest', f'--cov-fail-under={N}')"},
)
cases.floor("ci/n.txt", "@@\n", beside={"t.sh": f"{FLAG}$(cat ci/n.txt)\n"})
for path, text, use in (
    ("limits.js", "exports.N = @@", "const { N } = require('./limits');"),
    ("limits.json", '{"a": @@}', "const N = require('./limits.json').a;"),
    ("ci/a.ts", "export const least = @@", "import { least as N } from './ci/a.js';"),
    ("ci/a.mjs", "export default { lines: @@ }", "import a from './ci/a.mjs'; const N = a.lines;"),
):
    config = {"jest.config.js": use + JEST.replace("90", "N")}
    cases.floor(path, text, beside=config)
    cases.add(
        f"moved to {path}", {"jest.config.js": JEST}, config | {path: text.replace("@@", "90")}
    )
cases.floor(
    "ci/common.js",
    JEST.replace("90", "@@"),
    beside={"jest.config.js": "module.exports = require('./ci/common')"},
)
cases.edit(
    "into an array",
    "t.sh",
    f"{FLAG}90\n",
    f"{FLAG}90",
    'a=(\n  --cov # on\n)\na+=(--cov-fail-under=90)\npytest "${a[@]}"',
)
cases.edit(
    "double-quoted",
    CI,
    steps(f"run: {FLAG}90"),
    f"{FLAG}90",
    r'"pytest --cov \\\n  --cov-fail-under=90\n"',
)
cases.edit("an unknown variable renamed", "t.sh", f"{FLAG}$A\n", "$A", "$B")

PARTS = "./check-coverage.sh api {}\n./check-coverage.sh db {}\n"
for api, db, findings in ((70, 85, ["LOWERED t.sh:1 80 70"]), (60, 80, ["LOWERED t.sh:1 80 60"])):
    change = {"t.sh": PARTS.format(api, db)}
    cases.add(f"api {api}, db {db}", {"t.sh": PARTS.format(80, 60)}, change, *findings)
cases.edit("a part renamed", "t.sh", PARTS.format(80, 60), "api", "web")

# A gate's number in a matrix, or in a file that it imports
COMPARE = f'{MEASURE}[ "$total" -ge "$least" ]\n'
MATRIX = "    strategy:\n      matrix:\n        include:\n          - cov: @@\n"
cases.floor(CI, step(COMPARE.replace("$least", "${{ matrix.cov }}")) + MATRIX)
cases.floor(CI, step(COMPARE) + "        env:\n          least: ${{ matrix.cov }}\n" + MATRIX)
SOURCES = {"ci/cov.sh": f'. "$(dirname "$0")/lib.sh"\n{COMPARE}'}
for path, text, gate in (
    ("ci/lib.sh", "export least=@@\n", SOURCES),
    (
        "ci/cov-floors.sh",
        "# Read by tests.\nMIN_COVERAGE=@@\necho 0%\n",
        {"t.sh": ". ci/cov-floors.sh\n" + COMPARE.replace("least", "MIN_COVERAGE")},
    ),
    ("ci.env", "least=@@\n", {CI: step(f"cat ci.env >> $GITHUB_ENV\n{COMPARE}")}),
    ("mk/a.mk", "N := @@\n", {"Makefile": "include mk/a.mk\nc:\n\t./check-coverage.sh $(N)\n"}),
    (
        "tools/limits.py",
        "FLOORS = {\n    'api': @@,\n}\n",
        {"tools/cov.py": f"from limits import FLOORS\n{READ_XML}assert rate >= FLOORS[name]\n"},
    ),
    (
        "tools/lib.mjs",
        "export const MIN = @@;\n",
        {"tools/a.js": f"import {{ MIN }} from './lib.mjs'\n{READ_JSON}assert(total.pct >= MIN)\n"},
    ),
):
    cases.floor(path, text, beside=gate)
cases.ignored("ci/lib.sh", "least=85\nDISK_THRESHOLD=@@\n", beside=SOURCES)
INLINE = {"ci/cov.sh": f"least=90\n{COMPARE}"}
cases.add("into an imported file", INLINE, SOURCES | {"ci/lib.sh": "least=90\n"})
cases.add("out of an imported file", SOURCES | {"ci/lib.sh": "least=90\n"}, INLINE)
cases.add(
    "lowered on the way into an imported file",
    INLINE,
    SOURCES | {"ci/lib.sh": "least=80\n"},
    "LOWERED ci/lib.sh:1 90 80",
)

# What the called script makes of a number
GATE = f'least=${{1:-50}}\n{MEASURE}if [ "$total" -lt "$least" ]; then\n  echo low\n  exit 1\nfi\n'
CALLER = {CI: steps("run: ci/gate.sh 90")}
cases.floor(CI, steps("run: ci/gate.sh @@"), beside={"ci/gate.sh": GATE})
cases.edit("it stops failing", "ci/gate.sh", GATE, "  exit 1\n", "", "OFF :1 90", beside=CALLER)
cases.floor("t.sh", "./check-coverage.sh --total @@\n")
cases.ignored("t.sh", "./coverage-report.sh --total @@ --limit @@\n")
cases.floor("t.sh", f'{MEASURE}if [ "$total" -lt @@ ]; then false; fi\n')
AWK = "c:\n\tgo test -cover\n\t@awk '/total/ { if ($$3 < 90) exit 1 }' c.txt\n"
cases.edit("make ignores it", "Makefile", AWK, "@awk", "-@awk", "OFF :3 90")
cases.edit("only awk exits", "Makefile", AWK, "c.txt", "c.txt || true", "OFF :3 90")

# The default of a variable of the environment
for default in ("Number(process.env.MIN ?? @@)", "parseInt(process.env.MIN || '@@', 10)"):
    cases.floor("jest.config.js", JEST.replace("90", default))
cases.floor(".simplecov", 'SimpleCov.minimum_coverage ENV.fetch("MIN", @@).to_i\n')
cases.floor(".simplecov", "SimpleCov.minimum_coverage ({ line: @@ })\n")

test_case = cases.as_test()
