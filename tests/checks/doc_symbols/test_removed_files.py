"""A change that deletes or moves a file. In each page, ▶ marks a refused line."""

import pytest

from pawl.checks.doc_symbols import removed_files
from support import Repo

FILES = ["docs/firing.md", "docs/hot oven.png", "docs/glaze/index.md", "kiln/tools/cool.sh"]
PAGE = """\
▶[a](firing.md)
▶[a](./firing.md#top "Title")
▶[`firing.md`](../docs/firing.md?plain=1)
▶[a](/docs/firing.md)
▶[a](firing)
▶[a](glaze/)
▶![a](hot%20oven.png)
▶![a](<hot oven.png>)
▶<img src="hot%20oven.png">
▶Run `kiln/tools/cool.sh:12`,
▶or tools/cool.sh.
▶**cool.sh** is in
▶`kiln/tools/`.
▶@docs/firing.md

▶[label]: firing.md

[a](https://example.com/docs/firing.md) https://example.com/firing.md [a](never.md) [a](#firing.md)
`other/firing.md`, `~/cool.sh`, `$HOME/cool.sh`, `/etc/cool.sh`, `*cool.sh.bak`, firing and tools.
`cool.sh` was removed. <!-- [a](firing.md) -->

<!-- docs/firing.md -->

```sh
▶./kiln/tools/cool.sh --fast
echo '[a](firing.md)'
```

## Release notes

[a](firing.md)
"""


@pytest.mark.parametrize("scope", ["--staged", "--all"])
def test_which_mentions_are_refused(repo, scope):
    repo.commit({**dict.fromkeys(FILES, "x"), "docs/a.md": PAGE.replace("▶", "")})
    repo.stage(dict.fromkeys(FILES))
    lines = [number for number, line in enumerate(PAGE.split("\n"), 1) if line.startswith("▶")]
    assert repo.refused("doc-symbols", scope) == [f"docs/a.md:{line}" for line in lines]


def messages(repo):
    report = repo.pawl("doc-symbols", "--staged", "--format", "json").json
    assert {finding["code"] for finding in report["findings"]} <= {"ERR_DOC_FILE_MISSING"}
    return [finding["message"] for finding in report["findings"]]


def test_a_move_breaks_a_path_but_not_a_bare_name(repo):
    repo.commit({"bin/cool.sh": "echo", "CLAUDE.md": "Run `bin/cool.sh`.\nSee `cool.sh`.\n"})
    repo.stage({"bin/cool.sh": None, "tools/bin/cool.sh": "echo"})
    assert messages(repo) == ["names `bin/cool.sh`, which this change moves to `tools/bin/cool.sh`"]


def test_a_document_that_moves_takes_its_links_along(repo):
    text = "[a](LICENSE) [b](b.md) [c](never.md)\n"
    repo.commit({"LICENSE": "MIT", "a.md": text, "b.md": "B"})
    repo.stage({"a.md": None, "b.md": None, "docs/a.md": text, "docs/b.md": "B"})
    assert messages(repo) == [
        "links to `LICENSE` by a path that is wrong from the document's new place"
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"README.md": "Edit the settings.\n"},
        {"README.md": "We deleted `kiln.toml`.\n"},
        {"README.md": None, "NOTES.md": "Tidied:\n\n- `kiln.toml`\n"},
        {".gitignore": "kiln.toml\n"},
        {"kiln.py": "open('kiln.toml')\n"},
        {"examples/kiln.toml": "heat = 9\n"},
    ],
)
def test_a_name_that_is_not_stale(repo, change):
    repo.commit({"kiln.toml": "heat = 9\n", "README.md": "Edit `kiln.toml`.\n"})
    repo.stage({"kiln.toml": None, **change})
    assert messages(repo) == []


def test_a_name_is_not_taken_for_that_of_a_sample(repo):
    repo.commit({"examples/a/main.py": "", "README.md": "Write your `main.py`.\n"})
    repo.stage({"examples/a/main.py": None})
    assert messages(repo) == []


def test_a_string_in_an_example_is_not_taken_for_a_distant_file(repo):
    repo.commit({"web/index.html": "", "README.md": "```py\nrender('index.html')\n```\n"})
    repo.stage({"web/index.html": None})
    assert messages(repo) == []


def test_in_a_note_only_links_count(repo):
    text = "`bin/cool.sh`\n[a](../bin/cool.sh)\n"
    repo.commit({"bin/cool.sh": "", "misc/a.md": text, ".pack/a.md": text, "research/a.md": text})
    repo.stage({"bin/cool.sh": None})
    assert repo.refused("doc-symbols") == ["misc/a.md:2"]


def test_what_a_tool_makes_again_may_be_named(repo):
    files = ["work/open/a.yaml", ".planner/brief.txt", "plans/lid.md"]
    repo.commit({**dict.fromkeys(files, ""), "AGENTS.md": f"`work/open/`, {files[1]}, lid.md"})
    repo.stage(dict.fromkeys(files))
    assert messages(repo) == []


def test_a_common_name_is_not_taken_for_that_of_a_distant_file(repo):
    repo.commit({"web/package.json": "{}", "README.md": "It reads your `package.json`.\n"})
    repo.stage({"web/package.json": None})
    assert messages(repo) == []


def test_the_prefilter_changes_no_result(repo, monkeypatch):
    names = ["é 1.png", "a-b.md", "c/index.md", "d/e/.env", "+.md", *(f"{n}.py" for n in range(60))]
    targets = ["%C3%A9%201.png", "a-b", "c", "d/", "d/e/.env", "+.md", "7.py"]
    pages = {f"page{number}.md": f"[x]({target})" for number, target in enumerate(targets)}
    repo.commit({**dict.fromkeys(names, "x"), **pages})
    repo.stage(dict.fromkeys(names))
    quick = repo.refused("doc-symbols")
    monkeypatch.setattr(removed_files, "_words_for", lambda paths: None)
    assert repo.refused("doc-symbols") == quick == [f"{page}:1" for page in pages]


def test_a_file_or_folder_that_becomes_a_symbolic_link_is_still_there(repo):
    repo.commit({"CLAUDE.md": "A", "old/a.md": "B", "README.md": "[a](CLAUDE.md) [b](old/a.md)"})
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    repo.git("mv", "old", "new")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / "old").symlink_to("new")
    repo.stage({})
    assert messages(repo) == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("[a](kiln.py), `heat_up()`, `json.loads()` and `make`", 0),
        ("[a](gone.md)", 2),
        ("`gone.py`", 2),
        ("`cool_down()`", 2),
    ],
)
def test_a_shallow_audit_needs_a_base_only_if_something_is_missing(repo, tmp_path, text, code):
    repo.commit({"kiln.py": "def heat_up(): ...\n"})
    repo.commit({"README.md": text})
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    assert Repo(tmp_path / "shallow", init=False).pawl("doc-symbols", "--all").code == code
