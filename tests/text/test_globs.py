import pytest

from pawl.text.globs import Globs


@pytest.mark.parametrize(
    ("glob", "matched", "unmatched"),
    [
        ("*.md", "a.md .md", "a/b.md a.mdx"),
        ("**/*.md", "a.md a/b/c.md", "a.txt"),
        ("a/**", "a/b a/b/c", "a ab/c x/a/b"),
        ("a/**/b", "a/b a/x/y/b", "a/xb"),
        ("a/*", "a/b", "a/b/c"),
        ("{a,b/{c,d}}.go", "a.go b/d.go", "b.go"),
        ("{**/a,b/**}", "a x/a b/c/d", "xa"),
        ("v[0-9]?", "v1x", "vx1 v1/"),
        ("[!a]x", "bx", "ax /x"),
        ("vendor", "vendor vendor/a/b", "vendors a/vendor"),
        ("./docs/", "docs/a.md", "x/docs/a.md"),
        ("a+(b),c.md", "a+(b),c.md", "aab,c.md"),
        ("app/\\[id\\].ts", "app/[id].ts", "app/i.ts"),
    ],
)
def test_matching(glob, matched, unmatched):
    assert all(map(Globs([glob]), matched.split()))
    assert not any(map(Globs([glob]), unmatched.split()))


def test_no_globs_match_nothing():
    assert not Globs([])("")
