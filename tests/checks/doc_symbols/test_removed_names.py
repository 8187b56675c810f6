"""A change that removes the last definition of a name. In each page, ▶ marks a refused line."""

import re

import pytest

from pawl.checks import doc_symbols
from pawl.text import syntax

SHELF = """\
MAX_JARS = 9

class Shelf:
    label_text: str

    def restock_jars(self, count): ...
    def close(self): ...

def count_jars(): ...
def weigh(): ...
def filter(): ...
"""
READER = """\
package dbread

type Reader struct{ ReadTimeout int }

func Open() *Reader { return nil }
func (r *Reader) Drain() {}
"""
BASE = {
    "pantry/__init__.py": "",
    "pantry/shelf.py": SHELF,
    "dbread/reader.go": READER,
    "web/cart.ts": "export const useCart = () => { const innerTotal = 1 }\n",
}
EMPTIED = {
    "pantry/shelf.py": "class Shelf: ...\n",
    "dbread/reader.go": "package dbread\n\nfunc Open() {}\n",
    "web/cart.ts": "",
}
PAGE = """\
▶Call `count_jars`, up to
▶`MAX_JARS` times, or
▶`Shelf.restock_jars(3)`,
▶`.restock_jars()`,
▶`shelf.close()`,
▶`weigh()`,
▶`useCart`,
▶`Reader` and
▶`ReadTimeout`.

▶The `weigh` function.

Not count_jars, `weigh`, `make weigh`, `filter()`, `innerTotal`, `log.close()`, `os.count_jars`,
`Other.restock_jars`, `count_jars.py`, `--count_jars`, `a/count_jars` or `"count_jars"`.

`other.count_jars()`

`count_jars` was removed. <!-- `count_jars` -->

```python
from pantry.shelf import Shelf
import requests

box = Shelf()
▶box.close()
▶print(make().label_text)
▶weigh()
session = requests.Session()
session.restock_jars()
print("how to count_jars here")  # count_jars
```

```go
rows := dbread.Open()
▶rows.Drain()
```

```sh
count_jars
```

## Changelog

`count_jars`
"""


def marked(page, path="README.md"):
    return [f"{path}:{n}" for n, line in enumerate(page.split("\n"), 1) if line.startswith("▶")]


@pytest.mark.parametrize(
    "page",
    [
        PAGE,
        "```py\ndef count_jars(): ...\ncount_jars()\nweigh = 1\n```\n\n`weigh()`",
        "```py\nfrom scales import count_jars\ncount_jars()\n```",
        "```py\n▶from pantry.shelf import count_jars\ncount_jars()\n```",
        "▶`pantry.shelf.count_jars()`",
        "```js\nclass A {\n  async useCart() {\n  }\n}\nuseCart()\n```",
    ],
    ids=[
        "forms",
        "its own",
        "imported from outside",
        "imported from here",
        "in full",
        "its method",
    ],
)
@pytest.mark.parametrize("scope", ["--staged", "--all"])
def test_which_uses_are_refused(repo, page, scope):
    repo.commit({**BASE, "README.md": page.replace("▶", "")})
    repo.stage(EMPTIED)
    assert repo.refused("doc-symbols", scope) == marked(page)


@pytest.mark.parametrize(
    ("files", "is_refused"),
    [
        ({"pantry/count.py": "def count_jars(): ...\n"}, False),
        ({"pantry/shelf.py": "def tally(): ...\ncount_jars = tally\n"}, False),
        ({"pantry/shelf.py": "from scales import count_jars\n"}, False),
        ({"pantry/shelf.py": "OLD_NAMES = {'count_jars': 'tally'}\n"}, False),
        ({"pantry/shelf.py": "def count_jars(:\n"}, False),
        ({"tools.yaml": "count_jars: true\n"}, False),
        ({"tests/conftest.py": "def count_jars(): ...\n"}, False),
        ({"data.bin": "count_jars " + "x" * 2**24}, False),
        ({"pantry/shelf.py": '"""Once had count_jars."""\n# count_jars\n'}, True),
        ({"pantry/shelf.py": "def count_jars_twice(): ...\n"}, True),
        ({"tests/test_shelf.py": "def test():\n    count_jars()\n"}, True),
        ({"README.md": "# Jars\n\nCall `count_jars`.\n"}, True),
        ({"README.md": None, "docs/use.md": "Call `count_jars`.\n"}, True),
        ({"README.md": "`tally` replaces `count_jars`.\n"}, False),
        ({"README.md": "Call `count_jars`. <!-- pawl: allow doc-symbols (a plugin's) -->"}, False),
    ],
    ids=range(15),
)
def test_what_keeps_a_name(repo, files, is_refused):
    repo.commit({**BASE, "README.md": "Call `count_jars`.\n"})
    repo.stage({"pantry/shelf.py": "", **files})
    assert bool(repo.refused("doc-symbols")) == is_refused


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("A.java", "class A { void countJars() { int inner = 1; } }"),
        ("a.rs", "struct A; impl A { fn countJars() {} }"),
        ("a.rb", "class A\n  def countJars; end\nend"),
        ("a.php", "<?php function countJars() {}"),
        ("a.sh", "countJars() { :; }"),
        ("a.js", "class A { countJars() {} }"),
        ("a.go", "package a\n\ntype A interface { countJars() }"),
    ],
)
def test_other_languages(repo, path, code):
    repo.commit({path: code, "README.md": "`countJars`"})
    repo.stage({path: code.replace("countJars", "tally")})
    assert repo.refused("doc-symbols") == ["README.md:1"]


def test_a_test_helper_counts_only_in_a_span(repo):
    page = "```py\nprint(seal_key)\n```\n`seal_key`"
    repo.commit({"tests/conftest.py": "def seal_key(): ...\n", "README.md": page})
    repo.stage({"tests/conftest.py": ""})
    assert repo.refused("doc-symbols") == ["README.md:4"]


def test_the_message_names_the_successor(repo):
    repo.commit({**BASE, "README.md": "é `shelf.restock_jars(3)`"})
    repo.stage({"pantry/shelf.py": SHELF.replace("restock_jars", "refill")})
    [finding] = repo.pawl("doc-symbols", "--staged", "--format", "json").json["findings"]
    assert (finding["code"], finding["column"]) == ("ERR_DOC_SYMBOL_MISSING", 10)
    assert finding["message"] == (
        "this change removes `Shelf.restock_jars` from pantry/shelf.py, and adds `refill`"
    )


def test_which_documents_must_stay_true(repo):
    kept = [".cursor/rules/a-fix.mdc", ".cursorrules", "AGENTS.md", "docs/a.adoc", "docs/a.rst"]
    history = [
        *("CHANGELOG.md", "docs/2025-03-01-shelves.md", "docs/plans/a.md", "tasks/a.md"),
        *("specs/001-a/spec.md", "docs/archive/a.md", "REFACTOR_PLAN.md", "vendor/a/README.md"),
        *("docs/completed/a.md", "docs/task-12 - Count.md", "SPEED_ANALYSIS.md"),
    ]
    text = "Call ``count_jars``.\r\n".encode("utf-16")
    repo.commit({**BASE, **dict.fromkeys(kept + history, text)})
    repo.stage(EMPTIED)
    assert repo.refused("doc-symbols") == [f"{path}:1" for path in kept]


@pytest.mark.parametrize(
    ("path", "others", "is_refused"),
    [
        ("docs/how-to/count-jars.md", {}, True),
        ("docs/why-we-count-twice.md", {}, False),
        ("docs/why-we-count-twice.md", {"mkdocs.yml": ""}, True),
        ("docs/why-we-count-twice.md", {"pawl.toml": "[doc-symbols]\npaths = ['docs']"}, True),
        ("docs/JAR_COUNTS.md", {}, False),
        ("misc/b.md", {}, False),
        ("misc/b.md", {"AGENTS.md": "Read @misc/b.md."}, True),
        ("misc/b.md", {"README.md": "[a](misc/a.md)", "misc/a.md": "[b](./b.md)"}, True),
        ("misc/b.md", {"misc/a.md": "[b](./b.md)"}, False),
        ("research/b.md", {"README.md": "[b](research/b.md)"}, False),
        ("pantry/deep/README.md", {}, True),
        (".claude/skills/count/SKILL.md", {}, True),
        (".claude/commands/pack/agents/count.md", {}, False),
        (".pack/README.md", {}, False),
    ],
)
def test_a_page_is_maintained_when_readers_are_sent_to_it(repo, path, others, is_refused):
    repo.commit({**BASE, **others, path: "Call `count_jars`."})
    repo.stage(EMPTIED)
    assert bool(repo.refused("doc-symbols")) == is_refused


@pytest.mark.parametrize(
    "code",
    [
        "// useCart\nconst a = 'call useCart'",
        "/*\nexport const useCart = () => {}\n*/",
        "const glob = 'a/*'\nconst useCart = 1 /* b */",
        "export { useCart } from 'shop'",
    ],
)
def test_the_prefilter_changes_no_result(repo, monkeypatch, code):
    repo.commit({**BASE, "README.md": PAGE.replace("▶", "")})
    repo.stage({**EMPTIED, "web/cart.ts": code})
    quick = repo.refused("doc-symbols")
    every_word = {path: set(re.findall(r"\w+", text)) for path, text in BASE.items()}
    monkeypatch.setattr(doc_symbols, "lost_words", lambda run: every_word)
    assert repo.refused("doc-symbols") == quick != []


@pytest.mark.parametrize("code", ["const useCart = () => 2", "const useCart = () => {} // a"])
def test_a_change_that_drops_no_mentioned_word_parses_no_code(repo, monkeypatch, code):
    repo.commit({**BASE, "README.md": "`useCart`"})
    repo.stage({"web/cart.ts": code})
    monkeypatch.setattr(syntax, "parse", None)
    assert repo.refused("doc-symbols") == []


@pytest.mark.parametrize(
    ("path", "head", "is_refused"),
    [
        ("docs/a.md", "# Shelves\n\n**Date**: March 3, 2025", False),
        ("docs/a.md", "---\ndate: 2025-03-01\n---", False),
        ("docs/a.md", "# Shelves\n\n> Status: implemented", False),
        ("docs/a.md", "# Shelves\n\nLast updated: 2025-03-01", True),
        ("site/content/a.md", "---\ndate: 2025-03-01\n---", True),
        ("docs/a.md", "- [ ] Dust\n- [x] Sort\n- [ ] Count", False),
        ("AGENTS.md", "Status: draft", True),
    ],
)
def test_a_dated_document_is_a_record(repo, path, head, is_refused):
    repo.commit({**BASE, "site/hugo.toml": "", path: f"{head}\n\nCall `count_jars`.\n"})
    repo.stage(EMPTIED)
    assert bool(repo.refused("doc-symbols")) == is_refused


def test_an_oversized_document_that_holds_the_name_is_not_passed(repo):
    repo.commit({**BASE, "a.md": "x" * 2**24 + " `useCart`"})
    repo.stage({"pantry/shelf.py": SHELF, "web/cart.ts": ""})
    result = repo.pawl("doc-symbols", "--staged")
    assert result.code == 2
    assert "a.md is larger" in result.err


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("docs/a.rst", ".. code-block:: python\n\n▶   shelf.restock_jars()\n   # count_jars\n"),
        (
            "docs/a.rst",
            ".. note::\n\n    Not count_jars or :ref:`count_jars`,\n▶    but `weigh()`.",
        ),
        ("docs/a.rst", "▶:py:meth:`~Shelf.restock_jars`\n\nChangelog\n=========\n\n``count_jars``"),
        ("docs/a.adoc", "[source,python]\n----\n▶count_jars()\n----\n\n▶`useCart`"),
    ],
)
def test_other_markups(repo, path, page):
    repo.commit({**BASE, path: page.replace("▶", "")})
    repo.stage(EMPTIED)
    assert repo.refused("doc-symbols") == marked(page, path)


@pytest.mark.parametrize(
    ("path", "code", "fence"),
    [
        (
            "a.rs",
            "impl<T> Shelf<T> { fn drain() {} }",
            "rust\nlet mut s = Shelf::new();\ns.drain();",
        ),
        ("a.go", "package pantry\nfunc (s *Shelf) drain() {}", "go\ns := pantry.New()\ns.drain()"),
    ],
)
def test_a_method_is_known_by_where_its_receiver_comes_from(repo, path, code, fence):
    repo.commit({path: code, "README.md": f"```{fence}\nother.drain()\n```"})
    repo.stage({path: code.replace("drain", "empty")})
    assert repo.refused("doc-symbols") == ["README.md:3"]


@pytest.mark.parametrize(("twin", "is_refused"), [("use.md", False), ("index.md", True)])
def test_a_numbered_copy_of_the_docs_is_an_older_version(repo, twin, is_refused):
    pages = {"docs/v2/a.md": "`count_jars`", f"docs/v2/{twin}": "", f"docs/{twin}": ""}
    repo.commit({**BASE, **pages})
    repo.stage(EMPTIED)
    assert bool(repo.refused("doc-symbols")) == is_refused


def test_a_page_may_say_what_was_removed(repo):
    repo.commit(BASE)
    repo.stage({"README.md": "We removed `a.py`, `pantry.lids` and `pantry.jam`.\n`pantry.jam`"})
    assert repo.refused("doc-symbols") == ["README.md:2"]
