import random

import pytest

CHECK = "go-test-context"
HEAD = 'package shop\n\nimport (\n\t"context"\n\t"testing"\n)\n'
CALL = "Ping(context.Background())"
BOUNDED = "context.WithCancel(context.Background())"
FIXED = "Ping(t.Context())"
STEPS = [f'check(t, "step {number} of a long test")' for number in range(10)]


def function(name, *body):
    return f"\nfunc {name}(t *testing.T) {{\n" + "".join(f"\t{line}\n" for line in body) + "}\n"


def file(*declarations):
    return HEAD + "".join(declarations)


def describe(title, *body):
    return f'\nvar _ = Describe("{title}", func() {{\n\t' + "\n\t".join(body) + "\n})\n"


A, B = function("TestA", CALL), function("TestB", CALL)
INHERITED = {
    "renamed": (A, B),
    "renamed, and names itself": (
        function("TestA", 'log("TestA")', CALL),
        function("TestB", 'log("TestB")', CALL),
    ),
    "renamed and re-wrapped": (A, function("TestB", "Ping(", "\tcontext.Background(),", ")")),
    "renamed, and edited far from the call": (
        function("TestA", CALL, *STEPS),
        function("TestB", CALL, *STEPS, "more()"),
    ),
    "edited": (A, function("TestA", "before()", f"if err := {CALL}; err != nil {{", "}")),
    "receiver renamed": (function("(a *old) do", CALL), function("(a *new) do", CALL)),
    "variable grouped": ("var c = context.TODO()\n", "var (\n\tn = 1\n\tc = context.TODO()\n)\n"),
    "variable renamed": ("var c = context.TODO()\n", "var root = context.TODO()\n"),
    "container retitled": (describe("old", CALL), describe("new", CALL)),
    "container edited": (describe("old", CALL), describe("old", "more()", CALL)),
    "body repaired": (function("TestA", BOUNDED, "if x := {"), function("TestA", BOUNDED)),
    "neighbour repaired": ("\nfunc TestZ(t *testing.T) {\n\tif x := {\n" + A, A),
}
INTRODUCED = {
    "copied": (A, A + B, 13),
    "copied above": (A, B + A, 9),
    "second call": (A, function("TestA", CALL, "Pong(context.Background())"), 10),
    "fixed, and its old body copied": (A, function("TestA", FIXED) + B, 13),
    "deleted, and another written": (A, function("TestB", "Pong(context.Background())"), 9),
    "the other empty context": (A, function("TestA", "Ping(context.TODO())"), 9),
    "cleanup removed": (
        function("TestA", "c := context.TODO()", "t.Cleanup(func() { Ping(c) })"),
        function("TestA", "c := context.TODO()", "Ping(c)"),
        9,
    ),
    "same method of another type": (
        function("(a one) do", CALL),
        function("(a one) do", FIXED) + function("(a two) do", CALL),
        13,
    ),
}


@pytest.mark.parametrize(("before", "after"), INHERITED.values(), ids=INHERITED)
def test_inherited(repo, before, after):
    repo.commit({"a_test.go": file(before)})
    repo.stage({"a_test.go": file(after)})
    report = repo.pawl(CHECK, "--staged", "--format", "json").json
    assert (report["findings"], report["inherited"]) == ([], 1)


@pytest.mark.parametrize(("before", "after", "line"), INTRODUCED.values(), ids=INTRODUCED)
def test_introduced(repo, before, after, line):
    repo.commit({"a_test.go": file(before)})
    repo.stage({"a_test.go": file(after)})
    assert repo.refused(CHECK) == [f"a_test.go:{line}"]


def test_a_fix_in_one_package_does_not_pay_for_its_namesake_in_another(repo):
    repo.commit({"one/a_test.go": file(A)})
    repo.stage({"one/a_test.go": file(function("TestA", FIXED)), "two/a_test.go": file(A)})
    assert repo.refused(CHECK) == ["two/a_test.go:9"]


def test_a_module_is_renamed_and_edited(repo):
    before, after = (file(function("TestA", f"{name}.Use({BOUNDED})")) for name in ("old", "new"))
    repo.commit({"go.mod": "go 1.20\n", "old/go.mod": "go 1.24\n", "old/a_test.go": before})
    repo.git("mv", "old", "new")
    repo.stage({"new/a_test.go": after})
    assert repo.refused(CHECK) == []


def test_the_base_is_judged_by_the_targets_go_mod(repo):
    repo.commit({"go.mod": "go 1.23\n", "a_test.go": file(function("TestA", BOUNDED))})
    both = file(function("TestA", BOUNDED), function("TestB", BOUNDED))
    repo.stage({"go.mod": "go 1.24\n", "a_test.go": both})
    assert repo.refused(CHECK) == ["a_test.go:13"]


@pytest.mark.parametrize("seed", range(5))
def test_moving_and_renaming_introduce_nothing(repo, seed):
    chance = random.Random(seed)
    bodies = [chance.sample([CALL, CALL, BOUNDED, *STEPS], 6) for _ in range(12)]

    def scattered(prefixes):
        files = {}
        for number, body in chance.sample(list(enumerate(bodies)), len(bodies)):
            path = f"{chance.choice('abc')}/{chance.choice('xy')}_test.go"
            name = f"{chance.choice(prefixes)}{number}"
            files[path] = files.get(path, HEAD) + function(name, *body)
        return files

    before = scattered(["TestOld"])
    repo.commit(before)
    repo.stage(dict.fromkeys(before) | scattered(["TestOld", "TestNew"]))
    assert repo.refused(CHECK) == []
