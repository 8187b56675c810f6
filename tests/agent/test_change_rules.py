"""Checks that judge a change or a whole branch, and not one file."""

import pytest

from agent.players import SILENCE, Claude, held, paths_in
from support import Repo

RULES = """
[[change]]
name = "shipped migration"
paths = ["db/*.sql"]
refuse = ["edit", "delete"]

[[change]]
name = "changeset"
paths = ["src/**"]
needs = ["changes/*.md"]
"""


@pytest.fixture(autouse=True)
def on_a_branch(repo):
    repo.commit({"pawl.toml": RULES, "db/1.sql": "one\n", "src/a.txt": "a\n"})
    repo.git("switch", "-c", "topic")


def test_a_shipped_file_cannot_be_edited_and_the_branchs_own_can(claude, repo):
    repo.commit({"db/2.sql": "two\n"})
    assert "ERR_FORBIDDEN_EDIT" in claude.write("db/1.sql", "other\n").reason
    claude.land("db/2.sql", "other\n")
    claude.run("echo more >> db/1.sql")
    assert "ERR_FORBIDDEN_EDIT" in claude.shell("git commit -anm x").reason
    assert held(claude) == ["db/1.sql"]
    claude.land("db/1.sql", "one\n")
    assert claude.finish() == SILENCE


def test_a_missing_partner_waits_for_the_finish(claude, repo):
    claude.land("src/a.txt", "b\n")
    assert "ERR_MISSING_CHANGE" in claude.finish().reason
    claude.land("changes/b.md", "b\n")
    assert claude.finish() == SILENCE


def test_a_partner_from_an_earlier_commit_counts(claude, repo):
    repo.commit({"changes/b.md": "b\n"})
    claude.land("src/a.txt", "b\n")
    assert claude.finish() == SILENCE


@pytest.mark.parametrize("step", ["write", "commit"])
def test_what_the_person_did_on_the_branch_holds_nobody(claude, repo, step):
    getattr(repo, step)({"db/1.sql": "forced\n", "src/a.txt": "b\n"})
    claude.land("notes", "")
    assert claude.finish() == SILENCE


@pytest.mark.parametrize("command", ["merge origin/main", "rebase origin/main", "switch theirs"])
def test_what_arrives_with_other_peoples_commits_holds_nobody(repo, tmp_path, command):
    repo.git("switch", "main")
    repo.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone", init=False)
    clone.git("switch", "-c", "mine")
    claude = Claude(clone).start()
    clone.commit({"notes": ""})
    repo.commit({"db/1.sql": "forced\n", "src/a.txt": "b\n"})
    repo.git("switch", "-c", "theirs")
    repo.commit({"db/1.sql": "forced again\n", "src/a.txt": "c\n"})
    claude.run(f"git fetch; git {command}")
    assert claude.finish() == SILENCE
    claude.run("echo more >> db/1.sql")
    assert held(claude) == ["db/1.sql"]


DOCUMENTED = {
    "pawl.toml": "[doc-symbols]\n",
    "jars/__init__.py": "",
    "jars/lids.py": "def fit_lid(jar):\n    return jar\n",
    "README.md": "Call `fit_lid()`, which is in `jars/lids.py`.\n",
}


def test_removing_what_the_docs_name_waits_for_the_finish(claude, repo):
    repo.commit(DOCUMENTED)
    claude.land("jars/lids.py", "def close_jar(jar):\n    return jar\n")
    assert paths_in(claude.shell("git commit -anm x").reason) == ["README.md"]
    assert held(claude) == ["README.md"]
    claude.land("README.md", "Call `close_jar()`, which is in `jars/lids.py`.\n")
    assert claude.finish() == SILENCE


def test_what_the_person_removed_from_under_the_docs_holds_nobody(claude, repo):
    repo.commit(DOCUMENTED)
    repo.write({"jars/lids.py": "def close_jar(jar):\n    return jar\n"})
    claude.land("jars/labels.py", "")
    assert claude.finish() == SILENCE
    repo.write({"jars/lids.py": None})
    claude.prompt().land("jars/labels.py", "size = 1\n")
    assert claude.finish() == SILENCE


QUOTED = {
    "app.py": 'raise ValueError("the ledger is locked for the nightly audit")\n',
    "docs/faq.md": "If you see the error `the ledger is locked for the nightly audit`, wait.\n",
}
REWORDED = 'raise ValueError("come back after midnight please")\n'


def test_rewording_a_quoted_error_waits_for_the_finish(claude, repo):
    repo.commit(QUOTED)
    claude.land("app.py", REWORDED)
    assert held(claude) == ["docs/faq.md"]
    claude.land("docs/faq.md", "If you see the error `come back after midnight please`, wait.\n")
    assert claude.finish() == SILENCE


def test_an_error_that_the_person_reworded_holds_nobody(claude, repo):
    repo.commit(QUOTED)
    repo.write({"app.py": REWORDED})
    claude.land("app.py", f"# Checked\n{REWORDED}")
    assert claude.finish() == SILENCE
