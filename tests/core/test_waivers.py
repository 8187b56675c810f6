import re

import pytest

from pawl.core.waiver_comments import waiver_comments

CHECK = "banned-phrases"
WAIVER = "<!-- pawl: allow banned-phrases (describes behaviour) -->"


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"Size: TBD {WAIVER}\nOwner: TBD\n", [2]),
        (f"{WAIVER}\nSize: TBD\nOwner: TBD\n", [3]),
        (f"{WAIVER}\n\nSize: TBD\n", []),
        (f"{WAIVER} Size: TBD\nOwner: TBD\n", [2]),
        (f"{WAIVER}\n<!-- pawl: allow doc-symbols (planned) -->\nSize: TBD\n", []),
        (f"Size: to be\ndetermined. {WAIVER}\n", []),
        (f"| a | b |\n|---|---|\n| TBD | x | {WAIVER}\n", []),
        ("<!-- pawl: allow banned-phrases (a long\n  reason) -->\nSize: TBD\n", []),
        ("<!--\npawl: allow banned-phrases (agreed)\n-->\nSize: TBD\n", []),
        ("TBD <!--PAWL:  Allow  Banned-Phrases(see f(x))-->\r\n", []),
        ("TBD {/* pawl: allow banned-phrases (agreed) */}\n", []),
        ("---\nowner: TBD # pawl: allow banned-phrases (agreed)\n---\n", []),
        ("TBD <!-- pawl: allow banned-phrases ( ) -->\n", [1]),
        ("TBD <!-- pawl: allow go-test-context (agreed) -->\n", [1]),
        ("TBD pawl: allow banned-phrases (not a comment)\n", [1]),
        (f"TBD `{WAIVER}`\n", [1]),
    ],
)
def test_what_a_comment_covers(repo, text, lines):
    repo.stage({"tasks/a.md": text})
    assert repo.refused(CHECK) == [f"tasks/a.md:{line}" for line in lines]


def test_a_waiver_without_a_reason_says_so(repo):
    repo.stage({"tasks/a.md": "TBD <!-- pawl: allow banned-phrases -->\n"})
    assert "gives no real reason" in repo.pawl(CHECK, "--staged").out


def test_a_waiver_in_the_settings_covers_its_paths_and_is_counted(repo):
    allow = f"[[allow]]\ncheck = '{CHECK}'\npath = 'tasks/old/**'\nreason = 'archived'\n"
    repo.stage({"tasks/old/a.md": "TBD\n", "tasks/b.md": "TBD\n", "pawl.toml": allow})
    report = repo.pawl(CHECK, "--staged", "--format", "json")
    assert (report.places, report.json["waived"]) == (["tasks/b.md:1"], 1)


def test_a_waived_copy_beside_an_inherited_one_passes(repo):
    repo.commit({"tasks/a.md": "Owner: TBD\n"})
    repo.stage({"tasks/a.md": None, "tasks/b.md": f"{WAIVER}\nOwner: TBD\n\nOwner: TBD\n"})
    assert repo.refused(CHECK) == []


@pytest.mark.parametrize(
    ("path", "text", "covered"),
    [
        ("a.go", "package a\n// pawl: allow confine (agreed)\nvar x = 1\n", [3]),
        ("a.go", "package a\nvar x = 1 /* pawl: allow confine (agreed) */\n", [2]),
        ("a.go", 'package a\nvar x = "// pawl: allow confine (agreed)"\n', []),
        ("a.py", "x = 1  # noqa  # pawl: allow confine (agreed)\n", [1]),
        ("a.rs", "/// pawl: allow confine (agreed)\nfn a() {}\n", [2]),
        ("a.toml", "# pawl: allow confine (agreed)\n\nx = 1\n", [2]),
        ("a.md", "- <!-- pawl: allow confine (agreed) -->\n- x\n", [2]),
        ("a.sql", "-- pawl: allow confine (agreed)\nselect 1;\n", [2]),
        ("setup.cfg", "; pawl: allow confine (agreed)\nx = 1\n", [2]),
        ("pom.xml", "<a>1</a><!-- pawl: allow confine (agreed) -->\n", [1]),
        ("a.rst", ".. pawl: allow confine (agreed)\n\n.. code::\n\n   a\n\nb\n", [3, 4, 5]),
        ("a.rst", ".. pawl: allow confine (agreed)\n\nTitle\n-----\n", [3]),
        ("a.adoc", "// pawl: allow confine (agreed)\n[source]\n----\na\n----\nb\n", [2, 3, 4, 5]),
        ("a.json", '{"note": "pawl: allow confine (agreed)"}\n', []),
    ],
)
def test_comment_syntax_follows_the_language(path, text, covered):
    assert [line for comment in waiver_comments(path, text) for line in comment.covers] == covered


RULES = """
[[confine]]
name = "no nap()"
patterns = ['sleep']
only-in = []
[[confine]]
name = "evil eval"
patterns = ['eval']
only-in = []
"""


@pytest.mark.parametrize(
    ("name", "refused"),
    [
        ("confine", []),
        ("confine/no nap()", ["evil eval"]),
        ("Confine/Evil  Eval", ["no nap()"]),
        ("confine/evil", ["no nap()", "evil eval"]),
    ],
)
def test_a_waiver_can_name_one_rule(repo, name, refused):
    check, _, rule = name.partition("/")
    allow = f"[[allow]]\ncheck = '{check.lower()}'\npath = 'b.py'\nreason = 'It polls.'\n"
    if rule:
        allow += f"rule = '{rule}'\n"
    code = "sleep(eval(x))"
    comment = f"  # pawl: allow {name} (it polls)"
    repo.stage({"pawl.toml": RULES + allow, "a.py": code + comment, "b.py": code})
    report = repo.pawl("confine", "--staged", "--format", "json")
    assert [found["message"].split('"')[1] for found in report.json["findings"]] == refused * 2
    assert ("is for a rule named" in report.out) == (rule == "evil")


@pytest.mark.parametrize("path", ["a.py", "a.css", "a.sql", "go.mod", "[é]/{a}.json"])
@pytest.mark.parametrize("code", ["sleep", "eval"])
def test_the_hint_waives_once_its_reason_is_filled_in(repo, path, code):
    repo.stage({"pawl.toml": RULES, path: code})
    advice = repo.pawl("confine", "--staged").out
    if comment := re.search(r"\S+ pawl: allow .*", advice):
        repo.stage({path: f"{code} {comment[0].replace('(reason)', '(it polls)')}\n"})
    else:
        keys = re.search("check = .*", advice)[0].replace(", ", "\n").replace("...", "It polls.")
        repo.stage({"pawl.toml": f"{RULES}[[allow]]\n{keys}\n"})
    assert repo.refused("confine") == []
