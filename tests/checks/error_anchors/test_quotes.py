import random

import pytest

from pawl.checks.error_anchors.guides import Claim
from pawl.checks.error_anchors.options import Options
from pawl.checks.error_anchors.quotes import document_quotes, json_rows
from pawl.core.options import TableOf
from pawl.errors import CannotCheck

STRICT = TableOf(Options).parse({"strict": True}, "error-anchors")
DOOR = "kiln door is open"


def read(text, path="a.md", is_whole=True):
    return document_quotes(path, text.encode(), is_whole, STRICT)


def quotes(text, path="a.md", is_whole=True):
    """The rows."""
    return [quote.text for quote in read(text, path, is_whole) if quote.claim is Claim.ROW]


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
    [row] = read("| Fix | Error |\n|---|---|\n| wait |\n\ntext\n")
    assert (row.text, row.line) == ("", 3)


def test_front_matter_and_fences_hold_no_rows():
    assert quotes("---\ntitle: x\n## `a b`\n---\n~~~\n## `c d`\n~~~\n") == []


def test_a_section_ends_at_a_heading_of_its_level():
    text = "## `a b`\n## TROUBLESHOOTING tips\n### More\n#### `c d`\n## Other\n### `e f`\n"
    assert quotes(text, is_whole=False) == ["c d"]
    assert read("We troubleshoot.\n## `a b`\n", is_whole=False) is None


def test_json_rows_stand_at_their_anchors():
    text = '[1, {"a": "\\"error_anchor\\": 1",\n "error_anchor": "a  b"},\n{"error_anchor": null}]'
    assert [(row.text, row.line) for row in json_rows("t.json", text)] == [("a b", 2), ("", 3)]
    assert json_rows("t.json", '{"error_anchor": "a"}') == []
    with pytest.raises(CannotCheck, match=r"t\.json:2:1"):
        json_rows("t.json", '[{"error_anchor": "a"}\n{}]')


MARKDOWN_FORMS = [
    '## "DOOR"',
    "## 3. Error: DOOR",
    "### ❌ DOOR",
    "---\ntitle: 'DOOR'\n---",
    "If you see “DOOR” then shut it, and wait for the light to come on.",
    "It says 'DOOR' now and then, when the door's shut.",
    "- **DOOR**: shut it, and wait for the light to come on.",
    "- DOOR",
    "> DOOR",
    "**Message:** DOOR",
    "Text.\n\n    DOOR",
    "1. Look.\n\n   ```console\n   $ kiln fire\n   DOOR\n   ```",
    "```bash\nkiln fire\n# Error: DOOR\n```",
    '```json\n{"error": "DOOR"}\n```',
    '??? failure "DOOR"\n\n    Shut it.',
    '<Accordion title="DOOR">\nShut it.\n</Accordion>',
    ":::danger[DOOR]\nShut it.\n:::",
    "<details>\n<summary><code>DOOR</code></summary>\n</details>",
    "| Cause | Seen as |\n|---|---|\n| Haste | `DOOR` in the log |",
]
RST_FORMS = [
    "``DOOR``\n------------------------",
    "=================\nDOOR\n=================",
    "It prints::\n\n    $ kiln fire\n    DOOR\n\nShut it.",
    ".. code-block:: text\n   :linenos:\n\n   DOOR",
    '.. note:: Look for "DOOR" in the log, which is kept beside the kiln.',
    "* First.\n* **DOOR** means that you must shut it, and then wait for the light.",
    "DOOR\n    Shut it, and wait.",
]
ASCIIDOC_FORMS = [
    "== `+DOOR+`",
    "[source,console]\n----\n$ kiln fire\nDOOR\n----",
    "....\nDOOR\n....",
    ".DOOR\nShut it.",
    "DOOR::\nShut it.",
    "Look:\n\n DOOR",
    'NOTE: Look for "`DOOR`" in the log, which is kept beside the kiln.',
]


@pytest.mark.parametrize(
    ("path", "form"),
    [
        *(("a.md", form) for form in MARKDOWN_FORMS),
        *(("a.rst", form) for form in RST_FORMS),
        *(("a.adoc", form) for form in ASCIIDOC_FORMS),
    ],
)
def test_a_quote_in_any_form_has_its_place(path, form):
    text = form.replace("DOOR", DOOR) + "\n"
    line = text[: text.index(DOOR)].count("\n") + 1
    [quote] = {one for one in read(text, path) if one.text == DOOR}
    assert quote.line == line
    assert DOOR in text.split("\n")[line - 1][quote.column - 1 : quote.end_column - 1]


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("a.md", "<!-- DOOR -->"),
        ("a.md", '```python\nraise OSError("DOOR")\n```'),
        ("a.md", "```sh\nsay DOOR\n```"),
        ("a.rst", ".. DOOR"),
        ("a.adoc", "// DOOR\n\n////\nDOOR\n////"),
    ],
)
def test_comments_code_and_commands_are_no_quotes(path, form):
    assert read(form.replace("DOOR", DOOR), path) == []


TABLES = [
    (
        "a.rst",
        4,
        "=======  =====\nError    Fix\n=======  =====\n``a b``  Wait\n"
        "         more\n=======  =====\n",
    ),
    (
        "a.rst",
        4,
        "+---+---------+\n| É | Error   |\n+===+=========+\n| é | ``a b`` |\n+---+---------+\n",
    ),
    (
        "a.rst",
        6,
        ".. list-table::\n   :header-rows: 1\n\n   * - Error\n     - Fix\n"
        "   * - ``a b``\n     - Wait\n",
    ),
    ("a.rst", 4, '.. csv-table::\n   :header: "Error", "Fix"\n\n   "``a b``", Wait\n'),
    ("a.adoc", 4, "|===\n|Error |Fix\n\n|`a b`\na|Wait\nmore\n|===\n"),
    ("a.adoc", 5, '[cols="2*"]\n|===\n|Fix\n|Error\n|Wait |a b\n|===\n'),
]


@pytest.mark.parametrize(("path", "line", "text"), TABLES)
def test_rows_in_other_markups(path, line, text):
    rows = [quote for quote in read(text, path) if quote.claim is Claim.ROW]
    assert [(row.text, row.line) for row in rows] == [("a b", line)]


@pytest.mark.parametrize("path", ["a.md", "a.rst", "a.adoc"])
def test_mangled_guides_are_read_without_a_fault(path):
    rng = random.Random(5)
    parts = [*MARKDOWN_FORMS, *RST_FORMS, *ASCIIDOC_FORMS, *(text for _, _, text in TABLES)]
    parts.append(table("Error", "`a b` / <code>c</code>", '"d é" (e)', ""))
    for _ in range(400):
        text = list("\n\n".join(rng.sample(parts, 3)).replace("DOOR", DOOR))
        for _ in range(4):
            text[rng.randrange(len(text))] = rng.choice(["", *'`|\n<>"(\\\ufffcé*', "<code>"])
        source = "".join(text)
        assert all(0 < quote.line <= source.count("\n") + 1 for quote in read(source, path))
