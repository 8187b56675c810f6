import pytest

from pawl.text import markdown


def read(text):
    return [(block.kind, block.text) for block in markdown.blocks(text.encode())]


@pytest.mark.parametrize(
    "opener", ["!!! note", "!!! info inline end", "??? tip", "???+ tip", '!!! note ""']
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("indent", ["    ", "\t"])
def test_an_admonitions_body_is_ordinary_markdown(opener, gap, indent):
    text = f"Before.\n{opener}{gap}{indent}Oil it.\n\n{indent}    code\n\nAfter.\n"
    assert read(text) == [
        ("paragraph", "Before."),
        ("paragraph", "Oil it."),
        ("code", "code\n"),
        ("paragraph", "After."),
    ]


def test_nested_bodies_and_titles_keep_their_positions():
    source = """\
=== "Café `oven`"
    | Error | Fix |
    | --- | --- |
    | `stalled` | Oil it |

    ??? failure "It says "no tray""

        ```python
        bake()
        ```

1. Step

    ===+ "B"

        Last.
""".encode()
    document = list(markdown.blocks(source))
    assert [(block.kind, block.text) for block in document if block.kind != "cell"] == [
        ("title", "Café oven"),
        ("title", 'It says "no tray"'),
        ("code", "bake()\n"),
        ("paragraph", "Step"),
        ("title", "B"),
        ("paragraph", "Last."),
    ]
    assert [block.row for block in document if block.kind == "cell"] == [0, 0, 1, 1]
    for block in document:
        for piece in block.pieces:
            assert source[piece.start : piece.end].decode().strip("`") == piece.text


def test_an_example_of_an_admonition_stays_as_written():
    example = '!!! note "Title"\n\n    Body.\n'
    assert read(f"```markdown\n{example}```\n") == [("code", example)]


def test_lines_that_only_resemble_an_admonition_are_left_alone():
    assert read("Title\n===\n\n!!! Careful, now.\n\n#\n") == [
        ("heading", "Title"),
        ("paragraph", "!!! Careful, now."),
        ("heading", ""),
    ]


def test_a_title_opens_no_section():
    source = b'# Guide\n\n!!! note "Aside"\n\n    Body.\n'
    sections = markdown.in_sections(markdown.blocks(source))
    assert {titles for _, titles in sections} == {("Guide",)}
