import json
import random

import pytest

from pawl.checks.layout.companions import PathIndex
from pawl.checks.layout.templates import TemplateOption
from pawl.errors import CannotCheck
from pawl.text.globs import Globs


def rule(**keys):
    written = "".join(
        f"{key.rstrip('_').replace('_', '-')} = {json.dumps(value)}\n"
        for key, value in keys.items()
    )
    return {"pawl.toml": f"[[layout]]\nname = 'shape'\n{written}"}


TESTED = rule(each="in/{domain}/handler.go", requires=["in/{domain}/handler_test.go"])
FORBIDDEN = rule(forbid=["**/*.orig", "tmp"])
BY_FOLDER = rule(each="svc/{name}/", requires=["svc/{name}/README.md"])
A, A_TEST, B, B_TEST = (f"in/{d}/handler{end}.go" for d in "ab" for end in ("", "_test"))
BODY = "package a\n\nfunc One() {}\nfunc Two() {}\n"
HEADED = rule(each="**/*.go", contains=[r"Copyright \d{4}", "^package "])
HEADER = "// Copyright 2020\n"
SHORT = rule(each="**/*.py", max_lines=3)
NUMBERED = rule(each="db/{n}_*.sql", unique="n")
BOATS, BERTHS, BUOYS = (f"db/07_add_{name}.sql" for name in ("boats", "berths", "buoys"))
CLASH = NUMBERED | {BOATS: "boats", BUOYS: "buoys"}


def lines(count, start=0):
    return "".join(f"x = {number}\n" for number in range(start, start + count))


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
    "old folder loses a file": (
        BY_FOLDER | {"svc/a/x": "1", "svc/a/y": "2"},
        {"svc/a/x": None, "svc/b/x": "1"},
        ["svc/b/x"],
    ),
    "header": (HEADED, {"a.go": BODY, "b.go": HEADER + BODY, "c.go": b"\0"}, ["a.go"]),
    "header in utf-16": (HEADED, {"a.go": (HEADER + BODY).encode("utf-16")}, []),
    "header removed": (HEADED | {"a.go": HEADER + BODY}, {"a.go": BODY}, ["a.go"]),
    "no header, edited": (HEADED | {"a.go": BODY}, {"a.go": BODY + "\n"}, []),
    "no header, renamed": (HEADED | {"a.go": BODY}, {"a.go": None, "b.go": BODY}, []),
    "no header, and loses more": (HEADED | {"a.go": BODY}, {"a.go": ""}, ["a.go"]),
    "foreign": (HEADED, {"vendor/a.go": BODY, "a/testdata/a.go": BODY}, []),
    "foreign by name": (rule(each="vendor/**", contains=["x"]), {"vendor/a": ""}, ["vendor/a"]),
    "forbidden and foreign": (
        rule(forbid=["**/*.snap", "**/*.js"]),
        {"a.snap": "", "vendor/a.js": ""},
        ["a.snap"],
    ),
    "at the limit": (SHORT, {"a.py": lines(3), "b.py": lines(3).replace("\n", "\r\n")}, []),
    "over with no last newline": (SHORT, {"a.py": lines(3) + "x"}, ["a.py"]),
    "crosses the limit": (SHORT | {"a.py": lines(3)}, {"a.py": lines(4)}, ["a.py"]),
    "long, grows": (SHORT | {"a.py": lines(5)}, {"a.py": lines(6)}, ["a.py"]),
    "long, rewritten": (SHORT | {"a.py": lines(5)}, {"a.py": lines(5, 9)}, []),
    "long, shrinks": (SHORT | {"a.py": lines(5)}, {"a.py": lines(4)}, []),
    "long, renamed": (SHORT | {"a.py": lines(5)}, {"a.py": None, "b.py": lines(5)}, []),
    "renamed, grows": (SHORT | {"a.py": lines(5)}, {"a.py": None, "b.py": lines(6)}, ["b.py"]),
    "long, copied": (SHORT | {"a.py": lines(5)}, {"b.py": lines(5)}, ["b.py"]),
    "long and binary": (SHORT, {"a.py": b"\0\n" * 9}, []),
    "next number": (NUMBERED | {BOATS: "1"}, {"db/08_add_boats.sql": "2"}, []),
    "same number": (NUMBERED | {BOATS: "1"}, {BERTHS: "2"}, [BERTHS]),
    "two new": (NUMBERED, {BOATS: "1", BERTHS: "2"}, [BOATS]),
    "number reused": (NUMBERED | {BOATS: "1"}, {BOATS: None, BERTHS: "2"}, []),
    "renumbered into a clash": (
        NUMBERED | {BOATS: "1", "db/08_a.sql": "2"},
        {"db/08_a.sql": None, BERTHS: "2"},
        [BERTHS],
    ),
    "renamed beside a new one": (
        NUMBERED | {BOATS: "1"},
        {BOATS: None, BUOYS: "1", BERTHS: "2"},
        [BERTHS],
    ),
    "old clash edited": (CLASH, {BOATS: "more"}, []),
    "old clash renamed": (CLASH, {BUOYS: None, BERTHS: "buoys"}, []),
    "old clash grows": (CLASH, {BERTHS: "berths"}, [BERTHS]),
    "folders clash": (
        rule(each="db/{n}_*/", unique="n") | {"db/1_z/up": "", "db/1_z/down": ""},
        {"db/1_a_b/up": "", "db/1_a_b/down": "", "db/2_c/up": "", "db/2_c/down": ""},
        ["db/1_a_b/down"],
    ),
    "stems": (rule(each="{n}.*", unique="n"), {"a.js": "", "a.test.js": "", "a.ts": ""}, ["a.ts"]),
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
        hits += (found := search.has(glob))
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
        ({"max_lines": 3}, "both `each`"),
        ({"each": "a", "max_lines": 0}, "above 0"),
        ({"each": "a", "contains": ["("]}, "not a valid pattern"),
        ({"each": "{a}", "unique": "n"}, "`unique` is 'n'"),
        ({"forbid": ["{name}/x"]}, "plain globs"),
    ],
)
def test_bad_rules(repo, keys, says):
    repo.stage(rule(**keys))
    result = repo.pawl("layout", "--staged")
    assert result.code == 2
    assert says in result.err and '"shape"' in result.err


def merge(repo, base, side, main, into="main"):
    repo.commit(base)
    repo.git("switch", "-qc", "side")
    repo.commit(side)
    repo.git("switch", "-q", "main")
    repo.commit(main)
    repo.git("switch", "-q", into)
    repo.git("merge", "--no-commit", "side" if into == "main" else "main")


@pytest.mark.parametrize("into", ["main", "side"])
def test_a_clash_that_a_merge_brings_is_laid_on_the_branch(repo, into):
    merge(repo, NUMBERED, {BERTHS: "1"}, {BOATS: "2"}, into)
    assert repo.refused("layout") == [f"{BERTHS}:1"]


def test_a_merge_inherits_the_clash_of_a_parent(repo):
    merge(repo, NUMBERED, {"a": ""}, {BOATS: "1", BERTHS: "2"}, "side")
    assert repo.refused("layout") == []


def test_a_merge_may_keep_what_both_sides_added_to_a_long_file(repo):
    merge(repo, SHORT | {"a.py": lines(8, 1)}, {"a.py": lines(9)}, {"a.py": lines(9, 1)})
    assert repo.refused("layout") == []
    repo.stage({"a.py": lines(11)})
    assert "allows 3 lines, and the file has 11, up from 10" in repo.pawl("layout", "--staged").out


def test_the_waiver_of_a_clash_also_holds_in_an_audit(repo):
    repo.commit(NUMBERED | {BOATS: "1"})
    repo.stage({BERTHS: "-- pawl: allow layout/shape (they run on different databases)\n"})
    assert repo.refused("layout") == repo.refused("layout", "--all") == []


def test_a_large_file_blocks_only_if_it_may_break_the_rule(repo, monkeypatch):
    monkeypatch.setattr("pawl.git.snapshot.MAX_FILE_BYTES", 1000)
    repo.stage(HEADED | {"a.go": HEADER + BODY * 99, "b.go": b"\0" * 2000})
    assert repo.refused("layout") == []
    repo.stage(rule(each="b.go", max_lines=3))
    assert repo.refused("layout") == []
    for settings in (rule(each="a.go", max_lines=3), rule(each="a.go", contains=["absent"])):
        repo.stage(settings)
        assert "a.go is larger than the limit" in repo.pawl("layout", "--staged").err
