"""Claims about Go. In each table, a row is a claim and whether it is refused."""

import pytest

READER = """\
// Package dbread reads.
package dbread

import (
    "database/sql"
    "github.com/other/cache"
)

const (
    Fast, Slow = 1, 2
)
var (
    ErrGone = cache.Miss
    Size    = new(1 + 2)
    buffer  = new([]byte)
)

type Reader struct{ Timeout int }
type Source interface{ Rows() int }

func NewReader(path string, a, b int) *Reader { return nil }
func Join(first string, rest ...string) {}
func Map[T any](items []T) {}
func (r *Reader) Close() {}
func ping(store *sql.DB) { store.Ping() }
"""
CODE = {
    "go.mod": "module example.com/shop\n",
    "root.go": "package shop\n\nfunc Run() {}\n",
    "dbread/a_gen.go": "//go:build ignore\n\npackage main\n",
    "dbread/reader.go": READER,
    "dbread/a_linux.go": "package dbread\n\nfunc Native(a int) {}\n",
    "dbread/a_windows.go": "package dbread\n\nfunc Native(a, b int) {}\n",
    "dbread/a_test.go": "package dbread\n\nfunc TestRead() {}\n",
    "errors/errors.go": "package errors\n",
    "cache/cache.go": "package cache\n",
    "a/store/store.go": "package store\n\nfunc A() {}\n",
    "b/store/store.go": "package store\n\nfunc B() {}\n",
    "examples/models/models.go": "package models\n",
}
SPANS = {
    "shop.Run": False,
    "shop.Walk": True,
    "dbread.Slow": False,
    "dbread.ErrGone": False,
    "dbread.TestRead": False,
    "dbread.Open": True,
    "[]*dbread.Row": True,
    "dbread.Config{}": True,
    "dbread.open": False,
    "dbread.Close": False,
    "dbread.Timeout": False,
    "dbread.Rows": False,
    "dbread.With*": False,
    "dbread.WithXxx": False,
    "dbread.Dockerfile": False,
    "other.org/dbread.Open": False,
    "errors.Is": False,
    "cache.Miss": False,
    "store.A": False,
    "store.B": False,
    "store.Gone": True,
    "store.Ping()": False,
    "models.User": False,
    "main.Gone": False,
    "dbread.NewReader()": False,
    "dbread.NewReader(...)": False,
    "dbread.NewReader(path)": True,
    "dbread.NewReader(path string, a, b int)": False,
}
FENCES = {
    "r := dbread.Open()": True,
    "var r dbread.Row": True,
    "func f(rows ...dbread.Row) {}": True,
    'log("dbread.Open") // dbread.Open': False,
    "s.dbread.Open()": False,
    "dbread := connect(); dbread.Open()": False,
    "func f(dbread *DB) { dbread.Open() }": False,
    "for _, dbread := range all { dbread.Open() }": False,
    'import "other.org/shop"; shop.Walk()': False,
    'import "example.com/shop/a/store"; store.B()': True,
    "dbread.NewReader(p, 1, 2)": False,
    "dbread.NewReader()": True,
    "dbread.NewReader(p, 1, 2, 3)": True,
    "dbread.NewReader(triple())": False,
    "dbread.NewReader(p, ...)": False,
    "dbread.NewReader(p /* and so on */)": False,
    "dbread.Join()": True,
    "dbread.Join(a, b, c)": False,
    "dbread.Join(a, rest...)": False,
    "dbread.Map(a, b)": True,
    "dbread.Native(1, 2, 3)": False,
    "dbread.Reader(other)": False,
}


@pytest.mark.parametrize(
    ("table", "form"), [(SPANS, "`{}`\n\n\n\n"), (FENCES, "```go\n{}\n```\n\n")]
)
def test_claims(repo, table, form):
    repo.commit(CODE)
    repo.stage({"README.md": "".join(map(form.format, table))})
    refused = {(int(place.split(":")[1]) - 1) // 4 for place in repo.refused("doc-symbols")}
    assert {claim: row in refused for row, claim in enumerate(table)} == table


def test_an_import_shown_once_holds_for_the_document(repo):
    repo.stage({**CODE, "README.md": '```go\nimport "other.org/dbread"\n```\n\n`dbread.Open`\n'})
    assert repo.refused("doc-symbols") == []


def test_a_package_in_both_languages(repo):
    claims = "`shop.Run`\n\n`shop.Cart`\n\n`shop.Gone`\n"
    repo.stage({**CODE, "py/shop/__init__.py": "class Cart: ...\n", "README.md": claims})
    assert repo.refused("doc-symbols") == ["README.md:5"]


@pytest.mark.parametrize(
    "change",
    [
        {"a/store/store.go": None},
        {"a/store/store.go": "package store\n\nfunc A(n int) {}\n"},
        {"a/store/store.go": "package kept\n\nfunc A() {}\n"},
    ],
)
def test_a_change_to_code_breaks_a_claim(repo, change):
    repo.commit({**CODE, "README.md": "```go\nstore.A()\nstore.Old()\n```\n"})
    repo.stage(change)
    assert repo.refused("doc-symbols") == ["README.md:2"]
