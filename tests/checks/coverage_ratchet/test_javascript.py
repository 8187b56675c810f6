"""Jest, Vitest, nyc, c8 and Bun."""

from checks.coverage_ratchet.cases import CI, JEST, Cases, steps

cases = Cases()

CODE = {"src/a/x.js": "x\n", "src/b.js": "b\n"}
KEYED = JEST.replace("},\n  }", "},\n    './src/a/': { lines: 95 },\n  }")
SCRIPT = '{"scripts": {"test": "jest --coverage"}}'
cases.floor(
    "jest.config.ts",
    "export default merge(base, {coverageThreshold: {global: {'lines': @@}}} as C)",
)
cases.floor("jest.config.json", '{"coverageThreshold": {"global": {"lines": @@}}}')
cases.floor(
    "jest.config.mjs",
    "const t = {lines: @@}; const global = {...t}; export default {coverageThreshold: {global}}",
)
cases.floor(
    "jest.config.cjs",
    "const t = {a: {b: @@}}; module.exports = {coverageThreshold: {global: {lines: t.a.b}}}",
)
cases.floor(
    "jest.config.js",
    "const c = {}; c.coverageThreshold = {global: {lines: @@}}; module.exports = c",
)
cases.floor(
    "jest.config.js", "const b = {lines: 90}; x = {coverageThreshold: {global: {...b, lines: @@}}}"
)
CHOICE = JEST.replace("90", "process.env.CI ? 90 : 0")
cases.edit("expression lowered", "jest.config.js", CHOICE, "90", "80", "UNREADABLE :3 90 0 80 0")
cases.edit("expression raised", "jest.config.js", CHOICE, "90", "95")
cases.floor("jest.config.js", JEST.replace("90", "@@"), "-10", "-11")
cases.floor("jest.preset.js", JEST.replace("90", "@@"))
cases.floor("package.json", '{"jest": {"coverageThreshold": {"global": {"lines": @@}}}}')
cases.floor(
    "package.json",
    r'{"scripts": {"t": "jest --coverageThreshold=' + r"""'{\"global\":{\"lines\":@@}}'"}}""",
)
cases.ignored(
    "jest.config.js", "module.exports = {\n // coverageThreshold: {global: {lines: @@}}\n}"
)
cases.ignored("src/jest.test.js", JEST.replace("90", "@@"))
cases.edit(
    "negative to 0", "jest.config.js", JEST.replace("90", "-10"), "-10", "0", "LOWERED :3 -10 0"
)
cases.edit(
    "negative to positive",
    "jest.config.js",
    JEST.replace("90", "-10"),
    "-10",
    "99",
    "UNREADABLE :3 -10 99",
)
cases.edit("negative to 100", "jest.config.js", JEST.replace("90", "-10"), "-10", "100")
cases.edit("positive to negative", "jest.config.js", JEST, "90", "-1", "UNREADABLE :3 90 -1")
cases.edit("misspelt", "jest.config.js", JEST, "Threshold", "Thresholds", "REMOVED :3 90")
cases.edit(
    "unreadable and unchanged", "jest.config.js", JEST.replace("90", "f(), branches: 1"), "1", "2"
)
cases.edit(
    "path key removed",
    "jest.config.js",
    KEYED,
    "'./src/a/': { lines: 95 },",
    "",
    "REMOVED :4 95",
    beside=CODE,
)
cases.edit(
    "lower path key removed",
    "jest.config.js",
    KEYED.replace("95", "50"),
    "'./src/a/': { lines: 50 },",
    "",
    beside=CODE,
)
cases.edit(
    "path key respelled", "jest.config.js", KEYED.replace("95", "50"), "a/", "a/**", beside=CODE
)
cases.add("higher path key", CODE | {"jest.config.js": JEST}, {"jest.config.js": KEYED})
cases.add(
    "path key leaves",
    CODE | {"jest.config.js": KEYED},
    {"jest.config.js": JEST, "src/a/x.js": None},
)
LOW_KEY = KEYED.replace("95", "50")
cases.add(
    "path key follows",
    CODE | {"jest.config.js": LOW_KEY},
    {"jest.config.js": LOW_KEY.replace("a/", "c/"), "src/a/x.js": None, "src/c/x.js": "x\n"},
)
cases.edit(
    "run without coverage",
    "package.json",
    SCRIPT,
    " --coverage",
    "",
    "OFF :1 90",
    beside={"jest.config.js": JEST},
)
cases.edit(
    "coverage=false",
    "package.json",
    SCRIPT,
    "coverage",
    "coverage=false",
    "OFF :1 90",
    beside={"jest.config.js": JEST},
)
cases.edit(
    "empty threshold flag",
    "package.json",
    SCRIPT,
    "coverage",
    "coverage --coverageThreshold='{}'",
    "OFF :1 90",
    beside={"jest.config.js": JEST},
)
cases.add(
    "flag to collectCoverage",
    {"package.json": SCRIPT, "jest.config.js": JEST},
    {
        "package.json": SCRIPT.replace(" --coverage", ""),
        "jest.config.js": JEST.replace("{\n", "{collectCoverage: true,", 1),
    },
)
cases.add(
    "flag to CI",
    {"package.json": SCRIPT, "jest.config.js": JEST},
    {"package.json": SCRIPT.replace(" --coverage", ""), CI: steps("run: npm test -- --coverage")},
)
cases.edit(
    "collectCoverage off",
    "jest.config.js",
    JEST.replace("{\n", "{collectCoverage: true,", 1),
    "true",
    "false",
    "OFF :2 90",
)
cases.add(
    "to a shared file",
    {"jest.config.js": JEST},
    {"jest.config.js": "module.exports = require('./jest.base')", "jest.base.js": JEST},
)
VITEST = "export default defineConfig({test: {coverage: {thresholds: {lines: 90}}}})"
cases.floor("vite.config.mts", VITEST.replace("90", "@@"))
cases.floor("vitest.config.ts", VITEST.replace("lines: 90", "'src/**': {lines: @@}"))
cases.floor(
    "package.json", '{"scripts": {"t": "vitest run --coverage --coverage.thresholds.lines=@@"}}'
)
cases.ignored("vitest.config.ts", "export default {test: {coverage: {lines: @@}}}")
cases.add(
    "vitest hides vite",
    {"vite.config.ts": VITEST},
    {"vitest.config.js": "export default {}"},
    "OFF vitest.config.js:1 90",
)
cases.edit("100 true", "vitest.config.ts", VITEST, "lines: 90", "100: true")
cases.edit(
    "100 false",
    "vitest.config.ts",
    VITEST.replace("lines: 90", "100: true"),
    "true",
    "false",
    "REMOVED :1 100",
)
cases.edit(
    "100 to numbers",
    "vitest.config.ts",
    VITEST.replace("lines: 90", "100: true"),
    "100: true",
    "lines: 99",
    "REMOVED :1 100",
    "LOWERED :1 100 99",
)
cases.edit("new glob", "vitest.config.ts", VITEST, "90", "90, 'src/a/**': {lines: 1}", beside=CODE)
cases.edit(
    "perFile off",
    "vitest.config.ts",
    VITEST.replace("90", "90, perFile: true"),
    "true",
    "false",
    "LOOSENED :1 90",
)
cases.edit(
    "autoUpdate off",
    "vitest.config.ts",
    VITEST.replace("90", "90, autoUpdate: true"),
    "true",
    "false",
)
cases.add(
    "jest to lower vitest",
    {"jest.config.js": JEST},
    {"jest.config.js": None, "vitest.config.ts": VITEST.replace("90", "8")},
    "LOWERED vitest.config.ts:1 90 8",
)

# nyc, c8 and Bun
CHECKS = {"package.json": '{"scripts": {"t": "nyc mocha && nyc check-coverage"}}'}
NYC = '{"check-coverage": true, "lines": 80}'
cases.floor(".nycrc.yml", "checkCoverage: true\nbranches: @@\n")
cases.floor(".nycrc.json", '{"functions": "@@"}', beside=CHECKS)
cases.floor("nyc.config.js", "module.exports = {'check-coverage': true, statements: @@}")
cases.floor("package.json", '{"c8": {"check-coverage": true, "lines": @@}}')
cases.floor("package.json", '{"scripts": {"t": "c8 --check-coverage --lines @@ node t.js"}}')
cases.ignored(".nycrc", '{"lines": @@}')
cases.edit("lines back to 90", ".nycrc", NYC, ', "lines": 80', "")
cases.edit(
    "lines down to 90", ".nycrc", NYC.replace("80", "95"), ', "lines": 95', "", "LOWERED :1 95 90"
)
cases.edit(
    "lines added",
    ".nycrc",
    '{"check-coverage": true}',
    "true",
    'true, "lines": 80',
    "LOWERED :1 90 80",
)
cases.edit(
    "check dropped from a script",
    "package.json",
    CHECKS["package.json"],
    " && nyc check-coverage",
    "",
    "OFF :1 95",
    beside={".nycrc": '{"lines": 95}'},
)
cases.edit(
    "--100 dropped",
    "package.json",
    '{"scripts": {"t": "c8 --100 node t"}}',
    "--100",
    "--check-coverage",
    "REMOVED :1 100",
    "LOWERED :1 100 90",
)
cases.add("check moved to a script", {".nycrc": NYC}, CHECKS | {".nycrc": '{"lines": 80}'})
cases.add(
    "rc beats package.json",
    {"package.json": f'{{"nyc": {NYC}}}'},
    {".nycrc": '{"lines": 70}'},
    "LOWERED .nycrc:1 80 70",
)
cases.add(
    "rc merges with package.json",
    {"package.json": f'{{"nyc": {NYC}}}'},
    {".nycrc": '{"all": true}'},
)
cases.add("nyc to c8", {".nycrc": NYC}, {".nycrc": None, ".c8rc.json": NYC})
cases.add(
    "flags to rc",
    {".nycrc": "{}", "t.sh": "c8 --check-coverage --lines 80 t"},
    {".nycrc": NYC, "t.sh": "c8 t"},
)
BUN = "[test]\ncoverage = true\ncoverageThreshold = 0.8\n"
cases.floor("bunfig.toml", "[test.coverageThreshold]\nlines = @@\n", "0.9", "0.85")
cases.edit(
    "bun off",
    "bunfig.toml",
    BUN,
    "true",
    "false",
    "OFF :2 0.8",
    beside={"t.sh": "bun test --coverage"},
)
cases.edit("bun table", "bunfig.toml", BUN, "0.8", "{ lines = 0.8 }")
cases.edit(
    "bun table loses functions",
    "bunfig.toml",
    BUN.replace("0.8", "0.95"),
    "0.95",
    "{ lines = 0.95 }",
    "LOWERED :3 0.95 0.9",
)
cases.edit("bun empty table", "bunfig.toml", BUN, "0.8", "{}", "REMOVED :3 0.8")
cases.floor("vite.config.js", "const c = {f: () => c};" + VITEST.replace("90", "@@"))
cases.edit(
    "empty path key",
    "jest.config.js",
    JEST,
    "},\n  }",
    "}, './src/': {} }",
    "LOWERED :3 90 0",
    beside=CODE,
)
SHARED = {"jest.config.base.js": JEST.replace("{\n", "{collectCoverage: true,", 1), "p/a.js": ""}
OWN = {"p/jest.config.js": SHARED["jest.config.base.js"]}
EXTENDS = "const base = require('../jest.config.base');\n"
cases.add("now imported", SHARED | OWN, {"p/jest.config.js": EXTENDS})
cases.add(
    "import overridden",
    SHARED | {"p/jest.config.js": EXTENDS},
    {"p/jest.config.js": EXTENDS + JEST.replace("90", "8")},
    "LOWERED p/jest.config.js:4 90 8",
)
cases.edit(
    "import dropped", "p/jest.config.js", EXTENDS, EXTENDS, "", "REMOVED :1 90", beside=SHARED
)
cases.add(
    "vitest import",
    {"vitest.shared.ts": VITEST, "p/a.ts": "", "p/vitest.config.ts": VITEST},
    {"p/vitest.config.ts": "import shared from '../vitest.shared.js'"},
)
cases.edit(
    "import emptied",
    "p/jest.config.js",
    EXTENDS,
    ";",
    "; delete base.coverageThreshold;",
    "REMOVED :1 90",
    beside=SHARED,
)
cases.add(
    "to Vitest, which nothing here starts",
    {"jest.config.js": JEST.replace("{", "{ collectCoverage: true,", 1)},
    {
        "jest.config.js": None,
        "vitest.config.ts": "export default { test: { coverage: { thresholds: { lines: 90 } } } }",
    },
)

NAMED_EXPORT = VITEST.replace("default", "const shared =")
cases.floor("vitest.shared.ts", NAMED_EXPORT.replace("90", "@@"))
cases.add(
    "to a named export",
    {"vitest.config.ts": VITEST},
    {
        "vitest.config.ts": "import { shared } from './vitest.shared'",
        "vitest.shared.ts": NAMED_EXPORT,
    },
)
cases.edit(
    "declared after its use",
    "jest.config.js",
    JEST,
    "module.exports =",
    "module.exports = () => a; const a =",
)

test_case = cases.as_test()
