import random

import pytest

from pawl.checks.error_anchors.json_rows import json_rows
from pawl.checks.error_anchors.rows import markdown_rows
from pawl.errors import CannotCheck


def quotes(text, is_whole=True):
    return [row[0] for row in markdown_rows(text.encode(), is_whole, {"error", "error anchor"})]


def table(header, *cells):
    return f"| {header} | Fix |\n| --- | --- |\n" + "".join(f"| {c} | `x y` |\n" for c in cells)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("`a b` during `c d`", ["a b"]),
        ("`a` / `b`, `c`, or `d` and `e`<br>`f`<BR/> `g` then `h`", list("abcdefg")),
        ("**[`a b`](#x)**", ["a b"]),
        ("❌ `a b`", ["a b"]),
        (r"`a\|b`", ["a|b"]),
        ("<code>a &lt;b&gt;</code> here", ["a <b>"]),
        ("plain  words", ["plain words"]),
        ('"a b"', ["a b"]),
        ("“a b” or “c d” (409)", ["a b", "c d"]),
        ("'a b'", ["a b"]),
        ('"a" is not "b"', ['"a" is not "b"']),
        ("no <name> in `c` <!-- why -->", ["no <name> in `c`"]),
        ("", [""]),
        ("<!-- why -->", [""]),
    ],
)
def test_an_error_cell(cell, expected):
    assert quotes(table("Error", cell)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`a b`", ["a b"]),
        ("`a b` / `c d` (on `save`)", ["a b", "c d"]),
        ("`a b` [Windows]", ["a b"]),
        ("`a b` {#a-b}", ["a b"]),
        ("`a b` <!-- why -->", ["a b"]),
        ("`a b` {/* why */}", ["a b"]),
        ("`a b` hangs", []),
        ("Error: `a b`", []),
        ('"a b"', []),
        ("`ENOENT`", []),
        ("`$ kiln fire`", []),
        ("`npm run build`", []),
        ("`kiln fire --fast`", []),
        ("`./configure again`", []),
        ("`unknown flag --fast`", ["unknown flag --fast"]),
        ("`docker daemon is not running`", ["docker daemon is not running"]),
        ("`npm ERR! code E404`", ["npm ERR! code E404"]),
    ],
)
def test_a_heading_or_a_symptom(text, expected):
    assert quotes(f"## {text}\n") == expected
    assert quotes(table("You saw", text)) == expected


def test_a_program_that_the_guide_runs_is_a_command():
    assert quotes("## `kiln doctor`\n## `kiln is cold`\n```sh\nkiln fire\n```\n") == [
        "kiln is cold"
    ]


@pytest.mark.parametrize("header", ["ERROR", "**Error**", "`error_anchor`"])
def test_headers_in_any_style(header):
    assert quotes(table(header, "`a b`")) == ["a b"]


def test_a_symptom_is_prose_beside_an_error_column():
    assert quotes("| Symptom | Error |\n|---|---|\n| `a b` | `c d` |\n") == ["c d"]


def test_a_short_row_has_an_empty_cell_on_its_own_line():
    [row] = markdown_rows(b"| Fix | Error |\n|---|---|\n| wait |\n\ntext\n", True, {"error"})
    assert (row[0], row[2]) == ("", 3)


def test_front_matter_and_fences_hold_no_rows():
    assert quotes("---\ntitle: x\n## `a b`\n---\n~~~\n## `c d`\n~~~\n") == []


def test_a_section_ends_at_a_heading_of_its_level():
    text = "## `a b`\n## TROUBLESHOOTING tips\n### More\n#### `c d`\n## Other\n### `e f`\n"
    assert quotes(text, is_whole=False) == ["c d"]
    assert markdown_rows(b"We troubleshoot.\n## `a b`\n", False, {"error"}) is None


def test_json_rows_stand_at_their_anchors():
    text = '[1, {"a": "\\"error_anchor\\": 1",\n "error_anchor": "a  b"},\n{"error_anchor": null}]'
    assert [(row[0], row[2]) for row in json_rows("t.json", text)] == [("a b", 2), ("", 3)]
    assert json_rows("t.json", '{"error_anchor": "a"}') == []
    with pytest.raises(CannotCheck, match=r"t\.json:2:1"):
        json_rows("t.json", '[{"error_anchor": "a"}\n{}]')


def test_mangled_guides_are_read_without_a_fault():
    rng = random.Random(5)
    guide = table("Error", "`a b` / <code>c</code>", '"d é" (e)', "") + "\n## `f g` (h)\n"
    for _ in range(400):
        text = list(guide)
        for _ in range(4):
            text[rng.randrange(len(text))] = rng.choice(["", *'`|\n<>"(\\\ufffc', "<code>"])
        source = "".join(text).encode()
        rows = markdown_rows(source, True, {"error"})
        assert all(0 < row[2] <= source.count(b"\n") + 1 for row in rows)
