import random

import pytest

from pawl.checks import CHECKS
from pawl.checks.confine.source import Source
from pawl.core.engine import run_checks
from pawl.core.scope import Scope
from pawl.core.settings import load_settings
from pawl.git.repository import Repository
from pawl.git.snapshot import Overlay
from pawl.git.trees import WorkingTree

RULE = "[[confine]]\nname = 'clock'\npatterns = ['utcnow\\(']\n"
BANNED = RULE + "only-in = []\n"
ONE, OTHER, THIRD = (f"{name} = utcnow()\n" for name in ("one", "other", "third"))
WAIVED = "fine = utcnow()  # pawl: allow confine (it is the reference)\n"
CALL = "def f():\n    x = 1\n    log(first, utcnow(), last)\n    return x\n"
WRAPPED = CALL.replace("(first, utcnow(), last)", "(\n\tfirst,\n\tutcnow(),\n\tlast,\n    )")
REWORKED = "def f(y):\n    if y:\n        return utcnow()\n"
ASKED = "def f():\n    get(utcnow(), user, tz=UTC)\n"
HANDED_ON = "def f():\n    g(1)\ndef g(ctx):\n    get(ctx, utcnow(), user, tz=UTC)\n"

ONLY_IN = {
    "inside": ({}, {"clock/deep/a.py": ONE}, []),
    "outside": ({}, {"a.py": "\n" + ONE}, ["a.py:2"]),
    "leaves the home": ({"clock/a.py": ONE}, {"clock/a.py": None, "a.py": ONE}, ["a.py:1"]),
    "renamed": ({"a.py": ONE}, {"a.py": None, "b.py": ONE}, []),
    "moved and indented": ({"a.py": ONE}, {"a.py": "", "b.py": "if x:\n\t" + ONE}, []),
    "re-wrapped": ({"a.py": CALL}, {"a.py": WRAPPED}, []),
    "edited in place": ({"a.py": CALL}, {"a.py": CALL.replace("last", "final")}, []),
    "edited with its neighbours": ({"a.py": CALL}, {"a.py": REWORKED}, []),
    "traded between functions": (
        {"a.py": CALL},
        {"a.py": REWORKED.replace("f(", "g(")},
        ["a.py:3"],
    ),
    "handed to another function": ({"a.py": ASKED}, {"a.py": HANDED_ON}, []),
    "commented on": ({"a.py": ONE}, {"a.py": None, "b.py": ONE[:-1] + "  # old\n"}, []),
    "copied": ({"a.py": ONE}, {"b.py": ONE}, ["b.py:1"]),
    "copied below": ({"a.py": ONE}, {"a.py": ONE + "\n" + ONE}, ["a.py:3"]),
    "traded": ({"a.py": ONE}, {"a.py": "", "b.py": OTHER}, ["b.py:1"]),
    "traded in a file": ({"a.py": ONE}, {"a.py": "one = now()\n" + OTHER}, ["a.py:2"]),
    "uncommented": ({"a.py": "# " + ONE}, {"a.py": ONE}, ["a.py:1"]),
    "waived": ({}, {"a.py": WAIVED}, []),
    "binary": ({}, {"a.bin": b"\0utcnow()"}, []),
    "no grammar": ({}, {"a.cfg": "# " + ONE}, ["a.cfg:1"]),
    "a string": ({}, {"a.py": "x = '# utcnow()'\n"}, ["a.py:1"]),
    "utf-16, crlf": ({}, {"a.py": f"# utcnow()\r\n{ONE}".encode("utf-16")}, ["a.py:2"]),
}
HOMES = {
    "first copy": ({}, {"a/x.py": ONE}, []),
    "first copies": ({}, {"a/x.py": ONE, "b/x.py": OTHER, "b/y.py": THIRD}, ["a/x.py:1"]),
    "grows at home": ({"a/x.py": ONE}, {"a/y.py": OTHER}, []),
    "a subfolder is not home": ({"a/x.py": ONE}, {"a/b/x.py": OTHER}, ["a/b/x.py:1"]),
    "the root is a home": ({"x.py": ONE}, {"y.py": ONE, "a/x.py": ONE}, ["a/x.py:1"]),
    "outnumbered": ({"z/x.py": ONE}, {"b/x.py": OTHER + THIRD}, ["b/x.py:1", "b/x.py:2"]),
    "split": ({"a/x.py": ONE + OTHER}, {"a/x.py": ONE, "b/x.py": OTHER}, ["b/x.py:1"]),
    "stray grows": ({"a/x.py": ONE * 2, "b/x.py": OTHER}, {"b/y.py": THIRD}, ["b/y.py:1"]),
    "moves past a stray": (
        {"a/x.py": ONE * 2, "b/x.py": OTHER},
        {"a/x.py": None, "z/x.py": ONE * 2},
        [],
    ),
    "deleted": ({"a/x.py": ONE * 2, "b/x.py": OTHER, "c/x.py": THIRD}, {"a/x.py": None}, []),
    "tied homes are renamed": (
        {"a/x.py": ONE, "b/x.py": OTHER},
        {"a/x.py": None, "b/x.py": None, "d/x.py": ONE, "c/x.py": OTHER},
        [],
    ),
    "comments do not vote": ({"a/x.py": f"# {ONE}" * 3, "b/x.py": ONE}, {"b/y.py": ONE}, []),
    "waived copies do not vote": ({"a/x.py": WAIVED * 3, "b/x.py": ONE}, {"b/y.py": ONE}, []),
    "excluded files do not vote": ({"vendor/x.py": ONE * 3, "b/x.py": ONE}, {"b/y.py": ONE}, []),
}


@pytest.mark.parametrize("name", [*ONLY_IN, *HOMES])
def test_changes(repo, name):
    base, change, expected = (ONLY_IN | HOMES)[name]
    settings = "exclude = ['vendor']\n" + RULE + "only-in = ['clock/**']\n" * (name in ONLY_IN)
    repo.commit({"pawl.toml": settings, **base})
    repo.stage(change)
    assert repo.refused("confine") == expected
    assert repo.refused("confine", "--base", "HEAD") == expected


COMMENTS = {
    "a.go": "package a\n// X\n/* X\nX */ var é = X\n",
    "a.py": "# X\n\n# é X\nx = X  # X\n",
    "a.rs": "/// X\n//! X\n/** X */\nconst A: u8 = X; // X\n",
    "a.rb": "=begin\nX\n=end\nputs X # X\n",
    "a.java": "/** X */\n// X\nclass A {\nint a = X; }\n",
    "a.kt": "/** X */\n// X\n/* X */\nval a = X\n",
    "a.tsx": "// X\nconst a = <b>{/* X */}</b>\n\nf('//', X)\n",
    "a.php": "<?php\n# X\n// X\necho X;\n",
    "a.toml": "# X\n[a] # X\n\nX = 1 # X\n",
    "bin/run": "#!/usr/bin/env bash\n# X\n\necho ${#a} X\n",
}


def test_comments_do_not_match_and_columns_stay(repo):
    repo.stage({"pawl.toml": "[[confine]]\npatterns = ['X']\nonly-in = []", **COMMENTS})
    findings = repo.pawl("confine", "--staged", "--format", "json").json["findings"]
    assert [(f["path"], f["line"]) for f in findings] == [(path, 4) for path in sorted(COMMENTS)]
    for found in findings:
        assert COMMENTS[found["path"]].split("\n")[3][found["column"] - 1] == "X"


def test_taking_out_comments_moves_nothing():
    chance = random.Random(1)
    parts = ["#", "//", "/*", "*/", "\n", '"', "é", " ", "x", "=begin", "=end", "<?php ", "`"]
    for _ in range(300):
        text = "".join(chance.choices(parts, k=30))
        code = Source(chance.choice(list(COMMENTS)), text).without_comments()
        for line, kept in zip(text.split("\n"), code.split("\n"), strict=True):
            assert all(new in (old, " ") for old, new in zip(line, kept, strict=False))


@pytest.mark.parametrize(
    ("patterns", "lines"),
    [
        (r"'^\s*print\('", [4]),
        (r"'print', 'print\('", [4]),
        (r"'print\(\s+1'", [4]),
        (r"'^(?=.*print)(?!.*log)'", [4]),
        (r"'z*'", []),
        (r"' +$'", []),
    ],
)
def test_patterns(repo, patterns, lines):
    settings = f"[[confine]]\npatterns = [{patterns}]\npaths = ['*.py']\nonly-in = []"
    repo.stage({"pawl.toml": settings, "a.py": "x = 1  # print( \n\n\nprint(\n1)\n", "b": "print("})
    assert repo.refused("confine") == [f"a.py:{line}" for line in lines]


@pytest.mark.parametrize("pattern", [r"except:\s+pass", r"^except:$"])
def test_a_comment_does_not_hide_a_match(repo, pattern):
    settings = f"[[confine]]\npatterns = ['{pattern}']\nonly-in = []"
    repo.stage({"pawl.toml": settings, "a.py": "try: x\nexcept:  # why\n    pass\n"})
    assert repo.refused("confine") == ["a.py:2"]


def test_one_pattern_does_not_pay_for_another(repo):
    repo.commit({"pawl.toml": BANNED.replace("['", "['today', '"), "a.py": CALL})
    repo.stage({"a.py": CALL.replace("utcnow", "today")})
    assert repo.refused("confine") == ["a.py:3"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.go", "package a\nfunc (r R) f() { g(func() {\nX() }) }"),
        ("a.py", "class A:\n def f():\n  X()"),
        ("a.java", "class A {\nvoid f() { g(\nX()); } }"),
        ("a.ts", "class A {\nf() {\nX() } }"),
        ("a.rs", "impl A {\nfn f() {\nX() } }"),
        ("a.rb", "class A\ndef f\nX()\nend\nend"),
    ],
)
def test_the_function_around_a_copy(path, text):
    source = Source(path, text)
    assert source.function_at(3, text.split("\n")[2].index("X") + 1) == "f"
    assert source.function_at(1, 1) is None


def test_a_new_rule_inherits_old_copies(repo):
    repo.commit({"a.py": ONE})
    repo.stage({"pawl.toml": BANNED, "a.py": "import x\n" + ONE})
    assert repo.pawl("check", "--staged", "--format", "json").json["inherited"] == 1
    assert repo.refused("confine") == []
    assert repo.refused("confine", "--all") == ["a.py:2"]


def test_the_refusal_names_the_home_the_primitive_and_the_help(repo):
    repo.commit({"pawl.toml": RULE + "use = 'clock.now'\nhelp = 'Inject it.'", "clock/a.py": ONE})
    repo.stage({"b.py": OTHER})
    assert repo.pawl("confine", "--staged").out.startswith(
        'b.py:1:9: "clock" belongs only in clock/; use clock.now [confine]\n'
        "    1 | other = utcnow()\n"
        "      |         ^^^^^^^\n"
        "  help: Inject it.\n\n"
        "pawl refused 1 finding.\n"
    )


def test_naming_a_file_does_not_make_it_the_home(repo):
    repo.commit({"pawl.toml": RULE, "a/x.py": ONE * 2, "b/x.py": OTHER})
    assert repo.refused("confine", "b/x.py") == ["b/x.py:1"]


def test_a_merge_inherits_from_both_parents(repo):
    repo.commit({"pawl.toml": RULE, "a/x.py": ONE * 2})
    repo.git("switch", "-qc", "side")
    repo.commit({"b/x.py": OTHER})
    repo.git("switch", "-q", "main")
    repo.commit({"a/x.py": None, "c/x.py": ONE * 2})
    repo.git("merge", "--no-commit", "side")
    assert repo.refused("confine") == []


def test_the_kept_census_agrees_with_a_fresh_one(repo):
    chance = random.Random(2)
    repo.commit({"pawl.toml": RULE})
    for step in range(8):
        repo.stage({f"{chance.choice('abc')}/{n}.py": ONE * chance.randrange(4) for n in "xy"})
        warm = repo.refused("confine"), repo.refused("confine", "--all")
        (repo.root / ".git/pawl/cache.sqlite3").unlink(missing_ok=True)
        assert warm == (repo.refused("confine"), repo.refused("confine", "--all"))
        repo.git("commit", "-q", "--allow-empty", "-m", "next", *["--amend"] * (step == 5))
        if step == 5:
            repo.git("reflog", "expire", "--expire=now", "--all")
            repo.git("prune")


@pytest.mark.parametrize(("path", "may_wait"), [("b/clock.py", True), ("b/orders.py", False)])
def test_half_of_a_move_can_wait_for_the_other_write(repo, path, may_wait):
    repo.commit({"pawl.toml": RULE, "a/clock.py": ONE})
    before = WorkingTree(Repository(str(repo.root)))
    scope = Scope(Overlay(before, {path: ONE.encode()}), [before])
    findings = run_checks(["confine"], scope, load_settings(before, CHECKS)).findings
    assert [(found.path, found.needs_whole_change) for found in findings] == [(path, may_wait)]


def test_status(repo):
    idle = "[[confine]]\nname = 'rows'\npatterns = ['x']\npaths = ['*.go']"
    repo.commit({"pawl.toml": RULE + idle, "a/x.py": ONE * 3, "b/x.py": OTHER * 2})
    shown = repo.pawl("status").out
    assert '"clock": 2 remaining' in shown
    assert '"clock" lives in a/' in shown
    assert '"rows": no file matches its `paths`' in shown


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("patterns = ['(']", "not a valid pattern"),
        ("patterns = []", "`patterns` is empty"),
        ("patterns = ['x']\nonly_in = []", "did you mean 'only-in'"),
        ("patterns = ['(a|aa)+$']", "did not finish"),
    ],
)
def test_bad_rules(repo, monkeypatch, keys, says):
    monkeypatch.setattr("pawl.text.patterns.TIMEOUT_SECONDS", 0.05)
    repo.stage({"pawl.toml": f"[[confine]]\nname = 'mine'\n{keys}", "a": "a" * 80 + "!"})
    result = repo.pawl("confine", "--staged")
    assert result.code == 2
    assert says in result.err and '"mine"' in result.err
