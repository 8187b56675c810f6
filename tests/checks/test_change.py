import json

import pytest

from pawl.checks import CHECKS
from pawl.core.engine import run_checks
from pawl.core.scope import Scope
from pawl.core.settings import load_settings
from pawl.git.repository import Repository
from pawl.git.snapshot import Overlay
from pawl.git.trees import WorkingTree


def rule(paths, **keys):
    lines = [f"{key.rstrip('_')} = {json.dumps(value)}" for key, value in keys.items()]
    head = ["[[change]]", "name = 'mine'", f"paths = ['{paths}']"]
    return {"pawl.toml": "\n".join([*head, *lines, ""])}


def verdict(repo, *args, **options):
    """Each finding as "ACTION path", for the staged change unless `args` say otherwise."""
    result = repo.pawl("check", *(args or ["--staged"]), "--format", "json", **options)
    findings = result.json["findings"]
    assert result.code == int(bool(findings)), result.text
    return [f"{one['code'].rpartition('_')[2]} {one['path']}" for one in findings]


OLD, NEW = "db/1.sql", "db/2.sql"
JARS = "create table jars;\ncreate index a;\ncreate index b;\n"
FROZEN = rule("db/*.sql", refuse=["edit", "delete"]) | {OLD: JARS}
KEPT = rule("db/*.sql", refuse=["delete"]) | {OLD: JARS}
CLOSED = rule("db/*.sql", refuse=["add"]) | {OLD: JARS}
PAIRED = rule("src/**", needs=["notes/*.md"], except_=["**/*.test.js"]) | {"src/a.js": "1"}
WAIVER = "-- pawl: allow change/mine (it never ran anywhere)\n"


def pinned(*actions):
    return rule("*.txt", pattern=r"^(\w+)==\S+", refuse=actions) | {"a.txt": "fork==1\nspoon==1\n"}


CHANGES = {
    "edited": (FROZEN, {OLD: "x"}, [f"EDIT {OLD}"]),
    "deleted": (FROZEN, {OLD: None}, [f"DELETE {OLD}"]),
    "added": (FROZEN, {NEW: "x"}, []),
    "renamed": (FROZEN, {OLD: None, NEW: JARS}, [f"EDIT {OLD}"]),
    "binary": (FROZEN | {OLD: b"\0\xff"}, {OLD: b"\0\xfe"}, [f"EDIT {OLD}"]),
    "waived": (FROZEN, {OLD: WAIVER}, []),
    "old waiver": (FROZEN | {OLD: WAIVER}, {OLD: WAIVER + "x"}, [f"EDIT {OLD}"]),
    "waiver reworded": (FROZEN | {OLD: WAIVER}, {OLD: WAIVER.replace("never", "only")}, []),
    "another rule waived": (FROZEN, {OLD: WAIVER.replace("mine", "other")}, [f"EDIT {OLD}"]),
    "kept, renamed": (KEPT, {OLD: None, NEW: JARS + "x"}, []),
    "kept, moved out": (KEPT, {OLD: None, "a.sql": JARS}, [f"DELETE {OLD}"]),
    "kept, replaced": (KEPT, {OLD: None, NEW: "x"}, [f"DELETE {OLD}"]),
    "closed, added": (CLOSED, {NEW: "x", OLD: "y"}, [f"ADD {NEW}"]),
    "closed, renamed": (CLOSED, {OLD: None, NEW: JARS}, []),
    "foreign": (rule("**/*.sql", refuse=["add"]), {"vendor/a.sql": ""}, []),
    "foreign by name": (rule("vendor", refuse=["add"]), {"vendor/a": ""}, ["ADD vendor/a"]),
    "rule removed": (FROZEN, {"pawl.toml": None, OLD: "x"}, [f"EDIT {OLD}"]),
    "rule loosened": (FROZEN, KEPT | {OLD: "x"}, [f"EDIT {OLD}"]),
    "rule tightened": (KEPT, FROZEN | {OLD: None}, [f"DELETE {OLD}"]),
    "rule removed alone": (FROZEN, {"pawl.toml": ""}, []),
    "rule repaired": (rule("db", pattern="(", refuse=["edit"]), FROZEN, []),
    "excluded": (
        FROZEN,
        {"pawl.toml": "exclude = ['db']\n" + FROZEN["pawl.toml"], OLD: "x"},
        [f"EDIT {OLD}"],
    ),
    "capture added": (pinned("add"), {"a.txt": "fork==1\nknife==1\n"}, ["ADD a.txt"]),
    "capture bumped": (pinned("add", "delete"), {"a.txt": "spoon==2\r\nfork==1\r\n"}, []),
    "capture repeated": (pinned("add"), {"a.txt": "fork==1\nfork==1\n"}, []),
    "capture in a new file": (pinned("add"), {"b.txt": "knife==1\n"}, ["ADD b.txt"]),
    "capture moved": (pinned("add", "delete"), {"a.txt": "fork==1\n", "b.txt": "spoon==1"}, []),
    "capture deleted": (pinned("delete"), {"a.txt": "fork==1\n"}, ["DELETE a.txt"]),
    "capture edited": (pinned("edit"), {"a.txt": "fork==2\nspoon==1\nx==3\n"}, ["EDIT a.txt"]),
    "capture replaced": (pinned("edit"), {"a.txt": "fork==1\nknife==1\n"}, ["EDIT a.txt"]),
    "replaced, said once": (pinned("add", "edit"), {"a.txt": "knife==1\n"}, ["ADD a.txt"]),
    "outside the captures": (pinned("add", "edit"), {"a.txt": "# a\nfork==1\nspoon==1 # b"}, []),
    "no group": (rule("a", pattern=r"\d+", refuse=["add"]), {"a": "x 12"}, ["ADD a"]),
    "alone": (PAIRED, {"src/a.js": "2", "src/b.js": ""}, ["CHANGE src/a.js"]),
    "together": (PAIRED, {"src/a.js": "2", "notes/a.md": ""}, []),
    "only the partner": (PAIRED, {"notes/a.md": ""}, []),
    "an exception": (PAIRED, {"src/a.test.js": ""}, []),
    "deleted alone": (PAIRED, {"src/a.js": None}, ["CHANGE src/a.js"]),
    "renamed alone": (PAIRED, {"src/a.js": None, "src/b.js": "1"}, ["CHANGE src/b.js"]),
    "partner deleted": (
        PAIRED | {"notes/a.md": ""},
        {"src/a.js": "2", "notes/a.md": None},
        ["CHANGE src/a.js"],
    ),
    "both deleted": (PAIRED | {"notes/a.md": ""}, {"src/a.js": None, "notes/a.md": None}, []),
    "one waiver for all": (
        PAIRED,
        {"src/a.js": "2", "src/b.js": "// pawl: allow change (users see nothing)"},
        [],
    ),
    "needs with a pattern": (
        rule("a", pattern=r"v(\d)", needs=["b"]) | {"a": "v1"},
        {"a": "v1, reworded"},
        [],
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_changes(repo, name):
    base, change, expected = CHANGES[name]
    repo.commit(base)
    repo.write(change)
    assert verdict(repo, "--base", "HEAD") == expected
    repo.stage({})
    assert verdict(repo) == expected


def test_a_refusal_names_and_marks_the_capture(repo):
    repo.commit(pinned("add"))
    repo.stage({"a.txt": "fork==1\nknife==1\n"})
    assert repo.pawl("change", "--staged").out.startswith(
        "a.txt:2:1: \"mine\" forbids adding 'knife' [change]\n    2 | knife==1\n      | ^^^^^\n"
    )


def test_modes_and_line_endings_on_disk_are_no_edits(repo):
    repo.commit(FROZEN)
    repo.git("update-index", "--chmod=+x", OLD)
    assert verdict(repo) == []
    repo.git("config", "core.autocrlf", "true")
    repo.write({OLD: JARS.replace("\n", "\r\n")})
    assert verdict(repo, "--base", "HEAD") == []


def test_a_link_in_a_file_s_place_is_no_deletion(repo):
    repo.commit(rule("*.md", refuse=["delete"]) | {"CLAUDE.md": "a", "AGENTS.md": "b"})
    repo.write({"CLAUDE.md": None})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.stage({})
    assert verdict(repo) == []
    repo.commit({})
    repo.stage({"CLAUDE.md": None})
    assert verdict(repo) == ["DELETE CLAUDE.md"]


def test_a_large_file_is_compared_without_reading_it(repo, monkeypatch):
    monkeypatch.setattr("pawl.git.snapshot.MAX_FILE_BYTES", 1000)
    repo.commit(FROZEN | {OLD: JARS * 99})
    repo.write({OLD: JARS * 100})
    assert verdict(repo, "--base", "HEAD") == [f"EDIT {OLD}"]
    repo.stage(rule(OLD, pattern="x", refuse=["add"]))
    assert "larger than the limit" in repo.pawl("change", "--staged").err


def test_an_allow_entry_counts_only_where_it_is_added(repo):
    allow = "[[allow]]\ncheck = 'change'\nrule = 'mine'\npath = 'db/*'\nreason = 'Squashed.'\n"
    repo.commit(FROZEN | {NEW: "x"})
    repo.stage({"pawl.toml": FROZEN["pawl.toml"] + allow, OLD: None})
    assert verdict(repo) == []
    repo.commit({})
    repo.stage({NEW: None})
    assert "from an earlier change" in repo.pawl("change", "--staged").out


# Branches


def branch(repo, base, *commits):
    repo.commit(base)
    repo.git("switch", "-qc", "work")
    for files in commits:
        repo.commit(files)


def with_remote(repo):
    repo.git("remote", "add", "origin", str(repo.root))
    repo.git("update-ref", "refs/remotes/origin/main", "main")


BRANCHES = {
    "its own file, edited": (FROZEN, {NEW: "1"}, {NEW: "2"}, []),
    "its own file, deleted": (FROZEN, {NEW: "1"}, {NEW: None}, []),
    "the trunk's file": (FROZEN, {NEW: "1"}, {OLD: "2"}, [f"EDIT {OLD}"]),
    "after a forced edit": (FROZEN, {OLD: "1"}, {NEW: "2"}, []),
    "a further edit": (FROZEN, {OLD: "1"}, {OLD: "2"}, [f"EDIT {OLD}"]),
    "the edit undone": (FROZEN, {OLD: "1"}, {OLD: JARS}, []),
    "the branch's waiver": (FROZEN, {OLD: WAIVER}, {OLD: WAIVER + "x"}, []),
    "after a forced addition": (CLOSED, {NEW: "1"}, {NEW: "2"}, []),
    "a deletion undone": (CLOSED, {OLD: None}, {OLD: JARS}, []),
    "after a forced capture": (pinned("add"), {"a.txt": "x==1"}, {"a.txt": "x==2"}, []),
    "replaced again": (pinned("edit"), {"a.txt": "x==1"}, {"a.txt": "y==1"}, ["EDIT a.txt"]),
    "an earlier partner": (PAIRED, {"notes/a.md": ""}, {"src/a.js": "2"}, []),
    "forced alone, then elsewhere": (PAIRED, {"src/a.js": "2"}, {"b": ""}, []),
    "forced alone, then more": (PAIRED, {"src/a.js": "2"}, {"src/b.js": ""}, ["CHANGE src/b.js"]),
    "forced alone, then undone": (PAIRED, {"src/a.js": "2", "src/b.js": ""}, {"src/a.js": "1"}, []),
    "the partner taken back": (
        PAIRED,
        {"src/a.js": "2", "notes/a.md": ""},
        {"notes/a.md": None},
        ["CHANGE src/a.js"],
    ),
}


@pytest.mark.parametrize("name", BRANCHES)
def test_a_commit_on_a_branch(repo, name):
    base, earlier, change, expected = BRANCHES[name]
    branch(repo, base, earlier)
    repo.stage(change)
    assert verdict(repo) == expected


def test_on_the_trunk_a_file_has_shipped_once_it_is_pushed(repo):
    repo.commit(FROZEN)
    repo.commit({NEW: "1"})
    repo.stage({NEW: "2"})
    assert verdict(repo) == [f"EDIT {NEW}"]
    with_remote(repo)
    assert verdict(repo) == [f"EDIT {NEW}"]
    repo.git("update-ref", "refs/remotes/origin/main", "main^")
    assert verdict(repo) == []


def test_a_push_a_named_base_and_an_audit_see_the_whole_branch(repo):
    branch(repo, FROZEN, {NEW: "1"})
    with_remote(repo)
    repo.git("update-ref", "refs/remotes/origin/work", "work")
    repo.commit({OLD: "x"})
    repo.commit({NEW: "2"})
    push = {"PRE_COMMIT_FROM_REF": "origin/work", "PRE_COMMIT_TO_REF": "work"}
    assert verdict(repo, "--format", "json", env=push | {"PRE_COMMIT_REMOTE_NAME": "origin"}) == [
        f"EDIT {OLD}"
    ]
    assert verdict(repo, "--base", "main") == verdict(repo, "--all") == [f"EDIT {OLD}"]


@pytest.mark.parametrize("into", ["main", "work"])
def test_a_merge_answers_for_neither_side(repo, into):
    settings = {"pawl.toml": FROZEN["pawl.toml"] + PAIRED["pawl.toml"].replace("mine", "noted")}
    base = FROZEN | PAIRED | settings | {NEW: "1", "notes/a.md": ""}
    branch(repo, base, {OLD: "forced", "src/a.js": "forced"})
    repo.git("switch", "-q", "main")
    repo.commit({NEW: "forced", "db/3.sql": "3", "notes/a.md": "edited"})
    repo.git("switch", "-q", into)
    repo.git("merge", "--no-commit", "work" if into == "main" else "main")
    assert verdict(repo) == []
    repo.stage({"db/3.sql": "edited in the merge"})
    assert verdict(repo) == ["EDIT db/3.sql"]


def test_a_replay_judges_each_commit_of_the_trunk(repo):
    repo.commit(FROZEN)
    repo.commit({NEW: "1"})
    repo.commit({NEW: "2"}, "edits")
    repo.commit({"a": ""})
    with_remote(repo)
    report = repo.pawl("replay", "change", "--format", "json").json
    assert [commit["subject"] for commit in report["refused"]] == ["edits"]


def test_a_write_may_edit_what_is_not_yet_committed(repo):
    repo.commit(FROZEN)
    repo.write({NEW: "1"})
    before = WorkingTree(Repository(str(repo.root)))
    scope = Scope(Overlay(before, {OLD: b"x", NEW: b"2"}), [before])
    findings = run_checks(["change"], scope, load_settings(before, CHECKS)).findings
    assert [(found.path, found.needs_whole_change) for found in findings] == [(OLD, False)]


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        (FROZEN, '  "mine": 1 file guarded'),
        ({"pawl.toml": "[[change]]\npaths = ['db']\nneeds = ['a']"}, '"db": 1 file guarded'),
        (rule("x", refuse=["edit"]), '! "mine": no file matches its `paths`'),
        (rule(OLD, pattern="z", refuse=["edit"]), '! "mine": its `pattern` matches nothing'),
    ],
)
def test_status(repo, settings, says):
    repo.commit(FROZEN | settings)
    assert says in repo.pawl("status").out


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        (rule("a"), "either `refuse` or `needs`"),
        (rule("a", refuse=["add"], needs=["b"]), "either `refuse` or `needs`"),
        (rule("a", refuse=["edits"]), "did you mean 'edit'"),
        (rule("a", refuse=["add"], pattern="("), "not a valid pattern"),
        ({"pawl.toml": "[[change]]\nname = 'mine'\npaths = []"}, "`paths` is empty"),
    ],
)
def test_bad_rules(repo, settings, says):
    repo.stage(settings)
    result = repo.pawl("change", "--staged")
    assert result.code == 2
    assert says in result.err and '"mine"' in result.err
