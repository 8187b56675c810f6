import json
import os
import re
import shlex
import sys

import pytest

from pawl.checks import CHECKS
from support import PAWL

CHECK = "banned-phrases"
FORMATS = ["text", "compact", "json", "github", "sarif", "gitlab"]
GENERATED = {"pawl.toml": "[[generated-fresh]]\noutput = 'out'\ncommand = ['echo', 'new']\n"}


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
    keys += ["rule", "fixable", "fix_note", "waiver_hint"]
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


def test_sarif_has_what_github_requires(repo):
    repo.stage(GENERATED | {"out": "old\n"})
    [run] = repo.pawl("generated-fresh", "--staged", "--format", "sarif").json["runs"]
    [rule], [result] = run["tool"]["driver"]["rules"], run["results"]
    assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    region = result["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2}


def test_gitlab(refused):
    issue = json.loads(refused("gitlab"))[0]
    assert issue["description"].startswith('"if needed" leaves a hole')
    assert (issue["check_name"], issue["severity"]) == ("banned-phrases/ERR_BANNED_PHRASE", "major")
    assert issue["location"] == {"path": "tasks/a.md", "lines": {"begin": 3}}


def test_fingerprints_tell_copies_apart_and_outlast_a_move(repo):
    def fingerprints(text):
        repo.write({"tasks/a.md": text, "tasks/b.md": text})
        [run] = repo.pawl(CHECK, "--format", "sarif").json["runs"]
        github = [one["partialFingerprints"]["primaryLocationLineHash"] for one in run["results"]]
        return github, [one["fingerprint"] for one in repo.pawl(CHECK, "--format", "gitlab").json]

    copies = "Owner: TBD\n\nOwner: TBD\n"
    github, gitlab = fingerprints(copies)
    assert (len(set(github)), len(set(gitlab))) == (2, 4)
    assert fingerprints(f"# Plan\n\n{copies}") == (github, gitlab)


@pytest.mark.parametrize("name", ["json", "github", "sarif", "gitlab"])
def test_what_could_not_be_checked_is_in_the_report(repo, name):
    repo.write({"pawl.toml": "nonsense"})
    result = repo.pawl("check", "--format", name)
    assert (result.code, "pawl.toml" in result.out) == (2, True)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_says_what_fix_mends_and_why_it_leaves_the_rest(repo, name):
    silent = "[[generated-fresh]]\noutput = 'pawl.toml'\ncommand = ['true']\n"
    repo.stage({"pawl.toml": GENERATED["pawl.toml"] + silent})
    report = repo.pawl("generated-fresh", "--staged", "--format", name).out
    assert report.count("pawl generated-fresh --staged --fix") == 1
    assert "1 of 2 findings" in report or '"fixable": 1' in report
    assert "a step of the command may have failed" in report
    assert name != "compact" or report.count("\n") == 2


@pytest.mark.parametrize("how", ["staged", "audit", "branch", "range", "runner"])
def test_the_command_for_fix_works_as_printed(repo, how):
    repo.commit({})
    repo.stage(GENERATED | {"out": "old\n"})
    if how in ("branch", "range"):
        repo.commit({})
    arguments, env = {
        "staged": (["--staged"], {}),
        "audit": (["out"], {}),
        "branch": ([], {"PAWL_BASE": "HEAD^"}),
        "range": ([], {"PRE_COMMIT_FROM_REF": "HEAD^", "PRE_COMMIT_TO_REF": "HEAD"}),
        "runner": (["out", "pawl.toml"], {"PRE_COMMIT": "1"}),
    }[how]
    report = repo.pawl("generated-fresh", *arguments, env=env).out
    program, *words = shlex.split(re.search("Run: (.*)", report)[1])
    assert program == PAWL or (program == "pawl" and how != "runner")
    assert ("out" in words) == (how == "audit")
    assert "Run:" not in repo.pawl(*words).out
    assert repo.read("out") == "new\n"


def test_a_long_report_gives_examples_counts_and_next_steps(repo):
    repo.git("switch", "-qc", "master")
    vague = "Add lid {0} if needed.\n\nOwner of {0}: TBD\n"
    repo.commit({f"tasks/{number}.md": vague.format(number) for number in range(30)})
    repo.commit({"tasks/worst.md": "".join(f"Size {n}: TBD\n\n" for n in range(9))})
    repo.commit({"a_test.go": 'package a\nimport "context"\nvar c = context.TODO()\n'})
    lines = repo.pawl("check", "--all", "tasks").out.splitlines()
    assert len(lines) < 35
    assert sum(line.endswith("[banned-phrases]") for line in lines) == 3
    assert sum("help:" in line for line in lines) == 2
    counts = lines[lines.index("banned-phrases: 69 findings in 31 files") :]
    assert (counts[1], counts[6]) == ("      9  tasks/worst.md", "     52  (26 other files)")
    assert lines[-3].endswith(" --all --format compact tasks")
    assert lines[-1].endswith("PAWL_BASE=master.")


def test_a_long_report_counts_the_reasons_that_fix_gives(repo, monkeypatch):
    def with_notes(run, findings):
        return [finding._replace(fix_note="it takes a person") for finding in findings]

    monkeypatch.setattr(CHECKS.load(CHECK), "mark_fixable", with_notes)
    repo.stage({"tasks/a.md": "Owner: TBD\n\n" * 21})
    report = repo.pawl(CHECK, "--staged").out
    assert "  --fix leaves 21:\n     21  it takes a person\n" in report
    assert "--fix can mend 0 of 21 findings.\n" in report


def test_each_way_to_waive_is_given_once(repo):
    test = 'package a\nimport "context"\nfunc f() { g(context.TODO()) }\n'
    repo.commit({"tasks/old.md": "Size: TBD\n"})
    waived = "Size: TBD\n\nCost: TBD <!-- pawl: allow banned-phrases (unknown) -->\n"
    repo.stage({"tasks/old.md": waived, "tasks/a.md": "Owner: TBD\n\nRetry if needed.\n"})
    repo.stage({"a_test.go": test})
    assert repo.pawl("check", "--staged").out.splitlines()[-3:] == [
        "To keep one, put this on its line, with the reason filled in:",
        "  <!-- pawl: allow banned-phrases (reason) -->",
        "  // pawl: allow go-test-context (reason)",
    ]
    assert "(not shown: 1 inherited and 1 waived)." in repo.pawl(CHECK, "--staged").out


def test_the_text_report_imports_nothing_for_other_formats(repo):
    repo.stage({"tasks/a.md": "Owner: TBD\n"})
    imports = repo.pawl_process(CHECK, "--staged", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "pawl.core.reports" in imports and "ci_reports" not in imports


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
