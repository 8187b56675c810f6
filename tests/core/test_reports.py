import json
import os
import re
import sys

import pytest

from support import PAWL

CHECK = "banned-phrases"
FORMATS = ["text", "compact", "json", "github", "sarif"]


@pytest.fixture
def refused(repo):
    repo.stage({"tasks/a.md": "# Plan\n\n- Add 索引 if needed.\n- Retry as needed.\n"})
    return lambda name: repo.pawl(CHECK, "--staged", "--format", name).out


def test_text_marks_the_span_and_gives_each_advice_once(refused):
    assert refused("text") == (
        'tasks/a.md:3:10: "if needed" leaves a hole where a fact should be [banned-phrases]\n'
        "    3 | - Add 索引 if needed.\n"
        "      |            ^^^^^^^^^\n"
        "  help: State the condition: say exactly when this step applies, or drop the step.\n"
        "\n"
        'tasks/a.md:4:9: "as needed" leaves a hole where a fact should be [banned-phrases]\n'
        "    4 | - Retry as needed.\n"
        "      |         ^^^^^^^^^\n"
        "\n"
        "pawl refused 2 findings.\n"
        "To keep one, put this on its line, with the reason filled in:"
        " <!-- pawl: allow banned-phrases (reason) -->\n"
    )


def test_compact(refused):
    lines = refused("compact").splitlines()
    assert [line.split("]")[0] for line in lines] == [
        "[ERR_BANNED_PHRASE: tasks/a.md:3",
        "[ERR_BANNED_PHRASE: tasks/a.md:4",
    ]


def test_json(refused):
    report = json.loads(refused("json"))
    assert list(report) == ["findings", "inherited", "waived", "errors", "fixable", "fix_command"]
    keys = ["check", "code", "path", "line", "column", "message", "help"]
    keys += ["fixable", "fix_note", "waiver_hint"]
    assert [list(finding) for finding in report["findings"]] == [keys, keys]


def test_github(refused):
    assert refused("github").startswith("::error file=tasks/a.md,line=3,col=10,title=banned-")


def test_sarif(refused):
    report = json.loads(refused("sarif"))
    [run] = report["runs"]
    assert report["version"] == "2.1.0"
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["ERR_BANNED_PHRASE"]
    assert run["results"][0]["locations"][0]["physicalLocation"]["region"] == {
        "startLine": 3,
        "startColumn": 10,
        "endLine": 3,
        "endColumn": 19,
    }


def test_a_pass_is_silent(repo):
    repo.stage({"tasks/a.md": "Fine.\n"})
    assert repo.pawl("check", "--staged").text == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids such names")
@pytest.mark.parametrize("name", FORMATS)
def test_hostile_names_and_lines_stay_text(repo, name):
    path = "tasks/a\n::error::x,line=9%0A\x1b[2J\u202e##[group][b](c).md"
    repo.stage({path: "\x1b]0;title\x07 \x9b ##[error] TBD\x7f\n"})
    result = repo.pawl(CHECK, "--staged", "--format", name)
    assert result.code == 1
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", result.text)
    assert len(re.findall("(?m)^ *::", result.text)) == (name == "github")
    if name == "json":
        assert result.places == [f"{path}:1"]
    else:
        assert "##[" not in result.text


def test_a_long_line_is_cropped_around_the_span(repo):
    repo.stage({"tasks/a.md": "word " * 5000 + "TBD" + " word" * 5000})
    lines = repo.pawl(CHECK, "--staged").out.splitlines()
    assert max(map(len, lines)) < 200
    assert lines[1].index("TBD") == lines[2].index("^^^")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("env", "is_coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_follows_the_terminal(repo, env, is_coloured):
    import subprocess

    repo.stage({"tasks/a.md": "TBD\n"})
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm"} | env
    subprocess.run([PAWL, CHECK], cwd=repo.root, stdout=terminal, env=environment)
    assert (b"\x1b[" in os.read(screen, 4096)) == is_coloured
    os.close(screen)
    os.close(terminal)
