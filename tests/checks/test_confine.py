import json
import random
from contextlib import suppress

import pytest

from pawl.checks import CHECKS
from pawl.checks.confine import prefilter
from pawl.checks.confine.source import source_file
from pawl.core.engine import run_checks
from pawl.core.scope import Scope
from pawl.core.settings import load_settings
from pawl.errors import CannotCheck
from pawl.git.repository import Repository
from pawl.git.snapshot import Overlay
from pawl.git.trees import WorkingTree
from pawl.text.patterns import UserPattern

RULE = "[[confine]]\nname = 'clock'\npatterns = ['utcnow\\(']\n"
BANNED = RULE + "only-in = []\n"
ONE, OTHER, THIRD = (f"{name} = utcnow()\n" for name in ("one", "other", "third"))
WAIVED = "fine = utcnow()  # pawl: allow confine (it is the reference)\n"
CALL = "def f():\n    x = 1\n    log(first, utcnow(), last)\n    return x\n"
WRAPPED = CALL.replace("(first, utcnow(), last)", "(\n\tfirst,\n\tutcnow(),\n\tlast,\n    )")
REWORKED = "def f(y):\n    if y:\n        return utcnow()\n"
ASKED = "def f():\n    get(utcnow(), user, tz=UTC)\n"
HANDED_ON = "def f():\n    g(1)\ndef g(ctx):\n    get(ctx, utcnow(), user, tz=UTC)\n"
STAMP = "def stamp(order, user):\n    at = utcnow()\n    order.save(user, force=True)\n"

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
    "rewritten and moved with its function": ({"a.py": CALL}, {"a.py": "", "b.py": REWORKED}, []),
    "in a build file's comment": ({}, {"Dockerfile": "# " + ONE, "a/Makefile": "# " + ONE}, []),
    "after a string of several lines": (
        {},
        {"a.swift": 'a = """\n/*\n"""\n' + ONE},
        ["a.swift:4"],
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
    "unknown language": ({}, {"a.txt": "# " + ONE}, ["a.txt:1"]),
    "foreign": ({}, {"third_party/a.py": ONE, "tests/fixtures/a.py": ONE}, []),
    "edited in a renamed file": (
        {"a.py": CALL},
        {"a.py": None, "b.py": CALL.replace("log(first, utcnow(), last)", "y = utcnow()")},
        [],
    ),
    "edited and moved alone": (
        {"a.py": ASKED},
        {"a.py": "", "b.py": "x = 1\nget(utcnow(), user, ctx, tz=UTC)\n"},
        [],
    ),
    "edited and moved with its neighbours": (
        {"a.py": "import os, re\n" + STAMP},
        {"a.py": "import os, re\n", "b.py": "b = 1\n" + STAMP.replace("at =", "order.made =")},
        [],
    ),
    "edited and moved twice": (
        {"a.py": ASKED},
        {"a.py": "", "b.py": "get(utcnow(), user, a, tz=UTC)\nget(utcnow(), b, user, tz=UTC)\n"},
        ["b.py:1"],
    ),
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
    "copies waived by name do not vote": (
        {"a/x.py": WAIVED.replace("confine", "confine/clock") * 3, "b/x.py": ONE},
        {"b/y.py": ONE},
        [],
    ),
    "excluded files do not vote": ({"old/x.py": ONE * 3, "b/x.py": ONE}, {"b/y.py": ONE}, []),
}


@pytest.mark.parametrize("name", [*ONLY_IN, *HOMES])
def test_changes(repo, name):
    base, change, expected = (ONLY_IN | HOMES)[name]
    settings = "exclude = ['old']\n" + RULE + "only-in = ['clock/**']\n" * (name in ONLY_IN)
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
    "a.c": '// X\n/* X\nX */\nf("//", X); // X\n',
    "a.sql": "-- X\n/* X */\n\nselect '--', X; -- X\n",
    "a.yaml": "# X\nit: don't # X\n\nurl: http://a#X\n",
    "a.md": "<!-- X\nX -->\n\n# X<!-- X -->\n",
    "a.bat": "rem X\nREM X\n\nremove X\n",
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
        code = source_file(chance.choice(list(COMMENTS)), text).without_comments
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
    repo.stage({"pawl.toml": settings, "a.py": f"try: x\nexcept:  # {'why ' * 999}\n    pass\n"})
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
    source = source_file(path, text)
    assert source.function_at(text.index("X")) == "f"
    assert source.function_at(0) is None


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


def test_the_stored_counts_agree_with_fresh_ones(repo):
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
        ("patterns = ['x']\nin = []", "`in` is empty"),
        ("patterns = ['x']\nin = ['comment']", "did you mean 'comments'"),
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


def banned(pattern, **keys):
    keys = {"patterns": [pattern], "only-in": [], **keys}
    lines = [f"{key.rstrip('_')} = {json.dumps(value)}" for key, value in keys.items()]
    return {"pawl.toml": "\n".join(["[[confine]]", "name = 'mine'", *lines, ""])}


# C is code, S a string and M a comment.
PLACES = {
    "a.py": "é = C  # M\nx = 'é S', f'{C} S', r'''\nS'''\n",
    "a.go": "package a // M\nvar x = f(C, \"S\", `\nS`, 'S')\n",
    "a.ts": "let x: string = `S ${C}` + 'S' /* M */ + /S/.test(C)\n",
    "a.jsx": "f(<b c='S'>S {C}</b>) // M\n",
    "a.rs": 'fn f() { C(r#"S"#, "S"); } /// M\n',
    "a.java": 'class A { int a = C("S", """\nS"""); } // M\n',
    "a.kt": 'val a = C("S ${C}") // M\n',
    "a.rb": 'C("S #{C}", <<~END) # M\n  S\nEND\n',
    "a.php": "<?php C(\"S\", 'S'); # M\n",
    "a.sh": 'C "S $(C)" # M\ncat <<END\nS\nEND\n',
    "a.cs": 'class A { int a = C("S", @"S"); } // M\n',
    "a.toml": 'C = "S" # M\n',
    "a.swift": 'C("S \\" S") // M "M"\n',
    "a.css": "C { a: 'S' } /* M */\n",
}


@pytest.mark.parametrize("places", ["code", "strings", "comments", "code comments strings"])
def test_in_picks_where_a_match_counts(repo, places):
    repo.stage(banned(r"\b[CSM]\b", in_=places.split()) | PLACES)
    found = dict.fromkeys(PLACES, "")
    for one in repo.pawl("confine", "--staged", "--format", "json").json["findings"]:
        found[one["path"]] += PLACES[one["path"]].split("\n")[one["line"] - 1][one["column"] - 1]
    letters = [{"code": "C", "strings": "S", "comments": "M"}[place] for place in places.split()]
    assert found == {path: "".join(c for c in PLACES[path] if c in letters) for path in PLACES}


@pytest.mark.parametrize(
    ("pattern", "path", "text", "lines"),
    [
        ("# noqa", "a.py", "x = '# noqa'\ny = 1  # noqa\n", [2]),
        (r"#\s*type:\s*ignore", "a.py", "y = 1  #type: ignore\n", [1]),
        (r"import .*# noqa", "a.py", "import os  # noqa\n", [1]),
        (r"# noqa|\beval\(", "a.py", "eval(x)\n", [1]),
        (r"(?:#|//) TODO", "a.js", "// TODO\n'// TODO'\n", [1]),
        (r"\/\/nolint", "a.go", "package a //nolint\n", [1]),
        (r"^\s*/\* eslint-disable", "a.ts", "/* eslint-disable */\n", [1]),
        ("-- nolint", "a.sql", "select 1; -- nolint\n", [1]),
        ("noqa", "a.py", "y = 1  # noqa\n", []),
        ("https?://old", "a.js", "// http://old\nget('http://old')\n", [2]),
        ("#[0-9a-f]{6}", "a.py", "# see #123456\nred = '#ff0000'\n", [2]),
        (r"#\[allow", "a.rs", "// #[allow(x)]\n#[allow(x)]\nfn f() {}\n", [2]),
        (r"eval[^#]", "a.py", "# eval(\nx = 'eval('\n", [2]),
        (r"(?x) eval \( # a call", "a.py", "# eval(\neval(x)\n", [2]),
    ],
)
def test_a_pattern_that_spells_a_marker_is_about_comments(repo, pattern, path, text, lines):
    repo.stage(banned(pattern) | {path: text})
    assert repo.refused("confine") == [f"{path}:{line}" for line in lines]


def test_a_waiver_may_name_what_it_is_about(repo):
    text = "# pawl: allow confine/mine (this noqa is needed)\nimport os  # noqa\n"
    repo.stage(banned("noqa", in_=["comments"]) | {"a.py": text})
    assert repo.refused("confine") == []


def test_except_and_foreign_folders(repo):
    settings = banned("X", paths=["**/*.py", "{vendor,x}/own/**"], except_=["gen/**"])
    paths = ["a.py", "gen/a.py", "vendor/a.py", "vendor/own/a.py", "tests/testdata/a.py"]
    repo.stage(settings | dict.fromkeys(paths, "X\n"))
    assert repo.refused("confine") == ["a.py:1", "vendor/own/a.py:1"]


def test_status_marks_a_rule_that_matches_only_where_it_does_not_look(repo):
    repo.commit(banned("noqa") | {"a.py": "import os  # noqa\n"})
    assert '! "mine" matches only in comments, where it does not look' in repo.pawl("status").out
    repo.commit(banned("noqa", in_=["comments"]))
    assert "does not look" not in repo.pawl("status").out


@pytest.mark.parametrize(
    ("only_in", "says"), [("b.py", "refused everywhere"), ("a.py", "holds every file")]
)
def test_status_marks_an_only_in_that_holds_nothing_or_everything(repo, only_in, says):
    repo.commit(banned("X", **{"only-in": [only_in]}) | {"a.py": "X\n"})
    assert says in repo.pawl("status").out


def test_a_large_file_blocks_only_if_it_may_hold_a_copy(repo, monkeypatch):
    monkeypatch.setattr("pawl.git.snapshot.MAX_FILE_BYTES", 1000)
    repo.stage(banned(r"\b(eval|exec)\(") | {"a.csv": "1,2\n" * 999, "a.bin": "\0eval(" * 999})
    assert repo.refused("confine") == []
    repo.stage({"a.js": "1;\n" * 999 + "eval(x)"})
    assert "a.js is larger than the limit" in repo.pawl("confine", "--staged").err


def test_a_flood_of_matches_is_an_error(repo, monkeypatch):
    monkeypatch.setattr("pawl.text.patterns.MAX_MATCHES", 5)
    repo.stage(banned("X") | {"a.txt": "X" * 6})
    assert "matches more than 5 times in a.txt" in repo.pawl("confine", "--staged").err


def test_the_prefilter_agrees_with_parsing_every_file():
    chance = random.Random(5)
    syntax = r"a b ab B \( \) ( ) (?: (?! (?<= | ? * + {2} {0,2} { \s \s* \b . $ ^ [^a] \x61 (?i)"
    atoms = [*syntax.split(), " ", "  ", "\n"]
    pieces = ["a", "b", "A", "(", ")", "{", " ", "\n", "/* b */", "/*\n*/", "// a\n"]
    texts = ["".join(chance.choices(pieces, k=6)) for _ in range(40)]
    pairs = [(text, source_file("a.js", text).without_comments) for text in texts]
    spared = hidden = 0
    for _ in range(1500):
        pattern = UserPattern("".join(chance.choices(atoms, k=4)), "pattern")
        with suppress(CannotCheck):
            for text, code in pairs:
                may_match = prefilter.may_match(pattern, text, "a.js")
                assert may_match or not pattern.is_in(code, "a.js"), (pattern, text)
                spared += not may_match
                hidden += pattern.is_in(code, "a.js") and not pattern.is_in(text, "a.js")
    assert spared > 5000 and hidden > 100


def test_a_replay_does_not_depend_on_the_stored_counts(repo):
    repo.commit({"pawl.toml": RULE, "a/x.py": ONE * 2})
    repo.commit({"b/x.py": OTHER}, "outside")
    repo.commit({"a/x.py": None, "c/x.py": ONE * 2}, "moves")
    repo.commit({"a/y.py": THIRD}, "left behind")
    for _ in ("cold", "warm"):
        report = repo.pawl("replay", "confine", "--format", "json").json
        assert [commit["subject"] for commit in report["refused"]] == ["left behind", "outside"]
