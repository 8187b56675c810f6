import random
import re
import subprocess
import sys

import pytest

from pawl.checks.error_anchors import changes, prefilter
from pawl.checks.error_anchors.guides import Claim, Quote, QuoteIndex
from support import PROJECT, Repo

CHECK = "error-anchors"
GUIDE = "docs/faq.md"
DOOR = "kiln door is open"


def raising(*messages):
    return "".join(f"raise OSError({message!r})\n" for message in messages)


def findings(repo):
    return repo.pawl(CHECK, "--staged", "--format", "json").json["findings"]


def test_a_rewording_shows_both_wordings(repo):
    repo.commit({"app.py": raising(DOOR), GUIDE: f'# Kiln\n\n## "{DOOR}"\n\n## "pool is dry"\n'})
    repo.stage({"app.py": raising("shut the hatch")})
    [finding] = findings(repo)
    assert (finding["code"], finding["path"], finding["line"]) == ("ERR_ANCHOR_DRIFTED", GUIDE, 3)
    assert f'"{DOOR}" to "shut the hatch" at app.py:1' in finding["message"]


@pytest.mark.parametrize(
    ("change", "is_refused"),
    [
        ({"app.js": None}, True),
        ({"app.js": f"/*\nx();\nthrow Error('{DOOR}');\ny();\n*/\n"}, True),
        ({"app.js": None, "app.test.js": f"throw Error('{DOOR}');"}, True),
        ({"app.js": None, GUIDE: None, "README.md": f"## FAQ\n\n`{DOOR}`\n"}, True),
        ({"app.js": None, GUIDE: None, "README.md": f"## Usage\n\n`{DOOR}`\n"}, False),
        ({"app.js": None, "kiln.py": raising(DOOR)}, False),
        ({"app.js": f"throw Error('{DOOR}; shut it');"}, False),
        ({"app.js": "throw Error(`kiln door ${name} is open`);"}, True),
        ({"app.js": "part = 'door is'; throw Error(`kiln ${part} open`);"}, False),
        ({"app.js": "text = 'kiln door'; text += ' is open'; throw Error(text);"}, False),
        ({"app.js": f"log.info('{DOOR}');"}, False),
        ({"app.js": "throw Error(t('door'));", "locales/en.json": f'{{"door": "{DOOR}"}}'}, False),
        ({"app.js": "throw Error('lid is up');", GUIDE: "`lid is up`\n"}, False),
        ({"app.js": None, GUIDE: f"`{DOOR}` <!-- pawl: allow {CHECK} (before 2.0) -->\n"}, False),
    ],
)
def test_only_a_message_that_leaves_the_source_refuses(repo, change, is_refused):
    repo.commit({"app.js": f"x();\nthrow Error('{DOOR}');\ny();\n", GUIDE: f"`{DOOR}`\n"})
    repo.stage(change)
    assert len(repo.refused(CHECK)) == is_refused


def test_what_ties_a_quote_to_a_message(repo):
    tied = [
        (raising("tide table {} has no high water"), "`tide table of the bay has no high water`"),
        (raising("recipe not found: {}"), "### Recipe Not Found"),
        (raising("glaze sync: {}"), "`glaze sync: what a mess, it failed`"),
        ('x = "the tide has turned against us"\n', "> the tide has turned against us"),
        ('x = "glaze is too thin"\n', "- glaze is too thin"),
        ('log.warning("cache is stale", age=3)\n', '`level=WARN msg="cache is stale" age=3`'),
        (raising("locker code expired"), "- locker code expired"),
        (raising("烉の扉が開いています"), "「烉の扉が開いています」"),
        ('x = "E_SEAT_TAKEN"\n', "## E_SEAT_TAKEN"),
        ('log.info("waiting for the second firing")\n', "`waiting for the second firing`"),
    ]
    untied = [
        (raising("run kiln doctor --fix first"), "`kiln doctor --fix`"),
        (raising("permission denied"), '"permission denied"'),
        ('x = "pool is not ready" in text\n', '"pool is not ready"'),
        ('x = "Getting more help"\n', "Getting more help"),
        (raising("git hooks not installed"), "### Git hooks not working"),
        ('x = "Fire (a pot with its lid on)"\n', "## Can I fire a pot with its lid on?"),
        ('x = env["KILN_DEBUG"]\n', "Set `KILN_DEBUG` first."),
    ]
    pairs = tied + untied
    guide = "".join(f"{quote}\n\n" for _, quote in pairs)
    repo.commit({"app.py": "".join(code for code, _ in pairs), GUIDE: guide})
    repo.stage({"app.py": ""})
    assert repo.refused(CHECK) == [f"{GUIDE}:{2 * number + 1}" for number in range(len(tied))]


@pytest.mark.parametrize(("ending", "is_refused"), [("mark today", False), ("times now", True)])
def test_a_partial_quote_stands_while_its_words_do(repo, ending, is_refused):
    guide = "`Tide table of the bay has no high water mark`\n"
    repo.commit({"app.py": raising("tide table {} has no high water mark now"), GUIDE: guide})
    repo.stage({"app.py": raising(f"tide table {{}} has no high water {ending}")})
    assert bool(repo.refused(CHECK)) == is_refused


OVEN = "oven {} cannot exceed {} degrees"


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        (
            OVEN,
            "oven {} must stay below {} degrees",
            "`ValueError: oven A2 cannot exceed 90 degrees`",
            "`ValueError: oven A2 must stay below 90 degrees`",
        ),
        (OVEN, "{} is too much for {}", "`oven A2 cannot exceed 90`", "`... is too much for ...`"),
        (
            "table {} has no tides",
            "{} lacks a column",
            "```\nError: table a.csv has no tides\n```",
            "```\nError: a.csv lacks a column\n```",
        ),
        (DOOR, "kiln door is still open", f'"{DOOR}"', '"kiln door is still open"'),
        (
            DOOR,
            "use left|right",
            f"| Error |\n|---|\n| `{DOOR}` |",
            "| Error |\n|---|\n| `use left\\|right` |",
        ),
        (
            DOOR,
            "lid is up",
            f"[See](#kiln-door-is-open)\n## `{DOOR}`",
            "[See](#lid-is-up)\n## `lid is up`",
        ),
        (DOOR, "lid is up", f'`{DOOR}` or "{DOOR}"', '`lid is up` or "lid is up"'),
        ("Error: no {} tray", "Fault: {} is gone", "`Error: no A2 tray`", "`Fault: A2 is gone`"),
        (DOOR, "run `kiln shut` now", f"`{DOOR}`", ""),
        (f"{DOOR} and cannot be shut", "lid is up", f"```\n{DOOR}\nand cannot be shut\n```", ""),
        (DOOR, "no <script> here", f'"{DOOR}"', ""),
    ],
)
def test_fix_updates_the_quote(repo, old, new, before, after):
    repo.commit({"app.py": raising(old), GUIDE: f"{before}\n"})
    repo.stage({"app.py": raising(new)})
    repo.pawl(CHECK, "--staged", "--fix")
    assert repo.read(GUIDE) == f"{after or before}\n"
    repo.stage({})
    assert bool(repo.refused(CHECK)) == (after == "")


def test_fix_keeps_a_title_underlined_and_the_line_ends(repo):
    def page(text):
        rule = "=" * (len(text) + 4)
        return f"{rule}\r\n``{text}``\r\n{rule}\r\n"

    repo.commit({"app.py": raising(DOOR), "faq.rst": page(DOOR)})
    repo.stage({"app.py": raising("the kiln's hatch has been left open")})
    repo.pawl(CHECK, "--staged", "--fix")
    assert repo.read("faq.rst") == page("the kiln's hatch has been left open")


def test_fix_leaves_a_quote_whose_message_has_no_plain_successor(repo):
    repo.commit({"app.py": f"def fire():\n  {raising(DOOR)}", GUIDE: f"`{DOOR}`\n"})
    repo.stage({"app.py": f"def glaze():\n  {raising('brush went dry')}"})
    assert "no one message plainly took its place" in repo.pawl(CHECK, "--staged", "--fix").text
    assert repo.read(GUIDE) == f"`{DOOR}`\n"


def test_an_audit_compares_with_the_trunk(repo):
    repo.commit({"app.py": raising(DOOR), GUIDE: f"`{DOOR}`\n"})
    repo.git("switch", "-qc", "work")
    repo.commit({"app.py": raising("lid is up")})
    repo.commit({"notes.txt": ""})
    assert repo.refused(CHECK, "--all") == [f"{GUIDE}:1"]


@pytest.mark.parametrize(
    ("guide", "code"),
    [(f"`{DOOR}`", 2), (f"| Error |\n|---|\n| `{DOOR}` |", 0), ("`pool is dry`", 0)],
)
def test_a_shallow_audit_needs_a_base_only_for_guarded_quotes(repo, tmp_path, guide, code):
    repo.commit({"app.py": raising(DOOR), GUIDE: guide})
    repo.commit({})
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    assert Repo(tmp_path / "shallow", init=False).pawl(CHECK, "--all").code == code


def test_status_counts_what_is_guarded(repo):
    repo.commit({"app.py": raising(DOOR)})
    assert "there is no guide" in repo.pawl("status").out
    repo.commit({GUIDE: "`pool is dry`", "README.md": "# Troubleshooting\n"})
    assert "no quote in 2 guides matches" in repo.pawl("status").out
    repo.commit({GUIDE: f'"{DOOR}", `pool is dry`\n\n| Error |\n|---|\n| {DOOR} |\n'})
    assert "2 quotes in 1 guide guarded: 1 must exist, 1 must not drift" in repo.pawl("status").out
    repo.write({"app.py": raising(DOOR, "pool is dry")})
    assert "2 must not drift" in repo.pawl("status").out
    repo.commit({GUIDE: f'\n"{DOOR}"\n'})
    assert "1 must not drift" in repo.pawl("status").out


def test_a_change_that_touches_no_quoted_text_imports_no_parser(repo):
    source = f"{raising(DOOR)}\nx = 1\ny = 2\n{raising('glaze ran')}"
    repo.commit({"app.py": source, GUIDE: f"`{DOOR}`\n\n| Error |\n|---|\n| {DOOR} |\n"})
    repo.stage({"app.py": source.replace("glaze ran", "glaze dripped")})
    assert repo.refused(CHECK) == []
    program = (
        "import sys; from pawl.commands.main import main;"
        f"assert main([{CHECK!r}, '--staged']) == 0; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=repo.root, text=True)
    assert {"tree_sitter", "pyromark", "pawl.checks.error_anchors.search"}.isdisjoint(
        loaded.split()
    )


def test_starting_from_the_diff_changes_no_verdict(repo, monkeypatch):
    lines = ["x = (", '"kiln door "', '"is not shut"', ")", '"""', "log.info(", "fail("]
    source = ["x = (", '"kiln door "', '"is not shut"', ")", "fail(", '"no glaze is left"', ")"]
    guide = '"kiln door is not shut"\n\n| Error |\n|---|\n| no glaze is left |\n'
    repo.commit({"app.py": "\n".join(source), GUIDE: guide})
    rng = random.Random(4)
    verdicts = set()
    for _ in range(12):
        edited = list(source)
        place = rng.randrange(len(edited))
        edited[place : place + rng.randrange(2)] = rng.sample(lines[1:3] + lines[5:], 1)
        repo.stage({"app.py": "\n".join(edited)})
        quick = repo.refused(CHECK)
        with monkeypatch.context() as slow:
            slow.setattr(changes, "touched_text", lambda old, new: old)
            assert repo.refused(CHECK) == quick, edited
        verdicts.add(tuple(quick))
    assert len(verdicts) > 1


def test_leaving_out_comment_lines_changes_no_verdict(repo, monkeypatch):
    source = ["fail(", '"kiln door " +', "// kiln door is not shut", '"is not shut"', ")"]
    repo.commit({"app.js": "\n".join(source), GUIDE: '"kiln door is not shut"'})
    verdicts = []
    for place, line in enumerate(source):
        repo.stage({"app.js": "\n".join([*source[:place], f"// {line}", *source[place + 1 :]])})
        verdicts.append(repo.refused(CHECK))
        with monkeypatch.context() as slow:
            slow.setattr(prefilter, "without_comment_lines", str)
            assert repo.refused(CHECK) == verdicts[-1], line
    assert verdicts[1] and not verdicts[2]


def test_a_line_of_a_long_string_is_no_comment(repo):
    source = "package a\n\n// A stray ` mark.\nvar text = `\n// %s\n`\n"
    repo.commit({"app.go": source % DOOR, GUIDE: f"`{DOOR}`"})
    repo.stage({"app.go": source % "lid is up"})
    assert repo.refused(CHECK) == [f"{GUIDE}:1"]


def test_a_guide_that_is_a_symbolic_link_is_followed_or_declined(repo):
    (repo.root / "help.md").symlink_to("site/a.md")
    settings = f"[{CHECK}]\ndocs = ['help.md']"
    repo.commit({"app.py": raising(DOOR), "site/a.md": f"`{DOOR}`", "pawl.toml": settings})
    repo.stage({"site/a.md": f"`{DOOR}`\n\n| Error |\n|---|\n| no glaze is left |\n"})
    assert repo.refused(CHECK) == ["site/a.md:5"]
    repo.stage({"site/a.md": f"`{DOOR}`", "app.py": raising("lid is up")})
    assert repo.refused(CHECK) == ["site/a.md:1"]
    repo.stage({"site/a.md": None})
    result = repo.pawl(CHECK, "--staged")
    assert result.code == 2
    assert "help.md is a link to no file" in result.text


def test_the_index_of_quotes_finds_what_trying_each_key_does():
    rng = random.Random(6)
    phrases = ["", "kiln", "door", "kiln door", "door is open", "7"]
    quotes = []
    for line in range(40):
        keys = [tuple(rng.sample(phrases, rng.randint(1, 3))) for _ in range(rng.randrange(3))]
        quotes.append(Quote(DOOR, Claim.MARKED, line, 1, 0, keys=tuple(keys)))
    index = QuoteIndex(quotes)
    assert list(index) == quotes
    for _ in range(40):
        given = set(rng.sample(phrases, 3))
        expected = {quote for quote in quotes if any(map(given.issuperset, quote.keys))}
        assert index.with_key_in(given) == expected


@pytest.mark.parametrize("limit", ["git.snapshot.MAX_FILE_BYTES", "text.syntax.MAX_TOKENS"])
@pytest.mark.parametrize("guide", [f"\n\n`{DOOR}`", f"| Error |\n|---|\n| {DOOR} |"])
def test_a_message_leaves_a_file_that_was_past_a_limit(repo, monkeypatch, limit, guide):
    monkeypatch.setattr(f"pawl.{limit}", 1000)
    filler = "x = 1\n" * 500
    repo.commit({"app.py": filler + raising(DOOR) + filler + raising("lid is up"), GUIDE: guide})
    repo.stage({"app.py": filler + raising(DOOR) + filler + "y = 2\n" + raising("lid is up")})
    assert repo.refused(CHECK) == []
    repo.stage({"app.py": None, "kiln.py": raising(DOOR)})
    assert repo.refused(CHECK) == []
    repo.stage({"kiln.py": None})
    [finding] = findings(repo)
    assert (finding["line"], finding["message"].rpartition(" ")[2]) == (3, "app.py:501")


def test_the_example_in_the_manual_is_real(repo):
    page = (PROJECT / "docs/error-anchors.md").read_text("utf-8")
    before, output, after = re.findall(r"(?ms)^```\w+\n(.*?)^```$", page)[:3]
    guide = "docs/troubleshooting.md"
    repo.commit({"kiln.py": raising(OVEN), guide: before})
    repo.stage({"kiln.py": raising("oven {} must stay below {} degrees")})
    assert repo.pawl(CHECK, "--staged", "--fix").out.startswith(output)
    assert repo.read(guide) == after
