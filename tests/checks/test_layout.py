import json
import random

import pytest

from pawl.checks.layout.path_index import PathIndex
from pawl.checks.layout.templates import TemplateOption
from pawl.errors import CannotCheck
from pawl.text.globs import Globs


def rule(**keys):
    written = "".join(f"{key.rstrip('_')} = {json.dumps(value)}\n" for key, value in keys.items())
    return {"pawl.toml": f"[[layout]]\nname = 'shape'\n{written}"}


TESTED = rule(each="in/{domain}/handler.go", requires=["in/{domain}/handler_test.go"])
FORBIDDEN = rule(forbid=["**/*.orig", "tmp"])
BY_FOLDER = rule(each="svc/{name}/", requires=["svc/{name}/README.md"])
A, A_TEST, B, B_TEST = (f"in/{d}/handler{end}.go" for d in "ab" for end in ("", "_test"))
BODY = "package a\n\nfunc One() {}\nfunc Two() {}\n"

CHANGES = {
    "both added": (TESTED, {A: BODY, A_TEST: ""}, []),
    "added alone": (TESTED, {A: BODY}, [A]),
    "companion deleted": (TESTED | {A: BODY, A_TEST: ""}, {A_TEST: None}, [A]),
    "both deleted": (TESTED | {A: BODY, A_TEST: ""}, {A: None, A_TEST: None}, []),
    "moved without it": (TESTED | {A: BODY, A_TEST: ""}, {A: None, B: BODY}, [B]),
    "old one edited": (TESTED | {A: BODY}, {A: "package c\n"}, []),
    "old one renamed": (TESTED | {A: BODY}, {A: None, B: BODY}, []),
    "renamed and edited": (TESTED | {A: BODY}, {A: None, B: BODY.replace(" a", " b")}, []),
    "old one copied": (TESTED | {A: BODY}, {B: BODY}, [B]),
    "one mended, one added": (TESTED | {A: BODY}, {A_TEST: "", B: BODY}, [B]),
    "one deleted, one added": (TESTED | {A: BODY}, {A: None, B: "package b\n"}, [B]),
    "rule added": ({A: BODY}, TESTED | {A: BODY + "\n"}, []),
    "waived": (TESTED, {A: BODY + "// pawl: allow layout (it only delegates)\n"}, []),
    "forbidden": (FORBIDDEN, {"a/b.orig": "", "tmp/c": b"\0", "a/tmp": ""}, ["a/b.orig", "tmp/c"]),
    "old forbidden edited": (FORBIDDEN | {"tmp/a": "1"}, {"tmp/a": "2"}, []),
    "old forbidden renamed": (FORBIDDEN | {"tmp/a": "1"}, {"tmp/a": None, "tmp/b": "1"}, []),
    "renamed to forbidden": (FORBIDDEN | {"a": "1"}, {"a": None, "tmp/a": "1"}, ["tmp/a"]),
    "new folder": (BY_FOLDER, {"svc/a/x": "", "svc/a/y/z": "", "svc/notes": ""}, ["svc/a/x"]),
    "old folder grows": (BY_FOLDER | {"svc/a/x": ""}, {"svc/a/b": ""}, []),
    "old folder renamed": (BY_FOLDER | {"svc/a/x": "1"}, {"svc/a/x": None, "svc/b/x": "1"}, []),
}


@pytest.mark.parametrize("name", CHANGES)
def test_changes(repo, name):
    base, change, expected = CHANGES[name]
    repo.commit(base)
    repo.write(change)
    assert repo.refused("layout", "--base", "HEAD") == [f"{path}:1" for path in expected]
    repo.stage({})
    assert repo.refused("layout") == [f"{path}:1" for path in expected]


@pytest.mark.parametrize(
    ("each", "requires", "fine", "lacking"),
    [
        ("{d}/h.go", "{d}/*_test.go", "a/h.go a/x_test.go a/b/h.go", "b/h.go"),
        ("{d}/h.go", "{d}/testdata/", "a/h.go a/testdata/x", "b/h.go"),
        ("{d}/h.go", "{d}/{README,doc/index}.md", "a/h.go a/doc/index.md", "b/h.go"),
        ("{n}.go", "{n}_test.go", "a.go a_test.go helpers_test.go", "b.go"),
        ("{n}_test.go", "{n}.go", "a.go a_test.go", "b_test.go"),
        ("{d...}/{n}.c", "{d}/{n}.h", "a.c a.h x/y/a.c x/y/a.h", "x/a.c"),
        ("s/{d...}/{n}.py", "t/{d...}/test_{n}.py", "s/a.py t/test_a.py", "s/x/a.py"),
        ("s/**/{n}.py", "t/**/test_{n}.py", "s/x/a.py t/y/test_a.py", "s/b.py"),
        ("{n}/{n}.{js,ts}", "{n}/index.*", "a/a.js a/index.js b/c.ts", "b/b.ts"),
        ("{r}/page.js", "{r}/*.css", "[id]/page.js [id]/a.css i/a.css", "[i]/page.js"),
        ("s/{n}", "s/{n}/README", "s/notes s/a/README s/a/x", "s/b/x"),
        ("bin/{tool-name}", "docs/{tool-name}.md", "bin/é docs/é.md", "bin/b"),
        ("{d...}/**/{n}.c", "{d...}/x", "a/b/a.c a/b/x", "b/b.c"),
        (r"\[{n}\].js", "{n}.css", "[a].js a.css b.js", "[b].js"),
        ("go.mod", "go.sum", "a/go.mod", "go.mod"),
    ],
)
def test_templates(repo, each, requires, fine, lacking):
    repo.stage(rule(each=each, requires=[requires]) | dict.fromkeys([*fine.split(), lacking], ""))
    assert repo.refused("layout") == repo.refused("layout", "--all") == [f"{lacking}:1"]


def test_any_template_matches_or_is_rejected():
    chance = random.Random(3)
    parts = ["{a}", "{a...}", "{b}", "/", "*", "**", "{", "}", ",", "[", "]", "x", "\\", "."]
    accepted = 0
    for _ in range(3000):
        try:
            template = TemplateOption().parse("".join(chance.choices(parts, k=4)), "each")
        except CannotCheck:
            continue
        found = template.match("x/x")
        assert found is None or "x/x".startswith(found[0])
        accepted += 1
    assert accepted > 500


def test_the_search_agrees_with_trying_every_path():
    chance = random.Random(4)
    names = ["test_", "ab", "cde", "/x", "[", ".py"]
    marks = ["*", "/**/", "?", "[a-c]", "{ab,cde[.]}", "{test_,/x}", r"\[", "/"]
    paths = ["".join(chance.choices(names, k=3)).lstrip("/") for _ in range(60)]
    search, hits = PathIndex(paths), 0
    for _ in range(1000):
        glob = "".join(chance.choices([n for n in names if n != "["] + marks, k=3))
        hits += (found := search.finds(glob))
        assert found == any(map(Globs([glob]), paths)), glob
    assert hits > 100


def test_except_and_exclude(repo):
    settings = rule(each="{n}.py", requires=["t/{n}.py"], except_=["setup.py"])["pawl.toml"]
    files = dict.fromkeys(["setup.py", "a.py", "t/a.py", "gen.py"], "")
    repo.stage({"pawl.toml": "exclude = ['t', 'gen.py']\n" + settings, **files})
    assert repo.refused("layout") == []


def test_a_link_is_a_companion(repo):
    repo.commit(rule(each="AGENTS.md", requires=["CLAUDE.md"]))
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.write({"AGENTS.md": ""})
    assert repo.refused("layout", "--all") == []
    repo.stage({})
    assert repo.refused("layout") == []


def test_an_unstaged_companion_does_not_count(repo):
    repo.stage(TESTED | {A: BODY})
    repo.write({A_TEST: ""})
    result = repo.pawl("check", "--staged", "--format", "compact")
    assert result.out.startswith(f'[ERR_MISSING_COMPANION: {A}:1] "shape" requires {A_TEST},')


def test_status(repo):
    settings = TESTED["pawl.toml"] + "[[layout]]\nforbid = ['*.orig']\n"
    repo.commit({"pawl.toml": settings, "a.orig": ""})
    shown = repo.pawl("status").out
    assert '"*.orig": 1 remaining' in shown
    assert '"shape": no file matches its `each`' in shown


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({}, "or else `forbid`"),
        ({"each": "a"}, "both `each` and `requires`"),
        ({"each": "a", "requires": ["b"], "forbid": ["c"]}, "or else `forbid`"),
        ({"each": "{a}", "requires": ["{b}"]}, "uses {b}"),
        ({"each": "{a", "requires": ["b"]}, "braces do not pair"),
        ({"each": "a/b", "requires": ["../c"]}, "repository's root"),
        ({"each": r"in\{a}", "requires": ["b"]}, "/ between folders"),
        ({"forbid": ["{name}/x"]}, "plain globs"),
    ],
)
def test_bad_rules(repo, keys, says):
    repo.stage(rule(**keys))
    result = repo.pawl("layout", "--staged")
    assert result.code == 2
    assert says in result.err and '"shape"' in result.err
