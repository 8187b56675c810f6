"""From a tool call to the bytes that it would leave."""

import difflib
import random

import pytest

from agent.players import patch
from pawl.agent.edits import rebuild
from pawl.agent.protocols import event_of


@pytest.fixture
def rebuilt(tmp_path):
    def run(before, tool, arguments):
        (tmp_path / "a").write_bytes(before if isinstance(before, bytes) else before.encode())
        event = event_of({"tool_name": tool, "tool_input": arguments})
        files = rebuild(event.tool, event.arguments, lambda path: str(tmp_path / path))
        return {place[len(str(tmp_path)) + 1 :]: data for place, data in files.items()}

    return run


def swap(old, new, **more):
    return {"old_string": old, "new_string": new, **more}


@pytest.mark.parametrize(
    ("before", "arguments", "after"),
    [
        ("x y", swap("x", "z"), b"z y"),
        ("x x", swap("x", "z"), None),
        ("x x", swap("x", "z", replace_all=True), b"z z"),
        ("x x", swap("x", "z", allow_multiple=True), b"z z"),
        ("x x", swap("x", "z", expected_replacements=2), b"z z"),
        ("x", swap("q", "z", replace_all=True), None),
        ("", swap("", "new"), b"new"),
        ("x", swap("", "new"), None),
        ("x y", {"edits": [swap("x", "z"), swap("z y", "done")]}, b"done"),
        ("x\r\ny\r\n", swap("x\ny", "x\nz"), b"x\r\nz\r\n"),
        ("x\r\ny\r\n", swap("x\r\ny", "z"), b"z\r\n"),
        ("x".encode("utf-16"), swap("x", "z"), "z".encode("utf-16")),
        ("x", swap("x", "\ud800"), None),
        ("x\ny\n", {"insert_line": 1, "new_str": "z\n"}, b"x\nz\ny\n"),
        ("x\n", {"insert_line": 9, "new_str": "z"}, None),
        ("x", {"command": "view"}, None),
        ("x", {"content": ""}, b""),
    ],
)
def test_edits(rebuilt, before, arguments, after):
    assert rebuilt(before, "Edit", {"file_path": "a", **arguments}).get("a") == after


@pytest.mark.parametrize(
    ("before", "lines", "after"),
    [
        ("a\nb\nc\n", ["@@", " a", "-b", "+B"], "a\nB\nc\n"),
        ("a\nb\n", [" a", "-b"], "a\n"),
        ("f\nx\ng\nx\n", ["@@ g", "-x", "+y"], "f\nx\ng\ny\n"),
        ("f\nx\ng\nh\nx\n", ["@@ g", "@@ h", "-x", "+y"], "f\nx\ng\nh\ny\n"),
        ("x\nx\n", ["@@", "-x", "+y", "*** End of File"], "x\ny\n"),
        ("x\nx\n", ["@@", "-x", "+y", "@@", "-x", "+z"], "y\nz\n"),
        ("a\nb", ["@@ a", "+c"], "a\nb\nc\n"),
        ("a\n\nb\n", ["@@", " a", "", "-b", "+c"], "a\n\nc\n"),
        ("a\n", ["@@", "-a", "+b", " "], "b\n"),
        ("  x\nx\n", ["@@", "-x", "+y"], "  x\ny\n"),
        ("  x  \n", ["@@", "-x", "+y"], "y\n"),
        ("“a” – b\n", ["@@", '-"a" - b', "+y"], "y\n"),
        ("a\r\nb\r\n", ["@@", "-b", "+c"], "a\r\nc\r\n"),
        ("a\n", ["@@", "+*** End Patch", "+b"], "a\n*** End Patch\nb\n"),
        ("a\n", ["@@", "-q", "+b"], None),
        ("a\n", ["@@ q", "-a"], None),
        ("a\n", ["@@", "?a"], None),
    ],
)
def test_patch_chunks(rebuilt, before, lines, after):
    files = rebuilt(before, "apply_patch", {"command": patch("*** Update File: a", *lines)})
    assert files == ({"a": after.encode()} if after else {})


@pytest.mark.parametrize("wrap", ["{}", "<<'EOF'\n{}EOF\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_patch_of_several_files(rebuilt, wrap, line_end):
    text = patch(
        *("*** Add File: new", "+one", "+", "+two"),
        *("*** Update File: a", "*** Move to: moved", "@@", "-x", "+y"),
        *("*** Update File: new", "@@", "-two", "+three"),
        "*** Delete File: gone",
    )
    files = rebuilt("x\n", "apply_patch", wrap.format(text).replace("\n", line_end))
    assert files == {"new": b"one\n\nthree\n", "a": None, "moved": b"y\n", "gone": None}


def test_any_diff_is_rebuilt_and_no_damaged_one_crashes(rebuilt):
    chance = random.Random(5)
    for _ in range(150):
        old = [f"line {number}" for number in range(chance.randint(1, 30))]
        new = [line for line in old if chance.random() > 0.2]
        new.insert(chance.randint(0, len(new)), "added")
        diff = list(difflib.unified_diff(old, new, lineterm=""))[2:]
        text = patch("*** Update File: a", *("@@" if line[0] == "@" else line for line in diff))
        assert rebuilt("\n".join(old), "apply_patch", text)["a"].decode().splitlines() == new
        cut = chance.randrange(len(text))
        damaged = text[:cut] + chance.choice(["", "\n", "@@", "*** "]) + text[cut + 9 :]
        assert len(rebuilt("\n".join(old), "apply_patch", damaged)) <= 1
