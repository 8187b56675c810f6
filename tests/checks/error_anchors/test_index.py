import json

import pytest

CHECK = "error-anchors"
INDEX = "docs/_generated/error_index.json"
SETTINGS = f'[error-anchors]\nindex = "{INDEX}"\n'
DOOR, COLD = (f"raise OSError('kiln {state}')\n" for state in ("door is open", "is cold"))


def commit_with_index(repo, source):
    repo.write({"pawl.toml": SETTINGS, "app.py": source})
    assert repo.pawl(CHECK, "--all", "--fix").code == 0
    repo.commit({})


@pytest.mark.parametrize(
    ("change", "is_refused"),
    [
        ({"app.py": DOOR + COLD}, True),
        ({"app.py": None}, True),
        ({INDEX: "[]"}, True),
        ({INDEX: None}, True),
        ({INDEX: '<<<<<<< ours\n[{"anchor": "x"}]'}, True),
        ({"app.py": f"\n\n{DOOR}x = 'no error'"}, False),
        ({"app.py": None, "kiln.py": DOOR}, False),
    ],
)
def test_the_index_follows_the_messages(repo, change, is_refused):
    commit_with_index(repo, DOOR)
    repo.stage(change)
    assert repo.refused(CHECK) == [f"{INDEX}:1"] * is_refused
    if is_refused:
        repo.pawl(CHECK, "--staged", "--fix")
        assert repo.read(INDEX) == repo.pawl("anchors", "index").out
        repo.stage({})
        assert repo.pawl(CHECK, "--staged", "--fix").text == ""


def test_an_index_that_was_already_stale_is_inherited(repo):
    commit_with_index(repo, DOOR)
    repo.commit({"app.py": DOOR + COLD})
    repo.stage({"app.py": COLD + DOOR + "x = 1"})
    assert repo.refused(CHECK) == []
    assert repo.refused(CHECK, "--all") == [f"{INDEX}:1"]


def test_the_index_never_vouches_for_a_row(repo):
    entry = {"anchor": "kiln is cold", "file": "app.py", "line": 1}
    repo.commit({"pawl.toml": SETTINGS, INDEX: json.dumps([entry])})
    repo.stage({"troubleshooting.md": "| Error |\n|---|\n| kiln is cold |\n"})
    assert repo.refused(CHECK) == ["troubleshooting.md:3"]


def test_a_far_smaller_index_is_reported(repo):
    commit_with_index(repo, "".join(f"raise OSError('shelf {n} fell')\n" for n in range(20)))
    before = repo.read(INDEX)
    repo.stage({"app.py": DOOR})
    fixing = repo.pawl(CHECK, "--staged", "--fix")
    assert (fixing.code, repo.read(INDEX)) == (2, before)
    assert "fault of extraction" in fixing.err
    for on_disk in (before, ""):
        repo.write({INDEX: on_disk})
        listing = repo.pawl("anchors", "index")
        assert (listing.code, len(listing.json)) == (0, 1)
        assert "fault of extraction" in listing.err


def test_a_file_that_is_no_index_is_not_overwritten(repo):
    repo.stage({"pawl.toml": SETTINGS, INDEX: '{"name": "kiln"}', "app.py": DOOR})
    assert repo.pawl(CHECK, "--all", "--fix").code == 2
    assert repo.read(INDEX) == '{"name": "kiln"}'


def test_an_index_of_the_first_release_refuses_only_what_a_change_does_to_it(repo):
    """It lacks scripts and writes to standard error, and lists a folder that counts no more."""
    entries = [("kiln door is open", "app.py"), ("kiln is cold", "demo/a.py")]
    index = json.dumps([{"anchor": text, "file": path, "line": 1} for text, path in entries])
    printing = 'print("lid is up", file=sys.stderr)\n'
    script = 'echo "tray is bent" >&2\n'
    sources = {"app.py": DOOR + printing, "demo/a.py": COLD, "run.sh": script}
    repo.commit({"pawl.toml": SETTINGS, INDEX: index, **sources})
    repo.stage({"app.py": f"x = 1\n{DOOR}{printing}", "run.sh": None, "go.sh": script})
    assert repo.refused(CHECK) == repo.refused(CHECK, "--all") == []
    repo.stage({"go.sh": script + 'echo "glaze ran" >&2\n'})
    assert 'lacks "glaze ran"' in repo.pawl(CHECK, "--staged").out
    assert repo.refused(CHECK) == [f"{INDEX}:1"]

    repo.pawl(CHECK, "--staged", "--fix")
    repo.commit({"app.py": DOOR + printing + printing.replace("up", "down")})
    assert repo.refused(CHECK, "--all") == [f"{INDEX}:1"]
