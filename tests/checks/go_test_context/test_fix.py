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
    assert " ".join(re.findall(r"(\w+)\.Context\(\)", text)) == "t t t t outer t outer b f t t"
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


LEFT = {
    "old Go": {"a_test.go": BEFORE, "go.mod": "go 1.23\n"},
    "scaffolding": {"fixture.go": BEFORE},
    "helper": {"a_test.go": BEFORE.replace("Test_a", "helper")},
    "broken": {"a_test.go": BEFORE.replace("must(t,", "if x := {\n\tmust(t,")},
    "given the handle": {"a_test.go": BEFORE.replace("Ping(", "other.Start(t, ")},
    "mock": {"a_test.go": BEFORE.replace("Ping(", "store.EXPECT().Get(")},
    "in a struct": {"a_test.go": BEFORE.replace(f"Ping({CALL})", f"Request{{ctx: {CALL}}}")},
    "synctest": {"a_test.go": BEFORE.replace("must(t,", "synctest.Wait()\n\tmust(t,")},
}


@pytest.mark.parametrize("files", LEFT.values(), ids=LEFT)
def test_left_alone(repo, files):
    repo.write(files)
    assert repo.pawl(CHECK, "--all", "--fix").code == 1
    assert {path: repo.read(path) for path in files} == files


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
