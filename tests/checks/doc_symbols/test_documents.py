"""Which documents are read, what a change is blamed for, and what the report says."""

import random

import pytest

from pawl.checks.doc_symbols.document import read_document
from pawl.checks.doc_symbols.go_names import read_go_file
from pawl.checks.doc_symbols.python_module import read_module

CODE = {
    "ferry/__init__.py": "from ferry.booking import book\n",
    "ferry/booking.py": "def book(route, *, seats=1): ...\n",
    "dbread/reader.go": "package dbread\n\nfunc Open(path string) {}\n",
}
GONE = "Call `ferry.cancel`.\n"
READ = [
    "README.MD",
    "docs/guide.mdx",
    "docs/design.md",
    "docs/exchanges.md",
    "docs/history-api.md",
    "docs/release-process.md",
    "docs/v10/guide.md",
    "tasks/migration.md",
    "tests/README.md",
]
UNREAD = [
    "CHANGELOG.md",
    "HISTORY.md",
    "docs/release-notes/1.0.md",
    "docs/releases/1.0.md",
    "docs/migrating-to-v2.md",
    "docs/v2_migration.md",
    "docs/v9/guide.md",
    "UPGRADING.md",
    "website/blog/hello.md",
    "docs/adr/0001-boats.md",
    "docs/decisions/boats.md",
    "designs/boats.md",
    "tests/fixtures/README.md",
    "dbread/testdata/a.md",
    "vendor/a/README.md",
    "notes.txt",
]


@pytest.fixture
def repo(repo):
    repo.commit(CODE)
    return repo


def test_which_documents_are_read(repo):
    repo.stage(dict.fromkeys(READ + UNREAD, GONE))
    assert repo.refused("doc-symbols") == [f"{path}:1" for path in sorted(READ)]


def test_text_about_the_past(repo):
    past = "`ferry.a` and `ferry.b` were removed.\n\nFormerly `ferry.c`.\n\n# Changelog\n\n## 1\n\n"
    repo.stage({"README.md": f"{past}{GONE}\n# Use\n\n{GONE}"})
    assert repo.refused("doc-symbols") == ["README.md:13"]


def test_text_that_denies_a_name(repo):
    text = "There's no `ferry.a`.\nIt doesn't have a dedicated `ferry.b()`.\nSee `ferry.gone`.\n"
    repo.stage({"README.md": text})
    assert repo.refused("doc-symbols") == ["README.md:3"]


def test_report(repo):
    fence = "- é\n  ```go\n  x := 1\n  dbread.Open()\n  ```\n"
    repo.stage({"README.md": f"é `` ferry.boook `` `ferry.book(cabin=1)`\n\n{fence}"})
    findings = repo.pawl("doc-symbols", "--staged", "--format", "json").json["findings"]
    assert [(f["code"], f["line"], f["column"], f["message"]) for f in findings] == [
        (
            "ERR_DOC_SYMBOL_MISSING",
            1,
            6,
            "`ferry.boook` does not exist; nearest: ferry.book, ferry.booking",
        ),
        (
            "ERR_DOC_SYMBOL_SHAPE",
            1,
            22,
            "`ferry.book` takes no keyword `cabin`;"
            " ferry/booking.py:1 has `def book(route, *, seats=1)`",
        ),
        (
            "ERR_DOC_SYMBOL_SHAPE",
            6,
            3,
            "`dbread.Open` takes 1 argument, not 0;"
            " dbread/reader.go:3 has `func Open(path string)`",
        ),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(repo, encoding):
    files = {**CODE, "README.md": "`ferry.book`\n\n```go\ndbread.Open(a)\ndbread.Gone()\n```\n"}
    repo.stage({path: text.replace("\n", "\r\n").encode(encoding) for path, text in files.items()})
    assert repo.refused("doc-symbols") == ["README.md:5"]


@pytest.mark.parametrize(
    ("change", "refused"),
    [
        ({"README.md": None, "docs/moved.md": f"# Moved\n\n{GONE}"}, []),
        ({"ferry/booking.py": "\n\ndef book(route, seats=2): ...\n"}, []),
        ({"docs/copy.md": GONE}, ["docs/copy.md:1"]),
        ({"docs/copy.md": f"<!-- pawl: allow doc-symbols (planned) -->\n{GONE}"}, []),
        ({"ferry/booking.py": "def book(route): ...\n"}, ["README.md:2"]),
        ({"ferry/booking.py": "def reserve(route): ...\n"}, ["README.md:2"]),
        ({"ferry/__init__.py": ""}, ["README.md:2"]),
        ({"ferry/__init__.py": CODE["ferry/__init__.py"] + "def cancel(): ...\n"}, []),
    ],
)
def test_only_what_a_change_introduces(repo, change, refused):
    repo.commit({"README.md": f"{GONE}`ferry.book(seats=2)`\n"})
    repo.stage(change)
    assert repo.refused("doc-symbols") == refused
    assert repo.refused("doc-symbols") == refused  # Now from the cache.


@pytest.mark.parametrize(
    ("added", "refused"),
    [
        ({}, ["README.md:1", "README.md:2"]),
        ({"boat/__init__.py": "def book(): ...\n"}, ["README.md:1", "README.md:2"]),
        ({"ferry.py": "def book(): ...\n"}, ["README.md:2"]),
        ({"run.py": "import ferry\n"}, ["README.md:2"]),
        ({f"src/{path}": text for path, text in CODE.items()}, []),
    ],
)
def test_a_whole_package_goes(repo, added, refused):
    repo.commit({"README.md": f"`ferry.book`\n`dbread.Open`\n{GONE}"})
    repo.stage(dict.fromkeys(CODE) | added)
    assert repo.refused("doc-symbols") == refused


@pytest.mark.parametrize(
    ("before", "after", "claim"),
    [
        ("", "def later(): ...", "ferry.a.later(cabin=1)"),
        ("class B(A): ...", "class B(A):\n    def sail(self): ...", "ferry.a.B.sail(to=1)"),
        ("class B(A): ...", "class B(A):\n    def __init__(self): ...", "ferry.a.B(name=1)"),
        ("class B(A): ...", "class B: ...", "ferry.a.B.sail"),
        ("def inner(to): ...", "def inner(): ...", "ferry.alias(to=1)"),
        ("from .booking import *", "", "ferry.a.book"),
    ],
)
def test_a_change_reaches_claims_under_other_names(repo, before, after, claim):
    base = "class A:\n    def __init__(self, name): ...\n    def sail(self, to): ...\n"
    alias = {"ferry/__init__.py": "from .a import inner as alias\n"}
    repo.commit({**alias, "ferry/a.py": base + before, "README.md": f"`{claim}`\n"})
    repo.stage({"ferry/a.py": base + after})
    assert repo.refused("doc-symbols") == ["README.md:1"]


def test_a_change_to_a_body_reads_no_document(repo):
    repo.commit({"README.md": GONE})
    repo.stage({path: "\n" + text.replace("...", "pass") for path, text in CODE.items()})
    report = repo.pawl("doc-symbols", "--staged", "--format", "json").json
    assert (report["findings"], report["inherited"]) == ([], 0)


@pytest.mark.parametrize("opening", ["!!! note\n", "???+ tip\n", '=== "Go"', "A listing:\n"])
def test_a_fence_in_an_mkdocs_block(repo, opening):
    text = f"{opening}\n    ```go\n    dbread.Gone()\n    ```\n"
    repo.stage({"README.md": text})
    expected = [] if "listing" in opening else [f"README.md:{len(text.splitlines()) - 1}"]
    assert repo.refused("doc-symbols") == expected


def test_joins_pawl_check_with_its_table(repo):
    repo.stage({"README.md": GONE, "docs/a.md": GONE})
    assert repo.refused("check") == []
    repo.stage({"pawl.toml": "[doc-symbols]\n"})
    assert repo.refused("check") == ["README.md:1", "docs/a.md:1"]
    repo.stage({"pawl.toml": "[doc-symbols]\npaths = ['docs']\n"})
    assert repo.refused("check") == ["docs/a.md:1"]


def test_excluded_code_is_unknown(repo):
    settings = "exclude = ['ferry/booking.py', '**/*.go']\n"
    repo.stage({"pawl.toml": settings, "README.md": "`ferry.booking.gone` `dbread.Gone`\n"})
    assert repo.refused("doc-symbols") == []


def test_status_counts_claims(repo):
    repo.commit({"pawl.toml": "[doc-symbols]\n", "README.md": "`ferry.book` `ferry.toml`\n"})
    assert "1 claim checked, 1 undecidable" in repo.pawl("status").out


@pytest.mark.parametrize(
    ("declaration", "claim", "is_refused"),
    [
        ("", "ferry.refund", True),
        ("- **Creates:** `ferry.a`, `ferry.refund(order)`", "ferry.refund", False),
        ("Creates: refund", "ferry.booking.refund", False),
        ("Creates: ferry.booking.refund", "ferry.refund", True),
        ("Creates: ferry.refunds.issue", "ferry.refunds", False),
        ("Creates: ferry/refunds.py", "ferry.refunds.issue", False),
        ("Creates: dbread.Close", "dbread.Close", False),
        ("```python\ndef refund(): ...\n```", "ferry.refund", False),
        ("```python\ndef book(cabin): ...\n```", "ferry.book(cabin=1)", False),
        ("```python\nrefund()\n```", "ferry.refund", True),
        ("```go\ntype Row struct{}\n```", "dbread.Row", False),
    ],
)
def test_a_task_declares_what_it_creates(repo, declaration, claim, is_refused):
    text = f"`{claim}`\n\n{declaration}\n"
    repo.stage({"tasks/a.md": text, "README.md": text})
    refused = repo.refused("doc-symbols")
    assert "README.md:1" in refused
    assert [place for place in refused if "tasks" in place] == ["tasks/a.md:1"] * is_refused


def test_a_task_is_checked_only_where_it_is_edited(repo):
    task = "- [ ] Remove `ferry.book` and `ferry.old`\n"
    repo.commit({"tasks/a.md": task, "tasks/b.md": task})
    assert repo.refused("doc-symbols", "--all") == []
    assert repo.refused("doc-symbols", "tasks/a.md") == ["tasks/a.md:1"]
    repo.stage({"ferry/__init__.py": "", "tasks/a.md": task.replace("[ ]", "[x]") + GONE})
    [finding] = repo.pawl("doc-symbols", "--staged", "--format", "json").json["findings"]
    assert (finding["path"], finding["line"]) == ("tasks/a.md", 2)
    assert "Creates:" in finding["help"]


@pytest.mark.parametrize(
    ("path", "broken", "claim"),
    [
        ("ferry/booking.py", "def book(:\n", "ferry.booking.gone"),
        ("dbread/reader.go", "package dbread\n\nfunc Open( {\n", "dbread.Gone"),
    ],
)
def test_a_file_that_does_not_parse(repo, path, broken, claim):
    repo.stage({path: broken, "docs/other.md": "`ferry.booking`\n"})
    assert repo.refused("doc-symbols") == []
    repo.stage({"README.md": f"`{claim}`\n"})
    result = repo.pawl("doc-symbols", "--staged")
    assert result.code == 2
    assert f"{path} does not parse" in result.err
    repo.commit({})
    repo.stage({"ferry/other.py": "", "dbread/other.go": "package dbread\n"})
    assert repo.refused("doc-symbols") == []
    repo.stage({path: f"{broken}\n"})
    assert repo.pawl("doc-symbols", "--staged").code == 2
    repo.stage({path: CODE[path]})
    assert repo.refused("doc-symbols") == []


def test_long_chains_need_no_recursion(repo):
    classes = "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(1500))
    files = {"ferry/deep.py": f"class C0: ...\n{classes}", "README.md": "`ferry.deep.C1500.gone`\n"}
    repo.stage(files)
    assert repo.refused("doc-symbols") == ["README.md:1"]


def test_readers_survive_noise():
    marks = "\n```\n|`|\n|\n    |> |>>> |a.B|a|.|(|)|[|]|{|}|,|=|:|:=|*|...|…|é|\"|f'|\0|\t"
    keywords = "import |from |def |class |type |func |package |var |as |for |Creates:"
    words = f"{marks}|{keywords}".split("|")
    generator = random.Random(6)
    for _ in range(600):
        data = "".join(generator.choices(words, k=generator.randrange(40))).encode()
        for fence in (b"", b"```go\n", b"```python\nimport a\n"):
            claims, _ = read_document("a.md", fence + data)
            assert all(claim.span[0] <= (fence + data).count(b"\n") + 1 for claim in claims)
        for read in (read_module, read_go_file):
            assert read("a", data) is not None


def test_a_waiver_above_a_fence_covers_it(repo):
    fence = "```go\nx := 1\ndbread.Gone()\n```\n"
    repo.stage({"README.md": f"<!-- pawl: allow doc-symbols (planned) -->\n{fence}\n{fence}"})
    assert repo.refused("doc-symbols") == ["README.md:9"]
