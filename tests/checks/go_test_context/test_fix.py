"""`--fix` on one module, which real Go then formats, vets and tests."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import Repo

CHECK = "go-test-context"
MODULE = {p.name: p.read_text() for p in (Path(__file__).parent / "testdata" / "fix").iterdir()}
CALL = "context.Background()"
# The imports before and after, the call, and a declaration to stand beside the test.
IMPORTS = {
    "first": ('(\n\t"context"\n\t"testing"\n)', '(\n\t"testing"\n)', CALL, ""),
    "own_line": ('"context"\nimport "testing"', '"testing"', CALL, ""),
    "own_paragraph": ('"context"\n\nimport "testing"', '"testing"', CALL, ""),
    "own_brackets": ('(\n\t"context"\n)\n\nimport "testing"', '"testing"', CALL, ""),
    "first_group": ('(\n\t"context"\n\n\t"testing"\n)', '(\n\t"testing"\n)', CALL, ""),
    "last_group": ('(\n\t"testing"\n\n\tstd "context"\n)', '(\n\t"testing"\n)', "std.TODO()", ""),
    "commented": (
        '(\n\tlong "context" // One.\n\t"testing"      // Two.\n)',
        '(\n\t"testing" // Two.\n)',
        "long.TODO()",
        "",
    ),
    "dot": ('(\n\t. "context"\n\t"testing"\n)', '(\n\t"testing"\n)', "Background()", ""),
    "only_named": (
        '(\n\t"context"\n\t"testing"\n)',
        '(\n\t"testing"\n)',
        CALL,
        "\n// See context.Context.\nfunc name(context error) string { return context.Error() }\n",
    ),
    "type": ('(\n\t"context"\n\t"testing"\n)', None, CALL, "\nvar _ context.Context\n"),
    "dot_key": (
        '(\n\t. "context"\n\t"testing"\n)',
        '(\n\t"testing"\n)',
        "TODO()",
        "\nvar _ = struct{ Context int }{Context: 1}\n",
    ),
    "dot_type": ('(\n\t. "context"\n\t"testing"\n)', None, "TODO()", "\nvar _ CancelFunc\n"),
}


def source(name, imports, call, rest=""):
    test = f"func Test_{name}(t *testing.T) {{\n\tmust(t, Ping({call}))\n}}\n"
    return f"package shop\n\nimport {imports}\n\n{test}{rest}"


BEFORE, AFTER = (
    source("a", IMPORTS["first"][0], CALL),
    source("a", IMPORTS["first"][1], "t.Context()"),
)


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("go") / "shop")
    repo.write(MODULE)
    for name, (before, _, call, rest) in IMPORTS.items():
        repo.write({f"{name}_test.go": source(name, before, call, rest)})
    repo.commit({})
    assert repo.pawl(CHECK, "--all", "--fix").code == 1
    return repo


def test_each_call_takes_the_innermost_named_handle(fixed):
    text = fixed.read("safe_test.go")
    handles = re.findall(r"(\w+)\.Context\(\)", text)
    assert " ".join(handles) == "t t t t outer t outer b f t t tb t t t t t"
    assert not re.search("Background|TODO", text)
    assert "context.WithTimeout(t.Context(), time.Minute)\n\tdefer cancel()" in text


@pytest.mark.parametrize("name", ["traps_test.go", "routes_test.go"])
def test_traps_are_left(fixed, name):
    assert fixed.read(name) == MODULE[name]


@pytest.mark.parametrize("name", IMPORTS)
def test_the_import_goes_when_it_falls_unused(fixed, name):
    before, after, _, rest = IMPORTS[name]
    assert fixed.read(f"{name}_test.go") == source(name, after or before, "t.Context()", rest)


def test_a_second_run_changes_nothing(fixed):
    assert "fixed " not in fixed.pawl(CHECK, "--all", "--fix").text


def test_the_result_passes_gofmt_vet_and_test(fixed):
    settings = {"GOTOOLCHAIN": "local", "GOFLAGS": "-mod=mod", "GOPROXY": "off", "CGO_ENABLED": "0"}
    version = shutil.which("go") and fixed.run("go", "version", env=settings).out
    minor = re.search(r"go1\.(\d+)", version or "")
    if not minor or int(minor[1]) < 24:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("needs Go 1.24 or newer on PATH")
    assert fixed.run("gofmt", "-l", ".").text == ""
    for command in (["vet"], ["test", "-vet=off", "-bench=.", "-benchtime=1x"]):
        result = fixed.run("go", *command, env=settings)
        assert result.code == 0, result.text


HEAD = 'package shop\n\nimport (\n\t"context"\n\t"testing"\n)\n\n'
SUITE = 'package shop\n\nimport "context"\n\nfunc (s *orders) %s() {\n\t%s\n}\n'
FUZZ = HEAD + f"func FuzzA(f *testing.F) {{\n\tPing({CALL})\n}}\n"


def in_a_test(*lines, rest=""):
    body = "".join(f"\t{line}\n" for line in lines).replace("EMPTY", CALL)
    return {"a_test.go": f"{HEAD}func TestA(t *testing.T) {{\n{body}}}\n\n{rest}"}


def in_a_container(body, version="2.23.0"):
    imports = 'import (\n\t"context"\n\n\tg "github.com/onsi/ginkgo/v2"\n)'
    container = f'var _ = g.Describe("a", func() {{\n\tvar db *DB\n\t{body}\n}})'
    return {
        "a_test.go": f"package shop\n\n{imports}\n\n{container}\n".replace("EMPTY", CALL),
        "go.mod": f"go 1.24\n\nrequire github.com/onsi/ginkgo/v2 v{version}\n",
    }


MANY = [f"kept{number}" for number in range(40)]
KEEPER = (
    'package shop\n\nimport "context"\n\n'
    + "".join(f"var {name} context.Context\n" for name in MANY)
    + "\nfunc Keep(ctx context.Context) {\n"
    + "".join(f"\t{name} = ctx\n" for name in MANY)
    + "}\n"
)
SERVING = (
    'package shop\n\nimport "context"\n\n'
    "func Serve(ctx context.Context, s *Server) {\n\t%s.Do(func() { go listen(ctx) })\n}\n"
)
# The files, and words from the note on every finding in them.
LEFT = {
    "old Go": ({"a_test.go": BEFORE, "go.mod": "go 1.23\n"}, "Go 1.23 gives"),
    "no handle": ({"a_test.go": f"{HEAD}var root = {CALL}\n"}, "no test handle"),
    "old Ginkgo": (in_a_container('g.It("a", func() { Ping(EMPTY) })', "2.22.2"), "no test handle"),
    "container": (in_a_container("Ping(EMPTY)"), "no test handle"),
    "kept by a spec": (in_a_container('g.It("a", func() { db = Open(EMPTY) })'), "stored"),
    "hidden handle": (in_a_test("for _, t := range all {", "Ping(EMPTY)", "}"), "hidden"),
    "exported helper": ({"fixture.go": BEFORE}, "other packages can call"),
    "scaffolding": (
        {"a.go": BEFORE, "pawl.toml": '[go-test-context]\nscaffolding = ["a.go"]\n'},
        "other packages can call",
    ),
    "broken": (in_a_test("if x := {", "Ping(EMPTY)"), "syntax error"),
    "given the handle": (in_a_test("other.Seed(t, EMPTY)"), "helper from another package"),
    "checked close": (
        in_a_test("db := Open(EMPTY)", "t.Cleanup(func() { must(t, db.Close()) })"),
        "a cleanup uses",
    ),
    "started": (
        in_a_test("s := New()", "s.Start(EMPTY)", "t.Cleanup(func() { s.Flush(t) })"),
        "a cleanup uses",
    ),
    "result on a channel": (
        in_a_test(
            "ctx, done := EMPTY, make(chan error)",
            "go func() { done <- Serve(ctx) }()",
            "t.Cleanup(func() { must(t, <-done) })",
        ),
        "a cleanup uses",
    ),
    "named result": (
        in_a_test(
            "_, db := open(t)",
            "t.Cleanup(db.Drop)",
            rest=f"func open(t *testing.T) (n int, db *DB) {{\n\tdb = Open({CALL})\n\treturn\n}}\n",
        ),
        "a cleanup uses",
    ),
    "ready before it fails": (
        in_a_test("go func() {", "close(ready)", "must(t, Serve(EMPTY))", "}()", "<-ready"),
        "goroutine",
    ),
    "stored by a helper's caller": (
        in_a_test(
            "db := open(t)",
            "shared = db",
            rest=f"func open(t *testing.T) *DB {{ return Open({CALL}) }}\n",
        ),
        "stored",
    ),
    "kept by code with many variables": (
        in_a_test("Keep(EMPTY)") | {"keep.go": KEEPER},
        "stored",
    ),
    "under the package's Once": (
        in_a_test("Serve(EMPTY)") | {"serve.go": SERVING % "once"},
        "stored",
    ),
    "new file in an old module": (
        {"a_test.go": "//go:build go1.24\n\n" + BEFORE.replace("Ping(", "keep(")}
        | {"b_test.go": HEAD + "func keep(ctx context.Context) { root = ctx }\n"}
        | {"go.mod": "go 1.22\n"},
        "stored",
    ),
    "shared command": (in_a_test("root.SetContext(EMPTY)"), "stored"),
    "field of a suite": ({"a_test.go": SUITE % ("TestA", f"s.db = Open(s.T(), {CALL})")}, "stored"),
    "perhaps no suite": ({"a_test.go": SUITE % ("TestA", f"Ping({CALL})")}, "testify suite"),
    "mock": (in_a_test("store.EXPECT().Get(EMPTY)", "Handle(store, EMPTY)"), "mock"),
    "mock, not passed on": (in_a_test("ctx := EMPTY", 'm.On("Get", ctx)', "Handle(m)"), "mock"),
    "mock in a helper": (
        in_a_test(
            "expect(t)",
            "Handle(EMPTY)",
            rest=f'func expect(t *testing.T) {{ m.On("Get", {CALL}) }}\n',
        ),
        "mock",
    ),
    "mock of a type": (
        in_a_test("m.On(anyContext)", "Handle(EMPTY)")
        | {"b_test.go": HEAD + 'var anyContext = mock.AnythingOfType("context.backgroundCtx")\n'},
        "mock",
    ),
    "mock of another variable": (in_a_test('m.On("Get", s.ctx)', "Handle(EMPTY)"), "mock"),
    "comparing fake": (
        in_a_test("Handle(&fake{}, EMPTY)")
        | {"b_test.go": HEAD + f"func (f *fake) Get(c Context) bool {{ return c == {CALL} }}\n"},
        "compared",
    ),
    "expected value": (in_a_test("want := &Client{", "ctx: EMPTY,", "}"), "compared"),
    "synctest": (
        in_a_test("ctx := EMPTY", "synctest.Test(t, func(t *testing.T) { Wait(ctx) })"),
        "synctest",
    ),
    "allocations": (in_a_test("testing.AllocsPerRun(9, func() { Ping(EMPTY) })"), "allocations"),
    "optional handle": (in_a_test("if t != nil {", "}", "Ping(EMPTY)"), "handle that has no"),
    "nil from TestMain": (
        in_a_test("Ping(EMPTY)", rest="func TestMain(m *testing.M) { TestA(nil) }\n"),
        "handle that has no",
    ),
    "OSS-Fuzz script": (
        {"a_test.go": FUZZ, "ci/build.sh": "compile_native_go_fuzzer shop FuzzA a\n"},
        "OSS-Fuzz",
    ),
    "ClusterFuzzLite": ({"a_test.go": FUZZ, ".clusterfuzzlite/Dockerfile": ""}, "OSS-Fuzz"),
}
MENDED = {
    "fuzz target": {"a_test.go": FUZZ, "vendor/a/oss-fuzz.sh": "compile_native_go_fuzzer\n"},
    "beside an OSS-Fuzz build": {"a_test.go": BEFORE, "oss-fuzz-build.sh": ""},
    "unexported helper": {"fixture.go": BEFORE.replace("Test_a", "seed")},
    "suite": {"a_test.go": SUITE % ("TestA", f"s.NoError(Ping({CALL}))")},
    "suite's set-up": {"a_test.go": SUITE % ("SetupTest", f"s.db = Open({CALL})\n\ts.T().Log()")},
    "mock of the one context": in_a_test("ctx := EMPTY", 'm.On("Get", ctx)', "Handle(ctx, m)"),
    "spec": in_a_container('g.It("a", func() { Ping(EMPTY) })'),
    "bubble": in_a_test("synctest.Test(t, func(t *testing.T) { Wait(EMPTY) })"),
    "package's Start": in_a_test("testing.Start(EMPTY)"),
    "detached for its cleanup": in_a_test(
        "ctx := EMPTY", "t.Cleanup(func() { Ping(context.WithoutCancel(ctx)) })"
    ),
    "restored with another": in_a_test(
        "a, b := root, db", "root = EMPTY", "t.Cleanup(func() { root, db = a, b })"
    ),
    "under a value's Once": in_a_test("Serve(EMPTY, s)") | {"serve.go": SERVING % "s.once"},
    "span": in_a_test("_, span := tracer.Start(EMPTY, name)"),
    "another's Cleanup": in_a_test("drop := store.Cleanup", "drop(EMPTY)"),
    "own Once": in_a_test("var once sync.Once", "once.Do(func() { Ping(EMPTY) })"),
    "cancelled first": in_a_test(
        "ctx, cancel := context.WithCancel(EMPTY)", "defer cancel()", "other.Start(t, ctx)"
    ),
    "over two lines": in_a_test("Ping(context.", "Background(", "))"),
}


@pytest.mark.parametrize(("files", "note"), LEFT.values(), ids=LEFT)
def test_what_is_left_says_why(repo, files, note):
    repo.write(files)
    findings = repo.pawl(CHECK, "--all", "--fix", "--format", "json").json["findings"]
    assert {(one["fixable"], note in one["fix_note"]) for one in findings} == {(False, True)}
    assert {path: repo.read(path) for path in files} == files


@pytest.mark.parametrize("files", MENDED.values(), ids=MENDED)
def test_what_is_called_fixable_is_mended(repo, files):
    repo.write(files)
    [found] = repo.pawl(CHECK, "--all", "--format", "json").json["findings"]
    assert found["fixable"]
    assert repo.pawl(CHECK, "--all", "--fix").code == 0


@pytest.mark.parametrize(
    ("body", "findings"),
    [("Ping(ctx)", [True]), ("t.Cleanup(func() { Ping(ctx) })", []), ("shared = ctx", [False])],
)
def test_a_helper_in_another_package_of_the_repository_is_read(repo, body, findings):
    repo.commit(
        {
            "internal/env/env.go": HEAD
            + "func New(ctx context.Context, t *testing.T) { up(t, ctx) }",
            "internal/env/up.go": HEAD + f"func up(t *testing.T, ctx context.Context) {{ {body} }}",
        }
    )
    source = in_a_test("env.New(EMPTY, t)")["a_test.go"]
    repo.stage({"a_test.go": source.replace('"testing"', '"testing"\n\t"shop/internal/env"')})
    report = repo.pawl(CHECK, "--staged", "--format", "json").json
    assert [found["fixable"] for found in report["findings"]] == findings


def test_only_what_is_refused_is_rewritten(repo):
    repo.commit({"a_test.go": BEFORE})
    added = "\nfunc TestNew(t *testing.T) { Ping(%s) }\n"
    repo.stage({"a_test.go": BEFORE + added % CALL})
    repo.pawl(CHECK, "--staged", "--fix")
    assert repo.read("a_test.go") == BEFORE + added % "t.Context()"


def test_line_ends_and_the_byte_order_mark_are_kept(repo):
    repo.write({"a_test.go": "\ufeff" + BEFORE.replace("\n", "\r\n")})
    assert repo.pawl(CHECK, "--all", "--fix").code == 0
    assert repo.read("a_test.go") == "\ufeff" + AFTER.replace("\n", "\r\n")
